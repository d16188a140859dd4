"""A table's grid for Word, ruled as journals want it."""

import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from varbrul_tree.base import Floats, printable

UPRIGHT = 6.5
SIDEWAYS = 9.0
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
ROWS_KEPT_TOGETHER = 25
_RULE = 'w:val="single" w:sz="6"'


def fitting(lines: list[list[str]]) -> tuple[float, int, list[float]]:
    """The page's width, the font's size and the columns' widths.

    Headings wrap first, then the font shrinks, then cells wrap between words, and then the page
    is turned. Numbers and words never break, so a table that is still too wide is left so.
    """

    def length(text: str) -> float:
        return min(sum(CHARACTER_WIDTHS.get(c, 1) for c in text), LONGEST_LINE)

    def longest_word(text: str) -> float:
        # An interval stays whole: a line would end after a minus sign, as after any hyphen.
        words = [text] if re.search(r" [-−]\d", text) else text.split(" ")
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


def grid(
    lines: list[list[str]],
    spans: list[tuple[str, int]],
    numeric: list[bool],
    widths: list[float],
    style: str,
) -> Any:
    """Written as XML, since python-docx takes a millisecond for each cell."""

    def cell(text: str, side: str, rules: Sequence[str], keep: bool, columns: int = 1) -> str:
        span = f'<w:gridSpan w:val="{columns}"/>' if columns > 1 else ""
        borders = (
            f"<w:tcBorders>{''.join(f'<w:{rule} {_RULE}/>' for rule in rules)}</w:tcBorders>"
            if rules
            else ""
        )
        return (
            f'<w:tc><w:tcPr>{span}{borders}</w:tcPr><w:p><w:pPr><w:pStyle w:val="{style}"/>'
            f'{"<w:keepNext/>" if keep else ""}<w:jc w:val="{side}"/></w:pPr>'
            f'<w:r><w:t xml:space="preserve">{escape(printable(text))}</w:t></w:r></w:p></w:tc>'
        )

    def row(cells: Iterable[str], repeats: bool) -> str:
        header = "<w:tblHeader/>" if repeats else ""
        return f"<w:tr><w:trPr><w:cantSplit/>{header}</w:trPr>{''.join(cells)}</w:tr>"

    sides = ["right" if is_number else "left" for is_number in numeric]
    rows = []
    if has_spans := any(span for span, _ in spans):
        ruled = (
            cell(span, "center", ["top", "bottom"] if span else ["top"], True, n)
            for span, n in spans
        )
        rows.append(row(ruled, repeats=True))
    for number, line in enumerate(lines):
        is_last = number == len(lines) - 1
        rules = ["bottom"] if is_last or not number else []
        if not (number or has_spans):
            rules.insert(0, "top")
        keep = number < ROWS_KEPT_TOGETHER and not is_last
        rows.append(
            row((cell(*pair, rules, keep) for pair in zip(line, sides, strict=True)), not number)
        )
    margin = f'w:w="{_twips(CELL_MARGIN)}" w:type="dxa"'
    columns = "".join(f'<w:gridCol w:w="{_twips(width)}"/>' for width in widths)
    return parse_xml(
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(map(_twips, widths))}" w:type="dxa"/>'
        f'<w:tblLayout w:type="fixed"/>'
        f"<w:tblCellMar><w:left {margin}/><w:right {margin}/></w:tblCellMar></w:tblPr>"
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _twips(inches: float) -> int:
    return int(inches * 1440)
