"""The vowel chart."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import (
    Axis,
    Column,
    Floats,
    Levels,
    Series,
    Share,
    Switch,
    left_out,
    listed,
    percentages,
    public,
    require,
)
from varbrul_tree.data import MOST_PANELS, columns, groups_of
from varbrul_tree.phonetics.labels import label_places
from varbrul_tree.phonetics.measured import FORMANTS, VOWEL, grouping, measurements
from varbrul_tree.results import Plot

MOST_VOWELS = 40
MOST_IN_TWO_COLUMNS = 6
"""So many panels fit the width of a page without being shrunk."""
FEWEST_FOR_AN_ELLIPSE = 4
ANGLES = np.linspace(0, 2 * np.pi, 61)


def ellipse(points: Floats, coverage: float) -> Floats:
    """The outline that holds this share of a normal distribution fitted to the points, as R's
    `car::dataEllipse` draws it."""
    radius = math.sqrt(2 * scipy.special.fdtri(2, len(points) - 1, coverage))
    variances, axes = np.linalg.eigh(np.cov(points.T))
    circle = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
    return np.asarray(points.mean(axis=0) + radius * (circle * np.sqrt(variances.clip(0))) @ axes.T)


@public(
    formants=replace(
        FORMANTS,
        help="Two columns: F1, which runs down the chart, and then F2, which runs to the left.",
        question="Which formants, F1 first?",
        most=2,
    ),
    vowel=VOWEL,
    levels=Levels("The vowel classes to draw.", "Which vowels?", of="vowel", enter="all"),
    by=Column(
        "Each level gets a panel. To part speakers by age, bin their years of birth first.",
        "Panels by which column?",
        other_than=["formants", "vowel"],
    ),
    coverage=Share(
        "The share of a vowel's tokens that its ellipse holds, if they are normally distributed. "
        "0 draws no ellipses.",
        "What share of the tokens should an ellipse hold?",
        above=-math.inf,
        low=0,
        below=1,
    ),
    tokens=Switch("Draw every token, and not only the means.", "Show each token too?"),
)
def plot_vowels(
    data: pd.DataFrame,
    formants: Sequence[str],
    vowel: str,
    levels: Sequence[str] = (),
    by: str | None = None,
    *,
    coverage: float = 0.68,
    tokens: bool = False,
) -> Plot:
    """The vowel chart: each vowel's mean, label and ellipse, with both axes reversed.

    Example:
        >>> data = vt.normalise(vt.example("vowels"), ["F1", "F2"], "speaker").data
        >>> vt.plot_vowels(data, ["F1_lobanov", "F2_lobanov"], "vowel", by="sex")
    """
    require(len(formants) == 2, "A vowel chart needs two formants, F1 first.")
    f1, f2 = formants
    values = measurements(data, [f2, f1])
    vowels = grouping(data, vowel)
    is_wanted = columns.has_level(data, vowel, levels) if levels else np.ones(len(data), bool)
    is_drawn = (vowels.notna() & values.notna().all(axis=1)).to_numpy() & is_wanted
    require(is_drawn.any(), f"No token of these vowels has both {f1} and {f2}.")
    values = values[is_drawn]
    vowels = vowels[is_drawn].cat.remove_unused_categories()
    names = vowels.cat.categories.tolist()
    require(len(names) <= MOST_VOWELS, f"Choose at most {MOST_VOWELS} of the levels of {vowel}.")
    panel_of, panels = groups_of(data[is_drawn], by, MOST_PANELS)

    series: list[Series] = []
    means: dict[int, list[Series]] = {panel: [] for panel in range(len(panels))}
    cells = values.groupby([vowels.cat.codes.to_numpy(), panel_of])
    for key, cell in cells:
        style, panel = np.array(key).tolist()
        points = cell.to_numpy()
        x, y = points.mean(axis=0, keepdims=True).T
        mean = Series("points", x, y, names[style], style, np.array([len(cell)]), panel=panel)
        means[panel].append(mean)
        series += _drawn(mean, points, coverage, tokens)

    notes = [*_notes(coverage, tokens, cells.size().min())]
    notes += left_out(int((is_wanted & ~is_drawn).sum()), f"{f1}, {f2} or {vowel}")
    chart = Plot(
        f"{listed(names) if levels and len(names) < 4 else 'Vowels'}{f' by {by}' if by else ''}",
        Axis(f2, reversed=True),
        Axis(f1, reversed=True),
        series,
        vowel,
        [f"{by} = {level}" for level in panels] if by else [""],
        _across(len(panels)),
        notes=notes,
        private=tokens,
    )
    labels = [_labels(chart, own, beside=not tokens) for own in means.values()]
    return replace(chart, series=[*series, *labels])


def _drawn(mean: Series, points: Floats, coverage: float, tokens: bool) -> Iterator[Series]:
    """One vowel in one panel. Among its tokens a marker would be lost, so the label is the mean."""
    yield replace(mean, x=points[:, 0], y=points[:, 1], tokens=None) if tokens else mean
    if coverage and len(points) >= FEWEST_FOR_AN_ELLIPSE:
        x, y = ellipse(points, coverage).T
        yield replace(mean, kind="line", x=x, y=y, tokens=None)


def _labels(chart: Plot, means: list[Series], beside: bool) -> Series:
    texts = [mean.label for mean in means]
    places = np.array([[mean.x[0], mean.y[0]] for mean in means])
    x, y = label_places(chart, places, texts, beside).T
    return Series("text", x, y, panel=means[0].panel, texts=texts)


def _across(panels: int) -> int:
    return min(panels, 2) if panels <= MOST_IN_TWO_COLUMNS else math.ceil(math.sqrt(panels * 0.7))


def _notes(coverage: float, tokens: bool, smallest: int) -> Iterator[str]:
    if tokens:
        yield "Points are tokens. Labels are at the means, unless moved to clear another."
    else:
        yield "Points are means of tokens."
    if coverage:
        yield f"Ellipses hold about {percentages([coverage])[0]} of a vowel's tokens."
    if coverage and smallest < FEWEST_FOR_AN_ELLIPSE:
        yield f"A vowel with under {FEWEST_FOR_AN_ELLIPSE} tokens has no ellipse."
