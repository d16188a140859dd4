"""The block B of H that ties the largest grouping factor to the others.

Speakers by words is mostly empty, but not evenly: a few words are used by everyone. Those
rows are multiplied as a dense matrix, and the rest through a list of their pairs of entries.
"""

import numpy as np
import scipy

from varbrul_tree.arrays import Floats, Ints, sum_by

DENSE_ABOVE = 1 / 20
"""The share of a row that must be filled for dense arithmetic to be the cheaper."""


class Coupling:
    """Where B is not zero. Its methods take the values at those places, in row order."""

    def __init__(self, rows: Ints, columns: Ints, shape: tuple[int, int]) -> None:
        self.shape, width = shape, shape[1]
        places, entry = np.unique((rows * width + columns).ravel(), return_inverse=True)
        self.entry_of = entry.reshape(np.broadcast(rows, columns).shape)
        self.row = places // width
        self.column = places - self.row * width
        filled = np.bincount(self.row, minlength=shape[0])
        self.row_starts = np.append(0, np.cumsum(filled))

        is_dense = filled > DENSE_ABOVE * width
        self.dense_rows = int(is_dense.sum())
        self.dense = np.flatnonzero(is_dense[self.row])
        self.dense_place = (np.cumsum(is_dense) - 1)[self.row[self.dense]] * width
        self.dense_place += self.column[self.dense]

        self.sparse = np.flatnonzero(~is_dense[self.row])
        partners = filled[self.row[self.sparse]]
        self.pair_starts = np.cumsum(partners) - partners
        first_in_row = self.row_starts[self.row[self.sparse]]
        self.partner = np.arange(partners.sum()) + np.repeat(
            first_in_row - self.pair_starts, partners
        )
        self.pair_place = np.repeat(self.column[self.sparse] * width, partners)
        self.pair_place += self.column[self.partner]
        upper = self.partner >= np.repeat(self.sparse, partners)
        self.upper_partner, self.upper_place = self.partner[upper], self.pair_place[upper]
        self.upper_partners = first_in_row + partners - self.sparse

    def __len__(self) -> int:
        return len(self.row)

    def matrix(self, values: Floats) -> "scipy.sparse.csr_array[np.float64]":
        return scipy.sparse.csr_array((values, self.column, self.row_starts), self.shape)

    def _dense_part(self, values: Floats) -> Floats:
        part = np.zeros(self.dense_rows * self.shape[1])
        part[self.dense_place] = values.take(self.dense)
        return part.reshape(self.dense_rows, self.shape[1])

    def gram(self, values: Floats) -> Floats:
        """B'B, of which only the upper triangle is complete."""
        part, width = self._dense_part(values), self.shape[1]
        products = np.repeat(values.take(self.sparse), self.upper_partners)
        products *= values.take(self.upper_partner)
        return part.T @ part + sum_by(self.upper_place, products, width**2).reshape(width, width)

    def times(self, values: Floats, square: Floats) -> Floats:
        """B times a symmetric matrix, at B's own places only."""
        product = np.empty(len(self))
        product[self.dense] = (self._dense_part(values) @ square).ravel().take(self.dense_place)
        if len(self.sparse):
            terms = values.take(self.partner)
            terms *= square.ravel().take(self.pair_place)
            product[self.sparse] = np.add.reduceat(terms, self.pair_starts)
        return product
