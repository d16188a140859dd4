"""Where a vowel chart's labels go. Merging vowels have one mean, and both must stay legible."""

from collections.abc import Sequence

import numpy as np

from varbrul_tree.base import Chart, Floats

LETTER = np.array([0.1, 0.15])
"""A bold capital's width and a line's height, in inches; and next, a marker's."""
MARKER = np.array([0.08, 0.08])
LINES_AWAY = (0, -1, 1, -2, 2, -3, 3)
"""The places that are tried, in turn. F1 runs downwards, so -1 is above."""


def _panel_inches(chart: Chart) -> Floats:
    """Roughly, as it is drawn for print."""
    width = 4.6 if chart.across == 1 else 2.5
    height = 3.2 if len(chart.panels) <= chart.across else 2.0
    return np.array([width, height])


def label_places(chart: Chart, means: Floats, texts: Sequence[str], beside: bool) -> Floats:
    """For each mean of a panel, the nearest place on its vertical that is inside the chart and
    free. `beside` keeps the labels off the means, where markers stand."""
    spans = np.array([chart.span(along_x=True), chart.span(along_x=False)])
    low = spans[:, 0]
    inches = _panel_inches(chart)
    per_inch = (spans[:, 1] - low) / inches
    anchors = (means - low) / per_inch
    taken = [(anchor, MARKER) for anchor in anchors if beside]
    places = np.empty_like(anchors)
    # From the top down, so that two labels stand in the order of their vowels.
    for i in np.argsort(anchors[:, 1], kind="stable"):
        size = LETTER * [len(texts[i]), 1]
        tried = [anchors[i] + [0, lines * LETTER[1]] for lines in LINES_AWAY[beside:]]
        inside = [np.clip(place, size / 2, inches - size / 2) for place in tried]
        places[i] = min(inside, key=lambda place: _clashes(place, size, taken))
        taken.append((places[i], size))
    return np.asarray(low + places * per_inch)


def _clashes(place: Floats, size: Floats, taken: list[tuple[Floats, Floats]]) -> int:
    return sum(bool((abs(place - at) < 0.99 * (size + other) / 2).all()) for at, other in taken)
