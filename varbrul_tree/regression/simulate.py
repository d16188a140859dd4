"""Responses drawn from a fitted model, with fresh random effects."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from varbrul_tree.base import Floats
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.mixed.random_design import RandomTerm
from varbrul_tree.regression.response import Response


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


def simulate(fit: Fit, cells: Cells, rng: Generator) -> Response:
    covariances = [effect.covariance for effect in fit.random]
    random = list(zip(fit.random_terms(cells.values, len(cells)), covariances, strict=True))
    centre = with_fresh_effects(fit.fixed(cells.values, len(cells)), random, 1, rng)[0]
    return fit.family.draw(centre, cells.response.count, fit.sigma, rng)


def simulated_p(observed: float, replicates: Floats) -> float:
    """The observed sample counts as one of the replicates. Failed ones, NaN, do not count."""
    done = replicates[~np.isnan(replicates)]
    return float((1 + np.sum(done >= observed - 1e-7)) / (1 + len(done)))
