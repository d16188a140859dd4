"""Our trees against those of R's party::ctree."""

import numpy as np
import pandas as pd
import pytest

import varbrul_tree as vt
from tests.support import example, from_r, shared, shared_cases
from varbrul_tree.data.columns import as_codes


def typed(data, spec):
    if spec["kind"] == "numeric":
        return data[spec["name"]]
    return as_codes(data[spec["name"]]).set_categories(
        spec["levels"], ordered=spec["kind"] == "ordered"
    )


@pytest.mark.parametrize("case", shared_cases("ctree.json", 61))
def test_reference_tree(case):
    specs, controls = [case["response"], *case["predictors"]], case["controls"]
    table = pd.DataFrame({spec["name"]: typed(shared(case["file"]), spec) for spec in specs})
    variables = vt.Variables(
        case["response"]["name"],
        predictors=[spec["name"] for spec in case["predictors"]],
        continuous=[spec["name"] for spec in specs if spec["kind"] == "numeric"],
    )
    model = vt.ctree(
        table if case["rows"] is None else table.iloc[case["rows"]],
        variables,
        alpha=1 - controls["mincriterion"],
        min_split=controls["minsplit"],
        min_leaf=controls["minbucket"],
        max_depth=controls["maxdepth"],
    )
    reached = np.bincount(model.tree.leaf_of(table), minlength=len(case["tree"]) + 1)
    assert len(model.tree.nodes) == len(case["tree"])
    for ours, theirs in zip(model.tree.nodes, case["tree"], strict=True):
        assert (ours.id, ours.n) == (theirs["id"], theirs["n"])
        if "variable" not in theirs:
            assert ours.split is None
            assert reached[ours.id] == theirs["n_all"]
            if "counts" in theirs:
                counts = dict(zip(model.sample.classes, ours.counts, strict=True))
                assert [counts.get(level, 0) for level in case["response"]["levels"]] == theirs[
                    "counts"
                ]
                assert model.sample.classes[np.argmax(ours.counts)] == theirs["prediction"]
            else:
                assert ours.mean == pytest.approx(theirs["prediction"])
            continue
        split = ours.split
        assert (split.variable, list(ours.children)) == (theirs["variable"], theirs["children"])
        assert split.statistic == pytest.approx(theirs["statistic"], rel=1e-8)
        assert split.p == pytest.approx(theirs["p"], abs=1e-9)
        if "cutpoint" in theirs:
            assert (split.left_levels[-1] if split.ordered else split.cutpoint) == theirs[
                "cutpoint"
            ]
        else:
            assert list(split.left_levels) == theirs["left_levels"]
            assert list(split.right_levels) == theirs["right_levels"]
            assert split.absent_left or not theirs["absent_left"]


@pytest.mark.parametrize("response", ["deletion", "variant", "duration"])
def test_tree_on_the_bundled_interviews(response):
    theirs, data = from_r()["trees"][response], example("interviews")
    model = vt.ctree(data, vt.Variables(response, predictors=theirs["predictors"]))
    # Which side is left may differ between equal splits, so compare the leaves as sets of rows.
    rows = pd.Series(np.arange(1, len(data) + 1)).groupby(model.tree.leaf_of(data))
    assert sorted(zip(rows.size(), rows.sum(), strict=True)) == sorted(map(tuple, theirs["leaves"]))
    assert model.tree.splits[0].statistic == pytest.approx(theirs["root_statistic"], rel=1e-8)
