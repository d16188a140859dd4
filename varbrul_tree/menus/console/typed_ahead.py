"""The answers that a line at a menu carries for the questions to come."""

import re
from collections.abc import Callable

MOST_WORDS_OF_A_NAME = 12

# Where a line has spaces, a comma between digits is a decimal mark.
_PART = re.compile(r'(?:"[^"]*"|[^,]|(?<=[0-9]),(?=[0-9]))*')
_WORD = re.compile(r'"[^"]*"|(?:[^\s,]|(?<=[0-9]),(?=[0-9]))+')


class TypedAhead:
    """A comma stands for the Enter key, and the word Enter for an empty line."""

    def __init__(self) -> None:
        self.rest = ""
        self.runs_on = False
        """Whether only a space parts the rest from the last answer."""

    def __bool__(self) -> bool:
        return bool(self.rest)

    @property
    def is_at_enter(self) -> bool:
        return self.rest.partition(",")[0].strip().casefold() in ("", "enter")

    def fill(self, line: str) -> None:
        self.rest = line if " " in line else line.replace(",", ", ")
        self.runs_on = False

    def clear(self) -> None:
        self.fill("")

    def word(self, is_name: Callable[[str], object] = lambda words: False) -> str:
        """The next word; or the next few, if together they are a name."""
        if self.rest.startswith(","):
            return self._take(0)
        ends = [word.end() for word in _WORD.finditer(self.rest)][:MOST_WORDS_OF_A_NAME]
        if self.rest[: ends[0]].isdecimal():
            return self._take(ends[0])
        return self._take(next((end for end in ends[:0:-1] if is_name(self.rest[:end])), ends[0]))

    def part(self) -> str:
        """All up to the next comma."""
        found = _PART.match(self.rest)
        return self._take(found.end() if found else 0)

    def sentence(self) -> str:
        """After a space, all the rest, commas too."""
        return self._take(len(self.rest)) if self.runs_on else self.part()

    def _take(self, end: int) -> str:
        answer = self.rest[:end].strip()
        rest = self.rest[end:].lstrip()
        self.runs_on = bool(rest) and not rest.startswith(",")
        self.rest = rest.removeprefix(",").lstrip()
        return "" if answer.casefold() == "enter" else answer
