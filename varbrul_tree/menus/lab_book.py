"""The lab book and report menu."""

from typing import Any

from varbrul_tree.base import listed, printable, require
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.console.typed_ahead import TypedAhead
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.files import SAVE_PROJECT
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.last_result import LAST_RESULT, open_in_viewer
from varbrul_tree.menus.menu import Entry, Menu, under
from varbrul_tree.menus.settings import fixed_threshold
from varbrul_tree.regression import RegressionModel
from varbrul_tree.render import Line
from varbrul_tree.report import exportable, r_data_path
from varbrul_tree.session import (
    REPORT_FORMATS,
    WITH_TOKENS,
    presented_step,
    quotes_tokens,
    save_script,
    write_report,
)
from varbrul_tree.storage import BOOK_SUFFIX, Reference, step_text


def _stem(desk: Desk) -> str:
    require(desk.session.entries, "The lab book is still empty.")
    return desk.stem()


def _show(desk: Desk) -> None:
    _stem(desk)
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
        "Save the lab book as?", help, _stem(desk) + BOOK_SUFFIX, (BOOK_SUFFIX,)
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
        "Save the script as?", help, f"{_stem(desk)}_analysis.py", (".py",)
    )
    with screen.progress_bar() as progress:
        copies = save_script(desk.session, path, overwrite, progress)
    _say_saved(f"Saved the script in {path}", copies)


def write_the_report(desk: Desk) -> None:
    help = (
        "End the name in .html, .docx or .md. It holds the methods, your notes, and every table "
        "and figure."
    )
    path, overwrite = desk.ask.file_to_write(
        "Save the report as?", help, f"{_stem(desk)}_report.html", REPORT_FORMATS
    )
    with_tokens = quotes_tokens(desk.session) and desk.ask.yes(
        WITH_TOKENS.question, WITH_TOKENS.help
    )
    with screen.progress_bar() as progress:
        write_report(
            desk.session, path, with_tokens=with_tokens, overwrite=overwrite, progress=progress
        )
    screen.say(f"Saved the report in {path}")
    open_in_viewer(desk, path)


def _journal_table(desk: Desk) -> None:
    state = desk.state
    last = desk.session.last()
    models: Reference = "last", None
    arguments: dict[str, Any] = {}
    if not (last and last.step.action == "compare_groups"):
        names = state.names_of(RegressionModel)
        require(names, "A journal table needs a regression model; fit one first.")
        chosen = [str(state.model) if state.model in names else names[-1]]
        if len(names) > 1:
            described = {state.outline(name): name for name in names}
            picked = desk.ask.several(
                "Which models?", "Several stand side by side.", numbered(described), chosen[0]
            )
            chosen = [described[each] for each in picked] or chosen
        if len(chosen) > 1:
            arguments["names"] = [
                desk.ask.text(f"What is the heading for {name}?", "Such as its community.", name)
                for name in chosen
            ]
        for name in filter(state.is_stale, chosen):
            screen.say(f"Note: the data have changed since {name} was fitted.")
        models = "model", chosen
    form = Form(desk, "journal_table", **arguments, **fixed_threshold(desk))
    form.inputs["models"] = models
    form.ask("log_odds").run()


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


JOURNAL_TABLE = Entry(
    2, "journal table", "Weights, percentages and ranges, as papers print them.", _journal_table
)

LAB_BOOK = Menu(
    "LAB BOOK AND REPORT",
    [
        *under(
            "For a paper",
            Entry(
                1,
                "write the report",
                "The whole analysis as one document.",
                write_the_report,
                name="report",
            ),
            JOURNAL_TABLE.at(2),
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
