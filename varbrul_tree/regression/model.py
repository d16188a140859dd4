"""A fitted regression, as users meet it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Table, UserError, counted, listed, p_text, require
from varbrul_tree.models import LEVEL, Model
from varbrul_tree.regression.cells import encode
from varbrul_tree.regression.design import Contrasts
from varbrul_tree.regression.display import Layout, weight_heading
from varbrul_tree.regression.figures import plot_effects, plot_modes
from varbrul_tree.regression.fit import Estimates, Fit
from varbrul_tree.regression.significance import (
    Significance,
    grouped_method,
    kind_of_test,
    significance_table,
)
from varbrul_tree.regression.statistics import Statistics
from varbrul_tree.regression.summary import Digest
from varbrul_tree.regression.terms import Term, formula
from varbrul_tree.results import STANDARD, Display, Figures, Summary

Tests = tuple[tuple[Term, Significance], ...]


@dataclass(frozen=True, eq=False)
class BareRegression(Model):
    """Enough to predict."""

    fit: Fit

    def size(self) -> str:
        return counted(self.fit.parameters, "parameter")

    def expected(self, data: pd.DataFrame) -> Floats:
        mean = self.fit.expected(encode(data, self.fit.sources), len(data))
        return self.sample.outcome.from_mean(mean)

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [self.opening()]


@dataclass(frozen=True, eq=False)
class RegressionModel(BareRegression, tag="regression_model"):
    """It prints as in the menus. `to_frame()` has every level's effect, weight and interval."""

    statistics: Statistics
    tests: Tests = ()

    @property
    def deviance(self) -> float:
        """-2 log likelihood, by ML."""
        return self.fit.deviance

    @property
    def loglik(self) -> float:
        """The log likelihood, by ML."""
        return -self.fit.deviance / 2

    @property
    def aic(self) -> float:
        return self.fit.aic

    @property
    def coef(self) -> "pd.Series[float]":
        """The fixed effects in sum coding, as R has them under contr.sum.

        A factor's last level is minus the sum of the others, and a knockout has no coefficient.
        One that the data do not fix is NaN, and one that grows without bound is infinite.
        """
        return pd.Series(self._coefficients().estimate, self.fit.design.labels(), name="estimate")

    @property
    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of `coef`."""
        known = np.isfinite(self._coefficients().se)
        covariance = (self.fit.grouped or self.fit).covariance
        assert covariance is not None
        matrix = np.where(np.outer(known, known), covariance, np.nan)
        return pd.DataFrame(matrix, self.coef.index, self.coef.index)

    @property
    def ranef(self) -> dict[str, pd.DataFrame]:
        """For each grouping factor, each level's own intercept and slopes (its BLUPs)."""
        return {
            e.group: pd.DataFrame(e.modes, e.block.grouping.names(), e.labels(), copy=True)
            for e in self.fit.random
        }

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals for `coef`, as columns low and high."""
        require(0 < level < 1, "The level of an interval lies between 0 and 1, such as 0.95.")
        low, high = self._coefficients().interval(level)
        return pd.DataFrame({"low": low, "high": high}, self.coef.index)

    def _coefficients(self) -> Estimates:
        return self.fit.linear(Contrasts(np.eye(self.fit.design.width)))

    def layout(self, display: Display = STANDARD) -> Layout:
        return Layout(self.fit, self.statistics, self.sample, display)

    def tested_beside(self, term: Term) -> list[Term]:
        """The smaller model of a term's test."""
        return [other for other in self.fit.terms if other != term]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        layout = self.layout(display)
        tables = [
            Table(layout.heading(), notes=self.sample.account()),
            *layout.tables(dict(self.tests)),
        ]
        if self.tests:
            named = [(term.name, test) for term, test in self.tests]
            table = significance_table("Dropping each predictor", "term", named)
            tables.append(replace(table, notes=[*table.notes, summary_line(self.tests, "D")]))
        return tables

    def summary(self, display: Display = STANDARD) -> Summary:
        return Digest(self.layout(display), dict(self.tests), LEVEL.default).summary()

    def outline(self) -> str:
        groups = [f"({name})" for name in self.sample.variables.random]
        return f"{' + '.join([formula(self.fit.terms), *groups])}; AIC {self.aic:.1f}"

    def details(self, display: Display = STANDARD) -> list[Table]:
        return self.layout(display).details()

    def to_frame(self) -> pd.DataFrame:
        """A row for the intercept and for each level, with its interval, tokens and weights."""
        frame = self.layout().estimates().to_frame()
        found = self.layout().effects().values()
        frame["tokens"] = np.concatenate([[self.tokens], *(e.tokens for e in found)]).astype(int)
        frame["mean"] = np.concatenate([[self.statistics.overall], *(e.means for e in found)])
        for display in (STANDARD, Display(centred=True)) if self.fit.family.has_weights else ():
            found = self.layout(display).effects().values()
            weights = (e.tokens * np.nan if e.weights is None else e.weights for e in found)
            frame[weight_heading(display)] = np.concatenate([[np.nan], *weights])
        return frame

    def figures(self, display: Display = STANDARD) -> Figures:
        layout = self.layout(display)
        family = self.fit.family
        figures: Figures = {}
        if family.has_weights and any(term.is_categorical for term in self.fit.terms):
            figures["factor weights"] = partial(plot_effects, layout, as_weights=True)
        if self.fit.terms:
            figures[family.scale] = partial(plot_effects, layout, as_weights=False)
        for effect in self.fit.random:
            figures[f"random effects of {effect.group}"] = partial(plot_modes, layout, effect)
        return figures

    def methods(self, display: Display = STANDARD) -> list[str]:
        fit = self.fit
        variables = self.sample.variables
        kind = fit.family.name
        random = ""
        if variables.random:
            kind = f"mixed-effects {kind}"
            effects = [f"intercepts for {listed(variables.random)}"]
            effects += [
                f"slopes for {listed(names)} by {g}" for g, names in variables.slopes.items()
            ]
            random = f", with random {listed(effects)}"
        said = [
            f"In {self.sample.tally.in_passing()}, {variables.counting()} was modelled by {kind} "
            f"{self.recipe.describe()}{random}; the model reported has {formula(fit.terms)}.",
            f"Effects are given as {'treatment' if display.treatment else 'sum'} contrasts.",
        ]
        if fit.family.has_weights and display.weights:
            centring = "centred" if display.centred else "uncentred, as in Goldvarb"
            said.append(f"Factor weights are {centring}.")
        if fit.random:
            how = "the Laplace approximation to the likelihood"
            if fit.family.has_sigma:
                how = "maximum likelihood" if fit.reml_criterion is None else "REML"
            said.append(f"{kind.capitalize()} models were fitted by {how}.")
        if self.tests:
            test = kind_of_test(fit, (test for _, test in self.tests))
            said.append(f"The p-values of {kind} models are from {test} tests.")
            said += grouped_method(test for _, test in self.tests)
        if fit.grouped:
            said.append(
                "Standard errors and intervals have the variances and the df of each term's "
                "grouped test."
            )
        return said


def as_regression(model: object) -> RegressionModel:
    if not isinstance(model, RegressionModel):
        raise UserError("This needs a regression model; run one-level or a stepwise run first.")
    return model


def summary_line(tests: Sequence[tuple[Term, Significance]], mark: str) -> str:
    """As Rbrul writes it: [A] for p-values from adding, [D] for those from dropping."""
    if mark == "D":
        tests = sorted(tests, key=lambda pair: pair[1].strength)
    terms = " + ".join(f"{term.name} ({p_text(test.p)})" for term, test in tests)
    return f"{terms or 'no predictors'} [{mark}]"
