"""A table's tokens, ready to be handed to the roots of a batch as entries or as one block."""

from functools import cached_property

import numpy as np
import scipy

from varbrul_tree.base import Floats, Ints
from varbrul_tree.data import Tokens
from varbrul_tree.trees.bits import Rows, transposed
from varbrul_tree.trees.blocks import TokenTable
from varbrul_tree.trees.encoding import Patterns, predictors_of
from varbrul_tree.trees.entries import Entries
from varbrul_tree.trees.features import Features
from varbrul_tree.trees.reach import Sieve
from varbrul_tree.trees.training import Training


class Stock:
    """A *cell* is the tokens that share a pattern and a class."""

    def __init__(self, tokens: Tokens) -> None:
        self.predictors = predictors_of(tokens)
        self.patterns = patterns = Patterns.of(self.predictors, tokens.frame)
        self.features = Features(self.predictors, patterns, not tokens.sample.classes)
        self.tokens = len(tokens)
        self.classes = len(tokens.sample.classes) or 1
        self.centre: float | None = None
        self.measures: list[Floats] = []
        """Of a numeric response, each token's value and its square, about the centre."""
        if tokens.sample.classes:
            self.class_of_row = tokens.codes
        else:
            self.class_of_row = np.zeros(len(tokens), np.intp)
            self.centre = float(np.median(tokens.values))
            centred = tokens.values - self.centre
            self.measures = [centred, centred**2]
        # Cells are in the order of their patterns, so that a large table is read from end to end.
        place = patterns.of_row * self.classes + self.class_of_row
        counts = np.bincount(place)
        occurs = counts > 0
        # The narrowest type that holds a cell's count, since bytes add up far more quickly.
        self.count_type = np.min_scalar_type(counts.max(initial=0))
        self.cell_of_row = (np.cumsum(occurs) - 1).take(place)
        self.cell_pattern, self.cell_class = np.divmod(np.flatnonzero(occurs), self.classes)
        self.cells = len(self.cell_class)

    @cached_property
    def sieve(self) -> Sieve:
        """Of the tokens, by class and pattern, so that those of a node lie close together."""
        of_row = self.patterns.of_row
        order = np.argsort(self.class_of_row * len(self.patterns) + of_row, kind="stable")
        return Sieve(self.predictors, self.patterns.codes[:-1].take(of_row, 1), order)

    @cached_property
    def pattern_once(self) -> Ints:
        """Per row of the sieve. One row stands for each pattern, and the rest have -1."""
        row = np.empty(len(self.patterns), np.intp)
        row[self.patterns.of_row.take(self.sieve.order)] = np.arange(self.tokens)
        pattern = np.full(self.tokens, -1)
        pattern[row] = np.arange(len(row))
        return pattern

    @cached_property
    def _table(self) -> TokenTable:
        amounts = [np.ones(self.tokens), *self.measures]
        return TokenTable(
            self.features, self.sieve, self.patterns, self.class_of_row, self.classes, amounts
        )

    def as_block(self, rows: Rows, line: Ints) -> tuple[Training, Floats]:
        """With the roots' totals. `rows` is draws by tokens, and each tree has a `line` of it."""
        none = np.zeros(0, np.intp)
        entries = Entries(
            none, none, [amount[:0] for amount in self._table.amounts], len(line), self.classes
        )
        training = Training(entries, [self._table.roots(rows, line)])
        return training.settled(), self.features.totals(training.in_blocks[1])

    def as_entries(self, rows: Rows, line: Ints) -> tuple[Training, Floats]:
        """The same, as a list."""
        trees = len(line)
        drawn = transposed(rows[:] if trees == len(rows) else rows[line])

        def by_cell(values: Floats | Ints) -> Floats:
            """Cell by cell, so that neighbours read the same pattern and add to different nodes."""
            parts = values, self.cell_of_row, np.arange(self.tokens + 1)
            return np.ravel(scipy.sparse.csc_array(parts, (self.cells, self.tokens)) @ drawn)

        counts = by_cell(np.ones(self.tokens, self.count_type))
        filled = np.flatnonzero(counts > 0)
        amounts = [counts.take(filled).astype(float)]
        amounts += [by_cell(values).take(filled) for values in self.measures]
        cell = filled // trees
        tree = filled - cell * trees
        key = self.cell_class.take(cell) * trees + tree
        entries = Entries(key, self.cell_pattern.take(cell), amounts, trees, self.classes)
        return Training(entries), entries.totals(key, trees)
