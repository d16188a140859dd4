"""Change, drop, join up and take apart whole columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    MANY,
    SEED,
    Choice,
    Column,
    NewColumn,
    Text,
    counted,
    listed,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import COLUMN, NAME, Adjusted, new_name, with_column
from varbrul_tree.data.columns import DOES_NOT_APPLY, as_codes, codes_of


@public(
    column=COLUMN,
    kind=Choice(
        "Codes have no order. Ordered codes are cut in their order by a tree. Continuous values "
        "are measurements.",
        "What kind is {column}?",
        options=["codes", "ordered", "continuous"],
    ),
    decimal=Choice(
        "It settles whether 1,234 is a fraction. The other mark groups thousands.",
        "Which mark stands before decimals?",
        options={".": "point", ",": "comma"},
    ),
)
def set_kind(data: pd.DataFrame, column: str, kind: str, decimal: str | None = None) -> Adjusted:
    """Make a column codes, ordered or continuous.

    Example:
        >>> vt.set_kind(vt.example("interviews"), "style", "ordered").data
    """

    values = columns.column(data, column)
    what = f"{column} is now {kind}"
    if kind == "continuous":
        numbers = columns.declared_continuous(columns.as_numbers(values, decimal))
        return Adjusted(data, with_column(data, column, numbers), what, made_continuous=[column])
    held = as_codes(values).as_ordered() if kind == "ordered" else as_codes(values).as_unordered()
    order = [f"The order is {listed(columns.levels_in(held), 20)}."] if held.ordered else []
    return Adjusted(data, with_column(data, column, held), what, order)


@public(
    column=COLUMN,
    name=NewColumn("In the menus, the chosen variables follow.", "What is its new name?"),
)
def rename_column(data: pd.DataFrame, column: str, name: str) -> Adjusted:
    """Give a column a new name.

    Example:
        >>> vt.rename_column(vt.example("interviews"), "sex", "gender").data
    """
    columns.column(data, column)
    names = {column: new_name(data, name)}
    return Adjusted(
        data, data.rename(columns=names), f"Renamed {column} to {names[column]}", renamed=names
    )


@public(
    names=Column(
        "The columns to drop. The file itself is never changed.", "Drop which columns?", most=MANY
    )
)
def drop_columns(data: pd.DataFrame, names: Sequence[str]) -> Adjusted:
    """Take columns out of the table.

    Example:
        >>> vt.drop_columns(vt.example("interviews"), ["duration"]).data
    """
    for name in names:
        columns.column(data, name)
    require(set(names) < set(data.columns), "At least one column must stay.")
    return Adjusted(data, data.drop(columns=list(names)), f"Dropped {listed(names)}")


@public(
    first=Column("One factor.", "First factor?"),
    second=Column(
        "The new group has a level for each pair.", "Second factor?", other_than=["first"]
    ),
    name=replace(NAME, enter="{first}_{second}"),
)
def cross(data: pd.DataFrame, first: str, second: str, name: str | None = None) -> Adjusted:
    """An interaction group, with a level for each pair that occurs.

    Example:
        >>> vt.cross(vt.example("department_store"), "store", "word").data
    """
    require(first != second, "Choose two different columns.")
    a, b = (as_codes(columns.column(data, each)) for each in (first, second))
    unused = (mark for mark in (":", "|", " & ") if all(mark not in v for v in a.categories))
    between = next(unused, " :: ")
    name = new_name(data, name or f"{first}_{second}")
    values = columns.crossed(a, b, between)
    what = (
        f"Crossed {first} and {second} as {name}, with {counted(len(values.categories), 'level')}"
    )
    return Adjusted(data, with_column(data, name, values), what)


@public(
    column=COLUMN,
    separator=Text(
        'What stands between the parts. For a space, type " " with the quotes.',
        "Split at which characters?",
    ),
    names=NewColumn(
        "Each part becomes a column. With one name, only the first part is kept; the last of "
        "several takes the rest.",
        most=MANY,
    ),
)
def split_column(data: pd.DataFrame, column: str, separator: str, names: Sequence[str]) -> Adjusted:
    """Split each code at a separator, into as many new columns as there are names.

    Example:
        >>> import pandas as pd
        >>> data = pd.DataFrame({"code": ["t--glottal", "d--deleted"]})
        >>> vt.split_column(data, "code", "--", ["phoneme", "variant"]).data
    """
    require(separator and names, "Splitting needs a separator and a name for each part.")
    held = as_codes(columns.column(data, column))
    require(
        any(separator in level for level in held.categories),
        f"No code of {column} holds '{separator}'.",
    )
    count = max(len(names), 2)
    parts = [
        [level] * count if level == DOES_NOT_APPLY else level.split(separator, count - 1)
        for level in held.categories
    ]
    changed = data
    for i, name in enumerate(names):
        pieces = pd.Series([columns.clean(p[i]) if i < len(p) else "" for p in parts], dtype=object)
        levels = as_codes(pieces)
        codes = np.append(codes_of(levels), -1)[held.codes]
        changed = with_column(
            changed, new_name(changed, name), columns.coded(codes, levels.categories.tolist())
        )
    short = int(np.array([*(len(p) < len(names) for p in parts), False])[held.codes].sum())
    notes = (
        [f"{counted(short, 'token')} had fewer parts; the later ones are missing."] if short else []
    )
    return Adjusted(data, changed, f"Split {column} at '{separator}' into {listed(names)}", notes)


@public(column=COLUMN, name=replace(NAME, enter="{column}_count"))
def count_levels(data: pd.DataFrame, column: str, name: str | None = None) -> Adjusted:
    """For each token, how many tokens have its level: a word's frequency, for instance.

    Example:
        >>> vt.count_levels(vt.example("interviews"), "word").data
    """
    codes = codes_of(as_codes(columns.column(data, column)))
    name = new_name(data, name or f"{column}_count")
    counts = np.where(codes < 0, np.nan, np.bincount(codes + 1)[codes + 1])
    changed = with_column(data, name, columns.declared_continuous(counts))
    return Adjusted(data, changed, f"Counted the tokens of each level of {column}, as {name}")


@public(
    column=Column(
        "Half of its levels get heads, and half tails, at random. The coin has no effect, so a "
        "model that finds one is misleading you.",
        "Which column names the speaker?",
    ),
    name=replace(NAME, enter="coin"),
)
def toss_coin(
    data: pd.DataFrame, column: str, name: str | None = None, *, seed: int = SEED.default
) -> Adjusted:
    """A made-up property of speakers, with which to try whether a method finds false effects.

    Example:
        >>> vt.toss_coin(vt.example("interviews"), "speaker").data
    """
    held = as_codes(columns.column(data, column)).remove_unused_categories()
    sides = np.random.default_rng(seed).permutation(len(held.categories)) % 2
    name = new_name(data, name or "coin")
    coin = columns.coded(np.append(sides, -1)[codes_of(held)], ["heads", "tails"])
    said = f"Tossed a coin for each level of {column}, as {name} (seed {seed})"
    return Adjusted(data, with_column(data, name, coin), said)
