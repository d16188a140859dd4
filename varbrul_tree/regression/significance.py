"""Tests between nested models: what they found, and how they are shown."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import scipy

from varbrul_tree.base import Cell, Stored, Table, p_value, precise, rounded
from varbrul_tree.models import LEVEL
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.strata import Stratum
from varbrul_tree.regression.terms import Term
from varbrul_tree.results import NOT_ENOUGH


@dataclass(frozen=True)
class Significance(Stored, tag="significance"):
    statistic: float
    """The drop in deviance, or F."""
    df: int
    p: float
    """NaN if there is no test."""
    denominator_df: float | None = None
    replicates: int = 0
    failed: int = 0
    classic: "Significance | None" = None
    """A grouped test has R's beside it, and the next two."""
    stratum: Stratum | None = None
    effect_varies: bool = False
    """Whether speakers were found to differ in the effect."""

    @property
    def exists(self) -> bool:
        return not math.isnan(self.p)

    @property
    def strength(self) -> tuple[float, float]:
        """Sorts the most significant first, also where p-values are equal or vanish."""
        if not self.exists:
            return 2.0, 0.0
        chi_squared = self.statistic * (self.df if self.denominator_df else 1)
        return self.p, math.sqrt(self.df) - math.sqrt(chi_squared)


def likelihood_ratio(smaller: Fit, larger: Fit) -> Significance:
    df = larger.parameters - smaller.parameters
    drop = max(smaller.deviance - larger.deviance, 0.0)
    if df <= 0:
        return Significance(drop, 0, math.nan)
    if larger.random or not larger.family.has_sigma:
        return Significance(drop, df, float(scipy.special.chdtrc(df, drop)))
    return f_test(drop, df, larger.tokens, larger.tokens - larger.rank)


def f_test(drop: float, df: int, units: float, residual_df: float) -> Significance:
    """A drop in deviance as F, which is exact for a balanced normal design with these units."""
    if residual_df < 1:
        return Significance(math.nan, df, math.nan)
    f = math.expm1(min(drop / units, 600)) * residual_df / df
    return Significance(f, df, float(scipy.special.fdtrc(df, residual_df, f)), residual_df)


def droppable(terms: Sequence[Term]) -> list[Term]:
    """An interaction leaves before its main effects."""
    return [
        term
        for term in terms
        if not any(term != other and term.is_within(other) for other in terms)
    ]


def addable(terms: Sequence[Term], candidates: Sequence[Term]) -> list[Term]:
    """An interaction enters after its main effects."""
    return [
        term
        for term in candidates
        if term not in terms
        and all(part in terms for part in candidates if part != term and part.is_within(term))
    ]


def nothing_found(what: str, tests: Iterable[Significance], untested: int) -> str:
    """The verdict where none is significant. A test that was not made is no lack of evidence."""
    made = [test.exists for test in tests]
    if not any(made):
        return f"No {what} could be tested."
    which = "" if all(made) and not untested else " that could be tested"
    return f"There is {NOT_ENOUGH} for any {what}{which}."


def significance_table(
    title: str, heading: str, tests: Sequence[tuple[str, Significance]]
) -> Table:
    notes = significance_notes(tests)
    if any(test.classic for _, test in tests):
        rows: list[list[Cell]] = [
            [
                name,
                *_f_cells(t),
                p_value(t.p),
                (t.classic or t).statistic,
                p_value((t.classic or t).p),
            ]
            for name, t in tests
        ]
        columns = [heading, "F", "df", "error df", "p", "classic chi-squared", "classic p"]
        return Table(title, columns, rows, notes)
    uses_f = any(test.denominator_df for _, test in tests)
    rows = [
        [name, t.statistic, t.df, *([t.denominator_df] if uses_f else []), p_value(t.p)]
        for name, t in tests
    ]
    statistic = ["F", "df", "residual df"] if uses_f else ["chi-squared", "df"]
    return Table(title, [heading, *statistic, "p"], rows, notes)


def _f_cells(test: Significance) -> list[Cell]:
    if not (test.exists and test.denominator_df):
        return [math.nan, test.df, math.nan]
    return [precise(test.statistic, 2), test.df, rounded(test.denominator_df, 0)]


def significance_notes(tests: Sequence[tuple[str, Significance]]) -> list[str]:
    notes = [note for name, test in tests if (note := _explanation(name, test))]
    if replicates := max((test.replicates for _, test in tests), default=0):
        failed = sum(test.failed for _, test in tests)
        notes.append(
            f"Each p-value is simulated from the smaller model, with {replicates:,} replicates; "
            f"{failed or 'no'} refits failed{' and are not counted' if failed else ''}."
        )
    return notes


def _explanation(name: str, test: Significance) -> str | None:
    """Why there is no test, or why R would conclude otherwise."""
    if not test.df:
        return f"{name} adds nothing to the other terms, so it has no test."
    if not (test.classic and test.stratum):
        return None
    group = test.stratum.group
    speaker = test.stratum.speaker
    if not test.stratum.is_testable:
        return (
            f"{name} has no test: the model gives each level of {group} a coefficient of its own, "
            "so none is left to show how they vary by chance."
        )
    if not test.exists:
        return f"{name} has no test: a model in which it varies by {speaker} could not be fitted."
    if test.classic.p < LEVEL.default <= test.p:
        why = f"its evidence is levels of {group}, and the classic test takes them to be many"
        if test.effect_varies:
            why = f"levels of {speaker} differ in this effect, which the classic test ignores"
        return f"{name} is significant only by the classic test: {why}."
    if test.p < LEVEL.default <= test.classic.p:
        return f"{name} is significant only once its effect may differ by {speaker}."
    return None


def kind_of_test(fit: Fit, tests: Iterable[Significance]) -> str:
    """For a methods section."""
    tests = list(tests)
    if any(test.replicates for test in tests):
        return "parametric bootstrap"
    if any(test.classic for test in tests):
        return "grouped F"
    return "F" if fit.family.has_sigma and not fit.random else "likelihood-ratio"


def grouped_method(tests: Iterable[Significance]) -> list[str]:
    """The sentence that explains grouped tests, if there are any."""
    speaker = next((test.stratum.speaker for test in tests if test.stratum), None)
    if not speaker:
        return []
    return [
        f"In each test, an effect that varies within levels of {speaker} was given its own "
        "variance "
        f"by {speaker} in both models, and the drop in deviance D on q df was referred to "
        "F(q, n - k) as (exp(D / n) - 1)(n - k) / q, where n counts the levels of a grouping "
        "factor, or the contrasts within them, that the term rests on, and k the coefficients that "
        "rest on those."
    ]
