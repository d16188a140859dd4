"""Bring in a second table: a speaker sheet beside the tokens, or more tokens under them."""

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Column,
    Supplied,
    Text,
    UserError,
    counted,
    fresh_names,
    listed,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import Adjusted, new_name, with_column
from varbrul_tree.data.columns import as_codes, as_numbers, codes_of, levels_in
from varbrul_tree.data.files import limits


@public(
    other=Supplied(
        "The sheet, such as one with each speaker's age and class.", "Which is the speaker sheet?"
    ),
    column=Column("The tokens' column of keys.", "Which column here names the speaker (or word)?"),
    other_column=Column(
        "The sheet's column of keys. It needs one row for each.",
        "Which of its columns has the same labels?",
        enter="{column}",
    ),
)
def join(
    data: pd.DataFrame, other: pd.DataFrame, column: str, other_column: str | None = None
) -> Adjusted:
    """Add the columns of a sheet with one row per key. No token is lost or repeated.

    Example:
        >>> import pandas as pd
        >>> sheet = pd.DataFrame({"store": ["Saks", "Macy's", "Klein's"], "rank": [1, 2, 3]})
        >>> vt.join(vt.example("department_store"), sheet, "store").data
    """
    key = other_column or column
    keys = as_codes(columns.column(other, key))
    wanted = as_codes(columns.column(data, column))
    require(other.shape[1] > 1, f"The sheet has no column beside {key}.")
    limits.require_shape(len(data), data.shape[1] + other.shape[1] - 1)
    codes = codes_of(keys)
    notes = []
    row_of_key = np.full(len(keys.categories) + 1, -1)
    row_of_key[codes[codes >= 0]] = np.flatnonzero(codes >= 0)
    if (repeated := pd.Series(codes).duplicated(keep=False).to_numpy() & (codes >= 0)).any():
        differing = np.zeros(len(other), bool)
        for name in other.columns:
            value = pd.factorize(other[name])[0]
            differing |= repeated & (value != value[row_of_key[codes]])
        if differing.any():
            rows = other.index[np.isin(codes, codes[differing])]
            raise UserError(
                "The sheet has repeated keys with different values: "
                f"{listed(levels_in(keys[differing]))} "
                f"({columns.rows_named(rows)}). Keep one row for each."
            )
        notes.append(
            f"Repeated in the sheet, with the same values: {listed(levels_in(keys[repeated]), 20)}."
        )

    row = row_of_key[columns.recoded(data[column], keys.categories.tolist())]
    require((row >= 0).any(), f"No value of {column} is among the sheet's values of {key}.")
    if (row < 0).any():
        named = listed(levels_in(wanted[row < 0]), 20) or "no key"
        lost = counted(int((row < 0).sum()), "token")
        notes.append(f"Unmatched, and so missing in the new columns: {lost} ({named}).")
    if unused := columns.sorted_levels(set(levels_in(keys)) - set(levels_in(wanted))):
        notes.append(f"In the sheet, but without tokens: {listed(unused, 20)}.")
    added = [str(name) for name in other.columns if name != key]
    names = fresh_names(added, data.columns, notes)
    changed = data
    for name, source in zip(names, added, strict=True):
        values = pd.api.extensions.take(other[source].values, row, allow_fill=True)
        changed = with_column(changed, name, values)
    return Adjusted(data, changed, f"Joined {listed(names, 20)} by {column}", notes)


@public(
    other=Supplied("The table whose tokens go underneath.", "Which tokens are to be added?"),
    first=Text("The source of the tokens that were there."),
    second=Text("The source of those that are added."),
    name=Text(
        "The column of sources. It is added, if it is new.",
        "Which column is to say where each token came from?",
    ),
)
def append(
    data: pd.DataFrame,
    other: pd.DataFrame,
    first: str = "first",
    second: str = "second",
    name: str = "source",
) -> Adjusted:
    """Add another table's tokens, with a column that says where each came from. A token's row
    number is the one in its source.

    Example:
        >>> data = vt.example("department_store")
        >>> vt.append(data[:400], data[400:], "pilot", "main").data
    """
    require(set(data.columns) & set(other.columns), "The two tables have no column name in common.")
    require(
        name not in other.columns, f"The second table has a column {name}; choose another name."
    )
    marked = data if name in data.columns else with_column(data, new_name(data, name), first)
    require(
        second not in columns.levels_of(marked, name),
        f"Some tokens have {name} = {second} already.",
    )
    tables = (marked, with_column(other, name, second))
    notes = []
    names = list(dict.fromkeys([*marked.columns, *other.columns]))
    limits.require_shape(len(data) + len(other), len(names))
    if lone := [each for each in names if not all(each in table for table in tables)]:
        notes.append(
            f"In one table only, and so missing for the other's tokens: {listed(lone, 20)}."
        )
    joined: dict[str, object] = {}
    for each in names:
        parts = [t[each] if each in t else pd.Series(np.full(len(t), np.nan)) for t in tables]
        if all(columns.is_numeric(part) or part.isna().all() for part in parts):
            numbers = np.concatenate([as_numbers(part) for part in parts])
            declared = any(map(columns.is_declared_continuous, parts))
            joined[each] = (
                columns.declared_continuous(numbers) if declared else columns.plain_numbers(numbers)
            )
            continue
        old, new = (as_codes(part).categories.tolist() for part in parts)
        levels = list(dict.fromkeys(old + new))
        ordered = any(map(columns.is_ordered, parts))
        if old == columns.sorted_levels(old) and not ordered:
            levels = columns.sorted_levels(levels)
        if any(map(columns.looks_continuous, parts)):
            notes.append(
                f"{each} holds numbers in one table and codes in the other; it is now codes."
            )
        elif old and each != name and len(levels) > len(old) and len(levels) <= 30:
            notes.append(f"New levels of {each}: {listed(v for v in new if v not in old)}.")
        codes = np.concatenate([columns.recoded(part, levels) for part in parts])
        joined[each] = columns.coded(codes, levels, ordered)
    table = pd.DataFrame(joined, index=data.index.append(other.index))
    return Adjusted(
        data, table, f"Appended {counted(len(other), 'token')}, marked {name} = {second}", notes
    )
