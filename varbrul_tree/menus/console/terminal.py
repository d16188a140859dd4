"""A real terminal, with history, completion, colour and a status bar."""

import re
import sys
from collections.abc import Iterable, Sequence

from prompt_toolkit import PromptSession, print_formatted_text
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.styles import Style

from varbrul_tree.base import printable
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.keyboard import Keyboard, Prompt
from varbrul_tree.render import ERROR, HEADING, WARNING, Line

# These colours can be read on white and on black. prompt_toolkit drops them for NO_COLOR.
STYLE = Style.from_dict({HEADING: "bold", WARNING: "ansimagenta", ERROR: "ansired bold"})


def print_styled(lines: Sequence[Line]) -> None:
    sys.stdout.flush()
    text = FormattedText((f"class:{line.style}", f"{line.text}\n") for line in lines)
    print_formatted_text(text, style=STYLE, end="", flush=True)


class Terminal(Keyboard):
    has_status_bar = True

    def __init__(self) -> None:
        self.session: PromptSession[str] = PromptSession(complete_while_typing=False)

    def read(self, prompt: Prompt) -> str:
        sys.stdout.flush()
        return self.session.prompt(
            str(prompt),
            completer=PathCompleter(expanduser=True)
            if prompt.paths
            else NameCompleter(prompt.names),
            reserve_space_for_menu=4 if prompt.names or prompt.paths else 0,
            bottom_toolbar=lambda: status_line(prompt.status, screen.width()),
        )

    def page(self, lines: Sequence[Line]) -> None:
        from varbrul_tree.menus.console.pager import page

        sys.stdout.flush()
        page(lines, STYLE)


def status_line(parts: Sequence[str], width: int) -> str:
    """The longest part gives way, so that all are seen."""
    from wcwidth import wcswidth

    shown = [*map(printable, parts)]
    while wcswidth(line := " " + " | ".join(shown)) >= width:
        longest = max(shown, key=len)
        shown[shown.index(longest)] = longest[:-4] + "..."
    return line


class NameCompleter(Completer):
    """Completes the last name on the line, in quotes if it needs them."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterable[Completion]:
        before = document.text_before_cursor
        typed = (
            before[before.rindex('"') :]
            if before.count('"') % 2
            else re.split(r"[\s,]", before)[-1]
        )
        for name in self.names:
            if name.casefold().startswith(typed.lstrip('"').casefold()):
                plain = not re.search(r"[\s,]|^[0-9-]+$", name)
                yield Completion(name if plain else f'"{name}"', -len(typed), display=name)
