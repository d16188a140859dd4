"""The random part of a model as a sparse matrix, A = Z Lambda(theta), for effects of variance 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import Floats, Ints, sorted_rows, sum_by
from varbrul_tree.regression.mixed.coupling import Coupling
from varbrul_tree.regression.mixed.structure import UNSTRUCTURED, Structure


@dataclass(frozen=True)
class RandomTerm:
    """One grouping factor."""

    level: Ints
    levels: int
    z: Floats
    """Effects by rows: ones for the intercept, then the slopes' columns."""
    structure: Structure = UNSTRUCTURED

    @property
    def effects(self) -> int:
        return len(self.z)


class RandomDesign:
    """Each row of A has one entry per effect of each term: its *slots*.

    The first term must be the largest. Its effects are the *leading* ones: their part of
    H = A'WA + I is block-diagonal. The part of the *trailing* effects is taken as dense.
    """

    def __init__(self, terms: Sequence[RandomTerm]) -> None:
        self.terms = terms
        widths = [term.levels * term.effects for term in terms]
        self.starts = np.append(0, np.cumsum(widths))
        self.size = int(self.starts[-1])
        self.leading = widths[0]
        self.trailing = self.size - self.leading
        self.block_size = terms[0].effects
        self.z = np.concatenate([term.z for term in terms])
        self.column = np.array(
            [
                start + term.level * term.effects + effect
                for start, term in zip(self.starts, terms, strict=False)
                for effect in range(term.effects)
            ]
        )
        bounds = accumulate((term.effects for term in terms), initial=0)
        self.slots = [slice(*pair) for pair in pairwise(bounds)]

        # The terms' triangles T stand along the diagonal of one matrix of slots by slots.
        pattern = np.full((len(self.z), len(self.z)), -1)
        for term, slots in zip(terms, self.slots, strict=True):
            own = term.structure.pattern(term.effects)
            pattern[slots, slots] = np.where(own < 0, -1, own + pattern.max() + 1)
        self.places = np.nonzero(pattern >= 0)
        self.theta_at = pattern[self.places]
        self.thetas = int(pattern.max()) + 1
        self.is_diagonal = np.isin(np.arange(self.thetas), pattern.diagonal())

        in_trailing = self.column[self.block_size :] - self.leading
        self.trailing_place = in_trailing[:, None] * self.trailing + in_trailing
        if self.trailing:
            in_leading = self.column[: self.block_size, None]
            self.coupling = Coupling(in_leading, in_trailing, (self.leading, self.trailing))

    @cached_property
    def by_column(self) -> "scipy.sparse.csr_array[np.float64]":
        """Quicker than bincount, which stalls where neighbouring rows have the same level."""
        places = self.column.ravel().astype(np.int32), np.arange(self.z.size, dtype=np.int32)
        return scipy.sparse.csr_array((np.ones(self.z.size), places), (self.size, self.z.size))

    @cached_property
    def same_level(self) -> list[Ints]:
        """For each leading effect: from each entry of the coupling, to that effect's entry for the
        same level and column. The rows of one level have the same places, one after another."""
        row = self.coupling.row
        length = np.diff(self.coupling.row_starts).take(row)
        first = np.arange(len(row)) - row % self.block_size * length
        return [first + effect * length for effect in range(self.block_size)]

    def factor(self, theta: Floats) -> Floats:
        """The blocks T of all terms, along the diagonal of one matrix."""
        factor = np.zeros((len(self.z), len(self.z)))
        factor[self.places] = theta[self.theta_at]
        return factor

    def entries(self, theta: Floats) -> Floats:
        """A's entries, slots by rows."""
        return self.factor(theta).T @ self.z

    def times(self, entries: Floats, u: Floats) -> Floats:
        """Au."""
        return np.asarray(np.einsum("sn,sn->n", entries, u.take(self.column)))

    def transposed_times(self, entries: Floats, values: Floats) -> Floats:
        """A'values."""
        return np.asarray(self.by_column @ (entries * values).ravel())

    def matrix(self, entries: Floats) -> "scipy.sparse.csr_array[np.float64]":
        starts = np.arange(0, entries.size + 1, len(entries))
        shape = entries.shape[1], self.size
        return scipy.sparse.csr_array((entries.T.ravel(), self.column.T.ravel(), starts), shape)

    def by_theta(self, per_slot: Floats) -> Floats:
        """For each j, the sum of dA/dtheta_j times a matrix given at A's own places."""
        return sum_by(self.theta_at, (self.z @ per_slot.T)[self.places], self.thetas)


def merged_rows(terms: Sequence[RandomTerm]) -> tuple[Ints, list[RandomTerm]]:
    """Each row's number among the distinct rows, and the terms with those alone."""
    keys = [term.level for term in terms]
    keys += [pd.factorize(z)[0] for term in terms for z in term.z if np.ptp(z)]
    row, example = sorted_rows(keys, len(keys[0]))
    return row, [replace(term, level=term.level[example], z=term.z[:, example]) for term in terms]
