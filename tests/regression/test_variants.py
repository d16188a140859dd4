"""Multinomial and ordinal regression, against nnet, ordinal, TMB and statsmodels."""

import re
import warnings
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.regression.answers import BOTH, R, interviews
from tests.support import SHARED, example, factors, flat, needs_shared, stored_and_read

THREE = ["following", "style", "sex"]
SEVERAL = vt.Variables("variant", predictors=THREE)
ORDERED = replace(SEVERAL, response="rank")


@pytest.mark.parametrize(
    ("variables", "deviance"),
    [
        (SEVERAL, 5545.783),
        (replace(SEVERAL, random=BOTH), 5173.441),
        (replace(SEVERAL, random=BOTH, uncorrelated=BOTH), 5202.086),
        (ORDERED, 5779.676),
        (replace(ORDERED, random=BOTH), 5518.497),
    ],
)
def test_the_deviances_of_nnet_tmb_and_ordinal(variables, deviance):
    assert vt.regress(interviews(), variables, inference="classic").deviance == approx(
        deviance, abs=1e-3
    )


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        (
            "multinomial",
            vt.Variables("variant", [], ["following", "style", "birth_year"], ["birth_year"]),
        ),
        ("ordinal", vt.Variables("rating", [], THREE[:2], interactions=[THREE[:2]])),
        ("ordinal_mixed", vt.Variables("rating", [], THREE[:2], random=["speaker"])),
    ],
)
def test_effects_and_errors(name, variables):
    data = interviews().assign(birth_year=lambda d: (d["birth_year"] - 1975) / 10)
    model = vt.regress(data, variables, inference="classic")
    assert model.deviance == approx(R[name]["deviance"], abs=1e-3)
    assert model.coef.tolist() == approx(R[name]["beta"], abs=2e-4)
    assert np.sqrt(np.diag(model.vcov)) == approx(R[name]["se"], rel=2e-3)


def test_an_ordinal_slope_and_proportional_odds():
    sloped = vt.Variables("rank", [], ["style"], random=BOTH, slopes={"speaker": ["style"]})
    assert vt.regress(interviews(), sloped).deviance == approx(
        R["ordinal_slope"]["deviance"], abs=5e-3
    )
    model = vt.one_level(interviews(), vt.Variables("rank", [], THREE[:2]))
    assert model.table("Proportional odds")["chi-squared"].tolist() == approx(R["proportional"])
    assert "The effect of following differs from cut to cut" in flat(model.summary())


def test_a_level_that_lacks_a_variant_still_tells_of_the_others():
    data = interviews().query("not (following == 'pause' and variant == 'zero')")
    model = vt.one_level(data, vt.Variables("variant", [], THREE[:2]))
    assert (model.deviance, model.tokens) == approx((R["absent"]["deviance"], len(data)), abs=1e-3)
    assert "Knockout: following = pause (no zero in 544 tokens)" in flat(model.summary())
    effects = model.table("following").set_index("variant", append=True)["log-odds"].unstack()
    assert effects.loc["pause", "zero"] == -np.inf
    finite = effects.replace(-np.inf, 0)
    assert [*finite.sum(axis=0), *finite.sum(axis=1)] == approx([0] * 6, abs=1e-9)
    assert model.predict(data).loc[data["following"] == "pause", "zero"].max() == 0
    assert vt.marginal_means(model, data, "style").to_frame()["low"].notna().all()


def test_an_empty_cell_and_an_ordinal_knockout():
    holed = interviews().query("not (morphology == 'past' and style == 'casual')")
    both = ["morphology", "style"]
    model = vt.regress(holed, vt.Variables("variant", [], both, interactions=[both]))
    assert (model.deviance, model.fit.parameters) == approx((R["holed"]["deviance"], 10), abs=1e-3)
    topped = interviews().query("morphology != 'semiweak' or variant == 'stop'")
    model = vt.one_level(topped, vt.Variables("rank", [], both))
    assert model.deviance == approx(R["topped"]["deviance"], abs=1e-3)
    assert model.table("morphology").loc["semiweak", "log-odds"] == np.inf


def test_the_order_of_the_variants_does_not_matter():
    found = []
    for order in [*permutations(["zero", "glottal", "stop"])][::2]:
        data = interviews()[:1200].assign(
            variant=lambda d, o=order: pd.Categorical(d["variant"], o)
        )
        model = vt.one_level(data, vt.Variables("variant", [], ["style", "sex"], random=BOTH))
        new = model.predict(data[:5].drop(columns="speaker"))["zero"]
        effects = model.to_frame().sort_values(["term", "level"])[["log-odds", "SE"]]
        found.append(
            [model.deviance, *model.table("Dropping")["p"], *new, *effects.to_numpy().ravel()]
        )
    assert found[1:] == [approx(found[0], abs=2e-3)] * 2


@pytest.mark.parametrize("ordered", [False, True])
def test_with_two_variants_it_is_the_logistic_model(ordered):
    data = interviews().assign(
        two=lambda d: pd.Categorical(d["deletion"], ["retained", "deleted"], ordered)
    )
    variables = vt.Variables("two", [], THREE, random=BOTH)
    ours, logistic = (
        vt.one_level(data, v) for v in (variables, replace(variables, application=["deleted"]))
    )
    assert ours.deviance == approx(logistic.deviance, abs=1e-5)
    assert ours.table("Dropping")["F"].tolist() == approx(
        logistic.table("Dropping")["F"].tolist(), rel=2e-3
    )
    new = data[:9].drop(columns="speaker")
    assert ours.predict(new)["deleted"].tolist() == approx(logistic.predict(new).tolist(), abs=1e-4)


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(3, 5), st.sampled_from([15, 40, 300]), st.booleans())
def test_any_table_fits_as_well_as_in_statsmodels(seed, variants, tokens, ordered):
    """Small tables have knockouts and separations, whose limit statsmodels only approaches."""
    from statsmodels.discrete.discrete_model import MNLogit
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    rng = np.random.default_rng(seed)
    data = factors(rng, tokens, a="pqr", b="uv").assign(x=rng.normal(size=tokens))
    liking = np.arange(variants)[:, None] * (data["x"] + (data["a"] == "p") - 0.3).to_numpy()
    data["y"] = pd.Categorical(
        (liking + rng.gumbel(size=liking.shape)).argmax(0).astype(str), ordered=ordered
    )
    model = vt.regress(data, vt.Variables("y", [], ["a", "b", "x"], ["x"]))
    x = pd.get_dummies(data[["a", "b", "x"]], drop_first=True).to_numpy(float)
    y = data["y"].cat.codes.to_numpy()
    with warnings.catch_warnings(action="ignore"):
        theirs = (
            OrderedModel(y, x, distr="logit") if ordered else MNLogit(y, np.c_[x, np.ones(tokens)])
        )
        deviance = (
            -2 * theirs.fit(method="bfgs", maxiter=2000, gtol=1e-8, disp=0, skip_hessian=True).llf
        )
    assert not model.deviance > deviance + 1e-5
    assert np.isnan(deviance) or model.deviance == approx(deviance, abs=0.02)
    shares = model.predict(data).to_numpy()
    assert shares.sum(1) == approx(1)
    assert -2 * np.log(shares[np.arange(tokens), y]).sum() == approx(model.deviance, abs=1e-4)
    assert "nan" not in model.text() + vt.details(model).text()


@pytest.mark.parametrize("response", ["variant", "rating"])
def test_it_works_wherever_a_regression_does(response):
    data = interviews()[:900].copy()
    data["following"] = data["following"].astype(str).mask(data.index % 7 == 0, "/")
    variables = vt.Variables(response, [], ["following", "style"], random=["speaker"])
    model = vt.stepwise(data, variables)
    smaller = vt.one_level(data, variables, terms=["style"], replicates=19)
    results = [
        model,
        smaller,
        vt.check_model(data, variables),
        vt.interaction_tests(vt.regress(data, variables), data),
        vt.compare_nested(smaller, vt.regress(data, variables), data),
        vt.compare_groups(data, variables, "sex"),
        vt.compare(data, variables, repetitions=9, folds=3),
        vt.journal_table(model, log_odds=True),
        vt.speaker_influence(model, data),
        vt.slope_tests(smaller, data),
        vt.random_intervals(model, data),
        vt.contrasts(model, data, "following"),
        vt.marginal_means(model, data, "following"),
        vt.plot_predicted(model, data, "following"),
        vt.plot_observed(model, data),
        vt.plot_residuals(model, data),
    ]
    for result in results:
        drawn = [vt.plot(result, name) for name in vt.figure_names(result)]
        text = " ".join(
            map(str, [result, result.summary(), vt.details(result), *result.methods(), *drawn])
        )
        assert not re.search(r"\bnan\b", text)
    assert f"It does not apply to {(data['following'] == '/').sum()} tokens." in model.text()
    assert "(random)" in model.text(vt.Display(blups=True, treatment=True))
    assert stored_and_read(model).text() == model.text()
    assert vt.add_predictions(model, data).data.filter(like="p_").sum(axis=1).tolist() == approx(
        [1] * 900
    )


def test_the_journal_table_has_a_column_for_each_variant():
    table = vt.journal_table(vt.one_level(interviews(), SEVERAL)).to_frame()
    assert [name for name in table if "log-odds" in name] == [
        f"{v} log-odds" for v in ("glottal", "stop", "zero")
    ]
    consonant = table[table.iloc[:, 1] == "consonant"].iloc[0]
    counts = interviews().query("following == 'consonant'")["variant"].value_counts(normalize=True)
    assert consonant["%"].tolist() == approx((100 * counts.sort_index()).tolist())


def test_what_is_too_large_or_too_rare_gets_advice():
    data = interviews()
    with pytest.raises(vt.UserError, match=r"word has 42 variants.*Merge the rare ones"):
        vt.regress(data, vt.Variables("word", [], ["style"]))
    with pytest.raises(vt.UserError, match="vowel never varies within a level of word"):
        vt.regress(vt.example("vowels"), vt.Variables("vowel", [], ["F1"], random=BOTH))
    rare = data.assign(variant=data["variant"].astype(str).mask(np.arange(3000) < 3, "tap"))
    said = flat(vt.regress(rare, SEVERAL))
    assert "tap (3 tokens). Merge such a variant with a similar one" in said


def test_above_five_variants_a_speakers_effects_share_one_sd():
    data = interviews().assign(six=lambda d: d["variant"].astype(str) + d["style"].astype(str))
    model = vt.regress(data, vt.Variables("six", [], ["sex"], random=["speaker"]))
    assert model.fit.parameters == 2 * 5 + 1
    assert np.ptp(model.table("Random effects")["SD"]) < 1e-9


@needs_shared
@pytest.mark.parametrize(
    ("variables", "deviance"),
    [
        (vt.Variables("binary", ["yes"], [*"abc"], interactions=[[*"abc"]]), 223.7011),
        (vt.Variables("rating", [], [*"abc"], random=["speaker"]), 601.529),
        (vt.Variables("three", [], [*"ab"]), 388.979),
    ],
)
def test_the_shared_case(variables, deviance):
    data = vt.set_kind(vt.read(SHARED / "cases" / "three_way.csv"), "rating", "ordered").data
    assert vt.regress(data, variables).deviance == approx(deviance, abs=2e-3)


def with_a_level_of_one_variant():
    rng = np.random.default_rng(6)
    data = factors(rng, 300, a="pqr", y="ABC")
    return data.assign(y=np.where(data["a"] == "p", "A", data["y"]))


def test_a_level_with_only_one_variant_is_the_strongest_effect():
    model = vt.one_level(with_a_level_of_one_variant(), vt.Variables("y", [], ["a"]))
    assert "In a, p never has B or C." in model.summary().meaning


def test_an_ordered_knockout_names_its_variant():
    data = vt.set_kind(with_a_level_of_one_variant(), "y", "ordered").data
    variables = vt.Variables("y", [], ["a"])
    said = f"a = p (only A in {(data['a'] == 'p').sum()} tokens)"
    assert said in flat(vt.regress(data, variables))
    assert said in flat(vt.check_model(data, variables))


def test_the_lack_of_a_rare_variant_is_not_the_main_finding():
    counts = {("p", "A"): 800, ("p", "B"): 200, ("q", "A"): 200, ("q", "B"): 780, ("q", "C"): 20}
    rows = [pair for pair, count in counts.items() for _ in range(count)]
    model = vt.one_level(pd.DataFrame(rows, columns=["x", "y"]), vt.Variables("y", [], ["x"]))
    said = " ".join(model.summary().meaning)
    assert "favours" in said and "never has" not in said


def test_a_step_of_the_scale_without_tokens_changes_no_detail():
    data = example("interviews")
    variables = vt.Variables("rating", predictors=["style"], random=["speaker"])
    full, with_gap = (
        vt.regress(data.assign(rating=pd.Categorical(data["variant"], steps, True)), variables)
        for steps in (["zero", "glottal", "stop"], ["zero", "glottal", "tap", "stop"])
    )
    assert [table.rows for table in with_gap.details()] == [table.rows for table in full.details()]


def test_a_curve_can_be_plotted_beside_a_factor_whose_levels_are_all_knockouts():
    y = pd.Categorical(["a", "c"] * 30, ["a", "b", "c"], ordered=True)
    data = pd.DataFrame({"y": y, "copy": y.astype(str), "x": np.arange(60) / 7})
    model = vt.regress(data, vt.Variables("y", predictors=["copy", "x"], curves=["x"]))
    (name,) = (name for name in model.figures() if "curve" in name)
    assert "The curve of x" in vt.plot(model, name=name).text()
