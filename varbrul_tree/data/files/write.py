"""Save tokens, or any rows of cells, so that a spreadsheet leaves every code as it is."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.atomic import FilePath, write_file
from varbrul_tree.data import columns
from varbrul_tree.data.files import kinds
from varbrul_tree.data.files.guard import guard
from varbrul_tree.errors import require
from varbrul_tree.result import Listing, listing
from varbrul_tree.table import sentences
from varbrul_tree.words import counted

Row = Sequence[str | float | None]
SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}


def save_data(
    data: pd.DataFrame, path: FilePath, *, verbatim: bool = False, overwrite: bool = False
) -> Listing:
    """Save as xlsx, CSV or TSV, by the file's ending.

    A `verbatim` text file is for R: no code is guarded against spreadsheets.
    """
    suffix, header = Path(path).suffix.lower(), [str(name) for name in data.columns]
    require(suffix in (".xlsx", *SEPARATORS), "The file's name must end in .xlsx, .csv or .tsv.")
    if suffix == ".xlsx":
        require(not verbatim, "A verbatim file's name must end in .csv or .tsv.")
        require(len(data) < 2**20, "A workbook holds at most 1,048,575 tokens; save as CSV.")
        sheets = {
            kinds.DATA_SHEET: [header, *_rows(data, kinds.NO_VALUES)],
            kinds.SHEET: kinds.description(data),
        }
        content = workbook_bytes(sheets)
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


def delimited_bytes(rows: Iterable[Row], separator: str, verbatim: bool = False) -> bytes:
    """Guarded text starts with a byte-order mark and a quoted row, by which the reader knows it."""
    known: dict[str, str] = {}

    def text(cell: str | float | None) -> str:
        if isinstance(cell, str):
            return cell if verbatim else known.get(cell) or known.setdefault(cell, guard(cell))
        return "" if cell is None else "NA" if math.isnan(cell) else columns.label(cell)

    out, lines = io.StringIO(newline=""), (map(text, row) for row in rows)
    csv.writer(out, delimiter=separator, quoting=csv.QUOTE_ALL).writerow(next(lines))
    csv.writer(out, delimiter=separator).writerows(lines)
    return out.getvalue().encode("utf-8" if verbatim else "utf-8-sig")


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, which is one too few to give it back."""

    def __format__(self, specification: str) -> str:
        return columns.label(float(self))


def workbook_bytes(sheets: Mapping[str, Iterable[Row]]) -> bytes:
    from xlsxwriter import Workbook

    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        as_text = book.add_format({"num_format": "@"})  # also once the cell is edited
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if name == kinds.SHEET:
                sheet.hide()
            for r, row in enumerate(rows):
                for c, cell in enumerate(row):
                    if isinstance(cell, str) and cell:
                        _write_text(sheet, r, c, cell, as_text)
                    elif isinstance(cell, int | float) and math.isfinite(cell):
                        sheet.write_number(r, c, _Exact(cell))
    return out.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    require(len(text) < 2**15, "A workbook's cell holds at most 32,767 characters; save as CSV.")
    if text.startswith("<r>") and text.endswith("</r>"):  # write_string would take it for markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
