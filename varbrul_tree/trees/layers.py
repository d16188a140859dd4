"""One depth of a batch that is growing: its nodes, their splits, and the step to the next."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints, sum_by
from varbrul_tree.trees.batch import is_wide, list_lengths
from varbrul_tree.trees.encoding import Predictor
from varbrul_tree.trees.entries import Entries, Tally
from varbrul_tree.trees.splits import Splits


@dataclass(frozen=True)
class Attempt:
    entries: Entries
    variable: Ints
    tally: Tally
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


def children_of(
    attempts: list[Attempt], layer: Layer, live: Ints, predictors: tuple[Predictor, ...]
) -> tuple[Layer, list[Ints]]:
    """The next layer, and the child that each tallied code went to (or one past the last)."""
    parents = np.flatnonzero(layer.variable < len(predictors))
    first = layer.first + len(layer.owner)
    born = 2 * len(parents)
    layer.left[parents] = first + np.arange(0, born, 2)
    totals = np.zeros((len(layer.totals), born + 1))
    child_of_code = []
    for attempt in attempts:
        node = attempt.tally.node
        child = layer.left[live[node]] - first + attempt.splits.right
        child_of_code.append(np.where(attempt.splits.found[node], child, born))
        totals += [sum_by(child_of_code[-1], row, born + 1) for row in attempt.tally.totals]
    owner = np.repeat(layer.owner[parents], 2)
    return Layer(first, owner, totals[:, :born], len(predictors)), child_of_code


def list_sides(
    attempts: list[Attempt], layer: Layer, live: Ints, predictors: tuple[Predictor, ...]
) -> None:
    """Write down where each split sends every code, also those that did not occur."""
    wide_predictor = np.array([*map(is_wide, predictors), False])
    nominal = np.array([*(p.nominal for p in predictors), False])
    sizes = np.array([*(p.size for p in predictors), 0])
    lengths = list_lengths(predictors)[layer.variable]
    starts = np.cumsum(lengths) - lengths
    wide = wide_predictor[layer.variable]
    position = np.arange(lengths.sum()) - np.repeat(starts, lengths)
    last_left = np.where(wide, 0, layer.cut)
    for attempt in attempts:
        node = np.flatnonzero(attempt.splits.found & nominal[attempt.variable])
        last_left[live[node]] = np.where(attempt.splits.absent_right[node], -1, lengths[live[node]])
    layer.goes_right = position > np.repeat(last_left, lengths)
    layer.occurs = np.zeros(len(position), bool)
    missing = starts + np.where(wide, 2, sizes[layer.variable])
    for attempt in attempts:
        splits = attempt.splits
        node = attempt.tally.node
        listed = (splits.found & ~wide_predictor[attempt.variable])[node]
        at = starts[live[node[listed]]] + attempt.tally.code[listed]
        layer.goes_right[at] = splits.right[listed]
        layer.occurs[at] = True
        layer.goes_right[missing[live[splits.found]]] = splits.missing_right[splits.found]


def moved(attempts: list[Attempt], child_of_code: list[Ints], number: Ints) -> Entries:
    """The entries of the children that may split again, under their new `number`."""
    nodes = int(number.max()) + 1
    classes = attempts[0].entries.classes
    parts = []
    for attempt, child in zip(attempts, child_of_code, strict=True):
        found = attempt.tally
        entries = attempt.entries
        node = number[child[: len(found.slot)]]
        new_key = np.empty((classes, found.slots), np.intp)
        new_key[:, found.slot] = np.where(node < 0, -1, np.arange(classes)[:, None] * nodes + node)
        key = new_key.ravel().take(found.slot_of_entry)
        every = Entries(key, entries.pattern, entries.amounts, nodes, classes)
        parts.append(every if key.min(initial=0) >= 0 else every.only(key >= 0))
    return reduce(Entries.joined, parts)
