"""VADIS's distances, and the shuffles that they are set against. All tokens are simulated."""

from dataclasses import replace
from math import hypot, log, sqrt

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

import varbrul_tree as vt
from tests.support import coin, example, factors, flat
from varbrul_tree.evaluation.shuffles import LEFT_OUT, Dealing
from varbrul_tree.render.text import Window
from varbrul_tree.trees import bags

AB = vt.Variables("y", ["yes"], ["a", "b"])
QUICK = {"shuffles": 0, "trees": 20}


def counts(**groups):
    """Each group has yes and no for the cells pu, qu, pv and qv."""
    rows = [
        (group, *cell, y)
        for group, cells in groups.items()
        for cell, numbers in zip(["pu", "qu", "pv", "qv"], cells, strict=True)
        for y, number in zip(["yes", "no"], numbers, strict=True)
        for _ in range(number)
    ]
    return pd.DataFrame(rows, columns=["group", "a", "b", "y"])


# The odds are multiplied by 16 for a in A, by 16 for b in B, and by 4 and 16 in C.
A = [(20, 80), (80, 20), (20, 80), (80, 20)]
B = [(20, 80), (20, 80), (80, 20), (80, 20)]
C = [(20, 80), (50, 50), (80, 20), (96, 6)]


def test_the_distances_are_those_of_a_hand_calculation():
    found = vt.grammar_distances(counts(A=A, B=B, C=C), AB, "group", **QUICK)
    pairs = found.to_frame()
    strength = np.array([hypot(log(16), log(16)), hypot(log(4), log(16)), log(4)]) / (2 * sqrt(2))
    assert list(pairs["significance"]) == [1, 0.5, 0.5]
    assert list(pairs["strength"]) == approx(strength)
    assert list(pairs["ranking"]) == approx([2, 2, 0])
    similarities = found.table("Similarities")
    assert list(similarities["significance"]) == approx([0.25, 0.25, 0.5, 1 / 3])
    assert found.core_score == approx(1 - (2 + strength.sum() + 4) / 9)
    assert found.matrix("ranking").loc["C", "A"] == approx(2)
    assert vt.plot(found).y.levels[1] != "A"  # B and C are neighbours
    points = vt.plot(found, "map of strength").series[0]
    assert pdist(np.column_stack([points.x, points.y])) == approx(strength, abs=1e-6)


def test_the_coefficients_are_those_of_centred_and_scaled_predictors():
    data = example("interviews")[:1200]
    predictors = ["following", "style", "duration"]
    interactions = [("following", "style"), ("style", "duration")]
    variables = vt.Variables("deletion", ["deleted"], predictors, interactions=interactions)
    found = vt.grammar_distances(data, variables, "sex", **QUICK)
    importances = []
    for sex, own in data.groupby("sex", observed=True):
        style = (own["style"] == "casual") - (own["style"] == "casual").mean()
        duration = (own["duration"] - own["duration"].mean()) / (2 * own["duration"].std())
        pause, vowel = ((own["following"] == level) * 1.0 for level in ("pause", "vowel"))
        columns = [pause, vowel, style, duration, pause * style, vowel * style, style * duration]
        x = sm.add_constant(np.column_stack(columns))
        fit = sm.Logit(np.asarray(own["deletion"] == "deleted", float), x).fit(disp=0)
        assert found.grammars[sex].coefficients == approx(fit.params[1:], abs=1e-5)
        assert found.grammars[sex].p == approx(fit.pvalues[1:], abs=1e-4)
        importance = vt.forest(own, variables, trees=20, conditional=True).importance
        importances.append([importance[name] for name in predictors])
    assert found.to_frame()["ranking"][0] == approx(1 - spearmanr(*importances).statistic)


def test_variants_are_set_against_the_commonest():
    data = example("interviews")[:900]
    variables = vt.Variables("variant", [], ["style", "following"])
    found = vt.grammar_distances(data, variables, "sex", **QUICK)
    own = data[data["sex"] == "male"]
    x = sm.add_constant(pd.get_dummies(own[["style", "following"]], drop_first=True, dtype=float))
    y = own["variant"].astype(str).map({"stop": 0, "glottal": 1, "zero": 2})
    expected = sm.MNLogit(y, x).fit(disp=0).params[1:].to_numpy()
    assert sorted(found.grammars["male"].coefficients) == approx(sorted(expected.flat), abs=1e-5)


def test_a_measurement_is_standardised_too():
    data = example("interviews")[:600]
    variables = vt.Variables("duration", [], ["following", "style"], random=["speaker"])
    first, second = (
        vt.grammar_distances(each, variables, "sex", **QUICK).distances
        for each in (data, data.assign(duration=data["duration"] / 1000))
    )
    assert first == approx(second, abs=1e-4)


def test_a_knockout_gets_half_a_token():
    knocked_out = [(0, 100), (80, 20), (0, 100), (80, 20)]
    found = vt.grammar_distances(counts(A=A, K=knocked_out), AB, "group", **QUICK)
    assert found.grammars["K"].coefficients == approx([log(4 * 200 / 0.5), 0], abs=1e-6)
    assert "In K, a knockout got half a token" in flat(found.summary())


def test_a_pair_is_compared_on_the_coefficients_that_both_have():
    without_q = [(20, 80), (0, 0), (50, 50), (0, 0)]
    invariant = [(0, 9)] * 4
    found = vt.grammar_distances(counts(B=B, M=without_q, N=invariant), AB, "group", **QUICK)
    assert found.to_frame()["strength"][0] == approx((log(16) - log(4)) / 2)
    assert "N has no model (36 tokens)" in flat(found.summary())
    without_v = [(20, 80), (50, 50), (0, 0), (0, 0)]
    with pytest.raises(vt.UserError, match="M and V have no coefficient in common"):
        vt.grammar_distances(counts(M=without_q, V=without_v), AB, "group", **QUICK)


@pytest.mark.parametrize("seed", range(4))
def test_sparse_tokens_give_finite_distances(seed):
    rng = np.random.default_rng(seed)
    data = factors(rng, 90, a="pqrst/", b="uv", group="ABC", y="xxxyz")
    data = vt.set_kind(data, "y", "ordered").data if seed == 0 else data
    variables = vt.Variables("y", ["z"] if seed > 1 else [], ["a", "b"])
    found = vt.grammar_distances(data, variables, "group", shuffles=3, trees=3)
    assert np.isfinite(found.distances).all()
    assert "too few shuffles" in flat(found.summary())
    assert "nan" not in (found.text() + vt.details(found).text()).lower()


def speakers(seed, difference):
    """They differ in the effect of a, and the third group by so much more."""
    rng = np.random.default_rng(seed)
    speaker = np.arange(900) // 50
    data = factors(rng, 900, a="pq", b="uv").assign(speaker=speaker, group=speaker % 3)
    effect = rng.normal(0, 0.7, 18)[speaker] + difference * (speaker % 3 == 2)
    return data.assign(y=coin(rng, effect * ((data["a"] == "p") - 0.5) + (data["b"] == "u")))


def test_a_real_difference_is_found_and_named_and_speakers_own_are_not():
    # The speaker is no grouping factor, but is recognised, and shuffled whole.
    found = vt.grammar_distances(speakers(1, 4), AB, "group", shuffles=59, trees=5)
    assert found.differing == [("0", "2"), ("1", "2")]
    lines = [line.text for line in found.summary().lines(3, Window(80, 19))]
    assert "more than in groups of shuffled speakers" in flat(" ".join(lines))
    null = vt.grammar_distances(speakers(1, 0), AB, "group", shuffles=20, trees=5)
    assert "not enough evidence" in flat(null.summary())


@pytest.mark.parametrize("seed", range(3))
def test_shuffles_keep_speakers_whole_or_else_keep_the_groups_sizes(seed):
    rng = np.random.default_rng(seed)
    speaker = np.repeat(np.arange(12), 40)
    whole = Dealing.of(speaker % 3, {"speaker": speaker}, speaker * 0, rng)
    assert (whole.of_tokens(whole.shuffled(rng)).reshape(12, 40).std(1) == 0).all()
    style = rng.choice(3, 480, p=[0.7, 0.2, 0.1])
    crossed = Dealing.of(style, {"speaker": speaker}, speaker * 0, rng)
    dealt = crossed.of_tokens(crossed.shuffled(rng))
    assert (dealt != style).any()
    assert pd.crosstab(speaker, dealt).equals(pd.crosstab(speaker, style))


def test_speakers_of_a_group_with_many_tokens_are_cut_down():
    speaker = np.repeat(np.arange(12), [10] * 6 + [90] * 6)
    dealing = Dealing.of(speaker // 6, {"speaker": speaker}, speaker * 0, np.random.default_rng(1))
    assert list(np.bincount(speaker[dealing.parcel != LEFT_OUT])) == [10] * 12


@pytest.mark.parametrize(
    ("variables", "by", "message"),
    [
        (AB, "y", "response's own"),
        (AB, "a", "at least two predictors"),
        (AB, "town", "town"),
        (replace(AB, predictors=["group"]), "group", "at least one predictor"),
    ],
)
def test_bad_input(variables, by, message):
    with pytest.raises(vt.UserError, match=message):
        vt.grammar_distances(counts(A=A, B=B), variables, by)


def test_the_menus_reach_it(program):
    counts(A=A, B=B).to_csv("tokens.csv", index=False)
    assert "core grammar score" in program("5|1|y||yes|a b||||25|group|0", "tokens.csv")


def test_a_coefficient_without_a_test_is_no_difference_in_significance():
    """One man and one woman give an effect of sex, but no test of it."""
    rng = np.random.default_rng(5)
    speaker = np.arange(600) // 50
    data = factors(rng, 600, a="pq").assign(speaker=speaker, sex=speaker % 2, town=speaker < 2)
    data["y"] = rng.normal(size=600) + 3 * data["sex"] + 3 * (data["a"] == "p")
    variables = vt.Variables("y", [], ["sex", "a"], random=["speaker"])
    found = vt.grammar_distances(data, variables, "town", **QUICK)
    assert list(found.to_frame()["significance"]) == [0]
    assert "In True, a coefficient has no test" in flat(found.summary())


def test_the_methods_say_when_forests_sample_their_tokens(monkeypatch):
    data = counts(A=A, B=B)
    assert "own random sample" not in str(
        vt.grammar_distances(data, AB, "group", **QUICK).methods()
    )
    monkeypatch.setattr(bags, "FEWEST_OFFERED", 300)
    monkeypatch.setattr(bags, "MOST_TOKENS_TIMES_TREES", 6000)
    said = " ".join(vt.grammar_distances(data, AB, "group", **QUICK).methods())
    assert "own random sample of about 300" in said
