"""Where a newcomer's first study can go astray."""

from pathlib import Path

import pytest

import varbrul_tree as vt
from tests.menus.screens import Scripted
from tests.support import example
from varbrul_tree.menus import directory
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.main import MAIN
from varbrul_tree.menus.trees.menu import EVERY

INTERVIEWS = "example interviews"
UP_TO_GROUPS = "3, deletion, Enter, deleted, following style sex, Enter, Enter"


@pytest.mark.parametrize(
    "lines",
    [
        [UP_TO_GROUPS, "speaker", "4 following style", ""],
        [f"{UP_TO_GROUPS}, speaker, 4 following style", ""],
    ],
)
def test_a_line_for_the_menu_is_not_added_to_an_open_list(typing, lines):
    run = typing(INTERVIEWS, *lines)
    assert "The list is still open, with speaker." in run
    assert "predictors following, style, sex; grouping speaker." in run


def test_an_open_list_has_its_own_prompt_and_a_lost_predictor_is_named(typing):
    run = typing(INTERVIEWS, UP_TO_GROUPS, "speaker", "style", "")
    assert "> speaker more> style more>" in run
    assert "Taken from the predictors, to be grouping factors: style." in run


def test_a_second_slip_shows_the_way_out_of_a_question(typing):
    assert "Ctrl-C leaves it" not in typing(INTERVIEWS, "3", "report")
    assert "Ctrl-C leaves it" in typing(INTERVIEWS, "3", "report", "quit")


def test_the_encoding_is_asked_once_and_recorded(typing):
    Path("a.csv").write_bytes("x,y\nnão,a\nnão,b\n".encode("cp1252"))
    run = typing("", "steps", file="a.csv")
    assert run.text.count("not Unicode") == run.text.count("Read 2 tokens") == 1
    (book,) = Path("state").glob("*.labbook")
    (step,) = vt.replay(book, allow_outside=True).book().steps
    assert step.arguments["encoding"] == "cp1252"


def test_every_name_that_the_help_teaches_leads_to_an_entry_of_that_name():
    places = directory.places(MAIN, Desk(Scripted([]), Path("state")))
    named = directory.by_name(places)
    taught = [place.directions().partition("; or type ")[2].removesuffix(".") for place in places]
    assert [name for name in taught if "," in name] == []
    assert all(directory.folded(name) in named for name in taught if name)


def test_labels_are_found_by_the_name_in_the_manual(typing):
    assert "sex is shown as Gender" in typing(INTERVIEWS, "labels, sex, Gender, Enter", "")


@pytest.mark.parametrize(
    "variables",
    [
        "main",
        f"{UP_TO_GROUPS}, Enter",
        "3, following, Enter, style sex, Enter, Enter, Enter",
        "3, duration, Enter, style sex, Enter, Enter, Enter",
    ],
)
def test_all_tree_methods_keep_their_headings_in_a_small_window(typing, variables):
    menu = typing(INTERVIEWS, variables, "5, 12, 27").text.partition("== ALL TREE METHODS")[2]
    assert all(f"{entry.heading}:" in menu for entry in EVERY)
    assert len(menu.splitlines()) <= 22


def test_enter_takes_letters_that_the_speakers_do_not_start_with(typing):
    data = example("interviews")
    numbered = {name: f"S{i:03}" for i, name in enumerate(data["speaker"].unique(), 1)}
    vt.save_data(data.assign(speaker=data["speaker"].map(numbered)), "a.csv")
    assert "the pseudonyms P01 to P40" in typing("pseudonyms", "", "", file="a.csv")


@pytest.mark.parametrize(("title", "is_changed"), [("R in São Paulo", True), ("R in Rio", False)])
def test_a_title_that_a_pseudonym_changes_brings_a_warning(typing, title, is_changed):
    rows = [f"{name},{variant}" for name in ("Paulo", "Marta") for variant in "abab"]
    Path("a.csv").write_text("\n".join(["speaker,r", *rows]))
    run = typing("pseudonyms, speaker, Enter", "title", title, "", "report a.md", file="a.csv")
    assert "Saved the report" in run
    assert ("the title reads 'R in São " in run) == is_changed


def test_like_results_are_told_apart_by_their_steps(typing):
    run = typing(INTERVIEWS, "distribution sex", "distribution sex", "contents")
    assert "Distribution of sex (2)" in run
    assert "Distribution of sex (3)" in run
