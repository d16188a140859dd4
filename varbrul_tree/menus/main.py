"""The main menu."""

from varbrul_tree.base import listed
from varbrul_tree.data import looks_continuous
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.asking import Cancelled
from varbrul_tree.menus.desk import LINES_UNDER_A_RESULT, Desk
from varbrul_tree.menus.files import FILES, open_file
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.layout import menu_lines
from varbrul_tree.menus.menu import Entry, Later, Menu
from varbrul_tree.menus.navigator import Navigator
from varbrul_tree.menus.reopening import resume
from varbrul_tree.menus.settings import SETTINGS, remember
from varbrul_tree.menus.variables import CHOOSE_VARIABLES
from varbrul_tree.render import WARNING
from varbrul_tree.session import Gives


def _undo(desk: Desk) -> None:
    before = list(desk.session.entries)
    step = desk.session.undo()
    desk.keep()
    if step.action == "settings":
        remember(desk, list(step.arguments))
    kept = [entry.step for entry in desk.session.entries]
    undone, *later = (e.step.name for e in before if not any(e.step is k for k in kept))
    screen.say("", f"Undone: {undone}, of {step.time}.")
    if later:
        screen.say(
            f"What came after it leaves the lab book too: {listed(later)}. Saved files stay."
        )


def _reset(desk: Desk) -> None:
    """Elsewhere 9 goes back, so it is easily pressed once too often."""
    entries = desk.session.since_reset()
    has_results = any(e.command.gives in (Gives.MODEL, Gives.RESULT, Gives.FIGURE) for e in entries)
    if has_results and not desk.piped:
        desk.ask.ahead.clear()
        help = "The data, models and results are put away, and stay out of the report."
        if not desk.ask.yes("Here 9 resets. Start from nothing?", help):
            raise Cancelled
    desk.run("reset")


def _has_measurements(desk: Desk) -> bool:
    """Two continuous columns, which could be formants."""
    if not desk.state.table:
        return False
    return sum(looks_continuous(values) for _, values in desk.data.items()) > 1


MAIN = Menu(
    "MAIN MENU",
    [
        Entry(1, "load/save data", "Token files, examples and projects.", FILES, name="files"),
        Entry(
            2,
            "adjust data",
            "Exclude, recode, bin, join and more.",
            Later("adjust", "ADJUST"),
            name="adjust",
        ),
        CHOOSE_VARIABLES.at(3),
        Entry(
            4,
            "crosstabs",
            "Counts, rates or means. Name the variables at once, as in 4 sex style.",
            Later("crosstabs", "crosstab"),
            name="crosstabs",
        ),
        Entry(
            5, "modeling", "Regression, trees, and comparing them.", Later("modeling", "MODELING")
        ),
        Entry(6, "plotting", "Scatterplots and ready-made figures.", Later("plotting", "PLOTTING")),
        SETTINGS.at(7),
        Entry(
            8,
            "restore data",
            "Go back to the data as they were loaded.",
            lambda desk: desk.run("restore", table=desk.state.table),
        ),
        Entry(9, "reset", "Start from nothing. It can be undone.", _reset),
        Entry(
            10,
            "describe data",
            "Distributions, marginals, simple tests, lists of tokens.",
            Later("describe", "DESCRIBE"),
            name="describe",
        ),
        Entry(
            11,
            "lab book and report",
            "The record of your steps, and a document made from it.",
            Later("lab_book", "LAB_BOOK"),
            name="lab book",
        ),
        Entry(12, "undo", "Take back the last step that changed anything.", _undo),
        Entry(
            13,
            "resume earlier work",
            "Go on from where an earlier run ended.",
            resume,
            shown=lambda desk: desk.resumable,
            name="resume",
        ),
        Entry(
            14,
            "guided analysis",
            "From a file to a report, with each step explained.",
            Later("guide", "guide"),
            name="guide",
        ),
        Entry(
            15,
            "manual",
            "Read the first lab, the glossary or any other page.",
            Later("manual", "read_manual"),
        ),
        Entry(
            16,
            "vowels",
            "Trim and normalise formants, draw the vowel chart, and measure a merger.",
            Later("vowels", "VOWELS"),
            shown=_has_measurements,
        ),
        *LAST_RESULT,
    ],
    back=None,
)


def run_menus(desk: Desk, path: str | None) -> None:
    screen.say("varbrul_tree. Answer with a number or a name; ? explains; Ctrl-C goes back.")
    if unusual := "; ".join(map(desk.settings.described, desk.settings.differences())):
        screen.say(
            f"Warning: the settings are not the defaults ({unusual}); 7 changes them.",
            style=WARNING,
        )
    navigator = Navigator(desk, MAIN)
    if path:
        desk.reserved += len(menu_lines(MAIN, desk)) + 2 * bool(unusual) - 1
        navigator.attempt(lambda: open_file(desk, path))
        desk.reserved = LINES_UNDER_A_RESULT
    navigator.loop()
