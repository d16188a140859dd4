"""A survey with a column for each item, as a row for each answer."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    MANY,
    Bools,
    Column,
    NewColumn,
    counted,
    fresh_names,
    listed,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import new_name, with_column
from varbrul_tree.data.adjust.explained import Explained
from varbrul_tree.data.files import limits

_LISTENER = re.compile(
    "(listener|rater|judge|participant|respondent|informant)[_. -]?(id|name|code|no|nr|number)?",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile("(.*[_. -])?id|subj(ect)?|speaker|person|name", re.IGNORECASE)


def listener_column(data: pd.DataFrame, items: Collection[str]) -> str:
    """The column that says who answered; if there is none, a name for a new one."""
    others = [str(name) for name in data if name not in items and data[name].notna().all()]
    named = (name for name in others if _LISTENER.fullmatch(name))
    telling = (name for name in others if _IDENTIFIER.fullmatch(name) and data[name].is_unique)
    return next(named, None) or next(telling, None) or fresh_names(["listener"], data)[0]


@public(
    items=Column(
        "Each of their cells becomes a token. All other columns are copied to it.",
        "Which columns hold the answers?",
        most=MANY,
    ),
    name=NewColumn(
        "It holds the old columns' names. A name such as north_f can then be split.",
        "What is the column of items called?",
    ),
    value=NewColumn("It holds what stood in the cells.", "What is the column of answers called?"),
    listener=Column(
        "A model needs it as a grouping factor. A name that no column has makes a new one, from "
        "the numbers of the rows.",
        "Which column says who answered?",
        enter="one that is named so, or else a new one",
        other_than=["items"],
    ),
)
def to_long(
    data: pd.DataFrame,
    items: Sequence[str],
    name: str = "item",
    value: str = "rating",
    listener: str | None = None,
) -> Explained:
    """A token for each cell of these columns. Blank cells make none, and are counted. Tokens keep
    the number of their row.

    Example:
        >>> import pandas as pd
        >>> survey = pd.DataFrame({"age": [20, 31], "north_f": [4, 3], "south_f": [6, 5]})
        >>> tokens = vt.to_long(survey, ["north_f", "south_f"], name="voice", value="rating").data
        >>> vt.split_column(tokens, "voice", "_", ["accent", "gender"]).data
    """
    require(len(items) > 1, "Choose at least two columns of answers.")
    require(len(set(items)) == len(items), "A column of answers is named twice.")
    parts = [columns.column(data, item) for item in items]
    listener = listener or listener_column(data, items)
    require(listener not in items, f"{listener} cannot both hold answers and say who answered.")
    rest = data.drop(columns=list(items))
    notes = []
    if listener not in rest:
        listener = new_name(rest, listener)
        rest = with_column(rest, listener, _row_labels(data))
        notes.append(f"The new column {listener} tells the {len(data):,} rows apart.")
    limits.require_shape(len(data) * len(items), rest.shape[1] + 2)
    cells, filled = _cells(parts, notes)
    require(filled.any(), "All those cells are blank.")
    row, item = np.nonzero(filled)
    tokens = rest.iloc[row]
    name = new_name(tokens, name)
    tokens = with_column(tokens, name, columns.coded(item, [*map(str, items)]))
    value = new_name(tokens, value)
    tokens = with_column(tokens, value, cells)
    return Explained(
        data,
        tokens,
        f"Turned {listed(items)} into tokens, with the column's name as {name} and its cell as "
        f"{value}",
        [*notes, *_blanks(data, items, ~filled)],
        method=f"Each answer to one of {len(items):,} items was taken as a token.",
        advice=[f"One person's answers go together, so make {listener} a grouping factor."],
    )


def _row_labels(data: pd.DataFrame) -> pd.Categorical:
    """Words, since a number would be taken for a measurement."""
    has_numbers = data.index.is_unique and data.index.dtype.kind in "iu"
    numbers = data.index if has_numbers else range(1, len(data) + 1)
    return columns.coded(np.arange(len(data)), [f"row{number}" for number in numbers])


def _cells(parts: list[pd.Series], notes: list[str]) -> tuple[Any, Bools]:
    """The cells that are not blank, row by row; and which those are."""
    used = [part for part in parts if part.notna().any()]
    worded = [str(part.name) for part in used if not columns.is_numeric(part)]
    if not worded:
        numbers = np.column_stack([columns.as_numbers(part) for part in parts])
        filled = ~np.isnan(numbers)
        if any(map(columns.is_declared_continuous, used)):
            return columns.declared_continuous(numbers[filled]), filled
        return columns.plain_numbers(numbers[filled]), filled
    if len(worded) < len(used):
        notes.append(f"The answers are codes, since not all are numbers in {listed(worded)}.")
    each = [columns.as_codes(part).categories.tolist() for part in used]
    fullest = max(each, key=len)
    agree = all(own == [*filter(set(own).__contains__, fullest)] for own in each)
    ordered = agree and all(map(columns.is_ordered, used))
    if not ordered and any(map(columns.is_ordered, used)):
        notes.append("The answers have no order, since the columns do not share one.")
    levels = fullest if agree else columns.sorted_levels({level for own in each for level in own})
    codes = np.column_stack([columns.recoded(part, levels) for part in parts])
    return columns.coded(codes[codes >= 0], levels, ordered), codes >= 0


def _blanks(data: pd.DataFrame, items: Sequence[str], blank: Bools) -> list[str]:
    if not blank.any():
        return []
    each = (f"{n:,} in {item}" for item, n in zip(items, blank.sum(0), strict=True) if n)
    notes = [f"{counted(int(blank.sum()), 'blank cell')} made no token: {listed(each)}."]
    if len(silent := np.flatnonzero(blank.all(1))):
        notes.append(f"There is no answer at all in {columns.rows_named(data.index[silent])}.")
    return notes
