"""How strongly columns go together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Cell,
    Column,
    Floats,
    Ints,
    Table,
    cell_text,
    counted,
    listed,
    public,
    require,
    sum_by,
)
from varbrul_tree.data import columns
from varbrul_tree.data.columns import as_codes, as_numbers, looks_continuous
from varbrul_tree.results import STANDARD, Display, Listing, Summary, with_top_rows

MOST_CELLS = 1_000_000
STRONG = 0.5


def complete_tokens(
    data: pd.DataFrame, names: Sequence[str], also: str | None = None
) -> pd.DataFrame:
    """The tokens to which all these columns apply. They keep one more, even if it is empty."""
    require(len(set(names)) == len(names), "Choose different columns.")
    known = np.ones(len(data), bool)
    for name in names:
        values = columns.column(data, name)
        known &= (values.notna() & ~values.isin([columns.DOES_NOT_APPLY])).to_numpy(bool)
    kept = data.loc[known, list(names)]
    return kept.assign(**{also: columns.column(data, also).array[known]}) if also else kept


def codes_and_levels(values: pd.Series) -> tuple[Ints, list[str]]:
    held = as_codes(values).remove_unused_categories()
    return columns.codes_of(held), held.categories.tolist()


def contingency(first: pd.Series, second: pd.Series) -> tuple[Floats, Floats]:
    """Observed and expected."""
    a, rows = codes_and_levels(first)
    b, across = codes_and_levels(second)
    cells = len(rows) * len(across)
    require(cells <= MOST_CELLS, f"{first.name} by {second.name} has too many cells.")
    observed = sum_by(a * len(across) + b, None, cells).reshape(len(rows), len(across))
    return observed, np.outer(observed.sum(1), observed.sum(0)) / max(len(a), 1)


@dataclass(frozen=True)
class Associations(Listing):
    tokens: int
    by_pair: dict[str, float]

    def summary(self, display: Display = STANDARD) -> Summary:
        """A list from the strongest pair down, which is narrow however many columns there are."""
        known = [(pair, value) for pair, value in self.by_pair.items() if not np.isnan(value)]
        known.sort(key=lambda each: -abs(each[1]))
        unknown = listed((f"({p})" for p, value in self.by_pair.items() if np.isnan(value)), 3)
        warnings = (
            [f"A column does not vary in {unknown}, so there is no figure."] if unknown else []
        )
        title = f"Associations, strongest first, {counted(self.tokens, 'token')}"
        note = "0 is unrelated, and 1 (or -1 for two numbers) is fully tied. It is not a test."
        table = Table(title, ["pair", "association"], known, [note])
        meaning = [
            f"The closest pair is {pair} ({cell_text(value, display.decimals)})."
            for pair, value in known[:1]
        ]
        if strong := sum(abs(value) >= STRONG for _, value in known):
            meaning.append(
                f"At {STRONG} or more ({counted(strong, 'pair')} here), two predictors may be hard "
                "to tell apart in a model."
            )
        return with_top_rows(Summary([table], warnings, meaning), display)


@public(
    names=Column(
        "Predictors that go together strongly are hard to tell apart in a model.",
        "Which columns?",
        most=60,
    ),
    continuous=Column("Those that are measurements.", enter="the columns that look it", most=60),
)
def associations(
    data: pd.DataFrame, names: Sequence[str], continuous: Sequence[str] | None = None
) -> Associations:
    """How strongly each pair of columns goes together, from 0 to 1.

    Example:
        >>> vt.associations(vt.example("interviews"), ["sex", "style", "duration"])
    """
    require(1 < len(names) <= 60, "Choose from 2 to 60 columns.")
    if continuous is None:
        continuous = [name for name in names if looks_continuous(columns.column(data, name))]
    matrix = np.eye(len(names))
    by_pair = {}
    for (i, a), (j, b) in combinations(enumerate(names), 2):
        pair = complete_tokens(data, [a, b])
        matrix[i, j] = matrix[j, i] = _association(pair, [n for n in (a, b) if n in continuous])
        by_pair[f"{a} and {b}"] = float(matrix[i, j])
    rows: list[list[Cell]] = [[f"{i} {n}", *matrix[i - 1].tolist()] for i, n in enumerate(names, 1)]
    note = (
        "Two factors: Cramer's V. A factor and a number: the correlation ratio. Two numbers: "
        "Pearson's r, with its sign. Each pair uses the tokens that have both."
    )
    table = Table("Associations", ["", *map(str, range(1, len(names) + 1))], rows, [note])
    return Associations((table,), len(data), by_pair)


def _association(pair: pd.DataFrame, continuous: list[str]) -> float:
    share, df = dependence(pair, continuous)
    if not df:
        return np.nan
    if len(continuous) == 2:
        return float(np.corrcoef(as_numbers(pair.iloc[:, 0]), as_numbers(pair.iloc[:, 1]))[0, 1])
    return float(np.sqrt(share / (1 if continuous else min(pair.nunique()) - 1)))


def dependence(pair: pd.DataFrame, continuous: Sequence[str]) -> tuple[float, int]:
    """Of two complete columns: chi-squared per token, or the share of variance explained; and
    the degrees of freedom of its test."""
    if min(pair.nunique()) < 2:
        return 0.0, 0
    if not continuous:
        observed, expected = contingency(pair.iloc[:, 0], pair.iloc[:, 1])
        chi = np.sum((observed - expected) ** 2 / expected)
        return float(chi / len(pair)), (observed.shape[0] - 1) * (observed.shape[1] - 1)
    x, *others = (as_numbers(pair[name]) for name in continuous)
    if others:
        return float(np.corrcoef(x, others[0])[0, 1] ** 2), 1
    codes, levels = codes_and_levels(pair.drop(columns=list(continuous)).iloc[:, 0])
    x = x - x.mean()
    between = sum_by(codes, x, len(levels)) ** 2 / sum_by(codes, None, len(levels))
    return float(between.sum() / (x @ x)), len(levels) - 1
