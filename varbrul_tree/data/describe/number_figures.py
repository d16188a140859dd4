"""Figures of how a measurement is distributed: histograms, box plots and Q-Q plots."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import (
    BLACK,
    Axis,
    Cell,
    Column,
    Floats,
    Number,
    Series,
    Table,
    left_out,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.describe.figures import (
    COLOUR,
    MOST_COLOURS,
    MOST_ON_AN_AXIS,
    MOST_PANELS,
    groups_of,
)
from varbrul_tree.results import Plot

MOST_BARS = 200
MOST_QUANTILES = 2000
WHISKER = 1.5
MEASUREMENT = Column("A column of numbers.", "Of which measurement?", numeric=True)
PANELS = Column("Each level gets a panel.", "In panels by which factor?", other_than=["column"])


def _measured(data: pd.DataFrame, column: str) -> tuple[pd.DataFrame, Floats, list[str]]:
    """The tokens that have a number, their numbers, and a note on the others."""
    values = columns.as_numbers(columns.column(data, column))
    known = ~np.isnan(values)
    require(known.any(), f"No token has a value of {column}.")
    require(
        np.abs(values[known]).max() < 1e100,
        f"{column} holds numbers too large to draw; take their logarithm.",
    )
    return data[known], values[known], left_out(int((~known).sum()), column)


def _by(*factors: str | None) -> str:
    named = " and ".join(filter(None, factors))
    return f" by {named}" if named else ""


def _headings(by: str | None, levels: Sequence[str]) -> list[str]:
    return [f"{by} = {level}" if by else "" for level in levels]


@public(
    column=MEASUREMENT,
    by=PANELS,
    bar_width=Number(
        "The range of values that one bar counts, in the measurement's own units.",
        "How wide is a bar?",
        enter="a round number that suits the tokens",
        above=1e-100,
        below=1e100,
    ),
)
def plot_histogram(
    data: pd.DataFrame, column: str, by: str | None = None, bar_width: float | None = None
) -> Plot:
    """How many tokens have each range of a measurement.

    Example:
        >>> vt.plot_histogram(vt.example("interviews"), "duration", by="style")
    """
    data, values, notes = _measured(data, column)
    group, levels = groups_of(data, by, MOST_PANELS)
    is_whole = not (values % 1).any()
    width = bar_width or _round_width(values, len(levels), is_whole)
    require(
        np.ptp(values) / width < MOST_BARS and np.abs(values).max() / width < 1e15,
        f"That would be over {MOST_BARS} bars; make them wider.",
    )
    # A bar for one whole number stands over it, not beside it.
    offset = 0.5 if is_whole and width == 1 else 0
    bars = np.floor((values / width + offset).round(9)).astype(np.int64)
    edges = (np.arange(bars.min(), bars.max() + 2) - offset) * width
    series = []
    rows: list[list[Cell]] = []
    for panel, level in enumerate(levels):
        counts = np.bincount(bars[group == panel] - bars.min(), minlength=len(edges) - 1)
        series.append(
            Series("bars", edges[:-1] + width / 2, counts * 1.0, panel=panel, width=width)
        )
        each = zip(edges[:-1].tolist(), edges[1:].tolist(), counts.tolist(), strict=True)
        rows += [[level, *row] if by else [*row] for row in each]
    headings = [*filter(None, [by]), "bar start", "bar end", "tokens"]
    edge = "" if offset else ", from its left edge to just under its right"
    return Plot(
        f"Histogram of {column}{_by(by)}",
        Axis(column),
        Axis("tokens"),
        series,
        panels=_headings(by, levels),
        across=1 if len(levels) < 4 else 3,
        notes=[f"Each bar counts a range of {width:.10g}{edge}.", *notes],
        tabulated=Table("", headings, rows),
    )


def _round_width(values: Floats, groups: int, is_whole: bool) -> float:
    """Near that of the Rice rule, which takes twice the cube root of the tokens for the bars."""
    bars = min(2 * (len(values) / groups) ** (1 / 3), 50)
    rough = max(np.ptp(values) / bars, 1e-9 * np.abs(values).max(), is_whole)
    widths = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    return float(widths[np.abs(np.log(widths / rough)).argmin()])


@public(
    column=MEASUREMENT,
    by=replace(PANELS, help="Each level gets a box.", question="By which factor?"),
    colour=replace(COLOUR, other_than=["column", "by"]),
)
def plot_boxes(
    data: pd.DataFrame, column: str, by: str | None = None, colour: str | None = None
) -> Plot:
    """Box plots of a measurement: its median, quartiles and outlying tokens at each level.

    Example:
        >>> vt.plot_boxes(vt.example("interviews"), "duration", "following", "style")
    """
    data, values, notes = _measured(data, column)
    level, levels = groups_of(data, by, MOST_ON_AN_AXIS)
    shade, shades = groups_of(data, colour, MOST_COLOURS)
    levels = levels if by else ["all"]
    series = []
    rows: list[list[Cell]] = []
    for style, label in enumerate(shades):
        own = shade == style
        boxes = []
        outliers = []
        for place in np.unique(level[own]):
            held = values[own & (level == place)]
            five, beyond = _box(held)
            boxes.append([place, *five])
            outliers.append([beyond, np.full(len(beyond), place)])
            names = [levels[place], *([label] if colour else [])]
            rows.append([*names, len(held), *five, len(beyond)])
        places, low, first, median, third, high = np.transpose(boxes)
        box = Series("boxes", median, places, label, style, quartiles=(first, third))
        x, y = np.hstack(outliers)
        series += [replace(box, interval=(low, high)), Series("points", x, y, label, style)]
    headings = [by or "level", *filter(None, [colour]), "tokens", "low whisker", "1st quartile"]
    headings += ["median", "3rd quartile", "high whisker", "outliers"]
    reading = (
        "Boxes show the median and quartiles of the tokens. Whiskers reach the furthest token "
        f"within {WHISKER} box lengths, and points are tokens beyond that."
    )
    return Plot(
        f"{column}{_by(by, colour)}",
        Axis(column),
        Axis(by or "", levels, tokens=np.bincount(level).tolist()),
        series,
        colour or "",
        dodge=True,
        notes=[reading, *notes],
        tabulated=Table("", headings, rows, labels=2 if colour else 1),
    )


def _box(values: Floats) -> tuple[list[float], Floats]:
    """Tukey's five numbers, from whisker to whisker, and the values beyond them."""
    first, median, third = np.percentile(values, [25, 50, 75]).tolist()
    reach = WHISKER * (third - first) * (1 + 1e-12)
    is_near = (values >= first - reach) & (values <= third + reach)
    low = float(values[is_near].min(initial=first))
    high = float(values[is_near].max(initial=third))
    return [low, first, median, third, high], values[~is_near]


@public(column=MEASUREMENT, by=PANELS)
def plot_qq(data: pd.DataFrame, column: str, by: str | None = None) -> Plot:
    """A Q-Q plot: a measurement's sorted values against those of a normal distribution.

    Example:
        >>> vt.plot_qq(vt.example("interviews"), "duration")
    """
    data, values, notes = _measured(data, column)
    group, levels = groups_of(data, by, MOST_PANELS)
    samples = {name: pd.Series(values[group == i]) for i, name in enumerate(_headings(by, levels))}
    return qq_plot(f"Q-Q plot of {column}{_by(by)}", column, samples, notes)


def qq_plot(
    title: str,
    measure: str,
    samples: Mapping[str, "pd.Series[float]"],
    notes: Sequence[str],
    named: bool = False,
) -> Plot:
    """As R's qqnorm and qqline, with a panel for each sample. Unless their index has the values
    `named`, they are single tokens."""
    series = []
    for panel, sample in enumerate(samples.values()):
        ordered = sample.sort_values(kind="stable")
        count = len(ordered)
        a = 3 / 8 if count <= 10 else 1 / 2
        normal = scipy.special.ndtri((np.arange(1, count + 1) - a) / (count + 1 - 2 * a))
        kept = np.arange(count)
        if count > MOST_QUANTILES:  # evenly along the axis, which keeps all of the tails
            kept = np.unique(
                normal.searchsorted(np.linspace(normal[0], normal[-1], MOST_QUANTILES))
            )
        names = ordered.index[kept].tolist() if named else ()
        values = ordered.to_numpy()
        first, third = np.percentile(values, [25, 75])
        slope = (third - first) / (2 * scipy.special.ndtri(0.75))
        line = (first + third) / 2 + slope * normal[[0, -1]]
        series.append(Series("line", normal[[0, -1]], line, style=BLACK, panel=panel))
        series.append(Series("points", normal[kept], values[kept], panel=panel, texts=names))
    said = ["Normally distributed values lie near the line, which runs through the quartiles."]
    if max(map(len, samples.values())) > MOST_QUANTILES:
        said.append("Where points would cover each other, only some are drawn.")
    return Plot(
        title,
        Axis("normal quantile"),
        Axis(measure),
        series,
        panels=[*samples],
        across=min(len(samples), 3),
        notes=[*said, *notes],
        private=not named,
    )
