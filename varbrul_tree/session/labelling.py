"""Display labels follow their column and their levels through the adjustments, back and forth."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import pandas as pd

from varbrul_tree.data import DOES_NOT_APPLY, Adjusted, columns
from varbrul_tree.naming import Labels


@dataclass(frozen=True, eq=False)
class Labelling:
    """A column's labels. An empty one takes an earlier one away."""

    column: str
    label: str | None
    levels: Mapping[str, str]
    adjustments: tuple[Adjusted, ...]
    """Those of the table whose names it uses."""

    def after(self, adjustments: Sequence[Adjusted]) -> "Labelling | None":
        """In the names of the table as it was, or is, after these; if the column is there."""
        now = self
        for old, new, renamed in _way(self.adjustments, adjustments):
            name = renamed.get(now.column, now.column)
            if name not in new or (name == now.column and name in renamed.values()):
                return None
            levels = now.levels
            if levels and old.index.equals(new.index):
                same = _same_levels(old[now.column], new[name])
                levels = {same[code]: text for code, text in levels.items() if code in same}
            now = replace(now, column=name, levels=levels)
        return now


def _way(
    start: Sequence[Adjusted], end: Sequence[Adjusted]
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame, Mapping[str, str]]]:
    """Back to what two histories share, and then on: each pair of tables, with the new names."""
    shared = len([*takewhile(lambda pair: pair[0] is pair[1], zip(start, end, strict=False))])
    for change in reversed(start[shared:]):
        yield change.data, change.before, {new: old for old, new in change.renamed.items()}
    for change in end[shared:]:
        yield change.before, change.data, change.renamed


def _same_levels(old: pd.Series, new: pd.Series) -> dict[str, str]:
    """The new code of each level that was neither merged nor divided, and so means the same."""
    before = columns.as_codes(old)
    if old.equals(new):
        return {code: code for code in before.categories}
    pairs = pd.DataFrame({"old": before, "new": columns.as_codes(new)}).drop_duplicates().dropna()
    pairs = pairs[(pairs != DOES_NOT_APPLY).all(axis=1)]
    is_alone = ~(pairs["old"].duplicated(keep=False) | pairs["new"].duplicated(keep=False))
    return dict(pairs[is_alone].itertuples(index=False))


def labels_after(labellings: Sequence[Labelling], adjustments: Sequence[Adjusted]) -> Labels:
    names: dict[str, str] = {}
    levels: dict[str, dict[str, str]] = {}
    for each in filter(None, (each.after(adjustments) for each in labellings)):
        if each.label is not None:
            names[each.column] = each.label
        levels.setdefault(each.column, {}).update(each.levels)
    levels = {name: _given(each) for name, each in levels.items()}
    return Labels(_given(names), {name: each for name, each in levels.items() if each})


def _given(labels: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in labels.items() if text}


def agreed(each: Sequence[Labels]) -> Labels:
    """For a result of several tables: the labels of all those that have the column or the code."""
    if len(each) == 1:
        return each[0]
    known: dict[str, set[str]] = {}
    for labels in each:
        for name, codes in labels.known.items():
            known.setdefault(name, set()).update(codes)
    names = {
        name: text
        for labels in each
        for name, text in labels.columns.items()
        if all(other.column(name) == text for other in each if name in other.known)
    }
    levels: dict[str, dict[str, str]] = {}
    for labels in each:
        for name, own in labels.levels.items():
            for code, text in own.items():
                if all(o.level(code, name) == text for o in each if code in o.codes(name)):
                    levels.setdefault(name, {})[code] = text
    return Labels(names, levels, known)
