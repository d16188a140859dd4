"""Pseudonyms and display labels."""

from varbrul_tree.base import require
from varbrul_tree.data import columns
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.menu import Entry
from varbrul_tree.menus.variables import speaker_column
from varbrul_tree.naming import free_prefix


def _pseudonyms(desk: Desk) -> None:
    form = Form(desk, "pseudonymise").ask(speaker_column("column"))
    tables = [each for held in desk.state.tables.values() for each in (held.loaded, held.data)]
    free = free_prefix(desk.state.pseudonyms, tables, form.answers["column"])
    form.answers["prefix"] = desk.ask.text(*form.words("prefix"), free)
    form.run()
    screen.say(
        "All that you save from now on has the codes, also earlier results. To keep a list of who "
        "is who, choose 'save the key' under load/save data."
    )


def _save_key(desk: Desk) -> None:
    require(desk.state.pseudonyms, "There are no pseudonyms yet; give some in the adjust menu.")
    help = "A CSV file of each pseudonym with the real name. Keep it apart from all that you share."
    path, overwrite = desk.ask.file_to_write(
        "Save the key, with the real names, as?", help, "secret_key.csv", (".csv",)
    )
    desk.run("save_key", path=path, overwrite=overwrite)


def _labels(desk: Desk) -> None:
    form = Form(desk, "set_labels", table=desk.state.table).ask("column")
    column = form.answers["column"]
    now = desk.dataset.current_labels()
    if (text := desk.ask.text(*form.words("label"), now.column(column))) != now.column(column):
        form.answers["label"] = text
    if not columns.looks_continuous(desk.data[column]):
        question, help = form.words("levels")
        form.answers["levels"] = {
            code: desk.ask.text(f"What is {code} shown as?", help, now.level(code, column))
            for code in desk.ask.several(question, help, desk.levels(column), "none")
        }
    form.run()


PSEUDONYMS = Entry(
    30, "pseudonyms", "Codes in place of speakers' names, in all that you save.", _pseudonyms
)
LABELS = Entry(
    31,
    "display labels",
    "What tables and figures call a column and its levels.",
    _labels,
    name="labels",
)
SAVE_KEY = Entry(
    10,
    "save the key",
    "Which pseudonym stands for which real name.",
    _save_key,
    shown=lambda desk: desk.state.pseudonyms,
)
