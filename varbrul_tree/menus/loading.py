"""Loading a token file, with the questions that its reading raises."""

import os
from typing import Any

from varbrul_tree.base import listed
from varbrul_tree.data import GOLDVARB_SUFFIXES, R_SUFFIXES, Loaded, SeveralTables
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form

TEXT_FILES = (".csv", ".tsv", ".txt", ".tab")
WORKBOOKS = (".xlsx", ".xls", ".ods")
TOKEN_FILES = (*TEXT_FILES, *WORKBOOKS, *R_SUFFIXES, *GOLDVARB_SUFFIXES)
PATH_HELP = (
    "Type a file's number or its path (Tab completes it), or drag the file into this window."
)


def load_tokens(desk: Desk, action: str, path: str, options: dict[str, Any]) -> str:
    path = os.path.abspath(os.path.expanduser(path))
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
    return load_tokens(
        desk, "load_other", desk.ask.file_to_open(question, PATH_HELP, TOKEN_FILES), {}
    )


def load_with_options(desk: Desk) -> None:
    form = Form(desk, "load")
    path = desk.ask.file_to_open("Which file?", PATH_HELP, TOKEN_FILES)
    if desk.ask.yes(*form.words("missing")):
        form.answers["missing"] = []
    form.ask("encoding", "header")
    while name := desk.ask.text(*form.words("codes"), enter="no more"):
        form.answers.setdefault("codes", []).append(name)
    load_tokens(desk, "load", path, form.answers)
