"""Where tokens end if a predictor's splits send them at random, for all predictors at once.

Most tokens go the way that they went before. Only the *strays* are followed, from where they leave
their own path. Identical tokens travel as one parcel, of which a split sends its share each way.
A token has the same chance of each leaf as if it went alone, so the mean score is the same too.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from varbrul_tree.base import Floats, Ints
from varbrul_tree.trees.encoding import Codes
from varbrul_tree.trees.routes import Routes

Step = tuple[Ints, Codes, Ints]
"""The travellers still on their way, the predictor that each has just met, and its new node."""


@dataclass(frozen=True)
class Strays:
    """Each is some tokens of a parcel, at a node where a predictor's splits have sent them."""

    variable: Codes
    parcel: Ints
    node: Ints
    count: Floats

    @classmethod
    def joined(cls, parts: list["Strays"]) -> "Strays":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def of(self, variable: int) -> tuple[Ints, Ints, Floats]:
        own = np.flatnonzero(self.variable == variable)
        return self.parcel.take(own), self.node.take(own), self.count.take(own)


class Scattering:
    """Sends parcels down a batch. Each has a pattern, which is a column of `codes`."""

    def __init__(self, routes: Routes, pattern: Ints, codes: Codes, rng: Generator) -> None:
        self.batch = batch = routes.batch
        self.routes = routes
        self.pattern = pattern
        self.codes = codes
        self.rng = rng
        # A byte is quicker to look up and to compare.
        self.variable = batch.variable.astype(np.min_scalar_type(len(codes)))
        self.row_start = batch.variable * codes.shape[1]
        left = batch.left[~batch.is_leaf]
        self.sibling = np.arange(len(batch.owner))
        self.sibling[left] += 1
        self.sibling[left + 1] -= 1
        other = batch.sizes[self.sibling]
        self.share_of_sibling = other / np.maximum(batch.sizes + other, 1)

    def scatter(self, tree: Ints, count: Floats, variables: list[int]) -> tuple[Ints, Strays]:
        """Each parcel's own leaf; and the strays of these predictors, at their leaves."""
        staying = np.zeros((len(self.codes), len(tree)))
        staying[variables] = count
        leaf = tree.copy()
        parts = []
        for parcel, variable, node in self._steps(leaf, self.pattern):
            slot = variable.astype(np.intp) * len(tree) + parcel
            at, leaving = self._leaving(staying.take(slot), node)
            staying.ravel()[slot.take(at)] -= leaving
            sibling = self.sibling.take(node.take(at))
            parts.append(Strays(variable.take(at), parcel.take(at), sibling, leaving))
        arrived = []
        while parts:
            arrived.append(Strays.joined(parts))
            parts = self._to_leaves(arrived[-1])
        return leaf, Strays.joined(arrived)

    def _to_leaves(self, strays: Strays) -> list[Strays]:
        """Moves them, and gives those that part from them at further splits on their predictor."""
        parts = []
        for stray, variable, node in self._steps(strays.node, self.pattern.take(strays.parcel)):
            met = np.flatnonzero(variable == strays.variable.take(stray))
            at, leaving = self._leaving(strays.count.take(stray.take(met)), node.take(met))
            at = met.take(at)
            sibling = self.sibling.take(node.take(at))
            whole = leaving == strays.count.take(stray.take(at))
            node[at[whole]] = sibling[whole]
            if len(some := np.flatnonzero(~whole)):
                parted = stray[at[some]]
                strays.count[parted] -= leaving[some]
                origin = strays.variable[parted], strays.parcel[parted]
                parts.append(Strays(*origin, sibling[some], leaving[some]))
        return parts

    def _leaving(self, count: Floats, node: Ints) -> tuple[Ints, Floats]:
        """Which of them lose tokens to their node's sibling, and how many. That is its share of
        them, rounded up or down at random so as to be right on average."""
        leaving = self.share_of_sibling.take(node)
        leaving *= count
        leaving += self.rng.random(len(node))
        at = np.flatnonzero(leaving >= 1)
        return at, np.floor(leaving.take(at))

    def _steps(self, found: Ints, pattern: Ints) -> Iterator[Step]:
        """Take each pattern from its node in `found` to a leaf. A step's nodes may be changed."""
        routes = self.routes
        any_wide = routes.wide.any()
        traveller = np.arange(len(found))
        node = found
        while True:
            variable = self.variable.take(node)
            code = self.codes.take(self.row_start.take(node) + pattern)
            if any_wide:
                side = (code > self.batch.cut.take(node)) * 1 + (code == routes.missing.take(node))
                code = np.where(routes.wide.take(node), side, code)
            node = routes.child.take(routes.starts.take(node) + code)
            yield traveller, variable, node
            moving = routes.splits.take(node)
            if np.count_nonzero(moving) <= 0.7 * len(node):
                found[traveller] = node
                if not len(kept := np.flatnonzero(moving)):
                    return
                node, pattern, traveller = (a.take(kept) for a in (node, pattern, traveller))
