"""A regression with given terms, alone or with a test of dropping each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from varbrul_tree.base import (
    MANY,
    SEED,
    Parameter,
    Progress,
    creeping,
    listed,
    parameter,
    part,
    public,
    require,
    shared,
    silent,
)
from varbrul_tree.data import INFERENCE, Names, Sample, Tokens, Variables
from varbrul_tree.models import REML, REPLICATES, Recipe
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.estimation import estimate
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.grouped_errors import with_grouped_errors
from varbrul_tree.regression.kinds import tested_assumptions
from varbrul_tree.regression.model import BareRegression, RegressionModel
from varbrul_tree.regression.significance import droppable
from varbrul_tree.regression.solution import FitOptions
from varbrul_tree.regression.statistics import Statistics
from varbrul_tree.regression.terms import Term
from varbrul_tree.regression.tester import PULSES_PER_FIT, Tester

Terms = Sequence[str | Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class RegressionRecipe(Recipe):
    reml: bool = shared(REML)
    replicates: int = shared(REPLICATES)
    seed: int = shared(SEED)

    def tester(self, tokens: Tokens) -> Tester:
        return Tester(Cells.of(tokens), self.inference, self.replicates, self.seed)

    def final(
        self, tester: Tester, terms: Sequence[Term], progress: Progress = silent
    ) -> tuple[Fit, Statistics]:
        """The fit that is reported, with its standard errors."""
        known = tester.fits.get(frozenset(terms))
        options = FitOptions(self.reml, start=known.theta if known else None)
        with creeping(progress, PULSES_PER_FIT * (2 + len(terms))):
            fit = estimate(tester.cells, terms, options)
            tester.remember(fit)
            return with_grouped_errors(fit, tester), Statistics.of(fit, tester.cells)

    def bare(self, tokens: Tokens, cells: Cells, terms: Sequence[Term]) -> BareRegression:
        fit = estimate(cells, terms, FitOptions(self.reml, covariance=False))
        return BareRegression(self, tokens.sample, fit)

    def conditions(self) -> str:
        simulated = f", p-values simulated with {self.replicates:,} replicates (seed {self.seed})"
        return (simulated if self.replicates else "") + (", estimated by REML" if self.reml else "")


@dataclass(frozen=True, kw_only=True)
class Regression(RegressionRecipe, tag="regression"):
    terms: Terms | None = parameter(
        None,
        Parameter(
            'The predictors and interactions to fit, such as ["style", "sex", "style:sex"]. An '
            "interaction may also be a pair of names. The tokens are those of the whole model, so "
            "that deviances can be compared.",
            enter="all",
            most=MANY,
        ),
    )
    drop_one: bool = False

    def name(self, sample: Sample) -> str:
        kind = "mixed" if sample.variables.random else "glm" if sample.classes else "lm"
        return kind if self.terms is None else f"{kind} (chosen terms)"

    def describe(self) -> str:
        terms = "all predictors"
        if self.terms is not None:
            terms = " + ".join(map(_written, self.terms)) or "no predictors"
        tested = ", each tested by dropping it" if self.drop_one else ""
        return f"regression on {terms}{tested}{self.conditions()}"

    def for_prediction(self) -> "Regression":
        return replace(self, drop_one=False, replicates=0, seed=Regression.seed)

    def fit(self, tokens: Tokens, progress: Progress = silent) -> RegressionModel:
        tester = self.tester(tokens)
        terms = tester.cells.terms(self._chosen(tokens))
        stages = 3 if self.drop_one else 1
        fit, statistics = self.final(tester, terms, part(progress, 0, stages))
        tested = droppable(fit.terms) if self.drop_one else []
        tests = tuple(
            (term, tester.dropping(terms, term, part(part(progress, 1, stages), i, len(tested))))
            for i, term in enumerate(tested)
        )
        assumptions = (
            tested_assumptions(tester, terms, part(progress, 2, stages)) if self.drop_one else ()
        )
        return RegressionModel(self, tokens.sample, fit, statistics, tests, assumptions=assumptions)

    def predictor(self, tokens: Tokens) -> BareRegression:
        cells = Cells.of(tokens)
        return self.bare(tokens, cells, cells.terms(self._chosen(tokens)))

    def _chosen(self, tokens: Tokens) -> list[Names]:
        """In the order of the variables. A constant predictor's terms are dropped with it."""
        variables = tokens.variables
        if self.terms is None:
            return list(variables.terms)
        constant = {name for name in tokens.frame if not tokens.varies(str(name))}
        known = {*variables.predictors, *constant}
        wanted = {}
        for term in self.terms:
            names = tuple(term)
            if isinstance(term, str):
                names = (term,) if term in known else tuple(term.split(":"))
            require(
                known.issuperset(names) and 0 < len(set(names)) == len(names) <= 3,
                f"{_written(term)} is neither a predictor nor an interaction of two or three. The "
                f"predictors are {listed(variables.predictors, 30) or 'none'}.",
            )
            if set(names) <= set(variables.predictors):
                wanted[frozenset(names)] = names
        usual = {frozenset(names): names for names in variables.terms}
        return [names for key, names in (usual | wanted | usual).items() if key in wanted]


def _written(term: str | Sequence[str]) -> str:
    return term if isinstance(term, str) else ":".join(map(str, term))


@public(Regression)
def regress(
    data: pd.DataFrame,
    variables: Variables,
    *,
    terms: Terms | None = Regression.terms,
    reml: bool = Regression.reml,
    replicates: int = Regression.replicates,
    seed: int = Regression.seed,
    inference: str = INFERENCE.default,
) -> RegressionModel:
    """Logistic or linear regression, which is mixed if there are grouping factors.

    If all of a response's variants are kept it is multinomial; or ordinal, if they are ordered.

    The model has `coef`, `vcov`, `ranef`, `loglik`, `deviance`, `aic`, `confint()`, `predict()`
    and `to_frame()`.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"], ["style"], random=["speaker"])
        >>> vt.regress(vt.example("interviews"), variables).confint()
    """
    recipe = Regression(
        terms=terms, reml=reml, replicates=replicates, seed=seed, inference=inference
    )
    return recipe.fit(recipe.select(data, variables))


@public(Regression)
def one_level(
    data: pd.DataFrame,
    variables: Variables,
    *,
    terms: Terms | None = Regression.terms,
    reml: bool = Regression.reml,
    replicates: int = Regression.replicates,
    seed: int = Regression.seed,
    inference: str = INFERENCE.default,
    progress: Progress = silent,
) -> RegressionModel:
    """`regress`, with each predictor's p-value for dropping it.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> vt.one_level(vt.example("department_store"), variables).table("Dropping")
    """
    recipe = Regression(
        terms=terms, reml=reml, replicates=replicates, seed=seed, inference=inference, drop_one=True
    )
    return recipe.fit(recipe.select(data, variables), progress)
