"""The one table type, which every result hands out."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, zip_longest
from numbers import Integral

import pandas as pd

from varbrul_tree.base.stored import Stored


@dataclass(frozen=True)
class Shown(Stored, tag="shown_number"):
    """A number with its own printed form."""

    value: float
    text: str


class OwnWord(str):
    """A cell in our words, among the user's levels. No label may take its place."""


Cell = str | int | float | Shown | None


@dataclass(frozen=True)
class Table(Stored, tag="table"):
    """A title, rows under column headings, and notes. Any of them may be left out."""

    title: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()
    diagram: Sequence[str] = ()
    """Lines whose indentation matters, such as a tree's."""
    labels: int = 1
    """How many columns at the left name the row."""
    private: bool = False
    """It quotes single tokens, so a report leaves it out unless asked."""
    partings: Sequence[int] = ()
    """The columns before which it is best parted, if it is too wide; by default, any."""
    spans: Sequence[str] = ()
    """For each column, a heading that it shares with its neighbours; "" for none."""

    def runs(self) -> list[tuple[str, int]]:
        """Each spanning heading, or "", with the number of columns under it."""
        return [(span, len([*alike])) for span, alike in groupby(self.spans)]

    def headings(self) -> list[str]:
        """In one row, for a format without spans: each stands before its first column's name."""
        spans = [text for span, count in self.runs() for text in (span, *[""] * (count - 1))]
        return [
            f"{span} {name}" if span else name for name, span in zip_longest(self.columns, spans)
        ]

    def texts(self, decimals: int) -> list[list[str]]:
        return [[cell_text(cell, decimals) for cell in row] for row in self.rows]

    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so align to the right."""
        return [
            any(not isinstance(row[i], str | None) for row in self.rows)
            for i in range(len(self.columns))
        ]

    def blocks(self, widths: Sequence[float], room: float) -> list[list[int]]:
        """Its columns in as few blocks as fit, of even size, each starting with the labels."""
        labels = list(range(min(self.labels, len(widths))))
        count = len(widths)

        def packed(starts: Sequence[int], most: int) -> list[list[int]]:
            blocks = [labels.copy()]
            for start, end in pairwise([*starts, count]):
                joined = [*blocks[-1], *range(start, end)]
                is_full = sum(widths[i] for i in joined) > room or len(joined) > most
                if is_full and blocks[-1] != labels:
                    blocks.append(labels.copy())
                blocks[-1] += range(start, end)
            return blocks

        if self.partings:
            blocks = packed(self.partings, count)
            if all(sum(widths[i] for i in block) <= room for block in blocks):
                return blocks
        # A count is never parted from its share.
        counts = {i + 1 for i, pair in enumerate(pairwise(self.columns)) if pair == ("%", "n")}
        starts = [i for i in range(len(labels), count) if i not in counts]
        fewest = len(packed(starts, count))
        even = (
            packed(starts, most)
            for most in range(len(labels) + (count - len(labels)) // fewest, count + 1)
        )
        return next(blocks for blocks in even if len(blocks) == fewest)

    def to_frame(self) -> pd.DataFrame:
        values = [[c.value if isinstance(c, Shown) else c for c in row] for row in self.rows]
        return pd.DataFrame(values, columns=self.headings())


def sentences(*notes: str) -> Table:
    return Table(notes=notes)


def p_text(p: float) -> str:
    return "-" if math.isnan(p) else "<1e-300" if p < 1e-300 else f"{p:.3g}"


def p_phrase(p: float) -> str:
    return "p < 1e-300" if p < 1e-300 else f"p = {p_text(p)}"


def p_value(p: float) -> Shown:
    return Shown(p, p_text(p))


def rounded(value: float, decimals: int) -> Shown:
    """A number that has these decimals whatever the setting."""
    return Shown(value, cell_text(value, decimals))


def precise(value: float, decimals: int) -> Shown:
    """A number that keeps two digits however small it is, as a slope per year must."""
    small = 0 < abs(value) < 10.0 ** (1 - decimals)
    return Shown(value, f"{value:#.2g}" if small else cell_text(value, decimals))


def cell_text(cell: Cell, decimals: int) -> str:
    if cell is None or isinstance(cell, str):
        return printable(cell or "")
    if isinstance(cell, Shown):
        return cell.text
    if isinstance(cell, Integral):
        return str(cell)
    if math.isnan(cell):
        return "-"
    if math.isinf(cell):
        return "+unbounded" if cell > 0 else "-unbounded"
    return f"{cell:z.{decimals}{'f' if abs(cell) < 1e15 else 'e'}}"


def printable(text: str) -> str:
    """Text on one line, without the control characters that would steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", " ", text)
