"""Fit a mixed model: scale its columns, minimise, and take standard errors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from varbrul_tree.arrays import Floats
from varbrul_tree.regression.mixed.linear import Profiled
from varbrul_tree.regression.mixed.logistic import Laplace
from varbrul_tree.regression.mixed.minimise import SINGULAR, differenced, minimise
from varbrul_tree.regression.mixed.random_design import RandomDesign, RandomTerm
from varbrul_tree.regression.solution import Response, Solution, Variances

START_SD = 0.7
START_SLOPE_SD = 0.3
ATTENUATION = 0.346
"""Ignoring a variance v shrinks log-odds by about sqrt(1 + 0.346 v), so a fit starts there."""


def fit_mixed(
    x: Floats,
    response: Response,
    terms: Sequence[RandomTerm],
    plain: Solution,
    *,
    reml: bool = False,
    errors: bool = True,
    start: Floats | None = None,
) -> Solution:
    """`x` has orthonormal columns, `plain` is its fit without random effects, and `start` is
    the theta of a similar model."""
    order = sorted(range(len(terms)), key=lambda i: -terms[i].levels * terms[i].effects)
    scalers = [_scaler(terms[i].z, response.count) for i in order]
    design = RandomDesign(
        [replace(terms[i], z=scaler @ terms[i].z) for i, scaler in zip(order, scalers, strict=True)]
    )
    is_intercept = np.isin(design.triangle[0], [slots[0] for slots in design.slots])
    theta = design.is_diagonal * np.where(is_intercept, START_SD, START_SLOPE_SD)
    if start is not None and len(start) == len(theta):
        theta = np.where(design.is_diagonal & (np.abs(start) < 0.1), 0.1, start)

    if response.binary:
        solution, u = _logistic(design, x, response, plain.beta, theta, errors)
    else:
        solution, u = _linear(design, x, response, plain, theta, reml, errors)

    assert solution.theta is not None
    factor, variances = design.factor(solution.theta), {}
    for place, (i, slots) in enumerate(zip(order, design.slots, strict=True)):
        block = factor[np.ix_(slots, slots)]
        raw = scalers[place].T @ block
        modes = u[design.starts[place] : design.starts[place + 1]].reshape(-1, len(slots)) @ raw.T
        singular = bool((np.abs(np.diag(block)) < SINGULAR).any())
        variances[i] = Variances((solution.sigma or 1) ** 2 * raw @ raw.T, modes, singular)
    return replace(solution, variances=tuple(variances[i] for i in range(len(terms))))


def _scaler(z: Floats, count: Floats) -> Floats:
    """The matrix that centres and scales a term's slope columns."""
    mean = z @ count / count.sum()
    sd = np.sqrt((z - mean[:, None]) ** 2 @ count / count.sum())
    sd[sd < 1e-12 * (1 + np.abs(mean))] = 1
    scaler = np.diag(1 / sd)
    scaler[1:, 0] = -(mean / sd)[1:]
    return scaler


def _logistic(
    design: RandomDesign, x: Floats, response: Response, beta: Floats, theta: Floats, errors: bool
) -> tuple[Solution, Floats]:
    # On this scale beta and theta are both in log-odds, and can share a step size.
    unit = np.sqrt(len(x))
    laplace = Laplace(design, x * unit, response.total, response.count)
    start = np.append(theta, beta / unit * np.sqrt(1 + ATTENUATION * theta @ theta))
    found = minimise(laplace, start, design.is_diagonal, lambda: 2 * laplace.information())
    thetas = len(theta)
    gradient = laplace(found.point)[1]
    u, covariance = laplace.u, None
    if errors:
        # As lme4 does: allow for the uncertainty of the variances, where the Hessian lets us.
        covariance = np.linalg.inv(laplace.information())
        hessian = differenced(laplace, found.point, gradient, len(found.point))
        hessian = (hessian + hessian.T) / 2
        if np.linalg.eigvalsh(hessian)[0] > 1e-6:
            covariance = 2 * np.linalg.inv(hessian)[thetas:, thetas:]
        covariance = covariance * unit**2
    beta, theta = found.point[thetas:] * unit, found.point[:thetas]
    return Solution(beta, found.value, covariance, theta=theta, converged=found.converged), u


def _linear(
    design: RandomDesign,
    x: Floats,
    response: Response,
    plain: Solution,
    theta: Floats,
    reml: bool,
    errors: bool,
) -> tuple[Solution, Floats]:
    residual = response.mean - x @ plain.beta  # fitting these is the same, and keeps more digits
    profiled = Profiled(design, x, residual, response.count, response.within, reml)
    found = minimise(profiled, theta, design.is_diagonal, lambda: np.zeros((0, 0)))
    profiled(found.point)
    sigma, u = float(np.sqrt(profiled.variance)), profiled.u
    solution = Solution(
        plain.beta + profiled.beta,
        found.value,
        profiled.variance * np.linalg.inv(profiled.information),
        sigma,
        theta=found.point,
        converged=found.converged,
    )
    if errors:
        solution = replace(solution, sensitivity=_sensitivity(profiled, found.point, sigma))
    return solution, u


def _sensitivity(profiled: Profiled, theta: Floats, sigma: float) -> Floats:
    point, units = np.append(theta, sigma), np.append(np.maximum(1, np.abs(theta)), sigma)
    columns, slopes = [], []
    for step in np.diag(1e-4 * units):
        above, below = profiled.unprofiled(point + step), profiled.unprofiled(point - step)
        columns.append((above[0] - below[0]) * units / 2e-4)
        slopes.append((above[1] - below[1]) / 2e-4)
    values, vectors = np.linalg.eigh((np.array(columns) + np.transpose(columns)) / 2)
    curved = values > 1e-8
    directions = vectors[:, curved] * np.sqrt(2 / values[curved])
    return np.asarray(np.einsum("td,tij->dij", directions, slopes))
