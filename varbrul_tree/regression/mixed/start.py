"""Where the search for the variances starts. All is in standardised columns."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from varbrul_tree.base import Floats, mean_by, sum_by, sums_by
from varbrul_tree.regression.mixed.random_design import RandomTerm
from varbrul_tree.regression.mixed.structure import Unstructured
from varbrul_tree.regression.response import Derivatives

LEAST_SD = 0.1
"""0 is always a stationary point, so a search starts a little away from it."""
MOST_SD = 2.0
SCORING_STEPS = 3
ATTENUATION = 0.346
"""Ignoring a variance v shrinks log-odds by about sqrt(1 + 0.346 v)."""


def by_moments(
    terms: Sequence[RandomTerm], derivatives: Derivatives, sigma: float | None
) -> list[Floats]:
    """Each term's covariance, as if it were the only one, from the fit without any."""
    found = [_scored(term, derivatives, sigma or 1) for term in terms]
    variance = sum(float(np.trace(each)) for each in found)
    # A plain fit's residuals hold the random effects too.
    missed = 1 / max(1 - variance, 0.2) if sigma else 1 + ATTENUATION * min(variance, 4)
    return [each * missed for each in found]


def _scored(term: RandomTerm, derivatives: Derivatives, sigma: float) -> Floats:
    """Fisher scoring, where a level's score s has the variance I + I C I, for its information I."""
    size = term.effects
    z = derivatives.centred(term.z)
    score = sums_by(term.level, z * derivatives.score, term.levels).T / sigma
    information = np.empty((term.levels, size, size))
    for i, j in combinations_with_replacement(range(size), 2):
        both = sum_by(term.level, z[i] * z[j] * derivatives.weight, term.levels)
        information[:, i, j] = information[:, j, i] = both
    covariance = 0.1 * np.eye(size)
    for _ in range(SCORING_STEPS):
        spread = np.eye(size) + information @ covariance
        shrink = 1 / spread if size == 1 else np.linalg.inv(spread)
        residual = (shrink @ score[:, :, None])[:, :, 0]
        precision = (shrink @ information).reshape(term.levels, -1)
        fisher = (precision.T @ precision).reshape([size] * 4).swapaxes(1, 2).reshape(size**2, -1)
        gradient = (residual.T @ residual).ravel() - precision.sum(0)
        step = np.linalg.solve(fisher + 1e-6 * np.eye(size**2), gradient).reshape(size, size)
        values, axes = np.linalg.eigh(covariance + step)
        covariance = (axes * values.clip(0, MOST_SD**2)) @ axes.T
    return covariance


def axes_of(term: RandomTerm, covariance: Floats) -> tuple[Floats, Floats]:
    """A rotation of a term's effects, and a theta for them. With the largest variance first, one
    that vanishes does not leave the rest of the Cholesky factor free to wander."""
    rotation = np.eye(term.effects)
    variances = np.diag(covariance)
    if isinstance(term.structure, Unstructured):
        values, axes = np.linalg.eigh(covariance)
        rotation = axes.T[::-1]
        variances = values[::-1]
    return rotation, theta_of(term, np.diag(np.sqrt(variances.clip(LEAST_SD**2))))


def theta_of(term: RandomTerm, triangle: Floats) -> Floats:
    pattern = term.structure.pattern(term.effects)
    return mean_by(pattern[pattern >= 0], triangle[pattern >= 0])


def covariances_of(terms: Sequence[RandomTerm], theta: Floats) -> list[Floats] | None:
    """None if it is the theta of a model with other random effects."""
    sizes = [term.structure.parameters(term.effects) for term in terms]
    if sum(sizes) != len(theta):
        return None
    triangles = (
        np.append(own, 0)[term.structure.pattern(term.effects)]
        for term, own in zip(terms, np.split(theta, np.cumsum(sizes)[:-1]), strict=True)
    )
    return [triangle @ triangle.T for triangle in triangles]
