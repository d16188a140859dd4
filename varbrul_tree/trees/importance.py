"""Permutation importance: what each tree of a forest loses, out of bag, without a predictor."""

import math
from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd
import scipy
from numpy.random import Generator

from varbrul_tree.base import (
    Bools,
    Floats,
    Ints,
    distinct_rows,
    effective_number,
    sorted_rows,
    sum_by,
)
from varbrul_tree.data import dependence
from varbrul_tree.trees.bags import Bag
from varbrul_tree.trees.batch import Batch
from varbrul_tree.trees.encoding import Codes
from varbrul_tree.trees.grower import Grower
from varbrul_tree.trees.out_of_bag import Area, MeanScore, Parcels, Placed
from varbrul_tree.trees.routes import Routes
from varbrul_tree.trees.strays import Scattering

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


Moves = tuple[Ints, Ints, Floats]
"""Parcels, the leaves that tokens of theirs move to, and how many do."""


class Importance:
    """How a forest measures it.

    As in party, each split on the predictor sends tokens at random, in the shares in which it sent
    its training tokens. For conditional importance, the predictor's values are shuffled instead,
    within the cells that the tree's own splits make on the predictors associated with it. A
    property of speakers is always shuffled, and between whole speakers.
    """

    def __init__(
        self,
        grower: Grower,
        observed: Floats,
        bags: list[Bag],
        measure: str,
        *,
        conditional: bool,
        singly: bool,
    ) -> None:
        self.patterns = grower.patterns
        self.observed = observed
        self.measure = measure
        self.given = associated(grower) if conditional else None
        self.with_intervals = any(bag.group for bag in bags)
        self.singly = singly or conditional
        """Whether each token is a parcel of its own, as shuffling tokens' values needs."""
        self.kind = self.example = np.arange(len(observed))
        if not self.singly:
            alike = [self.patterns.of_row, pd.factorize(observed)[0]]
            if self.with_intervals:
                alike += [bag.unit for bag in bags]
            self.kind, self.example = sorted_rows(alike, len(observed))

    def losses(
        self, batch: Batch, bag: Bag, parcels: Parcels, rng: Generator
    ) -> tuple[Ints, dict[int, Floats], dict[int, Floats]]:
        """Each parcel's leaf. Then, for each predictor that the bag measures: each tree's loss,
        and each unit's influence on their sum."""
        leaf, moves_without = self._routed(batch, bag, parcels, rng)
        intact = Placed(np.arange(len(leaf)), leaf, parcels.count)
        score: Area | MeanScore
        if self.measure == "auc":
            score = Area(batch, parcels, self.observed)
        else:
            score = MeanScore(batch, parcels, self.observed, self.measure)
        unit = bag.unit.take(parcels.row)

        def by_unit(totals: Floats, placed: Placed) -> Floats:
            if not self.with_intervals:
                return np.zeros(0)
            return sum_by(unit.take(placed.parcel), score.influence(totals, placed), bag.units)

        totals = score.totals(intact)
        scores = score.of_trees(totals)
        with_all = by_unit(totals, intact)
        losses: dict[int, Floats] = {}
        influence: dict[int, Floats] = {}
        for variable in bag.measures:
            moved = intact.moved(*moves_without(variable))
            without = totals + score.totals(moved)
            losses[variable] = scores - score.of_trees(without)
            influence[variable] = with_all - by_unit(without, intact) - by_unit(without, moved)
        return leaf, losses, influence

    def _routed(
        self, batch: Batch, bag: Bag, parcels: Parcels, rng: Generator
    ) -> tuple[Ints, Callable[[int], Moves]]:
        """Each parcel's leaf, and a way to get the moves that follow from losing a predictor."""
        tree = parcels.tree
        pattern = self.patterns.of_row.take(parcels.row)
        codes = self.patterns.codes
        routes = Routes(batch)
        shuffled = bag.properties if self.given is None else bag.measures
        if self.singly:
            leaf = routes.descend(tree, pattern, codes)
        else:
            scattered = [variable for variable in bag.measures if variable not in shuffled]
            scattering = Scattering(routes, pattern, codes, rng)
            leaf, strays = scattering.scatter(tree, parcels.count, scattered)
        if shuffled:
            shuffling = _Shuffling(routes, bag, parcels, codes.take(pattern, 1), self.given, rng)

        def moves_without(variable: int) -> Moves:
            if variable in shuffled:
                reached = shuffling.leaves(variable, leaf)
            elif self.singly:
                reached = routes.descend(tree, pattern, codes, _at_random(batch, variable, rng))
            else:
                return strays.of(variable)
            parcel = np.flatnonzero(reached != leaf)
            return parcel, reached.take(parcel), parcels.count.take(parcel)

        return leaf, moves_without


def _at_random(batch: Batch, variable: int, rng: Generator) -> Callable[[Ints, Ints], None]:
    """A detour for single tokens."""
    left_share = batch.sizes[batch.left] / np.maximum(batch.sizes, 1)

    def detour(parent: Ints, child: Ints) -> None:
        at = np.flatnonzero(batch.variable.take(parent) == variable)
        node = parent.take(at)
        child[at] = batch.left.take(node) + (rng.random(len(at)) >= left_share.take(node))

    return detour


class _Shuffling:
    """Gives parcels each other's values. Each has a column of `codes`."""

    def __init__(
        self,
        routes: Routes,
        bag: Bag,
        parcels: Parcels,
        codes: Codes,
        given: Bools | None,
        rng: Generator,
    ) -> None:
        self.routes = routes
        self.properties = bag.properties
        self.tree = tree = parcels.tree
        self.codes = codes
        self.given = given
        self.rng = rng
        if given is not None:
            self.cells = _cells(routes.batch, tree, codes, rng)
        if bag.properties:
            self.pair, self.example = distinct_rows([tree, bag.unit[parcels.row]], len(tree))

    def leaves(self, variable: int, intact: Ints) -> Ints:
        """Only the parcels that get another value go down again."""
        values = self.codes[variable].take(self._donors(variable))
        parcel = np.flatnonzero(values != self.codes[variable])
        changed = self.codes.copy()
        changed[variable] = values
        leaf = intact.copy()
        leaf[parcel] = self.routes.descend(self.tree.take(parcel), parcel, changed)
        return leaf

    def _donors(self, variable: int) -> Ints:
        is_property = variable in self.properties
        cell = np.zeros_like(self.tree)
        if self.given is not None:
            others = self.given[variable].copy()
            if is_property:
                others &= np.isin(np.arange(len(others)), self.properties)
            cell = self.tree + self.routes.batch.trees * pd.factorize(self.cells[others].sum(0))[0]
        if is_property:
            return self.example[_shuffled(cell[self.example], self.rng)][self.pair]
        return _shuffled(cell, self.rng)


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
