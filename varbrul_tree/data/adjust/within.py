"""Tokens in groups, such as speakers, and the columns that are computed within them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    MANY,
    Bools,
    Choice,
    Column,
    Floats,
    Ints,
    counted,
    listed,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import NAME, NUMBERS, new_name, with_column
from varbrul_tree.data.adjust.explained import Explained
from varbrul_tree.data.variables import Variables

BY = Column(
    "Tokens are in one group if they agree in all of these columns. If speakers' labels start "
    "afresh in each town, name the town too.",
    "Within which columns?",
    most=MANY,
    other_than=["column"],
)
STATISTICS = {"n": "count", "mean": "mean", "SD": "std", "median": "median"}
"""With pandas' name for each. Its SD divides by n - 1."""
_MEANINGS = {
    "mean": "the mean of {column} within {each}",
    "SD": "the standard deviation of {column} within {each}",
    "median": "the median of {column} within {each}",
    "n": "the number of tokens with a value of {column} within {each}",
    "centre": "{column} minus its mean within {each}",
    "scale": "{column} minus its mean, over its standard deviation, within {each}",
}


@dataclass(frozen=True, eq=False)
class Groups:
    """The combinations of some columns' levels that occur, in the order of those levels."""

    by: tuple[str, ...]
    codes: Ints
    """Each token's group; -1 if it lacks a value in any of the columns."""
    levels: pd.DataFrame
    """A row for each group."""

    @classmethod
    def of(cls, data: pd.DataFrame, by: Sequence[str]) -> "Groups":
        require(by, "Choose at least one column that says which group a token is in.")
        held = {name: columns.as_codes(columns.column(data, name)) for name in by}
        known = np.min([values.codes for values in held.values()], axis=0) >= 0
        require(known.any(), f"No token has a value of {listed(held)}.")
        number = np.zeros(int(known.sum()), np.intp)
        for values in held.values():
            pairs = number * len(values.categories) + values.codes[known]
            _, first, number = np.unique(pairs, return_index=True, return_inverse=True)
        codes = np.full(len(data), -1, np.intp)
        codes[known] = number
        levels = pd.DataFrame({name: values[known][first] for name, values in held.items()})
        return cls(tuple(held), codes, levels)

    def __len__(self) -> int:
        return len(self.levels)

    @property
    def each(self) -> str:
        """For a sentence."""
        return f"each {'combination of ' if self.by[1:] else 'level of '}{listed(self.by)}"

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self))

    def counted(self, number: int) -> str:
        return f"{counted(number, 'combination' if self.by[1:] else 'level')} of {listed(self.by)}"

    def names(self, chosen: Bools | slice = slice(None)) -> list[str]:
        return [":".join(row) for row in self.levels.to_numpy(object)[chosen]]

    def statistic(self, values: Floats, how: str) -> Floats:
        """For each group, one of pandas' reductions of the values that are not missing."""
        found = pd.Series(values).groupby(self.codes).agg(how)
        return found.drop(-1, errors="ignore").to_numpy(float)

    def per_token(self, per_group: Floats) -> Floats:
        return np.append(per_group, np.nan)[self.codes]

    def centred(self, values: Floats) -> Floats:
        return values - self.per_token(self.statistic(values, "mean"))

    def scaled(self, values: Floats) -> Floats:
        """NaN in a group whose values do not vary."""
        sds = self.statistic(values, "std")
        return self.centred(values) / self.per_token(np.where(sds > 0, sds, np.nan))

    def previous(self, order: Floats) -> Ints:
        """Each token's forerunner in its group, as a position; -1 if it has none. Ties keep the
        order of the table, and a token with no place in the order is passed over."""
        placed = np.flatnonzero((self.codes >= 0) & ~np.isnan(order))
        placed = placed[np.lexsort((order[placed], self.codes[placed]))]
        follows = np.diff(self.codes[placed]) == 0
        previous = np.full(len(order), -1, np.intp)
        previous[placed[1:][follows]] = placed[:-1][follows]
        return previous

    def outside(self, fate: str) -> list[str]:
        """The note on tokens that are in no group, if there are any."""
        tokens = int((self.codes < 0).sum())
        lacking = listed(self.by, last="or")
        return [f"{fate}: {counted(tokens, 'token')} with no {lacking}."] if tokens else []


def with_nesting(by: Sequence[str], variables: Variables | None) -> list[str]:
    """The columns, after any that they are nested in."""
    nested = variables.nested if variables else {}
    return list(dict.fromkeys([*(nested[name] for name in by if name in nested), *by]))


def computable(data: pd.DataFrame, column: str) -> Floats:
    """A measurement whose squares will not overflow."""
    numbers = columns.measurement(data, column)
    require(
        not (np.abs(numbers) > 1e100).any(), f"{column} holds numbers too large to compute with."
    )
    return numbers


@public(
    column=NUMBERS,
    by=BY,
    how=Choice(
        "The mean, SD, median and n give every token its group's figure. Centring subtracts the "
        "group's mean, and scaling also divides by its SD, which gives a z-score.",
        "Compute what?",
        options=list(_MEANINGS),
    ),
    name=replace(NAME, enter="{column}_{how}"),
)
def within_groups(
    data: pd.DataFrame, column: str, by: Sequence[str], how: str, name: str | None = None
) -> Explained:
    """A new column with each group's mean, SD, median or n; or with a number centred or scaled
    within its group.

    Example:
        >>> vt.within_groups(vt.example("interviews"), "duration", ["speaker"], "scale").data
    """
    groups = Groups.of(data, by)
    name = new_name(data, name or f"{column}_{how}")
    if how == "n":  # codes can be counted too
        numbers = np.where(columns.column(data, column).isna(), np.nan, 0.0)
    else:
        numbers = computable(data, column)
    if how in STATISTICS:
        values = groups.per_token(groups.statistic(numbers, STATISTICS[how]))
    else:
        values = groups.centred(numbers) if how == "centre" else groups.scaled(numbers)
    require(
        not np.isnan(values).all(),
        f"No group has enough different values of {column} for that; choose larger groups.",
    )
    what = f"{name} is {_MEANINGS[how].format(column=column, each=groups.each)}"
    return Explained(
        data,
        with_column(data, name, columns.declared_continuous(values)),
        what,
        _gaps(groups, column, numbers, values),
        method=f"The variable {what}.",
    )


def _gaps(groups: Groups, column: str, numbers: Floats, values: Floats) -> list[str]:
    """Why the new column has missing cells."""
    notes = groups.outside("Left missing")
    lacking = np.isnan(values) & (groups.codes >= 0)
    if blank := int((lacking & np.isnan(numbers)).sum()):
        notes.append(f"Left missing: {counted(blank, 'token')} with no {column}.")
    if (flat := lacking & ~np.isnan(numbers)).any():
        names = groups.names(np.isin(np.arange(len(groups)), groups.codes[flat]))
        notes.append(
            f"Left missing: {counted(int(flat.sum()), 'token')} in "
            f"{counted(len(names), 'group')} with only one value of {column} ({listed(names)})."
        )
    return notes
