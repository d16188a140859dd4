"""The random part of a model: a block for each grouping factor, and what is estimated of it."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, Stored
from varbrul_tree.data import columns
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.family import Family
from varbrul_tree.regression.mixed.random_design import RandomTerm
from varbrul_tree.regression.mixed.structure import UNSTRUCTURED, Diagonal, Structure, Unstructured
from varbrul_tree.regression.terms import Source, Term, Values, level_codes

MOST_CORRELATED_VARIANTS = 5
NESTING = "\x1f"
"""Joins the labels of a nested grouping factor. No code holds it, so no two pairs look alike."""


@dataclass(frozen=True)
class Grouping(Stored, tag="grouping"):
    column: str
    within: str | None = None
    """The column in each of whose levels its labels start afresh."""
    levels: tuple[str, ...] = field(compare=False, default=())

    @classmethod
    def of(cls, data: pd.DataFrame, column: str, within: str | None = None) -> "Grouping":
        labels = cls(column, within)._labels(data)
        return cls(column, within, tuple(columns.applying_levels(labels)))

    @property
    def key(self) -> "Grouping":
        """Not its column's name, since a year may be both a predictor and a grouping factor."""
        return self

    def names(self) -> list[str]:
        """Its levels, as they are printed."""
        return [level.replace(NESTING, ":") for level in self.levels]

    def encode(self, data: pd.DataFrame) -> Ints:
        if self.column not in data.columns:  # without speakers, all speakers are new
            return np.full(len(data), -1)
        return level_codes(self._labels(data), self.levels)

    def _labels(self, data: pd.DataFrame) -> pd.Series:
        own = columns.column(data, self.column)
        if self.within is None:
            return own
        outer = columns.as_codes(columns.column(data, self.within))
        return pd.Series(columns.crossed(outer, columns.as_codes(own), NESTING))


@dataclass(frozen=True)
class RandomBlock(Stored, tag="random_block"):
    """An intercept and any slopes, for each level of a grouping factor."""

    grouping: Grouping
    slopes: tuple[Term, ...] = ()
    structure: Structure = UNSTRUCTURED
    copies: int = 1
    """How many effects each column has: for several variants, one fewer than they are."""

    @property
    def group(self) -> str:
        return self.grouping.column

    @property
    def design(self) -> Design:
        return Design(self.slopes)

    @property
    def width(self) -> int:
        return self.design.width

    @property
    def effects(self) -> int:
        """Per level."""
        return self.width * self.copies

    @property
    def sources(self) -> list[Source]:
        return [*self.design.bases, self.grouping]

    @property
    def parameters(self) -> int:
        return self.structure.parameters(self.effects)

    def among(self, values: Values) -> "RandomBlock":
        return replace(self, slopes=Design.of(self.slopes, values).terms)

    def coding(self, family: Family) -> Floats:
        """Equations by copies."""
        return family.random_coding()

    def under(self, family: Family) -> "RandomBlock":
        """With an effect for each variant, if the family has them. Independent ones share their
        variance, since otherwise the order of the variants would matter."""
        copies = self.coding(family).shape[1]
        is_free = isinstance(self.structure, Unstructured) and copies < MOST_CORRELATED_VARIANTS
        return replace(self, structure=UNSTRUCTURED if is_free else Diagonal(copies), copies=copies)

    def loadings(self, values: Values, rows: int) -> Floats:
        """Columns by rows."""
        return self.design.matrix(values, rows).T

    def term(self, values: Values, family: Family, cell: Ints | slice, mix: Floats) -> RandomTerm:
        """As the engine takes it, for rows that mix the equations of these cells. A cell with no
        known level is put in the first."""
        level = values[self.grouping]
        levels = len(self.grouping.levels)
        z = (self.loadings(values, len(level)) * (level != levels))[:, cell]
        z = (z[:, None] * (mix @ self.coding(family)).T).reshape(self.effects, -1)
        known = (level >= 0) & (level < levels)
        return RandomTerm(np.where(known, level, 0)[cell], levels, z, self.structure)


@dataclass(frozen=True, eq=False)
class RandomEffect(Stored, tag="random_effect"):
    block: RandomBlock
    covariance: Floats
    modes: Floats
    """Levels by effects: the conditional modes, or BLUPs."""
    singular: bool
    conditional: Floats | None = None
    """For each level, the covariance of its effects about their modes."""

    def mixing(self, family: Family, mix: Floats) -> Floats:
        """From its effects to those on one mix of the equations, such as a variant's."""
        return np.kron(np.eye(self.block.width), mix @ self.block.coding(family))

    def on(self, family: Family, mix: Floats) -> "RandomEffect":
        """With one effect for each column."""
        mixing = self.mixing(family, mix)
        return replace(
            self,
            covariance=mixing @ self.covariance @ mixing.T,
            modes=self.modes @ mixing.T,
            conditional=None if self.conditional is None else mixing @ self.conditional @ mixing.T,
        )

    @property
    def group(self) -> str:
        return self.block.group

    @property
    def sds(self) -> Floats:
        return np.asarray(np.sqrt(np.diag(self.covariance).clip(0)))

    def labels(self) -> list[str]:
        """Of its effects."""
        return self.block.design.labels()
