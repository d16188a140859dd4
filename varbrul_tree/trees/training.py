"""The training tokens of the nodes that may still split, whether in blocks or as entries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints
from varbrul_tree.trees.blocks import Block, as_entries, merged
from varbrul_tree.trees.encoding import Codes
from varbrul_tree.trees.entries import CodeTotals, Entries, tally
from varbrul_tree.trees.reach import Depth, Rules

SMALLEST_BLOCK = 8_000
"""In tokens x nodes. Anything smaller is quicker as entries."""


@dataclass(frozen=True)
class Training:
    entries: Entries
    blocks: Sequence[Block] = ()
    """A node that is in one has no entries."""

    @classmethod
    def of(cls, entries: Entries, blocks: Iterable[Block]) -> "Training":
        """Blocks that are too small join the entries."""
        every = list(merged(blocks))
        if small := [block for block in every if block.drawn.size < SMALLEST_BLOCK]:
            entries = entries.joined(as_entries(small, entries.nodes, entries.classes))
        return cls(entries, [block for block in every if block.drawn.size >= SMALLEST_BLOCK])

    def below(self, entries: Entries, splits: Depth, live: Ints, number: Ints) -> "Training":
        """A depth further down, where the `entries` are already. The nodes were the `live` ones of
        a depth with these `splits`, and a child's `number` is negative if it cannot split."""
        if not self.blocks:
            return Training(entries)
        rules = Rules(self.blocks[0].table.sieve, splits)
        children = (
            child
            for block in self.blocks
            for child in block.children(rules.of(live[block.nodes]), number)
        )
        return Training.of(entries, children)

    def totals(self) -> Floats:
        """Per node, as in `Entries`."""
        entries = self.entries
        totals = entries.totals(entries.key, entries.nodes)
        for block in self.blocks:
            totals[:, block.nodes] = block.totals()
        return totals

    def sums(self, features: list[Floats]) -> list[Floats]:
        """For each amount and its features: classes by features by nodes."""
        entries = self.entries
        sums = [entries.sums(*each) for each in zip(entries.amounts, features, strict=True)]
        if not self.blocks:
            return sums
        joined = np.concatenate(sums, axis=1)
        for block in self.blocks:
            joined[:, :, block.nodes] = block.sums
        return np.split(joined, np.cumsum([each.shape[1] for each in features[:-1]], dtype=int), 1)

    def tally(self, codes: Codes, variable: Ints, widths: Ints) -> CodeTotals:
        """By the code of each node's predictor. `codes` are predictors by patterns."""
        entries = self.entries
        row_start = entries.per_key(variable * codes.shape[1])
        code = codes.ravel().take(row_start.take(entries.key) + entries.pattern)
        lists = [each for block in self.blocks for each in block.by_code(variable, entries.classes)]
        if not lists:
            return tally(entries, code, widths)
        key, listed, amounts = (np.concatenate(each, -1) for each in zip(*lists, strict=True))
        # A block's totals have no pattern, and the tally reads none.
        totals = replace(entries, key=key, pattern=listed[:0], amounts=list(amounts))
        found = tally(entries.joined(totals), np.append(code, listed), widths)
        return replace(found, slot_of_entry=found.slot_of_entry[: len(code)])

    def only(self, wanted: Bools) -> "Training":
        """With the entries of just these nodes."""
        entries = self.entries
        return replace(self, entries=entries.only(entries.per_key(wanted).take(entries.key)))
