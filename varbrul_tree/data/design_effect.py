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

from varbrul_tree.base import Floats, Ints, ratio, sum_by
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
    residuals: Floats

    def __init__(self, spans: Spans, y: Floats, weights: Floats) -> None:
        self.spans = spans
        self.weights = weights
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
    def of_speakers(self) -> Iterator[Component]:
        """Their intercepts, and speaker by predictor."""

    @abstractmethod
    def of_groups(self, groups: Parts) -> Component:
        """The intercepts of a further grouping factor."""

    @cached_property
    def unexplained(self) -> Floats:
        return np.asarray(self.spans.total(self.residuals**2).sum(0))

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
        super().__init__(Spans(test, tests), y, weights.take(cells.of_member))

        self.x = x
        self.cell_weight = weights
        self.cell_mass = cells.size * weights
        self.level_mass = levels.total(self.cell_mass)
        totals = cells.total(self.y)
        means = levels.total(totals * weights) / self.level_mass
        squared = levels.total(self.cell_mass * weights)
        self.between = levels.by_owner(means**2 * self.level_mass).sum(0)
        self.df = levels.spans.size - 1.0
        self.k = levels.by_owner(squared / self.level_mass)
        self.k -= ratio(levels.by_owner(squared), self.mass)
        fitted = means.take(levels.of_member, 1)
        self.cell_residuals = totals - fitted * cells.size
        self.residuals = self.y - fitted.take(cells.of_member, 1)

    def _used_and_k(self, of_group: Floats, mass: Floats, tests: Spans) -> tuple[Floats, Floats]:
        """`of_group` is the sum over levels of a group's mass there, squared, over the level's."""
        k = tests.total(of_group) - ratio(tests.total(mass**2), self.mass)
        return tests.total(of_group / mass) - 1, k

    def of_speakers(self) -> Iterator[Component]:
        cells = self.cells
        speakers = self.speakers
        of_level = self.cell_mass**2 / self.level_mass.take(self.levels.of_member)
        of_speaker = speakers.total(of_level)
        used, k = self._used_and_k(of_speaker, speakers.total(self.cell_mass), speakers.spans)
        totals = self.cell_residuals
        yield self.intercepts(speakers.total(totals), self.speaker_size, speakers.spans, used, k)

        among = Spans(speakers.of_member, len(speakers))
        share = cells.size / among.spread(self.speaker_size)
        k = cells.by_owner(of_level * (1 - 2 * share) + share**2 * among.spread(of_speaker))
        noise = self.noise(totals, cells.size, cells.spans)
        used = self.df - used
        yield moments(totals, cells.size, among, cells.spans, noise, used, k, BETWEEN_CELLS)

    def of_groups(self, groups: Parts) -> Component:
        pairs = Parts(groups.of_member, len(groups), self.x)
        scaled = self.cell_weight / np.sqrt(self.level_mass.take(self.levels.of_member))
        pair_mass = pairs.total(scaled.take(self.cells.of_member))
        of_group = sum_by(pairs.owner, pair_mass**2, len(groups))
        used, k = self._used_and_k(of_group, groups.total(self.weights), groups.spans)
        return self.intercepts(groups.total(self.residuals), groups.size, groups.spans, used, k)


class _ByNumber(_Explained):
    def __init__(self, test: Ints, tests: int, x: Floats, y: Floats, speaker: Ints | None) -> None:
        spans = Spans(test, tests)
        self.speakers = speakers = Parts(test, tests, 0 * test if speaker is None else speaker)
        own_mean = speakers.total(x) / speakers.size
        self.within = x - own_mean.take(speakers.of_member)
        self.squares = speakers.total(self.within**2)
        self.weight: Floats = np.ones(len(speakers))
        if speaker is not None:
            self.weight = _speaker_weights(speakers.spans, speakers.size, own_mean, self.squares)
        super().__init__(spans, y, self.weight.take(speakers.of_member))

        self.speaker_mass = self.weight * speakers.size
        mean = ratio(speakers.by_owner(self.speaker_mass * own_mean), self.mass)
        x = x - spans.spread(mean)
        variance = ratio(spans.total(self.weights * x**2), self.mass)
        self.df = (variance > 1e-24 * mean**2) * 1.0
        self.unit = ratio(self.df, np.sqrt(variance))
        self.own_mean = own_mean - speakers.spans.spread(mean)
        x *= spans.spread(self.unit)
        self.weighted = self.weights * x
        slopes = ratio(spans.total(self.weighted * self.y), self.mass)
        self.between = (slopes**2).sum(0) * self.mass
        self.k = ratio(spans.total(self.weighted**2), self.mass)
        self.residuals = self.y - spans.spread(slopes) * x

    def _of(self, groups: Parts, mass: Floats, mean: Floats) -> Component:
        k = ratio(groups.by_owner((mean * mass) ** 2), self.mass)
        used = ratio(groups.by_owner(mean**2 * mass), self.mass)
        return self.intercepts(groups.total(self.residuals), groups.size, groups.spans, used, k)

    def of_speakers(self) -> Iterator[Component]:
        speakers = self.speakers
        unit = speakers.spans.spread(self.unit)
        intercepts = self._of(speakers, self.speaker_mass, self.own_mean * unit)
        yield intercepts

        size = self.squares * unit**2
        varies = size > 1e-9
        totals = (speakers.total(self.within * self.residuals) * unit)[:, varies]
        tests = Spans(speakers.owner[varies], speakers.owners)
        k = ratio(speakers.by_owner((size * self.weight) ** 2), self.mass)
        none = np.zeros(speakers.owners)
        yield moments(totals, size[varies], tests, tests, intercepts.noise, none, k, BETWEEN_CELLS)

    def of_groups(self, groups: Parts) -> Component:
        mass = groups.total(self.weights)
        return self._of(groups, mass, groups.total(self.weighted) / mass)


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
    f = ratio(found.between, expected)
    df = np.maximum(found.df, 1) * found.dimensions
    error_df = ratio(expected**2, uncertainty, np.inf)
    p = scipy.special.fdtrc(df, error_df.clip(FEWEST_DF, 1e9), f)
    return Corrected(f, df, error_df, np.where(error_df >= FEWEST_DF, p, 1.0))


def response_columns(codes: Ints, classes: int) -> Floats:
    """Columns by tokens: an indicator for each class, or just one for two."""
    return np.equal.outer(np.arange(1 if classes == 2 else classes), codes) * 1.0
