"""Pillai scores, the table of speakers, and the whole study."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from statsmodels.multivariate.manova import MANOVA

import varbrul_tree as vt
from tests.phonetics.answers import FORMANTS, PAIR, R
from tests.results.summaries import meaning, warnings
from tests.support import ROOT, SHARED, example, flat, needs_shared, shared
from varbrul_tree.menus.glossary import look_up
from varbrul_tree.phonetics.pillai import p_by_words
from varbrul_tree.session.script import python_script

VOWELS = example("vowels")


def simulated(seed, speakers, tokens, gap=0.0, formants=2):
    """Correlated formants, whose means are `gap` SDs apart in the first."""
    rng = np.random.default_rng(seed)
    is_second = np.tile([0, 1], speakers * tokens)
    noise = rng.normal(size=(len(is_second), formants)).cumsum(axis=1)
    noise[:, 0] += gap * is_second
    data = pd.DataFrame(500 + 50 * noise, columns=[f"F{i + 1}" for i in range(formants)])
    speaker = np.repeat(np.arange(speakers), 2 * tokens)
    return data.assign(vowel=np.array(PAIR)[is_second], speaker=speaker)


def overlap(data, formants=FORMANTS, by="speaker"):
    return vt.vowel_overlap(data, formants, vowel="vowel", levels=PAIR, by=by)


@pytest.fixture(scope="module")
def study():
    return vt.replay(ROOT / "examples" / "vowels.labbook")


def test_the_example_study_gives_the_results_of_r(study):
    speakers = study.state.dataset("speakers").data
    numbers = dict(R["speakers"])
    assert speakers["sex"].tolist() == numbers.pop("sex")
    for name, expected in numbers.items():
        assert speakers[name].tolist() == pytest.approx(expected, rel=1e-8, abs=0), name
    assert study.state.fitted("model1").model.coef["birth_year"] == pytest.approx(R["slope"])
    assert not {"vowel", "word", "F1"} & set(speakers)


def test_the_study_survives_a_project_a_script_and_a_report(study):
    speakers = study.state.dataset("speakers").data
    study.save_project("study.vtproject")
    reopened = vt.Session.from_project("study.vtproject")
    assert reopened.state.dataset().data.astype(str).equals(speakers.astype(str))
    vt.write_report(reopened, "report.md")
    report = Path("report.md").read_text("utf-8")
    for words in ("single pass: 23 of 2,858", "Lobanov (1971)", "Pillai score (Hay"):
        assert words in report
    Path("study.py").write_text(python_script(study.entries, Path.cwd()), "utf-8")
    assert runpy.run_path("study.py")["tables"]["speakers"].equals(speakers)


@pytest.mark.parametrize("formants", [2, 3, 5])
def test_scores_are_those_of_statsmodels(formants):
    data = simulated(formants, 4, 12, gap=1, formants=formants).sample(frac=0.7, random_state=1)
    names = list(data)[:formants]
    found = overlap(data, names).to_frame()
    for speaker, own in data.groupby("speaker"):
        test = MANOVA.from_formula(f"{' + '.join(names)} ~ vowel", own).mv_test()
        expected = test["vowel"]["stat"].loc["Pillai's trace", ["Value", "Pr > F"]]
        assert found.loc[speaker, ["pillai", "p"]].tolist() == pytest.approx(expected.tolist())


def test_one_formant_by_hand():
    """Between the vowels the sum of squares is 16, and within them 4. So t squared is 8 on 2 df."""
    data = pd.DataFrame({"F1": [1, 3, 5, 7], "vowel": np.repeat(PAIR, 2)})
    result = overlap(data, ["F1"], by=None)
    row = result.to_frame().loc[0, ["n", "pillai", "chance", "distance", "p"]]
    assert row.tolist() == pytest.approx([4, 0.8, 1 / 3, 4, 1 - 0.8**0.5])
    assert "not enough evidence that LOT and THOUGHT differ (p = 0.106)" in meaning(result)


def test_identical_vowels_score_as_chance_says_and_are_not_found_to_differ():
    result = overlap(simulated(1, 2000, 5))
    speakers = vt.overlap_table(result).data
    assert speakers["pillai"].mean() == pytest.approx(2 / 9, abs=0.01)
    assert speakers["pillai_adjusted"].mean() == pytest.approx(0, abs=0.015)
    assert (speakers["p"] < 0.05).mean() == pytest.approx(0.05, abs=0.012)
    assert "not enough evidence that LOT and THOUGHT differ in any" in meaning(result)
    assert "biases Pillai upwards" in warnings(result)
    points, critical, _ = vt.plot(result).series
    is_above = points.y > np.interp(10, critical.x, critical.y)
    assert is_above.tolist() == (speakers["p"] < 0.05).tolist()


def test_distinct_vowels_are_found():
    result = overlap(simulated(1, 30, 20, gap=2))
    assert "differ in 30 of the 30" in meaning(result)
    assert not warnings(result)
    assert all(look_up(heading) for heading in list(result.to_frame())[3:])


def in_words(data, words, sd):
    """Each speaker has words of their own, of which a few are common."""
    rng = np.random.default_rng(0)
    shares = 1 / np.arange(1, words + 1)
    word = rng.choice(words, len(data), p=shares / shares.sum()) + words * (data["vowel"] == "LOT")
    effects = rng.normal(0, 50 * sd, (data["speaker"].max() + 1, 2 * words, 2)).cumsum(axis=2)
    found = data.assign(word=word.map("w{}".format))
    found[FORMANTS] += effects[data["speaker"], word]
    return found


@pytest.mark.parametrize("sd", [0, 0.5, 1])
def test_differences_among_words_do_not_pass_for_a_distinction(sd):
    data = in_words(simulated(1, 1500, 40), 30, sd)
    result = overlap(data)
    assert "not enough evidence that LOT and THOUGHT differ in any" in meaning(result)
    assert ("only for these particular words" in meaning(result)) == (sd > 0)
    kinds = (data[name].astype("category") for name in ("vowel", "speaker", "word"))
    assert 0.02 < (p_by_words(data[FORMANTS], *kinds) < 0.05).mean() < 0.07


def test_distinct_vowels_are_found_in_words_that_differ():
    data = in_words(simulated(1, 30, 40, gap=2.5), 30, 0.5)
    data.loc[data["speaker"] == 0, "word"] = data["vowel"]
    result = overlap(data)
    assert "differ in 29 of the 29 tests (adjusted p < 0.05), allowing for words" in meaning(result)
    assert "Too few different words for an adjusted p: 0." in warnings(result)
    named = vt.vowel_overlap(
        data.rename(columns={"word": "w"}), FORMANTS, "vowel", PAIR, "speaker", "w"
    )
    assert named.to_frame().equals(result.to_frame())


def test_one_word_for_each_vowel_is_tested_by_tokens():
    data = simulated(1, 5, 20, gap=2)
    result = overlap(data.assign(word=data["vowel"].map({"LOT": "hod", "THOUGHT": "hawed"})))
    assert result.to_frame().equals(overlap(data).to_frame())
    assert "5 of the 5 tests (adjusted p < 0.05), unless their words'" in meaning(result)


def test_no_speaker_and_no_token_is_lost_in_silence():
    data = simulated(1, 7, 12).assign(age=lambda d: 20.0 + d["speaker"])
    speaker = data["speaker"]
    data.loc[speaker == 0, "vowel"] = "KIT"
    data.loc[speaker == 1, "vowel"] = "LOT"
    data.loc[speaker == 2, "F2"] = 2 * data["F1"]
    data.loc[speaker == 3, "F1"] = 0.1
    data.loc[data.index[speaker == 4][:20], "vowel"] = "LOT"
    data.loc[data.index[speaker == 5][0], ["F1", "age"]] = np.nan
    result = overlap(data)
    table = vt.overlap_table(result).data
    assert table["n"].tolist() == [0, 24, 24, 24, 24, 23, 24]
    assert table["pillai"].notna().tolist() == [False] * 4 + [True] * 3
    assert table["age"].tolist() == [*range(20, 27)]
    for words in ("a score: 0, 1, 2 and 1 more", "lowers Pillai: 4.", "1 token with no F1"):
        assert words in warnings(result)


@pytest.mark.parametrize("by", [None, "sex"])
def test_pooled_speakers_get_no_verdict(by):
    result = overlap(VOWELS, by=by)
    assert "cannot be trusted" in warnings(result)
    assert "differ in" not in meaning(result)
    assert "take a score for each speaker" in meaning(result)


def test_a_column_of_the_speakers_is_not_overwritten_by_a_score():
    table = vt.overlap_table(overlap(VOWELS.assign(distance="far"))).data
    assert set(table["distance"]) == {"far"}
    assert table["distance_2"].gt(0).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: vt.vowel_overlap(d, FORMANTS, "vowel", ["LOT", "LOT"]), "two different"),
        (lambda d: vt.vowel_overlap(d, FORMANTS, "vowel", [*PAIR, "KIT"]), "two different"),
        (lambda d: vt.vowel_overlap(d, FORMANTS, "vowel", ["LOT", "PALM"]), "no level PALM"),
        (lambda d: overlap(d, by="vowel"), "names the vowel"),
        (lambda d: overlap(d, by="word"), "too few or too alike"),
        (lambda d: vt.overlap_table(overlap(d, by=None)), "a score for each"),
        (lambda d: vt.overlap_table(vt.describe(d)), "made from an overlap"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(vt.UserError, match=message):
        call(VOWELS)


def test_the_menu_is_shown_only_with_two_continuous_columns(typing):
    assert "16 vowels" not in typing("", "1, 2, department_store", "", "0")
    assert "16 vowels" in typing("1, 2, vowels", "", "0")


def test_a_table_of_speakers_is_never_made_from_scores_of_older_data(typing):
    keys = "Enter, Enter, LOT THOUGHT, speaker"
    trim = "1, Enter, Enter, Enter"
    shown = typing("1, 2, vowels", f"16, 4, {keys}", trim, f"5, {keys}", "0")
    assert "First measure the overlap" in shown
    assert "Made a table of 30 rows" in shown


@needs_shared
def test_children_with_a_token_or_two_each(typing):
    """The file has two vowels, and at most two tokens of each from a child."""
    data = shared("prindt/vowel.csv")
    pooled = vt.vowel_overlap(data, ["f1_fifty", "f2_fifty"], "phone_label", ["fleece", "kit"])
    test = MANOVA.from_formula("f1_fifty + f2_fifty ~ phone_label", data).mv_test()
    expected = test["phone_label"]["stat"].loc["Pillai's trace", "Value"]
    assert pooled.to_frame()["pillai"][0] == pytest.approx(expected)
    shown = typing(
        "16, 1, Enter, Enter, Enter",
        "3, Enter, Enter, Enter, country, Enter, 1",
        "4, Enter, Enter, Enter, country",
        "2, Enter, Enter, Enter, Enter",
        "4, Enter, Enter, Enter, Enter",
        "0",
        file=SHARED / "data" / "prindt" / "vowel.csv",
    )
    for words in (
        "Too small to trim: 67 of 67 groups",
        "Vowels by country",
        "pools several speakers (Nickname)",
        "Too few vowel classes (under 4) for 43 of 43",
        "too few or too alike for a score in any one Nickname",
    ):
        assert words in shown


def test_nested_speakers_who_share_a_label_are_never_pooled(typing):
    data = example("vowels")
    number = data["speaker"].cat.codes
    data.assign(
        town=np.where(number % 2, "north", "south"), speaker=(number // 2).map("S{}".format)
    ).to_csv("towns.csv", index=False)
    nest = ["3, F1, continuous, vowel, Enter, Enter, speaker, Enter", "5, 16, 4, speaker, town"]
    trimmed = typing(*nest, "main, 16, 1, Enter, Enter, Enter", file="towns.csv")
    assert "town, speaker and vowel" in flat(trimmed.text)
    for keys in ("2, Enter, Enter, speaker", "4, Enter, Enter, LOT THOUGHT, speaker"):
        run = typing(*nest, f"main, 16, {keys}", file="towns.csv")
        assert "start afresh in each town" in flat(run.text)
