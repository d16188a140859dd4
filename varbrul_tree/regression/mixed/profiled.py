"""The profiled deviance of a linear mixed model, and its gradient.

docs/internals.md derives both, with these letters.
"""

import numpy as np

from varbrul_tree.base import Floats, Ints, sum_by, sums_by
from varbrul_tree.regression.mixed.factorisation import Factorisation
from varbrul_tree.regression.mixed.random_design import RandomDesign
from varbrul_tree.regression.response import Response


class Profiled:
    """log det H + n (1 + log(2 pi r2 / n)) as a function of theta, where r2 is the penalised
    residual sum of squares. REML adds log det of the information about beta, and takes n - p for
    n. The attributes describe the last point.

    Of the fixed part it needs only cross-products. So the design may have one row for all the
    cells that differ in nothing else; `row` says which that is for each.
    """

    def __init__(
        self, design: RandomDesign, row: Ints, x: Floats, response: Response, reml: bool
    ) -> None:
        self.design = design
        self.reml = reml
        self.df = float(response.count.sum()) - (x.shape[1] if reml else 0)
        self.within = response.within
        self.count = sum_by(row, response.count, 0)
        xy = np.vstack([x.T, response.mean])
        weighted = xy * response.count
        self.xy_w_xy = xy @ weighted.T
        self.w_xy = sums_by(row, weighted, 0).T
        self.zw_xy = np.asarray(design.matrix(design.z).T @ self.w_xy)
        self.point: Floats = np.zeros(0)

    def __call__(self, theta: Floats) -> tuple[float, Floats]:
        if not np.array_equal(theta, self.point):
            self.point = theta.copy()
            self._evaluate(theta)
        value = self.log_determinants + self.df * (1 + np.log(2 * np.pi * self.variance))
        return float(value), self.determinant_gradient + self.squares_gradient / self.variance

    def _evaluate(self, theta: Floats) -> None:
        design = self.design
        a = design.entries(theta)
        self.factorisation = Factorisation(design, a, self.count)
        aw_xy = self._aw_xy(design.factor(theta))
        solved = self.factorisation.solve(aw_xy)
        schur = self.xy_w_xy - aw_xy.T @ solved
        self.information = schur[:-1, :-1]
        self.beta = np.linalg.solve(self.information, schur[:-1, -1])
        y_less_x = np.append(-self.beta, 1)
        self.u = solved @ y_less_x
        self.squares = float(schur[-1] @ y_less_x) + self.within
        w_residual = self.w_xy @ y_less_x - self.count * design.times(a, self.u)

        self.log_determinants = self.factorisation.log_determinant
        by_a = self.count * self.factorisation.selected_inverse()
        if self.reml:
            self.log_determinants += float(np.linalg.slogdet(self.information)[1])
            left = self.w_xy[:, :-1] - design.matrix(a * self.count) @ solved[:, :-1]
            right = np.linalg.solve(self.information, solved[:, :-1].T).T
            by_a -= [np.einsum("np,np->n", left, right[column]) for column in design.column]
        self.determinant_gradient = 2 * design.by_theta(by_a)
        self.squares_gradient = -2 * design.by_theta(w_residual * self.u.take(design.column))

    def _aw_xy(self, factor: Floats) -> Floats:
        """A'W[X y], from Z'W[X y]."""
        design = self.design
        parts = []
        for start, end, slots in zip(design.starts, design.starts[1:], design.slots, strict=False):
            by_level = self.zw_xy[start:end].reshape(-1, len(slots), self.zw_xy.shape[1])
            own = factor[slots[0] : slots[-1] + 1, slots[0] : slots[-1] + 1]
            parts.append(np.einsum("ij,lip->ljp", own, by_level).reshape(end - start, -1))
        return np.concatenate(parts)

    @property
    def variance(self) -> float:
        return self.squares / self.df

    def with_log_sigma(self, point: Floats) -> tuple[float, Floats]:
        """The criterion and its gradient at theta followed by the logarithm of sigma."""
        self(point[:-1])
        variance = np.exp(2 * point[-1])
        value = self.log_determinants + self.df * np.log(2 * np.pi * variance)
        by_theta = self.determinant_gradient + self.squares_gradient / variance
        by_log_sigma = 2 * (self.df - self.squares / variance)
        return float(value + self.squares / variance), np.append(by_theta, by_log_sigma)

    def unprofiled(self, point: Floats) -> tuple[Floats, Floats]:
        """At theta followed by sigma: the criterion's gradient, and the covariance of beta."""
        sigma = point[-1]
        gradient = self.with_log_sigma(np.append(point[:-1], np.log(sigma)))[1]
        gradient[-1] /= sigma
        return gradient, sigma**2 * np.linalg.inv(self.information)
