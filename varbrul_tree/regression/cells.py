"""Tokens as arrays of codes and numbers, with identical tokens merged into cells."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varbrul_tree.arrays import Bools, Ints, distinct_rows, sum_by
from varbrul_tree.data import columns
from varbrul_tree.data.columns import DOES_NOT_APPLY
from varbrul_tree.data.tokens import Tokens
from varbrul_tree.data.variables import Variables
from varbrul_tree.regression.solution import Response

Levels = Mapping[str, tuple[str, ...]]
Values = dict[str, NDArray[Any]]
"""Per column, numbers or codes. After a factor's K levels, code K is "does not apply" and
K + 1 a level that was never seen; -1 is missing."""

NESTING = "\x1f"
"""Joins the labels of a nested grouping factor. No code holds it, so no two pairs look alike."""


def encode(
    data: pd.DataFrame, names: Iterable[str], levels: Levels, nested: Mapping[str, str]
) -> Values:
    def values(name: str) -> NDArray[Any]:
        if name not in levels:
            return columns.as_numbers(columns.column(data, name))
        known = [*levels[name], DOES_NOT_APPLY]
        return columns.recoded(_labels(data, name, nested), known, unknown=len(known))

    return {name: values(name) for name in names}


def _labels(data: pd.DataFrame, name: str, nested: Mapping[str, str]) -> pd.Series:
    if name not in nested:
        return columns.column(data, name)
    outer, inner = (columns.as_codes(columns.column(data, n)) for n in (nested[name], name))
    return pd.Series(columns.crossed(outer, inner, NESTING))


@dataclass(frozen=True, eq=False)
class Cells:
    variables: Variables
    levels: Levels
    values: Values
    response: Response

    def __len__(self) -> int:
        return len(self.response.count)

    @classmethod
    def of(cls, tokens: Tokens) -> "Cells":
        variables, frame = tokens.variables, tokens.frame
        names = [*variables.predictors, *variables.random]
        levels = {
            name: tuple(columns.applying_levels(_labels(frame, name, variables.nested)))
            for name in names
            if not variables.is_continuous(name)
        }
        response = Response(bool(tokens.sample.classes), np.ones(len(tokens)), tokens.values)
        values = encode(frame, names, levels, variables.nested)
        return cls(variables, levels, values, response)._merged(names)

    def by(self, names: Iterable[str]) -> "Cells":
        """Coarser cells, which tell only these columns apart."""
        wanted = set(names)
        if wanted == set(self.values):
            return self
        return self._merged([name for name in self.values if name in wanted])

    def _merged(self, names: list[str]) -> "Cells":
        keys: list[Ints] = [
            self.values[n] if n in self.levels else pd.factorize(self.values[n])[0] for n in names
        ]
        cell, example = distinct_rows(keys, len(self))
        old = self.response
        count, total = (sum_by(cell, amount, len(example)) for amount in (old.count, old.total))
        within = 0.0 if old.binary else old.count @ (old.mean - (total / count)[cell]) ** 2
        return replace(
            self,
            values={name: self.values[name][example] for name in names},
            response=Response(old.binary, count, total, old.within + float(within)),
        )

    def only(self, rows: Bools) -> "Cells":
        if rows.all():
            return self
        values = {name: held[rows] for name, held in self.values.items()}
        return replace(self, values=values, response=self.response.only(rows))

    def not_applying(self) -> set[str]:
        """The factors that do not apply to some of the cells."""
        factors = self.values.keys() & self.levels.keys()
        return {name for name in factors if (self.values[name] == len(self.levels[name])).any()}

    def shape(self, factors: Iterable[str]) -> tuple[int, ...]:
        return tuple(len(self.levels[name]) + 1 for name in factors)

    def place(self, factors: tuple[str, ...]) -> Ints:
        """Each cell's place in the flattened table of these factors."""
        place = np.zeros(len(self), np.intp)
        for name, size in zip(factors, self.shape(factors), strict=True):
            place = place * size + self.values[name]
        return place
