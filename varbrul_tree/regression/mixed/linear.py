"""The profiled deviance of a linear mixed model, and its gradient."""

import numpy as np

from varbrul_tree.arrays import Floats
from varbrul_tree.regression.mixed.random_design import Factorisation, RandomDesign


class Profiled:
    """The ML or REML criterion as a function of theta. Its attributes describe the last point."""

    def __init__(
        self,
        design: RandomDesign,
        x: Floats,
        mean: Floats,
        count: Floats,
        within: float,
        reml: bool,
    ) -> None:
        self.design, self.x, self.mean, self.count = design, x, mean, count
        self.within, self.reml = within, reml

        self.df = float(count.sum()) - (x.shape[1] if reml else 0)
        weighted = np.column_stack([x, mean]) * count[:, None]
        self.plain = x.T @ weighted
        self.z_shared = np.asarray(design.matrix(design.z).T @ weighted)

    def __call__(self, theta: Floats) -> tuple[float, Floats]:
        design, count = self.design, self.count
        entries = design.entries(theta)
        factorisation = Factorisation(design, entries, count)
        shared = self._scaled(design.factor(theta))
        solved = factorisation.solve(shared)
        reduced = self.plain - shared[:, :-1].T @ solved
        self.information = reduced[:, :-1]
        self.beta = np.linalg.solve(self.information, reduced[:, -1])
        self.u = solved[:, -1] - solved[:, :-1] @ self.beta
        residual = self.mean - self.x @ self.beta - design.times(entries, self.u)
        self.squares = float(count @ residual**2 + self.within + self.u @ self.u)

        self.log_determinants = factorisation.log_determinant
        per_slot = count * factorisation.inverse_rows()
        if self.reml:
            self.log_determinants += float(np.linalg.slogdet(self.information)[1])
            left = (self.x - design.matrix(entries) @ solved[:, :-1]) * count[:, None]
            right = np.linalg.solve(self.information, solved[:, :-1].T).T
            per_slot -= [np.einsum("np,np->n", left, right[column]) for column in design.column]
        self.determinant_gradient = 2 * design.by_theta(per_slot)
        self.squares_gradient = -2 * design.by_theta(count * residual * self.u.take(design.column))

        value = self.log_determinants + self.df * (1 + np.log(2 * np.pi * self.variance))
        return float(value), self.determinant_gradient + self.squares_gradient / self.variance

    def _scaled(self, factor: Floats) -> Floats:
        """A'W[X y], from Z'W[X y]."""
        design, parts = self.design, []
        for start, end, slots in zip(design.starts, design.starts[1:], design.slots, strict=False):
            by_level = self.z_shared[start:end].reshape(-1, len(slots), self.z_shared.shape[1])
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
