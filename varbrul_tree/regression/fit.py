"""A fitted model's numbers: its coefficients, what they determine, and its predictions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats, Stored, ratio, require
from varbrul_tree.regression.cells import Cells, sources_of
from varbrul_tree.regression.design import Contrasts, Design
from varbrul_tree.regression.equations import Equations
from varbrul_tree.regression.family import Family
from varbrul_tree.regression.knockouts import Absence, Knockout, ruled_out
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

    def of(self, estimate: Floats) -> "Estimates":
        """These errors beside other values, wherever those are finite."""
        known = np.isfinite(estimate) & np.isfinite(self.se)
        return Estimates(
            estimate, np.where(known, self.se, np.nan), np.where(known, self.df, np.nan)
        )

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
    absences: tuple[Absence, ...] = ()

    @cached_property
    def equations(self) -> Equations:
        return Equations(self.design, self.family)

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
        if not contrasts.of_coefficients:
            (mix,) = self.family.effect_mixes().values()
            matrix = self.equations.lifted(matrix, mix)
        estimate = np.where(_moves(matrix, self.undetermined), np.nan, matrix @ self.beta)
        for direction in self.runaway[::-1]:
            unbounded = np.copysign(np.inf, matrix @ direction)
            estimate = np.where(_moves(matrix, direction[:, None]), unbounded, estimate)
        estimate[_moves(matrix, self.aliased)] = np.nan
        if contrasts.empty is not None:
            estimate[contrasts.empty & np.isfinite(estimate)] = np.nan
        for knockout in filter(contrasts.are_decided_by, reversed(self.knockouts)):
            estimate[knockout.covers(contrasts.at, len(contrasts))] = knockout.limit
        return self.errors(matrix).of(estimate)

    def errors(self, matrix: Floats) -> Estimates:
        """Of combinations of the coefficients, with no regard to whether the data fix them."""
        if self.covariance is None:
            return Estimates.without_errors(matrix @ self.beta)
        if self.grouped:
            variance, df = self.grouped.variance_and_df(matrix, self.equations.places().values())
        else:
            variance = _quadratic(matrix, self.covariance)
            df = self._df(matrix, variance)
        return Estimates(matrix @ self.beta, np.sqrt(np.where(variance > 0, variance, np.nan)), df)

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
        informative = over.only(self.is_informative(over.values, len(over)))
        require(len(informative), "Every token is in a knockout, so there is no effect to show.")
        others = informative.by(basis for basis in self.design.bases if basis.column not in by)
        share = others.response.count / others.response.count.sum()
        grid = np.array(list(product(*by.values())))
        rows = []
        for point in grid:
            held = {name: np.full(len(others), x) for name, x in zip(by, point, strict=True)}
            rows.append(share @ self.design.matrix(others.values | held, len(others)))
        return Contrasts(np.array(rows), dict(zip(by, grid.T, strict=True)))

    def etas(self, values: Values, rows: int) -> Floats:
        """Equations by rows: the linear predictors, without random effects."""
        x = self.design.matrix(values, rows)
        eta = self.equations.times(x, self.beta)
        if self.absences:
            eta[ruled_out(self.absences, self.family.variants, values, rows)] = -np.inf
        for direction in self.runaway:
            push = self.equations.times(x, direction)
            rounding = 1e-7 * (np.abs(x)[:, self.equations.column] @ np.abs(direction))
            eta = self.family.pushed(eta, push * (np.abs(push) > rounding + 1e-300))
        for knockout in reversed(self.knockouts):
            eta[:, knockout.covers(values, rows)] = knockout.limit
        for source in self.sources:
            if isinstance(source, Factor) and source.key in values:
                eta[:, values[source.key] < 0] = np.nan
        return eta

    def fixed(self, values: Values, rows: int) -> Floats:
        """The same in one line: the first equation for each row, and then any others."""
        return self.etas(values, rows).ravel()

    def is_informative(self, values: Values, rows: int) -> Bools:
        """The rows that are neither knocked out nor separated."""
        return np.asarray(np.isfinite(self.etas(values, rows)).any(0))

    def random_terms(self, values: Values, rows: int) -> list[RandomTerm]:
        """Their rows are those of `fixed`."""
        count = self.family.equations
        cell = np.tile(np.arange(rows), count)
        mix = np.eye(count).repeat(rows, 0)
        return [effect.block.term(values, self.family, cell, mix) for effect in self.random]

    def expected(self, values: Values, rows: int) -> Floats:
        """Each row's mean, or its variants' shares. Over the effect of an unseen speaker or word,
        the average."""
        eta = self.etas(values, rows)
        covariance = np.zeros((len(eta), *eta.shape))
        for effect, term in zip(self.random, self.random_terms(values, rows), strict=True):
            level = values[effect.block.grouping]
            unseen = (level < 0) | (level > term.levels)
            z = term.z.reshape(term.effects, *eta.shape)
            eta += np.einsum("ne,ean->an", effect.modes[term.level[:rows]], z) * ~unseen
            if unseen.any():
                spread = np.tensordot(effect.covariance, z, 1)
                covariance += np.einsum("ean,ebn->abn", spread, z) * unseen
        return self.family.expected(eta, covariance)


def _moves(contrasts: Floats, directions: Floats) -> Bools:
    """Whether any of the directions changes each contrast by more than rounding would."""
    rounding = 1e-7 * (np.abs(contrasts) @ np.abs(directions)) + 1e-300
    return np.asarray((np.abs(contrasts @ directions) > rounding).any(1))


def _quadratic(rows: Floats, matrix: Floats) -> Floats:
    return np.asarray(np.einsum("kp,kp->k", rows @ matrix, rows))
