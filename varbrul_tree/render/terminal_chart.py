"""A chart drawn with plotext, in box characters or, for a file, in plain ASCII."""

import re
from importlib.util import find_spec

import numpy as np
from wcwidth import wcswidth

from varbrul_tree.base import BLACK, Axis, Chart, Floats, Series, printable
from varbrul_tree.render.text import HEADING, Line, Window, styled

SYMBOLS = "ox+%&$ABCDEFGHIJKLMNOPQRS"
HEIGHT = 16
LEAST_HEIGHT = 9
FAR = 20
NOT_DRAWN = "This computer lacks plotext, which draws figures as text. Save the figure to see it."


def _symbol(style: int) -> str:
    return "@" if style == BLACK else SYMBOLS[style % len(SYMBOLS)]


def chart_lines(chart: Chart, window: Window) -> list[Line]:
    title = styled(chart.title, HEADING, window)
    if not find_spec("plotext"):  # it has no build for Windows on ARM
        return [*title, *styled(NOT_DRAWN, "", window)]
    axes = f"Across: {chart.x.label}."
    if not chart.horizontal:
        axes += f" Up: {chart.y.label}."
    keys = "; ".join(f"{_symbol(style)} {label}" for label, style in chart.keys().items())
    key = styled(axes, "", window)
    if keys:
        key += styled(f"{chart.legend or 'Key'}: {keys}.", "", window)
    notes = [line for note in chart.notes for line in styled(note, "", window)]
    foot = [*key, *notes]
    room = (window.height - len(title) - len(foot)) // len(chart.panels) - any(chart.panels)
    height = min(max(room, LEAST_HEIGHT), HEIGHT)
    lines = []
    for number, name in enumerate(chart.panels):
        drawn = _Panel(chart, number, min(window.width, 100)).text(height)
        if not window.boxes:
            drawn = re.sub("[\u2500-\u257f]", "+", drawn.replace("─", "-").replace("│", "|"))
        lines += [*styled(name, "", window), *(Line(line.rstrip()) for line in drawn.splitlines())]
    if len(title) + len(lines) + len(foot) > window.height:  # its end will be cut off
        return [*title, *key, *lines, *notes]
    return [*title, *lines, *foot]


class _Panel:
    def __init__(self, chart: Chart, number: int, width: int) -> None:
        import plotext

        self.figure = plotext.figure
        self.figure.clear()
        plotext.terminal.limit(False, False)
        self.chart = chart
        self.width = width
        self.series = [series for series in chart.series if series.panel == number]
        self.styles = sorted({series.style for series in self.series if chart.dodge}) or [0]
        # Each series of each level has a row of its own, and a mosaic's levels have several.
        self.rows = np.full(len(chart.y.levels), len(self.styles))
        if chart.mosaic:
            self.rows = chart.thicknesses().round().clip(1).astype(int)
        self.first_rows = np.cumsum(self.rows) - self.rows
        self.x_span = chart.span(along_x=True)
        self.y_span = chart.span(along_x=False)
        if chart.horizontal:
            self.y_span = 0.5 - int(self.rows.sum()), 0.5

    def text(self, height: int) -> str:
        rows = int(self.rows.sum())
        self.figure.plot_size(self.width - 1, rows + 3 if self.chart.horizontal else height)
        self._guides()
        for series in self.series:
            if series.kind == "line":
                self._line(series)
            elif series.kind == "bars":
                self._bars(series)
            elif series.interval:
                self._intervals(series)
        for series in self.series:
            if series.kind == "points":
                self._draw(*self._placed(series), _symbol(series.style))
        for series in self.series:
            if series.kind == "text":
                for x, y, text in zip(*self._placed(series), series.texts, strict=True):
                    self.figure.draw(self.figure.text(float(x), float(y), printable(text)))
        self._ruler("x", self.chart.x, self.x_span)
        self._ruler("y", self.chart.y, self.y_span)
        return str(self.figure.build().string(colorless=True))

    def _draw(self, x: Floats, y: Floats, marker: str, joined: bool = False) -> None:
        points = np.column_stack([x, y])
        points = points[np.isfinite(points).all(1)]
        low, high = np.transpose([self.x_span, self.y_span])
        if joined:  # plotext would walk every step of a line that runs far beyond the limits
            points = points.clip(low - FAR * (high - low), high + FAR * (high - low))
        else:
            points = points[((low <= points) & (points <= high)).all(1)]
        if len(points) > 2000:  # far more than there are places on the screen
            grain = (high - low) / 150
            points = np.unique(np.round(points / grain), axis=0) * grain
        if len(points):
            signal = self.figure.signal(*points.T.tolist(), marker=marker)
            self.figure.draw(signal.lines() if joined else signal)

    def _placed(self, series: Series) -> tuple[Floats, Floats]:
        count = len(self.styles)
        nth = self.styles.index(series.style) if self.chart.dodge else 0
        if self.chart.horizontal:
            rows = np.interp(series.y, np.arange(len(self.rows)), self.first_rows)
            return series.x, -(rows + nth)
        return series.x + (nth - (count - 1) / 2) * 0.5 / count, series.y

    def _stroke(self, place: float, start: float, end: float, marker: str) -> None:
        """Along the axis of values."""
        along = np.array([start, end])
        across = np.full(2, place)
        x, y = (along, across) if self.chart.horizontal else (across, along)
        self._draw(x, y, marker, joined=True)

    def _guides(self) -> None:
        chart = self.chart
        low = max(self.x_span[0], self.y_span[0])
        high = min(self.x_span[1], self.y_span[1])
        if chart.diagonal and low < high:
            self._draw(np.array([low, high]), np.array([low, high]), ".", joined=True)
        if chart.x.reference is not None:
            self._draw(np.full(2, chart.x.reference), np.array(self.y_span), ":", joined=True)
        if chart.y.reference is not None:
            self._draw(np.array(self.x_span), np.full(2, chart.y.reference), ".", joined=True)

    def _line(self, series: Series) -> None:
        """It has a symbol only if it stands for something that no points do."""
        dotted = {each.style for each in self.series if each.kind == "points"}
        is_alone = series.style not in dotted and (series.label or not dotted)
        x, y = self._placed(series)
        gaps = np.flatnonzero(np.isnan(x + y))
        for xs, ys in zip(np.split(x, gaps), np.split(y, gaps), strict=True):
            self._draw(xs, ys, _symbol(series.style) if is_alone else ".", joined=True)

    def _bars(self, series: Series) -> None:
        chart = self.chart
        x, y = self._placed(series)
        places, lengths = (y, x) if chart.horizontal else (x, y)
        starts = chart.base(series)
        symbol = _symbol(series.style) if series.label else "#"
        for i in np.flatnonzero(np.nan_to_num(lengths)).tolist():  # an empty bar would show
            for offset in self._offsets(series, i):
                self._stroke(places[i] + offset, starts[i], starts[i] + lengths[i], symbol)

    def _offsets(self, series: Series, bar: int) -> Floats:
        """From a bar's place to each of the strokes that fill it."""
        if self.chart.horizontal:
            return -np.arange(self.rows[round(series.y[bar])] // len(self.styles)) * 1.0
        width = self.chart.bar_width(series) / len(self.styles)
        count = int(self.width * min(width / np.ptp(self.x_span), 1)) + 1
        return (np.arange(count) - (count - 1) / 2) * width / count

    def _intervals(self, series: Series) -> None:
        x, y = self._placed(series)
        places = y if self.chart.horizontal else x
        marker = "-" if self.chart.horizontal else "|"
        for ends, drawn_as in ((series.interval, marker), (series.quartiles, "=")):
            for place, start, end in zip(places, *ends, strict=True) if ends else ():
                self._stroke(place, start, end, drawn_as)
        if series.quartiles:
            self._draw(x, y, "|")

    def _ruler(self, name: str, axis: Axis, span: tuple[float, float]) -> None:
        ruler = self.figure.ruler(name)
        ruler.lim(*span)
        ruler.direction(-1 if axis.reversed else 1)
        ruler.alignment(lim="edge")
        named = zip(axis.levels, axis.counts(), strict=True)
        labels = [_shortened(printable(level), self.width // 3) + count for level, count in named]
        is_in_rows = name == "y" and self.chart.horizontal
        places = -self.first_rows if is_in_rows else np.arange(len(labels))
        ticks = places.tolist() or _round_numbers(*span)
        ruler.ticks(ticks, labels or [f"{tick:z.10g}" for tick in ticks])


def _shortened(name: str, most: int) -> str:
    """In the middle, since names that start alike differ at their ends."""
    most = most * len(name) // max(wcswidth(name), len(name), 1)  # a Chinese character takes two
    kept = max((most - 2) // 2, 1)
    return name if len(name) <= most else f"{name[:kept]}..{name[-kept:]}"


def _round_numbers(low: float, high: float) -> list[float]:
    power = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(power * times for times in (1, 2, 5, 10, 20) if (high - low) / (power * times) <= 6)
    return list((np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step).tolist())
