"""Slips that the coding check must find, and sound codes that it must leave alone."""

import pandas as pd
import pytest

import varbrul_tree as vt
from tests.support import example, flat
from varbrul_tree.data.describe.coding import SINGLE, TWO_VALUES, UNKNOWN
from varbrul_tree.render import Window


def found(data, kind):
    return [(name, text) for each, name, text in vt.coding_check(data).findings if each == kind]


def speakers(values):
    """Ten tokens of each."""
    rows = [(f"s{i}", value) for i, value in enumerate(values) for _ in range(10)]
    return pd.DataFrame(rows, columns=["speaker", "x"])


@pytest.mark.parametrize("sexes", ["fm", "ffm", "ffmm", "fmmmm", "fffffm", "ffmmmmmmmmmm"])
def test_a_lone_wrong_value_is_found_among_few_speakers(sexes):
    data = speakers(sexes)
    assert found(data, TWO_VALUES) == []
    data.loc[3, "x"] = "m"
    assert found(data, TWO_VALUES) == [("x", "s0 has f, but m in row 3")]


@pytest.mark.parametrize("usual", ["aaaa", "aaaaaaaaaaab"])
def test_a_rare_variant_is_no_slip(usual):
    data = speakers(usual)
    data.loc[[3, 4], "x"] = "b"
    assert found(data, TWO_VALUES) == []


def test_grammatical_person_is_no_speaker():
    data = speakers("fmm").rename(columns={"speaker": "person"})
    data.loc[3, "x"] = "m"
    assert found(data, TWO_VALUES) == []


@pytest.mark.parametrize("code", ["?", "??", "-", "n/a", "."])
def test_a_repeated_mark_for_no_value_is_found(code):
    data = pd.DataFrame({"x": ["a", code, "b", code, "a", "b"]})
    assert found(data, UNKNOWN) == [("x", f"{code} (rows 1 and 3)")]


def test_a_minus_beside_a_plus_is_a_code_and_nothing_is_said_twice():
    data = pd.DataFrame({"voice": [*"+-+-?"]})
    assert vt.coding_check(data).findings == ((UNKNOWN, "voice", "? (row 4)"),)


def test_a_level_with_one_token_is_named_even_in_brief():
    data = pd.DataFrame({"speaker": ["ann", "ann", "anm"]})
    assert f"{SINGLE}: speaker: anm (row 2)." in vt.coding_check(data).in_brief().notes


def test_many_findings_of_one_kind_leave_room_for_the_others():
    words = [spelt(f"word{i}") for i in range(30) for spelt in (str.upper, str.lower)] * 2
    check = vt.coding_check(pd.DataFrame({"word": words, "town": "York"}))
    shown = flat(" ".join(line.text for line in check.summary().lines(3, Window(80, 19))))
    assert "and more in word. Constant columns: town: always York." in shown


@pytest.mark.parametrize("name", ["department_store", "interviews", "letters", "vowels"])
def test_the_examples_raise_no_alarm(name):
    assert found(example(name), TWO_VALUES) == found(example(name), UNKNOWN) == []
