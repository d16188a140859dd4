"""Test adding each possible interaction to a fitted model."""

from dataclasses import dataclass, replace
from itertools import combinations

import pandas as pd

from varbrul_tree.data.variables import Term, term_name
from varbrul_tree.errors import UserError, require
from varbrul_tree.model import Model
from varbrul_tree.progress import Progress, part, silent
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.display import formula
from varbrul_tree.regression.likelihood_ratio import Tester, significance_table
from varbrul_tree.regression.model import Tests, as_regression
from varbrul_tree.result import STANDARD, Display, Result
from varbrul_tree.table import Table


@dataclass(frozen=True)
class InteractionTests(Result):
    title: str
    tests: Tests
    threshold: float
    untested: tuple[str, ...]

    @property
    def significant(self) -> list[Term]:
        return [term for term, test in self.tests if test.p < self.threshold]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        named = [(term_name(term), test) for term, test in self.tests]
        table = significance_table(self.title, "interaction", named)
        found = ", ".join(map(term_name, self.significant)) or "none"
        verdict = f"Significant at {self.threshold:.3g}: {found}."
        return [replace(table, notes=[*table.notes, *self.untested, verdict])]


def interaction_tests(
    model: Model,
    data: pd.DataFrame,
    *,
    threshold: float | None = 0.05,
    replicates: int = 0,
    seed: int = 1,
    progress: Progress = silent,
) -> InteractionTests:
    """Test adding each pair of the model's predictors, on the table it was fitted to."""
    fit = as_regression(model).fit
    present = set(map(frozenset, fit.terms))
    names = [term[0] for term in fit.terms if len(term) == 1]
    pairs = [pair for pair in combinations(names, 2) if frozenset(pair) not in present]
    require(pairs, "The model has no pair of predictors whose interaction is left to test.")
    tester = Tester(Cells.of(model.tokens_in(data)), replicates, seed)
    tests, untested = [], []
    for i, pair in enumerate(pairs):
        try:
            tests.append((pair, tester.adding(fit.terms, pair, part(progress, i, len(pairs)))))
        except UserError as error:
            untested.append(f"{term_name(pair)} was not tested. {error}")
    title = (
        f"Adding each interaction to {formula(fit.terms)}, for {model.sample.variables.counting()}"
    )
    return InteractionTests(title, tuple(tests), threshold or 0.05 / len(pairs), tuple(untested))
