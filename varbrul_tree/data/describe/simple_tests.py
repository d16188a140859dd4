"""Chi-squared and t-tests: by speaker, with R's test on tokens beneath."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace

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
    rounded,
)
from varbrul_tree.data import columns
from varbrul_tree.data.columns import as_numbers
from varbrul_tree.data.describe.associations import complete_tokens, contingency
from varbrul_tree.data.design_effect import (
    FEWEST_DF,
    Corrected,
    design_effect_test,
    response_columns,
)
from varbrul_tree.data.inference import GROUPED, INFERENCE
from varbrul_tree.data.speakers import groups_in, likely_speaker
from varbrul_tree.results import STANDARD, Display, Result

INDEPENDENCE = "This test takes tokens as independent, which those of one speaker are not."
CHI_SQUARED = "It tests whether two categorical variables are independent."
SPEAKER = Column(
    "The test is then by speaker, since one speaker's tokens are not independent. None is R's "
    "test on tokens alone.",
    "Which column names the speaker?",
    enter="the column that looks like it",
)
MOST_INDICATORS = 50_000_000
BLANKS = "Tokens with no speaker count as one of them."


def _speaker(
    data: pd.DataFrame, speaker: str | bool | None, inference: str, tested: Sequence[str | None]
) -> str | None:
    """A test of the speakers themselves has nothing to allow for."""
    if inference != GROUPED:
        return None
    found = likely_speaker(data) if speaker is True else speaker or None
    return None if found in tested else found


def _beneath(speaker: str | None) -> str:
    if speaker:
        return f"The test on tokens ignores {speaker}, as R does, so do not report it."
    return INDEPENDENCE


@dataclass(frozen=True, eq=False)
class ChiSquared(Result):
    row: str
    column: str
    observed: Floats
    left_out: int
    speaker: str | None = None
    speakers: int = 0
    has_blanks: bool = False
    by_speaker: Corrected | None = None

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
        headings = ["test", "chi-squared", "df", "p"]
        if not self.by_speaker:
            return [Table(title, headings, rows, [*notes, INDEPENDENCE])]
        on_tokens = Table("On tokens", headings, rows, [*notes, _beneath(self.speaker)])
        return [self._by_speaker(title, self.by_speaker), on_tokens]

    def _by_speaker(self, title: str, found: Corrected) -> Table:
        notes = [f"The speakers are the {self.speakers:,} levels of {self.speaker}."]
        notes += [BLANKS] * self.has_blanks
        f, df, error_df, p = (float(each[0]) for each in astuple(found))
        if error_df < FEWEST_DF:
            notes.append(
                "They are too few to show how speakers vary by chance, so there is no test."
            )
            f = p = np.nan
        shown = rounded(min(error_df, self.observed.sum()), 1)
        row: list[Cell] = [f"by {self.speaker}", f, int(df), shown, p_value(p)]
        return Table(title, ["test", "F", "df", "error df", "p"], [row], notes)

    def methods(self, display: Display = STANDARD) -> list[str]:
        how = "taken as independent"
        if self.speaker:
            how = (
                f"weighted by speaker, divided by its design effect for {self.speakers:,} levels "
                f"of {self.speaker}, and referred to F (after Rao and Scott)"
            )
        return [
            f"The association of {self.row} with {self.column} was tested by Pearson's "
            f"chi-squared on {counted(int(self.observed.sum()), 'token')}, {how}."
        ]


@public(
    column=Column(CHI_SQUARED, "Which variable goes in the columns?"),
    row=Column(CHI_SQUARED, "Which goes in the rows?", other_than=["column"]),
    speaker=SPEAKER,
    inference=INFERENCE,
)
def chi_squared(
    data: pd.DataFrame,
    column: str,
    row: str,
    *,
    speaker: str | bool | None = True,
    inference: str = INFERENCE.default,
) -> ChiSquared:
    """Pearson's test of a crosstab of counts; for two by two, also with Yates's correction. If
    there are speakers, a test that allows for them comes first.

    Example:
        >>> vt.chi_squared(vt.example("department_store"), "r", "store")
    """
    speaker = _speaker(data, speaker, inference, [row, column])
    known = complete_tokens(data, [row, column], speaker)
    observed = contingency(known[row], known[column])[0]
    require(min(observed.shape) > 1, "Chi-squared needs at least two levels of each variable.")
    found = ChiSquared(row, column, observed, len(data) - len(known))
    who = groups_in(known, {speaker: None}).get(speaker) if speaker else None
    if who is None:
        return found
    # The response is the one that varies within speakers and, failing that, has fewer levels.
    y, x = sorted(
        (pd.factorize(known[name])[0] for name in (column, row)),
        key=lambda codes: (columns.constant_within(pd.Series(codes), pd.Series(who)), codes.max()),
    )
    require(y.max() * len(y) <= MOST_INDICATORS, "That is too many levels to test by speaker.")
    test = design_effect_test(np.zeros_like(x), 1, x, response_columns(y, y.max() + 1), [who])
    return replace(
        found,
        speaker=speaker,
        has_blanks=known[speaker].hasnans,
        speakers=int(who.max()) + 1,
        by_speaker=test,
    )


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
        notes = [*left_out(self.left_out, "value"), _beneath(self.speaker)]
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
        said += [BLANKS] * self.has_blanks
        if row[-1] is None:
            said.append(
                "They are too few to show how speakers vary by chance, so there is no test."
            )
        first = Table(
            f"t-test of speakers' means of {self.column}: {what}", columns, [row], said, labels=0
        )
        return [first, replace(tables[0], title=f"On tokens: {title}"), tables[1]]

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
    speaker=SPEAKER,
    inference=INFERENCE,
)
def t_test(
    data: pd.DataFrame,
    column: str,
    group: str | None = None,
    levels: Sequence[str] = (),
    mean: float = 0.0,
    *,
    speaker: str | bool | None = True,
    inference: str = INFERENCE.default,
) -> TTest:
    """A column's mean against a value; or, by Welch's test, between two groups. If there are
    speakers, a test of their means comes first.

    Example:
        >>> vt.t_test(vt.example("interviews"), "duration", "style")
    """
    speaker = _speaker(data, speaker, inference, [column, group])
    known = complete_tokens(data, [column, group] if group else [column], speaker)
    numbers = as_numbers(known[column])
    members = {"all": np.ones(len(known), bool)}
    if group:
        levels = [*map(str, columns.as_levels(levels))] or columns.levels_of(known, group)
        require(len(set(levels)) == 2, f"A t-test compares exactly two levels of {group}.")
        members = {level: columns.has_level(known, group, [level]) for level in levels}
    samples = {name: numbers[own] for name, own in members.items()}
    require(
        min(map(len, samples.values())) > 1, "A t-test needs at least two tokens in each sample."
    )
    require(any(map(np.ptp, samples.values())), f"{column} does not vary, so there is no t-test.")
    found = TTest(column, group, samples, mean, len(data) - len(known))
    who = groups_in(known, {speaker: None}).get(speaker) if speaker else None
    if who is None:
        return found
    means = {
        name: pd.Series(samples[name]).groupby(who[own]).mean() for name, own in members.items()
    }
    return replace(
        found, speaker=speaker, has_blanks=known[speaker].hasnans, means=pd.DataFrame(means)
    )
