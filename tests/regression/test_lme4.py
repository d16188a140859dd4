"""Our regressions against R's glm, lm, lme4 and lmerTest."""

import numpy as np
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import example, from_r, shared, shared_cases
from varbrul_tree.data.columns import as_codes
from varbrul_tree.regression.satterthwaite import satterthwaite_f


def fitted(case):
    data = shared(case["file"], tuple(case["missing"]))
    data = data.assign(
        **{name: as_codes(data[name]).set_categories(v) for name, v in dict(case["levels"]).items()}
    )
    variables = vt.Variables(
        case["response"],
        case.get("application", ()),
        [term for term in case["fixed"] if ":" not in term],
        [*case["continuous"], case["response"]],
        random=[part["group"][-1] for part in case["random"]],
        slopes={part["group"][-1]: part["slopes"] for part in case["random"]},
        interactions=[term.split(":") for term in case["fixed"] if ":" in term],
        nested={part["group"][1]: part["group"][0] for part in case["random"] if part["group"][1:]},
    )
    return vt.one_level(data, variables, reml=case["method"] == "REML", inference="classic")


@pytest.mark.parametrize("case", shared_cases("regression.json", 18))
def test_reference_model(case):
    model, expected = fitted(case), case["expected"]
    fit, scale = model.fit, expected.get("residual_sd", 1)
    assert model.tokens == expected["rows_used"]
    assert sum(count for _, count in model.sample.tally.left_out) == expected["rows_dropped"]
    assert fit.parameters == expected["parameters"]
    assert fit.converged
    assert (model.deviance, model.aic) == approx((expected["deviance"], expected["aic"]), abs=1e-4)
    assert fit.reml_criterion == approx(expected.get("reml_criterion"), abs=1e-4)
    assert (fit.sigma or 1) == approx(scale, rel=1e-4)
    for kind, value in expected.get("r2", {}).items():
        assert model.statistics.r_squared[kind] == approx(value, abs=1e-4)

    frame = model.to_frame().set_index(["term", "level"])
    for effect in expected.get("effects", ()):
        place = effect["term"], ":".join(effect["levels"]) or "+1"
        ours = frame.loc[("intercept", "") if effect["term"] == "(Intercept)" else place]
        assert ours.iloc[0] == approx(effect["estimate"], abs=0.001 * effect["se"])
        assert ours["SE"] == approx(
            effect["se"], rel=0.005 if "se_given_variances" in effect else 1e-4
        )
        if "satterthwaite_df" in effect:
            assert ours["df"] == approx(effect["satterthwaite_df"], rel=0.001)
    assert case["estimable"] == np.isfinite(frame.iloc[:, 0]).all()

    assert any(effect.singular for effect in fit.random) == expected.get("singular", False)
    for ours, theirs in zip(fit.random, expected.get("random", ()), strict=True):
        assert len(ours.modes) == theirs["groups"]
        assert ours.sds == approx(theirs["sd"], abs=0.001 * scale)
        if theirs["correlations"]:
            assert [ours.covariance[1, 0] / ours.sds.prod()] == approx(
                theirs["correlations"], abs=0.001
            )

        for blup in theirs["blups"]:
            assert model.ranef[ours.group].loc[blup["level"]].tolist() == approx(
                blup["values"], abs=0.001 * scale
            )

    tests = {term.name: test for term, test in model.tests}
    assert tests.keys() == {test["term"] for test in expected["drop_one"]}
    for theirs in expected["drop_one"]:
        ours = tests[theirs["term"]]
        assert (ours.df, ours.denominator_df) == (theirs["df"], theirs.get("denominator_df"))
        assert ours.statistic == approx(theirs.get("statistic", 0), abs=1e-4)
    for theirs in expected.get("satterthwaite_f", ()):
        ours = satterthwaite_f(fit, next(t for t in fit.terms if t.name == theirs["term"]))
        assert ours.df == theirs["df"]
        assert (ours.statistic, ours.denominator_df) == approx(
            (theirs["statistic"], theirs["denominator_df"]), rel=0.001
        )


MAIN = ["following", "style", "birth_year"]
OWN = {
    "glm": vt.Variables("deletion", ["deleted"], MAIN, interactions=[("following", "style")]),
    "lm": vt.Variables("duration", predictors=MAIN, interactions=[("style", "birth_year")]),
    "glmer": vt.Variables(
        "deletion", ["deleted"], ["following", "style"], random=["speaker", "word"]
    ),
    "glmer_slope": vt.Variables(
        "deletion",
        ["deleted"],
        ["following", "style"],
        random=["speaker"],
        slopes={"speaker": ["style"]},
    ),
    "lmer": vt.Variables("duration", predictors=MAIN, random=["speaker"]),
}


@pytest.mark.parametrize("name", OWN)
def test_model_on_the_bundled_interviews(name):
    theirs, model = (
        from_r()["models"][name],
        vt.regress(example("interviews"), OWN[name], inference="classic"),
    )
    assert -2 * model.loglik == approx(theirs["deviance"], abs=1e-4)
    assert (np.abs(model.coef - theirs["beta"]) < 0.001 * np.array(theirs["se"])).all()
    assert np.sqrt(np.diag(model.vcov)) == approx(theirs["se"], rel=0.005)
    assert [sd for effect in model.fit.random for sd in effect.sds] == approx(
        theirs["sd"], abs=0.001
    )
    assert model.predict(example("interviews"))[:5].tolist() == approx(theirs["fitted"], rel=1e-4)


@pytest.mark.parametrize("name", ["glm", "lm"])
def test_treatment_contrasts_are_rs_also_with_interactions(name):
    model = vt.regress(example("interviews"), OWN[name])
    ours = model.layout(vt.Display(treatment=True)).estimates().to_frame().dropna(subset="SE")
    theirs = from_r()["treatment"][name]
    assert ours.iloc[:, 2].tolist() == approx(theirs["beta"], rel=1e-6)
    assert ours["p"].tolist() == approx(theirs["p"], rel=1e-4)


@pytest.mark.parametrize("response", ["deletion", "duration"])
def test_uncorrelated_slopes(response):
    data = example("interviews").assign(x=np.arange(3000) % 7 / 3)
    application = ["deleted"] if response == "deletion" else []
    slopes = {"slopes": {"speaker": ["x"]}, "uncorrelated": ["speaker"]}
    fit = vt.regress(
        data, vt.Variables(response, application, ["x"], random=["speaker"], **slopes)
    ).fit
    theirs = from_r()["structures"][f"{response} diagonal"]
    assert (fit.deviance, fit.parameters) == approx(
        (theirs["deviance"], theirs["parameters"]), abs=1e-3
    )
    assert fit.random[0].sds == approx(theirs["sd"], rel=0.01, abs=0.003)
