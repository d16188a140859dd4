"""Sums over the tokens of many tests at once, and over their speakers, words or levels."""

from functools import cached_property

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, sum_by, sums_by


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
            occurs = np.zeros(owners * span, bool)
            occurs[key] = True
            keys = occurs.nonzero()[0]
            number = np.empty(len(occurs), np.intp)
            number[keys] = np.arange(len(keys))
            self.of_member: Ints = number.take(key)
        else:
            self.of_member, keys = pd.factorize(key, sort=True)
        self.owner: Ints = keys // span
        self.code: Ints = keys - self.owner * span
        self.owners = owners

    def __len__(self) -> int:
        return len(self.owner)

    @cached_property
    def size(self) -> Floats:
        return sum_by(self.of_member, None, len(self))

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
