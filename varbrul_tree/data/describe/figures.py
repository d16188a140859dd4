"""Ready-made figures of the data themselves."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import (
    Axis,
    Column,
    Floats,
    Ints,
    Series,
    listed,
    public,
    ratio,
    require,
    sum_by,
)
from varbrul_tree.data import columns
from varbrul_tree.data.components import variance_of_means
from varbrul_tree.data.describe.overview import with_missing
from varbrul_tree.data.describe.rates import Measures
from varbrul_tree.data.inference import GROUPED, INFERENCE
from varbrul_tree.data.speakers import groups_in, likely_speaker
from varbrul_tree.data.variables import Variables
from varbrul_tree.results import Plot

MOST_COLOURS = 24
MOST_ON_AN_AXIS = 200
MOST_PANELS = 36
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
    level: Ints, values: Floats, continuous: bool, groups: Sequence[Ints] = ()
) -> tuple[Floats, Floats, tuple[Floats, Floats]]:
    """Per level: the tokens, the mean, and its 95% interval by t or by Wilson's method.

    With `groups`, Wilson's method takes Korn and Graubard's effective number of tokens.
    """
    tokens = sum_by(level, None, 0)
    mean = ratio(sum_by(level, values, 0), tokens, np.nan)
    variance, df = variance_of_means(level, len(tokens), values, groups)
    t = scipy.special.stdtrit(df, 0.975)
    if continuous:
        margin = t * np.sqrt(variance)
        return tokens, mean, (mean - margin, mean + margin)
    from statsmodels.stats.proportion import proportion_confint

    n = np.maximum(tokens, 1)
    if groups:
        n = np.where(variance == 0, n, ratio(mean * (1 - mean), variance, np.nan))
        n *= (scipy.special.ndtri(0.975) / t) ** 2
    return tokens, mean, proportion_confint(mean * n, n, method="wilson")


def bars_note(groups: Iterable[str]) -> str:
    if named := listed(groups):
        return f"Bars are 95% intervals that allow for {named}."
    return "Bars are 95% intervals that take tokens as independent."


def dots_note(unit: str, units: Ints, within: Sequence[str]) -> str:
    """`units` has each dot's. A dot is called one unit only if no unit has two."""
    if len(np.unique(units)) == len(units) or not within:
        return f"Each dot is one {unit}, sized by tokens."
    pooled = f"the tokens of one {unit} that have the same {listed(within)}"
    return f"Each dot pools {pooled}, and is sized by their number."


def response_axis(measures: Measures, name: str) -> Axis:
    return Axis(f"mean {name}") if measures.continuous else Axis.of_proportion(name)


@public(
    factor=Column(
        "Its levels stand along the x axis.", "By which factor?", other_than=["response"]
    ),
    colour=replace(COLOUR, other_than=["response", "factor"]),
    inference=INFERENCE,
)
def plot_rates(
    data: pd.DataFrame,
    variables: Variables,
    factor: str,
    colour: str | None = None,
    *,
    inference: str = INFERENCE.default,
) -> Plot:
    """The response at each level of a factor, with 95% intervals. They allow for the grouping
    factors or, if there are none, for a column that looks like the speaker.

    Example:
        >>> vt.plot_rates(vt.example("department_store"), vt.Variables("r", ["1"]), "store", "word")
    """
    measures = Measures.of(data, variables)
    level, levels = groups_of(measures.data, factor, MOST_ON_AN_AXIS)
    shade, shades = groups_of(measures.data, colour, MOST_COLOURS)
    groups = {}
    if inference == GROUPED:
        likely = [] if variables.random else [likely_speaker(data, [variables.response])]
        named = [n for n in (*variables.random, *likely) if n and n not in (factor, colour)]
        groups = groups_in(measures.data, {name: variables.nested.get(name) for name in named})
    series = []
    for panel, values in enumerate(measures.values.values()):
        for style, label in enumerate(shades):
            own = shade == style
            tokens, mean, (low, high) = with_interval(
                level[own],
                values[own],
                measures.continuous,
                [codes[own] for codes in groups.values()],
            )
            at = np.flatnonzero(tokens)
            x = at * 1.0
            rate = mean[at]
            interval = (low[at], high[at])
            series.append(Series("points", x, rate, label, style, tokens[at], interval, panel))
    names = list(measures.values)
    y = response_axis(measures, names[0] if len(names) == 1 else "each variant")
    notes = [bars_note(groups), *measures.notes]
    if groups and any(np.isnan(s.interval[0]).any() for s in series if s.interval):
        notes.append(f"A point that rests on one {next(iter(groups))} has no bar.")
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
    ).turned_if_crowded()
