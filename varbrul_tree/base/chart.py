"""A chart as plain data, which is drawn in the terminal and in print from the same numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Self

import numpy as np

from varbrul_tree.base.arrays import Floats
from varbrul_tree.base.table import Cell, Table

BLACK = -1
PAGE_WIDTH = 6.5
PAGE_HEIGHT = 8.0
LETTERS_ACROSS = 72
"""So many fit under an x axis, in print and in a terminal."""
ROWS_OF_A_MOSAIC = 12
BAR = 0.7
"""The share of its level's room that a bar takes."""


@dataclass(frozen=True)
class Look:
    """How a figure is printed. Lengths are inches, and 0 leaves one to the content."""

    width: float = 0
    height: float = 0
    greyscale: bool = False


@dataclass(frozen=True)
class Axis:
    label: str
    levels: Sequence[str] = ()
    """For a categorical axis, the names of the positions 0, 1, 2 ..."""
    limits: tuple[float, float] | None = None
    reference: float | None = None
    """Where to draw a dotted line across it."""
    reversed: bool = False
    """High values first, as for formants."""
    tokens: Sequence[int] = ()
    """Each level's, to be written after its name."""
    part: range | None = None
    """The levels that are printed, if the others are on other pages."""

    @classmethod
    def of_proportion(cls, counted: str) -> "Axis":
        return cls(f"proportion of {counted}", limits=(0, 1))

    def counts(self) -> list[str]:
        """What follows each level's name."""
        return [f" (n = {tokens:,})" for tokens in self.tokens] or [""] * len(self.levels)

    def cell(self, position: float) -> Cell:
        whole = self.levels and position == round(position)
        return self.levels[round(position)] if whole else float(position)


@dataclass(frozen=True, eq=False)
class Series:
    kind: str
    """"points", "line", "bars", "boxes" or "text". A line is broken where its values are NaN."""
    x: Floats
    y: Floats
    label: str = ""
    style: int = 0
    """Its place among the colours, markers and dashes."""
    tokens: Floats | None = None
    interval: tuple[Floats, Floats] | None = None
    """Along x if the y axis is categorical, and otherwise along y. A line's is a band."""
    panel: int = 0
    texts: Sequence[str] = ()
    """What "text" writes at each place. For other kinds, they name the rows of the table."""
    quartiles: tuple[Floats, Floats] | None = None
    """The ends of "boxes", which lie along x. Their x is the median, their interval the
    whiskers."""
    width: float = 0
    """Of upright bars along a numeric x; by default, they touch."""


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    legend: str = ""
    panels: Sequence[str] = ("",)
    across: int = 1
    """How many panels stand in a row."""
    diagonal: bool = False
    size: float = 0
    """If not 0, a point's area is this times its share of the tokens."""
    dodge: bool = False
    """Set the series a little apart along the categorical axis."""
    stacked: bool = False
    """Each series of bars starts where the last one ended."""
    notes: Sequence[str] = ()
    private: bool = False
    ordered: bool = False
    """The styles of stacked bars have an order, so they run from dark to light."""
    mosaic: bool = False
    """Each level's bar is as thick as its share of the y axis's tokens."""
    tabulated: Table | None = None
    """Its numbers, where a row for each thing drawn would not read well."""
    look: Look = Look()
    part: range | None = None
    """The panels that are printed, if the others are on other pages."""

    @property
    def horizontal(self) -> bool:
        return bool(self.y.levels) and not self.x.levels

    def keys(self) -> dict[str, int]:
        """The legend: each label's style."""
        return {series.label: series.style for series in self.series if series.label}

    def words(self) -> list[str]:
        """All the text that it shows."""
        axes = [self.x.label, self.y.label, *self.x.levels, *self.y.levels]
        texts = [text for each in self.series if each.kind == "text" for text in each.texts]
        return [self.title, *axes, self.legend, *self.keys(), *self.panels, *texts, *self.notes]

    def turned_if_crowded(self) -> Self:
        """With its levels down the side, if their names would not fit along the foot."""
        longest = max(map(len, self.x.levels), default=0)
        if (longest + 1) * len(self.x.levels) * self.across <= LETTERS_ACROSS:
            return self
        series = [replace(each, x=each.y, y=each.x) for each in self.series]
        return replace(self, x=self.y, y=self.x, series=series)

    def thicknesses(self) -> Floats:
        """Of each level's horizontal bar, in rows of text."""
        if not self.mosaic:
            return np.full(len(self.y.levels), BAR)
        rows = max(ROWS_OF_A_MOSAIC, min(len(self.y.levels), 3 * ROWS_OF_A_MOSAIC))
        return np.asarray(np.multiply(self.y.tokens, rows / sum(self.y.tokens)))

    def bar_width(self, series: Series) -> float:
        """Of upright bars."""
        if self.x.levels:
            return BAR
        return series.width or (float(np.diff(series.x).min()) if len(series.x) > 1 else 1)

    def base(self, series: Series) -> Floats:
        """Where a series of bars starts."""
        earlier = takewhile(lambda each: each is not series, self.series if self.stacked else ())
        lengths = (s.x if self.horizontal else s.y for s in earlier if s.panel == series.panel)
        return sum(lengths, np.zeros(len(series.x)))

    def ends(self, series: Series) -> Floats:
        """Its x and its y, as two rows: for stacked bars, where each ends."""
        base = self.base(series) if series.kind == "bars" else 0
        if self.horizontal:
            return np.array([series.x + base, series.y])
        return np.array([series.x, series.y + base])

    def numbers(self) -> Table:
        """All that is plotted."""
        if self.tabulated:
            return replace(self.tabulated, title=self.title, notes=self.notes, private=self.private)

        def rows(series: Series) -> Iterator[list[Cell]]:
            blank = [None] * len(series.x)
            tokens = blank if series.tokens is None else series.tokens.astype(int).tolist()
            ends = [end.tolist() for end in series.interval] if series.interval else [blank, blank]
            about = self.panels[series.panel] or None, series.label or None, series.kind
            texts = series.texts or blank
            for x, y, *rest in zip(series.x, series.y, *ends, tokens, texts, strict=True):
                yield [*about, self.x.cell(x), self.y.cell(y), *rest]

        every = [row for series in self.series for row in rows(series)]
        names = ["panel", self.legend or "series", "drawn as", self.x.label, self.y.label]
        names += ["low", "high", "tokens", "text"]
        used = [i for i in range(len(names)) if any(row[i] is not None for row in every)]
        headings = [names[i] for i in used]
        cells = [[row[i] for i in used] for row in every]
        return Table(self.title, headings, cells, self.notes, private=self.private)

    def span(self, along_x: bool) -> tuple[float, float]:
        """An axis's limits, the same in every panel."""
        axis = self.x if along_x else self.y
        if axis.levels:
            return -0.6, len(axis.levels) - 0.4
        values = [np.array([] if axis.reference is None else [axis.reference])]
        for series in self.series:
            values.append(self.ends(series)[0 if along_x else 1])
            if along_x == self.horizontal:
                values += series.interval or ()
            if series.kind == "bars" and along_x == self.horizontal:
                values.append(np.zeros(1))
            elif series.kind == "bars":
                values += [series.x + side * self.bar_width(series) for side in (-0.5, 0.5)]
        known = np.concatenate(values)
        known = known[np.isfinite(known)]
        low, high = axis.limits or ((known.min(), known.max()) if len(known) else (0, 1))
        margin = 0.05 * (high - low) if high - low > 1e-9 * abs(high) else 0.5 + 1e-6 * abs(high)
        if along_x == self.horizontal and any(each.kind == "bars" for each in self.series):
            # Bars stand on their axis, and shares fill it.
            is_full = self.stacked and high == 1
            return float(low and low - margin), float(high if is_full else high + margin)
        return float(low - margin), float(high + margin)
