"""The block B of H that couples the leading effects to the trailing ones.

Speakers by words is mostly empty, but not evenly: a few words are used by everyone. Those
rows are multiplied as a dense matrix, and the rest through a list of their pairs of entries.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from varbrul_tree.base import Floats, Ints

DENSE_ABOVE = 1 / 12
ALWAYS_SPARSE = 8
"""Dense arithmetic is the cheaper for a row that has this share filled, beyond so many entries."""


@dataclass(frozen=True)
class _Pairs:
    """Pairs of entries of B that share a row."""

    partner: Ints
    matrix: Any
    """Sparse: the first entry of each pair, by its place in a flattened square of B's columns."""

    def holding(self, values: Floats) -> Any:
        """The matrix, filled with the partners' values until the next call."""
        values.take(self.partner, out=self.matrix.data, mode="clip")  # "raise" would copy
        return self.matrix


class Coupling:
    """Where B is not zero. Its methods take the values at those places, in row order."""

    def __init__(self, rows: Ints, columns: Ints, shape: tuple[int, int]) -> None:
        self.shape = shape
        width = shape[1]
        places, entry = np.unique((rows * width + columns).ravel(), return_inverse=True)
        self.entry_of = entry.reshape(np.broadcast(rows, columns).shape)
        self.row = places // width
        self.column = places - self.row * width
        filled = np.bincount(self.row, minlength=shape[0])
        self.row_starts = np.append(0, np.cumsum(filled))

        empty = scipy.sparse.csr_array((np.zeros(len(places)), self.column, self.row_starts), shape)
        self._empty = empty, empty.T

        is_dense = filled > ALWAYS_SPARSE + DENSE_ABOVE * width
        self.dense_rows = int(is_dense.sum())
        self.dense = np.flatnonzero(is_dense[self.row])
        self.dense_place = (np.cumsum(is_dense) - 1)[self.row[self.dense]] * width
        self.dense_place += self.column[self.dense]

        # By column, so that the pairs pass through a square matrix a row at a time.
        sparse = np.flatnonzero(~is_dense[self.row])
        narrow = self.column[sparse].astype(np.min_scalar_type(width))  # which sorts more quickly
        self.sparse = sparse[narrow.argsort(kind="stable")]
        first, end = (self.row_starts[self.row[self.sparse] + i] for i in (0, 1))
        self.pairs = self._pairs(first, end)
        upper = self._pairs(self.sparse, end)
        self.upper_pairs = _Pairs(upper.partner, upper.matrix.T)

    def _pairs(self, first: Ints, end: Ints) -> _Pairs:
        """Each sparse entry with those of its row from `first` up to `end`."""
        starts = np.append(0, np.cumsum(end - first))
        partner = np.arange(starts[-1]) + np.repeat(first - starts[:-1], end - first)
        width = self.shape[1]
        place = np.repeat(self.column[self.sparse] * width, end - first) + self.column[partner]
        narrow = np.int32 if max(starts[-1], width**2) < 2**31 else np.int64
        shape = len(first), width**2
        parts: Any = np.zeros(len(partner)), place.astype(narrow), starts.astype(narrow)
        return _Pairs(partner, scipy.sparse.csr_array(parts, shape))

    def __len__(self) -> int:
        return len(self.row)

    def matrices(self, values: Floats) -> list[Any]:
        """B and its transpose. Copying empty ones spares scipy's checks."""
        both = [*map(copy, self._empty)]
        for matrix in both:
            matrix.data = values
        return both

    def parted(self, values: Floats) -> tuple[Floats, Floats]:
        """The values, with the dense rows also as a matrix."""
        part = np.zeros(self.dense_rows * self.shape[1])
        part[self.dense_place] = values.take(self.dense)
        return values, part.reshape(self.dense_rows, self.shape[1])

    def negative_gram(self, parted: tuple[Floats, Floats]) -> Floats:
        """-B'B, of which only the upper triangle is complete."""
        values, dense = parted
        gram = self.upper_pairs.holding(values) @ -values.take(self.sparse)
        gram = gram.reshape(-1, self.shape[1])
        if self.dense_rows:  # transposed, the arrays are in Fortran's order, and are not copied
            gram = scipy.linalg.blas.dsyrk(-1, dense.T, 1, gram.T, lower=1, overwrite_c=1).T
        return np.asarray(gram)

    def times(self, parted: tuple[Floats, Floats], square: Floats) -> Floats:
        """B times a symmetric matrix, at B's own places only."""
        values, dense = parted
        product = np.empty(len(self))
        product[self.dense] = (dense @ square).ravel().take(self.dense_place)
        product[self.sparse] = self.pairs.holding(values) @ square.ravel()
        return product
