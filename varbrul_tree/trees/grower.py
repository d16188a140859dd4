"""The one tree grower. It grows a whole batch of trees together, a depth at a time.

docs/internals.md follows one depth through.
"""

from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints, pulse
from varbrul_tree.data import Tokens
from varbrul_tree.trees.association import Association, best_candidate, criteria, sidak_p
from varbrul_tree.trees.batch import Batch, is_wide, list_lengths
from varbrul_tree.trees.bits import Rows
from varbrul_tree.trees.blocks import Block
from varbrul_tree.trees.controls import Controls
from varbrul_tree.trees.entries import CodeTotals, sizes_of, sum_of_squares
from varbrul_tree.trees.gate import Gate
from varbrul_tree.trees.layers import Attempt, Layer, children_of, list_sides, moved
from varbrul_tree.trees.positions import position_totals
from varbrul_tree.trees.reach import Parting, Reaches, Rules, Sieve
from varbrul_tree.trees.splits import Splits, best_splits, by_side
from varbrul_tree.trees.stock import Stock
from varbrul_tree.trees.training import Training, mend_squares

ENTRIES_PER_BATCH = 500_000
FEWEST_PER_BATCH = 4
"""On a large table, trees that grow together share the cost of fetching each pattern."""
FEWEST_FOR_BLOCKS = 5_000
TOKENS_PER_CELL = 3
"""With fewer tokens, or more than this to a cell on average, entries are quicker than blocks."""
LONG_TALLY = 2_000
"""Codes x nodes. From here on, a block's cuts of a number are found at once, to spare memory."""
MOST_TOGETHER = 4_000
MOST_DRAWS_TOGETHER = 1_100
MOST_DRAWN_TOGETHER = 256_000_000
"""Trees, draws, and draws x tokens. The more trees grow together, the more nodes they have in
common."""
MOST_HELD = 32_000_000
MOST_HELD_PER_TOKEN = 600
"""Numbers that one depth may hold for its nodes' tokens. Beyond that, fewer trees grow at once."""
NUMBERS_PER_ENTRY = 8


class GrownApart(Exception):
    """The trees have too few nodes in common for so many to grow together."""


class Grower:
    """Tokens made ready for growing any number of trees on subsets of them."""

    def __init__(self, tokens: Tokens, controls: Controls) -> None:
        self.controls = controls
        self.by_position = controls.by_position(tokens.sample)
        self.stock = Stock(tokens)
        self.predictors = self.stock.predictors
        self.patterns = self.stock.patterns

        self.sizes = np.array([*(p.size for p in self.predictors), 0])
        self.nominal = np.array([*(p.nominal for p in self.predictors), False])
        self.association = Association(self.stock.features, self.by_position)
        self.gate = None
        whole = tokens if controls.holds_out else tokens.whole or tokens
        if controls.gated and whole.groups:
            sieve = self.stock.sieve if whole is tokens else Sieve.of(self.predictors, whole.frame)
            self.gate = Gate(whole, sieve, self.by_position, controls.alpha)
        self.room = MOST_TOGETHER
        """For how many trees at once, as far as is known."""
        # Without a gate, or with random predictors, trees soon grow apart.
        self.shares_nodes = (
            self.gate is not None
            and not controls.per_node
            and FEWEST_FOR_BLOCKS <= len(tokens) <= TOKENS_PER_CELL * self.stock.cells
        )
        self.knows_leaves = self.shares_nodes and whole is tokens and not controls.holds_out
        """Whether, on its way, it finds which of all its tokens reach each leaf."""

    def batch_size(self) -> int:
        """As many trees as keep a batch's arrays small enough to stay fast."""
        widest = int(self.sizes[self.nominal].max(initial=0))
        per_tree = max(self.stock.cells, self.stock.tokens // 8, 10 * widest, 250)
        return max(FEWEST_PER_BATCH, ENTRIES_PER_BATCH // per_tree)

    def trees_together(self, repeats: int = 1) -> int:
        """How many trees of a search had best grow as one, if so many in a row share a draw."""
        if not self.shares_nodes:
            return 1
        draws = min(MOST_DRAWS_TOGETHER, MOST_DRAWN_TOGETHER // self.stock.tokens)
        return min(MOST_TOGETHER, draws * repeats)

    def grow(
        self,
        rows: Rows,
        offered: Bools | None = None,
        rng: np.random.Generator | None = None,
        line: Ints | None = None,
        leaves: list[tuple[Ints, Ints]] | None = None,
    ) -> Batch:
        """A tree for each line of `rows` (draws by tokens), on the predictors `offered` to it.

        If several trees share a draw, `line` says which each has. More trees than `batch_size`
        may raise `GrownApart`. If it `knows_leaves`, it can list them as its stock's sieve would.
        """
        if line is None:
            line = np.arange(len(rows))
        trees = len(line)
        if offered is None:
            offered = np.ones((trees, len(self.predictors)), bool)
        planted = self.stock.as_block if self.shares_nodes and trees > 1 else self.stock.as_entries
        training, totals = planted(rows, line)
        layer = Layer(0, np.arange(trees), totals, len(self.predictors))
        layers = [layer]
        live = np.arange(trees)
        reaches = self._roots(rows, line)
        for depth in count(1):
            tested = offered[layer.owner[live]].T
            if self.controls.per_node and rng:
                tested = tested & _drawn(rng, tested.shape, self.controls.per_node)
            tried = self._split(
                training, tested, layer, live, reaches.only(live) if self.gate else reaches
            )
            children, child_of_code = children_of(tried, layer, live, self.predictors)
            list_sides(tried, layer, live, self.predictors)
            layers.append(children)
            if leaves is not None:
                leaves += reaches.grouped(layer.variable == len(self.predictors), layer.first)
            blocks, reaches = self._below(training, reaches, layer, live, trees)
            mend_squares(children.totals, blocks)
            pulse()
            layer = children
            goes_on = self._can_split(layer.totals) & (depth != self.controls.max_depth)
            if not len(live := np.flatnonzero(goes_on)):
                break
            number = np.append(np.where(goes_on, np.cumsum(goes_on) - 1, -1), -1)
            training = Training.going_on(moved(tried, child_of_code, number), blocks, number)
            self._require_room(trees, NUMBERS_PER_ENTRY * training.coming_entries)
            training = training.settled()
            pulse()
        if leaves is not None:
            leaves += reaches.grouped(layer.variable == len(self.predictors), layer.first)
        return Batch(
            self.predictors,
            trees,
            self.stock.centre,
            **{
                name: np.concatenate([getattr(layer, name) for layer in layers], axis=-1)
                for name in Layer.FIELDS
            },
            gated=self.gate is not None,
        )

    def whole(self) -> Batch:
        """The one tree on all tokens."""
        return self.grow(np.ones((1, self.stock.tokens), bool))

    def _below(
        self, training: Training, reaches: Reaches, layer: Layer, live: Ints, trees: int
    ) -> tuple[list[Block], Reaches]:
        """For all the children of a layer."""
        if not (self.gate or training.blocks):
            return [], reaches
        rules = Rules(list_lengths(self.predictors), layer.variable, layer.cut, layer.goes_right)
        if not self.gate:
            return training.parted(rules, live), reaches
        parting = Parting(self.gate.sieve, reaches, rules)
        self._require_room(trees, parting.rows)
        blocks = training.parted(rules, live)  # first, since that spares the parting its work
        return blocks, parting.children()

    def _require_room(self, trees: int, held: int) -> None:
        most = min(MOST_HELD, MOST_HELD_PER_TOKEN * self.stock.tokens)
        if self.shares_nodes and held > most and trees > self.batch_size():
            self.room = max(self.batch_size(), trees // 3)
            raise GrownApart

    def _roots(self, rows: Rows, line: Ints) -> Reaches:
        """The tokens that the gate sees of each tree."""
        if not self.gate:
            return Reaches([], line)
        sieve = self.gate.sieve
        if not self.controls.holds_out:
            return sieve.roots(len(line))
        return Reaches([sieve.reach(np.flatnonzero(drawn[sieve.order])) for drawn in rows[:]], line)

    def _can_split(self, totals: Floats) -> Bools:
        numeric = self.stock.centre is not None
        varies = sum_of_squares(*totals) > 0 if numeric else np.count_nonzero(totals, axis=0) > 1
        return np.asarray(varies & (sizes_of(totals, numeric) >= self.controls.min_split))

    def _split(
        self, training: Training, tested: Bools, layer: Layer, live: Ints, reaches: Reaches
    ) -> list[Attempt]:
        """Split each node on its best predictor or, failing that, on its second best."""
        controls = self.controls
        none = len(self.predictors)
        tests = self.association.test(training)
        tested = tested & (tests.present >= controls.min_split)
        criterion, m = criteria(tests, tested, controls.alpha, controls.adjusted)

        choose = partial(self.gate.choose, reaches=reaches) if self.gate else best_candidate
        attempts = [self._attempt(training, choose(tests, criterion))]
        failed = np.flatnonzero((attempts[0].variable < none) & ~attempts[0].splits.found)
        if len(failed):
            remaining = np.full_like(criterion, -1.0)
            remaining[:, failed] = criterion[:, failed]
            remaining[attempts[0].variable[failed], failed] = -1
            second = choose(tests, remaining)
            if (second < none).any():
                attempts.append(self._attempt(training.only(second < none), second))

        for attempt in attempts:
            node = np.flatnonzero(attempt.splits.found)
            variable = layer.variable[live[node]] = attempt.variable[node]
            layer.cut[live[node]] = attempt.splits.cut[node]
            statistic = layer.statistic[live[node]] = tests.statistic[variable, node]
            if self.gate:
                layer.p[live[node]] = self.gate.p(reaches.only(node), variable)
            else:
                layer.p[live[node]] = sidak_p(statistic, tests.df[variable, node], m[node])
        return attempts

    def _attempt(self, training: Training, variable: Ints) -> Attempt:
        sizes = self.sizes[variable]
        nominal = self.nominal[variable]
        numeric = training.entries.numeric or self.by_position

        def best(found: CodeTotals) -> Splits:
            if self.by_position:
                found = replace(found, totals=position_totals(found.totals))
            return best_splits(found, sizes, nominal, numeric, self.controls.min_leaf)

        def shortened(found: CodeTotals) -> CodeTotals:
            if len(found.node) > LONG_TALLY and is_wide(self.predictors[variable[found.node[0]]]):
                return by_side(found, best(found), sizes)
            return found

        found = training.tally(self.patterns.codes, variable, sizes + 1, shortened)
        return Attempt(training.entries, variable, found, best(found))


def _drawn(rng: np.random.Generator, shape: tuple[int, ...], per_node: int) -> Bools:
    keys = rng.random(shape)
    return np.asarray(keys <= np.sort(keys, axis=0)[min(per_node, len(keys)) - 1])
