"""The numbers behind histograms, boxes, bars, Q-Q plots and partial dependence."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import STORE, coin, example, factors

SEVEN = pd.DataFrame({"x": [0.1, 0.3, 0.3, 0.4, 0.6, 0.7, 2.5, None]})


def points(figure):
    return next(series for series in figure.series if series.kind == "points")


def test_a_value_on_an_edge_counts_in_the_bar_that_starts_there():
    figure = vt.plot_histogram(SEVEN[:6], "x", bar_width=0.1)
    assert figure.to_frame()["bar start"].tolist() == approx([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7])
    assert figure.to_frame()["tokens"].tolist() == [1, 0, 2, 1, 0, 1, 1]


def test_boxes_are_those_of_ggplot():
    figure = vt.plot_boxes(SEVEN, "x")
    # quantile(x) in R gives 0.3, 0.4 and 0.65, and 0.65 + 1.5 * 0.35 is under 2.5
    assert figure.to_frame().iloc[0, 1:].tolist() == approx([7, 0.1, 0.3, 0.4, 0.65, 0.7, 1])
    assert points(figure).x.tolist() == [2.5]
    assert "Left out: 1 token with no x." in figure.notes


def test_a_qq_plot_is_rs():
    figure = vt.plot_qq(SEVEN, "x")
    # qnorm(ppoints(7)) and qnorm(ppoints(11))[1] in R
    assert points(figure).x[:4] == approx([-1.3644887, -0.7582926, -0.3529340, 0], abs=1e-6)
    eleven = pd.DataFrame({"x": range(11)})
    assert points(vt.plot_qq(eleven, "x")).x[0] == approx(-1.690622, abs=1e-6)
    line = figure.series[0]
    assert np.interp([-0.6744898, 0.6744898], line.x, line.y) == approx([0.3, 0.65])


def test_a_thinned_qq_plot_keeps_its_tails():
    values = np.random.default_rng(1).normal(size=20_000)
    drawn = points(vt.plot_qq(pd.DataFrame({"x": values}), "x")).y
    assert len(drawn) <= 2000
    assert [*drawn[:20], *drawn[-20:]] == [*np.sort(values)[:20], *np.sort(values)[-20:]]


def test_the_residuals_of_one_factor_are_distances_from_its_means():
    data = example("interviews")[:500]
    model = vt.regress(data, vt.Variables("duration", predictors=["following"]))
    means = data.groupby("following", observed=True)["duration"].transform("mean")
    assert points(vt.plot_qq_residuals(model, data)).y == approx(np.sort(data["duration"] - means))


def test_random_intercepts_of_balanced_speakers_are_their_shrunken_means():
    data = pd.DataFrame({"speaker": [*"aabbcc"], "y": [0.5, 2.5, 10.5, 12.5, 5.5, 7.5]})
    model = vt.regress(data, vt.Variables("y", random=["speaker"]), reml=True)
    # The mean squares are 50 between speakers and 2 within, so each keeps 1 - 2/50 of its 5.
    drawn = points(vt.plot_qq_random(model))
    assert drawn.y == approx([-4.8, 0, 4.8], abs=1e-3)
    assert drawn.texts == ["a", "c", "b"]


def test_shares_and_the_areas_of_a_mosaic_are_labovs_counts():
    mosaic = vt.plot_mosaic(example("department_store"), "r", "store")
    saks = mosaic.to_frame().set_index(["store", "r"]).loc["Saks", "1"]
    assert saks.tolist() == approx([84, 177, 84 / 177])
    assert mosaic.thicknesses() / mosaic.thicknesses().sum() == approx(
        np.divide([216, 336, 177], 729)
    )
    assert "Saks (n = 177)" in mosaic.text()


@pytest.mark.parametrize("seed", range(4))
def test_no_token_is_lost(seed):
    rng = np.random.default_rng(seed)
    data = factors(rng, 80, v="pqr/", a="km/", b="uv")
    data["x"] = rng.normal(size=80).round(seed) * 10.0 ** rng.integers(-6, 7)
    data = data.mask(rng.random(data.shape) < 0.1)
    for figure, known in (
        (vt.plot_histogram(data, "x", "a"), data["x"].count()),
        (vt.plot_boxes(data, "x", "a", "b"), data["x"].count()),
        (vt.plot_variants(data, "v", ["a", "b"]), data["v"].isin([*"pqr"]).sum()),
    ):
        assert figure.to_frame()["tokens"].sum() == known
        assert f"Left out: {80 - known} tokens" in figure.notes[-1]
        assert figure.text().isascii()


def test_partial_dependence_is_the_mean_prediction_and_finds_a_simulated_step():
    rng = np.random.default_rng(1)
    data = factors(rng, 1500, a="pq", b="uvw").assign(x=rng.integers(12, size=1500))
    data["y"] = coin(rng, 4 * (data["x"] > 5) - 2)
    forest = vt.forest(data, vt.Variables("y", ["yes"], ["a", "b", "x"]), trees=15, per_node=3)
    line = vt.plot_partial_dependence(forest, data, "x", "a").series[1]
    assert line.y[3] == approx(forest.predict(data.assign(x=3, a="q")).mean())
    assert line.y[[2, 9]] == approx([0.119, 0.881], abs=0.08)
    assert np.ptp(points(vt.plot_partial_dependence(forest, data, "b")).y) < 0.06


def test_a_scatterplot_of_two_numbers_does_not_join_every_token():
    data = pd.DataFrame({"x": np.arange(200.0), "y": np.arange(200.0) % 2 + 0.5})
    line, dots = vt.scatterplot(data, "y", "x").series
    assert line.x == approx(np.arange(9.5, 200, 20))
    assert line.y == approx(np.ones(10))
    assert len(dots.x) == len(vt.scatterplot(data, "y", "x", lines="raw").series[0].x) == 200


def test_a_dot_is_called_an_author_only_if_it_is_one():
    def note(*contexts):
        variables = vt.Variables("form", ["new"], contexts, random=["author"])
        change = vt.change_over_time(example("letters"), variables, "year", simulations=19)
        return vt.plot(change).notes[0]

    assert note() == "Each dot is one author, sized by tokens."
    assert "tokens of one author that have the same clause" in note("clause")


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda data, model: vt.plot_histogram(data, "store"), "cannot be continuous"),
        (lambda data, model: vt.plot_histogram(data, "r", bar_width=1e-9), "over 200 bars"),
        (lambda data, model: vt.plot_boxes(data[:0], "r"), "No token has"),
        (lambda data, model: vt.plot_variants(data, "r", []), "one factor"),
        (lambda data, model: vt.plot_mosaic(data, "r", "r"), "different columns"),
        (lambda data, model: vt.plot_qq_residuals(model, data), "Only a model of a measurement"),
        (lambda data, model: vt.plot_qq_random(model), "no random effects"),
        (lambda data, model: vt.plot_partial_dependence(model, data, "store"), "needs a forest"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    data = example("department_store")
    with pytest.raises(vt.UserError, match=message):
        draw(data, vt.regress(data, replace(STORE, predictors=["store"])))


def test_the_menus_draw_each_and_ask_once_before_replacing_parts(typing):
    run = typing(
        "1, 2, interviews",
        "3, duration, Enter, following style, Enter, Enter, speaker, Enter",
        "one-level",
        "6, 17",
        "18",
        "forest, 10, Enter, Enter, Enter",
        "partial dependence, following, style",
        "stacked bars, variant, speaker, Enter",
        "restyle, height, 5",
        "8, a.svg",
        "8, a.svg",
        "yes",
    )
    assert "Q-Q plot of the residuals of duration" in run
    assert "Q-Q plot of the random effects of speaker" in run
    assert "Partial dependence on following by style" in run
    assert run.text.count("Replace ") == run.text.count("Replace a-1.svg") == 1
