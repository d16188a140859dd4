"""The studies that are drawn from a pilot have its design, and the effect that was asked for."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import example
from varbrul_tree.planning import Pilot, pilot_tokens


def pilot_of(data, predictor, *others, random=("speaker",), response="y", **more):
    variables = vt.Variables(response, [], [predictor, *others], random=random, **more)
    return Pilot(pilot_tokens(data, variables), predictor)


def drawn(population, speakers, tokens=None, seed=1):
    study = population.study(speakers, tokens, np.random.default_rng(seed))
    named = {getattr(key, "column", key): values for key, values in study.values.items()}
    return pd.DataFrame(named).assign(n=study.response.count, y=study.response.mean)


def invented():
    """30 speakers, a third of them old, whose own effects of style have an SD of 2."""
    rng = np.random.default_rng(1)
    who = np.repeat(np.arange(30), 40)
    style = np.tile([0, 1], 600)
    y = rng.normal(0, 1, 30)[who] + rng.normal(1, 2, 30)[who] * (style - 0.5)
    columns = {
        "speaker": [f"s{i:02}" for i in who],
        "recording": [f"r{i // 20}" for i in range(1200)],
        "age": np.where(who % 3, "young", "old"),
        "style": np.array(["careful", "casual"])[style],
        "word": rng.choice([*"abcdefghijkl/"], 1200),
    }
    return pd.DataFrame(columns).assign(y=y + rng.normal(0, 0.5, 1200))


@pytest.mark.parametrize("speakers", [6, 30, 75])
def test_the_predictor_is_balanced_as_in_the_pilot(speakers):
    population = pilot_of(invented(), "age").population(1)
    for seed in range(5):
        ages = drawn(population, speakers, seed=seed).groupby("speaker")["age"].first()
        assert np.bincount(ages).tolist() == [speakers / 3, 2 * speakers / 3]


def test_words_are_kept_and_what_belongs_to_a_speaker_is_new():
    population = pilot_of(invented(), "style", random=["speaker", "word", "recording"]).population(
        1
    )
    study = drawn(population, 60, tokens=26)
    assert study[["speaker", "word", "recording"]].nunique().tolist() == [60, 13, 120]
    assert set(study.groupby(["speaker", "style"])["n"].sum()) == {13}


@pytest.mark.parametrize("slopes", [{}, {"speaker": ["style"]}])
def test_speakers_differ_in_an_effect_as_they_do_in_the_pilot(slopes):
    def own_effects(tokens):
        return tokens.groupby(["speaker", "style"])["y"].mean().unstack().diff(axis=1).iloc[:, 1]

    pilot = pilot_of(invented(), "style", slopes=slopes)
    new = own_effects(drawn(pilot.population(3), 2000))
    assert new.mean() == approx(3, abs=0.15)
    assert new.std() == approx(own_effects(invented()).std(), rel=0.07)
    assert not pilot.shows_no_spread


def test_a_larger_factor_keeps_its_pattern_and_the_response_its_mean():
    data = example("interviews")
    pilot = pilot_of(data, "following", response="duration")
    population = pilot.population(50)
    levels = pd.Series(population.eta).groupby(population.cells.values["following"]).mean()
    assert np.ptp(levels) == approx(50)
    assert levels.argmax() == data.groupby("following", observed=True)["duration"].mean().argmax()
    mean = np.average(population.eta, weights=population.cells.response.count)
    assert mean == approx(data["duration"].mean(), rel=0.03)


def test_the_effect_of_a_number_is_its_slope():
    pilot = pilot_of(example("interviews"), "birth_year", response="duration")
    population = pilot.population(-0.5)
    assert np.polyfit(population.cells.values["birth_year"], population.eta, 1)[0] == approx(-0.5)
    assert "which makes -29 from 1947 to 2005" in pilot.in_words(-0.5)
