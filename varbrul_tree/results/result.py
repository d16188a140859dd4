"""What every analysis returns, and the choices that change only how it is shown."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from varbrul_tree.base import (
    Count,
    Switch,
    Table,
    UserError,
    check_fields,
    documented,
    parameter,
    parameters_of,
    public,
)
from varbrul_tree.render import Line, Window, table_lines
from varbrul_tree.results.summary import Summary


@dataclass(frozen=True)
class Display:
    """Choices that change only how a result is shown.

    Example:
        >>> model = vt.regress(vt.example("department_store"), vt.Variables("r", ["1"], ["store"]))
        >>> print(model.text(vt.Display(centred=True, decimals=2)))
    """

    decimals: int = parameter(
        3, Count("How many decimals are shown.", "How many decimals?", low=0, high=15)
    )
    weights: bool = parameter(
        True, Switch("Show factor weights, which are log-odds on a scale from 0 to 1.")
    )
    centred: bool = parameter(
        False,
        Switch(
            "Uncentred weights, as in Goldvarb, average 0.5 over the tokens. Centred weights "
            "average 0.5 over the levels, so they do not depend on how many tokens each has."
        ),
    )
    blups: bool = parameter(
        False, Switch("List each speaker's or word's own effect (BLUP) like a factor group.")
    )
    treatment: bool = parameter(
        False,
        Switch(
            "Sum contrasts compare each level with its group's mean; treatment contrasts, with "
            "its first level. Weights do not change."
        ),
    )
    silent: bool = parameter(False, Switch("A silent stepwise run shows only what it is trying."))
    intermediate: bool = parameter(
        True, Switch("Whether a stepwise run shows the details of each model that it tries.")
    )

    def __post_init__(self) -> None:
        check_fields(self)


Display.__doc__ = documented(Display.__doc__, parameters_of(Display))


STANDARD = Display()

Figures = dict[str, Callable[[], "Result"]]
"""By name, the making of each `Figure`. None is made until it is wanted."""


class Result(ABC):
    """It holds numbers, and words them only when they are shown."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Set on the class itself, or a dataclass would put a dump of its fields in its place.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    @abstractmethod
    def tables(self, display: Display = STANDARD) -> list[Table]:
        """The whole result."""

    def details(self, display: Display = STANDARD) -> list[Table]:
        """What is one key further away."""
        return []

    def figures(self, display: Display = STANDARD) -> Figures:
        """What `vt.plot` can draw of it. The first goes into a report."""
        return {}

    def methods(self, display: Display = STANDARD) -> list[str]:
        """What was done, as sentences for a paper. A mere description of the tokens has none."""
        return []

    def summary(self, display: Display = STANDARD) -> Summary:
        """Its main table, its warnings and what it means."""
        return Summary(self.tables(display))

    def for_paper(self, display: Display = STANDARD) -> Sequence[Table]:
        """The tables that a draft prints."""
        return self.summary(display).main

    def lines(self, display: Display, window: Window) -> list[Line]:
        """The whole, however long."""
        each = (table_lines(table, display.decimals, window) for table in self.tables(display))
        return [line for lines in each if lines for line in (Line(""), *lines)][1:]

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
        """As the menus print it in full."""
        return "\n".join(line.text for line in self.lines(display, Window(width)))

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        """For a notebook."""
        from varbrul_tree.render import Rounded, html_fragment

        return html_fragment([Rounded(table) for table in self.tables()])


def figures_of_parts(parts: Iterable[tuple[str, Result | None]], display: Display) -> Figures:
    """The figures of several results, each under its part's name."""
    return {
        f"{name}: {label}": figure
        for name, result in parts
        if result
        for label, figure in result.figures(display).items()
    }


@dataclass(frozen=True)
class Listing(Result):
    """A result that is nothing but its tables."""

    content: tuple[Table, ...]
    digest: Summary | None = field(default=None, kw_only=True)

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return list(self.content)

    def summary(self, display: Display = STANDARD) -> Summary:
        return self.digest or super().summary(display)


def listing(*tables: Table, summary: Summary | None = None) -> Listing:
    return Listing(tables, digest=summary)


@public()
def details(result: Result, display: Display = STANDARD) -> Listing:
    """The rest of a result: standard errors, if-then rules, confusion matrices.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> tree = vt.ctree(vt.example("department_store"), variables)
        >>> vt.details(tree)
    """
    return listing(*result.details(display) or [Table(notes=["There is no more to show."])])
