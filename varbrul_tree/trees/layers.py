"""One depth of a batch that is growing: its nodes, their splits, and the step to the next."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints
from varbrul_tree.trees.entries import CodeTotals, Entries
from varbrul_tree.trees.splits import Splits


@dataclass(frozen=True)
class Attempt:
    entries: Entries
    variable: Ints
    tally: CodeTotals
    splits: Splits


class Layer:
    """The nodes at one depth, as in `Batch`. They start as leaves."""

    FIELDS = (
        "owner",
        "totals",
        "variable",
        "left",
        "cut",
        "statistic",
        "p",
        "goes_right",
        "occurs",
    )

    def __init__(self, first: int, owner: Ints, totals: Floats, predictors: int) -> None:
        nodes = len(owner)
        self.first = first
        self.owner = owner
        self.totals = totals
        self.variable = np.full(nodes, predictors)
        self.left = first + np.arange(nodes)
        self.cut = np.zeros(nodes, np.intp)
        self.statistic = np.zeros(nodes)
        self.p = np.ones(nodes)
        self.goes_right: Bools = np.zeros(nodes, bool)
        self.occurs: Bools = np.zeros(nodes, bool)


def moved(attempts: list[Attempt], child_of_code: list[Ints], number: Ints) -> Entries:
    """The entries of the children that may split again, under their new `number`."""
    nodes = int(number.max()) + 1
    classes = attempts[0].entries.classes
    parts = []
    for attempt, child in zip(attempts, child_of_code, strict=True):
        found = attempt.tally
        entries = attempt.entries
        node = number[child]
        new_key = np.empty((classes, found.slots), np.intp)
        new_key[:, found.slot] = np.where(node < 0, -1, np.arange(classes)[:, None] * nodes + node)
        key = new_key.ravel().take(found.slot_of_entry)
        every = Entries(key, entries.pattern, entries.amounts, nodes, classes)
        parts.append(every if key.min(initial=0) >= 0 else every.only(key >= 0))
    return reduce(Entries.joined, parts)
