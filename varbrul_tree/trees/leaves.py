"""PostPrInDT: how any variable is spread over a tree's leaves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    MANY,
    Cell,
    Column,
    Table,
    UserError,
    cell_text,
    counted,
    public,
    require,
)
from varbrul_tree.data import columns, with_missing
from varbrul_tree.results import STANDARD, Display, Listing, Summary, ever_fewer_rows, with_brief
from varbrul_tree.trees.ctree import TreeModel

MOST_LEVELS = 500


@dataclass(frozen=True, eq=False)
class Range:
    what: str
    by_leaf: "pd.Series[float]"
    """Of the leaves that have any tokens."""

    def row(self) -> list[Cell]:
        values = self.by_leaf
        lowest, highest = values.index[[int(values.argmin()), int(values.argmax())]].tolist()
        return [self.what, values.min(), lowest, values.max(), highest]

    def sentence(self, decimals: int) -> str:
        _, low, lowest, high, highest = (cell_text(cell, decimals) for cell in self.row())
        if low == high:
            return f"In every leaf, the {self.what} is {low}."
        return f"The {self.what} runs from {low} in leaf {lowest} to {high} in leaf {highest}."


@dataclass(frozen=True)
class LeafProfile(Listing):
    response: str
    tokens: int
    ranges: tuple[Range, ...]

    def summary(self, display: Display = STANDARD) -> Summary:
        title = f"Leaves of the tree for {self.response}, {counted(self.tokens, 'token')}"
        ranges = [each for each in self.ranges if len(each.by_leaf)]
        meaning = [each.sentence(display.decimals) for each in ranges[:2]]
        summary = Summary([Table(title), *self.content], meaning=meaning)
        headings = ["", "lowest", "in leaf", "highest", "in leaf"]
        extremes = Table(title, headings, [each.row() for each in ranges])
        return with_brief(summary, ([top] for top in ever_fewer_rows(extremes)), display)


@public(
    names=Column(
        "Any column will do, whether or not the tree used it.", "Which columns?", most=MANY
    )
)
def leaf_profile(model: object, data: pd.DataFrame, names: Sequence[str]) -> LeafProfile:
    """Send all rows down a tree; per leaf, count each factor's levels and summarise each number.

    Example:
        >>> data = vt.example("department_store")
        >>> model = vt.ctree(data, vt.Variables("r", ["1"], ["store", "word"]))
        >>> vt.leaf_profile(model, data, ["emphasis"])
    """
    if not isinstance(model, TreeModel):
        raise UserError("This needs a model that is one tree; grow one first.")
    leaf = model.tree.leaf_of(data)
    leaves = model.tree.leaves
    ids = [node.id for node in leaves]
    variables = model.sample.variables
    if not model.sample.classes and variables.response in data:
        names = [*names, variables.response]
    tables = []
    ranges = []
    for name in dict.fromkeys(names):
        values = columns.column(data, name)
        title = f"{name} in each leaf"
        rows: list[list[Cell]]
        if variables.is_continuous(name) or columns.looks_continuous(values):
            parts = [pd.Series(columns.as_numbers(values)[leaf == node.id]) for node in leaves]
            rows = [
                [n.id, int(p.count()), p.mean(), p.std()]
                for n, p in zip(leaves, parts, strict=True)
            ]
            tables.append(Table(title, ["leaf", "tokens", "mean", "SD"], rows))
            means = pd.Series([part.mean() for part in parts], ids)
            ranges.append(Range(f"mean of {name}", means.dropna()))
            continue
        held = with_missing(values)
        require(len(held.categories) <= MOST_LEVELS, f"{name} has over {MOST_LEVELS} levels.")
        counts = [
            np.bincount(held.codes[leaf == node.id], minlength=len(held.categories))
            for node in leaves
        ]
        rows = [[node.id, *row.tolist()] for node, row in zip(leaves, counts, strict=True)]
        tables.append(Table(title, ["leaf", *held.categories], rows))
        ranges.append(_widest(name, pd.DataFrame(counts, ids, held.categories)))
    return LeafProfile(tuple(tables), variables.counting(), len(data), tuple(ranges))


def _widest(name: str, counts: pd.DataFrame) -> Range:
    """Of the level whose share differs most between leaves."""
    shares = counts.div(counts.sum(axis=1), axis=0).dropna()
    if shares.empty:
        return Range(name, pd.Series(dtype=float))
    level = (shares.max() - shares.min()).round(12).idxmax()
    return Range(f"share of {name} = {level}", shares[level])
