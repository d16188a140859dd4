"""What an adjustment returns, and how the chosen variables follow it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from varbrul_tree.data import columns
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require
from varbrul_tree.result import STANDARD, Display, Result
from varbrul_tree.table import Table, sentences


@dataclass(frozen=True, eq=False)
class Adjusted(Result):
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

        def named(names: Sequence[str]) -> list[str]:
            return [self.renamed.get(name, name) for name in names]

        (response,) = named([variables.response])
        if response not in self.data:
            return None
        new = self.recoded.get(response, {})
        levels = columns.levels_of(self.data, response) if variables.application else []
        application = [new.get(level, level) for level in variables.application]
        application = [level for level in application if level in levels]
        if variables.application and not application:
            return None
        continuous = set(named(variables.continuous or ()))
        for name in {response, *named(variables.predictors)} & set(self.data) & set(self.before):
            before, after = self.before[name], self.data[name]
            if columns.is_numeric(before) and not columns.is_numeric(after):
                continuous.discard(name)
            elif name in self.made_continuous or (
                columns.looks_continuous(after) and not columns.is_numeric(before)
            ):
                continuous.add(name)
        followed = replace(
            variables,
            response=response,
            application=application,
            predictors=named(variables.predictors),
            continuous=None
            if variables.continuous is None
            else [n for n in self.data if n in continuous],
            random=named(variables.random),
            slopes=dict(
                zip(named([*variables.slopes]), map(named, variables.slopes.values()), strict=True)
            ),
            interactions=[named(term) for term in variables.interactions],
            nested=dict(
                zip(named([*variables.nested]), named([*variables.nested.values()]), strict=True)
            ),
        )
        return followed.within(self.data)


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
