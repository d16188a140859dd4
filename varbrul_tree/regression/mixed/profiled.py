"""The profiled deviance of a linear mixed model, and its gradient.

docs/internals.md derives both, with these letters.
"""

from itertools import pairwise

import numpy as np
import scipy

from varbrul_tree.base import Floats, Ints, sum_by
from varbrul_tree.regression.mixed.factorisation import Factorisation
from varbrul_tree.regression.mixed.random_design import RandomDesign
from varbrul_tree.regression.response import Response


class Profiled:
    """log det H + n (1 + log(2 pi r2 / n)) as a function of theta, where r2 is the penalised
    residual sum of squares. REML adds log det of the information about beta, and takes n - p for
    n. The attributes describe the last point.

    It needs only cross-products. So the design and `x` may each hold their different rows once;
    `z_row` and `x_row` say which each cell has.
    """

    def __init__(
        self,
        design: RandomDesign,
        z_row: Ints,
        x: Floats,
        x_row: Ints,
        response: Response,
        reml: bool,
    ) -> None:
        self.design = design
        self.reml = reml
        self.df = float(response.count.sum()) - (x.shape[1] if reml else 0)
        self.within = response.within
        self.count = sum_by(z_row, response.count, 0)
        rooted = x.T * np.sqrt(sum_by(x_row, response.count, 0))
        xwy = sum_by(x_row, response.total, 0) @ x
        ywy = response.total @ response.mean
        self.xy_w_xy = np.block([[rooted @ rooted.T, xwy[:, None]], [xwy, ywy]])
        z = design.z.take(z_row, 1)
        column = design.column.take(z_row, 1).ravel()
        entries = (z * response.count).ravel(), (column, np.tile(x_row, len(z)))
        zwx = scipy.sparse.coo_array(entries, (design.size, len(x))) @ x
        zwy = sum_by(column, (z * response.total).ravel(), design.size)
        self.zw_xy = np.column_stack([zwx, zwy])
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
        u_by_row = self.u.take(design.column)
        fitted = self.count * np.einsum("sn,sn->n", a, u_by_row)
        explained = self._by_theta(self.zw_xy @ y_less_x, self.u)
        self.squares_gradient = 2 * (design.by_theta(u_by_row * fitted) - explained)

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
        spans = pairwise(self.design.starts.tolist())
        return [
            values[start:end].reshape(term.levels, term.effects, -1)
            for (start, end), term in zip(spans, self.design.terms, strict=True)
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

    def expected_hessian(self) -> Floats:
        # Sigma is profiled out, which takes its share of the information.
        shared = np.outer(self.determinant_gradient, self.determinant_gradient) / self.df
        return self.factorisation.expected_hessian(self.point) - shared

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
