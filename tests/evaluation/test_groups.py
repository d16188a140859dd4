"""Comparing any number of groups, down to single speakers."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import chi2

import varbrul_tree as vt
from tests.support import DELETION, ROOT, coin, example, factors, flat
from varbrul_tree.render.text import Window

SIMPLE = replace(DELETION, predictors=["following", "style"], random=["speaker"])
VARIANTS = replace(SIMPLE, response="variant", application=[])


@cache
def fourteen_speakers():
    data = example("interviews")
    return data[data["speaker"].cat.codes < 14]


def test_single_speakers_get_the_variance_test_of_lme4():
    """lmer(y ~ following + style + sex + (1 | speaker)) by ML, and with (1 | speaker:style)."""
    data = fourteen_speakers()
    own = 2 * (data["speaker"].cat.codes + 1) * (data["style"] == "casual")
    variables = vt.Variables("y", [], ["following", "style", "sex"], random=["speaker"])
    found = vt.compare_groups(data.assign(y=data["duration"] + own), variables, "speaker")
    test = dict(found.differences)["style:speaker"]
    assert test.statistic == approx(7.894433, abs=0.01)
    assert test.p == approx(chi2.sf(7.894433, 1) / 2, rel=0.01)
    assert not any(model.fit.random for model in found.models.values())
    assert "No test for sex" in flat(found.summary())
    assert "In every group: sex is constant" in flat(found)


def test_a_hundred_groups_run_down_the_rows_and_none_is_lost():
    rng = np.random.default_rng(1)
    data = factors(rng, 3000, a="pq").assign(speaker=[f"s{i // 30:02}" for i in range(3000)])
    data["y"] = coin(rng, np.where(data["speaker"] == "s07", -99, data["a"] == "p"))
    found = vt.compare_groups(data, vt.Variables("y", ["yes"], ["a"]), "speaker")
    assert "s07 has no model (30 tokens)" in flat(found.summary())
    weights = found.table("a: each group's")
    assert list(weights.columns) == ["p", "%", "n", "q", "%", "n"]
    assert weights["n"].to_numpy().sum() == 2970
    assert max(map(len, found.text().splitlines())) <= 80
    assert "more line" not in str([line.text for line in found.summary().lines(3, Window(80, 19))])
    assert list(vt.plot(found).y.levels) == list(found.models)


def test_many_towns_do_not_differ_just_because_their_speakers_do():
    rng = np.random.default_rng(2)
    speaker = np.arange(3900) // 100
    data = factors(rng, 3900, a="pq").assign(speaker=speaker, town=speaker // 3)
    data["y"] = rng.normal(size=3900) + (data["a"] == "p") * rng.normal(size=39)[speaker]
    variables = vt.Variables("y", [], ["a"], random=["speaker"])
    assert vt.compare_groups(data, variables, "town").differences[0][1].p > 0.05
    data["y"] += (data["a"] == "p") * 3 * rng.normal(size=13)[speaker // 3]
    assert vt.compare_groups(data, variables, "town").differences[0][1].p < 0.001


def test_speakers_who_share_a_label_are_separate_groups():
    data = fourteen_speakers()
    shared = data.assign(speaker=(data["speaker"].cat.codes // 2).astype(str))
    found = vt.compare_groups(shared, replace(SIMPLE, nested={"speaker": "sex"}), "speaker")
    assert sorted(m.tokens for m in found.models.values()) == sorted(
        data["speaker"].astype(str).value_counts()
    )


def test_each_weight_has_its_percentage_and_tokens_and_one_figure_names_the_groups():
    variables = vt.Variables("r", ["1"], ["word"])
    found = vt.compare_groups(example("department_store"), variables, "store")
    table = found.table("Each group's").set_index("level")
    at = list(table.columns).index("Saks")
    # Labov's counts at Saks: 52 of 82 in "floor", and 32 of 95 in "fourth".
    gap = np.log(52 / 30) - np.log(32 / 63)
    weight = 1 / (1 + np.exp(-gap * 95 / 177))
    assert list(table.loc["flooR"].iloc[at : at + 3]) == approx([weight, 5200 / 82, 82])
    figure = vt.plot(found)
    assert set(figure.keys()) == {"Saks", "Macy's", "Klein's"}
    saks = next(series for series in figure.series if series.label == "Saks")
    assert saks.x[list(figure.y.levels).index("word: flooR")] == approx(weight)


@pytest.mark.parametrize("kind", ["codes", "ordered"])
@pytest.mark.parametrize("by", ["sex", "speaker"])
def test_several_variants(kind, by):
    data = fourteen_speakers()[:450]
    data = vt.set_kind(data, "variant", kind).data if kind == "ordered" else data
    found = vt.compare_groups(data, VARIANTS, by)
    assert ("variant = glottal" in found.text()) == (kind == "codes")
    assert all(test.exists for _, test in found.differences)
    assert len(vt.plot(found).panels) == (3 if kind == "codes" else 1) * (1 if by == "sex" else 2)


def test_curves_are_read_off_at_the_same_values():
    variables = vt.Variables("deletion", ["deleted"], ["duration"], curves=["duration"])
    data = fourteen_speakers()
    found = vt.compare_groups(data, variables, "sex")
    table = found.table("Each group's")
    assert len(table) == 5
    at = data[:5].assign(duration=table["level"].to_numpy(float))
    alone = vt.regress(data[data["sex"] == "male"], variables)
    p = alone.predictions(at)["p_deleted"].to_numpy()
    assert list(table["male"]) == approx(np.log(p / (1 - p)) - np.log(p[2] / (1 - p[2])), abs=1e-6)
    assert set(vt.plot(found, "all groups' curves of duration").keys()) == {"female", "male"}


def test_tokens_in_no_group_are_counted():
    data = fourteen_speakers()
    data = data.assign(sex=np.where(np.arange(len(data)) < 9, "/", data["sex"]))
    assert "In no group: 9 tokens" in flat(vt.compare_groups(data, SIMPLE, "sex").summary())


def test_the_example_is_a_whole_study():
    session = vt.replay(ROOT / "examples" / "groups.labbook")
    results = {entry.step.action: entry.result() for entry in session.entries}
    assert list(results["compare_groups"].models) == ["older", "middle", "younger"]
    assert "younger" in flat(results["journal_table"])
    # As its last note says, and as the tokens were simulated.
    assert all(test.p > 0.05 for _, test in results["compare_groups"].differences)
    assert results["grammar_distances"].p > 0.05


def test_mean_positions_are_on_one_scale_though_a_group_lacks_a_rating():
    rng = np.random.default_rng(3)
    data = factors(rng, 400, a="pq", town="AB")
    rating = rng.integers(np.where(data["town"] == "A", 1, 3), 6)
    data["y"] = pd.Categorical(rating.astype(str), list("12345"), ordered=True)
    found = vt.compare_groups(data, vt.Variables("y", [], ["a"]), "town")
    by_hand = pd.Series(rating).groupby([data["a"], data["town"]]).mean().unstack()
    assert found.table("Each group's")["mean"].to_numpy() == approx(by_hand.to_numpy())
    assert "1 for 1 to 5 for 5" in flat(found.models["B"])
    assert f"Overall {rating[data['town'] == 'B'].mean():.2f}" in flat(
        vt.journal_table(found.models["B"])
    )


def test_a_group_that_never_varies_takes_no_part_in_the_test():
    rng = np.random.default_rng(4)
    data = factors(rng, 600, a="pq", town="ABC")
    effect = data["town"].map({"A": 0, "B": 1, "C": 0}).astype(float) * (data["a"] == "p")
    data["y"] = coin(rng, np.where(data["town"] == "C", -99, effect))
    variables = vt.Variables("y", ["yes"], ["a"])
    found = vt.compare_groups(data, variables, "town")
    without = vt.compare_groups(data[data["town"] != "C"], variables, "town")
    assert found.differences[0][1].df == 1
    assert found.differences[0][1].p == approx(without.differences[0][1].p)
    assert "leave out C" in flat(found.summary())
    alone = vt.compare_groups(data[data["town"] != "A"], variables, "town")
    assert alone.summary().meaning == ["No difference between the groups could be tested."]
    assert "Significant at" not in flat(alone)
