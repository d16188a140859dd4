"""Test adding each possible random slope to a fitted model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd
import scipy

from varbrul_tree.base import (
    Cell,
    Progress,
    Table,
    UserError,
    creeping,
    listed,
    part,
    public,
    require,
    silent,
)
from varbrul_tree.models import LEVEL, Model
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.estimation import estimate
from varbrul_tree.regression.model import RegressionModel, as_regression
from varbrul_tree.regression.significance import Significance, likelihood_ratio, nothing_found
from varbrul_tree.regression.solution import FitOptions
from varbrul_tree.regression.summary import starred
from varbrul_tree.regression.tester import PULSES_PER_FIT
from varbrul_tree.results import STANDARD, Display, Result, Summary, with_top_rows


@dataclass(frozen=True)
class SlopeTests(Result):
    model: RegressionModel
    tests: Mapping[tuple[str, str], Significance]
    """By the grouping factor and the predictor."""
    untested: Mapping[tuple[str, str], str]
    """With the reason."""

    @property
    def significant(self) -> list[tuple[str, str]]:
        return [pair for pair, test in self.tests.items() if test.p < LEVEL.default]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        ranked = sorted(self.tests.items(), key=lambda pair: pair[1].strength)
        rows: list[list[Cell]] = [
            [group, name, test.statistic, test.df, starred(test, LEVEL.default)]
            for (group, name), test in ranked
        ]
        notes = [
            f"{name} by {group} was not tested. {why}"
            for (group, name), why in self.untested.items()
        ]
        title = f"Adding each random slope, for {self.model.sample.variables.counting()}"
        return [Table(title, ["group", "slope", "chi-squared", "df", "p"], rows, notes, labels=2)]

    def summary(self, display: Display = STANDARD) -> Summary:
        (table,) = self.tables(display)
        found = [f"{name} differs by {group}" for group, name in self.significant]
        meaning = [
            f"The effect of {listed(found, 4)}."
            if found
            else nothing_found("slope", self.tests.values(), len(self.untested))
        ]
        if found and len(self.tests) > 1:
            meaning.append(
                f"Of {len(self.tests)} tests, chance alone would give about "
                f"{len(self.tests) * LEVEL.default:.2g}."
            )
        return with_top_rows(Summary([replace(table, notes=())], table.notes, meaning), display)

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [
            "Each random slope was tested by adding it alone. Since a variance cannot be negative, "
            "the drop in deviance on q df was referred to an even mixture of chi-squared on q and "
            "on q - 1 df."
        ]


def _on_the_boundary(test: Significance) -> Significance:
    if not test.exists or test.statistic < 1e-6:
        return test
    fewer = scipy.special.chdtrc(test.df - 1, test.statistic) if test.df > 1 else 0.0
    return replace(test, p=(test.p + float(fewer)) / 2)


@public()
def slope_tests(model: Model, data: pd.DataFrame, *, progress: Progress = silent) -> SlopeTests:
    """Test whether each predictor's effect differs by speaker or word, where it varies within them.

    Example:
        >>> data = vt.example("interviews")
        >>> variables = vt.Variables("deletion", ["deleted"], ["style"], random=["speaker"])
        >>> vt.slope_tests(vt.regress(data, variables), data)
    """
    model = as_regression(model)
    require(model.fit.random, "This model has no random effects; choose a grouping factor.")
    tokens = model.tokens_in(data)
    variables = tokens.variables
    possible = [
        (group, term.name)
        for group in variables.random
        for term in model.fit.terms
        if term.order == 1 and term.predictors not in variables.slope_terms(group)
        if not tokens.constant_within(term.name, group)
    ]
    require(possible, "No predictor that varies within a grouping factor is left to test.")
    tests = {}
    untested = {}
    for done, (group, name) in enumerate(possible):
        slopes = {**variables.slopes, group: [*variables.slope_terms(group), name]}
        try:
            cells = Cells.of(tokens.using(replace(variables, slopes=slopes)))
            with creeping(part(progress, done, len(possible)), 2 * PULSES_PER_FIT):
                larger = estimate(cells, model.fit.terms, FitOptions(covariance=False))
            tests[group, name] = _on_the_boundary(likelihood_ratio(model.fit, larger))
        except UserError as error:
            untested[group, name] = str(error)
    return SlopeTests(model, tests, untested)
