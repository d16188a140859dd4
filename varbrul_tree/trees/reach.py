"""Which rows of a table reach each node. The trees of a search have many nodes in common, and
whatever depends only on those rows is worked out once for all of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varbrul_tree.base import Bools, Ints, looked_up, members
from varbrul_tree.trees.batch import Batch, is_wide, list_lengths
from varbrul_tree.trees.encoding import Codes, Predictor, encode_all


@dataclass(frozen=True, eq=False)
class Reach:
    rows: Ints
    key: int
    """The same for the same rows, by whichever splits they came together."""


Rule = tuple[int, int, bytes]
"""A split's predictor, cut and sides, as in `Batch`."""


@dataclass(frozen=True)
class Reaches:
    """What reaches each of some nodes."""

    distinct: list[Reach]
    of_node: Ints

    def only(self, nodes: Ints) -> "Reaches":
        return Reaches(self.distinct, self.of_node[nodes])

    def grouped(self, wanted: Bools, first: int) -> Iterator[tuple[Ints, Ints]]:
        """Some rows, and the wanted nodes that they reach, numbered from `first`."""
        for reach, nodes in members(np.where(wanted, self.of_node, -1)):
            yield self.distinct[reach].rows, first + nodes


class Rules:
    """The splits of one depth. Nodes are numbered within their depth."""

    def __init__(self, lengths: Ints, variable: Ints, cut: Ints, goes_right: Bools) -> None:
        """`lengths` are from `list_lengths`, and the rest as in `Batch`."""
        ends = np.cumsum(lengths[variable])
        splits = variable < len(lengths) - 1
        facts = np.array([variable, cut, ends - lengths[variable], ends])[:, splits].tolist()
        sides = goes_right[: ends[-1]].tobytes()
        numbers: dict[Rule, int] = {}
        self.of_node = np.full(len(variable), -1)
        """The number of each node's rule; -1 for a leaf."""
        self.of_node[splits] = [
            numbers.setdefault((predictor, at, sides[start:end]), len(numbers))
            for predictor, at, start, end in zip(*facts, strict=True)
        ]
        self.distinct = list(numbers)
        self.left = 2 * np.cumsum(splits) - 2
        self.applied: dict[tuple[Sieve, int, int], tuple[Reach, Reach]] = {}
        """By a reach's key and a rule's number: the halves that are known already."""


class Sieve:
    """Parts the rows of a table as the nodes of a batch do."""

    def __init__(
        self, predictors: tuple[Predictor, ...], codes: Codes, order: Ints | None = None
    ) -> None:
        """Its rows are the table's in some `order`, but keys are those of the table as it is."""
        self.predictors = predictors
        self.order = np.arange(codes.shape[1]) if order is None else order
        self.codes = codes.take(self.order, 1)
        # A sum of random labels is a key that is quicker than a hash, and as sure.
        labels = np.random.default_rng(0).integers(2**64, size=len(self.order), dtype=np.uint64)
        self.labels = labels.take(self.order)
        self.root = self.reach(np.arange(len(labels)))

    @classmethod
    def of(cls, predictors: tuple[Predictor, ...], data: pd.DataFrame) -> "Sieve":
        """Sorted, so that the rows of a node lie close together."""
        codes = encode_all(predictors, data)
        return cls(predictors, codes, np.lexsort(codes[::-1]))

    def reach(self, rows: Ints) -> Reach:
        return Reach(rows, int(self.labels.take(rows).sum()))

    def sides(self, reach: Reach, rule: Rule) -> tuple[Ints, Ints]:
        """The places among its rows that go left, and those that go right."""
        variable, cut, listed = rule
        sides = np.frombuffer(listed, bool)
        predictor = self.predictors[variable]
        codes: Codes = self.codes[variable].take(reach.rows)
        if not is_wide(predictor):
            right = looked_up(sides, codes)
        elif sides[2]:  # missing values, which have the highest code
            right = codes > cut
        else:
            right = (codes > cut) & (codes != predictor.size)
        return (~right).nonzero()[0], right.nonzero()[0]

    def halves(self, reach: Reach, first: Ints, second: Ints) -> tuple[Reach, Reach]:
        """Given as places among its rows. Only the smaller has its key added up."""
        if len(first) > len(second):
            return self.halves(reach, second, first)[::-1]
        few = self.reach(reach.rows.take(first))
        return few, Reach(reach.rows.take(second), (reach.key - few.key) % 2**64)

    def roots(self, trees: int) -> Reaches:
        return Reaches([self.root], np.zeros(trees, np.intp))

    def depths(self, batch: Batch) -> Iterator[tuple[slice, Reaches]]:
        """The nodes of each depth, and what reaches them."""
        lengths = list_lengths(self.predictors)
        reaches = self.roots(batch.trees)
        first = 0
        while len(reaches.of_node):
            layer = slice(first, first + len(reaches.of_node))
            yield layer, reaches
            sides = batch.goes_right[batch.list_starts[first] :]
            rules = Rules(lengths, batch.variable[layer], batch.cut[layer], sides)
            reaches = Parting(self, reaches, rules).children()
            first = layer.stop

    def leaves(self, batch: Batch) -> Iterator[tuple[Ints, Ints]]:
        """Some rows, and the leaves that exactly those rows reach."""
        is_leaf = batch.is_leaf
        for layer, reaches in self.depths(batch):
            yield from reaches.grouped(is_leaf[layer], layer.start)


class Parting:
    """The different ways in which the nodes of one depth part their rows."""

    def __init__(self, sieve: Sieve, reaches: Reaches, rules: Rules) -> None:
        self.sieve = sieve
        self.rules = rules
        count = len(rules.distinct)
        pairs = (reaches.of_node * count + rules.of_node)[rules.of_node >= 0]
        ways, self.of_parent = np.unique(pairs, return_inverse=True)
        self.ways = [(reaches.distinct[way // count], way % count) for way in ways.tolist()]
        self.rows = sum(len(reach.rows) for reach, _ in self.ways)

    def children(self) -> Reaches:
        known: dict[int, tuple[int, Reach]] = {}
        numbers = [
            known.setdefault(child.key, (len(known), child))[0]
            for way in self.ways
            for child in self._halves(*way)
        ]
        of_way = np.array(numbers, np.intp).reshape(-1, 2)
        return Reaches([child for _, child in known.values()], of_way[self.of_parent].ravel())

    def _halves(self, reach: Reach, number: int) -> tuple[Reach, Reach]:
        sieve = self.sieve
        known = self.rules.applied.pop((sieve, reach.key, number), None)
        return known or sieve.halves(reach, *sieve.sides(reach, self.rules.distinct[number]))
