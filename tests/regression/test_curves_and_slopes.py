"""Curves, three-way interactions, and what is said of random effects."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.regression.answers import BOTH, R, interviews
from tests.support import SHARED, coin, flat, needs_shared
from varbrul_tree.regression.spline import Spline

CURVE = vt.Variables(
    "deletion", ["deleted"], ["following", "birth_year"], random=["speaker"], curves=["birth_year"]
)
BY_SEX = ["sex", "birth_year"]
DURATION = vt.Variables("duration", [], ["style"], random=BOTH)


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("curve", CURVE),
        (
            "curve_by_sex",
            vt.Variables("duration", [], BY_SEX, interactions=[BY_SEX], curves={"birth_year": 4}),
        ),
    ],
)
def test_a_curve_is_rs_natural_spline(name, variables):
    model = vt.one_level(interviews(), variables, inference="classic")
    assert model.deviance == approx(R[name]["deviance"], abs=1e-3)
    assert model.coef.tolist() == approx(R[name]["beta"], abs=2e-3)
    assert np.sqrt(np.diag(model.vcov)) == approx(R[name]["se"], rel=5e-3)
    assert "birth_year: curve against line" in model.table("Curves").index
    assert vt.plot(model).series[0].interval


def test_the_knots_the_test_against_a_line_and_a_three_way_interaction():
    model = vt.one_level(interviews(), replace(CURVE.without(["following"]), random=[]))
    assert "with knots at 1968 and 1986" in " ".join(model.methods())
    assert model.table("Curves")[["chi-squared", "df"]].iloc[0].tolist() == approx([R["bend"], 2])
    three = ["following", "style", "sex"]
    variables = vt.Variables(
        "deletion", ["deleted"], three, random=["speaker"], interactions=[three]
    )
    model = vt.one_level(interviews(), variables)
    assert model.deviance == approx(2396.101, abs=1e-3)
    assert model.table("Dropping")["df"].to_dict() == {"following:style:sex": 2}


@given(
    st.lists(st.sampled_from([1, 1, 1, 1, 1, 2, 3, 5, 8, 9, 9, 9]), min_size=6), st.integers(2, 5)
)
def test_knots_never_coincide_and_the_curve_goes_on_straight(values, df):
    values = np.array(values, float)
    if len(set(values)) <= df:
        with pytest.raises(vt.UserError, match=r"too few for a curve.*Treat it as codes"):
            Spline.of("x", values, df)
        return
    curve = Spline.of("x", values, df)
    assert (np.diff(curve.knots) > 0).all()
    assert np.linalg.matrix_rank(np.c_[np.ones(len(values)), curve.columns(values)]) == df + 1
    assert np.diff(curve.columns(np.array([9.0, 11, 13])), 2, 0) == approx(0, abs=1e-9)


def u_shaped():
    rng = np.random.default_rng(1)
    half = rng.uniform(0, 2, 750)
    y = coin(rng, 1.5 * half**2 - 2)
    return pd.DataFrame(
        {
            "x": np.r_[half, -half],
            "y": np.r_[y, y],
            "speaker": rng.integers(25, size=1500).astype(str),
        }
    )


@pytest.mark.parametrize("run", [vt.one_level, vt.stepwise])
def test_an_effect_that_a_line_hides_is_never_called_absent(run):
    model = run(u_shaped(), vt.Variables("y", ["yes"], ["x"], random=["speaker"]))
    said = flat(model.summary())
    assert "The effect of x is not straight" in said and "not enough evidence" not in said
    assert model.table("Curves").loc["x: the whole curve", "p"] < 1e-6
    assert "[" not in vt.journal_table(model).text()


def test_the_comparison_is_fair_to_regression_when_an_effect_bends():
    variables = vt.Variables("y", ["yes"], ["x"], random=["speaker"])
    scores = vt.compare(u_shaped(), variables, repetitions=9, folds=3).to_frame()["held_out"]
    assert scores["glm (curves)"] > scores["glm"] + 0.2
    assert scores["glm (curves)"] > scores["prindt"] - 0.02


def test_a_slope_on_an_interaction_and_the_test_of_a_slope():
    both = ["style", "following"]
    variables = vt.Variables(
        "duration", [], both, None, ["speaker"], {"speaker": ["style:following"]}, [both]
    )
    assert vt.regress(interviews(), variables).deviance == approx(
        R["slope_on_interaction"]["deviance"], abs=5e-3
    )
    tests = vt.slope_tests(vt.regress(interviews(), DURATION), interviews()).table("Adding")
    drop = R["slope_test"]
    half_and_half = (np.exp(-drop / 2) + math.erfc(math.sqrt(drop / 2))) / 2
    assert tests.loc["speaker", ["chi-squared", "p"]].tolist() == approx(
        [drop, half_and_half], abs=2e-3
    )


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("linear", DURATION),
        ("logistic", replace(DURATION, response="deletion", application=["deleted"])),
    ],
)
def test_intervals_for_sds_are_lme4s_profile_intervals(name, variables):
    found = vt.random_intervals(vt.regress(interviews(), variables), interviews())
    ours = found.table("Random effects").loc[["word", "speaker"], ["low", "high"]].to_numpy()
    assert ours == approx(np.array(R[f"{name}_intervals"]), rel=0.01)
    for group in BOTH if name == "linear" else ():
        levels = found.table(f"Each level of {group}").sort_index()
        assert ((levels["high"] - levels["low"]) / 2 / 1.959964).tolist() == approx(
            R[f"{group}_errors"], rel=1e-3
        )


def test_an_sds_interval_allows_for_the_residual_sd_when_speakers_have_few_tokens():
    data = interviews().groupby("speaker", observed=True).head(2).head(30)
    data["duration"] += 30 * (data["speaker"].factorize()[0] % 4)
    found = vt.random_intervals(
        vt.regress(data, vt.Variables("duration", random=["speaker"])), data
    )
    # lme4's confint(method = "profile")
    assert found.table("Random effects").loc["speaker", ["low", "high"]].tolist() == approx(
        [22.67142, 64.70529], rel=0.005
    )


@needs_shared
@pytest.mark.parametrize(
    ("file", "response", "slope", "advice", "mended", "deviance"),
    [
        (
            "slope_on_ten_values",
            "duration",
            "repetition",
            "make it continuous",
            {"continuous": ["duration", "repetition"]},
            504.4067,
        ),
        (
            "slope_two_tokens",
            "f1",
            "style",
            "Drop the slope of style and keep speaker",
            {"slopes": {}},
            183.873,
        ),
    ],
)
def test_a_refusal_gives_advice_that_works(file, response, slope, advice, mended, deviance):
    data = vt.read(SHARED / "cases" / f"{file}.csv")
    variables = vt.Variables(response, [], [slope], [response], ["speaker"], {"speaker": [slope]})
    with pytest.raises(vt.UserError, match=advice):
        vt.regress(data, variables)
    assert vt.regress(data, replace(variables, **mended)).deviance == approx(deviance, abs=1e-3)


def test_a_test_that_could_not_be_made_is_no_lack_of_evidence():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"speaker": np.arange(36) // 3, "a": list("pqr") * 12})
    data = data.assign(b=data["a"] == "p", y=rng.normal(size=36))
    mixed = vt.regress(data, vt.Variables("y", [], ["a"], random=["speaker"]))
    assert vt.slope_tests(mixed, data).summary().meaning == ["No slope could be tested."]
    overlapping = vt.interaction_tests(vt.regress(data, vt.Variables("y", [], ["a", "b"])), data)
    assert overlapping.summary().meaning == ["No interaction could be tested."]
    assert "Significant at" not in flat(overlapping)


def test_an_intercepts_sd_is_said_to_be_where_a_sloped_number_is_0():
    data = interviews()[:500]
    variables = vt.Variables("deletion", ["deleted"], ["duration"], random=["speaker"])
    sloped = vt.regress(data, replace(variables, slopes={"speaker": ["duration"]}))
    assert "where duration is 0" in flat(vt.random_intervals(sloped, data).summary())
