"""The columns that work on vowels needs, checked, and what an adjustment of them returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Column, Table, require
from varbrul_tree.data import Adjusted, applying_levels, columns
from varbrul_tree.results import STANDARD, Display, Summary

FORMANTS = Column(
    "Columns of measurements, such as F1 and F2.", "Which formants?", numeric=True, most=40
)
VOWEL = Column(
    "The column of vowel classes, such as LOT and THOUGHT.", "Which column names the vowel?"
)


def measurements(data: pd.DataFrame, formants: Sequence[str]) -> pd.DataFrame:
    """The formants as numbers. Rows are numbered afresh, since a table's own numbers may recur."""
    require(formants, "Choose at least one formant.")
    require(len(set(formants)) == len(formants), "Name each formant only once.")
    return pd.DataFrame({name: columns.measurement(data, name) for name in formants})


def grouping(data: pd.DataFrame, name: str) -> pd.Series:
    """A column as the levels that occur, in rows as above. The slash is no speaker and no vowel."""
    values = columns.column(data, name)
    levels = applying_levels(values)
    require(levels, f"{name} has no values.")
    return pd.Series(columns.coded(columns.recoded(values, levels), levels), name=name)


def z_scores(values: pd.DataFrame, groups: Sequence[pd.Series]) -> pd.DataFrame:
    """How many SDs each value is from its group's mean; missing where the group does not vary."""
    grouped = values.groupby(list(groups), observed=True)
    sds = grouped.transform("std").replace(0, np.nan)
    return (values - grouped.transform("mean")) / sds


@dataclass(frozen=True, eq=False, kw_only=True)
class FormantsAdjusted(Adjusted):
    """An adjustment that a paper must describe. Its notes are warnings."""

    method: str
    meaning: str

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [self.method]

    def summary(self, display: Display = STANDARD) -> Summary:
        account: list[Table] = replace(self, notes=()).tables(display)
        return Summary(account, self.notes, [self.meaning])
