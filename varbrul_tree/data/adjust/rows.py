"""Exclude tokens, retain them, or make them from counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    MANY,
    Bools,
    Column,
    Levels,
    Number,
    Parameter,
    Supplied,
    counted,
    label,
    listed,
    public,
    require,
    sentences,
)
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import NAME, Adjusted, new_name, with_column
from varbrul_tree.data.columns import rows_named
from varbrul_tree.data.describe.overview import SHOW, token_table
from varbrul_tree.data.files import limits
from varbrul_tree.results import Listing, listing


def _matching(
    data: pd.DataFrame,
    column: str,
    levels: Sequence[str | None],
    low: float | None,
    high: float | None,
) -> tuple[Bools, str]:
    require(bool(len(levels)) == (low is None and high is None), "Give either levels or a range.")
    if len(levels):
        named = listed((level or "missing" for level in columns.as_levels(levels)), 20, "or")
        return columns.has_level(data, column, levels), f"{column} = {named}"
    numbers = columns.as_numbers(columns.column(data, column))
    inside = ~np.isnan(numbers)
    condition = column
    if low is not None:
        inside = inside & (numbers >= low)
        condition = f"{condition} from {label(low)}"
    if high is not None:
        inside = inside & (numbers <= high)
        condition = f"{condition} up to {label(high)}"
    return inside, condition


def _keeping(data: pd.DataFrame, kept: Bools, what: str, notes: Sequence[str] = ()) -> Adjusted:
    require(kept.any(), "That would leave no tokens.")
    return Adjusted(data, data[kept], what, notes, removed=data[~kept])


def _condition(verb: str) -> dict[str, Parameter]:
    return {
        "column": Column("The column that decides.", f"{verb} tokens by which column?"),
        "levels": Levels(
            "Excluded tokens can be listed under 'describe data', and brought back with undo.",
            f"{verb} which levels?",
            missing=True,
        ),
        "low": Number(
            "The range includes its ends.", f"{verb} from which value?", enter="no limit"
        ),
        "high": Number(
            "The range includes its ends.", f"{verb} up to which value?", enter="no limit"
        ),
    }


@public(**_condition("Exclude"))
def exclude(
    data: pd.DataFrame,
    column: str,
    levels: Sequence[str | None] = (),
    low: float | None = None,
    high: float | None = None,
) -> Adjusted:
    """Leave out the tokens with these levels (None is missing), or in a range with its ends.

    Example:
        >>> vt.exclude(vt.example("department_store"), "store", ["Saks"]).data
    """
    matching, condition = _matching(data, column, levels, low, high)
    what = f"Excluded {counted(int(matching.sum()), 'token')} with {condition}"
    return _keeping(data, ~matching, what)


@public(**_condition("Retain"))
def retain(
    data: pd.DataFrame,
    column: str,
    levels: Sequence[str | None] = (),
    low: float | None = None,
    high: float | None = None,
) -> Adjusted:
    """Keep only the tokens with these levels (None is missing), or in a range with its ends.

    Example:
        >>> vt.retain(vt.example("interviews"), "birth_year", low=1960).data
    """
    matching, condition = _matching(data, column, levels, low, high)
    empty = int((data[column].isna().to_numpy() & ~matching).sum())
    notes = [f"Among those excluded, {empty:,} had no value of {column}."] if empty else []
    what = f"Retained the tokens with {condition}, excluding {int((~matching).sum()):,}"
    return _keeping(data, matching, what, notes)


@public(
    counts=Column(
        "One column of counts, or one for each variant. Each row is repeated as often as it "
        "counts.",
        "Which columns hold counts?",
        numeric=True,
        most=MANY,
    ),
    name=NAME,
)
def counts_to_tokens(data: pd.DataFrame, counts: Sequence[str], name: str = "variant") -> Adjusted:
    """A row per token, from one column of counts or from one per variant. With several, a new last
    column says which each token came from. Tokens keep the row number of their count.

    Example:
        >>> import pandas as pd
        >>> counts = pd.DataFrame({"year": [1500, 1550], "do": [3, 8], "other": [9, 4]})
        >>> vt.counts_to_tokens(counts, ["do", "other"]).data
    """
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


@public(adjustments=Supplied("What `exclude` and `retain` returned, as a list."), show=SHOW)
def excluded_tokens(adjustments: Sequence[Adjusted], show: Sequence[str] = ()) -> Listing:
    """The tokens that these adjustments took out, with their row numbers.

    Example:
        >>> fewer = vt.exclude(vt.example("interviews"), "speaker", ["sim01"])
        >>> vt.excluded_tokens([fewer], show=["word"])
    """
    tables = [
        token_table(change.what, change.removed, [name for name in show if name in change.removed])
        for change in adjustments
        if change.removed is not None
    ]
    return listing(*tables or [sentences("No tokens have been excluded.")])
