"""Predicted shares of several variants, averaged over a population, with their errors."""

import math
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Floats, logistic, logit, ratio, sum_by
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.fit import Estimates, Fit
from varbrul_tree.regression.terms import Factor, Values

MOST_CONTEXTS = 500
"""A population with more is sampled. That moves a share by far less than its error."""
NUDGE = 1e-5


@dataclass(frozen=True, eq=False)
class Population:
    """Contexts in which to predict: values of the predictors that are not held."""

    values: Values
    weights: Floats

    @classmethod
    def of_tokens(cls, fit: Fit, cells: Cells, held: Collection[Hashable]) -> "Population":
        others = cells.by(basis for basis in fit.design.bases if basis.key not in held)
        count = others.response.count
        if len(others) > MOST_CONTEXTS:
            marks = (np.arange(MOST_CONTEXTS) + 0.5) / MOST_CONTEXTS * count.sum()
            order = np.lexsort([*others.values.values()])
            count = sum_by(order[np.searchsorted(count[order].cumsum(), marks)], None, len(count))
        values = {key: each[count > 0] for key, each in others.values.items()}
        return cls(values, count[count > 0] / count.sum())

    @classmethod
    def balanced(
        cls, fit: Fit, means: Mapping[str, float], held: Collection[Hashable]
    ) -> "Population":
        """Each combination of levels once, with numbers at their means, as in emmeans."""
        grids: Values = {
            # Knockouts count only if the factor has no other levels.
            basis.key: np.array(basis.free or range(len(basis.levels)))
            if isinstance(basis, Factor)
            else np.array([means[basis.column]])
            for basis in fit.design.bases
            if basis.key not in held
        }
        shape = [len(grid) for grid in grids.values()]
        size = min(math.prod(shape), 10 * MOST_CONTEXTS)
        if size == math.prod(shape):
            places = list(np.indices(shape).reshape(len(shape), size))
        else:
            rng = np.random.default_rng(0)
            places = [rng.permutation(size) % levels for levels in shape]
        values = {key: grid[at] for (key, grid), at in zip(grids.items(), places, strict=True)}
        return cls(values, np.full(size, 1 / size))


@dataclass(frozen=True, eq=False)
class Shares:
    value: Floats
    """Variants by the points that were held."""
    gradient: Floats
    """With a further axis, of the coefficients."""

    def estimates(self, fit: Fit, weights: Floats | None = None) -> Estimates:
        """Variant after variant, by the delta method; or these combinations of the points."""
        weights = np.eye(self.value.shape[1]) if weights is None else weights
        matrix = (weights @ self.gradient).reshape(-1, len(fit.beta))
        # A share does not move where the data fix nothing, but rounding makes it seem to.
        basis = np.linalg.qr(fit.undetermined)[0]
        unfixed = np.abs(matrix @ basis).max(1, initial=0) > 1e-4 * np.abs(matrix).max(1)
        errors = fit.errors(matrix)
        value = np.where(unfixed, np.nan, (self.value @ weights.T).ravel())
        return errors.of(value)


def shares(fit: Fit, held: Values, population: Population) -> Shares:
    """With the random effects at 0."""
    rows = len(population.weights)
    equations = fit.equations
    values = []
    gradients = []
    for point in zip(*held.values(), strict=True):
        here = population.values | {k: np.full(rows, x) for k, x in zip(held, point, strict=True)}
        eta = fit.etas(here, rows)
        values.append(fit.family.mean(eta) @ population.weights)
        x = fit.design.matrix(here, rows)
        gradient = np.zeros((len(values[-1]), equations.width))
        for mix in np.eye(len(eta)):
            above, below = (fit.family.mean(eta + by * mix[:, None]) for by in (NUDGE, -NUDGE))
            slope = (above - below) / (2 * NUDGE) * population.weights
            gradient += equations.lifted(slope @ x, mix)
        gradients.append(gradient)
    return Shares(np.transpose(values), np.swapaxes(gradients, 0, 1))


def share_interval(found: Estimates) -> tuple[Floats, Floats]:
    """Worked out in log-odds, so that it stays between 0 and 1."""
    spread = ratio(found.se, found.estimate * (1 - found.estimate), np.nan)
    low, high = Estimates(logit(found.estimate), spread, found.df).interval()
    return logistic(low), logistic(high)
