"""Figures of a regression's fixed and random effects."""

import numpy as np

from varbrul_tree.base import Axis, Series, listed, logistic, require
from varbrul_tree.regression.display import Layout, weight_heading
from varbrul_tree.regression.effects import group_effects
from varbrul_tree.regression.random_effects import RandomEffect
from varbrul_tree.results import STANDARD, Plot

MOST_NAMED = 120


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


def plot_modes(layout: Layout, effect: RandomEffect) -> Plot:
    """Each speaker's or word's own intercept, from the highest down."""
    found = group_effects(layout.fit, layout.statistics, effect, STANDARD)
    order = found.ranking()
    modes = found.estimates.estimate[order]
    places = np.arange(len(order)) * 1.0
    tokens = found.tokens[order]
    title = f"Random intercepts of {effect.group}, for {layout.sample.variables.counting()}"
    value = Axis(layout.fit.family.scale, reference=0)
    if len(order) > MOST_NAMED:
        by_rank = Series("points", places + 1, modes, tokens=tokens)
        return Plot(title, Axis(f"{effect.group}, by rank"), value, [by_rank])
    names = Axis(effect.group, [found.labels[i] for i in order])
    return Plot(title, value, names, [Series("points", modes, places, tokens=tokens)])
