"""Ready-made figures of the data themselves."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.arrays import Floats, Ints, distinct_rows, ratio, sum_by
from varbrul_tree.data import columns
from varbrul_tree.data.describe.rates import Measures
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import UserError, require
from varbrul_tree.plots.chart import Axis, Chart, Series
from varbrul_tree.plots.scatter import MOST_COLOURS, MOST_LEVELS, groups_of
from varbrul_tree.regression.model import regress
from varbrul_tree.words import left_out

Z = 1.959963984540054


def with_interval(
    group: Ints, values: Floats, continuous: bool
) -> tuple[Floats, Floats, tuple[Floats, Floats]]:
    """Per group: the tokens, the mean, and its 95% interval by t or by Wilson's method."""
    tokens = sum_by(group, None, 0)
    mean = ratio(sum_by(group, values, 0), tokens, np.nan)
    n = np.maximum(tokens, 1)
    if continuous:
        variance = ratio(sum_by(group, (values - mean[group]) ** 2, 0), tokens - 1, np.nan)
        reach = scipy.special.stdtrit(np.maximum(n - 1, 1), 0.975) * np.sqrt(variance / n)
        return tokens, mean, (mean - reach, mean + reach)
    centre, reach = mean + Z**2 / (2 * n), Z * np.sqrt(mean * (1 - mean) / n + Z**2 / (4 * n**2))
    return tokens, mean, ((centre - reach) / (1 + Z**2 / n), (centre + reach) / (1 + Z**2 / n))


def _y_axis(measures: Measures, name: str) -> Axis:
    return Axis(f"mean {name}") if measures.continuous else Axis.of_proportion(name)


def plot_rates(
    data: pd.DataFrame, variables: Variables, factor: str, colour: str | None = None
) -> Chart:
    """The response at each level of a factor, with 95% intervals."""
    measures = Measures.of(data, variables)
    level, levels = groups_of(measures.data, factor, MOST_LEVELS)
    shade, shades = groups_of(measures.data, colour, MOST_COLOURS)
    series = []
    for panel, values in enumerate(measures.values.values()):
        for style, label in enumerate(shades):
            own = shade == style
            tokens, mean, (low, high) = with_interval(level[own], values[own], measures.continuous)
            at = np.flatnonzero(tokens)
            x, rate, interval = at * 1.0, mean[at], (low[at], high[at])
            series.append(Series("points", x, rate, label, style, tokens[at], interval, panel))
    names = list(measures.values)
    y = _y_axis(measures, names[0] if len(names) == 1 else "each variant")
    notes = ["Bars are 95% intervals that take tokens as independent.", *measures.notes]
    title = f"{variables.counting()} by {factor}{f' and {colour}' if colour else ''}"
    return Chart(
        title,
        Axis(factor, levels),
        y,
        series,
        colour or "",
        names if names[1:] else [""],
        dodge=True,
        notes=notes,
    )


def plot_apparent_time(
    data: pd.DataFrame, variables: Variables, time: str, speaker: str, colour: str | None = None
) -> Chart:
    """A dot for each speaker, sized by tokens, with the trend through the tokens."""
    measures = Measures.of(data, variables)
    require(len(measures.values) == 1, "This figure needs a binary or continuous response.")
    ((name, values),), data = measures.values.items(), measures.data
    years = columns.as_numbers(columns.column(data, time))
    who = columns.codes_of(variables.factor(data, speaker))
    known = ~np.isnan(years) & (who >= 0)
    require(known.any(), f"No token has both {time} and {speaker}.")
    years, who, values = years[known], who[known], values[known]
    shade, shades = groups_of(data[known], colour, MOST_COLOURS)
    series = []
    for style, label in enumerate(shades):
        own = shade == style
        dot, example = distinct_rows([who[own], pd.factorize(years[own])[0]], int(own.sum()))
        tokens, mean, _ = with_interval(dot, values[own], measures.continuous)
        series.append(Series("points", years[own][example], mean, label, style, tokens))
        if trend := _trend(years[own], values[own], measures.continuous):
            series.append(Series("line", *trend, label, style))
    lost = left_out(int((~known).sum()), f"{time} or {speaker}")
    notes = [f"Each dot is one {speaker}, sized by tokens.", *measures.notes, *lost]
    return Chart(
        f"{variables.counting()} in apparent time",
        Axis(time),
        _y_axis(measures, name),
        series,
        colour or "",
        size=1,
        notes=notes,
    )


def _trend(years: Floats, values: Floats, continuous: bool) -> tuple[Floats, Floats] | None:
    variables = Variables("y", predictors=["x"], continuous=["x", "y"])
    try:
        model = regress(
            pd.DataFrame({"x": years, "y": values}),
            variables if continuous else replace(variables, application=["1"]),
        )
    except UserError:
        return None
    grid = np.linspace(years.min(), years.max(), 60)
    return grid, np.asarray(model.predict(pd.DataFrame({"x": grid})))
