"""The random part of a model, A = Z Lambda, and the factorisation of H = A'WA + I."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from varbrul_tree.arrays import Floats, Ints, sum_by
from varbrul_tree.regression.mixed.coupling import Coupling


@dataclass(frozen=True)
class RandomTerm:
    """One grouping factor."""

    level: Ints
    levels: int
    z: Floats
    """Effects by rows: ones for the intercept, then the slopes' columns."""

    @property
    def effects(self) -> int:
        return len(self.z)


class RandomDesign:
    """Each row of A has one entry per effect of each term: its *slots*.

    The first term must be the largest. Its part of H is block-diagonal, and is called the
    corner; the rest of H is dense.
    """

    def __init__(self, terms: Sequence[RandomTerm]) -> None:
        self.terms = terms
        widths = [term.levels * term.effects for term in terms]
        self.starts = np.append(0, np.cumsum(widths))
        self.size, self.corner = int(self.starts[-1]), widths[0]
        self.rest = self.size - self.corner
        self.first = terms[0].effects
        self.z = np.concatenate([term.z for term in terms])
        self.column = np.array(
            [
                start + term.level * term.effects + effect
                for start, term in zip(self.starts, terms, strict=False)
                for effect in range(term.effects)
            ]
        )
        # theta lists the lower triangle of one block-diagonal matrix of slots by slots.
        owner = np.repeat(np.arange(len(terms)), [term.effects for term in terms])
        self.triangle = np.nonzero(np.tril(np.equal.outer(owner, owner)))
        self.is_diagonal = self.triangle[0] == self.triangle[1]
        self.slots = [np.flatnonzero(owner == i) for i in range(len(terms))]

        # Quicker than bincount, which stalls where neighbouring rows have the same level.
        places = self.column.ravel().astype(np.int32), np.arange(self.z.size, dtype=np.int32)
        shape = self.size, self.z.size
        self.by_column = scipy.sparse.csr_array((np.ones(self.z.size), places), shape)

        in_rest = self.column[self.first :] - self.corner
        self.rest_place = in_rest[:, None] * self.rest + in_rest
        if self.rest:
            in_corner = self.column[: self.first, None]
            self.coupling = Coupling(in_corner, in_rest, (self.corner, self.rest))

    def factor(self, theta: Floats) -> Floats:
        """The blocks T of all terms, along the diagonal of one matrix."""
        factor = np.zeros((len(self.z), len(self.z)))
        factor[self.triangle] = theta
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
        return np.asarray((self.z @ per_slot.T)[self.triangle])


class Factorisation:
    """H, with its corner whitened block by block and the Schur complement factored."""

    def __init__(self, design: RandomDesign, entries: Floats, weights: Floats) -> None:
        self.design, first, term = design, design.first, design.terms[0]
        weighted = entries * weights
        blocks = np.zeros((term.levels, first, first)) + np.eye(first)
        for i, j in zip(*np.tril_indices(first), strict=True):
            blocks[:, i, j] += sum_by(term.level, weighted[i] * entries[j], term.levels)
        self.whitener = _inverse_cholesky(blocks)
        self.log_determinant = -2 * float(np.log(np.einsum("lii->li", self.whitener)).sum())

        self.row_whitener = self.whitener.transpose(1, 2, 0).take(term.level, 2)
        self.white = np.einsum("ijn,jn->in", self.row_whitener, entries[:first])
        self.others = entries[first:]
        if design.rest:
            coupling, rest = design.coupling, design.rest
            ties = self.white[:, None] * weighted[first:]
            self.ties = sum_by(coupling.entry_of.ravel(), ties.ravel(), len(coupling))
            self.tie_matrix = coupling.matrix(self.ties)
            self.tie_transposed = self.tie_matrix.T
            among = (self.others[:, None] * weighted[first:]).ravel()
            schur = coupling.negative_gram(self.ties)
            np.add.at(schur.reshape(-1), design.rest_place.ravel(), among)
            schur.flat[:: rest + 1] += 1
            self.cholesky = scipy.linalg.cholesky(
                schur.T, lower=True, overwrite_a=True, check_finite=False
            )
            self.log_determinant += 2 * float(np.log(np.diag(self.cholesky)).sum())

    def solve(self, right: Floats) -> Floats:
        """H^-1 times a vector or matrix."""
        corner = self.design.corner
        top = self._blockwise("lij,ljm->lim", right[:corner])
        bottom = right[corner:]
        if self.design.rest:
            bottom = bottom - self.tie_transposed @ top
            bottom = scipy.linalg.lapack.dpotrs(self.cholesky, bottom, lower=1)[0]
            top = top - self.tie_matrix @ bottom
        return np.concatenate([self._blockwise("lji,ljm->lim", top), bottom])

    def _blockwise(self, subscripts: str, values: Floats) -> Floats:
        stacked = values.reshape(*self.whitener.shape[:2], values.size // len(values))
        return np.asarray(np.einsum(subscripts, self.whitener, stacked).reshape(values.shape))

    def inverse_rows(self) -> Floats:
        """A H^-1 at A's own places, which takes H^-1 only where H is not zero."""
        design, first = self.design, self.design.first
        top, bottom = self.white, self.others
        if design.rest:
            coupling = design.coupling
            lower = scipy.linalg.lapack.dpotri(self.cholesky, lower=1)[0]
            inverse = lower + lower.T
            inverse.flat[:: design.rest + 1] /= 2
            reach = coupling.times(self.ties, inverse)
            at_row = reach.take(coupling.entry_of)
            top = top - np.einsum("ijn,jn->in", at_row, self.others)
            # The rows of B that belong to one level have the same places, one after another.
            effect = coupling.row % first
            length = np.diff(coupling.row_starts).take(coupling.row)
            for j in range(first):
                partner = self.ties.take(np.arange(len(coupling)) + (j - effect) * length)
                block = sum_by(coupling.row, reach * partner, design.corner)
                top += block.take(design.column[:first]) * self.white[j]
            bottom = np.einsum("ijn,jn->in", inverse.ravel().take(design.rest_place), self.others)
            bottom -= np.einsum("ijn,in->jn", at_row, self.white)
        return np.concatenate([np.einsum("jin,jn->in", self.row_whitener, top), bottom])


def _inverse_cholesky(blocks: Floats) -> Floats:
    """Of many small matrices, given by their lower triangles."""
    if blocks.shape[1] == 1:
        return np.asarray(1 / np.sqrt(blocks))
    return np.asarray(np.linalg.inv(np.linalg.cholesky(blocks)))
