"""What cells cannot say of a table: each column's kind and the order of its levels.

A saved workbook keeps this in a hidden sheet, and a project beside its data.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, require
from varbrul_tree.data import columns
from varbrul_tree.data.files.grid import Grid

DATA_SHEET = "tokens"
SHEET = "varbrul_tree"
VERSION = 1
CODED = ("codes", "ordered")
NO_VALUES = "(a token with no values)"
"""Stands in a row that would otherwise be empty, and so be no token."""


def stored_kind(values: pd.Series) -> str:
    if columns.is_numeric(values):
        return "continuous" if columns.is_declared_continuous(values) else "numbers"
    return "ordered" if columns.is_ordered(values) else "codes"


def typed(kind: str, numbers: Floats) -> "Floats | Ints | pd.arrays.FloatingArray":
    if kind == "continuous":
        return columns.declared_continuous(numbers)
    return columns.plain_numbers(numbers)


def description(data: pd.DataFrame) -> Iterator[list[str]]:
    """The hidden sheet's rows. Levels are listed only where they are not in sorted order."""
    yield ["format", str(VERSION), ""]
    for name in data.columns:
        kind = stored_kind(data[name])
        yield ["column", str(name), kind]
        if kind in CODED:
            levels = columns.as_codes(data[name]).categories.tolist()
            if kind == "ordered" or levels != columns.sorted_levels(levels):
                yield from (["level", level, ""] for level in levels)


def restored(grid: Grid, described: Iterable[Sequence[str]]) -> pd.DataFrame | None:
    """The table as it was saved; None if it has since been edited out of its description."""
    kinds: dict[str, tuple[str, list[str]]] = {}
    levels: list[str] = []
    for what, name, detail, *_ in ([*row, "", "", ""] for row in described):
        if what == "format":
            require(
                name == str(VERSION), "A newer version saved this workbook; upgrade to open it."
            )
        elif what == "column":
            kinds[name] = detail, (levels := [])
        else:
            levels.append(name)
    if grid.row(0) != list(kinds) or len(grid.cells) < 2:
        return None
    table: dict[str, object] = {}
    body = grid.only(slice(1, None))
    for i, (name, (kind, levels)) in enumerate(kinds.items()):
        codes, texts = body.column(i)
        texts = ["" if text == NO_VALUES else text for text in texts]
        if kind in CODED:
            levels = levels + columns.sorted_levels(set(texts) - {"", *levels})
            table[name] = columns.coded(
                columns.positions(texts, levels)[codes], levels, kind == "ordered"
            )
            continue
        try:
            table[name] = typed(kind, np.array([float(text or "nan") for text in texts])[codes])
        except ValueError:
            return None
    return pd.DataFrame(table, index=pd.Index(grid.numbers[1:], name="row"))
