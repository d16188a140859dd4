"""What a seed gives is a promise: it depends on the order of the draws, and so on the size of a
batch of trees. The figures in seeded.json are those of version 0.1.1: classic inference."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import DELETION, example, needs_pinned_streams, numbers_in

PINS = Path(__file__).with_name("seeded.json")
BINARY = replace(DELETION, random=["speaker"])
NUMERIC = replace(BINARY, response="duration", application=[])
VARIANTS = replace(BINARY, response="variant", application=[])
SPEAKERS = {"element": "speaker", "category": "sex", "groups": [["female"], ["male"]]}


def interviews():
    data = example("interviews")
    return data.assign(
        old=data["birth_year"] < 1960,
        long=data["duration"] > 200,
        twin=data["duration"] + 20 * np.sin(np.arange(len(data))),
    )


def search(method, variables=BINARY, **parameters):
    return lambda data: vt.optimise(
        data, variables, method, seed=7, inference="classic", **parameters
    )


def linked(method, **parameters):
    return lambda data: vt.optimise(
        [data, data[::3]],
        [BINARY, NUMERIC],
        method,
        elements=["speaker"] * 2,
        seed=7,
        inference="classic",
        **parameters,
    )


RANDOM = {
    "PrInDT": search("PrInDT", repetitions=1999, small=0.9),  # in several batches
    "PrInDT, stratified": search("PrInDT", repetitions=99, stratify="sex"),
    "PrInDT, least": search("PrInDT", repetitions=99, stratify="sex", least_per_level=400),
    "PrInDTMulev": search("PrInDTMulev", VARIANTS, repetitions=29),
    "PrInDTreg": search("PrInDTreg", NUMERIC, repetitions=299),
    "RePrInDT": search("RePrInDT", repetitions=19),
    "OptPrInDT": search("OptPrInDT", repetitions=24),
    "NesPrInDT": search("NesPrInDT", factor="old", rounds=3, repetitions=19),
    **{
        f"{method} {version}": search(
            method, variables, version=version, element_draws=3, repetitions=3, **SPEAKERS
        )
        for method, variables in (("PrInDTCstruc", BINARY), ("PrInDTRstruc", NUMERIC))
        for version in "abcd"
    },
    "PrInDTCstruc, weighted": search("PrInDTCstruc", element="speaker", version="a", weighted=True),
    "PrInDTMulab": search("PrInDTMulab", outcomes=["long"], repetitions=9),
    "C2SPrInDT": search("C2SPrInDT", outcomes=["long"], repetitions=9),
    "R2SPrInDT": search("R2SPrInDT", NUMERIC, outcomes=["twin"], repetitions=5),
    "SimCPrInDT": search("SimCPrInDT", outcomes=["long"], rounds=3, repetitions=9),
    "SimRPrInDT": search("SimRPrInDT", NUMERIC, outcomes=["twin"], repetitions=3, **SPEAKERS),
    "Mix2SPrInDT": linked("Mix2SPrInDT", repetitions=5),
    "SimMixPrInDT": linked("SimMixPrInDT", repetitions=5, rounds=2),
    "forest": lambda data: vt.forest(
        data, BINARY, trees=300, seed=7, inference="classic"
    ),  # in several batches
    "forest, conditional": lambda data: vt.forest(
        data, NUMERIC, trees=9, conditional=True, seed=7, inference="classic"
    ),
    "mupdar": lambda data: vt.mupdar(
        data, BINARY, "sex", ["female"], ["male"], seed=7, inference="classic"
    ),
    "compare": lambda data: vt.compare(
        data, BINARY, repetitions=19, folds=4, seed=7, curves=False, inference="classic"
    ),
    "compare, tokens": lambda data: vt.compare(
        data,
        NUMERIC,
        hold_out=None,
        repetitions=3,
        folds=3,
        seed=7,
        curves=False,
        inference="classic",
    ),
    "simulated p": lambda data: vt.one_level(
        data, replace(BINARY, predictors=["sex"]), replicates=39, seed=7, inference="classic"
    ),
    "simulated p, linear": lambda data: vt.one_level(
        data, replace(NUMERIC, predictors=["sex"]), replicates=39, seed=7, inference="classic"
    ),
    "change": lambda data: vt.change_over_time(
        data,
        replace(BINARY, predictors=["style"]),
        "birth_year",
        simulations=999,
        smooth=False,
        seed=7,
        inference="classic",
    ),
}


@needs_pinned_streams
@pytest.mark.parametrize("name", RANDOM)
def test_a_seed_gives_what_it_gave(name):
    result = RANDOM[name](interviews())
    now = [(table.title, numbers_in(table)) for table in result.tables() + result.details()]
    for title, numbers in json.loads(PINS.read_bytes())[name]:
        assert (title, approx(numbers, rel=1e-5, abs=1e-7, nan_ok=True)) in now
