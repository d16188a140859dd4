"""Thousands of logistic fits of one small design, as a batch."""

from dataclasses import dataclass

import numpy as np

from varbrul_tree.arrays import Bools, Floats, logistic
from varbrul_tree.regression.solution import bernoulli_deviances

SAFE_STEP = 1.5
"""A Newton step that moves no log-odds further than this is sure to lower the deviance."""


@dataclass(frozen=True)
class Refits:
    log_odds: Floats
    """Samples by cells."""
    deviance: Floats
    degenerate: Bools
    """A knockout or no variation: some log-odds are unbounded, and the deviance is its limit."""


def refit(x: Floats, hits: Floats, count: Floats, start: Floats) -> Refits:
    """`x` has orthonormal columns; `hits` and `count` are samples by cells; `start` is log-odds."""
    width, count = x.shape[1], np.broadcast_to(count, hits.shape)
    pairs = (x[:, :, None] * x[:, None]).reshape(len(x), -1)
    found, degenerate = np.empty(hits.shape), np.zeros(len(hits), bool)
    log_odds, live, y, n = np.tile(start, (len(hits), 1)), np.arange(len(hits)), hits, count
    for _ in range(100):
        mean = logistic(log_odds)
        expected = n * mean
        information = ((expected - expected * mean) @ pairs).reshape(-1, width, width)
        information += 1e-13 * np.eye(width)
        slope = (y - expected) @ x
        step = np.linalg.solve(information, slope[..., None])[..., 0]
        change = step @ x.T
        reach = np.abs(change).max(1)
        risky = np.flatnonzero(reach > SAFE_STEP)
        while len(risky):
            before, after = (
                bernoulli_deviances(log_odds[risky] + c, y[risky], n[risky])
                for c in (0, change[risky])
            )
            risky = risky[(after > before) & (np.abs(change[risky]).max(1) > SAFE_STEP)]
            change[risky] /= 2
        log_odds += change
        fall = np.einsum("sp,sp->s", step, slope)
        # Near an optimum the step just taken leaves about the square of this fall.
        done = np.where(reach < 0.02, fall < 1e-4, fall < 1e-8)
        if done.any():
            found[live[done]], degenerate[live[done]] = log_odds[done], reach[done] > 0.3
            log_odds, live, y, n = log_odds[~done], live[~done], y[~done], n[~done]
        if not len(live):
            break
    found[live], degenerate[live] = log_odds, True
    return Refits(found, bernoulli_deviances(found, hits, count), degenerate)
