"""Which rows of a table reach each node. The trees of a search have many nodes in common, and
whatever depends only on those rows is worked out once for all of them."""

from collections.abc import Iterator, Mapping, Sequence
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

    def __init__(self, predictors: tuple[Predictor, ...], codes: Sequence[Codes] | Codes) -> None:
        self.predictors = predictors
        self.codes = codes
        self.lengths = list_lengths(predictors)
        # A sum of random labels is a key that is quicker than a hash, and as sure.
        self.labels = np.random.default_rng(0).integers(2**64, size=len(codes[0]), dtype=np.uint64)
        self.root = self.reach(np.arange(len(self.labels)))

    def reach(self, rows: Ints) -> Reach:
        return Reach(rows, int(self.labels.take(rows).sum()))

    def goes_right(self, rows: Ints, rule: Rule) -> Bools:
        variable, cut, listed = rule
        sides = np.frombuffer(listed, bool)
        predictor = self.predictors[variable]
        codes = self.codes[variable].take(rows)
        if is_wide(predictor):
            return np.where(codes == predictor.size, sides[2], codes > cut)
        return sides.take(codes)

    def below(self, reach: Mapping[int, Reach], splits: Depth) -> dict[int, Reach]:
        """For the children of some nodes of one depth."""
        parents = list(reach.values())
        parted: dict[tuple[int, Rule], tuple[Reach, Reach]] = {}
        children = {}
        for place, rule, left in Rules(self, splits).of(np.array(list(reach))):
            key = parents[place].key, rule
            if key not in parted:
                parted[key] = self._parted(parents[place], rule)
            children[left], children[left + 1] = parted[key]
        return children

    def _parted(self, reach: Reach, rule: Rule) -> tuple[Reach, Reach]:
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
            reach = self.below(reach, (batch.variable[layer], batch.cut[layer], sides))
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
