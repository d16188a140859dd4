"""A regression on one screen, and what it means in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from varbrul_tree.base import Cell, Shown, Table, cell_text, counted, listed, p_text, precise
from varbrul_tree.data import FEW_TOKENS
from varbrul_tree.regression.assumption import Assumption
from varbrul_tree.regression.display import Layout
from varbrul_tree.regression.effects import PER_UNIT, Effects, input_probability, is_curve
from varbrul_tree.regression.significance import Significance, droppable, significance_notes
from varbrul_tree.regression.terms import Term
from varbrul_tree.results import NOT_ENOUGH, Summary

MOST_NAMED = 6
ROOM_FOR_LEVELS = 62
"""Characters, for a term's name and its levels on one line."""


def starred(test: Significance | None, threshold: float) -> Shown | None:
    if test is None:
        return None

    return Shown(test.p, p_text(test.p) + (" *" if test.p < threshold else ""))


def verdicts(
    significant: Sequence[str], others: Sequence[str], what: str = "an effect of"
) -> list[str]:
    said = []
    if len(significant) > MOST_NAMED:
        said.append(f"{len(significant)} terms are significant.")
    elif significant:
        said.append(f"{listed(significant)} {'are' if significant[1:] else 'is'} significant.")
    if others:
        said.append(f"There is {NOT_ENOUGH} for {what} {listed(others, 12, 'or')}.")
    return said


@dataclass(frozen=True)
class Digest:
    layout: Layout
    tests: Mapping[Term, Significance]
    """Those of terms that a stepwise run left out too."""
    threshold: float
    assumptions: Sequence[Assumption] = ()

    def summary(self, steps: Sequence[str] = (), warnings: Sequence[str] = ()) -> Summary:
        layout = self.layout
        title = f"{layout.heading()} ({counted(layout.fit.tokens, 'token')})"
        opening = Table(title, notes=steps)
        notes = significance_notes([(term.name, test) for term, test in self.tests.items()])
        cautions = [*warnings, *layout.sample.warnings(), *layout.cautions(), *notes]
        cautions += [said for each in self.assumptions for said in each.warnings()]
        by_term = self.by_term()
        marked = [term in self._significant() for term in layout.fit.terms]
        fewest = replace(by_term, rows=[*compress(by_term.rows, marked)] or by_term.rows, notes=())
        main, brief, briefest = (
            [opening, table] if steps else [replace(table, title=title)]
            for table in (self.by_level(), by_term, fewest)
        )
        return Summary(main, cautions, self.meaning(), brief, briefest)

    def p(self, term: Term) -> list[Cell]:
        test = self.tests.get(term)
        return [starred(test, self.threshold)] if self.tests else []

    def _has_weights(self) -> bool:
        return self.layout.fit.family.has_weights and self.layout.display.weights

    def by_level(self) -> Table:
        layout = self.layout
        rows: list[list[Cell]] = []
        for term, found in layout.effects().items():
            for nth, (level, effect, tokens, mean, *weight) in enumerate(
                layout.levels("", found, {}).rows
            ):
                shown = [
                    level,
                    effect,
                    tokens,
                    mean,
                    *([*weight, None][:1] if self._has_weights() else []),
                ]
                p = self.p(term)
                rows.append([None, *shown, *[None] * len(p)] if nth else [term.name, *shown, *p])
        family = layout.fit.family
        headings = ["predictor", "level", family.scale, "tokens", family.mean_name]
        headings += ["weight"] if self._has_weights() else []
        return Table("", [*headings, *(["p"] if self.tests else [])], rows, self.foot(), labels=2)

    def by_term(self) -> Table:
        effects = self.layout.effects()
        room = ROOM_FOR_LEVELS - max((len(term.name) for term in effects), default=0)
        rows = [
            [term.name, self._ranking(found, room), *self.p(term)]
            for term, found in effects.items()
        ]
        scale = "weights" if self._has_weights() else self.layout.fit.family.scale
        headings = ["predictor", f"{scale}, from the highest", *(["p"] if self.tests else [])]
        return Table("", headings, rows, self.foot())

    def _figures(self, found: Effects) -> list[str]:
        """Each level's weight or effect."""
        estimates = found.estimates.estimate
        if found.weights is None or not self._has_weights():
            return [cell_text(self.layout.number(value), 0) for value in estimates]
        each = zip(found.weights, estimates, strict=True)
        return ["knockout" if np.isinf(effect) else cell_text(weight, 2) for weight, effect in each]

    def _ranking(self, found: Effects, room: int) -> str:
        figures = self._figures(found)
        if found.labels == [PER_UNIT]:
            return f"{figures[0]} {'log-odds ' * self._has_weights()}per unit"
        if found.is_curve:
            return "a curve: 98 draws it"
        levels = [f"{found.labels[i]} {figures[i]}" for i in found.ranking()]
        kept = len(levels)
        line = ", ".join(levels)
        while len(line) > room and kept > 2:
            kept -= 1
            line = ", ".join([*levels[: kept - kept // 2], "...", *levels[-(kept // 2) :]])
        return line

    def foot(self) -> list[str]:
        fit = self.layout.fit
        decimals = self.layout.display.decimals
        figures = [f"AIC {fit.aic:.1f}"]
        if self._has_weights():
            rate = input_probability(fit, self.layout.statistics, self.layout.display)
            figures.append(f"input {cell_text(rate, decimals)}")
        for each in zip(*(part.random() for part in self.layout.parts().values()), strict=True):
            sds = sorted(float(effect.sds[0]) for effect in each)
            ends = dict.fromkeys(precise(sd, decimals).text for sd in (sds[0], sds[-1]))
            figures.append(f"{each[0].group} SD {' to '.join(ends)}")
        if any(test.p < self.threshold for test in self.tests.values()):
            figures.append(f"* p < {self.threshold:.3g}")
        return ["; ".join(figures)]

    def _tested(self) -> list[Term]:
        """The most significant first."""
        tested = (term for term, test in self.tests.items() if test.exists)
        return sorted(tested, key=lambda term: self.tests[term].strength)

    def _significant(self) -> list[Term]:
        kept = (term for term in self._tested() if term in self.layout.fit.terms)
        return [term for term in kept if self.tests[term].p < self.threshold]

    def meaning(self) -> list[str]:
        significant = self._significant()
        named = [term.name for term in significant]
        revealed = [
            name for each in self.assumptions if (name := each.reveals()) and name not in named
        ]
        others = [term.name for term in self._tested() if term.name not in (*named, *revealed)]
        said = verdicts(named, others)
        if significant and (direction := self.direction(significant[0])):
            said.insert(1, direction)
        terms = self.layout.fit.terms
        if self.tests and (inside := [t.name for t in terms if t not in droppable(terms)]):
            said.append(f"No test of {listed(inside, 4, 'or')} is made apart from the interaction.")
        if revealed:
            said.append(f"This model's form hides an effect of {listed(dict.fromkeys(revealed))}.")
        said += [words for each in self.assumptions for words in each.meaning()]
        return said

    def direction(self, term: Term) -> str:
        if term.order > 1:
            first, *rest = (basis.name for basis in term.bases)
            return f"The effect of {first} depends on {listed(rest)}."
        if is_curve(term):
            return ""
        found = self.layout.effects()[term]
        estimate = found.estimates.estimate
        variables = self.layout.sample.variables
        what = self.layout.tendency()
        if not term.is_categorical:
            if not np.isfinite(estimate[0]):
                return ""
            return f"As {term.name} goes up, {what} {'rises' if estimate[0] > 0 else 'falls'}."
        known = [i for i in found.ranking() if not np.isnan(estimate[i])]
        common = [i for i in known if found.tokens[i] >= FEW_TOKENS]
        ranked = common if common[1:] else known
        if not ranked[1:]:
            return ""
        scope = f"Of {term.name}'s common levels" if ranked != known else f"In {term.name}"
        highest = found.labels[ranked[0]]
        lowest = found.labels[ranked[-1]]
        if variables.application:
            return f"{scope}, {highest} favours {what} most, and {lowest} least."
        return f"{scope}, {what} is highest for {highest}, and lowest for {lowest}."
