"""What columns and levels are shown as."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import pandas as pd

from varbrul_tree.base import label, require
from varbrul_tree.data import columns as data_columns

Known = Mapping[str, Collection[str]]
"""The levels of each column. A measurement has none."""


@dataclass(frozen=True, eq=False)
class Labels:
    columns: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    known: Known = field(default_factory=dict)
    """Also of columns without labels, so that their codes are not taken for another's."""
    responses: Sequence[str] = ()
    """The columns whose levels a model predicts."""
    in_play: Collection[str] | None = None
    """The columns that a level on its own may belong to; by default, any."""

    def __bool__(self) -> bool:
        return bool(self.columns or any(self.levels.values()))

    @classmethod
    def checked(
        cls, columns: Mapping[str, str], levels: Mapping[str, Mapping[str, str]], known: Known
    ) -> Self:
        """From a user's words. No two things may come to look alike."""
        require(
            all(isinstance(each, Mapping) for each in (columns, levels))
            and all(isinstance(each, Mapping) for each in levels.values()),
            'Write labels as {"sex": "Gender"}, and those of levels as {"sex": {"f": "women"}}.',
        )
        return cls(
            _tidy(columns, known, "columns"),
            {
                name: _tidy(each, known.get(name, ()), f"levels of {name}")
                for name, each in levels.items()
            },
            known,
        )

    def with_texts(self, change: Callable[[str], str]) -> Self:
        """For a result whose texts have had this change."""

        def changed(labels: Mapping[str, str]) -> dict[str, str]:
            return {change(name): change(text) for name, text in labels.items()}

        return replace(
            self,
            columns=changed(self.columns),
            levels={change(name): changed(each) for name, each in self.levels.items()},
            known={change(name): [*map(change, each)] for name, each in self.known.items()},
        )

    @cached_property
    def names(self) -> frozenset[str]:
        """Of all the columns."""
        return frozenset([*self.columns, *self.levels, *self.known])

    @cached_property
    def _codes(self) -> dict[str, frozenset[str]]:
        return {
            name: frozenset([*self.known.get(name, ()), *self.levels.get(name, ())])
            for name in self.names
        }

    def codes(self, column: str) -> frozenset[str]:
        return self._codes.get(column, frozenset())

    def column(self, name: str) -> str:
        return self.columns.get(name, name)

    def level(self, code: str, *candidates: str) -> str:
        """Its label, if all the columns that it may belong to give it the same one."""
        shown = {
            self.levels.get(name, {}).get(code, code)
            for name in candidates
            if name not in self.known or code in self.codes(name)
        }
        return shown.pop() if len(shown) == 1 else code

    def term(self, text: str) -> tuple[str, ...]:
        """The columns that a text consists of: one, those of an interaction, or none."""
        if text in self.names:
            return (text,)
        parts = tuple(text.split(":"))
        return parts if self.names.issuperset(parts) else ()


def _tidy(labels: Mapping[str, str], others: Iterable[str], what: str) -> dict[str, str]:
    require(all(isinstance(text, str) for text in labels.values()), "A label must be text.")
    given = {label(name): data_columns.clean(text) for name, text in labels.items()}
    given = {name: text for name, text in given.items() if text not in ("", name)}
    # Also a name that has a label itself: where that cannot be told, the name is shown.
    taken = {*others, *given}
    for text in given.values():
        require(text not in taken, f"Two {what} would be called {text}; choose another label.")
        taken.add(text)
    return given


def levels_by_column(data: pd.DataFrame) -> dict[str, list[str]]:
    return {
        str(name): []
        if data_columns.looks_continuous(values)
        else data_columns.as_codes(values).categories.tolist()
        for name, values in data.items()
    }
