"""New columns from numbers: bins, transformations and sums."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Floats
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import Adjusted, new_name, with_column
from varbrul_tree.data.columns import as_numbers, label, rows_named
from varbrul_tree.errors import require
from varbrul_tree.words import counted, listed

MOST_BINS = 1_000
TRANSFORMATIONS = ("centre", "scale", "log")
OPERATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
}


def _numbers(data: pd.DataFrame, column: str) -> Floats:
    numbers = as_numbers(columns.column(data, column))
    require(not np.isnan(numbers).all(), f"{column} has no values.")
    return numbers


def bin_numbers(
    data: pd.DataFrame,
    column: str,
    width: float | None = None,
    cuts: Sequence[float] = (),
    name: str | None = None,
) -> Adjusted:
    """Ordered bins of one `width`, each from a multiple of it; or between `cuts`, where a value
    at a cut goes below it, as in a tree."""
    require((width is None) == bool(len(cuts)), "Give either a width or cut points.")
    numbers, name = _numbers(data, column), new_name(data, name or f"{column}_bin")
    known = ~np.isnan(numbers)
    codes = np.full(len(numbers), -1)
    if width is None:
        points = sorted(set(map(float, cuts)))
        codes[known] = np.searchsorted(points, numbers[known])
        between = (f"over {label(low)} to {label(high)}" for low, high in pairwise(points))
        names = [f"up to {label(points[0])}", *between, f"over {label(points[-1])}"]
    else:
        require(width > 0, "The width must be above 0.")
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


def transform(data: pd.DataFrame, column: str, how: str, name: str | None = None) -> Adjusted:
    """Centre (subtract the mean), scale (and divide by the SD), or take the natural log."""
    require(how in TRANSFORMATIONS, f"The transformations are {listed(TRANSFORMATIONS)}.")
    numbers, name = _numbers(data, column), new_name(data, name or f"{column}_{how}")
    mean, sd = np.nanmean(numbers), pd.Series(numbers).std()
    if how == "log":
        where = rows_named(data.index[numbers <= 0])
        require(
            not (numbers <= 0).any(), f"{column} is 0 or less in {where}; add a number to it first."
        )
        values, what = np.log(numbers), f"the natural log of {column}"
    elif how == "centre":
        values, what = numbers - mean, f"{column} minus its mean, {mean:.6g}"
    else:
        require(sd > 0, f"{column} does not vary, so it cannot be scaled.")
        values = (numbers - mean) / sd
        what = f"{column} minus its mean, {mean:.6g}, over its SD, {sd:.6g}"
    changed = with_column(data, name, columns.declared_continuous(values))
    return Adjusted(data, changed, f"{name} is {what}")


def calculate(
    data: pd.DataFrame, left: str | float, operation: str, right: str | float, name: str
) -> Adjusted:
    """Add, subtract, multiply or divide. Each side is a column's name or a number."""
    require(operation in OPERATIONS, f"The operations are {listed(OPERATIONS)}.")
    a, b = (
        _numbers(data, s) if isinstance(s, str) else np.full(len(data), float(s))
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
