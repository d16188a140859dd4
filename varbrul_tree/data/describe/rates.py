"""Counts, proportions and means: crosstabs, marginals and rates by speaker."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Cell,
    Column,
    Floats,
    Shown,
    Table,
    left_out,
    listed,
    precise,
    public,
    ratio,
    require,
    sum_by,
)
from varbrul_tree.data import columns
from varbrul_tree.data.columns import codes_of
from varbrul_tree.data.describe.overview import with_missing
from varbrul_tree.data.outcome import MOST_VARIANTS
from varbrul_tree.data.tokens import model_frame
from varbrul_tree.data.variables import Variables
from varbrul_tree.results import STANDARD, Listing, Summary, listing

MOST_CELLS = 50_000
MOST_COLUMNS = 200
FEW_TOKENS = 30
FEW_TOKENS_NOTE = f"! under {FEW_TOKENS} tokens"


def percent_text(share: float) -> str:
    """Only a knockout is 0 or 100."""
    if 0 < share < 0.005:
        return "<1"
    return ">99" if 0.995 <= share < 1 else f"{100 * share:.0f}"


def marked_count(tokens: int, has_a_rate: bool) -> Cell:
    return Shown(tokens, f"!{tokens}") if has_a_rate and 0 < tokens < FEW_TOKENS else tokens


def in_brackets(tokens: float) -> str:
    return f"{'!' if tokens < FEW_TOKENS else ''}({tokens:.0f})"


def require_few_cells(across: int, down: int, pages: int) -> None:
    sizes = " by ".join(f"{size:,}" for size in (across, down, pages) if size > 1)
    require(
        across * down * pages <= MOST_CELLS and max(across, pages) <= MOST_COLUMNS,
        f"This crosstab would have {sizes} cells. Put the variable with most levels in the rows, "
        "or bin it first.",
    )


@dataclass(frozen=True)
class Measures:
    """The tokens that have a response, and for each thing that is averaged, their values."""

    data: pd.DataFrame
    values: dict[str, Floats]
    continuous: bool
    notes: list[str]

    @classmethod
    def of(cls, data: pd.DataFrame, variables: Variables) -> "Measures":
        name = variables.response
        alone = variables.response_only().resolved(data)
        response = model_frame(data, alone)[name]
        known = response.notna().to_numpy()
        require(known.any(), f"No token has a value of {name}.")
        data = data[known]
        response = response[known]
        if alone.is_continuous(name):
            values = {name: response.to_numpy()}
        elif alone.application:
            columns.require_levels(data, name, alone.application)
            values = {alone.counting(): np.asarray(response.isin(alone.application), float)}
        else:
            variants = columns.levels_in(columns.as_codes(response))
            require(
                len(variants) <= MOST_VARIANTS,
                f"{name} has over {MOST_VARIANTS} variants; choose an application value.",
            )
            values = {f"{name} = {v}": np.asarray(response == v, float) for v in variants}
        return cls(data, values, alone.is_continuous(name), left_out(int((~known).sum()), name))

    def by(self, name: str, variables: Variables) -> tuple[list[str], list[list[Cell]]]:
        """A column's levels, and per level the tokens and each measure's figures."""
        held = with_missing(pd.Series(variables.factor(self.data, name)))
        codes = codes_of(held)
        size = len(held.categories)
        require(size <= MOST_CELLS, f"{name} has too many levels to list.")
        tokens = np.append(sum_by(codes, None, size), len(codes))
        figures: list[Sequence[Cell]] = [tokens.astype(int).tolist()]
        for values in self.values.values():
            total = np.append(sum_by(codes, values, size), values.sum())
            figures += [] if self.continuous else [total.astype(int).tolist()]
            figures.append((total / tokens).tolist())
        return [*held.categories, "total"], [list(row) for row in zip(*figures, strict=True)]

    def figure(self, value: float) -> str:
        return (
            precise(value, STANDARD.decimals).text if self.continuous else f"{percent_text(value)}%"
        )

    def span(self, cells: Mapping[str, tuple[float, float]]) -> list[str]:
        """The lowest and the highest of some named cells, each with its tokens and its figure."""
        common = {name: value for name, (tokens, value) in cells.items() if tokens >= FEW_TOKENS}
        if len(self.values) > 1 or len(set(common.values())) < 2:
            return []
        ends = (pick(common, key=common.__getitem__) for pick in (min, max))
        low, high = (f"{self.figure(common[name])} for {name}" for name in ends)
        what = "mean" if self.continuous else "rate"
        scope = (
            f"In cells of {FEW_TOKENS} tokens or more, the" if len(common) < len(cells) else "The"
        )
        return [f"{scope} {what} runs from {low} to {high}.", "That is a description, not a test."]

    def headings(self) -> list[str]:
        pairs = ([f"mean {name}"] if self.continuous else [name, "share"] for name in self.values)
        return ["tokens", *(heading for pair in pairs for heading in pair)]


@public(
    column=Column(
        "The crosstab has a column for each of this variable's levels.",
        "Which variable goes in the columns?",
    ),
    row=Column(
        "It has a row for each of this one's.", "Which goes in the rows?", other_than=["column"]
    ),
    page=Column(
        "It has a page for each of this one's.",
        "Which goes on the pages?",
        other_than=["column", "row"],
    ),
)
def crosstab(
    data: pd.DataFrame,
    column: str,
    row: str | None = None,
    page: str | None = None,
    variables: Variables | None = None,
) -> Listing:
    """Counts of tokens; or, with `variables`, the response's proportions or means above the
    counts. These are Rbrul's tables, and `rate_table` has a closer form.

    Example:
        >>> vt.crosstab(vt.example("department_store"), "word", "store")
    """
    named = [name for name in (column, row, page) if name is not None]
    require(len(set(named)) == len(named), "A crosstab's variables must all be different.")
    require(len(data), "There are no tokens.")
    measures = None if variables is None else Measures.of(data, variables)
    data = data if measures is None else measures.data
    levels = []
    place = np.zeros(len(data), np.intp)
    for name in (page, row, column):
        held = with_missing(columns.column(data, name) if name else pd.Series(np.zeros(len(data))))
        levels.append(held.categories.tolist() if name else [])
        place = place * len(held.categories) + held.codes
    shape = [max(len(names), 1) for names in levels]
    require_few_cells(*shape[::-1])

    def totalled(values: Floats | None) -> Floats:
        cells = sum_by(place, values, math.prod(shape)).reshape(shape)
        for axis in range(3):
            total = cells.sum(axis, keepdims=True)
            cells = np.concatenate([cells, total], axis) if levels[axis] else total
        return cells

    counts = totalled(None)
    layers = {}
    if measures:
        what = "Mean" if measures.continuous else "Proportion of"
        layers = {
            f"{what} {name}": ratio(totalled(values), counts, np.nan)
            for name, values in measures.values.items()
        }
    marked = np.frompyfunc(lambda tokens: marked_count(int(tokens), bool(measures)), 1, 1)
    layers["Tokens"] = marked(counts)
    has_few = measures and ((counts > 0) & (counts < FEW_TOKENS)).any()
    pages = [f", where {page} = {level}" for level in levels[0]]
    pages.append(f", over all of {page}" if page else "")
    by = f"{row} and {column}" if row else column
    tables = []
    for i, where in enumerate(pages):
        for what, cells in layers.items():
            lines = zip([*levels[1], "total"], cells[i].tolist(), strict=True)
            rows = [[name, *line] for name, line in lines]
            tables.append(Table(f"{what}, by {by}{where}", [row or "", *levels[2], "total"], rows))
    if has_few:
        tables[-1] = replace(tables[-1], notes=[FEW_TOKENS_NOTE])
    notes = measures.notes if measures else []
    return listing(*tables, Table(notes=notes), summary=Summary(tables, notes))


@public()
def marginals(data: pd.DataFrame, variables: Variables) -> Listing:
    """Goldvarb's first table: the response by each level of every categorical predictor.

    Example:
        >>> vt.marginals(vt.example("department_store"), vt.Variables("r", ["1"], ["store"]))
    """
    measures = Measures.of(data, variables)
    resolved = variables.resolved(data)
    factors = [name for name in resolved.predictors if not resolved.is_continuous(name)]
    require(factors, "Marginals need at least one categorical predictor; choose some.")
    rows: list[list[Cell]] = []
    for name in factors:
        levels, figures = measures.by(name, variables)
        for level, cells in zip(levels[:-1], figures, strict=False):
            knockout = (
                not measures.continuous
                and {0, 1} & set(cells[2::2])
                and level != columns.DOES_NOT_APPLY
            )
            rows.append([name, level, *cells, "knockout" if knockout else ""])
    rows.append(["total", "", *figures[-1], ""])
    title = f"Marginals for {variables.counting()}"
    table = Table(title, ["group", "level", *measures.headings(), ""], rows, labels=2)
    return listing(replace(table, notes=measures.notes), summary=_of_marginals(table, measures))


def _of_marginals(table: Table, measures: Measures) -> Summary:
    rate = 3 if measures.continuous else 4
    cells: dict[str, dict[str, tuple[Any, Any]]] = defaultdict(dict)
    for row in table.rows[:-1]:
        cells[str(row[0])][str(row[1])] = row[2], row[rate]

    def ends(levels: Mapping[str, tuple[int, float]]) -> list[Cell]:
        picked = (pick(levels, key=lambda level: levels[level][1]) for pick in (min, max))
        return [f"{k} {measures.figure(levels[k][1])} {in_brackets(levels[k][0])}" for k in picked]

    rows = [[name, len(levels), *ends(levels)] for name, levels in cells.items()]
    title = f"Marginals for {next(iter(measures.values))}, with their tokens"
    notes = [FEW_TOKENS_NOTE] if any("!(" in str(cell) for row in rows for cell in row) else []
    brief = Table(title, ["group", "levels", "lowest", "highest"], rows, notes)
    warnings = list(measures.notes)
    if knockouts := [f"{row[0]} = {row[1]}" for row in table.rows if row[-1]]:
        warnings.append(f"Knockout: {listed(knockouts, 6)}.")
    every = {f"{name} = {k}": cell for name, levels in cells.items() for k, cell in levels.items()}
    return Summary([table], warnings, measures.span(every), [brief])


@public(
    speaker=Column(
        "The column of speakers. Words can be listed in the same way.",
        "Which column names the speaker?",
    )
)
def speaker_rates(data: pd.DataFrame, variables: Variables, speaker: str) -> Listing:
    """The response for each speaker, from the highest rate down.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"])
        >>> vt.speaker_rates(vt.example("interviews"), variables, "speaker")
    """
    measures = Measures.of(data, variables)
    levels, figures = measures.by(speaker, variables)
    rows: list[list[Cell]] = [[level, *cells] for level, cells in zip(levels, figures, strict=True)]
    rate = 2 if measures.continuous else 3
    rows[:-1] = sorted(rows[:-1], key=lambda row: -np.array(row[rate], float))
    notes = []
    if variables.application:
        invariant = sum(row[rate] in (0, 1) for row in rows[:-1])
        notes.append(f"{invariant} of {len(rows) - 1} do not vary.")
    table = Table(f"{variables.counting()} by {speaker}", [speaker, *measures.headings()], rows)
    cells: dict[str, Any] = {str(row[0]): (row[1], row[rate]) for row in rows[:-1]}
    ends = replace(table, rows=[*rows[:4], ["...", *[None] * (len(rows[0]) - 1)], *rows[-5:]])
    summary = Summary(
        [table], measures.notes, [*notes, *measures.span(cells)], [ends] if rows[9:] else []
    )
    return listing(replace(table, notes=[*measures.notes, *notes]), summary=summary)
