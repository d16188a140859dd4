"""New columns from numbers: bins, transformations and sums."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Choice,
    Floats,
    Number,
    Parameter,
    counted,
    label,
    listed,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import NAME, NUMBERS, Adjusted, new_name, with_column
from varbrul_tree.data.columns import rows_named

MOST_BINS = 1_000
SIDES = "Each side is a column or a number: 2010 minus year of birth gives an age."
OPERATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
}


@public(
    column=NUMBERS,
    width=Number("A width of 10 turns years into decades.", "How wide?", above=0),
    cuts=Number(
        "A value that equals a cut point goes into the bin below it.",
        "Which cut points, on one line?",
        most=MOST_BINS,
    ),
    name=replace(NAME, enter="{column}_bin"),
)
def bin_numbers(
    data: pd.DataFrame,
    column: str,
    width: float | None = None,
    cuts: Sequence[float] = (),
    name: str | None = None,
) -> Adjusted:
    """Put numbers into ordered bins: of one width, each from a multiple of it; or between cut
    points.

    Example:
        >>> vt.bin_numbers(vt.example("interviews"), "birth_year", width=10).data
    """
    require((width is None) == bool(len(cuts)), "Give either a width or cut points.")
    numbers = columns.measurement(data, column)
    name = new_name(data, name or f"{column}_bin")
    known = ~np.isnan(numbers)
    codes = np.full(len(numbers), -1)
    if width is None:
        points = sorted(set(map(float, cuts)))
        codes[known] = np.searchsorted(points, numbers[known])
        between = (f"over {label(low)} to {label(high)}" for low, high in pairwise(points))
        names = [f"up to {label(points[0])}", *between, f"over {label(points[-1])}"]
    else:
        require(
            np.ptp(numbers[known]) < width * MOST_BINS, f"That would make over {MOST_BINS:,} bins."
        )
        steps, codes[known] = np.unique(
            np.floor(numbers[known] / width + 1e-9), return_inverse=True
        )
        whole = not width % 1 and not (numbers[known] % 1).any()
        names = [
            f"{low:z.15g} to {low + width - 1:z.15g}"
            if whole
            else f"{low:z.12g} to under {low + width:z.12g}"
            for low in steps * width
        ]
    values = columns.coded(codes, names, ordered=True)
    what = f"Binned {column} as {name}: {listed(columns.levels_in(values), 12)}"
    return Adjusted(data, with_column(data, name, values), what)


@public(
    column=NUMBERS,
    how=Choice(
        "Centring subtracts the mean. Scaling also divides by the SD. The log is the natural one.",
        "Do what?",
        options=["centre", "scale", "log"],
    ),
    name=replace(NAME, enter="{column}_{how}"),
)
def transform(data: pd.DataFrame, column: str, how: str, name: str | None = None) -> Adjusted:
    """Centre or scale a number, or take its logarithm, as a new column.

    Example:
        >>> vt.transform(vt.example("interviews"), "duration", "log").data
    """

    numbers = columns.measurement(data, column)
    name = new_name(data, name or f"{column}_{how}")
    mean = np.nanmean(numbers)
    sd = pd.Series(numbers).std()
    if how == "log":
        where = rows_named(data.index[numbers <= 0])
        require(
            not (numbers <= 0).any(), f"{column} is 0 or less in {where}; add a number to it first."
        )
        values = np.log(numbers)
        what = f"the natural log of {column}"
    elif how == "centre":
        values = numbers - mean
        what = f"{column} minus its mean, {mean:.6g}"
    else:
        require(sd > 0, f"{column} does not vary, so it cannot be scaled.")
        values = (numbers - mean) / sd
        what = f"{column} minus its mean, {mean:.6g}, over its SD, {sd:.6g}"
    changed = with_column(data, name, columns.declared_continuous(values))
    return Adjusted(data, changed, f"{name} is {what}")


@public(
    left=Parameter(SIDES, "Left side?"),
    operation=Choice(SIDES, "Which operation?", options=list(OPERATIONS)),
    right=Parameter(SIDES, "Right side?"),
    name=NAME,
)
def calculate(
    data: pd.DataFrame, left: str | float, operation: str, right: str | float, name: str
) -> Adjusted:
    """Add, subtract, multiply or divide, as a new column.

    Example:
        >>> vt.calculate(vt.example("interviews"), 2020, "-", "birth_year", "age").data
    """

    a, b = (
        columns.measurement(data, s) if isinstance(s, str) else np.full(len(data), float(s))
        for s in (left, right)
    )
    with np.errstate(all="ignore"):
        values = OPERATIONS[operation](a, b)
    failed = ~np.isfinite(values) & ~np.isnan(a) & ~np.isnan(b)
    where = f"{counted(int(failed.sum()), 'token')} ({rows_named(data.index[failed])})"
    notes = [f"There is no result, and so a missing value, for {where}."] if failed.any() else []
    name = new_name(data, name)
    changed = with_column(data, name, columns.declared_continuous(values))
    return Adjusted(data, changed, f"{name} is {label(left)} {operation} {label(right)}", notes)
