"""The tokens that the trees of a batch left out, and the scores that the trees get on them."""

from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints, ratio, sum_by
from varbrul_tree.trees.batch import Batch
from varbrul_tree.trees.positions import mean_position


@dataclass(frozen=True)
class Parcels:
    """Each is the tokens of one kind that one tree left out. They go down it together."""

    tree: Ints
    row: Ints
    """One token of that kind."""
    count: Floats

    @classmethod
    def of(cls, left_out: Bools, kind: Ints, example: Ints) -> tuple["Parcels", Ints, Ints]:
        """From trees by tokens. Also the row and the parcel of each token that was left out."""
        trees, tokens = left_out.shape
        kinds = len(example)
        starts = np.arange(trees)
        per_tree = np.count_nonzero(left_out, axis=1)
        row = np.flatnonzero(left_out) - np.repeat(starts * tokens, per_tree)
        place = kind.take(row) + np.repeat(starts * kinds, per_tree)
        counts = np.bincount(place)
        filled = np.flatnonzero(counts > 0)
        number = np.empty_like(counts)
        number[filled] = np.arange(len(filled))
        tree = filled // kinds
        parcels = cls(tree, example.take(filled - tree * kinds), counts.take(filled) * 1.0)
        return parcels, row, number.take(place)


@dataclass(frozen=True)
class Placed:
    """So many tokens of each parcel, in a leaf. A negative count takes them out of it."""

    parcel: Ints
    leaf: Ints
    count: Floats

    def moved(self, parcel: Ints, leaf: Ints, count: Floats) -> "Placed":
        """What must be added to these, which are every parcel in order, to move some tokens."""
        return Placed(
            np.concatenate([parcel, parcel]),
            np.concatenate([leaf, self.leaf.take(parcel)]),
            np.concatenate([count, -count]),
        )


class MeanScore:
    """Accuracy, or minus the squared error, so that higher is better.

    Scores come from totals that add up over tokens, so only those that move are counted again.
    """

    def __init__(self, batch: Batch, parcels: Parcels, observed: Floats, measure: str) -> None:
        self.tree = parcels.tree
        self.observed = observed.take(parcels.row)
        self.sizes = sum_by(parcels.tree, parcels.count, batch.trees)
        self.is_error = measure == "error"
        if not self.is_error:
            self.predicted = batch.expected.argmax(1) * 1.0
        elif batch.centre is None:
            self.predicted = mean_position(batch.expected)
        else:
            self.predicted = batch.expected

    def _own(self, placed: Placed) -> Floats:
        error = self.predicted.take(placed.leaf) - self.observed.take(placed.parcel)
        return np.asarray(-(error**2) if self.is_error else error == 0, float)

    def totals(self, placed: Placed) -> Floats:
        tree = self.tree.take(placed.parcel)
        return sum_by(tree, placed.count * self._own(placed), len(self.sizes))

    def of_trees(self, totals: Floats) -> Floats:
        return ratio(totals, self.sizes, np.nan)

    def influence(self, totals: Floats, placed: Placed) -> Floats:
        """Of some tokens, on their tree's score."""
        tree = self.tree.take(placed.parcel)
        excess = self._own(placed) - self.of_trees(totals).take(tree)
        return np.asarray(placed.count * excess / self.sizes.take(tree))


class Area:
    """The same for AUC. The totals are of misses, then of hits, at each probability of a tree."""

    def __init__(self, batch: Batch, parcels: Parcels, observed: Floats) -> None:
        leaves = np.flatnonzero(batch.is_leaf)
        # In order of their tree, and within it of their probability.
        place = 2 * batch.owner[leaves] + batch.expected[leaves, 1]
        self.rank = np.zeros_like(batch.owner)
        keys, self.rank[leaves] = np.unique(place, return_inverse=True)
        self.owner = (keys // 2).astype(np.intp)
        is_hit = observed.take(parcels.row) > 0
        self.start = is_hit * len(keys)
        self.hits = sum_by(parcels.tree, parcels.count * is_hit, batch.trees)
        self.misses = sum_by(parcels.tree, parcels.count, batch.trees) - self.hits
        self.earlier_misses = (np.cumsum(self.misses) - self.misses)[self.owner]

    def _slot(self, placed: Placed) -> Ints:
        return np.asarray(self.start.take(placed.parcel) + self.rank.take(placed.leaf))

    def _misses_below(self, miss: Floats) -> Floats:
        return np.asarray(np.cumsum(miss) - miss / 2 - self.earlier_misses)

    def totals(self, placed: Placed) -> Floats:
        return sum_by(self._slot(placed), placed.count, 2 * len(self.owner)).reshape(2, -1)

    def of_trees(self, totals: Floats) -> Floats:
        miss, hit = totals
        rightly = sum_by(self.owner, hit * self._misses_below(miss), len(self.hits))
        return ratio(rightly, self.hits * self.misses, np.nan)

    def influence(self, totals: Floats, placed: Placed) -> Floats:
        """From the share of the other class that a token is rightly ranked against."""
        miss, hit = totals
        hits_above = np.cumsum(self.hits)[self.owner] - np.cumsum(hit) + hit / 2
        among = np.array([self.misses, self.hits]).take(self.owner, 1)
        placement = ratio(np.array([hits_above, self._misses_below(miss)]), among[::-1])
        excess = np.nan_to_num(placement - self.of_trees(totals)[self.owner])
        return np.asarray(placed.count * ratio(excess, among).take(self._slot(placed)))
