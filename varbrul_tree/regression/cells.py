"""Tokens as arrays of codes and numbers, with identical tokens merged into cells."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from varbrul_tree.base import Bools, Floats, Ints, distinct_rows, sums_by
from varbrul_tree.data import Binary, Continuous, Nominal, Ordinal, Outcome, Tokens, columns
from varbrul_tree.regression.cumulative import Cumulative
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.families import Binomial, Gaussian
from varbrul_tree.regression.family import Family
from varbrul_tree.regression.mixed.structure import DIAGONAL, UNSTRUCTURED
from varbrul_tree.regression.multinomial import Multinomial
from varbrul_tree.regression.random_effects import Grouping, RandomBlock
from varbrul_tree.regression.response import Response
from varbrul_tree.regression.spline import Spline
from varbrul_tree.regression.terms import (
    Basis,
    Coded,
    Factor,
    Linear,
    Source,
    Term,
    Values,
    place_in_table,
    table_shape,
)

FAMILIES: dict[type[Outcome], type[Family]] = {
    Continuous: Gaussian,
    Binary: Binomial,
    Nominal: Multinomial,
    Ordinal: Cumulative,
}


def encode(data: pd.DataFrame, sources: Iterable[Source]) -> Values:
    return {source.key: source.encode(data) for source in sources}


def sources_of(terms: Iterable[Term], blocks: Sequence[RandomBlock]) -> list[Source]:
    """The predictors and grouping factors that a model reads."""
    every = [*Design(tuple(terms)).bases, *(source for block in blocks for source in block.sources)]
    return list(dict.fromkeys(every))


@dataclass(frozen=True, eq=False)
class Cells:
    name: str
    """Of the response."""
    bases: Mapping[str, Basis]
    """Of each predictor."""
    blocks: tuple[RandomBlock, ...]
    values: Values
    response: Response

    def __len__(self) -> int:
        return len(self.response.count)

    @classmethod
    def of(cls, tokens: Tokens, groupings: Sequence[Grouping] | None = None) -> "Cells":
        """`groupings` take the place of the variables' own."""
        single = cls.unmerged(tokens, groupings)
        return single._merged(list(single.values))[0]

    @classmethod
    def unmerged(cls, tokens: Tokens, groupings: Sequence[Grouping] | None = None) -> "Cells":
        """A cell for each token."""
        variables = tokens.variables
        frame = tokens.frame
        response = FAMILIES[type(tokens.sample.outcome)].of(tokens)
        straight = {
            name: Linear(name)
            if variables.is_continuous(name)
            else Factor(name, tuple(columns.applying_levels(frame[name])))
            for name in variables.predictors
        }
        bases = straight | {
            name: Spline.of(name, frame[name].to_numpy(), df)
            for name, df in variables.curve_dfs.items()
        }
        if groupings is None:
            groupings = [Grouping.of(frame, g, variables.nested.get(g)) for g in variables.random]
        blocks = tuple(
            RandomBlock(
                g,
                tuple(
                    Term(tuple(map(straight.__getitem__, t)))
                    for t in variables.slope_terms(g.column)
                ),
                DIAGONAL if g.column in variables.uncorrelated else UNSTRUCTURED,
            )
            for g in groupings
        )
        values = encode(frame, [*bases.values(), *groupings])
        return cls(variables.response, bases, blocks, values, response)

    @property
    def family(self) -> Family:
        return cast(Family, self.response.family)

    def term(self, *predictors: str) -> Term:
        return Term(tuple(self.bases[name] for name in predictors))

    def terms(self, named: Iterable[Sequence[str]]) -> list[Term]:
        return [self.term(*predictors) for predictors in named]

    def occurring(self) -> "Cells":
        response = self.family.occurring(self.response)
        return self if response is self.response else replace(self, response=response)

    def fixed_only(self) -> "Cells":
        return replace(self, blocks=())

    def by(self, sources: Iterable[Source]) -> "Cells":
        """Coarser cells, which tell only these columns apart."""
        wanted = {source.key for source in sources}
        if wanted == set(self.values):
            return self
        return self._merged([key for key in self.values if key in wanted])[0]

    @cached_property
    def by_predictors(self) -> tuple["Cells", Ints]:
        """The far fewer cells that the fixed effects tell apart, and which of them each is in."""
        keys = [key for key in self.values if not isinstance(key, Grouping)]
        if len(keys) == len(self.values):
            return replace(self), np.arange(len(self))  # a copy, or it would keep itself alive
        return self._merged(keys)

    def _merged(self, keys: list[Hashable]) -> tuple["Cells", Ints]:
        held = (self.values[key] for key in keys)
        codes = (pd.factorize(v)[0] if v.dtype.kind == "f" else v for v in held)
        cell, example = distinct_rows(codes, len(self))
        values = {key: self.values[key].take(example) for key in keys}
        return replace(self, values=values, response=self.response.merged(cell)), cell

    def only(self, rows: Bools) -> "Cells":
        if rows.all():
            return self
        values = {key: held[rows] for key, held in self.values.items()}
        return replace(self, values=values, response=self.response.only(rows))

    def totals(self, factors: Sequence[Coded], *amounts: Floats) -> list[Floats]:
        """Of each amount, in the flattened table of these factors."""
        place = place_in_table(factors, self.values, len(self))
        return [sums_by(place, amount, math.prod(table_shape(factors))) for amount in amounts]
