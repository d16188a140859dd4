"""Text whose cells are parted by a separator. pandas does the splitting."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import UserError, listed, require
from varbrul_tree.data.columns import rows_named
from varbrul_tree.data.files import limits
from varbrul_tree.data.files.cells import Rules, Sheet, sheet_of
from varbrul_tree.data.files.grid import FILLER, Column, Grid
from varbrul_tree.data.files.header import MOST_TITLE_LINES, ROWS_COMPARED, NoHeader

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
SAMPLE_CHARACTERS = 120_000


_SEP_LINE = re.compile('"?sep=(.)"?[\t;,]*(?=[\r\n])')
_QUOTED = re.compile('(?<![^\t;,| \r\n])"(?:[^"]|"")*+"(?![^\t;,| \r\n])')


def read_delimited(text: str, rules: Rules, ours: bool) -> Sheet:
    """A file that is `ours` is known to start with its header."""
    if said := _SEP_LINE.match(text):  # as Excel is told it
        text = text[said.end() :]
        rules = replace(rules, separator=rules.separator or said[1])
    rows = _sampled_rows(text)
    failures = []
    for separator in rules.separator or _separators(rows[:1] if ours else rows):
        grid, notes = _grid(text, separator, rows)
        header = 1 if ours and rules.header is None and grid.cells[0].all() else rules.header
        try:
            sheet = sheet_of(grid, replace(rules, separator=separator, header=header))
        except NoHeader as error:  # then this separator may only stand inside the cells
            failures.append(error)
            continue
        if separator == " " and not text.lstrip().startswith('"'):
            filled = np.count_nonzero(grid.cells[np.isin(grid.numbers, sheet.data.index)], axis=1)
            short = sheet.data.index[filled < filled.max()]
            require(
                not len(short),
                f"Cells are missing in row {listed(short)}, and with spaces as the separator it "
                "is not clear which. Write NA in them.",
            )
        how = f"text with {SEPARATORS.get(separator, repr(separator))}"
        return replace(sheet, how=how, notes=sheet.notes if ours else notes + sheet.notes)
    raise failures[0]


def _sampled_rows(text: str) -> list[str]:
    """The first rows, with a letter in the place of each quoted cell, which may span lines."""
    lines = re.split("[\r\n]+", _QUOTED.sub("q", text[:SAMPLE_CHARACTERS]))
    return [line.strip(" ") for line in lines if line.strip()] or [""]


def _separators(rows: list[str]) -> list[str]:
    """Those that nearly every row has. Commas come late, since numbers and prose have them."""
    counts = {mark: sum(mark in row for row in rows) for mark in "\t;,|"}
    most = max(counts.values())
    if 2 * most < len(rows):
        words = Counter(len(row.split()) for row in rows[1:]).most_common(1)
        if words and words[0][0] > 1 and words[0][1] >= 0.9 * (len(rows) - 1):
            return [" "]
    usual = {
        mark: Counter(row.count(mark) for row in rows).most_common(1)[0][0]
        for mark, count in counts.items()
        if most and count >= 0.8 * most
    }
    # One that gives the most columns, and as many in the first row, goes before all others.
    return sorted(
        usual, key=lambda mark: not rows[0].count(mark) == usual[mark] == max(usual.values())
    ) or [","]


class _StrayQuote(UserError):
    pass


def _grid(text: str, separator: str, rows: list[str]) -> tuple[Grid, list[str]]:
    width = max(row.count(separator) for row in rows) + 1
    try:
        _require_paired_quotes(text, separator)
        return _checked(_split(text, separator, width), separator)
    except _StrayQuote as error:
        if '\\"' in text and text.startswith('"'):  # as R's write.table escapes them
            doubled = text.replace('\\"', '""')
            _require_paired_quotes(doubled, separator)
            return _checked(_split(doubled, separator, width), separator)
        grid = _split(text, separator, width, quoting=csv.QUOTE_NONE)
        quoted = any(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in grid.row(0))
        lengths = {line.count(separator) for line in re.split("[\r\n]+", text)}
        if quoted or len(lengths - {0}) > 1:
            raise
        return grid, [f"Quote marks were read as part of the codes. ({error})"]


def _require_paired_quotes(text: str, separator: str) -> None:
    """pandas would pass over a quote that opens a cell and does not close it."""
    if '"' not in text or _quotes_only_bound_cells(text, separator):
        return
    edge = re.escape(separator) + "\r\n"
    opens = f"(?:(?<![^{edge}])|(?<=[{edge}] ))"
    cell = f'{opens}"[^"]*+(?:""[^"]*+)*+" *(?![^{edge}])'
    sound = re.match(f'(?:[^"]*+(?:{cell}|(?!{opens})"))*+[^"]*+', text)
    if sound and sound.end() < len(text):
        row = len(re.findall("\r\n|[\r\n]", _QUOTED.sub("q", text[: sound.end()]))) + 1
        raise _StrayQuote(f"Row {row} has a quote mark without its partner.")


def _quotes_only_bound_cells(text: str, separator: str) -> bool:
    """A quick look, which settles it for any file that a program wrote."""
    content = np.frombuffer(b"\n%b\n" % text.encode(), np.uint8)
    quotes = np.flatnonzero(content == ord('"'))
    is_edge = np.isin(np.arange(256), list(f'{separator}"\r\n'.encode()))
    outside = np.concatenate([content[quotes[::2] - 1], content[quotes[1::2] + 1]])
    return len(quotes) % 2 == 0 and bool(is_edge[outside].all())


def _split(text: str, separator: str, width: int, **dialect: Any) -> Grid:
    """A made-up first line tells pandas the width, so that a longer row is an error that
    gives its length, and is never cut short."""
    lines = _count("\n", text) or _count("\r", text)
    limits.require_shape(lines - MOST_TITLE_LINES, 1)
    sample = io.StringIO(text[:SAMPLE_CHARACTERS], newline="")
    rows = list(csv.reader(sample, delimiter=separator, skipinitialspace=True, **dialect))
    each = enumerate(zip_longest(*rows[:ROWS_COMPARED]))
    varied = {i for i, cells in each if len(set(cells)) > 0.98 * len(cells)}
    while True:
        limits.require_cells(lines * width)
        first = separator.join([FILLER] * width) + "\n"
        # pandas sorts a categorical's levels, which takes long if nearly all cells differ.
        kinds = {i: object if i in varied else "category" for i in range(width)}
        try:
            frame = pd.read_csv(
                _Prefixed(first, text),
                sep=separator,
                header=None,
                dtype=kinds,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
                **dialect,
            )
        except pd.errors.ParserError as error:
            longer = re.search("saw ([0-9]+)", str(error))
            if not longer:
                raise _StrayQuote("A quote mark is never closed.") from error
            width = max(int(longer[1]), 2 * width)
        else:
            columns = [_coded(values) for _, values in frame.items()]
            return replace(Grid.of_columns(columns), written=[*map(len, rows)])


def _pieces(text: str) -> Iterator[str]:
    """Each is small enough to stay in the processor's cache."""
    return (text[at : at + 2**18] for at in range(0, len(text), 2**18))


def _count(mark: str, text: str) -> int:
    """Four times as quick as `str.count`."""
    each = (np.frombuffer(piece.encode(), np.uint8) == ord(mark) for piece in _pieces(text))
    return sum(map(int, map(np.count_nonzero, each)))


class _Prefixed(io.StringIO):
    """A line and then a text, without a copy of the text."""

    def __init__(self, line: str, text: str) -> None:
        super().__init__()
        self.pieces = chain([line], _pieces(text))

    def read(self, size: int | None = -1) -> str:
        return next(self.pieces, "")


def _coded(values: pd.Series) -> Column:
    """Without the made-up first line."""
    if isinstance(values.array, pd.Categorical):
        return values.array.codes[1:], values.array.categories.tolist()
    codes, texts = pd.factorize(values.to_numpy()[1:])
    return codes, texts.tolist()


def _checked(grid: Grid, separator: str) -> tuple[Grid, list[str]]:
    """A cell may hold a line break, but one that holds whole rows has swallowed them."""
    broken = np.zeros(len(grid), bool)
    for codes, texts in zip(grid.cells.T, grid.texts, strict=True):
        if not re.search("[\r\n]", "".join(texts)):
            continue
        spans = np.array([bool(re.search("[\r\n]", text)) for text in texts])[codes]
        inside = np.array([text.count(separator) for text in texts])[codes]
        last = np.flatnonzero(grid.cells.any(0))[-1]
        lines = np.array([len(text.splitlines()) for text in texts])[codes]
        # If the second stray quote stands further left than the first, the row comes out short.
        whole_rows = lines - 1 - (grid.cells[:, last] == 0)
        if (swallowed := spans & (inside >= last * np.maximum(whole_rows, 1)) & (inside > 0)).any():
            row = grid.numbers[swallowed][0]
            raise _StrayQuote(f"A quote mark in row {row} is not closed in that row.")
        broken |= spans
    if not broken.any():
        return grid, []
    return grid, [
        f"A quoted cell runs over several lines in {rows_named(pd.Index(grid.numbers[broken]))}. "
        "If those lines are separate tokens, remove the quote marks from the file."
    ]
