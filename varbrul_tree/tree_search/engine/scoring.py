"""How every tree of a batch does on the scoring tokens, and the criteria that rank them."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from varbrul_tree.base import Floats, Ints, ratio, sum_by, sums_by
from varbrul_tree.data import Tokens
from varbrul_tree.tree_search.engine.plans import Draws, large_class
from varbrul_tree.trees import Batch, Grower, Patterns, Routes, Sieve, classify

PATTERNS_PER_NODE = 200
"""From here on, it is quicker to part the patterns once for all the nodes that are alike than to
send them down each tree. Without a gate, few nodes are alike."""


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
        self.large = large_class(tokens) if tokens.sample.classes else 0

    @cached_property
    def sieve(self) -> Sieve:
        return Sieve(self.predictors, self.patterns.codes)

    def accuracies(self, predicted: Ints) -> Floats:
        """Each class's accuracy, for each line of predictions per pattern."""
        return ratio(_correct(predicted, self.totals), self.totals.sum(1), np.nan)


def _totals(tokens: Tokens, patterns: Patterns) -> Floats:
    """Per pattern: the class counts, or the count and the sum about the mean."""
    if tokens.sample.classes:
        parts = [(tokens.codes == c) * 1.0 for c in range(len(tokens.sample.classes))]
    else:
        parts = [np.ones(len(tokens)), tokens.values - tokens.values.mean()]
    return np.array([sum_by(patterns.of_row, part, len(patterns)) for part in parts])


def _correct(predicted: Ints, totals: Floats) -> Floats:
    if len(totals) == 2:
        second = predicted.astype(float) @ totals.T
        return np.column_stack([totals[0].sum() - second[:, 0], second[:, 1]])
    return np.column_stack([(predicted == c) @ counts for c, counts in enumerate(totals)])


class Trial:
    """A batch of trees with their draws. Figures are per tree, and computed when asked for."""

    def __init__(self, scorer: Scorer, batch: Batch, draws: Draws) -> None:
        self.scorer = scorer
        self.batch = batch
        self.draws = draws

    @cached_property
    def class_of_node(self) -> Ints:
        return classify(self.batch.expected, self.scorer.large, self.scorer.threshold)

    @cached_property
    def leaves(self) -> list[tuple[Ints, Ints]]:
        """Scoring patterns, with the leaves that they reach; none if that would be slow."""
        batch = self.batch
        per_node = len(self.scorer.patterns) * batch.trees / len(batch.owner)
        if not batch.gated or per_node < PATTERNS_PER_NODE:
            return []
        return list(self.scorer.sieve.leaves(batch))

    def _over_leaves(self, weights: Floats) -> Floats:
        """Trees by kinds of scoring totals: each leaf's total times its weight, added up."""
        batch = self.batch
        totals = np.zeros_like(weights, float)
        for patterns, nodes in self.leaves:
            totals[:, nodes] = self.scorer.totals.take(patterns, 1).sum(1, keepdims=True)
        return sums_by(batch.owner, weights * totals, batch.trees).T

    @cached_property
    def votes(self) -> NDArray[np.uint8]:
        """Whether each scoring pattern is predicted to be of the second class, as packed bits."""
        if not self.leaves:
            return np.packbits(self.predicted == 1, axis=1)
        count = len(self.scorer.patterns)
        votes = np.zeros((self.batch.trees, math.ceil(count / 8)), np.uint8)
        for patterns, nodes in self.leaves:
            if len(trees := self.batch.owner[nodes[self.class_of_node[nodes] == 1]]):
                reached = np.zeros(count, bool)
                reached[patterns] = True
                votes[trees] |= np.packbits(reached)
        return votes

    @cached_property
    def correct(self) -> Floats:
        """Per class, the scoring tokens that are right."""
        totals = self.scorer.totals
        if not self.leaves:
            return _correct(self.predicted, totals)
        return self._over_leaves(np.equal.outer(np.arange(len(totals)), self.class_of_node))

    @cached_property
    def predicted(self) -> Ints:
        """Trees by scoring patterns: the class."""
        return Routes(self.batch).lookup(self.class_of_node, self.scorer.patterns)

    @cached_property
    def own_predicted(self) -> Ints:
        """The same for the table that the draws came from."""
        if self.scorer.patterns is self.scorer.own_patterns:
            return self.predicted
        return Routes(self.batch).lookup(self.class_of_node, self.scorer.own_patterns)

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
        values = self.scorer.tokens.values
        means = self.batch.expected - values.mean()
        if self.leaves:
            explained = self._over_leaves(np.array([-(means**2), 2 * means])).sum(1)
        else:
            predicted = Routes(self.batch).lookup(means, self.scorer.patterns)
            count, total = self.scorer.totals
            explained = 2 * (predicted @ total) - (predicted * predicted) @ count
        return np.asarray(explained / (values.var() * len(values) or np.inf))


Criterion = Callable[[Trial], Floats]
"""A score per tree, higher being better; or several per tree, the later ones breaking ties."""


def full_sample_score(trial: Trial) -> Floats:
    """Balanced accuracy or R2 on the scoring tokens."""
    if trial.batch.centre is not None:
        return trial.r_squared
    return np.asarray(np.nanmean(trial.accuracies, axis=1))
