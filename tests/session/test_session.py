import inspect
import io
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.menus.test_terminal import environment
from tests.support import ROOT, example, flat
from varbrul_tree.session.commands import COMMANDS, Gives
from varbrul_tree.session.script import python_script
from varbrul_tree.session.session import Session
from varbrul_tree.storage.book import Book
from varbrul_tree.storage.settings import stored_settings
from varbrul_tree.storage.values import built

FORMAT_1 = ROOT / "tests" / "formats" / "1"


def do(session, action, inputs=None, /, **arguments):
    return session.apply(session.step(action, inputs, **arguments))


@pytest.fixture
def session():
    example("department_store").to_csv("stores.csv", index=False)
    session = Session()
    do(session, "load", path=str(Path("stores.csv").absolute()))
    do(session, "note", text='two lines\nimport os; os.remove("stores.csv")')
    do(
        session,
        "choose_variables",
        table="stores",
        response="r",
        application=["1"],
        predictors=["store", "word"],
    )
    do(session, "recode", column="r", levels={"1": "r-ful"})
    do(session, "settings", decimals=4)
    do(session, "one_level")
    do(session, "optimise", method="PrInDT", repetitions=9, seed=4)
    do(session, "details")
    do(session, "save_data", path=str(Path("out.csv").absolute()), overwrite=True)
    return session


def shown(session):
    return [
        e.result().text(e.state.settings)
        for e in session.entries
        if e.command.gives is not Gives.FILE
    ]


def test_a_lab_book_replays_the_same_numbers_elsewhere_and_writes_nothing(session):
    session.save_book("work.labbook")
    assert 'path = "stores.csv"' in Path("work.labbook").read_text()
    Path("elsewhere").mkdir()
    for name in ("work.labbook", "stores.csv"):
        shutil.move(name, "elsewhere")
    Path("elsewhere/out.csv").write_text("mine")
    assert shown(vt.replay("elsewhere/work.labbook")) == shown(session)
    assert Path("elsewhere/out.csv").read_text() == "mine"


def test_replay_on_corrected_data(session, program):
    session.save_book("work.labbook")
    example("department_store")[29:].to_csv("stores.csv", index=False)
    assert "has changed since" in program("", "replay", "work.labbook", status=1)
    assert "700 tokens used" in program("", "replay", "work.labbook", "--data", "stores.csv")
    example("department_store").rename(columns={"word": "item"}).to_csv("other.csv", index=False)
    stopped = program("", "replay", "work.labbook", "--data", "other.csv", status=1)
    assert "Step 3 (choose_variables) does not fit. There is no column word" in stopped


def test_the_exported_script_prints_the_same(session):
    do(session, "restore", table="stores")
    do(session, "crosstab", column="store")
    Path("analysis.py").write_text(python_script(session.entries, Path.cwd()), encoding="utf-8")
    Path("out.csv").write_text("mine")
    printed = subprocess.run(
        [sys.executable, "analysis.py"],
        capture_output=True,
        text=True,
        env=environment(),
        check=True,
    ).stdout
    for entry in session.entries:
        if entry.command.gives not in (Gives.STATE, Gives.NOTE, Gives.FILE):
            assert entry.result().text(entry.state.settings) in printed
    assert (Path("stores.csv").exists(), Path("out.csv").read_text()) == (True, "mine")


def test_every_action_has_a_function_that_takes_what_the_session_supplies():
    for action in COMMANDS.values():
        assert set(action.takes) <= set(inspect.signature(action.function).parameters)


def test_a_project_opens_without_the_file_and_without_refitting(session, monkeypatch):
    session.save_project("work.vtproject")
    Path("stores.csv").unlink()
    assert shown(vt.replay("work.vtproject")) == shown(session)
    monkeypatch.setattr("varbrul_tree.models.model.Recipe.select", None)
    opened = Session.from_project("work.vtproject")
    assert shown(opened) == shown(session)
    pd.testing.assert_frame_equal(opened.state.dataset().data, session.state.dataset().data)
    assert shown(Session.reopened(Book.parse(opened.book().text(), Path()))) == shown(session)
    assert vt.load_model("work.vtproject", "model1").deviance == approx(793.002, abs=5e-4)


def test_undo_refits_nothing_and_keeps_notes(session):
    first = session.state.fitted("model1").model
    do(session, "note", text="keep me")
    assert session.undo().action == "optimise"
    assert session.state.fitted().model is first
    assert session.entries[-1].step.arguments == {"text": "keep me"}


def test_only_a_change_to_its_own_tokens_makes_a_model_stale(session):
    do(session, "cross", first="store", second="emphasis")
    assert not session.state.is_stale("model1")
    do(session, "exclude", column="emphasis", levels=["normal"])
    assert session.state.is_stale("model1")
    session.undo()
    assert not session.state.is_stale("model1")


CHANGES = [
    ("exclude", {"column": "store", "levels": ["Saks"]}),
    ("retain", {"column": "r", "low": 1}),
    ("recode", {"column": "store", "levels": {"Klein's": "Macy's"}}),
    ("reorder", {"column": "word", "first": ["fouRth"]}),
    ("mark_missing", {"column": "emphasis", "levels": ["normal"]}),
    ("mark_not_applicable", {"column": "word", "levels": ["flooR"]}),
    ("set_kind", {"column": "r", "kind": "continuous"}),
    ("rename_column", {"column": "word", "name": "item"}),
    ("drop_columns", {"names": ["emphasis"]}),
    ("cross", {"first": "store", "second": "word"}),
    ("count_levels", {"column": "store"}),
    ("counts_to_tokens", {"counts": ["r"]}),
    ("restore", {"table": "department_store"}),
    ("reset", {}),
]


@given(st.lists(st.sampled_from(CHANGES), max_size=8))
def test_any_sequence_of_adjustments_replays_and_undoes(changes):
    session, tables = Session(), []
    do(session, "load_example", name="department_store")
    for action, arguments in changes:
        before = {name: dataset.data.copy() for name, dataset in session.state.tables.items()}
        try:
            do(session, action, **arguments)
        except vt.UserError:
            continue
        tables.append(before)
    again = Session.reopened(Book.parse(session.book().text(), Path()))
    assert all(
        again.state.tables[name].data.equals(d.data) for name, d in session.state.tables.items()
    )
    for before in reversed(tables):
        session.undo()
        assert before.keys() == session.state.tables.keys()
        assert all(session.state.tables[name].data.equals(data) for name, data in before.items())


def test_a_truncated_or_edited_project_is_refused(session):
    session.save_project("work.vtproject")
    whole = Path("work.vtproject").read_bytes()
    for damaged in (
        whole[:10],
        whole[: len(whole) // 2],
        whole[:-1],
        whole[:700] + b"xx" + whole[702:],
    ):
        Path("bad.vtproject").write_bytes(damaged)
        with pytest.raises(vt.UserError, match="cut short or damaged"):
            Session.from_project("bad.vtproject")
    for old, new, message in (
        (b"r-ful", b"r-less", "edited"),
        (b'"version": 2', b'"version": 3', "upgrade"),
    ):
        with (
            zipfile.ZipFile(io.BytesIO(whole)) as source,
            zipfile.ZipFile("bad.vtproject", "w") as edited,
        ):
            for name in source.namelist():
                edited.writestr(name, source.read(name).replace(old, new))
        with pytest.raises(vt.UserError, match=message):
            Session.from_project("bad.vtproject")


def test_stored_json_builds_only_our_own_types():
    with pytest.raises(KeyError):
        built({"tag": "Popen", "fields": {"args": "true"}})


BOOK = (ROOT / "examples" / "department_store.labbook").read_text("utf-8")
QUICK_BOOK = BOOK[: BOOK.index("  stepwise")].rsplit("\n", 1)[0] + "\nend\n"


@given(st.integers(0, len(BOOK) - 3))
def test_a_truncated_lab_book_is_refused(length):
    with pytest.raises(vt.UserError):
        Book.parse(BOOK[:length], Path())


@settings(max_examples=150)
@given(st.data())
def test_an_edited_lab_book_runs_or_gives_a_message(data):
    pieces = re.split(r'("[^"]*"|\w+)', QUICK_BOOK)
    place = data.draw(st.integers(0, len(pieces) - 1))
    pieces[place] = data.draw(
        st.sampled_from(
            ["", "null", "7", '"x"', "[]", "[[1]]", "{}", "\n", "load", "path", "__import__"]
        )
    )
    Path("edited.labbook").write_text("".join(pieces), encoding="utf-8")
    try:
        assert shown(vt.replay("edited.labbook"))
    except vt.UserError as error:
        assert str(error)


def test_the_lab_book_and_the_project_of_format_1_open_whole():
    replayed = flat(shown(vt.replay(FORMAT_1 / "stores.labbook")))
    assert "store (1.08e-18) + word (8.18e-09) [A]" in replayed
    opened = Session.from_project(FORMAT_1 / "every_model.vtproject")
    assert opened.state.fitted("model1").model.deviance == approx(793.002, abs=5e-4)
    assert len(opened.state.models) == 9
    for fitted in opened.state.models.values():
        assert fitted.model.text() and vt.details(fitted.model).text()
        assert fitted.model.predictions(fitted.source.data).notna().all().all()


def test_restoring_never_guesses_what_a_recoded_response_meant(session):
    assert session.state.dataset().variables.application == ("r-ful",)
    do(session, "restore", table="stores")
    assert session.state.dataset().variables is None


def test_settings_of_format_1_are_read():
    expected = {"decimals": 5, "centred": True, "threshold": None, "replicates": 199}
    assert stored_settings(FORMAT_1) == expected
