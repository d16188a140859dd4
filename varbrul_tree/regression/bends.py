"""Whether the effect of each continuous predictor is straight. A line can hide all of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Floats, UserError, p_phrase
from varbrul_tree.data import CURVE_DF
from varbrul_tree.models import LEVEL
from varbrul_tree.regression.assumption import Assumption
from varbrul_tree.regression.significance import Significance, likelihood_ratio
from varbrul_tree.regression.spline import Spline
from varbrul_tree.regression.terms import Linear, Term
from varbrul_tree.regression.tester import Tester
from varbrul_tree.results import NOT_ENOUGH

CLEARLY = 0.01
"""A curve that nobody asked for is spoken of only below this p-value."""


@dataclass(frozen=True)
class Bend(Assumption, tag="bend"):
    curve: Spline
    test: Significance
    """Of the curve against the straight line."""
    whole: Significance | None = None
    """Of the curve against no effect, if the model has only the line."""

    title = "Curves"

    def tests(self) -> list[tuple[str, Significance]]:
        named = {"curve against line": self.test, "the whole curve": self.whole}
        return [(f"{self.curve.column}: {name}", test) for name, test in named.items() if test]

    def methods(self) -> list[str]:
        if not self.whole:
            return []
        return [
            "Each straight effect was tested against a natural cubic spline, at the level "
            f"{CLEARLY}."
        ]

    def warnings(self) -> list[str]:
        if not self.whole:
            return []
        return [
            f"The effect of {self.curve.column} is not straight: a curve fits clearly better "
            f"({p_phrase(self.test.p)}). The whole curve has {p_phrase(self.whole.p)}; report it, "
            "not the line."
        ]

    def meaning(self) -> list[str]:
        name = self.curve.column
        if self.whole or not self.test.exists:
            return []
        if self.test.p < LEVEL.default:
            return [f"The curve of {name} fits better than a line ({p_phrase(self.test.p)})."]
        return [f"There is {NOT_ENOUGH} that the effect of {name} bends ({p_phrase(self.test.p)})."]

    def reveals(self) -> str | None:
        return self.curve.column if self.whole else None


def curve_df(values: Floats) -> int:
    """For a curve that nobody asked for; 0 if there are too few values."""
    distinct = len(np.unique(values))
    return min(CURVE_DF, distinct - 1) if distinct > 2 else 0


def find_bends(tester: Tester, terms: Sequence[Term]) -> tuple[Bend, ...]:
    """Of the curves among these terms; and of any other number, if its curve is clearly better."""
    found = []
    for basis in tester.cells.bases.values():
        with suppress(UserError):  # a model that is too large for one more term
            if isinstance(basis, Spline) and Term((basis,)) in terms:
                found.append(Bend(basis, _against_line(tester, terms, basis)))
            elif isinstance(basis, Linear) and (bend := _missed(tester, terms, basis)):
                found.append(bend)
    return tuple(found)


def _against_line(tester: Tester, terms: Sequence[Term], curve: Spline) -> Significance:
    line = Linear(curve.column)
    straight = [Term(tuple(line if b == curve else b for b in term.bases)) for term in terms]
    curved = sorted((term for term in terms if curve in term.bases), key=lambda term: -term.order)
    return tester.by_formula(straight, *curved)


def _missed(tester: Tester, terms: Sequence[Term], line: Linear) -> Bend | None:
    cells = tester.cells
    values = np.repeat(cells.values[line.key], cells.response.count.astype(np.intp))
    if not (df := curve_df(values)):
        return None
    curve = Spline.of(line.column, values, df)
    straight = list(dict.fromkeys([*terms, Term((line,))]))
    # The classic test is the quicker and the more eager, so most predictors need no other.
    classic = likelihood_ratio(tester.fit(straight), tester.fit([*straight, Term((curve,))]))
    if not classic.p < LEVEL.default:
        return None
    test = tester.by_formula(straight, Term((curve,)))
    if not test.p < CLEARLY:
        return None
    without = [term for term in terms if term != Term((line,))]
    return Bend(curve, test, tester.by_formula(without, Term((curve,))))
