"""Step-up, step-down, and both."""

from dataclasses import dataclass, replace
from typing import Any, cast

import pandas as pd

from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.data.variables import Term, Variables, term_name
from varbrul_tree.errors import require, require_threshold
from varbrul_tree.progress import Progress, part, silent
from varbrul_tree.regression.display import Layout, formula
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.likelihood_ratio import (
    Significance,
    Tester,
    addable,
    droppable,
    significance_notes,
)
from varbrul_tree.regression.model import RegressionModel, RegressionRecipe, Tests, summary_line
from varbrul_tree.regression.summary import Summary
from varbrul_tree.result import STANDARD, Display
from varbrul_tree.stored import Stored
from varbrul_tree.table import Table, cell_text, p_phrase, sentences

NAMES = {"up": "step-up", "down": "step-down", "both": "step-up/step-down"}


@dataclass(frozen=True, eq=False)
class Attempt(Stored):
    """A model that a run tried. The first of a run has no term and no test."""

    fit: Fit
    summary: Summary | None
    term: Term = ()
    test: Significance | None = None


@dataclass(frozen=True, eq=False)
class Stage(Stored):
    attempts: tuple[Attempt, ...]
    threshold: float
    chosen: Attempt | None


@dataclass(frozen=True, eq=False)
class Run(Stored):
    adding: bool
    start: Attempt
    stages: tuple[Stage, ...]

    @property
    def best(self) -> Attempt:
        return next((stage.chosen for stage in self.stages[::-1] if stage.chosen), self.start)

    @property
    def tests(self) -> Tests:
        """Each kept term's test: when it was added, or in the last attempt to drop it."""
        if self.adding:
            attempts = [stage.chosen for stage in self.stages if stage.chosen]
        else:
            attempts = [a for s in self.stages[-1:] if not s.chosen for a in s.attempts]
        return tuple((attempt.term, attempt.test) for attempt in attempts if attempt.test)

    def line(self) -> str:
        line = summary_line(self.tests, "A" if self.adding else "D")
        held = [term for term in self.best.fit.terms if term not in dict(self.tests)]
        return " + ".join([*map(term_name, held), line])


@dataclass(frozen=True, eq=False, repr=False)
class StepwiseModel(RegressionModel):
    runs: tuple[Run, ...] = ()
    full: RegressionModel | None = None
    """The model with all terms, from which a journal table takes those that were left out."""

    def tables(self, display: Display = STANDARD) -> list[Table]:
        layout = self.layout(display)
        tables = [Table(layout.heading(), notes=self.sample.account())]
        for run in self.runs:
            tables += self._history(run, display)
        first, last = self.runs[0], self.runs[-1]
        verdict = []
        if set(first.best.fit.terms) != set(last.best.fit.terms):
            verdict = ["Step-up and step-down disagree. The step-down model is kept."]
            tables += [
                Table(f"BEST STEP-UP MODEL: {first.line()}"),
                *self._shown(first.best, display),
            ]
        elif first is not last:
            verdict = ["Step-up and step-down agree."]
        notes = significance_notes([(term_name(term), test) for term, test in self.tests])
        lines = [
            f"Best {'step-up' if run.adding else 'step-down'} model: {run.line()}"
            for run in self.runs
        ]
        return [
            *tables,
            Table(f"BEST MODEL: {formula(self.fit.terms)}"),
            *layout.tables(dict(self.tests)),
            sentences(*notes, *lines, *verdict),
        ]

    def _shown(self, attempt: Attempt, display: Display) -> list[Table]:
        if attempt.summary is None:
            return []
        return Layout(attempt.fit, attempt.summary, self.sample, display).tables({})

    def _history(self, run: Run, display: Display) -> list[Table]:
        def tried(opening: str, attempt: Attempt) -> list[Table]:
            if display.silent:
                return [sentences(f"{opening} ...")]
            fit, test = attempt.fit, attempt.test
            figures = f"deviance {cell_text(fit.deviance, display.decimals)}, df {fit.parameters}"
            if test:
                figures += f", {p_phrase(test.p)}" if test.df else ", no test"
            if not fit.converged:
                figures += " (failed to converge)"
            line = sentences(f"{opening}: {figures}")
            return [line, *(self._shown(attempt, display) if display.intermediate else [])]

        way, verb = ("with", "Add") if run.adding else ("without", "Drop")
        tables = [Table("STEPPING UP" if run.adding else "STEPPING DOWN")]
        tables += tried(f"Starting with {formula(run.start.fit.terms)}", run.start)
        for number, stage in enumerate(run.stages, 1):
            for attempt in stage.attempts:
                tables += tried(f"Step {number}, trying {way} {term_name(attempt.term)}", attempt)
            if not display.silent:
                choice = term_name(stage.chosen.term) if stage.chosen else "nothing"
                tables.append(sentences(f"{verb} {choice} (threshold {stage.threshold:.3g})."))
        if display.silent or not display.intermediate:
            return [Table(tables[0].title, notes=[note for t in tables for note in t.notes])]
        return tables


@dataclass(frozen=True, kw_only=True)
class Stepwise(RegressionRecipe):
    direction: str = "both"
    """"up", "down" or "both"."""
    threshold: float | None = 0.05
    """None is automatic: 0.05 divided by the number of comparisons at each step."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.direction in NAMES, 'The direction must be "up", "down" or "both".')
        require_threshold(self.threshold)

    def name(self, sample: Sample) -> str:
        return NAMES[self.direction]

    def describe(self) -> str:
        threshold = self.threshold or "0.05 divided by the number of comparisons at each step"
        return (
            f"{NAMES[self.direction]} regression with a threshold of {threshold}{self.conditions()}"
        )

    def for_prediction(self) -> "Stepwise":
        return replace(self, errors=False)

    def fit(self, tokens: Tokens, progress: Progress = silent) -> StepwiseModel:
        tester, terms = self.tester(tokens), tokens.variables.terms
        # Of two runs the step-down model is kept, so prediction needs no step-up.
        both = [True, False] if self.errors else [False]
        ways = both if self.direction == "both" else [self.direction == "up"]
        full = None
        if self.errors:  # first, so that a model that is too large is refused at once
            full = RegressionModel(self, tokens.sample, *self.final(tester, terms))
        runs = tuple(
            self._run(tester, terms, adding, part(progress, i, len(ways)))
            for i, adding in enumerate(ways)
        )
        best = [term for term in terms if term in runs[-1].best.fit.terms]
        if full and len(best) == len(terms):
            fitted = full.fit, full.summary
        else:
            fitted = self.final(tester, best)
        return StepwiseModel(self, tokens.sample, *fitted, runs[-1].tests, runs, full)

    def _run(
        self, tester: Tester, every: tuple[Term, ...], adding: bool, progress: Progress
    ) -> Run:
        def attempt(
            terms: list[Term], term: Term = (), test: Significance | None = None
        ) -> Attempt:
            fit = tester.fit(terms)
            return Attempt(fit, Summary.of(fit, tester.cells) if self.errors else None, term, test)

        terms = [] if adding else list(every)
        start, stages = attempt(terms), []
        done, most = 0, len(every) * (len(every) + 1) // 2
        while candidates := addable(terms, every) if adding else droppable(terms):
            tests, attempts = {}, {}
            for term in candidates:
                without = [other for other in terms if other != term]
                tests[term] = tester.adding(without, term, part(progress, done, most))
                attempts[term] = attempt([*terms, term] if adding else without, term, tests[term])
                done += 1
            threshold = self.threshold or 0.05 / len(candidates)
            ranked = sorted(candidates, key=lambda term: tests[term].strength)
            pick = ranked[0 if adding else -1]
            p = tests[pick].strength[0]
            goes_on = p < threshold if adding else p > threshold
            stages.append(
                Stage(tuple(attempts.values()), threshold, attempts[pick] if goes_on else None)
            )
            if not goes_on:
                break
            terms = [*terms, pick] if adding else [term for term in terms if term != pick]
        progress(1.0)
        return Run(adding, start, tuple(stages))


def stepwise(
    data: pd.DataFrame, variables: Variables, *, progress: Progress = silent, **parameters: Any
) -> StepwiseModel:
    """Choose predictors step by step. The parameters are those of `Stepwise`."""
    return cast(StepwiseModel, Stepwise(**parameters).run(data, variables, progress))
