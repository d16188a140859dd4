"""Tests that start from fitted models: each possible interaction, and one model against another."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Floats
from varbrul_tree.data.tokens import Tokens
from varbrul_tree.data.variables import Term, term_name
from varbrul_tree.errors import UserError, require
from varbrul_tree.model import Model
from varbrul_tree.progress import Progress, part, silent
from varbrul_tree.regression.cells import Cells, encode
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.display import formula
from varbrul_tree.regression.likelihood_ratio import Tester, likelihood_ratio, significance_table
from varbrul_tree.regression.model import RegressionModel, Tests
from varbrul_tree.regression.solution import orthonormal
from varbrul_tree.result import STANDARD, Display, Listing, Result, listing
from varbrul_tree.table import Cell, Table


def as_regression(model: object) -> RegressionModel:
    if not isinstance(model, RegressionModel):
        raise UserError("This needs a regression model; run one-level or a stepwise run first.")
    return model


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


def compare_nested(
    first: Model, second: Model, data: pd.DataFrame, second_data: pd.DataFrame | None = None
) -> Listing:
    """Test one model against another that contains it, by ML.

    `second_data` is the second model's table, if that differs, as after merging two levels.
    """
    tables = data, data if second_data is None else second_data
    pairs = [
        (as_regression(m), m.tokens_in(t)) for m, t in zip((first, second), tables, strict=True)
    ]
    (smaller, few), (larger, many) = sorted(pairs, key=lambda pair: pair[0].fit.parameters)
    require(
        few.frame.index.equals(many.frame.index),
        f"The models were fitted to different tokens ({len(few):,} and {len(many):,}), so their "
        "deviances cannot be compared. Exclude the same tokens for both.",
    )
    same = np.array_equal(few.values, many.values)
    require(
        same or (smaller.fit.binary and np.array_equal(few.values, 1 - many.values)),
        "The models have different responses, so their deviances cannot be compared.",
    )
    require(
        _spans(_matrix(larger, many), _matrix(smaller, few)),
        "The models are not nested: each has a predictor or a distinction that the other lacks. "
        "Compare them by AIC instead.",
    )
    require(
        _random_part(smaller, few) <= _random_part(larger, many),
        "The models are not nested: the smaller has a random effect that the larger lacks.",
    )
    require(
        smaller.fit.parameters < larger.fit.parameters,
        "The two models are the same but for names, so there is nothing to test.",
    )
    rows: list[list[Cell]] = [
        [f"{size}: {formula(m.fit.terms)}", m.deviance, m.fit.parameters, m.aic]
        for size, m in (("smaller", smaller), ("larger", larger))
    ]
    test = likelihood_ratio(smaller.fit, larger.fit)
    table = significance_table("Test of the difference", "", [("larger against smaller", test)])
    if _random_part(smaller, few) != _random_part(larger, many):
        table = replace(table, notes=["A p-value for a random effect is conservative."])
    title = f"Two nested models for {larger.sample.variables.counting()}, by ML"
    return listing(Table(title, ["model", "deviance", "df", "AIC"], rows), table)


def _matrix(model: RegressionModel, tokens: Tokens) -> Floats:
    cells = Cells.of(tokens)
    values = encode(tokens.frame, tokens.variables.predictors, cells.levels, {})
    return Design.of(model.fit.terms, cells).matrix(values, len(tokens))


def _spans(larger: Floats, smaller: Floats) -> bool:
    basis, inside = orthonormal(larger)[0], orthonormal(smaller)[0]
    return bool(np.linalg.norm(inside - basis @ (basis.T @ inside)) < 1e-5)


def _random_part(model: RegressionModel, tokens: Tokens) -> set[tuple[bytes, str]]:
    """Each random effect, known by the way that it groups the tokens."""
    variables = tokens.variables
    values = encode(tokens.frame, variables.random, model.fit.design.levels, variables.nested)
    return {
        (pd.factorize(values[group])[0].tobytes(), slope)
        for group in variables.random
        for slope in ("", *variables.slopes.get(group, ()))
    }
