"""The coding strings that CorpusSearch prints: a token to a line, with colons between its codes."""

import re
from dataclasses import replace

from varbrul_tree.base import listed
from varbrul_tree.data.files import limits
from varbrul_tree.data.files.cells import Rules, Sheet, sheet_of
from varbrul_tree.data.files.grid import Grid

CORPUS_SEARCH_SUFFIXES = (".ooo",)

_ID = re.compile(r"(?:@|:(?=[^:]*,))([^:@]*)$")
"""After an at sign; or a last field such as TEXT,26.5."""
_STRING = re.compile(r"[^\s:,;]+(:[^\s:,;]*){2,}")


def is_corpus_search(lines: list[str], suffix: str) -> bool:
    if suffix in CORPUS_SEARCH_SUFFIXES:
        return True
    strings = (_ID.sub("", line.strip()) for line in lines[:100])
    return bool(lines) and suffix != ".csv" and all(map(_STRING.fullmatch, strings))


def read_corpus_search(text: str, rules: Rules) -> Sheet:
    parts = [[*_ID.split(line.strip()), ""] for line in re.split("\r\n|[\r\n]", text)]
    rows = [string.split(":") for string, *_ in parts]
    width = max(map(len, rows))
    limits.require_shape(len(rows), width)
    grid = Grid.of(
        [*row, *[""] * (width - len(row)), each[1]] for row, each in zip(rows, parts, strict=True)
    )
    last = f"column{width + 1}"
    has_ids = len(grid.texts[-1]) > 1
    codes = [*rules.codes, last] if has_ids else rules.codes
    sheet = sheet_of(grid, replace(rules, header=0, codes=codes))
    if short := [n for n, row in enumerate(rows, 1) if any(row) and len(row) < width]:
        sheet.notes.append(
            f"The longest strings have {width} codes. The last ones are missing in line "
            f"{listed(short)}."
        )
    return replace(sheet, data=sheet.data.rename(columns={last: "id"}), how="CorpusSearch codes")
