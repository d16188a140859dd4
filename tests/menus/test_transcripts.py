"""Each menu entry, run from the keys."""

import re
from pathlib import Path

import pytest

import varbrul_tree as vt
from tests.support import example

INTERVIEWS = "1|2|2"
BINARY = f"{INTERVIEWS}|5|1|deletion||deleted|2-6|||speaker|"
VARIANTS = f"{INTERVIEWS}|5|1|variant|3|2-6|||speaker|"
NUMERIC = f"{INTERVIEWS}|5|1|duration||2-5|||speaker|"
LINKED = f"{NUMERIC}|9|{BINARY}"
DEFAULTS = "|" * 12


@pytest.mark.parametrize(
    ("start", "keys", "said"),
    [
        (BINARY, "1||", "Conditional inference tree for deletion = deleted"),
        (
            BINARY,
            "2|29||||following|pause||birth_year <= 1950||1|sex||||||||",
            "forbidden: following == {pause}; birth_year <= 1950",
        ),
        (VARIANTS, "3|9", "Growing 27 trees."),
        (NUMERIC, "4|9", "Growing 36 trees."),
        (
            BINARY,
            "5|20||2|1",
            "Conditional permutation importance: loss in out-of-bag accuracy (seed 1)",
        ),
        (BINARY, "6", "Tree on all tokens for deletion = deleted"),
        (VARIANTS, "7", "predicted glottal"),
        (NUMERIC, "8", "mean absolute error"),
        (BINARY, "10|9", "Predictor ranking"),
        (BINARY, "11|24", "Growing 213 trees."),
        (BINARY, "12|sex|2|9", "best on its subsample"),
        (BINARY, "13|style|3", "A tree for each part by style"),
        (BINARY, "14|||sex|female||15|3||3", "Growing 36 trees."),
        (BINARY, "14|1|||30|9|||1|4|2", "Long runs of errors start in"),
        (f"{INTERVIEWS}|5|1|sex||male|birth_year||||", "14|1||3||10|9", "Classifying each speaker"),
        (NUMERIC, "15||||30|2|2", "Levels of speaker behind the best tree"),
        (BINARY, "16|style|||9", "DBRT"),
        (BINARY, "17|style|", "Hamming accuracy"),
        (BINARY, "18|style||9", "stage 2"),
        (NUMERIC, "19|birth_year|3", "Growing 48 trees."),
        (BINARY, "20|style||2||9", "joint"),
        (NUMERIC, "21|birth_year|||30||3", "Winning number of speakers"),
        (LINKED, "22|1|||||||5", "Mix2SPrInDT"),
        (LINKED, "23|1|||||||||2|5", "Speakers in every table, for the joint stage: 40."),
        (BINARY, "1|||24|sex birth_year|", "birth_year in each leaf"),
        (BINARY, "25|sex|female||ctree||", "deviations of the target, sex = male"),
    ],
)
def test_every_tree_method(program, start, keys, said):
    run = program(f"{start}|12|{keys}{DEFAULTS}97")
    assert said in run
    assert not re.search(r"\bnan\b", run.text)
    assert max(len(line) for line in run.text.splitlines()) <= 80


def test_a_method_that_does_not_suit_the_response_says_why(program):
    run = program(f"{NUMERIC}|12|2", status=1)
    assert "- best undersampled tree (PrInDT) [needs two classes]" in run
    assert "Growing" not in run


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("4", "[D]"),
        ("8|1|yes|6|2|9|5", "trying without sex ..."),
        ("8|5|listed|10|treatment|8|1|3|hidden|9|2", "speaker (random)"),
        ("8|7|2|19|11|5|9|1|1||1|sex|||speaker||2", "with 19 replicates"),
        ("2|11|following:style|", "interaction F df error df p"),
        (
            "16|1|following|style|3|speaker|style||4|speaker|sex|9|2|97",
            "speaker within sex style = careful",
        ),
        ("2|9|2|4|following|pause vowel||other|||9|5|2|10||", "larger against smaller"),
        ("2|9|2|1|sex|male||9", "[the data have changed since it was fitted]"),
        ("15|sex|19|", "Total N 1540 1460"),
        ("17", "Variance inflation"),
        ("14|birth_year|following||||99|98|", "Conclusion:"),
        ("1|1||1|following style|||||3|13|", "step-up"),
        ("2|6|4|2|", "Added predicted_deletion and p_deleted"),
        ("2|7|2|style|sex|3|birth_year|||4|3|5|birth_year|style|6|7|8|out.svg", "Saved the figure"),
        (
            "9|10|2|word|3||4|5||6|sex|style|7|duration|sex|8|10|speaker|sim01|||word|",
            "Welch's t-test",
        ),
    ],
)
def test_modeling_describing_and_plotting(program, keys, said):
    assert said in program(f"{BINARY}|{keys}")


def test_adjusting(program):
    Path("speakers.csv").write_text("speaker,town\nsim01,York\nsim02,Leeds\n")
    vt.save_data(example("interviews")[:5], "more.xlsx")
    keys = [
        "2|birth_year|1|1950|",
        "5|word|10||",
        "6|style|casual|",
        "7|morphology|past|",
        "21|morphology|",
        "8|following|pause|",
        "10|style|ordered",
        "11|sex|gender",
        "12|variant|",
        "13|style|gender|",
        "15|speaker|",
        "16|birth_year|1|10|decade",
        "17|duration|log|",
        "18||2020|-|birth_year|age",
        "19|speaker|speakers.csv|",
        "20||more.xlsx|",
    ]
    run = program(f"{INTERVIEWS}|2|{'|'.join(keys)}|9|10|11|speaker||9|12|8|12|9|12")
    assert run.text.count("Tokens before:") == len(keys) + 1
    assert "Undone: append" in run and "Undone: restore" in run and "Undone: reset" in run


def test_binning_at_a_trees_cut_points(program):
    assert "Binned birth_year as birth_year_bin: up to" in program(
        f"{BINARY}|12|1|||9|9|2|16|birth_year|3|"
    )


def test_the_demo(program):
    run = program("", "demo")
    for said in (
        "63 (82)",
        "Mixed logistic regression",
        "PrInDT for",
        "clear winner:",
        "simulated",
    ):
        assert said in run


def test_other_contexts_for_a_change_leave_speakers_nested(program):
    data = example("interviews")
    data.assign(speaker=data["speaker"].cat.codes // 2).to_csv("tokens.csv", index=False)
    nested = "5|1|deletion||deleted|style|||speaker||16|4|speaker|sex|9"
    assert "Units: 40 levels of speaker" in program(
        f"{nested}|14|birth_year|following||speaker||19", "tokens.csv"
    )


def test_case_is_ignored_from_the_menu(program):
    Path("words.csv").write_text("word,y\nmar,a\nMar,b\nmar,a\n")
    assert "Recoded word: Mar to mar." in program("2|22|word||0", "words.csv")
