"""What saved work may read, who is blamed when a step fails, and what a report quotes."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import varbrul_tree as vt
from tests.support import example
from varbrul_tree.session.commands import COMMANDS, Gives
from varbrul_tree.session.quoting import quotes_tokens
from varbrul_tree.session.session import Session
from varbrul_tree.storage.autosave import Autosave, state_folder
from varbrul_tree.storage.project import Project, write_project
from varbrul_tree.storage.step import READING, Step


def do(session, action, inputs=None, /, **arguments):
    return session.apply(session.step(action, inputs, **arguments))


@pytest.fixture
def session():
    """Work in the folder `shared` that also reads a file beside that folder."""
    Path("shared/data").mkdir(parents=True)
    example("department_store").to_csv("shared/data/stores.csv", index=False)
    Path("private.csv").write_text("name,secret\nann,x\nbob,y\n")
    session = Session()
    do(session, "load", path=os.path.abspath("shared/data/stores.csv"))
    do(session, "load_other", path=os.path.abspath("private.csv"))
    do(
        session,
        "choose_variables",
        table="stores",
        response="r",
        application=["1"],
        predictors=["store"],
    )
    do(session, "one_level")
    return session


def test_every_action_that_reads_a_file_is_known_to():
    with_path = {a for a, c in COMMANDS.items() if a != "optimise" and "path" in c.parameters({})}
    assert {a for a in with_path if COMMANDS[a].gives is not Gives.FILE} == set(READING)


def test_a_replay_reads_outside_the_books_folder_only_with_leave(session, program):
    session.save_book("shared/work.labbook")
    with pytest.raises(vt.UserError, match=r"would read \S*private.csv, outside its own folder"):
        vt.replay("shared/work.labbook")
    assert "private" in vt.replay("shared/work.labbook", allow_outside=True).state.tables
    assert "secret" not in program("", "replay", "shared/work.labbook", status=1)
    run = program("", "replay", "shared/work.labbook", "--allow-outside")
    assert run.text.index("private.csv") < run.text.index("== 1. load")


def test_the_file_that_replaces_the_data_needs_no_leave(session):
    del session.entries[1]
    Path("elsewhere").mkdir()
    session.save_book("elsewhere/work.labbook")
    assert vt.replay("elsewhere/work.labbook", data="shared/data/stores.csv").state.model


def test_a_link_or_a_model_from_outside_needs_leave_too(session):
    session.save_project("private.vtproject")
    other = Session()
    do(other, "load_model", path=os.path.abspath("private.vtproject"), name="model1")
    other.save_book("shared/model.labbook")
    with pytest.raises(vt.UserError, match=r"private.vtproject, outside"):
        vt.replay("shared/model.labbook")
    if os.name == "posix":
        os.symlink("../private.csv", "shared/link.csv")
        session.save_book("shared/work.labbook")
        book = Path("shared/work.labbook")
        book.write_text(book.read_text().replace("../private.csv", "link.csv"))
        with pytest.raises(vt.UserError, match=r"link.csv, outside"):
            vt.replay(book)


def test_the_users_own_running_book_replays_but_a_copy_needs_leave(session):
    autosave = Autosave(state_folder(), piped=False)
    autosave.write(session.book())
    assert vt.replay(autosave.path).state.model == "model1"
    with pytest.raises(vt.UserError, match="outside its own folder"):
        vt.replay(shutil.copy(autosave.path, "shared"))


def test_a_project_reads_nothing_but_itself(session):
    write_project("bad.vtproject", session.book().steps, {0: session.entries[0].result()}, False)
    for opening in (vt.replay, Session.from_project):
        with pytest.raises(vt.UserError, match=r"step 2 would read \S*private.csv"):
            opening("bad.vtproject")


def test_a_projects_files_do_not_become_the_users_own_by_opening_it(session):
    session.save_project("shared/work.vtproject")
    autosave = Autosave(state_folder(), piped=False)
    autosave.write(Session.from_project("shared/work.vtproject").book())
    Path("private.csv").write_text("name,secret\nann,new\n")
    assert len(vt.replay(autosave.path).state.dataset("private").data) == 2
    Path("shared/work.vtproject").unlink()
    with pytest.raises(vt.UserError, match="outside its own folder"):
        vt.replay(autosave.path)


def test_a_projects_tables_outlast_a_change_of_steps_but_its_models_do_not(session):
    session.save_project("work.vtproject")
    project = Project.read("work.vtproject")
    assert set(project.kept_for(project.book)) == {0, 1, 3}
    longer = replace(project.book, steps=(Step("note", {"text": "x"}), *project.book.steps))
    assert set(project.kept_for(longer)) == {1, 2}


def test_an_error_of_ours_is_not_blamed_on_the_book(session, monkeypatch):
    session.save_book("work.labbook")
    monkeypatch.setattr("varbrul_tree.models.model.Recipe.select", lambda *_, **__: int("ours"))
    with pytest.raises(ValueError, match="ours"):
        vt.replay("work.labbook")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("predictors =", "predicters =", "Step 3 .* It takes no predicters; it takes table"),
        ('    response = "r"\n', "", "It lacks response"),
        ('predictors = ["store"]', "predictors = 7", "For predictors, 7 has the wrong form"),
        ("slopes = {}", "slopes = [1]", "For slopes, .* wrong form"),
        ("seed = 1", "seed = " + "9" * 400, "too large"),
        ('data <- table "stores"', 'data = "private.csv"', "data must be given with <-"),
        ('data <- table "stores"', 'data <- variables "stores"', "data must come from table"),
        ('data <- table "stores"', 'data <- table ["stores"]', "For data, .* wrong form"),
        ('    -> "model1"\n', "", "Step 4 .* lacks the line ->"),
        ('"private.csv"', '"private\\u0000.csv"', "Line .* cannot be read"),
    ],
)
def test_a_malformed_step_is_named_with_its_fault(session, old, new, said):
    session.save_book("work.labbook")
    book = Path("work.labbook")
    assert old in book.read_text()
    book.write_text(book.read_text().replace(old, new))
    with pytest.raises(vt.UserError, match=said):
        vt.replay(book)


def reports(session):
    for with_tokens in (False, True):
        vt.write_report(session, "report.md", log=True, with_tokens=with_tokens, overwrite=True)
        yield Path("report.md").read_text("utf-8")


@pytest.fixture
def interviews():
    data = example("department_store")[::10]
    contexts = [f"my neighbour Zelda said {i}" for i in range(len(data))]
    data.assign(context=contexts).to_csv("tokens.csv", index=False)
    session = Session()
    do(session, "load", path="tokens.csv")
    return session


CELL = "my neighbour Zelda said 7"


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        ("exclude", {"column": "context", "levels": [CELL]}),
        ("retain", {"column": "context", "levels": [CELL]}),
        ("recode", {"column": "context", "levels": {CELL: "x"}}),
        ("mark_missing", {"column": "context", "levels": [CELL]}),
        ("reorder", {"column": "context", "first": [CELL]}),
        ("crosstab", {"column": "r", "row": "context"}),
        ("distribution", {"column": "context"}),
    ],
)
def test_a_report_quotes_a_context_only_when_asked(interviews, action, arguments):
    do(interviews, action, **arguments)
    plain, full = reports(interviews)
    assert "Zelda" not in plain and "left out here" in plain
    assert CELL in full
    assert quotes_tokens(interviews)


def test_a_restyled_figure_is_withheld_like_its_original(interviews):
    do(interviews, "plot_variants", column="r", by=["context"])
    do(interviews, "style_figure", greyscale=True)
    plain, full = reports(interviews)
    assert "![" not in plain and "left out here" in plain
    assert "![" in full


def test_the_methods_quote_a_context_only_when_asked():
    data = example("interviews")[:120]
    contexts = [f"my neighbour Zelda said {i % 12}" for i in range(len(data))]
    data.assign(context=contexts).to_csv("tokens.csv", index=False)
    session = Session()
    do(session, "load", path="tokens.csv")
    levels = [CELL, contexts[0]]
    do(session, "t_test", column="duration", group="context", levels=levels, speaker=None)
    plain, full = reports(session)
    assert "Zelda" not in plain
    assert f"was compared between context = {CELL}" in full


def test_an_exclusion_by_a_code_is_reported_in_full(interviews):
    do(interviews, "exclude", column="store", levels=["Saks"])
    do(interviews, "rename_column", column="context", name="sentence")
    plain = next(reports(interviews))
    assert "with store = Saks" in plain and "sentence" in plain and "left out" not in plain
    assert not quotes_tokens(interviews)
