"""The best split of every node of a batch, each on the predictor that the node chose."""

from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints, ratio, sum_by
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
    has_value = tally.code < sizes[tally.node]
    for is_nominal in (False, True):
        at = np.flatnonzero(has_value & (nominal[tally.node] == is_nominal))
        if not len(at):
            continue
        codes = _Codes(tally.node[at], tally.totals.take(at, 1), numeric_response, min_leaf)
        if is_nominal:
            score, right, absent_right = _group_levels(codes)
            splits.absent_right[codes.nodes] = absent_right
        else:
            score, last_left = codes.best_prefix(codes.scores(np.arange(len(at))))
            right = np.arange(len(at)) > last_left[codes.owner]
            splits.cut[codes.nodes] = tally.code[at[last_left]]
        splits.found[codes.nodes] = score > EQUAL
        splits.right[at] = right
        on_right = sum_by(codes.owner, codes.size * right, len(codes.nodes))
        splits.missing_right[codes.nodes] = 2 * on_right >= codes.node_size
    splits.right[~has_value] = splits.missing_right[tally.node[~has_value]]
    return splits


class _Codes:
    """The occurring codes of several nodes, end to end, with what z needs of each."""

    def __init__(self, node: Ints, totals: Floats, numeric: bool, min_leaf: float) -> None:
        first = np.append(True, node[1:] != node[:-1])
        self.starts = np.flatnonzero(first)
        self.owner = np.cumsum(first) - 1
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
        self.excess = (totals[response] - mean[:, self.owner] * self.size) * unit[:, self.owner]
        self.n = n[self.owner]
        self.before = (np.cumsum(n) - n)[self.owner]
        self.least = np.maximum(0.01 * n + 1, min_leaf)[self.owner]
        self.most = np.minimum(0.99 * n - 1, n - min_leaf)[self.owner]

    def z(self, excess: Floats, size: Floats) -> Floats:
        return np.asarray(excess / np.sqrt(np.maximum(size * (self.n - size), 1)))

    def scores(self, order: Ints) -> Floats:
        """The score of parting each node after each code, with its codes in this order."""
        size = np.cumsum(self.size[order]) - self.before
        excess = self.excess.take(order, 1)
        running = np.cumsum(excess, axis=1)
        running -= (running[:, self.starts] - excess[:, self.starts])[:, self.owner]
        score = self.z(np.abs(running).max(0), size)
        return np.where((self.least <= size) & (size <= self.most), score, 0.0)

    def best_prefix(self, score: Floats) -> tuple[Floats, Ints]:
        """Per node, the highest score and the first place that equals it."""
        best = np.maximum.reduceat(score, self.starts)
        equal = np.flatnonzero(score >= (best * (1 - EQUAL))[self.owner])
        return best, equal[np.searchsorted(equal, self.starts)]


def _group_levels(codes: _Codes) -> tuple[Floats, Bools, Bools]:
    """Order the levels by their own z in each response column; those above the cut go left.

    Returns each node's score, each level's side, and the side of the levels that are absent.
    """
    best = np.zeros(len(codes.nodes))
    absent_right = np.zeros(len(codes.nodes), bool)
    right = np.zeros(len(codes.owner), bool)
    for value in codes.z(codes.excess, codes.size):
        order = np.lexsort((value, codes.owner))
        ranked = value[order]
        tied_with_next = np.diff(ranked, append=np.inf) <= EQUAL
        score, last = codes.best_prefix(np.where(tied_with_next, 0.0, codes.scores(order)))
        better = score > best * (1 + EQUAL)
        best = np.where(better, score, best)
        right = np.where(better[codes.owner], value <= ranked[last][codes.owner], right)
        absent_right = np.where(better, ranked[last] >= -EQUAL, absent_right)
    return best, right, absent_right
