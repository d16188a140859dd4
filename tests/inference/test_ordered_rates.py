"""Error rates and power for an ordered response: a simulated measurement, cut into ratings."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import varbrul_tree as vt
from benchmarks.error_rates import RATES
from benchmarks.simulated import SOCIAL, Design

CUTS = [-np.inf, -3.5, -2.3, -1.4, -0.6, 0.3, 1.5, np.inf]
NULL = Design(12, response="continuous", tokens=(20, 120), effects={"stress": 1})
WEAK = Design(12, 0.4, 0, response="continuous", tokens=(30, 50), effects={"stress": 0.5})
search = partial(vt.prindt, repetitions=49)


def ratings(design, seed, ordered=True):
    data = design.study(seed)
    return data.assign(y=pd.cut(data.y, CUTS, labels=list("abcdefg"), ordered=ordered))


def rating_by(*predictors):
    return vt.Variables("y", [], predictors, {"age"} & set(predictors), ["speaker"])


def split_on(grow, data):
    model = grow(data, rating_by(*SOCIAL, "style", "stress"))
    return {split.variable for split in model.tree.splits}


def departures(data):
    variables = rating_by("style", "stress")
    return vt.mupdar(data, variables, "sex", ["k000"], ["k001"], model="ctree").departures


def assert_within_limit(name, design, happened):
    rate = RATES[name]
    error = (rate.limit * (1 - rate.limit) / len(happened)) ** 0.5
    assert rate.miss(design, np.mean(happened)) < 2 * error


@pytest.mark.parametrize(("name", "grow"), [("tree", vt.ctree), ("prindt", search)])
def test_speakers_who_differ_by_chance_are_seldom_split(name, grow):
    false = [not split_on(grow, ratings(NULL, seed)).isdisjoint(SOCIAL) for seed in range(50)]
    assert_within_limit(name, NULL, false)


def test_their_properties_are_seldom_important():
    variables = rating_by(*SOCIAL, "stress")
    forests = (vt.forest(ratings(NULL, seed), variables, trees=50) for seed in range(20))
    clear = [(forest.to_frame().low[SOCIAL] > 0).mean() for forest in forests]
    assert_within_limit("importance", NULL, clear)


def test_a_target_that_only_rates_higher_departs_only_overall():
    design = replace(NULL, speakers=16, speaker_sd=0.4, effects={"stress": 2, "sex": 2})
    every = [departures(ratings(design, seed)) for seed in range(20)]
    assert all("overall" in each.found and each.gap > 0 for each in every)
    assert_within_limit("mupdar", design, [each.found != ["overall"] for each in every])


def test_a_search_finds_a_small_shift_more_often_with_the_order():
    baseline = partial(vt.optimise, method="PrInDTMulevAll")
    found = ["stress" in split_on(search, ratings(WEAK, seed)) for seed in range(30)]
    without = ["stress" in split_on(baseline, ratings(WEAK, seed, False)) for seed in range(30)]
    assert np.mean(found) > np.mean(without) + 0.15


def test_a_forest_ranks_a_small_shift_first_more_often_with_the_order():
    def is_first(seed, ordered):
        variables = rating_by("style", "following", "stress")
        model = vt.forest(ratings(WEAK, seed, ordered), variables, trees=50)
        return next(iter(model.importance)) == "stress"

    found, without = ([is_first(seed, ordered) for seed in range(20)] for ordered in (True, False))
    assert np.mean(found) > np.mean(without) + 0.15
