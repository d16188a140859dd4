"""Delimited text and Goldvarb token files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from varbrul_tree.data import columns
from varbrul_tree.data.files import limits
from varbrul_tree.data.files.cells import Rules, Sheet, sheet_of
from varbrul_tree.data.files.grid import MOST_TITLE_LINES, Grid, NoHeader
from varbrul_tree.data.files.guard import unguard
from varbrul_tree.errors import UserError, require
from varbrul_tree.words import listed

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"}
OUR_START = b'\xef\xbb\xbf"'
"""A byte-order mark and a quoted header mark a file whose risky codes we guarded."""
SAMPLE_CHARACTERS = 200_000


def read_text(raw: bytes, rules: Rules, encoding: str | None, goldvarb: bool) -> Sheet:
    text, encoding = _decoded(raw, encoding)
    require("\0" not in text, "The file is not text, a workbook or R data; or name its encoding.")
    limits.require_shape(max(text.count("\n"), text.count("\r")) - MOST_TITLE_LINES, 1)
    text = text.rstrip("\x1a")  # DOS ends a file so
    lines = [line for line in re.split("[\r\n]+", text[:SAMPLE_CHARACTERS]) if line.strip()]
    opening = [line for line in lines if line.startswith("(")]
    if opening and (goldvarb or _like_goldvarb(opening, lines)):
        sheet = _goldvarb(text)
    else:
        sheet = _delimited(text, lines, rules, raw.startswith(OUR_START))
    return replace(sheet, how=f"{sheet.how}, {encoding}")


def _decoded(raw: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            return raw.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, UnicodeError) as error:
            raise UserError(f"The file cannot be read as {encoding}: {error}.") from error
    from charset_normalizer import from_bytes

    # Phonetic codes look like noise to the detector, so no reading is too messy for it.
    readings = from_bytes(
        raw, cp_isolation=list(ENCODINGS), threshold=1e9, preemptive_behaviour=False
    )
    for name, known_as in ENCODINGS.items():
        for reading in readings:
            if name in reading.could_be_from_charset:
                return str(reading).lstrip("\ufeff"), known_as
    raise UserError(f"The file is not text in {', '.join(ENCODINGS.values())}; name its encoding.")


def _like_goldvarb(opening: list[str], lines: list[str]) -> bool:
    strings = [line.split()[0] for line in opening]
    return 2 * len(opening) > len(lines) and not any(
        re.search(r"[,;]|\)$", s) for s in strings[:20]
    )


def _goldvarb(text: str) -> Sheet:
    tokens = {
        number: [*columns.clean(line).split(None, 1), ""]
        for number, line in enumerate(re.split("\r\n|\r|\n", text), 1)
        if line.startswith("(")
    }
    length = Counter(len(token[0]) for token in tokens.values()).most_common(1)[0][0]
    require(length > 1, "The tokens have no codes: these must follow the opening bracket directly.")
    limits.require_shape(len(tokens), length - 1)
    if odd := [number for number, token in tokens.items() if len(token[0]) != length]:
        raise UserError(
            f"Most tokens have {length - 1} codes, but another number stands on "
            f"line{'s' * (len(odd) > 1)} {listed(odd)}. Correct the file."
        )
    cells = {f"group{i}": [token[0][i] for token in tokens.values()] for i in range(1, length)}
    if any(contexts := [token[1] for token in tokens.values()]):
        cells["context"] = contexts
    typed = {
        name: columns.as_codes(pd.Series(values, dtype=object)) for name, values in cells.items()
    }
    return Sheet(pd.DataFrame(typed, index=pd.Index(list(tokens), name="row")), "Goldvarb tokens")


def _delimited(text: str, lines: list[str], rules: Rules, ours: bool) -> Sheet:
    if ours:
        rules = replace(rules, unguard=unguard)
    failures = []
    for separator in _separators(lines[:1] if ours else lines):
        grid, notes = _grid(text, separator)
        header = 1 if ours and rules.header is None and grid.cells[0].all() else rules.header
        try:
            sheet = sheet_of(grid, replace(rules, separator=separator, header=header))
        except NoHeader as error:  # then this separator may only stand inside the cells
            failures.append(error)
        else:
            return Sheet(sheet.data, f"text with {SEPARATORS[separator]}", notes + sheet.notes)
    raise failures[0]


def _separators(lines: list[str]) -> list[str]:
    """Those that nearly every line has. Commas come late, since numbers and prose have them."""
    bare = [re.sub('"[^"]*"', "q", line).strip(" ") for line in lines]
    counts = {mark: sum(mark in line for line in bare) for mark in "\t;,"}
    if 2 * max(counts.values()) < len(bare):
        words = Counter(len(line.split()) for line in bare[1:]).most_common(1)
        if words and words[0][0] > 1 and words[0][1] >= 0.9 * (len(bare) - 1):
            return [" "]
    most = max(counts.values())
    return [mark for mark, count in counts.items() if count >= 0.8 * most] if most else [","]


class _StrayQuote(UserError):
    pass


def _grid(text: str, separator: str) -> tuple[Grid, list[str]]:
    try:
        return Grid.of(_rows(text, separator)), []
    except _StrayQuote as error:
        if '\\"' in text and text.startswith('"'):  # as R's write.table escapes them
            escaped = re.sub(r'\\(?!")', r"\\\\", text)
            return Grid.of(_rows(escaped, separator, escapechar="\\")), []
        with suppress(_StrayQuote):  # padding outside the quotes is no part of a cell
            return Grid.of(_rows(re.sub(f'" +(?=[{separator}\r\n]|$)', '"', text), separator)), []
        grid = Grid.of(_rows(text, separator, quoting=csv.QUOTE_NONE))
        quoted = sum(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in grid.row(0))
        if quoted or len(set(grid.lengths[grid.lengths > 1].tolist())) > 1:
            raise
        return grid, [f"Quote marks were read as part of the codes. ({error})"]


def _rows(text: str, separator: str, **dialect: Any) -> Iterator[list[str]]:
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True, **dialect)
    number, line = 0, 0
    try:
        for number, row in enumerate(reader, 1):
            # A cell may hold a line break, but one that holds whole rows has swallowed them.
            if reader.line_num > line + 1 and any(
                cell.count(separator) >= max(len(row) - 1, 1) and re.search("[\r\n]", cell)
                for cell in row
                if not text.startswith('"')
            ):
                raise _StrayQuote(f"A quote mark in row {number} is not closed in that row.")
            line = reader.line_num
            yield row
    except csv.Error as error:
        raise _StrayQuote(
            f"Row {number + 1} has a quote mark without its partner, or a cell of over "
            f"{csv.field_size_limit():,} characters."
        ) from error
