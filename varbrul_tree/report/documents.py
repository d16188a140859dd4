"""Write blocks, or any result's tables, in the format that a file's ending names."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from varbrul_tree.atomic import FilePath, make_folder, write_file
from varbrul_tree.data.files.write import SEPARATORS, Row, delimited_bytes, workbook_bytes
from varbrul_tree.errors import require
from varbrul_tree.report import TABLE_FORMATS
from varbrul_tree.report.blocks import Block, Picture, Rounded
from varbrul_tree.report.html import html_document
from varbrul_tree.report.latex import latex_document
from varbrul_tree.report.markdown import markdown_document, picture_name
from varbrul_tree.result import STANDARD, Display, Listing, Result, listing
from varbrul_tree.table import Cell, Shown, Table, cell_text, sentences

MOST_WORD_CELLS = 60_000


def write_document(blocks: Sequence[Block], path: FilePath, overwrite: bool) -> None:
    file = Path(path).expanduser()
    suffix, folder = file.suffix.lower(), file.with_name(f"{file.stem}_figures")
    tables = [block.table for block in blocks if isinstance(block, Rounded)]
    if suffix == ".docx":
        from varbrul_tree.report.word import word_document

        cells = sum(len(table.rows) * len(table.columns) for table in tables)
        require(
            cells <= MOST_WORD_CELLS,
            f"That is over {MOST_WORD_CELLS:,} cells, too many for Word; save it as xlsx or HTML.",
        )
        content = word_document(blocks)
    elif suffix == ".md":
        content = markdown_document(blocks, folder.name)
    elif suffix == ".html":
        content = html_document(blocks)
    elif suffix == ".tex":
        content = latex_document(blocks)
    elif suffix == ".xlsx":
        rows = [row for table in tables for row in _rows(table)]
        require(len(rows) <= 2**20, "That is too many rows for a workbook; save it as CSV.")
        content = workbook_bytes({"tables": rows})
    else:
        content = delimited_bytes((r for t in tables for r in _rows(t)), SEPARATORS[suffix])
    write_file(path, content, overwrite=overwrite)
    for picture in (block for block in blocks if isinstance(block, Picture) and suffix == ".md"):
        write_file(make_folder(folder) / picture_name(picture), picture.png, overwrite=True)


def _rows(table: Table) -> Iterator[Row]:
    """For a spreadsheet, whose numbers are not rounded."""

    def plain(cell: Cell) -> str | float | None:
        value = cell.value if isinstance(cell, Shown) and not cell.text.startswith("[") else cell
        if isinstance(value, str | None):
            return value
        if isinstance(value, Shown) or not math.isfinite(value):
            return cell_text(cell, 0)
        return float(value)

    yield from ([text] for text in (table.title, *table.diagram) if text)
    yield from [table.columns] * bool(table.rows)
    yield from ([*map(plain, row)] for row in table.rows)
    yield from ([note] for note in table.notes)
    yield []


def save_tables(
    result: Result,
    path: FilePath,
    *,
    display: Display = STANDARD,
    details: bool = True,
    overwrite: bool = False,
) -> Listing:
    """A result's tables, or a figure's numbers, as xlsx, docx, tex, html, md, csv or tsv."""
    require(
        Path(path).suffix.lower() in TABLE_FORMATS,
        f"The name must end in one of {', '.join(TABLE_FORMATS)}.",
    )
    tables = result.tables(display) + (result.details(display) if details else [])
    write_document([Rounded(table, display.decimals) for table in tables], path, overwrite)
    return listing(sentences(f"Saved the tables in {path}."))
