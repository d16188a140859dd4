"""Figures of how the tokens divide among several variants: stacked bars and mosaics."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Axis, Cell, Column, Series, Table, left_out, listed, public, require
from varbrul_tree.data import columns
from varbrul_tree.data.describe.figures import MOST_COLOURS, MOST_ON_AN_AXIS, groups_of
from varbrul_tree.results import Plot

VARIANTS = Column(
    "Each of its levels gets a band in every bar.", "Which column holds the variants?"
)
BARS = Column(
    "Each level gets a bar; with two factors, each pair of levels.",
    "By which factor, or which two?",
    most=2,
    other_than=["column"],
)


@public(column=VARIANTS, by=BARS)
def plot_variants(data: pd.DataFrame, column: str, by: Sequence[str]) -> Plot:
    """Stacked bars: each variant's share of the tokens at each level of one factor, or two.

    Example:
        >>> vt.plot_variants(vt.example("interviews"), "variant", ["following", "style"])
    """
    require(len(by) in (1, 2), "Choose one factor for the bars, or two.")
    require(len({column, *by}) > len(by), "Choose different columns.")
    held = columns.as_codes(columns.column(data, column))
    known = ~held.isna() & ~held.isin([columns.DOES_NOT_APPLY])
    require(known.any(), f"No token has a value of {column}.")
    data = data[known]
    variant, variants = groups_of(data, column, MOST_COLOURS)
    codes, levels = zip(*(groups_of(data, name, MOST_ON_AN_AXIS) for name in by), strict=True)
    shape = [*map(len, levels)]
    cells, bar = np.unique(np.ravel_multi_index(codes, shape), return_inverse=True)
    require(len(cells) <= MOST_ON_AN_AXIS, f"That would be over {MOST_ON_AN_AXIS} bars.")
    names = [
        [own[code] for own, code in zip(levels, cell, strict=True)]
        for cell in zip(*np.unravel_index(cells, shape), strict=True)
    ]
    counts = np.bincount(bar * len(variants) + variant, minlength=len(cells) * len(variants))
    counts = counts.reshape(len(cells), -1)
    tokens = counts.sum(1)
    shares = counts / tokens[:, None]
    places = np.arange(len(cells)) * 1.0
    rows: list[list[Cell]] = [
        [*names[i], variants[j], int(count), int(tokens[i]), float(shares[i, j])]
        for (i, j), count in np.ndenumerate(counts)
    ]
    return Plot(
        f"Shares of {column} by {listed(by)}",
        Axis("share of tokens", limits=(0, 1)),
        Axis(listed(by), [*map(", ".join, names)], tokens=tokens.tolist()),
        [Series("bars", shares[:, i], places, name, i) for i, name in enumerate(variants)],
        column,
        stacked=True,
        ordered=bool(held.ordered),
        notes=left_out(int((~known).sum()), column),
        tabulated=Table("", [*by, column, "tokens", "total", "share"], rows, labels=len(by) + 1),
    )


@public(column=VARIANTS, by=BARS)
def plot_mosaic(data: pd.DataFrame, column: str, by: Sequence[str]) -> Plot:
    """A mosaic: stacked bars that are as thick as their tokens are many.

    Example:
        >>> vt.plot_mosaic(vt.example("interviews"), "variant", "following")
    """
    bars = plot_variants(data, column, by)
    notes = ["The area of each tile is in proportion to its tokens.", *bars.notes]
    return replace(bars, title=f"Mosaic of {column} by {listed(by)}", mosaic=True, notes=notes)
