"""Where the nodes of a tree go.

Lengths are inches. Each subtree has a strip of its own, as wide as its widest row, and each
depth has a band of its own, so nothing can overlap.
"""

import math
from functools import lru_cache

import numpy as np

from varbrul_tree.base import PAGE_HEIGHT, PAGE_WIDTH, Bars, TreeChart, printable
from varbrul_tree.render.paper_page import GAP, MARGIN, Page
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

LEAF_WIDTH = 0.5
BETWEEN = 0.09
BOX = 0.06
"""The space round an inner node's label."""
SLOPE = 0.2
STEM = 0.12
PLOT_HEIGHT = 1.2
LEAST_PLOT_HEIGHT = 0.7
LEAST_WIDTH = 4.5
"""The title and the notes need this much."""


class TreeLayout:
    def __init__(self, chart: TreeChart) -> None:
        self.chart = chart
        self.nodes = chart.nodes
        self.page_width = chart.look.width or PAGE_WIDTH
        self.page_height = chart.look.height or PAGE_HEIGHT
        self.y_label = wrapped(chart.y.label, PLOT_HEIGHT + 0.5, LABEL)
        self.ticks = round_numbers(chart.span(), 5)
        self.left = MARGIN + height_of(self.y_label, LABEL) + widest(self.ticks.values()) + 2 * GAP
        self._word()
        self._lay_across()
        self._lay_down()

    def _word(self) -> None:
        """So narrow and so short that any one split fits a page."""
        room = min((self.page_width - self.left - MARGIN) / 2 - BETWEEN, 3)
        page = self._page(self.chart.look.width or LEAST_WIDTH)
        lines = max(2, int((self.page_height - page.head - page.foot - 2.6) / LINE))
        self.branches = [_branch(node.branch, room, lines) for node in self.nodes]
        self.labels = [
            "\n".join(wrapped(line, min(room - 2 * BOX, 1.8)) for line in node.label)
            for node in self.nodes
        ]

    def _page(self, width: float) -> Page:
        chart = self.chart
        classes = chart.leaves.classes if isinstance(chart.leaves, Bars) else ()
        return Page(width, chart.title, "", classes, chart.notes)

    def _lay_across(self) -> None:
        self.strip = [0.0] * len(self.nodes)
        for place, node in reversed(list(enumerate(self.nodes))):
            own = max(LEAF_WIDTH, self._text_width(place)) + BETWEEN
            self.strip[place] = max(own, sum(self.strip[child] for child in node.children))
        needed = self.left + self.strip[0] + MARGIN
        self.width = round(max(needed, self.chart.look.width or LEAST_WIDTH), 6)
        self.x = [0.0] * len(self.nodes)
        self._place(0, 0)
        stretch = (self.width - self.left - MARGIN) / self.strip[0]
        self.x = [self.left + stretch * x for x in self.x]

    def _text_width(self, place: int) -> float:
        """Of its label, with any box around that, or of the branch that leads to it."""
        node = self.nodes[place]
        box = 2 * BOX if node.children or node.continued else 0
        return max(width_of(self.labels[place]) + box, width_of(self.branches[place]))

    def _place(self, place: int, left: float) -> None:
        node = self.nodes[place]
        right = left + self.strip[place]
        start = left + (self.strip[place] - sum(self.strip[child] for child in node.children)) / 2
        for child in node.children:
            self._place(child, start)
            start += self.strip[child]
        middle = np.mean([self.x[child] for child in node.children] or [(left + right) / 2])
        extent = (self._text_width(place) + BETWEEN) / 2
        self.x[place] = float(np.clip(middle, left + extent, right - extent))

    def _lay_down(self) -> None:
        self.page = self._page(self.width)
        self.bands: list[tuple[float, float]] = []
        """Per depth, going down: the top of its branch labels, and of its nodes."""
        y = self.page.head
        for depth in range(max(node.depth for node in self.nodes) + 1):
            own = [place for place, node in enumerate(self.nodes) if node.depth == depth]
            top = y + SLOPE if depth else y
            y = top + tallest(self.branches[place] for place in own) + STEM if depth else y
            self.bands.append((top, y))
            y += tallest(self.labels[place] for place in own) + 2 * BOX
        self.plot_top = y
        self.x_label = wrapped(self.chart.x.label, self.width - self.left - MARGIN, LABEL)
        self.under = LINE + GAP + height_of(self.x_label, LABEL)
        has_leaves = not all(node.children or node.continued for node in self.nodes)
        most = self.page_height - y - self.under - self.page.foot
        wanted = most if self.chart.look.height else min(most, PLOT_HEIGHT)
        self.plot_height = max(wanted, LEAST_PLOT_HEIGHT) if has_leaves else 0
        self.height = round(y + self.plot_height + self.under + self.page.foot, 6)

    def fits(self) -> bool:
        return self.width <= self.page_width and self.height <= self.page_height


@lru_cache(maxsize=2048)
def _branch(branch: str | tuple[str, ...], room: float, most_lines: int) -> str:
    """Levels are broken into lines between one and the next, in a block that is about square."""
    if isinstance(branch, str):
        return wrapped(branch.replace("<=", "\N{LESS-THAN OR EQUAL TO}", 1), room)
    levels = [printable(level) for level in branch]
    length = width_of(", ".join(levels))
    square = max(0.8, 0.6 * math.sqrt(length), 1.5 * length / most_lines)
    rows = [[levels[0]]]
    for level in levels[1:]:
        if width_of(", ".join([*rows[-1], level, ""])) <= min(room, square):
            rows[-1].append(level)
        else:
            rows.append([level])
    lines = [wrapped(", ".join(row), min(room - 0.05, max(square, 1.3)), most=4) for row in rows]
    left_out = 0
    while lines[1:] and sum(line.count("\n") + 1 for line in lines) + bool(left_out) > most_lines:
        lines.pop()
        left_out += len(rows.pop())
    return ",\n".join([*lines, f"and {left_out} more"] if left_out else lines)
