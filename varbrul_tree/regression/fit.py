"""A fitted model's numbers: its coefficients, what they determine, and its predictions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats, Stored, ratio, require
from varbrul_tree.regression.cells import Cells, sources_of
from varbrul_tree.regression.design import Contrasts, Design
from varbrul_tree.regression.families import Family
from varbrul_tree.regression.knockouts import Knockout
from varbrul_tree.regression.mixed.random_design import RandomTerm
from varbrul_tree.regression.random_effects import Grouping, RandomEffect
from varbrul_tree.regression.terms import Basis, Factor, Source, Term, Values


@dataclass(frozen=True)
class Estimates:
    """Per contrast. All but the estimate are NaN where that is unbounded, not unique or fixed."""

    estimate: Floats
    se: Floats
    df: Floats
    """Infinite for a z test."""

    @classmethod
    def without_errors(cls, estimate: Floats) -> "Estimates":
        unknown = np.full(len(estimate), np.nan)
        return cls(estimate, unknown, unknown)

    def __getitem__(self, rows: Bools) -> "Estimates":
        return Estimates(self.estimate[rows], self.se[rows], self.df[rows])

    @property
    def statistic(self) -> Floats:
        """Wald's."""
        return self.estimate / self.se

    @property
    def p(self) -> Floats:
        tail = scipy.special.stdtr(np.minimum(self.df, 1e10), -np.abs(self.statistic))
        return np.asarray(2 * tail)

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        margin = scipy.special.stdtrit(np.minimum(self.df, 1e10), (1 + level) / 2) * self.se
        return self.estimate - margin, self.estimate + margin


@dataclass(frozen=True, eq=False)
class GroupedErrors(Stored, tag="grouped_errors"):
    centring: Floats
    """P: the coefficients are P times the centred ones."""
    centred: Floats
    """The covariance of those."""
    dfs: tuple[float, ...]
    """For the intercept and each term. One below 1 has no test, and so no errors."""

    @property
    def covariance(self) -> Floats:
        return self.centring @ self.centred @ self.centring.T

    def variance_and_df(self, matrix: Floats, places: Iterable[slice]) -> tuple[Floats, Floats]:
        """A contrast over several terms has Satterthwaite's blend of their df."""
        centred = matrix @ self.centring
        parts = np.array([_quadratic(centred[:, at], self.centred[at, at]) for at in places])
        shares = ratio(parts, parts.sum(0))
        dfs = np.array(self.dfs)[:, None]
        untestable = ((shares > 1e-9) & (dfs < 1)).any(0)
        blend = (shares**2 / np.maximum(dfs, 1)).sum(0)
        variance = np.where(untestable, np.nan, _quadratic(centred, self.centred))
        return variance, ratio(np.ones(len(matrix)), blend, np.inf)


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Stored, tag="fit"):
    design: Design
    family: Family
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
    sigma: float | None
    random: tuple[RandomEffect, ...]
    theta: Floats | None
    converged: bool
    reml_criterion: float | None
    sensitivity: Floats | None
    """As in `Solution`."""
    grouped: GroupedErrors | None = None
    """If there are any, they take the place of the classic errors."""

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.design.terms

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.parameters

    @property
    def sources(self) -> list[Source]:
        return sources_of(self.terms, [effect.block for effect in self.random])

    @property
    def columns(self) -> list[str]:
        return [source.column for source in self.sources if isinstance(source, Basis | Grouping)]

    def linear(self, contrasts: Contrasts) -> Estimates:
        """The one place where combinations of the coefficients get their values, errors and df.

        An estimate is infinite for a knockout or where a separation pushes it, and NaN where the
        data do not fix it.
        """
        matrix = contrasts.matrix
        estimate = np.where(_moves(matrix, self.undetermined), np.nan, matrix @ self.beta)
        estimate = np.where(_moves(matrix, self.aliased), np.nan, self._pushed(matrix, estimate))
        if contrasts.empty is not None:
            estimate[contrasts.empty & np.isfinite(estimate)] = np.nan
        for knockout in filter(contrasts.are_decided_by, reversed(self.knockouts)):
            estimate[knockout.covers(contrasts.at, len(contrasts))] = knockout.limit
        if self.covariance is None:
            return Estimates.without_errors(estimate)
        if self.grouped:
            variance, df = self.grouped.variance_and_df(matrix, self.design.places().values())
        else:
            variance = _quadratic(matrix, self.covariance)
            df = self._df(matrix, variance)
        known = np.isfinite(estimate) & (variance > 0)
        se = np.sqrt(np.where(known, variance, np.nan))
        return Estimates(estimate, se, np.where(known, df, np.nan))

    def classic(self) -> "Fit":
        return replace(self, grouped=None)

    def _df(self, matrix: Floats, variance: Floats) -> Floats:
        if self.sensitivity is None:
            residual = self.tokens - self.rank if self.family.has_sigma else np.inf
            return np.full(len(matrix), residual, float)
        # Satterthwaite's: twice the squared variance, over the variance of that variance.
        changes = np.einsum("dkp,kp->dk", matrix @ self.sensitivity, matrix)
        return ratio(2 * variance**2, (changes**2).sum(0), np.inf)

    def reference_grid(self, by: Mapping[str, Floats], over: Cells) -> Contrasts:
        """A prediction for each combination of these predictors' values, the last changing
        fastest. Each is averaged over the other predictors, as they are in the informative
        cells, and has the random effects at 0."""
        informative = over.only(np.isfinite(self.fixed(over.values, len(over))))
        require(len(informative), "Every token is in a knockout, so there is no effect to show.")
        others = informative.by(basis for basis in self.design.bases if basis.column not in by)
        share = others.response.count / others.response.count.sum()
        grid = np.array(list(product(*by.values())))
        rows = []
        for point in grid:
            held = {name: np.full(len(others), x) for name, x in zip(by, point, strict=True)}
            rows.append(share @ self.design.matrix(others.values | held, len(others)))
        return Contrasts(np.array(rows), dict(zip(by, grid.T, strict=True)))

    def _pushed(self, x: Floats, values: Floats) -> Floats:
        for direction in self.runaway[::-1]:
            unbounded = np.copysign(np.inf, x @ direction)
            values = np.where(_moves(x, direction[:, None]), unbounded, values)
        return values

    def fixed(self, values: Values, rows: int) -> Floats:
        """Each row's linear predictor, without random effects."""
        x = self.design.matrix(values, rows)
        fixed = self._pushed(x, x @ self.beta)
        for knockout in reversed(self.knockouts):
            fixed[knockout.covers(values, rows)] = knockout.limit
        for source in self.sources:
            if isinstance(source, Factor) and source.key in values:
                fixed[values[source.key] < 0] = np.nan
        return fixed

    def random_terms(self, values: Values) -> list[RandomTerm]:
        return [effect.block.term(values) for effect in self.random]

    def expected(self, values: Values, rows: int) -> Floats:
        """Each row's mean. Over the effect of an unseen speaker or word, the average."""
        eta = self.fixed(values, rows)
        variance = np.zeros(rows)
        for effect, term in zip(self.random, self.random_terms(values), strict=True):
            level = values[effect.block.grouping]
            unseen = (level < 0) | (level > term.levels)
            eta += np.einsum("ne,en->n", effect.modes[term.level], term.z) * ~unseen
            variance += np.einsum("en,en->n", effect.covariance @ term.z, term.z) * unseen
        return self.family.averaged(eta, variance)


def _moves(contrasts: Floats, directions: Floats) -> Bools:
    """Whether any of the directions changes each contrast by more than rounding would."""
    rounding = 1e-7 * (np.abs(contrasts) @ np.abs(directions)) + 1e-300
    return np.asarray((np.abs(contrasts @ directions) > rounding).any(1))


def _quadratic(rows: Floats, matrix: Floats) -> Floats:
    return np.asarray(np.einsum("kp,kp->k", rows @ matrix, rows))
