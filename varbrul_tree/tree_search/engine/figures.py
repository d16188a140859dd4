"""Figures of a search."""

from collections.abc import Mapping

import numpy as np

from varbrul_tree.base import BLACK, Axis, Floats, Series
from varbrul_tree.data import Sample
from varbrul_tree.results import Plot, bar_chart


def plot_losses(losses: Mapping[str, float]) -> Plot:
    largest = max(losses.values())
    relative = {name: loss / largest for name, loss in losses.items() if loss > 0}
    return bar_chart("Permutation loss, relative to the largest", relative)


def plot_scores(all_scores: Mapping[str, Floats], sample: Sample) -> Plot:
    """A histogram for each set of tokens that the trees were scored on."""
    every = [scores[np.isfinite(scores)] for scores in all_scores.values()]
    low = min(map(np.min, every))
    high = max(map(np.max, every))
    edges = np.linspace(low - 0.005, high + 0.005, 31)
    series = []
    for panel, scores in enumerate(every):
        counts = np.histogram(scores, edges)[0] * 1.0
        middles = (edges[1:] + edges[:-1]) / 2
        series.append(Series("bars", middles, np.where(counts, counts, np.nan), panel=panel))
        median = np.full(2, np.median(scores)), np.array([0, 1.05 * counts.max()])
        series.append(Series("line", *median, "median", BLACK, panel=panel))
    title = f"Scores of all {len(every[0]):,} trees for {sample.variables.counting()}"
    return Plot(
        title, Axis(sample.outcome.score_name), Axis("trees"), series, panels=list(all_scores)
    )
