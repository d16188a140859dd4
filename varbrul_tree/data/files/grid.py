"""A sheet's cells as they stand, and the place of the header among its rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice

import numpy as np
from numpy.typing import NDArray

from varbrul_tree.base import Ints, UserError, loose_number, require
from varbrul_tree.data.columns import clean
from varbrul_tree.data.files import limits

MOST_TITLE_LINES = 100
ROWS_COMPARED = 1_000


class NoHeader(UserError):
    """The first full row looks like a token."""


@dataclass(frozen=True)
class Grid:
    """The rows that hold anything."""

    cells: NDArray[np.int32]
    """Rows by columns: places in `texts`, where 0 is the empty cell."""
    texts: list[str]
    numbers: Ints
    """Each row's number in the spreadsheet."""
    lengths: Ints
    """How many cells each row was written with."""

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]], first: int = 1) -> "Grid":
        seen: defaultdict[str, int] = defaultdict(count().__next__)
        seen[""]
        lengths: list[int] = []
        parts = [np.zeros(0, np.int32)]
        rows = iter(rows)
        widest = 0
        while chunk := list(islice(rows, 500)):
            lengths += map(len, chunk)
            longest = max(chunk, key=len)
            widest = max(widest, len(longest))
            limits.require_shape(len(lengths) - MOST_TITLE_LINES, sum(map(bool, longest)) - 1)
            limits.require_cells(len(lengths) * widest)
            parts.append(np.fromiter(map(seen.__getitem__, chain.from_iterable(chunk)), np.int32))
        tidy: defaultdict[str, int] = defaultdict(count().__next__)
        merged = np.fromiter((tidy[clean(text)] for text in seen), np.int32)
        sizes = np.array(lengths, np.intp)
        cells = np.zeros((len(lengths), widest), np.int32)
        cells[np.arange(widest) < sizes[:, None]] = merged[np.concatenate(parts)]
        filled = np.flatnonzero(cells.any(1))
        require(len(filled), "The file is empty.")
        return cls(cells[filled], list(tidy), filled + first, sizes[filled])

    def row(self, index: int) -> list[str]:
        return [self.texts[cell] for cell in self.cells[index]]

    def find_header(self) -> int:
        """The fullest row above the first one that looks like a token."""
        sample = self.cells[:ROWS_COMPARED]
        filled = np.count_nonzero(sample, axis=1)
        half = np.median(filled[-max(1, len(filled) // 2) :]) / 2
        unnamed = (sample[:, 0] == 0) & sample[:, 0].any()  # as a column of row numbers is
        candidates = []
        for index in range(min(len(sample), MOST_TITLE_LINES)):
            if filled[index] + unnamed[index] > half:
                if 2 * len(self.token_like(index)) > filled[index]:
                    break
                candidates.append(index)
        if not candidates:
            raise NoHeader(
                f"Row {self.numbers[index]} looks like a token, and no row above it names the "
                "columns. Add a header row, or say which row it is."
            )

        def merit(index: int) -> tuple[float, bool]:
            # A gap sets a title off from its table.
            runs_on = self.numbers[index] + 1 in self.numbers[index : index + 2]
            return filled[index] + unnamed[index] - 1.5 * len(self.token_like(index)), runs_on

        if len(candidates) > 3:  # no value recurs, so most of these are tokens
            return next(i for i in candidates if filled[i] >= filled[candidates].max() - 1)
        return max(candidates, key=merit)

    def token_like(self, index: int) -> list[str]:
        """A row's cells that are numbers, or that recur in their columns."""
        row = self.cells[index]
        same = self.cells[:ROWS_COMPARED] == row
        recurs = same[~same.all(1)].any(0)
        texts = ((self.texts[row[i]], recurs[i]) for i in np.flatnonzero(row))
        return [text for text, again in texts if again or loose_number(text) is not None]
