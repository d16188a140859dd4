"""What leaving out each speaker did to a model's conclusions, in tables and in words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from varbrul_tree.base import Cell, Table, counted, listed, p_phrase, p_value
from varbrul_tree.data import unit_noun
from varbrul_tree.regression.model import RegressionModel
from varbrul_tree.regression.stepwise import StepwiseModel
from varbrul_tree.results import NOT_ENOUGH, STANDARD, Display, Result, Summary, with_top_rows

FAR = 5
"""A speaker decides a test only by moving its p-value by this factor. One that is near the
threshold crosses it for any small loss of data, which says nothing about the person."""
MOST_NAMED = 3


@dataclass(frozen=True)
class TermInfluence:
    name: str
    p: float
    """With all speakers."""
    without: Mapping[str, float]
    """The p-value without each speaker; NaN if there is then no test."""
    reversing: Sequence[str]
    """The speakers without whom the effect goes the other way."""

    @property
    def tested(self) -> dict[str, float]:
        return {speaker: p for speaker, p in self.without.items() if not math.isnan(p)}

    @property
    def indispensable(self) -> list[str]:
        """The speakers without whom it has no test."""
        return [speaker for speaker, p in self.without.items() if math.isnan(p)]

    def crossing(self, threshold: float) -> list[str]:
        """The speakers without whom p lies on the other side of the threshold."""
        return [who for who, p in self.tested.items() if (p < threshold) != (self.p < threshold)]

    def decisive(self, threshold: float) -> list[str]:
        crossing = self.crossing(threshold)
        return [who for who in crossing if not self.p / FAR < self.without[who] < self.p * FAR]

    def row(self) -> list[Cell]:
        cells: list[Cell] = [self.name, p_value(self.p)]
        for end in (min, max):
            who = end(self.tested, key=self.without.__getitem__) if self.tested else None
            cells += [p_value(math.nan if who is None else self.without[who]), who]
        return cells


@dataclass(frozen=True, eq=False)
class SpeakerInfluence(Result):
    model: RegressionModel
    speaker: str
    """The column."""
    tokens: Mapping[str, int]
    """Of each speaker."""
    terms: Sequence[TermInfluence]
    threshold: float

    @property
    def _noun(self) -> str:
        return unit_noun(self.speaker)

    @property
    def failed(self) -> list[str]:
        """The speakers without whom the model could not be fitted."""
        return [who for who in self.tokens if who not in self.terms[0].without]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [replace(self._ranges(self.terms), notes=[*self._warnings(), *self._meaning()])]

    def details(self, display: Display = STANDARD) -> list[Table]:
        rows: list[list[Cell]] = [
            [who, tokens, *(p_value(term.without.get(who, math.nan)) for term in self.terms)]
            for who, tokens in self.tokens.items()
        ]
        headings = [self.speaker, "tokens", *(term.name for term in self.terms)]
        return [Table(f"Without each level of {self.speaker}: the p-values", headings, rows)]

    def summary(self, display: Display = STANDARD) -> Summary:
        # Where rows must be cut, those that matter stay.
        ranked = sorted(self.terms, key=lambda t: not (self._dependence(t) or self._hovers(t)))
        summary = Summary([self._ranges(ranked)], self._warnings(), self._meaning())
        return with_top_rows(summary, display)

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [
            f"To check for influential {self._noun}s, the model of "
            f"{self.model.sample.variables.counting()} was refitted without each of the "
            f"{len(self.tokens):,} levels of {self.speaker} in turn, and its terms were tested "
            f"again by {self.model.recipe.inference} inference at the level {self.threshold:.3g}."
        ]

    def _ranges(self, terms: Sequence[TermInfluence]) -> Table:
        title = (
            f"Leaving out each of {len(self.tokens):,} levels of {self.speaker}, for "
            f"{self.model.sample.variables.counting()}"
        )
        headings = ["term", "p", "lowest p", "lowest without", "highest p", "highest without"]
        return Table(title, headings, [term.row() for term in terms])

    def _warnings(self) -> list[str]:
        said = []
        if self.failed:
            said.append(f"The model could not be fitted without {self._any_of(self.failed)}.")
        if any(test.replicates for _, test in self.model.tests):
            said.append("These p-values are from the formula, while the model's were simulated.")
        if isinstance(self.model, StepwiseModel):
            said.append("Only the terms that were kept are tested; the steps are not repeated.")
        return said

    def _meaning(self) -> list[str]:
        tested = [term for term in self.terms if not math.isnan(term.p)]
        said = [sentence for term in tested if (sentence := self._dependence(term))]
        hovering = [term.name for term in tested if self._hovers(term)]
        if tested and not said:
            among = ", of those who could be left out" if self.failed else ""
            said.append(f"No conclusion rests on one {self._noun}{among}.")
        elif len(said) < len(tested) and not self.failed:
            said.append(f"No other conclusion rests on one {self._noun}.")
        if hovering:
            said.append(
                f"For {listed(hovering)}, p hovers around {self.threshold:.3g}: it crosses as "
                f"{self._noun}s are left out, though no one takes it far. Report that as "
                "borderline."
            )
        if untested := [term.name for term in self.terms if math.isnan(term.p)]:
            said.append(
                f"Even with all {self._noun}s there is no test of {listed(untested, last='or')}."
            )
        return said

    def _hovers(self, term: TermInfluence) -> bool:
        return bool(term.crossing(self.threshold)) and not self._dependence(term)

    def _dependence(self, term: TermInfluence) -> str:
        """The sentence for a conclusion that rests on one person; otherwise nothing."""
        decisive = term.decisive(self.threshold)
        then = ""
        if len(decisive) == 1:
            then = f" ({p_phrase(term.without[decisive[0]])})"
        is_significant = term.p < self.threshold
        if is_significant and term.reversing:
            who = self._any_of(term.reversing)
            return f"The effect of {term.name} goes the other way without {who}."
        if is_significant and decisive:
            return f"Without {self._any_of(decisive)}, there is {NOT_ENOUGH} for {term.name}{then}."
        if decisive:
            turned = ", and goes the other way" if set(decisive) <= set(term.reversing) else ""
            return (
                f"{term.name} becomes significant without {self._any_of(decisive)}{then}{turned}."
            )
        if term.indispensable:
            return f"Without {self._any_of(term.indispensable)}, {term.name} cannot be tested."
        return ""

    def _any_of(self, speakers: Sequence[str]) -> str:
        if len(speakers) > MOST_NAMED:
            return f"any one of {counted(len(speakers), self._noun)}"
        return listed(speakers, last="or")
