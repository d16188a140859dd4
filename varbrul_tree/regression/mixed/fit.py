"""Fit a mixed model: standardise its columns, minimise, and take standard errors."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from varbrul_tree.base import Floats, Ints
from varbrul_tree.regression.mixed.factorisation import Factorisation
from varbrul_tree.regression.mixed.holding import holding
from varbrul_tree.regression.mixed.laplace import Laplace
from varbrul_tree.regression.mixed.minimise import (
    SINGULAR,
    Criterion,
    Minimum,
    finite_difference_hessian,
    minimise,
)
from varbrul_tree.regression.mixed.profiled import Profiled
from varbrul_tree.regression.mixed.random_design import RandomDesign, RandomTerm, merged_rows
from varbrul_tree.regression.mixed.start import (
    ATTENUATION,
    axes_of,
    by_moments,
    covariances_of,
    theta_of,
)
from varbrul_tree.regression.response import Response
from varbrul_tree.regression.solution import FitOptions, Solution, Variances

CONVERGED = 1e-10
"""A fit stops when the next step is predicted to lower the deviance by less."""
CONVERGED_FOR_A_TEST = 1e-4
STEP = 1e-6
"""For differences of an exact gradient."""


Holding = Callable[[Criterion], Criterion]


class _Modes(NamedTuple):
    u: Floats
    factorisation: Factorisation


def fit_mixed(
    x: Floats,
    response: Response,
    terms: Sequence[RandomTerm],
    plain: Solution,
    options: FitOptions,
    x_row: Ints | None = None,
) -> Solution:
    """`x` has orthonormal columns, and `plain` is its fit without random effects. For a linear
    model it holds each different row once, and `x_row` says which each cell has."""
    order = sorted(range(len(terms)), key=lambda i: -terms[i].levels * terms[i].effects)
    standardisers = [_standardiser(terms[i], response.count) for i in order]
    standard = [
        replace(terms[i], z=m @ terms[i].z) for i, m in zip(order, standardisers, strict=True)
    ]
    covariances = None if options.start is None else covariances_of(standard, options.start)
    if options.near:
        backs = zip(order, map(np.linalg.inv, standardisers), strict=True)
        covariances = [back.T @ options.near.covariances[i] @ back for i, back in backs]
    if covariances is None:
        eta = x @ plain.beta if x_row is None else (x @ plain.beta).take(x_row)
        covariances = by_moments(standard, response.derivatives(eta), plain.sigma)
    rotations, thetas = zip(*map(axes_of, standard, covariances), strict=True)
    rotated = [replace(t, z=r @ t.z) for t, r in zip(standard, rotations, strict=True)]
    engine = _by_laplace
    if x_row is not None:
        z_row, rotated = merged_rows(rotated)
        engine = partial(_by_profiling, z_row, x_row)
    design = RandomDesign(rotated)
    transforms = [r @ m for r, m in zip(rotations, standardisers, strict=True)]

    held: Holding = _as_it_is
    if options.hold:
        place = order.index(options.hold.block)
        has_sigma = response.family.has_sigma
        held = partial(holding, design, place, transforms[place], options.hold, has_sigma)
    solution, modes = engine(design, x, response, plain, np.concatenate(thetas), options, held)
    spreads = modes.factorisation.level_covariances() if options.covariance else None

    assert solution.theta is not None
    factor = design.factor(solution.theta)
    variances = {}
    theta = []
    for place, (i, slots) in enumerate(zip(order, design.slots, strict=True)):
        block = factor[slots, slots]
        raw = transforms[place].T @ block
        u = modes.u[design.starts[place] : design.starts[place + 1]].reshape(-1, len(block))
        singular = bool((np.abs(np.diag(block)) < SINGULAR).any())
        scaled = (solution.sigma or 1) * raw
        conditional = scaled @ spreads[place] @ scaled.T if spreads else None
        variances[i] = Variances(scaled @ scaled.T, u @ raw.T, singular, conditional)
        # Without the rotation, so that it can start another fit.
        triangle = np.linalg.qr(block.T @ rotations[place]).R.T
        theta.append(theta_of(terms[i], triangle))
    found = tuple(variances[i] for i in range(len(terms)))
    return replace(solution, variances=found, theta=np.concatenate(theta))


def _as_it_is(criterion: Criterion) -> Criterion:
    return criterion


def _no_beta() -> Floats:
    return np.zeros((0, 0))


def _standardiser(term: RandomTerm, count: Floats) -> Floats:
    if (applying := count * term.z.any(0)).any():
        count = applying
    mean = term.z @ count / count.sum()
    sd = np.sqrt((term.z - mean[:, None]) ** 2 @ count / count.sum())
    sd[sd < 1e-12 * (1 + np.abs(mean))] = 1
    return term.structure.standardiser(mean, sd)


def _tolerance(options: FitOptions) -> float:
    return CONVERGED_FOR_A_TEST if options.near or options.hold else CONVERGED


def _by_laplace(
    design: RandomDesign,
    x: Floats,
    response: Response,
    plain: Solution,
    theta: Floats,
    options: FitOptions,
    held: Holding,
) -> tuple[Solution, _Modes]:
    # On this scale beta and theta are both in log-odds, and can share a step size.
    unit = np.sqrt(len(x))
    laplace = Laplace(design, x * unit, response)
    beta = (
        options.near.beta if options.near else plain.beta * np.sqrt(1 + ATTENUATION * theta @ theta)
    )
    start = np.append(theta, beta / unit)
    found = minimise(
        held(laplace),
        start,
        design.is_diagonal,
        lambda: 2 * laplace.information(),
        _tolerance(options),
        None if options.hold else laplace.expected_hessian,
    )
    thetas = len(theta)
    deviance, gradient = laplace(found.point)
    assert laplace.factorisation
    modes = _Modes(laplace.u, laplace.factorisation)
    covariance = None
    if options.covariance or options.near:
        covariance = np.linalg.inv(laplace.information()) * unit**2
    if options.covariance:
        # As lme4 does: allow for the uncertainty of the variances, where the Hessian lets us.
        hessian = finite_difference_hessian(laplace, found.point, gradient, len(found.point))
        hessian = (hessian + hessian.T) / 2
        if np.linalg.eigvalsh(hessian)[0] > 1e-6:
            covariance = 2 * np.linalg.inv(hessian)[thetas:, thetas:] * unit**2
    beta = found.point[thetas:] * unit
    theta = found.point[:thetas]
    return Solution(beta, deviance, covariance, theta=theta, converged=found.converged), modes


def _by_profiling(
    z_row: Ints,
    x_row: Ints,
    design: RandomDesign,
    x: Floats,
    response: Response,
    plain: Solution,
    theta: Floats,
    options: FitOptions,
    held: Holding,
) -> tuple[Solution, _Modes]:
    # Fitting the residuals is the same, and keeps more digits.
    fitted = (x @ plain.beta).take(x_row)
    residuals = replace(response, total=response.total - response.count * fitted)
    profiled = Profiled(design, z_row, x, x_row, residuals, options.reml)
    if options.hold:
        found, deviance, sigma = _held_with_sigma(profiled, theta, held)
    else:
        found = minimise(
            profiled,
            theta,
            design.is_diagonal,
            _no_beta,
            _tolerance(options),
            profiled.expected_hessian,
        )
        deviance = profiled(found.point)[0]
        sigma = float(np.sqrt(profiled.variance))
    modes = _Modes(profiled.u, profiled.factorisation)
    solution = Solution(
        plain.beta + profiled.beta,
        deviance,
        profiled.variance * np.linalg.inv(profiled.information),
        sigma,
        theta=found.point,
        converged=found.converged,
    )
    if options.covariance:
        solution = replace(solution, sensitivity=_sensitivity(profiled, found.point, sigma))
    return solution, modes


def _held_with_sigma(
    profiled: Profiled, theta: Floats, held: Holding
) -> tuple[Minimum, float, float]:
    """Holding an SD moves the residual SD from its best value, so that is no longer profiled."""
    profiled(theta)
    start = np.append(theta, np.log(profiled.variance) / 2)
    # Every parameter counts as theta, since the spring ties the last to the others.
    is_diagonal = np.append(profiled.design.is_diagonal, False)
    criterion = held(profiled.with_log_sigma)
    found = minimise(criterion, start, is_diagonal, _no_beta, CONVERGED_FOR_A_TEST)
    deviance = profiled.with_log_sigma(found.point)[0]
    return replace(found, point=found.point[:-1]), deviance, float(np.exp(found.point[-1]))


def _sensitivity(profiled: Profiled, theta: Floats, sigma: float) -> Floats:
    point = np.append(theta, sigma)
    units = np.append(np.maximum(1, np.abs(theta)), sigma)
    columns: list[Floats] = []
    slopes: list[Floats] = []
    here = profiled.unprofiled(point)
    # Sigma first, since it needs nothing worked out again.
    for step in np.diag(STEP * units)[::-1]:
        there = profiled.unprofiled(point + step)
        columns.insert(0, (there[0] - here[0]) * units / STEP)
        slopes.insert(0, (there[1] - here[1]) / STEP)
    values, vectors = np.linalg.eigh((np.array(columns) + np.transpose(columns)) / 2)
    curved = values > 1e-8
    directions = vectors[:, curved] * np.sqrt(2 / values[curved])
    return np.asarray(np.einsum("td,tij->dij", directions, slopes))
