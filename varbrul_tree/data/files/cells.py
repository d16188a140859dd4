"""The cell rules: from a grid of text to a table of codes and numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varbrul_tree.base import Floats, Ints, listed, looked_up, require, unique_names
from varbrul_tree.data import columns
from varbrul_tree.data.columns import DOES_NOT_APPLY, MOST_VALUES_OF_A_CODE
from varbrul_tree.data.files import limits
from varbrul_tree.data.files.grid import Grid
from varbrul_tree.data.files.header import layout_of
from varbrul_tree.data.files.measurements import NumberReader, marks_in
from varbrul_tree.render import unguard


@dataclass(frozen=True)
class Rules:
    """What the user has said of a file. Where it is None, the reader finds out."""

    missing: Sequence[str] = ("NA",)
    header: int | None = None
    """The header's row number; 0 if there is none."""
    codes: Sequence[str] = ()
    """Columns to keep as typed, although they hold numbers."""
    encoding: str | None = None
    separator: str | None = None


@dataclass
class Sheet:
    """A table as it was read, with what the user should know of the reading."""

    data: pd.DataFrame
    how: str = ""
    notes: list[str] = field(default_factory=list)
    unclear: Sequence[str] = ()
    """The columns whose marks could stand for decimals or for thousands."""
    readings: Mapping[str, str] = field(default_factory=dict)
    """If the encoding is a guess, a few words as each likely one reads them."""


def sheet_of(grid: Grid, rules: Rules) -> Sheet:
    layout = layout_of(grid, rules.header)
    body = layout.body
    notes = layout.notes
    names = [" ".join(unguard(n).splitlines()) for n in layout.names or [""] * len(body.texts)]
    used = [i for i, name in enumerate(names) if name or body.cells[:, i].any()]
    first_is_unnamed = layout.names and len(used) > 1 and not names[used[0]]
    if first_is_unnamed and _counts_rows(*body.column(used[0])):
        used.pop(0)
        notes.append("The unnamed first column was taken for row numbers, and dropped.")
    limits.require_shape(len(body), len(used))
    given = [names[i] or f"column{i + 1}" for i in used]
    unnamed = [name for name, i in zip(given, used, strict=True) if not names[i]]
    if unnamed and layout.names:
        notes.append(f"Columns without a name are called {listed(unnamed)}.")
    held = dict(zip(unique_names(given, notes), map(body.column, used), strict=True))
    for name in rules.codes:
        require(name in held, f"There is no column {name} to keep as codes.")

    marks = marks_in(texts for _, texts in held.values())
    reader = NumberReader(rules.separator or "", marks, notes)
    typed = {name: _column(name, *each, rules, reader) for name, each in held.items()}
    gone = {
        name: sum(
            np.count_nonzero(codes == texts.index(m)) for m in rules.missing if m and m in texts
        )
        for name, (codes, texts) in held.items()
    }
    if marked := [f"{name} {count:,}" for name, count in gone.items() if count]:
        notes.append(
            f"Cells with {listed(rules.missing)}, read as missing: {listed(marked, 30)}. The "
            "adjust menu can keep it as a code."
        )
    data = pd.DataFrame(typed, index=pd.Index(body.numbers, name="row"), copy=False)
    return Sheet(data, notes=notes, unclear=reader.unclear)


def _counts_rows(codes: NDArray[np.int32], texts: list[str]) -> bool:
    return sum(map(str.isdecimal, texts)) == len(codes)


def _column(
    name: str, codes: NDArray[np.int32], texts: list[str], rules: Rules, reader: NumberReader
) -> pd.Categorical | Floats | Ints:
    absent = {"", *rules.missing}
    is_value = ~pd.Index(texts, dtype=object).isin([*absent, DOES_NOT_APPLY])
    found = (
        None if name in rules.codes else reader.read(name, list(compress(texts, is_value.tolist())))
    )
    if found is not None:
        few = len(found) <= MOST_VALUES_OF_A_CODE and not (found % 1).any()
        if not (few and DOES_NOT_APPLY in texts):  # Goldvarb's codes may be digits
            numbers = np.full(len(texts), np.nan)
            numbers[is_value] = found
            each = looked_up(numbers, codes)
            is_whole = (np.abs(found) < 1e15).all() and not (found % 1).any()
            return each.astype(np.int64) if is_whole and not np.isnan(each).any() else each
    names = [None if text in absent else unguard(text) for text in texts]
    guarded = next((t for t, n in zip(texts, names, strict=True) if n and n != t), None)
    if guarded:
        reader.notes.append(
            f"In {name}, the apostrophe that guards codes such as {guarded[1:]} from a spreadsheet "
            "was taken off."
        )
    levels = columns.sorted_levels(filter(None, set(names)))
    narrow = columns.positions(names, levels).astype(np.min_scalar_type(-1 - len(levels)))
    return pd.Categorical.from_codes(
        looked_up(narrow, codes), pd.Index(levels, dtype=object), validate=False
    )
