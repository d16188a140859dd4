"""Wander through the menus over awkward tables, with wrong answers among the right ones."""

import os
import random
import re
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support import coin, factors
from varbrul_tree.menus.console.keyboard import Keyboard
from varbrul_tree.menus.console.questions import Questions
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.main import MAIN, run_menus
from varbrul_tree.menus.navigator import Navigator

WALKS = int(os.environ.get("VARBRUL_TREE_WALKS", 16))
ANSWERS_PER_WALK = 900
WRONG = [
    "?",
    "zebra",
    "-1",
    "777",
    "1e999",
    "0.5",
    "0",
    "=",
    "all",
    "none",
    "? p",
    "2-1",
    '"',
    "1 1",
    "ʔ",
    "a == {",
    "x <= 1",
    "a == {p}",
    "/",
]


def awkward(seed):
    rng = np.random.default_rng(seed)
    n = [10, 60, 150][seed % 3]
    data = factors(rng, n, a="pqr", two="uv", slash="km/", speaker="ABCDEFGH").assign(
        x=rng.normal(size=n).round(2)
    )
    data.insert(0, "y", coin(rng, 3 * (data["a"] == "p") + data["x"] - 1 - seed % 2))
    odd = {
        "one": "same",
        "empty": None,
        "copy": data["y"],
        "id": [f"t{i}" for i in range(n)],
        "huge": rng.normal(size=n) * 1e14,
        "constant": 2.5,
        "year": 1950 + 5 * pd.factorize(data["speaker"])[0] + 0.5,
        "gaps": data["a"].where(rng.random(n) < 0.6),
        "tiny": rng.integers(12, size=n) * 1e-9,
        "sex": data["speaker"] < "E",
        "rating": rng.integers(1, 5, size=n),
    }
    return data.assign(**{name: odd[name] for name in rng.choice(list(odd), 5, replace=False)})


class Walker(Keyboard):
    """It sees which choices each question and menu offers, and mostly takes one."""

    def __init__(self, seed):
        self.random, self.left, self.slowest = random.Random(seed), ANSWERS_PER_WALK, 0
        self.menu, self.question, self.asked = None, None, time.perf_counter()

    def read(self, prompt):
        if prompt.menu:
            self.question = None
        self.slowest = max(self.slowest, time.perf_counter() - self.asked)
        self.left -= 1
        if self.left < 0:
            raise SystemExit
        try:
            return self.answer(prompt.paths)
        finally:
            self.asked = time.perf_counter()

    def one_line(self, entries):
        pick = self.random.choice
        column = pick(["a", "two", "slash", "speaker", "x", "y", "1", "7"])
        other = pick(["a", "two", "x", "speaker", "Enter", "=", "all", "none"])
        start = pick(
            [pick(entries).names[0], "4", "3", "exclude", "note", "?", "guide", "rename column"]
        )
        changes = [
            f"-{column}",
            f"+{column}",
            f"+{column}:{other}",
            f"+{column}|speaker",
            f"+({column})",
            f"~{column}",
            f"+{column}||speaker",
            f"+a:two:{column}",
        ]
        return pick(
            [
                f"{start} {column} {other}",
                f"{start}, {column}, {other}",
                pick(changes),
                str(pick(range(92, 97))),
            ]
        )

    def answer(self, paths):
        pick, luck = self.random.choice, self.random.random()
        if luck < 0.005:
            raise KeyboardInterrupt
        if paths:
            return pick(["", "", "1", "2", "out", "absent.csv"])
        if luck < 0.05:
            return pick(WRONG)
        if self.question is None:
            menu, entries = self.menu
            if luck > 0.9:
                return self.one_line(entries)
            if menu is MAIN:
                return pick(
                    [
                        "1",
                        "2",
                        "2",
                        "3",
                        "3",
                        "4",
                        "5",
                        "5",
                        "5",
                        "5",
                        "5",
                        "5",
                        "5",
                        "6",
                        "7",
                        "8",
                        "10",
                        "10",
                        "11",
                        "12",
                        "14",
                        "16",
                        "97",
                        "98",
                    ]
                )
            keys = [entry.key for entry in entries] + [12] * 5 * (menu.title == "MODELING")
            return "9" if luck < 0.2 else str(pick(keys))
        question, choices, enter = self.question
        if re.search(
            "How many (trees|studies|shuffles|simulations|replicates|draws|rounds)", question
        ):
            return "2" if re.search("draws|rounds", question) else "24"
        if enter and luck < (0.35 if choices else 0.8):
            return ""
        if choices:
            return "1" if "is the response" in question and luck < 0.6 else str(pick(list(choices)))
        if "condition" in question.lower():
            return pick(["a = p and not x > 0", "two = u or gaps is missing", "a = ", "(a = p"])
        return pick(["1", "2", "3", "0.5", "10", "new", "p"])


@pytest.mark.parametrize("seed", range(WALKS))
def test_a_random_walk_meets_nothing_raw(seed, monkeypatch, capsys):
    walker, ask, line = Walker(seed), Questions.ask, Navigator._line

    def asking(self, question, help, parse, **options):
        walker.question = question, options.get("choices"), options.get("enter")
        return ask(self, question, help, parse, **options)

    def showing(self):
        walker.menu = self.menu, self.menu.at(self.desk)
        return line(self)

    monkeypatch.setattr(Questions, "ask", asking)
    monkeypatch.setattr(Navigator, "_line", showing)
    monkeypatch.setattr("varbrul_tree.menus.last_result.shutil.which", lambda name: None)
    awkward(seed).to_csv("tokens.csv", index=False)
    awkward(seed + 1).to_csv("other.csv", index=False)
    with warnings.catch_warnings(), pytest.raises(SystemExit):
        warnings.simplefilter("error")
        while True:
            try:
                run_menus(Desk(walker, Path("state")), "tokens.csv")
            except SystemExit:
                if walker.left < 0:
                    raise
    out = capsys.readouterr().out
    assert not [path.read_text() for path in Path("state").glob("*.error.txt")]
    assert not re.findall(r".*\b(?:nan|inf)\b.*", out)
    assert walker.slowest < 120
