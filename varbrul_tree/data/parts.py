"""Sums over the tokens of many tests at once, and over their speakers, words or levels."""

from functools import cached_property

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, sum_by, sums_by

FEW_CODES = 12
"""So few are quicker as a full table."""


class Spans:
    """Owners whose members lie end to end, which is far quicker to add up than any order."""

    def __init__(self, owner: Ints, owners: int) -> None:
        bounds = owner.searchsorted(np.arange(owners + 1))
        self.size = bounds[1:] - bounds[:-1]
        self.filled = self.size.nonzero()[0]
        self.starts = bounds[self.filled]

    def total(self, values: Floats) -> Floats:
        """Along the last axis, as is the next."""
        filled = np.add.reduceat(values, self.starts, axis=-1)
        if len(self.filled) == len(self.size):
            return filled
        totals = np.zeros((*values.shape[:-1], len(self.size)))
        totals[..., self.filled] = filled
        return totals

    def spread(self, values: Floats) -> Floats:
        """Each owner's value, for each of its members."""
        return values.repeat(self.size, axis=-1)


class Parts:
    """Some owners' members, parted by their codes. Only parts that have members are listed, in
    the order of owner and code."""

    def __init__(self, owner: Ints, owners: int, codes: Ints) -> None:
        span = int(codes.max(initial=0)) + 1
        key = owner * span
        key += codes
        if owners * span <= 8 * len(key):
            counts = np.bincount(key)
            keys = (counts > 0).nonzero()[0]
            self.size: Floats = counts.take(keys).astype(float)
            counts[keys] = np.arange(len(keys))
            self.of_member: Ints = counts.take(key)
        else:
            self.of_member, keys = pd.factorize(key, sort=True)
            self.size = sum_by(self.of_member, None, len(keys))
        self.owner: Ints = keys // span
        self.code: Ints = keys - self.owner * span
        self.owners = owners

    def __len__(self) -> int:
        return len(self.owner)

    @cached_property
    def spans(self) -> Spans:
        """Of the parts among their owners."""
        return Spans(self.owner, self.owners)

    def total(self, values: Floats) -> Floats:
        """From the members' values, the parts'."""
        return sums_by(self.of_member, values, len(self))

    def by_owner(self, values: Floats) -> Floats:
        """From the parts' values, the owners'."""
        return self.spans.total(values)

    def squared_totals(self, values: Floats, codes: Ints) -> Floats:
        """Per part: the members' values are added up for each code, and then their squares."""
        width = int(codes.max(initial=0)) + 1
        if width > FEW_CODES:
            pairs = Parts(self.of_member, len(self), codes)
            return sum_by(pairs.owner, pairs.total(values) ** 2, len(self))
        key = codes * len(self)
        key += self.of_member
        totals = sum_by(key, values, width * len(self)).reshape(width, -1)
        return np.asarray(np.einsum("cp,cp->p", totals, totals))
