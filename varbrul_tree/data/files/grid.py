"""A sheet's cells as they stand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, zip_longest
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varbrul_tree.base import CACHE_ROWS, Bools, Ints, looked_up, require
from varbrul_tree.data.columns import are_clean, clean
from varbrul_tree.data.files import limits

FILLER = "\v"
"""Makes a cell that is empty, and yet is not skipped as a space would be."""

Column = tuple[NDArray[np.integer[Any]], list[str]]
"""Each row's place among some different texts."""
Merged = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell of a merged range, as row and column counted from 0."""


@dataclass(frozen=True)
class Grid:
    """The rows that hold anything."""

    cells: NDArray[np.int32]
    """Rows by columns: places in that column's `texts`, where 0 is the empty cell."""
    texts: list[list[str]]
    numbers: Ints
    """Each row's number in the spreadsheet."""
    written: Sequence[int] = ()
    """In a text file, how many cells each of the first rows was written with."""
    merged: Sequence[Merged] = ()

    @classmethod
    def of_columns(cls, columns: Sequence[Column]) -> "Grid":
        require(columns, "The file is empty.")
        cells = np.empty((len(columns[0][0]), len(columns)), np.int32, order="F")
        texts = []
        filled = np.zeros(len(cells), bool)
        for place, (codes, raw) in zip(cells.T, columns, strict=True):
            tidy, number = _tidied(raw)
            place[:] = looked_up(number, codes)
            texts.append(tidy)
            filled |= place > 0
        require(filled.any(), "The file is empty.")
        limits.require_shape(0, sum(len(each) > 1 for each in texts) - 1)
        return cls(cells, texts, np.arange(1, len(cells) + 1)).only(filled)

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]]) -> "Grid":
        each = (pd.factorize(np.array(cells, object)) for cells in zip_longest(*rows, fillvalue=""))
        return cls.of_columns([(codes, texts.tolist()) for codes, texts in each])

    def __len__(self) -> int:
        return len(self.cells)

    def only(self, rows: Bools | slice) -> "Grid":
        if not isinstance(rows, slice) and (kept := np.flatnonzero(rows))[-1] - kept[0] < len(kept):
            rows = slice(kept[0], kept[-1] + 1)  # which copies nothing
        return replace(self, cells=self.cells[rows], numbers=self.numbers[rows])

    def row(self, index: int) -> list[str]:
        return [texts[cell] for texts, cell in zip(self.texts, self.cells[index], strict=True)]

    def column(self, index: int) -> tuple[NDArray[np.int32], list[str]]:
        """With "" in the place of any text that these rows lack."""
        codes = self.cells[:, index]
        occurs = np.zeros(len(self.texts[index]), bool)
        for start in range(0, len(codes), CACHE_ROWS):
            occurs[codes[start : start + CACHE_ROWS].astype(np.intp)] = True
        texts = list(self.texts[index])
        for gone in np.flatnonzero(~occurs).tolist():
            texts[gone] = ""
        return codes, texts

    def unmerged(self) -> "Grid":
        """A merged cell's value holds for its whole range."""
        if not self.merged:
            return self
        cells = self.cells.copy(order="F")
        texts = [list(each) for each in self.texts]
        for (top, left), (bottom, right) in self.merged:
            first, end = np.searchsorted(self.numbers, [top + 1, bottom + 2])
            if first == end or left >= len(texts) or self.numbers[first] != top + 1:
                continue
            cells[first:end, left] = cells[first, left]
            text = texts[left][cells[first, left]]
            for i in range(left + 1, min(right + 1, len(texts))):
                if text not in texts[i]:
                    texts[i].append(text)
                cells[first:end, i] = texts[i].index(text)
        return replace(self, cells=cells, texts=texts, merged=())


def _tidied(raw: list[str]) -> tuple[list[str], NDArray[np.int32]]:
    """The different texts once they are cleaned, with "" first; and where each raw one went."""
    blank = [raw.index(text) for text in ("", FILLER) if text in raw]
    is_filled = ~np.isin(np.arange(len(raw)), blank)
    filled = list(compress(raw, is_filled.tolist()))
    if are_clean(filled):
        return ["", *filled], (np.cumsum(is_filled) * is_filled).astype(np.int32)
    places, tidy = pd.factorize(np.array(["", *map(clean, raw)], object))
    return tidy.tolist(), places[1:].astype(np.int32)
