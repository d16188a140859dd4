"""What any model predicts across one predictor, or two, as a figure."""

from collections.abc import Mapping, Sequence

import numpy as np

from varbrul_tree.base import Axis, Column, Floats, Series
from varbrul_tree.data import Sample
from varbrul_tree.results import Plot

QUANTILES_OF_LINES = (0.1, 0.5, 0.9)
"""The values at which a second predictor is held, if it is a number."""
SECOND_PREDICTOR = Column(
    "A second predictor, to show an interaction.",
    "With a line for each level of which other?",
    other_than=["predictor"],
)


def prediction_plot(
    title: str,
    sample: Sample,
    x: Axis,
    xs: Floats,
    by: str | None,
    lines: Sequence[str],
    predicted: Mapping[str, Sequence[Floats]],
    notes: Sequence[str],
) -> Plot:
    """`predicted` has each variant's estimates (or the only ones, under ""), and perhaps their
    lows and highs. Each runs through the `xs` for one of the `lines` after another."""
    series = []
    for place, (variant, figures) in enumerate(predicted.items()):
        for line, name in enumerate(lines):
            y, *ends = np.reshape(figures, (len(figures), len(lines), -1))[:, line]
            interval = (ends[0], ends[1]) if ends else None
            # Variants take the colours, so the second predictor then takes panels.
            label, style, panel = (variant, place, line) if variant else (name, line, 0)
            if by or not x.levels:
                band = None if x.levels else interval
                series.append(Series("line", xs, y, label, style, interval=band, panel=panel))
            if x.levels:
                series.append(Series("points", xs, y, label, style, interval=interval, panel=panel))
    counting = sample.variables.counting()
    y_axis = Axis(f"probability of {counting}", limits=(0, 1)) if sample.classes else Axis(counting)
    has_variants = "" not in predicted
    panels = [f"{by} = {name}" for name in lines] if by and has_variants else [""]
    return Plot(
        title,
        x,
        y_axis,
        series,
        counting if has_variants else by or "",
        panels,
        min(len(panels), 3),
        dodge=bool(x.levels),
        notes=notes,
    ).turned_if_crowded()
