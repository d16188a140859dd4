"""The one test between nested models: classic, grouped, or simulated from the smaller model."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from varbrul_tree.base import Floats, Progress, UserError, creeping, silent
from varbrul_tree.data import GROUPED
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.estimation import estimate
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.mixed.structure import Diagonal
from varbrul_tree.regression.replicates import simulate_and_refit
from varbrul_tree.regression.significance import Significance, f_test, likelihood_ratio
from varbrul_tree.regression.simulate import simulate, simulated_p
from varbrul_tree.regression.solution import FitOptions, Near
from varbrul_tree.regression.strata import (
    START_VARIANCE,
    Bundles,
    Strata,
    Stratum,
    Variation,
    VaryingEffect,
)
from varbrul_tree.regression.terms import Term

PULSES_PER_FIT = 20

ForTest = tuple[frozenset[Term], Term]
"""A model's terms, and the term that it helps to test."""


@dataclass(frozen=True, eq=False)
class Precedent:
    """How tests were made on more tokens: fits to start from, and the bundles to keep."""

    fits: Mapping[ForTest, Fit]
    bundles: Bundles


@dataclass(frozen=True, eq=False)
class OnCells:
    """A model with the cells that it was fitted to."""

    cells: Cells
    fit: Fit

    def varied(self, variations: Sequence[Variation], like: Fit | None = None) -> "OnCells":
        """With some further variances by speaker. `like` is the same fit to similar tokens."""
        if not (variations and self.fit.random):
            return self
        cells = reduce(lambda cells, variation: variation.added_to(cells), variations, self.cells)
        added = (variation.block.under(self.fit.family) for variation in variations)
        covariances = [*_relative(self.fit), *(START_VARIANCE * np.eye(b.effects) for b in added)]
        beta = self.fit.beta
        if like and _layout(like, _relative(like)) == _layout(self.fit, covariances):
            beta = like.beta
            covariances = _relative(like)
        near = Near(beta, covariances, self.fit.separated > 0)
        options = FitOptions(covariance=False, near=near)
        return OnCells(cells, estimate(cells, self.fit.terms, options))


def _relative(fit: Fit) -> list[Floats]:
    return [effect.covariance / (fit.sigma or 1) ** 2 for effect in fit.random]


def _layout(fit: Fit, covariances: Sequence[Floats]) -> tuple[list[str], list[int]]:
    """Other tokens may lack a level or a variant, and so a coefficient or an effect."""
    return fit.equations.labels(), [*map(len, covariances)]


def grouped_test(
    classic: Significance, stratum: Stratum, smaller: OnCells, larger: OnCells
) -> Significance:
    """Of two models that both have the varying effects."""
    drop = max(smaller.fit.deviance - larger.fit.deviance, 0.0)
    found = f_test(drop, classic.df, *_for_all_variants(stratum, classic.df, smaller.fit))
    if not found.exists:
        return no_test(classic, replace(stratum, df=0))
    varies = any(isinstance(e.block, VaryingEffect) and not e.singular for e in smaller.fit.random)
    return replace(found, classic=classic, stratum=stratum, effect_varies=varies)


def _for_all_variants(stratum: Stratum, df: int, fit: Fit) -> tuple[float, float]:
    """A test's units and error df, where each unit has an effect for each variant. If their
    covariance is estimated, this is Rao's F for Wilks' lambda."""
    blocks = [effect.block for effect in fit.random if effect.group == stratum.group]
    copies = blocks[-1].copies if blocks else 1
    if copies == 1 or isinstance(blocks[-1].structure, Diagonal):
        return stratum.units * copies, stratum.df * copies
    q = max(df / copies, 1)
    s = math.sqrt((df**2 - 4) / (copies**2 + q**2 - 5)) if df > copies else 1
    return stratum.units * s, s * (stratum.df - (copies - q + 1) / 2) - (copies * q - 2) / 2


def no_test(classic: Significance, stratum: Stratum) -> Significance:
    return Significance(math.nan, classic.df, math.nan, classic=classic, stratum=stratum)


class Tester:
    """Fits models to one set of tokens, each only once, and tests one against another."""

    def __init__(self, cells: Cells, inference: str, replicates: int = 0, seed: int = 1) -> None:
        """With `replicates`, a mixed model's p-values are simulated."""
        self.cells = cells
        self.strata = Strata(cells) if inference == GROUPED and cells.blocks else None
        self.replicates = replicates
        self.seed = seed
        self.fits: dict[frozenset[Term], Fit] = {}
        self._varied: dict[ForTest, OnCells] = {}
        self._tests: dict[ForTest, Significance] = {}
        self._starts: Mapping[ForTest, Fit] = {}

    def fit(self, terms: Sequence[Term]) -> Fit:
        if (key := frozenset(terms)) not in self.fits:
            nearest = min(self.fits, key=lambda known: len(known ^ key), default=None)
            start = None if nearest is None else self.fits[nearest].theta
            self.fits[key] = estimate(self.cells, terms, FitOptions(covariance=False, start=start))
        return self.fits[key]

    def remember(self, fit: Fit) -> None:
        self.fits[frozenset(fit.terms)] = fit

    def for_test_of(self, term: Term, terms: Sequence[Term]) -> OnCells:
        """A model, with whatever the test of a term adds to it."""
        plain = OnCells(self.cells, self.fit(terms))
        known = self._varied.get(key := (frozenset(terms), term))
        # The same terms in another order have their coefficients in another order.
        if known and known.fit.terms == plain.fit.terms:
            return known
        if not (self.strata and (variation := self.strata.variation(term))):
            return plain
        self._varied[key] = plain.varied([variation], self._starts.get(key))
        return self._varied[key]

    def precedent(self) -> Precedent:
        fits = {key: each.fit for key, each in self._varied.items()}
        return Precedent(fits, self.strata.bundles if self.strata else {})

    def follow(self, precedent: Precedent) -> None:
        """For tokens that lack a few of the speakers whom it had."""
        self._starts = precedent.fits
        if self.strata:
            self.strata.bundles = dict(precedent.bundles)

    def by_formula(self, terms: Sequence[Term], term: Term, *along: Term) -> Significance:
        """The test of adding a term, with any that go along with it, without any simulation."""
        both = terms, [*terms, *along, term]
        classic = likelihood_ratio(*map(self.fit, both))
        if not (self.strata and classic.df):
            return classic
        stratum = self.strata.of(term, both[1])
        if stratum.is_testable:
            with suppress(UserError):
                return grouped_test(
                    classic, stratum, *(self.for_test_of(term, each) for each in both)
                )
        return no_test(classic, stratum)

    def adding(
        self, terms: Sequence[Term], term: Term, progress: Progress = silent
    ) -> Significance:
        if (key := (frozenset(terms), term)) not in self._tests:
            with creeping(silent if self.replicates else progress, 3 * PULSES_PER_FIT):
                found = self.by_formula(terms, term)
            if self.replicates and found.exists and self.fit([*terms, term]).random:
                smaller, larger = (self.for_test_of(term, each) for each in (terms, [*terms, term]))
                found = self._simulated(found, smaller.fit, larger, progress)
            self._tests[key] = found
        progress(1.0)
        return self._tests[key]

    def dropping(
        self, terms: Sequence[Term], term: Term, progress: Progress = silent
    ) -> Significance:
        return self.adding([other for other in terms if other != term], term, progress)

    def _simulated(
        self, found: Significance, smaller: Fit, larger: OnCells, progress: Progress
    ) -> Significance:
        draw = partial(_drawn, larger.cells.by(larger.fit.sources), smaller)
        refit = partial(_drop, smaller, larger.fit.terms)
        drops = simulate_and_refit(draw, refit, self.replicates, self.seed, progress)
        p = simulated_p(max(smaller.deviance - larger.fit.deviance, 0.0), drops)
        return replace(found, p=p, replicates=self.replicates, failed=int(np.isnan(drops).sum()))


def _drawn(cells: Cells, fit: Fit, rng: np.random.Generator) -> Cells:
    return replace(cells, response=simulate(fit, cells, rng))


def _drop(smaller: Fit, larger: Sequence[Term], drawn: Cells) -> float:
    first = estimate(drawn, smaller.terms, FitOptions(covariance=False, start=smaller.theta))
    second = estimate(drawn, larger, FitOptions(covariance=False, start=first.theta))
    converged = first.converged and second.converged
    return max(first.deviance - second.deviance, 0.0) if converged else math.nan
