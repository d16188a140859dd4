"""A chart drawn with matplotlib."""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from varbrul_tree.base import BLACK, Chart, Floats, Series
from varbrul_tree.render.paper_ink import DASHES, EDGE, Ink
from varbrul_tree.render.paper_layout import TICK, Layout, shown
from varbrul_tree.render.paper_page import GAP, MARGIN, write
from varbrul_tree.render.paper_text import LABEL, SMALL, width_of, wrapped

POINT_AREA = 24
MANY_POINTS = 300
GUIDE: dict[str, Any] = {"color": "#555555", "linestyle": ":", "linewidth": 0.9}
BOLD = 1.15
"""How much wider bold text is."""


def draw_chart(chart: Chart, canvas: Canvas) -> None:
    _Drawing(chart).on(canvas)


class _Drawing:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self.layout = Layout(chart)
        self.styles = sorted({series.style for series in chart.series})
        self.step = 0.0
        """From one series to the next, along the categorical axis."""
        if chart.dodge and self.styles[1:]:
            self.step = 0.75 / max(len(self.styles), 2 if chart.horizontal else 4)

    def on(self, canvas: Canvas) -> None:
        layout = self.layout
        samples = [*map(self._sample, self.chart.keys())]
        layout.page.draw(canvas, layout.height, samples)
        for place, panel in enumerate(layout.panels):
            axes = self._frame(canvas, place)
            left, top = layout.corner(place)
            middle = left + layout.panel_width / 2
            write(canvas, middle, top - GAP / 3, layout.headings[panel], SMALL, va="bottom")
            for series in self.chart.series:
                if series.panel == panel:
                    self._series(axes, series)
        foot = layout.page.head + layout.grid_height
        middle = layout.left + layout.grid_width / 2
        write(canvas, middle, foot + layout.under + GAP / 2, layout.x_label, LABEL)
        middle = (layout.corner(0)[1] + foot) / 2
        write(canvas, MARGIN, middle, layout.y_label, LABEL, rotation=90, rotation_mode="anchor")

    def _frame(self, canvas: Canvas, place: int) -> Axes:
        chart = self.chart
        layout = self.layout
        left, top = layout.corner(place)
        box = np.array([left, -top - layout.panel_height, layout.panel_width, layout.panel_height])
        box = box / np.tile([layout.width, layout.height], 2) + [0, 1, 0, 0]
        axes = canvas.add_axes(tuple(box))
        is_lowest = place + layout.across >= len(layout.panels)
        for axis, is_named in ((axes.xaxis, is_lowest), (axes.yaxis, place % layout.across == 0)):
            ticks = layout.ticks(along_x=axis is axes.xaxis)
            axis.set_ticks([*ticks], [*ticks.values()] if is_named else [""] * len(ticks))
        axes.tick_params(labelsize=SMALL, length=72 * TICK * 0.4, pad=72 * TICK * 0.4)
        axes.tick_params("x", labelrotation=90 * layout.upright)
        axes.set_xlim(layout.limits(along_x=True))
        axes.set_ylim(layout.limits(along_x=False))
        axes.xaxis.set_inverted(chart.x.reversed)
        axes.yaxis.set_inverted(chart.horizontal or chart.y.reversed)
        axes.grid(axis="x" if chart.horizontal else "y", color="#e3e3e3", linewidth=0.6)
        if self.step:  # stripes show which marks belong to which level
            stripe = axes.axhspan if chart.horizontal else axes.axvspan
            for level in shown(chart.y if chart.horizontal else chart.x)[1::2]:
                stripe(level - 0.5, level + 0.5, color="#f3f3f3", linewidth=0, zorder=0)
        elif len(chart.y.levels) > 8 and all(each.kind == "points" for each in chart.series):
            axes.grid(axis="y", color="#efefef", linewidth=0.5)  # to lead the eye from a name
        axes.set_axisbelow(True)
        if chart.diagonal:
            axes.plot(layout.x_span, layout.x_span, **GUIDE)
        for at, draw in ((chart.x.reference, axes.axvline), (chart.y.reference, axes.axhline)):
            if at is not None:
                draw(at, **GUIDE)
        return axes

    def _ink(self, series: Series) -> Ink:
        return Ink(series.style, self.chart.look.greyscale)

    def _fill(self, series: Series) -> dict[str, Any]:
        return self._ink(series).fill(len(self.styles) if self.chart.ordered else 0)

    @cached_property
    def marks_lines(self) -> bool:
        """Whether there are too many lines to tell apart by their dashes."""
        kinds = {series.kind for series in self.chart.series}
        return kinds == {"line"} and len(self.chart.keys()) > len(DASHES)

    def _sample(self, label: str) -> Line2D | Patch:
        own = {series.kind: series for series in self.chart.series if series.label == label}
        series = next(iter(own.values()))
        if own.keys() & {"bars", "boxes"}:
            return Patch(**self._fill(series))
        ink = self._ink(series)
        line = ink.line(is_named=True) if "line" in own else {"linestyle": ""}
        marker = ink.marker if own.keys() - {"line"} or self.marks_lines else {}
        return Line2D([], [], markersize=POINT_AREA**0.5, **line, **marker)

    def _series(self, axes: Axes, series: Series) -> None:
        x = series.x
        y = self.layout.y_places(series.y)
        shift = (self.styles.index(series.style) - (len(self.styles) - 1) / 2) * self.step
        if self.chart.horizontal:
            y = y + shift
        else:
            x = x + shift
        draw = {"bars": self._bars, "boxes": self._boxes, "line": self._line, "text": self._text}
        draw.get(series.kind, self._points)(axes, series, x, y)

    def _bars(self, axes: Axes, series: Series, x: Floats, y: Floats) -> None:
        base = self.chart.base(series)
        if self.chart.horizontal:
            thickness = self.step or self.chart.thicknesses()[series.y.round().astype(int)]
            axes.barh(y, x, thickness, base, **self._fill(series))
        else:
            fill = self._fill(series)
            if not series.label:
                fill["edgecolor"] = "white"
            axes.bar(x, y, self.step or self.chart.bar_width(series), base, **fill)

    def _boxes(self, axes: Axes, series: Series, x: Floats, y: Floats) -> None:
        assert series.interval and series.quartiles
        first, third = series.quartiles
        thickness = 0.85 * self.step or 0.6
        axes.hlines(y, *series.interval, color=EDGE, linewidth=0.8, zorder=1)
        axes.barh(y, third - first, thickness, first, zorder=2, **self._fill(series))
        for colour, width in (("white", 3), ("black", 1.4)):
            axes.vlines(x, y - thickness / 2, y + thickness / 2, colour, linewidth=width, zorder=3)

    def _line(self, axes: Axes, series: Series, x: Floats, y: Floats) -> None:
        ink = self._ink(series)
        marker: dict[str, Any] = (
            ink.marker | {"markevery": max(1, len(x) // 5)} if self.marks_lines else {}
        )
        line = ink.line(bool(series.label))
        if self.crowded and series.style != BLACK:  # or it is lost among points of its colour
            line["path_effects"] = [withStroke(linewidth=3, foreground="white")]
        axes.plot(x, y, zorder=3.5, markersize=4, **line, **marker)
        if series.interval:
            band, along = (
                (axes.fill_betweenx, y) if self.chart.horizontal else (axes.fill_between, x)
            )
            band(along, *series.interval, color=ink.colour, alpha=0.15, linewidth=0)

    def _text(self, axes: Axes, series: Series, x: Floats, y: Floats) -> None:
        halo = [withStroke(linewidth=2.5, foreground="white")]
        room = self.layout.panel_width
        low, high = axes.get_xlim()
        for *place, text in zip(x, y, series.texts, strict=True):
            text = wrapped(text, room / 2)
            half = BOLD * width_of(text) / 2
            at = room * (place[0] - low) / (high - low)
            inwards = np.clip(at, half, room - half) - at
            axes.annotate(
                text,
                tuple(place),
                (72 * inwards, 0),
                textcoords="offset points",
                ha="center",
                va="center",
                fontsize=SMALL,
                weight="bold",
                path_effects=halo,
                zorder=4,
            )

    @cached_property
    def crowded(self) -> bool:
        points = sum(len(each.x) for each in self.chart.series if each.kind == "points")
        return points > MANY_POINTS and not any(each.interval for each in self.chart.series)

    @cached_property
    def typical_tokens(self) -> float:
        every = [series.tokens for series in self.chart.series if series.tokens is not None]
        return float(np.concatenate(every).mean())

    def _points(self, axes: Axes, series: Series, x: Floats, y: Floats) -> None:
        chart = self.chart
        ink = self._ink(series)
        if series.interval:
            draw, at = (axes.hlines, y) if chart.horizontal else (axes.vlines, x)
            draw(at, *series.interval, color=ink.colour, linewidth=1.1)
        is_faint = self.crowded or any(each.kind == "boxes" for each in chart.series)
        usual = POINT_AREA / (2.5 if is_faint else 1) * min(1, self.layout.panel_width / 2.2)
        area = np.full(len(x), usual)
        if chart.size and series.tokens is not None:
            area = (area * 1.5 * chart.size * series.tokens / self.typical_tokens).clip(6, 900)
        marker = ink.marker
        colours = {"facecolors": marker["markerfacecolor"]}
        if marker["marker"] != "x":
            colours["edgecolors"] = ink.colour
        axes.scatter(
            x,
            y,
            area if np.ptp(area if len(area) else 0) else area[:1],  # one size is drawn faster
            marker=marker["marker"],
            alpha=0.45 if is_faint else 0.75 if chart.size else 1,
            linewidths=marker["markeredgewidth"],
            zorder=3,
            rasterized=len(x) > 5000,
            **colours,
        )
