"""A table as lines of text, within a width."""

import re
import textwrap
from dataclasses import dataclass

from varbrul_tree.base import Table, printable

HEADING = "heading"
WARNING = "warning"
ERROR = "error"


@dataclass(frozen=True)
class Window:
    """Where text is to be shown. By default it is a file, in which anything fits."""

    width: int = 80
    height: int = 1_000_000_000
    boxes: bool = False
    """Whether it has the characters for drawing lines."""


@dataclass(frozen=True)
class Line:
    text: str
    style: str = ""
    """A terminal may show it in bold or in colour. The words alone must be enough."""


def styled(text: str, style: str, window: Window, indent: str = "") -> list[Line]:
    return [Line(line, style) for line in wrapped(text, window.width, indent)]


def table_lines(table: Table, decimals: int, window: Window) -> list[Line]:
    diagram = diagram_within(table, window.width)
    lines = [*map(with_boxes, diagram)] if window.boxes else diagram
    if table.rows:
        lines += _grid(table, decimals, window.width).split("\n")
    for note in table.notes:
        lines += wrapped(note, window.width)
    return [*styled(table.title, HEADING, window), *map(Line, lines)]


def with_boxes(line: str) -> str:
    """A line of a tree, with its stem drawn."""
    words = re.sub(r"^(\|   |    )*([|`]-- )?", "", line)
    stem = line.removesuffix(words)
    return stem.replace("|--", "├──").replace("`--", "└──").replace("|", "│") + words


def diagram_within(table: Table, width: int) -> list[str]:
    """A line that is too long goes on below, beside the same stem."""
    lines = []
    for line in table.diagram:
        stem = line[: len(line) - len(line.lstrip("|`- "))]
        lines += wrapped(line, width, re.sub("[`-]", " ", stem) + "    ")
    return lines


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    room = max(width, len(indent) + 20) if indent else width
    return textwrap.wrap(
        printable(text),
        room,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _grid(table: Table, decimals: int, width: int) -> str:
    """Lay the cells out. A table that is too wide loses its padding, then wraps its text, and at
    last goes on below, with its labels repeated."""
    from wcwidth import wcswidth

    def widths() -> list[int]:
        return [
            max(
                wcswidth(piece) + padding * (row == 0)
                for row, cell in enumerate(column)
                for piece in cell.split("\n")
            )
            for column in zip(*lines, strict=True)
        ]

    def too_wide() -> bool:
        return sum(widths()) + 2 * (len(numeric) - 1) > width

    numeric = table.numeric()
    padding = 2
    lines = [[*map(printable, table.headings())], *table.texts(decimals)]
    if too_wide():
        padding = 0
    whole = lines
    for share in (2, 3, 4, 5)[len(numeric) > 3 :]:
        if padding or not too_wide():
            break
        room = max(12, width // share)
        lines = [["\n".join(wrapped(cell, room)) for cell in line] for line in whole]
        lines[0] = ["\n".join(wrapped(name, 10)) for name in table.headings()]
    blocks = table.blocks([needed + 2 for needed in widths()], width + 2)
    return "\n\n".join(
        _aligned([[line[i] for i in block] for line in lines], [numeric[i] for i in block], padding)
        for block in blocks
    )


def _aligned(lines: list[list[str]], numeric: list[bool], padding: int) -> str:
    import tabulate

    usual = tabulate.MIN_PADDING  # beside each heading
    tabulate.MIN_PADDING = padding
    try:
        sides = ["right" if is_number else "left" for is_number in numeric]
        text = tabulate.tabulate(lines[1:], lines[0], disable_numparse=True, colalign=sides)
    finally:
        tabulate.MIN_PADDING = usual
    return "\n".join(line.rstrip() for line in text.splitlines())
