"""The random part of a model: a block for each grouping factor, and what is estimated of it."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, Stored
from varbrul_tree.data import columns
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.mixed.random_design import RandomTerm
from varbrul_tree.regression.mixed.structure import UNSTRUCTURED, Structure
from varbrul_tree.regression.terms import Source, Term, Values, level_codes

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

    @property
    def group(self) -> str:
        return self.grouping.column

    @property
    def design(self) -> Design:
        return Design(self.slopes)

    @property
    def effects(self) -> int:
        """Per level."""
        return self.design.width

    @property
    def sources(self) -> list[Source]:
        return [*self.design.bases, self.grouping]

    @property
    def parameters(self) -> int:
        return self.structure.parameters(self.effects)

    def among(self, values: Values) -> "RandomBlock":
        return replace(self, slopes=Design.of(self.slopes, values).terms)

    def loadings(self, values: Values, rows: int) -> Floats:
        """Effects by rows."""
        return self.design.matrix(values, rows).T

    def term(self, values: Values) -> RandomTerm:
        """As the engine takes it. A row with no known level is put in the first."""
        level = values[self.grouping]
        levels = len(self.grouping.levels)
        z = self.loadings(values, len(level)) * (level != levels)
        known = (level >= 0) & (level < levels)
        return RandomTerm(np.where(known, level, 0), levels, z, self.structure)


@dataclass(frozen=True, eq=False)
class RandomEffect(Stored, tag="random_effect"):
    block: RandomBlock
    covariance: Floats
    modes: Floats
    """Levels by effects: the conditional modes, or BLUPs."""
    singular: bool

    @property
    def group(self) -> str:
        return self.block.group

    @property
    def sds(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    def labels(self) -> list[str]:
        """Of its effects."""
        return self.block.design.labels()
