"""One batch of a forest's trees: its draws, its growth, and its scores out of bag."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from varbrul_tree.base import Bools, Floats, sums_by
from varbrul_tree.trees.bags import Bag
from varbrul_tree.trees.batch import Batch
from varbrul_tree.trees.grower import Grower
from varbrul_tree.trees.importance import Importance
from varbrul_tree.trees.out_of_bag import Parcels

Job = tuple[int, np.random.SeedSequence]
"""The number of trees in a batch, and its seed."""


@dataclass(frozen=True)
class Planting:
    grower: Grower
    bags: list[Bag]
    share_offered: float
    """Of the tokens. A tree neither grows nor is scored on the rest."""

    def grow(self, job: Job) -> Batch:
        trees, seed = job
        batch, _ = self._grown(trees, np.random.default_rng(seed))
        return _bare(batch)

    def grow_and_score(
        self, importance: Importance, job: Job
    ) -> tuple[Batch, Floats, Floats, dict[int, Floats]]:
        """A batch; per token, the totals of its out-of-bag leaves; the losses, as trees by
        predictors; and for each predictor, its units' influence."""
        trees, seed = job
        rng = np.random.default_rng(seed)
        batch, left_out = self._grown(trees, rng)
        losses = {}
        influence = {}
        for bag, rows in zip(self.bags, left_out, strict=True):
            parcels, row, parcel = Parcels.of(rows, importance.kind, importance.example)
            leaf, lost, moved = importance.losses(batch, bag, parcels, rng)
            losses.update(lost)
            influence.update(moved)
            if bag is self.bags[0]:
                pooled = sums_by(row, batch.totals.take(leaf.take(parcel), 1), len(bag.unit))
        by_predictor = np.column_stack([losses[i] for i in sorted(losses)])
        return _bare(batch), pooled, by_predictor, influence

    def _grown(self, trees: int, rng: Generator) -> tuple[Batch, list[Bools]]:
        """With the tokens that each bag scores, as trees by tokens."""
        first, *further = (bag.draw(trees, rng) for bag in self.bags)
        out_of_bag = ~first
        if self.share_offered < 1:
            offered = rng.random(first.shape) < self.share_offered
            first &= offered
            out_of_bag &= offered
        batch = self.grower.grow(np.all([first, *further], axis=0), None, rng)
        return batch, [out_of_bag, *(first & ~drawn for drawn in further)]


def _bare(batch: Batch) -> Batch:
    """As a forest keeps it: without its predictors, and without what scoring it has cached."""
    return replace(batch, predictors=())
