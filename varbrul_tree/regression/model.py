"""A fitted regression, as users meet it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Table, UserError, counted, listed, p_text, require
from varbrul_tree.models import LEVEL, Model
from varbrul_tree.regression.assumption import Assumption, assumption_tables
from varbrul_tree.regression.cells import encode
from varbrul_tree.regression.design import Contrasts
from varbrul_tree.regression.display import Layout, weight_heading
from varbrul_tree.regression.effects import is_curve
from varbrul_tree.regression.figures import plot_curve, plot_effects, plot_modes, plot_shares
from varbrul_tree.regression.fit import Estimates, Fit
from varbrul_tree.regression.kinds import digest_of, layout_of
from varbrul_tree.regression.mixed.structure import Diagonal
from varbrul_tree.regression.significance import (
    Significance,
    grouped_method,
    kind_of_test,
    significance_table,
)
from varbrul_tree.regression.spline import Spline
from varbrul_tree.regression.statistics import Statistics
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
        return self.fit.family.as_outcome(mean, self.sample.outcome)

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [self.opening()]


@dataclass(frozen=True, eq=False)
class RegressionModel(BareRegression, tag="regression_model"):
    """It prints as in the menus. `to_frame()` has every level's effect, weight and interval."""

    statistics: Statistics
    tests: Tests = ()
    assumptions: tuple[Assumption, ...] = field(default=(), kw_only=True)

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
        return pd.Series(
            self._coefficients().estimate, self.fit.equations.labels(), name="estimate"
        )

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
        columns: dict[str, dict[str, Floats]] = {effect.group: {} for effect in self.fit.random}
        for variant, part in self.layout().parts().items():
            for effect in part.random():
                labels = [f"{label} ({variant})" if variant else label for label in effect.labels()]
                columns[effect.group] |= zip(labels, effect.modes.T, strict=True)
        return {
            e.group: pd.DataFrame(columns[e.group], e.block.grouping.names())
            for e in self.fit.random
        }

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals for `coef`, as columns low and high."""
        require(0 < level < 1, "The level of an interval lies between 0 and 1, such as 0.95.")
        low, high = self._coefficients().interval(level)
        return pd.DataFrame({"low": low, "high": high}, self.coef.index)

    def _coefficients(self) -> Estimates:
        return self.fit.linear(Contrasts(np.eye(len(self.fit.beta)), of_coefficients=True))

    def layout(self, display: Display = STANDARD) -> Layout:
        return layout_of(self.fit, self.statistics, self.sample, display)

    def decisive_tests(self) -> dict[Term, Significance]:
        return dict(self.tests)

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
        return [*tables, *assumption_tables(self.assumptions)]

    def summary(self, display: Display = STANDARD) -> Summary:
        return digest_of(
            self.layout(display), dict(self.tests), LEVEL.default, self.assumptions
        ).summary()

    def outline(self) -> str:
        groups = [f"({name})" for name in self.sample.variables.random]
        return f"{' + '.join([formula(self.fit.terms), *groups])}; AIC {self.aic:.1f}"

    def details(self, display: Display = STANDARD) -> list[Table]:
        return self.layout(display).details()

    def to_frame(self) -> pd.DataFrame:
        """A row for the intercept and for each level, with its interval, tokens and weights."""
        frame = self.layout().estimates().to_frame()
        found = self.layout().effects().values()
        constants = np.ones(len(frame) - sum(len(e.labels) for e in found))
        overall = self.layout().statistics.overall if len(constants) == 1 else np.nan
        frame["tokens"] = np.concatenate(
            [constants * self.tokens, *(e.tokens for e in found)]
        ).astype(int)
        frame["mean"] = np.concatenate([constants * overall, *(e.means for e in found)])
        for display in (STANDARD, Display(centred=True)) if self.fit.family.has_weights else ():
            found = self.layout(display).effects().values()
            weights = (e.tokens * np.nan if e.weights is None else e.weights for e in found)
            frame[weight_heading(display)] = np.concatenate([[np.nan], *weights])
        return frame

    def figures(self, display: Display = STANDARD) -> Figures:
        layout = self.layout(display)
        family = self.fit.family
        curves = [t.bases[0] for t in self.fit.terms if t.order == 1 and is_curve(t)]
        figures: Figures = {f"curve of {c.column}": partial(plot_curve, layout, c) for c in curves}
        if len(layout.parts()) > 1 and any(t.is_categorical for t in self.fit.terms):
            figures["predicted shares"] = partial(plot_shares, layout)
        if family.has_weights and any(term.is_categorical for term in self.fit.terms):
            figures["factor weights"] = partial(plot_effects, layout, as_weights=True)
        if self.fit.terms:
            figures[family.scale] = partial(plot_effects, layout, as_weights=False)
        for effect in self.fit.random:
            figures[f"random effects of {effect.group}"] = partial(plot_modes, layout, effect.group)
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
                f"slopes for {listed(map(':'.join, variables.slope_terms(g)))} by {g}"
                for g in variables.slopes
            ]
            random = f", with random {listed(effects)}"
        said = [
            f"In {self.sample.tally.in_passing()}, {variables.counting()} was modelled by {kind} "
            f"{self.recipe.describe()}{random}. Its predictors were "
            f"{listed((formula([t]) for t in fit.terms), 50) or 'none'}.",
            "Effects are given as "
            f"{'treatment' if self.layout(display).display.treatment else 'sum'} contrasts.",
        ]
        said += [basis.describe() for basis in fit.design.bases if isinstance(basis, Spline)]
        said += dict.fromkeys(words for each in self.assumptions for words in each.methods())
        if independent := [
            e.group
            for e in fit.random
            if e.block.effects > 1 and isinstance(e.block.structure, Diagonal)
        ]:
            shared = ", with one SD for all variants" if fit.random[0].block.copies > 1 else ""
            said.append(f"The random effects of {listed(independent)} were uncorrelated{shared}.")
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
