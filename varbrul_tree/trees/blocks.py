"""Nodes that the same tokens reach, in different trees, held as one dense matrix.

Near their roots the trees of a search mostly agree, and differ only in which tokens they drew.
A matrix product adds those up many times more quickly than a list of entries can be read.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats, Ints
from varbrul_tree.trees.encoding import Patterns, Predictor
from varbrul_tree.trees.entries import Entries, transposed
from varbrul_tree.trees.reach import Reach, Rule, Sieve

NUMBERS_AT_ONCE = 100_000
"""Few enough to stay in the processor's cache."""


class TokenTable:
    """What blocks read of each token. Its rows are in the order of class and pattern, so that
    the tokens of a node lie close together."""

    def __init__(
        self,
        predictors: tuple[Predictor, ...],
        patterns: Patterns,
        class_of_row: Ints,
        classes: int,
        amounts: list[Floats],
        features: list[Floats],
    ) -> None:
        """`amounts` are per token, as in `Entries`. Each weighs some `features` of patterns."""
        self.order = np.argsort(class_of_row * len(patterns) + patterns.of_row)
        self.pattern = patterns.of_row.take(self.order)
        self.class_of_row = class_of_row.take(self.order)
        self.classes = classes
        self.amounts = np.column_stack(amounts).take(self.order, 0)
        self.features = np.hstack(features).take(self.pattern, 0)
        ends = np.cumsum([each.shape[1] for each in features])
        for amount, start, end in zip(self.amounts.T[1:], ends, ends[1:], strict=False):
            self.features[:, start:end] *= amount[:, None]
        self.sieve = Sieve(predictors, patterns.codes.take(self.pattern, 1))

    def roots(self, drawn: Bools) -> "Block":
        """`drawn` is trees by tokens."""
        by_token = transposed(drawn, self.order)
        root = self.sieve.root
        sums = self.sums(self.features, root.rows, by_token)
        return Block(self, root, np.arange(len(drawn)), by_token, sums)

    def sums(self, features: Floats, rows: Ints, drawn: Bools) -> Floats:
        """Classes by features by nodes."""
        sums = np.zeros((self.classes, features.shape[1], drawn.shape[1]))
        bounds = self.class_of_row.take(rows).searchsorted(np.arange(self.classes + 1)).tolist()
        step = max(100, NUMBERS_AT_ONCE // (drawn.shape[1] + features.shape[1]))
        for c in range(self.classes):
            for start in range(bounds[c], bounds[c + 1], step):
                piece = slice(start, min(start + step, bounds[c + 1]))
                own = drawn[piece]
                if own.all():  # as is usual for the smaller class
                    own = own[:, :1]
                sums[c] += features.take(rows[piece], 0).T @ own.view(np.uint8).astype(float)
        return sums


@dataclass(frozen=True)
class Block:
    table: TokenTable
    reach: Reach
    nodes: Ints
    drawn: Bools
    """Tokens by nodes: whether the node's tree drew the token."""
    sums: Floats
    """Of the table's features."""

    def totals(self) -> Floats:
        """Per node, as in `Entries`."""
        totals = self.table.sums(self.table.amounts, self.reach.rows, self.drawn)
        return totals.reshape(-1, len(self.nodes))

    def only(self, columns: Ints) -> "Block":
        if len(columns) == len(self.nodes):
            return self
        return Block(
            self.table,
            self.reach,
            self.nodes[columns],
            self.drawn.take(columns, 1),
            self.sums.take(columns, 2),
        )

    def by_code(self, variable: Ints, classes: int) -> Iterator[tuple[Ints, Ints, Floats]]:
        """The totals of each node by the codes of its predictor, as lists of keys (as in
        `Entries`), codes and amounts."""
        table = self.table
        rows = self.reach.rows
        chosen = variable.take(self.nodes)
        for each in set(chosen.tolist()) - {len(table.sieve.predictors)}:
            wanted = chosen == each
            # Picking columns out costs more than adding up a few too many.
            block = self if 2 * wanted.sum() > len(wanted) else self.only(np.flatnonzero(wanted))
            slot = table.sieve.codes[each].take(rows) * np.intp(classes)
            slot += table.class_of_row.take(rows)
            totals = block._by_slot(slot)
            filled = np.flatnonzero((totals[0] > 0) & (variable[block.nodes] == each))
            at, column = np.divmod(filled, len(block.nodes))
            code, class_ = np.divmod(at, classes)
            key = class_ * len(variable) + block.nodes.take(column)
            yield key, code, totals.reshape(len(totals), -1).take(filled, 1)

    def _by_slot(self, slot: Ints) -> Floats:
        """Amounts by slots by nodes, given each token's slot."""
        slots = int(slot.max()) + 1
        amounts = self.table.amounts.take(self.reach.rows, 0)
        kinds = amounts.shape[1]
        if kinds == 1:  # mere counts, which add up more quickly the narrower they are
            amounts = amounts.astype(np.min_scalar_type(len(slot)))
        place = np.column_stack([slot + kind * slots for kind in range(kinds)])
        step = max(8 * slots, 32 * NUMBERS_AT_ONCE // (len(self.nodes) * amounts.itemsize))
        totals = np.zeros((kinds * slots, len(self.nodes)))
        for start in range(0, len(slot), step):
            piece = slice(start, start + step)
            drawn = self.drawn[piece].view(np.uint8).astype(amounts.dtype)
            bounds = np.arange(0, kinds * len(drawn) + 1, kinds)
            parts = amounts[piece].ravel(), place[piece].ravel(), bounds
            totals += scipy.sparse.csc_array(parts, (len(totals), len(drawn))) @ drawn
        return totals.reshape(kinds, slots, -1)

    def children(self, rules: Iterable[tuple[int, Rule, int]], number: Ints) -> Iterator["Block"]:
        """`rules` are from the sieve. A child's `number` is negative if it cannot split."""
        alike: dict[Rule, dict[int, int]] = {}
        for column, rule, left in rules:
            if max(number[left], number[left + 1]) >= 0:
                alike.setdefault(rule, {})[column] = left
        for rule, left_of in alike.items():
            right = self.table.sieve.goes_right(self.reach.rows, rule)
            for side, child in enumerate(self.only(np.array(list(left_of)))._parted(right)):
                nodes = number[np.array(list(left_of.values())) + side]
                if len(live := np.flatnonzero(nodes >= 0)):
                    yield replace(child, nodes=nodes).only(live)

    def _parted(self, second: Bools) -> list["Block"]:
        """Only the smaller part is added up. The other has what that leaves over."""
        if 2 * np.count_nonzero(second) > len(second):
            return self._parted(~second)[::-1]
        table = self.table
        few = np.flatnonzero(second)
        rest = np.flatnonzero(~second)
        reach = table.sieve.reach(self.reach.rows.take(few))
        drawn = self.drawn.take(few, 0)
        sums = table.sums(table.features, reach.rows, drawn)
        other = self.reach.without(reach, self.reach.rows.take(rest))
        return [
            Block(table, other, self.nodes, self.drawn.take(rest, 0), self.sums - sums),
            Block(table, reach, self.nodes, drawn, sums),
        ]


def merged(blocks: Iterable[Block]) -> Iterator[Block]:
    """One block for each set of tokens, by whichever splits they came together."""
    alike: dict[int, list[Block]] = {}
    for block in blocks:
        alike.setdefault(block.reach.key, []).append(block)
    for first, *others in alike.values():
        if others:
            nodes = np.concatenate([block.nodes for block in (first, *others)])
            drawn = np.hstack([block.drawn for block in (first, *others)])
            sums = np.concatenate([block.sums for block in (first, *others)], 2)
            first = replace(first, nodes=nodes, drawn=drawn, sums=sums)
        yield first


def as_entries(blocks: Sequence[Block], nodes: int, classes: int) -> Entries:
    table = blocks[0].table
    each_row = []
    each_node = []
    for block in blocks:
        at, column = np.divmod(np.flatnonzero(block.drawn), len(block.nodes))
        each_row.append(block.reach.rows.take(at))
        each_node.append(block.nodes.take(column))
    row = np.concatenate(each_row)
    key = table.class_of_row.take(row) * nodes + np.concatenate(each_node)
    amounts = list(table.amounts.take(row, 0).T.copy())
    return Entries(key, table.pattern.take(row), amounts, nodes, classes)
