"""A menu is a table of entries. Its loop is the one place where errors are caught."""

import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from varbrul_tree.base import UserError, counted, write_private
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import pick_one
from varbrul_tree.menus.console.questions import Cancelled
from varbrul_tree.menus.desk import Desk
from varbrul_tree.storage import Autosave

BACK = 9
EXIT = 0


class ToMainMenu(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Entry:
    key: int
    label: str
    help: str
    action: Callable[[Desk], object]
    shown: Callable[[Desk], object] = lambda desk: True
    obstacle: Callable[[Desk], str | None] = lambda desk: None
    """Why it cannot be picked just now."""
    heading: str = ""

    def at(self, key: int) -> "Entry":
        """The same entry, for a menu in which it has another key."""
        return replace(self, key=key)


def under(heading: str, *entries: Entry) -> list[Entry]:
    return [replace(entry, heading=heading) for entry in entries]


@dataclass(frozen=True)
class Menu:
    title: str
    entries: Sequence[Entry] | Callable[[Desk], Sequence[Entry]]
    back: str | None = "main menu"
    """What 9 is called; None in the main menu, where it means something else."""
    once: bool = False
    """Whether it closes as soon as one of its entries is done."""

    def __call__(self, desk: Desk) -> None:
        self.loop(desk)
        if self.back == "main menu":
            raise ToMainMenu

    def loop(self, desk: Desk) -> None:
        while True:
            try:
                if self.attempt(desk, lambda: self._turn(desk)):
                    return
            except KeyboardInterrupt:  # a second one, while the first was being answered
                _end_if_piped(desk, 130)

    def attempt(self, desk: Desk, work: Callable[[], object]) -> object:
        """What the work returns; None, after saying why, if it did not get done."""
        try:
            return work()
        except ToMainMenu:
            if self.back:
                raise
        except Cancelled:
            screen.say("Nothing was changed.")
        except KeyboardInterrupt:
            desk.keep()  # it may have come between a step and its recording
            screen.say("", "Stopped. The work so far is kept; 0 exits.")
            _end_if_piped(desk, 130)
        except EOFError:
            screen.say("The input ended in the middle of a question.")
            _end_if_piped(desk)
        except UserError as error:
            screen.say(str(error))
            _end_if_piped(desk)
        except BrokenPipeError:
            raise
        except Exception as error:
            screen.say(unforeseen(error, desk.autosave))
            _end_if_piped(desk)
        return None

    def _turn(self, desk: Desk) -> bool:
        """Show the menu and do what is picked. True closes it."""
        every = self.entries(desk) if callable(self.entries) else self.entries
        self._show(desk, [entry for entry in every if entry.shown(desk)])
        entries = {entry.key: entry for entry in every}
        if (key := self._key(desk, entries)) is None:
            return False
        if key == EXIT:
            sys.exit(0)
        if key not in entries:
            return True
        if obstacle := entries[key].obstacle(desk):
            raise UserError(f"{entries[key].label}: {obstacle}.")
        entries[key].action(desk)
        return self.once

    def _key(self, desk: Desk, entries: dict[int, Entry]) -> int | None:
        """None for an empty line."""
        labels = {key: entry.label for key, entry in entries.items()}
        labels |= ({BACK: self.back} if self.back else {}) | {EXIT: "exit"}
        while True:
            try:
                line = desk.ask.keyboard.read(list(labels.values())).strip()
            except EOFError:
                return EXIT
            if not line.startswith("?"):
                return pick_one(line, labels) if line else None
            asked = [pick_one(line[1:].strip(), labels)] if line[1:] else list(entries)
            for entry in filter(None, map(entries.get, asked)):
                screen.say(f"{entry.key} {entry.label}: {entry.help}", indent="    ")

    def _show(self, desk: Desk, entries: list[Entry]) -> None:
        state = desk.state
        screen.say("", f"== {self.title} ==")
        if state.table:
            data = desk.data
            variables = desk.dataset.variables
            screen.say(
                f"Data: {state.table}, {counted(len(data), 'token')}, "
                f"{counted(data.shape[1], 'column')}",
                f"Variables: {variables.summary() if variables else 'none chosen'}",
                indent="  ",
            )
        else:
            screen.say("Data: none loaded")
        if state.model:
            screen.say(f"Model: {state.describe_model(state.model)}", indent="  ")
        for heading, group in groupby(entries, lambda entry: entry.heading):
            obstacles = {entry: entry.obstacle(desk) for entry in group}
            if heading:
                screen.say(f"{heading}:")
            screen.in_columns(
                [
                    f"{e.key:>2} {e.label}" if not why else f" - {e.label} [{why}]"
                    for e, why in obstacles.items()
                ]
            )
        back = [f" {BACK} {self.back}"] if self.back else []
        screen.in_columns([*back, f" {EXIT} exit", " ? help"])


def _end_if_piped(desk: Desk, status: int = 1) -> None:
    """The lines that follow were written for a run in which this worked."""
    if desk.piped:
        sys.stdout.flush()
        print("varbrul-tree: stopped, since the rest of the input would not fit.", file=sys.stderr)
        sys.exit(status)


def unforeseen(error: Exception, autosave: Autosave) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory for that. The work so far is kept."
    said = (
        f"Something went wrong that should not have ({type(error).__name__}). The work so far is "
        "kept."
    )
    path = autosave.path.with_suffix(".error.txt")
    with suppress(UserError):
        write_private(path, traceback.format_exc())
        return f"{said} Please send us the details, which are in {path}"
    return said
