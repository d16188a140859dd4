"""A tree as linguists know it from R: numbered nodes, levels on the branches, a plot per leaf."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from varbrul_tree.base import Bars, Boxes, Floats, TreeChart
from varbrul_tree.render.paper_ink import EDGE, Ink
from varbrul_tree.render.paper_page import GAP, MARGIN
from varbrul_tree.render.paper_text import LABEL, LEADING, LINE, SMALL, height_of
from varbrul_tree.render.paper_tree_layout import BOX, TreeLayout
from varbrul_tree.render.paper_tree_parts import require_few_leaves

PLOT_WIDTH = 0.4


def draw_tree(chart: TreeChart, canvas: Canvas) -> None:
    require_few_leaves(chart)
    _Drawing(chart, canvas).draw()


class _Drawing:
    def __init__(self, chart: TreeChart, canvas: Canvas) -> None:
        self.chart = chart
        self.canvas = canvas
        self.layout = layout = TreeLayout(chart)
        self.axes = canvas.add_axes((0, 0, 1, 1), xlim=(0, layout.width), ylim=(layout.height, 0))
        self.axes.axis("off")
        self.leaves = [
            x
            for x, node in zip(layout.x, chart.nodes, strict=True)
            if not (node.children or node.continued)
        ]
        self.foot = layout.plot_top + layout.plot_height

    def draw(self) -> None:
        leaves = self.chart.leaves
        fills = self._fills(leaves) if isinstance(leaves, Bars) else []
        self.layout.page.draw(self.canvas, self.layout.height, [Patch(**fill) for fill in fills])
        for place in range(len(self.chart.nodes)):
            self._node(place)
        if not self.leaves:
            return
        self._scale()
        if isinstance(leaves, Bars):
            self._bars(leaves, fills)
        else:
            self._boxes(leaves)

    def _text(self, x: float, y: float, text: str, **style: Any) -> None:
        usual: dict[str, Any] = {
            "fontsize": SMALL,
            "ha": "center",
            "va": "top",
            "linespacing": LEADING,
        }
        if text:
            self.axes.text(x, y, text, **(usual | style))

    def _node(self, place: int) -> None:
        layout = self.layout
        node = self.chart.nodes[place]
        label = layout.labels[place]
        x = layout.x[place]
        top, y = layout.bands[node.depth]
        is_leaf = not (node.children or node.continued)
        if is_leaf:
            y = layout.plot_top - height_of(label) - BOX
        line: dict[str, Any] = {"color": "#555555", "linewidth": 0.8, "zorder": 1}
        if node.depth:
            self._text(x, top + 0.01, layout.branches[place])
            self.axes.plot([x, x], [top + 0.03 + height_of(layout.branches[place]), y], **line)
        if is_leaf:
            self._text(x, y + 0.02, label)
            return
        box = {
            "boxstyle": "round,pad=0.4,rounding_size=0.9",
            "facecolor": "white",
            "linewidth": 0.8,
            "linestyle": "--" if node.continued else "-",
        }
        self._text(x, y + BOX, label, bbox=box)
        for child in node.children:
            ends = [y + height_of(label) + 1.7 * BOX, layout.bands[node.depth + 1][0]]
            self.axes.plot([x, layout.x[child]], ends, **line)

    def _y(self, values: Floats) -> Floats:
        """Where values stand on the leaves' scale, or else its nearer end."""
        return np.asarray(np.interp(values, self.chart.span(), [self.foot, self.layout.plot_top]))

    def _scale(self) -> None:
        layout = self.layout
        across = [layout.left, layout.width - MARGIN]
        for y, label in zip(self._y(np.array([*layout.ticks])), layout.ticks.values(), strict=True):
            self.axes.plot(across, [y, y], color="#dddddd", linewidth=0.6, zorder=0)
            self._text(layout.left - GAP / 2, y, label, ha="right", va="center")
        middle = self.foot - layout.plot_height / 2
        upright = {"rotation": 90, "rotation_mode": "anchor"}
        self._text(MARGIN, middle, layout.y_label, fontsize=LABEL, **upright)
        self._text(sum(across) / 2, self.foot + LINE + GAP, layout.x_label, fontsize=LABEL)

    def _fills(self, bars: Bars) -> list[dict[str, Any]]:
        count = len(bars.classes)
        greyscale = self.chart.look.greyscale
        fills = [Ink(i, greyscale).fill(count if bars.ordered else 0) for i in range(count)]
        if count == 2:  # one class against a plain ground
            fills[1] = Ink(1, greyscale=True).fill()
        return fills

    def _bars(self, bars: Bars, fills: list[dict[str, Any]]) -> None:
        ends = bars.shares.cumsum(1).T
        for start, end, fill in zip(
            self._y(ends - bars.shares.T), self._y(ends), fills, strict=True
        ):
            self.axes.bar(self.leaves, end - start, PLOT_WIDTH, start, **fill)
        if len(fills) == 2:
            for x, share in zip(self.leaves, bars.shares[:, 0], strict=True):
                self._text(x, self.foot + GAP / 2, f"{share:.2f}")

    def _boxes(self, boxes: Boxes) -> None:
        low, high = self.chart.span()
        fill = Ink(1, greyscale=True).fill()
        median: dict[str, Any] = {"c": "black", "lw": 1.5, "zorder": 3, "solid_capstyle": "butt"}
        for x, five, mean in zip(self.leaves, boxes.quartiles, boxes.means, strict=True):
            y = self._y(five)
            self.axes.plot([x, x], y[[0, 4]], color=EDGE, linewidth=0.8, zorder=1)
            self.axes.bar(x, y[1] - y[3], PLOT_WIDTH, y[3], zorder=2, **fill)
            if low <= five[2] <= high:
                self.axes.plot([x - PLOT_WIDTH / 2, x + PLOT_WIDTH / 2], [y[2], y[2]], **median)
            self._text(x, self.foot + GAP / 2, f"{mean:.4g}")
