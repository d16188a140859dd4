"""BFGS, for a criterion whose first parameters are theta."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats

Criterion = Callable[[Floats], tuple[float, Floats]]


SINGULAR = 1e-4
RENEW_EVERY = 8
"""The Hessian is worked out afresh after this many slow steps."""
MOST_STEPS = 150
RUNAWAY = 300
"""In log-odds. An SD so large foretells every token, and would only grow."""


@dataclass(frozen=True)
class Minimum:
    point: Floats
    value: float
    converged: bool


def minimise(
    criterion: Criterion,
    start: Floats,
    is_diagonal: Bools,
    beta_hessian: Callable[[], Floats],
    tolerance: float,
    theta_hessian: Callable[[], Floats] | None = None,
) -> Minimum:
    """`beta_hessian` approximates the rest of the Hessian at the point last evaluated.
    `theta_hessian` does so for theta at the start, and spares the first differences."""
    found = _bfgs(criterion, start, len(is_diagonal), beta_hessian, tolerance, theta_hessian)
    # Zero is always a stationary point. Leave it if the criterion curves down from there.
    for at in np.flatnonzero(is_diagonal & (np.abs(found.point[: len(is_diagonal)]) < 0.02)):
        moved = found.point.copy()
        moved[at] = 0.05
        if criterion(moved)[0] < found.value - 1e-7:
            found = _bfgs(criterion, moved, len(is_diagonal), beta_hessian, tolerance)
    for at in np.flatnonzero(is_diagonal & (np.abs(found.point[: len(is_diagonal)]) < 0.02)):
        moved = found.point.copy()
        moved[at] = 0
        if (value := criterion(moved)[0]) < found.value + 1e-7:
            found = Minimum(moved, value, found.converged)
    return found


def finite_difference_hessian(
    criterion: Criterion, point: Floats, gradient: Floats, count: int
) -> Floats:
    """The first `count` columns of the Hessian."""
    steps = 1e-4 * np.maximum(1, np.abs(point))
    return np.column_stack(
        [(criterion(point + step)[1] - gradient) / step.sum() for step in np.diag(steps)[:count]]
    )


def _bfgs(
    criterion: Criterion,
    point: Floats,
    thetas: int,
    beta_hessian: Callable[[], Floats],
    tolerance: float,
    theta_hessian: Callable[[], Floats] | None = None,
) -> Minimum:
    value, gradient = criterion(point)
    hessian: Floats = np.eye(len(point))
    age = RENEW_EVERY
    if theta_hessian:
        hessian = _downhill(scipy.linalg.block_diag(theta_hessian(), beta_hessian()))
        age = 0
    for _ in range(MOST_STEPS):
        if fresh := age >= RENEW_EVERY:
            hessian = _fresh_hessian(criterion, point, gradient, thetas, beta_hessian())
            age = 0
        step = -np.linalg.solve(hessian, gradient)
        decrease = -float(gradient @ step) / 2
        if decrease < tolerance:
            return Minimum(point, value, True)
        cap = 0.5 * max(1, np.abs(point[:thetas]).max())
        step *= min(1, cap / max(np.abs(step[:thetas]).max(), 1e-300))

        noise = 1e-14 * abs(value) + 1e-10
        for _ in range(12):
            new_value, new_gradient = criterion(point + step)
            if new_value <= value + 1e-4 * (gradient @ step) + noise:
                break
            step /= 3
        else:
            if fresh:
                return Minimum(point, value, decrease < 1e-5)
            age = RENEW_EVERY
            continue

        change = new_gradient - gradient
        h_step = hessian @ step
        slow = np.linalg.norm(new_gradient) > np.linalg.norm(gradient) / 4
        age += int(slow)
        if change @ step > 1e-3 * (step @ h_step):
            gained = np.outer(change, change) / (change @ step)
            hessian += gained - np.outer(h_step, h_step) / (step @ h_step)
        else:
            age = RENEW_EVERY
        point = point + step
        value = new_value
        gradient = new_gradient
        if len(point) > thetas and np.abs(point[:thetas]).max() > RUNAWAY:
            break
    return Minimum(point, value, False)


def _fresh_hessian(
    criterion: Criterion, point: Floats, gradient: Floats, thetas: int, beta_hessian: Floats
) -> Floats:
    hessian = np.empty((len(point), len(point)))
    hessian[thetas:, thetas:] = beta_hessian
    hessian[:, :thetas] = finite_difference_hessian(criterion, point, gradient, thetas)
    return _downhill(hessian)


def _downhill(hessian: Floats) -> Floats:
    """Made positive definite, so that it leads downhill also from a ridge."""
    values, vectors = np.linalg.eigh(hessian, "L")
    return np.asarray((vectors * np.maximum(np.abs(values), 1e-6)) @ vectors.T)
