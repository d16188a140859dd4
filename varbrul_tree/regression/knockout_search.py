"""Set knockouts aside, in the order in which they decide a token."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from varbrul_tree.base import Bools
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.knockouts import Absence, Knockout, ruled_out
from varbrul_tree.regression.terms import INTERCEPT, Term, table_shape


def find_knockouts(
    cells: Cells, terms: Sequence[Term], also_bounded: bool = False
) -> tuple[tuple[Knockout, ...], Bools]:
    """The knockouts, and the cells that are left.

    Tokens to which a group does not apply hold its levels to the intercept, so that a level with
    one outcome can still have a finite effect. Such levels count only if `also_bounded`.
    """
    kept = np.ones(len(cells), bool)
    found: list[Knockout] = []
    if not cells.family.knocked_out(cells.response.total, cells.response.count).any():
        return (), kept
    # A level is tried before the cells that lie within it, and all the tokens together last.
    categorical = sorted((term for term in terms if term.is_categorical), key=lambda t: t.order)
    rounds = [*(list(same) for _, same in groupby(categorical, lambda t: t.order)), [INTERCEPT]]
    while True:
        left = cells.only(kept).values
        tried = (
            [
                knockout
                for term in same_order
                if also_bounded or all(factor.always_applies(left) for factor in term.factors)
                for knockout in _knocked_out(cells, term, kept)
            ]
            for same_order in rounds
        )
        if not (new := next(filter(None, tried), None)):
            return tuple(found), kept
        found += new
        for knockout in new:
            kept = kept & ~knockout.covers(cells.values, len(cells))


def _knocked_out(cells: Cells, term: Term, kept: Bools) -> Iterator[Knockout]:
    response = cells.response
    shape = table_shape(term.factors)
    count, total = cells.totals(term.factors, response.count * kept, response.total * kept)
    direction = cells.family.knocked_out(total, count)
    if not direction.any():
        return
    (every,) = cells.totals(term.factors, response.count)
    for at in np.flatnonzero(direction):
        codes = tuple(map(int, np.unravel_index(at, shape))) if shape else ()
        if all(code < size - 1 for code, size in zip(codes, shape, strict=True)):
            secondary = bool(count[at] < every[at])
            yield Knockout(term, codes, bool(direction[at] > 0), int(count[at]), secondary)


def find_absences(cells: Cells, terms: Sequence[Term]) -> tuple[Absence, ...]:
    """For a family with an effect per variant. An absence within an earlier one is not listed."""
    variants = cells.family.variants
    found: list[Absence] = []
    if len(cells.family.effect_mixes()) == 1:
        return ()
    for term in sorted(terms, key=lambda term: term.order):
        if not (term.is_categorical and all(f.always_applies(cells.values) for f in term.factors)):
            continue
        still_open = cells.response.count * ~ruled_out(found, variants, cells.values, len(cells))
        count, total = cells.totals(term.factors, still_open, cells.response.total)
        for variant, at in np.argwhere((total == 0) & (count > 0)):
            codes = tuple(map(int, np.unravel_index(at, table_shape(term.factors))))
            tokens = int(count[variant, at])
            found.append(Absence(term, codes, False, tokens, False, variants[variant]))
    return tuple(found)
