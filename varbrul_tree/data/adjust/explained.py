"""An adjustment that a paper must describe, or whose user must be warned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from varbrul_tree.base import Table
from varbrul_tree.data.adjust.adjusted import Adjusted
from varbrul_tree.results import STANDARD, Display, Summary


@dataclass(frozen=True, eq=False, kw_only=True)
class Explained(Adjusted):
    """Only `what` and `notes` may quote cells, since a report can withhold those."""

    method: str = ""
    warnings: Sequence[str] = ()
    advice: Sequence[str] = ()
    """For the screen alone."""
    consulted: Sequence[str] = ()
    """Columns that it may quote, although no argument is their name."""

    def tables(self, display: Display = STANDARD) -> list[Table]:
        (account,) = super().tables(display)
        return [replace(account, notes=[*account.notes, *self.warnings])]

    def summary(self, display: Display = STANDARD) -> Summary:
        return Summary(super().tables(display), self.warnings, self.advice)

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [self.method] if self.method else []
