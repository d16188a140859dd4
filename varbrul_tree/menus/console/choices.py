"""Numbered choices, and what a typed line picks from them."""

import re
from collections.abc import Iterable, Mapping

from varbrul_tree.base import UserError, listed
from varbrul_tree.data import clean

Choices = Mapping[int, str]

_WORD = re.compile(r""""[^"]*"|'[^']*'(?![^\s,])|[^\s,]+""")


def numbered(names: Iterable[str]) -> dict[int, str]:
    return dict(enumerate(names, 1))


def as_named(names: Iterable[str]) -> dict[str, str]:
    """Options that stand for their own labels."""
    return {name: name for name in names}


def pick_one(line: str, choices: Choices) -> int:
    """Bare digits are a number. Anything else is a name, or the start of only one."""
    if re.fullmatch("[0-9]+", line):
        if len(line) > 12 or int(line) not in choices:
            raise UserError(f"{line[:12]} is not among the choices.")
        return int(line)
    name = clean(line)
    if name not in choices.values() and len(name) > 1 and name[0] == name[-1] and name[0] in "\"'":
        name = name[1:-1]
    for fold in (str, str.casefold):
        if len(same := [k for k, choice in choices.items() if fold(choice) == fold(name)]) == 1:
            return same[0]
    starting = []
    for fold in (str, str.casefold):
        starting = [k for k, choice in choices.items() if fold(choice).startswith(fold(name))]
        if len(starting) == 1 and name:
            return starting[0]
    if starting:
        raise UserError(f"'{name}' could be {listed((f'{k} {choices[k]}' for k in starting), 5)}.")
    raise UserError(f"'{name[:60]}' is not among the choices.")


def can_pick(line: str, choices: Choices) -> bool:
    try:
        pick_one(line, choices)
    except UserError:
        return False
    return True


def pick_several(line: str, choices: Choices) -> list[int]:
    """Numbers, ranges and names, parted by spaces or commas."""
    if re.search(r"[^0-9\s,-]", line) and clean(line) in choices.values():
        return [pick_one(line, choices)]
    if line.casefold() == "all":
        return [number for number in choices if number]
    picked = []
    for word in _WORD.findall(line):
        if ends := re.fullmatch("([0-9]{1,9})-([0-9]{1,9})", word):
            low = int(ends[1])
            high = int(ends[2])
            if not (inside := [k for k in choices if low <= k <= high]):
                raise UserError(f"No choice has a number from {low} to {high}.")
            picked += inside
        else:
            picked.append(pick_one(word, choices))
    return picked
