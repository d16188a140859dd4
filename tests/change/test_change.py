from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import entr, expit
from scipy.stats import kstest

import varbrul_tree as vt
from tests.support import SHARED, coin, example, flat, from_r, needs_shared
from varbrul_tree.change import resample
from varbrul_tree.change.refit import Columns, refit
from varbrul_tree.change.study import Study
from varbrul_tree.regression.families import Binomial
from varbrul_tree.regression.linear_algebra import orthonormal
from varbrul_tree.regression.plain import irls
from varbrul_tree.regression.response import Response

LETTERS = vt.Variables("form", ["new"], ["clause"], random=["author"])
BY_AUTHOR = vt.Variables("y", ["yes"], random=["author"])


def corpus(rng, sd, authors=36, bend=0.0, tokens=944):
    author = rng.integers(authors, size=tokens)
    t = np.linspace(-1, 1, authors)[author]
    log_odds = 2 * t + bend * t**2 + rng.normal(0, sd, authors)[author]
    return pd.DataFrame({"author": author, "year": 1500 + 75 * t, "y": coin(rng, log_odds)})


def test_the_bundled_letters_show_the_lesson():
    found = vt.change_over_time(example("letters"), LETTERS, time="year", inference="classic")
    r = from_r()["change"]
    assert found.table("1.").loc["year"].tolist()[:2] == approx(
        [r["slope"], r["slope_se"]], rel=1e-5
    )
    assert found.table("1.").loc["year squared"].iloc[2] == approx(r["quadratic_term"])
    assert (found.curvature.test.statistic, found.rates["clause"].test.statistic) == approx(
        (r["quadratic_drop"], r["rate_drop"])
    )
    assert found.sd == approx(r["sd"], abs=0.002)
    assert found.p_quadratic < 0.01 < 0.05 < found.p_simulated
    assert "enough to explain it" in flat(found)
    halfway = found.table("The 50% point").loc["main", "linear"]
    line = vt.regress(
        example("letters"), replace(LETTERS.fixed_only(), predictors=["clause", "year"])
    )
    assert line.predict(pd.DataFrame({"clause": ["main"], "year": [halfway]})).item() == approx(0.5)


def test_the_rate_and_the_halfway_point_are_the_mixed_models():
    letters, r = example("letters"), from_r()["change"]
    found = vt.change_over_time(letters, LETTERS, "year", simulations=19)
    assert found.slope == approx(r["mixed_slope"], rel=1e-3)
    assert found.table("1.").loc["year"].iloc[1] > 1.5 * r["slope_se"]
    halfway = found.table("The 50% point").loc["main", "linear"]
    mixed = vt.regress(letters, replace(LETTERS, predictors=["clause", "year"]))
    assert mixed.predict(pd.DataFrame({"clause": ["main"], "year": [halfway]})).item() == approx(
        0.5, abs=1e-4
    )


def test_no_conclusion_claims_to_allow_for_authors_whose_sd_was_set_to_0():
    data = corpus(np.random.default_rng(1), 0.55, bend=-2.5)
    said = flat(vt.change_over_time(data, BY_AUTHOR, "year", sd=0, simulations=99))
    assert "as you set it" in said
    assert "even allowing" not in said


def test_the_chosen_predictors_stay_as_they_were(program):
    run = program("1|2|3|5|1|form||new|clause year||||14|year|0|||19|2")
    assert "Constant rate" not in run
    assert "clause (p" in run


def test_the_false_positive_rate_is_5_percent_only_without_noise():
    data = corpus(np.random.default_rng(1), 0.55)
    assert vt.change_over_time(data, BY_AUTHOR, "year", sd=0).false_positive_rate == approx(
        0.05, abs=0.015
    )
    assert 0.14 < vt.change_over_time(data, BY_AUTHOR, "year", sd=0.55).false_positive_rate < 0.28


def test_the_simulated_p_value_keeps_its_level_where_chi_squared_does_not():
    rng = np.random.default_rng(1)
    found = [
        vt.change_over_time(corpus(rng, 0.55), BY_AUTHOR, "year", simulations=99, seed=seed)
        for seed in range(150)
    ]
    assert np.mean([each.p_quadratic < 0.05 for each in found]) > 0.14
    assert np.mean([each.p_simulated < 0.05 for each in found]) < 0.10


def test_a_true_bend_is_detected():
    found = vt.change_over_time(
        corpus(np.random.default_rng(1), 0.55, bend=-2.5), BY_AUTHOR, "year", simulations=499
    )
    assert found.p_simulated < 0.01
    assert "really bent" in flat(found)
    scores = found.table("2.").loc["author"]["log loss"]
    assert scores.iloc[1] < scores.iloc[0] < np.log(2)


def test_few_units_are_warned_of_and_knockouts_are_counted():
    found = vt.change_over_time(
        corpus(np.random.default_rng(2), 0, authors=4, tokens=24), BY_AUTHOR, "year", simulations=99
    )
    assert "4 units and 4 time points are too few" in flat(found)
    assert found.degenerate > 0
    assert "had a knockout or no variation" in flat(found)
    assert "nan" not in str(found)


def test_an_abrupt_change_is_refused_with_the_reason():
    data = pd.DataFrame({"year": np.arange(40), "y": ["no"] * 20 + ["yes"] * 20})
    with pytest.raises(vt.UserError, match="do not overlap"):
        vt.change_over_time(data, BY_AUTHOR.fixed_only(), "year")


@given(st.integers(0, 10**6))
def test_a_batch_of_refits_has_the_deviances_of_single_fits(seed):
    rng = np.random.default_rng(seed)
    x, count = orthonormal(np.vander(np.linspace(-1, 1, 7), 3))[0], rng.integers(1, 6, 7)
    hits = rng.binomial(count, rng.random((20, 1))) * 1.0
    batch = refit(Columns(x), hits, count * 1.0, np.zeros(7))
    single = [irls(x, Response(Binomial(), count * 1.0, row)) for row in hits]
    assert batch.deviance == approx([solution.deviance for solution, _ in single], abs=1e-5)
    assert batch.degenerate.tolist() == [runaway.any() for _, runaway in single]


def test_refits_of_very_many_cells_have_them_too():
    rng = np.random.default_rng(0)
    cells = 45_000
    rare = np.equal.outer(np.arange(cells) // 3, [0, 1])
    x = orthonormal(np.column_stack([np.vander(rng.normal(size=cells), 3), rare]))[0]
    count = np.ones((12, cells))
    count[::4, :3] = 0  # as when a level's only author is not drawn
    hits = count * (rng.random(count.shape) < 0.4)
    batch = refit(Columns(x), hits, count, np.zeros(cells))
    single = [irls(x, Response(Binomial(), n, row)) for n, row in zip(count, hits, strict=True)]
    assert batch.deviance == approx([solution.deviance for solution, _ in single], abs=1e-5)
    is_knockout = [(hits[:, level].sum(1) % 3 == 0) & count[:, level].any(1) for level in rare.T]
    assert batch.degenerate.tolist() == np.any(is_knockout, 0).tolist()
    assert 0 < batch.degenerate.sum() < 12


def test_among_very_many_cells_the_simulations_keep_their_distribution():
    rng = np.random.default_rng(0)
    data = corpus(rng, 0, tokens=9_000).assign(length=rng.integers(600, size=9_000))
    variables = replace(BY_AUTHOR, predictors=["length"], continuous=["length"])
    study = Study.of(data, variables, "year", "author")
    assert 6_700 < len(study.cells) < 8_000
    curves = [study.curve(), study.curve(study.square)]
    null = resample.simulated(study, curves, 0, 1_000, rng)
    assert kstest(null.drop(), "chi2", [1]).pvalue > 0.01

    # On average, a deviance is twice the entropy, less the number of coefficients.
    p = expit(study.by_cell(curves[0].log_odds))
    count = study.cells.response.count
    assert null.by_curve[0].mean() == approx(2 * count @ (entr(p) + entr(1 - p)) - 3, abs=8)
    brier = resample.held_out_scores(study, curves, False, 200, rng)[0, 1]
    assert brier == approx(count @ (p * (1 - p)) / 9_000, abs=0.003)


@needs_shared
def test_ellegards_counts_from_the_menus(program):
    adjust = "7|14|classic|9|2|1|type|affdecl||2|end|1||1575|3|do other|||9"
    run = program(
        f"{adjust}|5|14|variant||do|year|type||0|||0", SHARED / "data/languageR/periphrastic_do.csv"
    )
    for said in (
        "5,324 tokens used",
        "year 0.035777",
        "by 0.6036 (p = 0.437)",
        "by 0.9950",
        "0.995 2 0.608",
    ):
        assert said in run


def test_information_is_the_same_with_and_without_the_products_of_pairs():
    rng = np.random.default_rng(1)
    for cells in (50, 70_000):
        x = rng.normal(size=(cells, 4))
        weights = rng.random((2, cells))
        by_hand = np.einsum("sc,ci,cj->sij", weights, x, x)
        assert Columns(x).information(weights) == approx(by_hand)
