"""Markdown, with its figures in a folder beside it."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from varbrul_tree.base import printable
from varbrul_tree.render.blocks import Block, Contents, Heading, Paragraph, Picture, Rounded


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&#~^@]|(?<=-)-|(?<=:)/|(?<=www)\.", r"\\\g<0>", printable(text))


def _paragraph(text: str) -> str:
    """Its first characters must not start a list."""
    return re.sub(r"^([0-9]*)([-+=.)])(?=\s|[-=]|$)", r"\1\\\2", _text(text).strip())


def picture_name(picture: Picture) -> str:
    """Named by content, so that writing one never replaces a different picture."""
    return f"figure-{hashlib.sha256(picture.png).hexdigest()[:12]}.png"


def markdown_document(blocks: Sequence[Block], folder: str) -> bytes:
    return ("\n\n".join(part for block in blocks for part in _parts(block, folder)) + "\n").encode()


def _parts(block: Block, folder: str) -> Iterator[str]:
    from tabulate import tabulate

    match block:
        case Heading(text, level):
            yield f"{'#' * level} {_text(text)}"
        case Paragraph(text, kind):
            yield ("> " if kind == "note" else "") + _paragraph(text)
        case Contents(headings):
            yield "\n".join(f"{'  ' * (h.level - 2)}- {_paragraph(h.text)}" for h in headings)
        case Picture(_, caption):
            yield f"![{_text(caption)}]({quote(folder)}/{picture_name(block)})"
            if block.is_captioned:
                yield _paragraph(caption)
        case Rounded(table):
            if table.title:
                yield f"**{_text(table.title).strip()}**"
            if table.diagram:
                diagram = "\n".join(map(printable, table.diagram))
                fence = "`" * max([2, *map(len, re.findall("`+", diagram))]) + "`"
                yield f"{fence}\n{diagram}\n{fence}"
            if table.rows:
                yield tabulate(
                    [[*map(_text, row)] for row in block.cells()],
                    [*map(_text, table.headings())],
                    "pipe",
                    disable_numparse=True,
                    colalign=["right" if numeric else "left" for numeric in table.numeric()],
                )
            yield from map(_paragraph, table.notes)
