"""The summaries of trees, forests and searches fit the window, and say what the numbers do."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import varbrul_tree as vt
from tests.results.summaries import meaning, on_screen, warnings
from tests.support import DELETION, coin, example, factors
from varbrul_tree.render.text import Window
from varbrul_tree.tree_search.methods import METHODS

DURATION = vt.Variables("duration", [], ["following", "style"], random=["speaker"])
VARIANTS = vt.Variables("variant", [], ["following", "style"], random=["speaker"])
LABEL = replace(DELETION, predictors=["following", "morphology"], random=["speaker"])
FEW = {"repetitions": 3}
SPEAKERS = {"element": "speaker", "element_draws": 1, "version": "a"}
STYLE = {"outcomes": ["style"]}
YEAR = {"outcomes": ["birth_year"]}
LINKED = FEW | {"elements": ["speaker"] * 2}
RUNS = {
    "PrInDT": (DELETION, FEW, "for one tree grown on all tokens"),
    "PrInDTAll": (DELETION, {}, "The first split is by following"),
    "PrInDTAllparts": (DELETION, {"factor": "style"}, "The trees of the 2 parts"),
    "RePrInDT": (DELETION, FEW, "rely most on following"),
    "OptPrInDT": (LABEL, {"repetitions": 24, "steps": 1}, "The best tree drew"),
    "NesPrInDT": (LABEL, FEW | {"factor": "style", "rounds": 2}, "on its subsample"),
    "PrInDTMulev": (VARIANTS, FEW, "Together the trees score"),
    "PrInDTMulevAll": (VARIANTS, {}, "The first split is by following"),
    "PrInDTMulab": (LABEL, FEW | STYLE, "for style uses deletion"),
    "PrInDTMulabAll": (LABEL, STYLE, "for style uses deletion"),
    "PrInDTreg": (DURATION, FEW, "for one tree grown on all tokens"),
    "PrInDTregAll": (DURATION, {}, "The first split is by following"),
    "PrInDTCstruc": (DELETION, SPEAKERS, "of the 40 levels of speaker"),
    "PrInDTRstruc": (DURATION, SPEAKERS, "of the 40 levels of speaker"),
    "C2SPrInDT": (LABEL, FEW | STYLE, "From 'stage 1' to 'stage 2'"),
    "R2SPrInDT": (DURATION, FEW | YEAR, "From 'stage 1' to 'stage 2'"),
    "SimCPrInDT": (LABEL, FEW | STYLE | {"rounds": 1}, "for style uses deletion"),
    "SimRPrInDT": (DURATION, FEW | YEAR, "From 'full sample' to 'individual'"),
    "Mix2SPrInDT": ([LABEL, DURATION], LINKED, "From 'stage 1' to 'stage 2'"),
    "SimMixPrInDT": ([LABEL, DURATION], LINKED | {"rounds": 1}, "From 'full sample'"),
}
Y = vt.Variables("y", ["yes"], ["Noise", "Cause"], random=["Speaker"])


@cache
def simulated(effect):
    rng = np.random.default_rng(3)
    data = factors(rng, 1200, Noise="uv", Cause="PQ", Speaker="abcdefghijklmnopqrst")
    hit = data["Cause"] == "P"
    return data.assign(y=coin(rng, effect * hit - 1.5), size=effect * hit + rng.normal(size=1200))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_says_what_it_is_run_for(method):
    variables, parameters, words = RUNS[method]
    data = example("interviews")
    if isinstance(variables, list):
        data = [data, data]
    result = vt.optimise(data, variables, method, **parameters)
    assert "3,000 tokens" in on_screen(result)
    assert words in meaning(result)
    is_search = method not in ("PrInDTAll", "PrInDTAllparts", "PrInDTMulevAll", "PrInDTregAll")
    assert ("optimistic" in warnings(result)) == is_search


def test_the_first_split_has_the_rates_or_means_of_its_sides():
    data = simulated(2)
    rates = (data["y"] == "yes").groupby(data["Cause"]).mean()
    means = data.groupby("Cause")["size"].mean()
    for model in (vt.ctree(data, Y), vt.prindt(data, Y, **FEW)):
        assert "The first split is by Cause" in meaning(model)
        assert all(f"{rate:.1%}" in meaning(model) for rate in rates)
        assert f"{rates['P']:.1%} yes for P" in meaning(model).replace("% for", "% yes for")
    said = meaning(vt.ctree(data, replace(Y, response="size", application=[])))
    assert all(f"{mean:.3f} for {level}" in said for level, mean in means.items())


def test_without_an_effect_there_is_not_enough_evidence():
    data = simulated(0)
    whole = vt.optimise(data, Y, "PrInDTAll")
    ranking = vt.optimise(data, Y, "RePrInDT", **FEW)
    for model in (vt.ctree(data, Y), vt.forest(data, Y, trees=50), whole, ranking):
        assert "there is not enough evidence" in meaning(model).lower()
    assert warnings(whole) == "No token is predicted to be yes."


def test_a_winner_is_set_against_the_plain_tree():
    data = simulated(1.2)  # under half are yes even with P, so the plain tree never says so
    right = ((data["Cause"] == "P") == (data["y"] == "yes")).groupby(data["y"]).mean()
    assert f"Balanced accuracy is {right.mean():.3f}, against 0.500" in meaning(
        vt.prindt(data, Y, **FEW)
    )


def test_the_searches_for_shares_lead_with_their_own_tables():
    data = simulated(2)
    ranking = vt.optimise(data, Y, "RePrInDT", **FEW)
    assert "rely most on Cause" in meaning(ranking)
    assert on_screen(ranking).index("Predictor ranking") < on_screen(ranking).index("[1]")
    shares = vt.optimise(data, Y, "OptPrInDT", repetitions=24, steps=1)
    drawn = data["y"][shares.draw.rows].value_counts() / data["y"].value_counts()
    said = [float(word[:-1]) / 100 for word in meaning(shares).split() if word.endswith("%")]
    assert said == pytest.approx([drawn["no"], drawn["yes"]], abs=0.003)


def test_an_outcome_is_linked_only_to_one_that_it_follows():
    data = simulated(2)
    rng = np.random.default_rng(1)
    data = data.assign(
        Echo=coin(rng, np.where(data["y"] == "yes", 2, -2)), Toss=coin(rng, np.zeros(1200))
    )
    linked, apart = (vt.optimise(data, Y, "PrInDTMulabAll", outcomes=[n]) for n in ("Echo", "Toss"))
    right = (data["Echo"] == data["y"]).groupby(data["Echo"]).mean()
    assert "for Echo uses y" in meaning(linked)
    assert f"{right.mean():.3f}" in on_screen(linked)
    assert meaning(apart).startswith("No outcome's best tree uses another outcome.")


def test_a_forest_is_clear_only_where_its_intervals_are():
    data = simulated(2)
    assert meaning(vt.forest(data, Y, trees=50)) == (
        "The forest predicts better with Cause; there is not enough evidence for Noise. "
        "The intervals put Cause clearly first."
    )
    twins = replace(Y, predictors=["Cause", "Twin"])
    tied = vt.forest(data.assign(Twin=data["Cause"]), twins, trees=50, per_node=1)
    assert "do not put" in meaning(tied)
    classic = vt.forest(data, Y, trees=20, inference="classic")
    assert "may be chance" in meaning(classic)
    assert "ignores Speaker" in warnings(classic)


def test_a_long_ranking_loses_its_tail():
    noise = factors(np.random.default_rng(1), 1200, **{f"n{i}": "uv" for i in range(25)})
    data = pd.concat([simulated(2), noise], axis=1)
    forest = vt.forest(data, replace(Y, predictors=["Cause", *noise]), trees=10)
    assert "more rows)" in on_screen(forest)


def test_a_large_tree_shows_its_top_and_counts_the_rest():
    model = vt.ctree(example("interviews"), DELETION, alpha=0.9, inference="classic")
    words = on_screen(model).split()
    hidden = [int(words[i - 1]) for i in range(len(words)) if words[i : i + 2] == ["more", "nodes"]]
    assert hidden
    assert sum(hidden) + sum(word.startswith("[") for word in words) == len(model.tree.nodes)
    assert "ignores speaker and word" in warnings(model)
    assert "! p is overstated" in on_screen(model)
    assert "*" not in model.text()


def test_lost_tokens_are_a_warning():
    data = simulated(2).assign(y=lambda d: d["y"].mask(d.index < 7))
    model = vt.ctree(data, Y)
    assert "1,193 tokens" in on_screen(model)
    assert "7 with no y" in warnings(model)


def test_a_trees_figure_is_drawn_with_boxes():
    figure = vt.plot(vt.ctree(simulated(2), Y))
    assert figure.lines(vt.Display(), Window(boxes=True))[2].text.startswith("├──")
    assert "The first split is by Cause" in meaning(figure)


def test_a_leaf_profile_gives_the_range_over_leaves():
    data = simulated(2)
    profile = vt.leaf_profile(vt.ctree(data, Y), data, ["size", "Noise"])
    low, high = sorted(data.groupby("Cause")["size"].mean())
    assert f"mean of size runs from {low:.3f} in leaf" in meaning(profile)
    assert f"to {high:.3f} in leaf" in meaning(profile)
    share = (data["Noise"] == "u").groupby(data["Cause"]).mean()
    assert f"share of Noise = u runs from {share.min():.3f}" in meaning(profile)
    interviews = example("interviews")
    on_screen(vt.leaf_profile(vt.ctree(interviews, DELETION), interviews, ["word", "speaker"]))
