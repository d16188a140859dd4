"""Does a predictor's effect differ between groups?

A few groups each get their own coefficients. Many groups, or single speakers, would need more of
those than their tokens can bear, and chi-squared would find differences that are not there. So they
are taken as a sample, and the test is of the variance of the effect among them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import scipy

from varbrul_tree.base import Progress, Table, UserError, listed, part, run_jobs
from varbrul_tree.data import CLASSIC, GROUPED
from varbrul_tree.evaluation.group_tokens import ComparedGroups
from varbrul_tree.regression import (
    Cells,
    Regression,
    Significance,
    Strata,
    Term,
    Tester,
    grouped_method,
    significance_table,
)

MOST_WITH_OWN_COEFFICIENTS = 12

Tests = tuple[tuple[str, Significance], ...]


@dataclass(frozen=True)
class Differences:
    by: str
    tests: dict[str, Significance]
    """By predictor."""
    invariant: Sequence[str] = field(default=(), kw_only=True)
    """The groups that take no part."""

    def named(self) -> Tests:
        return tuple((f"{name}:{self.by}", test) for name, test in self.tests.items())

    def table(self) -> Table:
        title = f"Does each effect differ by {self.by}?"
        table = significance_table(title, "interaction", self.named())
        return replace(table, notes=[*self._left_out(), *table.notes])

    def _left_out(self) -> list[str]:
        if not self.invariant:
            return []
        return [
            f"The tests of differences leave out {listed(self.invariant)}, since no effect can "
            "show where there is only one variant."
        ]

    def warnings(self) -> list[str]:
        return list(self.table().notes)

    def methods(self) -> list[str]:
        return [
            f"Differences were tested by adding each predictor's interaction with {self.by}, one "
            "at a time, to a model of all the groups.",
            *self._left_out(),
            *grouped_method(self.tests.values()),
        ]


@dataclass(frozen=True)
class Variances(Differences):
    untested: dict[str, list[str]]
    """For each reason, the predictors."""
    beyond: str | None
    """The column of speakers, if their own differences within a group were allowed for."""

    def table(self) -> Table:
        how = f"Each test is of the variance of the effect among the levels of {self.by}."
        return replace(super().table(), notes=[how, *self.warnings()])

    def warnings(self) -> list[str]:
        return [f"No test for {listed(names)}: {why}" for why, names in self.untested.items()]

    def methods(self) -> list[str]:
        beyond = f" Both models let that effect vary by {self.beyond}." if self.beyond else ""
        return [
            f"Differences were tested in a model of all the tokens with a random intercept for "
            f"{self.by}, by letting one predictor's effect at a time vary at random by {self.by}: "
            "a factor by an intercept for each of its levels, and a number by a slope."
            f"{beyond} Since a variance cannot be negative, the drop in deviance was referred to a "
            "mixture of chi-squared distributions (Self and Liang 1987)."
        ]


def differences_between(
    groups: ComparedGroups, recipe: Regression, progress: Progress
) -> Differences:
    are_speakers = groups.single and recipe.inference == GROUPED
    if are_speakers or len(groups.names) > MOST_WITH_OWN_COEFFICIENTS:
        return _variances(groups, recipe.inference, progress)
    # R's test counts such a group's coefficients among its df, and so misses differences.
    invariant = groups.invariant() if recipe.inference == GROUPED else []
    tester = recipe.tester(groups.pooled_without(invariant))
    terms = tester.cells.terms(groups.pooled.variables.terms)
    names = groups.variables.predictors
    tests = {
        name: tester.adding(
            terms, tester.cells.term(name, groups.by), part(progress, i, len(names))
        )
        for i, name in enumerate(names)
    }
    return Differences(groups.by, tests, invariant=invariant)


def _variances(groups: ComparedGroups, inference: str, progress: Progress) -> Variances:
    variables = replace(groups.variables, random=[*groups.variables.random, groups.by])
    cells = Cells.of(groups.pooled.using(variables))
    # A grouped tester lets effects vary by speaker. If those are the groups, that is the question.
    speaker = Strata(cells).speaker.group
    is_beyond = inference == GROUPED and not groups.single and speaker != groups.by
    tester = Tester(cells, GROUPED if is_beyond else CLASSIC)
    names = variables.predictors
    work = partial(_variance_test, tester, cells.terms(variables.terms))
    tests = {}
    untested: dict[str, list[str]] = {}
    for name, found in zip(names, run_jobs(work, names, len(names), progress), strict=True):
        if isinstance(found, str):
            untested.setdefault(found, []).append(name)
        else:
            tests[name] = found
    return Variances(groups.by, tests, untested, speaker if is_beyond else None)


def _variance_test(tester: Tester, terms: list[Term], name: str) -> Significance | str:
    """Or why there is none. The groups are the last grouping factor."""
    term = tester.cells.term(name)
    block = tester.cells.blocks[-1]
    strata = Strata(replace(tester.cells, blocks=(block,)))
    if not strata.within(term, block.group).order:
        return f"there is too little variation within each {block.group}."
    if not (variation := strata.variation(term)):
        return f"each {block.group} has too few tokens per level."
    try:
        smaller = tester.for_test_of(term, terms)
        larger = smaller.varied([variation])
    except UserError as error:
        return f"no model could be fitted. {error}"
    drop = max(smaller.fit.deviance - larger.fit.deviance, 0.0)
    variances = larger.fit.parameters - smaller.fit.parameters
    # Without any differences, each variance is estimated as 0 half of the time.
    positive = np.arange(1, variances + 1)
    p = scipy.stats.binom.pmf(positive, variances, 0.5) @ scipy.special.chdtrc(positive, drop)
    return Significance(drop, variances, float(p) if drop > 1e-3 else 1.0)
