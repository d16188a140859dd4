"""Change in apparent time: a dot for each speaker."""

from dataclasses import replace

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Axis,
    Column,
    Floats,
    Series,
    UserError,
    distinct_rows,
    left_out,
    public,
    require,
)
from varbrul_tree.data import (
    COLOUR,
    MOST_COLOURS,
    Measures,
    Variables,
    columns,
    dots_note,
    groups_of,
    response_axis,
    with_interval,
)
from varbrul_tree.regression import regress
from varbrul_tree.results import Plot


@public(
    time=Column(
        "It runs along the x axis.", "Which column holds the age or year of birth?", numeric=True
    ),
    speaker=Column("Each gets one dot.", "Which column names the speaker?"),
    colour=replace(COLOUR, other_than=["response", "time", "speaker"]),
)
def plot_apparent_time(
    data: pd.DataFrame, variables: Variables, time: str, speaker: str, colour: str | None = None
) -> Plot:
    """A dot for each speaker, sized by tokens, with the trend through the tokens.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"])
        >>> vt.plot_apparent_time(vt.example("interviews"), variables, "birth_year", "speaker")
    """
    measures = Measures.of(data, variables)
    require(len(measures.values) == 1, "This figure needs a binary or continuous response.")
    ((name, values),) = measures.values.items()
    data = measures.data
    years = columns.as_numbers(columns.column(data, time))
    who = columns.codes_of(variables.factor(data, speaker))
    known = ~np.isnan(years) & (who >= 0)
    require(known.any(), f"No token has both {time} and {speaker}.")
    years = years[known]
    who = who[known]
    values = values[known]
    shade, shades = groups_of(data[known], colour, MOST_COLOURS)
    series = []
    dotted = [np.zeros(0, np.intp)]
    for style, label in enumerate(shades):
        own = shade == style
        dot, example = distinct_rows([who[own], pd.factorize(years[own])[0]], int(own.sum()))
        dotted.append(who[own][example])
        tokens, mean, _ = with_interval(dot, values[own], measures.continuous)
        series.append(Series("points", years[own][example], mean, label, style, tokens))
        if trend := _trend(years[own], values[own], measures.continuous):
            series.append(Series("line", *trend, label, style))
    lost = left_out(int((~known).sum()), f"{time} or {speaker}")
    notes = [
        dots_note(speaker, np.concatenate(dotted), [*filter(None, [time, colour])]),
        *measures.notes,
        *lost,
    ]
    return Plot(
        f"{variables.counting()} in apparent time",
        Axis(time),
        response_axis(measures, name),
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
