"""Exclude tokens, retain them, or make them from counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Bools
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import Adjusted, new_name, with_column
from varbrul_tree.data.columns import label, rows_named
from varbrul_tree.data.describe.overview import token_table
from varbrul_tree.data.files import limits
from varbrul_tree.errors import require
from varbrul_tree.result import Listing, listing
from varbrul_tree.table import sentences
from varbrul_tree.words import counted, listed


def _matching(
    data: pd.DataFrame,
    column: str,
    levels: Sequence[str | None],
    low: float | None,
    high: float | None,
) -> tuple[Bools, str]:
    require(bool(len(levels)) == (low is None and high is None), "Give either levels or a range.")
    if len(levels):
        named = listed((level or "missing" for level in columns.as_levels(levels)), 20)
        return columns.has_level(data, column, levels), f"{column} = {named}"
    numbers = columns.as_numbers(columns.column(data, column))
    inside, condition = ~np.isnan(numbers), column
    if low is not None:
        inside, condition = inside & (numbers >= low), f"{condition} from {label(low)}"
    if high is not None:
        inside, condition = inside & (numbers <= high), f"{condition} up to {label(high)}"
    return inside, condition


def _keeping(data: pd.DataFrame, kept: Bools, what: str, notes: Sequence[str] = ()) -> Adjusted:
    require(kept.any(), "That would leave no tokens.")
    return Adjusted(data, data[kept], what, notes, removed=data[~kept])


def exclude(
    data: pd.DataFrame,
    column: str,
    levels: Sequence[str | None] = (),
    low: float | None = None,
    high: float | None = None,
) -> Adjusted:
    """Leave out the tokens with these levels (None is missing), or in a range with its ends."""
    matching, condition = _matching(data, column, levels, low, high)
    what = f"Excluded {counted(int(matching.sum()), 'token')} with {condition}"
    return _keeping(data, ~matching, what)


def retain(
    data: pd.DataFrame,
    column: str,
    levels: Sequence[str | None] = (),
    low: float | None = None,
    high: float | None = None,
) -> Adjusted:
    """Keep only the tokens with these levels (None is missing), or in a range with its ends."""
    matching, condition = _matching(data, column, levels, low, high)
    empty = int((data[column].isna().to_numpy() & ~matching).sum())
    notes = [f"Among those excluded, {empty:,} had no value of {column}."] if empty else []
    what = f"Retained the tokens with {condition}, excluding {int((~matching).sum()):,}"
    return _keeping(data, matching, what, notes)


def counts_to_tokens(data: pd.DataFrame, counts: Sequence[str], name: str = "variant") -> Adjusted:
    """A row per token, from one column of counts or from one per variant. With several, a new
    last column says which each token came from. Tokens keep the row number of their count."""
    require(counts, "Choose at least one column of counts.")
    amounts = np.column_stack([columns.as_numbers(columns.column(data, each)) for each in counts])
    for each, values in zip(counts, amounts.T, strict=True):
        wrong = ~(values >= 0) | (values % 1 != 0)
        require(
            not wrong.any(),
            f"{each} must be a whole number from 0 up, which it is not in "
            f"{rows_named(data.index[wrong])}.",
        )
    require(amounts.any(), "All the counts are 0.")
    rest = data.drop(columns=list(counts))
    require(len(counts) > 1 or rest.shape[1], "There is no column beside the counts.")
    limits.require_shape(amounts.sum(), rest.shape[1] + 1)
    row, variant = np.divmod(
        np.repeat(np.arange(amounts.size), amounts.ravel().astype(int)), len(counts)
    )
    tokens = rest.iloc[row]
    if len(counts) > 1:
        levels = columns.sorted_levels(counts)
        values = columns.coded(columns.positions(counts, levels)[variant], levels)
        tokens = with_column(tokens, new_name(tokens, name), values)
    return Adjusted(data, tokens, f"Turned the counts in {listed(counts)} into tokens")


def excluded_tokens(adjustments: Sequence[Adjusted], show: Sequence[str] = ()) -> Listing:
    """The tokens that these adjustments took out, with their row numbers."""
    tables = [
        token_table(change.what, change.removed, [name for name in show if name in change.removed])
        for change in adjustments
        if change.removed is not None
    ]
    return listing(*tables or [sentences("No tokens have been excluded.")])
