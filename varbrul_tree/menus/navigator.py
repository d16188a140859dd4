"""The loop over the menus, which is the one place where errors are caught."""

import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial

from varbrul_tree.base import UserError, require, sentences, write_private
from varbrul_tree.menus import directory
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.asking import Cancelled
from varbrul_tree.menus.console.choices import can_pick, pick_one
from varbrul_tree.menus.console.keyboard import Prompt
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.directory import Place, folded
from varbrul_tree.menus.layout import key_line, menu_lines
from varbrul_tree.menus.menu import BACK, EXIT, Entry, Menu
from varbrul_tree.render import Line
from varbrul_tree.results import listing
from varbrul_tree.storage import Autosave

ANSWERING = (
    "Type a number, or an entry's name from any menu. Answers can follow on the same line, as in "
    "1, 2, 1. ? with a word searches the help, and 'manual' opens the manual."
)


class Navigator:
    def __init__(self, desk: Desk, main: Menu) -> None:
        self.desk = desk
        self.path = [main]
        self.wants_menu = True
        """Whether the menu is to be printed in full."""
        desk.ask.look_up = self._look_up

    @property
    def menu(self) -> Menu:
        return self.path[-1]

    @cached_property
    def places(self) -> list[Place]:
        return directory.places(self.path[0], self.desk)

    def loop(self) -> None:
        while True:
            try:
                self.attempt(self._turn)
            except KeyboardInterrupt:  # a second one, while the first was being answered
                self._end_if_piped(130)

    def attempt(self, work: Callable[[], object]) -> None:
        """If the work does not get done, say why, and drop what was typed to follow it."""
        try:
            work()
            return
        except Cancelled:
            screen.say("Nothing was changed.")
        except KeyboardInterrupt:
            self.desk.keep()  # it may have come between a step and its recording
            screen.say("", "Stopped. The work so far is kept; 0 exits.")
            self._end_if_piped(130)
        except EOFError:
            screen.complain("The input ended in the middle of a question.")
            self._end_if_piped()
        except UserError as error:
            screen.complain(str(error))
            self._end_if_piped()
        except BrokenPipeError:
            raise
        except Exception as error:
            screen.complain(unforeseen(error, self.desk.autosave))
            self._end_if_piped()
        self.desk.ask.ahead.clear()

    def _turn(self) -> None:
        ahead = self.desk.ask.ahead
        if not ahead:
            ahead.fill(self._line())
        self.wants_menu = False
        if ahead.rest.startswith("?"):
            ahead.fill(f"help {ahead.rest[1:]}".strip())
        if ahead.rest.startswith(("+", "-", "~")):
            ahead.fill(f"change one thing {ahead.rest}")
        if word := ahead and ahead.word(self._action):
            self._do(word)
        else:
            self.wants_menu = True

    def _line(self) -> str:
        """A transcript of piped keys has every menu, since its reader cannot ask for one."""
        in_full = self.wants_menu or self.desk.piped
        self.wants_menu = False
        screen.write([Line(""), *(menu_lines if in_full else key_line)(self.menu, self.desk)])
        try:
            return self.desk.ask.read(Prompt(self.menu.name, names=[*self._labels().values()]))
        except EOFError:
            return str(EXIT)

    def _labels(self) -> dict[int, str]:
        labels = {entry.key: entry.label for entry in self.menu.at(self.desk)}
        return labels | ({BACK: self.menu.back} if self.menu.back else {}) | {EXIT: "exit"}

    def _do(self, word: str) -> None:
        if action := self._action(word):
            action()
            return
        labels = self._labels()
        if word.isdecimal() or any(folded(x).startswith(folded(word)) for x in labels.values()):
            pick_one(word, labels)  # which says what is wrong with it
        names = [*self._words(), *directory.by_name(self.places)]
        raise UserError(
            f"'{word[:60]}' is not among the choices. {directory.suggestions(word, names)}"
        )

    def _words(self) -> dict[str, Callable[[], object]]:
        """Those that steer the menus themselves."""
        return {
            "help": self._help,
            "back": self._back,
            **dict.fromkeys(("main", "main menu"), partial(self._open, self.path[:1])),
            **dict.fromkeys(("quit", "exit"), partial(sys.exit, 0)),
        }

    def _action(self, word: str) -> Callable[[], object] | None:
        """This menu's own entries come first, since the start of a label is enough for them."""
        entries = {entry.key: entry for entry in self.menu.at(self.desk)}
        labels = self._labels()
        if can_pick(word, labels):
            key = pick_one(word, labels)
            if key in entries:
                return partial(self._pick, self.path, entries[key])
            return self._back if key == BACK else self._words()["exit"]
        if folded(word) in self._words():
            return self._words()[folded(word)]
        if word.isdecimal():  # the keys of the last result work in any menu
            keys = (p for p in self.places if p.entry.in_key_line and p.entry.key == int(word[:9]))
            place = next((p for p in keys if p.keys[0] > 90), None)
        else:
            place = directory.by_name(self.places).get(folded(word))
        return partial(self._pick, [*place.menus], place.entry) if place else None

    def _pick(self, path: list[Menu], entry: Entry) -> None:
        if obstacle := entry.obstacle(self.desk):
            raise UserError(f"{entry.label}: {obstacle}.")
        if isinstance(target := entry.target, Menu):
            self._open([*path, target])
            return
        target(self.desk)
        if self.menu.once:
            self.path.pop()

    def _open(self, path: list[Menu]) -> None:
        self.path = path
        self.wants_menu = True

    def _back(self) -> None:
        require(self.menu.back, "This is the main menu; quit leaves the program.")
        self._open(self.path[:1] if self.menu.back == "main menu" else self.path[:-1])

    def _help(self) -> None:
        ahead = self.desk.ask.ahead
        words = ahead.sentence() if ahead.runs_on else ""
        entries = [
            entry for entry in self.menu.at(self.desk) if not words or words == str(entry.key)
        ]
        if words and not entries:
            self._look_up(words)
            return
        each = [f"{entry.key} {entry.label}: {entry.help}" for entry in entries]
        self.desk.show(listing(sentences(*([] if words else [ANSWERING]), *each)))

    def _look_up(self, words: str) -> None:
        self.desk.show(directory.searched(words, self.places))

    def _end_if_piped(self, status: int = 1) -> None:
        """The lines that follow were written for a run in which this worked."""
        if self.desk.piped:
            sys.stdout.flush()
            print(
                "varbrul-tree: stopped, since the rest of the input would not fit.", file=sys.stderr
            )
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
