"""Rows of cells as CSV or TSV, written so that a spreadsheet leaves every code as it is."""

import csv
import io
import math
from collections.abc import Iterable, Sequence

from varbrul_tree.base import label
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
