"""The permutation test of every predictor in every node of a batch, and the choice among them."""

from dataclasses import dataclass

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats, Ints, ratio, sidak, sum_by
from varbrul_tree.trees.entries import sizes_of, sum_of_squares
from varbrul_tree.trees.features import Features
from varbrul_tree.trees.positions import position_totals
from varbrul_tree.trees.training import Training

EQUAL = 1e-9


@dataclass(frozen=True)
class Tests:
    """All are predictors by nodes."""

    statistic: Floats
    df: Floats
    present: Floats
    """The number of tokens that have a value for the predictor."""

    def of(self, nodes: Ints) -> "Tests":
        return Tests(*(each.take(nodes, 1) for each in (self.statistic, self.df, self.present)))


class Association:
    """Tests from sums: one sparse product adds up the features per node and class."""

    def __init__(self, features: Features, by_position: bool) -> None:
        self.features = features
        self.by_position = by_position

    def test(self, training: Training) -> Tests:
        """S = (n - 1) x the sum, over response columns, of what the predictor explains of the
        column, divided by the class's size or by the response's sum of squares."""
        features = self.features
        packed, *weighed = training.sums(features.weighed)
        sums = features.packed.unpacked(packed)
        numeric = training.entries.numeric or self.by_position
        if self.by_position:
            moments = position_totals(sums)
            counts = moments[0]
            sums = moments[1:2]
            squares = moments[2:, features.presence]
        elif numeric:
            counts = sums[0]
            sums = weighed[0]
            squares = weighed[1][:, features.presence]
        else:
            counts = sums.sum(0)
        n = counts[features.presence]
        totals = sums[:, features.presence]
        if len(sums) == 2:  # two classes mirror each other, so as much of each is explained
            sums = sums[:1]
        means = totals[: len(sums)] / np.maximum(n, 1)
        explained = np.zeros_like(means)
        df = np.zeros_like(n)

        if at := features.numeric:
            x = counts[features.first]
            x_squares = sum_of_squares(n[at], x, counts[features.second])
            explained[:, at] = ratio((sums[:, features.first] - means[:, at] * x) ** 2, x_squares)
            df[at] = x_squares > 0
        if at := features.few:
            size = counts[features.levels]
            owner = features.level_owner.astype(np.intp)
            excess = sums[:, features.levels] - means[:, owner] * size
            last = n[at] - features.by_factor @ size
            explained[:, at] = features.by_factor @ (excess**2 / np.maximum(size, 1))
            explained[:, at] += ratio((features.by_factor @ excess) ** 2, last)
            df[at] = features.by_factor @ (size > 0) + (last > 0) - 1
        for i in features.many:
            explained[:, i], df[i] = self._between_many_levels(training, i, means[:, i])

        scale = sum_of_squares(n, totals, squares) if numeric else totals
        df *= (scale > 0).sum(0) - (not numeric)
        statistic = (n - 1) * ratio(explained, scale).sum(0)
        return Tests(np.where(df > 0, statistic, 0.0), df, n)

    def _between_many_levels(
        self, training: Training, i: int, means: Floats
    ) -> tuple[Floats, Floats]:
        levels = self.features.predictors[i].size
        entries = training.entries
        variable = np.full(entries.nodes, i)
        found = training.tally(self.features.codes, variable, np.full(entries.nodes, levels + 1))
        node = found.node[found.code < levels]
        totals = found.totals[:, found.code < levels]
        if self.by_position:
            totals = position_totals(totals)
        numeric = entries.numeric or self.by_position
        size = sizes_of(totals, numeric)
        excess = (totals[1:2] if numeric else totals[: len(means)]) - means[:, node] * size
        between = [sum_by(node, squared, entries.nodes) for squared in excess**2 / size]
        return np.array(between), np.maximum(sum_by(node, None, entries.nodes) - 1, 0)


def criteria(tests: Tests, tested: Bools, alpha: float, adjusted: bool) -> tuple[Floats, Floats]:
    """The criterion (1 - p)^m of each candidate, and -1 for the rest; and each node's m."""
    m = np.maximum(tested.sum(0), 1.0) if adjusted else np.ones(tested.shape[1])
    df = tests.df.astype(np.intp)
    lenient = 1 - (1 - alpha) ** (1 / m.min())
    # The tail is dear to compute, and is needed only where it can be low enough.
    critical = np.zeros(df.max(initial=0) + 1)
    seen = np.flatnonzero(np.bincount(df.ravel())[1:]) + 1
    critical[seen] = scipy.special.chdtri(seen, max(lenient, 1e-15)) * 0.999
    hopeful = np.flatnonzero(tested & (tests.statistic > critical.take(df)))
    tail = _tail(tests.statistic.take(hopeful), tests.df.take(hopeful))
    value = (1 - tail) ** m.take(hopeful % len(m))
    criterion = np.full(tested.shape, -1.0)
    criterion.flat[hopeful] = np.where(value > 1 - alpha, value, -1.0)
    return criterion, m


def sidak_p(statistic: Floats, df: Floats, m: Floats) -> Floats:
    return sidak(_tail(statistic, df), m)


def _tail(statistic: Floats, df: Floats) -> Floats:
    """Of chi-squared. The commonest df have closed forms, which are far quicker."""
    tail = np.exp(-statistic / 2)
    one = np.flatnonzero(df == 1)
    more = np.flatnonzero(df > 2)
    tail[one] = scipy.special.erfc(np.sqrt(statistic[one] / 2))
    tail[more] = scipy.special.chdtrc(df[more], statistic[more])
    return np.asarray(tail)


def best_candidate(tests: Tests, criterion: Floats) -> Ints:
    """Per node, the largest criterion, then the largest statistic, then the first listed.

    A node without a candidate gets the number after the last predictor.
    """
    top = criterion.max(0)
    is_top = criterion == top
    statistic = (tests.statistic * is_top).max(0)
    leader = _first(is_top & (tests.statistic == statistic))
    equal = np.abs(tests.statistic - statistic) <= EQUAL * statistic
    equal &= (criterion > 0) & (is_top | (tests.df == tests.df[leader, np.arange(len(top))]))
    return _first(equal)


def _first(holds: Bools) -> Ints:
    """In each column, the first row that holds, or one past the last. argmax is slow this way
    round."""
    rows = len(holds)
    return np.asarray(rows - (holds * np.arange(rows, 0, -1)[:, None]).max(0))
