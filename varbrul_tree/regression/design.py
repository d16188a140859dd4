"""The fixed part of a model in sum coding, and the contrasts that read effects out of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from varbrul_tree.arrays import Floats, Ints
from varbrul_tree.data.variables import Term
from varbrul_tree.regression.cells import Cells, Values
from varbrul_tree.stored import Stored


@dataclass(frozen=True, eq=False)
class Design(Stored):
    terms: tuple[Term, ...]
    levels: dict[str, tuple[str, ...]]
    """Of every factor, grouping factors included. A column that is not here is continuous."""
    free: dict[str, Ints]
    """The levels that sum to zero. The rest, such as knockouts, add nothing."""

    @classmethod
    def of(cls, terms: Sequence[Term], cells: Cells) -> "Design":
        levels = {name: cells.levels[name] for name in cells.values if name in cells.levels}
        held = cells.not_applying()  # their 0 is the mean of all the levels, so all must stay
        free = {
            name: np.arange(len(levels[name]))
            if name in held
            else np.flatnonzero(np.bincount(cells.values[name]))
            for name in levels
            if name not in cells.variables.random
        }
        return cls(tuple(terms), levels, free)

    def factors(self, term: Term) -> Term:
        return tuple(name for name in term if name in self.levels)

    def width(self, term: Term) -> int:
        return math.prod(max(len(self.free[name]) - 1, 0) for name in self.factors(term))

    def coding(self, name: str) -> Floats:
        """A row for each code of a factor."""
        free = self.free[name]
        coding = np.zeros((len(self.levels[name]) + 2, self.width((name,))))
        coding[free[:-1], np.arange(coding.shape[1])] = 1
        coding[free[-1:]] = -1
        return coding

    def matrix(self, values: Values, rows: int, terms: Sequence[Term] | None = None) -> Floats:
        """The intercept's column, then each term's."""
        blocks = [
            reduce(_by_rows, [self._columns(name, values[name]) for name in term])
            for term in (self.terms if terms is None else terms)
        ]
        return np.concatenate([np.ones((rows, 1)), *blocks], axis=1)

    def _columns(self, name: str, values: Ints | Floats) -> Floats:
        if name in self.levels:
            return self.coding(name).take(values.astype(np.intp, copy=False), 0)
        return np.asarray(values, float)[:, None]

    def contrasts(self, term: Term, reference: Mapping[str, Floats]) -> Floats:
        """For each cell of a term, the weights that give its effect from the coefficients.

        An effect is a departure from the `reference`, where the other predictors stand too. One
        that has no reference stands at 0: for a factor, the mean of its levels. The empty term
        gives the intercept. Cells run through each factor's levels and then "does not apply".
        """

        def standing(name: str) -> Floats:
            return reference.get(name, np.zeros(self.width((name,))))[None]

        def departures(name: str) -> Floats:
            return (
                self.coding(name)[:-1] - standing(name) if name in self.levels else np.ones((1, 1))
            )

        count = math.prod(len(self.levels[name]) + 1 for name in self.factors(term))
        return np.concatenate(
            [
                _crossed([departures(n) if n in term else standing(n) for n in other])
                if set(term) <= set(other)
                else np.zeros((count, self.width(other)))
                for other in ((), *self.terms)
            ],
            axis=1,
        )

    def first_levels(self) -> dict[str, Floats]:
        """The reference of treatment contrasts."""
        return {name: self.coding(name)[free[0]] for name, free in self.free.items() if len(free)}


def _crossed(parts: list[Floats]) -> Floats:
    return np.kron(parts[0], _crossed(parts[1:])) if parts else np.ones((1, 1))


def _by_rows(left: Floats, right: Floats) -> Floats:
    return (left[:, :, None] * right[:, None]).reshape(len(left), left.shape[1] * right.shape[1])
