"""Responses drawn from a fitted model, with fresh random effects."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from varbrul_tree.arrays import Floats, logistic
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.mixed.random_design import RandomTerm
from varbrul_tree.regression.solution import Response


def with_fresh_effects(
    fixed: Floats, random: Sequence[tuple[RandomTerm, Floats]], times: int, rng: Generator
) -> Floats:
    """Simulations by cells: the fixed part, plus a draw per level from each covariance."""
    drawn = np.tile(fixed, (times, 1))
    for term, covariance in random:
        values, vectors = np.linalg.eigh(covariance)
        loadings = (vectors * np.sqrt(values.clip(0))).T @ term.z
        for loading in loadings:
            drawn += rng.standard_normal((times, term.levels)).take(term.level, 1) * loading
    return drawn


def binomial(log_odds: Floats, count: Floats, rng: Generator) -> Floats:
    return np.asarray(rng.binomial(count.astype(np.intp), logistic(log_odds)), float)


def simulate(fit: Fit, cells: Cells, rng: Generator) -> Response:
    covariances = [effect.covariance for effect in fit.random]
    random = list(zip(fit.random_terms(cells.values), covariances, strict=True))
    centre = with_fresh_effects(fit.fixed(cells.values, len(cells)), random, 1, rng)[0]
    count = cells.response.count
    if fit.sigma is None:
        return Response(True, count, binomial(centre, count, rng))
    within = rng.gamma((count.sum() - len(count)) / 2, 2 * fit.sigma**2)
    return Response(False, count, count * rng.normal(centre, fit.sigma / np.sqrt(count)), within)


def simulated_p(observed: float, replicates: Floats) -> float:
    """The observed sample counts as one of the replicates. Failed ones, NaN, do not count."""
    done = replicates[~np.isnan(replicates)]
    return float((1 + np.sum(done >= observed - 1e-7)) / (1 + len(done)))
