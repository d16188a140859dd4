"""Which rows of a table reach each node. The trees of a search have many nodes in common, and
whatever depends only on those rows is worked out once for all of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Bools, Ints
from varbrul_tree.trees.batch import Batch, is_wide, list_lengths
from varbrul_tree.trees.encoding import Codes, Predictor


@dataclass(frozen=True, eq=False)
class Reach:
    rows: Ints
    key: int
    """The same for the same rows, by whichever splits they came together."""

    def without(self, part: "Reach", rest: Ints) -> "Reach":
        """`rest` are the rows that are not in the `part`."""
        return Reach(rest, (self.key - part.key) % 2**64)


Rule = tuple[int, int, bytes]
"""A split's predictor, cut and sides, as in `Batch`."""
Depth = tuple[Ints, Ints, Bools]
"""The same three for all the nodes of one depth."""


class Sieve:
    """Parts the rows of a table as the nodes of a batch do."""

    def __init__(
        self, predictors: tuple[Predictor, ...], codes: Codes, order: Ints | None = None
    ) -> None:
        """If the table was put in some `order`, keys are still those of the table as it was."""
        self.predictors = predictors
        self.codes = codes
        self.lengths = list_lengths(predictors)
        # A sum of random labels is a key that is quicker than a hash, and as sure.
        self.labels = np.random.default_rng(0).integers(2**64, size=len(codes[0]), dtype=np.uint64)
        if order is not None:
            self.labels = self.labels.take(order)
        self.root = self.reach(np.arange(len(self.labels)))

    def reach(self, rows: Ints) -> Reach:
        return Reach(rows, int(self.labels.take(rows).sum()))

    def goes_right(self, rows: Ints, rule: Rule) -> Bools:
        variable, cut, listed = rule
        sides = np.frombuffer(listed, bool)
        predictor = self.predictors[variable]
        codes: Codes = self.codes[variable].take(rows)
        if is_wide(predictor):
            return np.where(codes == predictor.size, sides[2], codes > cut)
        return sides.take(codes)

    def parted(self, reach: Reach, rule: Rule) -> tuple[Reach, Reach]:
        right = self.goes_right(reach.rows, rule)
        left = self.reach(reach.rows.compress(~right))
        return left, reach.without(left, reach.rows.compress(right))

    def depths(self, batch: Batch) -> Iterator[tuple[slice, dict[int, Reach]]]:
        """The nodes of each depth, and what reaches them."""
        reach = dict.fromkeys(range(batch.trees), self.root)
        first = 0
        while reach:
            layer = slice(first, first + len(reach))
            yield layer, reach
            sides = batch.goes_right[batch.list_starts[first] :]
            splits = batch.variable[layer], batch.cut[layer], sides
            reach = Parting(self, reach, splits).children()
            first = layer.stop

    def leaves(self, batch: Batch) -> Iterator[tuple[Ints, Ints]]:
        """Some rows, and the leaves that exactly those rows reach."""
        is_leaf = batch.is_leaf
        for layer, reach in self.depths(batch):
            alike: dict[int, list[int]] = {}
            for node in np.flatnonzero(is_leaf[layer]).tolist():
                alike.setdefault(reach[node].key, []).append(node)
            for nodes in alike.values():
                yield reach[nodes[0]].rows, layer.start + np.array(nodes)


class Rules:
    """The splits of one depth. Nodes are numbered within their depth."""

    def __init__(self, sieve: Sieve, splits: Depth) -> None:
        variable, cut, goes_right = splits
        lengths = sieve.lengths[variable]
        ends = np.cumsum(lengths)
        self.splits = variable < len(sieve.predictors)
        self.sides = goes_right[: lengths.sum()].tobytes()
        left = 2 * np.cumsum(self.splits) - 2
        self.facts = np.array([variable, cut, ends - lengths, ends, left])

    def of(self, nodes: Ints) -> Iterator[tuple[int, Rule, int]]:
        """For each of these nodes that splits: its place among them, its rule, its left child."""
        places = np.flatnonzero(self.splits[nodes])
        variable, cut, starts, ends, left = self.facts[:, nodes[places]].tolist()
        sides = [self.sides[start:end] for start, end in zip(starts, ends, strict=True)]
        return zip(places.tolist(), zip(variable, cut, sides, strict=True), left, strict=True)


class Parting:
    """The different ways in which some nodes of one depth part their rows."""

    def __init__(self, sieve: Sieve, reach: Mapping[int, Reach], splits: Depth) -> None:
        self.sieve = sieve
        parents = list(reach.values())
        self.ways: dict[tuple[int, Rule], tuple[Reach, list[int]]] = {}
        """The rows that are parted, and the nodes' left children."""
        for place, rule, left in Rules(sieve, splits).of(np.array(list(reach))):
            parent = parents[place]
            self.ways.setdefault((parent.key, rule), (parent, []))[1].append(left)
        self.rows = sum(len(parent.rows) for parent, _ in self.ways.values())

    def children(self) -> dict[int, Reach]:
        children = {}
        for (_, rule), (parent, lefts) in self.ways.items():
            first, second = self.sieve.parted(parent, rule)
            for left in lefts:
                children[left] = first
                children[left + 1] = second
        return children
