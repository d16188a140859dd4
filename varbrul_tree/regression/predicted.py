"""What a regression predicts across a predictor, as a figure."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from varbrul_tree.base import Axis, Column, Floats, public, require, unique_names
from varbrul_tree.data import MOST_COLOURS, MOST_ON_AN_AXIS
from varbrul_tree.models import QUANTILES_OF_LINES, SECOND_PREDICTOR, Model, prediction_plot
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.design import Contrasts
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.marginal import Marginal
from varbrul_tree.regression.model import as_regression
from varbrul_tree.regression.shares import Population, Shares, shares
from varbrul_tree.regression.terms import Basis, Factor, Values
from varbrul_tree.results import Plot

POINTS_OF_A_LINE = 30


@public(
    predictor=Column(
        "The model's prediction is drawn across it, with the other predictors at their average.",
        "Which predictor?",
    ),
    by=SECOND_PREDICTOR,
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
    lines = values_to_show(bases[by], cells) if by else {"": 0.0}
    held = {by: np.array([*lines.values()])} if by else {}
    held[predictor] = xs
    found = Marginal(fit, _predictions(fit, held, cells)).on_response_scale()
    random = ", and random effects at 0" if fit.random else ""
    notes = [f"With 95% intervals; other predictors at their average{random}."]
    title = f"Predicted effect of {predictor}{f' by {by}' if by else ''}"
    x = Axis(predictor, levels)
    return prediction_plot(title, model.sample, x, xs, by, [*lines], found, notes)


def _predictions(fit: Fit, by: Mapping[str, Floats], cells: Cells) -> Contrasts | Shares:
    if not fit.family.variants:
        return fit.reference_grid(by, cells)
    held: Values = dict(zip(by, np.transpose([*product(*by.values())]), strict=True))
    return shares(fit, held, Population.of_tokens(fit, cells, held))


def _levels(basis: Basis, most: int) -> Sequence[str]:
    levels = basis.levels if isinstance(basis, Factor) else ()
    require(len(levels) <= most, f"{basis.name} has over {most} levels.")
    return levels


def values_to_show(basis: Basis, cells: Cells) -> dict[str, float]:
    """For a second predictor: its levels or three of its values, each under its label."""
    if levels := _levels(basis, MOST_COLOURS):
        return {level: code for code, level in enumerate(levels)}
    every = np.repeat(cells.values[basis.key], cells.response.count.astype(np.intp))
    values = np.unique(np.quantile(every, QUANTILES_OF_LINES))
    return dict(zip(unique_names([f"{value:.4g}" for value in values]), values, strict=True))
