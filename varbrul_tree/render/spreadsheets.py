"""Rows of cells as CSV or xlsx, written so that a spreadsheet leaves every code as it is."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from varbrul_tree.base import label, require
from varbrul_tree.render.guard import guard

Row = Sequence[str | float | None]
SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}


def delimited_bytes(rows: Iterable[Row], separator: str, verbatim: bool = False) -> bytes:
    """Guarded text starts with a byte-order mark and a quoted row, by which the reader knows it."""
    known: dict[str, str] = {}

    def text(cell: str | float | None) -> str:
        if isinstance(cell, str):
            return cell if verbatim else known.get(cell) or known.setdefault(cell, guard(cell))
        return "" if cell is None else "NA" if math.isnan(cell) else label(cell)

    out = io.StringIO(newline="")
    lines = (map(text, row) for row in rows)
    csv.writer(out, delimiter=separator, quoting=csv.QUOTE_ALL).writerow(next(lines))
    csv.writer(out, delimiter=separator).writerows(lines)
    return out.getvalue().encode("utf-8" if verbatim else "utf-8-sig")


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, which is one too few to give it back."""

    def __format__(self, specification: str) -> str:
        return label(float(self))


def workbook_bytes(sheets: Mapping[str, Iterable[Row]], hidden: str = "") -> bytes:
    from xlsxwriter import Workbook

    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        as_text = book.add_format({"num_format": "@"})  # also once the cell is edited
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if name == hidden:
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
