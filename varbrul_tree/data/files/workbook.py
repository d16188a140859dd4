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

from varbrul_tree.base import UserError, label
from varbrul_tree.data.files import kinds, limits
from varbrul_tree.data.files.cells import Rules, Sheet, sheet_of
from varbrul_tree.data.files.grid import Grid

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb'<c [^>]*?r="([A-Z]{1,3})([0-9]+)"[^>]*(?<!/)>')


@contextmanager
def _errors_explained() -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UserError(
            f"The workbook is damaged, locked or of an unknown kind ({error})."
        ) from error


class Workbook:
    def __init__(self, raw: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum

        with _errors_explained():
            if raw.startswith(SIGNATURES[0]):
                _require_modest(zipfile.ZipFile(io.BytesIO(raw)))
            book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            self.sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names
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
        return replace(sheet_of(grid, rules), how=how)

    def _rows(self, name: str) -> Iterator[list[str]]:
        rows = self.sheets[name].to_python(skip_empty_area=False, preserve_errors=True)
        return ([cell if isinstance(cell, str) else _text(cell) for cell in row] for row in rows)


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return label(getattr(cell, "value", cell))  # an error such as #N/A has its text as a value


def _require_modest(archive: zipfile.ZipFile) -> None:
    limits.require_bytes(
        sum(part.file_size for part in archive.infolist()), "Unpacked, the workbook is"
    )
    for name in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            continue
        # A sheet is held as a full rectangle, so one far-off cell would fill the memory.
        with archive.open(name) as part:
            declared = re.search(rb'<dimension ref="A1:([A-Z]{1,3})([0-9]+)"', part.read(4000))
        if not declared or _column_number(declared[1]) * int(declared[2]) > limits.MOST_CELLS:
            width = height = 0
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                width = max(width, _column_number(cell[1]))
                height = max(height, int(cell[2]))
            limits.require_cells(width * height)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
