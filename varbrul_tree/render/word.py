"""A Word document, with tables ruled as journals want them."""

import io
import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np
from docx import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt

from varbrul_tree.base import Floats, printable
from varbrul_tree.render.blocks import Block, Heading, Picture, Rounded
from varbrul_tree.render.text import diagram_within

UPRIGHT = 6.5
SIDEWAYS = 9.0
PICTURE_HEIGHT = 8.5
"""The room on a page, in inches, as are all lengths here."""
CELL_MARGIN = 0.05
CHARACTER_PER_POINT = 0.0092
"""Generous: a number must not break if a wider font stands in."""
CHARACTER_WIDTHS = {
    **dict.fromkeys(" .,:-[]il", 0.6),
    **dict.fromkeys(ascii_uppercase, 1.2),
    **dict.fromkeys("mwMW%", 1.5),
}
SIZES = (10, 9, 8)
LONGEST_LINE = 45
DIAGRAM_WIDTH = 96
"""In characters."""
LEGIBLE_SHRINKING = 0.5


def word_document(blocks: Sequence[Block]) -> bytes:
    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    section = document.sections[0]
    normal = document.styles["Normal"]
    section.left_margin = section.right_margin = Inches(1)
    normal.font.name = "Times New Roman"  # it has IPA, and is everywhere
    normal.font.size = Pt(11)
    normal.paragraph_format.space_after = Pt(4)
    for size in SIZES:
        style = document.styles.add_style(f"Cell {size}", WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = normal
        style.font.size = Pt(size)
        style.paragraph_format.space_after = 0
    for block in blocks:
        match block:
            case Heading(text, level):
                _turn_page(document, UPRIGHT)
                document.add_heading(printable(text), level - 1)
            case Picture():
                _turn_page(document, UPRIGHT)
                _add_picture(document, block)
            case Rounded():
                _add_table(document, block)
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def _turn_page(document: Any, room: float) -> None:
    section = document.sections[-1]
    if (section.orientation == WD_ORIENT.LANDSCAPE) != (room == SIDEWAYS):
        if document.paragraphs:
            section = document.add_section()
        section.orientation = WD_ORIENT.LANDSCAPE if room == SIDEWAYS else WD_ORIENT.PORTRAIT
        section.page_width, section.page_height = section.page_height, section.page_width


def _add_picture(document: Any, picture: Picture) -> None:
    width, height = picture.inches()
    shrink = min(1, UPRIGHT / width, PICTURE_HEIGHT / height)
    document.add_picture(io.BytesIO(picture.png), Inches(width * shrink))
    if shrink < LEGIBLE_SHRINKING:
        document.add_paragraph(f"Reduced to {shrink:.0%} to fit the page. Enlarge it to read it.")


def _add_table(document: Any, block: Rounded) -> None:
    table = block.table
    lines = [[*map(printable, table.columns)], *block.cells()]
    if table.rows:
        room, size, widths = _fitting(lines)
        _turn_page(document, room)
    if table.title:
        title = document.add_paragraph()
        title.add_run(printable(table.title)).bold = True
        title.paragraph_format.keep_with_next = True
        title.paragraph_format.space_before = Pt(10)
    for line in diagram_within(table, DIAGRAM_WIDTH):
        paragraph = document.add_paragraph()
        font = paragraph.add_run(line).font
        font.name = "Courier New"
        font.size = Pt(8)
        paragraph.paragraph_format.space_after = 0
    numeric = table.numeric()
    for number, part in enumerate(table.blocks(widths, room + 1e-9) if table.rows else ()):
        if number:
            document.add_paragraph()  # Word would join two tables that touch
        own = [[line[i] for i in part] for line in lines]
        _add_grid(document, own, [numeric[i] for i in part], [widths[i] for i in part], size)
    if table.rows and not table.notes:
        document.add_paragraph().paragraph_format.space_before = Pt(3)
    for note in table.notes:
        document.add_paragraph(printable(note)).paragraph_format.space_before = Pt(3)


def _fitting(lines: list[list[str]]) -> tuple[float, int, list[float]]:
    """The page's width, the font's size and the columns' widths.

    Headings wrap first, then the font shrinks, then cells wrap between words, and then the page
    is turned. Numbers and words never break, so a table that is still too wide is left so.
    """

    def length(text: str) -> float:
        return min(sum(CHARACTER_WIDTHS.get(c, 1) for c in text), LONGEST_LINE)

    def longest_word(text: str) -> float:
        # An interval stays whole: a line would end after a minus sign, as after any hyphen.
        words = [text] if re.search(r" -\d", text) else text.split()
        return max(map(length, words), default=0)

    whole = []
    headings_wrapped = []
    all_wrapped = []
    for name, *cells in zip(*lines, strict=True):
        longest = max(map(length, cells))
        heading = longest_word(name)
        whole.append(max(longest, length(name)))
        headings_wrapped.append(max(longest, heading))
        all_wrapped.append(max(*map(longest_word, cells), heading))

    def inches(lengths: list[float], size: int) -> Floats:
        return np.array([2 * CELL_MARGIN + CHARACTER_PER_POINT * size * each for each in lengths])

    for room in (UPRIGHT, SIDEWAYS):
        for lengths, size in ((whole, SIZES[0]), *((headings_wrapped, size) for size in SIZES)):
            if (wanted := inches(lengths, size)).sum() <= room:
                return room, size, wanted.tolist()
        if (least := inches(all_wrapped, size)).sum() <= room:
            spare = (room - least.sum()) / (wanted - least).sum()
            return room, size, (least + spare * (wanted - least)).tolist()
    return room, size, wanted.tolist()


def _add_grid(
    document: Any, lines: list[list[str]], numeric: list[bool], widths: list[float], size: int
) -> None:
    grid = document.add_table(0, len(numeric))
    grid.autofit = False
    margin = {qn("w:w"): str(Inches(CELL_MARGIN).twips), qn("w:type"): "dxa"}
    grid._tbl.tblPr.find(qn("w:tblLayout")).addnext(
        _element("tblCellMar", ["left", "right"], margin)
    )
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Inches(width)
    rule = {qn("w:val"): "single", qn("w:sz"): "6"}
    style = document.styles[f"Cell {size}"].style_id
    for number, line in enumerate(lines):
        row = grid.add_row()
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
        if number == 0:
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        sides = ["top", "bottom"] if number == 0 else ["bottom"] if number == len(lines) - 1 else []
        for cell, text, is_number in zip(row.cells, line, numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style  # by name, each cell would search all the styles
            paragraph.add_run(text)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else None
            paragraph.paragraph_format.keep_with_next = number < min(len(lines) - 1, 25)
            if sides:
                cell._tc.get_or_add_tcPr().append(_element("tcBorders", sides, rule))


def _element(name: str, sides: list[str], attributes: dict[str, str]) -> Any:
    element = OxmlElement(f"w:{name}")
    element.extend(OxmlElement(f"w:{side}", attributes) for side in sides)
    return element
