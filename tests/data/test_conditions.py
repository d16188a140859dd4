"""The language of conditions, and what is done to the tokens that meet one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import varbrul_tree as vt
from tests.support import flat
from varbrul_tree.data import matching
from varbrul_tree.session.quoting import quotes_tokens

TOKENS = pd.DataFrame(
    {
        "word": ["and", "just", "missing", "Macy's", 'say "no"', "and"],
        "style": ["casual", "careful", None, "casual", "/", "careful"],
        "age": [20, 30, 40, None, 50, None],
        "social class": pd.Categorical.from_codes(
            [0, 1, 2, 0, 1, -1], ["working", "lower middle", "upper"], ordered=True
        ),
        "lemma": ["and", "only", None, "shop", "say", "and"],
        "limit": [25, 25, 40, 1, 60, 1],
    },
    index=range(1, 7),
)


def verdicts(text, data=TOKENS):
    found = matching(data, text)
    return "".join(np.where(found.met, "y", np.where(found.undecided, "?", "n")))


@pytest.mark.parametrize(
    ("condition", "by_hand"),
    [
        ("style = casual", "yn?ynn"),
        ("style!=casual", "ny?nyy"),
        ("style is not casual", "ny?nyy"),
        ("style = /", "nn?nyn"),
        ("word = and, just", "yynnny"),
        ("word not in (and, just)", "nnyyyn"),
        ("word = and AND age = 20.0", "ynnnn?"),
        ("word = missing", "nnynnn"),
        ("word is missing", "nnnnnn"),
        ("age is not missing", "yyynyn"),
        ('word = Macy\'s, "say ""no"""', "nnnyyn"),
        ("age <= 30", "yyn?n?"),
        ("not age < 30", "nyy?y?"),
        ("age < 30 or age is missing", "ynnyny"),
        ("age < 30 or style = casual", "yn?yn?"),
        ("word = just or word = and and age > 20", "nynnn?"),
        ("(word = just or word = and) and age < 30", "ynnnn?"),
        ("“social class” >= 'lower middle'", "nyyny?"),
        ("word = column lemma", "yn?nny"),
        ("age > column limit", "nyn?n?"),
    ],
)
def test_which_tokens_meet_a_condition(condition, by_hand):
    assert verdicts(condition) == by_hand


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        (" ", "is empty"),
        ("Style = casual", "no column Style. Did you mean style"),
        ("style = casul", "Did you mean casual"),
        ("style = NA", "write style is missing"),
        ('style = ""', "quotes are empty"),
        ("age = 21", "No token has age = 21"),
        ("style = casual or careful", "parted by commas"),
        ("style = casual, age = 20", "cannot join two conditions"),
        ("social class = upper", "needs double quotes"),
        ("(style = casual", "never closed"),
        ("style = casual)", "never opened"),
        ('word = "and', "no partner"),
        ("20 < age < 30", "one thing at a time"),
        ("age < 1,5", "decimals with a point"),
        ("age < limit", "put the word column"),
        ("style < casual", "style has no order"),
        ('"social class" < column age', "same ordered levels"),
        ("style = casual & age = 20", "where 'and' or 'or' should be"),
        ("style = casual and", "where a column's name should be"),
        ("(" * 5000, "brackets deep"),
    ],
    ids=lambda text: text[:30],
)
def test_an_error_names_its_cause(condition, cause):
    with pytest.raises(vt.UserError, match=cause):
        vt.exclude_where(TOKENS, condition)


def joined(parts):
    """Conditions with their truth: 0, 1/2 and 1, so that and is the least, and or the greatest."""
    pairs = st.tuples(parts, parts)
    return st.one_of(
        parts.map(lambda p: (f"not ({p[0]})", 1 - p[1])),
        pairs.map(lambda p: (f"({p[0][0]}) and ({p[1][0]})", np.minimum(p[0][1], p[1][1]))),
        pairs.map(lambda p: (f"({p[0][0]}) or ({p[1][0]})", np.maximum(p[0][1], p[1][1]))),
    )


SIMPLE = [
    ("style = casual", np.array([1, 0, 0.5, 1, 0, 0])),
    ("age <= 30", np.array([1, 1, 0, 0.5, 0, 0.5])),
    ("word = and, just", np.array([1, 1, 0, 0, 0, 1])),
]


@given(st.recursive(st.sampled_from(SIMPLE), joined, max_leaves=6))
def test_logic_is_kleenes_and_the_reading_shown_means_the_same(case):
    text, truth = case
    expected = "".join("n?y"[int(2 * each)] for each in truth)
    assert verdicts(text) == verdicts(matching(TOKENS, text).condition) == expected


PIECES = "age style casual 20 = != < ( ) , and or not is in missing column \" ' / { \\".split()  # noqa: SIM905


@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_any_line_is_understood_or_refused(pieces):
    for start in ("", "age ", "style = casual "):
        try:
            assert len(verdicts(start + " ".join(pieces))) == len(TOKENS)
        except vt.UserError as error:
            assert str(error)


def test_undecided_tokens_are_counted_wherever_they_go():
    fewer = vt.exclude_where(TOKENS, "age < 40")
    assert [*fewer.data.index] == [3, 4, 5, 6]
    assert "Kept: 2 tokens with no age" in flat(fewer)
    only = vt.retain_where(TOKENS, "age < 40")
    assert [*only.data.index] == [1, 2]
    assert "Among those excluded: 2 tokens with no age" in flat(only)
    assert [*vt.excluded_tokens([only]).to_frame()["row"]] == ["3", "4", "5", "6"]
    assert "No token meets" in flat(vt.exclude_where(TOKENS, "age > 99"))
    with pytest.raises(vt.UserError, match="none would be left"):
        vt.retain_where(TOKENS, "age > 99")


def cells(done, name):
    return [None if pd.isna(cell) else cell for cell in done.data[name]]


def test_the_first_condition_wins_and_an_undecided_one_gives_no_code():
    rules = [("young", "age < 30"), ("middle", "age < 50")]
    done = vt.recode_where(TOKENS, rules, into="group", otherwise="old")
    assert cells(done, "group") == ["young", "middle", "middle", None, "old", None]
    assert "middle if age < 50 (2 tokens)" in flat(done)
    assert flat(done).count("Left missing: 2 tokens with no age") == 1
    in_place = vt.recode_where(TOKENS, rules, "word")
    assert cells(in_place, "word") == ["young", "middle", "middle", "Macy's", 'say "no"', "and"]
    slashed = vt.mark_not_applicable_where(TOKENS, "style", "word = and, missing")
    assert cells(slashed, "style") == ["/", "careful", "/", "casual", "/", "/"]


@pytest.mark.parametrize("rules", [[], "age < 3", ["ab"], [("a", 3)], [("", "age < 3")]])
def test_malformed_rules_are_refused(rules):
    with pytest.raises(vt.UserError):
        vt.recode_where(TOKENS, rules, into="new")


SAID = 'context = "Zelda said ""no"", 7"'


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        ("exclude_where", {"condition": f"r = 1 and {SAID}"}),
        ("retain_where", {"condition": f"not {SAID}"}),
        ("recode_where", {"rules": [["x", SAID]], "into": "new"}),
        ("mark_not_applicable_where", {"column": "r", "condition": SAID}),
    ],
)
def test_a_report_counts_the_tokens_and_withholds_their_context(action, arguments):
    contexts = [f'Zelda said "no", {i}' for i in range(20)]
    pd.DataFrame({"r": [0, 1] * 10, "context": contexts}).to_csv("tokens.csv", index=False)
    session = vt.Session()
    session.apply(session.step("load", path="tokens.csv"))
    done = session.apply(session.step(action, **arguments))
    session.apply(session.step("excluded_tokens"))
    assert quotes_tokens(session)
    vt.write_report(session, "plain.md")
    vt.write_report(session, "full.md", with_tokens=True)
    plain = Path("plain.md").read_text("utf-8")
    assert "Zelda" not in plain and "Zelda" in Path("full.md").read_text("utf-8")
    assert done.removed is None or "| −1 | 19 |" in flat(plain)


def test_a_condition_takes_the_rest_of_its_line_and_is_asked_again_after_a_slip(typing):
    run = typing(
        "example department_store",
        "2, 24, 1, store = Saks, Macy's and r = 1",
        "undo",
        "retain where",
        "store = Sacks",
        "store = Saks",
    )
    assert "Excluded 209 tokens with store = Saks, Macy's and r = 1" in run  # counted with grep
    assert "Did you mean Saks?" in run and "after: 177" in run
