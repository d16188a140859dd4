"""Small helpers for writing sentences."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    """'a, b and c', cut short after `most` items."""
    rest = iter(items)
    names = [str(item) for item in islice(rest, most)]
    if more := sum(1 for _ in rest):
        names.append(f"{more:,} more")
    return (
        f" {last} ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else "".join(names)
    )


def numbers_named(noun: str, numbers: Collection[object], most: int = 8) -> str:
    """'row 3', or 'rows 3 and 4'."""
    return f"{noun if len(numbers) == 1 else noun + 's'} {listed(numbers, most)}"


def left_out(tokens: int, lacking: str) -> list[str]:
    """The note on tokens that lack something, if there are any."""
    return [f"Left out: {counted(tokens, 'token')} with no {lacking}."] if tokens else []


def percentages(shares: Iterable[float]) -> list[str]:
    return [f"{share * 100:.4g}%" for share in shares]


def unique_names(names: Sequence[str], notes: list[str] | None = None) -> list[str]:
    """Each repeated name gets a suffix, and a note."""
    unique: dict[str, None] = {}
    for name in names:
        new = name
        copy = 1
        while new in unique or (copy > 1 and new in names):
            copy += 1
            new = f"{name}_{copy}"
        if new != name and notes is not None:
            notes.append(f"The name {name} is repeated; the later column is called {new}.")
        unique[new] = None
    return list(unique)


def fresh_names(
    wanted: Iterable[object], taken: Iterable[object], notes: list[str] | None = None
) -> list[str]:
    """Names for new columns, which differ from each other and from those that are `taken`."""
    old = [*map(str, taken)]
    return unique_names([*old, *map(str, wanted)], notes)[len(old) :]


def in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)
