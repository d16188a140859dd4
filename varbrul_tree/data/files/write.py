"""Save tokens so that a spreadsheet leaves every code as it is."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from varbrul_tree.base import FilePath, Switch, counted, public, require, sentences, write_file
from varbrul_tree.data import columns
from varbrul_tree.data.files import kinds
from varbrul_tree.render import SEPARATORS, Row, delimited_bytes, workbook_bytes
from varbrul_tree.results import Listing, listing


@public(
    verbatim=Switch(
        "Write every code exactly as it is, for R. A spreadsheet would take -ing for a formula."
    )
)
def save_data(
    data: pd.DataFrame, path: FilePath, *, verbatim: bool = False, overwrite: bool = False
) -> Listing:
    """Save as xlsx, CSV or TSV, by the file's ending. Codes such as -ing stay text when a
    spreadsheet opens it.

    Example:
        >>> vt.save_data(vt.example("department_store"), "tokens.xlsx")
    """
    suffix = Path(path).suffix.lower()
    header = [str(name) for name in data.columns]
    require(suffix in (".xlsx", *SEPARATORS), "The file's name must end in .xlsx, .csv or .tsv.")
    if suffix == ".xlsx":
        require(not verbatim, "A verbatim file's name must end in .csv or .tsv.")
        require(len(data) < 2**20, "A workbook holds at most 1,048,575 tokens; save as CSV.")
        sheets: dict[str, Iterable[Row]] = {
            kinds.DATA_SHEET: chain([header], _rows(data, kinds.NO_VALUES)),
            kinds.SHEET: kinds.description(data),
        }
        content = workbook_bytes(sheets, hidden=kinds.SHEET)
    elif verbatim:
        content = delimited_bytes([header, *_rows(data, None)], SEPARATORS[suffix], verbatim=True)
    else:
        content = delimited_bytes([header, *_rows(data, math.nan)], SEPARATORS[suffix])
    write_file(path, content, overwrite=overwrite)
    return listing(sentences(f"Saved {counted(len(data), 'token')} in {path}."))


def _rows(data: pd.DataFrame, placeholder: str | float | None) -> Iterator[Row]:
    """`placeholder` starts a row that has no values, which would otherwise be no token."""
    cells = []
    for name in data.columns:
        if columns.is_numeric(data[name]):
            numbers = columns.as_numbers(data[name])
            cells.append(np.where(np.isnan(numbers), np.array(None), numbers))
        else:
            held = columns.as_codes(data[name])
            cells.append(np.array([*held.categories, None], object)[held.codes])
    cells[0][data.isna().all(axis=1).to_numpy()] = placeholder
    return zip(*(values.tolist() for values in cells), strict=True)
