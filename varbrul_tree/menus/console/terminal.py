"""A real terminal, with history and completion."""

import re
import sys
from collections.abc import Iterable, Sequence

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from varbrul_tree.menus.console.keyboard import PROMPT


class Terminal:
    piped = False

    def __init__(self) -> None:
        self.session: PromptSession[str] = PromptSession(complete_while_typing=False)

    def read(self, names: Sequence[str] = (), paths: bool = False) -> str:
        sys.stdout.flush()
        completer = PathCompleter(expanduser=True) if paths else NameCompleter(names)
        return self.session.prompt(
            PROMPT, completer=completer, reserve_space_for_menu=0 if not (names or paths) else 4
        )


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
