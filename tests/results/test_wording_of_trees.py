"""A tree's result names the method that was run, and says what it drew."""

from dataclasses import replace

import pytest

import varbrul_tree as vt
from tests.support import example, flat

BINARY = vt.Variables("deletion", ["deleted"], ["following", "sex"], random=["word", "speaker"])


@pytest.mark.parametrize(
    ("method", "variables"),
    [
        ("PrInDTAll", BINARY),
        ("PrInDTMulevAll", vt.Variables("following", predictors=["sex"])),
        ("PrInDTregAll", vt.Variables("duration", predictors=["following"])),
    ],
)
def test_a_baseline_has_its_own_name(method, variables):
    model = vt.optimise(example("interviews"), variables, method)
    assert f"Method: {method}, one tree" in flat(model)
    assert f"by {method}, one tree" in model.methods()[0]
    assert str(model.summary()).startswith(f"{method} for")


@pytest.mark.parametrize(
    ("variables", "inference", "drawn"),
    [
        (BINARY, "grouped", "levels of speaker"),
        (BINARY, "classic", "tokens"),
        (replace(BINARY, random=[]), "grouped", "tokens"),
    ],
)
def test_a_forest_says_what_its_trees_draw(variables, inference, drawn):
    forest = vt.forest(example("interviews"), variables, trees=10, inference=inference)
    assert f"each on 63.2% of the {drawn}, trying" in flat(forest)
    assert f"each on 63.2% of the {drawn}, trying" in forest.methods()[0]


def test_a_stage_keeps_its_capitals():
    labels = vt.optimise(example("interviews"), BINARY, "PrInDTMulabAll", outcomes=["style"])
    titles = [table.title for table in (*labels.tables(), *labels.details())]
    assert {title.partition(": ")[0] for title in titles} >= {"BR", "DBR"}


@pytest.mark.parametrize(("small", "is_held_out"), [(1.0, False), (0.8, True)])
def test_ensembles_have_a_held_out_mean_only_if_there_is_one(small, is_held_out):
    model = vt.prindt(
        example("interviews"), BINARY, repetitions=9, small=small, inference="classic"
    )
    assert ("held-out mean" in model.table("Ensembles")) == is_held_out
