"""The test of one predictor against a response, divided by its design effect.

Let B be the predictor's weighted sum of squares on q df. With no effect,

    E(B) = the sum over components of (their variance) K,

where K follows from how the predictor is spread over a component's levels. The components are the
tokens themselves, each grouping factor's intercept, and speaker by predictor. Their variances are
estimated by moments, and B / E(B) is referred to F. docs/internals.md has the formulas.

Many tests are made at once: a *test* is one predictor on one set of tokens.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from varbrul_tree.base import Floats, Ints, ratio, sum_by, sums_by
from varbrul_tree.data.parts import Parts, Spans

FEWEST_DF = 0.5
BETWEEN_GROUPS = 0.1
BETWEEN_CELLS = 0.02
"""Typical shares of the variance. They only set how units of unequal size are weighed."""


def group_weights(sizes: Floats, share: Floats | float = BETWEEN_GROUPS) -> Floats:
    return 1 / (share + 1 / sizes)


@dataclass(frozen=True)
class Corrected:
    """Per test. Where nothing varies, or no group is left to compare with, p is 1."""

    f: Floats
    df: Floats
    error_df: Floats
    p: Floats


@dataclass(frozen=True)
class _Component:
    """Per test."""

    variance: Floats
    noise: Floats
    spread: Floats
    """The variance of a typical level's mean. It sets how uncertain the estimate is."""
    df: Floats
    k: Floats


def _moments(
    totals: Floats,
    size: Floats,
    among: Ints,
    test: Ints,
    noise: Floats,
    used: Floats,
    k: Floats,
    typical: float = BETWEEN_GROUPS,
) -> _Component:
    """The variance between units, from their total residuals and their sizes.

    Units are compared with those that have the same `among`. `noise` is the variance of a token
    within its unit, and `used` the df that the predictor has taken from the comparison.
    """
    tests = len(noise)
    means = totals / size
    weights = group_weights(size, typical)
    together = sum_by(among, weights, 0)
    share = weights / together.take(among)
    centres = sums_by(among, means * share, len(together)).take(among, 1)
    squares = sum_by(test, weights * ((means - centres) ** 2).sum(0), tests)
    free = sum_by(test, 1 - share, tests)
    left = ratio(free - used, free).clip(1e-6)
    weighed = weights * (1 - share)
    weight = sum_by(test, weighed, tests)
    by_chance = noise * ratio(sum_by(test, weighed / size, tests), weight)
    spread = np.maximum(ratio(squares, weight * left), by_chance)
    df = ratio(weight**2, sum_by(test, weighed * weights, tests)) * left
    return _Component(spread - by_chance, noise, spread, df, np.where(k > 1e-6, k, 0))


class _Explained(ABC):
    """What each test's predictor explains of the response, and what it leaves."""

    between: Floats
    df: Floats
    k: Floats
    """For the tokens' own variance."""
    residuals: Floats

    def __init__(self, test: Ints, tests: int, y: Floats, weights: Floats) -> None:
        self.tests = tests
        self.weights = weights
        self.spans = spans = Spans(test, tests)
        self.size = spans.size * 1.0
        self.mass = spans.total(weights)
        means = ratio(spans.total(y * weights), self.mass)
        self.y = y - spans.spread(means)
        squares = spans.total(self.y**2)
        varies = squares > 1e-20 * self.size * means**2
        self.dimensions = np.maximum(varies.sum(0) - 1, 1)
        if len(y) > 1:  # Pearson's weights, so that a rare class counts
            self.y = self.y * spans.spread(ratio(varies * 1.0, np.sqrt(means)))
            squares = ratio(squares, means)
        self.variance = ratio((squares * varies).sum(0), self.size - 1)

    @abstractmethod
    def components(self, groups: Parts, is_speaker: bool) -> Iterator[_Component]: ...

    @cached_property
    def unexplained(self) -> Floats:
        return np.asarray(self.spans.total(self.residuals**2).sum(0))

    def noise(self, totals: Floats, size: Floats, test: Ints) -> Floats:
        """The residual variance within some units."""
        within = self.unexplained - sum_by(test, (totals**2).sum(0) / size, self.tests)
        df = self.size - sum_by(test, None, self.tests)
        return np.where(df > 0, ratio(within, df), ratio(self.unexplained, self.size - 1)).clip(0)


class _ByLevels(_Explained):
    def __init__(self, test: Ints, tests: int, x: Ints, y: Floats, weights: Floats) -> None:
        super().__init__(test, tests, y, weights)
        self.x = x
        self.levels = levels = Parts(test, tests, x)
        self.level_mass = levels.total(weights)
        means = levels.total(self.y * weights) / self.level_mass
        squared = levels.total(weights**2)
        self.between = levels.by_owner((means**2).sum(0) * self.level_mass)
        self.df = levels.by_owner(None) - 1
        self.k = levels.by_owner(squared / self.level_mass) - ratio(
            levels.by_owner(squared), self.mass
        )
        self.residuals = self.y - means.take(levels.of_token, 1)

    def components(self, groups: Parts, is_speaker: bool) -> Iterator[_Component]:
        cells = Parts(groups.of_token, len(groups), self.x)
        level = np.empty(len(cells), np.intp)
        level[cells.of_token] = self.levels.of_token
        cell_mass = cells.total(self.weights)
        mass = cells.by_owner(cell_mass)
        of_level = cell_mass**2 / self.level_mass.take(level)
        of_group = cells.by_owner(of_level)
        k = groups.by_owner(of_group) - ratio(groups.by_owner(mass**2), self.mass)
        used = groups.by_owner(of_group / mass) - 1
        by_cell = cells.total(self.residuals)
        totals = sums_by(cells.owner, by_cell, len(groups))
        noise = self.noise(totals, groups.size, groups.owner)
        yield _moments(totals, groups.size, groups.owner, groups.owner, noise, used, k)
        if is_speaker:
            test = groups.owner.take(cells.owner)
            share = cells.size / groups.size.take(cells.owner)
            each = of_level * (1 - 2 * share) + share**2 * of_group.take(cells.owner)
            noise = self.noise(by_cell, cells.size, test)
            of_cells = sum_by(test, each, self.tests)
            used = self.df - used
            yield _moments(
                by_cell, cells.size, cells.owner, test, noise, used, of_cells, BETWEEN_CELLS
            )


class _ByNumber(_Explained):
    def __init__(self, test: Ints, tests: int, x: Floats, y: Floats, weights: Floats) -> None:
        super().__init__(test, tests, y, weights)
        spans = self.spans
        mean = ratio(spans.total(weights * x), self.mass)
        x = x - spans.spread(mean)
        variance = ratio(spans.total(weights * x**2), self.mass)
        self.df = (variance > 1e-24 * mean**2) * 1.0
        self.x = x * spans.spread(ratio(self.df, np.sqrt(variance)))
        self.weighted = weights * self.x
        slopes = ratio(spans.total(self.weighted * self.y), self.mass)
        self.between = (slopes**2).sum(0) * self.mass
        self.k = ratio(spans.total(self.weighted**2), self.mass)
        self.residuals = self.y - spans.spread(slopes) * self.x

    def components(self, groups: Parts, is_speaker: bool) -> Iterator[_Component]:
        mass = groups.total(self.weights)
        mean = groups.total(self.weighted) / mass
        k = ratio(groups.by_owner((mean * mass) ** 2), self.mass)
        used = ratio(groups.by_owner(mean**2 * mass), self.mass)
        totals = groups.total(self.residuals)
        noise = self.noise(totals, groups.size, groups.owner)
        yield _moments(totals, groups.size, groups.owner, groups.owner, noise, used, k)
        if is_speaker:
            within = self.x - mean.take(groups.of_token)
            size = groups.total(within**2)
            varies = size > 1e-9
            totals = groups.total(within * self.residuals)[:, varies]
            test = groups.owner[varies]
            k = ratio(groups.by_owner((size * mass / groups.size) ** 2), self.mass)
            none = np.zeros(self.tests)
            yield _moments(totals, size[varies], test, test, noise, none, k, BETWEEN_CELLS)


def _token_weights(speakers: Parts, x: Floats) -> Floats:
    """A talkative speaker's tokens each tell less, most of all about a property of speakers."""

    squares = speakers.total(x**2)
    totals = speakers.total(x)
    within = speakers.by_owner(squares - totals**2 / speakers.size)
    mean_part = ratio(speakers.by_owner(totals) ** 2, speakers.by_owner(speakers.size))
    is_between = within < 0.1 * (speakers.by_owner(squares) - mean_part)
    share = np.where(is_between, BETWEEN_GROUPS, BETWEEN_CELLS / 2).take(speakers.owner)
    return np.asarray(group_weights(speakers.size, share) / speakers.size).take(speakers.of_token)


def design_effect_test(
    test: Ints, tests: int, x: Ints | Floats, y: Floats, groups: Sequence[Ints]
) -> Corrected:
    """Each array has an entry per token of each test, one test after another.

    `x` holds codes or numbers, and `y` is from `response_columns`. `groups` are the grouping
    factors' codes, with the speaker's first.
    """
    parts = [Parts(test, tests, codes) for codes in groups]
    weights = _token_weights(parts[0], x * 1.0) if parts else np.ones(len(x))
    if x.dtype.kind == "f":
        found: _Explained = _ByNumber(test, tests, x.astype(float, copy=False), y, weights)
    else:
        found = _ByLevels(test, tests, x.astype(np.intp, copy=False), y, weights)
    components = [each for part in parts for each in found.components(part, part is parts[0])]
    own = found.variance
    if components:  # less the speakers' share, which is counted below
        own = own * ratio(components[0].noise * (found.size - 1), found.unexplained, 1.0).clip(0, 1)
    expected = own * found.k * (found.df > 0) + sum(each.variance * each.k for each in components)
    uncertainty = np.zeros(tests)
    for each in components:
        uncertainty += (each.spread * each.k) ** 2 / np.maximum(each.df, 1e-6)
    f = ratio(found.between, expected)
    df = np.maximum(found.df, 1) * found.dimensions
    error_df = ratio(expected**2, uncertainty, np.inf)
    p = scipy.special.fdtrc(df, error_df.clip(FEWEST_DF, 1e9), f)
    return Corrected(f, df, error_df, np.where(error_df >= FEWEST_DF, p, 1.0))


def response_columns(codes: Ints, classes: int) -> Floats:
    """Columns by tokens: an indicator for each class, or just one for two."""
    return np.equal.outer(np.arange(1 if classes == 2 else classes), codes) * 1.0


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
        count = parts.by_owner(None)
        within = squares - parts.by_owner(totals[0] ** 2 / parts.size)
        noise = np.where(size > count, ratio(within, size - count), ratio(squares, size - 1))
        typical = ratio(parts.by_owner(parts.size**2), size)
        part = _moments(
            totals,
            parts.size,
            parts.owner,
            parts.owner,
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
