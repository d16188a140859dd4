"""Normalising, trimming, the chart, and the guessing of columns."""

import numpy as np
import pandas as pd
import pytest

import varbrul_tree as vt
from tests.phonetics.answers import FORMANTS, PAIR, R
from tests.results.summaries import warnings
from tests.support import example
from varbrul_tree.phonetics import likely_formants, likely_talker, likely_vowel
from varbrul_tree.phonetics.trimming import fewest_tokens

WITHIN = ["speaker", "vowel"]
VOWELS = example("vowels")


@pytest.mark.parametrize("how", ["lobanov", "nearey", "bark"])
def test_normalised_values_are_those_of_r(how):
    result = vt.normalise(VOWELS, FORMANTS, speaker="speaker", how=how)
    some = result.data.iloc[np.array(R["normalised"]["rows"]) - 1]
    for name in (f"F1_{how}", f"F2_{how}"):
        assert some[name].tolist() == pytest.approx(R["normalised"][name], abs=1e-9)
    assert not warnings(result)
    assert result.data[list(VOWELS)].equals(VOWELS)


@pytest.mark.parametrize("how", ["lobanov", "nearey"])
def test_neither_the_vocal_tract_nor_the_order_of_rows_matters(how):
    rng = np.random.default_rng(1)
    tract = rng.uniform(0.7, 1.3, 30)[VOWELS["speaker"].cat.codes]
    order = rng.permutation(len(VOWELS))
    other = VOWELS.assign(F1=VOWELS["F1"] * tract).iloc[order].set_axis([7] * len(VOWELS))
    before, after = (
        vt.normalise(data, ["F1"], "speaker", how).data[f"F1_{how}"].to_numpy(float)
        for data in (VOWELS, other)
    )
    assert after == pytest.approx(before[order])


def test_speakers_with_few_vowel_classes_are_named():
    is_dropped = (VOWELS["speaker"] == "sim02") & VOWELS["vowel"].isin(["KIT", "TRAP", "GOOSE"])
    said = warnings(vt.normalise(VOWELS[~is_dropped], FORMANTS, "speaker"))
    assert "(under 6) for 1 of 30 speakers: sim02." in said
    two = VOWELS[VOWELS["vowel"].isin(PAIR)]
    assert "(under 4) for 30 of 30" in warnings(vt.normalise(two, FORMANTS, "speaker"))
    unnamed = VOWELS.drop(columns="vowel")
    assert "not known whether" in warnings(vt.normalise(unnamed, FORMANTS, "speaker"))


def test_values_that_cannot_be_normalised_are_counted():
    speakers = ["a", "a", "a", "a", "b", "c", "c", "c", None, "/"]
    data = pd.DataFrame({"F1": [0, 2, 4, None, 5, 0.1, 0.1, 0.1, 7, 8], "speaker": speakers})
    result = vt.normalise(data, ["F1"], "speaker")
    assert result.data["F1_lobanov"].dropna().tolist() == [-1, 0, 1]
    for words in ("2 tokens with no speaker", "4 tokens whose speaker", "0 counts as a"):
        assert words in warnings(result)


@pytest.mark.parametrize(
    ("case", "formants", "sds"),
    [("both", FORMANTS, 2.5), ("F1", ["F1"], 2.5), ("F2_at_2", ["F2"], 2)],
)
def test_the_trimmed_tokens_are_those_of_r(case, formants, sds):
    result = vt.trim(VOWELS, formants, within=WITHIN, sds=sds)
    rows = VOWELS.index[np.array(R["trimmed"][case]) - 1]
    assert result.data.equals(VOWELS.drop(index=rows))
    assert vt.excluded_tokens([result]).to_frame()["row"].tolist() == [*map(str, rows)]
    assert f"{len(rows)} of 2,858" in result.methods()[0]
    assert not warnings(result)


@pytest.mark.parametrize("sds", [1, 1.4, 2, 2.5, 3, 4])
def test_a_group_is_too_small_just_when_no_error_could_be_trimmed(sds):
    fewest = fewest_tokens(sds)
    for tokens in (fewest - 1, fewest):
        data = pd.DataFrame({"F1": [9000] + [500] * (tokens - 1), "speaker": "a"})
        result = vt.trim(data, ["F1"], ["speaker"], sds)
        assert len(result.removed) == (tokens == fewest)
        assert ("Too small to trim: 1 of 1" in warnings(result)) == (tokens < fewest)


def test_trimming_keeps_and_counts_what_it_cannot_check():
    data = pd.DataFrame({"F1": [0.1] * 12 + [None, 900], "speaker": ["a"] * 13 + [None]})
    result = vt.trim(data, ["F1"], ["speaker"])
    assert len(result.data) == 14
    assert "2 tokens with no F1 or speaker" in warnings(result)


def drawn(chart, kind):
    return [series for series in chart.series if series.kind == kind]


def test_an_ellipse_is_that_of_car():
    chart = vt.plot_vowels(VOWELS[VOWELS["speaker"] == "sim01"], FORMANTS, "vowel", ["LOT"])
    (outline,) = drawn(chart, "line")
    for name, values in {"F2": outline.x, "F1": outline.y, "sum": outline.x + outline.y}.items():
        assert [values.min(), values.max()] == pytest.approx(R["ellipse"][name], abs=0.3)


def test_the_chart_has_reversed_axes_and_each_panel_s_labelled_means():
    chart = vt.plot_vowels(VOWELS, FORMANTS, "vowel", by="sex")
    assert (chart.x.label, chart.x.reversed) == ("F2", True)
    assert (chart.y.label, chart.y.reversed) == ("F1", True)
    means = VOWELS.groupby(["vowel", "sex"], observed=True)[["F2", "F1"]].mean().to_numpy()
    assert np.array([[*s.x, *s.y] for s in drawn(chart, "points")]) == pytest.approx(means)
    assert [len(labels.texts) for labels in drawn(chart, "text")] == [8, 8]
    assert chart.image(dpi=30).startswith(b"\x89PNG")


@pytest.mark.parametrize("tokens", [False, True])
def test_the_labels_of_merged_vowels_stand_apart(tokens):
    lot = VOWELS[VOWELS["vowel"] == "LOT"]
    merged = pd.concat([lot.assign(vowel=name) for name in PAIR])
    chart = vt.plot_vowels(merged, FORMANTS, "vowel", tokens=tokens)
    (labels,) = drawn(chart, "text")
    assert np.ptp(labels.y) > 0.04 * np.ptp(chart.span(along_x=False))


def test_the_chart_says_what_it_lacks():
    data = pd.DataFrame({"F1": [300, 700, None], "F2": [2200, 1200, 900], "v": ["i", "a", "u"]})
    chart = vt.plot_vowels(data, FORMANTS, "v")
    assert not drawn(chart, "line")
    assert "has no ellipse. Left out: 1 token with no F1, F2 or v." in " ".join(chart.notes)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: vt.normalise(d, FORMANTS), "needs the column that names the speaker"),
        (lambda d: vt.normalise(d, ["word"], "speaker"), "cannot be continuous"),
        (lambda d: vt.normalise(d, ["F1", "F1"], "speaker"), "only once"),
        (lambda d: vt.normalise(d.assign(F1_bark=1), ["F1"], how="bark"), "F1_bark already"),
        (lambda d: vt.normalise(d.assign(F1=0.5), ["F1"], how="bark"), "not in Hz"),
        (lambda d: vt.normalise(d.assign(F1=0), ["F1"], "speaker", "nearey"), "0 or less in rows"),
        (lambda d: vt.normalise(d.assign(speaker=None), ["F1"], "speaker"), "has no values"),
        (lambda d: vt.trim(d, [], WITHIN), "at least one formant"),
        (lambda d: vt.trim(d, FORMANTS, []), "Name the columns"),
        (lambda d: vt.trim(d, FORMANTS, ["F1"]), "cannot also"),
        (lambda d: vt.trim(d, FORMANTS, ["talker"]), "no column talker"),
        (lambda d: vt.plot_vowels(d, ["F1"], "vowel"), "needs two formants"),
        (lambda d: vt.plot_vowels(d, FORMANTS, "word"), "at most 40"),
        (lambda d: vt.plot_vowels(d, FORMANTS, "vowel", by="word"), "over 36 levels"),
        (lambda d: vt.plot_vowels(d, FORMANTS, "vowel", coverage=1), "too large"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(vt.UserError, match=message):
        call(VOWELS)


@pytest.mark.parametrize(
    ("names", "raw", "normalised"),
    [
        ("F0 F1@20% F2@20% F1 F2 F3 B1", "F1 F2", "F1 F2"),
        ("f1_20 f2_20 f1_50 f2_50", "f1_50 f2_50", "f1_50 f2_50"),
        ("norm_F1 norm_F2 F2 F1", "F1 F2", "norm_F1 norm_F2"),
        ("F1 F2 F1_bark F2_bark F1_nearey F2_nearey", "F1 F2", "F1_nearey F2_nearey"),
        ("F1 F10 F20 ref1 ref2", "", ""),
    ],
)
def test_formants_are_known_by_their_names(names, raw, normalised):
    data = pd.DataFrame(dict.fromkeys(names.split(), (1.5,)))
    assert likely_formants(data, normalised=False) == raw.split()
    assert likely_formants(data, normalised=True) == normalised.split()


def test_the_vowel_and_the_speaker_are_known_in_a_small_study():
    data = pd.DataFrame({"label": ["x", "y"], "Vowel": ["i", "a"], "speaker_id": ["a", "b"]})
    assert (likely_vowel(data), likely_talker(data)) == ("Vowel", "speaker_id")
