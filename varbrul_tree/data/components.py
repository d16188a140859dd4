"""Variance components, estimated by moments from the mean residuals of speakers, words or cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Floats, Ints, ratio, sum_by
from varbrul_tree.data.parts import Parts, Spans

BETWEEN_GROUPS = 0.1
BETWEEN_CELLS = 0.02
"""Typical shares of the variance. They only set how units of unequal size are weighed."""


def group_weights(sizes: Floats, share: Floats | float = BETWEEN_GROUPS) -> Floats:
    return 1 / (share + 1 / sizes)


@dataclass(frozen=True)
class Component:
    """Per test."""

    variance: Floats
    noise: Floats
    spread: Floats
    """The variance of a typical level's mean. It sets how uncertain the estimate is."""
    df: Floats
    k: Floats


def moments(
    totals: Floats,
    size: Floats,
    among: Spans,
    tests: Spans,
    noise: Floats,
    used: Floats,
    k: Floats,
    typical: float = BETWEEN_GROUPS,
) -> Component:
    """The variance between units, from their total residuals and their sizes.

    Units are compared `among` those of one span. `noise` is the variance of a token within its
    unit, and `used` the df that the predictor has taken from the comparison.
    """
    means = totals / size
    weights = group_weights(size, typical)
    share = weights / among.spread(among.total(weights))
    centres = among.spread(among.total(means * share))
    squares = tests.total(weights * (means - centres) ** 2).sum(0)
    weighed = weights * (1 - share)
    free = tests.total(1 - share)
    left = np.maximum(ratio(free - used, free), 1e-6)
    weight = tests.total(weighed)
    by_chance = noise * ratio(tests.total(weighed / size), weight)
    spread = np.maximum(ratio(squares, weight * left), by_chance)
    df = ratio(weight**2, tests.total(weighed * weights)) * left
    return Component(spread - by_chance, noise, spread, df, np.where(k > 1e-6, k, 0))


def variance_of_means(
    level: Ints, levels: int, y: Floats, groups: Sequence[Ints]
) -> tuple[Floats, Floats]:
    """Of each level's mean, with its df. It is NaN where one speaker gave all the tokens."""
    size = sum_by(level, None, levels)
    residuals = y - ratio(sum_by(level, y, levels), size).take(level)
    squares = sum_by(level, residuals**2, levels)
    variance = ratio(squares, size - 1, np.nan)
    uncertainty = np.zeros(levels)
    for i, codes in enumerate(groups):
        parts = Parts(level, levels, codes)
        totals = parts.total(residuals[None])
        count = parts.spans.size
        within = squares - parts.by_owner(totals[0] ** 2 / parts.size)
        noise = np.where(size > count, ratio(within, size - count), ratio(squares, size - 1))
        typical = ratio(parts.by_owner(parts.size**2), size)
        part = moments(
            totals,
            parts.size,
            parts.spans,
            parts.spans,
            noise.clip(0),
            np.zeros(levels),
            typical - 1,
        )
        variance = variance + part.variance * part.k * ratio(size, size - 1)
        uncertainty += ratio((part.spread * part.k) ** 2, part.df)
        if i == 0:
            variance[count < 2] = np.nan

    df = np.minimum(ratio(variance**2, uncertainty, np.inf), size - 1)
    return ratio(variance, size, np.nan), np.fmax(df, 1)
