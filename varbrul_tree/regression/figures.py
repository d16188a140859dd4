"""Figures of a regression's fixed and random effects."""

from itertools import compress

import numpy as np

from varbrul_tree.base import Axis, Series, listed, logistic, require
from varbrul_tree.data import Ordinal
from varbrul_tree.regression.display import Layout, weight_heading
from varbrul_tree.regression.effects import applying, effect_labels
from varbrul_tree.regression.marginal import held_alike, marginal
from varbrul_tree.regression.terms import Basis
from varbrul_tree.results import Plot

MOST_NAMED = 120
MOST_LEVELS_NAMED = 45
"""More do not fit a page."""
MOST_BARS = 300
POINTS_OF_A_CURVE = 60


def plot_effects(layout: Layout, as_weights: bool) -> Plot:
    """Factor weights, or log-odds or coefficients, with 95% intervals."""
    labels = []
    figures = []
    lacking = []
    for found in layout.effects().values():
        estimates = found.on_weight_scale if as_weights else found.estimates
        for i in found.ranking():
            label = f"{found.name}: {found.labels[i]}"
            if estimates and np.isfinite(estimates.estimate[i]):
                labels.append(label)
                ends = (end[i] for end in estimates.interval())
                figures.append([estimates.estimate[i], *ends, found.tokens[i]])
            else:
                lacking.append(label)
    require(
        0 < len(labels) <= 3 * MOST_NAMED,
        f"The model must have from 1 to {3 * MOST_NAMED} effects that can be drawn.",
    )
    *scale, tokens = np.transpose(figures)
    estimate, low, high = map(logistic, scale) if as_weights else scale
    x = Axis(layout.fit.family.scale, reference=0)
    if as_weights:
        x = Axis(weight_heading(layout.display), limits=(0, 1), reference=0.5)
    places = np.arange(len(labels)) * 1.0
    series = Series("points", estimate, places, tokens=tokens, interval=(low, high))
    notes = ["Bars are 95% intervals."]
    if lacking:
        notes.append(f"Not drawn: {listed(lacking)}.")
    title = f"Effects on {layout.sample.variables.counting()}"
    return Plot(title, x, Axis("level", labels), [series], notes=notes)


def plot_modes(layout: Layout, group: str) -> Plot:
    """Each speaker's or word's own intercept with its interval, from the highest down."""
    parts = {
        variant: part.group_effects(next(e for e in part.random() if e.group == group))
        for variant, part in layout.parts().items()
    }
    first = next(iter(parts.values()))
    order = first.ranking()
    places = np.arange(len(order)) * 1.0
    tokens = first.tokens[order]
    names = [first.labels[i] for i in order]
    is_named = len(order) <= MOST_LEVELS_NAMED
    series = []
    for panel, found in enumerate(parts.values()):
        modes = found.estimates.estimate[order]
        low, high = (end[order] for end in found.estimates.interval())
        interval = (low, high) if np.isfinite(low).any() and len(order) <= MOST_BARS else None
        x, y = (modes, places) if is_named else (places + 1, modes)
        texts = () if is_named else names
        series.append(
            Series("points", x, y, tokens=tokens, interval=interval, panel=panel, texts=texts)
        )
    title = f"Random intercepts of {group}, for {layout.counting()}"
    value = Axis(layout.fit.family.scale, reference=0)
    axes = Axis(f"{group}, by rank"), value
    if is_named:
        axes = value, Axis(group, names)
    notes = ["Bars are 95% intervals, given the rest of the model."] if series[0].interval else []
    return Plot(title, *axes, series, panels=[*parts], across=min(len(parts), 4), notes=notes)


def plot_curve(layout: Layout, curve: Basis) -> Plot:
    """With a band; for several variants, one for each."""
    fit = layout.fit
    xs = curve.grid(np.zeros(0), POINTS_OF_A_CURVE)
    found = marginal(fit, layout.statistics.means, {curve.key: xs}, as_shares=True)
    series = [
        Series("line", xs, middle, variant, style, interval=(low, high))
        for style, (variant, (middle, low, high)) in enumerate(found.on_response_scale().items())
    ]
    y = Axis(layout.counting())
    if layout.sample.classes:
        y = Axis(f"probability of {layout.counting()}", limits=(0, 1))
    notes = [f"With a 95% band. {held_alike(fit)}"]
    legend = layout.counting() if fit.family.variants else ""
    return Plot(f"The curve of {curve.column}", Axis(curve.column), y, series, legend, notes=notes)


def plot_shares(layout: Layout) -> Plot:
    """For each level, a bar with a band for each variant."""
    fit = layout.fit
    labels: list[str] = []
    columns = []
    for term, margin in zip(fit.terms, layout.statistics.margins, strict=False):
        if term.order == 1 and term.is_categorical and margin.predicted is not None:
            shown = applying(term) & (margin.tokens > 0)
            labels += [f"{term.name}: {level}" for level in compress(effect_labels(term), shown)]
            columns.append(margin.predicted[:, shown])
    require(0 < len(labels) <= MOST_NAMED, f"The model must have from 1 to {MOST_NAMED} levels.")
    places = np.arange(len(labels)) * 1.0
    series = [
        Series("bars", share, places, variant, style)
        for style, (variant, share) in enumerate(
            zip(fit.family.variants, np.hstack(columns), strict=True)
        )
    ]
    return Plot(
        f"Predicted shares of {layout.counting()}",
        Axis("predicted share", limits=(0, 1)),
        Axis("level", labels),
        series,
        layout.counting(),
        stacked=True,
        ordered=isinstance(layout.sample.outcome, Ordinal),
        notes=["Each bar is what all the tokens would have if they had that level."],
    )
