"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from varbrul_tree.base import UserError, label, listed, require
from varbrul_tree.data.files import kinds, limits
from varbrul_tree.data.files.cells import Rules, Sheet, sheet_of
from varbrul_tree.data.files.grid import Grid

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb'<c [^>]*?r="([A-Z]{1,3})([0-9]+)"[^>]*(?<!/)>')


_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+[0-9]+)"(?![^>]*t="str")[^>]*>'
    rb"<f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"
)
_SPANS_ROWS = re.compile(rb'rows-spanned="(?!1")')
ALWAYS_READ = 2_000_000
"""A sheet's rectangle may have this many cells, however empty it is."""


@contextmanager
def _errors_explained() -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
        ElementTree.ParseError,
    ) as error:
        raise UserError(
            f"The workbook is damaged, locked or of an unknown kind ({error})."
        ) from error


class Workbook:
    def __init__(self, raw: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum

        with _errors_explained():
            self.uncalculated = {}
            self.hides_merges = False
            is_ods = False
            if raw.startswith(SIGNATURES[0]):
                archive = zipfile.ZipFile(io.BytesIO(raw))
                self.uncalculated = _inspected(archive)
                if is_ods := "content.xml" in archive.namelist():  # whose merges calamine lacks
                    self.hides_merges = bool(_SPANS_ROWS.search(archive.read("content.xml")))
            self.has_merges = not is_ods
            book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            self.sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=not is_ods) for name in names
            }

    def tables(self) -> list[str]:
        """The sheets that hold data."""
        filled = [
            name for name, sheet in self.sheets.items() if sheet.height and name != kinds.SHEET
        ]
        return [name for name in filled if self.sheets[name].height > 1] or filled

    def read(self, name: str, rules: Rules) -> Sheet:
        limits.require_cells(self.sheets[name].height * self.sheets[name].width)
        grid = Grid.of(self._rows(name))
        how = f"workbook, sheet {name}"
        if kinds.SHEET in self.sheets and name == kinds.DATA_SHEET:
            saved = kinds.restored(grid, self._rows(kinds.SHEET))
            if saved is not None:
                return Sheet(saved, how)
        merged = (self.has_merges and self.sheets[name].merged_cell_ranges) or []
        sheet = sheet_of(replace(grid, merged=merged), rules)
        if any(top >= sheet.data.index[0] - 1 for (top, _), _ in merged):
            sheet.notes.append("A merged cell's value was given to all the cells that it covers.")
        if self.hides_merges:
            sheet.notes.append(
                "The workbook has merged cells, and only the first row of each got its value. "
                "Save it as xlsx to have all filled."
            )
        if cells := self.uncalculated.get(name):
            sheet.notes.append(
                f"Formulas with no stored value were read as missing: {listed(cells)}. Open the "
                "workbook in a spreadsheet, save it, and load it again."
            )
        return replace(sheet, how=how)

    def _rows(self, name: str) -> Iterator[list[str]]:
        rows = self.sheets[name].to_python(skip_empty_area=False, preserve_errors=True)
        return ([cell if isinstance(cell, str) else _text(cell) for cell in row] for row in rows)


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return label(getattr(cell, "value", cell))  # an error such as #N/A has its text as a value


def _inspected(archive: zipfile.ZipFile) -> dict[str, list[str]]:
    """For each sheet, its formulas that have no stored value. One that is too large is refused."""
    limits.require_bytes(
        sum(part.file_size for part in archive.infolist()), "Unpacked, the workbook is"
    )
    names = _sheet_names(archive)
    uncalculated = {}
    for path in archive.namelist():
        if part := re.fullmatch(r"xl/worksheets/([^/]+\.xml)", path):
            xml = archive.read(path)
            _require_compact(xml)
            found = _UNCALCULATED.findall(xml) if b"<f" in xml else []
            uncalculated[names.get(part[1], path)] = [cell.decode() for cell in found]
    return uncalculated


def _sheet_names(archive: zipfile.ZipFile) -> dict[str, str]:
    """By the name of each one's file."""
    parts = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not set(parts) <= set(archive.namelist()):
        return {}
    book, links = (ElementTree.fromstring(archive.read(part)) for part in parts)
    files = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
    return {
        files.get(value, ""): sheet.get("name", "")
        for sheet in book.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def _require_compact(xml: bytes) -> None:
    """A sheet is held as a full rectangle, so one far-off cell would fill the memory. A real cell
    takes some twenty bytes, so a rectangle of more cells than bytes is all but empty."""
    most = min(max(ALWAYS_READ, len(xml)), limits.MOST_CELLS)
    declared = re.search(rb'<dimension ref="A1:([A-Z]{1,3})([0-9]+)"', xml[:4000])
    is_slow_to_scan = len(xml) > ALWAYS_READ
    if is_slow_to_scan and declared and _column_number(declared[1]) * int(declared[2]) <= most:
        return
    cells = _FILLED_CELL.findall(xml)
    column = max({letters for letters, _ in cells}, key=_column_number, default=b"A")
    row = max((int(digits) for _, digits in cells), default=0)
    require(
        _column_number(column) * row <= most,
        f"A sheet reaches to column {column.decode()} and row {row:,}, which makes too many "
        "cells. If a stray one lies far from the table, delete it.",
    )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
