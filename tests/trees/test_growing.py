from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.support import (
    DELETION,
    STORE,
    coin,
    example,
    factors,
    flat,
    needs_shared,
    shared,
    stored_and_read,
)
from varbrul_tree.base.arrays import sorted_rows
from varbrul_tree.data.tokens import select_tokens
from varbrul_tree.trees import routes, training
from varbrul_tree.trees.ctree import Ctree
from varbrul_tree.trees.encoding import Patterns
from varbrul_tree.trees.grower import Grower
from varbrul_tree.trees.reach import Sieve
from varbrul_tree.trees.routes import Routes


def mixed_table(seed, response):
    """Every kind of predictor, with missing values."""
    rng, n = np.random.default_rng(seed), 400
    data = factors(rng, n, a="pqr").assign(
        word=rng.integers(150, size=n).astype(str), x=rng.normal(size=n)
    )
    data["rank"] = pd.Categorical.from_codes(rng.integers(4, size=n), list("wxyz"), ordered=True)
    signal = 2 * (data["a"] == "p") + data["x"] + data["rank"].cat.codes / 2 + rng.normal(size=n)
    data = data.mask(rng.random(data.shape) < 0.05)
    data["y"] = signal if response == "numeric" else np.digitize(signal, [0.5, 2][:response])
    return data, vt.Variables("y", predictors=["a", "word", "x", "rank"])


tables = st.builds(mixed_table, st.integers(0, 10**6), st.sampled_from([1, 2, "numeric"]))


@given(tables)
def test_row_order_does_not_matter_and_every_token_has_one_leaf(table):
    data, variables = table
    tree, reversed_tree = (vt.ctree(rows, variables).tree for rows in (data, data[::-1]))
    assert (tree.leaf_of(data) == reversed_tree.leaf_of(data)).all()
    assert np.unique(tree.leaf_of(data), return_counts=True)[1].tolist() == [
        leaf.n for leaf in tree.leaves
    ]
    assert min(leaf.n for leaf in tree.leaves) >= 7


@given(tables)
def test_a_tree_in_a_batch_is_the_tree_grown_alone(table):
    data, variables = table
    tokens = select_tokens(data, variables, for_trees=True)
    grower, rows = (
        Grower(tokens, Ctree(alpha=0.3).controls),
        np.random.default_rng(0).random((4, len(data))) < 0.6,
    )
    batch = grower.grow(rows)
    looked_up = Routes(batch).lookup(np.arange(len(batch.owner)), grower.patterns)[
        :, grower.patterns.of_row
    ]
    for i, drawn in enumerate(rows):
        alone = vt.ctree(data[drawn], variables, alpha=0.3).tree
        assert (batch.tree(i).leaf_of(data) == alone.leaf_of(data)).all()
        assert batch.expected[looked_up[i]] == approx(alone.expected(data))


@settings(max_examples=30, deadline=None)
@given(tables, st.sampled_from([1, 300, 2_000]), st.sampled_from([0, 2_000]))
def test_trees_that_share_blocks_are_the_trees_grown_alone(table, smallest, long):
    data, variables = table
    tokens = select_tokens(data, variables, for_trees=True)
    grower = Grower(tokens, Ctree(alpha=0.3).controls)
    grower.shares_nodes = True
    shares = np.array([0.6, 0.9, 0.9, 0.95, 0.95, 0.98, 0.98, 1, 1])
    rows = np.random.default_rng(0).random((len(shares), len(data))) < shares[:, None]
    line = np.array([0, 0, 1, 2, 3, 3, 3, 4, 5, 6, 7, 8])
    with (
        mock.patch.object(training, "SMALLEST_BLOCK", smallest),
        mock.patch("varbrul_tree.trees.grower.LONG_TALLY", long),
    ):
        batch = grower.grow(rows, line=line)
    rows = rows[line]
    reached = np.full((len(rows), len(grower.patterns)), -1)
    for patterns, leaves in Sieve(grower.predictors, grower.patterns.codes).leaves(batch):
        reached[np.ix_(batch.owner[leaves], patterns)] = leaves[:, None]
    for i, drawn in enumerate(rows):
        alone = vt.ctree(data[drawn], variables, alpha=0.3).tree
        assert (batch.tree(i).leaf_of(data) == alone.leaf_of(data)).all()
        assert batch.expected[reached[i, grower.patterns.of_row]] == approx(alone.expected(data))
        assert batch.totals[:, batch.owner == i] == approx(grower.grow(drawn[None]).totals)


@given(tables, st.sampled_from(["x", "rank"]), st.integers(0, 3), st.sampled_from([50, 30_000]))
def test_runs_of_patterns_reach_the_leaves_of_their_tokens(table, number, decimals, at_once):
    data, variables = table
    tokens = select_tokens(data, replace(variables, predictors=["a", number]), for_trees=True)
    grower = Grower(tokens, Ctree(alpha=1).controls)
    batch = grower.grow(np.random.default_rng(0).random((5, len(data))) < 0.6)
    other = mixed_table(1, 1)[0].assign(x=lambda d: (2 * d["x"]).round(decimals))
    for scored in (data, other):
        patterns = Patterns.of(grower.predictors, scored)
        assert len(patterns) > routes.SHORTEST_RUNS * len(patterns.run_starts)
        with mock.patch.object(routes, "LOOKUPS_AT_ONCE", at_once):
            reached = Routes(batch).lookup(np.arange(len(batch.owner)), patterns)
        for i, leaves in enumerate(reached[:, patterns.of_row]):
            assert batch.expected[leaves] == approx(batch.tree(i).expected(scored))


@given(st.integers(0, 10**6), st.integers(1, 40), st.sampled_from([2, 2**20]))
def test_rows_are_numbered_as_numpy_sorts_them(seed, width, highest):
    rng = np.random.default_rng(seed)
    rows = rng.integers(-1, highest, (30, width))[rng.integers(30, size=100)]
    number, example = sorted_rows(rows.T, len(rows))
    distinct, expected = np.unique(rows, axis=0, return_inverse=True)
    assert number.tolist() == expected.ravel().tolist()
    assert (rows[example] == distinct).all()


def test_a_tree_prints_as_a_diagram_and_as_rules():
    model = vt.ctree(example("department_store"), STORE)
    assert "store = Klein's: n = 216, share of 1 = 0.097" in str(model)
    assert "IF store is Macy's or Saks AND word is flooR THEN share of 1 = 0.539 (n = 243)" in flat(
        vt.details(model)
    )


@pytest.mark.parametrize(
    ("below", "above", "printed"),
    [
        (np.log(0.05), 0, "-2.995732"),
        (np.log(20), 4, "2.995733"),
        (np.log(20), 2.9957323, "2.99573228"),
        (1234.56789, 2000, "1234.56789"),
    ],
)
def test_a_printed_cut_parts_the_tokens_as_the_exact_one_does(below, above, printed):
    data = pd.DataFrame({"x": [below, above] * 20, "y": ["a", "b"] * 20})
    tree = vt.ctree(data, vt.Variables("y", predictors=["x"])).tree
    assert (tree.splits[0].cutpoint, tree.splits[0].branch(True)) == (below, f"<= {printed}")


def test_splits_on_a_speakers_property_are_marked_and_groups_are_not_offered():
    model = vt.ctree(example("interviews"), DELETION, inference="classic")
    assert "!(speaker:" in flat(model)
    assert "overstated" not in flat(vt.ctree(example("interviews"), DELETION))
    assert "speaker" not in {split.variable for split in model.tree.splits}
    assert "speaker" in {
        s.variable for s in vt.ctree(example("interviews"), DELETION, split_groups=True).tree.splits
    }


def planted():
    rng = np.random.default_rng(3)
    data = factors(rng, 1200, cause="pq", noise="uvw")
    data["echo"] = data["cause"].where(rng.random(1200) < 0.85, rng.choice(["p", "q"], 1200))
    return data.assign(
        y=coin(rng, 3 * (data["cause"] == "p") - 2.5),
        z=(data["cause"] == "p") + rng.normal(size=1200),
    )


@pytest.mark.parametrize("response", ["y", "z"])
def test_a_forest_finds_the_planted_cause_and_conditioning_discounts_its_echo(response):
    variables = vt.Variables(response, predictors=["noise", "echo", "cause"])
    plain, conditional = (
        vt.forest(planted(), variables, trees=400, per_node=1, conditional=c) for c in (False, True)
    )
    assert list(plain.importance) == ["cause", "echo", "noise"]
    assert list(conditional.importance) == ["cause", "echo", "noise"]
    assert conditional.importance["echo"] < plain.importance["echo"] / 2
    assert (
        "loss in out-of-bag AUC (seed 1)" if response == "y" else "squared error (seed 1)"
    ) in flat(plain)
    assert stored_and_read(plain).predict(planted()).equals(plain.predict(planted()))


def test_out_of_bag_scores_are_honest_on_noise():
    rng = np.random.default_rng(5)
    data = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("abcd")).assign(
        y=coin(rng, np.zeros(600))
    )
    variables = vt.Variables("y", ["yes"], list("abcd"))
    model = vt.forest(data, variables, trees=100)
    assert model.out_of_bag.score == approx(0.5, abs=0.06)
    assert model.agreement(select_tokens(data, variables)).score > 0.7


@needs_shared
def test_a_forest_ranks_the_dative_predictors_as_party_does():
    data = shared("languageR/dative.csv")
    variables = vt.Variables("RealizationOfRecipient", ["PP"])
    variables = replace(
        variables, predictors=[n for n in data if n not in ("Speaker", "Verb", variables.response)]
    )
    ranking = list(vt.forest(data, variables, per_node=5, measure="accuracy").importance)
    assert set(ranking[:2]) == {"AccessOfRec", "SemanticClass"}
    assert "PronomOfRec" in ranking[:5]


@pytest.mark.parametrize("alike", [255, 256, 65_535, 65_536])
def test_any_number_of_identical_tokens_is_counted(alike):
    counts = [alike, 10, 20, 2000]
    data = pd.DataFrame(
        {"y": np.repeat(list("uvuv"), counts), "a": np.repeat(list("ppqq"), counts)}
    )
    tree = vt.ctree(data, vt.Variables("y", ["u"], ["a"])).tree
    assert [node.n for node in tree.nodes] == [alike + 2030, alike + 10, 2020]


@given(tables)
def test_small_trees_that_are_filled_in_give_each_token_its_own_leaf(table):
    data, variables = table
    data = data.assign(x=data["x"].round(1))
    grower = Grower(select_tokens(data, variables, for_trees=True), Ctree(max_depth=3).controls)
    batch = grower.grow(np.random.default_rng(0).random((4, len(data))) < 0.6)
    nodes = np.arange(len(batch.owner))
    with mock.patch.object(Routes, "lookup", side_effect=AssertionError):
        leaves = Routes(batch).classes(nodes, grower.patterns)[:, grower.patterns.of_row]
    for i, own in enumerate(leaves):
        assert batch.expected[own] == approx(batch.tree(i).expected(data))
