"""The summaries of simple tests, associations, change and MuPDAR say what the numbers do."""

import numpy as np
import pandas as pd
import pytest
import scipy

import varbrul_tree as vt
from tests.results.summaries import meaning, on_screen, warnings
from tests.support import DELETION, coin, example, factors

LACKING = "There is not enough evidence"


def counts(*cells):
    rows = [(a, b) for a, b, count in cells for _ in range(count)]
    return pd.DataFrame(rows, columns=["Style", "R"])


def test_chi_squared_names_the_cell_that_stands_out():
    data = counts(("A", "x", 30), ("A", "y", 10), ("B", "x", 20), ("B", "y", 60))
    found = vt.chi_squared(data, "R", "Style")
    # 40 tokens of A, times 50 of x, over 120
    assert "Style = A with R = x: 30 tokens, where chance would give 16.7" in meaning(found)
    assert "independent" in warnings(found)
    even = counts(("A", "x", 3), ("A", "y", 3), ("B", "x", 20), ("B", "y", 20))
    assert meaning(vt.chi_squared(even, "R", "Style")).startswith(LACKING)
    assert "2 of 4 cells expect under 5" in warnings(vt.chi_squared(even, "R", "Style"))


def test_the_verdict_is_by_speaker():
    data = example("interviews")
    assert "There is evidence" in meaning(vt.chi_squared(data, "deletion", "style"))
    assert not warnings(vt.chi_squared(data, "deletion", "style"))
    pair = data[data["speaker"].isin(data.groupby("sex", observed=True)["speaker"].first())]
    for test, column in ((vt.chi_squared, "deletion"), (vt.t_test, "duration")):
        found = test(pair, column, "sex", speaker="speaker")
        assert "nothing can be concluded" in meaning(found)


def test_a_t_test_gives_the_size_and_the_side():
    data = example("interviews")
    means = data.pivot_table("duration", "speaker", "style", observed=True)
    gap = (means["careful"] - means["casual"]).mean()
    p = scipy.stats.ttest_rel(means["careful"], means["casual"]).pvalue
    said = meaning(vt.t_test(data, "duration", "style", ["casual", "careful"]))
    assert f"for casual is {gap:.3f} below that for careful (p = {p:.3g}" in said
    assert meaning(vt.t_test(data, "duration", "sex")).startswith(LACKING)
    few = pd.DataFrame({"F1": [9.0, 10.0, 11.0]})
    assert "The mean of F1 is 6.000 above 4" in meaning(vt.t_test(few, "F1", mean=4))


def test_associations_start_with_the_closest_pair():
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.normal(size=(200, 12)), columns=list("ABCDEFGHIJKL"))
    data = data.assign(L=data["L"] - 2 * data["C"], Same="s")
    found = vt.associations(data, list(data))
    assert f"C and L ({data['C'].corr(data['L']):.3f})" in meaning(found)
    assert "1 pair here" in meaning(found)
    assert "A and Same" in warnings(found)


@pytest.mark.parametrize(
    ("slope", "bend", "words"),
    [
        (2, 0, ["y = yes rises with Year", f"{LACKING} that the curve is bent"]),
        (-2, 0, ["y = yes falls with Year"]),
        (0, 0, [f"{LACKING} of an overall rise or fall"]),
        (0, 3, ["The curve is really bent"]),
    ],
)
def test_a_change_has_a_direction_and_a_shape(slope, bend, words):
    rng = np.random.default_rng(2)
    author = rng.integers(30, size=1500)
    t = np.linspace(-1, 1, 30)[author]
    y = coin(rng, slope * t + bend * t**2 - 1)
    data = pd.DataFrame({"author": author, "Year": 1500 + 100 * t, "y": y})
    variables = vt.Variables("y", ["yes"], random=["author"])
    found = vt.change_over_time(data, variables, "Year", simulations=39)
    assert all(each in meaning(found) for each in words)
    assert "*" not in found.text()
    if slope:
        rate = float(meaning(found).split("(")[1].split()[0])
        assert rate == pytest.approx(slope, abs=0.3)


def test_classic_change_warns_of_its_interval():
    variables = vt.Variables("form", ["new"], ["clause"], random=["author"])
    letters = example("letters")
    found = vt.change_over_time(letters, variables, "year", simulations=19, inference="classic")
    assert "944 tokens" in on_screen(found)
    assert "ignores author" in warnings(found)


def learners(shift, reversal):
    rng = np.random.default_rng(4)
    data = factors(rng, 2000, Cause="PQ", Speaker="abcdefghijklmnopqrst")
    target = data["Speaker"] > "j"
    effect = np.where(data["Cause"] == "P", 1.5, -1.5) * np.where(target & reversal, -1, 1)
    data = data.assign(Group=np.where(target, "L", "N"), y=coin(rng, effect + shift * target))
    variables = vt.Variables("y", ["yes"], ["Cause"], random=["Speaker"])
    return data, vt.mupdar(data, variables, "Group", ["N"], ["L"], model="ctree")


def test_mupdar_says_how_the_target_departs():
    data, found = learners(-1.5, False)
    rates = (data["y"] == "yes").groupby([data["Group"], data["Cause"]]).mean()
    points = float(meaning(found).split("rate of yes is ")[1].split()[0])
    assert points == pytest.approx(100 * (rates["N"] - rates["L"]).mean(), abs=1)
    assert "points below the reference's" in meaning(found)
    assert "in the effect of Cause" in meaning(learners(0, True)[1])
    assert meaning(learners(0, False)[1]).count(LACKING) == 2


def test_mupdar_without_a_test_claims_no_departure():
    arguments = example("interviews"), DELETION, "sex", ["female"]
    classic = vt.mupdar(*arguments, ["male"], model="ctree", inference="classic")
    assert "not tested" in meaning(classic)
    assert "not departures" in warnings(classic)
    assert "weak yardstick" in warnings(vt.mupdar(*arguments, model="ctree"))
