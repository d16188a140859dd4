"""What a search does differently on a large table."""

from unittest import mock

import numpy as np
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import example
from varbrul_tree.tree_search.engine import nest, scoring
from varbrul_tree.trees import grower

PREDICTORS = ["following", "morphology", "style", "sex", "birth_year"]
DELETION = vt.Variables("deletion", ["deleted"], PREDICTORS, random=["speaker", "word"])
DURATION = vt.Variables("duration", predictors=PREDICTORS, random=["speaker", "word"])
VARIANT = vt.Variables("variant", predictors=PREDICTORS, random=["speaker", "word"])
BY_SPEAKER = {"element": "speaker", "element_draws": 2, "repetitions": 3}
SEARCHES = {
    "PrInDT": (DELETION, {"repetitions": 40}),
    "RePrInDT": (DELETION, {"repetitions": 5}),
    "NesPrInDT": (DELETION, {"factor": "style", "rounds": 2, "repetitions": 9}),
    "PrInDTMulev": (VARIANT, {"repetitions": 9}),
    "PrInDTreg": (DURATION, {"repetitions": 9}),
    "PrInDTCstruc": (DELETION, {**BY_SPEAKER, "criterion": "bat"}),
    "PrInDTRstruc": (DURATION, BY_SPEAKER),
}


@pytest.mark.parametrize("method", SEARCHES)
def test_the_ways_for_large_tables_find_the_same_and_report_progress(method):
    variables, parameters = SEARCHES[method]
    data = example("interviews")
    done = []
    with mock.patch.object(scoring, "PATTERNS_PER_NODE", np.inf):
        plain = vt.optimise(data, variables, method, **parameters)
    with (
        mock.patch.multiple(grower, FEWEST_FOR_BLOCKS=0, TOKENS_PER_CELL=np.inf),
        mock.patch.object(scoring, "PATTERNS_PER_NODE", 0),
        mock.patch.object(nest, "LONG_ROUND", 0),
    ):
        large = vt.optimise(data, variables, method, progress=done.append, **parameters)
    assert large.expected(data) == approx(plain.expected(data))
    assert str(large) == str(plain)
    for ours, theirs in zip(large.details(), plain.details(), strict=True):
        for row, other in zip(ours.rows, theirs.rows, strict=True):
            assert list(row) == approx(list(other), nan_ok=True)
    assert done == sorted(done)
    assert done[-1] == approx(1)
