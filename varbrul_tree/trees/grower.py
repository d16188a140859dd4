"""The one tree grower. It grows a whole batch of trees together, a depth at a time.

docs/internals.md follows one depth through.
"""

from dataclasses import replace
from functools import cached_property, partial
from itertools import count

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats, Ints, pulse
from varbrul_tree.data import Tokens
from varbrul_tree.trees.association import Association, best_candidate, criteria, sidak_p
from varbrul_tree.trees.batch import Batch, is_wide, list_lengths
from varbrul_tree.trees.blocks import TokenTable
from varbrul_tree.trees.controls import Controls
from varbrul_tree.trees.encoding import Patterns, predictors_of
from varbrul_tree.trees.entries import CodeTotals, Entries, sizes_of, sum_of_squares, transposed
from varbrul_tree.trees.gate import Gate
from varbrul_tree.trees.layers import Attempt, Layer, children_of, list_sides, moved
from varbrul_tree.trees.positions import position_totals
from varbrul_tree.trees.reach import Parting, Reaches, Rules
from varbrul_tree.trees.splits import Splits, best_splits, by_side
from varbrul_tree.trees.training import Training

ENTRIES_PER_BATCH = 500_000
FEWEST_PER_BATCH = 4
"""On a large table, trees that grow together share the cost of fetching each pattern."""
FEWEST_FOR_BLOCKS = 5_000
TOKENS_PER_CELL = 3
"""With fewer tokens, or more than this to a cell on average, entries are quicker than blocks."""
LONG_TALLY = 2_000
MOST_TOGETHER = 4_000
MOST_DRAWS_TOGETHER = 1_100
MOST_DRAWN_TOGETHER = 128_000_000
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
        self.predictors = predictors_of(tokens)
        self.patterns = Patterns.of(self.predictors, tokens.frame)

        self.sizes = np.array([*(p.size for p in self.predictors), 0])
        self.nominal = np.array([*(p.nominal for p in self.predictors), False])
        self.centre: float | None = None
        if tokens.sample.classes:
            self.classes = len(tokens.sample.classes)
            class_of_row = tokens.codes
        else:
            self.classes = 1
            class_of_row = np.zeros(len(tokens), np.intp)
            self.centre = float(np.median(tokens.values))
            self.centred = tokens.values - self.centre
        self.association = Association(
            self.predictors, self.patterns, self.centre is not None, self.by_position
        )
        self.gate = None
        whole = tokens if controls.holds_out else tokens.whole or tokens
        if controls.gated and whole.groups:
            self.gate = Gate(whole, self.predictors, self.by_position, controls.alpha)
        # Cells are in the order of their patterns, so that a large table is read from end to end.
        place = self.patterns.of_row * self.classes + class_of_row
        counts = np.bincount(place)
        occurs = counts > 0
        # The narrowest type that holds a cell's count, since bytes add up far more quickly.
        self.count_type = np.min_scalar_type(counts.max(initial=0))
        self.cell_of_row = (np.cumsum(occurs) - 1).take(place)
        self.cell_pattern, self.cell_class = np.divmod(np.flatnonzero(occurs), self.classes)
        self.room = MOST_TOGETHER
        """For how many trees at once, as far as is known."""
        # Without a gate, or with random predictors, trees soon grow apart.
        self.shares_nodes = (
            self.gate is not None
            and not controls.per_node
            and FEWEST_FOR_BLOCKS <= len(tokens) <= TOKENS_PER_CELL * len(self.cell_class)
        )

    @cached_property
    def _table(self) -> TokenTable:
        amounts: list[Floats] = [np.ones(len(self.cell_of_row))]
        if self.centre is not None:
            amounts += [self.centred, self.centred**2]
        class_of_row = self.cell_class.take(self.cell_of_row)
        features = self.association.features
        return TokenTable(
            self.predictors, self.patterns, class_of_row, self.classes, amounts, features
        )

    def batch_size(self) -> int:
        """As many trees as keep a batch's arrays small enough to stay fast."""
        widest = int(self.sizes[self.nominal].max(initial=0))
        per_tree = max(len(self.cell_class), len(self.cell_of_row) // 8, 10 * widest, 250)
        return max(FEWEST_PER_BATCH, ENTRIES_PER_BATCH // per_tree)

    def trees_together(self, repeats: int = 1) -> int:
        """How many trees of a search had best grow as one, if so many in a row share a draw."""
        if not self.shares_nodes:
            return 1
        draws = min(MOST_DRAWS_TOGETHER, MOST_DRAWN_TOGETHER // len(self.cell_of_row))
        return min(MOST_TOGETHER, draws * repeats)

    def grow(
        self,
        rows: Bools,
        offered: Bools | None = None,
        rng: np.random.Generator | None = None,
        line: Ints | None = None,
    ) -> Batch:
        """A tree for each line of `rows` (draws by tokens), on the predictors `offered` to it.

        If several trees share a draw, `line` says which each has. More trees than `batch_size`
        may raise `GrownApart`.
        """
        if line is None:
            line = np.arange(len(rows))
        trees = len(line)
        if offered is None:
            offered = np.ones((trees, len(self.predictors)), bool)
        training = self._training(rows, line)
        layer = Layer(0, np.arange(trees), training.totals(), len(self.predictors))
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
            pulse()
            goes_on = self._can_split(children.totals) & (depth != self.controls.max_depth)
            if not goes_on.any():
                break
            number = np.append(np.where(goes_on, np.cumsum(goes_on) - 1, -1), -1)
            entries = moved(tried, child_of_code, number)
            if self.gate or training.blocks:
                rules = Rules(
                    list_lengths(self.predictors), layer.variable, layer.cut, layer.goes_right
                )
                reaches = self._below(reaches, rules, trees)
                training = training.below(entries, rules, live, number)
                self._require_room(trees, NUMBERS_PER_ENTRY * training.coming_entries)
                training = training.settled()
                pulse()
            else:
                training = Training(entries)
            layer = children
            live = np.flatnonzero(goes_on)
        return Batch(
            self.predictors,
            trees,
            self.centre,
            **{
                name: np.concatenate([getattr(layer, name) for layer in layers], axis=-1)
                for name in Layer.FIELDS
            },
            gated=self.gate is not None,
        )

    def whole(self) -> Batch:
        """The one tree on all tokens."""
        return self.grow(np.ones((1, len(self.cell_of_row)), bool))

    def _below(self, reaches: Reaches, rules: Rules, trees: int) -> Reaches:
        if not self.gate:
            return reaches
        parting = Parting(self.gate.sieve, reaches, rules)
        self._require_room(trees, parting.rows)
        return parting.children()

    def _require_room(self, trees: int, held: int) -> None:
        most = min(MOST_HELD, MOST_HELD_PER_TOKEN * len(self.cell_of_row))
        if self.shares_nodes and held > most and trees > self.batch_size():
            self.room = max(self.batch_size(), trees // 3)
            raise GrownApart

    def _roots(self, rows: Bools, line: Ints) -> Reaches:
        """The tokens that the gate sees of each tree."""
        if not self.gate:
            return Reaches([], line)
        sieve = self.gate.sieve
        if not self.controls.holds_out:
            return sieve.roots(len(line))
        return Reaches(
            [sieve.reach(np.flatnonzero(drawn[self.gate.order])) for drawn in rows], line
        )

    def _training(self, rows: Bools, line: Ints) -> Training:
        trees = len(line)
        if trees == 1 or not self.shares_nodes:
            return Training(self._entries(rows if trees == len(rows) else rows[line]))
        none = np.zeros(0, np.intp)
        entries = Entries(none, none, list(self._table.amounts[:0].T), trees, self.classes)
        return Training(entries, [self._table.roots(rows, line)]).settled()

    def _entries(self, rows: Bools) -> Entries:
        trees, tokens = rows.shape
        drawn = transposed(rows, np.arange(tokens))

        def by_cell(values: Floats | Ints) -> Floats:
            """Cell by cell, so that neighbours read the same pattern and add to different nodes."""
            parts = values, self.cell_of_row, np.arange(tokens + 1)
            adder = scipy.sparse.csc_array(parts, (len(self.cell_class), tokens))
            return np.ravel(adder @ drawn)

        counts = by_cell(np.ones(tokens, self.count_type))
        filled = np.flatnonzero(counts > 0)
        amounts = [counts.take(filled).astype(float)]
        if self.centre is not None:
            amounts += [by_cell(values).take(filled) for values in (self.centred, self.centred**2)]
        cell = filled // trees
        tree = filled - cell * trees
        key = self.cell_class.take(cell) * trees + tree
        return Entries(key, self.cell_pattern.take(cell), amounts, trees, self.classes)

    def _can_split(self, totals: Floats) -> Bools:
        numeric = self.centre is not None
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
            if len(found.node) < LONG_TALLY or not is_wide(
                self.predictors[variable[found.node[0]]]
            ):
                return found
            return by_side(found, best(found), sizes)

        found = training.tally(self.patterns.codes, variable, sizes + 1, shortened)
        return Attempt(training.entries, variable, found, best(found))


def _drawn(rng: np.random.Generator, shape: tuple[int, ...], per_node: int) -> Bools:
    keys = rng.random(shape)
    return np.asarray(keys <= np.sort(keys, axis=0)[min(per_node, len(keys)) - 1])
