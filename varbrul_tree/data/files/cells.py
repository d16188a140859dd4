"""The cell rules: from a grid of text to a table of codes and numbers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varbrul_tree.base import (
    Floats,
    Ints,
    UserError,
    could_be_thousands,
    counted,
    decimal_mark,
    listed,
    loose_number,
    number_with,
    require,
    unique_names,
)
from varbrul_tree.data import columns
from varbrul_tree.data.columns import DOES_NOT_APPLY, MOST_VALUES_OF_A_CODE
from varbrul_tree.data.files import limits
from varbrul_tree.data.files.grid import Grid

_DECIMAL_COMMA = re.compile("-?[0-9]+,[0-9]+")
_TOTAL = re.compile("(grand )?totals?:?|sum:?", re.IGNORECASE)


@dataclass(frozen=True)
class Rules:
    missing: Sequence[str] = ("NA",)
    header: int | None = None
    """The header's row number; 0 if there is none. By default it is looked for."""
    codes: Sequence[str] = ()
    """Columns to keep as typed, although they hold numbers."""
    decimal_commas: bool = False
    """Whether some number of the file has one."""
    separator: str = ""
    """A semicolon or a tab tells that a comma in a number marks its decimals."""
    unguard: Callable[[str], str] = str


@dataclass
class Sheet:
    """A table as it was read, with what the user should know of the reading."""

    data: pd.DataFrame
    how: str = ""
    notes: list[str] = field(default_factory=list)


def sheet_of(grid: Grid, rules: Rules) -> Sheet:
    header = _header_index(grid, rules.header)
    notes = []
    if header > 0:
        notes.append(
            f"Skipped {counted(header, 'title line')} above the header in row "
            f"{grid.numbers[header]}."
        )
    if header >= 0 and rules.header is None and len(odd := grid.token_like(header)) > 1:
        notes.append(
            f"Row {grid.numbers[header]} was taken as the header, although {listed(odd)} look like "
            "values. If it is a token, load the file with options."
        )
    if _is_total(grid):
        notes.append(f"Row {grid.numbers[-1]} was set aside, since it holds totals.")
        grid = replace(
            grid, cells=grid.cells[:-1], numbers=grid.numbers[:-1], lengths=grid.lengths[:-1]
        )
    body = grid.cells[header + 1 :]
    index = pd.Index(grid.numbers[header + 1 :], name="row")
    require(len(body), "The file has a header, but no tokens under it.")
    names = [""] * body.shape[1] if header < 0 else _names(grid, header, rules)

    used = [i for i, name in enumerate(names) if name or body[:, i].any()]
    first_is_unnamed = header >= 0 and len(used) > 1 and not names[used[0]]
    if first_is_unnamed and _counts_rows(grid, body[:, used[0]]):
        used.pop(0)
        notes.append("The unnamed first column was taken for row numbers, and dropped.")
    limits.require_shape(len(body), len(used))
    given = [names[i] or f"column{i + 1}" for i in used]
    unnamed = [name for name, i in zip(given, used, strict=True) if not names[i]]
    if unnamed and header >= 0:
        notes.append(f"Columns without a name are called {listed(unnamed)}.")
    unique = unique_names(given, notes)
    for name in rules.codes:
        require(name in unique, f"There is no column {name} to keep as codes.")

    if rules.separator == ";":
        rules = replace(rules, decimal_commas=any(map(_DECIMAL_COMMA.fullmatch, grid.texts)))
    typed = {}
    marked = []
    for name, i in zip(unique, used, strict=True):
        codes, places = pd.factorize(body[:, i])
        texts = [grid.texts[place] for place in places.tolist()]
        gone = [k for k, text in enumerate(texts) if text and text in rules.missing]
        if gone:
            marked.append(f"{name} {int(np.isin(codes, gone).sum()):,}")
        typed[name] = _column(name, codes, texts, rules, notes)
    if marked:
        notes.append(
            f"Cells with {listed(rules.missing)}, read as missing: {listed(marked, 30)}. The "
            "adjust menu can keep it as a code."
        )
    return Sheet(pd.DataFrame(typed, index=index), notes=notes)


def _is_total(grid: Grid) -> bool:
    """A last row with a word such as Total, which occurs nowhere else, and otherwise numbers."""
    last = grid.cells[-1]
    words = [i for i in np.flatnonzero(last) if loose_number(grid.texts[last[i]]) is None]
    if len(words) != 1 or len(grid.cells) < 4 or last.all():
        return False
    word = last[words[0]]
    return bool(_TOTAL.fullmatch(grid.texts[word])) and word not in grid.cells[:-1, words[0]]


def _header_index(grid: Grid, number: int | None) -> int:
    if number is None:
        return grid.find_header()
    require(
        number == 0 or number in grid.numbers, f"Row {number} is empty, so it is not the header."
    )
    return int(np.searchsorted(grid.numbers, number)) if number else -1


def _names(grid: Grid, header: int, rules: Rules) -> list[str]:
    names = [" ".join(rules.unguard(name).splitlines()) for name in grid.row(header)]
    body = grid.cells[header + 1 :]
    length = int(grid.lengths[header])
    too_long = np.flatnonzero(body[:, length:].any(1))
    one_more = (grid.lengths[header + 1 :] == length + 1).all()
    if one_more and len(too_long) and len(pd.unique(body[:, 0])) == len(body):
        return ["", *names[:-1]]  # R's write.table gives its row names no heading
    if len(too_long):
        at = header + 1 + too_long[0]
        raise UserError(
            f"Row {grid.numbers[at]} has {grid.lengths[at]} cells, but the header in row "
            f"{grid.numbers[header]} names {length}. A cell that holds the separator needs quotes."
        )
    return names


def _counts_rows(grid: Grid, cells: NDArray[np.int32]) -> bool:
    return len(pd.unique(cells)) == len(cells) and all(
        grid.texts[c].isdecimal() for c in cells.tolist()
    )


def _column(
    name: str, codes: Ints, texts: list[str], rules: Rules, notes: list[str]
) -> pd.Categorical | Floats | Ints:
    absent = {"", *rules.missing}
    present = [text for text in texts if text not in absent and text != DOES_NOT_APPLY]
    numbers = None if name in rules.codes else _numbers(name, present, rules, notes)
    if numbers:
        few = len(numbers) <= MOST_VALUES_OF_A_CODE and not any(n % 1 for n in numbers.values())
        if not (few and DOES_NOT_APPLY in texts):  # Goldvarb's codes may be digits
            return columns.plain_numbers(
                np.array([numbers.get(text) for text in texts], float)[codes]
            )
    names = [None if text in absent else rules.unguard(text) for text in texts]
    levels = columns.sorted_levels(filter(None, set(names)))
    return columns.coded(columns.positions(names, levels)[codes], levels)


def _numbers(
    name: str, texts: list[str], rules: Rules, notes: list[str]
) -> dict[str, float] | None:
    """Each text's number, if all are numbers."""
    if any(loose_number(text) is None for text in texts[:20]):
        return None
    few = len(texts) <= MOST_VALUES_OF_A_CODE
    if few and rules.separator not in (";", "\t") and any("," in text for text in texts):
        return None  # such as the double coding "1,2"
    mark = _decimal_mark(texts, rules)
    numbers = {}
    for text in texts:
        if (number := number_with(mark, text) if mark else loose_number(text)) is None:
            return None
        numbers[text] = number
    if mark is None:
        example = next(filter(could_be_thousands, texts))
        notes.append(
            f"{name} is kept as codes, since in numbers such as {example} the marks could stand "
            "for decimals or thousands. Change its kind to continuous, and say which."
        )
        return None
    spelling: dict[float, str] = {}
    for text, number in numbers.items():
        # 3 and 3.0 are plainly one number; 1.1 and 1.10, or 1 and +1, may be two codes.
        first = spelling.setdefault(number, text)
        if first != text and (number % 1 or mark not in first + text):
            notes.append(
                f"In {name}, {first} and {text} were read as one number. If they are codes, "
                "load the file with options and keep the column as codes."
            )
            break
    return numbers


def _decimal_mark(texts: list[str], rules: Rules) -> str | None:
    """As the column's own numbers tell; failing that, as the file's separator does."""
    mark = decimal_mark(texts)
    marked = [text for text in texts if "," in text or "." in text]
    if not marked or not all(map(could_be_thousands, marked)):
        return mark
    hundreds = any(text.isdecimal() and len(text) == 3 for text in texts)
    if all("," not in text for text in marked):
        return None if rules.separator == ";" and (hundreds or rules.decimal_commas) else mark
    if all("." not in text for text in marked) and mark is None:
        return "," if rules.separator == ";" or (rules.separator == "\t" and not hundreds) else None
    return mark
