"""What is left on a real terminal's screen after each analysis, and whether each menu fits."""

import json
import sys
from pathlib import Path

import pytest

from tests.menus.screens import COMMAND, Scripted, Terminal, environment, needs_a_terminal
from varbrul_tree.menus import directory
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.main import MAIN
from varbrul_tree.menus.menu import Menu

pytestmark = needs_a_terminal

WATCHED = [
    sys.executable,
    "-c",
    """
import json, pathlib, sys
from varbrul_tree.cli import main
from varbrul_tree.results.summary import Summary, first_sentence

fitted = Summary.lines

def lines(self, decimals, window):
    found = fitted(self, decimals, window)
    words = [*map(first_sentence, self.warnings), *self.meaning]
    shown = {"lines": [line.text for line in found], "words": words}
    pathlib.Path("shown.json").write_text(json.dumps(shown))
    return found

Summary.lines = lines
sys.exit(main([]))
""",
]
"""The program, made to note down what each summary has to say."""

BINARY = "main, 3, deletion, Enter, deleted, 2-6, Enter, Enter, Enter, Enter"
VARIANTS = "main, 3, variant, 3, 2-5, Enter, Enter, speaker, Enter"
NUMERIC = "main, 3, duration, Enter, 2-5, Enter, Enter, speaker, Enter"
TREES = "main, 5, 12"

REGRESSION = [
    BINARY,
    "main, 4 following style",
    *(f"main, 10, {keys}" for keys in ("1", "2, word", "3", "4", "5", "6, sex, style", "8")),
    "main, 10, 7, duration, sex",
    *(f"main, 5, {keys}" for keys in ("17", "3", "4", "5", "2")),
    "-birth_year",
    *(f"main, 5, {keys}" for keys in ("10", "15, sex", "19", "14, birth_year", "11")),
    *(f"main, 5, {keys}" for keys in ("21, 1, following", "21, 2, following, style")),
    *(f"main, 5, 22, {key}" for key in "123"),
    "main, 6, 2, style",
    "main, 6, 12, duration",
    *(f"main, 6, {keys}" for keys in ("4", "5, style", "6", "7")),
    f"{VARIANTS}, 5, 2",
    "~birth_year",
]
SEARCHES = [
    BINARY,
    *(
        f"{TREES}, {keys}"
        for keys in (
            "1",
            "24, sex",
            "2|29",
            "5|20",
            "6",
            "10|9",
            "11|24",
            "12|sex|2|9",
            "13|style|3",
            "14|||sex|female||15|3||3",
            "16|style|||9",
            "17|style",
            "18|style||9",
            "20|style||2||9",
            "25|sex|female||ctree",
        )
    ),
    "main, 5, 13",
    VARIANTS,
    f"{TREES}, 3, 9",
    f"{TREES}, 7",
    NUMERIC,
    *(
        f"{TREES}, {keys}"
        for keys in ("1", "4, 9", "8", "15||||30|2|2", "19|birth_year|3", "21|birth_year|||30||3")
    ),
    "example interviews",
    BINARY,
    f"{TREES}, 22|1|||||||5",
    f"{TREES}, 23|1|||||||||2|5",
]


def analysed(terminal, keys):
    """Enter answers what is left to ask."""
    printed = terminal.keys(keys)
    while terminal.lines[terminal.screen.cursor.y] in (">", "more>"):
        printed += terminal.keys("")
    assert "Error" not in printed, printed


@pytest.mark.parametrize(
    ("steps", "window"),
    [
        (REGRESSION, {}),
        (SEARCHES, {}),
        (REGRESSION[:2] + REGRESSION[13:16] + SEARCHES[1:5], {"columns": 120, "lines": 40}),
        (REGRESSION[:2] + REGRESSION[13:16] + SEARCHES[1:5], {"NO_COLOR": "1"}),
    ],
    ids=["regression", "trees", "wide", "no colour"],
)
def test_the_summary_its_warnings_and_the_prompt_stay_on_the_screen(steps, window):
    terminal = Terminal(command=WATCHED, **window)
    terminal.keys("example interviews")
    for keys in steps:
        analysed(terminal, keys)
        shown = json.loads(Path("shown.json").read_bytes())
        assert shown["lines"], keys
        for words in (*shown["lines"], *shown["words"]):
            assert words in terminal, f"{keys}\n{terminal.text}"
        assert "Enter menu" in terminal and ", 3,000 tokens |" in terminal.lines[-1]
        if "NO_COLOR" in window:
            assert {cell.fg for cell in terminal.cells()} == {"default"}
    terminal.child.close()


def test_every_menu_fits_and_is_printed_whole():
    desk = Desk(Scripted([]), Path("elsewhere"))
    menus = [p for p in directory.places(MAIN, desk) if isinstance(p.entry.target, Menu)]
    assert len(menus) > 10
    terminal = Terminal()
    analysed(terminal, f"example interviews, {BINARY}, 5, 2")
    for place in menus:
        terminal.keys(f"main, {', '.join(map(str, place.keys))}")
        menu = place.entry.target
        assert f"== {menu.title} ==" in terminal and f"{menu.name}>" in terminal
    terminal.child.close()


def test_warnings_are_coloured_and_also_named_and_trees_have_branches():
    terminal = Terminal()
    analysed(
        terminal, "example interviews, 3, deletion, Enter, deleted, 2-5, Enter, Enter, 0, 5, 2"
    )
    assert "Warning: speaker looks like the speaker" in terminal
    assert "magenta" in {cell.fg for cell in terminal.cells()}
    assert any(cell.bold for cell in terminal.cells())
    analysed(terminal, "12, 1")
    assert "├── [2]" in terminal
    terminal.child.close()


def test_the_pager_searches_the_whole_result_and_leaves_the_summary():
    terminal = Terminal()
    analysed(terminal, "1, 2, 1, 3, r, Enter, 2, 2-4, Enter, Enter, Enter, 5, 5")
    assert "STEPPING DOWN" not in terminal
    terminal.child.send("96\r")
    terminal.until(lambda came: "q closes" in terminal and "STEPPING UP" in terminal)
    terminal.child.send("/stepping down\r")
    terminal.until(lambda came: "STEPPING DOWN" in terminal)
    terminal.child.send("q")
    terminal.prompt()
    assert "modeling>" in terminal
    terminal.child.close()


def test_a_dumb_terminal_gets_plain_text():
    import pexpect

    child = pexpect.spawn(COMMAND[0], COMMAND[1:], env=environment(TERM="dumb"), encoding="utf-8")
    child.sendline(
        "1, 2, 1, 3, r, Enter, 2, 2-4, Enter, Enter, Enter, 5, 12, 1, Enter, Enter, quit"
    )
    printed = child.read()
    assert "split by store" in printed and printed.isascii() and "\x1b" not in printed
