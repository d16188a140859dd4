"""Marginal means and contrasts, against emmeans; and the letters and rankings made from them."""

from itertools import combinations
from pathlib import Path

import numpy as np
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
