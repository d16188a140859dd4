"""Figures on paper: their size, their parts, their style and their fonts."""

import io
import re
from functools import cache
from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas
from matplotlib.image import imread
from matplotlib.text import Text

import varbrul_tree as vt
from tests.support import STORE, coin, example, factors, needs_shared, shared
from varbrul_tree.base import BLACK, Axis, Series
from varbrul_tree.render import lacking_glyphs, paper_fonts
from varbrul_tree.render.paper_ink import Ink
from varbrul_tree.render.picture import STYLE
from varbrul_tree.results import Plot


def legible_texts(page):
    """Its texts, having checked that it fits a page and that all can be read."""
    with matplotlib.rc_context(STYLE):
        canvas = Canvas(dpi=200)
        page.draw(canvas)
        renderer = FigureCanvasAgg(canvas).get_renderer()
        canvas.draw_without_rendering()
        texts = [text for text in canvas.findobj(Text) if text.get_text() and text.get_visible()]
        if len(canvas.axes) == 1 and not canvas.axes[0].axison:
            hidden = [*canvas.axes[0].xaxis.findobj(Text), *canvas.axes[0].yaxis.findobj(Text)]
            texts = [text for text in texts if text not in hidden]
        boxes = [(text.get_text(), text.get_window_extent(renderer).padded(-1)) for text in texts]
    assert (canvas.get_size_inches() <= [6.5, 8]).all()
    assert min(text.get_fontsize() for text in texts) >= 7
    assert [
        s for s, box in boxes if not all(canvas.bbox.contains(*at) for at in box.corners())
    ] == []
    assert [(s, t) for (s, a), (t, b) in combinations(boxes, 2) if a.overlaps(b)] == []
    return [text for text, _ in boxes]


def pixels(figure, **options):
    return imread(io.BytesIO(figure.image(dpi=40, **options)))


def random_chart(seed):
    rng = np.random.default_rng(seed)

    def words(most):
        return " ".join(
            "Wordiness"[: rng.integers(1, 10)] for _ in range(rng.integers(1, most + 1))
        )

    levels = [f"{words(rng.choice([1, 1, 9]))}{i}" for i in range(rng.choice([2, 19, 60]))]
    panels = [words(6) for _ in range(rng.choice([1, 2, 5]))]
    keys = [f"{words(4)}{i}" for i in range(rng.choice([1, 3, 19]))]
    scale = 10.0 ** rng.integers(-5, 7)
    places = np.arange(len(levels)) * 1.0
    series = [
        Series("points", places, rng.normal(size=len(places)) * scale, key, style)
        for style, key in enumerate(keys)
    ]
    x = Axis(words(8), levels if seed % 3 else ())
    chart = Plot(words(25), x, Axis(words(8)), series, words(3), panels, 3, notes=[words(60)])
    return chart.turned_if_crowded() if seed % 3 == 1 else chart


@cache
def large_tree():
    rng = np.random.default_rng(1)
    data = factors(rng, 6000, a="pq", b="uvw").assign(x=rng.normal(size=6000).round(2))
    word = rng.integers(40, size=6000)
    data["y"] = coin(rng, 2.5 * (word % 2) + data["x"] + (data["a"] == "p") - 2)
    data["word"] = [f"a_long_word_{number}" for number in word]
    return vt.ctree(data, vt.Variables("y", ["yes"], ["word", "a", "b", "x"]), max_depth=4)


def rates():
    return vt.plot_rates(example("department_store"), STORE, "store", "word")


@pytest.mark.parametrize("seed", range(6))
def test_every_page_of_a_random_chart_is_legible(seed):
    for page in random_chart(seed).pages()[:2]:
        legible_texts(page)


@needs_shared
def test_each_of_118_speakers_is_on_one_page():
    data = shared("field/sao_paulo_r.csv")
    figure = vt.plot_rates(data, vt.Variables("VD", ["retroflexo"]), "INFORMANTE")
    texts = [text for page in figure.pages() for text in legible_texts(page)]
    assert all(texts.count(name) == 1 for name in data["INFORMANTE"].unique())


def test_the_parts_of_a_tree_hold_each_leaf_once_with_its_own_share():
    pages = vt.plot(large_tree()).pages()
    texts = [text for page in pages for text in legible_texts(page)]
    assert sorted(int(n) for n in re.findall(r"see part (\d+)", " ".join(texts))) == [
        *range(2, len(pages) + 1)
    ]
    drawn = []
    for page in pages:
        leaves = [node for node in page.nodes if not (node.children or node.continued)]
        drawn += zip((leaf.label[0] for leaf in leaves), page.leaves.shares[:, 0], strict=True)
    leaves = large_tree().tree.leaves
    assert pages[1:]
    assert sorted(drawn) == sorted((f"Node {leaf.id}", leaf.counts[1] / leaf.n) for leaf in leaves)


def test_parts_are_saved_as_pages_or_numbered_files_and_replace_nothing():
    figure = vt.plot(large_tree())
    count = len(figure.pages())
    assert f"on {count} pages" in vt.save_figure(figure, "tree.pdf").text()
    assert f"/Count {count}".encode() in Path("tree.pdf").read_bytes()
    Path("tree-2.svg").write_text("mine")
    with pytest.raises(vt.UserError, match=r"tree-2\.svg exists"):
        vt.save_figure(figure, "tree.svg")
    assert not Path("tree-1.svg").exists()
    vt.save_figure(figure, "tree.svg", overwrite=True)
    assert len([*Path().glob("tree*.svg")]) == count


@pytest.mark.parametrize(
    "draw", [rates, lambda: vt.plot(vt.ctree(example("department_store"), STORE))]
)
def test_charts_and_trees_take_every_option(draw):
    figure = draw()
    words = {"title": "$a$ title", "x_label": "across", "y_label": "up", "notes": "A note."}
    styled = vt.style_figure(figure, **words, width=5, height=6, greyscale=True)
    assert set(words.values()) <= set(legible_texts(styled))
    assert "$a$ title" in styled.text() and "$a$ title" not in figure.text()
    assert pixels(styled).shape[:2] == (240, 200)
    assert np.ptp(pixels(styled)[..., :3], axis=2).max() == 0
    bare = styled.image(".svg", captioned=False).decode()
    assert "across" in bare and "$a$ title" not in bare and "A note." not in bare
    assert vt.style_figure(figure, width=20, height=20).pages()[0].look.width == 6.5


def test_values_that_limits_hide_are_counted():
    # Of the six rates, only Saks' 52/82 in "floor" is over 0.55.
    cut = vt.style_figure(rates(), y_limits=(0, 0.55))
    assert cut.notes[-1] == "Beyond the limits of the axes: 1 of the 6 plotted values."
    assert vt.style_figure(cut, y_limits=()).notes == rates().notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x_limits": (0, 1)}, "no numbers"),
        ({"y_limits": (1, 1)}, "two different numbers"),
        ({"y_limits": (1, 2, 3)}, "two different numbers"),
        ({"width": 1}, "at least 2 inches"),
        ({"height": 2}, "does not fit this size"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(vt.UserError, match=message):
        vt.style_figure(rates(), **options)


def test_no_two_styles_differ_by_colour_alone():
    inks = [Ink(style, greyscale=False) for style in range(24)]
    assert len({(ink.marker["marker"], ink.marker["markeredgewidth"]) for ink in inks}) == 24
    assert len({ink.fill()["hatch"] for ink in inks[1:]}) == 23


def test_only_ordered_variants_run_from_dark_to_light():
    data = example("interviews")
    variables = vt.Variables("variant", predictors=["style"])
    for table, is_ordered in ((data, False), (vt.set_kind(data, "variant", "ordered").data, True)):
        assert vt.plot(vt.ctree(table, variables)).leaves.ordered == is_ordered
        assert vt.plot_variants(table, "variant", "style").ordered == is_ordered


def test_a_line_is_broken_at_a_gap_in_the_terminal_too():
    line = Series("line", np.array([0, 1, np.nan, 9, 10]), np.zeros(5), style=BLACK)
    assert re.search("@ {40,}@", Plot("", Axis("x"), Axis("y", ["a"]), [line]).text())


def test_chinese_is_drawn_with_a_font_of_the_system():
    if lacking_glyphs(["北南"]):
        pytest.skip("no font here has Chinese")
    north, south = (pixels(vt.style_figure(rates(), title=title)) for title in "北南")
    assert (north != south).any()  # boxes would be alike


def test_saving_names_the_characters_that_no_font_has(monkeypatch):
    monkeypatch.setattr(paper_fonts, "_installed", list)
    said = vt.save_figure(vt.style_figure(rates(), title="t͡ʃ \U00010450"), "a.svg").text()
    assert "no font on this computer has \U00010450 (U+10450), so" in said


def test_the_menus_restyle_and_save_the_last_figure_and_a_replay_repeats_it(typing):
    run = typing(
        "1, 2, interviews",
        "histogram, duration, Enter, 50",
        "restyle, title, Long and short",
        "restyle, x limits, 100 300",
        "restyle, greyscale, Enter",
        "6, 8, a.svg",
        "main, 11, 6, work",
    )
    assert "Beyond the limits" in run
    saved = Path("a.svg").read_text("utf-8")
    assert "Long and short" in saved and "#0072b2" not in saved
    again = vt.replay("work.labbook").last_figure().result()
    assert (again.title, again.x.limits, again.look.greyscale) == (
        "Long and short",
        (100, 300),
        True,
    )
