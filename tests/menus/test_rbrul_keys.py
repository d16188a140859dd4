"""Key sequences from handouts written for Rbrul, with the numbers that it prints."""

import re

import pytest

from tests.support import ROOT, SHARED, needs_shared

STORES = ROOT / "varbrul_tree" / "data" / "examples" / "department_store.csv"
CROSSTAB = "4|4|2||1|1||2"
VARIABLES = "5|1|1||2|2|3|4||"
RATES = (
    "Klein's 0.115 0.080 0.097 Macy's 0.491 0.263 0.372 Saks 0.634 0.337 0.475 total 0.412 0.228 "
    "0.316"
)


def test_crosstab(program):
    run = program(CROSSTAB, STORES)
    assert RATES in run
    assert "counting r = 1" in run
    assert "Proportion of r = 1" in run


@pytest.mark.parametrize(
    "numbers",
    [
        "729 908.963 1 910.963 -0.775 0.316 0.316 Nagelkerke R2 0.000",
        "with store: deviance 826.233, df 3, p = 1.08e-18",
        "Saks 0.849 177 0.475 0.695 Macy's 0.428 336 0.372 0.599 Klein's -1.277 216 0.097 0.214",
        "-0.951 0.316 0.284 Nagelkerke R2 0.151",
        "with emphasis: deviance 907.011, df 2, p = 0.162",
        "emphatic 0.115 271 0.347 0.536 normal -0.115 458 0.297 0.479",
        "-0.747 0.316 0.315 Nagelkerke R2 0.004",
        "with word: deviance 880.183, df 2, p = 8.11e-08",
        "flooR 0.433 347 0.412 0.612 fouRth -0.433 382 0.228 0.398",
        "-0.788 0.316 0.308 Nagelkerke R2 0.054",
        "with word: deviance 793.002, df 4, p = 8.18e-09",
        "801.002 -0.970",
        "Nagelkerke R2 0.206",
        "with emphasis: deviance 789.624, df 5, p = 0.0661",
        "799.624 -0.936",
        "Nagelkerke R2 0.212",
        "store (1.08e-18) + word (8.18e-09) [A]",
        "store:word 2.135 2 0.344",
    ],
)
def test_step_up_then_test_interactions(program, numbers):
    assert numbers in program(f"{CROSSTAB}|{VARIABLES}|3|11", STORES)


def test_one_level(program):
    run = program("5|1|1||2|2||||2", STORES)
    assert "store (p = 1.08e-18)" in run
    assert "Saks 0.849 177 0.475 0.695" in run
    assert "729 826.233 3" in run


def test_the_two_scatterplots(program):
    plots = "7|1|1|2|3||4|||0.5|||1|5|9|8|||||0.5|0|1|10|six.csv"
    run = program(f"{VARIABLES}|3|{plots}", STORES)
    assert "5 model: r 6 model: store 7 model: emphasis 8 model: word 9 model: predictions" in run
    assert "word = flooR" in run
    with open("six.csv", encoding="utf-8-sig") as numbers:
        assert sum(",points," in line for line in numbers) == 6


@needs_shared
def test_gardners_analysis_from_the_menus_and_replayed(program):
    adjust = "2|1|Before|Vowel||4|After|H||Consonant|||14|Phoneme.Dep.Var|--|Phoneme||9"
    model = "5|1|1||Deletion|After Morph.Type Before Stress Phoneme|||Speaker||8|4|centred|9|2|9"
    run = program(f"{adjust}|{model}|11|6|gardner", SHARED / "data/field/deletion.txt")
    weights = {
        "Semi-Weak": 812,
        "Mono": 605,
        "Past": 131,
        "Consonant": 863,
        "Vowel": 340,
        "Pause": 236,
        "Unstressed": 690,
    }
    weights |= {
        "S": 675,
        "Nasal": 628,
        "Other Fricative": 529,
        "Liquid": 360,
        "Stop": 310,
        "d": 571,
    }
    for transcript in (run, program("", "replay", "gardner.labbook", "--allow-outside")):
        rows = [line.rsplit(None, 4) for line in transcript.text.splitlines()]
        shown = {row[0]: float(row[4]) for row in rows if len(row) == 5 and row[0] in weights}
        assert shown == pytest.approx(
            {level: weight / 1000 for level, weight in weights.items()}, abs=0.0011
        )
        # His figures are default lme4's, which stops a little short of the optimum.
        sd = re.search(r"Speaker +intercept +66 +(\S+)", transcript.text)[1]
        assert float(sd) == pytest.approx(0.892, abs=0.002)
        assert "1189" in transcript and "1113.83" in transcript and "-0.277" in transcript


def test_the_keys_of_the_first_lab_of_0_1(program):
    """With the upgrade step for piped keys in front."""
    keys = (
        "7|14|classic|9|1|2|1|4|word|store||1|r||2|5|1|r||2|2-4|||3|19||9|1|2|2|5|1|deletion||"
        "deleted|sex||||2|1|deletion||deleted|2-6|||speaker word||2|12|2|||||||9|13||9|1|2|3|5|14|"
        "form||new|year|clause|||||9|11|5|The curve is straight.|1|lab1.html"
    )
    run = program(keys)
    assert "Best step-up model: store (1.08e-18) + word (8.18e-09) [A]" in run
    assert "Saved the report in" in run
