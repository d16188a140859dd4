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

import numpy as np
import scipy

from varbrul_tree.base import Floats, Ints, ratio
from varbrul_tree.data.components import (
    BETWEEN_CELLS,
    BETWEEN_GROUPS,
    Component,
    group_weights,
    moments,
)
from varbrul_tree.data.parts import Parts, Spans

FEWEST_DF = 0.5


@dataclass(frozen=True)
class Corrected:
    """Per test. Where nothing varies, or no group is left to compare with, p is 1."""

    f: Floats
    df: Floats
    error_df: Floats
    p: Floats


class _Explained(ABC):
    """What each test's predictor explains of the response, and what it leaves."""

    between: Floats
    df: Floats
    k: Floats
    """For the tokens' own variance."""

    def __init__(self, tokens: Spans, units: Parts, y: Floats, weight: Floats) -> None:
        """The tokens of one of the `units` have the same `weight`."""
        self.tokens = tokens
        self.weight = weight
        self.size = tokens.size * 1.0
        self.unit_mass = weight * units.size
        self.mass = units.by_owner(self.unit_mass)
        totals = units.total(y)
        self.mean = ratio(units.by_owner(totals * weight), self.mass)
        if len(y) > 1:  # Pearson's weights, so that a rare class counts
            scale = ratio(np.ones_like(self.mean), np.sqrt(self.mean))
            y = y * tokens.spread(scale)
            totals *= units.spans.spread(scale)
            self.mean *= scale
        self.y = y
        self.totals = totals - units.spans.spread(self.mean) * units.size
        """Per unit, about the mean."""

    def _leaves(self, residuals: Floats, rest: Floats) -> None:
        """`rest` is what the response's sum of squares has beyond that of the tokens' residuals."""
        self.residuals = residuals
        unexplained = self.tokens.total(residuals**2)
        self.unexplained: Floats = unexplained.sum(0)
        squares = unexplained + rest
        varies = squares > 1e-20 * self.size * self.mean**2
        self.varies = varies.sum(0)
        """The number of columns that do."""
        self.variance = ratio((squares * varies).sum(0), self.size - 1)

    @abstractmethod
    def of_speakers(self) -> Iterator[Component]:
        """Their intercepts, and speaker by predictor."""

    @abstractmethod
    def of_groups(self, groups: Parts) -> Component:
        """The intercepts of a further grouping factor."""

    def noise(self, totals: Floats, size: Floats, tests: Spans) -> Floats:
        """The residual variance within some units."""
        within = self.unexplained - tests.total(totals**2 / size).sum(0)
        df = self.size - tests.size
        noise = np.where(df > 0, ratio(within, df), ratio(self.unexplained, self.size - 1))
        return np.maximum(noise, 0)

    def intercepts(
        self, totals: Floats, size: Floats, tests: Spans, used: Floats, k: Floats
    ) -> Component:
        return moments(totals, size, tests, tests, self.noise(totals, size, tests), used, k)


class _ByLevels(_Explained):
    """A *cell* is a speaker's tokens at one level. All but the words' part follows from cells."""

    def __init__(self, test: Ints, tests: int, x: Ints, y: Floats, speaker: Ints | None) -> None:
        width = int(x.max(initial=0)) + 1
        self.cells = cells = Parts(test, tests, x if speaker is None else speaker * width + x)
        who, code = np.divmod(cells.code, width)
        self.speakers = speakers = Parts(cells.owner, tests, who)
        self.levels = levels = Parts(cells.owner, tests, code)
        self.speaker_size = size = speakers.total(cells.size)
        weights: Floats = np.ones(len(cells))
        if speaker is not None:
            mean = speakers.total(cells.size * code) / size
            within = speakers.total(cells.size * (code - mean.take(speakers.of_member)) ** 2)
            weights = _speaker_weights(speakers.spans, size, mean, within).take(speakers.of_member)
        super().__init__(Spans(test, tests), cells, y, weights)

        self.x = x
        self.level_mass = levels.total(self.unit_mass)
        means = levels.total(self.totals * weights) / self.level_mass
        squared = levels.total(self.unit_mass * weights)
        self.between = levels.by_owner(means**2 * self.level_mass).sum(0)
        self.df = levels.spans.size - 1.0
        self.k = levels.by_owner(squared / self.level_mass)
        self.k -= ratio(levels.by_owner(squared), self.mass)
        fitted = means.take(levels.of_member, 1)
        self.cell_residuals = self.totals - fitted * cells.size
        rest = cells.by_owner(fitted * (self.totals + self.cell_residuals))
        fitted += cells.spans.spread(self.mean)
        self._leaves(self.y - fitted.take(cells.of_member, 1), rest)

    def _used_and_k(self, of_group: Floats, mass: Floats, tests: Spans) -> tuple[Floats, Floats]:
        """`of_group` is the sum over levels of a group's mass there, squared, over the level's."""
        k = tests.total(of_group) - ratio(tests.total(mass**2), self.mass)
        return tests.total(of_group / mass) - 1, k

    def of_speakers(self) -> Iterator[Component]:
        cells = self.cells
        speakers = self.speakers
        of_level = self.unit_mass**2 / self.level_mass.take(self.levels.of_member)
        of_speaker = speakers.total(of_level)
        used, k = self._used_and_k(of_speaker, speakers.total(self.unit_mass), speakers.spans)
        totals = self.cell_residuals
        yield self.intercepts(speakers.total(totals), self.speaker_size, speakers.spans, used, k)

        among = Spans(speakers.of_member, len(speakers))
        share = cells.size / among.spread(self.speaker_size)
        k = cells.by_owner(of_level * (1 - 2 * share) + share**2 * among.spread(of_speaker))
        noise = self.noise(totals, cells.size, cells.spans)
        used = self.df - used
        yield moments(totals, cells.size, among, cells.spans, noise, used, k, BETWEEN_CELLS)

    def of_groups(self, groups: Parts) -> Component:
        cell = self.cells.of_member
        scaled = self.weight / np.sqrt(self.level_mass.take(self.levels.of_member))
        of_group = groups.squared_totals(scaled.take(cell), self.x)
        used, k = self._used_and_k(of_group, groups.total(self.weight.take(cell)), groups.spans)
        return self.intercepts(groups.total(self.residuals), groups.size, groups.spans, used, k)


class _ByNumber(_Explained):
    """The predictor is standardised by its weighted mean and variance."""

    def __init__(self, test: Ints, tests: int, x: Floats, y: Floats, speaker: Ints | None) -> None:
        self.speakers = speakers = Parts(test, tests, 0 * test if speaker is None else speaker)
        own_mean = speakers.total(x) / speakers.size
        within = x - own_mean.take(speakers.of_member)
        squares = speakers.total(within**2)
        weight: Floats = np.ones(len(speakers))
        if speaker is not None:
            weight = _speaker_weights(speakers.spans, speakers.size, own_mean, squares)
        super().__init__(Spans(test, tests), speakers, y, weight)

        mean = ratio(speakers.by_owner(self.unit_mass * own_mean), self.mass)
        own_mean -= speakers.spans.spread(mean)
        about_mean = squares + speakers.size * own_mean**2
        variance = ratio(speakers.by_owner(weight * about_mean), self.mass)
        self.df = (variance > 1e-24 * mean**2) * 1.0
        unit = ratio(self.df, np.sqrt(variance))
        self.x = (x - self.tokens.spread(mean)) * self.tokens.spread(unit)
        unit = speakers.spans.spread(unit)
        self.own_mean = own_mean * unit
        self.squares = squares * unit**2
        about_mean *= unit**2

        centred = self.y - self.tokens.spread(self.mean)
        own_products = speakers.total(within * centred) * unit
        products = own_products + self.own_mean * self.totals
        slopes = ratio(speakers.by_owner(weight * products), self.mass)
        self.between = (slopes**2).sum(0) * self.mass
        self.k = ratio(speakers.by_owner(weight**2 * about_mean), self.mass)
        slope = speakers.spans.spread(slopes)
        self.speaker_residuals = self.totals - slope * self.own_mean * speakers.size
        self.slope_residuals = own_products - slope * self.squares
        rest = speakers.by_owner(slope * (2 * products - slope * about_mean))
        self._leaves(centred - self.tokens.spread(slopes) * self.x, rest)

    def _of(self, groups: Parts, residuals: Floats, mass: Floats, mean: Floats) -> Component:
        k = ratio(groups.by_owner((mean * mass) ** 2), self.mass)
        used = ratio(groups.by_owner(mean**2 * mass), self.mass)
        return self.intercepts(residuals, groups.size, groups.spans, used, k)

    def of_speakers(self) -> Iterator[Component]:
        speakers = self.speakers
        intercepts = self._of(speakers, self.speaker_residuals, self.unit_mass, self.own_mean)
        yield intercepts

        varies = self.squares > 1e-9
        totals = self.slope_residuals[:, varies]
        size = self.squares[varies]
        tests = Spans(speakers.owner[varies], speakers.owners)
        k = ratio(speakers.by_owner((self.squares * self.weight) ** 2), self.mass)
        none = np.zeros(speakers.owners)
        yield moments(totals, size, tests, tests, intercepts.noise, none, k, BETWEEN_CELLS)

    def of_groups(self, groups: Parts) -> Component:
        weights = self.weight.take(self.speakers.of_member)
        mass = groups.total(weights)
        mean = groups.total(weights * self.x) / mass
        return self._of(groups, groups.total(self.residuals), mass, mean)


def _speaker_weights(tests: Spans, size: Floats, mean: Floats, within: Floats) -> Floats:
    """A talkative speaker's tokens each tell less, most of all about a property of speakers.

    Each speaker has a `mean` of the predictor, and a sum of squares `within`.
    """
    centre = ratio(tests.total(size * mean), tests.total(size))
    between = size * (mean - tests.spread(centre)) ** 2
    is_between = tests.total(within) < 0.1 * tests.total(within + between)
    share = tests.spread(np.where(is_between, BETWEEN_GROUPS, BETWEEN_CELLS / 2))
    return group_weights(size, share) / size


def design_effect_test(
    test: Ints, tests: int, x: Ints | Floats, y: Floats, groups: Sequence[Ints]
) -> Corrected:
    """Each array has an entry per token of each test, one test after another.

    `x` holds codes or numbers, and `y` is from `response_columns`. `groups` are the grouping
    factors' codes, with the speaker's first.
    """
    speaker = groups[0].astype(np.intp, copy=False) if groups else None
    if x.dtype.kind == "f":
        found: _Explained = _ByNumber(test, tests, x.astype(float, copy=False), y, speaker)
    else:
        found = _ByLevels(test, tests, x.astype(np.intp, copy=False), y, speaker)
    components = [*found.of_speakers()] if groups else []
    components += [found.of_groups(Parts(test, tests, codes)) for codes in groups[1:]]
    own = found.variance
    if components:  # less the speakers' share, which is counted below
        own = own * ratio(components[0].noise * (found.size - 1), found.unexplained, 1.0).clip(0, 1)
    expected = own * found.k * (found.df > 0) + sum(each.variance * each.k for each in components)
    uncertainty = np.zeros(tests)
    for each in components:
        uncertainty += (each.spread * each.k) ** 2 / np.maximum(each.df, 1e-6)
    f = ratio(found.between * (found.varies > 0), expected)
    df = np.maximum(found.df, 1) * np.maximum(found.varies - 1, 1)
    error_df = ratio(expected**2, uncertainty, np.inf)
    p = scipy.special.fdtrc(df, error_df.clip(FEWEST_DF, 1e9), f)
    return Corrected(f, df, error_df, np.where(error_df >= FEWEST_DF, p, 1.0))


def response_columns(codes: Ints, classes: int) -> Floats:
    """Columns by tokens: an indicator for each class, or just one for two."""
    return np.equal.outer(np.arange(1 if classes == 2 else classes), codes) * 1.0
