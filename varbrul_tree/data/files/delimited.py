"""Text whose cells are parted by tabs, semicolons, commas or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from varbrul_tree.base import UserError, listed, require
from varbrul_tree.data.files.cells import Rules, Sheet, sheet_of
from varbrul_tree.data.files.grid import Grid, NoHeader
from varbrul_tree.render import unguard

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"}


def read_delimited(text: str, lines: list[str], rules: Rules, ours: bool) -> Sheet:
    """`lines` are the first few. A file that is `ours` has its risky codes guarded."""
    if ours:
        rules = replace(rules, unguard=unguard)
    failures = []
    for separator in _separators(lines[:1] if ours else lines):
        grid, notes = _grid(text, separator, ours)
        header = 1 if ours and rules.header is None and grid.cells[0].all() else rules.header
        try:
            sheet = sheet_of(grid, replace(rules, separator=separator, header=header))
        except NoHeader as error:  # then this separator may only stand inside the cells
            failures.append(error)
            continue
        if separator == " ":
            filled = np.count_nonzero(grid.cells[np.isin(grid.numbers, sheet.data.index)], axis=1)
            short = sheet.data.index[filled < filled.max()]
            require(
                '"' in lines[0] or not len(short),
                f"Cells are missing in row {listed(short)}, and with spaces as the separator it "
                "is not clear which. Write NA in them.",
            )
        return Sheet(sheet.data, f"text with {SEPARATORS[separator]}", notes + sheet.notes)
    raise failures[0]


def _separators(lines: list[str]) -> list[str]:
    """Those that nearly every line has. Commas come late, since numbers and prose have them."""
    bare = [re.sub('"[^"]*"', "q", line).strip(" ") for line in lines]
    counts = {mark: sum(mark in line for line in bare) for mark in "\t;,"}
    most = max(counts.values())
    if 2 * most < len(bare):
        words = Counter(len(line.split()) for line in bare[1:]).most_common(1)
        if words and words[0][0] > 1 and words[0][1] >= 0.9 * (len(bare) - 1):
            return [" "]
    usual = {
        mark: Counter(line.count(mark) for line in bare).most_common(1)[0][0]
        for mark, count in counts.items()
        if most and count >= 0.8 * most
    }
    # One that gives the most columns, and as many in the first line, goes before all others.
    return sorted(
        usual, key=lambda mark: not bare[0].count(mark) == usual[mark] == max(usual.values())
    ) or [","]


class _StrayQuote(UserError):
    pass


def _grid(text: str, separator: str, ours: bool) -> tuple[Grid, list[str]]:
    def parsed(text: str, **dialect: Any) -> tuple[Grid, list[str]]:
        broken: list[int] = []
        grid = Grid.of(_rows(text, separator, None if ours else broken, dialect))
        note = (
            f"A quoted cell runs over several lines in row {listed(broken)}. If those lines are "
            "separate tokens, remove the quote marks from the file."
        )
        return grid, [note] if broken else []

    try:
        return parsed(text)
    except _StrayQuote as error:
        if '\\"' in text and text.startswith('"'):  # as R's write.table escapes them
            return parsed(re.sub(r'\\(?!")', r"\\\\", text), escapechar="\\")
        with suppress(_StrayQuote):  # padding outside the quotes is no part of a cell
            return parsed(re.sub(f'" +(?=[{separator}\r\n]|$)', '"', text))
        grid, _ = parsed(text, quoting=csv.QUOTE_NONE)
        quoted = any(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in grid.row(0))
        if quoted or len(set(grid.lengths[grid.lengths > 1].tolist())) > 1:
            raise
        return grid, [f"Quote marks were read as part of the codes. ({error})"]


def _rows(
    text: str, separator: str, broken: list[int] | None, dialect: dict[str, Any]
) -> Iterator[list[str]]:
    """Rows with a line break in a cell are listed in `broken`, unless that is None."""
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True, **dialect)
    number = 0
    line = 0
    try:
        for number, row in enumerate(reader, 1):
            if reader.line_num > line + 1 and broken is not None:
                broken.append(number)
                # A cell may hold a line break, but one that holds whole rows has swallowed them.
                inside = (cell.count(separator) for cell in row if re.search("[\r\n]", cell))
                if max(inside, default=0) >= max(len(row) - 1, 1):
                    raise _StrayQuote(f"A quote mark in row {number} is not closed in that row.")
            line = reader.line_num
            yield row
    except csv.Error as error:
        raise _StrayQuote(
            f"Row {number + 1} has a quote mark without its partner, or a cell of over "
            f"{csv.field_size_limit():,} characters."
        ) from error
