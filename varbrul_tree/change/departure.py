"""A test of the straight line."""

from dataclasses import dataclass

import numpy as np
import scipy

from varbrul_tree.base import Cell, Floats, p_phrase, p_value
from varbrul_tree.regression import Significance, simulated_p

ALPHA = 0.05


@dataclass(frozen=True, eq=False)
class Departure:
    """A test of the straight line, by chi-squared and against samples simulated from it."""

    test: Significance
    simulated_drops: Floats
    grouped: Significance | None
    """Between mixed models, in which units may also differ in the effect."""

    @property
    def p(self) -> float:
        """The one to go by. The simulation takes the units' SD as known, and their effects as
        alike, so the grouped test has to agree with it."""
        return (
            float(np.maximum(self.p_simulated, self.grouped.p))
            if self.grouped
            else self.p_simulated
        )

    def phrase(self) -> str:
        simulated = f"simulated {p_phrase(self.p_simulated)}"
        return f"{simulated}; grouped {p_phrase(self.grouped.p)}" if self.grouped else simulated

    def headings(self) -> list[str]:
        return ["test", *_TEST_COLUMNS, *(["grouped p"] if self.grouped else [])]

    @property
    def p_simulated(self) -> float:
        return simulated_p(self.test.statistic, self.simulated_drops) if self.test.df else np.nan

    @property
    def false_positive_rate(self) -> float:
        if not self.test.df:
            return np.nan
        return float(np.mean(self.simulated_drops > scipy.special.chdtri(self.test.df, ALPHA)))

    def cells(self) -> list[Cell]:
        test = self.test
        simulated = p_value(self.p_simulated)
        grouped = [p_value(self.grouped.p)] if self.grouped else []
        return [
            test.statistic,
            test.df,
            p_value(test.p),
            self.false_positive_rate,
            simulated,
            *grouped,
        ]


_TEST_COLUMNS = ["deviance drop", "df", "chi-squared p", "false-positive rate", "simulated p"]
