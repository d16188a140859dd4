"""The best split of every node of a batch, each on the predictor that the node chose."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varbrul_tree.base import Bools, Floats, Ints, ratio
from varbrul_tree.trees.association import EQUAL
from varbrul_tree.trees.entries import CodeTotals, sizes_of, sum_of_squares


@dataclass
class Splits:
    found: Bools
    """Per node, as are the next three."""
    cut: Ints
    """The highest code that goes left, for a numeric predictor."""
    absent_right: Bools
    missing_right: Bools
    right: Bools
    """For each code of the tally."""


def best_splits(
    tally: CodeTotals, sizes: Ints, nominal: Bools, numeric_response: bool, min_leaf: float
) -> Splits:
    """`sizes` and `nominal` describe each node's predictor."""
    count = len(sizes)
    found, absent, missing = np.zeros((3, count), bool)
    splits = Splits(
        found, np.zeros(count, np.intp), absent, missing, np.zeros(len(tally.node), bool)
    )
    has_value = tally.code < sizes.take(tally.node)
    of_levels = nominal.take(tally.node)
    for is_nominal in (False, True):
        wanted = has_value & (of_levels == is_nominal)
        if not wanted.any():
            continue
        own = tally if wanted.all() else tally.only(wanted)
        codes = _Codes(own.node, own.totals, numeric_response, min_leaf)
        if is_nominal:
            score, right, absent_right = _group_levels(codes)
            splits.absent_right[codes.nodes] = absent_right
        else:
            score, last_left = codes.best_prefix(codes.scores(codes.size, codes.excess))
            right = np.arange(len(own.node)) > codes.each(last_left)
            splits.cut[codes.nodes] = own.code[last_left]
        splits.found[codes.nodes] = score > EQUAL
        splits.right[wanted] = right
        on_right = np.add.reduceat(codes.size * right, codes.starts)
        splits.missing_right[codes.nodes] = 2 * on_right >= codes.node_size
    splits.right[~has_value] = splits.missing_right[tally.node[~has_value]]
    return splits


def by_side(tally: CodeTotals, splits: Splits, sizes: Ints) -> CodeTotals:
    """For cuts of numbers: each side's codes as one, the highest, which has the same best cut."""
    facts = tally.node, splits.right, tally.code < sizes.take(tally.node)
    changes = reduce(np.logical_or, (each[1:] != each[:-1] for each in facts))
    lasts = np.flatnonzero(np.append(changes, True))
    totals = np.add.reduceat(tally.totals, np.append(0, lasts[:-1] + 1), axis=1)
    return CodeTotals(tally.node[lasts], tally.code[lasts], totals)


class _Codes:
    """The occurring codes of several nodes, end to end, with what z needs of each."""

    def __init__(self, node: Ints, totals: Floats, numeric: bool, min_leaf: float) -> None:
        self.starts = np.flatnonzero(np.append(True, node[1:] != node[:-1]))
        self.lengths = np.append(self.starts[1:], len(node)) - self.starts
        self.nodes = node[self.starts]
        self.size = sizes_of(totals, numeric)
        whole = np.add.reduceat(totals, self.starts, axis=1)
        self.node_size = n = sizes_of(whole, numeric)
        # Two classes mirror each other, so the first says it all.
        response = slice(1, 2) if numeric else slice(0, 1 if len(totals) == 2 else None)
        mean = whole[response] / n
        variance = sum_of_squares(*whole)[None] / n if numeric else mean * (1 - mean)
        unit = np.sqrt(ratio(np.maximum(n - 1, 0) * np.ones_like(mean), variance))
        # D over the response's SD. On that scale, running sums can cross from node to node.
        self.excess = (totals[response] - self.each(mean) * self.size) * self.each(unit)
        self.n = self.each(n)
        self.least = self.each(np.maximum(0.01 * n + 1, min_leaf))
        self.most = self.each(np.minimum(0.99 * n - 1, n - min_leaf))

    def each(self, per_node: NDArray[Any]) -> NDArray[Any]:
        """A node's value, for each of its codes."""
        return per_node.repeat(self.lengths, axis=-1)

    def z(self, excess: Floats, size: Floats) -> Floats:
        return np.asarray(excess / np.sqrt(np.maximum(size * (self.n - size), 1)))

    def _running(self, values: Floats) -> Floats:
        running = values.cumsum(-1)
        running -= self.each(running.take(self.starts, -1) - values.take(self.starts, -1))
        return running

    def scores(self, size: Floats, excess: Floats) -> Floats:
        """The score of parting each node after each code, given these in some order of codes."""
        size = self._running(size)
        score = self.z(reduce(np.maximum, np.abs(self._running(excess))), size)
        score *= (self.least <= size) & (size <= self.most)
        return score

    def best_prefix(self, score: Floats) -> tuple[Floats, Ints]:
        """Per node, the highest score and the first place that equals it."""
        best = np.maximum.reduceat(score, self.starts)
        equal = np.flatnonzero(score >= self.each(best * (1 - EQUAL)))
        return best, equal[np.searchsorted(equal, self.starts)]


def _group_levels(codes: _Codes) -> tuple[Floats, Bools, Bools]:
    """Order the levels by their own z in each response column; those above the cut go left.

    Returns each node's score, each level's side, and the side of the levels that are absent.
    """
    best = np.zeros(len(codes.nodes))
    absent_right = np.zeros(len(codes.nodes), bool)
    right = np.zeros(len(codes.size), bool)
    # In a narrow type, since a stable sort of that is several times quicker than lexsort.
    owner = codes.each(np.arange(len(codes.nodes), dtype=np.min_scalar_type(len(codes.nodes))))
    for value in codes.z(codes.excess, codes.size):
        order = value.argsort()
        order = order.take(owner.take(order).argsort(kind="stable"))
        ranked = value[order]
        tied_with_next = np.diff(ranked, append=np.inf) <= EQUAL
        scores = codes.scores(codes.size.take(order), codes.excess.take(order, 1))
        score, last = codes.best_prefix(np.where(tied_with_next, 0.0, scores))
        better = score > best * (1 + EQUAL)
        best = np.where(better, score, best)
        right = np.where(codes.each(better), value <= codes.each(ranked[last]), right)
        absent_right = np.where(better, ranked[last] >= -EQUAL, absent_right)
    return best, right, absent_right
