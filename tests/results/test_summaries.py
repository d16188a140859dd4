"""What a summary says must follow from the numbers, and fit its window."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import varbrul_tree as vt
from tests.support import STORE, coin, example, factors, flat
from tests.test_interface import every_result
from varbrul_tree.base.table import Table
from varbrul_tree.render.text import Window
from varbrul_tree.results.result import STANDARD
from varbrul_tree.results.summary import Summary


def meaning(result):
    return " ".join(result.summary().meaning)


def simulated(seed, effect):
    rng = np.random.default_rng(seed)
    data = factors(rng, 400, a="pq", b="uvw").assign(x=rng.normal(size=400))
    return data.assign(y=coin(rng, effect * (data["a"] == "p") - effect / 2 * data["x"]))


def test_labovs_stores_in_words():
    said = meaning(vt.one_level(example("department_store"), STORE))
    assert said == (
        "store and word are significant. In store, Saks favours r = 1 most, and Klein's least. "
        "There is not enough evidence for an effect of emphasis."
    )


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("run", [vt.one_level, vt.stepwise])
def test_the_words_follow_the_p_values(run, seed):
    model = run(simulated(seed, seed % 3 / 2), vt.Variables("y", ["yes"], ["a", "b", "x"]))
    significant = {term.name for term, test in model.tests if test.p < 0.05}
    claimed, _, rest = meaning(model).partition("There is not enough evidence for an effect of")
    assert set(re.findall(r"\b[abx]\b", claimed)) == significant
    assert set(re.findall(r"\b[abx]\b", rest)) == {"a", "b", "x"} - significant
    assert str(model.summary()).count(" *\n") == len(significant)


@pytest.mark.parametrize(("effect", "word"), [(2, "falls"), (-2, "rises")])
def test_the_direction_of_a_slope(effect, word):
    model = vt.one_level(simulated(1, effect), vt.Variables("y", ["yes"], ["x"]))
    assert f"As x goes up, y = yes {word}." in meaning(model)


@pytest.mark.parametrize("effect", [0, 2])
def test_nested_models_and_the_comparison_in_words(effect):
    data = simulated(5, effect)
    variables = vt.Variables("y", ["yes"], ["a", "x"])
    nested = vt.compare_nested(
        vt.regress(data, variables, terms=["a"]), vt.regress(data, variables), data
    )
    assert ("not enough evidence" in meaning(nested)) == (nested.test.p >= 0.05) == (effect == 0)
    comparison = vt.compare(data, variables, repetitions=9)
    first, second = comparison.to_frame().held_out.sort_values().index[:-3:-1]
    beats_guessing = comparison.lead(first, "baseline")[1] > 0
    assert ("not enough evidence" in meaning(comparison)) != beats_guessing == bool(effect)
    if effect:
        gap, low, _ = comparison.lead(first, second)
        assert (
            f"{'A' if low > 0 else 'No'} clear winner: {first} leads {second} by {gap:.3f}"
            in meaning(comparison)
        )


def test_lost_tokens_and_knockouts_are_warnings():
    data = simulated(3, 1)
    data.loc[data["b"] == "w", "y"] = "no"
    data.loc[:6, "x"] = np.nan
    warnings = flat(vt.one_level(data, vt.Variables("y", ["yes"], ["b", "x"])).summary().warnings)
    assert "393 of 400 tokens used; left out: 7 with no x" in warnings
    assert "Knockout: b = w" in warnings


def test_every_kind_of_result_fits_and_none_says_no_effect():
    for result in every_result().values():
        lines = result.summary().lines(STANDARD.decimals, Window(80, 19))
        assert 0 < len(lines) <= 19
        assert max(len(line.text) for line in lines) <= 80
        assert not re.search("no (effect|difference)", meaning(result))


@given(st.integers(0, 60), st.integers(0, 4), st.integers(12, 40))
def test_a_table_gives_way_to_the_warnings_and_the_meaning(rows, warnings, height):
    table = Table("Title", ["a"], [[i] for i in range(rows)])
    summary = Summary([table], [f"Mind {i}." for i in range(warnings)], ["It means this."])
    lines = [line.text for line in summary.lines(3, Window(80, height))]
    assert len(lines) <= height
    assert lines[0] == "Title"
    assert lines[-1 - warnings :] == [
        *(f"Warning: Mind {i}." for i in range(warnings)),
        "It means this.",
    ]
    assert (
        not rows
        or str(rows - 1) in map(str.strip, lines)
        or any("96 reads all" in x for x in lines)
    )


def test_models_that_predict_alike_are_not_said_to_lead_each_other():
    rng = np.random.default_rng(0)
    style = rng.choice(["casual", "careful"], 600)
    is_yes = rng.random(600) < np.where(style == "casual", 0.85, 0.15)
    data = pd.DataFrame({"style": style, "y": np.where(is_yes, "yes", "no")})
    comparison = vt.compare(data, vt.Variables("y", ["yes"], ["style"]), repetitions=9)
    assert re.search(r"No clear winner: \w+ scores exactly as \w+ does", meaning(comparison))
