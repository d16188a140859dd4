"""A tree as a plain value, which knows nothing of how it was grown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Bools, Floats, Ints, Stored, label, sum_by
from varbrul_tree.data import Tokens, columns

_LEFT = 0
_RIGHT = 1
_ABSENT = 2
_MISSING = 3


@dataclass(frozen=True)
class Split(Stored, tag="split"):
    variable: str
    statistic: float
    p: float
    missing_left: bool
    cutpoint: float | None = None
    """For a continuous predictor: values up to this go left."""
    left_levels: tuple[str, ...] = ()
    right_levels: tuple[str, ...] = ()
    absent_left: bool = False
    """Where a level goes that is on neither list."""
    ordered: bool = False
    short_cutpoint: float | None = None
    """For one with many digits: a shorter number that parts all the tokens in the same way."""

    @property
    def nominal(self) -> bool:
        return self.cutpoint is None and not self.ordered

    def sides(self, values: Floats | pd.Categorical, rows: Ints) -> Ints:
        if not isinstance(values, pd.Categorical):
            numbers = values.take(rows)
            return np.where(np.isnan(numbers), _MISSING, numbers > (self.cutpoint or 0))
        side = dict.fromkeys(self.left_levels, _LEFT) | dict.fromkeys(self.right_levels, _RIGHT)
        by_code = [side.get(level, _ABSENT) for level in values.categories.tolist()]
        return np.array([*by_code, _MISSING]).take(values.codes.take(rows))

    def goes_left(self, sides: Ints) -> Bools:
        return np.array([True, False, self.absent_left, self.missing_left]).take(sides)

    def levels(self, left: bool) -> tuple[str, ...]:
        return self.left_levels if left else self.right_levels

    def branch(self, left: bool) -> str:
        """What a branch holds, without the variable's name."""
        if self.nominal:
            return ", ".join(self.levels(left))
        number = self.cutpoint if self.short_cutpoint is None else self.short_cutpoint
        cut = self.left_levels[-1] if self.ordered else label(number)
        return f"{'<=' if left else '>'} {cut}"

    def condition(self, left: bool) -> str:
        return f"{self.variable} {'= ' if self.nominal else ''}{self.branch(left)}"


@dataclass(frozen=True)
class Node(Stored, tag="node"):
    id: int
    depth: int
    n: int
    """The number of tokens that it was grown on."""
    counts: tuple[int, ...]
    mean: float | None
    split: Split | None
    children: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Placed:
    """Where a table's rows end up in a tree."""

    leaf: Ints
    absent: int
    """How many met a split that never saw their level."""
    missing: int
    """How many met one that they have no value for."""


@dataclass(frozen=True)
class Tree(Stored, tag="tree"):
    nodes: tuple[Node, ...]
    """In preorder, numbered from 1."""
    gated: bool = False
    """Whether its splits passed the grouped test, whose p-values they then have."""

    @property
    def leaves(self) -> list[Node]:
        return [node for node in self.nodes if not node.split]

    @property
    def splits(self) -> list[Split]:
        return [node.split for node in self.nodes if node.split]

    def walk(self, data: pd.DataFrame) -> Iterator[tuple[Node, Ints, Ints]]:
        """Each node in preorder, with the rows that reach it and how its split sees them."""
        used = {split.variable: split.cutpoint is None for split in self.splits}
        typed = {name: _typed(columns.column(data, name), coded) for name, coded in used.items()}
        reaching = {1: np.arange(len(data))}
        for node in self.nodes:
            rows = reaching.pop(node.id)
            sides = rows[:0]
            if node.split:
                sides = node.split.sides(typed[node.split.variable], rows)
                left = node.split.goes_left(sides)
                for child, goes in zip(node.children, (left, ~left), strict=True):
                    reaching[child] = rows.compress(goes)
            yield node, rows, sides

    def place(self, data: pd.DataFrame) -> Placed:
        leaf = np.empty(len(data), np.intp)
        met = np.zeros((4, len(data)), bool)
        for node, rows, sides in self.walk(data):
            if not node.split:
                leaf[rows] = node.id
            elif sides.max(initial=0) > _RIGHT:
                met[sides, rows] = True
        return Placed(leaf, *(int(np.count_nonzero(met[why])) for why in (_ABSENT, _MISSING)))

    def leaf_of(self, data: pd.DataFrame) -> Ints:
        return self.place(data).leaf

    def expected(self, data: pd.DataFrame) -> Floats:
        """Per row, its leaf's class shares or mean."""
        return self.expected_at(self.leaf_of(data))

    def expected_at(self, leaves: Ints) -> Floats:
        by_node = [np.divide(n.counts, n.n) if n.counts else n.mean for n in self.nodes]
        return np.array(by_node, float).take(leaves - 1, 0)

    def counted_on(self, tokens: Tokens, leaf: Ints) -> "Tree":
        """The same splits, with the sizes and outcomes of these tokens, which reach these
        leaves."""
        classes = len(tokens.sample.classes)
        slots = len(self.nodes) + 1
        sizes = np.bincount(leaf, minlength=slots)
        if classes:
            totals = sum_by(leaf * classes + tokens.codes, None, slots * classes).reshape(slots, -1)
        else:
            totals = sum_by(leaf, tokens.values, slots)
        nodes = []
        for node in reversed(self.nodes):
            for child in node.children:
                sizes[node.id] += sizes[child]
                totals[node.id] += totals[child]
            n = int(sizes[node.id])
            if classes:
                nodes.append(replace(node, n=n, counts=tuple(map(int, totals[node.id])), mean=None))
            else:
                nodes.append(replace(node, n=n, mean=float(totals[node.id] / n)))
        return replace(self, nodes=tuple(reversed(nodes)))

    def paths(self) -> dict[int, list[tuple[Split, bool]]]:
        """For each node, the splits above it, and whether it lies to their left."""
        paths: dict[int, list[tuple[Split, bool]]] = {1: []}
        for node in self.nodes:
            if node.split:
                for child, left in zip(node.children, (True, False), strict=True):
                    paths[child] = [*paths[node.id], (node.split, left)]
        return paths


def _typed(values: pd.Series, coded: bool) -> Floats | pd.Categorical:
    return columns.as_codes(values) if coded else columns.as_numbers(values)


def classify(shares: Floats, large: int, threshold: float) -> Ints:
    """Of two classes, the smaller when its share is above the threshold; of more, the commonest."""
    if shares.shape[1] > 2:
        return np.asarray(shares.argmax(1))
    return np.where(shares[:, 1 - large] > threshold, 1 - large, large)
