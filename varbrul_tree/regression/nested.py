"""Test one fitted model against another that contains it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Floats
from varbrul_tree.data.tokens import Tokens
from varbrul_tree.errors import require
from varbrul_tree.model import Model
from varbrul_tree.regression.cells import Cells, encode
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.display import formula
from varbrul_tree.regression.likelihood_ratio import likelihood_ratio, significance_table
from varbrul_tree.regression.model import RegressionModel, as_regression
from varbrul_tree.regression.solution import orthonormal
from varbrul_tree.result import Listing, listing
from varbrul_tree.table import Cell, Table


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
