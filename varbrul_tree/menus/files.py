"""Loading and saving: token files, examples, projects and lab books."""

from pathlib import Path

from varbrul_tree.base import counted, listed, require, unique_names
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form, asks
from varbrul_tree.menus.loading import PATH_HELP, TOKEN_FILES, load_tokens, load_with_options
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.session import Session, changed_files
from varbrul_tree.storage import BOOK_SUFFIX, PROJECT_SUFFIX, Book, Project

SAVED_WORK = (PROJECT_SUFFIX, BOOK_SUFFIX)


def open_file(desk: Desk, path: str) -> None:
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
        load_tokens(desk, "load", path, {})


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
            load_with_options,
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
