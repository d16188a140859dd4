"""The gate: a node may split only on a predictor that passes the grouped test on all the tokens
that reach the node, whichever of them were drawn for the tree."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from varbrul_tree.base import Bools, Floats, Ints, pulse, sidak
from varbrul_tree.data import Tokens, columns, design_effect_test
from varbrul_tree.trees.association import Tests, best_candidate
from varbrul_tree.trees.batch import Batch
from varbrul_tree.trees.reach import Reaches, Sieve

TOKENS_AT_ONCE = 120_000
"""Few enough to stay in the processor's cache."""
TOKENS_PER_PULSE = 10_000_000

_KNOWN: WeakKeyDictionary[Tokens, dict[object, dict[int, float]]] = WeakKeyDictionary()
"""The p-values by predictor and reach. The rounds of a nested search all test the same tokens."""


class Gate:
    def __init__(self, tokens: Tokens, sieve: Sieve, by_position: bool, alpha: float) -> None:
        self.sieve = sieve
        self.predictors = predictors = sieve.predictors
        self.alpha = alpha
        self.tried = len(tokens.variables.predictors)
        self.codes = sieve.codes
        self.y = tokens.response_columns(by_position).take(sieve.order, 1)
        self.groups = {
            name: codes.astype(np.min_scalar_type(-codes.max() - 1)).take(sieve.order)
            for name, codes in tokens.groups.items()
        }
        self.x: list[NDArray[Any]] = [
            codes
            if p.nominal
            else codes * 1.0
            if p.levels
            else columns.as_numbers(tokens.frame[p.name]).take(sieve.order)
            for p, codes in zip(predictors, self.codes, strict=True)
        ]
        self.has_gaps = [(c == p.size).any() for p, c in zip(predictors, self.codes, strict=True)]
        self._unreported = 0
        known = _KNOWN.setdefault(tokens, {})
        self._known = [known.setdefault((p.name, p.levels, by_position), {}) for p in predictors]

    def choose(self, tests: Tests, criterion: Floats, reaches: Reaches) -> Ints:
        """party's choice among the candidates that pass. Those that fail are struck out."""
        chosen = best_candidate(tests, criterion)
        node = np.arange(len(chosen))
        while len(node := node[chosen[node] < len(criterion)]):
            node = node[self.p(reaches.only(node), chosen[node]) >= self.alpha]
            criterion[chosen[node], node] = -1
            chosen[node] = best_candidate(tests.of(node), criterion.take(node, 1))
        pulse()
        return chosen

    def p(self, reaches: Reaches, variable: Ints) -> Floats:
        """For each node and its predictor, adjusted for the number of predictors."""
        count = len(self.predictors)
        distinct, of_node = np.unique(reaches.of_node * count + variable, return_inverse=True)
        asked = [(reaches.distinct[pair // count], pair % count) for pair in distinct.tolist()]
        new = {(r.key, v): r.rows for r, v in asked if r.key not in self._known[v]}
        waiting: dict[tuple[bool, str | None], dict[tuple[int, int], Ints]] = {}
        for key, rows in new.items():
            predictor = self.predictors[key[1]]
            if self.has_gaps[key[1]]:
                rows = rows[self.codes[key[1]].take(rows) != predictor.size]
            kind = predictor.nominal, predictor.name if predictor.name in self.groups else None
            waiting.setdefault(kind, {})[key] = rows
        for (_, itself), pairs in waiting.items():
            sizes = np.cumsum([len(rows) for rows in pairs.values()])
            keys = list(pairs)
            for lot in np.split(
                np.arange(len(keys)), np.flatnonzero(np.diff(sizes // TOKENS_AT_ONCE)) + 1
            ):
                self._test({keys[i]: pairs[keys[i]] for i in lot}, itself)
        return sidak(np.array([self._known[v][r.key] for r, v in asked]), self.tried)[of_node]

    def _test(self, pairs: dict[tuple[int, int], Ints], itself: str | None) -> None:
        """A grouping factor that is `itself` the predictor is not allowed for."""
        rows = np.concatenate(list(pairs.values()))
        test = np.repeat(np.arange(len(pairs)), [len(each) for each in pairs.values()])
        x = np.concatenate([self.x[variable].take(each) for (_, variable), each in pairs.items()])
        groups = [
            rows if name == itself else codes.take(rows) for name, codes in self.groups.items()
        ]
        found = design_effect_test(test, len(pairs), x, self.y.take(rows, 1), groups)
        for (key, variable), p in zip(pairs, found.p.tolist(), strict=True):
            self._known[variable][key] = p
        pulses, self._unreported = divmod(self._unreported + len(rows), TOKENS_PER_PULSE)
        if pulses:
            pulse()

    def passes(self, batch: Batch) -> Bools:
        """Per tree that was grown behind another gate: whether all its splits pass this one."""
        passed = np.ones(batch.trees, bool)
        for layer, reaches in self.sieve.depths(batch):
            variable = batch.variable[layer]
            owner = batch.owner[layer]
            node = np.flatnonzero((variable < len(self.predictors)) & passed[owner])
            failed = node[self.p(reaches.only(node), variable[node]) >= self.alpha]
            passed[owner[failed]] = False
        return passed
