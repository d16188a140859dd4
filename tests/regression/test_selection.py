"""Stepwise runs, and tests between models."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import DELETION, STORE, coin, example, factors, flat


def names(fit):
    return [term.name for term in fit.terms]


def test_step_down_and_both_on_the_department_stores():
    model = vt.stepwise(example("department_store"), STORE)
    assert model.deviance == approx(793.002, abs=5e-4)
    assert "store (1.08e-18) + word (8.18e-09) [A]" in flat(model)
    assert "word (8.18e-09) [D] Step-up and step-down agree." in flat(model)
    assert len(vt.stepwise(example("department_store"), STORE, threshold=0.07).fit.terms) == 3


def test_the_automatic_threshold_divides_by_the_comparisons():
    run = vt.stepwise(example("department_store"), STORE, direction="up", threshold=None).runs[0]
    assert [stage.threshold for stage in run.stages] == approx([0.05 / 3, 0.05 / 2, 0.05])


def test_silent_and_brief_runs():
    model = vt.stepwise(example("department_store"), STORE, direction="up")
    assert "trying with emphasis ..." in model.text(vt.Display(silent=True))
    assert "907.011" not in model.text(vt.Display(silent=True))
    assert model.text(vt.Display(intermediate=False)).count("Whole model") == 1


def test_when_the_two_directions_disagree_step_down_is_kept():
    rng = np.random.default_rng(2)
    shared, gap = rng.normal(size=(2, 200))
    data = factors(rng, 200, c="pq").assign(
        a=9 * shared + gap, b=9 * shared, y=gap + rng.normal(size=200)
    )
    model = vt.stepwise(data, vt.Variables("y", predictors=["a", "b"]), threshold=0.001)
    assert "disagree" in str(model)
    assert (names(model.runs[0].best.fit), names(model.fit)) == ([], ["a", "b"])


def test_an_interaction_enters_after_and_leaves_before_its_parts():
    variables = replace(DELETION, interactions=[("following", "style"), ("morphology", "style")])
    model = vt.stepwise(example("interviews"), variables)
    assert "following:style" in names(model.fit)
    assert "morphology:style" not in names(model.fit)
    for attempt in (a for run in model.runs for stage in run.stages for a in stage.attempts):
        assert {name for term in attempt.fit.terms for name in term.predictors} <= set(
            names(attempt.fit)
        )


def test_all_models_of_a_run_have_the_same_tokens():
    data = example("department_store").copy()
    data.loc[data.index[:29], "emphasis"] = None
    model = vt.stepwise(data, STORE)
    assert {a.fit.tokens for run in model.runs for stage in run.stages for a in stage.attempts} == {
        700
    }


def test_nested_models_are_judged_by_their_span():
    data = example("department_store")
    store, both, word = (
        vt.regress(data, replace(STORE, predictors=p))
        for p in (["store"], ["store", "word"], ["word"])
    )
    assert vt.compare_nested(both, store, data).table("Test")["p"].item() == approx(
        8.18e-9, rel=1e-3
    )
    merged = vt.recode(data, "store", {"Saks": "Macy's"}).data
    test = vt.compare_nested(store, vt.regress(merged, store.sample.variables), data, merged).table(
        "Test"
    )
    cells = np.array([[84, 93], [125, 211]])  # the G test of Saks against Macy's
    g = 2 * np.sum(cells * np.log(cells * cells.sum() / np.outer(cells.sum(1), cells.sum(0))))
    assert test.iloc[0, :2].tolist() == approx([g, 1])
    with pytest.raises(vt.UserError, match="not nested"):
        vt.compare_nested(store, word, data)
    with pytest.raises(vt.UserError, match="different tokens"):
        vt.compare_nested(both, vt.regress(data[1:], store.sample.variables), data, data[1:])
    with pytest.raises(vt.UserError, match="different responses"):
        vt.compare_nested(
            both, vt.regress(data, vt.Variables("emphasis", ["normal"], ["store"])), data
        )


def test_a_social_factor_without_effect_is_selected_far_too_often_without_the_speaker():
    rng, runs = np.random.default_rng(1), 150
    plain = mixed = 0
    for seed in range(runs):
        speaker = np.repeat(np.arange(12), 40)
        data = factors(rng, 480).assign(
            speaker=speaker, sex=speaker % 2, y=coin(rng, rng.normal(size=12)[speaker])
        )
        variables = vt.Variables("y", ["yes"], ["sex"], continuous=[])
        plain += bool(vt.stepwise(data, variables, direction="up").fit.terms)
        # With 19 replicates the smallest p-value is 0.05, which makes an exact test at that level.
        options = {"direction": "up", "replicates": 19, "threshold": 0.0501, "seed": seed}
        mixed += bool(
            vt.stepwise(data, replace(variables, random=["speaker"]), **options).fit.terms
        )
    assert plain / runs > 0.35
    assert 0.01 < mixed / runs < 0.09


def test_simulated_p_values_follow_the_seed_and_say_so():
    data, variables = (
        example("interviews"),
        vt.Variables("duration", predictors=["sex"], random=["speaker"]),
    )
    first, again = (vt.one_level(data, variables, replicates=99, seed=3) for _ in range(2))
    assert first.tests == again.tests
    assert first.tests[0][1].p == approx(vt.one_level(data, variables).tests[0][1].p, abs=0.12)
    assert "simulated from the smaller model, with 99 replicates" in flat(first)
