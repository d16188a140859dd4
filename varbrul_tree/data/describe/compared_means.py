"""What a t-test found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import (
    Cell,
    Floats,
    Shown,
    Table,
    cell_text,
    counted,
    left_out,
    listed,
    p_phrase,
    p_value,
)
from varbrul_tree.data.describe.verdicts import ALPHA, BLANKS, NO_TEST, TOO_FEW, beneath, warnings
from varbrul_tree.results import NOT_ENOUGH, STANDARD, Display, Result, Summary


@dataclass(frozen=True, eq=False)
class TTest(Result):
    column: str
    group: str | None
    samples: Mapping[str, Floats]
    mean: float
    left_out: int
    speaker: str | None = None
    has_blanks: bool = False
    means: pd.DataFrame | None = None
    """Speakers by samples; NaN where a speaker has no token."""

    def tables(self, display: Display = STANDARD) -> list[Table]:
        title = f"One-sample t-test of {self.column} against {self.mean:g}"
        if self.group:
            title = f"Welch's t-test of {self.column}: {' minus '.join(self.samples)}"
        columns = ["difference", "95% low", "95% high", "t", "df", "p"]
        described: list[list[Cell]] = [
            [name, len(values), values.mean(), values.std(ddof=1)]
            for name, values in self.samples.items()
        ]
        notes = [*left_out(self.left_out, "value"), beneath(self.speaker)]
        tables = [
            Table(title, columns, [_t_row([*self.samples.values()], self.mean)], labels=0),
            Table("", [self.group or "", "tokens", "mean", "SD"], described, notes),
        ]
        if self.means is None:
            return tables
        what = " minus ".join(self.samples) if self.group else f"against {self.mean:g}"
        row = _t_row_of_means(self.means, self.mean)
        said = [
            f"The speakers are the {len(self.means):,} levels of {self.speaker}{self._pairing()}."
        ]
        if self.has_blanks:
            said.append(BLANKS)
        if row[-1] is None:
            said.append(TOO_FEW)
        first = Table(
            f"t-test of speakers' means of {self.column}: {what}", columns, [row], said, labels=0
        )
        return [first, replace(tables[0], title=f"On tokens: {title}"), tables[1]]

    def summary(self, display: Display = STANDARD) -> Summary:
        test, *_, described = self.tables(display)
        tokens = counted(sum(map(len, self.samples.values())), "token")
        main = [
            replace(test, title=f"{test.title}, {tokens}", notes=test.notes[:1]),
            replace(described, notes=()),
        ]
        said = warnings(self.left_out, self.speaker, self.has_blanks)
        return Summary(main, said, [self._meaning(test.rows[0], display.decimals)])

    def _meaning(self, row: Sequence[Cell], decimals: int) -> str:
        difference, low, high, _, _, p = row
        if not isinstance(p, Shown) or np.isnan(p.value):
            return NO_TEST
        whose = "the speakers' mean" if self.means is not None else "the mean"
        subject = f"{whose} of {self.column}"
        other = f"{self.mean:g}"
        if self.group:
            first, second = self.samples
            subject += f" for {first}"
            other = f"that for {second}" + (f" plus {self.mean:g}" if self.mean else "")
        interval = f"{cell_text(low, decimals)} to {cell_text(high, decimals)}"
        evidence = f"({p_phrase(p.value)}; the difference may be from {interval})"
        if p.value >= ALPHA:
            return f"There is {NOT_ENOUGH} that {subject} differs from {other} {evidence}."
        gap = cast(float, difference)
        side = "above" if gap > 0 else "below"
        return f"T{subject[1:]} is {cell_text(abs(gap), decimals)} {side} {other} {evidence}."

    def _pairing(self) -> str:
        paired = len(self.means.dropna()) if self.group and self.means is not None else 0
        return f", of whom {paired:,} are in both samples and are paired" if paired else ""

    def methods(self, display: Display = STANDARD) -> list[str]:
        if self.means is not None:
            what = (
                f"between {self.group} = {listed(self.samples)}"
                if self.group
                else f"with {self.mean:g}"
            )
            return [
                f"The mean of {self.column} was compared {what} by a t-test, without assuming "
                f"equal variances, of the means of {len(self.means):,} levels of "
                f"{self.speaker}{self._pairing()}."
            ]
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


def _t_row_of_means(means: pd.DataFrame, mean: float) -> list[Cell]:
    """Derrick's test for samples that overlap. It is Welch's if no speaker is in both, and the
    paired test if all are."""
    n = means.count().to_numpy()
    signs = np.array([1, -1])[: len(n)]
    difference = float(means.mean().to_numpy() @ signs) - mean
    parts = means.var().to_numpy() / n
    variance = float(parts.sum())
    if not variance > 0:
        return [difference, *[None] * 5]
    df = variance**2 / (parts**2 / (n - 1)).sum()
    if len(n) == 2 and (paired := len(both := means.dropna())):
        correlation = np.nan_to_num(both.corr().to_numpy()[0, 1])
        variance -= 2 * correlation * paired * np.sqrt(parts.prod() / n.prod())
        df = paired - 1 + (df - paired + 1) * (1 - 2 * paired / n.sum())
    if not variance > 1e-12 * parts.sum():
        return [difference, *[None] * 5]
    t = difference / variance**0.5
    margin = float(scipy.special.stdtrit(df, 0.975) * variance**0.5)
    p = float(2 * scipy.special.stdtr(df, -abs(t)))
    return [difference, difference - margin, difference + margin, t, float(df), p_value(p)]
