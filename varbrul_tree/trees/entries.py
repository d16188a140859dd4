"""The training tokens of a whole batch of trees, as one flat list."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats, Ints, sorted_rows, sum_by
from varbrul_tree.trees.encoding import Codes

Array = TypeVar("Array", Ints, Bools)


@dataclass(frozen=True)
class Entries:
    """Each entry is the tokens of one node that share a predictor pattern and a class."""

    key: Ints
    """class x nodes + node. A numeric response has one class."""
    pattern: Ints
    amounts: list[Floats]
    """The number of tokens; for a numeric response, also their sum and sum of squares."""
    nodes: int
    classes: int

    @property
    def numeric(self) -> bool:
        return len(self.amounts) > 1

    def per_key(self, per_node: Array) -> Array:
        """A value per node, laid out so that `key` can look it up."""
        return np.concatenate([per_node] * self.classes)

    def only(self, wanted: Bools) -> "Entries":
        kept = np.flatnonzero(wanted)
        amounts = [amount.take(kept) for amount in self.amounts]
        return Entries(
            self.key.take(kept), self.pattern.take(kept), amounts, self.nodes, self.classes
        )

    def joined(self, other: "Entries") -> "Entries":
        if not len(self.key):
            return other
        key = np.append(self.key, other.key)
        amounts = [np.append(*pair) for pair in zip(self.amounts, other.amounts, strict=True)]
        return Entries(
            key, np.append(self.pattern, other.pattern), amounts, self.nodes, self.classes
        )

    def sums(self, amount: Floats, features: Floats) -> Floats:
        """Of the patterns' features, weighed by an amount: classes by features by nodes."""
        shape = self.classes * self.nodes, len(features)
        sums = scipy.sparse.coo_array((amount, (self.key, self.pattern)), shape) @ features
        by_class = np.asarray(sums).reshape(self.classes, self.nodes, -1)
        return np.ascontiguousarray(by_class.transpose(0, 2, 1))

    def totals(self, slot: Ints, slots: int) -> Floats:
        """Per slot: the class counts, or the count, sum and sum of squares."""
        sums = [sum_by(slot, amount, self.classes * slots) for amount in self.amounts]
        return np.reshape(sums, (len(sums) * self.classes, slots))


@dataclass(frozen=True)
class CodeTotals:
    """The totals of every code that occurs in every node. A node's lie together, in order."""

    node: Ints
    code: Ints
    totals: Floats

    def only(self, wanted: Bools) -> "CodeTotals":
        at = np.flatnonzero(wanted)
        return CodeTotals(self.node.take(at), self.code.take(at), self.totals.take(at, 1))


def listed(totals: Floats, nodes: Ints, codes: Ints, classes: int) -> CodeTotals:
    """From totals by these nodes by these codes, of which the first are the classes' counts."""
    filled = np.flatnonzero(totals[:classes].any(0))
    place, code = np.divmod(filled, len(codes))
    totals = totals.reshape(len(totals), -1).take(filled, 1)
    return CodeTotals(nodes.take(place), codes.take(code), totals)


@dataclass(frozen=True)
class Tally(CodeTotals):
    """With the way back to the entries, whose nodes come first."""

    slot_of_entry: Ints
    """class x slots + slot."""
    slot: Ints
    slots: int


def tally(entries: Entries, codes: Codes, widths: Ints) -> Tally:
    """Total the entries by node and code. A node's codes are below its width."""
    starts = np.cumsum(widths) - widths
    slots = int(widths.sum())
    if slots <= 4 * len(codes) + 1000:
        by_class = (np.arange(entries.classes)[:, None] * slots + starts).ravel()
        slot_of_entry = by_class.take(entries.key)
        slot_of_entry += codes
        totals = entries.totals(slot_of_entry, slots)
        place = slot = np.flatnonzero(totals[: entries.classes].any(0))
        totals = totals.take(slot, 1)
    else:  # most codes are absent from most nodes, so sorting beats counting
        every = entries.per_key(starts).take(entries.key) + codes
        rank, example = sorted_rows([every], len(every))
        place = every.take(example)
        slots = len(place)
        slot = np.arange(len(place))
        slot_of_entry = entries.key // entries.nodes * slots + rank
        totals = entries.totals(slot_of_entry, slots)
    bounds = place.searchsorted(np.append(starts, widths.sum()))
    node = np.arange(entries.nodes).repeat(bounds[1:] - bounds[:-1])
    return Tally(node, place - starts[node], totals, slot_of_entry, slot, slots)


def sizes_of(totals: Floats, numeric: bool) -> Floats:
    return np.asarray(totals[0] if numeric else totals.sum(0))


def sum_of_squares(count: Floats, total: Floats, squares: Floats) -> Floats:
    """The sum of squares about the mean; 0 if it is only rounding error."""
    about_mean = squares - total**2 / np.maximum(count, 1)
    return np.where(about_mean > 1e-12 * squares, about_mean, 0.0)
