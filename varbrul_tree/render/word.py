"""A Word document."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from docx import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from varbrul_tree.base import printable
from varbrul_tree.render.blocks import Block, Contents, Heading, Paragraph, Picture, Rounded
from varbrul_tree.render.text import diagram_within
from varbrul_tree.render.word_table import SIDEWAYS, SIZES, UPRIGHT, fitting, grid

PICTURE_HEIGHT = 8.0
"""In inches."""
LINE_OF_TEXT = 90
DIAGRAM_WIDTH = 96
"""In characters."""
LEGIBLE_SHRINKING = 0.5


def word_document(blocks: Sequence[Block]) -> bytes:
    document = _blank()
    for place, block in enumerate(blocks):
        # A heading goes onto the page of what follows it, which may be a sideways one.
        follows = next((each for each in blocks[place:] if not isinstance(each, Heading)), None)
        is_table = isinstance(follows, Rounded) and follows.table.rows
        if isinstance(block, Rounded):
            _add_table(document, block)
            continue
        _turn_page(document, _layout(cast(Rounded, follows))[1] if is_table else UPRIGHT)
        match block:
            case Heading(text, level):
                document.add_heading(printable(text), level - 1)
            case Paragraph(text, kind):
                paragraph = document.add_paragraph(printable(text), kind.capitalize())
                is_brief = len(text) < LINE_OF_TEXT and isinstance(blocks[place - 1], Heading)
                paragraph.paragraph_format.keep_with_next = is_brief
            case Contents(headings):
                for heading in headings:
                    line = document.add_paragraph(printable(heading.text), "Cell 10")
                    line.paragraph_format.left_indent = Inches(0.25 * (heading.level - 2))
            case Picture():
                _add_picture(document, block)
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def _blank() -> Any:
    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    section = document.sections[0]
    section.left_margin = section.right_margin = Inches(1)
    page_number = section.footer.paragraphs[0]
    page_number.alignment = WD_ALIGN_PARAGRAPH.CENTER
    page_number._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    normal = document.styles["Normal"]
    normal.font.name = "Times New Roman"  # it has IPA, and is everywhere
    normal.font.size = Pt(11)
    normal.paragraph_format.space_after = Pt(5)
    normal.paragraph_format.line_spacing = 1.0
    for name, size in {"Title": 20, "Heading 1": 14, "Heading 2": 12, "Caption": 10}.items():
        font = document.styles[name].font
        font.size = Pt(size)
        font.color.rgb = RGBColor(0, 0, 0)
        document.styles[name].element.rPr._remove_rFonts()  # the theme's, in place of ours
    document.styles["Caption"].font.bold = False

    def style(name: str, size: int = 11) -> Any:
        added = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        added.base_style = normal
        added.font.size = Pt(size)
        return added

    for size in SIZES:
        style(f"Cell {size}", size).paragraph_format.space_after = 0
    style("Plain")
    style("Byline", 12)
    style("Under a table", 9).paragraph_format.space_before = Pt(3)
    reference = style("Reference", 10).paragraph_format
    reference.left_indent = Inches(0.3)
    reference.first_line_indent = Inches(-0.3)
    note = style("Note")
    grey = {qn("w:val"): "clear", qn("w:fill"): "EEEEEE"}
    note.element.get_or_add_pPr().append(OxmlElement("w:shd", grey))
    note.paragraph_format.left_indent = note.paragraph_format.right_indent = Inches(0.25)
    note.font.italic = True
    return document


def _layout(block: Rounded) -> tuple[list[list[str]], float, int, list[float]]:
    """Its lines of cells, and the room, font size and column widths that they take."""
    lines = [[*map(printable, block.table.columns)], *block.cells()]
    return lines, *fitting(lines)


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
    if picture.is_captioned:
        document.paragraphs[-1].paragraph_format.keep_with_next = True
        document.add_paragraph(printable(picture.caption), "Caption")
    if shrink < LEGIBLE_SHRINKING:
        document.add_paragraph(f"Reduced to {shrink:.0%} to fit the page. Enlarge it to read it.")


def _add_table(document: Any, block: Rounded) -> None:
    table = block.table
    if table.rows:
        lines, room, size, widths = _layout(block)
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
        spans = replace(table, spans=[table.spans[i] for i in part if table.spans]).runs()
        style = document.styles[f"Cell {size}"].style_id
        made = grid(own, spans, [numeric[i] for i in part], [widths[i] for i in part], style)
        document.element.body.sectPr.addprevious(made)
    if table.rows and not table.notes:
        document.add_paragraph("", "Cell 8")
    for note in table.notes:
        document.add_paragraph(printable(note), "Under a table" if table.rows else None)
