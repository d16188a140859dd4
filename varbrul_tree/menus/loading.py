"""Loading a token file, with the questions that its reading raises."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from varbrul_tree.base import could_be_thousands, label, listed, number_with
from varbrul_tree.data import (
    CORPUS_SEARCH_SUFFIXES,
    GOLDVARB_SUFFIXES,
    R_SUFFIXES,
    STATA_SUFFIXES,
    Damaged,
    Loaded,
    NotUnicode,
    SeveralTables,
    columns,
)
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form

TEXT_FILES = (".csv", ".tsv", ".txt", ".tab")
WORKBOOKS = (".xlsx", ".xls", ".ods")
TOKEN_FILES = (
    *TEXT_FILES,
    *WORKBOOKS,
    *R_SUFFIXES,
    *STATA_SUFFIXES,
    *GOLDVARB_SUFFIXES,
    *CORPUS_SEARCH_SUFFIXES,
)
PATH_HELP = (
    "Type a file's number or its path (Tab completes it), or drag the file into this window."
)


def load_tokens(desk: Desk, action: str, path: str, options: dict[str, Any]) -> str:
    path = os.path.abspath(os.path.expanduser(path))
    loaded = _loaded(desk, action, {"path": path, **options})
    table = str(desk.session.entries[-1].step.output)
    for column, words in loaded.stray_words().items():
        if desk.ask.yes(
            f"{column} holds numbers, but also {listed(words)}. Treat those cells as missing?",
            "While a column has words in it, it cannot be continuous; and a code such as -99 would "
            "count as a measurement. The tokens stay, and each model says how many it left out for "
            "want of a value.",
            default=True,
        ):
            desk.run("mark_missing", {"data": ("table", table)}, column=column, levels=words)
    for column in () if desk.piped else loaded.unclear:
        _ask_decimal_mark(desk, table, column, loaded)
    return table


def _loaded(desk: Desk, action: str, options: dict[str, Any]) -> Loaded:
    """Piped keys were written without these questions in mind, so a pipe gets the message."""
    before = desk.state
    try:
        loaded: Loaded = desk.apply(action, **options)
    except SeveralTables as several:
        sheet = desk.ask.one(*Form(desk, action).words("sheet"), numbered(several.names))
        return _loaded(desk, action, options | {"sheet": sheet})
    except Damaged as damage:
        help = "All else is read as it stands. You can recode the damaged cells afterwards."
        if desk.piped or not desk.ask.yes(f"{damage} Load it so now?", help):
            raise
        return _loaded(desk, action, options | {"encoding": "utf-8"})
    except NotUnicode as unknown:
        if desk.piped or not unknown.readings:
            raise
        return _loaded(desk, action, options | {"encoding": _ask_reading(desk, unknown.readings)})
    if loaded.readings and not desk.piped:
        desk.session.undo()  # the answer replaces the guess, also in the lab book
        return _loaded(desk, action, options | {"encoding": _ask_reading(desk, loaded.readings)})
    desk.show(loaded)
    desk.tell_of_changed_variables(before)
    return loaded


def _ask_reading(desk: Desk, readings: Mapping[str, str]) -> str:
    return desk.ask.option(
        "The file is not Unicode. Which of these looks right?",
        "Such a file does not say which letters it means. If none is right, save it again from "
        "your spreadsheet as 'CSV UTF-8', or as xlsx.",
        {f"{words} ({encoding})": encoding for encoding, words in readings.items()},
    )


def _ask_decimal_mark(desk: Desk, table: str, column: str, loaded: Loaded) -> None:
    example = next(filter(could_be_thousands, columns.levels_of(loaded.data, column)))
    readings = {label(n): mark for mark in ".," if (n := number_with(mark, example)) is not None}
    picked = desk.ask.optional(
        f"In {column}, which number is {example}?",
        "A comma or a point may mark decimals or thousands.",
        numbered(f"it is {number}" for number in readings),
        "keep the column as codes",
    )
    if picked:
        mark = readings[picked.removeprefix("it is ")]
        desk.run(
            "set_kind", {"data": ("table", table)}, column=column, kind="continuous", decimal=mark
        )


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
    if not desk.piped and Path(path).suffix.lower() in TEXT_FILES:
        form.ask("separator")
    load_tokens(desk, "load", path, form.answers)
