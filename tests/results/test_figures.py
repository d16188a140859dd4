from dataclasses import replace
from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from pytest import approx

import varbrul_tree as vt
from tests.support import DELETION, STORE, coin, example, factors
from varbrul_tree.render.picture import STYLE


def test_rates_have_wilsons_interval():
    saks = vt.plot_rates(example("department_store"), STORE, "store").to_frame().iloc[2]
    # prop.test(84, 177, correct = FALSE) in R
    assert saks.iloc[2:].tolist() == approx([84 / 177, 0.4023352, 0.5478975, 177], abs=1e-6)


def test_predicted_effects_of_a_saturated_model_are_the_observed_rates():
    data = example("department_store")
    model = vt.regress(
        data, replace(STORE, predictors=["store", "word"], interactions=[("store", "word")])
    )
    frame = (
        vt.plot_predicted(model, data, "store", "word")
        .to_frame()
        .set_index(["drawn as", "word", "store"])
    )
    assert frame.loc[("points", "flooR", "Saks")].iloc[0] == approx(52 / 82)
    observed = vt.plot_observed(model, data).to_frame()
    assert observed["observed"].tolist() == approx(observed["predicted"].tolist())
    assert vt.plot_residuals(model, data).to_frame().iloc[:, 2].abs().max() < 1e-8


def test_apparent_time_has_a_dot_per_speaker():
    frame = vt.plot_apparent_time(
        example("interviews"), DELETION, "birth_year", "speaker", "sex"
    ).to_frame()
    dots = frame[frame["drawn as"] == "points"]
    assert (len(dots), dots["tokens"].sum()) == (40, 3000)


@pytest.mark.parametrize(
    "result",
    [
        lambda data: vt.one_level(data, DELETION),
        lambda data: vt.optimise(data, DELETION, "RePrInDT", repetitions=5),
        lambda data: vt.prindt(
            data, vt.Variables("duration", predictors=["following", "style"]), repetitions=3
        ),
        lambda data: vt.forest(data, DELETION, trees=10),
        lambda data: vt.compare(data, DELETION, repetitions=3, folds=2),
        lambda data: vt.change_over_time(
            data, replace(DELETION, predictors=["style"]), "birth_year", simulations=19
        ),
    ],
)
def test_every_figure_of_a_result_draws_in_the_terminal_and_in_print(result):
    found = result(example("interviews"))
    for name in vt.figure_names(found)[:3]:
        figure = vt.plot(found, name)
        assert figure.text(width=60).isascii()
        assert max(map(len, figure.text(width=60).splitlines())) <= 60
        assert len(figure.to_frame())
        assert figure.image(dpi=30).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("suffix", "start"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")]
)
def test_formats(suffix, start):
    vt.save_figure(vt.plot_rates(example("department_store"), STORE, "store"), f"a{suffix}")
    assert Path(f"a{suffix}").read_bytes().startswith(start)


def test_nothing_overlaps_in_a_large_tree():
    rng = np.random.default_rng(1)
    data = factors(rng, 20_000, a="pq", b="uvw", c="mn").assign(
        word=rng.integers(90, size=20_000), x=rng.normal(size=20_000)
    )
    data["y"] = coin(
        rng, 2.5 * (data["word"] % 2) + data["x"] + (data["a"] == "p") + (data["b"] == "u") - 2
    )
    data["word"] = "a_long_word_" + data["word"].astype(str)
    model = vt.ctree(data, vt.Variables("y", ["yes"], ["word", "a", "b", "x"]), max_depth=5)
    assert len(model.tree.leaves) >= 25 and len(model.tree.splits[0].left_levels) >= 40
    with matplotlib.rc_context(STYLE):
        canvas = Figure()
        vt.plot(model).draw(canvas)
        renderer = FigureCanvasAgg(canvas).get_renderer()
        boxes = [text.get_window_extent(renderer) for text in canvas.axes[0].texts]
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    drawn = " ".join(text.get_text() for text in canvas.axes[0].texts)
    assert all(level in drawn for level in data["word"].unique())
