"""All the groups' effects in one figure."""

from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from varbrul_tree.base import Axis, Series, counted, listed, logistic, require
from varbrul_tree.evaluation.group_tables import SideBySide
from varbrul_tree.regression import weight_heading
from varbrul_tree.results import Plot

MOST_PANELS_ACROSS = 4
_ESTIMATE = ["estimate", "low", "high"]


def plot_weights(shown: SideBySide) -> Plot:
    """Factor weights; or log-odds or coefficients, for a model that has none."""
    as_weights = shown.has_weights and any(term.is_categorical for term, _ in shown.effects)
    every = _effects(shown, as_weights)
    known = np.isfinite(every["estimate"])
    require(known.any(), "No group has an effect that can be drawn.")
    points = every[known]
    x = Axis(shown.scale, reference=0)
    if as_weights:
        x = Axis(weight_heading(shown.display), limits=(0, 1), reference=0.5)
        points = points.assign(**{n: logistic(points[n].to_numpy()) for n in _ESTIMATE})
    notes = [] if shown.is_turned else ["Bars are 95% intervals."]
    if lacking := int((~known).sum()):
        notes.append(f"Not drawn: {counted(lacking, 'effect')} knocked out or not unique.")
    if numbers := [t.name for t, _ in shown.effects if as_weights and not t.is_categorical]:
        notes.append(f"There are no weights for {listed(numbers)}.")

    # Few groups are told apart by their marks. Many are named down the side instead.
    row, mark, panel = (
        ("group", "level", "part") if shown.is_turned else ("level", "group", "variant")
    )
    rows = list(shown.models) if shown.is_turned else list(points["level"].unique())
    marks = list(points["level"].unique()) if shown.is_turned else list(shown.models)
    panels = list(points[panel].unique())
    series = [
        Series(
            "points",
            each["estimate"].to_numpy(),
            pd.Index(rows).get_indexer(pd.Index(each[row])) * 1.0,
            str(label),
            marks.index(label),
            tokens=each["tokens"].to_numpy(),
            interval=None if shown.is_turned else (each["low"].to_numpy(), each["high"].to_numpy()),
            panel=panels.index(within),
        )
        for (label, within), each in points.groupby([mark, panel], sort=False)
    ]
    return Plot(
        f"Effects on {shown.sample.variables.counting()}, by {shown.by}",
        x,
        Axis(shown.by if shown.is_turned else "level", rows),
        sorted(series, key=lambda each: each.style),
        "level" if shown.is_turned else shown.by,
        panels,
        min(len(panels), MOST_PANELS_ACROSS),
        dodge=not shown.is_turned,
        notes=notes,
    )


def _effects(shown: SideBySide, as_weights: bool) -> pd.DataFrame:
    """A row for each group's effect of each level."""
    rows = []
    for (term, variant), each in shown.effects.items():
        part = f"{term.name}, for {variant}" if variant else term.name
        for level in shown.levels(term, variant):
            for group, found in each.items():
                estimates = found.on_weight_scale if as_weights else found.estimates
                if estimates and level in found.labels:
                    i = found.labels.index(level)
                    numbers = estimates.estimate, *estimates.interval(), found.tokens
                    label = f"{term.name}: {level}"
                    rows.append([group, label, variant, part, *(values[i] for values in numbers)])
    columns = ["group", "level", "variant", "part", *_ESTIMATE, "tokens"]
    return pd.DataFrame(rows, columns=columns).astype({"estimate": float})


def plot_curves(shown: SideBySide, column: str) -> Plot:
    """Each group's curve, over its own values; for several variants, a panel for each."""
    curves = {
        group: cast(Plot, figure())
        for group, model in shown.models.items()
        if (figure := model.figures(shown.display).get(f"curve of {column}"))
    }
    require(curves, f"No group has a curve of {column}.")
    panels = list(dict.fromkeys(line.label for plot in curves.values() for line in plot.series))
    series = [
        replace(
            line,
            label=group,
            style=style,
            panel=panels.index(line.label),
            interval=None if shown.is_turned else line.interval,
        )
        for style, (group, plot) in enumerate(curves.items())
        for line in plot.series
    ]
    first = next(iter(curves.values()))
    return replace(
        first,
        title=f"The curve of {column}, by {shown.by}",
        series=series,
        legend=shown.by,
        panels=panels,
        across=min(len(panels), MOST_PANELS_ACROSS),
        notes=[] if shown.is_turned else first.notes,
    )
