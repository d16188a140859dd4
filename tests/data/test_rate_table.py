"""Rates beside their tokens. The expected values are Labov's counts, or from pandas."""

from pathlib import Path

import pandas as pd
import pytest

import varbrul_tree as vt
from tests.support import ROOT, SHARED, example, flat, needs_shared

R = vt.Variables("r", ["1"])
STORES = ROOT / "varbrul_tree" / "data" / "examples" / "department_store.csv"


def stores(*by, **options):
    return flat(vt.rate_table(example("department_store"), by, R, **options))


def test_a_rate_stands_beside_its_tokens():
    assert "Saks 63 (82) 34 (95) 47 (177) total 41 (347) 23 (382) 32 (729)" in stores(
        "word", "store"
    )


def test_small_cells_are_marked_and_only_knockouts_are_0_or_100():
    data = pd.DataFrame({"r": ["1"] + ["0"] * 309, "a": ["p"] * 300 + ["q"] * 10, "b": "x"})
    text = flat(vt.rate_table(data, ["a", "b"], R))
    assert "x <1 (300) 0 !(10) <1 (310)" in text
    assert "! under 30 tokens" in text


def test_rbruls_table_has_its_counts_under_it():
    text = flat(vt.crosstab(example("department_store"), "word", "store", variables=R))
    assert text.index("Saks 0.634 0.337 0.475") < text.index("Saks 82 95 177")


def test_a_lone_variable_runs_down_the_rows():
    assert "Klein's 10 216 Macy's 37 336 Saks 47 177 total 32 729" in stores("store")
    assert "Saks 47 177 Macy's 37 336 Klein's 10 216 total" in stores("store", sort=True)


def test_the_response_on_an_axis_gives_row_percentages():
    assert stores("r", "store") == stores("store", "r")
    assert "store % 0 % 1 tokens" in stores("r", "store")
    assert "Saks 53 47 177" in stores("r", "store")
    assert "68 32 729" in stores("r")


def test_narrowing_and_pages():
    assert "where word = flooR" in stores("store", where={"word": ["flooR"]})
    assert "Saks 63 82 total 41 347" in stores("store", where={"word": ["flooR"]})
    assert stores("word", "store", "emphasis").count("where emphasis =") == 2


def test_a_long_list_has_every_token_and_pandas_figures():
    data = example("interviews")
    by = ["following", "morphology", "style", "sex"]
    found = vt.rate_table(data, by, vt.Variables("duration")).to_frame()[:-1]
    expected = data.groupby(by, observed=True)["duration"].agg(["mean", "std", "median", "size"])
    assert found[["mean", "SD", "median", "tokens"]].to_numpy() == pytest.approx(
        expected.to_numpy(), nan_ok=True
    )


def test_no_token_is_lost_in_silence():
    data = pd.DataFrame({"r": ["1", "0", None, "1"], "a": ["p", "p", "p", None]})
    table = vt.rate_table(data, ["a"], R)
    assert "(missing) 100 !1" in flat(table)
    assert table.summary().warnings == ["Left out: 1 token with no r."]


def test_the_sentence_names_the_ends():
    table = vt.rate_table(example("department_store"), ["word", "store"], R)
    assert (
        table.summary().meaning[0]
        == "The rate runs from 8% for fouRth with Klein's to 63% for flooR with Saks."
    )


def test_one_key_rearranges_it_and_the_data_stay(typing):
    run = typing(
        "3, r, Enter, 2, none, none, none",
        "4 word store",
        "93",
        "94",
        "95 store Saks",
        "95, Enter",
        file=STORES,
    )
    assert "flooR 12 (104) 49 (161) 63 (82) 41 (347)" in run
    assert "where store = Saks word Saks total" in run
    assert run.text.count("(729)") == 4
    assert "Saks 0.634" in (
        run := typing(
            "4|word|store||1|r||2".replace("|", ", ").replace(", ,", ", Enter,"), "93", file=STORES
        )
    )
    assert "flooR 12 (104)" in run


def test_variables_after_commas_ask_nothing_more(typing):
    assert "Saks 82 95 177" in typing("4, word, store", file=STORES)


def test_sd_and_median(typing):
    run = typing("example interviews", "3, duration, Enter, none, none, none", "4 sex style", "92")
    assert "sex style mean SD median tokens" in run


def test_from_the_shell(program):
    assert "Saks 63 (82) 34 (95) 47 (177)" in program(
        "", "crosstab", STORES, "word", "st", "--response", "r=1"
    )
    assert "There is no column shop" in program("", "crosstab", STORES, "shop", status=1)
    assert "r has no level 2" in program(
        "", "crosstab", STORES, "word", "--response", "r=2", status=1
    )
    assert not list(Path().iterdir())


def test_the_comparison_from_the_shell(program):
    file = STORES.with_name("interviews.csv")
    run = program(
        "",
        "compare",
        file,
        "--response",
        "deletion=deleted",
        "--predictors",
        "following",
        "style",
        "--speaker",
        "speaker",
    )
    variables = vt.Variables("deletion", ["deleted"], ["following", "style"], random=["speaker"])
    assert str(vt.compare(example("interviews"), variables).summary()) in run
    assert "10 folds of 40 speakers" in run


@needs_shared
def test_gardners_deletion_takes_one_line(typing, program):
    file = SHARED / "data/field/deletion.txt"
    row = "Mono 79 (447) 40 (118) 18 (4127) 21 (544) 24 (5236)"
    assert row in typing("3, 1, Enter, Deletion, none, none, none", "4 After Morph", file=file)
    assert row in program(
        "", "crosstab", file, "After", "Morph.Type", "--response", "Dep.Var=Deletion"
    )
