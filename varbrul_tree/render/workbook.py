"""Rows of cells as an xlsx workbook, in which text stays text.

The sheets' XML is written here, since the libraries take five microseconds for each cell, and a
token table has millions of cells but few different ones.
"""

import io
import math
import re
import zipfile
from collections.abc import Iterable, Mapping
from xml.sax.saxutils import escape, quoteattr

from varbrul_tree.base import label, require
from varbrul_tree.render.spreadsheets import Row

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"

_RELS = '<Default Extension="rels" '
_RELS += 'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'

# The second format is Text, so that a code stays one also when its cell is edited.
_STYLES = (
    f'<styleSheet {_MAIN}><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    "<borders><border><left/><right/><top/><bottom/><diagonal/></border></borders>"
    '<cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs>'
    '<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>'
    '</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class _Cells(dict[str | float | None, str]):
    """Each different cell's XML, made when it is first met."""

    def __init__(self) -> None:
        self.strings: list[str] = []

    def __missing__(self, cell: str | float | None) -> str:
        if isinstance(cell, str) and cell:
            require(
                len(cell) < 2**15, "A workbook's cell holds at most 32,767 characters; save as CSV."
            )
            self[cell] = f'<c s="1" t="s"><v>{len(self.strings)}</v></c>'
            text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(cell))
            self.strings.append(f'<si><t xml:space="preserve">{text}</t></si>')
        elif isinstance(cell, int | float) and math.isfinite(cell):
            self[cell] = f"<c><v>{label(float(cell))}</v></c>"
        else:
            self[cell] = "<c/>"
        return self[cell]


def _relations(targets: Mapping[str, str]) -> str:
    each = (
        f'<Relationship Id="rId{i}" Type="{_OFFICE}/{kind}" Target="{target}"/>'
        for i, (target, kind) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(each)}</Relationships>'


def workbook_bytes(sheets: Mapping[str, Iterable[Row]], hidden: str = "") -> bytes:
    cells = _Cells()
    files = {}
    kinds = {}
    listed_sheets = []
    for number, (name, rows) in enumerate(sheets.items(), 1):
        lines = (
            f'<row r="{r}">{"".join(map(cells.__getitem__, row))}</row>'
            for r, row in enumerate(rows, 1)
        )
        file = f"worksheets/sheet{number}.xml"
        files[f"xl/{file}"] = (
            f"<worksheet {_MAIN}><sheetData>{''.join(lines)}</sheetData></worksheet>"
        )
        kinds[file] = "worksheet"
        state = "hidden" if name == hidden else "visible"
        listed_sheets.append(
            f'<sheet name={quoteattr(name)} sheetId="{number}" state="{state}" r:id="rId{number}"/>'
        )
    kinds |= {"styles.xml": "styles", "sharedStrings.xml": "sharedStrings"}
    types = "".join(
        f'<Override PartName="/xl/{file}" ContentType="{_TYPE}.{kind}+xml"/>'
        for file, kind in {"workbook.xml": "sheet.main", **kinds}.items()
    )
    files |= {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">{_RELS}{types}</Types>',
        "_rels/.rels": _relations({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _relations(kinds),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_OFFICE}">'
        f"<sheets>{''.join(listed_sheets)}</sheets></workbook>",
        "xl/styles.xml": _STYLES,
        "xl/sharedStrings.xml": f"<sst {_MAIN}>{''.join(cells.strings)}</sst>",
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as book:
        for file in sorted(files):
            book.writestr(
                file, f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{files[file]}'
            )
    return out.getvalue()
