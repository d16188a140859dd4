"""PostPrInDT: how any variable is spread over a tree's leaves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from varbrul_tree.base import MANY, Cell, Column, Table, UserError, public, require
from varbrul_tree.data import columns, with_missing
from varbrul_tree.results import Listing, listing
from varbrul_tree.trees.ctree import TreeModel

MOST_LEVELS = 500


@public(
    names=Column(
        "Any column will do, whether or not the tree used it.", "Which columns?", most=MANY
    )
)
def leaf_profile(model: object, data: pd.DataFrame, names: Sequence[str]) -> Listing:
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
    variables = model.sample.variables
    if not model.sample.classes and variables.response in data:
        names = [*names, variables.response]
    tables = []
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
            continue
        held = with_missing(values)
        require(len(held.categories) <= MOST_LEVELS, f"{name} has over {MOST_LEVELS} levels.")
        counts = (
            np.bincount(held.codes[leaf == node.id], minlength=len(held.categories))
            for node in leaves
        )
        rows = [[node.id, *row.tolist()] for node, row in zip(leaves, counts, strict=True)]
        tables.append(Table(title, ["leaf", *held.categories], rows))
    return listing(*tables)
