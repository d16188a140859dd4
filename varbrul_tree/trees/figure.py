"""A tree as a figure."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from varbrul_tree.base import Bars, Boxes, Table, TreeChart, TreeNode, listed, p_phrase
from varbrul_tree.render import Line, Window, draw_tree, table_lines
from varbrul_tree.results import STANDARD, Display, Figure, Figures, Summary
from varbrul_tree.trees.display import ShownTree
from varbrul_tree.trees.outline import Outline

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

BOXES = (
    "Boxes show the median, quartiles and range of all tokens that reach a leaf; under each is "
    "its mean."
)


def tree_figures(trees: Iterable[ShownTree]) -> Figures:
    return {shown.title: partial(TreeFigure, shown) for shown in trees}


class TreeFigure(Figure):
    def __init__(self, shown: ShownTree) -> None:
        self.shown = shown
        self.title = shown.title

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [self.shown.nodes()]

    def lines(self, display: Display, window: Window) -> list[Line]:
        return table_lines(self.shown.diagram(display.decimals), display.decimals, window)

    def summary(self, display: Display = STANDARD) -> Summary:
        return Outline(self.shown, display).summary()

    def draw(self, canvas: "Canvas") -> None:
        draw_tree(TreeChart(self.title, self._nodes(), self._leaves(), self._notes()), canvas)

    def _nodes(self) -> list[TreeNode]:
        paths = self.shown.tree.paths()
        marked = self.shown.marks()

        nodes = []
        for node in self.shown.counted.nodes:
            label = [f"Node {node.id}", f"n = {node.n}"]

            if node.split:
                mark = " !" if node.id in marked else ""
                label = [f"[{node.id}] {node.split.variable}", p_phrase(node.split.p) + mark]
            branch: str | tuple[str, ...] = ""
            for split, left in paths[node.id][-1:]:
                branch = split.levels(left) if split.nominal else split.branch(left)
            nodes.append(
                TreeNode(label, branch, node.depth, [child - 1 for child in node.children])
            )
        return nodes

    def _leaves(self) -> Bars | Boxes:
        sample = self.shown.sample
        leaves = self.shown.counted.leaves
        if not sample.classes:
            return Boxes(np.array(self.shown.quartiles), [leaf.mean or 0 for leaf in leaves])
        order = sorted(range(len(sample.classes)), key=lambda i: i != sample.application)
        shares = np.array([np.divide(leaf.counts, leaf.n)[order] for leaf in leaves])
        return Bars([sample.classes[i] for i in order], shares)

    def _notes(self) -> list[str]:
        notes = [] if self.shown.sample.classes else [BOXES]
        leaves = defaultdict(list)
        for leaf, variant in self.shown.predictions().items():
            leaves[variant].append(str(leaf))
        if leaves:
            each = (f"{variant} at {listed(nodes, 20)}" for variant, nodes in leaves.items())
            notes.append(f"Of the nodes, it predicts {'; '.join(each)}.")
        if marks := self.shown.marks():
            named = listed((f"node {node} {counts}" for node, counts in marks.items()), 6)
            notes.append(f"! Overstated, since it counts tokens: {named}.")
        return [*notes, *self.shown.cautions()]
