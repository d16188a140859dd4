"""A crosstab in which every rate stands beside its number of tokens."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    MANY,
    Cell,
    Column,
    Parameter,
    Shown,
    Switch,
    Table,
    listed,
    precise,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.describe.figures import plot_rates
from varbrul_tree.data.describe.overview import Where, cell_name, in_cell, with_missing
from varbrul_tree.data.describe.rates import (
    FEW_TOKENS_NOTE,
    MOST_CELLS,
    Measures,
    in_brackets,
    marked_count,
    percent_text,
    require_few_cells,
)
from varbrul_tree.data.inference import INFERENCE
from varbrul_tree.data.variables import Variables
from varbrul_tree.results import STANDARD, Display, Figures, Result, Summary

TOTAL = -1
"""The code of all levels together."""

Place = tuple[int, ...]
"""A cell, by a code for each variable."""


@dataclass(frozen=True, eq=False)
class RateTable(Result):
    """`to_frame()` has a row for each cell."""

    data: pd.DataFrame
    by: Sequence[str]
    """The columns, the rows, the pages and any more."""
    variables: Variables | None
    measures: Measures | None
    where: str
    sort: bool
    spread: bool
    inference: str

    @cached_property
    def factors(self) -> list[pd.Categorical]:
        return [with_missing(columns.column(self.data, name)) for name in self.by]

    @property
    def names(self) -> list[str]:
        """Of the things that are averaged."""
        return list(self.measures.values) if self.measures else []

    @property
    def of_means(self) -> bool:
        return bool(self.measures and self.measures.continuous)

    def _cells(self, totalled: Sequence[int] = ()) -> dict[Place, list[float]]:
        """For each cell that has tokens, their number and each figure. Some axes are totalled."""
        keys = [
            np.full(len(self.data), TOTAL) if axis in totalled else factor.codes
            for axis, factor in enumerate(self.factors)
        ]
        values = pd.DataFrame(self.measures.values if self.measures else {}, range(len(self.data)))
        grouped = values.groupby(keys or np.zeros(len(values)))
        figures: list[Any] = [grouped.size(), grouped.mean()]
        if self.of_means:
            figures += [grouped.std(), grouped.median()]
        found = pd.concat(figures, axis=1)
        places = found.index.to_frame().to_numpy()[:, : len(keys)].tolist()
        return dict(zip(map(tuple, places), found.to_numpy().tolist(), strict=True))

    def _figure(self, value: float, decimals: int) -> Shown:
        if self.of_means:
            return precise(value, decimals)
        return Shown(100 * value, percent_text(value))

    def _ordered(self, cells: Mapping[Place, list[float]]) -> list[Place]:
        if not self.sort:
            return list(cells)
        by_figure = 1 if self.names else 0
        return sorted(cells, key=lambda place: -cells[place][by_figure])

    def _title(self, what: str, page: str = "") -> str:
        where = "; ".join(filter(None, [self.where, page]))
        return what + (f", where {where}" if where else "")

    def _list(self, decimals: int) -> Table:
        """A row for each cell."""
        cells = self._cells()
        total = self._cells(range(len(self.by))) if self.by else {}
        rows: list[list[Cell]] = []
        for place in [*self._ordered(cells), *total]:
            tokens, *figures = total.get(place) or cells[place]
            labels = [self._label(axis, code) for axis, code in enumerate(place)]
            shown = [self._figure(value, decimals) for value in figures]
            rows.append([*labels, *shown, marked_count(int(tokens), bool(self.names))])
        headings = [f"% {name}" for name in self._variants()]
        what = "Tokens"
        if self.variables:
            what = f"{'Mean' if self.of_means else '%'} {self.variables.counting()}"
            headings = ["mean", "SD", "median"] if self.of_means else headings
        title = self._title(f"{what} by {listed(self.by)}" if self.by else what)
        return Table(title, [*self.by, *headings, "tokens"], rows, labels=len(self.by))

    def _label(self, axis: int, code: int) -> str:
        """The row of totals says so only once."""
        if code == TOTAL:
            return "" if axis else "total"
        return str(self.factors[axis].categories[code])

    def _variants(self) -> list[str]:
        response = self.variables.response if self.variables else ""
        return [name.removeprefix(f"{response} = ") for name in self.names]

    def _grids(self, decimals: int) -> list[Table]:
        """One for each page."""
        rows = self._cells([0, 2])
        cells = self._cells() | self._cells([0]) | self._cells([1]) | self._cells([0, 1])
        across = [*range(len(self.factors[0].categories)), TOTAL]
        down = [*(place[1] for place in self._ordered(rows)), TOTAL]
        pages: dict[str, Place] = {"": ()}
        if self.by[2:]:
            levels = self.factors[2].categories
            pages = {f"{self.by[2]} = {level}": (code,) for code, level in enumerate(levels)}
        what = "Tokens"
        if self.variables:
            what = f"{'Mean' if self.of_means else '%'} {self.variables.counting()} (tokens)"
        headings = [self.by[1], *self.factors[0].categories, "total"]
        labels = [*self.factors[1].categories, "total"]
        tables = []
        for where, page in pages.items():
            each = [
                self._column([cells.get((x, y, *page)) for y in down], decimals) for x in across
            ]
            lines = [[labels[y], *line] for y, *line in zip(down, *each, strict=True)]
            title = self._title(f"{what} by {self.by[1]} and {self.by[0]}", where)
            tables.append(Table(title, headings, lines))
        return tables

    def _column(self, cells: Sequence[list[float] | None], decimals: int) -> list[Cell]:
        if not self.names:
            return [int(cell[0]) if cell else 0 for cell in cells]
        room = max((len(in_brackets(cell[0])) for cell in cells if cell), default=0)

        def shown(tokens: float, value: float, *_: float) -> Shown:
            figure = self._figure(value, decimals)
            return Shown(figure.value, f"{figure.text} {in_brackets(tokens):>{room}}")

        return [shown(*cell) if cell else Shown(np.nan, f"- {'(0)':>{room}}") for cell in cells]

    @property
    def is_a_grid(self) -> bool:
        return (
            len(self.by) in (2, 3) and len(self.names) < 2 and not (self.spread and self.of_means)
        )

    def tables(self, display: Display = STANDARD) -> list[Table]:
        decimals = display.decimals
        *tables, last = self._grids(decimals) if self.is_a_grid else [self._list(decimals)]
        cells = (cell for table in (*tables, last) for row in table.rows for cell in row)
        is_marked = any(isinstance(cell, Shown) and "!" in cell.text for cell in cells)
        notes = [FEW_TOKENS_NOTE] if is_marked else []
        return [*tables, replace(last, notes=[*notes, *self._left_out()])]

    def _left_out(self) -> list[str]:
        return self.measures.notes if self.measures else []

    def summary(self, display: Display = STANDARD) -> Summary:
        *tables, last = self.tables(display)
        marks = [note for note in last.notes if note == FEW_TOKENS_NOTE]
        return Summary([*tables, replace(last, notes=marks)], self._left_out(), self._meaning())

    def _meaning(self) -> list[str]:
        def named(place: Place) -> str:
            levels = (f.categories[code] for f, code in zip(self.factors, place, strict=True))
            return " with ".join(levels)

        if not self.measures:
            return []
        return self.measures.span(
            {named(at): (cell[0], cell[1]) for at, cell in self._cells().items()}
        )

    def details(self, display: Display = STANDARD) -> list[Table]:
        return [self._list(display.decimals)] if self.is_a_grid else []

    def to_frame(self) -> pd.DataFrame:
        return self._list(STANDARD.decimals).to_frame()

    def figures(self, display: Display = STANDARD) -> Figures:
        if not self.variables or len(self.by) not in (1, 2):
            return {}
        draw = partial(plot_rates, inference=self.inference)
        return {"rates": partial(draw, self.data, self.variables, *self.by[::-1])}


@public(
    by=Column(
        "The first variable goes in the columns, the second in the rows and the third on the "
        "pages. One alone runs down the rows, and more than three give a list. If the response "
        "is among them, each variant has a column of row percentages.",
        "By which variables?",
        most=MANY,
    ),
    where=Parameter(
        "Some columns, each with the levels whose tokens are counted. The data do not change.",
        "Narrow it down by which column?",
    ),
    sort=Switch("Sort the rows from the highest down."),
    spread=Switch("For a continuous response, list each cell's SD and median too."),
    inference=replace(INFERENCE, help="Whether the intervals of its figure allow for speakers."),
)
def rate_table(
    data: pd.DataFrame,
    by: Sequence[str],
    variables: Variables | None = None,
    *,
    where: Where | None = None,
    sort: bool = False,
    spread: bool = False,
    inference: str = INFERENCE.default,
) -> RateTable:
    """The response's percentage or mean in each cell, with its tokens. Without `variables`, counts.

    Example:
        >>> data = vt.example("department_store")
        >>> vt.rate_table(data, ["word", "store"], vt.Variables("r", ["1"]))
    """
    require(by and len(set(by)) == len(by), "A crosstab needs some variables, all different.")
    data = data[in_cell(data, where)] if where else data
    require(len(data), "No token is left to count.")
    if variables and variables.response in by:
        by = [name for name in by if name != variables.response]
        variables = replace(variables, application=(), continuous=variables.continuous or ())
    measures = Measures.of(data, variables) if variables else None
    data = measures.data if measures else data
    table = RateTable(data, by, variables, measures, cell_name(where), sort, spread, inference)
    sizes = [len(factor.categories) for factor in table.factors]
    if table.is_a_grid:
        require_few_cells(*[*sizes, 1][:3])
    else:
        require(
            min(math.prod(sizes), len(data)) <= MOST_CELLS,
            "That would be too many cells to list; bin or lump a variable first.",
        )
    return table
