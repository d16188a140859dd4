"""What a document is made of. Every format writes the same blocks."""

from dataclasses import dataclass

from varbrul_tree.table import Table


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Picture:
    png: bytes
    caption: str


@dataclass(frozen=True)
class Rounded:
    """A table, with the decimals that were set when it was made."""

    table: Table
    decimals: int = 3

    def cells(self) -> list[list[str]]:
        return self.table.texts(self.decimals)


Block = Heading | Picture | Rounded
