"""A chart as plain data, which is drawn in the terminal and in print from the same numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from varbrul_tree.base.arrays import Floats
from varbrul_tree.base.table import Cell, Table

BLACK = -1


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

    @classmethod
    def of_proportion(cls, counted: str) -> "Axis":
        return cls(f"proportion of {counted}", limits=(0, 1))

    def cell(self, position: float) -> Cell:
        whole = self.levels and position == round(position)
        return self.levels[round(position)] if whole else float(position)


@dataclass(frozen=True, eq=False)
class Series:
    kind: str
    """"points", "line", "bars" or "text". A line is broken where its values are NaN."""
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
    """What "text" writes at each place."""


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

    @property
    def horizontal(self) -> bool:
        return bool(self.y.levels) and not self.x.levels

    def keys(self) -> dict[str, int]:
        """The legend: each label's style."""
        return {series.label: series.style for series in self.series if series.label}

    def base(self, series: Series) -> Floats:
        """Where a series of bars starts."""
        earlier = takewhile(lambda each: each is not series, self.series if self.stacked else ())
        lengths = (s.x if self.horizontal else s.y for s in earlier if s.panel == series.panel)
        return sum(lengths, np.zeros(len(series.x)))

    def numbers(self) -> Table:
        """All that is plotted."""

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
            values.append(series.x if along_x else series.y)
            if along_x == self.horizontal:
                values += [*(series.interval or ()), np.zeros(int(series.kind == "bars"))]
        known = np.concatenate(values)
        known = known[np.isfinite(known)]
        low, high = axis.limits or ((known.min(), known.max()) if len(known) else (0, 1))
        margin = 0.05 * (high - low) if high - low > 1e-9 * abs(high) else 0.5 + 1e-6 * abs(high)
        return float(low - margin), float(high + margin)
