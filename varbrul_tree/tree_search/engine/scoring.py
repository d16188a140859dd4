"""How every tree of a batch does on the scoring tokens, and the criteria that rank them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from varbrul_tree.base import Bools, Floats, Ints, ratio, sum_by, sums_by
from varbrul_tree.data import Tokens
from varbrul_tree.tree_search.engine.draws import PackedDraws
from varbrul_tree.tree_search.engine.plans import large_class
from varbrul_tree.trees import Codes, Grower, GrownApart, Patterns, Routes, Sieve, classify

PATTERNS_PER_NODE = 200
"""From here on, it is quicker to part the patterns once for all the nodes that are alike than to
send them down each tree. Without a gate, few nodes are alike."""
MOST_PREDICTIONS = 64_000_000
"""Trees x patterns. Behind a gate, more are never held at once."""


class Scorer:
    """The scoring tokens, collapsed to patterns."""

    def __init__(
        self, grower: Grower, tokens: Tokens, validation: Tokens | None, threshold: float
    ) -> None:
        self.threshold = threshold
        self.own_tokens = tokens
        self.own_patterns = grower.patterns
        self.tokens = tokens if validation is None else validation
        self.patterns = grower.patterns
        if validation is not None:
            self.patterns = Patterns.of(grower.predictors, validation.frame)
        self.predictors = grower.predictors
        self.totals = _totals(self.tokens, self.patterns)
        self.own_totals = _totals(tokens, grower.patterns)
        self.has_leaves = grower.knows_leaves and validation is None
        """Whether the grower lists them, so that no sieve is needed here."""
        self.pattern_of_row = (
            grower.stock.pattern_once if self.has_leaves else np.arange(len(self.patterns))
        )
        self.large = large_class(tokens) if tokens.sample.classes else 0

    @cached_property
    def sieve(self) -> Sieve:
        return Sieve(self.predictors, self.patterns.codes)

    def accuracies(self, predicted: Ints) -> Floats:
        """Each class's accuracy, for each line of predictions per pattern."""
        return ratio(_correct(predicted, self.totals), self.totals.sum(1), np.nan)


def _totals(tokens: Tokens, patterns: Patterns, rows: Bools | bool = True) -> Floats:
    """Per pattern: the class counts, or the count and the sum about the mean."""
    if tokens.sample.classes:
        parts = [(tokens.codes == c) * 1.0 for c in range(len(tokens.sample.classes))]
    else:
        parts = [np.ones(len(tokens)), tokens.values - tokens.values.mean()]
    return np.array([sum_by(patterns.of_row, part * rows, len(patterns)) for part in parts])


def _correct(predicted: Codes, totals: Floats) -> Floats:
    if len(totals) == 2:
        second = predicted.astype(float) @ totals.T
        return np.column_stack([totals[0].sum() - second[:, 0], second[:, 1]])
    return np.column_stack([(predicted == c) @ counts for c, counts in enumerate(totals)])


class Trial:
    """A batch of trees with their draws. Figures are per tree, and computed when asked for."""

    def __init__(self, grower: Grower, scorer: Scorer, draws: PackedDraws) -> None:
        self.scorer = scorer
        self.draws = draws
        self._leaves: list[tuple[Ints, Ints]] | None = [] if scorer.has_leaves else None
        self.batch = grower.grow(draws.lines(), draws.predictors, None, draws.line, self._leaves)

    @classmethod
    def grown(cls, grower: Grower, scorer: Scorer, draws: PackedDraws) -> Iterator["Trial"]:
        """The draws' trees, in order, and in as few trials as there is room for."""
        start = 0
        while start < len(draws):
            some = draws.within(slice(start, start + grower.room))
            with suppress(GrownApart):  # which has lessened the room
                yield cls(grower, scorer, some)
                start += len(some)

    @cached_property
    def class_of_node(self) -> Ints:
        return classify(self.batch.expected, self.scorer.large, self.scorer.threshold)

    @cached_property
    def leaves(self) -> list[tuple[Ints, Ints]]:
        """Rows of a sieve, with the leaves that they reach; none if that would be slow."""
        if self._leaves:
            return self._leaves
        batch = self.batch
        predictions = len(self.scorer.patterns) * batch.trees
        if not batch.gated or predictions < min(
            PATTERNS_PER_NODE * len(batch.owner), MOST_PREDICTIONS
        ):
            return []
        return list(self.scorer.sieve.leaves(batch))

    def _over_leaves(self, weights: Floats, totals: Floats, table: Ints) -> Floats:
        """Trees by kinds of totals: each leaf's total times its weight, added up.

        `totals` are tables by kinds by patterns, and each tree is scored on one `table`.
        """
        owner = self.batch.owner
        pattern = self.scorer.pattern_of_row
        by_row = [each.T.take(pattern, 0) * (pattern >= 0)[:, None] for each in totals]
        ones = np.ones(len(pattern))
        table_of_node = table.take(owner)
        sums = np.zeros((len(self.leaves) + 1, *totals.shape[:2]))
        place = np.full(len(owner), -1)
        for i, (rows, nodes) in enumerate(self.leaves):
            place[nodes] = i
            wanted = set(table_of_node[nodes].tolist()) if len(totals) > 1 else {0}
            for each in wanted:
                sums[i, each] = ones[: len(rows)] @ by_row[each].take(rows, 0)
        return sums_by(owner, weights * sums[place, table_of_node].T, self.batch.trees).T

    @cached_property
    def votes(self) -> NDArray[np.uint8]:
        """Whether each scoring pattern is predicted to be of the second class, as packed bits."""
        if not self.leaves:
            return np.packbits(self.predicted == 1, axis=1)
        count = len(self.scorer.patterns)
        votes = np.zeros((self.batch.trees, math.ceil(count / 8)), np.uint8)
        for rows, nodes in self.leaves:
            if len(trees := self.batch.owner[nodes[self.class_of_node[nodes] == 1]]):
                reached = np.zeros(count + 1, bool)  # the last is for -1
                reached[self.scorer.pattern_of_row.take(rows)] = True
                votes[trees] |= np.packbits(reached[:-1])
        return votes

    @cached_property
    def correct(self) -> Floats:
        """Per class, the scoring tokens that are right."""
        totals = self.scorer.totals
        if not self.leaves:
            return _correct(self.predicted, totals)
        is_right = np.equal.outer(np.arange(len(totals)), self.class_of_node)
        return self._over_leaves(is_right, totals[None], np.zeros(self.batch.trees, np.intp))

    @cached_property
    def predicted(self) -> Codes:
        """Trees by scoring patterns: the class."""
        return Routes(self.batch).classes(self.class_of_node, self.scorer.patterns)

    @cached_property
    def own_predicted(self) -> Codes:
        """The same for the table that the draws came from."""
        if self.scorer.patterns is self.scorer.own_patterns:
            return self.predicted
        return Routes(self.batch).classes(self.class_of_node, self.scorer.own_patterns)

    @cached_property
    def accuracies(self) -> Floats:
        return ratio(self.correct, self.scorer.totals.sum(1), np.nan)

    @cached_property
    def in_draw(self) -> tuple[Floats, Floats]:
        """Per class, the tokens of the draw that are right, and their number."""
        batch = self.batch
        right = [
            sum_by(batch.owner, counts * (batch.is_leaf & (self.class_of_node == c)), batch.trees)
            for c, counts in enumerate(batch.totals)
        ]
        return np.transpose(right), batch.totals[:, : batch.trees].T

    @cached_property
    def held_out(self) -> tuple[Floats, Floats]:
        """The same for the tokens outside the draw."""
        right, drawn = self.in_draw
        totals = self.scorer.own_totals
        is_own = self.scorer.patterns is self.scorer.own_patterns
        correct = self.correct if is_own else _correct(self.own_predicted, totals)
        return correct - right, totals.sum(1) - drawn

    @cached_property
    def r_squared(self) -> Floats:
        return self._explained(self.scorer.totals[None], np.zeros(self.batch.trees, np.intp))

    def explained_within(self, rounds: Sequence[Bools], round_of_tree: Ints) -> Floats:
        """A score that ranks the trees of a round as does R2 on that round's tokens."""
        totals = [_totals(self.scorer.tokens, self.scorer.patterns, rows) for rows in rounds]
        return self._explained(np.array(totals), round_of_tree)

    def _explained(self, totals: Floats, table: Ints) -> Floats:
        values = self.scorer.tokens.values
        means = self.batch.expected - values.mean()
        if self.leaves:
            explained = self._over_leaves(np.array([-(means**2), 2 * means]), totals, table).sum(1)
        else:
            predicted = Routes(self.batch).lookup(means, self.scorer.patterns)
            on_each = 2 * (predicted @ totals[:, 1].T) - (predicted * predicted) @ totals[:, 0].T
            explained = on_each[np.arange(len(table)), table]
        return np.asarray(explained / (values.var() * len(values) or np.inf))


Criterion = Callable[[Trial], Floats]
"""A score per tree, higher being better; or several per tree, the later ones breaking ties."""


def full_sample_score(trial: Trial) -> Floats:
    """Balanced accuracy or R2 on the scoring tokens."""
    if trial.batch.centre is not None:
        return trial.r_squared
    return np.asarray(np.nanmean(trial.accuracies, axis=1))
