"""Entries that every menu of analyses has, for doing more with the last result."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

from varbrul_tree.base import UserError, listed, require
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.asking import Cancelled
from varbrul_tree.menus.console.choices import as_named
from varbrul_tree.menus.crosstabs import REARRANGING, last_crosstab
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form, asks
from varbrul_tree.menus.menu import Entry
from varbrul_tree.menus.restyling import last_figure
from varbrul_tree.render import FIGURE_FORMATS, TABLE_FORMATS
from varbrul_tree.results import figure_files
from varbrul_tree.session import Applied, Gives

TABLE_HELP = "The ending sets the format: .xlsx, .docx (Word), .tex, .html, .md, .csv or .tsv."


def _last(desk: Desk) -> Applied:
    if entry := desk.session.last():
        return entry
    raise UserError("There is no result yet.")


def _is_crosstab_of_rates(entry: Applied) -> bool:
    return entry.step.action == "crosstab" and "variables" in entry.step.inputs


def _has_figures(desk: Desk) -> bool:
    entry = desk.session.last()
    if entry is None or entry.command.gives is Gives.TABLE:
        return False
    # A result that has not been needed since the work was reopened is not worked out for this.
    if callable(entry.outcome) or _is_crosstab_of_rates(entry):
        return True
    return bool(entry.result().figures())


def ask_figure(desk: Desk, names: list[str]) -> str:
    return (
        desk.ask.option(*Form(desk, "plot").words("name"), as_named(names))
        if names[1:]
        else names[0]
    )


def _figures(desk: Desk) -> None:
    entry = _last(desk)
    if _is_crosstab_of_rates(entry):
        column = entry.step.arguments["column"]
        row = entry.step.arguments.get("row")
        desk.run(
            "plot_rates", entry.step.inputs, factor=row or column, colour=column if row else None
        )
    else:
        require(names := list(entry.result().figures()), "The last result has no figure.")

        desk.run("plot", name=ask_figure(desk, names))
    if desk.ask.yes(
        "Save this figure?",
        "As PNG, SVG or PDF. The plotting menu can also save it later, and its numbers. To change "
        "its title, axes, size or colours first, answer no and type restyle.",
    ):
        save_figure(desk)


def save_figure(desk: Desk) -> None:
    figure = last_figure(desk)
    path, overwrite = desk.ask.file_to_write(
        "Save the figure as?", "End the name in .png, .svg or .pdf.", "figure.png", FIGURE_FORMATS
    )
    files = [*figure_files(figure, path)]
    if files != [path]:  # its parts have names of their own, for which no leave was given
        overwrite = _may_replace_parts(desk, files)
    desk.run("save_figure", path=path, overwrite=overwrite)
    open_in_viewer(desk, files[0])


def _may_replace_parts(desk: Desk, files: list[str]) -> bool:
    taken = [os.path.basename(file) for file in files if os.path.lexists(file)]
    question = f"The figure is saved in {len(files)} parts. Replace {listed(taken, 4)}?"
    if taken and not desk.ask.yes(question, "Their present content would be lost."):
        raise Cancelled
    return bool(taken)


def open_in_viewer(desk: Desk, path: str) -> None:
    if desk.piped or os.environ.get("SSH_CONNECTION"):
        return
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    with suppress(OSError):
        if sys.platform == "win32":
            os.startfile(path)
        elif sys.platform == "darwin" or has_display:
            if opener := shutil.which("open" if sys.platform == "darwin" else "xdg-open"):
                quiet = subprocess.DEVNULL
                subprocess.Popen(
                    [opener, path], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
                )


def _save_tables(desk: Desk) -> None:
    default = f"{_last(desk).step.action}.xlsx"
    path, overwrite = desk.ask.file_to_write(
        "Save the tables as?", TABLE_HELP, default, TABLE_FORMATS
    )
    desk.run("save_tables", path=path, overwrite=overwrite)


def _has_result(desk: Desk) -> bool:
    return desk.session.last() is not None


def _read_all(desk: Desk) -> None:
    result = desk.presented(desk.shown or _last(desk).result())
    desk.ask.keyboard.page(screen.whole(result, desk.settings))


LAST_RESULT = [
    *REARRANGING,
    Entry(
        96,
        "read all",
        "The whole of the last result, to scroll through and search.",
        _read_all,
        shown=lambda desk: not desk.piped and (desk.shown or _has_result(desk)),
        in_key_line=True,
    ),
    Entry(
        97,
        "more detail",
        "Standard errors and intervals, a tree's if-then rules, confusion matrices.",
        asks("details"),
        shown=lambda desk: _has_result(desk) and not last_crosstab(desk),
        name="detail",
        in_key_line=True,
    ),
    Entry(
        98,
        "figures",
        "Draw the last result.",
        _figures,
        shown=_has_figures,
        name="figure",
        in_key_line=True,
    ),
    Entry(
        99,
        "save tables",
        "For Word, Excel, LaTeX, HTML or Markdown.",
        _save_tables,
        shown=_has_result,
        name="save",
        in_key_line=True,
    ),
]
