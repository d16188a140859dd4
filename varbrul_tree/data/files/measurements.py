"""Which columns of text are numbers, and what their commas and points mean."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, could_be_thousands, decimal_mark, loose_number, number_with
from varbrul_tree.data.columns import MOST_VALUES_OF_A_CODE

TEXTS_LOOKED_AT = 50

_PLAIN = re.compile(r"(?:-?(?:0|[1-9][0-9]{0,14}+)(?:\.[0-9]++(?:e-[0-9]{2})?+)?+\n)*+")
_LIKE_1E3 = re.compile("[0-9]+[eE][0-9]+")
"""Programs write 1e+03 or 1.0e3, so this is a code."""
_LIKE_1_10 = re.compile(r"[0-9]+\.[1-9][0-9]*")


def marks_in(columns: Iterable[Sequence[str]]) -> set[str]:
    """The decimal marks that some column of numbers leaves in no doubt."""
    marks = set()
    for texts in columns:
        numbers = [text for text in texts[:TEXTS_LOOKED_AT] if loose_number(text) is not None]
        if len(numbers) >= min(len(texts), TEXTS_LOOKED_AT) - 3:
            marks |= {m for t in numbers if not could_be_thousands(t) for m in ".," if m in t}
    return marks


@dataclass
class NumberReader:
    """For the columns of one file."""

    separator: str
    marks: set[str]
    notes: list[str]
    unclear: list[str] = field(default_factory=list)
    """The columns whose marks could stand for decimals or for thousands."""

    def read(self, name: str, texts: list[str]) -> Floats | None:
        """Each text's number, if all are numbers. No two texts are the same."""
        first = texts[:TEXTS_LOOKED_AT]
        if not texts or any(loose_number(text) is None for text in first):
            return None
        few = len(texts) <= MOST_VALUES_OF_A_CODE
        if few and self.separator not in (";", "\t") and any("," in text for text in texts):
            return None  # such as the double coding "1,2"
        mark = self._mark(name, texts)
        if mark == "." and _PLAIN.fullmatch("\n".join([*texts, ""])):
            numbers = np.array(texts, float)
        elif mark is None or any(map(_LIKE_1E3.fullmatch, texts)):
            return None
        else:
            numbers = np.array([number_with(mark, text) for text in texts], float)
        if np.isnan(numbers).any() or self._has_codes_alike(name, texts, numbers, mark):
            return None
        return numbers

    def _mark(self, name: str, texts: list[str]) -> str | None:
        """As the column's own numbers tell; failing that, as the file's others do."""
        marked = (text for text in texts if "," in text or "." in text)
        example = next(marked, None)
        if example is None or not all(map(could_be_thousands, chain([example], marked))):
            return decimal_mark(texts) or self._unclear(name, texts)
        own = {mark for mark in ".," if any(mark in text for text in texts)}
        if len(own) > 1 or any(text.count(",") > 1 for text in texts):
            return decimal_mark(texts) or self._unclear(name, texts)
        if own <= self.marks:
            return own.pop()
        if self.marks and self.separator in (";", "\t"):
            (other,) = self.marks
            self.notes.append(
                f"In {name}, {example} was read as thousands, since other columns mark decimals "
                f"with a {'point' if other == '.' else 'comma'}."
            )
            return other
        usual = "," if self.separator == ";" else "."
        return usual if own == {usual} else self._unclear(name, texts)

    def _unclear(self, name: str, texts: list[str]) -> str | None:
        if all(loose_number(text) is not None for text in texts):
            self.unclear.append(name)
            self.notes.append(
                f"{name} is kept as codes, since in numbers such as "
                f"{next(filter(could_be_thousands, texts))} the marks could stand for decimals or "
                "thousands. Change its kind to continuous, and say which."
            )
        return None

    def _has_codes_alike(self, name: str, texts: list[str], numbers: Floats, mark: str) -> bool:
        """Speakers 1.1 and 1.10 are two, but a measurement may be typed as 1.5 and 1.50."""
        if pd.Index(numbers).is_unique:
            return False
        order = np.argsort(numbers)
        for at in np.flatnonzero(np.diff(numbers[order]) == 0)[:TEXTS_LOOKED_AT].tolist():
            first, second = (texts[i] for i in sorted(order[at : at + 2]))
            if numbers[order[at]] % 1 == 0 and mark in first + second:
                continue  # 3 and 3.0 are plainly one number
            if all(map(_LIKE_1_10.fullmatch, texts)):
                self.notes.append(
                    f"{name} is kept as codes, since it has both {first} and {second}. If it is a "
                    "measurement, change its kind to continuous."
                )
                return True
            self.notes.append(
                f"In {name}, {first} and {second} were read as one number. If they are codes, "
                "load the file with options and keep the column as codes."
            )
            break
        return False
