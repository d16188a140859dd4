"""What every menu works with: the session, the questions, and the way that a step is run."""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from varbrul_tree.base import UserError, require
from varbrul_tree.data import MISSING, columns
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.console.keyboard import Keyboard
from varbrul_tree.menus.console.questions import Cancelled, Questions
from varbrul_tree.session import Dataset, Session, State, command_of
from varbrul_tree.storage import Autosave, Reference, Settings, files_read, stored_settings


class GuardingQuestions(Questions):
    """They warn before any file is saved over one that the work was loaded from."""

    def __init__(self, keyboard: Keyboard, session: Callable[[], Session]) -> None:
        super().__init__(keyboard)
        self.session = session

    def may_replace(self, path: str) -> bool:
        session = self.session()
        if any(_is_same(path, file) for file in files_read(session.book().steps)):
            warning = (
                "This work was loaded from {}. If you replace it, the original is lost, and the "
                "steps can no longer be resumed or replayed on it. Replace it all the same?"
            )
        elif any(_is_same(path, file) for file in (session.opened_from, session.project) if file):
            warning = "This work was opened from {}. Replace it with the work as it is now?"
        else:
            return super().may_replace(path)
        if not self.yes(warning.format(os.path.basename(path)), "Another name keeps both files."):
            raise Cancelled
        return True


def _is_same(first: str, second: str) -> bool:
    with suppress(OSError):
        return os.path.samefile(first, second)
    return False


class Desk:
    def __init__(self, keyboard: Keyboard, folder: Path) -> None:
        self.ask = GuardingQuestions(keyboard, lambda: self.session)
        self.piped = keyboard.piped
        self.session = Session()
        self.autosave = Autosave(folder, keyboard.piped)
        self.resumable = [] if self.piped else self.autosave.earlier()
        self.autosave_failed = False
        if not self.piped and (settings := stored_settings(folder)):
            self.run("settings", **settings)

    @property
    def state(self) -> State:
        return self.session.state

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def dataset(self) -> Dataset:
        return self.state.dataset()

    @property
    def data(self) -> pd.DataFrame:
        return self.dataset.data

    def run(
        self, action: str, inputs: Mapping[str, Reference | None] | None = None, /, **arguments: Any
    ) -> Any:
        """Make a step, apply it, and show its result."""
        before = self.state
        if action != "settings" and "inference" in command_of(action).parameters(arguments):
            arguments.setdefault("inference", self.settings.inference)
        step = self.session.step(action, inputs, **arguments)
        with screen.progress_bar() as progress:
            result = self.session.apply(step, progress)
        self.keep()
        screen.show(result, self.settings)
        if action != "choose_variables":
            self._tell_of_changed_variables(before)
        return result

    def _tell_of_changed_variables(self, before: State) -> None:
        for name in before.tables.keys() & self.state.tables.keys():
            if (now := self.state.tables[name].variables) != before.tables[name].variables:
                lost = "Choose the variables again."
                screen.say(f"The variables are now: {now.summary()}." if now else lost)

    def keep(self) -> None:
        try:
            self.autosave.write(self.session.book())
        except UserError as error:
            if not self.autosave_failed:
                screen.say(f"The lab book is not being kept, so save a project yourself. {error}")
            self.autosave_failed = True

    def take_up(self, session: Session, as_recorded: bool = False) -> None:
        """Go on with other work. What was being done keeps its own lab book, and can be resumed."""
        # The new book comes first, so that Ctrl-C cannot leave new work writing to the old one.
        opened = session.book() if as_recorded else None
        self.autosave = Autosave(self.autosave.folder, self.piped, opened)
        self.session = session
        self.keep()
        self.resumable = [] if self.piped else self.autosave.earlier()

    def columns(
        self, other_than: Collection[str | None] = (), data: pd.DataFrame | None = None
    ) -> dict[int, str]:
        """A column keeps its number, whichever others are on offer."""
        names = numbered(map(str, (self.data if data is None else data).columns))
        return {number: name for number, name in names.items() if name not in other_than}

    def only(self, names: Collection[str]) -> dict[int, str]:
        return {number: name for number, name in self.columns().items() if name in names}

    def numeric_columns(self) -> dict[int, str]:
        found = {k: n for k, n in self.columns().items() if columns.is_numeric(self.data[n])}
        require(found, "No column holds numbers; change a column's kind in the adjust menu.")
        return found

    def levels(self, column: str) -> dict[int, str]:
        return numbered(columns.levels_of(self.data, column))

    def levels_to_divide(self, column: str) -> dict[int, str]:
        require(len(levels := self.levels(column)) > 1, f"{column} has one level only.")
        return levels

    def ask_levels(self, column: str, question: str, help: str) -> list[str | None]:
        """Some levels of a column, where None stands for its missing cells."""
        levels = self.levels(column)
        if self.data[column].isna().any():
            levels[len(levels) + 1] = MISSING
        chosen = self.ask.several(question, help, levels)
        return [None if level == MISSING else level for level in chosen]
