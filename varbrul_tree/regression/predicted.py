"""What a regression predicts across a predictor, as a figure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from varbrul_tree.base import Axis, Column, Series, public, require, unique_names
from varbrul_tree.data import MOST_COLOURS, MOST_ON_AN_AXIS
from varbrul_tree.models import Model
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.model import as_regression
from varbrul_tree.regression.terms import Basis, Factor
from varbrul_tree.results import Plot

POINTS_OF_A_LINE = 30
QUANTILES_OF_LINES = (0.1, 0.5, 0.9)


@public(
    predictor=Column(
        "The model's prediction is drawn across it, with the other predictors at their average.",
        "Which predictor?",
    ),
    by=Column(
        "A second predictor, to show an interaction.",
        "With a line for each level of which other?",
        other_than=["predictor"],
    ),
)
def plot_predicted(model: Model, data: pd.DataFrame, predictor: str, by: str | None = None) -> Plot:
    """What a regression predicts across one predictor, or two, with 95% intervals.

    Example:
        >>> data = vt.example("department_store")
        >>> model = vt.regress(data, vt.Variables("r", ["1"], ["store", "word"]))
        >>> vt.plot_predicted(model, data, "store", by="word")
    """
    fit = as_regression(model).fit
    bases = {term.name: term.bases[0] for term in fit.terms if term.order == 1}
    for name in filter(None, (predictor, by)):
        require(name in bases, f"{name} is not in the model.")
    require(predictor != by, "Choose two different predictors.")
    cells = Cells.of(model.tokens_in(data))
    levels = _levels(bases[predictor], MOST_ON_AN_AXIS)
    xs = bases[predictor].grid(cells.values[predictor], POINTS_OF_A_LINE)
    lines = _lines(bases[by], cells) if by else {"": 0.0}
    held = {by: np.array([*lines.values()])} if by else {}
    predicted = fit.linear(fit.reference_grid({**held, predictor: xs}, cells))
    figures = fit.family.mean(np.array([predicted.estimate, *predicted.interval()]))

    series = []
    for style, label in enumerate(lines):
        y, low, high = figures.reshape(3, len(lines), -1)[:, style]
        if by or not levels:
            series.append(
                Series("line", xs, y, label, style, interval=None if levels else (low, high))
            )
        if levels:
            series.append(Series("points", xs, y, label, style, interval=(low, high)))
    counting = model.sample.variables.counting()
    y_axis = Axis(counting)
    if model.sample.classes:
        y_axis = Axis(f"probability of {counting}", limits=(0, 1))
    random = ", and random effects at 0" if fit.random else ""
    notes = [f"With 95% intervals; other predictors at their average{random}."]
    title = f"Predicted effect of {predictor}{f' by {by}' if by else ''}"
    return Plot(
        title, Axis(predictor, levels), y_axis, series, by or "", dodge=bool(levels), notes=notes
    )


def _levels(basis: Basis, most: int) -> Sequence[str]:
    levels = basis.levels if isinstance(basis, Factor) else ()
    require(len(levels) <= most, f"{basis.name} has over {most} levels.")
    return levels


def _lines(basis: Basis, cells: Cells) -> dict[str, float]:
    """The label of each line, and the value that it stands for."""
    if levels := _levels(basis, MOST_COLOURS):
        return {level: code for code, level in enumerate(levels)}
    every = np.repeat(cells.values[basis.key], cells.response.count.astype(np.intp))
    values = np.unique(np.quantile(every, QUANTILES_OF_LINES))
    return dict(zip(unique_names([f"{value:.4g}" for value in values]), values, strict=True))
