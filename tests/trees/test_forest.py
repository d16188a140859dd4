"""A forest's short cuts, against the long way round; very large tables; and progress."""

from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import DELETION, example, flat
from varbrul_tree.base import UserError
from varbrul_tree.data import select_tokens
from varbrul_tree.trees import bags, forest_model
from varbrul_tree.trees.controls import Controls
from varbrul_tree.trees.grower import Grower
from varbrul_tree.trees.out_of_bag import Area, MeanScore, Parcels, Placed
from varbrul_tree.trees.routes import Routes
from varbrul_tree.trees.strays import Scattering

FOREST = import_module("varbrul_tree.trees.forest")
BY_SPEAKER = replace(DELETION, random=["speaker"])


def grown(trees):
    """On a factor, a number with few values, and a number with many and with gaps."""
    data = example("interviews")
    data = data.assign(duration=data["duration"].mask(np.arange(len(data)) % 9 == 0))
    variables = replace(DELETION, predictors=["following", "birth_year", "duration"])
    tokens = select_tokens(data, variables, for_trees=True)
    grower = Grower(tokens, Controls(1.0, 20, 7, 5, adjusted=False))
    drawn = np.random.default_rng(1).random((trees, len(tokens))) < 0.6
    return tokens, grower, grower.grow(drawn), drawn


def chances(tree, token, name, number=1):
    """Of each leaf, by its place from the left, if splits on `name` go by their sizes."""
    node = tree.nodes[number - 1]
    if not node.split:
        return np.ones(1)
    split = node.split
    value = token[split.variable]
    if split.variable == name:
        left = tree.nodes[node.children[0] - 1].n / node.n
    elif isinstance(value, str):
        left = value in split.left_levels or (value not in split.right_levels and split.absent_left)
    else:
        left = split.missing_left if np.isnan(value) else value <= split.cutpoint
    first, second = (chances(tree, token, name, child) for child in node.children)
    return np.concatenate([left * first, (1 - left) * second])


def leaves_from_the_left(batch, node=0):
    left = batch.left[node]
    if left == node:
        return [node]
    return leaves_from_the_left(batch, left) + leaves_from_the_left(batch, left + 1)


@pytest.mark.parametrize(("parcels", "count"), [(20_000, 1), (7_000, 3), (1, 20_000)])
def test_a_token_has_the_same_chance_of_each_leaf_in_a_parcel_of_any_size(parcels, count):
    tokens, grower, batch, drawn = grown(1)
    assert {0, 1, 2} <= set(batch.variable)
    for row in np.flatnonzero(drawn[0])[:20]:
        pattern = np.full(parcels, grower.patterns.of_row[row])
        rng = np.random.default_rng(row)
        scattering = Scattering(Routes(batch), pattern, grower.patterns.codes, rng)
        counts = np.full(parcels, float(count))
        leaf, strays = scattering.scatter(np.zeros_like(pattern), counts, [0, 1, 2])
        for variable, predictor in enumerate(grower.predictors):
            _, reached, moved = strays.of(variable)
            found = np.bincount(reached, moved, len(batch.owner)) / counts.sum()
            found[leaf[0]] += 1 - moved.sum() / counts.sum()
            expected = chances(batch.tree(0), tokens.frame.iloc[row], predictor.name)
            assert found[leaves_from_the_left(batch)] == approx(expected, abs=0.015)


def test_scores_of_parcels_are_those_of_their_tokens():
    tokens, grower, batch, drawn = grown(3)
    y = tokens.codes
    _, example_row, kind = np.unique(
        2 * grower.patterns.of_row + y, return_index=True, return_inverse=True
    )
    parcels, row, parcel = Parcels.of(~drawn, kind, example_row)
    assert parcels.count.max() > 1
    pattern = grower.patterns.of_row[parcels.row]
    leaf = Routes(batch).descend(parcels.tree, pattern, grower.patterns.codes)
    placed = Placed(np.arange(len(leaf)), leaf, parcels.count)
    area = Area(batch, parcels, y * 1.0)
    accuracy = MeanScore(batch, parcels, y * 1.0, "accuracy")
    every_leaf = Routes(batch).lookup(np.arange(len(batch.owner)), grower.patterns)
    for tree, left_out in enumerate(~drawn):
        p = batch.expected[every_leaf[tree, grower.patterns.of_row[left_out]], 1]
        is_hit = y[left_out] == 1
        rightly = (np.sign(np.subtract.outer(p[is_hit], p[~is_hit])) + 1) / 2
        assert area.of_trees(area.totals(placed))[tree] == approx(rightly.mean())
        right = np.mean((p > 0.5) == is_hit)
        assert accuracy.of_trees(accuracy.totals(placed))[tree] == approx(right)
        # DeLong's placements.
        influence = area.influence(area.totals(placed), placed) / parcels.count
        own = influence[parcel[parcels.tree[parcel] == tree]]
        assert own[is_hit] == approx((rightly.mean(1) - rightly.mean()) / is_hit.sum())
        assert own[~is_hit] == approx((rightly.mean(0) - rightly.mean()) / (~is_hit).sum())
    assert row.tolist() == np.nonzero(~drawn)[1].tolist()


@pytest.mark.parametrize(("response", "application"), [("deletion", ["deleted"]), ("duration", [])])
def test_parcels_give_the_importances_of_single_tokens(response, application, monkeypatch):
    variables = vt.Variables(response, application, ["following", "style", "birth_year"])
    data = example("interviews")
    singly = vt.forest(data, variables, trees=200).importance
    monkeypatch.setattr(FOREST, "MOST_SENT_SINGLY", 0)
    merged = vt.forest(data, variables, trees=200).importance
    assert merged != singly
    assert merged == approx(singly, abs=0.03 * max(singly.values()))


def test_a_predictor_that_is_never_split_on_has_no_importance_at_all():
    data = example("interviews")
    variables = vt.Variables("duration", [], ["following", "sex"], random=["speaker"])
    model = vt.forest(data, variables, trees=20, per_node=2, max_depth=1, conditional=True)
    (unused,) = {0, 1} - {variable for batch in model.batches for variable in batch.variable}
    assert model.importance[variables.predictors[unused]] == 0


def test_each_tree_of_a_very_large_table_has_a_sample_and_the_output_says_so(monkeypatch):
    data = example("interviews")
    whole = vt.forest(data, BY_SPEAKER, trees=50)
    assert "very large" not in flat(whole)
    monkeypatch.setattr(bags, "MOST_TOKENS_TIMES_TREES", 50 * 1500)
    monkeypatch.setattr(bags, "FEWEST_OFFERED", 1500)
    model = vt.forest(data, BY_SPEAKER, trees=50)
    roots = [each.batches[0].sizes[:50].mean() for each in (model, whole)]
    assert roots[0] == approx(roots[1] / 2, rel=0.03)
    assert model.out_of_bag_auc == approx(whole.out_of_bag_auc, abs=0.02)
    said = "random sample of about 1,500 of the 3,000 tokens"
    assert said in flat(model)
    assert said in " ".join(model.methods())
    assert said in " ".join(model.summary().main[0].notes)
    with pytest.raises(UserError, match="from 1 to 50 trees"):
        vt.forest(data, BY_SPEAKER, trees=51)


def test_the_default_forest_takes_any_table_and_thins_none_that_fits():
    assert bags.most_trees(5_000_000) == 500
    assert bags.tokens_offered(1_000_000, 500) == 120_000
    assert bags.tokens_offered(200_000, 300) == 200_000


def test_predicting_in_pieces_changes_nothing(monkeypatch):
    data = example("interviews")
    model = vt.forest(data, replace(DELETION, predictors=["style", "duration"]), trees=10)
    at_once = model.expected(data)
    monkeypatch.setattr(forest_model, "LEAVES_AT_ONCE", 1000)
    assert model.expected(data) == approx(at_once)


def test_the_progress_of_mupdar_moves_within_every_stage(monkeypatch):
    monkeypatch.setattr(FOREST, "TOKENS_PER_BATCH", 150_000)
    seen = [0.0]
    groups = "sex", ["female"], ["male"]
    vt.mupdar(example("interviews"), BY_SPEAKER, *groups, model="forest", progress=seen.append)
    assert seen[-1] == approx(1)
    assert np.diff(seen).min() > -1e-9
    assert np.diff(seen).max() < 0.05
