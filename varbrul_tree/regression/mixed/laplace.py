"""Laplace's approximation to the deviance of a generalised mixed model, and its gradient.

docs/internals.md derives both, with these letters.
"""

import numpy as np

from varbrul_tree.base import Floats
from varbrul_tree.regression.mixed.factorisation import Factorisation
from varbrul_tree.regression.mixed.random_design import RandomDesign
from varbrul_tree.regression.response import Response

SETTLED = 1e-13
"""The modes are found when the next Newton step should lower the penalised deviance by far less."""


class Laplace:
    """d(eta) + u'u + log det H at the conditional modes u, as a function of theta and then beta.

    Here eta = X beta + A u, and H = A'WA + I. It keeps the modes and the factorisation of H from
    one call to the next.
    """

    def __init__(self, design: RandomDesign, x: Floats, response: Response) -> None:
        self.design = design
        self.x = x
        self.response = response
        self.u = np.zeros(design.size)
        self.factorisation: Factorisation | None = None
        self.point: Floats = np.zeros(0)

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        if not np.array_equal(point, self.point):
            self.point = point.copy()
            self.value_and_gradient = self._evaluate(point)
        return self.value_and_gradient

    def _evaluate(self, point: Floats) -> tuple[float, Floats]:
        design = self.design
        self.a = design.entries(point[: design.thetas])
        eta = self._pirls(self.x @ point[design.thetas :])
        derivatives = self.response.derivatives(eta)
        score = derivatives.score
        self.derivatives = derivatives
        self.weight = derivatives.weight
        a = derivatives.centred(self.a)
        self.factorisation = Factorisation(design, a, self.weight)
        selected = self.factorisation.selected_inverse()

        # c is d log det H / d eta. The modes move too, which the adjoint v = H^-1 A'c allows for.
        c = derivatives.centred(np.einsum("sn,sn->n", selected, a)) * derivatives.weight_slope
        v = self.factorisation.solve(design.transposed_times(self.a, c))
        a_v = design.times(self.a, v)
        by_eta = c - 2 * score - self.weight * derivatives.centred(a_v)
        by_a = by_eta * self.u.take(design.column) + score * v.take(design.column)
        by_a += 2 * self.weight * selected
        gradient = np.concatenate([design.by_theta(by_a), by_eta @ self.x])

        penalised = self.response.deviance(eta) + self.u @ self.u
        unconverged = a_v @ score - v @ self.u  # to first order, what further steps would change
        return float(penalised + self.factorisation.log_determinant + unconverged), gradient

    def _pirls(self, offset: Floats) -> Floats:
        """Find the modes by penalised iteratively reweighted least squares, and return eta.

        Each step is H^-1 (A's - u). An old H serves until the steps stop shrinking quickly.
        """
        design = self.design
        eta = offset + design.times(self.a, self.u)
        decrement = np.inf
        for _ in range(200):
            derivatives = self.response.derivatives(eta)
            residual = design.transposed_times(self.a, derivatives.score) - self.u
            step = self.factorisation.solve(residual) if self.factorisation else residual
            if self.factorisation is None or step @ residual > 0.02 * decrement:
                a = derivatives.centred(self.a)
                self.factorisation = Factorisation(design, a, derivatives.weight)
                step = self.factorisation.solve(residual)
            before = decrement
            decrement = float(step @ residual)
            change = design.times(self.a, step)
            if decrement > 1e-4 and np.abs(change).max() > 0.5:
                length = self._halved(eta, change, step)
                step *= length
                change *= length
            self.u = self.u + step
            eta += change
            shrinking = min(30 * decrement / before, 1) if before < np.inf else 1
            if decrement * shrinking < SETTLED * max(1, len(eta) / 1000):
                break
        return eta

    def _halved(self, eta: Floats, change: Floats, step: Floats) -> float:
        """The share of a step that lowers the penalised deviance."""

        def penalised(length: float) -> float:
            u = self.u + length * step
            return self.response.deviance(eta + length * change) + float(u @ u)

        before = penalised(0)
        length = 1.0
        while penalised(length) > before and length > 1e-6:
            length /= 2
        return length

    def information(self) -> Floats:
        """About beta at the last point, with theta taken as known: X'WX - X'WA H^-1 A'WX."""
        assert self.factorisation
        weighted = (self.derivatives.centred(self.x.T) * self.weight).T
        awx = np.asarray(self.design.matrix(self.a).T @ weighted)
        return np.asarray(self.x.T @ weighted - awx.T @ self.factorisation.solve(awx))

    def expected_hessian(self) -> Floats:
        """By theta, at the last point."""
        assert self.factorisation
        return self.factorisation.expected_hessian(self.point[: self.design.thetas])
