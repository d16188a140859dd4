import numpy as np
import pandas as pd
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import flat
from varbrul_tree.data.columns import levels_of, looks_continuous

DATA = pd.DataFrame(
    {
        "who": ["ann", "ann", "bob", "cy", None],
        "code": ["t--flap", "t--stop", "d--stop", "t--stop", "t"],
        "year": [1949, 1950, 1959, 1960, np.nan],
        "n": [1, 0, 2, 1, 1],
    },
    index=range(2, 7),
)


def values(change, name):
    return [None if pd.isna(value) else value for value in change.data[name]]


@pytest.mark.parametrize(
    ("change", "name", "expected"),
    [
        (
            lambda d: vt.recode(d, "who", {"bob": "ann", "cy": "di"}),
            "who",
            ["ann", "ann", "ann", "di", None],
        ),
        (lambda d: vt.recode(d, "n", {"2": "1"}, into="m"), "m", ["1", "0", "1", "1", "1"]),
        (lambda d: vt.lump(d, "who", 1), "who", ["ann", "ann", "other", "other", None]),
        (lambda d: vt.mark_missing(d, "n", ["0"]), "n", [1, None, 2, 1, 1]),
        (
            lambda d: vt.mark_not_applicable(d, "who", ["cy", None]),
            "who",
            ["ann", "ann", "bob", "/", "/"],
        ),
        (lambda d: vt.fill_missing(d, "who"), "who", ["ann", "ann", "bob", "cy", "NA"]),
        (lambda d: vt.rename_column(d, "n", "m"), "m", [1, 0, 2, 1, 1]),
        (lambda d: vt.cross(d, "who", "n"), "who_n", ["ann:1", "ann:0", "bob:2", "cy:1", None]),
        (lambda d: vt.split_column(d, "code", "--", ["a"]), "a", ["t", "t", "d", "t", "t"]),
        (
            lambda d: vt.split_column(d, "code", "--", ["a", "b"]),
            "b",
            ["flap", "stop", "stop", "stop", None],
        ),
        (lambda d: vt.count_levels(d, "who"), "who_count", [2, 2, 1, 1, None]),
        (
            lambda d: vt.bin_numbers(d, "year", 10),
            "year_bin",
            ["1940 to 1949", *["1950 to 1959"] * 2, "1960 to 1969", None],
        ),
        (
            lambda d: vt.bin_numbers(d, "year", cuts=[1959, 1949]),
            "year_bin",
            ["up to 1949", *["over 1949 to 1959"] * 2, "over 1959", None],
        ),
        (lambda d: vt.transform(d, "year", "centre"), "year_centre", [-5.5, -4.5, 4.5, 5.5, None]),
        (lambda d: vt.transform(d, "n", "scale"), "n_scale", [0, -(2**0.5), 2**0.5, 0, 0]),
        (lambda d: vt.calculate(d, 2000, "-", "year", "age"), "age", [51, 50, 41, 40, None]),
        (lambda d: vt.calculate(d, "year", "/", "n", "x"), "x", [1949, None, 979.5, 1960, None]),
        (lambda d: vt.exclude(d, "who", ["ann"]), "who", ["bob", "cy", None]),
        (lambda d: vt.exclude(d, "year", low=1950, high=1959), "year", [1949, 1960, None]),
        (lambda d: vt.retain(d, "who", ["bob", None]), "who", ["bob", None]),
        (lambda d: vt.counts_to_tokens(d, ["n"]), "who", ["ann", "bob", "bob", "cy", None]),
    ],
)
def test_adjustment(change, name, expected):
    given = DATA.copy()
    done = change(given)
    assert values(done, name) == approx(expected)
    assert f"Tokens before: 5; after: {len(expected)}." in flat(done)
    pd.testing.assert_frame_equal(given, DATA)


def test_kinds_and_order():
    assert looks_continuous(vt.set_kind(DATA, "n", "continuous").data["n"])
    assert levels_of(vt.reorder(DATA, "who", ["cy"]).data, "who") == ["cy", "ann", "bob"]
    assert levels_of(pd.DataFrame({"x": ["b", "10", "A", "9", "a"]}), "x") == [
        "9",
        "10",
        "A",
        "a",
        "b",
    ]


def test_excluded_tokens_are_listed_with_their_rows():
    change = vt.retain(DATA, "year", low=1955)
    assert "1 had no value of year" in flat(change)
    assert vt.excluded_tokens([change]).to_frame()["row"].tolist() == ["2", "3", "6"]
    assert vt.list_tokens(
        DATA, {"who": ["ann"], "n": ["0"]}, ["code"]
    ).to_frame().values.tolist() == [["3", "t--stop"]]


def test_a_join_reports_its_keys_and_never_multiplies_tokens():
    sheet = pd.DataFrame(
        {"name": ["ann", "bob", "bob", "eve"], "age": [30, 40, 40, 50], "n": list("wxxz")}
    )
    joined = vt.join(DATA, sheet, "who", "name")
    assert (values(joined, "age"), values(joined, "n_2")) == (
        [30, 30, 40, None, None],
        ["w", "w", "x", None, None],
    )
    for said in ("same values: bob", "2 tokens (cy)", "without tokens: eve"):
        assert said in flat(joined)
    with pytest.raises(vt.UserError, match="different values: bob"):
        vt.join(DATA, sheet.assign(age=[30, 40, 41, 50]), "who", "name")


def test_appended_tokens_are_marked():
    added = vt.append(DATA, pd.DataFrame({"who": ["al"], "n": [7]}, index=[2]), "york", "leeds")
    assert values(added, "source") == ["york"] * 5 + ["leeds"]
    assert (values(added, "n")[-1], values(added, "code")[-1]) == (7, None)
    assert "In one table only" in flat(added)


def test_the_variables_follow_a_change():
    variables = vt.Variables("code", ["t--flap"], ["year", "n"], ["year"], ["who"], {"who": ["n"]})
    assert vt.rename_column(DATA, "n", "m").follow(variables).slopes == {"who": ("m",)}
    assert vt.recode(DATA, "code", {"t--flap": "flap"}).follow(variables).application == ("flap",)
    assert vt.set_kind(DATA, "year", "codes").follow(variables).continuous == ()
    assert vt.drop_columns(DATA, ["who"]).follow(variables).random == ()
    assert vt.drop_columns(DATA, ["code"]).follow(variables) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: vt.exclude(d, "who", ["zed"]), "no level zed"),
        (lambda d: vt.retain(d, "year", low=3000), "no tokens"),
        (lambda d: vt.transform(d, "n", "log"), "row 3"),
        (lambda d: vt.rename_column(d, "n", "who"), "already"),
        (lambda d: vt.counts_to_tokens(d, ["year"]), "row 6"),
        (lambda d: vt.counts_to_tokens(d.assign(n=10**9), ["n"]), "limit"),
        (lambda d: vt.set_kind(d, "who", "continuous"), "holds ann"),
    ],
)
def test_a_change_that_cannot_be_made_says_why(change, message):
    with pytest.raises(vt.UserError, match=message):
        change(DATA)


def test_one_level_or_a_number_may_be_given_as_it_is():
    data = pd.DataFrame({"x": ["N", "A", "NA", "3"]})
    assert values(vt.mark_missing(data, "x", "NA"), "x") == ["N", "A", None, "3"]
    assert values(vt.mark_not_applicable(data, "x", [3]), "x") == ["N", "A", "NA", "/"]


def test_a_correction_leaves_a_predictors_kind_alone():
    data = pd.DataFrame({"y": list("ab") * 10, "age": range(20)})
    as_factor, as_number = (vt.Variables("y", ["a"], ["age"], kinds) for kinds in ([], ["age"]))
    assert vt.mark_missing(data, "age", ["3"]).follow(as_factor) == as_factor
    assert vt.recode(data, "age", {"3": "30"}).follow(as_number) == as_number


def test_codes_that_differ_by_case_take_their_commonest_spelling():
    data = pd.DataFrame({"word": ["Porta", "porta", "porta", "GÉRMEN", "Gérmen", None, "mar"]})
    merged = vt.merge_case(data, "word")
    assert merged.data["word"].dropna().tolist() == [*["porta"] * 3, *["GÉRMEN"] * 2, "mar"]
    assert "Gérmen to GÉRMEN; Porta to porta" in " ".join(merged.text().split())
    with pytest.raises(vt.UserError, match="differ only by case"):
        vt.merge_case(merged.data, "word")


def test_a_recoding_names_the_levels_that_it_left():
    data = pd.DataFrame({"next": ["s", "t", "S", "p"]})
    done = vt.recode(data, "next", {"s": "coronal", "t": "coronal"})
    assert "Left as they were: p and S." in done.text()
