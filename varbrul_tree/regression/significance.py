"""Tests between nested models: chi-squared, F, or simulated from the smaller model."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy

from varbrul_tree.base import Cell, Progress, Stored, Table, UserError, p_value, run_jobs, silent
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.estimation import estimate
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.simulate import simulate, simulated_p
from varbrul_tree.regression.solution import FitOptions
from varbrul_tree.regression.terms import Term

REPLICATES_PER_JOB = 10


@dataclass(frozen=True)
class Significance(Stored, tag="significance"):
    statistic: float
    """The drop in deviance, or F."""
    df: int
    p: float
    """NaN if the larger model adds no parameter."""
    denominator_df: float | None = None
    replicates: int = 0
    failed: int = 0

    @property
    def strength(self) -> tuple[float, float]:
        """Sorts the most significant first, also where p-values are equal or vanish."""
        if not self.df:
            return 2.0, 0.0
        chi_squared = self.statistic * (self.df if self.denominator_df else 1)
        return self.p, math.sqrt(self.df) - math.sqrt(chi_squared)


def likelihood_ratio(smaller: Fit, larger: Fit) -> Significance:
    df = larger.parameters - smaller.parameters
    drop = max(smaller.deviance - larger.deviance, 0.0)
    if df <= 0:
        return Significance(drop, 0, math.nan)
    if larger.random or not larger.family.has_sigma:
        return Significance(drop, df, float(scipy.special.chdtrc(df, drop)))
    residual_df = larger.tokens - larger.rank
    f = math.expm1(drop / larger.tokens) * residual_df / df
    return Significance(f, df, float(scipy.special.fdtrc(df, residual_df, f)), residual_df)


class Tester:
    """Fits models to one set of tokens, each only once, and tests one against another."""

    def __init__(self, cells: Cells, replicates: int = 0, seed: int = 1) -> None:
        """With `replicates`, a mixed model's p-values are simulated."""

        self.cells = cells
        self.replicates = replicates
        self.seed = seed
        self.fits: dict[frozenset[Term], Fit] = {}
        self.tests: dict[tuple[frozenset[Term], Term], Significance] = {}

    def fit(self, terms: Sequence[Term]) -> Fit:
        if (key := frozenset(terms)) not in self.fits:
            nearest = min(self.fits, key=lambda known: len(known ^ key), default=None)
            start = None if nearest is None else self.fits[nearest].theta
            self.fits[key] = estimate(self.cells, terms, FitOptions(covariance=False, start=start))
        return self.fits[key]

    def remember(self, fit: Fit) -> None:
        self.fits[frozenset(fit.terms)] = fit

    def adding(
        self, terms: Sequence[Term], term: Term, progress: Progress = silent
    ) -> Significance:
        if (key := (frozenset(terms), term)) not in self.tests:
            smaller = self.fit(terms)
            larger = self.fit([*terms, term])
            found = likelihood_ratio(smaller, larger)
            if self.replicates and larger.random and found.df:
                found = self._simulated(found, smaller, larger, progress)
            self.tests[key] = found
        progress(1.0)
        return self.tests[key]

    def dropping(
        self, terms: Sequence[Term], term: Term, progress: Progress = silent
    ) -> Significance:
        return self.adding([other for other in terms if other != term], term, progress)

    def _simulated(
        self, found: Significance, smaller: Fit, larger: Fit, progress: Progress
    ) -> Significance:
        seeds = np.random.SeedSequence(self.seed).spawn(self.replicates)
        jobs = [seeds[i : i + REPLICATES_PER_JOB] for i in range(0, len(seeds), REPLICATES_PER_JOB)]
        work = partial(_drops, self.cells.by(larger.sources), smaller, larger.terms)
        drops = np.concatenate(list(run_jobs(work, jobs, len(jobs), progress)))
        p = simulated_p(found.statistic, drops)
        failed = int(np.isnan(drops).sum())
        return replace(found, p=p, replicates=self.replicates, failed=failed)


def _drops(
    cells: Cells, smaller: Fit, larger: Sequence[Term], seeds: list[np.random.SeedSequence]
) -> list[float]:
    drops = []
    for seed in seeds:
        drawn = replace(cells, response=simulate(smaller, cells, np.random.default_rng(seed)))
        try:
            first = estimate(
                drawn, smaller.terms, FitOptions(covariance=False, start=smaller.theta)
            )
            second = estimate(drawn, larger, FitOptions(covariance=False, start=first.theta))
        except UserError:
            drops.append(math.nan)
        else:
            converged = first.converged and second.converged
            drops.append(max(first.deviance - second.deviance, 0.0) if converged else math.nan)
    return drops


def droppable(terms: Sequence[Term]) -> list[Term]:
    """An interaction leaves before its main effects."""
    return [
        term
        for term in terms
        if not any(term != other and term.is_within(other) for other in terms)
    ]


def addable(terms: Sequence[Term], candidates: Sequence[Term]) -> list[Term]:
    """An interaction enters after its main effects."""
    return [
        term
        for term in candidates
        if term not in terms
        and all(part in terms for part in candidates if part != term and part.is_within(term))
    ]


def significance_table(
    title: str, heading: str, tests: Sequence[tuple[str, Significance]]
) -> Table:
    uses_f = any(test.denominator_df for _, test in tests)
    rows: list[list[Cell]] = [
        [name, t.statistic, t.df, *([t.denominator_df] if uses_f else []), p_value(t.p)]
        for name, t in tests
    ]
    statistic = ["F", "df", "residual df"] if uses_f else ["chi-squared", "df"]
    return Table(title, [heading, *statistic, "p"], rows, significance_notes(tests))


def significance_notes(tests: Sequence[tuple[str, Significance]]) -> list[str]:
    notes = [
        f"{name} adds nothing to the other terms, so it has no test."
        for name, t in tests
        if not t.df
    ]
    if replicates := max((test.replicates for _, test in tests), default=0):
        failed = sum(test.failed for _, test in tests)
        notes.append(
            f"Each p-value is simulated from the smaller model, with {replicates:,} replicates; "
            f"{failed or 'no'} refits failed{' and are not counted' if failed else ''}."
        )
    return notes


def kind_of_test(fit: Fit, tests: Iterable[Significance]) -> str:
    """For a methods section."""
    if any(test.replicates for test in tests):
        return "parametric bootstrap"
    return "F" if fit.family.has_sigma and not fit.random else "likelihood-ratio"
