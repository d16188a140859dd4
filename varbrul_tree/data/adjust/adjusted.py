"""What an adjustment returns, and how the chosen variables follow it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from varbrul_tree.base import Column, NewColumn, Table, require, sentences
from varbrul_tree.data import columns
from varbrul_tree.data.variables import Variables
from varbrul_tree.results import STANDARD, Display, Result

COLUMN: Column = Column("The column to work on.", "Which column?")
NUMBERS = Column("A column of numbers.", "Which column?", numeric=True)
NAME = NewColumn(
    "The new column's name. It is added after the others.", "What is the new column called?"
)
INTO: NewColumn = NewColumn(
    "Name a new column to keep the old codes too.",
    "Put the result in a new column called?",
    enter="change this column",
)


@dataclass(frozen=True, eq=False)
class Adjusted(Result):
    """It prints as an account of the change. The new table is its `data`."""

    before: pd.DataFrame
    data: pd.DataFrame
    what: str
    notes: Sequence[str] = ()
    removed: pd.DataFrame | None = None
    renamed: Mapping[str, str] = field(default_factory=dict)
    recoded: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Per column, the new name of each level that has one."""
    made_continuous: Sequence[str] = ()

    def tables(self, display: Display = STANDARD) -> list[Table]:
        counts = f"Tokens before: {len(self.before):,}; after: {len(self.data):,}."
        return [sentences(f"{self.what}. {counts}", *self.notes)]

    def to_frame(self) -> pd.DataFrame:
        return self.data

    def follow(self, variables: Variables) -> Variables | None:
        """The same choice in the new table's terms; None if the response is no more."""
        variables = variables.renamed(self.renamed)
        if (response := variables.response) not in self.data:
            return None
        if variables.application:
            new = self.recoded.get(response, {})
            levels = columns.levels_of(self.data, response)
            counted = [new.get(level, level) for level in variables.application]
            if not (left := [level for level in counted if level in levels]):
                return None
            variables = replace(variables, application=left)
        if variables.continuous is not None:
            continuous = [n for n in map(str, self.data) if self._is_continuous(n, variables)]
            variables = replace(variables, continuous=continuous)
        return variables.within(self.data)

    def _is_continuous(self, name: str, variables: Variables) -> bool:
        """A variable stays as it was chosen, unless its column has changed its kind."""
        if name in (variables.response, *variables.predictors) and name in self.before:
            was_numeric = columns.is_numeric(self.before[name])
            now = self.data[name]
            if was_numeric and not columns.is_numeric(now):
                return False
            if name in self.made_continuous or (not was_numeric and columns.looks_continuous(now)):
                return True
        return variables.is_continuous(name)


def new_name(data: pd.DataFrame, name: str) -> str:
    name = columns.clean(name)
    require(name, "A column needs a name.")
    require(name not in data.columns, f"There is a column {name} already; choose another name.")
    return name


def with_column(data: pd.DataFrame, name: str, values: Any) -> pd.DataFrame:
    changed = data.copy(deep=False)
    changed[name] = values
    return changed


def replaced(
    data: pd.DataFrame, column: str, into: str | None, values: Any
) -> tuple[pd.DataFrame, str]:
    """The table with values in place of a column or, with `into`, in a new one; and which."""
    name = column if into in (None, column) else new_name(data, str(into))
    return with_column(data, name, values), "" if name == column else f" into the new column {name}"
