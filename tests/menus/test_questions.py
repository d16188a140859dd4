import os
from pathlib import Path

import pytest
from prompt_toolkit.document import Document

from varbrul_tree.base.errors import UserError
from varbrul_tree.menus.console.choices import pick_one, pick_several
from varbrul_tree.menus.console.paths import typed_path
from varbrul_tree.menus.console.terminal import NameCompleter

CHOICES = {1: "2", 2: "S", 3: "s", 5: "Macy's", 6: "Other Fricative", 7: "stop"}
STORES = "1|2|1"


@pytest.mark.parametrize(
    ("line", "number"), [("2", 2), ('"2"', 1), ("s", 3), ("st", 7), ("mac", 5), ("Other F", 6)]
)
def test_one_answer(line, number):
    assert pick_one(line, CHOICES) == number


@pytest.mark.parametrize(
    ("line", "numbers"),
    [
        ("2 3", [2, 3]),
        ("2-5", [2, 3, 5]),
        ('Macy\'s, "Other Fricative" 1', [5, 6, 1]),
        ("Other Fricative", [6]),
    ],
)
def test_several_answers(line, numbers):
    assert pick_several(line, CHOICES) == numbers


@pytest.mark.parametrize("line", ["4", "zebra", "9" * 5000, '""'])
def test_a_wrong_answer_is_explained(line):
    with pytest.raises(UserError):
        pick_one(line, CHOICES)


def test_completion_quotes_what_needs_it():
    assert [
        c.text for c in NameCompleter([*CHOICES.values()]).get_completions(Document("2 ot"), None)
    ] == ['"Other Fricative"']


@pytest.mark.parametrize(
    "line", ["'my file.csv'", '"my file.csv"', "my file.csv", "& 'my file.csv'"]
)
def test_dragged_paths(line):
    assert typed_path(line) == "my file.csv"


@pytest.mark.skipif(os.name == "nt", reason="on Windows a backslash parts folders")
def test_a_dragged_path_with_an_escaped_space():
    assert typed_path(r"my\ file.csv") == "my file.csv"


def test_a_question_mark_explains_and_asks_again(program):
    run = program(f"{STORES}|?|4|?|store|||")
    assert "4 crosstabs: Counts, rates or means" in run
    assert run.text.count("Which variable goes in the columns?") == 2
    assert "total 216 336 177 729" in run


def test_a_column_keeps_its_number(program):
    assert "Which goes in the rows? (Enter: none) 1 r 3 emphasis 4 word" in program(
        f"{STORES}|4|2|||"
    )


def test_piped_input_ends_cleanly_only_at_a_menu(program):
    assert "MAIN MENU" in program(STORES)
    assert "ended in the middle of a question" in program(f"{STORES}|4|2", status=1)
    wrong = program(f"{STORES}|4|17|2|||", status=1)
    assert "17 is not among the choices" in wrong
    assert "Tokens, by" not in wrong


def test_bad_files_and_responses_get_one_sentence(program):
    assert "There is no file absent.csv." in program("", "absent.csv", status=1)
    Path("one.csv").write_text("y,x\na,p\na,q\n")
    assert "Every token has y = a, so it cannot be the response." in program(
        "3|1|", "one.csv", status=1
    )


def test_stray_words_are_offered_as_missing_and_files_are_picked_by_number(program):
    Path("f1.csv").write_text(
        "f1,v\n" + "".join(f"{i}.5,{'ab'[i % 2]}\n" for i in range(20)) + "#N/A,a\n"
    )
    assert "f1 continuous 0.5 to 19.5 1" in program("1|1|1||10|1")


def test_nothing_is_replaced_without_a_yes(program):
    Path("old.csv").write_text("old")
    assert "Nothing was changed" in program(f"{STORES}|1|4|old.csv|")
    assert Path("old.csv").read_text() == "old"
    program(f"{STORES}|1|4|old.csv|yes")
    assert len(Path("old.csv").read_text("utf-8").splitlines()) == 730


def test_an_unforeseen_error_keeps_the_work_and_writes_the_details(monkeypatch, capsys):
    from tests.menus.screens import Scripted
    from varbrul_tree.menus.desk import Desk
    from varbrul_tree.menus.main import run_menus

    monkeypatch.setattr("varbrul_tree.data.describe.rates.with_missing", lambda values: 1 / 0)
    with pytest.raises(SystemExit):
        run_menus(Desk(Scripted(f"{STORES}|4|2||||10|1|0".split("|")), Path("state")), None)
    before, after = capsys.readouterr().out.split("Something went wrong")
    assert "729 tokens" in after and "Traceback" not in before + after
    assert "ZeroDivisionError" in next(Path("state").glob("*.error.txt")).read_text()
