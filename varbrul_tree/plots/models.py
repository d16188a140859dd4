"""Figures of a fitted model: its effects, its predictions and its errors."""

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Floats, Ints, logistic, mean_by, sum_by
from varbrul_tree.data.variables import term_name
from varbrul_tree.errors import UserError, require
from varbrul_tree.model import Model
from varbrul_tree.plots.chart import Axis, Chart, Series
from varbrul_tree.plots.rates import Z, with_interval
from varbrul_tree.plots.scatter import MOST_COLOURS, MOST_LEVELS
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.display import weight_heading
from varbrul_tree.regression.effects import group_effects
from varbrul_tree.regression.model import as_regression
from varbrul_tree.regression.wald import Wald
from varbrul_tree.result import STANDARD, Display
from varbrul_tree.words import listed

MOST_NAMED = 120
BINS = 20


def plot_effects(model: Model, weights: bool = True, display: Display = STANDARD) -> Chart:
    """Factor weights, or log-odds or coefficients, with 95% intervals."""
    layout = as_regression(model).layout(display)
    terms = layout.effects()
    weights = weights and any(found.on_weight_scale for found in terms)
    labels, figures, lacking = [], [], []
    for found in terms:
        wald = found.on_weight_scale if weights else found.wald
        for i in found.ranking():
            label = f"{term_name(found.term)}: {found.labels[i]}"
            if wald and np.isfinite(wald.estimate[i]):
                labels.append(label)
                figures.append(
                    [wald.estimate[i], *(end[i] for end in wald.interval), found.tokens[i]]
                )
            else:
                lacking.append(label)
    require(
        0 < len(labels) <= 3 * MOST_NAMED,
        f"The model must have from 1 to {3 * MOST_NAMED} effects that can be drawn.",
    )
    *scale, tokens = np.transpose(figures)
    estimate, low, high = map(logistic, scale) if weights else scale
    x = Axis(layout.scale, reference=0)
    if weights:
        x = Axis(weight_heading(display), limits=(0, 1), reference=0.5)
    places = np.arange(len(labels)) * 1.0
    series = Series("points", estimate, places, tokens=tokens, interval=(low, high))
    notes = ["Bars are 95% intervals."] + [f"Not drawn: {listed(lacking)}."] * bool(lacking)
    title = f"Effects on {model.sample.variables.counting()}"
    return Chart(title, x, Axis("level", labels), [series], notes=notes)


def plot_random_effects(model: Model, group: str | None = None) -> Chart:
    """Each speaker's or word's own intercept, from the highest down."""
    fitted = as_regression(model)
    groups = [effect.group for effect in fitted.fit.random]
    require(
        groups and group in (None, *groups),
        "This figure needs a mixed model, and one of its grouping factors.",
    )
    group = group or groups[0]
    found = group_effects(fitted.fit, fitted.summary, groups.index(group), STANDARD)
    order = found.ranking()
    modes = found.wald.estimate[order]
    places = np.arange(len(order)) * 1.0
    tokens = found.tokens[order]
    title = f"Random intercepts of {group}, for {model.sample.variables.counting()}"
    value = Axis(fitted.layout().scale, reference=0)
    if len(order) > MOST_NAMED:
        by_rank = Series("points", places + 1, modes, tokens=tokens)
        return Chart(title, Axis(f"{group}, by rank"), value, [by_rank])
    names = Axis(group, [found.labels[i] for i in order])
    return Chart(title, value, names, [Series("points", modes, places, tokens=tokens)])


def plot_predicted(
    model: Model, data: pd.DataFrame, predictor: str, by: str | None = None
) -> Chart:
    """What the model predicts across one predictor, or two, with the others as in the tokens."""
    fit = as_regression(model).fit
    for name in filter(None, (predictor, by)):
        require((name,) in fit.terms, f"{name} is not in the model.")
    cells = Cells.of(model.tokens_in(data))
    informative = np.isfinite(fit.fixed(cells.values, len(cells)))
    require(informative.any(), "Every token is in a knockout, so there is no effect to draw.")
    others = cells.only(informative).by(set(fit.design.free).union(*fit.terms) - {predictor, by})

    def settings(name: str, most: int, quantiles: Floats) -> tuple[Floats, list[str]]:
        if name in cells.levels:
            require(len(cells.levels[name]) <= most, f"{name} has over {most} levels.")
            return np.arange(len(cells.levels[name])) * 1.0, list(cells.levels[name])
        every = np.repeat(cells.values[name], cells.response.count.astype(np.intp))
        values = (
            np.quantile(every, quantiles) if name == by else every.min() + np.ptp(every) * quantiles
        )
        return np.unique(values), []

    xs, levels = settings(predictor, MOST_LEVELS, np.linspace(0, 1, 30))
    shades, names = (
        settings(by, MOST_COLOURS, np.array([0.1, 0.5, 0.9])) if by else (np.zeros(1), [""])
    )
    share, series = others.response.count / others.response.count.sum(), []
    for style, shade in enumerate(shades):
        rows, knocked = [], []
        for x in xs:
            values = others.values | {
                n: np.full(len(others), v) for n, v in ((predictor, x), (by, shade)) if n
            }
            rows.append(share @ fit.design.matrix(values, len(others)))
            covering = (k for k in fit.knockouts if k.term and k.covers(values, len(others)).all())
            knocked.append(next((np.inf if k.always else -np.inf for k in covering), 0))
        contrasts = np.array(rows)
        wald = Wald.of(fit, contrasts, np.where(knocked, knocked, fit.estimates(contrasts)))
        y, low, high = (logistic(v) if fit.binary else v for v in (wald.estimate, *wald.interval))
        label = names[style] if names else f"{shade:.4g}"
        if by or not levels:
            series.append(
                Series("line", xs, y, label, style, interval=None if levels else (low, high))
            )
        if levels:
            series.append(Series("points", xs, y, label, style, interval=(low, high)))
    counting = model.sample.variables.counting()
    y_axis = Axis(f"probability of {counting}", limits=(0, 1)) if fit.binary else Axis(counting)
    random = ", and random effects at 0" if fit.random else ""
    notes = [f"With 95% intervals; other predictors at their average{random}."]
    title = f"Predicted effect of {predictor}{f' by {by}' if by else ''}"
    return Chart(
        title, Axis(predictor, levels), y_axis, series, by or "", dodge=bool(levels), notes=notes
    )


def _observed_and_expected(model: Model, data: pd.DataFrame) -> tuple[Floats, Floats]:
    if not isinstance(model, Model) or (model.sample.classes and model.sample.application is None):
        raise UserError("This figure needs a model of one binary or continuous response.")
    tokens = model.tokens_in(data)
    return tokens.values, np.asarray(model.predict(tokens.frame))


def _binned(expected: Floats) -> Ints:
    """Each distinct prediction or, if they are many, bins of about equal size."""
    expected = expected.round(10)
    if len(edges := np.unique(expected)) > 2 * BINS:
        edges = np.unique(np.quantile(expected, np.arange(1, BINS + 1) / BINS))
    return np.unique(np.searchsorted(edges, expected), return_inverse=True)[1]


def plot_observed(model: Model, data: pd.DataFrame) -> Chart:
    """Observed against predicted. A binary response is averaged over similar predictions."""
    observed, expected = _observed_and_expected(model, data)
    title = f"Observed against predicted {model.sample.variables.counting()}"
    x = Axis("predicted")
    y = Axis("observed")
    if not model.sample.classes:
        return Chart(
            title, x, y, [Series("points", expected, observed)], diagonal=True, private=True
        )
    group = _binned(expected)
    tokens, rate, interval = with_interval(group, observed, False)
    series = Series("points", mean_by(group, expected), rate, tokens=tokens, interval=interval)
    notes = ["Tokens with similar predictions are pooled; bars are 95% intervals."]
    return Chart(title, x, y, [series], diagonal=True, notes=notes)


def plot_residuals(model: Model, data: pd.DataFrame) -> Chart:
    """Observed minus predicted, against predicted; for a binary response, in bins."""
    observed, expected = _observed_and_expected(model, data)
    title = f"Residuals of {model.sample.variables.counting()}"
    x = Axis("predicted")
    y = Axis("observed minus predicted", reference=0)
    if not model.sample.classes:
        return Chart(title, x, y, [Series("points", expected, observed - expected)], private=True)
    group = _binned(expected)
    tokens = sum_by(group, None, 0)
    at, gap = mean_by(group, expected), mean_by(group, observed - expected)
    reach = Z * np.sqrt(sum_by(group, expected * (1 - expected), 0)) / tokens
    series = Series("points", at, gap, tokens=tokens, interval=(gap - reach, gap + reach))
    notes = ["Tokens with similar predictions are pooled; 19 bars in 20 should cross 0."]
    return Chart(title, x, y, [series], notes=notes)
