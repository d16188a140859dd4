"""Test adding each possible interaction to a fitted model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import pandas as pd

from varbrul_tree.base import SEED, Cell, Progress, Table, UserError, part, public, require, silent
from varbrul_tree.data import AS_FITTED, Names
from varbrul_tree.models import THRESHOLD, Model
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.model import RegressionModel, Tests, as_regression
from varbrul_tree.regression.recipes import RegressionRecipe
from varbrul_tree.regression.significance import grouped_method, nothing_found, significance_table
from varbrul_tree.regression.summary import starred, verdicts
from varbrul_tree.regression.terms import Term, formula
from varbrul_tree.regression.tester import Tester
from varbrul_tree.results import STANDARD, Display, Result, Summary


@dataclass(frozen=True)
class InteractionTests(Result):
    model: RegressionModel
    tests: Tests
    threshold: float
    untested: Mapping[Term, str]
    """With the reason."""

    @property
    def significant(self) -> list[Names]:
        return [term.predictors for term, test in self.tests if test.p < self.threshold]

    def _nothing_found(self) -> str:
        return nothing_found("interaction", dict(self.tests).values(), len(self.untested))

    def tables(self, display: Display = STANDARD) -> list[Table]:
        named = [(term.name, test) for term, test in self.tests]
        counting = self.model.sample.variables.counting()
        title = f"Adding each interaction to {formula(self.model.fit.terms)}, for {counting}"
        table = significance_table(title, "interaction", named)
        found = ", ".join(map(":".join, self.significant)) or "none"
        verdict = f"Significant at {self.threshold:.3g}: {found}."
        if not any(test.exists for _, test in self.tests):
            verdict = self._nothing_found()
        untested = [f"{term.name} was not tested. {why}" for term, why in self.untested.items()]
        return [replace(table, notes=[*table.notes, *untested, verdict])]

    def summary(self, display: Display = STANDARD) -> Summary:
        (table,) = self.tables(display)
        ranked = sorted(self.tests, key=lambda pair: pair[1].strength)
        rows: list[list[Cell]] = [
            [term.name, test.df, starred(test, self.threshold)] for term, test in ranked
        ]
        title = f"Adding each interaction, for {self.model.sample.variables.counting()}"
        found = [*map(":".join, self.significant)]
        meaning = verdicts(found, []) or [self._nothing_found()]
        tested = sum(test.exists for _, test in self.tests)
        if found and tested > 1:
            chance = f"{tested * self.threshold:.2g}"
            meaning.append(
                f"Of {tested} tests at {self.threshold:.3g}, chance alone would give about "
                f"{chance}."
            )
        return Summary([Table(title, ["interaction", "df", "p"], rows)], table.notes[:-1], meaning)

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [
            "Each interaction whose parts were in the model was tested by adding it alone, at "
            "the level "
            f"{self.threshold:.3g}.",
            *grouped_method(test for _, test in self.tests),
        ]


@public(RegressionRecipe, threshold=THRESHOLD, inference=AS_FITTED)
def interaction_tests(
    model: Model,
    data: pd.DataFrame,
    *,
    threshold: float | None = THRESHOLD.default,
    replicates: int = RegressionRecipe.replicates,
    seed: int = SEED.default,
    inference: str | None = None,
    progress: Progress = silent,
) -> InteractionTests:
    """Test adding each pair of a regression's predictors, on the table that it was fitted to.

    Three predictors are tested together once their three pairs are in the model.

    Example:
        >>> data = vt.example("department_store")
        >>> model = vt.regress(data, vt.Variables("r", ["1"], ["store", "word"]))
        >>> vt.interaction_tests(model, data)
    """
    model = as_regression(model)
    tester = Tester(
        Cells.of(model.tokens_in(data)), inference or model.recipe.inference, replicates, seed
    )
    terms = tester.cells.terms(term.predictors for term in model.fit.terms)
    alone = [term.bases[0] for term in terms if term.order == 1]
    there = {frozenset(term.bases) for term in terms}
    threes = (t for t in combinations(alone, 3) if there >= {*map(frozenset, combinations(t, 2))})
    every = map(Term, (*combinations(alone, 2), *threes))
    pairs = [pair for pair in every if not any(map(pair.is_within, terms))]
    require(pairs, "The model has no pair of predictors whose interaction is left to test.")
    tests = []
    untested = {}
    for i, pair in enumerate(pairs):
        try:
            tests.append((pair, tester.adding(terms, pair, part(progress, i, len(pairs)))))
        except UserError as error:
            untested[pair] = str(error)
    return InteractionTests(model, tuple(tests), threshold or 0.05 / len(pairs), untested)
