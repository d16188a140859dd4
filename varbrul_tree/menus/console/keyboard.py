"""Where answers come from: a terminal, or lines that are piped in."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TextIO

from varbrul_tree.base import printable
from varbrul_tree.menus.console import screen
from varbrul_tree.render import Line


@dataclass(frozen=True)
class Prompt:
    menu: str = ""
    """Empty at a question."""
    status: Sequence[str] = ()
    """The data, the variables and the model."""
    names: Sequence[str] = ()
    """What Tab completes, unless it completes `paths`."""
    paths: bool = False
    in_list: bool = False
    """Whether a list of answers is still open."""

    def __str__(self) -> str:
        return "more> " if self.in_list else f"{self.menu}> "


class Keyboard(ABC):
    piped = False
    has_status_bar = False

    @abstractmethod
    def read(self, prompt: Prompt) -> str:
        """One line; EOFError at the end."""

    def page(self, lines: Sequence[Line]) -> None:
        """Let the user read a long text."""
        screen.write([Line(""), *lines])


class Piped(Keyboard):
    piped = True

    def __init__(self, lines: TextIO) -> None:
        self.lines = lines

    def read(self, prompt: Prompt) -> str:
        if not (line := self.lines.readline()):
            raise EOFError
        line = line.rstrip("\r\n").removeprefix("\ufeff")
        print(f"> {printable(line)}".rstrip())
        return line


class Typed(Keyboard):
    """A person types whole lines, with no history or completion."""

    def read(self, prompt: Prompt) -> str:
        sys.stdout.flush()
        return input(str(prompt))
