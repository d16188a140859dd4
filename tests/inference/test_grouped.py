"""The grouped tests, against cases whose exact answers are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from benchmarks.simulated import Design
from tests.support import DELETION, ROOT, STORE, coin, example, factors, flat
from varbrul_tree.data.design_effect import design_effect_test

NUMERIC = vt.Variables("y", predictors=["sex", "style"], random=["speaker"])


def balanced(seed=1, speakers=12, each=10):
    rng = np.random.default_rng(seed)
    who, style, _ = np.indices((speakers, 2, each)).reshape(3, -1)
    y = 2 * rng.normal(size=speakers)[who] + rng.normal(size=(speakers, 2))[who, style]
    return pd.DataFrame(
        {
            "y": y + rng.normal(size=len(who)) + 0.8 * style,
            "speaker": [f"s{i}" for i in who],
            "sex": np.array(["f", "m"])[who % 2],
            "style": np.array(["a", "b"])[style],
        }
    )


def exact(data):
    """The t-test of speakers' means for sex, and the paired one for style."""
    by_sex = data.groupby(["sex", "speaker"])["y"].mean()
    by_style = data.groupby(["style", "speaker"])["y"].mean()
    return (
        scipy.stats.ttest_ind(by_sex["f"], by_sex["m"]),
        scipy.stats.ttest_rel(by_style["a"], by_style["b"]),
    )


def test_a_balanced_regression_has_the_exact_tests_and_intervals():
    data = balanced()
    model = vt.one_level(data, NUMERIC)
    for name, test in zip(("sex", "style"), exact(data), strict=True):
        row = model.table("Dropping").loc[name]
        assert (row["F"], row["error df"], row["p"]) == approx(
            (test.statistic**2, test.df, test.pvalue), rel=0.02
        )
        interval = model.confint().filter(like=name, axis=0).iloc[0]
        assert 2 * interval.to_numpy() == approx(
            tuple(test.confidence_interval()), rel=0.02, abs=0.01
        )


def test_estimates_stay_those_of_the_model_that_was_asked_for():
    ours, classic = (
        vt.one_level(example("interviews"), DELETION, inference=each)
        for each in ("grouped", "classic")
    )
    assert (ours.deviance, *ours.coef) == approx((classic.deviance, *classic.coef))
    assert ours.table("Dropping")["classic p"].tolist() == approx(
        classic.table("Dropping")["p"].tolist()
    )


@pytest.mark.parametrize("fit", [vt.one_level, vt.stepwise, vt.ctree, vt.forest])
def test_without_a_grouping_factor_nothing_changes(fit):
    data = example("department_store")
    assert str(fit(data, STORE)) == str(fit(data, STORE, inference="classic"))


def test_two_speakers_give_no_test_of_sex_and_say_why():
    model = vt.one_level(balanced(speakers=2), NUMERIC)
    assert np.isnan(model.table("Dropping").loc["sex", "p"])
    assert "sex has no test" in flat(model)
    assert not vt.ctree(balanced(speakers=2), replace(NUMERIC, predictors=["sex"])).tree.splits


def test_nested_models_and_interactions_get_the_same_test_as_one_level():
    data = balanced()
    crossed = replace(NUMERIC, interactions=[("sex", "style")])
    p = vt.one_level(data, crossed).tests[0][1].p
    smaller = vt.regress(data, NUMERIC)
    assert vt.interaction_tests(smaller, data).tests[0][1].p == approx(p, rel=0.01)
    assert vt.compare_nested(smaller, vt.regress(data, crossed), data).test.p == approx(p, rel=0.01)
    assert vt.compare_groups(data, NUMERIC, "sex").differences[0][1].p == approx(p, rel=0.01)


def corrected(data, name):
    x, speaker = (pd.factorize(data[n])[0] for n in (name, "speaker"))
    return design_effect_test(np.zeros_like(x), 1, x, data["y"].to_numpy()[None], [speaker])


def test_the_gates_test_is_nearly_exact_in_a_balanced_design():
    data = balanced()
    for name, test in zip(("sex", "style"), exact(data), strict=True):
        found = corrected(data, name)
        assert found.f[0] == approx(test.statistic**2, rel=0.1)
        assert found.error_df[0] == approx(test.df, abs=1.5)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.sampled_from(["sex", "style"]))
def test_the_gates_test_ignores_order_units_and_whether_two_levels_are_numbers(seed, name):
    data = balanced(seed).sample(frac=0.6, random_state=seed)
    p = corrected(data, name).p
    assert corrected(data[::-1].assign(y=1e3 - 7 * data["y"]), name).p == approx(p)
    x, speaker = (pd.factorize(data[n])[0] for n in (name, "speaker"))
    as_number = design_effect_test(
        np.zeros_like(x), 1, x * 3.0, data["y"].to_numpy()[None], [speaker]
    )
    assert as_number.p == approx(
        p, rel=1e-6 if name == "sex" else 0.5, abs=0 if name == "sex" else 0.02
    )


@pytest.mark.parametrize("name", ["sex", "style"])
def test_the_gates_test_ignores_where_a_number_starts(name):
    data = balanced().sample(frac=0.6, random_state=1)
    x, speaker = (pd.factorize(data[n])[0] for n in (name, "speaker"))
    near, far = (
        design_effect_test(np.zeros_like(x), 1, each, data["y"].to_numpy()[None], [speaker]).p
        for each in (x * 1.0, 1950.3 + x * 1e-5)
    )
    assert far == approx(near, rel=1e-4)


def test_a_search_shows_the_gates_p_and_its_leaves_on_all_tokens():
    data = example("interviews")
    model = vt.prindt(data, DELETION, repetitions=49)
    assert model.tree.splits[0].p == approx(vt.ctree(data, DELETION).tree.splits[0].p, abs=0)
    rates = (data["deletion"] == "deleted").groupby(model.tree.leaf_of(data)).agg(["size", "mean"])
    shown = model.to_frame().set_index("node").loc[rates.index]
    assert shown[["n", "deleted"]].to_numpy(float) == approx(rates.to_numpy(float))


def test_the_gate_sees_no_token_on_which_a_tree_is_scored():
    data = example("interviews")
    drawing = {"version": "a", "element": "speaker", "element_counts": [25], "element_draws": 1}

    def grown(data):
        return vt.optimise(
            data, DELETION, "PrInDTCstruc", criterion="bat", undersample=False, **drawing
        )

    first = grown(data)
    scrambled = data["deletion"].copy()
    scrambled[~first.draw.rows] = scrambled[~first.draw.rows].to_numpy()[::-1]
    assert grown(data.assign(deletion=scrambled)).tree == first.tree
    assert first.tree.splits


def test_a_crossover_is_named():
    rng = np.random.default_rng(1)
    data = factors(rng, 1200, a="pq", b="uv", c="xyz", speaker="abcdefghijklmnop")
    data["y"] = coin(rng, np.where((data["a"] == "p") == (data["b"] == "u"), 1, -1))
    variables = vt.Variables("y", ["yes"], ["a", "b", "c"], random=["speaker"])
    assert "a and b matter together" in flat(vt.ctree(data, variables))
    assert "together" not in flat(vt.ctree(data.assign(y=coin(rng, np.zeros(1200))), variables))


def test_rounding_error_in_a_constant_leaf_is_no_crossover():
    rng = np.random.default_rng(1)
    data = factors(rng, 1200, a="pq", b="uv", c="xyz", speaker="abcdefghijklmnop")
    data["y"] = np.where(data["a"] == "p", rng.normal(size=1200), 3.3)
    variables = vt.Variables("y", predictors=["a", "b", "c"], random=["speaker"])
    x = data["b"].eq("u").to_numpy(np.intp)
    speaker = np.arange(1200) % 16
    rounded = 3.3 + 1e-15 * x[None]
    assert design_effect_test(np.zeros_like(x), 1, x, rounded, [speaker]).p == 1
    assert "together" not in flat(vt.ctree(data, variables))


def test_crossovers_are_seldom_named_where_there_are_none():
    design = Design(16, 0.8, 0.6, effects={"stress": 1})
    variables = design.variables(["sex", "class", "age", "style", "following", "stress"])
    assert sum(bool(vt.ctree(design.study(i), variables).shown.crossovers) for i in range(60)) <= 5


def test_a_forest_scores_new_speakers_and_new_words():
    design = Design(20, 1.5, 0, 1.5, effects={"stress": 1})
    variables = design.variables(["age", "lexical", "stress"])
    ours, classic = (
        vt.forest(design.study(1), variables, trees=100, inference=each)
        for each in ("grouped", "classic")
    )
    assert ours.out_of_bag_auc < 0.62 < classic.out_of_bag_auc
    assert (ours.to_frame()["low"] > 0).to_dict() == {
        "stress": True,
        "age": False,
        "lexical": False,
    }


@pytest.mark.parametrize("random", [["speaker"], []])
def test_mupdar_names_the_one_effect_that_differs(random):
    rng = np.random.default_rng(1)
    data = factors(rng, 4000, a="pq", b="uv", speaker="abcdefghijklmnopqrst")
    data["group"] = np.where(data["speaker"] < "k", "native", "learner")
    a, b = (np.where(data[name] == level, 1, -1) for name, level in ("ap", "bu"))
    data["y"] = coin(rng, 0.8 * a + 0.8 * b * np.where(data["group"] == "native", 1, -1))
    variables = vt.Variables("y", ["yes"], ["a", "b"], random=random)
    found = vt.mupdar(data, variables, "group", ["native"], ["learner"], model="ctree")
    assert found.departures.found == ["b"]
    assert found.table("Departures").index.tolist() == ["a", "b"]


def test_words_are_unseen_for_every_model_and_twins_share_a_row():
    design = Design(12, 0.3, 0, 2.0)
    data, variables = design.study(1), design.variables(["sex", "style"])
    also = [vt.regress(data, variables, terms=["sex", "style"])]
    ours, classic = (
        vt.compare(data, variables, repetitions=9, folds=3, also=also, inference=each).to_frame()[
            "held_out"
        ]
        for each in ("grouped", "classic")
    )
    assert ours["mixed"] < 0.55 < 0.6 < classic["mixed"]
    assert set(classic.index) - set(ours.index) == {"mixed (chosen terms)"}


def test_t_tests_are_of_speakers_means():
    data = balanced()
    means = data.groupby(["sex", "speaker"])["y"].mean()
    welch = scipy.stats.ttest_ind(means["f"], means["m"], equal_var=False)
    alone = scipy.stats.ttest_1samp(means, 1)
    found = [
        vt.t_test(data, "y", "sex"),
        vt.t_test(data, "y", "style"),
        vt.t_test(data, "y", mean=1),
    ]
    for ours, test in zip(found, (welch, exact(data)[1], alone), strict=True):
        row = ours.to_frame().iloc[0, 1:].tolist()
        assert row == approx(
            [
                *np.subtract(test.confidence_interval(), ours.mean),
                test.statistic,
                test.df,
                test.pvalue,
            ]
        )
        assert "12 levels of speaker" in flat(ours)
        assert "On tokens" in flat(ours)


def test_chi_squared_is_the_same_either_way_round():
    data = example("interviews")
    first, second = (
        vt.chi_squared(data, *pair) for pair in (("deletion", "sex"), ("sex", "deletion"))
    )
    assert first.to_frame()["p"][0] == approx(second.to_frame()["p"][0])
    assert first.table("On tokens")["p"].iloc[0] < 0.05 < first.to_frame()["p"][0]


def test_the_journal_table_claims_no_test_inside_an_interaction_and_has_one_reference_point():
    variables = replace(STORE, interactions=[("store", "word")])
    text = flat(vt.journal_table(vt.one_level(example("department_store"), variables)))
    assert "Saks (." in text
    assert "not tested apart" in text
    model = vt.one_level(example("department_store"), STORE)
    rows = vt.journal_table(model, log_odds=True).to_frame().dropna(subset="log-odds")
    assert scipy.special.logit(rows["weight"].astype(float)).tolist() == approx(
        rows["log-odds"].tolist()
    )


def test_the_check_names_a_property_of_words_with_no_word_effect():
    design = Design(12)
    assert "word looks like the word" in flat(
        vt.check_model(design.study(1), design.variables(["lexical"]))
    )


@pytest.mark.parametrize(
    ("keys", "said", "unsaid"),
    [
        ("deletion||deleted|sex|||", "speaker, word", "looks like"),
        ("deletion||deleted|sex|||0", "looks like the speaker", "Random effects"),
        ("variant||sex|||", "multinomial regression", "counting"),
    ],
)
def test_what_enter_takes(program, keys, said, unsaid):
    run = program(f"1|2|2|5|1|{keys}|2", status=None)
    assert said in run
    assert unsaid not in run


def test_few_ages_are_continuous_and_a_grammatical_subject_is_no_speaker(program):
    data = factors(np.random.default_rng(1), 400, y="ab", age=[20, 45, 70], band=[1, 2, 3])
    data["subject"] = np.repeat(["I", "you", "he", "she", "we"], 80)
    vt.save_data(data, "tokens.csv")
    run = program("5|1|y||a|age band||||2", "tokens.csv")
    assert "log-odds per unit" in run
    assert run.text.count("per unit") == 1
    assert "Random effects" not in run


def test_an_old_book_replays_classic_and_says_so_unless_asked():
    book = ROOT / "tests" / "formats" / "1" / "stores.labbook"
    assert any("classic inference" in said for said in vt.replay(book).caveats)
    again = vt.replay(book, inference="grouped")
    assert not any("classic" in said for said in again.caveats)
    assert again.state.fitted("model1").model.recipe.inference == "grouped"


def test_the_speaker_is_found_whatever_its_name_and_place():
    data = Design(12, word_sd=0.7).study(1).rename(columns={"word": "b", "speaker": "a"})
    variables = vt.Variables("y", ["yes"], ["style"], random=["b", "a"])
    assert "variance by a in" in " ".join(vt.one_level(data, variables).methods())
    assert vt.compare(data, variables, repetitions=3, folds=2).hold_out == "a"


def test_one_speakers_tree_is_the_plain_tree():
    design = Design(1, tokens=(500, 500), effects={"stress": 3})
    assert vt.ctree(design.study(1), design.variables(["stress"])).tree.splits


def test_mupdar_by_plain_regression_still_compares_over_speakers():
    design = Design(12, effects={"stress": 2})
    found = vt.mupdar(
        design.study(1), design.variables(["stress"]), "sex", ["k000"], ["k001"], model="regression"
    )
    assert found.departures.overall.test.denominator_df == 10


def test_nested_models_may_not_differ_in_both_their_parts():
    data = balanced()
    smaller = vt.regress(data, replace(NUMERIC, predictors=["sex"], random=[]))
    with pytest.raises(vt.UserError, match="differ both"):
        vt.compare_nested(smaller, vt.regress(data, NUMERIC), data)


def test_a_knockout_does_not_narrow_the_intervals_of_its_group():
    design = Design(16, oddity="a knockout")
    for seed in range(8):
        ours, classic = (
            table.to_frame().query("term == 'stress'")["SE"].iloc[0]
            for table in vt.regress(design.study(seed), design.variables(["stress"])).details()[:2]
        )
        assert ours > 0.95 * classic
