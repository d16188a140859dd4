"""Weights, knockouts and the rest of what lies between the engines and the user."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.integrate
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.support import DELETION, STORE, coin, example, factors, flat, from_r, stored_and_read
from varbrul_tree.base.arrays import logistic, logit


def counts(*cells, names=("a",)):
    """Tokens from (levels..., yes, no)."""
    rows = [(*levels, y) for *levels, yes, no in cells for y in ["yes"] * yes + ["no"] * no]
    return pd.DataFrame(rows, columns=[*names, "y"])


def effects(model, column="log-odds"):
    return model.to_frame().set_index(["term", "level"])[column]


def test_centred_weights_and_treatment_contrasts():
    model = vt.regress(example("department_store"), replace(STORE, predictors=["emphasis"]))
    assert effects(model, "centred weight")["emphasis", "emphatic"] == approx(
        logistic(0.115), abs=2e-4
    )
    treatment = model.text(vt.Display(treatment=True))
    # logit(136 / 458) - logit(94 / 271) = -0.22905, which is not twice a rounded 0.115.
    assert "normal -0.229 458 0.297 0.479" in flat(treatment)
    assert "uncentred weight" in treatment
    assert "uncentred" not in model.text(vt.Display(centred=True))
    assert "weight" not in model.text(vt.Display(weights=False))


def test_a_knockout_is_named_and_the_rest_is_centred_without_it():
    data = counts(("p", 0, 9), ("q", 10, 10), ("r", 30, 10))
    model = vt.one_level(data, vt.Variables("y", ["yes"], ["a"]))
    assert effects(model)["a"].tolist() == approx([-np.inf, -np.log(3) / 2, np.log(3) / 2])
    assert model.deviance == approx(-2 * (20 * np.log(0.5) + 30 * np.log(0.75) + 10 * np.log(0.25)))
    assert (model.tokens, model.tests[0][1].df) == (69, 2)
    assert "Knockout: a = p (0% of 9 tokens)" in flat(model)
    assert "p -unbounded 9" in flat(model)
    assert model.predict(data).iloc[0] == approx(0)


def test_a_knocked_out_cell_prints_no_huge_estimate():
    data = counts(
        ("p", "u", 0, 9), ("p", "v", 5, 5), ("q", "u", 5, 5), ("q", "v", 2, 8), names="ab"
    )
    model = vt.one_level(data, vt.Variables("y", ["yes"], ["a", "b"], interactions=[("a", "b")]))
    assert "Knockout: a = p with b = u" in flat(model)
    assert not (np.abs(effects(model)).between(8, 1e300)).any()
    assert model.predict(data).round(9).unique() == approx([0, 0.5, 0.2])


def test_separation_by_a_number_is_found():
    data = pd.DataFrame({"x": np.arange(40.0), "y": ["no"] * 20 + ["yes"] * 20})
    model = vt.regress(data, vt.Variables("y", ["yes"], ["x"]))
    assert (model.deviance, effects(model)["x", "+1"]) == (0, np.inf)
    assert model.predict(data).round(9).tolist() == [0] * 20 + [1] * 20
    assert "separation" in str(model)


def test_a_slash_keeps_the_token_and_adds_nothing():
    data = counts(("p", 30, 10), ("q", 10, 30), ("/", 20, 20))
    model = vt.regress(data, vt.Variables("y", ["yes"], ["a"]))
    assert (model.tokens, model.fit.parameters) == (120, 2)
    assert effects(model).tolist() == approx([0, np.log(3), -np.log(3)])
    assert "does not apply to 40 tokens" in flat(model)


def test_tokens_left_out_are_accounted_for_and_a_constant_predictor_is_dropped():
    data = example("interviews").assign(mode="spoken")
    data.loc[data.index[:100], ["speaker", "mode"]] = None, "written"
    model = vt.regress(data, replace(DELETION, predictors=["style", "mode"]))
    assert "2,900 of 3,000 tokens used; left out: 100 with no speaker. mode is constant" in flat(
        model
    )


def test_an_unseen_speaker_is_averaged_over():
    data = example("interviews")
    model = vt.regress(data, replace(DELETION, predictors=[], random=["speaker"]))
    mean, sd = model.fit.beta[0], model.fit.random[0].sds[0]
    exact = scipy.integrate.quad(lambda z: logistic(mean + sd * z) * np.exp(-z * z / 2), -9, 9)[0]
    assert model.predict(data.assign(speaker="new")).iloc[0] == approx(exact / np.sqrt(2 * np.pi))


@given(st.integers(0, 10**6))
def test_row_order_units_and_the_application_value_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    data = factors(rng, 150, a="pqr", g="abcdefgh").assign(x=rng.normal(size=150))
    data["y"] = coin(rng, data["x"] + (data["g"] < "e"))
    variables = vt.Variables("y", ["yes"], ["a", "x"], random=["g"])
    model = vt.regress(data, variables)
    other = vt.regress(
        data.iloc[::-1].assign(x=1950 + 20 * data["x"]), replace(variables, application=["no"])
    )
    assert other.deviance == approx(model.deviance, abs=1e-5)
    assert effects(other)["x", "+1"] == approx(-effects(model)["x", "+1"] / 20, abs=1e-4)
    assert model.deviance <= vt.regress(data, variables.fixed_only()).deviance + 1e-6
    weighted = effects(model, "tokens")["a"] @ logit(effects(model, "uncentred weight")["a"])
    assert weighted == approx(0, abs=1e-8)


def test_a_model_survives_json():
    model = vt.stepwise(example("interviews"), replace(DELETION, slopes={"speaker": ["style"]}))
    back = stored_and_read(model)
    assert back.text() + vt.details(back).text() == model.text() + vt.details(model).text()
    assert back.predict(example("interviews")).equals(model.predict(example("interviews")))


@pytest.mark.parametrize(
    ("data", "variables", "message"),
    [
        (counts(("p", 9, 0), ("q", 9, 0)), vt.Variables("y", ["yes"], ["a"]), "nothing varies"),
        (counts(("p", 1, 1)), vt.Variables("y", ["yes"], ["a"]), "too few tokens"),
        (counts(("p", 9, 9)), vt.Variables("y", ["maybe"]), "no level maybe"),
        (
            counts(*((f"w{i}", 1, 1) for i in range(600))),
            vt.Variables("y", ["yes"], ["a"]),
            "too large",
        ),
        (
            pd.DataFrame({"y": np.arange(20.0), "x": np.arange(20.0)}),
            vt.Variables("y", predictors=["x"]),
            "exactly",
        ),
    ],
)
def test_a_model_that_cannot_be_fitted_says_why(data, variables, message):
    with pytest.raises(vt.UserError, match=message):
        vt.regress(data, variables)


def test_the_check_before_fitting():
    data = example("interviews").assign(decade=lambda d: d["birth_year"] // 10)
    found = flat(
        vt.check_model(data, vt.Variables("deletion", ["deleted"], ["sex", "decade", "birth_year"]))
    )
    assert "speaker looks like the speaker, and is not in the model" in found
    assert "Overlap (variance inflation above 5): birth_year" in found
    assert "Nothing stands out" in flat(vt.check_model(data, DELETION))
    inflation = vt.check_model(
        data, replace(DELETION, predictors=["following", "morphology", "birth_year"])
    ).to_frame()
    assert inflation["GVIF"][0] == approx(from_r()["simple"]["following_gvif"])
    gaps = counts(("p", "u", 0, 9), ("q", "u", 5, 5), ("q", "v", 2, 8), names="ab")
    found = flat(vt.check_model(gaps, vt.Variables("y", ["yes"], ["a", "b"])))
    assert "Knockout: a = p" in found
    assert "Empty cells: a by b (1 of 4)" in found


def test_a_knockout_beside_a_slash_has_rs_finite_fit():
    data = counts(("a", 70, 31), ("b", 72, 28), ("c", 0, 3), ("/", 30, 70))
    model = vt.one_level(data, vt.Variables("y", ["yes"], ["a"]))
    # glm with the contrasts rbind(contr.sum(3), 0)
    assert (model.deviance, model.tests[0][1].df) == approx((365.40, 2), abs=0.005)
    assert "Knockout: a = c" in flat(model)


@given(st.integers(0, 10**6))
def test_more_terms_never_raise_the_deviance_whatever_is_knocked_out(seed):
    rng = np.random.default_rng(seed)
    data = factors(rng, 40, a="pqr/"[: 3 + seed % 2], b="uvw/"[: 3 + seed // 2 % 2])
    data["y"] = coin(rng, 2 * rng.normal(size=4)[pd.factorize(data["a"])[0]] * (np.arange(40) > 9))
    terms = [(["a"], []), (["a", "b"], []), (["a", "b"], [("a", "b")])]
    deviances = [
        vt.regress(data, vt.Variables("y", ["yes"], p, interactions=i)).deviance for p, i in terms
    ]
    assert (np.diff(deviances) < 1e-5).all()


@pytest.mark.parametrize("dtype", ["category", "string", object])
def test_any_dataframe_gives_the_same_model(dtype):
    clean = example("interviews")[::5]
    padded = (
        clean["style"].astype(str).where(np.arange(600) % 2 == 0, clean["style"].astype(str) + " ")
    )
    odd = clean.assign(
        style=padded.astype(dtype), birth_year=clean["birth_year"].astype(object)
    ).set_axis([7] * 600)
    variables = vt.Variables("deletion", ["deleted"], ["style", "birth_year"])
    assert vt.regress(odd, variables).text() == vt.regress(clean, variables).text()
    assert "treated as codes" in flat(vt.regress(clean.astype(str), variables))


def test_a_model_knows_its_own_tokens():
    data = example("department_store")
    with pytest.raises(vt.UserError, match="not the data"):
        vt.interaction_tests(
            vt.regress(data, STORE), vt.recode(data, "store", {"Saks": "Macy's"}).data
        )


@pytest.mark.parametrize(("noise", "runs_away"), [(0, True), (3, False)])
def test_slopes_that_run_away_are_not_trusted_whatever_their_units(noise, runs_away):
    rng = np.random.default_rng(1)
    speaker, x = np.repeat(np.arange(20), 30), rng.normal(size=600)
    # Without noise, each speaker's own line parts the variants perfectly.
    log_odds = 3 * rng.normal(size=20)[speaker] * x + noise * rng.logistic(size=600)
    data = pd.DataFrame({"y": np.where(log_odds > 0, "yes", "no"), "x": x / 1000, "s": speaker})
    model = vt.regress(data, vt.Variables("y", ["yes"], ["x"], random=["s"], slopes={"s": ["x"]}))
    assert model.fit.random[0].sds[1] > 100
    assert ("not to be trusted" in flat(model)) == runs_away
    assert not (runs_away and "the estimates hold" in flat(model))


TWO = vt.Variables("deletion", ["deleted"], ["following", "style"])


@pytest.mark.parametrize("terms", [["following", "style"], [["style"], ("following",)]])
def test_terms_may_be_plain_names(terms):
    # glm(deletion ~ following + style, binomial)
    assert vt.regress(example("interviews"), TWO, terms=terms).deviance == approx(
        2535.654, abs=5e-4
    )


@pytest.mark.parametrize("interaction", ["following:style", ("style", "following")])
def test_an_interaction_among_the_terms_is_fitted(interaction):
    data = example("interviews")
    model = vt.regress(data, TWO, terms=["following", "style", interaction])
    cells = (data["deletion"] == "deleted").groupby(
        [data["following"], data["style"]], observed=True
    )
    assert model.predict(data).tolist() == approx(cells.transform("mean").tolist())


@pytest.mark.parametrize(
    "term", ["folowing", "sex", ("style", "style"), "style:sex", "deletion", []]
)
def test_a_term_that_the_variables_lack_is_refused(term):
    with pytest.raises(vt.UserError, match="predictors are following and style"):
        vt.regress(example("interviews"), TWO, terms=["style", term])


def test_a_constant_term_is_dropped_with_its_predictor():
    model = vt.regress(
        example("interviews").assign(style="casual"), TWO, terms=["following", "style"]
    )
    assert "style is constant in these tokens, so it is dropped" in flat(model)


def test_coefficients_that_the_data_do_not_fix_are_not_numbers():
    data = counts(("p", "u", 4, 9), ("q", "v", 5, 5), names="ab")
    model = vt.regress(data, vt.Variables("y", ["yes"], ["a", "b"]))
    assert model.coef.isna().tolist() == [False, True, True]
    assert model.vcov.notna().sum().sum() == 1
    assert model.confint()["low"].isna().tolist() == [False, True, True]
