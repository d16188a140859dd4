"""Test one fitted model against another that contains it."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Cell, Floats, Supplied, Table, UserError, p_phrase, public, require
from varbrul_tree.data import AS_FITTED, GROUPED, Tokens
from varbrul_tree.models import LEVEL, Model
from varbrul_tree.regression.cells import Cells, encode
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.linear_algebra import orthonormal
from varbrul_tree.regression.model import RegressionModel, as_regression
from varbrul_tree.regression.significance import (
    Significance,
    grouped_method,
    kind_of_test,
    likelihood_ratio,
    significance_table,
)
from varbrul_tree.regression.strata import Strata
from varbrul_tree.regression.terms import INTERCEPT, formula
from varbrul_tree.regression.tester import OnCells, grouped_test, no_test
from varbrul_tree.results import NOT_ENOUGH, STANDARD, Display, Result, Summary


@dataclass(frozen=True, eq=False)
class NestedTest(Result):
    smaller: RegressionModel
    larger: RegressionModel
    test: Significance
    of_random_effects: bool

    def tables(self, display: Display = STANDARD) -> list[Table]:
        rows: list[list[Cell]] = [
            [f"{size}: {formula(m.fit.terms)}", m.deviance, m.fit.parameters, m.aic]
            for size, m in (("smaller", self.smaller), ("larger", self.larger))
        ]
        table = significance_table(
            "Test of the difference", "", [("larger against smaller", self.test)]
        )
        if self.of_random_effects:
            table = replace(table, notes=["A p-value for a random effect is conservative."])
        title = f"Two nested models for {self.larger.sample.variables.counting()}, by ML"
        return [Table(title, ["model", "deviance", "df", "AIC"], rows), table]

    def summary(self, display: Display = STANDARD) -> Summary:
        models, test = self.tables(display)
        return Summary([models, replace(test, notes=())], test.notes, [_which_is_better(self.test)])

    def methods(self, display: Display = STANDARD) -> list[str]:
        smaller, larger = (
            f"{formula(m.fit.terms)} ({m.size()})" for m in (self.smaller, self.larger)
        )
        return [
            f"The model with {smaller} was tested against that with {larger} by the "
            f"{kind_of_test(self.larger.fit, [self.test])} test, both being fitted by maximum "
            "likelihood.",
            *grouped_method([self.test]),
        ]


def _which_is_better(test: Significance) -> str:
    if not test.exists:
        return "The difference between the two cannot be tested."
    if test.p < LEVEL.default:
        return f"The larger model fits significantly better ({p_phrase(test.p)})."
    return f"There is {NOT_ENOUGH} that the larger model fits better ({p_phrase(test.p)})."


def what_changed(before: RegressionModel, after: RegressionModel) -> str:
    """How a model compares with the one before. The larger has tested any one term that it adds."""
    if before.sample.tally != after.sample.tally:
        return (
            f"The model before had other tokens ({before.tokens:,}, and now {after.tokens:,}), so "
            "their AICs cannot be compared."
        )
    smaller, larger = sorted((before, after), key=lambda model: model.fit.parameters)
    way = "better" if after.aic < before.aic else "worse"
    said = f"Against the model before, AIC goes from {before.aic:.1f} to {after.aic:.1f} ({way})"
    added = [term for term in larger.fit.terms if term not in smaller.fit.terms]
    rest = [term for term in larger.fit.terms if term not in added]
    is_alike = [e.block for e in smaller.fit.random] == [e.block for e in larger.fit.random]
    test = dict(larger.tests).get(added[0]) if len(added) == 1 else None
    if not (
        test
        and test.exists
        and is_alike
        and set(rest) == set(smaller.fit.terms) == set(larger.tested_beside(added[0]))
    ):
        return f"{said}."
    if test.p < LEVEL.default:
        return f"{said}; it fits significantly better with {added[0].name} ({p_phrase(test.p)})."
    return f"{said}; there is {NOT_ENOUGH} that {added[0].name} is needed ({p_phrase(test.p)})."


@public(
    inference=AS_FITTED,
    first=Supplied("A regression."),
    second=Supplied("Another, with fewer or more predictors, or with levels merged."),
    second_data=Supplied("The second model's table, if that differs, as after merging two levels."),
)
def compare_nested(
    first: Model,
    second: Model,
    data: pd.DataFrame,
    second_data: pd.DataFrame | None = None,
    *,
    inference: str | None = None,
) -> NestedTest:
    """Test one model against another that contains it, by ML.

    Example:
        >>> data = vt.example("department_store")
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> smaller = vt.regress(data, variables, terms=["store"])
        >>> vt.compare_nested(smaller, vt.regress(data, variables), data)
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

    require(
        smaller.sample.outcome.equivalent(few.values, many.values),
        "The models have different responses, so their deviances cannot be compared.",
    )
    require(
        type(smaller.fit.family) is type(larger.fit.family),
        "The models are of different kinds, so neither contains the other. Compare them by AIC.",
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
    of_random_effects = _random_part(smaller, few) != _random_part(larger, many)
    test = likelihood_ratio(smaller.fit, larger.fit)
    inference = inference or larger.recipe.inference
    require(
        inference != GROUPED
        or not of_random_effects
        or _spans(_matrix(smaller, few), _matrix(larger, many)),
        "The models differ both in their predictors and in their random effects, so a test could "
        "not allow for speakers. Give both the same random effects, or the same predictors.",
    )
    if inference == GROUPED and larger.fit.random and not of_random_effects:
        test = _grouped(
            test,
            OnCells(Cells.unmerged(few), smaller.fit),
            OnCells(Cells.unmerged(many), larger.fit),
        )
    return NestedTest(smaller, larger, test, of_random_effects)


def _grouped(classic: Significance, smaller: OnCells, larger: OnCells) -> Significance:
    """Every term that the smaller model does not span is at issue."""
    cells = larger.cells
    inside = Design.of(smaller.fit.terms, smaller.cells.values).matrix(
        smaller.cells.values, len(cells)
    )
    tested = [
        term
        for term in larger.fit.terms
        if not _spans(inside, term.among(cells.values).columns(cells.values, len(cells)))
    ]
    strata = Strata(cells)
    stratum = min((strata.of(term, larger.fit.terms) for term in tested), key=lambda each: each.df)
    variations = list({v.block: v for v in map(strata.variation, tested) if v}.values())
    if stratum.is_testable:
        with suppress(UserError):
            return grouped_test(
                classic, stratum, smaller.varied(variations), larger.varied(variations)
            )
    return no_test(classic, stratum)


def _matrix(model: RegressionModel, tokens: Tokens) -> Floats:
    """With all the levels, knockouts too."""
    values = encode(tokens.frame, model.fit.design.bases)
    return Design.of(model.fit.terms, values).matrix(values, len(tokens))


def _spans(larger: Floats, smaller: Floats) -> bool:
    basis = orthonormal(larger)[0]
    inside = orthonormal(smaller)[0]
    return bool(np.linalg.norm(inside - basis @ (basis.T @ inside)) < 1e-5)


def _random_part(model: RegressionModel, tokens: Tokens) -> set[tuple[bytes, str]]:
    """Each random effect, known by the way that it groups the tokens."""
    found = set()
    for effect in model.fit.random:
        block = effect.block
        grouped = pd.factorize(block.grouping.encode(tokens.frame))[0].tobytes()
        found |= {(grouped, term.name) for term in (INTERCEPT, *block.slopes)}
        if block.parameters > block.width:
            found.add((grouped, "with correlations"))
    return found
