"""Rbrul's custom scatterplot, over the data's columns and the model's."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    BLACK,
    Axis,
    Choice,
    Column,
    Floats,
    Number,
    Series,
    Switch,
    counted,
    distinct_rows,
    mean_by,
    public,
    require,
    sum_by,
)
from varbrul_tree.data import (
    COLOUR,
    MOST_COLOURS,
    MOST_ON_AN_AXIS,
    MOST_PANELS,
    Variables,
    columns,
    groups_of,
)
from varbrul_tree.models.model import Model
from varbrul_tree.results import Plot

PREFIX = "model: "
DRAWN_AS = Choice(
    "Raw shows every token. Means show the average y at each x; if x is a number with many "
    "values, a line of means pools those that are near each other.",
    options=["none", "raw", "means"],
)
AXIS = (
    "A column of the data or of the model. A binary y is plotted as the proportion of the "
    "application value."
)
MOST_JOINED = 20
"""A line through more means than this, or through means of a token or two, shows only noise."""
FEWEST_TOKENS_OF_A_MEAN = 3
BINS_OF_A_LINE = 10
TOKENS_OF_A_BIN = 20


def model_columns(model: Model) -> list[str]:
    """All its chosen variables, its predictions and, for a number, its residuals."""
    sample = model.sample
    names = list(model.sample.variables.columns)
    if not sample.classes:
        names += ["predictions", "residuals"]
    elif sample.application is not None:
        names += ["predictions"]
    return [PREFIX + name for name in names]


def with_model_columns(data: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The model's tokens, with its columns beside their own."""
    tokens = model.tokens_in(data.reset_index(drop=True))
    added: dict[str, Any] = {n: tokens.frame[n].array for n in model.sample.variables.columns}
    if PREFIX + "predictions" in model_columns(model):
        expected = np.asarray(model.predict(tokens.frame))
        added["predictions"] = columns.declared_continuous(expected)
        added["residuals"] = columns.declared_continuous(tokens.values - expected)
    return data.iloc[tokens.frame.index].assign(**{PREFIX + n: v for n, v in added.items()})


def _axis(
    data: pd.DataFrame, name: str, variables: Variables | None, is_y: bool
) -> tuple[Floats, Axis]:
    values = columns.column(data, name)
    bare = name.removeprefix(PREFIX)
    if columns.looks_continuous(values) or (variables and variables.is_continuous(bare)):
        return columns.as_numbers(values), Axis(bare)
    levels = columns.levels_of(data, name)
    counting = list(variables.application) if variables and variables.response == bare else []
    if is_y and (counting or len(levels) == 2):
        counting = counting or levels[1:]
        held = columns.as_codes(values)
        hits = held.isin([*counting, " + ".join(counting)])
        known = ~held.isna() & ~held.isin([columns.DOES_NOT_APPLY])
        return np.where(known, hits, np.nan), Axis.of_proportion(f"{bare} = {' + '.join(counting)}")
    if is_y and columns.is_numeric(values):
        return columns.as_numbers(values), Axis(bare)
    require(
        len(levels) <= MOST_ON_AN_AXIS,
        f"{name} has over {MOST_ON_AN_AXIS} levels, too many for an axis.",
    )
    codes = columns.recoded(values, levels)
    return np.where(codes < 0, np.nan, codes), Axis(bare, levels)


def collapsed(x: Floats, y: Floats, raw: bool) -> tuple[Floats, Floats, Floats]:
    """In order of x, with token counts: the distinct points, or the mean y at each x."""
    keys = [pd.factorize(values)[0] for values in ([x.round(12), y] if raw else [x.round(12)])]
    point, example = distinct_rows(keys, len(x))
    tokens = sum_by(point, None, len(example))
    order = np.argsort(x[example], kind="stable")
    return x[example][order], (sum_by(point, y, len(example)) / tokens)[order], tokens[order]


def _is_scattered(x: Floats) -> bool:
    distinct = len(np.unique(x.round(12)))
    return distinct > MOST_JOINED or distinct > max(2, len(x) / FEWEST_TOKENS_OF_A_MEAN)


def _binned_means(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """In bins of x that have about equal numbers of tokens."""
    bins = int(np.clip(len(x) // TOKENS_OF_A_BIN, 2, BINS_OF_A_LINE))
    edges = np.quantile(x, np.arange(1, bins) / bins)
    group = np.unique(np.searchsorted(edges, x), return_inverse=True)[1]
    return mean_by(group, x), mean_by(group, y)


@public(
    y=Column(AXIS, "Which variable goes on the y axis?"),
    x=Column(AXIS, "And on the x axis?"),
    colour=replace(COLOUR, question="Colour by which variable?", enter="skip"),
    pooled=Switch("All colours together, for comparison.", "Also show the pooled data in black?"),
    across=Column(
        "Each level gets a panel, side by side.",
        "Horizontal panels by which variable?",
        enter="skip",
    ),
    down=Column(
        "Each level gets a row of panels.", "Vertical panels by which variable?", enter="skip"
    ),
    points=replace(DRAWN_AS, question="Which points?"),
    size=Number(
        "How strongly a point's size shows its tokens; 0 makes all points alike.",
        "Size the points by token count, by which factor?",
        low=0,
        high=10,
    ),
    lines=replace(DRAWN_AS, question="Which lines?"),
    reference=Choice(
        "y = x suits observed against predicted; y = 0, residuals.",
        "Which reference line?",
        options=["y = x", "y = 0"],
    ),
)
def scatterplot(
    data: pd.DataFrame,
    y: str,
    x: str,
    *,
    colour: str | None = None,
    pooled: bool = False,
    across: str | None = None,
    down: str | None = None,
    points: str = "means",
    size: float = 1,
    lines: str = "means",
    reference: str | None = None,
    variables: Variables | None = None,
    model: Model | None = None,
) -> Plot:
    """Rbrul's custom scatterplot.

    With a model, a name that starts with "model: " is one of its variables, its predictions or
    its residuals. With variables, they say which value of a categorical y is counted.

    Example:
        >>> vt.scatterplot(vt.example("interviews"), "duration", "birth_year", colour="sex")
    """

    require({points, lines} != {"none"}, "With neither points nor lines there is nothing to draw.")

    every = len(data)
    if model and any(name and name not in data for name in (y, x, colour, across, down)):
        data = with_model_columns(data, model)
        variables = model.sample.variables
    xs, x_axis = _axis(data, x, variables, False)
    ys, y_axis = _axis(data, y, variables, True)
    known = ~np.isnan(xs + ys)
    require(known.any(), f"No token has both {x} and {y}.")
    data = data[known]
    xs = xs[known]
    ys = ys[known]
    shade, shades = groups_of(data, colour, MOST_COLOURS)
    column, side_by_side = groups_of(data, across, MOST_PANELS)
    row, rows = groups_of(data, down, MOST_PANELS)
    require(
        len(rows) * len(side_by_side) <= MOST_PANELS, f"That would be over {MOST_PANELS} panels."
    )
    titles = [
        ", ".join(
            f"{name.removeprefix(PREFIX)} = {level}"
            for name, level in ((across, a), (down, d))
            if name
        )
        for d in rows
        for a in side_by_side
    ]
    series = []
    is_binned = lines == "means" and not x_axis.levels and _is_scattered(xs)
    notes = [f"Lines join the means of tokens with similar {x_axis.label}."] if is_binned else []
    for panel in range(len(titles)):
        here = row * len(side_by_side) + column == panel
        groups = [(label, style, here & (shade == style)) for style, label in enumerate(shades)]
        if pooled and colour:
            groups.append(("all", BLACK, here))
        for label, style, own in groups:
            for kind, how in (("line", lines), ("points", points)):
                if how == "none" or not own.any():
                    continue
                if kind == "line" and is_binned:
                    at, height = _binned_means(xs[own], ys[own])
                    series.append(Series(kind, at, height, label, style, panel=panel))
                else:
                    at, height, tokens = collapsed(xs[own], ys[own], how == "raw")
                    sizes = tokens if kind == "points" else None
                    series.append(Series(kind, at, height, label, style, sizes, panel=panel))
    if lost := every - len(data):
        notes.append(f"Left out for want of a value: {counted(lost, 'token')}.")
    return Plot(
        f"{y_axis.label} by {x_axis.label}".replace("proportion of", "Proportion of", 1),
        x_axis,
        replace(y_axis, reference=0) if reference == "y = 0" else y_axis,
        series,
        (colour or "").removeprefix(PREFIX),
        titles,
        len(side_by_side),
        diagonal=reference == "y = x",
        size=size,
        notes=notes,
        private="raw" in (points, lines),
    )
