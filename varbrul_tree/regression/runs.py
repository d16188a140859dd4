"""The record of a stepwise run: the models that it tried, stage by stage."""

from dataclasses import dataclass, replace

from varbrul_tree.base import Stored, p_phrase
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.model import Tests, summary_line
from varbrul_tree.regression.significance import Significance
from varbrul_tree.regression.statistics import Statistics
from varbrul_tree.regression.terms import INTERCEPT, Term

NAMES = {"up": "step-up", "down": "step-down", "both": "step-up/step-down"}


@dataclass(frozen=True, eq=False)
class Attempt(Stored, tag="stepwise_attempt"):
    """A model that a run tried. The first of a run has no term and no test."""

    fit: Fit
    statistics: Statistics | None = None
    """None in a run that only serves prediction."""
    term: Term = INTERCEPT
    test: Significance | None = None


@dataclass(frozen=True, eq=False)
class Stage(Stored, tag="stepwise_stage"):
    attempts: tuple[Attempt, ...]
    threshold: float
    picked: Term | None
    """What was added or dropped, if anything."""

    @property
    def chosen(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.term == self.picked), None)


@dataclass(frozen=True, eq=False)
class Run(Stored, tag="stepwise_run"):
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

    @property
    def name(self) -> str:
        return NAMES["up" if self.adding else "down"]

    def steps(self) -> list[str]:
        """A line for each."""
        lines = []
        for number, stage in enumerate(self.stages, 1):
            chosen = stage.chosen
            what = "nothing more" if number > 1 else "nothing"
            if chosen and chosen.test:
                p = p_phrase(chosen.test.p) if chosen.test.exists else "no test"
                what = f"{chosen.term.name} ({p})"
            lines.append(
                f"{self.name.capitalize()} {number}: {'add' if self.adding else 'drop'} {what}"
            )
        return lines

    def line(self) -> str:
        line = summary_line(self.tests, "A" if self.adding else "D")
        held = [term for term in self.best.fit.terms if term not in dict(self.tests)]
        return " + ".join([*(term.name for term in held), line])

    def described(self, cells: Cells) -> "Run":
        """With the statistics of every model that it tried."""

        def described(attempt: Attempt) -> Attempt:
            return replace(attempt, statistics=Statistics.of(attempt.fit, cells))

        stages = [replace(s, attempts=tuple(map(described, s.attempts))) for s in self.stages]
        return Run(self.adding, described(self.start), tuple(stages))
