"""Sums over the tokens of many tests at once, and over their speakers, words or levels."""

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, sum_by, sums_by


class Spans:
    """Owners whose members lie end to end, which is far quicker to add up than any order."""

    def __init__(self, owner: Ints, owners: int) -> None:
        bounds = np.searchsorted(owner, np.arange(owners + 1))
        self.size = np.diff(bounds)
        self.filled = np.flatnonzero(self.size)
        self.starts = bounds[self.filled]

    def total(self, values: Floats) -> Floats:
        """Along the last axis, as is the next."""
        totals = np.zeros((*values.shape[:-1], len(self.size)))
        totals[..., self.filled] = np.add.reduceat(values, self.starts, axis=-1)
        return totals

    def spread(self, values: Floats) -> Floats:
        """Each owner's value, for each of its members."""
        return np.repeat(values, self.size, axis=-1)


class Parts:
    """Some owners' members, parted by their codes. Only parts that have members are listed."""

    def __init__(self, owner: Ints, owners: int, codes: Ints) -> None:
        span = int(codes.max(initial=0)) + 1
        key = owner * span + codes
        if owners * span <= 8 * len(key):
            sizes = np.bincount(key)
            keys = np.flatnonzero(sizes > 0)
            self.size = sizes.take(keys).astype(float)
            sizes[keys] = np.arange(len(keys))
            self.of_token: Ints = sizes.take(key)
        else:
            self.of_token, keys = pd.factorize(key)
            self.size = sum_by(self.of_token, None, len(keys))
        self.owner: Ints = keys // span
        self.code: Ints = keys - self.owner * span
        self.owners = owners

    def __len__(self) -> int:
        return len(self.size)

    def total(self, values: Floats) -> Floats:
        return sums_by(self.of_token, values, len(self))

    def by_owner(self, values: Floats | None) -> Floats:
        return sum_by(self.owner, values, self.owners)
