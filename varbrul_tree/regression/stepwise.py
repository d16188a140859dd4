"""Step-up, step-down, and both."""

from dataclasses import dataclass, replace

import pandas as pd

from varbrul_tree.base import (
    Choice,
    Progress,
    Table,
    cell_text,
    p_phrase,
    parameter,
    part,
    public,
    sentences,
    shared,
    silent,
)
from varbrul_tree.data import INFERENCE, Sample, Tokens, Variables
from varbrul_tree.models import LEVEL, THRESHOLD, Model
from varbrul_tree.regression.assumption import assumption_tables
from varbrul_tree.regression.kinds import digest_of, layout_of, tested_assumptions
from varbrul_tree.regression.model import RegressionModel
from varbrul_tree.regression.recipes import RegressionRecipe
from varbrul_tree.regression.runs import NAMES, Attempt, Run, Stage
from varbrul_tree.regression.significance import (
    Significance,
    addable,
    droppable,
    significance_notes,
)
from varbrul_tree.regression.terms import Term, formula
from varbrul_tree.regression.tester import Tester
from varbrul_tree.results import STANDARD, Display, Summary

AGREE = "Step-up and step-down agree."
DISAGREE = "Step-up and step-down disagree. The step-down model is kept."


@dataclass(frozen=True, eq=False)
class StepwiseModel(RegressionModel, tag="stepwise_model"):
    runs: tuple[Run, ...] = ()
    full: RegressionModel | None = None
    """The model with all terms, from which a journal table takes those that were left out."""

    def decisive_tests(self) -> dict[Term, Significance]:
        """Each term has the test on which the kept run decided, also if that left it out."""
        return {a.term: a.test for stage in self.runs[-1].stages for a in stage.attempts if a.test}

    def tested_beside(self, term: Term) -> list[Term]:
        if not self.runs[-1].adding:
            return super().tested_beside(term)
        added = [each for each, _ in self.tests]
        return added[: added.index(term)]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        layout = self.layout(display)
        tables = [Table(layout.heading(), notes=self.sample.account())]
        for run in self.runs:
            tables += self._history(run, display)
        first = self.runs[0]
        last = self.runs[-1]
        verdict = []
        if self._runs_disagree:
            verdict = [DISAGREE]
            tables += [
                Table(f"BEST STEP-UP MODEL: {first.line()}"),
                *self._shown(first.best, display),
            ]
        elif first is not last:
            verdict = [AGREE]
        notes = significance_notes([(term.name, test) for term, test in self.tests])
        lines = [f"Best {run.name} model: {run.line()}" for run in self.runs]
        return [
            *tables,
            Table(f"BEST MODEL: {formula(self.fit.terms)}"),
            *layout.tables(dict(self.tests)),
            *assumption_tables(self.assumptions),
            sentences(*notes, *lines, *verdict),
        ]

    def summary(self, display: Display = STANDARD) -> Summary:
        last = self.runs[-1]
        steps = [line for run in self.runs for line in run.steps()]
        warnings = []
        if self._runs_disagree:
            warnings.append(f"{DISAGREE} Step-up chose {formula(self.runs[0].best.fit.terms)}.")
        elif self.runs[1:]:
            steps.append(AGREE)
        # An automatic threshold differs from step to step, and a kept term has passed its own.
        threshold = max((stage.threshold for stage in last.stages), default=LEVEL.default)
        summary = digest_of(
            self.layout(display), self.decisive_tests(), threshold, self.assumptions
        ).summary(steps, warnings)
        if not steps:  # there was no predictor to try
            return summary
        opening, table = summary.brief
        in_a_line = [f"Best {run.name} model: {formula(run.best.fit.terms)}" for run in self.runs]
        return replace(summary, briefest=[replace(opening, notes=in_a_line), table])

    @property
    def _runs_disagree(self) -> bool:
        return set(self.runs[0].best.fit.terms) != set(self.runs[-1].best.fit.terms)

    def _shown(self, attempt: Attempt, display: Display) -> list[Table]:
        if attempt.statistics is None:
            return []
        return layout_of(attempt.fit, attempt.statistics, self.sample, display).tables({})

    def _history(self, run: Run, display: Display) -> list[Table]:
        def tried(opening: str, attempt: Attempt) -> list[Table]:
            if display.silent:
                return [sentences(f"{opening} ...")]
            fit = attempt.fit
            test = attempt.test
            figures = f"deviance {cell_text(fit.deviance, display.decimals)}, df {fit.parameters}"
            if test:
                figures += f", {p_phrase(test.p)}" if test.exists else ", no test"
            if not fit.converged:
                figures += " (failed to converge)"
            line = sentences(f"{opening}: {figures}")
            return [line, *(self._shown(attempt, display) if display.intermediate else [])]

        way, verb = ("with", "Add") if run.adding else ("without", "Drop")
        tables = [Table("STEPPING UP" if run.adding else "STEPPING DOWN")]
        tables += tried(f"Starting with {formula(run.start.fit.terms)}", run.start)
        for number, stage in enumerate(run.stages, 1):
            for attempt in stage.attempts:
                tables += tried(f"Step {number}, trying {way} {attempt.term.name}", attempt)
            if not display.silent:
                choice = stage.chosen.term.name if stage.chosen else "nothing"
                tables.append(sentences(f"{verb} {choice} (threshold {stage.threshold:.3g})."))
        if display.silent or not display.intermediate:
            return [Table(tables[0].title, notes=[note for t in tables for note in t.notes])]
        return tables


@dataclass(frozen=True, kw_only=True)
class Stepwise(RegressionRecipe, tag="stepwise"):
    direction: str = parameter(
        "both",
        Choice(
            "Add terms, drop them, or do both. If the two disagree, the step-down model is kept.",
            options=NAMES,
        ),
    )
    threshold: float | None = shared(THRESHOLD)

    def name(self, sample: Sample) -> str:
        return NAMES[self.direction]

    def describe(self) -> str:
        threshold = self.threshold or "0.05 divided by the number of comparisons at each step"
        return (
            f"{NAMES[self.direction]} regression with a threshold of {threshold}{self.conditions()}"
        )

    def fit(self, tokens: Tokens, progress: Progress = silent) -> StepwiseModel:
        tester = self.tester(tokens)
        terms = tester.cells.terms(tokens.variables.terms)
        ways = [True, False] if self.direction == "both" else [self.direction == "up"]
        opening, *running, closing, checking = (
            part(progress, i, len(ways) + 3) for i in range(len(ways) + 3)
        )
        # First, so that a model that is too large is refused at once.
        full = RegressionModel(self, tokens.sample, *self.final(tester, terms, opening))
        runs = tuple(
            self._run(tester, terms, adding, own).described(tester.cells)
            for adding, own in zip(ways, running, strict=True)
        )
        best = [term for term in terms if term in runs[-1].best.fit.terms]
        fitted = (full.fit, full.statistics) if best == terms else self.final(tester, best, closing)
        return StepwiseModel(
            self,
            tokens.sample,
            *fitted,
            runs[-1].tests,
            runs,
            full,
            assumptions=tested_assumptions(tester, best, checking),
        )

    def predictor(self, tokens: Tokens) -> Model:
        """Of two runs the step-down model is kept, so this needs no step-up."""
        tester = self.tester(tokens)
        terms = tester.cells.terms(tokens.variables.terms)
        best = self._run(tester, terms, self.direction == "up", silent).best.fit
        return self.bare(tokens, tester.cells, [term for term in terms if term in best.terms])

    def _run(self, tester: Tester, every: list[Term], adding: bool, progress: Progress) -> Run:
        terms = [] if adding else every
        start = Attempt(tester.fit(terms))
        stages = []
        done = 0
        most = len(every) * (len(every) + 1) // 2
        while candidates := addable(terms, every) if adding else droppable(terms):
            tests = {}
            attempts = {}
            for term in candidates:
                without = [other for other in terms if other != term]
                tests[term] = tester.adding(without, term, part(progress, done, most))
                fit = tester.fit([*terms, term] if adding else without)
                attempts[term] = Attempt(fit, None, term, tests[term])
                done += 1
            threshold = self.threshold or 0.05 / len(candidates)
            ranked = sorted(candidates, key=lambda term: tests[term].strength)
            pick = ranked[0 if adding else -1]
            p = tests[pick].strength[0]
            goes_on = p < threshold if adding else p > threshold
            stages.append(Stage(tuple(attempts.values()), threshold, pick if goes_on else None))
            if not goes_on:
                break
            terms = [*terms, pick] if adding else [term for term in terms if term != pick]
        progress(1.0)
        return Run(adding, start, tuple(stages))


@public(Stepwise)
def stepwise(
    data: pd.DataFrame,
    variables: Variables,
    *,
    direction: str = Stepwise.direction,
    threshold: float | None = Stepwise.threshold,
    reml: bool = Stepwise.reml,
    replicates: int = Stepwise.replicates,
    seed: int = Stepwise.seed,
    inference: str = INFERENCE.default,
    progress: Progress = silent,
) -> StepwiseModel:
    """Choose predictors step by step, as Goldvarb and Rbrul do. Random effects always stay.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "emphasis", "word"])
        >>> vt.stepwise(vt.example("department_store"), variables, direction="up")
    """
    recipe = Stepwise(
        inference=inference,
        direction=direction,
        threshold=threshold,
        reml=reml,
        replicates=replicates,
        seed=seed,
    )
    return recipe.fit(recipe.select(data, variables), progress)
