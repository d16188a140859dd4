"""An ordinal model gives a predictor one effect at every cut. This tests that."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.base import Floats, UserError, p_phrase
from varbrul_tree.models import LEVEL
from varbrul_tree.regression.assumption import Assumption
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.cumulative import PerCut
from varbrul_tree.regression.family import Family
from varbrul_tree.regression.random_effects import Grouping
from varbrul_tree.regression.significance import Significance, likelihood_ratio
from varbrul_tree.regression.strata import Variation, VaryingEffect
from varbrul_tree.regression.terms import Term
from varbrul_tree.regression.tester import OnCells, Tester, grouped_test, no_test


@dataclass(frozen=True)
class ProportionalOdds(Assumption, tag="proportional_odds"):
    term: Term
    test: Significance | None
    """None if a level lacks a variant."""
    threshold: float
    """For a warning: 0.05, shared among the predictors."""

    title = "Proportional odds: does an effect differ from cut to cut?"

    def tests(self) -> list[tuple[str, Significance]]:
        return [(self.term.name, self.test)] if self.test else []

    def methods(self) -> list[str]:
        return [
            "Proportional odds were tested for each predictor, against a model in which its effect "
            "differed from cut to cut."
        ]

    def warnings(self) -> list[str]:
        name = self.term.name
        if self.test is None:
            return [
                f"Proportional odds cannot be tested for {name}, since a level lacks a variant."
            ]
        if not self.reveals():
            return []
        return [
            f"The effect of {name} differs from cut to cut ({p_phrase(self.test.p)}). One number "
            "hides that; a multinomial model, with the variants unordered, shows it."
        ]

    def reveals(self) -> str | None:
        return self.term.name if self.test and self.test.p < self.threshold else None


@dataclass(frozen=True)
class _VaryingSpread(VaryingEffect):
    """How speakers differ in their use of the scale: some keep to its middle."""

    def coding(self, family: Family) -> Floats:
        return np.linspace(-1, 1, family.equations)[:, None]


def proportional_odds(tester: Tester, terms: Sequence[Term]) -> list[ProportionalOdds]:
    alone = [term for term in terms if term.order == 1]
    found = []
    for term in alone if tester.cells.family.equations > 1 else ():
        with suppress(UserError):  # a model that is too large for more terms
            test = _test(tester, terms, term) if _has_all_variants(tester.cells, term) else None
            found.append(ProportionalOdds(term, test, LEVEL.default / len(alone)))
    return found


def _has_all_variants(cells: Cells, term: Term) -> bool:
    """Without a variant between them, nothing would keep a level's thresholds in order."""
    count, total = cells.totals(term.factors, cells.response.count, cells.response.total)
    return bool(total[1:-1, count > 0].all())


def _test(tester: Tester, terms: Sequence[Term], term: Term) -> Significance:
    cells = tester.cells
    by_cut = Term((*term.bases, PerCut(term.bases[0].column)))
    smaller, larger = (OnCells(cells, tester.fit(each)) for each in (terms, [*terms, by_cut]))
    classic = likelihood_ratio(smaller.fit, larger.fit)
    if not (tester.strata and classic.df):
        return classic
    stratum = tester.strata.of(term, terms)
    if not stratum.is_testable:
        return no_test(classic, stratum)
    speaker = tester.strata.speaker.grouping
    own = Grouping(speaker.column, "spread", speaker.levels)
    spreads = [Variation(_VaryingSpread(own), cells.values[speaker], np.ones((1, len(cells))), 0)]
    if variation := tester.strata.variation(term):
        block = variation.block
        spreads.append(
            replace(variation, block=_VaryingSpread(block.grouping, columns=block.width))
        )
    return grouped_test(classic, stratum, smaller.varied(spreads), larger.varied(spreads))
