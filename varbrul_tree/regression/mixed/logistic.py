"""The Laplace deviance of a logistic mixed model, and its gradient."""

import numpy as np

from varbrul_tree.arrays import Floats, logistic
from varbrul_tree.regression.mixed.random_design import Factorisation, RandomDesign
from varbrul_tree.regression.solution import bernoulli_deviance

SETTLED = 1e-13
"""The modes are found when a Newton step would lower the penalised deviance by less."""


class Laplace:
    """Deviance + u'u + log det H at the modes u, as a function of theta followed by beta.

    It keeps the modes, the factorisation and the outcome from one call to the next.
    """

    def __init__(self, design: RandomDesign, x: Floats, hits: Floats, count: Floats) -> None:
        self.design, self.x, self.hits, self.count = design, x, hits, count
        self.thetas = len(design.is_diagonal)
        self.u = np.zeros(design.size)
        self.factorisation: Factorisation | None = None
        self.point: Floats = np.zeros(0)

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        if not np.array_equal(point, self.point):
            self.point, self.outcome = point.copy(), self._evaluate(point)
        return self.outcome

    def _evaluate(self, point: Floats) -> tuple[float, Floats]:
        design = self.design
        self.entries = entries = design.entries(point[: self.thetas])
        log_odds = self._find_modes(self.x @ point[self.thetas :])
        mean = logistic(log_odds)
        self.weights = weights = self.count * mean * (1 - mean)
        self.factorisation = factorisation = Factorisation(design, entries, weights)

        residual = self.hits - self.count * mean
        inverse_rows = factorisation.inverse_rows()
        # How log det H changes with each row's log-odds, and how the modes pass that on.
        curvature = np.einsum("sn,sn->n", inverse_rows, entries) * weights * (1 - 2 * mean)
        v = factorisation.solve(design.transposed_times(entries, curvature))
        passed_on = design.times(entries, v)
        pull = curvature - 2 * residual - weights * passed_on
        per_slot = pull * self.u.take(design.column) + residual * v.take(design.column)
        gradient = design.by_theta(per_slot + 2 * weights * inverse_rows), pull @ self.x

        # The last term allows for the little that the modes are still off.
        off = passed_on @ residual - v @ self.u
        deviance = bernoulli_deviance(log_odds, self.hits, self.count) + self.u @ self.u
        return float(deviance + factorisation.log_determinant + off), np.concatenate(gradient)

    def _find_modes(self, fixed: Floats) -> Floats:
        """Newton steps on an old factorisation, renewed when they stop shrinking quickly."""
        design, entries, u = self.design, self.entries, self.u
        log_odds = fixed + design.times(entries, u)
        last_fall = np.inf
        for _ in range(200):
            mean = logistic(log_odds)
            slope = design.transposed_times(entries, self.hits - self.count * mean) - u
            step = self.factorisation.solve(slope) if self.factorisation else slope
            if self.factorisation is None or step @ slope > 0.02 * last_fall:
                self.factorisation = Factorisation(design, entries, self.count * mean * (1 - mean))
                step = self.factorisation.solve(slope)
            last_fall = float(step @ slope)
            change = design.times(entries, step)
            if last_fall > 1e-4 and np.abs(change).max() > 0.5:
                length = self._safe_length(log_odds, u, change, step)
                step, change = length * step, length * change
            u, log_odds = u + step, log_odds + change
            if last_fall < SETTLED * max(1, len(fixed) / 1000):
                break
        self.u = u
        return log_odds

    def _safe_length(self, log_odds: Floats, u: Floats, change: Floats, step: Floats) -> float:
        def penalised(length: float) -> float:
            moved = u + length * step
            deviance = bernoulli_deviance(log_odds + length * change, self.hits, self.count)
            return deviance + float(moved @ moved)

        length, before = 1.0, penalised(0)
        while penalised(length) > before and length > 1e-6:
            length /= 2
        return length

    def information(self) -> Floats:
        """Q: the information about beta at the last point, with the variances taken as known."""
        assert self.factorisation
        weighted = self.x * self.weights[:, None]
        shared = np.asarray(self.design.matrix(self.entries).T @ weighted)
        return np.asarray(self.x.T @ weighted - shared.T @ self.factorisation.solve(shared))
