"""Many trees held as arrays."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from functools import cached_property
from itertools import compress

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints, Stored
from varbrul_tree.trees.encoding import Predictor
from varbrul_tree.trees.entries import sizes_of
from varbrul_tree.trees.tree import Node, Split, Tree

LISTED_VALUES = 128
"""A split lists the side of every code, unless its predictor is continuous and has more values
than this. Then it lists three: at or below the cut, above it, and missing."""


MOST_TYPED_DIGITS = 10


def is_wide(predictor: Predictor) -> bool:
    return not predictor.levels and predictor.size > LISTED_VALUES


def list_lengths(predictors: tuple[Predictor, ...]) -> Ints:
    """How many sides a split on each predictor lists; last, the one of a leaf."""
    return np.array([*(3 if is_wide(p) else p.size + 2 for p in predictors), 1])


@dataclass(frozen=True, eq=False)
class Batch(Stored, tag="tree_batch"):
    """Nodes are numbered depth by depth across all trees, so tree i has its root at node i."""

    predictors: tuple[Predictor, ...]
    trees: int
    centre: float | None
    """What was taken off a numeric response; None for classes."""
    owner: Ints
    """Per node, as are the next six: the tree that it belongs to."""
    totals: Floats
    """Class counts by nodes; or the count, sum and sum of squares."""
    variable: Ints
    """For a leaf, the number after the last predictor."""
    left: Ints
    """The left child, which the right one follows. A leaf points to itself."""
    cut: Ints
    statistic: Floats
    p: Floats
    goes_right: Bools
    """Every node's list of sides, end to end."""
    occurs: Bools
    """Beside each side, whether the node had training tokens with that code."""
    gated: bool = False

    @property
    def is_leaf(self) -> Bools:
        return np.asarray(self.variable == len(self.predictors))

    @cached_property
    def list_starts(self) -> Ints:
        lengths = list_lengths(self.predictors)[self.variable]
        return np.cumsum(lengths) - lengths

    @cached_property
    def sizes(self) -> Floats:
        return sizes_of(self.totals, self.centre is not None)

    @cached_property
    def expected(self) -> Floats:
        """Each node's class shares (nodes by classes), or its mean."""
        sizes = np.maximum(self.sizes, 1)
        if self.centre is None:
            return (self.totals / sizes).T
        return np.asarray(self.totals[1] / sizes + self.centre)

    def tree(self, index: int) -> Tree:
        """One of the trees as a plain value, numbered in preorder."""
        order = []
        waiting = [(index, 0)]
        while waiting:
            node, depth = waiting.pop()
            order.append((node, depth))
            if (left := int(self.left[node])) != node:
                waiting += [(left + 1, depth + 1), (left, depth + 1)]
        number = {node: place for place, (node, _) in enumerate(order, 1)}
        starts = self.list_starts
        sizes = self.sizes
        expected = self.expected

        def built(node: int, depth: int) -> Node:
            left = int(self.left[node])
            return Node(
                number[node],
                depth,
                int(sizes[node]),
                tuple(map(int, self.totals[:, node].tolist())) if self.centre is None else (),
                None if self.centre is None else float(expected[node]),
                None if left == node else self._split(node, int(starts[node])),
                () if left == node else (number[left], number[left + 1]),
            )

        return Tree(tuple(built(*place) for place in order), self.gated)

    def _split(self, node: int, start: int) -> Split:
        predictor = self.predictors[self.variable[node]]
        cut = int(self.cut[node])
        test = predictor.name, float(self.statistic[node]), float(self.p[node])
        missing = start + (2 if is_wide(predictor) else predictor.size)
        missing_left = not self.goes_right[missing]
        if not predictor.nominal:
            if predictor.levels:
                sides = predictor.levels[: cut + 1], predictor.levels[cut + 1 :]
                return Split(*test, missing_left, None, *sides, missing_left, ordered=True)
            point, above = predictor.values[cut : cut + 2].tolist()
            return Split(*test, missing_left, point, short_cutpoint=_shortened(point, above))
        occurs = self.occurs[start:missing].tolist()
        seen = [
            *compress(
                zip(predictor.levels, self.goes_right[start:missing].tolist(), strict=True), occurs
            )
        ]
        sides = (
            tuple(lv for lv, right in seen if not right),
            tuple(lv for lv, right in seen if right),
        )
        return Split(*test, missing_left, None, *sides, not self.goes_right[missing + 1])


def _shortened(cut: float, next_value: float) -> float | None:
    """A cut at a computed value, such as a logarithm, rounded up to stay below the next."""
    if float(f"{cut:.{MOST_TYPED_DIGITS}g}") == cut:
        return None
    rounded = (float(Context(digits, ROUND_CEILING).create_decimal(cut)) for digits in range(7, 16))
    return next((number for number in rounded if number < next_value), None)
