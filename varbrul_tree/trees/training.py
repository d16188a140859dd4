"""The training tokens of the nodes that may still split, whether in blocks or as entries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints
from varbrul_tree.trees.blocks import Block, as_entries, merged
from varbrul_tree.trees.encoding import Codes
from varbrul_tree.trees.entries import CodeTotals, Entries, Tally, tally
from varbrul_tree.trees.reach import Rules

SMALLEST_BLOCK = 3_000
"""In tokens x nodes. Anything smaller is quicker as entries."""


@dataclass(frozen=True)
class Training:
    entries: Entries
    blocks: Sequence[Block] = ()
    """A node that is in one has no entries."""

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

    def below(self, entries: Entries, rules: Rules, live: Ints, number: Ints) -> "Training":
        """A depth further down, where the `entries` are already. The rest is as for a block."""
        children = (child for block in self.blocks for child in block.children(rules, live, number))
        return Training(entries, list(merged(children)))

    def sums(self, features: list[Floats]) -> list[Floats]:
        """For each amount and its features: classes by features by nodes."""
        entries = self.entries
        sums = [entries.sums(*each) for each in zip(entries.amounts, features, strict=True)]
        if not self.blocks:
            return sums
        joined = np.concatenate(sums, axis=1)
        for block in self.blocks:
            joined[:, :, block.nodes] = block.sums.take(block.column, 2)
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
        widths = widths.copy()
        for block in self.blocks:
            widths[block.nodes] = 0
        found = tally(entries, code, widths)
        lists = [shortened(each) for block in self.blocks for each in block.by_code(variable)]
        if not lists:
            return found
        return replace(
            found,
            node=np.concatenate([each.node for each in (found, *lists)]),
            code=np.concatenate([each.code for each in (found, *lists)]),
            totals=np.concatenate([each.totals for each in (found, *lists)], 1),
        )

    def only(self, wanted: Bools) -> "Training":
        """With the entries of just these nodes."""
        entries = self.entries
        return replace(self, entries=entries.only(entries.per_key(wanted).take(entries.key)))
