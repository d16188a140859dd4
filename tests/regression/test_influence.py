"""Leaving out each speaker equals refitting without them, and names only those who decide."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import ttest_ind

import varbrul_tree as vt
from tests.results.summaries import meaning, warnings
from tests.support import example
from varbrul_tree.regression import strata

BY_GROUP = vt.Variables("y", [], ["group"], random=["speaker"])


def six_speakers():
    data = example("interviews")
    return data[data["speaker"].isin(data["speaker"].unique()[:6])]


@pytest.mark.parametrize(
    ("variables", "inference"),
    [
        (vt.Variables("deletion", ["deleted"], ["style", "sex"], random=["speaker"]), "grouped"),
        (vt.Variables("duration", [], ["style", "sex"], random=["speaker"]), "classic"),
        (vt.Variables("deletion", ["deleted"], ["style", "sex"]), "grouped"),
    ],
)
def test_it_equals_refitting_without_the_speaker(variables, inference):
    data = six_speakers()
    data = data.set_axis([0] * len(data))  # an index need not tell rows apart
    model = vt.one_level(data, variables, inference=inference)
    result = vt.speaker_influence(model, data)
    assert result.to_frame()["p"].tolist() == approx(
        model.table("Dropping")["p"].tolist(), rel=1e-3
    )
    for speaker, row in result.table("Without").iloc[::2].iterrows():
        refit = vt.one_level(data[data["speaker"] != speaker], variables, inference=inference)
        assert row[["style", "sex"]].tolist() == approx(
            refit.table("Dropping")["p"].tolist(), rel=1e-3
        )


def with_means(first, second):
    """Each speaker has exactly this mean, so the grouped test is a t-test on these numbers."""
    means = [*first, *second]
    who = np.repeat(np.arange(len(means)), 6)
    return pd.DataFrame(
        {
            "speaker": [f"s{i}" for i in who],
            "group": np.where(who < len(first), "a", "b"),
            "y": np.array(means)[who] + np.tile([-0.1, 0.1], len(who) // 2),
        }
    )


def influence(data, variables=BY_GROUP):
    return vt.speaker_influence(vt.one_level(data, variables), data, speaker="speaker")


def test_a_speaker_who_hides_an_effect_is_named():
    first = [0, 1, 2, 1, 9]
    second = [3, 4, 5, 4, 3]
    result = influence(with_means(first, second))
    row = result.to_frame().iloc[0]
    assert row["lowest without"] == "s4"
    assert row["lowest p"] == approx(ttest_ind(first[:4], second).pvalue, rel=1e-3)
    assert meaning(result).startswith("group becomes significant without s4 (p = ")


@pytest.mark.parametrize("mean", [9, -7, 11.3, -9.1])
def test_a_speaker_who_makes_an_effect_is_named(mean):
    """Without that speaker the groups are exactly alike, which is no reversal."""
    data = with_means([0, 1, 2, 1, 1], [1, 0, 2, 1, 1, mean])
    said = meaning(influence(data, replace(BY_GROUP, random=[])))
    assert said.startswith("Without s10, there is not enough evidence for group")


def test_a_speaker_who_turns_an_effect_round_is_named():
    data = with_means([2, 2, 2, 2], [1, 1, 1, 1, 100])
    said = meaning(influence(data, replace(BY_GROUP, random=[])))
    assert said == "The effect of group goes the other way without s8."
    assert meaning(influence(data)).endswith(", and goes the other way.")


def test_a_p_that_hovers_blames_nobody():
    first = np.array([0, 1, 2, 3, 0, 1, 2, 3.0])
    assert 0.04 < ttest_ind(first, first + 1.3).pvalue < 0.05
    said = meaning(influence(with_means(first, first + 1.3)))
    assert said.startswith("No conclusion rests on one speaker. For group, p hovers around 0.05")


def test_a_firm_effect_is_called_so():
    result = influence(with_means([0, 1, 2, 1], [8, 9, 10, 9]))
    assert meaning(result) == "No conclusion rests on one speaker."


def test_a_level_with_one_speaker_has_no_test_without_them():
    result = influence(with_means([0, 1, 2, 1], [20]))
    assert math.isnan(result.table("Without").loc["s4", "group"])
    assert meaning(result) == "Without s4, group cannot be tested."


def test_a_stepwise_model_keeps_its_own_tests():
    data = six_speakers()
    model = vt.stepwise(
        data, vt.Variables("deletion", ["deleted"], ["style", "following"]), direction="up"
    )
    result = vt.speaker_influence(model, data)
    assert result.to_frame()["p"].tolist() == approx([test.p for _, test in model.tests])
    assert "the steps are not repeated" in warnings(result)


def test_it_needs_speakers_and_a_regression():
    stores = example("department_store")
    variables = vt.Variables("r", ["1"], ["store"])
    with pytest.raises(vt.UserError, match="No column looks like the speaker"):
        vt.speaker_influence(vt.regress(stores, variables), stores)
    with pytest.raises(vt.UserError, match="needs a regression"):
        vt.speaker_influence(vt.ctree(stores, variables), stores)


def test_the_menu_runs_it_on_the_current_model(typing):
    with_means([0, 1, 2, 1, 9], [3, 4, 5, 4, 3]).to_csv("tokens.csv", index=False)
    chosen = ["3", "y", "continuous", "group", "", "0", "speaker", ""]
    printed = typing(*chosen, "5", "2", "influence", file="tokens.csv")
    assert "group becomes significant without s4" in printed


def test_words_that_are_left_out_are_not_called_speakers():
    data = six_speakers()
    data = data[data["word"].isin(data["word"].value_counts().index[:5])]
    model = vt.one_level(data, vt.Variables("duration", [], ["style"], random=["word"]))
    assert vt.speaker_influence(model, data).speaker == "speaker"
    by_word = vt.speaker_influence(model, data, speaker="word")
    assert "speaker" not in " ".join([meaning(by_word), *by_word.methods()])


@pytest.fixture
def bundled(monkeypatch):
    """Twelve speakers in six bundles. The last has two tokens, and so next to no influence."""
    monkeypatch.setattr(strata, "MOST_CELLS_BESIDE_WORDS", 0)
    monkeypatch.setattr(strata, "FEWEST_BUNDLES", 6)
    rng = np.random.default_rng(3)
    who = np.append(np.arange(1, 12).repeat(80), [0, 0])
    style = np.arange(len(who)) % 2
    word = rng.integers(40, size=len(who))
    y = (
        rng.normal(0.4, 0.6, 12)[who] * style
        + rng.normal(size=40)[word]
        + rng.normal(size=len(who))
    )
    columns = {"speaker": who, "word": word, "style": style}
    data = pd.DataFrame({k: [f"{k}{i:02}" for i in v] for k, v in columns.items()}).assign(y=y)
    return data, vt.Variables("y", predictors=["style"], random=["speaker", "word"])


def test_a_change_of_bundles_does_not_pass_for_influence(bundled):
    data, variables = bundled
    (term,) = vt.speaker_influence(vt.one_level(data, variables), data).terms
    assert term.without["speaker00"] == approx(term.p, rel=0.1)


def test_bundles_do_not_depend_on_the_order_of_rows(bundled):
    data, variables = bundled
    tables = data, data.sample(frac=1, random_state=1)
    first, second = (vt.one_level(table, variables).tests[0][1].p for table in tables)
    assert second == approx(first, rel=1e-3)
