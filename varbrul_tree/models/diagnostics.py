"""How well any model's predictions are borne out, as figures."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import Axis, Floats, Ints, Series, UserError, mean_by, public, sum_by
from varbrul_tree.data import bars_note, with_interval
from varbrul_tree.models.model import Model
from varbrul_tree.results import Plot

BINS = 20


def _observed_and_expected(
    model: Model, data: pd.DataFrame
) -> tuple[dict[str, tuple[Floats, Floats]], dict[str, Ints]]:
    """For each variant, if there are several. With the grouping factors that intervals allow
    for."""
    if not isinstance(model, Model):
        raise UserError("This figure needs a model of one response.")
    tokens = model.tokens_in(data)
    groups = tokens.groups if model.recipe.allows_for_groups(model.sample) else {}
    predicted = model.predict(tokens.frame)
    if isinstance(predicted, pd.Series):
        return {"": (tokens.values, predicted.to_numpy())}, groups
    each = enumerate(model.sample.classes)
    return {
        name: ((tokens.codes == i) * 1.0, predicted[name].to_numpy()) for i, name in each
    }, groups


def _binned(expected: Floats) -> Ints:
    """Each distinct prediction or, if they are many, bins of about equal size."""
    expected = expected.round(10)
    if len(edges := np.unique(expected)) > 2 * BINS:
        edges = np.unique(np.quantile(expected, np.arange(1, BINS + 1) / BINS))
    return np.unique(np.searchsorted(edges, expected), return_inverse=True)[1]


@public()
def plot_observed(model: Model, data: pd.DataFrame) -> Plot:
    """Observed against predicted. A binary response is averaged over similar predictions.

    Example:
        >>> data = vt.example("department_store")
        >>> model = vt.regress(data, vt.Variables("r", ["1"], ["store", "word"]))
        >>> vt.plot_observed(model, data)
    """
    pairs, groups = _observed_and_expected(model, data)
    title = f"Observed against predicted {model.sample.variables.counting()}"
    x = Axis("predicted")
    y = Axis("observed")
    if not model.sample.classes:
        observed, expected = pairs[""]
        return Plot(
            title, x, y, [Series("points", expected, observed)], diagonal=True, private=True
        )
    series = []
    for panel, (observed, expected) in enumerate(pairs.values()):
        group = _binned(expected)
        tokens, rate, interval = with_interval(group, observed, False, [*groups.values()])
        at = mean_by(group, expected)
        series.append(Series("points", at, rate, tokens=tokens, interval=interval, panel=panel))
    notes = ["Tokens with similar predictions are pooled.", bars_note(groups)]
    return Plot(title, x, y, series, "", [*pairs], min(len(pairs), 3), diagonal=True, notes=notes)


@public()
def plot_residuals(model: Model, data: pd.DataFrame) -> Plot:
    """Observed minus predicted, against predicted; for a binary response, in bins.

    Example:
        >>> data = vt.example("department_store")
        >>> model = vt.regress(data, vt.Variables("r", ["1"], ["store", "word"]))
        >>> vt.plot_residuals(model, data)
    """
    pairs, groups = _observed_and_expected(model, data)
    title = f"Residuals of {model.sample.variables.counting()}"
    x = Axis("predicted")
    y = Axis("observed minus predicted", reference=0)
    if not model.sample.classes:
        observed, expected = pairs[""]
        return Plot(title, x, y, [Series("points", expected, observed - expected)], private=True)
    series = [
        replace(_pooled_residuals(*pair, groups), panel=i) for i, pair in enumerate(pairs.values())
    ]
    notes = ["Tokens with similar predictions are pooled.", bars_note(groups)]
    return Plot(title, x, y, series, "", [*pairs], min(len(pairs), 3), notes=notes)


def _pooled_residuals(observed: Floats, expected: Floats, groups: dict[str, Ints]) -> Series:
    group = _binned(expected)
    tokens = sum_by(group, None, 0)
    at = mean_by(group, expected)
    gap = mean_by(group, observed - expected)
    margin = (
        scipy.special.ndtri(0.975) * np.sqrt(sum_by(group, expected * (1 - expected), 0)) / tokens
    )
    interval: tuple[Floats, Floats] = gap - margin, gap + margin
    if groups:
        interval = with_interval(group, observed - expected, True, [*groups.values()])[2]
    return Series("points", at, gap, tokens=tokens, interval=interval)
