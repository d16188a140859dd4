"""Resuming work whose files have moved or whose steps no longer fit."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support import example
from varbrul_tree.session.session import Session
from varbrul_tree.storage.autosave import Autosave, state_folder
from varbrul_tree.storage.book import Book
from varbrul_tree.storage.step import Step


@pytest.fixture(autouse=True)
def work():
    example("department_store").to_csv("stores.csv", index=False)
    session = Session()
    for action, arguments in [
        ("load", {"path": os.path.abspath("stores.csv")}),
        (
            "choose_variables",
            {"table": "stores", "response": "r", "application": ["1"], "predictors": ["word"]},
        ),
        ("exclude", {"column": "store", "levels": ["Saks"]}),
        ("one_level", {}),
        ("details", {}),
        ("note", {"text": "a day's thought"}),
    ]:
        session.apply(session.step(action, **arguments))
    session.save_book("work.labbook")
    return session


def without(column):
    example("department_store").drop(columns=column).to_csv("stores.csv", index=False)


def latest():
    return Autosave(state_folder(), piped=False).earlier()[0]


@pytest.mark.parametrize("answer", ["moved", "moved/stores.csv"])
def test_a_moved_file_is_asked_for_and_remembered(program, answer):
    Path("moved").mkdir()
    shutil.move("stores.csv", "moved")
    run = program(answer, "work.labbook")
    assert "stores.csv is not where it was. Where is it now?" in run
    assert os.path.abspath("work.labbook") in run.text
    assert "Opened 6 steps, with 1 model" in run
    assert latest().steps[0].source == os.path.abspath("moved/stores.csv")


def test_without_the_file_the_notes_still_open(program):
    Path("stores.csv").unlink()
    run = program("|1|11|4", "work.labbook")
    assert "Step 1 (load) does not fit" in run and "a day's thought" in run


def test_work_opens_up_to_a_step_that_does_not_fit(program):
    without("store")
    before = Path("work.labbook").read_bytes()
    run = program("yes|1", "work.labbook")
    assert "Step 3 (exclude) does not fit. There is no column store" in run
    assert "steps 3 (exclude), 4 (one_level) and 5 (details)" in run
    assert [step.action for step in latest().steps] == ["load", "choose_variables", "note", "note"]
    assert Path("work.labbook").read_bytes() == before


def test_a_step_can_be_skipped(program):
    without("store")
    run = program("yes|2", "work.labbook")
    assert "Opened 5 steps, with 1 model" in run and "729 tokens" in run
    assert latest().steps[-1].arguments["text"].endswith("reopened: step 3 (exclude).")


def test_a_skipped_model_takes_its_details_with_it(program):
    without("word")
    run = program("yes|3", "work.labbook")
    assert run.text.count("What now?") == 1
    assert [step.action for step in latest().steps] == ["load", "exclude", "note", "note"]


def test_a_result_that_no_longer_fits_does_not_bar_the_report(program, work):
    work.apply(work.step("crosstab", column="emphasis"))
    work.save_book("work.labbook", overwrite=True)
    without("emphasis")
    program("yes|11|1|out.md", "work.labbook")
    assert "no longer fits the data" in Path("out.md").read_text("utf-8")


def test_a_moved_project_is_asked_for(program, work):
    work.save_project("work.vtproject")
    program("11|5|more", "work.vtproject")
    Path("moved").mkdir()
    shutil.move("work.vtproject", "moved")
    Path("stores.csv").unlink()
    run = program("moved", latest().path)
    assert "work.vtproject is not where it was" in run and "Opened 7 steps, with 1 model" in run


def test_a_file_outside_the_books_folder_is_asked_about(program, work):
    Path("sent").mkdir()
    work.save_book("sent/work.labbook")
    refused = program("", "work.labbook")
    assert os.path.abspath("stores.csv") in refused.text and "May it read" not in refused
    refused = program("no", "sent/work.labbook")
    assert "May it read this file?" in refused and "Data: none loaded" in refused
    assert "Opened 6 steps" in program("yes", "sent/work.labbook")


def test_saving_over_the_loaded_file_warns(program):
    before = Path("stores.csv").read_bytes()
    for keys in ("1|4|stores.csv|no", "1|5|./stores.csv|no", "99|stores.csv|no"):
        assert "This work was loaded from stores.csv" in program(keys, "work.labbook")
    assert Path("stores.csv").read_bytes() == before
    program("1|4|stores.csv|yes", "work.labbook")
    assert Path("stores.csv").read_bytes() != before


def test_runs_that_only_opened_a_file_do_not_push_work_off_the_list(program, work):
    autosave = Autosave(state_folder(), piped=False)
    autosave.write(work.book())
    os.utime(autosave.path, (1e9, 1e9))
    for i in range(12):
        opening = Step("load", {"path": os.path.abspath(f"{i}.csv")}, output=str(i))
        Autosave(state_folder(), piped=False).write(Book((opening,)))
    work.save_project("work.vtproject")
    program("", "work.vtproject")
    assert len(list(state_folder().iterdir())) == 13
    offered = Autosave(state_folder(), piped=False).earlier()
    assert [len(book.steps) for book in offered] == [1, 1, 6]
