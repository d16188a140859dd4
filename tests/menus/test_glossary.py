"""The glossary finds what is asked for, and knows the words that results use."""

import re
from collections import Counter
from pathlib import Path

import pytest

import varbrul_tree as vt
from varbrul_tree.menus.glossary import _plain, as_markdown, definitions, look_up
from varbrul_tree.tree_search.methods import METHODS

MOST_WORDS = 45
NAMES = [_plain(name) for definition in definitions() for name in definition.names]


@pytest.mark.parametrize(
    ("typed", "term"),
    [
        ("weight", "factor weight"),
        ("weights", "factor weight"),
        ("log odds", "log-odds"),
        ("  LOG_ODDS ", "log-odds"),
        ("held-out", "held out"),
        ("[D]", "p from dropping"),
        ("[a]", "p from adding"),
        ("*", "star"),
        ("!", "exclamation mark"),
        ("/", "does not apply"),
        ("cramer's v", "Cramér's V"),
        ("Cramér\u2019s V", "Cramér's V"),
        ("R²", "R2"),
        ("knock", "knockout"),
        ("learners", "MuPDAR"),
    ],
)
def test_the_best_match_comes_first(typed, term):
    assert look_up(typed)[0].term == term


def test_related_terms_follow():
    assert {"centred weight", "uncentred weight"} <= {each.term for each in look_up("weight")[1:]}


@pytest.mark.parametrize("typed", ["zebra", "", "  ", "(["])
def test_an_unknown_word_finds_nothing(typed):
    assert look_up(typed) == []


def test_every_name_finds_its_own_entry_first():
    astray = [n for each in definitions() for n in each.names if look_up(n)[0] != each]
    assert astray == []


def test_no_name_belongs_to_two_entries():
    assert [name for name, count in Counter(NAMES).items() if count > 1] == []


def test_definitions_are_short_sentences_that_fit_a_table_cell():
    for each in definitions():
        assert len(each.text.split()) <= MOST_WORDS, each.term
        assert each.text.endswith("."), each.term
        assert "|" not in "".join([each.text, *each.names]), each.term


def test_the_manual_has_the_same_glossary():
    page = Path(__file__).parents[2] / "docs" / "glossary.md"
    assert page.read_text(encoding="utf-8") == as_markdown(), (
        "Run: python -m varbrul_tree.menus.glossary > docs/glossary.md"
    )


def test_every_prindt_method_has_an_entry():
    assert set(METHODS) <= {each.term for each in definitions()}


PREDICTORS = ["following", "style"]
MIXED = vt.Variables("deletion", ["deleted"], PREDICTORS, random=["speaker"])
SLOPED = vt.Variables(
    "deletion",
    ["deleted"],
    [*PREDICTORS, "birth_year"],
    random=["speaker"],
    slopes={"speaker": ["style"]},
)
DURATION = vt.Variables("duration", predictors=[*PREDICTORS, "birth_year"], random=["speaker"])
VARIANTS = vt.Variables("variant", predictors=PREDICTORS)
R = vt.Variables("r", ["1"], ["store", "emphasis", "word"])
FORM = vt.Variables("form", ["new"], ["clause"], random=["author"])

ANALYSES = {
    "interviews": {
        "describe": vt.describe,
        "distribution": lambda d: vt.distribution(d, "style"),
        "marginals": lambda d: vt.marginals(d, MIXED),
        "speaker rates": lambda d: vt.speaker_rates(d, MIXED, "speaker"),
        "associations": lambda d: vt.associations(d, ["sex", "style", "duration"]),
        "chi-squared": lambda d: vt.chi_squared(d, "deletion", "style"),
        "t-test": lambda d: vt.t_test(d, "duration", "sex"),
        "check": lambda d: vt.check_model(d, MIXED),
        "mixed logistic": lambda d: vt.one_level(d, SLOPED),
        "mixed linear": lambda d: vt.one_level(d, DURATION),
        "linear": lambda d: vt.one_level(d, vt.Variables("duration", predictors=PREDICTORS)),
        "multinomial": lambda d: vt.one_level(d, VARIANTS),
        "ordinal": lambda d: vt.one_level(vt.set_kind(d, "variant", "ordered").data, VARIANTS),
        "means": lambda d: vt.marginal_means(vt.regress(d, MIXED), d, "style"),
        "slopes": lambda d: vt.slope_tests(vt.regress(d, MIXED), d),
        "intervals": lambda d: vt.random_intervals(vt.regress(d, MIXED), d),
        "groups": lambda d: vt.compare_groups(d, MIXED, "sex"),
        "tree": lambda d: vt.ctree(d, MIXED),
        "leaves": lambda d: vt.leaf_profile(vt.ctree(d, MIXED), d, ["sex", "duration"]),
        "PrInDT": lambda d: vt.prindt(d, MIXED, repetitions=3),
        "RePrInDT": lambda d: vt.optimise(d, MIXED, "RePrInDT", repetitions=3),
        "PrInDTreg": lambda d: vt.optimise(d, DURATION, "PrInDTreg", repetitions=3),
        "PrInDTMulev": lambda d: vt.optimise(d, VARIANTS, "PrInDTMulev", repetitions=3),
        "forest": lambda d: vt.forest(d, MIXED, trees=20),
        "comparison": lambda d: vt.compare(d, MIXED, repetitions=3),
        "MuPDAR": lambda d: vt.mupdar(d, MIXED, "sex", ["female"], ["male"]),
    },
    "department_store": {
        "stepwise": lambda d: vt.stepwise(d, R),
        "interactions": lambda d: vt.interaction_tests(vt.regress(d, R), d),
        "nested": lambda d: vt.compare_nested(
            vt.regress(d, R), vt.regress(d, R, terms=["store"]), d, d
        ),
    },
    "letters": {"change": lambda d: vt.change_over_time(d, FORM, time="year", simulations=20)},
}


@pytest.mark.parametrize(
    ("example", "analysis"), [(example, name) for example in ANALYSES for name in ANALYSES[example]]
)
def test_every_column_heading_is_a_name(example, analysis):
    data = vt.example(example)
    result = ANALYSES[example][analysis](data)
    levels = ["match", "mismatch"]  # of the response that MuPDAR makes
    levels += [str(v) for name in data if data[name].nunique() < 10 for v in data[name].unique()]
    own = "|".join(re.escape(_plain(word)) for word in [*data.columns, *levels])
    tables = [*result.tables(), *result.details(), *result.summary().main]
    headings = {_plain(heading) for table in tables for heading in table.columns}
    assert headings
    # Of "predicted deleted" or "mean duration", only the program's own word is looked up.
    words = {_plain(re.sub(rf"\b(?:{own}|\d+)\b|=", "", each)) for each in headings - {*NAMES}}
    assert words - {"", *NAMES} == set()
