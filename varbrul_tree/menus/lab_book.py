"""The lab book and report menu."""

from varbrul_tree.base import listed, printable
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.typed_ahead import TypedAhead
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.files import SAVE_PROJECT
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu, under
from varbrul_tree.menus.report import (
    JOURNAL_TABLE,
    TABLE_OF_ESTIMATES,
    file_stem,
    tick_contents,
    title_and_author,
    write_the_report,
)
from varbrul_tree.render import Line
from varbrul_tree.report import exportable, r_data_path
from varbrul_tree.session import presented_step, save_script
from varbrul_tree.storage import BOOK_SUFFIX, step_text


def _show(desk: Desk) -> None:
    file_stem(desk)
    lines = []
    for number, entry in enumerate(desk.session.entries, 1):
        # A lab book has the settings' internal names.
        step = presented_step(entry, desk.session)
        text = entry.result().text() if step.action == "settings" else step_text(step)
        lines += [Line(""), *map(Line, f"{number}. {text}".splitlines())]
    if desk.autosave.path.exists() and not desk.piped:
        lines += [
            Line(""),
            Line("These steps are kept in:"),
            Line(f"  {printable(str(desk.autosave.path))}"),
        ]
    desk.read(lines[1:])


def _note(desk: Desk) -> None:

    if text := desk.ask.ask(
        *Form(desk, "note").words("text"), str, enter="none", take=TypedAhead.sentence, is_text=True
    ):
        desk.run("note", text=text)


def _save(desk: Desk) -> None:
    help = (
        "A text file of the steps. 'varbrul-tree replay' runs it again, also on a corrected file. "
        "It quotes every cell that a step names, such as a context by which you excluded."
    )
    path, overwrite = desk.ask.file_to_write(
        "Save the lab book as?", help, file_stem(desk) + BOOK_SUFFIX, (BOOK_SUFFIX,)
    )
    with screen.progress_bar() as progress:
        copies = desk.session.save_book(path, overwrite, progress)
    _say_saved(f"Saved the lab book in {path}", copies)


def _say_saved(said: str, copies: list[str]) -> None:
    screen.say(said)
    if copies:
        screen.say(f"It reads the data with their pseudonyms, which are saved in {listed(copies)}")


def _python(desk: Desk) -> None:
    help = "The script does the same steps through the library, and prints the same numbers."
    path, overwrite = desk.ask.file_to_write(
        "Save the script as?", help, f"{file_stem(desk)}_analysis.py", (".py",)
    )
    with screen.progress_bar() as progress:
        copies = save_script(desk.session, path, overwrite, progress)
    _say_saved(f"Saved the script in {path}", copies)


def _r_script(desk: Desk) -> None:
    exportable(desk.state.fitted().model)
    help = (
        "The script refits the current model with glm, lme4 or party. Its tokens are saved "
        "beside it."
    )
    path, overwrite = desk.ask.file_to_write(
        "Save the script as?", help, f"{desk.state.model}.R", (".R",)
    )
    desk.run(
        "export_r", path=path, overwrite=desk.ask.may_replace(str(r_data_path(path))) or overwrite
    )


LAB_BOOK = Menu(
    "LAB BOOK AND REPORT",
    [
        *under(
            "For a paper",
            Entry(
                1,
                "write the report",
                "A draft: methods, numbered tables and figures, and your notes.",
                write_the_report,
                name="report",
            ),
            Entry(
                10,
                "choose what goes in",
                "Tick the report's results, and ask for the full log.",
                tick_contents,
                name="contents",
            ),
            Entry(
                11,
                "title and author",
                "For the head of the report.",
                title_and_author,
                name="title",
            ),
            JOURNAL_TABLE.at(2),
            TABLE_OF_ESTIMATES,
            Entry(3, "export the model to R", "A script for reviewers, with its data.", _r_script),
        ),
        *under(
            "Lab book",
            Entry(4, "show the steps", "All that has been done so far.", _show, name="steps"),
            Entry(5, "add a note", "Your own words, among the steps.", _note, name="note"),
            Entry(6, "save the lab book", "For replaying, or for a co-author.", _save),
            Entry(7, "export as Python", "A script that does the same.", _python),
            SAVE_PROJECT.at(8),
        ),
        *LAST_RESULT,
    ],
    prompt="lab book",
)
