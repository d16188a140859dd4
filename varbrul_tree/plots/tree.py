"""A tree as linguists know it from R: numbered nodes, levels on the branches, a plot per leaf.

Lengths are inches. Each subtree has a strip of its own, as wide as its widest row, and each
depth has a band of its own, so nothing can overlap.
"""

import math
import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from varbrul_tree.errors import require
from varbrul_tree.plots.figure import Figure, name_keys
from varbrul_tree.result import STANDARD, Display
from varbrul_tree.table import Table, p_phrase, printable
from varbrul_tree.trees.display import ShownTree
from varbrul_tree.trees.tree import Node, Split
from varbrul_tree.words import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

FONT, LINE = 8, 0.15
LEAF_WIDTH, PLOT_WIDTH, PLOT_HEIGHT, GAP, SLOPE = 0.62, 0.42, 1.25, 0.16, 0.26
MOST_LEAVES, MOST_LEVELS_NAMED = 300, 150


@dataclass(frozen=True, eq=False)
class TreeFigure(Figure):
    shown: ShownTree

    @property
    def title(self) -> str:  # type: ignore[override]
        return self.shown.title

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [self.shown.nodes()]

    def text(self, display: Display = STANDARD, width: int = 80) -> str:
        return self.shown.diagram(display.decimals).text(display.decimals, width)

    def draw(self, canvas: "Canvas") -> None:
        require(
            len(self.shown.tree.leaves) <= MOST_LEAVES,
            f"A tree of over {MOST_LEAVES} leaves cannot be drawn; limit its depth.",
        )
        _Drawing(self.shown).on(canvas)


def _width(text: str) -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    measure, font = text_to_path.get_text_width_height_descent, FontProperties(size=FONT)
    return max(measure(line, font, False)[0] for line in text.split("\n")) / 70


def _height(text: str) -> float:
    return LINE * (text.count("\n") + 1)


def _branch(split: Split, left: bool) -> str:
    """Levels are broken into lines only between one and the next."""
    if not split.nominal:
        return printable(split.branch(left)).replace("<=", "\N{LESS-THAN OR EQUAL TO}", 1)
    levels = [printable(level) for level in split.levels(left)]
    if len(levels) > MOST_LEVELS_NAMED:
        levels[MOST_LEVELS_NAMED:] = [f"and {len(levels) - MOST_LEVELS_NAMED} more"]
    room, lines = max(12, 2.4 * math.sqrt(sum(map(len, levels)) + 2 * len(levels))), [levels[0]]
    for level in levels[1:]:
        if len(lines[-1] + level) + 2 <= room:
            lines[-1] += f", {level}"
        else:
            lines[-1:] = f"{lines[-1]},", level
    return "\n".join(lines)


class _Drawing:
    def __init__(self, shown: ShownTree) -> None:
        self.shown, self.nodes = shown, {node.id: node for node in shown.tree.nodes}
        self.branches = {
            n: _branch(*path[-1]) if path else "" for n, path in shown.tree.paths().items()
        }
        self.labels = {n: self._label(node) for n, node in self.nodes.items()}
        self.strip: dict[int, float] = {}
        self.x: dict[int, float] = {}
        for node in reversed(shown.tree.nodes):
            own = max(LEAF_WIDTH, self._text_width(node)) + GAP
            self.strip[node.id] = max(own, sum(self.strip[child] for child in node.children))
        self._place(self.nodes[1], 0)

    def _label(self, node: Node) -> str:
        if node.split is None:
            return f"Node {node.id}\nn = {node.n}"
        mark = "*" * (node.id in dict(self.shown.overstated))
        return f"[{node.id}] {printable(node.split.variable)}\n{p_phrase(node.split.p)}{mark}"

    def _text_width(self, node: Node) -> float:
        """Of its label, with any box around that, or of the branch that leads to it."""
        label = _width(self.labels[node.id]) + 0.2 * bool(node.split)
        return max(label, _width(self.branches[node.id]))

    def _place(self, node: Node, left: float) -> None:
        right = left + self.strip[node.id]
        start = left + (self.strip[node.id] - sum(self.strip[child] for child in node.children)) / 2
        for child in node.children:
            self._place(self.nodes[child], start)
            start += self.strip[child]
        middle = np.mean([self.x[child] for child in node.children] or [(left + right) / 2])
        reach = (self._text_width(node) + GAP) / 2
        self.x[node.id] = float(np.clip(middle, left + reach, right - reach))

    @cached_property
    def bands(self) -> list[tuple[float, float]]:
        """Per depth, going down: the top of its branch labels, and of its nodes."""
        bands, y = [(0.0, 0.0)], 0.0
        for depth in range(1, max(node.depth for node in self.nodes.values()) + 1):
            top = y + 2 * LINE + 0.12 + SLOPE
            labels = (self.branches[n] for n, node in self.nodes.items() if node.depth == depth)
            y = top + 0.14 + max(map(_height, labels))
            bands.append((top, y))
        return bands

    def on(self, canvas: "Canvas") -> None:
        width, plots = self.strip[1], self.bands[-1][1] + 2 * LINE + 0.08
        height = plots + PLOT_HEIGHT + 0.25
        canvas.set_size_inches(width, height)
        axes = canvas.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.axis("off")
        for node in self.nodes.values():
            self._node(axes, node)
        if self.shown.sample.classes:
            self._bars(axes, plots)
        else:
            self._boxes(axes, plots)
        title = textwrap.fill(printable(self.shown.title), max(45, int(width * 11)))
        axes.text(width / 2, -0.15, title, fontsize=10.5, ha="center", va="bottom")

    def _text(self, axes: "Axes", x: float, y: float, text: str, **style: Any) -> None:
        usual: dict[str, Any] = {"fontsize": FONT, "ha": "center", "va": "top", "linespacing": 1.3}
        axes.text(x, y, text, **(usual | style))

    def _node(self, axes: "Axes", node: Node) -> None:
        x, (top, own) = self.x[node.id], self.bands[node.depth]
        y = own if node.split else self.bands[-1][1]
        line: dict[str, Any] = {"color": "#555555", "linewidth": 0.8, "zorder": 1}
        if node.depth:
            self._text(axes, x, top + 0.03, self.branches[node.id])
            axes.plot([x, x], [top + 0.04 + _height(self.branches[node.id]), y - 0.02], **line)
        box = {
            "boxstyle": "round,pad=0.4,rounding_size=0.9",
            "facecolor": "white",
            "linewidth": 0.8,
        }
        if node.split:
            self._text(axes, x, y + 0.04, self.labels[node.id], bbox=box)
        else:
            self._text(axes, x, y, self.labels[node.id])
        for child in node.children:
            axes.plot(
                [x, self.x[child]], [y + 2 * LINE + 0.06, self.bands[node.depth + 1][0]], **line
            )

    def _scale(self, axes: "Axes", top: float, low: float, high: float, ticks: list[float]) -> None:
        for tick in ticks:
            y = top + PLOT_HEIGHT * (high - tick) / (high - low)
            axes.plot([0, self.strip[1]], [y, y], color="#dddddd", linewidth=0.6, zorder=0)
            self._text(axes, -0.04, y, f"{tick:z.6g}", ha="right", va="center")

    def _foot(self, axes: "Axes", y: float, notes: list[str]) -> None:
        if overstated := self.shown.overstated:
            notes.append(
                "* Overstated, since it counts tokens: "
                f"{listed((f'node {n} {counts}' for n, counts in overstated), 6)}."
            )
        text = textwrap.fill(
            printable(" ".join([*notes, *self.shown.cautions])), max(60, int(self.strip[1] * 17))
        )
        self._text(axes, self.strip[1] / 2, y, text, fontsize=7, color="#444444")

    def _bars(self, axes: "Axes", top: float) -> None:
        from matplotlib import colormaps
        from matplotlib.patches import Patch

        sample, leaves, bottom = self.shown.sample, self.shown.tree.leaves, top + PLOT_HEIGHT
        order = sorted(range(len(sample.classes)), key=lambda i: i != sample.application)
        # Cividis runs from dark to light, so the classes stay apart in greyscale.
        colours = (
            colormaps["cividis"](np.linspace(0.1, 0.95, len(order)))
            if len(order) > 2
            else ["#27496d", "#d9d9d9"]
        )
        self._scale(axes, top, 0, 1, [0, 0.25, 0.5, 0.75, 1])
        shares = (
            np.array([np.divide(leaf.counts, leaf.n)[order] for leaf in leaves]).T * PLOT_HEIGHT
        )
        xs = [self.x[leaf.id] for leaf in leaves]
        for share, start, colour in zip(shares, bottom - shares.cumsum(0), colours, strict=True):
            axes.bar(xs, share, PLOT_WIDTH, start, color=colour, edgecolor="#333333", linewidth=0.5)
        for x, share in zip(xs, shares[0] / PLOT_HEIGHT, strict=True) if len(order) == 2 else ():
            self._text(axes, x, bottom + 0.05, f"{share:.2f}")
        key_width = 0.6 + max(map(_width, sample.classes))
        across = max(1, min(len(order), int(max(self.strip[1], 3) / key_width)))
        handles = [
            Patch(facecolor=colour, edgecolor="#333333", linewidth=0.5) for colour in colours
        ]
        legend = axes.legend(
            handles,
            ["-"] * len(order),
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            ncols=across,
            frameon=False,
            fontsize=FONT,
        )
        name_keys(legend, (sample.classes[i] for i in order))
        self._foot(axes, bottom + 0.45 + 0.18 * math.ceil(len(order) / across), [])

    def _boxes(self, axes: "Axes", top: float) -> None:
        from matplotlib.ticker import MaxNLocator

        leaves = self.shown.tree.leaves
        low, high = np.min(self.shown.quartiles), np.max(self.shown.quartiles)
        ticks = [tick for tick in MaxNLocator(5).tick_values(low, high) if low <= tick <= high]
        self._scale(axes, top, low, high, ticks)
        box: dict[str, Any] = {
            "color": "#d9d9d9",
            "edgecolor": "#333333",
            "linewidth": 0.6,
            "zorder": 2,
        }
        median: dict[str, Any] = {"c": "black", "lw": 1.5, "zorder": 3, "solid_capstyle": "butt"}
        for leaf, five in zip(leaves, self.shown.quartiles, strict=True):
            x, y = self.x[leaf.id], top + PLOT_HEIGHT * (high - np.array(five)) / (high - low)
            axes.plot([x, x], y[[0, 4]], color="#333333", linewidth=0.8, zorder=1)
            axes.bar(x, y[1] - y[3], PLOT_WIDTH, y[3], **box)
            axes.plot([x - PLOT_WIDTH / 2, x + PLOT_WIDTH / 2], [y[2], y[2]], **median)
            self._text(axes, x, top + PLOT_HEIGHT + 0.05, f"{leaf.mean:.4g}")
        note = (
            "Boxes show the median, quartiles and range of all tokens that reach a leaf; under "
            "each is the tree's prediction."
        )
        self._foot(axes, top + PLOT_HEIGHT + 0.32, [note])
