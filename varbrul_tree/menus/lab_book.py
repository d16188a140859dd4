"""The lab book and report menu."""

from pathlib import Path

from varbrul_tree.atomic import write_file
from varbrul_tree.errors import require
from varbrul_tree.menus import screen
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.files import save_project
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.session import book
from varbrul_tree.session.script import python_script


def _stem(desk: Desk) -> str:
    require(desk.session.entries, "The lab book is still empty.")
    return desk.state.table or "analysis"


def _show(desk: Desk) -> None:
    _stem(desk)
    for number, entry in enumerate(desk.session.entries, 1):
        print(f"\n{number}. {book.step_text(entry.step)}")


def _note(desk: Desk) -> None:
    help = "Say why you did something. Notes stand among the steps, and go into the report."
    if text := desk.ask.ask("Your note?", help, str, enter="none"):
        desk.run("note", text=text)


def _save(desk: Desk) -> None:
    help = (
        "A text file of the steps. 'varbrul-tree replay' runs it again, also on a corrected file."
    )
    path, overwrite = desk.ask.file_to_write(
        "Save the lab book as?", help, _stem(desk) + book.SUFFIX, (book.SUFFIX,)
    )
    desk.session.save_book(path, overwrite)
    screen.say(f"Saved the lab book in {path}")


def _python(desk: Desk) -> None:
    help = "The script does the same steps through the library, and prints the same numbers."
    path, overwrite = desk.ask.file_to_write(
        "Save the script as?", help, f"{_stem(desk)}_analysis.py", (".py",)
    )
    write_file(
        path, python_script(desk.session.entries, Path(path).parent).encode(), overwrite=overwrite
    )
    screen.say(f"Saved the script in {path}")


LAB_BOOK = Menu(
    "LAB BOOK AND REPORT",
    [
        Entry(1, "show the steps", "All that has been done so far.", _show),
        Entry(2, "add a note", "Your own words, among the steps.", _note),
        Entry(3, "save the lab book", "For replaying, or for a co-author.", _save),
        Entry(4, "export as Python", "A script that does the same.", _python),
        Entry(5, "save project", "Data, steps and models in one file.", save_project),
    ],
)
