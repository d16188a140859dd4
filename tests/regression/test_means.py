"""Marginal means and contrasts, against emmeans; and the letters and rankings made from them."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.regression.answers import R, interviews
from tests.support import STORE, example, flat
from varbrul_tree.regression.fit import Estimates
from varbrul_tree.regression.pairs import Compared

PAIR = ["following", "style"]
SPEAKER = {"random": ["speaker"]}
CASES = {
    "logistic": (
        vt.Variables(
            "deletion",
            ["deleted"],
            [*PAIR, "morphology", "birth_year"],
            ["birth_year"],
            interactions=[PAIR],
            **SPEAKER,
        ),
        PAIR,
    ),
    "linear": (
        vt.Variables(
            "duration", [], ["following", "sex"], interactions=[("following", "sex")], **SPEAKER
        ),
        ["following"],
    ),
    "slopes": (
        vt.Variables(
            "duration",
            [],
            ["birth_year", "morphology"],
            interactions=[("birth_year", "morphology")],
        ),
        ["birth_year", "morphology"],
    ),
    "ordinal": (vt.Variables("rating", [], PAIR, **SPEAKER), ["following"]),
    "multinomial": (vt.Variables("variant", [], PAIR), ["following"]),
}


@pytest.mark.parametrize("name", CASES)
def test_they_equal_emmeans(name):
    variables, asked = CASES[name]
    model = vt.regress(interviews(), variables, inference="classic")
    theirs = R["means"][name]
    means = vt.marginal_means(model, interviews(), *asked).to_frame()
    for column in theirs.keys() & {"estimate", "low", "high"}:
        assert means[column].tolist() == approx(theirs[column], rel=2e-3, abs=1e-4)
    pairs = vt.contrasts(model, interviews(), *asked).to_frame()
    assert pairs["estimate"].tolist() == approx(theirs["difference"], rel=2e-3, abs=1e-4)
    assert pairs["SE"].tolist() == approx(theirs["se"], rel=3e-3)
    assert pairs["p"].tolist() == approx(theirs["p"], rel=0.03, abs=1e-7)


def test_an_odds_ratio_by_hand_and_the_ranking_in_words():
    data = example("department_store")
    model = vt.regress(data, vt.Variables("r", ["1"], ["store"]))
    pairs = vt.contrasts(model, data, "store").to_frame().set_index(["first", "second"])
    assert pairs.loc[("Macy's", "Saks"), "odds ratio"] == approx((125 / 211) / (84 / 93))
    assert ((pairs["low"] > 1) | (pairs["high"] < 1)).tolist() == (pairs["p"] < 0.05).tolist()
    means = vt.marginal_means(model, data, "store")
    assert means.to_frame()["letters"].tolist() == ["b", "a", "a"]
    assert "Saks, Macy's > Klein's." in flat(means.summary())


def test_a_knockout_has_its_limit_and_no_test():
    data = example("department_store").query("store != 'Saks' or r == 1")
    model = vt.regress(data, STORE)
    assert vt.marginal_means(model, data, "store").to_frame()["estimate"].iloc[2] == 1
    assert vt.contrasts(model, data, "store").to_frame()["p"].isna().tolist() == [False, True, True]


@given(st.lists(st.tuples(st.integers(-8, 8), st.integers(1, 4)), min_size=2, max_size=5))
def test_levels_share_a_letter_exactly_if_they_do_not_differ(levels):
    estimate, se = np.transpose(levels) * 1.0
    a, b = np.transpose([*combinations(range(len(levels)), 2)])
    gaps = Estimates(estimate[a] - estimate[b], np.hypot(se[a], se[b]), np.full(len(a), np.inf))
    names = [*"pqrst"][: len(levels)]
    found = Compared("", "", names, Estimates.without_errors(estimate), (), gaps)
    letters = found.letters()
    assert [not set(letters[i]) & set(letters[j]) for i, j in found.pairs] == (
        found.p < 0.05
    ).tolist()
    steps = [step.split(", ") for step in found.ranking().split(" > ")]
    for higher, lower in combinations(steps, 2):
        assert all(
            frozenset(map(names.index, (x, y))) in found.apart for x in higher for y in lower
        )


def test_one_key_merges_levels_that_are_alike_and_tests_it(typing):
    run = typing(
        "example interviews",
        "3, deletion, Enter, deleted, following style, Enter, Enter, Enter",
        "5, 2",
        "21, 1, following, Enter",
        "3, following, Enter",
    )
    assert "consonant > " in run and "Merged pause + vowel" in run
    assert "not enough evidence that the larger model fits better" in run


def test_variants_go_from_the_menus_to_a_table_a_figure_and_a_comparison(typing):
    run = typing(
        "example interviews",
        "3, variant, Enter, following style birth_year, Enter, Enter, speaker, Enter, 5, 2",
        "98, 1, yes, shares.png",
        "19, Enter",
        "~birth_year",
        "1, variant, ordered, zero glottal stop, style, Enter, Enter, speaker, Enter, 2",
        "+style||speaker",
    )
    assert "Error" not in run
    for said in (
        "Mixed multinomial regression",
        "Factors contributing to variant",
        "birth_year (curve)",
        "(zero < glottal < stop)",
        "uncorrelated",
    ):
        assert said in run
    assert Path("shares.png").exists()


@pytest.mark.parametrize("response", ["duration", "deletion", "variant"])
def test_centring_a_predictor_leaves_its_slopes_as_they_were(response):
    data = interviews().assign(place=lambda d: np.arange(len(d)) % 50 + 1000.0)
    data["centred"] = data["birth_year"] - data["birth_year"].mean()
    counted = ["deleted"] * (response == "deletion")
    found = []
    for year in ("birth_year", "centred"):
        terms = [year, "place", "style"]
        variables = vt.Variables(response, counted, terms, interactions=[(year, "style")])
        found.append(vt.marginal_means(vt.regress(data, variables), data, year, "style").to_frame())
    for column in ("estimate", "low", "high"):
        assert found[1][column].tolist() == approx(found[0][column].tolist(), rel=1e-3)


def test_a_knockout_is_called_neither_different_nor_alike():
    data = example("department_store").query("store != 'Saks' or r == 0")
    variables = vt.Variables("r", ["1"], ["store"])
    means = vt.marginal_means(vt.regress(data, variables), data, "store")
    assert means.to_frame()["estimate"].iloc[2] == 0
    assert means.to_frame()["letters"].fillna("").tolist() == ["b", "a", ""]
    assert "Macy's > Klein's; Saks (untested)." in flat(means.summary())
    two = data[data["store"] != "Klein's"]
    said = flat(vt.marginal_means(vt.regress(two, variables), two, "store").summary())
    assert "no test or letter" in said and "not enough evidence" not in said


def test_a_variant_that_three_tokens_lack_is_no_finding():
    data = interviews()
    few = data[data["variant"] != "glottal"].head(3).assign(following="rare")
    data = pd.concat([data.astype({"following": str}), few], ignore_index=True)
    model = vt.regress(data, vt.Variables("variant", [], ["following"]))
    pairs = vt.contrasts(model, data, "following").to_frame().query("variant == 'glottal'")
    has_rare = (pairs[["first", "second"]] == "rare").any(axis=1)
    assert pairs["p"].isna().tolist() == has_rare.tolist()


def test_a_pairs_interval_has_the_df_of_its_own_test():
    df = np.array([3.0, 12.0, 200.0])
    gaps = Estimates(np.ones(3), np.ones(3), df)
    low, _ = Compared("", "", [*"pqr"], Estimates.without_errors(np.zeros(3)), (), gaps).interval()
    # R's qtukey(0.95, 3, df)
    assert (1 - low) * np.sqrt(2) == approx([5.909663, 3.772929, 3.339376], rel=1e-4)


def test_means_say_that_they_leave_out_another_factors_knockout():
    data = example("department_store")
    data = data[(data["store"] != "Klein's") | (data["r"].astype(str) == "0")]
    assert "knockouts apart" in flat(vt.marginal_means(vt.regress(data, STORE), data, "word"))


def test_a_summary_says_that_the_parts_of_an_interaction_have_no_test():
    model = vt.one_level(interviews(), CASES["logistic"][0])
    assert "No test of following or style is made apart from" in flat(model.summary())
