"""Which rows of a sheet name the columns, which are tokens, and which are neither."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varbrul_tree.base import UserError, counted, listed, loose_number, require
from varbrul_tree.data.columns import rows_named
from varbrul_tree.data.files.grid import Grid

MOST_TITLE_LINES = 100
MOST_LEGEND_ROWS = 3
ROWS_COMPARED = 1_000
FEWEST_COMPARED = 5

_GENERIC = re.compile(
    r"(column|col|field|var|spalte|colonne|coluna|columna|unnamed:|[vx])[ ._]?([0-9]+)",
    re.IGNORECASE,
)
_PROSE = re.compile(' |^{"')
"""Or the line of JSON that Qualtrics puts under its questions."""
_TOTAL = re.compile("(grand )?totals?:?|sum:?", re.IGNORECASE)


class NoHeader(UserError):
    """The first full row looks like a token."""


@dataclass(frozen=True)
class Layout:
    names: list[str] | None
    """For each column, "" if it has none. None if there is no header."""
    body: Grid
    notes: list[str]


def layout_of(grid: Grid, header: int | None) -> Layout:
    """`header` is a row's number; 0 if there is none, and None if it is to be found."""
    notes = []
    if _ends_in_totals(grid):
        notes.append(f"Row {grid.numbers[-1]} was set aside, since it holds totals.")
        grid = grid.only(slice(-1))
    if header == 0:
        return Layout(None, grid.unmerged(), notes)
    top = _Top(grid.only(slice(ROWS_COMPARED)))
    if header is None:
        index = top.header()
        if len(odd := top.token_like(index)) > 1:
            notes.append(
                f"Row {grid.numbers[index]} was taken as the header, although {listed(odd)} look "
                "like values. If it is a token, load the file with options."
            )
    else:
        require(header in grid.numbers, f"Row {header} is empty, so it is not the header.")
        index = int(np.searchsorted(grid.numbers, header))
    if index:
        notes.insert(
            0,
            f"Skipped {counted(index, 'title line')} above the header in row "
            f"{grid.numbers[index]}.",
        )
    names = grid.row(index)
    first = index + 1
    if header is None and (joined := top.two_rows(index)):
        notes.append(
            f"Rows {listed(grid.numbers[index : index + 2])} together were taken as the header."
        )
        names = joined
        first += 1
    if header is None and (legend := top.legend_rows(first)):
        rows = rows_named(pd.Index(grid.numbers[first : first + legend]))
        notes.append(
            f"Set aside as a legend, since no token is like it: {rows}. If that is wrong, load "
            "the file with options and name the header's row."
        )
        first += legend
    require(first < len(grid), "The file has a header, but no tokens under it.")
    body = grid.only(slice(first, None)).unmerged()
    return Layout(_fitted(names, int(grid.numbers[index]), body), body, notes)


class _Top:
    """The first rows, in which the header is looked for."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.cells = grid.cells

    def token_like(self, index: int, below: int = 0) -> list[str]:
        """A row's cells that are numbers, or that recur in their columns from some row on."""
        same = self.cells[below:] == self.cells[index]
        recurs = same[~same.all(1)].any(0)
        each = zip(self.grid.row(index), recurs, strict=True)
        return [text for text, again in each if text and (again or loose_number(text) is not None)]

    def header(self) -> int:
        """The fullest row above the first that looks like a token; of equals, the earliest."""
        is_filled = self.cells > 0
        filled = is_filled.sum(1)
        half = np.median(filled[-max(1, len(filled) // 2) :]) / 2
        unnamed = ~is_filled[:, 0] & is_filled[:, 0].any()  # as a column of row numbers is
        candidates = []
        for index in range(min(len(filled), MOST_TITLE_LINES)):
            if filled[index] + unnamed[index] > half:
                if 2 * len(self.token_like(index)) > filled[index]:
                    break
                candidates.append(index)
        if not candidates:
            raise NoHeader(
                f"Row {self.grid.numbers[index]} looks like a token, and no row above it names the "
                "columns. Add a header row, or say which row it is."
            )
        if candidates[1:] and self._is_generic(*candidates[:2]):
            del candidates[0]
        # A remark beside one token makes no column.
        named = is_filled[:, is_filled.sum(0) > 1].sum(1) + unnamed

        def merit(index: int) -> tuple[float, bool]:
            # A gap sets a title off from its table.
            numbers = self.grid.numbers
            runs_on = numbers[index] + 1 in numbers[index : index + 2]
            return named[index] - 1.5 * len(self.token_like(index, candidates[-1] + 1)), runs_on

        if len(candidates) > 1 + MOST_LEGEND_ROWS:  # no value recurs, so most of these are tokens
            return next(i for i in candidates if named[i] >= named[candidates].max() - 1)
        best = max(candidates, key=merit)
        is_lower_half = best - 1 in candidates and filled[best - 1] > 1 and self.two_rows(best - 1)
        return best - 1 if is_lower_half else best

    def _is_generic(self, index: int, under: int) -> bool:
        """Column1, Column2 and so on, as a program puts them above the real header."""
        found = [_GENERIC.fullmatch(text) for text in self.grid.row(index) if text]
        return all(found) and len(found) > 1 and not self.token_like(under)

    def two_rows(self, index: int) -> list[str] | None:
        """The names, if a heading spans columns that the next row names one by one."""
        if index + 2 >= len(self.cells) or self.token_like(index + 1, index + 2):
            return None
        upper = self.grid.row(index)
        lower = self.grid.row(index + 1)
        goes_on = [bool(own and not name) for name, own in zip(upper, lower, strict=True)]
        spans = [any(goes_on[i : i + 2]) for i in range(len(upper))]
        under = [span for span, text in zip(spans, lower, strict=True) if text]
        if (
            len(under) < 2
            or not all(under)
            or len(under) == np.count_nonzero(self.cells[index + 2])
        ):
            return None
        headings = pd.Series(upper).replace("", None).ffill().fillna("")
        return [
            name if not own else own if (upper + lower).count(own) == 1 else f"{heading} {own}"
            for name, own, heading in zip(upper, lower, headings, strict=True)
        ]

    def legend_rows(self, first: int) -> int:
        """How many rows under the header explain the columns, as with a question or a unit."""
        below = first + MOST_LEGEND_ROWS
        if len(self.cells) < below + FEWEST_COMPARED:
            return 0
        rest = self.grid.only(slice(below, None))
        kinds = [_kind(rest, i) for i in range(len(rest.texts))]
        count = 0
        while count < MOST_LEGEND_ROWS and not self.token_like(first + count, below):
            row = [
                (k, text)
                for k, text in zip(kinds, self.grid.row(first + count), strict=True)
                if text
            ]
            odd = sum(
                (kind == "numbers" and text not in ("NA", "/"))
                or (kind == "codes" and bool(_PROSE.search(text)))
                for kind, text in row
            )
            if odd < min(2, len(row)):
                break
            count += 1
        return count


def _kind(grid: Grid, column: int) -> str:
    codes = grid.cells[:, column]
    texts = [grid.texts[column][code] for code in np.unique(codes[codes > 0])[:50].tolist()]
    if texts and all(text in ("NA", "/") or loose_number(text) is not None for text in texts):
        return "numbers"
    is_coded = 2 * len(np.unique(codes)) <= len(codes) and not any(" " in text for text in texts)
    return "codes" if texts and is_coded else "text"


def _ends_in_totals(grid: Grid) -> bool:
    """A last row with a word such as Total, which occurs nowhere else, and otherwise numbers."""
    last = grid.row(-1)
    words = [i for i, text in enumerate(last) if text and loose_number(text) is None]
    if len(words) != 1 or len(grid) < 4 or all(last):
        return False
    cells = grid.cells[:, words[0]]
    return bool(_TOTAL.fullmatch(last[words[0]])) and cells[-1] not in cells[:-1]


def _fitted(names: list[str], number: int, body: Grid) -> list[str]:
    """The names, if no row of a text file has more cells than the header."""
    if number > len(body.written):
        return names
    length = body.written[number - 1]
    too_long = np.flatnonzero(body.cells[:, length:].any(1))
    if not len(too_long):
        return names
    lengths = {
        body.written[n - 1] for n in body.numbers[: len(body.written)] if n <= len(body.written)
    }
    if lengths == {length + 1} and len(np.unique(body.cells[:, 0])) == len(body):
        return ["", *names[:-1]]  # R's write.table gives its row names no heading
    cells = np.flatnonzero(body.cells[too_long[0]])[-1] + 1
    raise UserError(
        f"Row {body.numbers[too_long[0]]} has {cells} cells, but the header in row {number} names "
        f"{length}. A cell that holds the separator needs quotes."
    )
