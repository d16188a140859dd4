"""A LaTeX document of tables, which compiles as it is and can be copied from."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate

from varbrul_tree.base import Table, printable
from varbrul_tree.render.blocks import Block, Heading, Rounded

OPENING = r"""% For IPA, compile with xelatex or lualatex. The tables need booktabs and longtable.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{array,booktabs,iftex,longtable}
\iftutex
  \usepackage{fontspec}
  \IfFontExistsTF{Charis SIL}{\setmainfont{Charis SIL}}{%
    \IfFontExistsTF{DejaVu Sans}{\setmainfont{DejaVu Sans}[Scale=0.9]}{%
      \IfFontExistsTF{Times New Roman}{\setmainfont{Times New Roman}}{}}}
\else
  \usepackage[T1]{fontenc}
\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\setlength{\LTleft}{0pt}
\begin{document}
"""
CHARACTERS_ACROSS = 95

_NAMED = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    '"': "textquotedbl",
    "'": "textquotesingle",
    "`": "textasciigrave",
}


def _text(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        mark = found[0]
        if mark in _NAMED:
            return f"\\{_NAMED[mark]}{{}}"
        # After a line's end, [ and * would be read as options; and -- would become a dash.
        return f"{{{mark}}}" if mark in "[*" else r"-\/" if mark == "-" else f"\\{mark}"

    plain = re.sub(r"""[\\~^<>|"'`#$%&_{}\[*]|-(?=-)""", escaped, printable(text))
    raised = re.sub("\u00a0×\u00a010([⁻⁰¹²³⁴-⁹]+)", _power, plain)
    return raised.replace("−", "$-$")


def _power(found: re.Match[str]) -> str:
    return rf"$\times10^{{{unicodedata.normalize('NFKC', found[1]).replace('−', '-')}}}$"


def _spans(table: Table) -> Iterator[str]:
    if not any(table.spans):
        return
    runs = table.runs()
    yield (
        " & ".join(rf"\multicolumn{{{count}}}{{c}}{{{_text(span)}}}" for span, count in runs)
        + r" \\"
    )
    for (span, count), end in zip(runs, accumulate(count for _, count in runs), strict=True):
        if span:
            yield rf"\cmidrule(lr){{{end - count + 1}-{end}}}"


def latex_document(blocks: Sequence[Block]) -> bytes:
    body = (line for block in blocks for line in _lines(block))
    return "\n".join([OPENING, *body, "\\end{document}\n"]).encode()


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"\\section*{{{_text(text)}}}"
        case Rounded(table):
            if table.title:
                yield f"\\medskip\\textbf{{{_text(table.title)}}}\\nopagebreak\n"
            for line in table.diagram:
                body = line.lstrip("|`- ")
                indent = (len(line) - len(body)) / 3
                yield f"{{\\parskip=0pt\\leftskip={indent:.1f}em {_text(body)}\\par}}"
            if table.rows:
                header, *rows = (
                    " & ".join(map(_text, row)) + r" \\" for row in (table.columns, *block.cells())
                )
                alignment = _alignment(block)
                size = r"\footnotesize\tabcolsep=3pt" if "p" in alignment else r"\small"
                yield f"{{{size}\\begin{{longtable}}{{{alignment}}}"
                yield from (
                    r"\toprule",
                    *_spans(table),
                    header,
                    r"\midrule\endhead",
                    *rows,
                    r"\bottomrule",
                )
                yield r"\end{longtable}}"
            yield from (f"\n{_text(note)}\n" for note in table.notes)


def _alignment(block: Rounded) -> str:
    """In a table that would be too wide, each column gets its share of the line, and wraps."""
    table = block.table
    by_column = list(zip(*block.cells(), strict=True))
    natural = [
        max(map(len, (name, *cells))) + 2
        for name, cells in zip(table.columns, by_column, strict=True)
    ]
    if sum(natural) <= CHARACTERS_ACROSS:
        return "".join("r" if numeric else "l" for numeric in table.numeric())
    needs = [
        max(min(max(map(len, cells)), 40), *map(len, name.split() or [""])) + 2
        for name, cells in zip(table.columns, by_column, strict=True)
    ]
    return "".join(
        f">{{\\ragged{'left' if numeric else 'right'}\\arraybackslash}}"
        f"p{{\\dimexpr{0.99 * need / sum(needs):.3f}\\linewidth-2\\tabcolsep}}"
        for need, numeric in zip(needs, table.numeric(), strict=True)
    )
