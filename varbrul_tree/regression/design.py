"""The fixed part of a model, and the contrasts that read effects and predictions out of it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from varbrul_tree.base import Bools, Floats, Stored
from varbrul_tree.regression.knockouts import Knockout
from varbrul_tree.regression.terms import INTERCEPT, Basis, Term, Values

Standing = Mapping[Basis, Floats]
"""Where some bases' columns stand. The others stand at 0: for a factor, the mean of its levels."""


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Linear combinations of the coefficients, with what each stands for."""

    matrix: Floats
    at: Values = field(default_factory=dict)
    """The values at which each row holds some predictors."""
    effect_of: Term | None = None
    """The term whose effects the rows are. Without one, they are predictions."""
    empty: Bools | None = None
    """The rows that no token informs."""
    of_coefficients: bool = False
    """Its columns are not the design's, but the coefficients of all the equations."""

    def __len__(self) -> int:
        return len(self.matrix)

    def are_decided_by(self, knockout: Knockout) -> bool:
        if self.effect_of is not None:
            return bool(knockout.term.order) and knockout.term == self.effect_of
        return bool(knockout.term.order) and set(knockout.term.predictors) <= set(self.at)


@dataclass(frozen=True, eq=False)
class Design(Stored, tag="design"):
    terms: tuple[Term, ...]
    """After the intercept, which is always there."""

    @classmethod
    def of(cls, terms: Iterable[Term], values: Values) -> "Design":
        return cls(tuple(term.among(values) for term in terms))

    @property
    def bases(self) -> list[Basis]:
        return list(dict.fromkeys(basis for term in self.terms for basis in term.bases))

    @property
    def width(self) -> int:
        return 1 + sum(term.width for term in self.terms)

    def labels(self) -> list[str]:
        return [label for term in (INTERCEPT, *self.terms) for label in term.labels()]

    def places(self) -> dict[Term, slice]:
        """Of each term's coefficients, the intercept's first."""
        terms = INTERCEPT, *self.terms
        ends = np.cumsum([term.width for term in terms]).tolist()
        return {term: slice(end - term.width, end) for term, end in zip(terms, ends, strict=True)}

    def matrix(self, values: Values, rows: int) -> Floats:
        """Each column lies in one piece, which is quick to fill and to weigh."""
        return np.concatenate([t.columns(values, rows).T for t in (INTERCEPT, *self.terms)]).T

    def effects(self, term: Term, reference: Standing) -> Contrasts:
        """For each cell of a term, its departure from the reference, at which the other
        predictors stand too. For the intercept, the reference itself."""

        def part(basis: Basis) -> Floats:
            standing = reference.get(basis, np.zeros(basis.width))[None]
            return basis.effects(standing) if basis in term.bases else standing

        rows = math.prod(term.shape)
        blocks = [
            _kronecker([*map(part, other.bases)])
            if term.is_within(other)
            else np.zeros((rows, other.width))
            for other in (INTERCEPT, *self.terms)
        ]
        return Contrasts(np.concatenate(blocks, axis=1), term.cells(), term)

    def first_levels(self) -> dict[Basis, Floats]:
        """The reference of treatment contrasts."""
        factors = (factor for term in self.terms for factor in term.factors)
        return {factor: factor.coding[factor.free[0]] for factor in factors if factor.free}

    def at(self, numbers: Mapping[str, float]) -> dict[Basis, Floats]:
        """The reference at which continuous predictors have these values."""
        return {
            basis: basis.columns(np.array([numbers[basis.column]]))[0]
            for basis in self.bases
            if basis.column in numbers
        }


def _kronecker(parts: list[Floats]) -> Floats:
    return np.kron(parts[0], _kronecker(parts[1:])) if parts else np.ones((1, 1))
