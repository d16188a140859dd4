"""An ordered response in trees, searches and forests: against party, and by hand."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.report.test_documents import in_r
from tests.support import example, factors, flat, stored_and_read

LENITION = ["zero", "glottal", "stop"]
VARIANT = vt.Variables("variant", [], ["following", "morphology", "style", "sex", "birth_year"])
BY_SPEAKER = replace(VARIANT, random=["speaker"])
baseline = partial(vt.optimise, method="PrInDTMulevAll")
search = partial(vt.prindt, repetitions=19)


def interviews(order=LENITION, ordered=True):
    data = example("interviews")
    return data.assign(variant=pd.Categorical(data.variant.astype(str), order, ordered))


def leaves(model, data):
    """As sets of rows, since a split between levels may swap its sides."""
    rows = pd.Series(range(len(data))).groupby(model.tree.leaf_of(data))
    return {frozenset(each) for _, each in rows}


@pytest.mark.parametrize("grow", [vt.ctree, partial(vt.ctree, inference="classic"), baseline])
@pytest.mark.parametrize(
    ("predictors", "statistic", "sizes"),
    [
        (
            VARIANT.predictors,
            160.823954355,
            [62, 75, 93, 98, 101, 106, 107, 109, 169, 184, 192, 266, 266, 357, 402, 413],
        ),
        (["word"], 126.541475137, [1137, 1863]),
    ],
)
def test_the_tree_on_all_tokens_is_partys(grow, predictors, statistic, sizes):
    """From party::ctree, with variant as ordered(variant, c("zero", "glottal", "stop"))."""
    tree = grow(interviews(), replace(VARIANT, predictors=predictors)).tree
    assert tree.splits[0].statistic == approx(statistic)
    assert sorted(leaf.n for leaf in tree.leaves) == sizes


def test_importance_by_accuracy_is_partys():
    """From varimp(cforest(..., controls = cforest_unbiased(ntree = 200, mtry = 3)))."""
    theirs = [0.0716, 0.0141, 0.0224, 0.0023, 0.0634]
    ours = vt.forest(interviews(), VARIANT, trees=200, measure="accuracy").importance
    assert [ours[name] for name in VARIANT.predictors] == approx(theirs, abs=0.005)


@pytest.mark.parametrize("order", [LENITION, ["zero", "glottal", "unheard", "stop"]])
def test_party_grows_the_best_tree_from_its_exported_draw(order, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = interviews(order)
    model = search(data, VARIANT)
    sizes = " ".join(map(str, sorted(leaf.n for leaf in model.tree.leaves)))
    assert f"leaves {sizes} \n" in in_r(model, data)


@pytest.mark.parametrize("variables", [VARIANT, BY_SPEAKER])
@pytest.mark.parametrize("grow", [vt.ctree, baseline, search])
def test_reversing_the_order_changes_no_tree(grow, variables):
    data = interviews()
    up = grow(data, variables)
    down = grow(interviews(LENITION[::-1]), variables)
    assert leaves(up, data) == leaves(down, data)
    assert sorted(s.p for s in up.tree.splits) == approx(sorted(s.p for s in down.tree.splits))
    assert down.predict(data)[LENITION].to_numpy() == approx(up.predict(data).to_numpy())


def test_reversing_the_order_changes_no_forest():
    """A swap of sides would deal the random numbers to other nodes, so these predictors have
    sides that are fixed."""
    variables = replace(BY_SPEAKER, predictors=["birth_year", "duration"])
    data = interviews()
    up = vt.forest(data, variables, trees=10)
    down = vt.forest(interviews(LENITION[::-1]), variables, trees=10)
    assert down.predict(data)[LENITION].to_numpy() == approx(up.predict(data).to_numpy())
    assert down.importance == approx(up.importance)
    assert down.margins == approx(up.margins)


def test_reversing_the_order_changes_only_the_sign_of_a_departure():
    up, down = (
        vt.mupdar(interviews(order), BY_SPEAKER, "sex", ["female"], ["male"], model="ctree")
        for order in (LENITION, LENITION[::-1])
    )
    assert down.departures.gap == approx(-up.departures.gap)
    assert [each.test.p for each in down.departures.by_predictor] == approx(
        [each.test.p for each in up.departures.by_predictor], rel=1e-4
    )


@pytest.mark.parametrize("grow", [baseline, search, partial(vt.forest, trees=10)])
def test_only_grouped_inference_uses_the_order(grow):
    data = interviews()
    classic = grow(data, VARIANT, inference="classic")
    unordered = grow(interviews(ordered=False), VARIANT, inference="classic")
    assert classic.text() == unordered.text()
    assert classic.methods() == unordered.methods()
    grouped = stored_and_read(grow(data, VARIANT))
    assert "the order zero < glottal < stop" in flat(grouped.methods())


def rated(counts):
    """Tokens whose rating is given away by a predictor."""
    codes = np.repeat(range(len(counts)), counts)
    data = factors(np.random.default_rng(1), len(codes), noise="xy")
    rating = pd.Categorical.from_codes(codes, list("abcd")[: len(counts)], ordered=True)
    return data.assign(rating=rating, cause=rating.astype(str))


RATING = vt.Variables("rating", [], ["cause", "noise"])


@pytest.mark.parametrize(
    ("counts", "drawn"),
    [
        ([300, 60, 100], (60, 60, 60)),
        ([2, 798, 400], (2, 100, 100)),
        ([5, 60, 25], (5, 20, 20)),
        ([50, 0, 70, 90], (50, 0, 50, 50)),
    ],
)
def test_a_draw_evens_out_the_classes_down_to_a_floor(counts, drawn):
    assert search(rated(counts), RATING).tree.nodes[0].counts == drawn


def test_a_search_counts_one_set_of_trees_and_leaves_an_empty_class_out_of_its_scores():
    data = rated([50, 0, 70, 90])
    assert vt.tree_count(data, RATING, "PrInDTMulev", repetitions=19) == 19
    said = flat(search(data, RATING).summary())
    assert "Balanced accuracy is 1.000, against 1.000" in said
    assert "0.33 is guessing" in said


def test_importance_is_the_squared_error_of_position():
    """Without its cause, a token gets a position at random, which misses by twice the variance."""
    model = vt.forest(rated([200] * 4), RATING, trees=50, per_node=2)
    assert model.importance == approx({"cause": 2 * np.var([1, 2, 3, 4]), "noise": 0}, abs=0.1)


def test_linked_tables_use_the_order():
    tables = [interviews(), example("interviews")]
    variables = [VARIANT, vt.Variables("duration", [], ["style"])]
    found = vt.optimise(tables, variables, "Mix2SPrInDT", elements=["speaker"] * 2, repetitions=3)
    assert "the order zero < glottal < stop" in flat(found.methods())
    assert all(stage.models[0].tree.splits for stage in found.stages)
