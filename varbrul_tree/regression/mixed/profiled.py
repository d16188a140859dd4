"""The profiled deviance of a linear mixed model, and its gradient.

docs/internals.md derives both, with these letters.
"""

import numpy as np

from varbrul_tree.base import Floats, Ints, sum_by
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
        rooted = xy * np.sqrt(response.count)
        self.xy_w_xy = rooted @ rooted.T
        wz = design.matrix(design.z.take(row, 1) * response.count, row)
        self.zw_xy = np.asarray(wz.T @ xy.T)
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
        self.factorisation = factorisation = Factorisation(design, a, self.count)
        halfway = factorisation.forward(self._aw_xy(design.factor(theta)))
        schur = self.xy_w_xy - halfway.T @ halfway
        self.information = schur[:-1, :-1]
        self.beta = np.linalg.solve(self.information, schur[:-1, -1])
        y_less_x = np.append(-self.beta, 1)
        self.u = factorisation.backward(halfway @ y_less_x)
        self.squares = float(schur[-1] @ y_less_x) + self.within
        fitted = design.transposed_times(design.z, self.count * design.times(a, self.u))
        self.squares_gradient = -2 * self._by_theta(self.zw_xy @ y_less_x - fitted, self.u)

        self.log_determinants = factorisation.log_determinant
        self.determinant_gradient = 2 * design.by_theta(
            self.count * factorisation.selected_inverse()
        )
        if self.reml:
            self.log_determinants += float(np.linalg.slogdet(self.information)[1])
            solved = factorisation.backward(halfway[:, :-1])
            fitted = np.asarray(
                design.matrix(design.z).T @ (design.matrix(a * self.count) @ solved)
            )
            right = np.linalg.solve(self.information, solved.T).T
            self.determinant_gradient -= 2 * self._by_theta(self.zw_xy[:, :-1] - fitted, right)

    def _by_level(self, values: Floats) -> list[Floats]:
        """From a row per random effect: for each term, levels by effects by columns."""
        parts = np.split(values, self.design.starts[1:-1])
        return [
            part.reshape(term.levels, term.effects, -1)
            for part, term in zip(parts, self.design.terms, strict=True)
        ]

    def _by_theta(self, left: Floats, right: Floats) -> Floats:
        """For each j, the trace of left' dLambda/dtheta_j right."""
        design = self.design
        by_slot = np.zeros((len(design.z), len(design.z)))
        for own, *pair in zip(
            design.slots, self._by_level(left), self._by_level(right), strict=True
        ):
            by_slot[own, own] = np.einsum("lip,ljp->ij", *pair)
        return sum_by(design.theta_at, by_slot[design.places], design.thetas)

    def _aw_xy(self, factor: Floats) -> Floats:
        """A'W[X y], from Z'W[X y]."""
        product = np.empty_like(self.zw_xy)
        each = zip(
            self.design.slots, self._by_level(self.zw_xy), self._by_level(product), strict=True
        )
        for own, by_level, place in each:
            np.einsum("ij,lip->ljp", factor[own, own], by_level, out=place)
        return product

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
