"""The profiled deviance of a linear mixed model, and its gradient.

docs/internals.md derives both, with these letters.
"""

import numpy as np

from varbrul_tree.base import Floats
from varbrul_tree.regression.mixed.factorisation import Factorisation
from varbrul_tree.regression.mixed.random_design import RandomDesign
from varbrul_tree.regression.response import Response


class Profiled:
    """log det H + n (1 + log(2 pi r2 / n)) as a function of theta, where r2 is the penalised
    residual sum of squares. REML adds log det of the information about beta, and takes n - p for
    n. The attributes describe the last point."""

    def __init__(self, design: RandomDesign, x: Floats, response: Response, reml: bool) -> None:
        self.design = design
        self.x = x
        self.y = response.mean
        self.count = response.count
        self.within = response.within
        self.reml = reml
        self.df = float(self.count.sum()) - (x.shape[1] if reml else 0)
        weighted = np.column_stack([x, self.y]) * self.count[:, None]
        self.xw_xy = x.T @ weighted
        self.zw_xy = np.asarray(design.matrix(design.z).T @ weighted)

    def __call__(self, theta: Floats) -> tuple[float, Floats]:
        design = self.design
        a = design.entries(theta)
        self.factorisation = factorisation = Factorisation(design, a, self.count)
        aw_xy = self._aw_xy(design.factor(theta))
        solved = factorisation.solve(aw_xy)
        schur = self.xw_xy - aw_xy[:, :-1].T @ solved
        self.information = schur[:, :-1]
        self.beta = np.linalg.solve(self.information, schur[:, -1])
        self.u = solved[:, -1] - solved[:, :-1] @ self.beta
        residual = self.y - self.x @ self.beta - design.times(a, self.u)
        self.squares = float(self.count @ residual**2 + self.within + self.u @ self.u)

        log_determinants = factorisation.log_determinant
        by_a = self.count * factorisation.selected_inverse()
        if self.reml:
            log_determinants += float(np.linalg.slogdet(self.information)[1])
            left = (self.x - design.matrix(a) @ solved[:, :-1]) * self.count[:, None]
            right = np.linalg.solve(self.information, solved[:, :-1].T).T
            by_a -= [np.einsum("np,np->n", left, right[column]) for column in design.column]
        self.determinant_gradient = 2 * design.by_theta(by_a)
        u_at_entries = self.u.take(design.column)
        self.squares_gradient = -2 * design.by_theta(self.count * residual * u_at_entries)
        value = log_determinants + self.df * (1 + np.log(2 * np.pi * self.variance))
        return float(value), self.determinant_gradient + self.squares_gradient / self.variance

    def _aw_xy(self, factor: Floats) -> Floats:
        """A'W[X y], from Z'W[X y]."""
        design = self.design
        parts = []
        for start, end, slots in zip(design.starts, design.starts[1:], design.slots, strict=False):
            by_level = self.zw_xy[start:end].reshape(-1, len(slots), self.zw_xy.shape[1])
            scaled = np.einsum("ij,lip->ljp", factor[np.ix_(slots, slots)], by_level)
            parts.append(scaled.reshape(end - start, -1))
        return np.concatenate(parts)

    @property
    def variance(self) -> float:
        return self.squares / self.df

    def unprofiled(self, point: Floats) -> tuple[Floats, Floats]:
        """At theta followed by sigma: the criterion's gradient, and the covariance of beta."""
        self(point[:-1])
        sigma = point[-1]
        by_theta = self.determinant_gradient + self.squares_gradient / sigma**2
        by_sigma = 2 * self.df / sigma - 2 * self.squares / sigma**3
        return np.append(by_theta, by_sigma), sigma**2 * np.linalg.inv(self.information)
