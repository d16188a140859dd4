"""A forest's partial dependence (Friedman 2001), as a figure."""

from itertools import product

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Axis,
    Column,
    Floats,
    Progress,
    UserError,
    counted,
    distinct_rows,
    listed,
    public,
    require,
    silent,
    unique_names,
)
from varbrul_tree.data import MOST_COLOURS, MOST_ON_AN_AXIS, columns
from varbrul_tree.models import QUANTILES_OF_LINES, SECOND_PREDICTOR, Model, prediction_plot
from varbrul_tree.results import Plot
from varbrul_tree.trees.encoding import Predictor
from varbrul_tree.trees.forest_model import ForestModel

POINTS_OF_A_LINE = 25
MOST_CONTEXTS = 1000
ROWS_AT_ONCE = 4000


@public(
    predictor=Column("The forest's average prediction is drawn across it.", "Which predictor?"),
    by=SECOND_PREDICTOR,
)
def plot_partial_dependence(
    model: Model,
    data: pd.DataFrame,
    predictor: str,
    by: str | None = None,
    *,
    seed: int = 1,
    progress: Progress = silent,
) -> Plot:
    """What a forest would predict on average, if all tokens had each value of a predictor.

    Example:
        >>> data = vt.example("department_store")
        >>> forest = vt.forest(data, vt.Variables("r", ["1"], ["store", "word"]), trees=20)
        >>> vt.plot_partial_dependence(forest, data, "store", by="word")
    """
    if not isinstance(model, ForestModel):
        raise UserError("Partial dependence needs a forest; grow one first.")
    known = {each.name: each for each in model.predictors}
    varied = [*filter(None, [by]), predictor]
    for name in varied:
        require(name in known, f"{name} is not in the forest, which has {listed(known, 20)}.")
    require(predictor != by, "Choose two different predictors.")
    frame = model.tokens_in(data).frame[[*known]]
    steps = np.linspace(0, 1, POINTS_OF_A_LINE)
    xs = _grid(known[predictor], frame, steps, MOST_ON_AN_AXIS)
    lines = _grid(known[by], frame, np.array(QUANTILES_OF_LINES), MOST_COLOURS) if by else {"": 0}
    others = [each for each in model.predictors if each.name not in varied]
    contexts, weights, notes = _contexts(frame, others, seed)
    grid = pd.DataFrame(product(lines.values(), xs.values())).iloc[:, -len(varied) :]
    grid = grid.set_axis(varied, axis=1)
    means = _averaged(model, grid, contexts, weights, progress)

    sample = model.sample
    predicted = {"": [means[:, sample.application or 0]]}
    if sample.classes and sample.application is None:
        predicted = {variant: [means[:, i]] for i, variant in enumerate(sample.classes)}
    levels = [*xs] if known[predictor].levels else []
    reading = (
        f"Each value is the forest's mean prediction if all tokens had that {listed(varied[::-1])} "
        "and were otherwise as they are. It has no interval, so small differences may be chance."
    )
    return prediction_plot(
        f"Partial dependence on {predictor}{f' by {by}' if by else ''}",
        sample,
        Axis(predictor, levels),
        np.arange(len(xs)) * 1.0 if levels else np.array([*xs.values()]),
        by,
        [*lines],
        predicted,
        [reading, *notes],
    )


def _grid(
    predictor: Predictor, frame: pd.DataFrame, quantiles: Floats, most: int
) -> dict[str, str | float]:
    """Its levels or some of its values, each under its label."""
    name = predictor.name
    require(predictor.size, f"No token has a value of {name}.")
    if predictor.levels:
        levels = [level for level in columns.levels_of(frame, name) if level in predictor.levels]
        require(len(levels) <= most, f"{name} has over {most} levels.")
        return {level: level for level in levels}
    values = predictor.values
    if len(values) > len(quantiles):
        values = np.unique(np.nanquantile(frame[name].to_numpy(), quantiles, method="nearest"))
    return dict(zip(unique_names([f"{value:.4g}" for value in values]), values, strict=True))


def _contexts(
    frame: pd.DataFrame, others: list[Predictor], seed: int
) -> tuple[pd.DataFrame, Floats, list[str]]:
    """The other predictors' distinct values and their shares; if those are many, a sample."""
    names = [each.name for each in others]
    context, example = distinct_rows((each.encode(frame) for each in others), len(frame))
    if len(example) <= MOST_CONTEXTS:
        return frame[names].iloc[example], np.bincount(context) / len(frame), []
    drawn = np.random.default_rng(seed).choice(len(frame), MOST_CONTEXTS, replace=False)
    note = f"The mean is over {counted(MOST_CONTEXTS, 'token')} drawn at random (seed {seed})."
    return frame[names].iloc[drawn], np.full(MOST_CONTEXTS, 1 / MOST_CONTEXTS), [note]


def _averaged(
    model: Model, grid: pd.DataFrame, contexts: pd.DataFrame, weights: Floats, progress: Progress
) -> Floats:
    """The grid's rows by the classes."""
    step = max(1, ROWS_AT_ONCE // len(contexts))
    means = []
    for start in range(0, len(grid), step):
        piece = grid.iloc[start : start + step]
        expected = model.expected(piece.merge(contexts, how="cross"))
        means.append(weights @ expected.reshape(len(piece), len(contexts), -1))
        progress((start + len(piece)) / len(grid))
    return np.concatenate(means)
