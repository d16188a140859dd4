"""One self-contained HTML file."""

import base64
import html
import re
from collections.abc import Iterator, Sequence

from varbrul_tree.base import Table, printable
from varbrul_tree.render.blocks import Block, Contents, Heading, Paragraph, Picture, Rounded

STYLE = """
body { font: 16px/1.5 "Charis SIL", Charter, Cambria, "DejaVu Serif", serif; color: #1a1a1a;
  background: white; max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ccc }
p { margin: .4rem 0 } p.title { font-weight: bold; margin-top: 1.2rem }
div, pre { overflow-x: auto } pre { font-size: .8rem }
table { border-collapse: collapse; border-block: 2px solid; font-size: .9rem; margin: .4rem 0 }
thead { border-bottom: 1px solid } th, td { padding: .1rem .7rem; text-align: left }
.number { text-align: right; font-variant-numeric: tabular-nums }
figure { margin: 1.2rem 0; break-inside: avoid } img { max-width: 100% }
figcaption, p.under { font-size: .9rem } th.span { text-align: center; border-bottom: 1px solid }
h2, h3, p.title { break-after: avoid } p.reference { margin-left: 2rem; text-indent: -2rem }
p.note { border-left: 4px solid #555; background: #f2f2f2; padding: .4rem .8rem; margin: .8rem 0 }
nav a { display: block; color: inherit } nav a.h3 { margin-left: 1.5rem }
@media print { body { font-size: 11pt; line-height: 1.3; margin: 0 } }
"""


def _text(text: str) -> str:
    return html.escape(printable(text))


def _anchor(heading: str) -> str:
    return re.sub(r"\W+", "-", heading.lower())


def _spans(table: Table) -> str:
    cells = "".join(
        f'<th class="span" colspan="{count}">{_text(span)}</th>' if span else "<th></th>" * count
        for span, count in table.runs()
    )
    return f"<tr>{cells}</tr>" if any(table.spans) else ""


def html_document(blocks: Sequence[Block]) -> bytes:
    title = next((block.text for block in blocks if isinstance(block, Heading)), "Tables")
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title>\n<style>{STYLE}</style>\n</head>\n<body>",
        *(line for block in blocks for line in _lines(block)),
        "</body>\n</html>\n",
    ]
    return "\n".join(lines).encode()


def html_fragment(blocks: Sequence[Block]) -> str:
    """For a page that has its own style, such as a notebook."""
    return "\n".join(line for block in blocks for line in _lines(block))


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text, level):
            yield f'<h{level} id="{_anchor(text)}">{_text(text)}</h{level}>'
        case Paragraph(text, kind):
            yield f'<p class="{kind}">{_text(text)}</p>'
        case Contents(headings):
            links = (
                f'<a class="h{h.level}" href="#{_anchor(h.text)}">{_text(h.text)}</a>'
                for h in headings
            )
            yield f"<nav>{''.join(links)}</nav>"
        case Picture(png, caption):
            source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            width = round(110 * block.inches()[0])
            yield f'<figure><img alt="{_text(caption)}" width="{width}" src="{source}">'
            if block.is_captioned:
                yield f"<figcaption>{_text(caption)}</figcaption>"
            yield "</figure>"
        case Rounded(table):
            classes = [' class="number"' if numeric else "" for numeric in table.numeric()]

            def row(tag: str, cells: Sequence[str]) -> str:
                pairs = zip(classes, cells, strict=True)
                return (
                    f"<tr>{''.join(f'<{tag}{c}>{_text(cell)}</{tag}>' for c, cell in pairs)}</tr>"
                )

            if table.title:
                yield f'<p class="title">{_text(table.title)}</p>'
            if table.diagram:
                yield "<pre>" + "\n".join(map(_text, table.diagram)) + "</pre>"
            if table.rows:
                yield f"<div><table>\n<thead>{_spans(table)}{row('th', table.columns)}</thead>"
                yield "<tbody>"
                yield from (row("td", cells) for cells in block.cells())
                yield "</tbody></table></div>"
            yield from (f'<p class="under">{_text(note)}</p>' for note in table.notes)
