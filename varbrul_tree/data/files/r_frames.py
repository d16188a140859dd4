"""Data frames in R's rds and rda files, read by what they say of themselves."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from rdata.parser import RObject, RObjectType

from varbrul_tree.base import Floats, UserError, label, listed, require
from varbrul_tree.data import columns
from varbrul_tree.data.files.cells import Rules, Sheet
from varbrul_tree.data.files.decoding import decode
from varbrul_tree.data.files.r_objects import attributes, classes, pairs, parsed
from varbrul_tree.data.files.typed import as_dates, sheet_of_typed

_LATIN_1 = 1 << 2
_UTF_8 = 1 << 3
"""A string's flags. One with neither is in the encoding of the computer that saved it."""
_NUMBERS = (RObjectType.INT, RObjectType.REAL)


class RFrames:
    def __init__(self, raw: bytes, encoding: str | None) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                found = parsed(raw)
        except UserError:
            raise
        except Exception as error:  # the parser has no error type of its own
            raise UserError("The file is damaged, or is not R data that can be read.") from error
        native = found.extra.encoding or ""
        # Under these, R keeps whatever bytes it is given, so they say nothing.
        is_vague = native.upper().startswith(("ANSI", "US", "ASCII", "UTF"))
        self.encoding = encoding or (None if is_vague else native)
        self.notes: list[str] = []
        top = found.object
        named = [(self._texts([name])[0], value) for name, value in pairs(top)]
        if b"data.frame" in classes(top):
            named = [("data", top)]
        elif top.info.type == RObjectType.VEC:
            named = list(zip(self._names(top), top.value, strict=True))
        self.frames = {str(name): each for name, each in named if b"data.frame" in classes(each)}
        if others := [name for name, _ in named if name not in self.frames]:
            self.notes.append(f"Left out, since they are not data frames: {listed(others)}.")

    def tables(self) -> list[str]:
        return list(self.frames)

    def read(self, name: str, rules: Rules) -> Sheet:
        """R has said what is missing and what is a number, so the cell rules do not apply."""
        frame = self.frames[name]
        typed = []
        left_out = []
        for heading, held in zip(self._names(frame), frame.value, strict=True):
            found = list(self._columns(heading, held))
            typed += found
            left_out += [] if found else [heading]
        if left_out:
            self.notes.append(f"Columns left out, since they hold lists: {listed(left_out)}.")
        return sheet_of_typed(typed, f"R data frame {name}", list(dict.fromkeys(self.notes)))

    def _names(self, found: RObject) -> list[str]:
        names = attributes(found).get(b"names")
        texts = self._strings(names) if names else [None] * len(found.value)
        return [text or f"column{i}" for i, text in enumerate(texts, 1)]

    def _columns(self, name: str, held: RObject) -> Iterator[tuple[str, Any]]:
        """A matrix, such as scale() and poly() make, gives one for each of its own."""
        if held.info.type not in (*_NUMBERS, RObjectType.LGL, RObjectType.STR):
            return
        values = self._values(name, held)
        shape = attributes(held).get(b"dim")
        rows = int(shape.value[0]) if shape else len(values)
        if rows == len(values):
            yield name, values
            return
        for i, start in enumerate(range(0, len(values), rows), 1):
            yield f"{name}.{i}", values[start : start + rows]

    def _values(self, name: str, held: RObject) -> pd.Categorical | Floats:
        about = attributes(held)
        kinds = classes(held)
        if held.info.type == RObjectType.STR:
            return columns.as_codes(pd.Series(self._strings(held), dtype=object))
        numbers = _numbers(held)
        if held.info.type == RObjectType.LGL:
            return columns.as_codes(pd.Series(numbers).map({0: "FALSE", 1: "TRUE"}))
        if b"factor" in kinds:
            levels = [columns.clean(text or "") or None for text in self._strings(about[b"levels"])]
            return columns.coded(
                np.nan_to_num(numbers).astype(np.intp) - 1, levels, b"ordered" in kinds
            )
        if b"integer64" in kinds:
            whole = pd.Series(numbers.view(np.int64), dtype="Int64")
            return columns.as_codes(whole.mask(whole == np.iinfo(np.int64).min))
        if b"Date" in kinds or b"POSIXct" in kinds:
            if b"POSIXct" in kinds:
                self.notes.append(f"The times in {name} are in UTC.")
            seconds = numbers * (86_400 if b"Date" in kinds else 1)
            return as_dates(pd.Series(pd.to_datetime(seconds, unit="s", errors="coerce")))
        return self._labelled(name, numbers, about)

    def _labelled(
        self, name: str, numbers: Floats, about: dict[bytes, RObject]
    ) -> pd.Categorical | Floats:
        """As the package haven keeps the labels and the missing codes of SPSS and Stata."""
        declared = np.isin(numbers, _numbers(about[b"na_values"]) if b"na_values" in about else [])
        if b"na_range" in about:
            low, high = _numbers(about[b"na_range"])
            declared |= (numbers >= low) & (numbers <= high)
        if declared.any():
            codes = listed(map(label, np.unique(numbers[declared])))
            self.notes.append(f"In {name}, the file declares {codes} to mean missing.")
            numbers = np.where(declared, np.nan, numbers)
        if not (labels := about.get(b"labels")) or labels.info.type not in _NUMBERS:
            return numbers
        names = dict(zip(_numbers(labels).tolist(), self._names(labels), strict=True))
        codes_of, values = pd.factorize(numbers, sort=True)
        if all(value in names for value in values):
            return columns.coded(codes_of, [columns.clean(names[value]) for value in values])
        if some := [f"{label(value)} is {names[value]}" for value in values if value in names]:
            self.notes.append(
                f"{name} is kept as numbers, since only some have labels: {listed(some)}."
            )
        return numbers

    def _strings(self, held: RObject) -> Sequence[str | None]:
        if isinstance(held.value, np.ndarray):
            return [None if np.isnan(x) else f"{x:.15g}" for x in _numbers(held).tolist()]
        different = {id(each): each for each in held.value}
        texts = dict(zip(different, self._texts(list(different.values())), strict=True))
        return [texts[id(each)] for each in held.value]

    def _texts(self, strings: list[RObject]) -> list[str | None]:
        """Those in one encoding are decoded together."""
        texts: list[str | None] = [None] * len(strings)
        for flag, encoding in ((_UTF_8, "utf-8"), (_LATIN_1, "cp1252"), (0, self.encoding)):
            places = [
                i
                for i, each in enumerate(strings)
                if each.value is not None and each.info.gp & (_UTF_8 | _LATIN_1) == flag
            ]
            joined = b"\x1f".join(strings[i].value for i in places)
            decoded = decode(joined, "ascii" if joined.isascii() else encoding)
            self.notes += decoded.notes
            found = decoded.text.split("\x1f") if places else []
            require(len(found) == len(places), "The file's text has control characters in it.")
            for place, text in zip(places, found, strict=True):
                texts[place] = text
        return texts


def _numbers(held: RObject) -> Floats:
    return np.asarray(np.ma.filled(np.ma.asarray(held.value).astype(float), np.nan))
