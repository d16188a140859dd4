"""Levels and interaction cells whose tokens all have the same outcome."""

from collections.abc import Sequence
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

    @property
    def place(self) -> str:
        pairs = zip(self.term.factors, self.codes, strict=True)
        return " with ".join(f"{factor.name} = {factor.levels[code]}" for factor, code in pairs)

    def describe(self, variants: Sequence[str] = ()) -> str:
        """An ordered response has `variants`, of which it takes the lowest or the highest."""
        among = " outside other knockouts" if self.secondary else ""
        share = f"{100 * self.always}% of"
        if variants:
            share = f"only {variants[-1 if self.always else 0]} in"
        rate = f"{share} {counted(self.tokens, 'token')}{among}"
        return f"{self.place or 'the rest'} ({rate})"


@dataclass(frozen=True)
class Absence(Knockout, tag="absence"):
    """A level that never has one of several variants. Its tokens still tell of the others."""

    variant: str

    def describe(self, variants: Sequence[str] = ()) -> str:
        return f"{self.place} (no {self.variant} in {counted(self.tokens, 'token')})"


def ruled_out(
    absences: Sequence[Absence], variants: Sequence[str], values: Values, rows: int
) -> Bools:
    """Variants by rows."""
    out = np.zeros((len(variants), rows), bool)
    for absence in absences:
        out[variants.index(absence.variant)] |= absence.covers(values, rows)
    return out
