"""Predictors as small whole numbers, and tokens collapsed to their distinct patterns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varbrul_tree.base import Floats, Ints, Stored, require, sorted_rows
from varbrul_tree.data import Tokens, columns

MOST_LEVELS = 5_000

Codes = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Predictor(Stored, tag="tree_predictor"):
    """Codes 0 to size - 1 are its levels or sorted values; `size` is missing, and the code
    after that is a level that the training tokens did not declare."""

    name: str
    nominal: bool
    levels: tuple[str, ...]
    """None for a continuous predictor."""
    values: Floats
    """The number that each code stands for: for levels, their position."""

    @property
    def size(self) -> int:
        return len(self.values)

    def encode(self, data: pd.DataFrame) -> Ints:
        cells = columns.column(data, self.name)
        if self.levels or self.nominal:
            codes = columns.recoded(cells, self.levels, self.size + 1 if self.nominal else -1)
            return np.where(codes < 0, self.size, codes)
        numbers = columns.as_numbers(cells)
        # Hashing is quicker than searching, so each distinct number is searched for once.
        which, distinct = pd.factorize(numbers, use_na_sentinel=False)
        codes = np.searchsorted(self.values, distinct).clip(max=max(self.size - 1, 0)).take(which)
        return np.where(np.isnan(numbers), self.size, codes)


def predictors_of(tokens: Tokens) -> tuple[Predictor, ...]:
    require(tokens.variables.predictors, "A tree needs at least one predictor; choose some.")
    return tuple(_predictor(tokens, name) for name in tokens.variables.predictors)


def _predictor(tokens: Tokens, name: str) -> Predictor:
    if tokens.variables.is_continuous(name):
        numbers = tokens.frame[name].to_numpy()
        return Predictor(name, False, (), np.unique(numbers[~np.isnan(numbers)]))
    factor = tokens.factor(name)
    levels = tuple(factor.categories.tolist() if factor.ordered else columns.levels_in(factor))
    require(
        len(levels) <= MOST_LEVELS,
        f"{name} has {len(levels):,} levels, and a tree takes at most {MOST_LEVELS:,}; "
        "leave it out or lump its rare levels.",
    )
    # "Does not apply" is a level for a tree, but has no place in an order.
    if factor.ordered and set(levels) != {columns.DOES_NOT_APPLY}:
        levels = tuple(level for level in levels if level != columns.DOES_NOT_APPLY)
    return Predictor(name, not factor.ordered, levels, np.arange(float(len(levels))))


def encode_all(predictors: tuple[Predictor, ...], data: pd.DataFrame) -> Codes:
    """Predictors by tokens, in the narrowest type that will do."""
    narrow = np.min_scalar_type(-3 - max(predictor.size for predictor in predictors))
    return np.array([predictor.encode(data) for predictor in predictors], narrow)


@dataclass(frozen=True, eq=False)
class Patterns:
    """The distinct combinations of predictor values in a table.

    They are sorted, so that those which differ only in the `fastest` predictor form a *run*.
    """

    codes: Codes
    """Predictors by patterns, with a last row of zeros for nodes that do not split."""
    of_row: Ints
    fastest: int
    """The numeric predictor with the most values; without any, that last row."""
    run_starts: Ints
    rank: Ints
    """Rises with the patterns, and within a run by as much as the fastest predictor's code."""

    def __len__(self) -> int:
        return int(self.codes.shape[1])

    @classmethod
    def of(cls, predictors: tuple[Predictor, ...], data: pd.DataFrame) -> "Patterns":
        sizes = [0 if p.nominal else p.size for p in predictors]
        fastest = int(np.argmax(sizes)) if any(sizes) else len(predictors)
        by_row = np.pad(encode_all(predictors, data), ((0, 1), (0, 0)))
        of_row, example = sorted_rows([*np.delete(by_row, fastest, 0), by_row[fastest]], len(data))
        codes = by_row.take(example, 1)
        missing = [*sizes, 1][fastest]
        # A missing value has no place in the order, so it is a run of its own.
        starts_run = codes[fastest] == missing
        starts_run[:1] = True
        starts_run[1:] |= np.diff(np.delete(codes, fastest, 0)).any(0)
        rank = np.cumsum(starts_run) * (missing + 1) + codes[fastest]
        return cls(codes, of_row, fastest, np.flatnonzero(starts_run), rank)
