"""Thousands of logistic fits of one small design, by IRLS as a batch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varbrul_tree.base import Bools, Floats
from varbrul_tree.regression import Binomial

FAMILY = Binomial()
MOST_PRODUCTS = 1_000_000
SAFE_STEP = 1.5
"""A Newton step that moves no log-odds further than this is sure to lower the deviance."""
UNBOUNDED = 0.3
"""Log-odds that still move so far, once the deviance has settled, would do so for ever."""
SETTLED = 1e-6
MODERATE = 8
"""While no log-odds lie beyond this, single precision will do for the information. That only
steers a fit, and the score decides where it ends."""


@dataclass(frozen=True)
class Refits:
    log_odds: Floats
    """Samples by cells."""
    deviance: Floats
    degenerate: Bools
    """A knockout or no variation: some log-odds are unbounded, and the deviance is its limit."""


@dataclass(frozen=True, eq=False)
class Columns:
    x: Floats
    """Orthonormal, by cells."""

    @cached_property
    def _pairs(self) -> Floats:
        return (self.x[:, :, None] * self.x[:, None]).reshape(len(self.x), -1)

    @cached_property
    def _rough(self) -> Floats:
        return self.x.astype(np.float32)

    def information(self, weights: Floats, roughly: bool = False) -> Floats:
        """For each sample. The products of all pairs of columns pay while they fit in the cache."""
        cells, width = self.x.shape
        if cells * width**2 <= MOST_PRODUCTS:
            return (weights @ self._pairs).reshape(-1, width, width)
        x = self._rough if roughly else self.x
        scaled = (x.T * roots for roots in np.sqrt(weights, dtype=x.dtype))
        return np.array([each @ each.T for each in scaled], float)


def refit(columns: Columns, hits: Floats, count: Floats, start: Floats) -> Refits:
    """`hits` and `count` are samples by cells; `start` is log-odds, for all or for each."""
    x = columns.x
    is_shared = len(count) == 1 and start.ndim == 1
    count = np.broadcast_to(count, hits.shape)
    found = np.empty(hits.shape)
    degenerate = np.zeros(len(hits), bool)
    log_odds = np.broadcast_to(start, hits.shape).copy()
    live = np.arange(len(hits))
    y = hits
    n = count
    for _ in range(100):
        derivatives = FAMILY.derivatives(log_odds, y, n)
        weights = derivatives.weight[:1] if is_shared else derivatives.weight
        is_shared = False
        roughly = log_odds.min() > -MODERATE and log_odds.max() < MODERATE
        information = columns.information(weights, roughly) + 1e-13 * np.eye(x.shape[1])
        score = (x.T @ derivatives.score.T).T  # quicker this way round
        step = np.linalg.solve(information, score[..., None])[..., 0]
        change = step @ x.T
        longest = np.abs(change).max(1)
        risky = np.flatnonzero(longest > SAFE_STEP)
        while len(risky):
            before, after = (
                FAMILY.deviance(log_odds[risky] + c, y[risky], n[risky]) for c in (0, change[risky])
            )
            risky = risky[(after > before) & (np.abs(change[risky]).max(1) > SAFE_STEP)]
            change[risky] /= 2
        log_odds += change
        decrement = np.einsum("sp,sp->s", step, score)
        # No weight changes by more than `longest`, which bounds what a further step would gain.
        done = np.where(longest < UNBOUNDED, decrement * longest**2 / 4 < SETTLED, decrement < 1e-8)
        if done.any():
            found[live[done]] = log_odds[done]
            degenerate[live[done]] = longest[done] >= UNBOUNDED
            log_odds = log_odds[~done]
            live = live[~done]
            y = y[~done]
            n = n[~done]
        if not len(live):
            break
    found[live] = log_odds
    degenerate[live] = True
    return Refits(found, FAMILY.deviance(found, hits, count), degenerate)
