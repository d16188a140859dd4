"""Ctrl-C at moments spread over every kind of step leaves the work whole."""

import io
import os
import sys
from pathlib import Path

import pytest

from tests.support import example
from varbrul_tree.menus.console.keyboard import Piped
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.files import open_file
from varbrul_tree.menus.main import MAIN, _undo
from varbrul_tree.menus.navigator import Navigator
from varbrul_tree.session.write_up import write_report
from varbrul_tree.storage.autosave import state_folder
from varbrul_tree.storage.book import Book

STEPS = {
    "load": lambda desk: desk.run("load", path=os.path.abspath("stores.csv")),
    "adjust": lambda desk: desk.run("recode", column="word", levels={"flooR": "x"}, into="new"),
    "settings": lambda desk: desk.run("settings", decimals=2),
    "regression": lambda desk: desk.run("stepwise"),
    "trees": lambda desk: desk.run("optimise", method="PrInDT", repetitions=9),
    "result": lambda desk: desk.run("crosstab", column="store"),
    "view": lambda desk: desk.run("details"),
    "figure": lambda desk: desk.run("plot_rates", factor="store"),
    "file": lambda desk: desk.run("save_data", path="out.xlsx", overwrite=True),
    "note": lambda desk: desk.run("note", text="so"),
    "undo": _undo,
    "report": lambda desk: write_report(desk.session, "out.html", overwrite=True),
    "project": lambda desk: desk.session.save_project("out.vtproject", overwrite=True),
    "reopen": lambda desk: open_file(desk, "work.labbook"),
}


def calls_made(work, interrupt_at=None):
    """Ctrl-C comes as one of our own functions is called."""
    calls = 0

    def count(frame, event, value):
        nonlocal calls
        is_generator = frame.f_code.co_flags & 0x20  # which may be being disposed of
        if frame.f_globals.get("__name__", "").startswith("varbrul_tree") and not is_generator:
            calls += 1
            if calls == interrupt_at:
                raise KeyboardInterrupt

    before = sys.gettrace()
    sys.settrace(count)
    try:
        work()
    finally:
        sys.settrace(before)
    return calls


@pytest.mark.parametrize("kind", STEPS)
def test_ctrl_c_at_any_moment(kind, capsys):
    example("department_store").to_csv("stores.csv", index=False)
    keyboard = Piped(io.StringIO())
    keyboard.piped = False
    desk = Desk(keyboard, state_folder())
    STEPS["load"](desk)
    desk.run(
        "choose_variables", table="stores", response="r", application=["1"], predictors=["word"]
    )
    desk.run("one_level")
    desk.session.save_book("work.labbook")
    start = list(desk.session.entries)

    def attempt(interrupt_at=None):
        desk.session.entries = list(start)
        desk.keep()
        capsys.readouterr()
        calls = []
        Navigator(desk, MAIN).attempt(
            lambda: calls.append(calls_made(lambda: STEPS[kind](desk), interrupt_at))
        )
        return sum(calls), [e.step.action for e in desk.session.entries], capsys.readouterr().out

    attempt()  # so that all is imported
    calls, done, shown = attempt()
    for moment in range(1, calls, max(1, calls // 6)):
        _, actions, said = attempt(moment)
        assert "Stopped." in said and "went wrong" not in said
        assert actions in (done, [entry.step.action for entry in start])
        if desk.autosave.path.exists():
            assert [step.action for step in Book.read(desk.autosave.path).steps] == actions
    assert attempt()[1] == done and (kind == "undo" or attempt()[2] == shown)
    assert not list(Path().rglob("*.part"))
