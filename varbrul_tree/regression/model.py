"""A regression with given terms, alone or with a test of dropping each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Floats
from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.data.variables import Term, Variables, term_name
from varbrul_tree.errors import UserError, require
from varbrul_tree.model import Model, Recipe
from varbrul_tree.progress import Progress, part, silent
from varbrul_tree.regression.cells import Cells, encode
from varbrul_tree.regression.display import Layout, formula
from varbrul_tree.regression.estimate import estimate
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.likelihood_ratio import (
    Significance,
    Tester,
    droppable,
    significance_table,
)
from varbrul_tree.regression.summary import Summary
from varbrul_tree.result import STANDARD, Display
from varbrul_tree.table import Table, p_text
from varbrul_tree.words import counted

Tests = tuple[tuple[Term, Significance], ...]


@dataclass(frozen=True, eq=False, repr=False)
class RegressionModel(Model):
    fit: Fit
    summary: Summary
    tests: Tests = ()

    @property
    def deviance(self) -> float:
        """-2 log likelihood, by ML."""
        return self.fit.deviance

    @property
    def aic(self) -> float:
        return self.fit.aic

    def size(self) -> str:
        return counted(self.fit.parameters, "parameter")

    def expected(self, data: pd.DataFrame) -> Floats:
        absent = [effect.group for effect in self.fit.random if effect.group not in data.columns]
        data = data.assign(**dict.fromkeys(absent))  # without speakers, all speakers are new
        values = encode(
            data, self.fit.columns, self.fit.design.levels, self.sample.variables.nested
        )
        expected = self.fit.expected(values, len(data))
        if not self.fit.binary:
            return expected
        return np.column_stack([1 - expected, expected][:: 1 if self.sample.application else -1])

    def layout(self, display: Display = STANDARD) -> Layout:
        return Layout(self.fit, self.summary, self.sample, display)

    def tables(self, display: Display = STANDARD) -> list[Table]:
        layout = self.layout(display)
        tables = [
            Table(layout.heading(), notes=self.sample.account()),
            *layout.tables(dict(self.tests)),
        ]
        if self.tests:
            named = [(term_name(term), test) for term, test in self.tests]
            table = significance_table("Dropping each predictor", "term", named)
            tables.append(replace(table, notes=[*table.notes, summary_line(self.tests, "D")]))
        return tables

    def details(self, display: Display = STANDARD) -> list[Table]:
        return self.layout(display).details()

    def to_frame(self) -> pd.DataFrame:
        """A row for the intercept and for each level, with its interval, tokens and weights."""
        frame = self.layout().estimates().to_frame()
        found, centred = (self.layout(Display(centred=c)).effects() for c in (False, True))
        frame["tokens"] = np.concatenate([[self.tokens], *(e.tokens for e in found)]).astype(int)
        frame["mean"] = np.concatenate([[self.summary.overall], *(e.means for e in found)])
        for name, terms in (("uncentred weight", found), ("centred weight", centred)):
            if self.fit.binary:
                weights = (e.tokens * np.nan if e.weights is None else e.weights for e in terms)
                frame[name] = np.concatenate([[np.nan], *weights])
        return frame


def as_regression(model: object) -> RegressionModel:
    if not isinstance(model, RegressionModel):
        raise UserError("This needs a regression model; run one-level or a stepwise run first.")
    return model


def summary_line(tests: Sequence[tuple[Term, Significance]], mark: str) -> str:
    """As Rbrul writes it: [A] for p-values from adding, [D] for those from dropping."""
    if mark == "D":
        tests = sorted(tests, key=lambda pair: pair[1].strength)
    terms = " + ".join(f"{term_name(term)} ({p_text(test.p)})" for term, test in tests)
    return f"{terms or 'no predictors'} [{mark}]"


def cells_of(tokens: Tokens) -> Cells:
    require(
        tokens.sample.application is not None or not tokens.sample.classes,
        f"Regression needs a binary or continuous response; choose an application value of "
        f"{tokens.variables.response}.",
    )
    return Cells.of(tokens)


@dataclass(frozen=True, kw_only=True)
class RegressionRecipe(Recipe):
    reml: bool = False
    """Estimate a linear mixed model by REML. Tests between models stay ML."""
    replicates: int = 0
    """Simulate a mixed model's p-values with so many replicates; 0 is chi-squared."""
    seed: int = 1
    errors: bool = True
    """Whether to work out standard errors."""

    def tester(self, tokens: Tokens) -> Tester:
        return Tester(cells_of(tokens), self.replicates, self.seed)

    def final(self, tester: Tester, terms: Sequence[Term]) -> tuple[Fit, Summary]:
        known = tester.fits.get(frozenset(terms))
        start = None if known is None else known.theta
        fit = estimate(tester.cells, terms, reml=self.reml, errors=self.errors, start=start)
        tester.remember(fit)
        return fit, Summary.of(fit, tester.cells)

    def conditions(self) -> str:
        simulated = f", p-values simulated with {self.replicates:,} replicates (seed {self.seed})"
        return (simulated if self.replicates else "") + (", estimated by REML" if self.reml else "")


@dataclass(frozen=True, kw_only=True)
class Regression(RegressionRecipe):
    terms: Sequence[Sequence[str]] | None = None
    """By default, all the predictors and interactions."""
    drop_one: bool = False

    def name(self, sample: Sample) -> str:
        kind = "mixed" if sample.variables.random else "glm" if sample.classes else "lm"
        return kind if self.terms is None else f"{kind} (chosen terms)"

    def describe(self) -> str:
        terms = "all predictors" if self.terms is None else formula(tuple(map(tuple, self.terms)))
        tested = ", each tested by dropping it" if self.drop_one else ""
        return f"regression on {terms}{tested}{self.conditions()}"

    def for_prediction(self) -> "Regression":
        return replace(self, drop_one=False, errors=False, replicates=0, seed=1)

    def fit(self, tokens: Tokens, progress: Progress = silent) -> RegressionModel:
        tester, terms = self.tester(tokens), list(tokens.variables.terms)
        if self.terms is not None:
            wanted = set(map(frozenset, self.terms))
            terms = [term for term in terms if frozenset(term) in wanted]
        fit, summary = self.final(tester, terms)
        tested = droppable(terms) if self.drop_one else []
        tests = tuple(
            (term, tester.dropping(terms, term, part(progress, i, len(tested))))
            for i, term in enumerate(tested)
        )
        return RegressionModel(self, tokens.sample, fit, summary, tests)


def regress(data: pd.DataFrame, variables: Variables, **parameters: Any) -> RegressionModel:
    """Logistic or linear regression, mixed if there are grouping factors. The parameters are
    those of `Regression`."""
    return cast(RegressionModel, Regression(**parameters).run(data, variables))


def one_level(
    data: pd.DataFrame, variables: Variables, *, progress: Progress = silent, **parameters: Any
) -> RegressionModel:
    """`regress`, with each predictor's p-value for dropping it."""
    recipe = Regression(drop_one=True, **parameters)
    return cast(RegressionModel, recipe.run(data, variables, progress))
