"""Which code stands for which name, and tables and texts with the codes in place of the names."""

import hmac
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from varbrul_tree.base import require, unique_names
from varbrul_tree.data import DOES_NOT_APPLY, Variables, columns, with_column
from varbrul_tree.naming.own_words import OWN_WORDS
from varbrul_tree.naming.spellings import Replacing, is_recognisable, spellings_of

Cells = Mapping[str, Mapping[str, str]]
"""For some columns, what each of their levels becomes."""


def fingerprint(name: str, seed: int) -> str:
    """Without the seed, it says nothing of the name."""
    return hmac.new(str(seed).encode(), name.encode(errors="replace"), "sha256").hexdigest()[:12]


@dataclass(frozen=True)
class Key:
    """The pseudonyms of one column."""

    column: str
    prefix: str
    seed: int
    issued: tuple[str, ...]
    """The names' fingerprints, in the order of their codes. So no code moves to another speaker
    when the steps are redone on a file that has gained or lost one."""
    aliases: tuple[str, ...] = ()
    """What the column was called before, or is called in a sheet."""
    names: frozenset[str] = frozenset()

    def code(self, name: str) -> str:
        """A name that turns up later gets a long number, which depends on no other name."""
        if number := self._numbers.get(fingerprint(name, self.seed)):
            return f"{self.prefix}{number:0{max(len(str(len(self.issued))), 2)}}"
        return self.prefix + self._digits(name)

    def code_of_part(self, part: str) -> str:
        return f"name{self._digits(part)}"

    def _digits(self, text: str) -> str:
        return f"{int(fingerprint(text, self.seed), 16) % 10**8:08}"

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {mark: number for number, mark in enumerate(self.issued, 1)}

    @cached_property
    def codes(self) -> dict[str, str]:
        codes = {name: self.code(name) for name in sorted(self.names)}
        require(len(set(codes.values())) == len(codes), "Two names get one code; change the seed.")
        return codes

    def is_code(self, text: str) -> bool:
        return bool(re.fullmatch(rf"{re.escape(self.prefix)}\d\d+", text))


@dataclass(frozen=True, eq=False)
class Pseudonyms:
    keys: tuple[Key, ...] = ()
    cells: Cells = field(default_factory=dict)
    """The columns that hold the names, or that are made of them, as 12_interview.wav is."""
    other_codes: frozenset[str] = frozenset()
    """Short names and levels of the other columns, such as F1."""

    def __bool__(self) -> bool:
        return bool(self.keys)

    def __repr__(self) -> str:
        return f"Pseudonyms for {', '.join(key.column for key in self.keys) or 'no column'}"

    @cached_property
    def _spellings(self) -> dict[str, str]:
        each = (
            spellings_of(key.codes, self.other_codes, key.code_of_part) for key in self.keys[::-1]
        )
        return {name: code for spellings in each for name, code in spellings.items()}

    @cached_property
    def text(self) -> Replacing:
        """For what a user wrote."""
        return Replacing(self._spellings)

    @cached_property
    def prose(self) -> Replacing:
        """For what we wrote, in which Scott is the author of a test."""
        return Replacing({k: code for k, code in self._spellings.items() if k not in OWN_WORDS})

    @property
    def unrecognisable(self) -> list[str]:
        """The names that are told only by the column in which they stand."""
        return [name for key in self.keys for name in key.codes if name not in self._spellings]

    @property
    def prose_finds_all(self) -> bool:
        return not self.unrecognisable and OWN_WORDS.isdisjoint(self._spellings)

    def since(self, earlier: "Pseudonyms") -> "Pseudonyms":
        """For what was made under the earlier ones, in which a 12 is no longer a name."""
        if len(earlier.keys) < len(self.keys):
            return self
        twin = replace(self, cells={})
        vars(twin)["text"] = self.text
        return twin

    def meeting(self, tables: Sequence[pd.DataFrame]) -> "Pseudonyms":
        """With the names in these tables too."""
        found = [{str(name): _levels(values) for name, values in t.items()} for t in tables]
        cells = {name: dict(levels) for name, levels in self.cells.items()}
        keys = []
        for key in self.keys:
            holders = self._holders(key, found)
            names = {level for _, name, levels in holders for level in levels}
            names = {name for name in names if not any(k.is_code(name) for k in self.keys)}
            keys.append(key := replace(key, names=key.names | names))
            for place, name, _ in holders:
                for other, levels in _made_of(tables[place], name, key.codes).items():
                    cells.setdefault(other, {}).update(levels)
            for _, name, _ in holders:
                cells.setdefault(name, {}).update(key.codes)
        short = {
            text
            for table in found
            for name, levels in table.items()
            for text in (name, *(levels if name not in cells else ()))
            if len(text) <= 3
        }
        # What has been taken for a name stays one.
        short -= self._spellings.keys()
        is_same = tuple(keys) == self.keys and cells == self.cells
        return self if is_same else Pseudonyms(tuple(keys), cells, self.other_codes | short)

    def _holders(
        self, key: Key, tables: Sequence[Mapping[str, list[str]]]
    ) -> list[tuple[int, str, list[str]]]:
        """The key's own column in each table, and any that has mostly the same names."""
        names = key.names.union(*(table.get(key.column, ()) for table in tables))
        plain = {name for name in names if is_recognisable(name, ()) and len(name) > 2}
        return [
            (place, name, levels)
            for place, table in enumerate(tables)
            for name, levels in table.items()
            if name == key.column or _mostly(levels, names if name in key.aliases else plain)
        ]

    def level(self, column: str, level: str) -> str:
        return self.text(self.cells.get(column, {}).get(level, level))

    def recoding(self, data: pd.DataFrame) -> dict[str, dict[str, str]]:
        """For each column that has a name in it, its levels that change. None merge."""
        found = {}
        own = {key.column for key in self.keys}
        for name, values in data.items():
            if columns.is_numeric(values) and name not in self.cells:
                continue
            levels = columns.as_codes(values).categories.tolist()
            cells = self.cells.get(str(name), {})
            cells = cells if name in own or _mostly(levels, cells) else {}
            new = {old: text for old in levels if (text := self.text(cells.get(old, old))) != old}
            if new:
                kept = [level for level in levels if level not in new]
                distinct = unique_names([*kept, *new.values()])[len(kept) :]
                found[str(name)] = dict(zip(new, distinct, strict=True))
        return found

    def renaming(self, data: pd.DataFrame) -> dict[str, str]:
        names = [*map(str, data.columns)]
        new = unique_names([*map(self.text, names)])
        return {old: name for old, name in zip(names, new, strict=True) if name != old}

    def data(self, data: pd.DataFrame, keep_order: bool = False) -> pd.DataFrame:
        """The same table, if it has no name in it. The names' order would give them away, so the
        codes are sorted, unless draws that depend on the order are to be repeated."""
        for name, new in self.recoding(data).items():
            held = columns.as_codes(data[name])
            old = held.categories.tolist()
            values = held.rename_categories(new)
            if not (keep_order or held.ordered):
                ordered = iter(sorted(new.values()))
                values = values.reorder_categories([next(ordered) if v in new else v for v in old])
            data = with_column(data, name, values)
        return data.rename(columns=names) if (names := self.renaming(data)) else data

    def variables(self, variables: Variables) -> Variables:
        counted = [self.level(variables.response, level) for level in variables.application]
        names = {name: self.text(name) for name in variables.columns}
        changed = replace(variables, application=counted).renamed(names)
        return variables if changed == variables else changed


def _levels(values: pd.Series) -> list[str]:
    """A measurement has none, but speakers may be numbered."""
    if columns.is_numeric(values) and np.nansum(columns.as_numbers(values) % 1):
        return [] if values.nunique() > len(values) / 2 else columns.applying_levels(values)
    return [v for v in columns.as_codes(values).categories.tolist() if v != DOES_NOT_APPLY]


def _mostly(levels: Iterable[str], among: Collection[str]) -> bool:
    found = [level in among for level in levels]
    return any(found) and 2 * sum(found) >= len(found)


def _made_of(data: pd.DataFrame, column: str, codes: Mapping[str, str]) -> Cells:
    """The columns in which every cell holds its own speaker's name, even if that is a number."""
    speakers = columns.as_codes(data[column])
    found = {}
    for name, values in data.items():
        if name == column or columns.is_numeric(values):
            continue
        held = columns.as_codes(values)
        pairs = pd.DataFrame({"speaker": speakers, "cell": held}).dropna().drop_duplicates()
        pairs = pairs[pairs["cell"] != DOES_NOT_APPLY]
        if pairs["cell"].duplicated().any() or pairs["speaker"].nunique() < 3:
            continue
        for form in (r"^()0*{}(?!\d)", r"(^.*\D|^)0*{}$", r"(^|.*?[\W_])0*{}(?![^\W_])"):
            if levels := _in_form(pairs.itertuples(index=False), form, codes):
                found[str(name)] = levels
                break
    return found


def _in_form(pairs: Iterable[Sequence[str]], form: str, codes: Mapping[str, str]) -> dict[str, str]:
    levels = {}
    for name, cell in pairs:
        if not (found := name in codes and re.match(form.format(re.escape(name)), cell)):
            return {}
        levels[cell] = found[1] + codes[name] + cell[found.end() :]
    return levels
