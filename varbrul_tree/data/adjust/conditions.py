"""Which tokens meet a condition. As in R, a missing cell may leave it undecided."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from pandas.arrays import BooleanArray

from varbrul_tree.base import Bools, Floats, UserError, counted, listed, loose_number, require
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.condition_syntax import (
    Comparison,
    Condition,
    Joined,
    Missing,
    Not,
    parse,
    quoted,
)

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "and": operator.and_,
    "or": operator.or_,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True, eq=False)
class Matches:
    condition: str
    """As it was understood."""
    met: Bools
    undecided: Bools
    gaps: dict[str, Bools]
    """For each column that it names, the tokens that have no value to compare."""

    def undecided_note(self, fate: str, among: Bools | bool = True) -> list[str]:
        undecided = self.undecided & among
        if not undecided.any():
            return []
        lacking = [name for name, gaps in self.gaps.items() if (gaps & undecided).any()]
        return [
            f"{fate}: {counted(int(undecided.sum()), 'token')} with no "
            f"{listed(lacking, last='or')}, for which the condition cannot be decided."
        ]


def matching(data: pd.DataFrame, text: str) -> Matches:
    condition = parse(text)
    judge = _Judge(data)
    truth = judge.truth(condition)
    met = truth.to_numpy(bool, na_value=False)
    return Matches(str(condition), met, np.asarray(truth.isna()), judge.gaps)


class _Judge:
    """pandas' nullable booleans bring the logic of three values: unknown or true is true."""

    def __init__(self, data: pd.DataFrame) -> None:
        self.data = data
        self.gaps: dict[str, Bools] = {}

    def truth(self, condition: Condition) -> BooleanArray:
        match condition:
            case Joined(word, parts):
                return reduce(_OPERATORS[word], map(self.truth, parts))
            case Not(part):
                return ~self.truth(part)
            case Missing(name):
                empty = np.asarray(self.column(name).isna())
                return BooleanArray(empty, np.zeros(len(empty), bool))
            case Comparison(name, sign, (other,), True):
                return self.between_columns(self.column(name), sign, self.column(other))
            case Comparison(name, "=" | "!=" as sign, levels):
                values = self.column(name)
                found = _among(values, levels) == (sign == "=")
                return BooleanArray(found, self.lacking(values, values.isna()))
        values = self.column(condition.column)
        numbers = magnitudes(values)
        limit = _limit(values, condition.sign, condition.values[0])
        found = _OPERATORS[condition.sign](numbers, limit)
        return BooleanArray(found, self.lacking(values, np.isnan(numbers)))

    def column(self, name: str) -> pd.Series:
        names = [*map(str, self.data.columns)]
        if name not in names:
            raise UserError(
                f"There is no column {quoted(name)}. {_nearest(name, names, 'columns')}"
            )
        self.gaps.setdefault(name, np.zeros(len(self.data), bool))
        return columns.column(self.data, name)

    def lacking(self, values: pd.Series, gaps: Any) -> Bools:
        self.gaps[str(values.name)] |= np.asarray(gaps)
        return np.array(gaps)

    def between_columns(self, left: pd.Series, sign: str, right: pd.Series) -> BooleanArray:
        if sign in ("=", "!=") and not (columns.is_numeric(left) and columns.is_numeric(right)):
            levels = [*{*columns.as_codes(left).categories, *columns.as_codes(right).categories}]
            codes = (columns.recoded(side, levels) for side in (left, right))
            a, b = (np.where(each < 0, np.nan, each) for each in codes)
        else:
            a, b = map(magnitudes, (left, right))
            require(
                _scale(left) == _scale(right),
                f"{left.name} and {right.name} do not have the same ordered levels.",
            )
        unknown = self.lacking(left, np.isnan(a)) | self.lacking(right, np.isnan(b))
        return BooleanArray(_OPERATORS[sign](a, b), unknown)


def _among(values: pd.Series, wanted: tuple[str, ...]) -> Bools:
    """A level that no token has is refused, since it is most likely mistyped."""
    each: list[Bools]
    if columns.is_numeric(values):
        numbers = columns.as_numbers(values)
        each = [numbers == _number(text) for text in wanted]
    else:
        held = columns.as_codes(values)
        codes = columns.positions(wanted, held.categories.tolist(), unknown=-2)[:-1]
        each = [held.codes == code for code in codes]
    for level, found in zip(wanted, each, strict=True):
        if not found.any():
            raise _no_level(values, level)
    return reduce(operator.or_, each)


def _number(text: str) -> float:
    number = loose_number(text, ".")
    return np.nan if number is None else number


def _limit(values: pd.Series, sign: str, limit: str) -> float:
    """On the scale of the column's magnitudes."""
    if scale := _scale(values):
        if limit not in scale:
            raise _no_level(values, limit)
        return scale.index(limit)
    require(
        not np.isnan(_number(limit)),
        f"After {values.name} {sign} comes '{limit[:40]}', which is not a number. To compare two "
        "columns, put the word column before the second.",
    )
    return _number(limit)


def magnitudes(values: pd.Series) -> Floats:
    """A column's numbers or, for ordered words, their places in the order."""
    if scale := _scale(values):
        codes = columns.recoded(values, scale)
        return np.where(codes < 0, np.nan, codes)
    if not columns.is_numeric(values):
        words = [level for level in columns.applying_levels(values) if loose_number(level) is None]
        require(
            not words,
            f"{values.name} has no order, since it holds {listed(words, 4)}. Change its kind to "
            "ordered or, if the rest are numbers, mark such codes as missing.",
        )
    return columns.as_numbers(values)


def _scale(values: pd.Series) -> list[str]:
    """The levels of an ordered column, unless they are numbers."""
    levels = columns.applying_levels(values) if columns.is_ordered(values) else []
    return levels if any(loose_number(level) is None for level in levels) else []


def _no_level(values: pd.Series, level: str) -> UserError:
    if level.casefold() in ("missing", "na"):
        hint = f"For its empty cells, write {quoted(str(values.name))} is missing."
    else:
        hint = _nearest(level, columns.levels_in(columns.as_codes(values)), "levels")
    return UserError(f"No token has {values.name} = {quoted(level)}. {hint}")


def _nearest(name: str, known: list[str], kind: str) -> str:
    folded = {each.casefold(): each for each in known[:2000]}
    if close := get_close_matches(name.casefold(), folded, 1, 0.7):
        return f"Did you mean {quoted(folded[close[0]])}?"
    return f"The {kind} are {listed(map(quoted, known), 12)}." if known else "It has no values."
