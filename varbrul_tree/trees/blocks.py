"""Nodes that the same tokens reach, in different trees, held as one dense matrix.

Near their roots the trees of a search mostly agree, and differ only in which tokens they drew.
A matrix product adds those up many times more quickly than a list of entries can be read.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats, Ints, members, sorted_rows
from varbrul_tree.trees.bits import Bits, as_bits, by_token, lines_of, picked, sums_over
from varbrul_tree.trees.encoding import Codes, Patterns
from varbrul_tree.trees.entries import CodeTotals, Entries
from varbrul_tree.trees.features import Features
from varbrul_tree.trees.reach import Reach, Rules, Sieve

NUMBERS_AT_ONCE = 250_000
"""Few enough to stay in the processor's cache."""
FEWEST_AT_ONCE = 8
"""Nodes, however many codes their predictor has."""
FEWEST_IN_USE = 0.85
"""Of a block's columns. Until then, picking them out costs more than adding up a few too many."""


class TokenTable:
    """What blocks read of each token. Its rows are in the order of class and pattern, so that
    the tokens of a node lie close together."""

    def __init__(
        self,
        features: Features,
        patterns: Patterns,
        class_of_row: Ints,
        classes: int,
        amounts: list[Floats],
    ) -> None:
        """`amounts` are per token, as in `Entries`. Each weighs some features of patterns."""
        self.counts_by_code = features.counts_by_code
        self.order = np.argsort(class_of_row * len(patterns) + patterns.of_row)
        self.pattern = patterns.of_row.take(self.order)
        self.class_of_row = class_of_row.take(self.order)
        self.classes = classes
        self.class_starts = self.class_of_row.searchsorted(np.arange(classes + 1))
        self.amounts = np.column_stack(amounts).take(self.order, 0)
        self.features = np.hstack(features.weighed).take(self.pattern, 0)
        ends = np.cumsum([each.shape[1] for each in features.weighed])
        for amount, start, end in zip(self.amounts.T[1:], ends, ends[1:], strict=False):
            self.features[:, start:end] *= amount[:, None]
        self.sieve = Sieve(features.predictors, patterns.codes.take(self.pattern, 1))

    def roots(self, drawn: Bools, line: Ints) -> tuple["Block", Floats]:
        """With their totals. `drawn` is draws by tokens, and each tree has a `line` of it."""
        bits = as_bits(drawn).take(self.order, 1)
        root = self.sieve.root
        both = self.sums(np.hstack([self.amounts, self.features]), root.rows, bits)
        totals, sums = np.split(both, [self.amounts.shape[1]], 1)
        block = Block(self, root, np.arange(len(line)), line, bits, sums)
        return block, totals.reshape(-1, totals.shape[2]).take(line, 1)

    def sums(self, features: Floats, rows: Ints, drawn: Bits) -> Floats:
        """Classes by features by draws."""
        draws = 8 * len(drawn)
        sums = np.zeros((self.classes, features.shape[1], draws))
        bounds = rows.searchsorted(self.class_starts).tolist()
        step = max(100, NUMBERS_AT_ONCE // (draws + features.shape[1]))
        for c in range(self.classes):
            for start in range(bounds[c], bounds[c + 1], step):
                piece = slice(start, min(start + step, bounds[c + 1]))
                sums[c] += sums_over(drawn[:, piece], features.take(rows[piece], 0))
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
    """Of the table's features."""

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
        used = used.take(np.arange(filled), mode="clip")  # the last fills its line
        drawn = picked(self.drawn, used)
        sums = self.sums.take(used, 2)
        return Block(self.table, self.reach, nodes, used.searchsorted(column), drawn, sums)

    def by_code(self, variable: Ints) -> Iterator[CodeTotals]:
        """The totals of its nodes by the codes of their predictors, a few nodes at a time."""
        for predictor, wanted in members(variable.take(self.nodes)):
            if (counts := self.table.counts_by_code(predictor, self.sums)) is not None:
                yield self.only(wanted, in_use=0)._listed(counts, np.arange(counts.shape[1]))
            elif predictor < len(self.table.sieve.predictors):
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
            yield block._listed(block._by_code(codes, len(known)), known)

    def _listed(self, totals: Floats, known: Ints) -> CodeTotals:
        """From totals by the `known` codes by draws."""
        totals = totals.transpose(0, 2, 1).take(self.column, 1)
        filled = np.flatnonzero(totals[: self.table.classes].any(0))
        place, code = np.divmod(filled, len(known))
        totals = totals.reshape(len(totals), -1).take(filled, 1)
        return CodeTotals(self.nodes.take(place), known.take(code), totals)

    def _by_code(self, codes: Codes, width: int) -> Floats:
        """Totals (as in `Entries`) by codes by draws, given each token's code."""
        table = self.table
        rows = self.reach.rows
        draws = self.draws
        kinds = table.amounts.shape[1]
        if kinds == 1:  # mere counts, which add up more quickly the narrower they are
            amounts = np.ones((len(rows), 1), np.min_scalar_type(len(rows)))
            place = table.class_of_row.take(rows) * width + codes
        else:
            amounts = table.amounts.take(rows, 0)
            place = np.column_stack([codes + np.intp(kind * width) for kind in range(kinds)])
        step = max(4 * width, 4 * NUMBERS_AT_ONCE // (draws * amounts.itemsize))
        totals = np.zeros((kinds * table.classes * width, draws))
        for start in range(0, len(rows), step):
            piece = slice(start, start + step)
            drawn = by_token(self.drawn[:, piece]).astype(amounts.dtype)
            bounds = np.arange(0, kinds * len(drawn) + 1, kinds)
            parts = amounts[piece].ravel(), place[piece].ravel(), bounds
            totals += scipy.sparse.csc_array(parts, (len(totals), len(drawn))) @ drawn
        return totals.reshape(-1, width, draws)

    def children(self, rules: Rules, live: Ints, number: Ints) -> Iterator["Block"]:
        """Its nodes are among the `live` ones of the rules' depth. A child's `number` is negative
        if it cannot split."""
        parents = live[self.nodes]
        for rule, places in members(rules.of_node[parents]):
            numbers = number[rules.left[parents[places]] + [[0], [1]]]
            is_live = numbers >= 0
            if is_live.any():
                right = self.table.sieve.goes_right(self.reach.rows, rules.distinct[rule])
                parts = self.only(places)._parted(right)
                for part, nodes, goes_on in zip(parts, numbers, is_live, strict=True):
                    if goes_on.all():
                        yield replace(part, nodes=nodes)
                    elif goes_on.any():
                        yield replace(part, nodes=nodes).only(goes_on)

    def _parted(self, second: Bools) -> list["Block"]:
        """Only the smaller part is added up. The other has what that leaves over."""
        if 2 * np.count_nonzero(second) > len(second):
            return self._parted(~second)[::-1]
        table = self.table
        few = np.flatnonzero(second)
        rest = np.flatnonzero(~second)
        reach, other = table.sieve.halves(self.reach, few, rest)
        drawn = self.drawn.take(few, 1)
        sums = table.sums(table.features, reach.rows, drawn)
        return [
            Block(
                table, other, self.nodes, self.column, self.drawn.take(rest, 1), self.sums - sums
            ),
            Block(table, reach, self.nodes, self.column, drawn, sums),
        ]


def merged(blocks: Iterable[Block]) -> Iterator[Block]:
    """One block for each set of tokens, by whichever splits they came together."""
    alike: dict[int, list[Block]] = {}
    for block in blocks:
        alike.setdefault(block.reach.key, []).append(block)
    for parts in alike.values():
        yield _side_by_side(parts) if len(parts) > 1 else parts[0]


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
    amounts = [amount.take(row) for amount in table.amounts.T.copy()]
    return Entries(key, table.pattern.take(row), amounts, nodes, classes)
