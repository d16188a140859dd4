"""What every menu works with: the session, the questions, and the way that a step is run."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from varbrul_tree.base import UserError, require
from varbrul_tree.data import MISSING, columns, unmodelled_groups
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.asking import Cancelled
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.console.keyboard import Keyboard
from varbrul_tree.menus.console.questions import Questions
from varbrul_tree.menus.status import state_in_brief
from varbrul_tree.render import Line
from varbrul_tree.results import Result, Summary
from varbrul_tree.session import (
    Dataset,
    Session,
    State,
    command_of,
    presented,
    presented_text,
    without_names,
)
from varbrul_tree.storage import Autosave, Reference, Settings, Step, files_read, stored_settings

LINES_UNDER_A_RESULT = 5
"""A blank line, the keys or a question with its choices, the prompt and the status bar."""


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
        self.shown: Result | None = None
        """The last thing on the screen of which there is more to read, with its real names."""
        self.reserved = LINES_UNDER_A_RESULT
        self.ask.status = lambda: state_in_brief(self.state)
        if not self.piped and (settings := stored_settings(folder)):
            self.session.apply(self.session.step("settings", **settings))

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
        result = self.apply(action, inputs, **arguments)
        self.show(result, self.cautions())
        if action != "choose_variables":
            self.tell_of_changed_variables(before)
        return result

    def apply(
        self, action: str, inputs: Mapping[str, Reference | None] | None = None, /, **arguments: Any
    ) -> Any:
        if action != "settings" and "inference" in command_of(action).parameters(arguments):
            arguments.setdefault("inference", self.settings.inference)
        step = self.session.step(action, inputs, **arguments)
        with screen.progress_bar() as progress:
            result = self.session.apply(step, progress)
        self.keep()
        return result

    def show(
        self, result: Result, warnings: Sequence[str] = (), meaning: Sequence[str] = ()
    ) -> None:
        """Its summary, with any further words. A pipe has no window, and gets the whole."""
        outgoing = self.presented(result)
        entry = self.session.entries[-1] if self.session.entries else None
        warnings = [presented_text(text, self.session, entry) for text in warnings]
        meaning = [presented_text(text, self.session, entry) for text in meaning]
        summary = outgoing.summary(self.settings).adding(warnings, meaning)
        if self.piped:
            screen.show(outgoing, self.settings)
            screen.summarise(Summary([], warnings, meaning), self.settings)
            is_cut = False
        else:
            height = screen.window().height - self.reserved
            is_cut = screen.summarise(summary, self.settings, height) == height
        if is_cut or summary.is_more_than_sentences:
            self.shown = result

    def presented(self, result: Result) -> Result:
        """A step's result with its labels and pseudonyms. Help stays as it is written."""
        if all(entry.outcome is not result for entry in self.session.entries):
            return result
        with screen.progress_bar() as progress:
            return presented(result, self.session, progress=progress)

    def stem(self, table: str | None = None) -> str:
        """For the name of a file to save. A table may be named after a speaker."""
        return without_names(table or self.state.table or "analysis", self.session)

    def read(self, lines: list[Line]) -> None:
        """Print a text, or page it if the window is too small."""
        if len(lines) > screen.window().height - self.reserved:
            self.ask.keyboard.page(lines)
        else:
            screen.write([Line(""), *lines])

    def cautions(self) -> list[str]:
        """For a step that has just modelled the tokens: a speaker or word that it left out."""
        entry = self.session.entries[-1]
        variables = self.state.table and self.dataset.variables
        if not (variables and entry.command.tests_predictors and "variables" in entry.step.inputs):
            return []
        return unmodelled_groups(self.data, variables)

    def earlier(self, action: str) -> Step | None:
        """The latest step of this kind on the current table."""
        table = "table", self.state.table
        steps = (entry.step for entry in self.session.since_reset()[::-1])
        return next(
            (s for s in steps if s.action == action and s.inputs.get("data") == table), None
        )

    def tell_of_changed_variables(self, before: State) -> None:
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
        self.shown = None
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
