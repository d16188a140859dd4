"""Exclude, retain and recode tokens on conditions, as a Goldvarb conditions file does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Bools,
    Column,
    Parameter,
    Text,
    counted,
    label,
    listed,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import INTO, new_name, replaced, with_column
from varbrul_tree.data.adjust.conditions import Matches, matching
from varbrul_tree.data.adjust.explained import Explained
from varbrul_tree.data.columns import DOES_NOT_APPLY

LANGUAGE = (
    "For example: following = pause, vowel and not (style = casual or age < 30). Compare with =, "
    "!=, <, <=, > or >=, and join with and, or, not and brackets. Commas list levels. A name with "
    "spaces needs double quotes. 'age is missing' finds empty cells, and 'word = column lemma' "
    "compares two columns."
)
CONDITION = Text(LANGUAGE, "On which condition?")
OTHER = "other"


def _keeping(data: pd.DataFrame, kept: Bools, found: Matches, what: str, fate: str) -> Explained:
    return Explained(
        data,
        data[kept],
        what,
        found.undecided_note(fate),
        removed=data[~kept],
        warnings=[] if found.met.any() else ["No token meets the condition."],
        advice=_about_gaps(found),
        consulted=list(found.gaps),
    )


def _about_gaps(found: Matches) -> list[str]:
    advice = "To decide for empty cells, add 'is missing' or 'is not missing' to the condition."
    return [advice] if found.undecided.any() else []


@public(condition=replace(CONDITION, question="Exclude the tokens that meet which condition?"))
def exclude_where(data: pd.DataFrame, condition: str) -> Explained:
    """Leave out the tokens that meet a condition. Those for which a missing cell leaves it
    undecided stay, and are counted.

    Example:
        >>> vt.exclude_where(vt.example("interviews"), "following = pause and style = casual").data
    """
    found = matching(data, condition)
    require(not found.met.all(), "Every token meets the condition, so none would be left.")
    what = f"Excluded {counted(int(found.met.sum()), 'token')} with {found.condition}"
    return _keeping(data, ~found.met, found, what, "Kept")


@public(condition=replace(CONDITION, question="Retain the tokens that meet which condition?"))
def retain_where(data: pd.DataFrame, condition: str) -> Explained:
    """Keep only the tokens that meet a condition. Those for which a missing cell leaves it
    undecided go, and are counted.

    Example:
        >>> vt.retain_where(vt.example("interviews"), "sex = female or birth_year < 1960").data
    """
    found = matching(data, condition)
    require(found.met.any(), "No token meets the condition, so none would be left.")
    what = f"Retained the tokens with {found.condition}, excluding {int((~found.met).sum()):,}"
    return _keeping(data, found.met, found, what, "Among those excluded")


@public(
    rules=Parameter(
        f"Pairs of a code and its condition. A token gets the first code that fits. {LANGUAGE}"
    ),
    column=Column(
        "Tokens that meet no condition keep the code that they have in it.",
        "Recode which column?",
        enter="make a new one",
    ),
    into=INTO,
    otherwise=Text(
        "Goldvarb's ELSEWHERE: the code of the tokens that meet no condition.",
        "Which code do all other tokens get?",
        enter=f"the one they have, or in a new column '{OTHER}'",
    ),
)
def recode_where(
    data: pd.DataFrame,
    rules: Sequence[Sequence[str]],
    column: str | None = None,
    into: str | None = None,
    otherwise: str | None = None,
) -> Explained:
    """Give tokens the code of the first condition that they meet, in a column or in a new one. If
    a missing cell leaves a condition undecided, the token goes no further: it keeps its code, or
    in a new column has none.

    Example:
        >>> rules = [("older woman", "sex = female and birth_year < 1960"), ("man", "sex = male")]
        >>> vt.recode_where(vt.example("interviews"), rules, into="who", otherwise="younger").data
    """
    require(column or into, "Name the column to recode, or a new one to put the codes into.")
    pairs = _pairs(rules)
    held = _codes(data, column)
    if column is None and otherwise is None:
        otherwise = OTHER
    names = [*held.categories]
    codes = columns.codes_of(held)
    waiting = np.ones(len(data), bool)
    said: list[str] = []
    notes: list[str] = []
    consulted: list[str] = []

    def give(code: str, tokens: Bools, which: str) -> None:
        codes[tokens] = len(names)
        names.append(code)
        said.append(f"{code} {which} ({counted(int(tokens.sum()), 'token')})")

    for code, condition in pairs:
        found = matching(data, condition)
        give(code, found.met & waiting, f"if {found.condition}")
        notes += found.undecided_note("Left unchanged" if column else "Left missing", waiting)
        waiting &= ~(found.met | found.undecided)
        consulted += found.gaps
    if otherwise is not None:
        give(_code(otherwise), waiting, "for the rest")
    values = columns.coded(codes, names, bool(held.ordered)).remove_unused_categories()
    if values.ordered and set(values.categories) - {*held.categories, DOES_NOT_APPLY}:
        notes.append(f"The order is now {listed(values.categories, 20)}.")
    if column:
        changed, where = replaced(data, column, into, values)
        what = f"Recoded {column}{where}"
    else:
        name = new_name(data, str(into))
        changed = with_column(data, name, values)
        what = f"Coded the new column {name}"
    return Explained(data, changed, f"{what}: {'; '.join(said)}", notes, consulted=consulted)


def _pairs(rules: Sequence[Sequence[str]]) -> list[tuple[str, str]]:
    is_fit = isinstance(rules, list | tuple) and all(
        isinstance(rule, list | tuple) and len(rule) == 2 and isinstance(rule[1], str)
        for rule in rules
    )
    require(is_fit and rules, "The rules must be a list of pairs, each a code and its condition.")
    return [(_code(code), condition) for code, condition in rules]


def _code(given: object) -> str:
    code = "" if given is None else columns.clean(label(given))
    require(code, "A code cannot be empty.")
    return code


def _codes(data: pd.DataFrame, column: str | None) -> pd.Categorical:
    """What a recoding starts from."""
    if column is None:
        return columns.coded(np.full(len(data), -1), [])
    values = columns.column(data, column)
    require(
        not columns.looks_continuous(values),
        f"{column} is continuous, so it cannot take a code; bin it first.",
    )
    return columns.as_codes(values)


@public(
    column=Column(
        "The tokens stay in a model, and this factor group adds nothing to them.",
        "Which column does not apply?",
    ),
    condition=CONDITION,
)
def mark_not_applicable_where(data: pd.DataFrame, column: str, condition: str) -> Explained:
    """Give Goldvarb's slash in one column to the tokens that meet a condition.

    Example:
        >>> data = vt.example("interviews")
        >>> vt.mark_not_applicable_where(data, "morphology", "following = pause").data
    """
    return recode_where(data, [(DOES_NOT_APPLY, condition)], column)
