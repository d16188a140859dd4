"""Nodes that the same tokens reach, in different trees, held as one dense matrix.

Near their roots the trees of a search mostly agree, and differ only in which tokens they drew.
A matrix product adds those up many times more quickly than a list of entries can be read.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints, members, sorted_rows
from varbrul_tree.trees.bits import Bits, Rows, lines_of, picked, sorted_bits
from varbrul_tree.trees.draw_sums import NUMBERS_AT_ONCE, sums_by_code, sums_over
from varbrul_tree.trees.encoding import Codes, Patterns
from varbrul_tree.trees.entries import CodeTotals, Entries, listed
from varbrul_tree.trees.features import Features
from varbrul_tree.trees.reach import Reach, Rules, Sieve

TOKENS_AT_ONCE = 16_000
FEWEST_AT_ONCE = 8
"""Nodes, however many codes their predictor has."""
FEWEST_IN_USE = 0.7
"""Of a block's columns. Until then, picking them out costs more than adding up a few too many."""


class TokenTable:
    """What blocks read of each token. Its rows are those of the sieve, which must be in the order
    of class."""

    def __init__(
        self,
        features: Features,
        sieve: Sieve,
        patterns: Patterns,
        class_of_row: Ints,
        classes: int,
        amounts: list[Floats],
    ) -> None:
        """`amounts` are per token, as in `Entries`. Each weighs some features of patterns."""
        self.features = features
        self.sieve = sieve
        self.pattern = patterns.of_row.take(sieve.order)
        self.class_of_row = class_of_row.take(sieve.order)
        self.classes = classes
        self.class_starts = self.class_of_row.searchsorted(np.arange(classes + 1))
        self.amounts = [amount.take(sieve.order) for amount in amounts]
        self.additive = np.column_stack(self.amounts[:2])
        ends = np.cumsum([0, *(each.shape[1] for each in features.weighed)])
        self.columns = np.hstack(features.weighed).take(self.pattern, 0)
        for amount, start, end in zip(self.amounts[1:], ends[1:], ends[2:], strict=False):
            self.columns[:, start:end] *= amount[:, None]

    def roots(self, drawn: Rows, line: Ints) -> "Block":
        """`drawn` is draws by tokens, and each tree has a `line` of it."""
        bits = sorted_bits(drawn, self.sieve.order)
        root = self.sieve.root
        return Block(self, root, np.arange(len(line)), line, bits, self.sums(root.rows, bits))

    def sums(self, rows: Ints, drawn: Bits) -> Floats:
        """Classes by columns by draws."""
        draws = 8 * len(drawn)
        sums = np.zeros((self.classes, self.columns.shape[1], draws))
        bounds = rows.searchsorted(self.class_starts).tolist()
        for c in range(self.classes):
            for start in range(bounds[c], bounds[c + 1], TOKENS_AT_ONCE):
                piece = slice(start, min(start + TOKENS_AT_ONCE, bounds[c + 1]))
                sums[c] += sums_over(drawn[:, piece], self.columns.take(rows[piece], 0))
        return sums


@dataclass(frozen=True)
class Block:
    table: TokenTable
    reach: Reach
    nodes: Ints
    column: Ints
    """Per node, its tree's draw. Trees that differ only in their predictors share one."""
    drawn: Bits
    sums: Floats
    """Of the table's columns."""

    @property
    def draws(self) -> int:
        return 8 * len(self.drawn)

    @property
    def size(self) -> int:
        return len(self.reach.rows) * len(self.nodes)

    def only(self, wanted: Ints | Bools, in_use: float = FEWEST_IN_USE) -> "Block":
        """With some of its nodes. Idle columns go, if fewer than this share are `in_use`."""
        nodes = self.nodes[wanted]
        column = self.column[wanted]
        is_used = np.zeros(self.draws, bool)
        is_used[column] = True
        used = is_used.nonzero()[0]
        filled = len(used) + -len(used) % 8
        if filled >= in_use * self.draws:
            return Block(self.table, self.reach, nodes, column, self.drawn, self.sums)
        in_lines = is_used.reshape(-1, 8).any(1)
        if filled >= in_use * 8 * np.count_nonzero(in_lines):  # whole lines are quicker to pick
            used = in_lines.repeat(8).nonzero()[0]
            drawn = self.drawn[in_lines]
        else:
            used = used.take(np.arange(filled), mode="clip")  # the last fills its line
            drawn = picked(self.drawn, used)
        sums = self.sums.take(used, 2)
        return Block(self.table, self.reach, nodes, used.searchsorted(column), drawn, sums)

    def by_code(self, variable: Ints) -> Iterator[CodeTotals]:
        """What is additive, by the codes of each node's predictor, a few nodes at a time. Nodes
        whose predictor is negative are left out."""
        for predictor, wanted in members(variable.take(self.nodes)):
            yield from self._added_up(predictor, wanted)

    def _added_up(self, predictor: int, wanted: Ints) -> Iterator[CodeTotals]:
        sieve = self.table.sieve
        codes = sieve.codes[predictor].take(self.reach.rows)
        known = np.arange(sieve.predictors[predictor].size + 1)
        if 4 * len(known) > len(codes):  # so that many may be absent
            rank, example = sorted_rows([codes], len(codes))
            known = codes.take(example).astype(np.intp)
            codes = rank
        step = max(FEWEST_AT_ONCE, NUMBERS_AT_ONCE // (3 * len(known)))
        for start in range(0, len(wanted), step):
            block = self.only(wanted[start : start + step], in_use=0.5)
            totals = block._by_code(codes, len(known)).transpose(0, 2, 1).take(block.column, 1)
            yield listed(totals, block.nodes, known, self.table.classes)

    def _by_code(self, codes: Codes, width: int) -> Floats:
        """What is additive, by codes by draws, given each token's code."""
        table = self.table
        rows = self.reach.rows
        if len(table.amounts) == 1:  # mere counts, which add up more quickly when narrow
            amounts = np.ones((len(rows), 1), np.min_scalar_type(len(rows)))
            codes = table.class_of_row.take(rows) * width + codes
        else:
            amounts = table.additive.take(rows, 0)
        sums = sums_by_code(self.drawn, amounts, codes, table.classes * width)
        return sums.reshape(-1, width, self.draws)

    def children(self, rules: Rules, live: Ints) -> Iterator["Block"]:
        """Its nodes are among the `live` ones of the rules' depth, and theirs among all of the
        next."""
        parents = live[self.nodes]
        for number, places in members(rules.of_node[parents]):
            yield from self.only(places)._parted(rules, number, rules.left[parents[places]])

    def renumbered(self, number: Ints) -> "Block | None":
        """Without the nodes whose new number is negative."""
        nodes = number.take(self.nodes)
        block = Block(self.table, self.reach, nodes, self.column, self.drawn, self.sums)
        if nodes.min() >= 0:
            return block
        return block.only(nodes >= 0) if nodes.max() >= 0 else None

    def _parted(self, rules: Rules, number: int, left: Ints) -> list["Block"]:
        """Only the smaller part is added up. The other has what that leaves over."""
        table = self.table
        places = table.sieve.sides(self.reach, rules.distinct[number])
        halves = table.sieve.halves(self.reach, *places)
        rules.applied[table.sieve, self.reach.key, number] = halves
        drawn = [self.drawn.take(side, 1) for side in places]
        few = int(len(places[1]) < len(places[0]))
        sums = table.sums(halves[few].rows, drawn[few])
        return [
            Block(table, halves[side], left + side, self.column, drawn[side], each)
            for side, each in ((few, sums), (1 - few, self.sums - sums))
        ]


def merged(blocks: Iterable[Block]) -> Iterator[Block]:
    """One block for each set of tokens, by whichever splits they came together."""
    alike: dict[int, list[Block]] = {}
    for block in blocks:
        alike.setdefault(block.reach.key, []).append(block)
    for parts in alike.values():
        yield _side_by_side(parts) if len(parts) > 1 else parts[0]


def sums_of(blocks: Sequence[Block]) -> tuple[Ints, Floats]:
    """All their nodes, and those nodes' sums."""
    nodes = np.concatenate([block.nodes for block in blocks])
    return nodes, np.concatenate([block.sums.take(block.column, 2) for block in blocks], 2)


def _side_by_side(blocks: list[Block]) -> Block:
    starts = accumulate((block.draws for block in blocks), initial=0)
    return replace(
        blocks[0],
        nodes=np.concatenate([block.nodes for block in blocks]),
        column=np.concatenate([block.column + next(starts) for block in blocks]),
        drawn=np.vstack([block.drawn for block in blocks]),
        sums=np.concatenate([block.sums for block in blocks], 2),
    )


def as_entries(blocks: Sequence[Block], nodes: int, classes: int) -> Entries:
    table = blocks[0].table
    each_row = []
    each_node = []
    for block in blocks:
        drawn = lines_of(block.drawn, block.column)
        place, at = np.divmod(np.flatnonzero(drawn), drawn.shape[1])
        each_row.append(block.reach.rows.take(at))
        each_node.append(block.nodes.take(place))
    row = np.concatenate(each_row)
    key = table.class_of_row.take(row) * nodes + np.concatenate(each_node)
    amounts = [amount.take(row) for amount in table.amounts]
    return Entries(key, table.pattern.take(row), amounts, nodes, classes)
