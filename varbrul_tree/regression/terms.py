"""A term is a product of bases, and a basis turns one predictor into columns of the design."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import product
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varbrul_tree.base import Floats, Ints, Stored
from varbrul_tree.data import DOES_NOT_APPLY, Names, columns

Values = dict[Hashable, NDArray[Any]]
"""Per predictor or grouping factor, numbers or codes. After K levels, code K is "does not apply"
and K + 1 a level that was never seen; -1 is missing."""


class Source(Protocol):
    """Something that a model reads of each token."""

    @property
    def key(self) -> Hashable:
        """Where it stands among the values."""

    def encode(self, data: pd.DataFrame) -> NDArray[Any]: ...


class Coded(Source, Protocol):
    """A factor or a grouping factor."""

    @property
    def levels(self) -> tuple[str, ...]: ...


def level_codes(labels: pd.Series, levels: Sequence[str]) -> Ints:
    known = [*levels, DOES_NOT_APPLY]
    return columns.recoded(labels, known, unknown=len(known))


def table_shape(factors: Iterable[Coded]) -> tuple[int, ...]:
    """Each factor has its levels and then "does not apply"."""
    return tuple(len(factor.levels) + 1 for factor in factors)


def place_in_table(factors: Sequence[Coded], values: Values, rows: int) -> Ints:
    """Each row's place in the flattened table of these factors."""
    place = np.zeros(rows, np.intp)
    for factor, size in zip(factors, table_shape(factors), strict=True):
        place = place * size + values[factor.key]
    return place


@dataclass(frozen=True)
class Basis(Stored, ABC):
    """It keeps what it learnt from the tokens, so that new ones are coded alike. Two are equal
    if they stand for the same thing, whatever each has learnt."""

    column: str

    @property
    def key(self) -> str:
        return self.column

    @property
    def name(self) -> str:
        return self.column

    @property
    def written(self) -> str:
        """In a formula."""
        return self.name

    @property
    def width(self) -> int:
        return len(self.labels())

    @abstractmethod
    def labels(self) -> list[str]:
        """Of its coefficients."""

    @abstractmethod
    def encode(self, data: pd.DataFrame) -> NDArray[Any]:
        """Its column, as numbers or codes."""

    @abstractmethod
    def columns(self, values: NDArray[Any]) -> Floats:
        """Rows by coefficients."""

    @abstractmethod
    def effects(self, standing: Floats) -> Floats:
        """For each effect that is shown of it, how its columns differ from where they stand."""

    def shown(self) -> list[str]:
        """The labels of those effects."""
        return [""]

    def shown_under(self, values: NDArray[Any]) -> Ints:
        """For each row, the effect beside which its tokens are counted."""
        return np.zeros(len(values), np.intp)

    @abstractmethod
    def grid(self, values: NDArray[Any], points: int) -> Floats:
        """The values at which predictions are shown."""

    def among(self, values: Values) -> Self:
        """For a fit to these rows only."""
        return self


@dataclass(frozen=True)
class Factor(Basis, tag="factor"):
    """In sum coding. "Does not apply" and unseen levels add nothing."""

    levels: tuple[str, ...] = field(compare=False)
    free: tuple[int, ...] = field(compare=False, default=())
    """The levels that sum to zero. The rest, such as knockouts, add nothing."""

    @cached_property
    def coding(self) -> Floats:
        """A row for each code."""
        coding = np.zeros((len(self.levels) + 2, self.width))
        coding[list(self.free[:-1]), range(self.width)] = 1
        coding[list(self.free[-1:])] = -1
        return coding

    @property
    def width(self) -> int:
        return max(len(self.free) - 1, 0)

    def labels(self) -> list[str]:
        return [f"{self.column} = {self.levels[code]}" for code in self.free[:-1]]

    def encode(self, data: pd.DataFrame) -> Ints:
        return level_codes(columns.column(data, self.column), self.levels)

    def columns(self, values: NDArray[Any]) -> Floats:
        return self.coding.T.take(values.astype(np.intp, copy=False), 1).T

    def effects(self, standing: Floats) -> Floats:
        return self.coding[:-1] - standing

    def shown(self) -> list[str]:
        return [*self.levels, DOES_NOT_APPLY]

    def shown_under(self, values: NDArray[Any]) -> Ints:
        return values

    def grid(self, values: NDArray[Any], points: int) -> Floats:
        return np.arange(len(self.levels), dtype=float)

    def always_applies(self, values: Values) -> bool:
        return not (values[self.column] == len(self.levels)).any()

    def among(self, values: Values) -> Self:
        if not self.always_applies(values):  # their 0 is the mean of all levels, so all must stay
            return replace(self, free=tuple(range(len(self.levels))))
        return replace(self, free=tuple(np.flatnonzero(np.bincount(values[self.column])).tolist()))


@dataclass(frozen=True)
class Linear(Basis, tag="linear"):
    """(x - centre) / scale, to a power. Its effect is per unit of x, whatever the scale."""

    centre: float = 0.0
    scale: float = 1.0
    power: int = 1

    @property
    def name(self) -> str:
        return {1: self.column, 2: f"{self.column} squared"}[self.power]

    def labels(self) -> list[str]:
        return [self.name]

    def encode(self, data: pd.DataFrame) -> Floats:
        return columns.as_numbers(columns.column(data, self.column))

    def columns(self, values: NDArray[Any]) -> Floats:
        return np.asarray(((values - self.centre) / self.scale) ** self.power)[:, None]

    def effects(self, standing: Floats) -> Floats:
        return np.full((1, 1), self.scale**-self.power)

    def grid(self, values: NDArray[Any], points: int) -> Floats:
        return np.unique(np.linspace(values.min(), values.max(), points))


@dataclass(frozen=True)
class Term(Stored, tag="term"):
    """With no basis it is the intercept, and with several an interaction."""

    bases: tuple[Basis, ...] = ()

    @property
    def name(self) -> str:
        return ":".join(basis.name for basis in self.bases)

    @property
    def predictors(self) -> Names:
        return tuple(basis.column for basis in self.bases)

    @property
    def order(self) -> int:
        return len(self.bases)

    @property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(basis for basis in self.bases if isinstance(basis, Factor))

    @property
    def is_categorical(self) -> bool:
        return len(self.factors) == self.order

    @property
    def has_slopes(self) -> bool:
        """Whether its effects are per unit of a number."""
        return any(isinstance(basis, Linear) for basis in self.bases)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the table of its effects."""
        return tuple(len(basis.shown()) for basis in self.bases)

    def shown_under(self, values: Values, rows: int) -> Ints:
        """Each row's place in that table, flattened."""
        place = np.zeros(rows, np.intp)
        for basis, size in zip(self.bases, self.shape, strict=True):
            place = place * size + basis.shown_under(values[basis.key])
        return place

    @property
    def width(self) -> int:
        return math.prod(basis.width for basis in self.bases)

    def labels(self) -> list[str]:
        """Of its coefficients."""
        each = product(*(basis.labels() for basis in self.bases))
        return [":".join(parts) or "intercept" for parts in each]

    def is_within(self, other: "Term") -> bool:
        return set(self.bases) <= set(other.bases)

    def times(self, other: "Term") -> "Term":
        return Term((*self.bases, *other.bases))

    def among(self, values: Values) -> "Term":
        return Term(tuple(basis.among(values) for basis in self.bases))

    def columns(self, values: Values, rows: int) -> Floats:
        parts = [basis.columns(values[basis.key]) for basis in self.bases]
        return reduce(_row_by_row, parts) if parts else np.ones((rows, 1))

    def cells(self) -> Values:
        """For each effect, its place along each basis: for a factor, the code."""
        codes = np.indices(self.shape).reshape(self.order, math.prod(self.shape))
        return {basis.key: each for basis, each in zip(self.bases, codes, strict=True)}


INTERCEPT = Term()


def formula(terms: Iterable[Term]) -> str:
    return (
        " + ".join(":".join(basis.written for basis in term.bases) for term in terms)
        or "no predictors"
    )


def _row_by_row(left: Floats, right: Floats) -> Floats:
    """Each column of one times each of the other."""
    return (left[:, :, None] * right[:, None]).reshape(len(left), left.shape[1] * right.shape[1])
