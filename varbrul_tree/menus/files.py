"""Loading and saving: token files, examples, projects and lab books."""

import os
from pathlib import Path
from typing import Any

from varbrul_tree.base import counted, listed, require, unique_names
from varbrul_tree.data import GOLDVARB_SUFFIXES, R_SUFFIXES, Loaded, SeveralTables
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form, asks
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.session import Session, changed_files
from varbrul_tree.storage import BOOK_SUFFIX, PROJECT_SUFFIX, Book, Project

TEXT_FILES = (".csv", ".tsv", ".txt", ".tab")
WORKBOOKS = (".xlsx", ".xls", ".ods")
TOKEN_FILES = (*TEXT_FILES, *WORKBOOKS, *R_SUFFIXES, *GOLDVARB_SUFFIXES)
SAVED_WORK = (PROJECT_SUFFIX, BOOK_SUFFIX)
PATH_HELP = (
    "Type a file's number or its path (Tab completes it), or drag the file into this window."
)


def open_file(desk: Desk, path: str, **options: Any) -> None:
    """A token file, a project or a lab book, by its ending."""
    require(Path(path).expanduser().exists(), f"There is no file {path}.")
    suffix = Path(path).suffix.lower()
    if suffix == PROJECT_SUFFIX:
        with screen.progress_bar() as progress:
            session = Session.from_project(path, progress)
        _take_up(desk, session)
    elif suffix == BOOK_SUFFIX:
        reopen(desk, Book.read(path))
    else:
        _load(desk, "load", os.path.abspath(os.path.expanduser(path)), options)


def _load(desk: Desk, action: str, path: str, options: dict[str, Any]) -> str:
    try:
        loaded: Loaded = desk.run(action, path=path, **options)
    except SeveralTables as several:
        sheet = desk.ask.one(*Form(desk, action).words("sheet"), numbered(several.names))
        loaded = desk.run(action, path=path, sheet=sheet, **options)
    table = str(desk.session.entries[-1].step.output)
    for column, words in loaded.stray_words().items():
        if desk.ask.yes(
            f"{column} holds numbers, but also {listed(words)}. Treat those cells as missing?",
            "While a column has words in it, it is read as codes and cannot be continuous. The "
            "tokens stay, and each model says how many it left out for want of a value.",
            default=True,
        ):
            desk.run("mark_missing", {"data": ("table", table)}, column=column, levels=words)
    return table


def other_table(desk: Desk, question: str) -> str:
    """The name of a second table: one that is loaded already, or a file to load beside."""
    if others := [name for name in desk.state.tables if name != desk.state.table]:
        help = "These tables are loaded already."
        if name := desk.ask.optional(question, help, numbered(others), "load a file"):
            return name
    return _load(desk, "load_other", desk.ask.file_to_open(question, PATH_HELP, TOKEN_FILES), {})


def reopen(desk: Desk, recorded: Book) -> None:
    saved = Project.beside(recorded)
    changed = changed_files(
        [step for step in recorded.steps if not (saved and step in saved.book.steps)]
    )
    if changed and not desk.ask.yes(
        f"{listed(changed)} has changed since this work was done. Redo the steps on it as it is "
        "now?",
        "The numbers may then differ from those you saw.",
    ):
        return
    with screen.progress_bar() as progress:
        session = Session.reopened(recorded, saved, progress)
    _take_up(desk, session)


def _take_up(desk: Desk, session: Session) -> None:
    desk.take_up(session)
    screen.say(
        "",
        f"Opened {counted(len(session.entries), 'step')}, with "
        f"{counted(len(session.state.models), 'model')}.",
        *session.caveats,
    )


def resume(desk: Desk) -> None:
    def described(recorded: Book) -> str:
        table = next((step.output for step in recorded.steps if step.output), "no data")
        return f"{recorded.steps[-1].time}, {table}, {counted(len(recorded.steps), 'step')}"

    require(desk.resumable, "There is no earlier work to resume.")
    help = "Every step is recorded as you work. Resuming reads the data again and redoes the steps."
    labels = unique_names([*map(described, desk.resumable)])
    books = dict(zip(labels, desk.resumable, strict=True))
    reopen(desk, desk.ask.option("Resume which work?", help, books))


def _load_file(desk: Desk) -> None:
    open_file(desk, desk.ask.file_to_open("Which file?", PATH_HELP, TOKEN_FILES + SAVED_WORK))


def _load_with_options(desk: Desk) -> None:
    form = Form(desk, "load")
    path = desk.ask.file_to_open("Which file?", PATH_HELP, TOKEN_FILES)
    if desk.ask.yes(*form.words("missing")):
        form.answers["missing"] = []
    form.ask("encoding", "header")
    while name := desk.ask.text(*form.words("codes"), enter="no more"):
        form.answers.setdefault("codes", []).append(name)
    open_file(desk, path, **form.answers)


def save_data(desk: Desk, table: str | None = None) -> None:
    desk.state.dataset(table := table or desk.state.table)
    help = (
        "End the name in .xlsx, .csv or .tsv. Codes such as -ing stay text when a spreadsheet "
        "opens it."
    )
    path, overwrite = desk.ask.file_to_write(
        "Save the data as?", help, f"{table}_adjusted.xlsx", (".xlsx", ".csv", ".tsv")
    )
    desk.run("save_data", {"data": ("table", table)}, path=path, overwrite=overwrite)


def _save_for_r(desk: Desk) -> None:
    desk.state.dataset()
    help = Form(desk, "save_data")["verbatim"].help
    path, overwrite = desk.ask.file_to_write(
        "Save the data as?", help, f"{desk.state.table}_for_r.csv", (".csv", ".tsv")
    )
    desk.run("save_data", path=path, verbatim=True, overwrite=overwrite)


def save_project(desk: Desk) -> None:
    desk.state.dataset()
    help = (
        "A project holds the data as loaded, every step and every model. It opens on any computer."
    )
    default = f"{desk.state.table}{PROJECT_SUFFIX}"
    path, overwrite = desk.ask.file_to_write(
        "Save the project as?", help, default, (PROJECT_SUFFIX,)
    )
    desk.session.save_project(path, overwrite)
    screen.say(f"Saved the project in {path}")


def _open_project(desk: Desk) -> None:
    open_file(desk, desk.ask.file_to_open("Which project or lab book?", PATH_HELP, SAVED_WORK))


def _switch_table(desk: Desk) -> None:
    form = Form(desk, "use_table")
    form.pick("table", numbered(desk.state.tables))
    form.run()


SAVE_PROJECT = Entry(6, "save project", "Data, steps and models in one file.", save_project)

FILES = Menu(
    "LOAD/SAVE DATA",
    [
        Entry(1, "load a file", "Text, a workbook, R data or a Goldvarb token file.", _load_file),
        Entry(
            2, "load an example", "Data that come with the program.", asks("load_example", "name")
        ),
        Entry(
            3,
            "load with options",
            "Keep NA as a code; name the encoding or the header.",
            _load_with_options,
        ),
        Entry(4, "save data", "The table as it now is, as xlsx, CSV or TSV.", save_data),
        Entry(5, "save data for R", "A verbatim CSV, not meant for spreadsheets.", _save_for_r),
        SAVE_PROJECT.at(6),
        Entry(7, "open project", "Go on with a saved project or lab book.", _open_project),
        Entry(
            8,
            "switch table",
            "Work on another of the loaded tables.",
            _switch_table,
            shown=lambda desk: len(desk.state.tables) > 1,
        ),
    ],
    once=True,
)
