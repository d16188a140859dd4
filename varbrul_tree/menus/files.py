"""Loading and saving: token files, examples, projects and lab books."""

from pathlib import Path

from varbrul_tree.base import require
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form, asks
from varbrul_tree.menus.loading import PATH_HELP, TOKEN_FILES, load_tokens, load_with_options
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.naming import SAVE_KEY
from varbrul_tree.menus.reopening import open_book, open_project
from varbrul_tree.storage import BOOK_SUFFIX, PROJECT_SUFFIX, Book

SAVED_WORK = (PROJECT_SUFFIX, BOOK_SUFFIX)


def open_file(desk: Desk, path: str) -> None:
    """A token file, a project or a lab book, by its ending."""
    require(Path(path).expanduser().exists(), f"There is no file {path}.")
    suffix = Path(path).suffix.lower()
    if suffix == PROJECT_SUFFIX:
        open_project(desk, path)
    elif suffix == BOOK_SUFFIX:
        open_book(desk, Book.read(path))
    else:
        load_tokens(desk, "load", path, {})


def _load_file(desk: Desk) -> None:
    open_file(desk, desk.ask.file_to_open("Which file?", PATH_HELP, TOKEN_FILES + SAVED_WORK))


def save_data(desk: Desk, table: str | None = None) -> None:
    desk.state.dataset(table := table or desk.state.table)
    help = (
        "End the name in .xlsx, .csv or .tsv. Codes such as -ing stay text when a spreadsheet "
        "opens it."
    )
    path, overwrite = desk.ask.file_to_write(
        "Save the data as?", help, f"{desk.stem(table)}_adjusted.xlsx", (".xlsx", ".csv", ".tsv")
    )
    desk.run("save_data", {"data": ("table", table)}, path=path, overwrite=overwrite)


def _save_for_r(desk: Desk) -> None:
    desk.state.dataset()
    help = Form(desk, "save_data")["verbatim"].help
    path, overwrite = desk.ask.file_to_write(
        "Save the data as?", help, f"{desk.stem()}_for_r.csv", (".csv", ".tsv")
    )
    desk.run("save_data", path=path, verbatim=True, overwrite=overwrite)


def save_project(desk: Desk) -> None:
    desk.state.dataset()
    help = (
        "A project holds the data as loaded, every step and every model. It opens on any computer."
    )
    default = f"{desk.stem()}{PROJECT_SUFFIX}"
    path, overwrite = desk.ask.file_to_write(
        "Save the project as?", help, default, (PROJECT_SUFFIX,)
    )
    with screen.progress_bar() as progress:
        desk.session.save_project(path, overwrite, progress)
    screen.say(f"Saved the project in {path}")
    if desk.state.pseudonyms:
        screen.say("It has only the pseudonyms, so keep your original files.")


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
        Entry(
            1,
            "load a file",
            "Text, a workbook, R data or a Goldvarb token file.",
            _load_file,
            name="load",
        ),
        Entry(
            2,
            "load an example",
            "Data that come with the program.",
            asks("load_example", "name"),
            name="example",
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
        SAVE_KEY,
    ],
    once=True,
    prompt="files",
)
