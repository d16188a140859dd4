"""Comparative sociolinguistics: one model per group of speakers, and tests of their differences."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from varbrul_tree.base import SEED, Progress, UserError, part, public, require, run_jobs, silent
from varbrul_tree.data import INFERENCE, Tokens, Variables
from varbrul_tree.evaluation.group_comparison import GroupComparison
from varbrul_tree.evaluation.group_differences import differences_between
from varbrul_tree.evaluation.group_tokens import BY, ComparedGroups
from varbrul_tree.models import LEVEL
from varbrul_tree.regression import (
    Cells,
    Regression,
    RegressionModel,
    RegressionRecipe,
    Spline,
    Statistics,
    Term,
)

Points = Mapping[str, tuple[float, ...]]
"""For each curve, the values at which it is shown."""


def _fitted(
    recipe: Regression, variables: Variables, points: Points, data: pd.DataFrame
) -> RegressionModel | str:
    """A group's model, or why it has none."""
    try:
        tokens = recipe.select(data, variables)
        model = recipe.fit(tokens)
    except UserError as error:
        return str(error)
    return _shown_at(points, model, tokens) if points else model


def _shown_at(points: Points, model: RegressionModel, tokens: Tokens) -> RegressionModel:
    """The same model, with its curves read off where those of the other groups are. One that does
    not reach their quartiles keeps its own values."""
    shared = {}
    for basis in model.fit.design.bases:
        if isinstance(basis, Spline):
            values = points[basis.column]
            if basis.knots[0] <= values[1] and values[-2] <= basis.knots[-1]:
                shared[basis.column] = replace(basis, points=values)
    terms = (Term(tuple(shared.get(b.column, b) for b in term.bases)) for term in model.fit.terms)
    fit = replace(model.fit, design=replace(model.fit.design, terms=tuple(terms)))
    return replace(model, fit=fit, statistics=Statistics.of(fit, Cells.of(tokens)))


@public(RegressionRecipe, by=BY, threshold=LEVEL)
def compare_groups(
    data: pd.DataFrame,
    variables: Variables,
    by: str,
    *,
    threshold: float = LEVEL.default,
    replicates: int = RegressionRecipe.replicates,
    seed: int = SEED.default,
    inference: str = INFERENCE.default,
    progress: Progress = silent,
) -> GroupComparison:
    """Fit the model within each level of `by`, and test whether each effect differs between them.

    The groups may be any number, down to single speakers. The result has their `models` by name.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"], ["following"], random=["speaker"])
        >>> vt.compare_groups(vt.example("interviews"), variables, "sex")
    """
    groups = ComparedGroups.of(data, variables, by)
    recipe = Regression(replicates=replicates, seed=seed, inference=inference, drop_one=True)
    points = {
        name: Spline.of(name, groups.pooled.frame[name].to_numpy(), df).points
        for name, df in groups.variables.curve_dfs.items()
    }
    work = partial(_fitted, recipe, groups.within, points)
    fits = run_jobs(work, groups.each(), len(groups.names), part(progress, 0, 2))
    found = dict(zip(groups.names, fits, strict=True))
    models = {name: each for name, each in found.items() if not isinstance(each, str)}
    failures = {name: each for name, each in found.items() if isinstance(each, str)}
    notes = groups.notes(failures)
    require(models, " ".join(notes))
    tested = differences_between(groups, recipe, part(progress, 1, 2))
    return GroupComparison(by, groups.pooled.sample, models, failures, tested, threshold, notes)
