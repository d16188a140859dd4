"""What is added up in each node, for its tests: the *features* of a pattern."""

from itertools import compress

import numpy as np

from varbrul_tree.base import Bools, Floats, sum_by
from varbrul_tree.trees.encoding import Codes, Patterns, Predictor

FEW_LEVELS = 16
WORD = 53
"""The bits in which a double holds a whole number exactly."""


class Features:
    """An indicator per level, and each numeric predictor and its square. A factor of `many`
    levels has none."""

    def __init__(
        self, predictors: tuple[Predictor, ...], patterns: Patterns, numeric_response: bool
    ) -> None:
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
        # A factor's last level needs no feature: it is what the other levels leave over.
        self.level_owner = np.repeat(self.few, [predictors[i].size - 1 for i in self.few])
        first_level = len(features)
        for i in self.few:
            for code in range(predictors[i].size - 1):
                add(self.codes[i] == code)
        self.levels = slice(first_level, len(features))
        self.second = [add(x * x) for x in centred]
        self.by_factor = np.equal.outer(self.few, self.level_owner) * 1.0
        self.packed = _Packed(features, sum_by(patterns.of_row, None, len(patterns)))
        self.weighed = [self.packed.columns]
        """Those that each amount of an entry weighs."""
        if numeric_response:
            plain = np.stack(features[: self.levels.stop], 1, dtype=float)
            self.weighed += [plain, plain[:, : self.presence.max() + 1].copy()]

    def additive(self, sums: Floats) -> Floats:
        """From the sums of all the columns, classes by columns by nodes: each class's count by
        features by nodes or, of a numeric response, the count and the sum."""
        packed, weighed = np.split(sums, [self.weighed[0].shape[1]], 1)
        counts = self.packed.unpacked(packed)[:, : self.levels.stop]
        return np.vstack([counts, weighed[:, : self.levels.stop]]) if weighed.size else counts

    def totals(self, sums: Floats) -> Floats:
        """The same nodes' totals, as in `Entries`."""
        if len(self.weighed) == 1:
            return self.packed.count(sums)
        starts = np.cumsum([each.shape[1] for each in self.weighed[:-1]])
        return np.vstack([self.packed.count(sums), sums[0, starts]])

    def by_code(self, i: int, sums: Floats) -> Floats:
        """For one of the `few`: what is `additive`, by its codes."""
        sums = self.additive(sums)
        levels = sums[:, self.levels][:, self.level_owner == i]
        present = sums[:, [self.presence[i]]]
        last = present - levels.sum(1, keepdims=True)
        return np.concatenate([levels, last, sums[:, :1] - present], 1)


class _Packed:
    """Features in few columns. Counts are small whole numbers, so one double can add up several
    of them at once."""

    def __init__(self, features: list[Floats | Bools], tokens: Floats) -> None:
        """`tokens` is their number for each pattern."""
        self.is_count = np.array([feature.dtype == bool for feature in features])
        words: list[Floats] = []
        fields = []
        used = WORD
        for indicator in compress(features, self.is_count):
            bits = int(tokens @ indicator).bit_length()
            if used + bits > WORD:
                words.append(np.zeros(len(tokens)))
                used = 0
            words[-1] += indicator * 2.0**used
            fields.append((len(words) - 1, used, 2**bits - 1))
            used += bits
        self.words = len(words)
        self.word, self.shift, self.mask = np.array(fields, np.int64).T
        self.columns: Floats = np.stack(
            [*words, *compress(features, ~self.is_count)], 1, dtype=float
        )

    def count(self, packed: Floats) -> Floats:
        """Just the sum of the first feature."""
        return np.asarray(packed[:, 0] % (self.mask[0] + 1))

    def unpacked(self, packed: Floats) -> Floats:
        """From the sums of the columns, those of the features. Both lie along the middle axis."""
        fields = packed[:, : self.words].astype(np.int64).take(self.word, 1)
        fields >>= self.shift[:, None]
        fields &= self.mask[:, None]
        sums = np.empty((len(packed), len(self.is_count), packed.shape[2]))
        sums[:, self.is_count] = fields
        sums[:, ~self.is_count] = packed[:, self.words :]
        return sums


def _centred(predictor: Predictor, codes: Codes) -> Floats:
    """Each pattern's value about the median, so that units and offsets do not matter."""
    values = predictor.values - (np.median(predictor.values) if predictor.size else 0)
    return np.append(values, 0.0)[codes]
