"""Many trees held as arrays, and the way that patterns travel down them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from varbrul_tree.arrays import Bools, Floats, Ints
from varbrul_tree.stored import Stored
from varbrul_tree.trees.encoding import Codes, Patterns, Predictor
from varbrul_tree.trees.entries import sizes_of
from varbrul_tree.trees.tree import Node, Split, Tree

Array = TypeVar("Array", Ints, Floats)

LOOKUPS_AT_ONCE = 30_000
"""Few enough to stay in the processor's cache."""
LISTED_VALUES = 128
"""A split lists the side of every code, unless its predictor is continuous and has more values
than this. Then it lists three: at or below the cut, above it, and missing."""


def is_wide(predictor: Predictor) -> bool:
    return not predictor.levels and predictor.size > LISTED_VALUES


def list_lengths(predictors: tuple[Predictor, ...]) -> Ints:
    """How many sides a split on each predictor lists; last, the one of a leaf."""
    return np.array([*(3 if is_wide(p) else p.size + 2 for p in predictors), 1])


@dataclass(frozen=True, eq=False)
class Batch(Stored):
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

    def lookup(self, per_node: Array, patterns: Patterns) -> Array:
        """Trees by patterns: the value of the leaf that the pattern reaches."""
        routes, step = Routes(self), max(1, LOOKUPS_AT_ONCE // self.trees)
        found = np.empty((self.trees, len(patterns)), per_node.dtype)
        for start in range(0, len(patterns), step):
            codes = patterns.codes[:, start : start + step]
            roots, pattern = np.indices((self.trees, codes.shape[1])).reshape(2, -1)
            leaves = routes.descend(roots, pattern, codes)
            found[:, start : start + step] = per_node.take(leaves).reshape(self.trees, -1)
        return found

    def tree(self, index: int) -> Tree:
        """One of the trees as a plain value, numbered in preorder."""
        order, waiting = [], [(index, 0)]
        while waiting:
            node, depth = waiting.pop()
            order.append((node, depth))
            if (left := int(self.left[node])) != node:
                waiting += [(left + 1, depth + 1), (left, depth + 1)]
        number = {node: place for place, (node, _) in enumerate(order, 1)}
        starts, sizes, expected = self.list_starts, self.sizes, self.expected

        def built(node: int, depth: int) -> Node:
            left = int(self.left[node])
            return Node(
                number[node],
                depth,
                int(sizes[node]),
                tuple(map(int, self.totals[:, node])) if self.centre is None else (),
                None if self.centre is None else float(expected[node]),
                None if left == node else self._split(node, int(starts[node])),
                () if left == node else (number[left], number[left + 1]),
            )

        return Tree(tuple(built(*place) for place in order))

    def _split(self, node: int, start: int) -> Split:
        predictor, cut = self.predictors[self.variable[node]], int(self.cut[node])
        test = predictor.name, float(self.statistic[node]), float(self.p[node])
        missing = start + (2 if is_wide(predictor) else predictor.size)
        missing_left = not self.goes_right[missing]
        if not predictor.nominal:
            if predictor.levels:
                below, above = predictor.levels[: cut + 1], predictor.levels[cut + 1 :]
                return Split(*test, missing_left, None, below, above, missing_left, ordered=True)
            return Split(*test, missing_left, float(predictor.values[cut]))
        levels = np.array(predictor.levels, object)
        right, occurs = self.goes_right[start:missing], self.occurs[start:missing]
        sides = tuple(levels[occurs & ~right]), tuple(levels[occurs & right])
        return Split(*test, missing_left, None, *sides, not self.goes_right[missing + 1])


class Routes:
    """A batch's splits as tables, so that a step down is a few look-ups."""

    def __init__(self, batch: Batch) -> None:
        predictors, variable = batch.predictors, batch.variable
        self.batch, self.starts, self.splits = batch, batch.list_starts, ~batch.is_leaf
        self.child = np.repeat(batch.left, list_lengths(predictors)[variable]) + batch.goes_right
        self.wide = np.array([*map(is_wide, predictors), False])[variable]
        self.missing = np.array([*(p.size for p in predictors), 0])[variable]

    def descend(
        self,
        node: Ints,
        pattern: Ints,
        codes: Codes,
        detour: Callable[[Ints, Ints], None] | None = None,
    ) -> Ints:
        """Send each pattern (a column of `codes`) from its node down to a leaf.

        At each depth, `detour` is given the nodes and their children, and may change the latter.
        """
        row_start, flat_codes = self.batch.variable * codes.shape[1], codes.ravel()
        found, travelling, any_wide = node.copy(), np.arange(len(node)), self.wide.any()
        while True:
            moving = self.splits.take(node)
            # Those at a leaf stay put, so it pays to set them aside only when they are many.
            if np.count_nonzero(moving) < 0.6 * len(node) or not len(node):
                found[travelling] = node
                kept = np.flatnonzero(moving)
                if not len(kept):
                    return found
                node, pattern, travelling = (
                    node.take(kept),
                    pattern.take(kept),
                    travelling.take(kept),
                )
            code = flat_codes.take(row_start.take(node) + pattern)
            if any_wide:
                at = np.flatnonzero(self.wide.take(node))
                here, value = node.take(at), code.take(at)
                code[at] = (value > self.batch.cut.take(here)) * 1 + (
                    value == self.missing.take(here)
                )
            parent, node = node, self.child.take(self.starts.take(node) + code)
            if detour:
                detour(parent, node)
