"""Permutation importance: what each tree of a forest loses, out of bag, without a predictor."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import scipy
from numpy.random import Generator

from varbrul_tree.base import Bools, Floats, Ints, distinct_rows, effective_number, ratio, sum_by
from varbrul_tree.data import dependence
from varbrul_tree.trees.bags import Bag
from varbrul_tree.trees.batch import Batch
from varbrul_tree.trees.encoding import Codes
from varbrul_tree.trees.grower import Grower
from varbrul_tree.trees.positions import mean_position
from varbrul_tree.trees.routes import Routes

MEASURES = {"auc": "AUC", "accuracy": "accuracy", "error": "mean squared error"}
ASSOCIATED_ABOVE = 0.2
REFITTING = 2**0.5
"""Speakers vary the importance twice: when trees grow on them, and when they score trees."""


def associated(grower: Grower) -> Bools:
    """Predictors by predictors: where 1 - p of their association is above party's threshold."""
    values = {}
    for predictor, codes in zip(grower.predictors, grower.patterns.codes, strict=False):
        values[predictor.name] = np.append(predictor.values, np.nan)[codes[grower.patterns.of_row]]
    frame = pd.DataFrame(values)
    linked = np.zeros((len(values), len(values)), bool)
    for (i, a), (j, b) in combinations(enumerate(grower.predictors), 2):
        pair = frame[[a.name, b.name]].dropna()
        share, df = dependence(pair, [p.name for p in (a, b) if not p.nominal])
        linked[i, j] = linked[j, i] = (
            df and scipy.special.chdtr(df, (len(pair) - 1) * share) > ASSOCIATED_ABOVE
        )
    return linked


@dataclass(frozen=True)
class Importance:
    """How a forest measures it."""

    observed: Floats
    measure: str
    given: Bools | None
    """For conditional importance, from `associated`."""
    with_intervals: bool

    def losses(
        self, batch: Batch, bag: Bag, tree: Ints, row: Ints, codes: Codes, rng: Generator
    ) -> Iterator[tuple[Floats, Floats]]:
        """For each predictor that the bag measures: each tree's loss, and each unit's influence
        on their sum. Each out-of-bag token has its tree, its row and a column of codes.

        As in party, each split on the predictor sends tokens at random, in the shares in which it
        sent its training tokens. With `given`, the predictor's values are shuffled instead, within
        the cells that the tree's own splits make on the predictors associated with it. A property
        of speakers is always shuffled, and between whole speakers.
        """
        score = _Scoring(batch, tree, self.observed[row], self.measure)
        every = np.arange(len(tree))
        routes = Routes(batch)
        left_share = batch.sizes[batch.left] / np.maximum(batch.sizes, 1)
        cells = None if self.given is None else _cells(batch, tree, codes, rng)
        unit = bag.unit[row]
        pair, example = distinct_rows([tree, unit], len(tree)) if bag.properties else (every, every)

        def at_random(variable: int, parent: Ints, child: Ints) -> None:
            at = np.flatnonzero(batch.variable.take(parent) == variable)
            child[at] = batch.left[parent[at]] + (rng.random(len(at)) >= left_share[parent[at]])

        def leaves_without(variable: int) -> Ints:
            is_property = variable in bag.properties
            cell = np.zeros_like(tree)
            if self.given is not None and cells is not None:
                others = self.given[variable].copy()
                if is_property:
                    others &= np.isin(np.arange(len(others)), bag.properties)
                cell = tree + batch.trees * pd.factorize(cells[others].sum(0))[0]
            elif not is_property:
                return routes.descend(tree, every, codes, partial(at_random, variable))
            donor = (
                example[_shuffled(cell[example], rng)][pair]
                if is_property
                else _shuffled(cell, rng)
            )
            changed = codes.copy()
            changed[variable] = codes[variable, donor]
            return routes.descend(tree, every, changed)

        def scored(leaf: Ints) -> tuple[Floats, Floats]:
            if not self.with_intervals:
                return score.of(leaf)[0], np.zeros(0)
            scores, own = score.of(leaf)
            return scores, sum_by(unit, score.influence(scores, own()), bag.units)

        intact, influence = scored(routes.descend(tree, every, codes))
        for variable in bag.measures:
            scores, without = scored(leaves_without(variable))
            yield intact - scores, influence - without


def margin(influence: Floats, trees: int, bag: Bag) -> float:
    """Half the width of a 95% interval, from the units' influence on the mean loss."""
    left_out = bag.units - min(math.ceil(bag.share * bag.units), bag.units - 1)
    if left_out < 2:
        return math.nan
    # Each tree centres the influence among its own few units, which shrinks it.
    spread = np.linalg.norm(influence) / trees * left_out / (left_out - 1)
    df = max(effective_number(np.bincount(bag.unit) * 1.0) - 1, 1)
    return float(scipy.special.stdtrit(df, 0.975) * REFITTING * spread)


def _shuffled(cell: Ints, rng: Generator) -> Ints:
    """For each member of a cell, one of the same cell."""
    mixed = rng.permutation(len(cell))
    donor = np.empty_like(mixed)
    donor[np.argsort(cell, kind="stable")] = mixed[np.argsort(cell[mixed], kind="stable")]
    return donor


class _Scoring:
    """From the leaf of each token to the score of each tree, higher being better."""

    def __init__(self, batch: Batch, tree: Ints, observed: Floats, measure: str) -> None:
        self.batch = batch
        self.tree = tree
        self.observed = observed
        self.measure = measure
        self.sizes = sum_by(tree, None, batch.trees)
        if measure == "auc":
            # Nodes in order of their tree, and within it of their probability.
            keys, self.rank = np.unique(2 * batch.owner + batch.expected[:, 1], return_inverse=True)
            self.owner = (keys // 2).astype(np.intp)
            self.hits = sum_by(tree, observed, batch.trees)
            self.misses = self.sizes - self.hits

    def of(self, leaf: Ints) -> tuple[Floats, Callable[[], Floats]]:
        """With a way to get each token's own score."""
        if self.measure == "auc":
            return self._area(leaf)
        expected = self.batch.expected
        if self.measure == "error":
            means = mean_position(expected) if self.batch.centre is None else expected
            own = -((means[leaf] - self.observed) ** 2)
        else:
            own = (expected.argmax(1)[leaf] == self.observed) * 1.0
        return ratio(sum_by(self.tree, own, self.batch.trees), self.sizes, np.nan), lambda: own

    def _area(self, leaf: Ints) -> tuple[Floats, Callable[[], Floats]]:
        rank = self.rank[leaf]
        owner = self.owner
        hit, miss = (sum_by(rank, v, len(owner)) for v in (self.observed, 1 - self.observed))
        below = np.cumsum(miss) - miss / 2 - (np.cumsum(self.misses) - self.misses)[owner]

        def placements() -> Floats:
            """The share of the other class that each token is rightly ranked against."""
            above = np.cumsum(self.hits)[owner] - np.cumsum(hit) + hit / 2
            of_hit = ratio(below, self.misses[owner])
            return np.where(self.observed > 0, of_hit[rank], ratio(above, self.hits[owner])[rank])

        pairs = self.hits * self.misses
        return ratio(sum_by(owner, hit * below, self.batch.trees), pairs, np.nan), placements

    def influence(self, scores: Floats, own: Floats) -> Floats:
        """Of each token, on its tree's score."""
        among = self.sizes[self.tree]
        if self.measure == "auc":
            among = np.where(self.observed > 0, self.hits[self.tree], self.misses[self.tree])
        return np.nan_to_num((own - scores[self.tree]) / among)


def _cells(batch: Batch, tree: Ints, codes: Codes, rng: Generator) -> Ints:
    """Predictors by tokens: a number that is equal where all of a tree's splits treat two alike."""
    marks = rng.integers(2**40, size=len(batch.owner))
    starts = batch.list_starts
    found = []
    for i, predictor in enumerate(batch.predictors):
        nodes = np.flatnonzero(batch.variable == i)
        by_code = np.zeros((batch.trees, predictor.size + 1), np.intp)
        if predictor.nominal:
            right = batch.goes_right[starts[nodes, None] + np.arange(predictor.size + 1)]
            np.add.at(by_code, batch.owner[nodes], right * marks[nodes, None])
        else:
            np.add.at(by_code, (batch.owner[nodes], batch.cut[nodes] + 1), marks[nodes])
            by_code = by_code.cumsum(1)
        found.append(by_code[tree, codes[i]])
    return np.array(found)
