"""Where answers come from: a terminal, or lines that are piped in."""

import sys
from collections.abc import Sequence
from typing import Protocol, TextIO

from varbrul_tree.base import printable

PROMPT = "> "


class Keyboard(Protocol):
    piped: bool

    def read(self, names: Sequence[str] = (), paths: bool = False) -> str:
        """One line; EOFError at the end. `names` or `paths` are what Tab completes."""


class Piped:
    piped = True

    def __init__(self, lines: TextIO) -> None:
        self.lines = lines

    def read(self, names: Sequence[str] = (), paths: bool = False) -> str:
        if not (line := self.lines.readline()):
            raise EOFError
        line = line.rstrip("\r\n").removeprefix("\ufeff")
        print(f"{PROMPT}{printable(line)}".rstrip())
        return line


class Typed:
    """A person types whole lines, with no history or completion."""

    piped = False

    def read(self, names: Sequence[str] = (), paths: bool = False) -> str:
        sys.stdout.flush()
        return input(PROMPT)
