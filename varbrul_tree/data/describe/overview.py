"""A table's columns at a glance, one column in full, and the tokens of a cell."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    MANY,
    Bools,
    Cell,
    Column,
    Parameter,
    Table,
    counted,
    label,
    listed,
    precise,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.columns import as_codes, as_numbers, codes_of, looks_continuous
from varbrul_tree.results import Listing, listing

Where = Mapping[str, Sequence[str | None]]
"""Some columns, each with the levels that a cell's tokens have."""

MISSING = "(missing)"
MOST_LISTED = 2_000
SHOW = Column(
    "The columns to list. Each token's row in the file is always shown.",
    "Show which columns?",
    enter="all",
    most=MANY,
)


def with_missing(values: pd.Series) -> pd.Categorical:
    """The levels that occur, and a last one for the tokens that have none."""
    held = as_codes(values)
    codes = np.where(held.isna(), len(held.categories), codes_of(held))
    return columns.coded(codes, [*held.categories, MISSING]).remove_unused_categories()


def column_table(data: pd.DataFrame, most: int | None = None) -> Table:
    rows: list[list[Cell]] = []
    for number, name in enumerate(data.columns[:most], 1):
        values = data[name]
        kind = columns.kind_of(data[name])
        if kind == "continuous" and values.notna().any():
            numbers = as_numbers(values)
            content = f"{np.nanmin(numbers):.6g} to {np.nanmax(numbers):.6g}"
        else:
            levels = columns.levels_in(as_codes(values))
            content = ", ".join(levels[:12])
            if len(content) > 28 or len(levels) > 12:
                content = counted(len(levels), "level")
        rows.append([number, str(name), kind, content, int(values.isna().sum())])
    more = [f"... and {data.shape[1] - len(rows):,} more."] if len(rows) < data.shape[1] else []
    return Table("", ["", "column", "kind", "values", "missing"], rows, more, labels=2)


@public()
def describe(data: pd.DataFrame) -> Listing:
    """Every column's kind, values and missing cells.

    Example:
        >>> vt.describe(vt.example("interviews"))
    """
    return listing(Table(f"{counted(len(data), 'token')}"), column_table(data))


@public(
    column=Column(
        "Levels are listed from the commonest down; numbers are summarised.", "Which column?"
    )
)
def distribution(data: pd.DataFrame, column: str) -> Listing:
    """A column's levels from the commonest down, or the summary of its numbers.

    Example:
        >>> vt.distribution(vt.example("interviews"), "variant")
    """
    values = columns.column(data, column)
    title = f"Distribution of {column}"
    require(values.notna().any(), f"{column} has no values.")
    if looks_continuous(values):
        numbers = as_numbers(values)
        known = numbers[~np.isnan(numbers)]
        figures = [
            known.mean(),
            pd.Series(known).std(),
            *np.percentile(known, [0, 25, 50, 75, 100]),
        ]
        names = ["mean", "SD", "lowest", "1st quartile", "median", "3rd quartile", "highest"]
        summary: list[list[Cell]] = [["tokens", len(known)], ["missing", len(numbers) - len(known)]]
        summary += [[name, precise(float(v), 3)] for name, v in zip(names, figures, strict=True)]
        return listing(Table(title, ["", column], summary))
    held = with_missing(values)
    counts = np.bincount(held.codes)
    order = np.argsort(-counts, kind="stable")
    rows: list[list[Cell]] = [
        [held.categories[i], int(counts[i]), counts[i] / len(held)] for i in order[:MOST_LISTED]
    ]
    if rest := int(counts[order[MOST_LISTED:]].sum()):
        rows.append([f"({len(order) - MOST_LISTED:,} rarer levels)", rest, rest / len(held)])
    rows.append(["total", len(held), 1.0])
    return listing(
        Table(title, [column, "tokens", "share"], rows, private=2 * len(order) > len(held))
    )


@public(
    where=Parameter(
        "A cell, named by some columns, each with the levels that its tokens have.",
        "Narrow down by which column?",
    ),
    show=SHOW,
)
def list_tokens(
    data: pd.DataFrame, where: Where | None = None, show: Sequence[str] = ()
) -> Listing:
    """The tokens that have one of the given levels in each given column. None is missing.

    Example:
        >>> vt.list_tokens(vt.example("interviews"), {"speaker": ["sim01"]}, show=["word"])
    """
    chosen = in_cell(data, where)
    cell = cell_name(where)
    title = f"{counted(int(chosen.sum()), 'token')}{f' with {cell}' if cell else ''}"
    return listing(token_table(title, data[chosen], show))


def token_table(title: str, data: pd.DataFrame, show: Sequence[str] = ()) -> Table:
    names = list(show or map(str, data.columns))
    first = data.iloc[:MOST_LISTED]
    cells = [
        ["" if pd.isna(v) else label(v) for v in columns.column(first, name)] for name in names
    ]
    rows = [[str(number), *row] for number, *row in zip(first.index, *cells, strict=True)]
    rest = data.index[MOST_LISTED:]
    notes = [f"Not shown: rows {listed(rest, 3)}."] if len(rest) else []
    return Table(title, ["row", *names], rows, notes, private=True)


def in_cell(data: pd.DataFrame, where: Where | None) -> Bools:
    chosen = np.ones(len(data), bool)
    for name, levels in (where or {}).items():
        chosen &= columns.has_level(data, name, levels)
    return chosen


def cell_name(where: Where | None) -> str:
    each = ((name, columns.as_levels(levels)) for name, levels in (where or {}).items())
    return "; ".join(f"{name} = {', '.join(v or MISSING for v in levels)}" for name, levels in each)
