"""Where the panels and labels of a chart go, and how one that is too large is parted.

Lengths are inches. Text keeps its size, so a chart that does not fit takes more pages.
"""

import math
from dataclasses import replace
from itertools import product
from typing import TypeVar

import numpy as np

from varbrul_tree.base import PAGE_HEIGHT, PAGE_WIDTH, Axis, Chart, Floats, require
from varbrul_tree.render.paper_page import GAP, MARGIN, TOO_SMALL, UNNUMBERED, Page, numbered
from varbrul_tree.render.paper_text import (
    LABEL,
    LINE,
    height_of,
    round_numbers,
    tallest,
    widest,
    width_of,
    wrapped,
)

AnyChart = TypeVar("AnyChart", bound=Chart)

TICK = 0.1
BETWEEN_PANELS = 0.16
LEAST_PANEL = 1.05
PANEL_HEIGHTS = {1: 3.4, 2: 2.0}
"""By the number of rows."""
ROW = 0.22
"""The height of a level, if there is room."""
ROW_OF_A_SERIES = 0.075
ENDS = 0.2
"""The rows that are left free at both ends of a categorical axis together."""
LONGEST_UPRIGHT = 1.5


def shown(axis: Axis) -> range:
    return axis.part or range(len(axis.levels))


class Layout:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self.panels = chart.part or range(len(chart.panels))
        self.x_span = chart.span(along_x=True)
        self.y_span = chart.span(along_x=False)
        self.page_width = chart.look.width or PAGE_WIDTH
        self.page_height = chart.look.height or PAGE_HEIGHT
        self.rows_of_levels = np.maximum(chart.thicknesses() + 0.25, 1)
        self._lay_across()
        self._lay_down()

    def _lay_across(self) -> None:
        chart = self.chart
        self.y_names = _names(chart.y, 0.4 * self.page_width, 3)
        self.y_label = wrapped(chart.y.label, self._length_of_y_label(), LABEL)
        beside = self.y_names or round_numbers(self.y_span, 8).values()
        label = height_of(self.y_label, LABEL) + GAP if self.y_label else 0
        self.left = MARGIN + label + widest(beside) + TICK
        last = "" if chart.x.levels else [*round_numbers(self.x_span, 8).values()][-1]
        self.right = MARGIN + width_of(last) / 2
        self.between = max(BETWEEN_PANELS, width_of(last))
        self.room_across = self.page_width - self.left - self.right
        least = max(LEAST_PANEL, (len(shown(chart.x)) + ENDS) * LINE)
        fitting = max(1, int((self.room_across + self.between) / (least + self.between)))
        self.across = _even_share(chart.across, fitting)
        if len(chart.panels) % self.across:  # four panels make two rows of two
            self.across = _even_share(len(chart.panels), self.across)
        self.panel_width = (self.room_across + self.between) / self.across - self.between
        if len(shown(chart.x)) > self.most_across():
            self.panel_width = least
        require(self.panel_width > LEAST_PANEL / 2, TOO_SMALL)
        self.grid_width = self.across * (self.panel_width + self.between) - self.between
        self.width = round(self.left + self.grid_width + self.right, 6)

    def _length_of_y_label(self) -> float:
        """It is wrapped before the height is known, and the panels then make room for it."""
        return min(3.2, 0.45 * self.page_height)

    def _lay_down(self) -> None:
        chart = self.chart
        self.page = Page(self.width, chart.title, chart.legend, [*chart.keys()], chart.notes)
        self.headings = [wrapped(name, self.panel_width + GAP) for name in chart.panels]
        self.heading = tallest(self.headings) + GAP
        if len(chart.panels) > self.across:  # a heading must be nearer to its own panel
            self.heading += GAP
        self._name_x_levels()
        self.x_label = wrapped(chart.x.label, self.grid_width, LABEL)
        self.under = TICK + (
            widest(self.x_names) if self.upright else tallest(self.x_names) or LINE
        )
        if len(chart.panels) % self.across:  # a gap in the last row has labels above it
            self.heading += min(self.under, TICK + LINE)
        label = height_of(self.x_label, LABEL) + GAP / 2 if self.x_label else 0
        margins = self.page.head + self.under + label + self.page.foot
        self.room_down = self.page_height - margins
        self.down = math.ceil(len(self.panels) / self.across)

        dodged = len({series.style for series in chart.series}) if chart.dodge else 1
        self.least_row = max(tallest(self.y_names), min(dodged * ROW_OF_A_SERIES, 1))
        rows = self.rows_of_levels[shown(chart.y)].sum() + ENDS
        self.least_height = rows * self.least_row if chart.y.levels else LEAST_PANEL
        wanted = min(PANEL_HEIGHTS.get(self.down, 1.5), max(0.85 * self.panel_width, 1.4))
        if chart.y.levels:
            wanted = max(1, rows * max(ROW, 1.2 * self.least_row, dodged * ROW_OF_A_SERIES * 2))
        wanted = max(wanted, width_of(self.y_label, LABEL) / self.down)
        most = self.room_down / self.down - self.heading
        self.panel_height = max(self.least_height, most if chart.look.height else min(wanted, most))
        self.grid_height = self.down * (self.heading + self.panel_height)
        self.height = round(margins + self.grid_height, 6)

    def _name_x_levels(self) -> None:
        """Level with the axis if no word must be broken, and otherwise upright."""
        axis = self.chart.x
        slot = self.panel_width / (len(shown(axis)) + ENDS)
        self.x_names = _names(axis, slot - GAP, 9)
        words = (word for level in axis.levels for word in level.split())
        self.upright = widest(words) > slot - GAP or tallest(self.x_names) > 3.5 * LINE
        if self.upright:
            longest = min(LONGEST_UPRIGHT, self.page_height / 4)
            self.x_names = _names(axis, longest, int(np.clip(slot / LINE, 1, 3)))

    def most_across(self) -> int:
        """How many levels fit along the foot of a page."""
        return max(1, int(self.room_across / LINE - ENDS))

    def fits(self) -> bool:
        return self.width <= self.page_width and self.height <= self.page_height

    def y_places(self, positions: Floats) -> Floats:
        """Where levels 0, 1, 2 ... stand, if some take several rows."""
        if not self.chart.mosaic:
            return positions
        middles = np.cumsum(self.rows_of_levels) - self.rows_of_levels / 2
        return np.asarray(np.interp(positions, np.arange(len(middles)), middles))

    def limits(self, along_x: bool) -> tuple[float, float]:
        levels = shown(self.chart.x if along_x else self.chart.y)
        if not levels:
            return self.x_span if along_x else self.y_span
        ends = np.array([levels[0], levels[-1]])
        places = ends if along_x else self.y_places(ends * 1.0)
        beyond = ((np.ones(2) if along_x else self.rows_of_levels[ends]) + ENDS) / 2
        return float(places[0] - beyond[0]), float(places[1] + beyond[1])

    def ticks(self, along_x: bool) -> dict[float, str]:
        if along_x and self.chart.x.levels:
            return {i: self.x_names[i] for i in shown(self.chart.x)}
        if along_x:
            each = widest(round_numbers(self.x_span, 8).values()) + 0.14
            return round_numbers(self.x_span, min(8, int(self.panel_width / each)))
        if self.chart.y.levels:
            places = self.y_places(np.arange(len(self.y_names)) * 1.0)
            return {places[i]: self.y_names[i] for i in shown(self.chart.y)}
        return round_numbers(self.y_span, min(8, int(self.panel_height / 0.24)))

    def corner(self, place: int) -> tuple[float, float]:
        """The top left of the page's first, second ... panel."""
        row, column = divmod(place, self.across)
        top = self.page.head + self.heading + row * (self.heading + self.panel_height)
        return self.left + column * (self.panel_width + self.between), top


def _even_share(count: int, most: int) -> int:
    """How many go in each of as few groups as can hold them."""
    return math.ceil(count / math.ceil(count / most))


def _names(axis: Axis, room: float, lines: int) -> list[str]:
    named = zip(axis.levels, axis.counts(), strict=True)
    return [wrapped(level + count, room, most=lines) for level, count in named]


def chart_parts(chart: AnyChart) -> list[AnyChart]:
    """Itself, or as few parts as fit its size. All have the same scales."""
    if Layout(chart).fits():
        return [chart]
    whole = replace(chart, title=numbered(chart.title, UNNUMBERED, UNNUMBERED))
    columns = len(shown(chart.x))
    x_parts = _evenly(shown(chart.x), np.ones(columns), Layout(whole).most_across())
    parts = []
    for x in (replace(chart.x, part=part) for part in x_parts):
        layout = Layout(replace(whole, x=x))
        most = (layout.room_down - layout.heading) / (layout.least_row or 1) - ENDS
        y_parts = _evenly(shown(chart.y), layout.rows_of_levels[shown(chart.y)], most)
        ys = [replace(chart.y, part=part) for part in y_parts]
        least = max(Layout(replace(whole, x=x, y=y)).least_height for y in ys)
        fitting = int(layout.room_down / (layout.heading + least))
        require(fitting > 0, TOO_SMALL)
        step = layout.across * _even_share(layout.down, fitting)
        for start, y in product(range(0, len(layout.panels), step), ys):
            parts.append(replace(chart, x=x, y=y, part=layout.panels[start : start + step]))
    return [
        replace(part, title=numbered(chart.title, number, len(parts)))
        for number, part in enumerate(parts, 1)
    ]


def _evenly(levels: range, sizes: Floats, most: float) -> list[range]:
    """Runs of about equal size, none of which is larger than the most."""
    if not levels:
        return [levels]
    require(sizes.max() <= most, TOO_SMALL)
    even = sizes.sum() / math.ceil(sizes.sum() / most)
    starts = [0]
    for i, size in enumerate(sizes):
        taken = sizes[starts[-1] : i].sum()
        if taken >= even or taken + size > most:
            starts.append(i)
    return [levels[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
