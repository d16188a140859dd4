"""Plain models of any generated table equal those of statsmodels, which needs no R."""

import re

import numpy as np
import scipy
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.support import factors

TERMS = {
    "a": "C(a, Sum)",
    "b": "C(b, Sum)",
    "x": "x",
    "a:b": "C(a, Sum):C(b, Sum)",
    "b:x": "C(b, Sum):x",
}


@st.composite
def studies(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n = draw(st.integers(150, 500))
    unit = draw(st.sampled_from([1e-3, 1, 50]))
    data = factors(rng, n, a="pqrs"[: draw(st.integers(2, 4))], b="uv").astype(object)
    data["x"] = unit * rng.normal(draw(st.sampled_from([0, 40])), size=n)
    signal = 0.6 * (data["a"] == "p") + 0.4 * (data["x"] - data["x"].mean()) / unit
    data["hit"] = (rng.logistic(size=n) < signal) * 1
    data["y"] = signal + rng.normal(size=n)
    return data, ["a", "b", "x", *draw(st.sets(st.sampled_from(["a:b", "b:x"])).map(sorted))]


def both(data, terms, response):
    application = ["1"] if response == "hit" else []
    ours = vt.one_level(data, vt.Variables(response, application, ["a", "b", "x"]), terms=terms)
    assume(not ours.fit.knockouts)
    return ours, theirs(data, terms, response)


def theirs(data, terms, response):
    formula = f"{response} ~ {' + '.join(TERMS[term] for term in terms)}"
    if response == "y":
        return smf.ols(formula, data).fit()
    return smf.glm(formula, data, family=sm.families.Binomial()).fit(tol=1e-12)


def in_our_names(labels):
    named = (re.sub(r"C\((\w), Sum\)\[S\.(\w)\]", r"\1 = \2", label) for label in labels)
    return [label.replace("Intercept", "intercept") for label in named]


@given(studies(), st.sampled_from(["hit", "y"]))
def test_coefficients_errors_intervals_and_predictions(study, response):
    ours, other = both(*study, response)
    names = in_our_names(other.params.index)
    assert sorted(names) == sorted(ours.coef.index)
    errors = other.bse.to_numpy()
    assert (ours.coef[names].to_numpy() - other.params.to_numpy()) / errors == approx(0, abs=1e-5)
    gaps = ours.vcov.loc[names, names].to_numpy() - other.cov_params().to_numpy()
    assert gaps / np.outer(errors, errors) == approx(0, abs=1e-5)
    gaps = ours.confint(0.9).loc[names].to_numpy() - other.conf_int(0.1).to_numpy()
    assert gaps / errors[:, None] == approx(0, abs=1e-4)
    assert ours.loglik == approx(other.llf)
    assert ours.predict(study[0]).tolist() == approx(other.fittedvalues.tolist(), abs=1e-6)


@given(studies(), st.sampled_from(["hit", "y"]))
def test_dropping_each_term(study, response):
    data, terms = study
    ours, larger = both(data, terms, response)
    for term, p in ours.table("Dropping")["p"].items():
        smaller = theirs(data, [other for other in terms if other != term], response)
        if response == "y":
            expected = larger.compare_f_test(smaller)[1]
        else:
            df = larger.df_model - smaller.df_model
            expected = scipy.stats.chi2.sf(smaller.deviance - larger.deviance, df)
        assert p == approx(expected, rel=1e-4)


@given(studies())
def test_a_reference_grid_averages_the_other_predictors_over_the_tokens(study):
    data, terms = study
    ours, other = both(data, terms, "y")
    drawn = vt.plot_predicted(ours, data, "a").to_frame().set_index("a")["y"]
    assert drawn.to_dict() == approx(
        {a: other.predict(data.assign(a=a)).mean() for a in drawn.index}
    )
