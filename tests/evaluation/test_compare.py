from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import DELETION, STORE, coin, example, factors, flat
from varbrul_tree.base import parallel
from varbrul_tree.data import select_tokens
from varbrul_tree.evaluation.bootstrap import resampled_scores
from varbrul_tree.regression.recipes import Regression

MODELS = ["glm", "mixed", "ctree", "prindt"]


def speakers(rng, count=30, each=30, **levels):
    return factors(rng, count * each, **levels).assign(
        speaker=np.repeat(np.arange(count), each).astype(str)
    )


def compared(data, predictors, **options):
    variables = vt.Variables("y", ["yes"], predictors, random=["speaker"])
    return vt.compare(data, variables, **{"repetitions": 29, "folds": 5, **options})


def test_held_out_words_are_not_called_speakers():
    variables = vt.Variables("deletion", ["deleted"], ["following"], random=["word"])
    found = vt.compare(example("interviews")[:600], variables, repetitions=9, folds=2)
    (table,) = found.summary().main
    assert "new words" in table.columns
    assert "speaker" not in table.title
    assert "No speakers were held out" in flat(found.summary())


def test_on_pure_noise_every_model_is_at_chance():
    frames = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        data = speakers(rng, a="pqrstuv", b="uvwx", c="mn").assign(y=coin(rng, np.full(900, -2.0)))
        frames.append(compared(data, ["a", "b", "c"], seed=seed).to_frame())
    assert np.mean([frame["held_out"] for frame in frames], 0) == approx(0.5, abs=0.02)
    assert np.mean([frame["fitted"]["glm"] for frame in frames]) > 0.55
    assert {frame["AUC"]["baseline"] for frame in frames} == {0.5}


def test_predictors_that_only_identify_speakers_fail_on_new_speakers():
    rng = np.random.default_rng(1)
    data = speakers(rng, 80, 15)
    who = data["speaker"].astype(int)
    data = data.assign(home="h" + data["speaker"], y=coin(rng, rng.normal(0, 3, 80)[who]))
    assert (
        compared(data, ["home"], hold_out=None, inference="classic").to_frame()["held_out"][MODELS]
        > 0.7
    ).all()
    assert (compared(data, ["home"]).to_frame()["held_out"][MODELS] < 0.56).all()


def test_trees_clearly_lead_on_a_strong_interaction():
    rng = np.random.default_rng(1)
    data = speakers(rng, 40, 60, a="pqr", b="uv", c="mn")
    data["y"] = coin(
        rng,
        np.where(data["a"] == "p", 1.5, np.where((data["a"] == "q") == (data["b"] == "u"), 2, -3))
        - 2 * (data["c"] == "m") * (data["a"] == "p") * 2,
    )
    found = compared(data, ["a", "b", "c"])
    assert found.lead("ctree", "glm")[1] > 0
    assert "best regression" in flat(found) and "is clear" in flat(found)


def test_regression_clearly_leads_on_many_small_effects():
    rng = np.random.default_rng(1)
    data = speakers(rng, 40, 60, **dict.fromkeys("abcdefghijkl", "pq"))
    data["y"] = coin(rng, 0.6 * ((data[list("abcdefghijkl")] == "p").sum(axis=1) - 6))
    found = compared(data, list("abcdefghijkl"))
    assert found.lead("glm", "ctree")[1] > 0
    assert found.lead("glm", "prindt")[1] > 0


def test_leaving_one_store_out_by_hand():
    """Without its store, each word is predicted by which has more /r/ in the other two: flooR."""
    found = vt.compare(
        example("department_store"),
        replace(STORE, predictors=["word"]),
        hold_out="store",
        repetitions=9,
    )
    assert found.folds == 3
    assert found.to_frame().loc["glm", "held_out"] == approx((143 / 230 + 295 / 499) / 2)
    assert found.to_frame().loc["glm", "fitted_at_0.5"] == 0.5


def test_no_fold_trains_on_a_speaker_that_it_is_scored_on(monkeypatch):
    seen, fit = [], Regression.predictor
    monkeypatch.setattr(
        Regression,
        "predictor",
        lambda self, tokens, *rest: seen.append(set(tokens.frame["speaker"])) or fit(self, tokens),
    )
    vt.compare(
        example("interviews"),
        DELETION.fixed_only(),
        hold_out="speaker",
        repetitions=3,
        curves=False,
    )
    held_out = [seen[0] - training for training in seen[1:]]
    assert [len(each) for each in held_out] == [4] * 10
    assert set.union(*held_out) == seen[0]


@pytest.mark.parametrize(("response", "rows"), [("variant", "glm"), ("duration", "lm")])
def test_other_responses_and_further_models(response, rows):
    data, variables = (
        example("interviews"),
        vt.Variables(response, predictors=["following", "style"], random=["speaker"]),
    )
    found = vt.compare(
        data, variables, also=[vt.forest(data, variables, trees=20)], repetitions=9, folds=3
    )
    frame = found.to_frame()
    assert frame.index.tolist() == ["baseline", rows, "mixed", "ctree", "prindt", "forest"]
    assert frame["fitted"]["baseline"] == approx(1 / 3 if response == "variant" else 0)
    assert (frame["held_out"][1:] > frame["held_out"]["baseline"] + 0.1).all()
    assert max(map(len, found.text().splitlines())) <= 80


def test_a_rare_level_or_variant_never_stops_the_run():
    data = speakers(np.random.default_rng(1), 6, 20, a="pq").assign(y="no")
    data.loc[:3, ["a", "y"]] = "rare", "yes"
    assert "In 1 fold the baseline stands in for prindt" in flat(compared(data, ["a"]))


def test_several_cores_give_the_same_results(monkeypatch):
    def results():
        data = example("interviews")
        search = vt.prindt(data, DELETION, repetitions=600)
        return (
            vt.compare(data, DELETION, repetitions=19, folds=4).text(),
            search.text(),
            vt.forest(data, DELETION).importance,
        )

    monkeypatch.setattr(parallel, "START_UP_SECONDS", np.inf)
    alone = results()
    monkeypatch.setattr(parallel, "START_UP_SECONDS", -np.inf)
    assert results() == alone


def test_groups_of_speakers_differ_where_the_interaction_was_planted():
    found = vt.compare_groups(example("interviews"), DELETION, "style")
    tests = dict(found.differences)
    assert tests["following:style"].p < 1e-6 < 0.05 < tests["morphology:style"].p
    casual = vt.one_level(
        vt.retain(example("interviews"), "style", ["casual"]).data, DELETION.without(["style"])
    )
    assert found.models["casual"].deviance == approx(casual.deviance)
    assert "consonant > " in flat(found)


@pytest.mark.parametrize("model", ["prindt", "ctree", "forest", "regression", "mixed"])
@pytest.mark.parametrize("deviation", ["match", "probability"])
def test_mupdar_finds_where_learners_depart(model, deviation):
    rng = np.random.default_rng(1)
    data = speakers(rng, 20, 40, a="pq", b="uv", group="NL")
    data["y"] = coin(
        rng, np.where((data["a"] == "p") != ((data["group"] == "L") & (data["b"] == "u")), 3, -3)
    )
    variables = vt.Variables("y", ["yes"], ["a", "b", "group"], random=["speaker"])
    found = vt.mupdar(data, variables, "group", ["N"], ["L"], model=model, deviation=deviation)
    assert found.reference_score > 0.9 and "strong" in str(found)
    by_context = (
        np.asarray(found.deviation.predict(data.assign(b="u"))).mean(),
        np.asarray(found.deviation.predict(data.assign(b="v"))).mean(),
    )
    assert by_context == approx((0.95, 0.05) if deviation == "match" else (0.1, 0.9), abs=0.12)


def test_predictions_for_a_new_file():
    model = vt.regress(example("department_store"), replace(STORE, predictors=["store"]))
    new = vt.recode(example("department_store")[::100], "store", {"Saks": "Gimbels"}).data
    added = vt.add_predictions(model, new)
    assert added.data["p_1"].iloc[-1] == approx(21 / 216)
    assert added.data["predicted_r"].iloc[-1] == "0"
    assert "2 tokens have a level that the model never saw" in flat(added)


def test_nested_speakers_stay_apart():
    unique = example("interviews")
    shared_labels = unique.assign(speaker=(unique["speaker"].cat.codes // 2).astype(str))
    variables = replace(DELETION, predictors=["style"], random=["speaker"])
    nested = replace(variables, nested={"speaker": "sex"})
    first, second = (
        vt.compare_groups(*given, "sex").differences[0][1]
        for given in ((unique, variables), (shared_labels, nested))
    )
    assert first.statistic == approx(second.statistic, abs=1e-5)
    assert vt.compare(shared_labels, nested, repetitions=3, folds=2).units == 40
    rates = vt.speaker_rates(shared_labels, nested, "speaker").to_frame()[:-1]
    assert sorted(rates["tokens"]) == sorted(unique["speaker"].value_counts())
    same_year = shared_labels.assign(birth_year=1950.5)
    assert len(vt.plot_apparent_time(same_year, nested, "birth_year", "speaker").series[0].x) == 40
    with pytest.raises(vt.UserError, match="must not start afresh"):
        vt.optimise([shared_labels] * 2, [nested] * 2, "Mix2SPrInDT", elements=["speaker"] * 2)


def test_groups_say_which_predictors_an_interaction_leaves_untested():
    variables = replace(DELETION, random=[], interactions=[("following", "style")])
    groups = vt.compare_groups(example("interviews"), variables, "sex")
    assert "following p not tested not tested" in flat(groups)
    assert "model: following + morphology + style + birth_year + following:style" in flat(groups)


def test_terms_chosen_by_hand_are_said_to_be_flattered():
    data = example("interviews")
    chosen = vt.regress(data, DELETION, terms=[["following"]])
    found = vt.compare(data, DELETION, also=[chosen], repetitions=3, folds=2)
    assert "mixed (chosen terms) is flattered" in flat(found)


def test_progress_moves_within_each_fold_and_never_back():
    done = []
    variables = vt.Variables("deletion", ["deleted"], ["following"], random=["speaker"])
    vt.compare(example("interviews"), variables, folds=2, repetitions=9, progress=done.append)
    assert done == sorted(done) and done[-1] == 1
    assert len({share for share in done if share < 1 / 3}) > 3


@pytest.mark.parametrize("units", [400, 1_600])
def test_resampled_scores_vary_as_two_binomial_shares_do(units):
    observed = np.arange(units) % 2
    data = pd.DataFrame({"y": np.take(["a", "b"], observed), "x": observed * 1.5})
    tokens = select_tokens(data, vt.Variables("y", ["b"], ["x"]))
    decided = np.where(np.arange(units) < 0.8 * units, tokens.codes, 1 - tokens.codes)
    (scores,) = resampled_scores(tokens, [decided], np.arange(units), np.random.default_rng(1))
    assert scores.mean() == pytest.approx(0.8, abs=0.002)
    assert scores.std() == pytest.approx(np.sqrt(0.8 * 0.2 / units), rel=0.05)
