"""The block Cholesky factorisation of H = A'WA + I, and the part of its inverse that is needed.

With the leading effects first, H = [[D, B], [B', C]] and D = L L' is block-diagonal. Then
R = L^-1 B is as sparse as B, and only the Schur complement S = C - R'R is factored as a dense
matrix. docs/internals.md has the formulas.
"""

from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
import scipy

from varbrul_tree.base import Floats, pulse, sum_by
from varbrul_tree.regression.mixed.random_design import RandomDesign


class Factorisation:
    def __init__(self, design: RandomDesign, a: Floats, weight: Floats) -> None:
        """`a` holds A's entries, slots by rows."""
        pulse()
        self.design = design
        size = design.block_size
        term = design.terms[0]
        weighted = a * weight
        d = np.zeros((term.levels, size, size)) + np.eye(size)
        for j, i in combinations_with_replacement(range(size), 2):
            d[:, i, j] += sum_by(term.level, weighted[i] * a[j], term.levels)
        self.l_inverse = _inverse_cholesky(d)
        self.log_determinant = -2 * float(np.log(np.einsum("lii->li", self.l_inverse)).sum())
        self.l_inverse_by_row = self.l_inverse.transpose(1, 2, 0).take(term.level, 2)
        # Each row of A, as L^-1 times its leading entries, and its trailing ones.
        self.leading = np.einsum("ijn,jn->in", self.l_inverse_by_row, a[:size])
        self.trailing = a[size:]
        if design.trailing:
            self._factor_schur_complement(weighted[size:])

    def _factor_schur_complement(self, weighted: Floats) -> None:
        coupling = self.design.coupling
        products = self.leading[:, None] * weighted
        self.r_entries = sum_by(coupling.entry_of.ravel(), products.ravel(), len(coupling))
        self.r, self.r_transposed = coupling.matrices(self.r_entries)
        self.r_parts = coupling.parted(self.r_entries)
        schur = coupling.negative_gram(self.r_parts)
        of_c = (self.trailing[:, None] * weighted).ravel()
        np.add.at(schur.reshape(-1), self.design.trailing_place.ravel(), of_c)
        schur.flat[:: len(schur) + 1] += 1
        self.cholesky, fault = scipy.linalg.lapack.dpotrf(schur.T, lower=1, overwrite_a=1)
        if fault:
            raise np.linalg.LinAlgError
        self.log_determinant += 2 * float(np.log(np.diag(self.cholesky)).sum())

    def solve(self, right: Floats) -> Floats:
        """H^-1 times a vector or matrix."""
        return self.backward(self.forward(right))

    def forward(self, right: Floats) -> Floats:
        """The inverse of H's lower factor times a vector or matrix."""
        top = self._blockwise("lij,ljm->lim", right[: self.design.leading])
        if not self.design.trailing:
            return top
        rest = right[self.design.leading :] - self.r_transposed @ top
        return np.concatenate([top, scipy.linalg.lapack.dtrtrs(self.cholesky, rest, lower=1)[0]])

    def backward(self, right: Floats) -> Floats:
        """The same for its transpose."""
        top = right[: self.design.leading]
        bottom = right[self.design.leading :]
        if self.design.trailing:
            bottom = scipy.linalg.lapack.dtrtrs(self.cholesky, bottom, lower=1, trans=1)[0]
            top = top - self.r @ bottom
        return np.concatenate([self._blockwise("lji,ljm->lim", top), bottom])

    def _blockwise(self, subscripts: str, values: Floats) -> Floats:
        """L^-1, or its transpose, times the values."""
        if self.design.block_size == 1:
            return np.asarray(values.T * self.l_inverse[:, 0, 0]).T
        stacked = values.reshape(*self.l_inverse.shape[:2], values.size // len(values))
        return np.asarray(np.einsum(subscripts, self.l_inverse, stacked).reshape(values.shape))

    def selected_inverse(self) -> Floats:
        """A H^-1 at A's own places, which takes H^-1 only where H is not zero.

        For a row with entries (p, t), the leading part is L^-T (p + R S^-1 R' p - R S^-1 t), and
        the trailing part S^-1 t - S^-1 R' p.
        """
        design = self.design
        top = self.leading
        bottom = self.trailing
        if design.trailing:
            s_inverse, r_over_s, r_over_s_r = self._inverse_parts
            by_row = r_over_s.take(design.coupling.entry_of)
            top = top - np.einsum("ijn,jn->in", by_row, self.trailing)
            for block, leading in zip(r_over_s_r, self.leading, strict=True):
                top += block.take(design.column[: design.block_size]) * leading
            selected = s_inverse.ravel().take(design.trailing_place)
            bottom = np.einsum("ijn,jn->in", selected, self.trailing)
            bottom -= np.einsum("ijn,in->jn", by_row, self.leading)
        return np.concatenate([np.einsum("jin,jn->in", self.l_inverse_by_row, top), bottom])

    @cached_property
    def _inverse_parts(self) -> tuple[Floats, Floats, list[Floats]]:
        """S^-1; R S^-1 at R's own places; and the columns of the blocks of R S^-1 R'."""
        design = self.design
        coupling = design.coupling
        lower = scipy.linalg.lapack.dpotri(self.cholesky, lower=1)[0]
        s_inverse = lower + lower.T
        s_inverse.flat[:: design.trailing + 1] /= 2
        r_over_s = coupling.times(self.r_parts, s_inverse)
        blocks = [
            sum_by(coupling.row, r_over_s * self.r_entries.take(partner), design.leading)
            for partner in design.same_level
        ]
        return s_inverse, r_over_s, blocks

    def level_covariances(self) -> list[Floats]:
        """For each term, the blocks along the diagonal of H^-1: levels by effects by effects."""
        design = self.design
        middle = np.zeros_like(self.l_inverse) + np.eye(design.block_size)
        trailing = []
        if design.trailing:
            s_inverse, _, r_over_s_r = self._inverse_parts
            middle += np.transpose(r_over_s_r).reshape(middle.shape)
            for term, start in zip(design.terms[1:], design.starts[1:], strict=False):
                at = np.arange(term.levels * term.effects).reshape(term.levels, -1)
                at += start - design.leading
                trailing.append(s_inverse[at[:, :, None], at[:, None]])
        return [self.l_inverse.mT @ middle @ self.l_inverse, *trailing]

    def expected_hessian(self, theta: Floats) -> Floats:
        """By theta, as if the levels' estimates were independent. No SD may be 0."""
        design = self.design
        changes = np.array([design.factor(unit) for unit in np.eye(len(theta))])
        relative = np.linalg.solve(design.factor(theta), changes)
        relative += relative.mT
        hessian = np.zeros((len(theta), len(theta)))
        for own, covariances in zip(design.slots, self.level_covariances(), strict=True):
            known = np.eye(covariances.shape[1]) - covariances
            # Summed over the levels first, since they are many.
            pairs = np.tensordot(known, known, (0, 0))
            change = relative[:, own, own]
            between = np.tensordot(change, pairs, ([1, 2], [1, 2]))
            hessian += np.tensordot(between, change, ([1, 2], [2, 1]))
        return hessian


def _inverse_cholesky(blocks: Floats) -> Floats:
    """Of many small matrices, given by their lower triangles."""
    if blocks.shape[1] == 1:
        return np.asarray(1 / np.sqrt(blocks))
    return np.asarray(np.linalg.inv(np.linalg.cholesky(blocks)))
