"""A Word document, with tables ruled as journals want them."""

import io
from collections.abc import Sequence
from typing import Any

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt

from varbrul_tree.report.blocks import Block, Heading, Picture, Rounded
from varbrul_tree.table import printable

PAGE_WIDTH, PAGE_HEIGHT = 6.5, 8.5
INCHES_PER_CHARACTER, CELL_MARGINS = 0.092, 0.2
"""At 10 points, and generous: a number must not break if a wider font stands in."""


def word_document(blocks: Sequence[Block]) -> bytes:
    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    section, normal = document.sections[0], document.styles["Normal"]
    section.left_margin = section.right_margin = Inches(1)
    normal.font.name, normal.font.size = "Times New Roman", Pt(11)  # it has IPA, and is everywhere
    normal.paragraph_format.space_after = Pt(4)
    for block in blocks:
        match block:
            case Heading(text, level):
                document.add_heading(printable(text), level - 1)
            case Picture(png):
                width, height = block.inches()
                shrink = min(1, PAGE_WIDTH / width, PAGE_HEIGHT / height)
                document.add_picture(io.BytesIO(png), Inches(width * shrink))
            case Rounded():
                _add_table(document, block)
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def _add_table(document: Any, block: Rounded) -> None:
    table = block.table
    if table.title:
        title = document.add_paragraph()
        title.add_run(printable(table.title)).bold = True
        title.paragraph_format.keep_with_next, title.paragraph_format.space_before = True, Pt(10)
    for line in table.diagram:
        paragraph = document.add_paragraph()
        font = paragraph.add_run(printable(line)).font
        font.name, font.size, paragraph.paragraph_format.space_after = "Courier New", Pt(8), 0
    if table.rows:
        _add_grid(document, [[*map(printable, table.columns)], *block.cells()], table.numeric())
    for note in table.notes or [""] * bool(table.rows):  # Word would join two tables that touch
        document.add_paragraph(printable(note)).paragraph_format.space_before = Pt(3)


def _add_grid(document: Any, lines: list[list[str]], numeric: list[bool]) -> None:
    def widths(heading: Any) -> list[float]:
        longest = (
            max(heading(name), min(max(map(len, cells)), 45))
            for name, *cells in zip(*lines, strict=True)
        )
        return [CELL_MARGINS + INCHES_PER_CHARACTER * length for length in longest]

    wanted = widths(len)
    if sum(wanted) > PAGE_WIDTH:
        wanted = widths(lambda name: max(map(len, name.split()), default=0))
    shrink = min(1, PAGE_WIDTH / sum(wanted))
    inches = [Inches(width * shrink) for width in wanted]
    grid = document.add_table(0, len(numeric))
    grid.autofit = False
    for column, width in zip(grid.columns, inches, strict=True):
        column.width = width
    for number, line in enumerate(lines):
        row = grid.add_row()
        if number == 0:
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        sides = ["top", "bottom"] if number == 0 else ["bottom"] * (number == len(lines) - 1)
        for cell, text, is_number in zip(row.cells, line, numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(text).font.size = Pt(max(6, round(10 * shrink)))
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else None
            paragraph.paragraph_format.space_after = 0
            paragraph.paragraph_format.keep_with_next = number < min(len(lines) - 1, 25)
            if sides:
                borders = OxmlElement("w:tcBorders")
                borders.extend(
                    OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"})
                    for side in sides
                )
                cell._tc.get_or_add_tcPr().append(borders)
