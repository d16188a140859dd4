"""A column of any DataFrame, seen as codes or as numbers."""

import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, islice
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype

from varbrul_tree.base import (
    Bools,
    Floats,
    Ints,
    UserError,
    decimal_mark,
    label,
    listed,
    loose_number,
    number_in,
    numbers_named,
    require,
)

DOES_NOT_APPLY = "/"
MOST_VALUES_OF_A_CODE = 10


def clean(text: str) -> str:
    """A code without the spaces around it, and with its accents composed."""
    return unicodedata.normalize("NFC", text.strip())


def sorted_levels(levels: Iterable[str]) -> list[str]:
    """Numbers by value, then words ignoring case."""
    ordered = sorted(sorted(levels), key=str.casefold)
    values = {
        level: value
        for level in ordered
        if not level[:1].isalpha()
        and (value := float(level) if level.isdecimal() else number_in(level)) is not None
    }
    return sorted(values, key=values.__getitem__) + [lv for lv in ordered if lv not in values]


def case_variants(levels: Iterable[str]) -> list[list[str]]:
    """The sets of levels that differ only by case."""
    spellings = defaultdict(list)
    for level in levels:
        spellings[level.casefold()].append(level)
    return [group for group in spellings.values() if len(group) > 1]


def column(data: pd.DataFrame, name: str) -> pd.Series:
    if name not in data.columns:
        raise UserError(f"There is no column {name}; the columns are {listed(data.columns, 20)}.")
    found = data[name]
    require(isinstance(found, pd.Series), f"Several columns are called {name}; rename them.")
    return found


def is_numeric(values: pd.Series) -> bool:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return False
    if values.dtype == object:
        return infer_dtype(values) in ("integer", "floating", "mixed-integer-float", "decimal")
    return is_numeric_dtype(values.dtype) and not is_bool_dtype(values.dtype)


def is_ordered(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype) and bool(values.dtype.ordered)


def declared_continuous(numbers: Floats) -> "pd.arrays.FloatingArray":
    """Numbers that stay continuous however few their values. The nullable type says so."""
    return pd.arrays.FloatingArray(
        np.nan_to_num(numbers, posinf=0, neginf=0), ~np.isfinite(numbers)
    )


def is_declared_continuous(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.Float64Dtype)


def plain_numbers(numbers: Floats) -> Floats | Ints:
    """Whole numbers as integers, if all are whole."""
    whole = (np.abs(numbers) < 1e15).all() and not (numbers % 1).any()
    return numbers.astype(np.int64) if whole else numbers


def looks_continuous(values: pd.Series) -> bool:
    if not is_numeric(values) or is_declared_continuous(values):
        return is_numeric(values)
    numbers = as_numbers(values)
    numbers = numbers[~np.isnan(numbers)]
    return (
        bool((np.floor(numbers) < numbers).any()) or len(pd.unique(numbers)) > MOST_VALUES_OF_A_CODE
    )


def kind_of(values: pd.Series) -> str:
    if is_numeric(values):
        return "continuous" if looks_continuous(values) else "whole numbers"
    return "ordered" if is_ordered(values) else "codes"


def coded(codes: Ints, names: Sequence[str | None], ordered: bool = False) -> pd.Categorical:
    """Codes with these names, in this order. Equal names merge, and None is missing."""
    levels = [name for name in dict.fromkeys(names) if name is not None]
    return pd.Categorical.from_codes(
        positions(names, levels)[codes], pd.Index(levels, dtype=object), ordered
    )


def positions(names: Iterable[str | None], levels: Sequence[str], unknown: int = -1) -> Ints:
    """Where each name stands among the levels, and a last entry that keeps code -1 at -1."""
    place: dict[str | None, int] = {level: i for i, level in enumerate(levels)}
    return np.array([*(place.get(name, unknown) for name in names), -1], np.intp)


def as_codes(values: pd.Series) -> pd.Categorical:
    """The column as a categorical whose levels are text, in their set order."""
    if isinstance(values.array, pd.Categorical):
        held = values.array
        if held.categories.inferred_type == "string" and are_clean(held.categories.tolist()):
            return held
        return coded(
            codes_of(held), [clean(label(v)) or None for v in held.categories], bool(held.ordered)
        )
    codes, distinct = pd.factorize(values)
    names = [clean(label(value)) for value in distinct]
    levels = sorted_levels(set(names) - {""})
    return coded(positions(names, levels)[codes], levels)


def are_clean(levels: list[str]) -> bool:
    tidy = all(levels) and levels == [*map(str.strip, levels)]
    return tidy and unicodedata.is_normalized("NFC", " ".join(levels))


def codes_of(values: pd.Categorical) -> Ints:
    return values.codes.astype(np.intp)


def crossed(first: pd.Categorical, second: pd.Categorical, between: str) -> pd.Categorical:
    """The pairs of levels that occur. A pair is missing, or does not apply, if either half is."""
    a = codes_of(first)
    b = codes_of(second)
    width = len(second.categories)
    known = (a >= 0) & (b >= 0)
    pairs, number = np.unique((a * width + b)[known], return_inverse=True)
    halves = zip(first.categories[pairs // width], second.categories[pairs % width], strict=True)
    codes = np.full(len(a), -1)
    codes[known] = number
    return coded(
        codes, [DOES_NOT_APPLY if DOES_NOT_APPLY in h else between.join(h) for h in halves]
    )


def levels_in(values: pd.Categorical) -> list[str]:
    """The levels that occur."""
    occurs = np.zeros(len(values.categories) + 1, bool)
    occurs[codes_of(values)] = True
    return list(compress(values.categories.tolist(), occurs.tolist()))


def levels_of(data: pd.DataFrame, name: str) -> list[str]:
    return levels_in(as_codes(column(data, name)))


def applying_levels(values: pd.Series) -> list[str]:
    """The levels that occur, without the slash."""
    return [level for level in levels_in(as_codes(values)) if level != DOES_NOT_APPLY]


def require_levels(data: pd.DataFrame, name: str, wanted: Iterable[str]) -> None:
    levels = levels_of(data, name)
    if unknown := sorted(set(wanted) - set(levels)):
        raise UserError(f"{name} has no level {listed(unknown)}; it has {listed(levels, 20)}.")


def as_levels(levels: Iterable[object]) -> list[str | None]:
    """One level or several, as they are printed. None stays, and stands for a missing value."""
    several = [levels] if isinstance(levels, str) else levels
    return [None if level is None else clean(label(level)) for level in several]


def has_level(data: pd.DataFrame, name: str, levels: Iterable[str | None]) -> Bools:
    """Which tokens have one of these levels. None stands for a missing value."""
    wanted = as_levels(levels)
    require_levels(data, name, filter(None, wanted))
    held = as_codes(data[name])
    return np.asarray(np.array([*held.categories.isin(wanted), None in wanted])[held.codes])


def recoded(values: pd.Series, levels: Sequence[str], unknown: int = -1) -> Ints:
    """Each row's position among the given levels; -1 if it is missing."""
    held = as_codes(values)
    names = held.categories.tolist()
    if names == list(levels[: len(names)]):
        return codes_of(held)
    return np.asarray(positions(names, levels, unknown).take(codes_of(held)))


def as_numbers(values: pd.Series, mark: str | None = None) -> Floats:
    """The column as numbers, with NaN where it is missing or does not apply."""
    if is_numeric(values):
        numbers = values.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)
    held = as_codes(values)
    levels = levels_in(held)
    mark = mark or decimal_mark(levels)
    parsed = {level: loose_number(level, mark) for level in levels}
    if words := [k for k, number in parsed.items() if number is None and k != DOES_NOT_APPLY]:
        raise UserError(
            f"{values.name} cannot be continuous, since it holds {listed(words, 4)}; "
            "mark such codes as missing first."
        )
    require(
        mark,
        f"In {values.name}, a comma or point could mark decimals or thousands; change the "
        "column's kind to continuous, and say which.",
    )
    return np.asarray(
        np.array([*map(parsed.get, held.categories.tolist()), None], float)[held.codes]
    )


def measurement(data: pd.DataFrame, name: str) -> Floats:
    """A column's numbers, of which there must be some."""
    numbers = as_numbers(column(data, name))
    require(not np.isnan(numbers).all(), f"{name} has no values.")
    return numbers


def _has_few_levels(values: pd.Series) -> bool:
    """As far as that is known without a look at its cells."""
    dtype = values.dtype
    return isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories) <= MOST_VALUES_OF_A_CODE


def stray_words(values: pd.Series) -> list[str]:
    """The few words that keep a column of measurements from being read as numbers."""
    if is_numeric(values) or is_ordered(values):
        return []
    if _has_few_levels(values) or len(levels := applying_levels(values)) <= MOST_VALUES_OF_A_CODE:
        return []
    most = max(3, len(levels) // 10)
    words = list(islice((level for level in levels if loose_number(level) is None), most + 1))
    return words if len(words) <= most and len(levels) - len(words) > MOST_VALUES_OF_A_CODE else []


def is_numbers_as_codes(values: pd.Series) -> bool:
    """As ages are when some are written 08 and 09."""
    if is_numeric(values) or is_ordered(values) or _has_few_levels(values):
        return False
    levels = levels_in(as_codes(values))
    return len(levels) > MOST_VALUES_OF_A_CODE and all(loose_number(v) is not None for v in levels)


def checksum(values: pd.Series) -> int:
    """Of a column's values, whatever the order of its levels."""
    if is_numeric(values):
        return zlib.crc32(as_numbers(values).astype("<f8").tobytes())
    held = as_codes(values)
    codes, order = pd.factorize(held.codes)
    names = "\0".join(np.append(held.categories.to_numpy(object), "")[order])
    return zlib.crc32(codes.astype("<i4").tobytes(), zlib.crc32(names.encode(errors="replace")))


def constant_within(values: pd.Series, groups: pd.Series) -> bool:
    value = pd.factorize(values)[0]
    group = pd.factorize(groups)[0]
    known = (value >= 0) & (group >= 0)
    value = value[known]
    group = group[known]
    one_value = np.zeros(len(groups), np.intp)
    one_value[group] = value
    return bool(known.any() and (one_value[group] == value).all())


def rows_named(index: "pd.Index[Any]") -> str:
    return numbers_named("row", index, 6)
