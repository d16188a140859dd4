"""Ready-made figures of the data themselves."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import Axis, Column, Floats, Ints, Series, public, ratio, require, sum_by
from varbrul_tree.data import columns
from varbrul_tree.data.describe.overview import with_missing
from varbrul_tree.data.describe.rates import Measures
from varbrul_tree.data.variables import Variables
from varbrul_tree.results import Plot

MOST_COLOURS = 24
MOST_ON_AN_AXIS = 200
COLOUR = Column("Each level gets its own colour and marker.", "Colour by which factor?")


def groups_of(data: pd.DataFrame, name: str | None, most: int) -> tuple[Ints, list[str]]:
    """Each token's colour or panel, and their names."""
    if name is None:
        return np.zeros(len(data), np.intp), [""]
    held = with_missing(columns.column(data, name))
    require(
        len(held.categories) <= most,
        f"{name} has over {most} levels, too many to tell apart; bin or lump it first.",
    )
    return columns.codes_of(held), held.categories.tolist()


def with_interval(
    group: Ints, values: Floats, continuous: bool
) -> tuple[Floats, Floats, tuple[Floats, Floats]]:
    """Per group: the tokens, the mean, and its 95% interval by t or by Wilson's method."""
    tokens = sum_by(group, None, 0)
    total = sum_by(group, values, 0)
    mean = ratio(total, tokens, np.nan)
    n = np.maximum(tokens, 1)
    if continuous:
        variance = ratio(sum_by(group, (values - mean[group]) ** 2, 0), tokens - 1, np.nan)
        margin = scipy.special.stdtrit(np.maximum(n - 1, 1), 0.975) * np.sqrt(variance / n)
        return tokens, mean, (mean - margin, mean + margin)
    from statsmodels.stats.proportion import proportion_confint

    return tokens, mean, proportion_confint(total, n, method="wilson")


def response_axis(measures: Measures, name: str) -> Axis:
    return Axis(f"mean {name}") if measures.continuous else Axis.of_proportion(name)


@public(
    factor=Column(
        "Its levels stand along the x axis.", "By which factor?", other_than=["response"]
    ),
    colour=replace(COLOUR, other_than=["response", "factor"]),
)
def plot_rates(
    data: pd.DataFrame, variables: Variables, factor: str, colour: str | None = None
) -> Plot:
    """The response at each level of a factor, with 95% intervals.

    Example:
        >>> vt.plot_rates(vt.example("department_store"), vt.Variables("r", ["1"]), "store", "word")
    """
    measures = Measures.of(data, variables)
    level, levels = groups_of(measures.data, factor, MOST_ON_AN_AXIS)
    shade, shades = groups_of(measures.data, colour, MOST_COLOURS)
    series = []
    for panel, values in enumerate(measures.values.values()):
        for style, label in enumerate(shades):
            own = shade == style
            tokens, mean, (low, high) = with_interval(level[own], values[own], measures.continuous)
            at = np.flatnonzero(tokens)
            x = at * 1.0
            rate = mean[at]
            interval = (low[at], high[at])
            series.append(Series("points", x, rate, label, style, tokens[at], interval, panel))
    names = list(measures.values)
    y = response_axis(measures, names[0] if len(names) == 1 else "each variant")
    notes = ["Bars are 95% intervals that take tokens as independent.", *measures.notes]
    title = f"{variables.counting()} by {factor}{f' and {colour}' if colour else ''}"
    return Plot(
        title,
        Axis(factor, levels),
        y,
        series,
        colour or "",
        names if names[1:] else [""],
        dodge=True,
        notes=notes,
    )
