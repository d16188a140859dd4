"""Chi-squared and t-tests. Like R's, they take tokens as independent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import (
    Cell,
    Column,
    Floats,
    Levels,
    Number,
    Table,
    counted,
    left_out,
    listed,
    p_value,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.columns import as_numbers
from varbrul_tree.data.describe.associations import complete_tokens, contingency
from varbrul_tree.results import STANDARD, Display, Result

INDEPENDENCE = "This test takes tokens as independent, which those of one speaker are not."
CHI_SQUARED = "It tests whether two categorical variables are independent."


@dataclass(frozen=True, eq=False)
class ChiSquared(Result):
    row: str
    column: str
    observed: Floats
    left_out: int

    def tables(self, display: Display = STANDARD) -> list[Table]:
        forms = {"Pearson": False}
        if self.observed.shape == (2, 2):
            forms["with Yates's correction (R's default)"] = True
        rows: list[list[Cell]] = []
        for name, corrected in forms.items():
            test = scipy.stats.chi2_contingency(self.observed, corrected)
            rows.append([name, float(test.statistic), int(test.dof), p_value(float(test.pvalue))])
        notes = left_out(self.left_out, "value")
        expected = test.expected_freq
        if small := int((expected < 5).sum()):
            notes.append(
                f"{small} of {expected.size} cells expect under 5 tokens, so p is unreliable."
            )
        tokens = counted(int(self.observed.sum()), "token")
        title = f"Chi-squared for {self.row} by {self.column}, {tokens}"
        return [Table(title, ["test", "chi-squared", "df", "p"], rows, [*notes, INDEPENDENCE])]

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [
            f"The association of {self.row} with {self.column} was tested by Pearson's "
            f"chi-squared on {counted(int(self.observed.sum()), 'token')}, taken as independent."
        ]


@public(
    column=Column(CHI_SQUARED, "Which variable goes in the columns?"),
    row=Column(CHI_SQUARED, "Which goes in the rows?", other_than=["column"]),
)
def chi_squared(data: pd.DataFrame, column: str, row: str) -> ChiSquared:
    """Pearson's test of a crosstab of counts; for two by two, also with Yates's correction.

    Example:
        >>> vt.chi_squared(vt.example("department_store"), "r", "store")
    """
    known = complete_tokens(data, [row, column])
    observed = contingency(known[row], known[column])[0]
    require(min(observed.shape) > 1, "Chi-squared needs at least two levels of each variable.")
    return ChiSquared(row, column, observed, len(data) - len(known))


@dataclass(frozen=True, eq=False)
class TTest(Result):
    column: str
    group: str | None
    samples: Mapping[str, Floats]
    mean: float
    left_out: int

    def tables(self, display: Display = STANDARD) -> list[Table]:
        title = f"One-sample t-test of {self.column} against {self.mean:g}"
        if self.group:
            title = f"Welch's t-test of {self.column}: {' minus '.join(self.samples)}"
        columns = ["difference", "95% low", "95% high", "t", "df", "p"]
        described: list[list[Cell]] = [
            [name, len(values), values.mean(), values.std(ddof=1)]
            for name, values in self.samples.items()
        ]
        notes = [*left_out(self.left_out, "value"), INDEPENDENCE]
        return [
            Table(title, columns, [_t_row([*self.samples.values()], self.mean)], labels=0),
            Table("", [self.group or "", "tokens", "mean", "SD"], described, notes),
        ]

    def methods(self, display: Display = STANDARD) -> list[str]:
        how = f"with {self.mean:g} by a one-sample t-test"
        if self.group:
            how = f"between {self.group} = {listed(self.samples)} by Welch's t-test"
        return [f"The mean of {self.column} was compared {how}, taking tokens as independent."]


def _t_row(samples: Sequence[Floats], mean: float) -> list[Cell]:
    from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

    first, *second = map(DescrStatsW, samples)
    if second:
        both = CompareMeans(first, *second)
        t, p, df = both.ttest_ind(usevar="unequal", value=mean)
        low, high = both.tconfint_diff(usevar="unequal")
    else:
        t, p, df = first.ttest_mean(mean)
        low, high = first.tconfint_mean()
    difference = first.mean - sum(other.mean for other in second)
    return [difference - mean, low - mean, high - mean, t, float(df), p_value(float(p))]


@public(
    column=Column(
        "The measurement. Its mean is compared with a given value, or between two groups.",
        "Which measurement?",
        numeric=True,
    ),
    group=Column(
        "The column that tells the two groups apart.",
        "Which column has the two groups?",
        enter="one sample",
        other_than=["column"],
    ),
    levels=Levels(
        "The two groups. The second mean is taken from the first.",
        "Which two levels?",
        of="group",
        most=2,
    ),
    mean=Number(
        "The mean, or the difference between the means, if there is no effect.",
        "Against which mean?",
    ),
)
def t_test(
    data: pd.DataFrame,
    column: str,
    group: str | None = None,
    levels: Sequence[str] = (),
    mean: float = 0.0,
) -> TTest:
    """A column's mean against a value; or, by Welch's test, between two groups.

    Example:
        >>> vt.t_test(vt.example("interviews"), "duration", "style")
    """
    known = complete_tokens(data, [column, group] if group else [column])
    numbers = as_numbers(known[column])
    samples = {"all": numbers}
    if group:
        levels = [*map(str, columns.as_levels(levels))] or columns.levels_of(known, group)
        require(len(set(levels)) == 2, f"A t-test compares exactly two levels of {group}.")
        samples = {level: numbers[columns.has_level(known, group, [level])] for level in levels}
    require(
        min(map(len, samples.values())) > 1, "A t-test needs at least two tokens in each sample."
    )
    require(any(map(np.ptp, samples.values())), f"{column} does not vary, so there is no t-test.")
    return TTest(column, group, samples, mean, len(data) - len(known))
