"""Permutation importance: what each tree of a forest loses, out of bag, without a predictor."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import scipy
from numpy.random import Generator

from varbrul_tree.base import Bools, Floats, Ints, ratio, sum_by
from varbrul_tree.data import dependence
from varbrul_tree.trees.batch import Batch
from varbrul_tree.trees.encoding import Codes
from varbrul_tree.trees.grower import Grower
from varbrul_tree.trees.routes import Routes

MEASURES = {"auc": "AUC", "accuracy": "accuracy", "error": "mean squared error"}
ASSOCIATED_ABOVE = 0.2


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


def losses(
    batch: Batch,
    tree: Ints,
    codes: Codes,
    observed: Floats,
    measure: str,
    given: Bools | None,
    rng: Generator,
) -> Floats:
    """Trees by predictors. Each out-of-bag token has its tree, a column of codes and a response.

    As in party, each split on the predictor sends tokens at random, in the shares in which it
    sent its training tokens. With `given`, the predictor's values are shuffled instead, within
    the cells that the tree's own splits make on the predictors associated with it.
    """
    score = _scoring(batch, tree, observed, measure)
    every = np.arange(len(tree))
    routes = Routes(batch)
    left_share = batch.sizes[batch.left] / np.maximum(batch.sizes, 1)

    def at_random(variable: int, parent: Ints, child: Ints) -> None:
        at = np.flatnonzero(batch.variable.take(parent) == variable)
        child[at] = batch.left[parent[at]] + (rng.random(len(at)) >= left_share[parent[at]])

    def shuffled(variable: int, cells: Ints) -> Codes:
        cell = tree + batch.trees * pd.factorize(cells.sum(0))[0]
        mixed = rng.permutation(len(tree))
        changed = codes.copy()
        changed[variable, np.argsort(cell, kind="stable")] = codes[
            variable, mixed[np.argsort(cell[mixed], kind="stable")]
        ]
        return changed

    if given is None:
        leaves = (
            routes.descend(tree, every, codes, partial(at_random, i))
            for i in range(len(batch.predictors))
        )
    else:
        cells = _cells(batch, tree, codes, rng)
        leaves = (
            routes.descend(tree, every, shuffled(i, cells[others]))
            for i, others in enumerate(given)
        )
    return np.asarray(score(routes.descend(tree, every, codes)) - [*map(score, leaves)]).T


def _scoring(batch: Batch, tree: Ints, observed: Floats, measure: str) -> Callable[[Ints], Floats]:
    """From the leaf of each token to the score of each tree, higher being better."""
    expected = batch.expected
    sizes = sum_by(tree, None, batch.trees)

    def mean(values: Floats) -> Floats:
        return ratio(sum_by(tree, values, batch.trees), sizes, np.nan)

    if measure == "error":
        return lambda leaf: -mean((expected[leaf] - observed) ** 2)
    if measure == "accuracy":
        return lambda leaf: mean((expected.argmax(1)[leaf] == observed) * 1.0)
    # Nodes in order of their tree, and within it of their probability.
    keys, rank = np.unique(2 * batch.owner + expected[:, 1], return_inverse=True)
    owner = (keys // 2).astype(np.intp)
    hits, misses = (sum_by(tree, values, batch.trees) for values in (observed, 1 - observed))

    def area(leaf: Ints) -> Floats:
        hit, miss = (sum_by(rank[leaf], values, len(keys)) for values in (observed, 1 - observed))
        below = np.cumsum(miss) - miss / 2 - (np.cumsum(misses) - misses)[owner]
        return ratio(sum_by(owner, hit * below, batch.trees), hits * misses, np.nan)

    return area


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
