"""What is added up in each node, for its tests: the *features* of a pattern."""

from itertools import compress

import numpy as np

from varbrul_tree.base import Bools, Floats
from varbrul_tree.trees.encoding import Codes, Patterns, Predictor

FEW_LEVELS = 16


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
        self.second = [add(x * x) for x in centred]
        # A factor's last level needs no feature: it is what the other levels leave over.
        self.level_owner = np.repeat(self.few, [predictors[i].size - 1 for i in self.few])
        self.first_level = len(features)
        for i in self.few:
            for code in range(predictors[i].size - 1):
                add(self.codes[i] == code)
        self.by_factor = np.equal.outer(self.few, self.level_owner) * 1.0
        self.packed = _Packed(features, len(patterns.of_row))
        self.weighed = [self.packed.columns]
        """Those that each amount of an entry weighs."""
        if numeric_response:
            plain = np.stack(features, 1, dtype=float)
            self.weighed += [plain, plain[:, : self.presence.max() + 1].copy()]

    def counts_by_code(self, i: int, packed: Floats) -> Floats | None:
        """Classes by codes by nodes, if the sums of the features hold them for this predictor."""
        if i not in self.few or len(self.weighed) > 1:
            return None
        sums = self.packed.unpacked(packed)
        levels = sums[:, self.first_level :][:, self.level_owner == i]
        present = sums[:, [self.presence[i]]]
        last = present - levels.sum(1, keepdims=True)
        return np.concatenate([levels, last, sums[:, :1] - present], 1)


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
