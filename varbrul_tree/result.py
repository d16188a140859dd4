"""What every analysis returns, and the choices that change only how it is shown."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import pandas as pd

from varbrul_tree.errors import UserError
from varbrul_tree.table import Table


@dataclass(frozen=True)
class Display:
    decimals: int = 3
    weights: bool = True
    centred: bool = False
    """Centre factor weights on the mean of the levels, not, as Goldvarb does, of the tokens."""
    blups: bool = False
    treatment: bool = False
    """Show effects against each factor group's first level, not against its mean."""
    silent: bool = False
    intermediate: bool = True
    """Show the details of every model that a stepwise run tries."""


STANDARD = Display()


class Result(ABC):
    @abstractmethod
    def tables(self, display: Display = STANDARD) -> list[Table]:
        """What the menus show."""

    def details(self, display: Display = STANDARD) -> list[Table]:
        """What is one key further away."""
        return []

    def to_frame(self) -> pd.DataFrame:
        """The main table's numbers, unrounded."""
        return next((table for table in self.tables() if table.rows), Table()).to_frame()

    def table(self, title: str) -> pd.DataFrame:
        """The numbers of the table whose title starts so, indexed by its first column."""
        for table in self.tables() + self.details():
            if table.rows and table.title.startswith(title):
                return table.to_frame().set_index(table.columns[0])
        raise UserError(f"This result has no table whose title starts with '{title}'.")

    def text(self, display: Display = STANDARD, width: int = 80) -> str:
        texts = (table.text(display.decimals, width) for table in self.tables(display))
        return "\n\n".join(filter(None, texts))

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return self.text()


@dataclass(frozen=True)
class Listing(Result):
    """A result that is nothing but its tables."""

    content: tuple[Table, ...]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return list(self.content)


def listing(*tables: Table) -> Listing:
    return Listing(tables)


def details(result: Result, display: Display = STANDARD) -> Listing:
    """The rest of a result: standard errors, if-then rules, confusion matrices."""
    return listing(*result.details(display) or [Table(notes=["There is no more to show."])])
