"""What the token before had, for studies of priming."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import Column, Floats, Ints, Supplied, UserError, counted, public, require
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import NAME, Adjusted, new_name, with_column
from varbrul_tree.data.adjust.conditions import magnitudes
from varbrul_tree.data.adjust.explained import Explained
from varbrul_tree.data.adjust.within import BY, Groups
from varbrul_tree.data.columns import DOES_NOT_APPLY

FEWEST_SWITCHES = 0.4
"""With under this share of the switches that chance gives, the tokens look sorted."""


@public(
    column=Column(
        "For priming, the response. The previous word or time can be had in the same way.",
        "The previous token's value of which column?",
    ),
    by=BY,
    order=Column(
        "A time or a line number. Without one, the file must have the tokens in the order in "
        "which they were said.",
        "Which column gives the order?",
        enter="the order of the file",
        other_than=["column", "by"],
    ),
    name=replace(NAME, enter="previous_{column}"),
    adjustments=Supplied("What earlier exclusions returned, so that their gaps are counted."),
)
def previous_token(
    data: pd.DataFrame,
    column: str,
    by: Sequence[str],
    order: str | None = None,
    name: str | None = None,
    adjustments: Sequence[Adjusted] = (),
) -> Explained:
    """A new column with the value that the group's previous token has. Where there is none, as
    for a speaker's first token, a code is `/`, which keeps the token in a model; and a measurement
    is missing. Tokens that are no longer in the table are passed over.

    Example:
        >>> vt.previous_token(vt.example("interviews"), "deletion", ["speaker"]).data
    """
    values = columns.column(data, column)
    name = new_name(data, name or f"previous_{column}")
    groups = Groups.of(data, by)
    places = _places(data, order)
    previous = groups.previous(places)
    follows = previous >= 0
    require(follows.any(), "No group has two tokens, so no token has a previous one.")
    new: Any
    if columns.looks_continuous(values):
        new = columns.declared_continuous(np.append(columns.as_numbers(values), np.nan)[previous])
        fate = "Left missing"
        warnings = [f"A regression with {name} leaves out the tokens that lack it."]
    else:
        held = columns.as_codes(values)
        codes = np.append(columns.codes_of(held), -1)[previous]
        levels = [*held.categories, DOES_NOT_APPLY]
        new = columns.coded(np.where(codes < 0, len(levels) - 1, codes), levels, bool(held.ordered))
        fate = f"Coded {DOES_NOT_APPLY} (does not apply)"
        warnings = _if_sorted(column, columns.codes_of(held), groups, previous)

    grouped = groups.codes >= 0
    without = {
        "with none before": grouped & ~np.isnan(places) & ~follows,
        f"after one with no {column}": follows & values.isna().to_numpy()[previous],
        f"with no {order}": grouped & np.isnan(places),
    }
    notes = [
        f"{fate}: {counted(int(tokens.sum()), 'token')} {why}."
        for why, tokens in without.items()
        if tokens.any()
    ]
    notes += groups.outside(fate)
    if ties := int((follows & (places == places[previous])).sum()):
        notes.append(
            f"Left in the order of the file: {counted(ties, 'token')} with the same {order} as "
            "the one before."
        )
    gaps = _passed_over(data, by, order, adjustments)
    what = (
        f"{name} is the previous token's {column} within {groups.each}, in the order of "
        f"{order or 'the file'}"
    )
    method = f"The variable {what}. Tokens without such a value were {fate.lower()}."
    advice = [
        "In a model, make the speaker a grouping factor, or differences between speakers will "
        "pass for priming."
    ]
    if gaps:
        method += " Tokens that had been excluded were passed over."
        advice.append("For excluded tokens to count as primes, make this column before excluding.")
    return Explained(
        data,
        with_column(data, name, new),
        what,
        [*notes, *gaps],
        method=method,
        warnings=warnings,
        advice=advice,
    )


def _places(data: pd.DataFrame, order: str | None) -> Floats:
    """Numbers that put the tokens in order."""
    if order is None:
        return np.arange(len(data), dtype=float)
    values = columns.column(data, order)
    require(values.notna().any(), f"{order} has no values.")
    return magnitudes(values)


def _if_sorted(column: str, codes: Ints, groups: Groups, previous: Ints) -> list[str]:
    """A file that was sorted by variant, or made from counts, shows priming that never was."""
    paired = (previous >= 0) & (codes >= 0) & (codes[previous] >= 0)
    switches = int((codes != codes[previous])[paired].sum())
    tokens = pd.DataFrame({"group": groups.codes, "code": codes})[paired]
    size = tokens.groupby("group")["code"].transform("size")
    alike = tokens.groupby(["group", "code"])["code"].transform("size")
    by_chance = float((1 - alike / size).sum())
    if by_chance < 10 or switches >= FEWEST_SWITCHES * by_chance:
        return []
    return [
        f"The tokens look sorted by {column}, which would pass for priming. It changes from one "
        f"token to the next {counted(switches, 'time')}, where chance gives about {by_chance:,.0f}."
    ]


def _passed_over(
    data: pd.DataFrame, by: Sequence[str], order: str | None, adjustments: Sequence[Adjusted]
) -> list[str]:
    """The note on tokens whose true forerunner has been excluded."""
    needed = {*by, *filter(None, [order])}
    after_a_gap = np.zeros(len(data), bool)
    for change in adjustments:
        if change.removed is None or change.removed.empty:
            continue
        before = change.before
        uncounted = ["Tokens that were excluded earlier are passed over."]
        if not (needed <= set(before.columns) and before.index.is_unique and data.index.is_unique):
            return uncounted
        try:
            previous = Groups.of(before, by).previous(_places(before, order))
        except UserError:  # the columns have been put right since
            return uncounted
        gone = np.append(before.index.isin(change.removed.index), False)
        after_a_gap |= data.index.isin(before.index[gone[previous]])
    if not after_a_gap.any():
        return []
    return [
        f"For {counted(int(after_a_gap.sum()), 'token')}, the one just before was excluded "
        "earlier, and is passed over."
    ]
