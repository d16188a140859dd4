"""Quick, seeded versions of benchmarks/error_rates.py, and its coin tosses on real files."""

from dataclasses import replace

import numpy as np
import pytest

import varbrul_tree as vt
from benchmarks import trials
from benchmarks.error_rates import RATES
from benchmarks.real_files import CORPORA, coin_tosses, held_out_gap
from benchmarks.simulated import Design
from tests.support import SHARED, needs_shared

STRESS = {"stress": 1}
FEW = {"tokens": (20, 120)}


@pytest.mark.parametrize(
    ("trial", "design", "studies"),
    [
        (trials.regression, Design(8, slope_sd=0.6), 60),
        (trials.regression, Design(12, 0.8, 0.6, oddity="/ codes", response="continuous"), 60),
        (trials.regression, Design(30, effects={"sex": 1}), 40),
        (trials.regression, Design(16, effects={"style": 0.5}), 40),
        (trials.tree, Design(12, word_sd=0.7, effects=STRESS), 100),
        (trials.tree, Design(12, response="variants", effects=STRESS), 60),
        (trials.tree, Design(40, effects={"sex": 1.2}), 60),
        (trials.tree, Design(16, effects={"style": 1}), 60),
        (trials.prindt, Design(12, effects=STRESS, **FEW), 40),
        (trials.forest, Design(12, 0.8, 0, effects={"stress": 0.5, "style": 0.5}), 30),
        (trials.mupdar, Design(12, effects={"stress": 2}, **FEW), 30),
        (trials.mupdar, Design(16, 0.4, effects={"stress": 2, "sex": 1.5}, **FEW), 20),
        (trials.simple, Design(12, 0.8, 0, oddity="blank speakers"), 100),
        (trials.simple, Design(12, 0.8, 0, response="continuous"), 100),
        (trials.comparison, Design(8, **FEW), 20),
        (trials.comparison, Design(8, effects=STRESS, **FEW), 20),
    ],
    ids=lambda value: getattr(value, "__name__", str(value)),
)
def test_a_rate_keeps_its_limit_within_the_error_of_so_few_studies(trial, design, studies):
    found = [trial(design, seed) for seed in range(studies)]
    for name in found[0]:
        rate = RATES[name]
        error = (rate.limit * (1 - rate.limit) / studies) ** 0.5
        assert rate.miss(design, np.mean([each[name][0] for each in found])) < 2 * error, name


def test_classic_trees_do_split_on_nothing():
    design = Design(12, effects=STRESS)
    assert np.mean([trials.tree(design, seed)["tree"][1] for seed in range(30)]) > 0.7


@needs_shared
def test_a_coin_per_speaker_is_seldom_found():
    splits, interacts = coin_tosses(SHARED / "data", 30).mean(0)
    assert max(splits[0], interacts[0]) <= 0.2
    assert splits[1] > 0.5


@needs_shared
@pytest.mark.parametrize("name", CORPORA)
def test_a_grouped_tree_predicts_new_speakers_as_well(name):
    grouped, classic = held_out_gap(SHARED / "data", name)
    assert grouped > classic - 0.03


@needs_shared
@pytest.mark.parametrize(
    ("name", "real"),
    [
        ("field/deletion.txt", ["After", "Before", "Stress", "Sex"]),
        ("field/sao_paulo_r.csv", ["SEXO.GENERO", "REGIAO", "TONICIDADE"]),
    ],
)
def test_real_effects_stay_and_trees_are_small(name, real):
    data = vt.read(SHARED / "data" / name)
    tests = vt.one_level(data, replace(CORPORA[name], predictors=real)).table("Dropping")
    assert (tests["p"] < 0.05).all()
    assert len(vt.ctree(data, CORPORA[name]).tree.leaves) <= 7
    assert len(vt.ctree(data, CORPORA[name], inference="classic").tree.leaves) >= 27
