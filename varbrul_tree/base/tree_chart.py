"""A drawn tree as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

from varbrul_tree.base.arrays import Floats


@dataclass(frozen=True)
class TreeNode:
    label: Sequence[str]
    """Its two lines."""
    branch: str | tuple[str, ...]
    """What leads to it: a condition, or a list of levels."""
    depth: int
    children: Sequence[int]
    """Their places among the nodes."""


@dataclass(frozen=True, eq=False)
class Bars:
    """Under each leaf, the share of each class."""

    classes: Sequence[str]
    shares: Floats
    """Leaves by classes, the first of which stands at the bottom."""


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
