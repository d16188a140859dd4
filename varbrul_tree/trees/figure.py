"""A tree as a figure."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from varbrul_tree.base import Axis, Bars, Boxes, Table, TreeChart, TreeNode, listed, p_phrase
from varbrul_tree.data import Ordinal
from varbrul_tree.render import Line, Window, table_lines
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
    return {shown.title: partial(TreeFigure.of, shown) for shown in trees}


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeFigure(TreeChart, Figure):
    shown: ShownTree

    @classmethod
    def of(cls, shown: ShownTree) -> Self:
        y = Axis("share" if shown.sample.classes else shown.sample.variables.response)
        return cls(shown.title, _nodes(shown), _leaves(shown), _notes(shown), y=y, shown=shown)

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [self.shown.nodes()]

    def lines(self, display: Display, window: Window) -> list[Line]:
        diagram = self._titled(self.shown.diagram(display.decimals))
        return table_lines(diagram, display.decimals, window)

    def summary(self, display: Display = STANDARD) -> Summary:
        summary = Outline(self.shown, display).summary()
        forms = {name: getattr(summary, name) for name in ("main", "brief", "briefest")}
        titled: dict[str, Any] = {
            name: [*map(self._titled, tables[:1]), *tables[1:]] for name, tables in forms.items()
        }
        return replace(summary, **titled)

    def _titled(self, table: Table) -> Table:
        """With the title that the user gave, if any."""
        return table if self.title == self.shown.title else replace(table, title=self.title)

    def draw(self, canvas: "Canvas") -> None:
        from varbrul_tree.render import draw_tree

        draw_tree(self, canvas)

    def parts(self) -> list[Self]:
        from varbrul_tree.render import tree_parts

        return tree_parts(self)

    def scales(self) -> list[str]:
        return ["y"]

    def beyond_limits(self) -> tuple[int, int]:
        leaves = self.leaves
        values = leaves.shares.cumsum(1)[:, :-1] if isinstance(leaves, Bars) else leaves.quartiles
        low, high = self.span()
        return int(((values < low) | (values.round(12) > round(high, 12))).sum()), values.size


def _nodes(shown: ShownTree) -> list[TreeNode]:
    paths = shown.tree.paths()
    marked = shown.marks()

    nodes = []
    for node in shown.counted.nodes:
        label = [f"Node {node.id}", f"n = {node.n}"]
        if node.split:
            mark = " !" if node.id in marked else ""
            label = [f"[{node.id}] {node.split.variable}", p_phrase(node.split.p) + mark]
        branch: str | tuple[str, ...] = ""
        for split, left in paths[node.id][-1:]:
            branch = split.levels(left) if split.nominal else split.branch(left)
        nodes.append(TreeNode(label, branch, node.depth, [child - 1 for child in node.children]))
    return nodes


def _leaves(shown: ShownTree) -> Bars | Boxes:
    sample = shown.sample
    leaves = shown.counted.leaves
    if not sample.classes:
        return Boxes(np.array(shown.quartiles), [leaf.mean or 0 for leaf in leaves])
    order = sorted(range(len(sample.classes)), key=lambda i: i != sample.application)
    shares = np.array([np.divide(leaf.counts, leaf.n)[order] for leaf in leaves])
    return Bars([sample.classes[i] for i in order], shares, isinstance(sample.outcome, Ordinal))


def _notes(shown: ShownTree) -> list[str]:
    notes = [] if shown.sample.classes else [BOXES]
    leaves = defaultdict(list)
    for leaf, variant in shown.predictions().items():
        leaves[variant].append(str(leaf))
    if leaves:
        each = (f"{variant} at {listed(nodes, 20)}" for variant, nodes in leaves.items())
        notes.append(f"Of the nodes, it predicts {'; '.join(each)}.")
    if marks := shown.marks():
        named = listed((f"node {node} {counts}" for node, counts in marks.items()), 6)
        notes.append(f"! Overstated, since it counts tokens: {named}.")
    return [*notes, *shown.cautions()]
