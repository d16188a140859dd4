"""A chart drawn with plotext, in box characters or, for a file, in plain ASCII."""

import re
from importlib.util import find_spec

import numpy as np

from varbrul_tree.base import BLACK, Chart, Floats, Series, printable
from varbrul_tree.render.text import HEADING, Line, Window, styled

SYMBOLS = "ox+%&$ABCDEFGHIJKLMNOPQRS"
HEIGHT = 16
LEAST_HEIGHT = 9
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
    notes = (axes, f"{chart.legend or 'Key'}: {keys}." if keys else "", *chart.notes)
    foot = [line for note in notes for line in styled(note, "", window)]
    room = (window.height - len(title) - len(foot)) // len(chart.panels) - any(chart.panels)
    height = min(max(room, LEAST_HEIGHT), HEIGHT)
    lines = []
    for number, name in enumerate(chart.panels):
        own = [series for series in chart.series if series.panel == number]
        drawn = _panel(chart, own, min(window.width, 100), height)
        if not window.boxes:
            drawn = re.sub("[\u2500-\u257f]", "+", drawn.replace("─", "-").replace("│", "|"))
        lines += [*styled(name, "", window), *(Line(line.rstrip()) for line in drawn.splitlines())]
    return [*title, *lines, *foot]


def _panel(chart: Chart, every: list[Series], width: int, height: int) -> str:
    import plotext

    figure = plotext.figure
    x_span = chart.span(along_x=True)
    y_span = chart.span(along_x=False)
    figure.clear()
    plotext.terminal.limit(False, False)
    styles = sorted({series.style for series in every}) if chart.dodge else [0]
    rows = len(chart.y.levels) * len(styles)
    figure.plot_size(width - 1, rows + 3 if chart.horizontal else height)

    def draw(x: Floats, y: Floats, marker: str, joined: bool = False) -> None:
        points = np.column_stack([x, y])
        points = points[np.isfinite(points).all(1)]
        if len(points) > 2000:  # far more than there are places on the screen
            grain = np.array([np.ptp(x_span), np.ptp(y_span)]) / 150
            points = np.unique(np.round(points / grain), axis=0) * grain
        if len(points):
            signal = figure.signal(*points.T.tolist(), marker=marker)
            figure.draw(signal.lines() if joined else signal)

    def placed(series: Series) -> tuple[Floats, Floats]:
        nth = styles.index(series.style) if chart.dodge else 0
        if chart.horizontal:  # each series of each level has a line of its own
            return series.x, -(series.y * len(styles) + nth)
        return series.x + (nth - (len(styles) - 1) / 2) * 0.5 / len(styles), series.y

    if chart.horizontal:
        y_span = 0.5 - rows, 0.5
    if chart.diagonal and (low := max(x_span[0], y_span[0])) < (high := min(x_span[1], y_span[1])):
        draw(np.array([low, high]), np.array([low, high]), ".", joined=True)
    if chart.x.reference is not None:
        draw(np.full(2, chart.x.reference), np.array(y_span), ":", joined=True)
    if chart.y.reference is not None:
        draw(np.array(x_span), np.full(2, chart.y.reference), ".", joined=True)
    for series in every:
        x, y = placed(series)
        extent = series.interval
        if series.kind == "bars":
            extent = chart.base(series), chart.base(series) + (x if chart.horizontal else y)
        if series.kind == "line":
            alone = not any(s.kind == "points" and s.style == series.style for s in every)
            draw(x, y, _symbol(series.style) if alone else ".", joined=True)
        elif extent:
            for at, *ends in zip(y if chart.horizontal else x, *extent, strict=True):
                bar = _symbol(series.style) if chart.stacked else "#" * (series.kind == "bars")
                along = np.array(ends)
                across = np.full(2, at)
                if chart.horizontal:
                    draw(along, across, bar or "-", joined=True)
                else:
                    draw(across, along, bar or "|", joined=True)
    for series in every:
        if series.kind == "points":
            draw(*placed(series), _symbol(series.style))
    for series in every:
        for x_at, y_at, text in zip(*placed(series), series.texts, strict=False):
            figure.draw(figure.text(float(x_at), float(y_at), printable(text)))

    for name, axis, span in (("x", chart.x, x_span), ("y", chart.y, y_span)):
        ruler = figure.ruler(name)
        ruler.lim(*span)
        ruler.direction(-1 if axis.reversed else 1)
        ruler.alignment(lim="edge")
        step = -len(styles) if name == "y" and chart.horizontal else 1
        labels = [printable(level)[: width // 3] for level in axis.levels]
        ticks = [step * i for i in range(len(labels))] or _round_numbers(*span)
        ruler.ticks(ticks, labels or [f"{tick:z.10g}" for tick in ticks])
    return str(figure.build().string(colorless=True))


def _round_numbers(low: float, high: float) -> list[float]:
    power = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(power * times for times in (1, 2, 5, 10, 20) if (high - low) / (power * times) <= 6)
    return list((np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step).tolist())
