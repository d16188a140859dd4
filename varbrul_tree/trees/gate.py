"""The gate: a node may split only on a predictor that passes the grouped test on all the tokens
that reach the node, whichever of them were drawn for the tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varbrul_tree.base import Bools, Floats, Ints
from varbrul_tree.data import Tokens, columns, design_effect_test
from varbrul_tree.trees.association import Tests, best_candidate, sidak
from varbrul_tree.trees.batch import Batch, is_wide, list_lengths
from varbrul_tree.trees.encoding import Predictor

TOKENS_AT_ONCE = 40_000
"""Few enough to stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Reach:
    """The tokens that reach a node. Nodes with the same tokens share their tests."""

    rows: Ints
    key: int

    @classmethod
    def of(cls, rows: Ints) -> "Reach":
        return cls(rows, hash(rows.tobytes()))


class Gate:
    def __init__(
        self, tokens: Tokens, predictors: tuple[Predictor, ...], by_position: bool, alpha: float
    ) -> None:
        """`predictors` are as the grower encodes them, which may have had fewer tokens."""
        self.predictors = predictors
        self.alpha = alpha
        self.tried = len(tokens.variables.predictors)
        self.y = tokens.response_columns(by_position)
        self.groups = tokens.groups
        self.codes = [predictor.encode(tokens.frame) for predictor in predictors]
        self.x: list[NDArray[Any]] = [
            codes
            if p.nominal
            else codes * 1.0
            if p.levels
            else columns.as_numbers(tokens.frame[p.name])
            for p, codes in zip(predictors, self.codes, strict=True)
        ]
        self.has_gaps = [(c == p.size).any() for p, c in zip(predictors, self.codes, strict=True)]
        self.root = Reach.of(np.arange(len(tokens)))
        self._known: dict[tuple[int, int], float] = {}

    def choose(self, tests: Tests, criterion: Floats, reach: Sequence[Reach]) -> Ints:
        """party's choice among the candidates that pass. Those that fail are struck out."""
        first = best_candidate(tests, criterion)
        node = np.flatnonzero(first < len(criterion))
        refused = node[self.p(reach, node, first[node]) >= self.alpha]
        if not len(refused):
            return first
        variable, at = np.nonzero(criterion[:, refused] > 0)
        failed = self.p(reach, refused[at], variable) >= self.alpha
        criterion[variable[failed], refused[at[failed]]] = -1
        return best_candidate(tests, criterion)

    def p(self, reach: Sequence[Reach], node: Ints, variable: Ints) -> Floats:
        """For each pair of a node and a predictor, adjusted for the number of predictors."""
        asked = [(reach[n], v) for n, v in zip(node.tolist(), variable.tolist(), strict=True)]
        new = {(r.key, v): r.rows for r, v in asked if (r.key, v) not in self._known}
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
        return sidak(np.array([self._known[r.key, v] for r, v in asked]), self.tried)

    def _test(self, pairs: dict[tuple[int, int], Ints], itself: str | None) -> None:
        """A grouping factor that is `itself` the predictor is not allowed for."""
        rows = np.concatenate(list(pairs.values()))
        test = np.repeat(np.arange(len(pairs)), [len(each) for each in pairs.values()])
        x = np.concatenate([self.x[variable].take(each) for (_, variable), each in pairs.items()])
        groups = [
            rows if name == itself else codes.take(rows) for name, codes in self.groups.items()
        ]
        found = design_effect_test(test, len(pairs), x, self.y.take(rows, 1), groups)
        self._known.update(zip(pairs, found.p.tolist(), strict=True))

    def below(
        self, reach: Sequence[Reach], variable: Ints, cut: Ints, goes_right: Bools
    ) -> list[Reach]:
        """For the children of some nodes in order, given the nodes' splits as in `Batch`."""
        ends = np.cumsum(list_lengths(self.predictors)[variable]).tolist()
        parted: dict[tuple[int, int, int, bytes], tuple[Reach, Reach]] = {}
        children: list[Reach] = []
        for node in np.flatnonzero(variable < len(self.predictors)).tolist():
            sides = goes_right[ends[node - 1] if node else 0 : ends[node]]
            key = reach[node].key, int(variable[node]), int(cut[node]), sides.tobytes()
            if key not in parted:
                parted[key] = self._parted(reach[node].rows, key[1], key[2], sides)
            children += parted[key]
        return children

    def _parted(self, rows: Ints, variable: int, cut: int, sides: Bools) -> tuple[Reach, Reach]:
        predictor = self.predictors[variable]
        codes = self.codes[variable].take(rows)
        if is_wide(predictor):
            codes = (codes > cut) * 1 + (codes == predictor.size)
        right = sides.take(codes)
        return Reach.of(rows.compress(~right)), Reach.of(rows.compress(right))

    def passes(self, batch: Batch) -> Bools:
        """Per tree that was grown behind another gate: whether all its splits pass this one."""
        passed = np.ones(batch.trees, bool)
        reach = [self.root] * batch.trees
        first = 0
        while reach:
            layer = slice(first, first + len(reach))
            variable = batch.variable[layer]
            node = np.flatnonzero((variable < len(self.predictors)) & passed[batch.owner[layer]])
            passed[batch.owner[layer][node[self.p(reach, node, variable[node]) >= self.alpha]]] = (
                False
            )
            sides = batch.goes_right[batch.list_starts[first] :]
            reach = self.below(reach, variable, batch.cut[layer], sides)
            first = layer.stop
        return passed
