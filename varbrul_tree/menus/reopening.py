"""Opening a project or a lab book, with the questions that its files and steps raise."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from varbrul_tree.base import UserError, counted, listed, printable, require, unique_names
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.asking import Cancelled
from varbrul_tree.menus.console.choices import numbered, pick_one
from varbrul_tree.menus.console.paths import files_here, typed_path
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.navigator import unforeseen
from varbrul_tree.results import Result
from varbrul_tree.session import Reopening
from varbrul_tree.storage import (
    Book,
    Project,
    changed_files,
    files_read,
    needing_leave,
    project_needing_leave,
    with_file_moved,
)

STOP = "open the work up to that step"
SKIP = "skip that step"
SKIP_ALL = "skip every step that does not fit"


def resume(desk: Desk) -> None:
    def described(book: Book) -> str:
        table = next((step.output for step in book.steps if step.output), "no data")
        return f"{book.steps[-1].time}, {table}, {counted(len(book.steps), 'step')}"

    require(desk.resumable, "There is no earlier work to resume.")
    help = (
        "Every step is recorded as you work. Resuming reads the data again and redoes the steps. "
        f"Older work can be opened from {desk.autosave.folder}"
    )
    labels = unique_names([*map(described, desk.resumable)])
    books = dict(zip(labels, desk.resumable, strict=True))
    open_book(desk, desk.ask.option("Resume which work?", help, books))


def open_project(desk: Desk, path: str) -> None:
    with screen.progress_bar():
        project = Project.read(path)
    _redo(desk, project.book, project.kept, project.book)


def open_book(desk: Desk, recorded: Book) -> None:
    screen.say("", "The lab book is:")
    say_paths([str(recorded.path)])
    book, kept = _with_project(desk, recorded)
    if files := files_read(book.steps, kept):
        screen.say("It reads:")
        say_paths(files)
    _ask_leave(desk, needing_leave(book, kept))
    for file in files:
        if not os.path.isfile(file) and (found := _where(desk, file)):
            book = replace(book, steps=with_file_moved(book.steps, file, found))
    if (changed := changed_files(book.steps, kept)) and not desk.ask.yes(
        f"{listed(changed)} has changed since this work was done. Redo the steps on it as it is "
        "now?",
        "The numbers may then differ from those you saw.",
    ):
        raise Cancelled
    _redo(desk, book, kept, recorded)


def say_paths(paths: Iterable[str]) -> None:
    """Each on an unbroken line, so that it can be copied."""
    for path in paths:
        print(f"  {printable(path)}")


def _with_project(desk: Desk, book: Book) -> tuple[Book, dict[int, Result]]:
    """The tables and models of the project that the work was opened from, if it was."""
    if not book.project:
        return book, {}
    screen.say("It goes on from the project:")
    say_paths([book.project])
    _ask_leave(desk, project_needing_leave(book))
    path = book.project if os.path.isfile(book.project) else _where(desk, book.project)
    while path:
        try:
            with screen.progress_bar():
                return replace(book, project=path), Project.read(path).kept_for(book)
        except UserError as error:
            screen.say(str(error))
            path = _where(desk, book.project, "cannot be used")
    return book, {}


def _ask_leave(desk: Desk, files: list[str]) -> None:
    if not files:
        return
    screen.say("", "Outside the lab book's own folder:")
    say_paths(files)
    if not desk.ask.yes(
        f"May it read {'these files' if files[1:] else 'this file'}?",
        "What it reads goes into any project or report that you then save. If the lab book is "
        "someone else's, allow only files that you would share with them.",
    ):
        raise Cancelled


def _where(desk: Desk, file: str, trouble: str = "is not where it was") -> str | None:
    here = numbered(files_here([Path(file).suffix.lower()]))

    def parse(line: str) -> str | None:
        if not line:
            return None
        path = here[pick_one(line, here)] if here and line.isdecimal() else typed_path(line)
        if os.path.isdir(path):
            path = os.path.join(path, Path(file).name)
        require(os.path.isfile(path), f"There is no file {path}.")
        return os.path.abspath(path)

    return desk.ask.path(
        f"{Path(file).name} {trouble}. Where is it now?",
        "Type its number, its path or its folder (Tab completes it), or drag it into this window. "
        "Without it, your notes and the steps that do not need it can still be opened.",
        parse,
        "go on without it",
        here,
    )


def _redo(desk: Desk, book: Book, kept: dict[int, Result], recorded: Book) -> None:
    work = Reopening(book, kept)
    remedy = None
    while work.waiting:
        try:
            with screen.progress_bar() as progress:
                work.go_on(progress)
        except Exception as error:  # even an error of ours must not lock the work away
            place, step = work.waiting[0]
            if isinstance(error, UserError):
                screen.say("", str(error))
            else:
                said = unforeseen(error, desk.autosave)
                screen.say("", f"Step {place + 1} ({step.action}) could not be redone. {said}")
            if remedy != SKIP_ALL:
                remedy = _ask_remedy(desk, book)
            if remedy == STOP:
                work.stop()
            else:
                work.skip()
    session = work.session
    opened = (
        f"Opened {counted(len(session.entries), 'step')}, with "
        f"{counted(len(session.state.models), 'model')}."
    )
    screen.say("", opened, *session.caveats)
    if account := work.account():
        session.apply(session.step("note", text=account))
        screen.say(f"{account} The whole work is still in:")
        say_paths([str(book.path)])
    desk.take_up(session, as_recorded=not account and book == recorded)


def _ask_remedy(desk: Desk, book: Book) -> str:
    help = (
        "Your notes open either way, and a further note says what was left out. After a skipped "
        f"step, later numbers may differ from those you saw. Nothing changes in {book.path}"
    )
    options = {STOP: STOP, SKIP: SKIP, SKIP_ALL: SKIP_ALL, "open nothing": ""}
    if not (remedy := desk.ask.option("What now?", help, options)):
        raise Cancelled
    return remedy
