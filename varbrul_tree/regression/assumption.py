"""A test of something that a model takes for granted."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import ClassVar

from varbrul_tree.base import Stored, Table
from varbrul_tree.regression.significance import Significance, significance_table


@dataclass(frozen=True)
class Assumption(Stored, ABC):
    title: ClassVar[str]
    """Of the table of such tests."""

    @abstractmethod
    def tests(self) -> list[tuple[str, Significance]]: ...

    @abstractmethod
    def methods(self) -> list[str]: ...

    def warnings(self) -> list[str]:
        return []

    def meaning(self) -> list[str]:
        return []

    def reveals(self) -> str | None:
        """A predictor whose effect it has found, though the model's own test may miss it."""
        return None


def assumption_tables(assumptions: Sequence[Assumption]) -> list[Table]:
    tables = []
    for title, alike in groupby(assumptions, lambda each: each.title):
        group = list(alike)
        table = significance_table(title, "test", [test for each in group for test in each.tests()])
        warnings = [said for each in group for said in each.warnings()]
        tables.append(replace(table, notes=[*table.notes, *warnings]))
    return tables
