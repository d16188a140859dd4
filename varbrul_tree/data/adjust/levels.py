"""Rename, merge, lump, reorder and mark a column's levels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Count,
    Levels,
    Parameter,
    Text,
    counted,
    decimal_mark,
    label,
    listed,
    number_in,
    number_with,
    public,
    require,
)
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.adjusted import COLUMN, INTO, Adjusted, replaced, with_column
from varbrul_tree.data.columns import DOES_NOT_APPLY, as_codes, coded, codes_of


def _renamed(values: pd.Series, names: Mapping[str, str | None]) -> pd.Categorical:
    held = as_codes(values)
    return coded(
        codes_of(held), [names.get(level, level) for level in held.categories], bool(held.ordered)
    )


@public(
    column=COLUMN,
    levels=Parameter(
        "The new name of each level that gets one. Levels that get the same name merge, so name an "
        "existing level to merge into it.",
        "Recode which levels together?",
    ),
    into=INTO,
)
def recode(
    data: pd.DataFrame, column: str, levels: Mapping[str, str], into: str | None = None
) -> Adjusted:
    """Give levels new names. Levels that get the same name merge.

    Example:
        >>> vt.recode(vt.example("interviews"), "following", {"pause": "vowel"}).data
    """
    names = {label(old): columns.clean(label(new)) for old, new in levels.items()}
    require(names and all(names.values()), "Each level to recode needs a new name.")
    columns.require_levels(data, column, names)
    values: Any = _renamed(data[column], names)
    if columns.looks_continuous(data[column]) and None not in map(number_in, names.values()):
        values = columns.declared_continuous(columns.as_numbers(pd.Series(values)))  # a correction
    changed, where = replaced(data, column, into, values)
    groups = (
        f"{listed((old for old in names if names[old] == new), 40)} to {new}"
        for new in dict.fromkeys(names.values())
    )
    what = f"Recoded {column}{where}: {'; '.join(groups)}"
    # In a replay on a corrected file, this is where a new code shows.
    others = [level for level in columns.levels_of(data, column) if level not in names]
    named = listed(others, 20) if len(others) <= 20 else counted(len(others), "level")
    notes = [f"Left as they were: {named}."] if others else []
    return Adjusted(data, changed, what, notes, recoded={} if where else {column: names})


@public(
    column=COLUMN,
    keep=Count(
        "The commonest levels stay as they are, and all the others become one.",
        "Keep how many levels?",
    ),
    other=Text("The name of the merged level.", "What is the rest called?"),
    into=INTO,
)
def lump(
    data: pd.DataFrame, column: str, keep: int, other: str = "other", into: str | None = None
) -> Adjusted:
    """Keep the commonest levels, and any that tie with the last of them; merge the rest.

    Example:
        >>> vt.lump(vt.example("interviews"), "word", keep=10).data
    """
    counts = pd.Series(as_codes(columns.column(data, column))).value_counts()
    counts = counts[(counts > 0) & (counts.index != DOES_NOT_APPLY)]
    require(
        0 < keep < len(counts),
        f"{column} has {counted(len(counts), 'level')}; keep fewer, but at least one.",
    )
    rare = counts.index[counts < counts.iloc[keep - 1]].tolist()
    require(rare, f"The rarest levels of {column} tie with those to be kept; keep fewer.")
    require(
        other in rare or other not in counts.index,
        f"{other} is a level that is kept; choose another name.",
    )
    done = recode(data, column, dict.fromkeys(rare, other), into)
    kept = len(counts) - len(rare)
    notes = [f"{kept} levels are kept, since some tie."] if kept > keep else []
    return Adjusted(data, done.data, done.what, notes, recoded=done.recoded)


@public(
    column=replace(COLUMN, help="Take care: in some codings, t and T are different codes."),
    into=INTO,
)
def merge_case(data: pd.DataFrame, column: str, into: str | None = None) -> Adjusted:
    """Codes that differ only by case take their commonest spelling; in a tie, the first level's.

    Example:
        >>> import pandas as pd
        >>> vt.merge_case(pd.DataFrame({"word": ["mar", "Mar", "mar"]}), "word").data
    """
    held = as_codes(columns.column(data, column))
    counts = pd.Series(held).value_counts(sort=False).to_dict()
    names = {
        level: max(group, key=counts.__getitem__)
        for group in columns.case_variants(columns.levels_in(held))
        for level in group
    }
    require(names, f"No codes of {column} differ only by case.")
    done = recode(data, column, {old: new for old, new in names.items() if old != new}, into)
    return replace(done, notes=())


@public(
    column=COLUMN,
    first=Levels(
        "Those that you leave out follow in their present order. The first is the baseline of "
        "treatment contrasts.",
        "Which levels come first, in order?",
    ),
)
def reorder(data: pd.DataFrame, column: str, first: Sequence[str]) -> Adjusted:
    """Put some levels first.

    Example:
        >>> vt.reorder(vt.example("department_store"), "store", ["Saks"]).data
    """
    first = [*filter(None, columns.as_levels(first))]
    columns.require_levels(data, column, first)
    held = as_codes(data[column])
    order = list(dict.fromkeys([*first, *held.categories]))
    values = coded(columns.recoded(data[column], order), order, bool(held.ordered))
    what = f"The levels of {column} now run {listed(columns.levels_in(values), 20)}"
    return Adjusted(data, with_column(data, column, values), what)


@public(
    column=COLUMN,
    levels=Levels(
        "A regression that uses this column leaves such tokens out, and says so.",
        "Which codes mean missing?",
    ),
)
def mark_missing(data: pd.DataFrame, column: str, levels: Sequence[str]) -> Adjusted:
    """Empty the cells with these codes. If only numbers remain, the column becomes numbers.

    Example:
        >>> vt.mark_missing(vt.example("interviews"), "following", ["pause"]).data
    """
    levels = [*filter(None, columns.as_levels(levels))]
    marked = columns.has_level(data, column, levels)
    values = data[column]
    if columns.is_numeric(values):
        changed = with_column(data, column, values.mask(marked).array)
    else:
        changed = with_column(data, column, _renamed(values, dict.fromkeys(levels)))
        left = columns.applying_levels(changed[column])
        mark = decimal_mark(left)
        many = len(left) > columns.MOST_VALUES_OF_A_CODE
        numbers = [number_with(mark, level) for level in left] if mark else [None]
        if None not in numbers and (many or np.any(np.array(numbers, float) % 1)):
            changed[column] = columns.plain_numbers(columns.as_numbers(changed[column]))
    what = f"Marked {listed(levels)} in {column} as missing ({counted(int(marked.sum()), 'cell')})"
    return Adjusted(data, changed, what)


@public(
    column=COLUMN,
    code=Text(
        "Cells that were empty or NA become a level, and their tokens stay in a model.",
        "Which code do they get?",
    ),
)
def fill_missing(data: pd.DataFrame, column: str, code: str = "NA") -> Adjusted:
    """Give a code to the cells that have no value, as when NA is a real level.

    Example:
        >>> gaps = vt.mark_missing(vt.example("interviews"), "following", ["pause"]).data
        >>> vt.fill_missing(gaps, "following", "unknown").data
    """
    values = columns.column(data, column)
    code = columns.clean(code)
    require(code and values.isna().any(), f"{column} has no missing cells, or the code is empty.")
    require(
        not columns.looks_continuous(values), f"{column} is continuous, so it cannot take a code."
    )
    held = as_codes(values)
    names = [*held.categories, code]
    filled = coded(np.where(held.isna(), len(names) - 1, codes_of(held)), names, bool(held.ordered))
    what = (
        f"Gave the code {code} to {counted(int(values.isna().sum()), 'missing cell')} of {column}"
    )
    return Adjusted(data, with_column(data, column, filled), what)


@public(
    column=COLUMN,
    levels=Levels(
        "Such tokens stay in a model, and this factor group adds nothing to them.",
        "Which codes mean 'does not apply'?",
        missing=True,
    ),
)
def mark_not_applicable(data: pd.DataFrame, column: str, levels: Sequence[str | None]) -> Adjusted:
    """Recode some levels as Goldvarb's slash. None stands for the missing cells.

    Example:
        >>> vt.mark_not_applicable(vt.example("interviews"), "morphology", ["past"]).data
    """
    require(
        not columns.looks_continuous(columns.column(data, column)),
        f"{column} is continuous, and only a factor group can fail to apply; bin it first.",
    )
    levels = columns.as_levels(levels)
    marked = columns.has_level(data, column, levels)
    held = as_codes(data[column])
    names = [None if level in levels else level for level in held.categories]
    values = coded(
        np.where(marked, len(names), codes_of(held)), [*names, DOES_NOT_APPLY], bool(held.ordered)
    )
    named = listed(level or "missing" for level in levels)
    what = f"Marked {named} in {column} as not applying ({counted(int(marked.sum()), 'cell')})"
    return Adjusted(data, with_column(data, column, values), what)
