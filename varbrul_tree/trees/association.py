"""The permutation test of every predictor in every node of a batch, and the choice among them."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats, Ints, ratio, sidak, sum_by
from varbrul_tree.trees.encoding import Codes, Patterns, Predictor
from varbrul_tree.trees.entries import sizes_of, sum_of_squares
from varbrul_tree.trees.positions import position_totals
from varbrul_tree.trees.training import Training

EQUAL = 1e-9
FEW_LEVELS = 16


@dataclass(frozen=True)
class Tests:
    """All are predictors by nodes."""

    statistic: Floats
    df: Floats
    present: Floats
    """The number of tokens that have a value for the predictor."""

    def of(self, nodes: Ints) -> "Tests":
        return Tests(self.statistic[:, nodes], self.df[:, nodes], self.present[:, nodes])


class Association:
    """Tests from sums: one sparse product adds up, per node and class, each pattern's
    *features*, which are an indicator per level and each numeric predictor and its square."""

    def __init__(
        self,
        predictors: tuple[Predictor, ...],
        patterns: Patterns,
        numeric_response: bool,
        by_position: bool,
    ) -> None:
        self.by_position = by_position
        self.predictors = predictors
        self.codes = patterns.codes
        self.numeric = [i for i, p in enumerate(predictors) if not p.nominal]
        self.few = [i for i, p in enumerate(predictors) if p.nominal and 0 < p.size <= FEW_LEVELS]
        self.many = [i for i, p in enumerate(predictors) if p.nominal and p.size > FEW_LEVELS]
        features: list[Floats | Bools] = [np.ones(len(patterns), bool)]

        def add(values: Floats | Bools) -> int:
            features.append(values)
            return len(features) - 1

        has_value = [codes < p.size for p, codes in zip(predictors, self.codes, strict=False)]
        self.presence = np.array([0 if has.all() else add(has) for has in has_value])
        centred = [_centred(predictors[i], self.codes[i]) for i in self.numeric]
        self.first = [add(x) for x in centred]
        self.second = [add(x * x) for x in centred]
        # A factor's last level needs no feature: it is what the other levels leave over.
        self.level_owner = np.repeat(self.few, [predictors[i].size - 1 for i in self.few])
        self.first_level = len(features)
        for i in self.few:
            for code in range(predictors[i].size - 1):
                add(self.codes[i] == code)
        self.by_factor = np.equal.outer(self.few, self.level_owner) * 1.0
        self.packed = _Packed(features, len(patterns.of_row))
        self.features = [self.packed.columns]
        """Those that each amount of an entry weighs."""
        if numeric_response:
            plain = np.stack(features, 1, dtype=float)
            self.features += [plain, plain[:, : self.presence.max() + 1].copy()]

    def test(self, training: Training) -> Tests:
        """S = (n - 1) x the sum, over response columns, of what the predictor explains of the
        column, divided by the class's size or by the response's sum of squares."""
        packed, *weighed = training.sums(self.features)
        sums = self.packed.unpacked(packed)
        numeric = training.entries.numeric or self.by_position
        if self.by_position:
            moments = position_totals(sums)
            counts = moments[0]
            sums = moments[1:2]
            squares = moments[2:, self.presence]
        elif numeric:
            counts = sums[0]
            sums = weighed[0]
            squares = weighed[1][:, self.presence]
        else:
            counts = sums.sum(0)
        n = counts[self.presence]
        totals = sums[:, self.presence]
        means = totals / np.maximum(n, 1)
        explained = np.zeros_like(totals)
        df = np.zeros_like(n)

        if at := self.numeric:
            x = counts[self.first]
            x_squares = sum_of_squares(n[at], x, counts[self.second])
            explained[:, at] = ratio((sums[:, self.first] - means[:, at] * x) ** 2, x_squares)
            df[at] = x_squares > 0
        if at := self.few:
            size = counts[self.first_level :]
            owner = self.level_owner.astype(np.intp)
            excess = sums[:, self.first_level :] - means[:, owner] * size
            last = n[at] - self.by_factor @ size
            explained[:, at] = self.by_factor @ (excess**2 / np.maximum(size, 1))
            explained[:, at] += ratio((self.by_factor @ excess) ** 2, last)
            df[at] = self.by_factor @ (size > 0) + (last > 0) - 1
        for i in self.many:
            explained[:, i], df[i] = self._between_many_levels(training, i, means[:, i])

        scale = sum_of_squares(n, totals, squares) if numeric else totals
        df *= (scale > 0).sum(0) - (not numeric)
        statistic = (n - 1) * ratio(explained, scale).sum(0)
        return Tests(np.where(df > 0, statistic, 0.0), df, n)

    def _between_many_levels(
        self, training: Training, i: int, means: Floats
    ) -> tuple[Floats, Floats]:
        levels = self.predictors[i].size
        entries = training.entries
        variable = np.full(entries.nodes, i)
        found = training.tally(self.codes, variable, np.full(entries.nodes, levels + 1))
        node = found.node[found.code < levels]
        totals = found.totals[:, found.code < levels]
        if self.by_position:
            totals = position_totals(totals)
        numeric = entries.numeric or self.by_position
        size = sizes_of(totals, numeric)
        excess = (totals[1:2] if numeric else totals) - means[:, node] * size
        between = [sum_by(node, squared, entries.nodes) for squared in excess**2 / size]
        return np.array(between), np.maximum(sum_by(node, None, entries.nodes) - 1, 0)


class _Packed:
    """Features in few columns. Counts are small whole numbers, so one double can add up several
    of them at once."""

    def __init__(self, features: list[Floats | Bools], tokens: int) -> None:
        self.is_count = np.array([feature.dtype == bool for feature in features])
        self.bits = tokens.bit_length()
        self.word, field = np.divmod(np.arange(self.is_count.sum()), 53 // self.bits)
        self.shift = field * self.bits
        self.words = self.word[-1] + 1
        counted = np.zeros((self.words, len(features[0])))
        indicators = compress(features, self.is_count)
        for indicator, word, shift in zip(indicators, self.word, self.shift, strict=True):
            counted[word] += indicator * 2.0**shift
        self.columns = np.vstack(
            [counted, *compress(features, ~self.is_count)], dtype=float
        ).T.copy()

    def unpacked(self, packed: Floats) -> Floats:
        """From the sums of the columns, those of the features. Both lie along the middle axis."""
        fields = packed[:, : self.words].astype(np.int64).take(self.word, 1)
        fields >>= self.shift[:, None]
        fields &= 2**self.bits - 1
        sums = np.empty((len(packed), len(self.is_count), packed.shape[2]))
        sums[:, self.is_count] = fields
        sums[:, ~self.is_count] = packed[:, self.words :]
        return sums


def _centred(predictor: Predictor, codes: Codes) -> Floats:
    """Each pattern's value about the median, so that units and offsets do not matter."""
    values = predictor.values - (np.median(predictor.values) if predictor.size else 0)
    return np.append(values, 0.0)[codes]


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
    node = np.arange(criterion.shape[1])
    top = criterion.max(0)
    leader = np.where(criterion == top, tests.statistic, -1).argmax(0)
    statistic = tests.statistic[leader, node]
    equal = np.abs(tests.statistic - statistic) <= EQUAL * statistic
    equal &= (criterion > 0) & ((criterion == top) | (tests.df == tests.df[leader, node]))
    return np.where(top > 0, equal.argmax(0), len(criterion))
