"""What stays on the screen after an analysis, and its fitting into a window."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from varbrul_tree.base import Table, counted
from varbrul_tree.render import HEADING, WARNING, Line, Window, styled, table_lines

NOT_ENOUGH = "not enough evidence"
"""What a test that is not significant has found. It has not found that there is no effect."""
FEWEST_LINES_OF_A_TABLE = 5


@dataclass(frozen=True)
class Summary:
    main: Sequence[Table]
    """The main table or tree. The first has the title, and says which tokens were used."""
    warnings: Sequence[str] = ()
    """What a reader must know before trusting it. The first sentence of each can stand alone."""
    meaning: Sequence[str] = ()
    """A sentence or two, worked out from the numbers."""
    brief: Sequence[Table] = ()
    """Shorter tables, for a window that has no room for the main ones; and next, shorter still."""
    briefest: Sequence[Table] = ()
    drawing: Callable[[Window], list[Line]] | None = None
    """A chart, which takes its size from the window."""

    @property
    def is_more_than_sentences(self) -> bool:
        return bool(self.drawing) or any(t.title or t.rows or t.diagram for t in self.main)

    def adding(self, warnings: Sequence[str], meaning: Sequence[str]) -> "Summary":
        """These words go first."""
        return replace(
            self, warnings=[*warnings, *self.warnings], meaning=[*meaning, *self.meaning]
        )

    def lines(self, decimals: int, window: Window) -> list[Line]:
        """The fullest form that fits. Tables give way to the warnings and the meaning."""
        for tables, words in self._forms(decimals, window):
            if len(tables) + len(words) <= window.height:
                return [*tables, *words]
        room = max(window.height - len(words), min(FEWEST_LINES_OF_A_TABLE, len(tables)))
        kept = cut(tables, room)
        return [*kept, *cut(words, window.height - len(kept))]

    def _forms(self, decimals: int, window: Window) -> Iterator[tuple[list[Line], list[Line]]]:
        words = self._words(self.warnings, window)
        each = [table_lines(table, decimals, window) for table in self.main]
        if self.drawing:
            each.append(self.drawing(window))
        spaced = [line for lines in each if lines for line in (Line(""), *lines)][1:]
        yield spaced, [Line(""), *words] if spaced and words else words
        lines = [*chain(*each)]
        yield lines, words
        for tables in filter(None, (self.brief, self.briefest)):
            lines = [line for table in tables for line in table_lines(table, decimals, window)]
            yield lines, words
        yield lines, self._words([*map(first_sentence, self.warnings)], window)

    def _words(self, warnings: Sequence[str], window: Window) -> list[Line]:
        lines = [line for each in warnings for line in styled(f"Warning: {each}", WARNING, window)]
        return lines + styled(" ".join(self.meaning), HEADING, window)

    def __str__(self) -> str:
        return "\n".join(line.text for line in self.lines(3, Window()))

    __repr__ = __str__


def cut(lines: list[Line], room: int) -> list[Line]:
    """As many as there is room for, with a line that counts the rest."""
    if len(lines) <= room:
        return lines
    kept = lines[: max(room - 1, 0)]
    return [*kept, Line(f"... and {counted(len(lines) - len(kept), 'more line')}: 96 reads all")]


def first_sentence(text: str) -> str:
    return re.split(r"(?<=\.) (?=[A-Z])", text, maxsplit=1)[0]
