"""Each method must find a planted answer; and where the R package has a fault, we must not."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.support import coin, factors, flat, stored_and_read
from varbrul_tree.data.tokens import select_tokens
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.elements import Elements, category_of
from varbrul_tree.tree_search.engine.forbidden import Rule
from varbrul_tree.tree_search.engine.long_runs import LongRuns
from varbrul_tree.tree_search.engine.nest import rounds_of
from varbrul_tree.tree_search.engine.search import ranked
from varbrul_tree.tree_search.methods import METHODS

PREDICTORS = ["noise", "cause", "x"]
RARE, VARIANTS, NUMBER = (
    vt.Variables(y, a, PREDICTORS) for y, a in (("rare", ["yes"]), ("variant", []), ("number", []))
)
SPEAKERS = {"element": "speaker", "category": "town", "groups": [["York"], ["Leeds"]]}


@cache
def planted(seed=1, n=1200):
    """Every outcome depends on `cause` alone. The second of each kind also follows the first."""
    rng = np.random.default_rng(seed)
    speaker = rng.integers(20, size=n)
    data = factors(rng, n, noise="uvw", cause="pqrs").assign(
        x=rng.normal(size=n), speaker=[f"s{s}" for s in speaker]
    )
    hit = data["cause"] == "p"
    rare, number = coin(rng, np.where(hit, -0.7, -4.5)), 3 * hit + rng.normal(size=n)
    return data.assign(
        town=np.where(speaker < 4, "York", "Leeds"),
        rare=rare,
        echo=coin(rng, np.where(rare == "yes", 2, -3)),
        variant=np.where(rng.random(n) < 0.8, data["cause"].replace("s", "r"), "r"),
        number=number,
        twin=number + rng.normal(size=n) / 2,
    )


def run(method, variables=RARE, data=None, **parameters):
    return vt.optimise(planted() if data is None else data, variables, method, **parameters)


def root(model):
    split = model.tree.splits[0]
    return split.variable, min(split.left_levels, split.right_levels, key=len)


FEW = {"repetitions": 9}
SINGLE = [
    ("PrInDT", RARE, FEW),
    ("PrInDT", RARE, FEW | {"stratify": "town"}),
    ("PrInDTAll", RARE, {"threshold": 0.2}),
    ("PrInDTAllparts", RARE, {"factor": "town", "threshold": 0.2}),
    ("RePrInDT", RARE, FEW),
    ("OptPrInDT", RARE, {"repetitions": 24}),
    ("NesPrInDT", RARE, FEW | {"factor": "town", "rounds": 3}),
    ("PrInDTMulevAll", VARIANTS, {}),
    ("PrInDTreg", NUMBER, FEW),
    ("PrInDTregAll", NUMBER, {}),
    *(
        (
            "PrInDTCstruc",
            RARE,
            SPEAKERS | {"version": v, "element_draws": 3, "repetitions": 5, "threshold": 0.25},
        )
        for v in "abcd"
    ),
    (
        "PrInDTCstruc",
        RARE,
        {"element": "speaker", "element_counts": [12], "criterion": "bat", "threshold": 0.25},
    ),
    *(
        (
            "PrInDTRstruc",
            NUMBER,
            SPEAKERS | {"version": v, "element_draws": 2, "repetitions": 3, "repeated": 1},
        )
        for v in "abcd"
    ),
]


@pytest.mark.parametrize(("method", "variables", "parameters"), SINGLE)
def test_a_single_tree_method_finds_the_cause(method, variables, parameters):
    model = run(method, variables, **parameters)
    assert root(model)[0] == "cause"
    assert model.score > (0.55 if variables is NUMBER else 0.8)
    assert (
        stored_and_read(model).text() == model.text() == run(method, variables, **parameters).text()
    )
    if model.draw:
        assert model.draw.rows.sum() == model.tree.nodes[0].n


def test_undersampling_predicts_what_the_plain_tree_never_does():
    best = vt.prindt(planted(), RARE, repetitions=49)
    assert (run("PrInDTAll").score, root(best)) == (0.5, ("cause", ("p",)))
    assert "20 of 20 have the same root split" in flat(best)
    assert best.table("Stability").loc["cause"].tolist() == [20, 20]


def test_each_variant_gets_its_own_tree():
    model = run("PrInDTMulev", VARIANTS, **FEW)
    assert [root(each) for each in model.by_class[:2]] == [("cause", ("p",)), ("cause", ("q",))]


def test_the_leaves_show_who_is_in_them():
    counts = vt.leaf_profile(run("PrInDTAll", max_depth=1), planted(), ["cause"]).table("cause")
    assert sorted(counts["p"]) == [0, (planted()["cause"] == "p").sum()]


def test_speakers_are_classified_by_their_tokens():
    data = planted().assign(
        accent=lambda d: np.where((d["town"] == "York") ^ (d["x"] > 1), "a", "b")
    )
    variables = vt.Variables("town", ["York"], ["accent", "noise"])
    for model in (
        run("PrInDT", variables, data, element="speaker", **FEW),
        run(
            "PrInDTCstruc",
            variables,
            data,
            element="speaker",
            version="a",
            repeated=2,
            element_draws=3,
        ),
    ):
        assert model.table("Classifying")["share right"].tolist() == [1, 1, 1]
    with pytest.raises(vt.UserError, match="varies within"):
        run("PrInDT", element="speaker")


def test_long_runs_of_errors_by_hand():
    data = pd.DataFrame({"y": list("aaaaabbb"), "who": list("ppqqpqqq"), "x": list("mnmnmnmn")})
    tokens = select_tokens(data, vt.Variables("y", ["a"], ["x"]), also=["who"])
    predicted, drawn = np.array([1, 0, 1, 1, 1, 1, 0, 1]), np.arange(8) == 1
    units, accuracy, in_runs = LongRuns(tokens, "who", None, 1, False).of(predicted, drawn)
    assert (units.tolist(), accuracy, in_runs) == ([0, 1], approx(2 / 7), 4)
    for criterion in ("ta", "tal"):
        model = run(
            "PrInDTCstruc",
            element="speaker",
            version="a",
            element_counts=[10],
            element_draws=5,
            criterion=criterion,
        )
        assert (
            model.table("This tree on its held-out").iloc[:, :2].sum().sum()
            == 1200 - model.tree.nodes[0].n
        )


def used(model):
    return {split.variable for split in model.tree.splits}


@pytest.mark.parametrize(
    ("method", "variables", "parameters", "found"),
    [
        ("PrInDTMulab", RARE, FEW, "rare"),
        ("PrInDTMulabAll", RARE, {}, "rare"),
        ("SimCPrInDT", RARE, FEW | {"rounds": 2}, "rare"),
        ("SimRPrInDT", NUMBER, {"repetitions": 2, "element_counts": [3]} | SPEAKERS, "number"),
    ],
)
def test_an_outcome_is_explained_by_the_one_that_it_follows(method, variables, parameters, found):
    result = run(
        method,
        variables,
        outcomes=[variables.response, "echo" if variables is RARE else "twin"],
        **parameters,
    )
    assert root_variable(result.stages[1].models[1]) == found
    assert all(
        model.sample.variables.response not in used(model) for model in result.stages[1].models
    )
    assert result.predictions(planted()).notna().all().all()


def root_variable(model):
    return model.tree.splits[0].variable


@pytest.mark.parametrize(
    ("method", "variables", "other"), [("C2SPrInDT", RARE, "echo"), ("R2SPrInDT", NUMBER, "twin")]
)
def test_two_stages_work_on_tokens_whose_outcomes_are_unknown(method, variables, other):
    result = run(method, variables, outcomes=[other], **FEW)
    assert root_variable(result.stages[0].models[0]) == "cause"
    assert result.stages[1].models[1].sample.variables.predictors[-1] == f"{variables.response}_2S"
    predicted = result.predictions(planted()[PREDICTORS])[f"predicted_{other}"]
    high = predicted == "yes" if variables is RARE else predicted > 1.5
    assert (high == (planted()["cause"] == "p")).mean() > 0.85


def linked():
    """Only the first table knows the town, on which both outcomes depend."""
    rng = np.random.default_rng(2)
    first, second = (d.assign(york=d["town"] == "York") for d in (planted(), planted(2, 300)))
    first["rare"], second["number"] = (
        coin(rng, 6 * first["york"] - 3),
        5 * second["york"] + rng.normal(size=300),
    )
    first["speaker"] = pd.Categorical(first["speaker"], first["speaker"].unique())
    return [first, second], [replace(RARE, predictors=["town", "noise"]), NUMBER]


@pytest.mark.parametrize(("method", "more"), [("Mix2SPrInDT", {}), ("SimMixPrInDT", {"rounds": 2})])
def test_linked_tables_inform_each_other_through_their_speakers(method, more):
    tables, variables = linked()
    result = vt.optimise(tables, variables, method, elements=["speaker"] * 2, repetitions=5, **more)
    assert root_variable(result.stages[1].models[1]) == "prare"
    assert result.stages[1].models[1].score > 0.7
    assert (
        result.predictions(tables[1].drop(columns="town"))["predicted_number"].corr(
            tables[1]["number"]
        )
        > 0.85
    )


def test_every_method_is_covered_above():
    covered = {method for method, *_ in SINGLE} | {"PrInDTMulev", "PrInDTMulab", "PrInDTMulabAll"}
    assert METHODS.keys() - covered == {
        "C2SPrInDT",
        "R2SPrInDT",
        "SimCPrInDT",
        "SimRPrInDT",
        "Mix2SPrInDT",
        "SimMixPrInDT",
    }


def test_draws_have_the_stated_sizes_and_ties_go_to_the_earlier():
    tokens = select_tokens(planted(), RARE, also=["speaker", "town"])
    small, rng = tokens.codes == 1, np.random.default_rng(1)
    for draw in rounds_of(plans.grid([plans.classes(tokens, 0.1, 0.5)], 5), tokens, rng):
        assert (draw.rows[small].sum(), draw.rows[~small].sum()) == (
            round(small.sum() / 2),
            round((~small).sum() / 10),
        )
    for draw in rounds_of(plans.grid([plans.fraction(tokens, 0.7, 0.7)], 5), tokens, rng):
        assert (draw.rows.sum(), len(draw.withheld)) == (840, 1)
    assert ranked(np.array([0.5, 0.7, 0.9, 0.7]), np.array([True, True, False, True])).tolist() == [
        1,
        3,
        0,
    ]


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            ["cause", "x", "==", "<=", "{", "}", ",", '"', " ", "p", "1.5", "\n", "\0", "é"]
        ),
        max_size=9,
    ).map("".join)
)
def test_any_rule_is_understood_or_refused(text):
    try:
        rule = Rule.parse(text)
    except vt.UserError as error:
        assert "is not a rule" in str(error)
    else:
        assert Rule.parse(str(rule)) == rule


class TestWhereRDiffers:
    def acceptable(self, rule, variables=RARE, data=None):
        return run(
            "PrInDTregAll" if variables is not RARE else "PrInDTAll",
            variables,
            data,
            forbidden=[rule],
            max_depth=1,
        ).acceptable

    def test_forbidden_level_sets_are_compared_as_sets_and_by_whole_names(self):
        assert not any(map(self.acceptable, ["cause == {s,q , r}", "cause=={p}"]))
        assert self.acceptable("cause == {q, r}")
        assert self.acceptable("use == {p}", data=planted().assign(use="p"))
        with pytest.raises(vt.UserError, match="no level z"):
            self.acceptable("cause == {z}")

    def test_forbidden_cut_points_are_compared_as_cut_points(self):
        data = planted().assign(
            x=np.arange(1200) % 100 / 100, number=lambda d: (d["x"] > 0.495) + d["twin"] / 50
        )
        assert [self.acceptable(f"x <= {cut}", NUMBER, data) for cut in (0.48, 0.49, 0.9)] == [
            True,
            False,
            False,
        ]

    def test_with_no_acceptable_tree_we_say_so_and_it_never_wins(self):
        with pytest.raises(vt.UserError, match="No tree was accepted"):
            run("PrInDT", forbidden=["cause == {p}"], **FEW)
        result = run(
            "SimRPrInDT",
            NUMBER,
            outcomes=["twin"],
            forbidden=["twin <= 99"],
            predictor_shares=[1],
            repetitions=2,
        )
        assert not result.stages[0].models[0].acceptable
        assert result.stages[1].models[0] is None
        assert "no tree was accepted" in flat(result)

    def test_a_threshold_holds_whichever_label_sorts_first_and_for_new_data(self):
        renamed = planted().assign(rare=planted()["rare"].replace("yes", "aye"))
        model = run("PrInDTAll", threshold=0.2)
        assert run(
            "PrInDTAll", replace(RARE, application=["aye"]), renamed, threshold=0.2
        ).score == approx(model.score)
        assert (
            (model.predictions(planted())["predicted_rare"] == "yes").sum()
            == model.fitted.counts[:, 1].sum()
            > 0
        )

    def test_without_held_out_small_tokens_there_is_no_held_out_ranking(self):
        assert list(run("PrInDT", **FEW).table("Held-out accuracy")) == ["no right"]
        assert "balanced accuracy" in run("PrInDT", small=0.8, **FEW).table("Held-out ranking")

    def test_the_winners_score_is_labelled_as_optimistic(self):
        assert "on the full sample" in flat(run("PrInDT", **FEW)) and "optimistic" in flat(
            run("PrInDT", **FEW)
        )

    @pytest.mark.parametrize(
        ("method", "more"),
        [
            ("PrInDTreg", FEW),
            ("PrInDTRstruc", {"version": "a", "element": "speaker", "element_draws": 2}),
        ],
    )
    def test_a_validation_table_is_scored_on_its_own_rows(self, method, more):
        other = planted(2, 300).assign(number=lambda d: d["number"] + 5)
        model = run(method, NUMBER, validation=other, **more)
        assert model.score == approx(
            1 - ((other["number"] - model.predict(other)) ** 2).mean() / other["number"].var(ddof=0)
        )
        assert model.score == approx(max(*model.all_scores.values())) and model.score < 0
        assert run("PrInDT", validation=other, **FEW).fitted.counts.sum() == 300

    def test_awkward_input(self):
        data = planted().rename(columns={"cause": "class"}).assign(even=np.arange(1200) % 2)
        data.loc[:9, "rare"] = None
        model = run("PrInDT", replace(RARE, predictors=["class"]), data, **FEW)
        assert (root_variable(model), "10 with no rare" in flat(model)) == ("class", True)
        assert (
            run("PrInDT", vt.Variables("even", ["1"], ["x"]), data, **FEW).tree.nodes[0].n == 1200
        )
        assert run(
            "R2SPrInDT", NUMBER, outcomes=[planted().columns[-1]], repetitions=1
        ).outcomes == ("number", "twin")

    def test_a_least_number_holds_for_every_level(self):
        data = planted().assign(stratum=np.digitize(np.arange(1200), [590, 1180]))
        model = run("PrInDT", RARE, data, stratify="stratum", least_per_level=2, **FEW)
        assert model.draw.rows[1180:].sum() >= 2
        with pytest.raises(vt.UserError, match="In 10 attempts"):
            run("PrInDT", RARE, data, stratify="stratum", least_per_level=19, **FEW)

    def test_permutation_loss_is_a_mean_over_trees_and_covers_every_predictor(self):
        model = run("RePrInDT", max_depth=1, **FEW)
        assert model.importance == approx(
            {"cause": model.score - 0.5, "noise": 0, "x": 0}, abs=0.07
        )
        assert model.importance["x"] == 0

    def test_seeds_matter_and_inner_searches_do_not_restart_them(self):
        first, second = (run("RePrInDT", seed=seed, **FEW).draw.rows for seed in (1, 2))
        assert (first != second).any()
        scores = run(
            "PrInDTRstruc",
            NUMBER,
            element="speaker",
            element_counts=[8],
            element_draws=30,
            repetitions=1,
        ).all_scores
        assert len(set(*scores.values())) == 30

    def test_nesprindt_honours_the_threshold_and_scores_its_ensemble_by_balanced_accuracy(self):
        options = {"factor": "town", "rounds": 2, "max_depth": 1, "stratify": "noise", **FEW}
        assert run("NesPrInDT", threshold=0.99, **options).score == 0.5
        table = run("NesPrInDT", **options).table("Balanced accuracy")["full"]
        assert table.iloc[3] == approx(table.iloc[0])

    def test_no_setting_is_ignored(self):
        parts = run("PrInDTAllparts", factor="town", alpha=1e-300, threshold=0.2)
        assert set(parts.table("A tree for each part")["balanced accuracy"]) == {0.5}
        options = {"outcomes": ["echo"], "rounds": 2, "predictor_counts": [1, 2], **FEW}
        assert (
            run("SimCPrInDT", min_split=5000, **options).to_frame()["full sample"].tolist()
            == [0.5] * 3
        )
        assert vt.tree_count(planted(), RARE, "SimCPrInDT", **options) == 2 + 2 * 2 * 2 * 9
        scores = run(
            "PrInDTCstruc",
            element="speaker",
            element_counts=[9],
            predictor_counts=[2],
            element_draws=3,
            repetitions=7,
        ).all_scores
        assert len(*scores.values()) == 21

    def test_version_b_needs_no_speakers(self):
        assert run("PrInDTCstruc", version="b", predictor_counts=[1], **FEW).draw.rows.all()
        assert run(
            "PrInDTRstruc", NUMBER, version="b", predictor_counts=[1], **FEW
        ).draw.withheld == ("noise", "x")

    def test_speakers_are_equally_likely_unless_weighted_and_a_large_count_takes_all(self):
        data = planted().assign(rare=lambda d: d["rare"].where(d["speaker"] != "s5", "no"))
        tokens = select_tokens(data, RARE, also=["speaker", "town"])
        elements = Elements.of(
            tokens, "speaker", category_of(tokens, "town", SPEAKERS["groups"]), ()
        )
        for weighted, share in ((False, 0.5), (True, 0)):
            draws = rounds_of(
                plans.grid([elements.sampler(8, weighted=weighted)], 400),
                tokens,
                np.random.default_rng(1),
            )
            assert np.mean([draw.rows[data["speaker"] == "s5"].all() for draw in draws]) == approx(
                share, abs=0.07
            )
            assert all(draw.rows[data["town"] == "York"].all() for draw in draws)
        assert vt.tree_count(data, NUMBER, "PrInDTRstruc", version="a", element="speaker") == 5 * 99

    def test_second_best_is_the_second_highest(self):
        model = run("PrInDTreg", NUMBER, predictor_shares=[0.7], **FEW)
        assert model.table("Leading")["R2"][:2].tolist() == approx(
            sorted(*model.all_scores.values())[:-3:-1]
        )
        assert len(model.draw.withheld) == 1

    def test_hamming_accuracy_divides_by_the_labels_and_only_listed_columns_are_used(self):
        result = run("PrInDTMulab", outcomes=["rare", "echo"], additional=["town"], **FEW)
        right = [np.trace(model.fitted.counts) for model in result.stages[0].models]
        assert result.to_frame().loc["Hamming accuracy", "BR"] == approx(sum(right) / 2400)
        assert result.stages[1].models[0].sample.variables.predictors == (
            *PREDICTORS,
            "town",
            "echo",
        )

    @pytest.mark.parametrize(("method", "more"), [("PrInDTMulev", FEW), ("PrInDTMulevAll", {})])
    def test_a_tokens_prediction_does_not_depend_on_the_other_tokens(self, method, more):
        model = run(method, VARIANTS, **more)
        assert model.predictions(planted()[5:6]).equals(model.predictions(planted())[5:6])

    def test_summaries_are_each_speakers_own_share_whatever_the_level_order(self):
        tables, variables = linked()
        summary = vt.optimise(
            tables, variables, "SimMixPrInDT", elements=["speaker"] * 2, repetitions=3, rounds=1
        ).summaries[0]
        shares = (tables[0]["rare"] == "yes").groupby(tables[0]["speaker"], observed=True).mean()
        assert dict(zip(summary.speakers, summary.values, strict=True)) == approx(shares.to_dict())
        assert summary.column(pd.Series(["stranger"])) == approx([shares.mean()])

    def test_an_unbeaten_first_stage_is_returned(self):
        result = run("SimRPrInDT", NUMBER, outcomes=["twin"], token_shares=[0.02], repetitions=1)
        assert result.stages[0].models == result.stages[1].models == result.stages[2].models
