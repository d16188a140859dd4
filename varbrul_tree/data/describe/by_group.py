"""A measurement's n, mean, SD and median in each group."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Axis,
    Cell,
    Floats,
    Series,
    Table,
    left_out,
    listed,
    precise,
    public,
    require,
)
from varbrul_tree.data.adjust.adjusted import NUMBERS
from varbrul_tree.data.adjust.within import BY, STATISTICS, Groups, computable
from varbrul_tree.data.describe.rates import MOST_CELLS
from varbrul_tree.results import STANDARD, Display, Figures, Plot, Result, Summary

AT_EACH_END = 4
MOST_DRAWN = 40


@dataclass(frozen=True, eq=False)
class GroupSummary(Result):
    column: str
    groups: Groups
    statistics: dict[str, Floats]
    """Each has a value for every group, and a last one for all their tokens."""
    notes: Sequence[str]

    @property
    def title(self) -> str:
        return f"{self.column} by {listed(self.groups.by)}"

    @property
    def ranked(self) -> list[int]:
        """The groups that have a mean, from the lowest."""
        means = self.statistics["mean"][:-1]
        return sorted(np.flatnonzero(~np.isnan(means)).tolist(), key=means.__getitem__)

    def _table(self, title: str, chosen: Iterable[int], display: Display) -> Table:
        by = self.groups.by
        labels = [*self.groups.levels.to_numpy(object).tolist(), ["total", *[""] * len(by[1:])]]
        n, *others = (values.tolist() for values in self.statistics.values())
        rows: list[list[Cell]] = [
            [*labels[i], int(n[i]), *(precise(each[i], display.decimals) for each in others)]
            for i in (*chosen, -1)
        ]
        return Table(title, [*by, *self.statistics], rows, self.notes, labels=len(by))

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [self._table(self.title, range(len(self.groups)), display)]

    def summary(self, display: Display = STANDARD) -> Summary:
        ranked = self.ranked
        means = self.statistics["mean"]
        meaning = []
        if means[ranked[0]] < means[ranked[-1]]:
            names = self.groups.names()
            low, high = (
                f"{precise(means[i], display.decimals).text} for {names[i]} "
                f"(n = {self.statistics['n'][i]:,.0f})"
                for i in (ranked[0], ranked[-1])
            )
            meaning = [f"The mean runs from {low} to {high}.", "That is a description, not a test."]
        brief = []
        if len(ranked) > 2 * AT_EACH_END:
            title = f"{self.title}: the lowest and highest of {len(ranked):,} means"
            brief = [self._table(title, ranked[:AT_EACH_END] + ranked[-AT_EACH_END:], display)]
        return Summary(self.tables(display), meaning=meaning, brief=brief)

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [
            f"The mean, standard deviation (with n - 1) and median of {self.column} were taken "
            f"over the tokens of {self.groups.each}."
        ]

    def figures(self, display: Display = STANDARD) -> Figures:
        return {"means and SDs": self._plot}

    def _plot(self) -> Plot:
        by = listed(self.groups.by)
        if len(self.groups) <= MOST_DRAWN:
            shown = sorted(self.ranked)
            x = Axis(by, self.groups.names())
            places = np.array(shown, float)
        else:  # too many to name
            shown = self.ranked
            x = Axis(f"{by}, ranked by mean")
            places = np.arange(len(shown)) + 1.0
        n, mean, sd = (self.statistics[name][shown] for name in ("n", "mean", "SD"))
        series = Series("points", places, mean, tokens=n, interval=(mean - sd, mean + sd))
        bars = "Bars reach one SD either side of the mean; they are not confidence intervals."
        return Plot(self.title, x, Axis(f"mean {self.column}"), [series], notes=[bars, *self.notes])


@public(column=NUMBERS, by=replace(BY, question="By which columns?"))
def group_summary(data: pd.DataFrame, column: str, by: Sequence[str]) -> GroupSummary:
    """The n, mean, SD and median of a measurement in each group, and in all together.

    Example:
        >>> vt.group_summary(vt.example("interviews"), "duration", ["sex", "style"])
    """
    groups = Groups.of(data, by)
    require(len(groups) <= MOST_CELLS, f"There are {len(groups):,} groups, too many to list.")
    numbers = computable(data, column)
    grouped = pd.Series(numbers[groups.codes >= 0])
    require(grouped.notna().any(), f"No token has both {column} and {listed(groups.by)}.")
    statistics = {
        name: np.append(groups.statistic(numbers, how), grouped.agg(how))
        for name, how in STATISTICS.items()
    }
    notes = [*groups.outside("Left out"), *left_out(int(grouped.isna().sum()), column)]
    return GroupSummary(column, groups, statistics, notes)
