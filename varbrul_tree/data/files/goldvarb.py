"""Goldvarb token files: an opening bracket, a character per factor group, then the context."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from varbrul_tree.base import UserError, counted, numbers_named, require
from varbrul_tree.data import columns
from varbrul_tree.data.files import limits
from varbrul_tree.data.files.cells import Sheet

GOLDVARB_SUFFIXES = (".tkn", ".tok")
FEWEST_TO_TELL = 20


def is_goldvarb(lines: list[str], suffix: str) -> bool:
    strings = [line.split()[0] for line in lines if line.startswith("(")]
    if suffix in GOLDVARB_SUFFIXES:
        return bool(strings)
    return 2 * len(strings) > len(lines) and not any(
        re.search(r"[,;]|\)$", s) for s in strings[:20]
    )


def read_goldvarb(text: str) -> Sheet:
    every = enumerate(re.split("\r\n|\r|\n", unicodedata.normalize("NFC", text)), 1)
    lines = {number: line for number, line in every if line.strip()}
    strings = {n: line.split()[0] for n, line in lines.items() if line.startswith("(")}
    # A context that runs on may start with a remark in brackets, such as (laughs).
    remarks = {n for n, string in strings.items() if string.endswith(")")}
    if 2 * len(remarks) < len(strings):
        strings = {n: string for n, string in strings.items() if n not in remarks}
    length = Counter(map(len, strings.values())).most_common(1)[0][0]
    require(length > 1, "The tokens have no codes: these must follow the opening bracket directly.")
    limits.require_shape(len(strings), length - 1)
    if odd := [number for number, string in strings.items() if len(string) != length]:
        raise UserError(
            f"Most tokens have {length - 1} codes, but another number stands on "
            f"{_lines(odd)}. Correct the file."
        )
    run = re.compile(rf"\(\S{{{length - 1}}}(?:\s+\([^\s)]{{{length - 1}}}(?!\S))*")
    tokens = []
    for number in strings:
        found = run.match(lines[number])
        assert found
        *earlier, last = found[0].split()
        tokens += [_Token(number, string[1:], "") for string in earlier]
        tokens.append(_Token(number, last[1:], lines[number][found.end() :].strip()))

    cells = {f"group{i + 1}": [token.codes[i] for token in tokens] for i in range(length - 1)}
    comments = {number: line for number, line in lines.items() if number not in strings}
    notes = _doubts(tokens, comments, [Counter(codes) for codes in cells.values()])
    if any(contexts := [token.context for token in tokens]):
        cells["context"] = contexts
    typed = {
        name: columns.as_codes(pd.Series(values, dtype=object)) for name, values in cells.items()
    }
    rows = list(strings)
    if len(tokens) > len(rows):
        rows = list(range(1, len(tokens) + 1))
        notes.append("Some lines hold several tokens, so rows count tokens and not lines.")
    return Sheet(pd.DataFrame(typed, index=pd.Index(rows, name="row")), "Goldvarb tokens", notes)


class _Token(NamedTuple):
    line: int
    codes: str
    context: str


def _lines(numbers: Collection[int]) -> str:
    return numbers_named("line", numbers)


def _doubts(
    tokens: list[_Token], comments: dict[int, str], groups: list[Counter[str]]
) -> list[str]:
    """The comments that may be tokens, and the tokens that may be comments."""

    def fits(codes: str) -> bool:
        known = sum(code in group for code, group in zip(codes, groups, strict=False))
        return len(codes) == len(groups) and known >= 0.75 * len(groups)

    notes = [f"Taken as comments: {counted(len(comments), 'line')}."] if comments else []
    starts = {number: line.split()[0] for number, line in comments.items()}
    doubtful = [n for n, word in starts.items() if word[0] == "(" or fits(word) or fits(word[1:])]
    if doubtful:
        notes.append(
            f"Among them, check {_lines(doubtful)}: a token must have its opening bracket at the "
            "very start of its line."
        )
    if len(tokens) >= FEWEST_TO_TELL and len(groups) > 2:
        strange = [
            token.line
            for token in tokens
            if 2 * sum(group[code] == 1 for code, group in zip(token.codes, groups, strict=True))
            > len(groups)
        ]
        if strange:
            notes.append(
                f"Taken as tokens, although no other has most of their codes: {_lines(strange)}."
            )
    return notes
