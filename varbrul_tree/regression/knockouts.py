"""Levels and interaction cells whose tokens all have the same outcome."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varbrul_tree.arrays import Bools, sum_by
from varbrul_tree.data.variables import Term
from varbrul_tree.regression.cells import Cells, Levels, Values
from varbrul_tree.stored import Stored
from varbrul_tree.words import counted


@dataclass(frozen=True)
class Knockout(Stored):
    term: Term
    codes: tuple[int, ...]
    always: bool
    """Whether it always has the application value, or never."""
    tokens: int
    secondary: bool
    """It has one outcome only once the tokens of earlier knockouts are set aside."""

    def covers(self, values: Values, rows: int) -> Bools:
        covered = np.ones(rows, bool)
        for name, code in zip(self.term, self.codes, strict=True):
            covered &= values[name] == code
        return covered

    def describe(self, levels: Levels) -> str:
        place = zip(self.term, self.codes, strict=True)
        where = " with ".join(f"{name} = {levels[name][code]}" for name, code in place)
        among = " outside other knockouts" if self.secondary else ""
        rate = f"{100 * self.always}% of {counted(self.tokens, 'token')}{among}"
        return f"{where or 'the rest'} ({rate})"


def find_knockouts(
    cells: Cells, terms: Sequence[Term], also_bounded: bool = False
) -> tuple[tuple[Knockout, ...], Bools]:
    """The knockouts, in the order in which they decide a token, and the cells that are left.

    Tokens to which a group does not apply hold its levels to the intercept, so that a level with
    one outcome can still have a finite effect. Such levels count only if `also_bounded`.
    """
    kept, found = np.ones(len(cells), bool), list[Knockout]()
    categorical = [term for term in terms if all(name in cells.levels for name in term)]
    # A level is tried before the cells that lie within it.
    rounds = [[t for t in categorical if len(t) == size] for size in (1, 2)] + [[()]]
    while cells.response.binary:
        held = set() if also_bounded else cells.only(kept).not_applying()
        tried = (
            _knocked_out(cells, [t for t in terms if held.isdisjoint(t)], kept) for terms in rounds
        )
        if not (new := next(filter(None, tried), None)):
            break
        found += new
        for knockout in new:
            kept = kept & ~knockout.covers(cells.values, len(cells))
    return tuple(found), kept


def _knocked_out(cells: Cells, terms: Sequence[Term], kept: Bools) -> list[Knockout]:
    found, response = [], cells.response
    for term in terms:
        shape, place = cells.shape(term), cells.place(term)
        count, hits, every = (
            sum_by(place, amount, math.prod(shape))
            for amount in (response.count * kept, response.total * kept, response.count)
        )
        for at in np.flatnonzero((count > 0) & ((hits == 0) | (hits == count))):
            codes = tuple(map(int, np.unravel_index(at, shape))) if term else ()
            if all(code < size - 1 for code, size in zip(codes, shape, strict=True)):
                secondary = bool(count[at] < every[at])
                found.append(Knockout(term, codes, bool(hits[at]), int(count[at]), secondary))
    return found
