"""The training tokens of the nodes that may still split, whether in blocks or as entries."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints, members
from varbrul_tree.trees.blocks import Block, as_entries, merged, sums_of
from varbrul_tree.trees.encoding import Codes
from varbrul_tree.trees.entries import CodeTotals, Entries, Tally, listed, sum_of_squares, tally
from varbrul_tree.trees.features import Features
from varbrul_tree.trees.reach import Rules

SMALLEST_BLOCK = 2_000
"""In tokens x nodes. Anything smaller is quicker as entries."""


@dataclass(frozen=True)
class Training:
    entries: Entries
    blocks: Sequence[Block] = ()
    """A node that is in one has no entries."""

    @classmethod
    def going_on(cls, entries: Entries, blocks: Sequence[Block], number: Ints) -> "Training":
        """The blocks' nodes get a new `number`, or are dropped if that is negative."""
        return cls(entries, list(merged(filter(None, (b.renumbered(number) for b in blocks)))))

    @property
    def coming_entries(self) -> int:
        """At most, once it has `settled`."""
        small = sum(block.size for block in self.blocks if block.size < SMALLEST_BLOCK)
        return len(self.entries.key) + small

    def settled(self) -> "Training":
        """Blocks that are too small join the entries."""
        entries = self.entries
        if small := [block for block in self.blocks if block.size < SMALLEST_BLOCK]:
            entries = entries.joined(as_entries(small, entries.nodes, entries.classes))
        return Training(entries, [block for block in self.blocks if block.size >= SMALLEST_BLOCK])

    @cached_property
    def in_blocks(self) -> tuple[Ints, Floats]:
        """Those nodes, and their sums."""
        return sums_of(self.blocks)

    def parted(self, rules: Rules, live: Ints) -> list[Block]:
        """The blocks of the next depth."""
        return [child for block in self.blocks for child in block.children(rules, live)]

    def sums(self, features: list[Floats]) -> list[Floats]:
        """For each amount and its features: classes by features by nodes."""
        entries = self.entries
        sums = [entries.sums(*each) for each in zip(entries.amounts, features, strict=True)]
        if not self.blocks:
            return sums
        joined = np.concatenate(sums, axis=1)
        nodes, of_blocks = self.in_blocks
        joined[:, :, nodes] = of_blocks
        return np.split(joined, np.cumsum([each.shape[1] for each in features[:-1]], dtype=int), 1)

    def tally(
        self,
        codes: Codes,
        variable: Ints,
        widths: Ints,
        shortened: Callable[[CodeTotals], CodeTotals] = lambda totals: totals,
    ) -> Tally:
        """By the code of each node's predictor. `codes` are predictors by patterns.

        The totals of blocks are `shortened` as they come, since together they could fill memory.
        """
        entries = self.entries
        row_start = entries.per_key(variable * codes.shape[1])
        code = codes.ravel().take(row_start.take(entries.key) + entries.pattern)
        if not self.blocks:
            return tally(entries, code, widths)
        widths = widths.copy()
        widths[self.in_blocks[0]] = 0
        found = tally(entries, code, widths)
        lists = [shortened(each) for each in self._by_code(variable)]
        return replace(
            found,
            node=np.concatenate([each.node for each in (found, *lists)]),
            code=np.concatenate([each.code for each in (found, *lists)]),
            totals=np.concatenate([each.totals for each in (found, *lists)], 1),
        )

    def _by_code(self, variable: Ints) -> Iterator[CodeTotals]:
        """Of the nodes in blocks."""
        features = self.blocks[0].table.features
        if not self.entries.numeric:
            yield from self._additive(features, variable)
            return
        # A cut needs the squares only for a scale, so each code is given its node's variance.
        nodes, sums = self.in_blocks
        totals = features.totals(sums)
        variance = np.zeros(self.entries.nodes)
        variance[nodes] = sum_of_squares(*totals) / totals[0]
        for found in self._additive(features, variable):
            count, total = found.totals
            squares = total**2 / count + count * variance.take(found.node)
            yield replace(found, totals=np.array([count, total, squares]))

    def _additive(self, features: Features, variable: Ints) -> Iterator[CodeTotals]:
        """The sums hold them already for a factor with few levels."""
        nodes, sums = self.in_blocks
        is_few = np.isin(variable, features.few)
        for predictor, at in members(np.where(is_few, variable, -1).take(nodes)):
            totals = features.by_code(predictor, sums.take(at, 2)).transpose(0, 2, 1)
            yield listed(totals, nodes.take(at), np.arange(totals.shape[2]), self.entries.classes)
        other = np.where(is_few | (variable == len(features.predictors)), -1, variable)
        if other.take(nodes).max() >= 0:
            for block in self.blocks:
                yield from block.by_code(other)

    def only(self, wanted: Bools) -> "Training":
        """With the entries of just these nodes."""
        entries = self.entries
        return replace(self, entries=entries.only(entries.per_key(wanted).take(entries.key)))


def mend_squares(totals: Floats, blocks: Sequence[Block]) -> None:
    """A numeric response's sums of squares are not exact in the tally of the blocks' parents."""
    if blocks and len(blocks[0].table.amounts) > 1:
        nodes, sums = sums_of(blocks)
        totals[-1, nodes] = blocks[0].table.features.totals(sums)[-1]
