"""The first lab is sat as a student would sit it, with the teachers' answers to its exercises.

In a `screen` box, a line after a prompt is typed and any other must be printed, with `...` for
what is left out. In a table headed "The program asks", each row is a prompt or a question that
must come, and what is typed at it.
"""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.menus.screens import Scripted
from tests.support import ROOT, flat

LAB = (ROOT / "docs" / "first-lab.md").read_text("utf-8")
TEACHERS = (ROOT / "docs" / "teachers.md").read_text("utf-8")
ANSWERS = dict(re.findall(r"^### Exercise (\d)\n(.*?)(?=^#|\Z)", TEACHERS, re.M | re.S))
EXERCISE = re.compile(r"^\*\*Exercise (\d)\.\*\*(.*?)(?=\n\n|\Z)", re.M | re.S)
PIECE = re.compile(
    r"^```screen\n(?P<box>(?s:.*?))^```"
    r"|^\| The program asks .*\n.*\n(?P<table>(?:\|.*\n)+)"
    r"|^Start at `(?P<menu>[a-z ]+>)`",
    re.M,
)
TYPED = re.compile(r"([a-z ]*>)(?: (.*))?")
NEXT = "<waiting for a line>"


@dataclass
class Turn:
    """What the screen shows, the prompt that follows, and the line that is typed at it."""

    shown: list[str] = field(default_factory=list)
    prompts: set[str] = field(default_factory=set)
    typed: str | None = None


def turns(page):
    found = [Turn()]

    def enter(prompt, line):
        found[-1].prompts.add(prompt)
        found[-1].typed = line
        found.append(Turn())

    for piece in PIECE.finditer(page):
        if piece["menu"]:
            found[-1].prompts.add(piece["menu"])
        for line in (piece["box"] or "").splitlines():
            if typed := TYPED.fullmatch(line):
                enter(typed[1], typed[2] or "")
            else:
                found[-1].shown += line.split("...")
        for row in (piece["table"] or "").splitlines():
            asked, answers = (cell.strip() for cell in row.split("|")[1:3])
            is_menu = asked.startswith("`")
            found[-1].shown += [] if is_menu else [asked]
            for number, answer in enumerate(answers.split(", then ")):
                line = "" if answer == "Enter" else answer.strip("`")
                at_question = "more>" if number else ">"
                enter(asked.strip("`") if is_menu else at_question, line)
    return found


def keys(page):
    return [turn.typed for turn in turns(page)[:-1]]


def with_answers(page):
    return EXERCISE.sub(lambda exercise: "\n" + ANSWERS[exercise[1]], page)


@pytest.fixture
def sit(typing, monkeypatch):
    """Type a page's lines in one sitting, and check every screen against it."""
    read = Scripted.read

    def marked(keyboard, prompt):
        print(f"{NEXT}{prompt}{NEXT}")
        return read(keyboard, prompt)

    monkeypatch.setattr(Scripted, "read", marked)

    def run(page):
        pieces = typing(*keys(page)).text.split(NEXT)
        screens, prompts = pieces[:-1:2], pieces[1::2]
        for turn, screen, prompt in zip(turns(page), screens, prompts, strict=True):
            assert "Error:" not in screen, screen
            rest = flat(screen)
            for words in filter(None, map(flat, turn.shown)):
                assert words in rest, screen
                rest = rest.partition(words)[2]
            assert turn.prompts <= {prompt.strip()}, screen
        return screens

    return run


def test_the_lab_and_its_exercises_are_sat_and_handed_in(sit, program):
    sit(with_answers(LAB))
    assert "No evidence of a bend." in Path("lab1.html").read_text("utf-8")
    Path("hand-ins").mkdir()
    shutil.move("ann.labbook", "hand-ins")
    Path("hand-ins/cut.labbook").write_bytes(Path("hand-ins/ann.labbook").read_bytes()[:300])
    run = program("", "replay", "hand-ins", status=1)
    assert "ann.labbook: replays" in run and "cut.labbook: does not replay" in run


def test_every_part_names_its_menu_and_has_an_exercise_whose_answer_types_what_it_says():
    parts = re.split(r"^## .*\n\n", LAB, flags=re.M)[1:]
    assert len(parts) == len(ANSWERS) == 7
    for number, part in enumerate(parts, 1):
        assert part.startswith("Start at `")
        ((label, exercise),) = EXERCISE.findall(part)
        assert label == str(number)
        answer = turns(ANSWERS[label])[:-1]
        typed = " ".join(f"{' '.join(turn.prompts)} {turn.typed}" for turn in answer)
        for words in re.findall(r"`(.*?)`", flat(exercise)):
            assert re.search(rf"(?<!\w){re.escape(words)}(?!\w)", typed), words


def test_what_part_two_says_of_other_keys(typing):
    start = keys(LAB.partition("**Exercise 2.")[0])
    merger = ["3" if key == "2" else key for key in keys(ANSWERS["2"])]
    run = typing(*start, "96", "19, Enter", "? weight", *merger)
    assert "Step 3, trying with emphasis" in run
    assert "Factors contributing to r = 1" in run
    assert "factor weight" in run
    assert "add emphasis" in run and "The models are not nested" in run


def test_the_seeds_that_give_a_star(typing):
    lines = ["1, 2, 2", "5, 1, deletion, Enter, deleted, sex, Enter, Enter, 0"]
    first, last = map(int, re.search(r"seeds from (\d+) to (\d+)", ANSWERS["3"]).groups())
    seeds = range(first, last + 1)
    for seed in seeds:
        lines += [
            key.replace("seed 14", f"seed {seed}").replace("mine", f"mine{seed}")
            for key in keys(ANSWERS["3"])
        ]
    rows = re.findall(r"^mine\d+ +(?:heads|tails) .*", typing(*lines).text, re.M)
    for grouping, fits in ("none", rows[::2]), ("speaker and word", rows[1::2]):
        stars = [str(seed) for seed, row in zip(seeds, fits, strict=True) if "*" in row]
        assert f"| {grouping} | {len(stars)} | {', '.join(stars)} |" in ANSWERS["3"]


def test_the_annotated_results_are_what_the_screen_shows(sit):
    sit((ROOT / "docs" / "reading-results.md").read_text("utf-8").replace("```text", "```screen"))
