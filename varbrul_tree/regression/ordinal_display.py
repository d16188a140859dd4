"""An ordinal regression as tables: those of any regression, and its thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.base import Cell, Table
from varbrul_tree.regression.design import Contrasts
from varbrul_tree.regression.display import Layout
from varbrul_tree.regression.fit import Estimates
from varbrul_tree.regression.significance import Significance
from varbrul_tree.regression.terms import INTERCEPT, Term


@dataclass(frozen=True)
class OrdinalLayout(Layout):
    def __post_init__(self) -> None:
        """Positions count the variants that have no tokens too, so that groups compare."""
        classes = self.sample.classes
        placing = np.eye(len(classes))[:, [*map(classes.index, self.fit.family.variants)]]
        margins = tuple(
            m if len(m.total) == len(classes) else replace(m, total=placing @ m.total)
            for m in self.statistics.margins
        )
        overall = float(np.arange(1, len(classes) + 1) @ self.sample.shares)
        statistics = replace(self.statistics, margins=margins, overall=overall)
        object.__setattr__(self, "statistics", statistics)

    def heading(self) -> str:
        return f"{super().heading()} ({' < '.join(self.fit.family.variants)})"

    def rate_heading(self) -> str:
        return self.fit.family.mean_name

    def tendency(self) -> str:
        return (
            f"{self.counting()}, from {self.fit.family.variants[0]} up to "
            f"{self.fit.family.variants[-1]},"
        )

    def constants(self) -> list[tuple[str, list[str], Estimates]]:
        fit = self.fit
        plain = fit.design.effects(
            INTERCEPT, fit.design.first_levels() if self.display.treatment else {}
        )
        matrix = np.vstack(
            [fit.equations.lifted(plain.matrix, -mix) for mix in np.eye(fit.family.equations)]
        )
        found = fit.linear(Contrasts(matrix, of_coefficients=True))
        return [("threshold", fit.family.coding_labels(INTERCEPT), found)]

    def tables(self, tests: Mapping[Term, Significance]) -> list[Table]:
        *before, foot = super().tables(tests)
        ((_, labels, found),) = self.constants()
        rows: list[list[Cell]] = [
            [cut, self.number(x)] for cut, x in zip(labels, found.estimate, strict=True)
        ]
        variants = self.sample.classes
        note = (
            f"Positive log-odds favour the variants nearer to {variants[-1]}. Positions run from 1 "
            f"for {variants[0]} to {len(variants)} for {variants[-1]}."
        )
        return [*before, Table("Thresholds", ["cut", self.fit.family.scale], rows, [note]), foot]
