"""A design under a family: how the coefficients make each of a token's linear predictors."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from varbrul_tree.base import Floats, Ints, sums_by
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.family import Family, Rows
from varbrul_tree.regression.terms import INTERCEPT, Term, Values


@dataclass(frozen=True, eq=False)
class Equations:
    """With one equation, each of the design's columns has one coefficient, and this adds
    nothing."""

    design: Design
    family: Family

    @cached_property
    def _codings(self) -> dict[Term, Floats]:
        return {term: self.family.coding(term) for term in (INTERCEPT, *self.design.terms)}

    @cached_property
    def coding(self) -> Floats:
        """Equations by coefficients."""
        return np.hstack([np.tile(each, term.width) for term, each in self._codings.items()])

    @cached_property
    def column(self) -> Ints:
        """Of the design, for each coefficient."""
        each = [[coding.shape[1]] * term.width for term, coding in self._codings.items()]
        return np.repeat(np.arange(self.design.width), [*chain(*each)])

    @property
    def width(self) -> int:
        return len(self.column)

    def places(self) -> dict[Term, slice]:
        """Of each term's coefficients, the intercept's first."""
        return {
            term: slice(*np.searchsorted(self.column, [at.start, at.stop]).tolist())
            for term, at in self.design.places().items()
        }

    def labels(self) -> list[str]:
        return [
            f"{label} ({part})" if part else label
            for term in self._codings
            for label in term.labels()
            for part in self.family.coding_labels(term)
        ]

    def lifted(self, matrix: Floats, mix: Floats) -> Floats:
        """From the design's columns to the coefficients, for a mix of the equations: one for all
        rows, or one for each."""
        factors = mix @ self.coding
        if self.width == self.design.width and (factors == 1).all():
            return matrix
        return matrix[:, self.column] * factors

    def of_rows(self, values: Values, cells: int, rows: Rows) -> Floats:
        """The engines' matrix."""
        return self.lifted(self.design.matrix(values, cells)[rows.cell], rows.mix)

    def times(self, matrix: Floats, beta: Floats) -> Floats:
        """Equations by the rows of a matrix in the design's columns."""
        return np.asarray(sums_by(self.column, self.coding * beta, self.design.width) @ matrix.T)
