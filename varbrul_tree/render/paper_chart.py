"""A chart drawn with matplotlib."""

import math
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from varbrul_tree.base import BLACK, Chart, Series, printable
from varbrul_tree.render.picture import COLOURS, DASHES, MARKERS, name_keys

POINT_AREA = 28
MANY_POINTS = 300
HATCHES = ("", "///", "...", "\\\\\\", "xx", "--", "oo")
"""They tell bands apart in greyscale."""


def _look(style: int) -> tuple[str, str, Any]:
    if style == BLACK:
        return "black", "x", "-"
    return COLOURS[style % len(COLOURS)], MARKERS[style % len(MARKERS)], DASHES[style % len(DASHES)]


def _fill(text: str, width: float) -> str:
    return textwrap.fill(printable(text), int(width), break_on_hyphens=False)


def draw_chart(chart: Chart, canvas: Canvas) -> None:
    down = math.ceil(len(chart.panels) / chart.across)
    width = max(5.2 if chart.across == 1 else 2.9, 0.2 * len(chart.x.levels)) * chart.across
    row = 0.22 * (1 + 0.5 * chart.dodge)
    height = (
        max(1.2, row * len(chart.y.levels) + 0.5) if chart.horizontal else 3.4 if down == 1 else 2.3
    )
    names = [printable(level) for level in chart.x.levels]
    upright = max(map(len, names), default=0) * 0.08 * len(names) > width / chart.across
    extra_width = 0.075 * (
        max(map(len, chart.y.levels), default=0) + max(map(len, chart.keys()), default=-6) + 12
    )
    canvas.set_size_inches(
        width + extra_width, height * down + 0.9 + upright * 0.07 * max(map(len, names), default=0)
    )
    canvas.set_layout_engine("constrained")
    grid = canvas.subplots(down, chart.across, sharex=True, sharey=True, squeeze=False)
    for unused in grid.flat[len(chart.panels) :]:
        unused.set_visible(False)
    for number, (axes, title) in enumerate(zip(grid.flat, chart.panels, strict=False)):
        axes.set_title(_fill(title, 11 * width / chart.across), fontsize=9)
        _frame(chart, axes, names, upright)
        for series in chart.series:
            if series.panel == number:
                _draw_series(chart, series, axes)
    for axes in grid[-1]:
        axes.set_xlabel(_fill(chart.x.label, 13 * width / chart.across))
    for axes in grid[:, 0] if not chart.horizontal else ():
        axes.set_ylabel(_fill(chart.y.label, 13 * height))
    canvas.suptitle(_fill(chart.title, 11 * width), fontsize=10.5)
    if chart.notes:
        canvas.supxlabel(_fill(" ".join(chart.notes), 16 * width), fontsize=7.5, color="#444444")
    if keys := chart.keys():
        handles = [_key(chart, label, style) for label, style in keys.items()]
        legend = canvas.legend(
            handles,
            ["-"] * len(keys),
            title=printable(chart.legend),
            loc="outside right center",
            frameon=False,
            ncols=1 + len(keys) // 17,
        )
        name_keys(legend, keys)


def _key(chart: Chart, label: str, style: int) -> Line2D | Patch:
    colour, marker, dashes = _look(style)
    if chart.stacked:
        return Patch(facecolor=colour, hatch=HATCHES[style % len(HATCHES)], edgecolor="white")
    kinds = {series.kind for series in chart.series if series.label == label}
    marker = marker if kinds - {"line"} else ""
    return Line2D([], [], color=colour, marker=marker, linestyle=dashes if "line" in kinds else "")


def _frame(chart: Chart, axes: Axes, names: list[str], upright: bool) -> None:
    axes.set_xlim(chart.span(along_x=True))
    axes.set_ylim(chart.span(along_x=False))
    axes.xaxis.set_inverted(chart.x.reversed)
    axes.yaxis.set_inverted(chart.horizontal or chart.y.reversed)
    if names:
        axes.set_xticks(range(len(names)), names, rotation=90 * upright)
    if chart.y.levels:
        axes.set_yticks(range(len(chart.y.levels)), [printable(level) for level in chart.y.levels])
    axes.grid(axis="x" if chart.horizontal else "y", color="#e8e8e8", linewidth=0.6)
    axes.set_axisbelow(True)
    if chart.diagonal:
        start = float(np.mean(axes.get_xlim()))
        axes.axline((start, start), slope=1, color="#666666", linestyle=":", linewidth=1)
    for reference, draw in ((chart.x.reference, axes.axvline), (chart.y.reference, axes.axhline)):
        if reference is not None:
            draw(reference, color="#666666", linestyle=":", linewidth=1)


def _draw_series(chart: Chart, series: Series, axes: Axes) -> None:
    colour, marker, dashes = _look(series.style)
    x = series.x
    y = series.y
    if chart.dodge and len(styles := sorted({each.style for each in chart.series})) > 1:
        shift = (styles.index(series.style) - (len(styles) - 1) / 2) * min(0.22, 0.7 / len(styles))
        x, y = (x, y + shift) if chart.horizontal else (x + shift, y)
    if series.kind == "bars" and chart.horizontal:
        hatch = HATCHES[series.style % len(HATCHES)] if chart.stacked else ""
        axes.barh(y, x, 0.7, chart.base(series), color=colour, hatch=hatch, edgecolor="white")
    elif series.kind == "bars":
        width = np.diff(x).min() if len(x) > 1 else 0.01
        axes.bar(x, y, width, color=colour, edgecolor="white", linewidth=0.4)
    elif series.kind == "text":
        halo = [withStroke(linewidth=2.5, foreground="white")]
        for *place, text in zip(x, y, series.texts, strict=True):
            axes.annotate(
                printable(text),
                tuple(place),
                ha="center",
                va="center",
                weight="bold",
                path_effects=halo,
                zorder=4,
            )
    elif series.kind == "line":
        axes.plot(x, y, color=colour, linestyle=dashes, linewidth=1.4)
        if series.interval:
            axes.fill_between(x, *series.interval, color=colour, alpha=0.15, linewidth=0)
    else:
        if series.interval:
            draw, at = (axes.hlines, y) if chart.horizontal else (axes.vlines, x)
            draw(at, *series.interval, color=colour, linewidth=1.2)
        many = sum(len(each.x) for each in chart.series if each.kind == "points") > MANY_POINTS
        area = np.full(len(x), POINT_AREA / (3 if many else 1))
        if chart.size and series.tokens is not None:
            typical = np.mean(
                np.concatenate([s.tokens for s in chart.series if s.tokens is not None])
            )
            area = (area * 2 * chart.size * series.tokens / typical).clip(6, 2500)
        alpha = 0.4 if many else 0.75 if chart.size else 1
        axes.scatter(
            x,
            y,
            area,
            colour,
            marker=marker,
            alpha=alpha,
            linewidths=series.style == BLACK,
            zorder=3,
            rasterized=len(x) > 5000,
        )
