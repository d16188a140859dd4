"""A fitted model's numbers: its coefficients, what they determine, and its predictions."""

from dataclasses import dataclass

import numpy as np

from varbrul_tree.arrays import Bools, Floats, logistic
from varbrul_tree.data.variables import Term
from varbrul_tree.regression.cells import Values
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.knockouts import Knockout
from varbrul_tree.regression.mixed.random_design import RandomTerm
from varbrul_tree.stored import Stored

QUADRATURE_POINTS = 48


@dataclass(frozen=True, eq=False)
class RandomEffect(Stored):
    group: str
    slopes: tuple[str, ...]
    covariance: Floats
    modes: Floats
    """Levels by effects: the BLUPs."""
    singular: bool

    @property
    def sds(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))


def random_term(design: Design, group: str, slopes: tuple[str, ...], values: Values) -> RandomTerm:
    level, levels = values[group], len(design.levels[group])
    z = design.matrix(values, len(level), [(name,) for name in slopes]).T * (level != levels)
    return RandomTerm(np.where((level < 0) | (level >= levels), 0, level), levels, z)


@dataclass(frozen=True, eq=False)
class Fit(Stored):
    design: Design
    binary: bool
    tokens: int
    rank: int
    parameters: int
    deviance: float
    """-2 log likelihood, by ML."""
    beta: Floats
    covariance: Floats | None
    knockouts: tuple[Knockout, ...]
    aliased: Floats
    """As columns, the changes to beta that change no token."""
    undetermined: Floats
    """The same, for the tokens that are not separated."""
    runaway: Floats
    """As rows, the directions in which beta grows without bound."""
    separated: int
    """The tokens that those directions predict perfectly."""
    sigma: float | None = None
    random: tuple[RandomEffect, ...] = ()
    theta: Floats | None = None
    converged: bool = True
    reml_criterion: float | None = None
    sensitivity: Floats | None = None

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.design.terms

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.parameters

    @property
    def columns(self) -> list[str]:
        named = (*self.terms, *((effect.group, *effect.slopes) for effect in self.random))
        return list(dict.fromkeys(name for names in named for name in names))

    def estimates(self, contrasts: Floats) -> Floats:
        """Infinite where the data push an effect without bound, and NaN where it is not unique."""
        values = np.where(_moves(contrasts, self.undetermined), np.nan, contrasts @ self.beta)
        return np.where(_moves(contrasts, self.aliased), np.nan, self._pushed(contrasts, values))

    def _pushed(self, x: Floats, values: Floats) -> Floats:
        for direction in self.runaway[::-1]:
            values = np.where(
                _moves(x, direction[:, None]), np.copysign(np.inf, x @ direction), values
            )
        return values

    def fixed(self, values: Values, rows: int) -> Floats:
        """Each row's log-odds or expected value, without random effects."""
        x = self.design.matrix(values, rows)
        fixed = self._pushed(x, x @ self.beta)
        for knockout in self.knockouts[::-1]:
            fixed[knockout.covers(values, rows)] = np.inf if knockout.always else -np.inf
        for name in self.design.free.keys() & values.keys():
            fixed[values[name] < 0] = np.nan
        return fixed

    def random_terms(self, values: Values) -> list[RandomTerm]:
        return [random_term(self.design, e.group, e.slopes, values) for e in self.random]

    def expected(self, values: Values, rows: int) -> Floats:
        """Probabilities or values. Over the effect of an unseen speaker or word, the average."""
        centre, variance = self.fixed(values, rows), np.zeros(rows)
        for effect, term in zip(self.random, self.random_terms(values), strict=True):
            unseen = (values[effect.group] < 0) | (values[effect.group] > term.levels)
            centre += np.einsum("ne,en->n", effect.modes[term.level], term.z) * ~unseen
            variance += np.einsum("en,en->n", effect.covariance @ term.z, term.z) * unseen
        if not self.binary:
            return centre
        probability, uncertain = logistic(centre), variance > 0
        if uncertain.any():
            points, weights = np.polynomial.hermite_e.hermegauss(QUADRATURE_POINTS)
            middle, sd = centre[uncertain], np.sqrt(variance[uncertain])
            probability[uncertain] = sum(
                weight * logistic(middle + point * sd)
                for point, weight in zip(points, weights / weights.sum(), strict=True)
            )
        return np.clip(probability, 0, 1)


def _moves(contrasts: Floats, directions: Floats) -> Bools:
    """Whether any of the directions changes each contrast by more than rounding would."""
    moved = (
        np.abs(contrasts @ directions) > 1e-7 * (np.abs(contrasts) @ np.abs(directions)) + 1e-300
    )
    return np.asarray(moved.any(1))
