"""Distances between groups as a dendrogram and as a map."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy

from varbrul_tree.base import Axis, Floats, Series
from varbrul_tree.render import Line, Window
from varbrul_tree.results import Display, Plot


class Dendrogram(Plot):
    def lines(self, display: Display, window: Window) -> list[Line]:
        """As text, a branch needs a line of its own between two names."""
        names = [text for name in self.y.levels for text in (name, ".")][:-1]
        series = [replace(each, y=2 * each.y) for each in self.series]
        return Plot.lines(
            replace(self, y=Axis(self.y.label, names), series=series), display, window
        )


def plot_dendrogram(pairs: Floats, names: Sequence[str], by: str, what: str) -> Plot:
    hierarchy = scipy.cluster.hierarchy
    tree = hierarchy.dendrogram(hierarchy.linkage(pairs, "average"), no_plot=True)
    # scipy puts the leaves at 5, 15, 25 ...
    series = [
        Series("line", np.array(heights), (np.array(places) - 5) / 10)
        for heights, places in zip(tree["dcoord"], tree["icoord"], strict=True)
    ]
    series.append(Series("points", np.zeros(len(names)), np.arange(len(names)) * 1.0))
    return Dendrogram(
        f"Dendrogram of the grammars, by {by}",
        Axis(what),
        Axis(by, [names[leaf] for leaf in tree["leaves"] or ()]),
        series,
        notes=["Groups join at their average distance. Random groups would form clusters too."],
    )


def plot_map(pairs: Floats, names: Sequence[str], by: str, what: str) -> Plot:
    """By classical multidimensional scaling, as R's cmdscale."""
    centring = np.eye(len(names)) - 1 / len(names)
    inner = -centring @ scipy.spatial.distance.squareform(pairs**2) @ centring / 2
    values, vectors = (each[..., ::-1] for each in scipy.linalg.eigh(inner))
    places = (vectors[:, :2] * np.sqrt(values[:2].clip(0))).round(7)
    x, y = (places * np.where(places[0] > 0, -1, 1)).T  # either sign is right; this one repeats
    shown = values[:2].clip(0).sum() / np.abs(values).sum() if pairs.any() else 1
    reach = 1.25 * float(np.abs(places).max()) or 1.0
    return Plot(
        f"Map of the grammars, by {by}",
        Axis("dimension 1", limits=(-reach, reach)),
        Axis("dimension 2", limits=(-reach, reach)),
        [Series("points", x, y), Series("text", x, y + reach / 10, texts=list(names))],
        notes=[f"Multidimensional scaling of the {what}; two dimensions show {shown:.0%} of it."],
    )
