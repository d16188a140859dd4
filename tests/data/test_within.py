"""Columns and tables within groups, the previous token, whole groups, and wide surveys."""

import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import varbrul_tree as vt
from tests.support import SHARED, coin, example, flat, needs_shared

TOKENS = pd.DataFrame(
    {
        "town": [*"YYYLLLYY"],
        "speaker": [*"aaaaab", None, "c"],
        "x": [1, 2, 6, 10, 20, 5, 7, None],
        "y": ["t", "0", "t", None, "0", "0", "t", "d"],
        "time": [3, 1, 2, 5, 5, 1, 1, None],
    },
    index=range(1, 9),
)
WHO = ["town", "speaker"]
NAN = np.nan


@pytest.mark.parametrize(
    ("how", "by_hand"),
    [
        ("n", [3, 3, 3, 2, 2, 1, NAN, 0]),
        ("mean", [3, 3, 3, 15, 15, 5, NAN, NAN]),
        ("median", [2, 2, 2, 15, 15, 5, NAN, NAN]),
        ("SD", np.sqrt([7, 7, 7, 50, 50, NAN, NAN, NAN])),
        ("centre", [-2, -1, 3, -5, 5, 0, NAN, NAN]),
        ("scale", [-2, -1, 3, -5, 5, NAN, NAN, NAN] / np.sqrt([7, 7, 7, 50, 50, 1, 1, 1])),
    ],
)
def test_a_column_within_groups(how, by_hand):
    done = vt.within_groups(TOKENS, "x", WHO, how)
    np.testing.assert_allclose(done.data[f"x_{how}"].to_numpy(float, na_value=NAN), by_hand)
    assert "1 token with no town or speaker" in flat(done)
    assert ("only one value of x (L:b)" in flat(done)) == (how in ("SD", "scale"))


def test_a_constant_is_not_scaled_by_its_rounding_error():
    data = pd.DataFrame({"who": [*"aaabb"], "x": [0.1, 0.1, 0.1, 1, 2]})
    assert vt.within_groups(data, "x", "who", "scale").data["x_scale"].isna().sum() == 3


def test_the_table_by_group():
    data = example("interviews")
    found = vt.group_summary(data, "duration", ["sex", "style"]).to_frame()
    assert len(found) == 5
    for sex, style, *figures in found.itertuples(index=False):
        own = data if sex == "total" else data[(data["sex"] == sex) & (data["style"] == style)]
        x = own["duration"].tolist()
        expected = [len(x), statistics.mean(x), statistics.stdev(x), statistics.median(x)]
        assert figures == pytest.approx(expected)
    many = vt.group_summary(data, "duration", "speaker")
    assert "lowest and highest of 40" in many.summary().brief[0].title
    assert len(vt.plot(many).to_frame()) == 40
    gaps = flat(vt.group_summary(TOKENS, "x", WHO))
    assert "1 token with no town or speaker" in gaps and "1 token with no x" in gaps


def test_the_previous_token():
    assert "".join(vt.previous_token(TOKENS, "y", WHO).data["previous_y"]) == "/t0/////"
    timed = vt.previous_token(TOKENS, "y", WHO, order="time")
    assert "".join(timed.data["previous_y"]) == "t/0/////"
    for said in ("3 tokens with none", "after one with no y", "with no time", "the same time"):
        assert said in flat(timed)
    measured = vt.previous_token(vt.set_kind(TOKENS, "x", "continuous").data, "x", WHO)
    assert measured.data["previous_x"].fillna(0).tolist() == [0, 1, 2, 0, 10, 0, 0, 0]
    assert "leaves out the tokens" in flat(measured)


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("xyz"), st.integers(0, 5))))
def test_the_previous_token_is_what_a_loop_finds(rows):
    rows = [("a", "x", 0), ("a", "y", 3), *rows]
    expected, last = {}, {}
    for i in sorted(range(len(rows)), key=lambda i: rows[i][2]):
        expected[i] = last.get(rows[i][0], "/")
        last[rows[i][0]] = rows[i][1]
    done = vt.previous_token(pd.DataFrame(rows, columns=["who", "y", "t"]), "y", "who", "t")
    assert done.data["previous_y"].to_dict() == expected


def test_gaps_that_exclusions_left_are_counted():
    fewer = vt.exclude_where(TOKENS, "x = 2, 5")
    done = vt.previous_token(fewer.data, "y", WHO, adjustments=[fewer])
    assert done.data["previous_y"][3] == "t"
    assert "For 1 token, the one just before was excluded" in flat(done)
    whole = vt.exclude(TOKENS, "speaker", ["b"])
    assert "excluded" not in flat(vt.previous_token(whole.data, "y", WHO, adjustments=[whole]))
    renamed = vt.rename_column(fewer.data, "speaker", "who")
    done = vt.previous_token(renamed.data, "y", "who", adjustments=[fewer, renamed])
    assert "excluded earlier are passed over" in flat(done)


def test_a_sorted_file_is_not_taken_for_priming():
    assert "look sorted" in flat(vt.previous_token(example("department_store"), "r", "store"))
    assert "sorted" not in flat(vt.previous_token(example("interviews"), "deletion", "speaker"))


def primed(rng, effect, speakers=30, tokens=40):
    """Simulated speakers who differ in rate, and whose log-odds rise by `effect` after a yes."""
    own = rng.normal(size=speakers)
    said = [coin(rng, own)]
    for _ in range(tokens - 1):
        said.append(coin(rng, own + effect * ((said[-1] == "yes") - 0.5)))
    who = [f"s{i}" for i in range(speakers)] * tokens
    return pd.DataFrame({"speaker": who, "y": np.concatenate(said)})


@pytest.mark.parametrize("effect", [0, 1])
def test_priming_is_found_only_where_it_is_and_no_token_is_lost(effect):
    data = vt.previous_token(primed(np.random.default_rng(1), effect), "y", "speaker").data
    model = vt.one_level(data, vt.Variables("y", ["yes"], ["previous_y"], random=["speaker"]))
    assert model.tokens == 1200
    assert (model.table("Dropping")["p"].iloc[0] < 0.05) == bool(effect)


def test_rare_groups_are_excluded():
    done = vt.exclude_rare(TOKENS, WHO, 2)
    assert [*done.removed.index] == [6, 8]
    assert "Excluded: L:b and Y:c. Kept: 1 token with no town or speaker." in flat(done)
    with pytest.raises(vt.UserError, match="no group"):
        vt.exclude_rare(TOKENS, WHO, 4)


def test_invariance_is_that_of_the_response_as_it_is_modelled():
    data = pd.DataFrame({"town": [*"YYLLYYYY"], "who": [*"aaaabbcc"], "y": [*"tt00tdt/"]})

    def gone(*application, **more):
        variables = vt.Variables("y", application, **more)
        return "".join(vt.exclude_invariant(data, variables, "who").removed["who"])

    assert gone() == "cc"
    assert gone("t", "d") == "bbcc"
    assert gone(random=["who"], nested={"who": "town"}) == "aaaacc"
    said = flat(vt.exclude_invariant(data, vt.Variables("y", ["0"]), "who"))
    assert "At 0%: 2; at 100%: 0. The overall rate goes from 28.6% to 50.0%." in said


def test_columns_become_tokens_and_blanks_are_counted():
    survey = pd.DataFrame({"age": [20, 21, 22], "b": [4, None, None], "a": [6, 5, None]})
    done = vt.to_long(survey, ["b", "a"])
    assert done.data.to_numpy().tolist() == [
        [20, "row0", "b", 4],
        [20, "row0", "a", 6],
        [21, "row1", "a", 5],
    ]
    assert "3 blank cells made no token: 2 in b and 1 in a" in flat(done)
    assert "no answer at all in row 2" in flat(done)
    mixed = vt.to_long(survey.assign(a=["six", "5", None], ID=[*"pqr"]), ["b", "a"])
    assert [*mixed.data["rating"]] == ["4", "six", "5"] and "listener" not in mixed.data
    assert "not all are numbers in a" in flat(mixed)
    with pytest.raises(vt.UserError, match="column age already"):
        vt.to_long(survey, ["b", "a"], value="age")


def test_a_shared_order_of_answers_is_kept():
    scale = ["never", "sometimes", "always"]
    a = pd.Categorical(["never", "always"], ["never", "always"], ordered=True)
    survey = pd.DataFrame({"a": a, "b": pd.Categorical(scale[1:], scale, ordered=True)})
    rating = vt.to_long(survey, ["a", "b"]).data["rating"]
    assert rating.cat.ordered and [*rating.cat.categories] == scale


@needs_shared
def test_a_wide_survey_from_the_menus(typing):
    run = typing(
        "to long 3-6, item, rating, Enter",
        "split column item, _, accent, gender, Enter",
        "group summary rating, accent",
        file=SHARED / "cases" / "wide_ratings.csv",
    )
    assert "Tokens before: 6; after: 24" in run
    assert "north 12 4.000" in run and "south 12 4.417" in run  # 48 / 12 and 53 / 12


def test_the_menus_respect_nesting_and_their_steps_replay(typing):
    TOKENS.to_csv("tokens.csv", index=False)
    run = typing(
        *["3", "y", "binary", "t", "", "", "", "speaker", "", "5, 16, 4", "speaker", "town"],
        "previous token y, Enter, Enter, Enter",
        "within groups centre, x, Enter, Enter",
        "recode where Enter, size, small, x < 6",
        *["", "large"],
        "exclude invariant Enter",
        "save the lab book work",
        file="tokens.csv",
    )
    assert run.text.count("nested within town") == 3
    data = vt.replay("work.labbook").state.dataset().data
    assert "".join(data["previous_y"]) == "/t0/"
    assert data["x_centre"].tolist()[:3] == [-2, -1, 3]
    assert [*data["size"]] == ["small", "small", "large", "large"]
