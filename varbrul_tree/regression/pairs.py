"""Levels that are compared with each other: their marginal means, and Tukey's test of each pair."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, compress, cycle, product
from string import ascii_letters

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats, require, sidak
from varbrul_tree.models import LEVEL
from varbrul_tree.regression.effects import PER_UNIT
from varbrul_tree.regression.fit import Estimates, Fit
from varbrul_tree.regression.marginal import marginal
from varbrul_tree.regression.spline import Spline
from varbrul_tree.regression.statistics import Statistics
from varbrul_tree.regression.terms import Basis, Factor, Linear, Values

MOST_COMPARED = 30
BEYOND_QUADRATURE = 1e-9
"""Below this Tukey's p is Bonferroni's, to more digits than its integral gives."""


@dataclass(frozen=True, eq=False)
class Compared:
    """One family of comparisons."""

    within: str
    """The level of a second predictor, if there is one."""
    variant: str
    labels: list[str]
    estimates: Estimates
    """On the scale on which they are compared."""
    shown: tuple[Floats, Floats, Floats]
    """The same in the response's units, with their intervals."""
    differences: Estimates
    """For each pair, the first less the second."""
    families: int = 1
    """So many share the error rate, by Šidák's adjustment."""

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return [*combinations(range(len(self.labels)), 2)]

    def _tukey(self, wanted: Bools) -> Floats:
        """For the other pairs, Bonferroni's bound."""
        p = np.minimum(self.differences.p * len(self.pairs), 1)
        if len(self.labels) > 2 and wanted.any():
            found = self.differences[wanted]
            gap = np.abs(found.statistic) * np.sqrt(2)
            p[wanted] = scipy.stats.studentized_range.sf(gap, len(self.labels), found.df)
        return sidak(p, self.families)

    @cached_property
    def p(self) -> Floats:
        return self._tukey(self.differences.p > BEYOND_QUADRATURE)

    @cached_property
    def apart(self) -> set[frozenset[int]]:
        """The pairs that differ. Few need Tukey's slow integral for that."""
        alone = sidak(self.differences.p, self.families)
        in_doubt = (alone < LEVEL.default) & (alone * len(self.pairs) >= LEVEL.default)
        return {*map(frozenset, compress(self.pairs, self._tukey(in_doubt) < LEVEL.default))}

    def interval(self) -> tuple[Floats, Floats]:
        """Of the differences, so that all hold together 95% of the time."""
        found = self.differences
        level = (1 - LEVEL.default) ** (1 / self.families)
        if len(self.labels) == 2 or np.isnan(found.df).all():
            return found.interval(level)
        # Each quantile is a slow integral, and its logarithm is nearly straight in 1 / df.
        inverse = 1 / np.minimum(found.df, 1e10)
        knots = np.unique(np.nanquantile(inverse, [0, 0.5, 1]).round(10))
        ranges = scipy.stats.studentized_range.ppf(level, len(self.labels), 1 / knots)
        margin = found.se * np.exp(np.interp(inverse, knots, np.log(ranges))) / np.sqrt(2)
        return found.estimate - margin, found.estimate + margin

    def order(self) -> list[int]:
        """From the highest down, without those that the data do not fix."""
        estimate = self.estimates.estimate
        return [int(i) for i in np.argsort(-estimate, kind="stable") if not np.isnan(estimate[i])]

    @cached_property
    def untested(self) -> set[int]:
        """Levels such as knockouts, which can be called neither different nor alike."""
        has_p = np.isfinite(self.differences.p)
        tested = set().union(*compress(self.pairs, has_p))
        in_doubt = [pair for pair in compress(self.pairs, ~has_p) if tested.issuperset(pair)]
        return set(range(len(self.labels))) - tested.difference(*in_doubt)

    def alike(self) -> list[list[int]]:
        """The largest sets in which no two differ, by Piepho's insert and absorb."""
        order = [i for i in self.order() if i not in self.untested]
        sets = {frozenset(order)}
        for pair in self.apart:
            split = {each - {i} if pair <= each else each for each in sets for i in pair}
            sets = {each for each in split if not any(each < other for other in split)}
        ranked = ([i for i in order if i in each] for each in sets)
        return sorted(ranked, key=lambda each: [*map(order.index, each)])

    def letters(self) -> list[str]:
        marked = list(zip(cycle(ascii_letters), self.alike(), strict=False))
        return [
            "".join(mark for mark, each in marked if i in each) for i in range(len(self.labels))
        ]

    def ranking(self) -> str:
        """With > only where each level before it differs from each level after it."""
        order = [i for i in self.order() if i not in self.untested]
        said = ""
        for place, level in enumerate(order):
            is_clear = self.apart >= {*map(frozenset, product(order[:place], order[place:]))}
            said += ("" if not place else " > " if is_clear else ", ") + self.labels[level]
        rest = (f"{self.labels[i]} (untested)" for i in self.order() if i in self.untested)
        return "; ".join(filter(None, [said, ", ".join(rest)]))


def compared(
    fit: Fit,
    statistics: Statistics,
    basis: Basis,
    by: tuple[Basis, Mapping[str, float]] | None = None,
    across_variants: bool = True,
    spread: float = 1,
) -> list[Compared]:
    """A predictor's levels, within each of another's. A straight line has slopes instead, and the
    other predictor's levels are compared in those; `spread` is then its range."""
    groups = by[1] if by else {"": 0.0}
    is_slope = isinstance(basis, Linear)
    # A power of two, so that all else cancels exactly.
    step = 2.0 ** round(np.log2(1e-4 * (spread or 1)))
    points = _points(basis, statistics, step)
    grid = np.transpose([*product(groups.values(), points.values())])
    held: Values = {basis.key: grid[1], **({by[0].key: grid[0]} if by else {})}
    found = marginal(fit, statistics.means, held)
    blocks = dict(zip(groups, np.split(np.eye(grid.shape[1]), len(groups)), strict=True))
    labels = [*points]
    if is_slope:
        blocks = {"": np.array([(high - low) / step for low, high in blocks.values()])}
        labels = [name or PER_UNIT for name in groups]
    require(
        len(labels) <= MOST_COMPARED,
        f"That has over {MOST_COMPARED} levels to compare; merge some.",
    )
    families = []
    for within, weights in blocks.items():
        gaps = np.reshape([a - b for a, b in combinations(weights, 2)], (-1, weights.shape[1]))
        differences = found.combined(gaps)
        for variant, estimates in found.combined(weights).items():
            shown = (estimates.estimate, *estimates.interval())
            if not is_slope:
                shown = found.scaled(estimates)
            gap = differences[variant]
            if variant:  # a share of 0 has no error, however few tokens it rests on
                errors = np.array([a + b for a, b in combinations(estimates.se, 2)])
                gap = replace(gap, se=np.where(np.isnan(errors), np.nan, gap.se))
            shared = len(differences) if across_variants and len(differences) > 2 else 1
            families.append(Compared(within, variant, labels, estimates, shown, gap, shared))
    return families


def _points(basis: Basis, statistics: Statistics, step: float) -> dict[str, float]:
    if isinstance(basis, Factor):
        return {level: code for code, level in enumerate(basis.levels)}
    if isinstance(basis, Spline):
        return dict(zip(basis.shown(), basis.points, strict=True))
    mean = statistics.means[basis.column]
    return {"below": mean - step / 2, "above": mean + step / 2}
