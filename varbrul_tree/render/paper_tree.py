"""A tree as linguists know it from R: numbered nodes, levels on the branches, a plot per leaf.

Lengths are inches. Each subtree has a strip of its own, as wide as its widest row, and each
depth has a band of its own, so nothing can overlap.
"""

import math
import textwrap
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from varbrul_tree.base import Bars, Boxes, TreeChart, printable, require
from varbrul_tree.render.picture import name_keys

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

FONT = 8
LINE = 0.15
LEAF_WIDTH = 0.62
PLOT_WIDTH = 0.42
PLOT_HEIGHT = 1.25
GAP = 0.16
SLOPE = 0.26
MOST_LEAVES = 300
MOST_LEVELS_NAMED = 150


def draw_tree(chart: TreeChart, canvas: "Canvas") -> None:
    leaves = sum(not node.children for node in chart.nodes)
    require(
        leaves <= MOST_LEAVES,
        f"A tree of over {MOST_LEAVES} leaves cannot be drawn; limit its depth.",
    )
    _Drawing(chart).on(canvas)


def _width(text: str) -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    measure = text_to_path.get_text_width_height_descent
    font = FontProperties(size=FONT)
    return max(measure(line, font, False)[0] for line in text.split("\n")) / 70


def _height(text: str) -> float:
    return LINE * (text.count("\n") + 1)


def _branch(branch: str | tuple[str, ...]) -> str:
    """Levels are broken into lines only between one and the next."""
    if isinstance(branch, str):
        return printable(branch).replace("<=", "\N{LESS-THAN OR EQUAL TO}", 1)
    levels = [printable(level) for level in branch]
    if len(levels) > MOST_LEVELS_NAMED:
        levels[MOST_LEVELS_NAMED:] = [f"and {len(levels) - MOST_LEVELS_NAMED} more"]
    room = max(12, 2.4 * math.sqrt(sum(map(len, levels)) + 2 * len(levels)))
    lines = [levels[0]]
    for level in levels[1:]:
        if len(lines[-1] + level) + 2 <= room:
            lines[-1] += f", {level}"
        else:
            lines[-1:] = f"{lines[-1]},", level
    return "\n".join(lines)


class _Drawing:
    def __init__(self, chart: TreeChart) -> None:
        self.chart = chart
        self.nodes = chart.nodes
        self.leaves = [place for place, node in enumerate(self.nodes) if not node.children]
        self.branches = [_branch(node.branch) for node in self.nodes]
        self.labels = ["\n".join(map(printable, node.label)) for node in self.nodes]
        self.strip = [0.0] * len(self.nodes)
        self.x = [0.0] * len(self.nodes)
        for place, node in reversed(list(enumerate(self.nodes))):
            own = max(LEAF_WIDTH, self._text_width(place)) + GAP
            self.strip[place] = max(own, sum(self.strip[child] for child in node.children))
        self._place(0, 0)

    def _text_width(self, place: int) -> float:
        """Of its label, with any box around that, or of the branch that leads to it."""
        label = _width(self.labels[place]) + 0.2 * bool(self.nodes[place].children)
        return max(label, _width(self.branches[place]))

    def _place(self, place: int, left: float) -> None:
        node = self.nodes[place]
        right = left + self.strip[place]
        start = left + (self.strip[place] - sum(self.strip[child] for child in node.children)) / 2
        for child in node.children:
            self._place(child, start)
            start += self.strip[child]
        middle = np.mean([self.x[child] for child in node.children] or [(left + right) / 2])
        extent = (self._text_width(place) + GAP) / 2
        self.x[place] = float(np.clip(middle, left + extent, right - extent))

    @cached_property
    def bands(self) -> list[tuple[float, float]]:
        """Per depth, going down: the top of its branch labels, and of its nodes."""
        bands = [(0.0, 0.0)]
        y = 0.0
        for depth in range(1, max(node.depth for node in self.nodes) + 1):
            top = y + 2 * LINE + 0.12 + SLOPE
            labels = (self.branches[n] for n, node in enumerate(self.nodes) if node.depth == depth)
            y = top + 0.14 + max(map(_height, labels))
            bands.append((top, y))
        return bands

    def on(self, canvas: "Canvas") -> None:
        width = self.strip[0]
        plots = self.bands[-1][1] + 2 * LINE + 0.08
        height = plots + PLOT_HEIGHT + 0.25
        canvas.set_size_inches(width, height)
        axes = canvas.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.axis("off")
        for place in range(len(self.nodes)):
            self._node(axes, place)
        if isinstance(self.chart.leaves, Bars):
            self._bars(axes, plots, self.chart.leaves)
        else:
            self._boxes(axes, plots, self.chart.leaves)
        title = textwrap.fill(printable(self.chart.title), max(45, int(width * 11)))
        axes.text(width / 2, -0.15, title, fontsize=10.5, ha="center", va="bottom")

    def _text(self, axes: "Axes", x: float, y: float, text: str, **style: Any) -> None:
        usual: dict[str, Any] = {"fontsize": FONT, "ha": "center", "va": "top", "linespacing": 1.3}
        axes.text(x, y, text, **(usual | style))

    def _node(self, axes: "Axes", place: int) -> None:
        node = self.nodes[place]
        x = self.x[place]
        top, own = self.bands[node.depth]
        y = own if node.children else self.bands[-1][1]
        line: dict[str, Any] = {"color": "#555555", "linewidth": 0.8, "zorder": 1}
        if node.depth:
            self._text(axes, x, top + 0.03, self.branches[place])
            axes.plot([x, x], [top + 0.04 + _height(self.branches[place]), y - 0.02], **line)
        box = {
            "boxstyle": "round,pad=0.4,rounding_size=0.9",
            "facecolor": "white",
            "linewidth": 0.8,
        }
        if node.children:
            self._text(axes, x, y + 0.04, self.labels[place], bbox=box)
        else:
            self._text(axes, x, y, self.labels[place])
        for child in node.children:
            axes.plot(
                [x, self.x[child]], [y + 2 * LINE + 0.06, self.bands[node.depth + 1][0]], **line
            )

    def _scale(self, axes: "Axes", top: float, low: float, high: float, ticks: list[float]) -> None:
        for tick in ticks:
            y = top + PLOT_HEIGHT * (high - tick) / (high - low)
            axes.plot([0, self.strip[0]], [y, y], color="#dddddd", linewidth=0.6, zorder=0)
            self._text(axes, -0.04, y, f"{tick:z.6g}", ha="right", va="center")

    def _foot(self, axes: "Axes", y: float) -> None:
        text = textwrap.fill(
            printable(" ".join(self.chart.notes)), max(60, int(self.strip[0] * 17))
        )
        self._text(axes, self.strip[0] / 2, y, text, fontsize=7, color="#444444")

    def _bars(self, axes: "Axes", top: float, bars: Bars) -> None:
        from matplotlib import colormaps
        from matplotlib.patches import Patch

        bottom = top + PLOT_HEIGHT
        count = len(bars.classes)
        # Cividis runs from dark to light, so the classes stay apart in greyscale.
        colours = (
            colormaps["cividis"](np.linspace(0.1, 0.95, count))
            if count > 2
            else ["#27496d", "#d9d9d9"]
        )
        self._scale(axes, top, 0, 1, [0, 0.25, 0.5, 0.75, 1])
        shares = bars.shares.T * PLOT_HEIGHT
        xs = [self.x[leaf] for leaf in self.leaves]
        for share, start, colour in zip(shares, bottom - shares.cumsum(0), colours, strict=True):
            axes.bar(xs, share, PLOT_WIDTH, start, color=colour, edgecolor="#333333", linewidth=0.5)
        for x, share in zip(xs, shares[0] / PLOT_HEIGHT, strict=True) if count == 2 else ():
            self._text(axes, x, bottom + 0.05, f"{share:.2f}")
        key_width = 0.6 + max(map(_width, bars.classes))
        across = max(1, min(count, int(max(self.strip[0], 3) / key_width)))
        handles = [
            Patch(facecolor=colour, edgecolor="#333333", linewidth=0.5) for colour in colours
        ]
        legend = axes.legend(
            handles,
            ["-"] * count,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            ncols=across,
            frameon=False,
            fontsize=FONT,
        )
        name_keys(legend, bars.classes)
        self._foot(axes, bottom + 0.45 + 0.18 * math.ceil(count / across))

    def _boxes(self, axes: "Axes", top: float, boxes: Boxes) -> None:
        from matplotlib.ticker import MaxNLocator

        low = float(boxes.quartiles.min())
        high = float(boxes.quartiles.max())
        ticks = [tick for tick in MaxNLocator(5).tick_values(low, high) if low <= tick <= high]
        self._scale(axes, top, low, high, ticks)
        box: dict[str, Any] = {
            "color": "#d9d9d9",
            "edgecolor": "#333333",
            "linewidth": 0.6,
            "zorder": 2,
        }
        median: dict[str, Any] = {"c": "black", "lw": 1.5, "zorder": 3, "solid_capstyle": "butt"}
        for leaf, five, mean in zip(self.leaves, boxes.quartiles, boxes.means, strict=True):
            x = self.x[leaf]
            y = top + PLOT_HEIGHT * (high - five) / (high - low)
            axes.plot([x, x], y[[0, 4]], color="#333333", linewidth=0.8, zorder=1)
            axes.bar(x, y[1] - y[3], PLOT_WIDTH, y[3], **box)
            axes.plot([x - PLOT_WIDTH / 2, x + PLOT_WIDTH / 2], [y[2], y[2]], **median)
            self._text(axes, x, top + PLOT_HEIGHT + 0.05, f"{mean:.4g}")
        self._foot(axes, top + PLOT_HEIGHT + 0.32)
