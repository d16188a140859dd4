"""The main menu."""

from collections.abc import Callable
from importlib import import_module

from varbrul_tree.base import listed
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.files import FILES, open_file
from varbrul_tree.menus.form import asks
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.reopening import resume
from varbrul_tree.menus.settings import SETTINGS, remember
from varbrul_tree.menus.variables import CHOOSE_VARIABLES


def _later(module: str, name: str) -> Callable[[Desk], object]:
    """An action whose module, with all the analyses behind it, loads only when it is picked."""
    return lambda desk: getattr(import_module(f"varbrul_tree.menus.{module}"), name)(desk)


def _undo(desk: Desk) -> None:
    before = list(desk.session.entries)
    step = desk.session.undo()
    desk.keep()
    if step.action == "settings":
        remember(desk, list(step.arguments))
    kept = [entry.step for entry in desk.session.entries]
    undone, *later = (
        e.step.action.replace("_", " ") for e in before if not any(e.step is k for k in kept)
    )
    screen.say("", f"Undone: {undone}, of {step.time}.")
    if later:
        screen.say(
            f"What came after it leaves the lab book too: {listed(later)}. Saved files stay."
        )


MAIN = Menu(
    "MAIN MENU",
    [
        Entry(1, "load/save data", "Token files, examples and projects.", FILES),
        Entry(2, "adjust data", "Exclude, recode, bin, join and more.", _later("adjust", "ADJUST")),
        CHOOSE_VARIABLES.at(3),
        Entry(
            4,
            "crosstabs",
            "Counts, proportions or means, by up to three variables.",
            _later("describe", "crosstab"),
        ),
        Entry(
            5, "modeling", "Regression, trees, and comparing them.", _later("modeling", "MODELING")
        ),
        Entry(
            6, "plotting", "Scatterplots and ready-made figures.", _later("plotting", "PLOTTING")
        ),
        SETTINGS.at(7),
        Entry(
            8,
            "restore data",
            "Go back to the data as they were loaded.",
            lambda desk: desk.run("restore", table=desk.state.table),
        ),
        Entry(9, "reset", "Start from nothing. It can be undone.", asks("reset")),
        Entry(
            10,
            "describe data",
            "Distributions, marginals, simple tests, lists of tokens.",
            _later("describe", "DESCRIBE"),
        ),
        Entry(
            11,
            "lab book and report",
            "The record of your steps, and a document made from it.",
            _later("lab_book", "LAB_BOOK"),
        ),
        Entry(12, "undo", "Take back the last step that changed anything.", _undo),
        Entry(
            13,
            "resume earlier work",
            "Go on from where an earlier run ended.",
            resume,
            shown=lambda desk: desk.resumable,
        ),
        *LAST_RESULT,
    ],
    back=None,
)


def run_menus(desk: Desk, path: str | None) -> None:
    screen.say("varbrul_tree. Answer with a number or a name; ? explains; Ctrl-C goes back.")
    if path:
        MAIN.attempt(desk, lambda: open_file(desk, path))
    MAIN.loop(desk)
