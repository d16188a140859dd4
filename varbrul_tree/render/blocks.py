"""What a document is made of. Every format writes the same blocks."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from varbrul_tree.base import Table

PICTURE_DPI = 200


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Picture:
    png: bytes
    caption: str
    is_captioned: bool = False
    """Whether that is printed under it. If not, the picture has its own title."""

    def inches(self) -> tuple[float, float]:
        width, height = struct.unpack(">II", self.png[16:24])
        return width / PICTURE_DPI, height / PICTURE_DPI


@dataclass(frozen=True)
class Paragraph:
    text: str
    kind: Literal["plain", "byline", "note", "reference"] = "plain"
    """A note stands out from the text."""


@dataclass(frozen=True)
class Contents:
    headings: Sequence[Heading]


@dataclass(frozen=True)
class Rounded:
    """A table, with the decimals that were set when it was made."""

    table: Table
    decimals: int = 3

    def cells(self) -> list[list[str]]:
        """Numbers are set as in print. A user's code stays as it was typed."""
        labels = self.table.labels
        return [
            [
                typeset(text)
                if not isinstance(cell, str) or (i >= labels and _RANGE.fullmatch(cell))
                else text
                for i, (cell, text) in enumerate(zip(row, texts, strict=True))
            ]
            for row, texts in zip(self.table.rows, self.table.texts(self.decimals), strict=True)
        ]


Block = Heading | Paragraph | Contents | Picture | Rounded

_RANGE = re.compile(r"-?[0-9.e-]+ to -?[0-9.e-]+")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def typeset(numbers: str) -> str:
    """With true minus signs and powers of ten."""

    def power(found: re.Match[str]) -> str:
        return f"\u00a0×\u00a010{str(int(found[1])).translate(_RAISED)}"

    raised = re.sub(r"(?<=[0-9])e([-+][0-9]{2,3})\b", power, numbers)
    return re.sub(r"(?<![^\s\[(])-(?=\.?[0-9]|unbounded)", "−", raised)
