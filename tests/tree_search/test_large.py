"""What a search does differently on a large table."""

from unittest import mock

import numpy as np
import pytest
import scipy
from pytest import approx

import varbrul_tree as vt
from tests.support import example
from varbrul_tree.tree_search.engine import draws, nest, scoring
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
    "PrInDTCstruc, plainly scored": (DELETION, BY_SPEAKER),
    "PrInDTCstruc, by runs": (DELETION, {**BY_SPEAKER, "criterion": "tal"}),
    "PrInDTRstruc": (DURATION, BY_SPEAKER),
    "PrInDTRstruc, predictors first": (DURATION, {**BY_SPEAKER, "version": "c"}),
    "PrInDTRstruc, some rounds forbidden": (
        DURATION,
        {
            **BY_SPEAKER,
            "repetitions": 1,
            "predictor_shares": [0.9],
            "forbidden": ["style == {casual}"],
        },
    ),
}


@mock.patch.object(grower, "ENTRIES_PER_BATCH", 0)
@pytest.mark.parametrize("crowded", [False, True])
@pytest.mark.parametrize("name", SEARCHES)
def test_the_ways_for_large_tables_find_the_same_and_report_progress(name, crowded):
    variables, parameters = SEARCHES[name]
    method = name.partition(",")[0]
    data = example("interviews")
    done = []
    with mock.patch.object(scoring, "PATTERNS_PER_NODE", np.inf):
        plain = vt.optimise(data, variables, method, **parameters)
    with (
        mock.patch.multiple(grower, FEWEST_FOR_BLOCKS=0, TOKENS_PER_CELL=np.inf),
        mock.patch.object(scoring, "PATTERNS_PER_NODE", 0),
        mock.patch.object(nest, "LONG_ROUND", 0),
        mock.patch.object(grower, "MOST_HELD", 0 if crowded else grower.MOST_HELD),
    ):
        large = vt.optimise(data, variables, method, progress=done.append, **parameters)
    assert large.expected(data) == approx(plain.expected(data))
    assert str(large) == str(plain)
    for ours, theirs in zip(large.details(), plain.details(), strict=True):
        for row, other in zip(ours.rows, theirs.rows, strict=True):
            assert list(row) == approx(list(other), nan_ok=True)
    assert done == sorted(done)
    assert done[-1] == approx(1)


def test_trees_that_grow_apart_are_taken_fewer_at_a_time():
    sizes = []
    grow = grower.Grower.grow

    def noted(self, rows, *arguments, **named):
        sizes.append(len(rows))
        return grow(self, rows, *arguments, **named)

    limits = {"FEWEST_FOR_BLOCKS": 0, "TOKENS_PER_CELL": np.inf, "ENTRIES_PER_BATCH": 0}
    with (
        mock.patch.multiple(grower, MOST_HELD=0, **limits),
        mock.patch.object(grower.Grower, "grow", noted),
    ):
        vt.prindt(example("interviews"), DELETION, repetitions=40)
    assert sizes[:12] == [40, 13, *[4] * 10]


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_rotated_draws_are_like_independent_ones(share):
    among = 5_000
    count = round(share * among)
    rows = draws.rotations(np.random.default_rng(1), 1_000, among, count) * 1.0
    assert (rows.sum(1) == count).all()

    # The hypergeometric distribution gives the overlap of two draws, and a speaker's tokens in one.
    overlap = (rows[::2] * rows[1::2]).sum(1)
    expected = scipy.stats.hypergeom(among, count, count)
    assert overlap.mean() == approx(expected.mean(), abs=0.2 * expected.std())
    assert overlap.std() == approx(expected.std(), rel=0.1)
    by_speaker = rows.reshape(1_000, 50, 100).sum(2)
    assert by_speaker.std() == approx(scipy.stats.hypergeom(among, count, 100).std(), rel=0.05)
    # And the binomial, how often a token is drawn.
    assert rows.sum(0).std() == approx(np.sqrt(1_000 * share * (1 - share)), rel=0.05)


def test_only_a_search_behind_a_gate_rotates_its_draws():
    data = example("interviews")
    with (
        mock.patch.object(draws, "FEWEST_TO_ROTATE", 0),
        mock.patch.object(draws, "rotations", wraps=draws.rotations) as rotations,
    ):
        vt.prindt(data, DELETION, repetitions=9, inference="classic")
        vt.prindt(data, DELETION.fixed_only(), repetitions=9)
        assert not rotations.called
        vt.prindt(data, DELETION, repetitions=9)
        assert rotations.called


@pytest.mark.parametrize(
    ("shares", "reason"), [([], "at least one share"), ([0.001], "fewer than the 10")]
)
def test_rounds_that_would_grow_together_say_why_they_cannot(shares, reason):
    with (
        mock.patch.multiple(grower, FEWEST_FOR_BLOCKS=0, TOKENS_PER_CELL=np.inf),
        pytest.raises(vt.UserError, match=reason),
    ):
        vt.optimise(
            example("interviews"), DURATION, "PrInDTRstruc", token_shares=shares, **BY_SPEAKER
        )
