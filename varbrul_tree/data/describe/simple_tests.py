"""Chi-squared, t-tests and associations. Like R's, they take tokens as independent."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.arrays import Floats, Ints, sum_by
from varbrul_tree.data import columns
from varbrul_tree.data.columns import as_codes, as_numbers, looks_continuous
from varbrul_tree.errors import require
from varbrul_tree.result import Listing, listing
from varbrul_tree.table import Cell, Table, p_value
from varbrul_tree.words import counted, left_out

INDEPENDENCE = "This test takes tokens as independent, which those of one speaker are not."
MOST_CELLS = 1_000_000


def _complete(data: pd.DataFrame, names: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """The tokens to which all these columns apply."""
    require(len(set(names)) == len(names), "Choose different columns.")
    known = np.ones(len(data), bool)
    for name in names:
        values = columns.column(data, name)
        known &= (values.notna() & ~values.isin([columns.DOES_NOT_APPLY])).to_numpy(bool)
    return data.loc[known, list(names)], left_out(int((~known).sum()), "value")


def _codes(values: pd.Series) -> tuple[Ints, list[str]]:
    held = as_codes(values).remove_unused_categories()
    return columns.codes_of(held), held.categories.tolist()


def _counts(first: pd.Series, second: pd.Series) -> tuple[Floats, Floats]:
    """Observed and expected."""
    (a, rows), (b, across) = _codes(first), _codes(second)
    cells = len(rows) * len(across)
    require(cells <= MOST_CELLS, f"{first.name} by {second.name} has too many cells.")
    observed = sum_by(a * len(across) + b, None, cells).reshape(len(rows), len(across))
    return observed, np.outer(observed.sum(1), observed.sum(0)) / max(len(a), 1)


def chi_squared(data: pd.DataFrame, column: str, row: str) -> Listing:
    """Pearson's test of a crosstab of counts; for two by two, also with Yates's correction."""
    data, notes = _complete(data, [row, column])
    observed, expected = _counts(data[row], data[column])
    require(min(observed.shape) > 1, "Chi-squared needs at least two levels of each variable.")
    df = (observed.shape[0] - 1) * (observed.shape[1] - 1)
    gaps = {"Pearson": abs(observed - expected)}
    if df == 1:
        gaps["with Yates's correction (R's default)"] = (gaps["Pearson"] - 0.5).clip(0)
    statistics = {name: float(np.sum(gap**2 / expected)) for name, gap in gaps.items()}
    rows: list[list[Cell]] = [
        [name, value, df, p_value(float(scipy.special.chdtrc(df, value)))]
        for name, value in statistics.items()
    ]
    if small := int((expected < 5).sum()):
        notes.append(f"{small} of {expected.size} cells expect under 5 tokens, so p is unreliable.")
    title = f"Chi-squared for {row} by {column}, {counted(len(data), 'token')}"
    return listing(Table(title, ["test", "chi-squared", "df", "p"], rows, [*notes, INDEPENDENCE]))


def t_test(
    data: pd.DataFrame,
    column: str,
    group: str | None = None,
    levels: Sequence[str] = (),
    mean: float = 0.0,
) -> Listing:
    """A column's mean against `mean`; or, by Welch's test, between two levels of `group`."""
    data, notes = _complete(data, [column, group] if group else [column])
    numbers = as_numbers(data[column])
    samples, title = {"all": numbers}, f"One-sample t-test of {column} against {mean:g}"
    if group:
        levels = levels or columns.levels_of(data, group)
        require(len(set(levels)) == 2, f"A t-test compares exactly two levels of {group}.")
        samples = {level: numbers[columns.has_level(data, group, [level])] for level in levels}
        title = f"Welch's t-test of {column}: {levels[0]} minus {levels[1]}"
    require(
        min(map(len, samples.values())) > 1, "A t-test needs at least two tokens in each sample."
    )
    variances = np.array([sample.var(ddof=1) / len(sample) for sample in samples.values()])
    require(any(map(np.ptp, samples.values())), f"{column} does not vary, so there is no t-test.")
    df = variances.sum() ** 2 / np.sum(variances**2 / [len(s) - 1 for s in samples.values()])
    means = [float(sample.mean()) for sample in samples.values()]
    gap, se = means[0] - (means[1] if group else 0) - mean, float(np.sqrt(variances.sum()))
    reach, p = scipy.special.stdtrit(df, 0.975) * se, 2 * scipy.special.stdtr(df, -abs(gap / se))
    described: list[list[Cell]] = [[k, len(s), s.mean(), s.std(ddof=1)] for k, s in samples.items()]
    return listing(
        Table(
            title,
            ["difference", "95% low", "95% high", "t", "df", "p"],
            [[gap, gap - reach, gap + reach, gap / se, df, p_value(float(p))]],
            labels=0,
        ),
        Table("", [group or "", "tokens", "mean", "SD"], described, [*notes, INDEPENDENCE]),
    )


def associations(
    data: pd.DataFrame, names: Sequence[str], continuous: Sequence[str] | None = None
) -> Listing:
    """How strongly each pair of columns goes together, from 0 to 1."""
    require(1 < len(names) <= 60, "Choose from 2 to 60 columns.")
    if continuous is None:
        continuous = [name for name in names if looks_continuous(columns.column(data, name))]
    matrix = np.eye(len(names))
    for (i, a), (j, b) in combinations(enumerate(names), 2):
        pair = _complete(data, [a, b])[0]
        matrix[i, j] = matrix[j, i] = _association(pair, [n for n in (a, b) if n in continuous])
    rows: list[list[Cell]] = [[f"{i} {n}", *matrix[i - 1].tolist()] for i, n in enumerate(names, 1)]
    note = (
        "Two factors: Cramer's V. A factor and a number: the correlation ratio. Two numbers: "
        "Pearson's r, with its sign. Each pair uses the tokens that have both."
    )
    return listing(Table("Associations", ["", *map(str, range(1, len(names) + 1))], rows, [note]))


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
        observed, expected = _counts(pair.iloc[:, 0], pair.iloc[:, 1])
        chi = np.sum((observed - expected) ** 2 / expected)
        return float(chi / len(pair)), (observed.shape[0] - 1) * (observed.shape[1] - 1)
    x, *others = (as_numbers(pair[name]) for name in continuous)
    if others:
        return float(np.corrcoef(x, others[0])[0, 1] ** 2), 1
    codes, levels = _codes(pair.drop(columns=list(continuous)).iloc[:, 0])
    x = x - x.mean()
    between = sum_by(codes, x, len(levels)) ** 2 / sum_by(codes, None, len(levels))
    return float(between.sum() / (x @ x)), len(levels) - 1
