"""Write blocks in the format that a file's ending names."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from varbrul_tree.base import (
    Cell,
    FilePath,
    Shown,
    Table,
    cell_text,
    make_folder,
    require,
    write_file,
)
from varbrul_tree.render.blocks import Block, Picture, Rounded
from varbrul_tree.render.html import html_document
from varbrul_tree.render.latex import latex_document
from varbrul_tree.render.markdown import markdown_document, picture_name
from varbrul_tree.render.spreadsheets import SEPARATORS, Row, delimited_bytes
from varbrul_tree.render.workbook import workbook_bytes

MOST_WORD_CELLS = 60_000


def write_document(blocks: Sequence[Block], path: FilePath, overwrite: bool) -> None:
    file = Path(path).expanduser()
    suffix = file.suffix.lower()
    folder = file.with_name(f"{file.stem}_figures")
    tables = [block.table for block in blocks if isinstance(block, Rounded)]
    if suffix == ".docx":
        from varbrul_tree.render.word import word_document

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
    if table.rows:
        yield table.headings()
    yield from ([*map(plain, row)] for row in table.rows)
    yield from ([note] for note in table.notes)
    yield []
