"""Levels and interaction cells whose tokens all have the same outcome."""

from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Bools, Stored, counted
from varbrul_tree.regression.terms import Term, Values


@dataclass(frozen=True)
class Knockout(Stored, tag="knockout"):
    term: Term
    codes: tuple[int, ...]
    always: bool
    """Whether it always has the application value, or never."""
    tokens: int
    secondary: bool
    """It has one outcome only once the tokens of earlier knockouts are set aside."""

    @property
    def limit(self) -> float:
        return np.inf if self.always else -np.inf

    def covers(self, values: Values, rows: int) -> Bools:
        covered = np.ones(rows, bool)
        for factor, code in zip(self.term.factors, self.codes, strict=True):
            covered &= values[factor.key] == code
        return covered

    def describe(self) -> str:
        place = zip(self.term.factors, self.codes, strict=True)
        where = " with ".join(f"{factor.name} = {factor.levels[code]}" for factor, code in place)
        among = " outside other knockouts" if self.secondary else ""
        rate = f"{100 * self.always}% of {counted(self.tokens, 'token')}{among}"
        return f"{where or 'the rest'} ({rate})"
