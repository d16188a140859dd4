"""A drawn tree as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

from varbrul_tree.base.arrays import Floats
from varbrul_tree.base.chart import Axis, Look


@dataclass(frozen=True)
class TreeNode:
    label: Sequence[str]
    """Its two lines."""
    branch: str | tuple[str, ...]
    """What leads to it: a condition, or a list of levels."""
    depth: int
    children: Sequence[int]
    """Their places among the nodes."""
    continued: bool = False
    """It splits, but on another page."""


@dataclass(frozen=True, eq=False)
class Bars:
    """Under each leaf, the share of each class."""

    classes: Sequence[str]
    shares: Floats
    """Leaves by classes, the first of which stands at the bottom."""
    ordered: bool = False


@dataclass(frozen=True, eq=False)
class Boxes:
    """Under each leaf, a box plot and a number."""

    quartiles: Floats
    """Leaves by the five numbers from the lowest to the highest."""
    means: Sequence[float]


@dataclass(frozen=True, eq=False)
class TreeChart:
    title: str
    nodes: Sequence[TreeNode]
    """In preorder."""
    leaves: Bars | Boxes
    notes: Sequence[str]
    x: Axis = Axis("")  # noqa: RUF009
    """Its label stands under the leaves."""
    y: Axis = Axis("")  # noqa: RUF009
    """The scale of the leaves' plots."""
    look: Look = Look()  # noqa: RUF009

    def words(self) -> list[str]:
        """All the text that it shows."""
        nodes = [text for node in self.nodes for text in (*node.label, *node.branch)]
        classes = self.leaves.classes if isinstance(self.leaves, Bars) else ()
        return [self.title, self.x.label, self.y.label, *nodes, *classes, *self.notes]

    def span(self) -> tuple[float, float]:
        """The ends of the leaves' scale."""
        if isinstance(self.leaves, Bars):
            return self.y.limits or (0, 1)
        low, high = self.y.limits or (self.leaves.quartiles.min(), self.leaves.quartiles.max())
        return (float(low), float(high)) if low < high else (low - 0.5, high + 0.5)
