"""Answers on one line, entries by name, help, and changing one thing."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import varbrul_tree as vt
from tests.menus.screens import Scripted
from tests.support import DELETION, example
from varbrul_tree.menus import directory
from varbrul_tree.menus.console.typed_ahead import TypedAhead
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.main import MAIN

STORES = "1, 2, 1"
R = "3, r, Enter, 2, store word, Enter, Enter, Enter"
INTERVIEWS = "example interviews"
VARIABLES = "3, deletion, Enter, deleted, following style sex, Enter, Enter, Enter"


def steps():
    (book,) = Path("state").glob("*.labbook")
    return vt.replay(book, allow_outside=True).book().steps


def test_a_comma_does_what_enter_does(program):
    keys = "1|2|1|4|word|store|Enter|1|r|Enter|2"
    rates = "Klein's 0.115 0.080 0.097"
    assert rates in program(keys.replace("Enter", ""))
    assert rates in program(keys)
    assert rates in program(keys.replace("|", ", "))
    assert rates in program(keys.replace("|", ","))


def test_a_line_stops_at_the_first_answer_that_does_not_fit(typing):
    run = typing(STORES, "2, 1, stare, Saks, Enter, 9, 9", "store", "Macy's", "")
    assert "Error: 'stare' is not among the choices. Exclude tokens by which column?" in run
    assert "Tokens before: 729; after: 393" in run
    assert "Reset" not in run


def test_a_whole_list_needs_no_enter_and_a_question_takes_a_line_too(typing):
    run = typing(INTERVIEWS, "3", "deletion, Enter, deleted, style sex, 0, speaker word, 5, 2")
    assert "predictors style, sex; grouping speaker, word." in run
    assert "Mixed logistic regression" in run


def test_codes_are_refused_as_continuous_at_once(typing):
    run = typing(STORES, "3, r, Enter, 2, store word, store", "0", "0")
    assert "Error: store cannot be continuous" in run and "predictors store, word." in run


def test_an_error_in_a_step_drops_the_rest_of_the_line(typing):
    run = typing(f"8, {STORES}")
    assert "Error: There are no data yet" in run
    assert "729" not in run


@given(st.text(' ,"ab1', max_size=12))
def test_any_line_is_used_up(line):
    for take in (TypedAhead.word, TypedAhead.part, TypedAhead.sentence):
        ahead = TypedAhead()
        ahead.fill(line.strip())
        for _ in range(2 * len(line)):
            if ahead:
                take(ahead)
        assert not ahead


def test_a_decimal_comma_is_not_taken_for_two_answers(typing):
    assert "threshold: 0.01" in typing("7, 6, 1, 0,01")


def test_names_work_from_any_menu(typing):
    run = typing(
        STORES,
        "plotting",
        "exclude store Saks",
        "note Saks, it seems, is odd.",
        "undo",
        "back",
        "quit",
    )
    assert "after: 552" in run and "Undone: exclude" in run
    assert "plotting> back == MAIN MENU" in run
    assert steps()[-1].arguments == {"text": "Saks, it seems, is odd."}


def test_every_entry_has_a_name_that_leads_to_it():
    places = directory.places(MAIN, Desk(Scripted([]), Path("state")))
    named = directory.by_name(places)
    assert len(places) > 120
    for place in places:
        found = named[directory.folded(place.entry.names[0])].entry
        assert found.target == place.entry.target or found.label == place.entry.label, (
            place.entry.label
        )


def test_an_unknown_word_gets_suggestions(typing):
    assert "Did you mean 'crosstabs'" in typing("crostab")
    assert "An empty line shows the menu" in typing("qqq")


def test_all_none_enter_and_the_default_are_answers(typing):
    run = typing(
        STORES,
        "3",
        "r",
        "binary",
        "2",
        "all",
        "none",
        "Enter",
        "4",
        "word",
        "none",
        "none",
        "counts",
    )
    assert "predictors store, emphasis, word." in run
    assert "total 347 382 729" in run


def test_a_level_called_all_or_none_is_still_a_level(typing):
    Path("t.csv").write_text("y,q\n" + "a,all\nb,none\na,some\nb,=\n" * 3)
    run = typing("exclude q all", "exclude q none", "exclude q =", file="t.csv")
    assert "before: 12; after: 9" in run and "before: 6; after: 3" in run


def test_help_gives_the_meaning_and_the_keys(typing):
    run = typing("? weight", "help prindt", "? 4", "? zzyzx")
    assert "factor weight" in run
    assert "From the main menu: 7, 3; or type factor weights." in run
    assert "From the main menu: 5, 12, 2; or type PrInDT." in run
    assert "The help has nothing on 'zzyzx'" in run
    assert "application value" in typing(STORES, "3, r, Enter", "? application", "2")


def test_one_line_refits_and_compares(typing):
    variables = vt.Variables(
        "deletion", ["deleted"], ["following", "style", "sex"], random=DELETION.random
    )
    before = vt.one_level(example("interviews"), variables)
    after = vt.regress(example("interviews"), variables.without(["sex"]))
    p = before.table("Dropping").loc["sex", "p"]
    assert p > 0.05
    run = typing(INTERVIEWS, VARIABLES, "5, 2", "-sex")
    assert f"AIC goes from {before.aic:.1f} to {after.aic:.1f} (better)" in run
    assert f"not enough evidence that sex is needed (p = {p:.3g})" in run


def test_interactions_and_slopes_outlast_other_changes(typing):
    run = typing(
        INTERVIEWS,
        VARIABLES,
        "one-level",
        "+following:style",
        "+style|speaker -word",
        "5, 20, 5",
        "1, =, =, =, following style, Enter, =, =",
        "1, =, =, =, style, Enter, =, =",
    )
    assert "fits significantly better with following:style" in run
    chosen = [step.arguments for step in steps() if step.action == "choose_variables"]
    assert [each["interactions"] for each in chosen[1:]] == [[["following", "style"]]] * 4 + [[]]
    assert all(each["slopes"] == {"speaker": ["style"]} for each in chosen[2:])
    assert chosen[-1]["random"] == ["speaker"]
    assert "Dropped with their parts: the interaction following:style." in run


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("-morphology", "morphology is not in the model"),
        ("+sex", "sex is in the model already"),
        ("+sex|speaker", "sex never varies within a level of speaker"),
        ("+colour", "'colour' is not among the choices"),
        ("+style:speaker", "speaker is a grouping factor"),
    ],
)
def test_a_change_that_does_not_fit(typing, change, message):
    assert message in typing(INTERVIEWS, VARIABLES, change)


def test_models_on_other_tokens_are_not_compared(typing):
    data = example("department_store")
    data.assign(word=data["word"].mask(data.index < 50)).to_csv("t.csv", index=False)
    assert "had other tokens (681, and now 729)" in typing(R, "5, 2", "-word", file="t.csv")


def test_models_are_listed_by_their_terms_and_aic(typing):
    run = typing(STORES, R, "5, 2", "-word", "6, 1", "1")
    assert "1 model1, glm for r = 1: store + word; AIC 801.0" in run
    assert "2 model2, glm for r = 1: store; AIC 832.2" in run


def test_one_setting_of_the_scatterplot_is_changed(typing):
    typing(
        STORES,
        "6, 1, r, store, word, 0, Enter, Enter, Enter, Enter, Enter, Enter",
        "11, x, emphasis",
        "11, colour, none",
    )
    first, second, third = (step.arguments for step in steps()[1:])
    assert second == first | {"x": "emphasis"}
    assert third == second | {"colour": None}


def test_nine_asks_before_it_resets_results(typing, program):
    assert "Reset:" in typing(STORES, "9")
    assert "Nothing was changed" in typing(STORES, "4 store", "9, 1", "")
    assert "Reset:" in program("1|2|1|4 store|9")


def test_no_internal_name_shows(typing):
    run = typing("7, 5, listed", "steps")
    assert "random effects: listed" in run
    assert "blups" not in run and "blups" not in typing("steps")


def test_the_manual_opens(typing):
    assert "A first lab" in typing("manual", "")


def test_a_simple_test_is_by_speaker_even_if_only_the_word_is_a_grouping_factor(typing):
    variables = "3, deletion, Enter, deleted, following sex, Enter, Enter, word, Enter"
    said = typing(INTERVIEWS, variables, "chi-squared, deletion, sex")
    assert "grouping word" in said
    assert "levels of speaker" in said and "levels of word" not in said
