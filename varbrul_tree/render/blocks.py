"""What a document is made of. Every format writes the same blocks."""

import struct
from dataclasses import dataclass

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

    def inches(self) -> tuple[float, float]:
        width, height = struct.unpack(">II", self.png[16:24])
        return width / PICTURE_DPI, height / PICTURE_DPI


@dataclass(frozen=True)
class Rounded:
    """A table, with the decimals that were set when it was made."""

    table: Table
    decimals: int = 3

    def cells(self) -> list[list[str]]:
        return self.table.texts(self.decimals)


Block = Heading | Picture | Rounded
