"""How patterns travel down a batch of trees."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from varbrul_tree.base import Floats, Ints, members
from varbrul_tree.trees.batch import Batch, is_wide, list_lengths
from varbrul_tree.trees.encoding import Codes, Patterns

Array = TypeVar("Array", Ints, Floats)

LOOKUPS_AT_ONCE = 30_000
"""Few enough to stay in the processor's cache."""
FEW_NODES = 25
MOST_FILLED_IN = 8_000_000
"""Nodes to a tree, and nodes x patterns."""
SHORTEST_RUNS = 2
"""Unless runs are longer than this on average, following single patterns is as quick."""


class Routes:
    """A batch's splits as tables, so that a step down is a few look-ups."""

    def __init__(self, batch: Batch) -> None:
        predictors = batch.predictors
        variable = batch.variable
        self.batch = batch
        self.starts = batch.list_starts
        self.splits = ~batch.is_leaf
        self.child = np.repeat(batch.left, list_lengths(predictors)[variable]) + batch.goes_right
        self.wide = np.array([*map(is_wide, predictors), False])[variable]
        self.missing = np.array([*(p.size for p in predictors), 0])[variable]

    def lookup(self, per_node: Array, patterns: Patterns) -> Array:
        """Trees by patterns: the value of the leaf that the pattern reaches."""
        count = len(patterns)
        runs = len(patterns.run_starts)
        found = np.empty((self.batch.trees, count), per_node.dtype)
        bounds = self._bounds(patterns.fastest) if count > SHORTEST_RUNS * runs else None
        step = max(1, LOOKUPS_AT_ONCE // max(1, count if bounds is None else runs))
        for first in range(0, len(found), step):
            lines = found[first : first + step].reshape(-1)
            trees = np.arange(first, min(first + step, len(found)))
            if bounds is None:
                tree = np.repeat(trees, count)
                pattern = np.tile(np.arange(count), len(trees))
                lines[:] = per_node.take(self._leaves(tree, pattern, patterns))
            else:
                leaves, lengths = self._stretches(trees, patterns, bounds)
                lines[:] = np.repeat(per_node.take(leaves), lengths)
        return found

    def classes(self, per_node: Ints, patterns: Patterns) -> Codes:
        """The same for a class. Small trees are quicker to fill in whole, from the leaves up."""
        batch = self.batch
        nodes = len(per_node)
        is_small = nodes <= FEW_NODES * batch.trees and nodes * len(patterns) <= MOST_FILLED_IN
        if not is_small or self.wide.any():
            return self.lookup(per_node, patterns)
        right = np.empty((nodes, len(patterns)), bool)
        for variable, at in members(np.where(self.splits, batch.variable, -1)):
            places = self.starts[at, None] + np.arange(batch.predictors[variable].size + 2)
            right[at] = batch.goes_right[places].take(patterns.codes[variable], 1)
        narrow = per_node.astype(np.min_scalar_type(per_node.max()))
        found = narrow[:, None].repeat(len(patterns), 1)
        for parents in reversed(self._parents()):
            left = found[batch.left[parents]]
            found[parents] = left ^ right[parents] * (left ^ found[batch.left[parents] + 1])
        return found[: batch.trees]

    def _parents(self) -> list[Ints]:
        """The nodes that split, depth by depth."""
        depths = []
        nodes = np.arange(self.batch.trees)
        while len(parents := nodes[self.splits[nodes]]):
            depths.append(parents)
            nodes = np.append(self.batch.left[parents], self.batch.left[parents] + 1)
        return depths

    def _bounds(self, variable: int) -> Ints:
        """Per node, the highest code of a numeric predictor that can reach it."""
        batch = self.batch
        bounds = np.full(len(batch.owner), batch.predictors[variable].size)
        for parents in self._parents():
            left = batch.left[parents]
            bound = bounds[parents]
            bounds[left] = np.where(batch.variable[parents] == variable, batch.cut[parents], bound)
            bounds[left + 1] = bound
        return bounds

    def _stretches(self, trees: Ints, patterns: Patterns, bounds: Ints) -> tuple[Ints, Ints]:
        """Tree by tree, the leaf and the length of each stretch of patterns that go together.

        A run goes with its first pattern as far as that leaf's bound, and the rest starts again.
        """
        count = len(patterns)
        rank = patterns.rank
        first = patterns.run_starts
        start, end = np.tile([first, np.append(first[1:], count)], len(trees))
        line = np.repeat(np.arange(len(trees)), len(first))
        leaf_at = np.full(len(trees) * count, -1, np.int32)
        while len(start):
            leaf = leaf_at[line * count + start] = self._leaves(trees[0] + line, start, patterns)
            room = bounds.take(leaf) - patterns.codes[patterns.fastest].take(start)
            last = rank.take(start) + room.clip(0)  # a missing value lies beyond any bound
            cut = np.flatnonzero(last < rank.take(end - 1))
            line = line.take(cut)
            end = end.take(cut)
            start = np.searchsorted(rank, last.take(cut), "right")
        starts = np.flatnonzero(leaf_at >= 0)
        return leaf_at.take(starts).astype(np.intp), np.diff(starts, append=len(leaf_at))

    def _leaves(self, tree: Ints, pattern: Ints, patterns: Patterns) -> Ints:
        if (parts := round(len(tree) / LOOKUPS_AT_ONCE)) < 2:
            return self.descend(tree, pattern, patterns.codes)
        pairs = zip(np.array_split(tree, parts), np.array_split(pattern, parts), strict=True)
        return np.concatenate([self.descend(*pair, patterns.codes) for pair in pairs])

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
        row_start = self.batch.variable * codes.shape[1]
        flat_codes = codes.ravel()
        found = node.copy()
        travelling = np.arange(len(node))
        any_wide = self.wide.any()
        while True:
            moving = self.splits.take(node)
            # Those at a leaf stay put, so it pays to set them aside only when they are many.
            if np.count_nonzero(moving) < 0.6 * len(node) or not len(node):
                found[travelling] = node
                kept = np.flatnonzero(moving)
                if not len(kept):
                    return found
                node, pattern, travelling = (a.take(kept) for a in (node, pattern, travelling))
            code = flat_codes.take(row_start.take(node) + pattern)
            if any_wide:
                at = np.flatnonzero(self.wide.take(node))
                here = node.take(at)
                value = code.take(at)
                is_missing = value == self.missing.take(here)
                code[at] = (value > self.batch.cut.take(here)) * 1 + is_missing
            parent = node
            node = self.child.take(self.starts.take(node) + code)
            if detour:
                detour(parent, node)
