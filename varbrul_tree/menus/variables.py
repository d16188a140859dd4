"""Choosing the response, the predictors and the grouping factors."""

from dataclasses import replace

import pandas as pd

from varbrul_tree.base import UserError, listed, parameters_of, require
from varbrul_tree.data import (
    GROUPED,
    Variables,
    columns,
    groups_in,
    is_age_or_year,
    likely_speaker,
    likely_word,
)
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import as_named, numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Question
from varbrul_tree.menus.menu import Entry

CONTINUOUS = "continuous"
BINARY = "binary"
ALL_VARIANTS = "keep all variants"
ORDERED = "ordered"
MOST_RATINGS = 10


def variable_words(name: str) -> tuple[str, str]:
    """The question and the help of one part of the variables."""
    declared = parameters_of(Variables)[name]
    return declared.question, declared.help


def _guesses(desk: Desk) -> bool:
    """Under classic inference, Enter does as Rbrul's does."""
    return desk.settings.inference == GROUPED


def looks_continuous_here(desk: Desk, name: str) -> bool:
    values = desk.data[name]
    if columns.looks_continuous(values) or columns.stray_words(values):
        return True
    return _guesses(desk) and is_age_or_year(values)


def _looks_ordered(values: pd.Series) -> bool:
    """As a rating does: a few whole numbers."""
    is_rating = columns.is_numeric(values) and bool((values.dropna() % 1 == 0).all())
    return 2 < values.nunique() <= MOST_RATINGS and (is_rating or columns.is_ordered(values))


def _put_in_order(desk: Desk, name: str, levels: dict[int, str]) -> None:
    """Numbers have an order. Codes are asked for theirs."""
    values = desk.data[name]
    if not (columns.is_numeric(values) or columns.is_ordered(values)):
        every = [*levels.values()]
        help = "Name them all. The model asks what moves tokens up this scale."
        order = desk.ask.several(
            "In which order, from the lowest?", help, levels, " < ".join(every), default=every
        )
        require(len(order) == len(every), f"Name all {len(every)} variants of {name}.")
        if order != every:
            desk.run("reorder", column=name, first=order)
    if not columns.is_ordered(desk.data[name]):
        desk.run("set_kind", column=name, kind="ordered")


def _kind_of(desk: Desk, variables: Variables) -> str:
    if variables.is_continuous(variables.response):
        return CONTINUOUS
    if variables.application:
        return BINARY
    return ORDERED if columns.is_ordered(desk.data[variables.response]) else ALL_VARIANTS


def _likely_kind(desk: Desk, name: str) -> int:
    if _guesses(desk) and _looks_ordered(desk.data[name]):
        return 4
    if looks_continuous_here(desk, name):
        return 1
    return 3 if _guesses(desk) and len(columns.applying_levels(desk.data[name])) > 2 else 2


def likely_groups(desk: Desk, taken: list[str]) -> list[str]:
    if not _guesses(desk):
        return []
    # The predictors stay in view, since they show which column fixes others.
    speaker = desk.dataset.speaker or likely_speaker(desk.data, taken[:1])
    word = likely_word(desk.data, [*taken, speaker or ""])
    return [name for name in (speaker, word) if name and name not in taken]


def ask_response(desk: Desk) -> Variables:
    now = desk.dataset.variables
    ask = desk.ask
    name = ask.keeping(
        now.response if now else None, lambda: ask.one(*variable_words("response"), desk.columns())
    )
    return ask_kind(desk, name)


def ask_kind(desk: Desk, name: str, application: str | None = None) -> Variables:
    """`application` is what Enter takes for that."""
    now = desk.dataset.variables
    now = now if now and now.response == name else None
    ask = desk.ask
    values = desk.data[name]
    kind = ask.keeping(
        now and _kind_of(desk, now),
        lambda: ask.option(
            f"What type of response is {name}?",
            "Continuous is a measurement. Binary counts one variant, or a set of them, against "
            "all the others. With all variants kept, each has its own effects: the regression is "
            "multinomial. Ordered variants, such as ratings or degrees of lenition, get an "
            "ordinal regression.",
            as_named([CONTINUOUS, BINARY, ALL_VARIANTS, ORDERED]),
            _likely_kind(desk, name),
        ),
    )
    if kind == CONTINUOUS:
        columns.as_numbers(values)
        return Variables(name, continuous=[name])
    levels = numbered(columns.applying_levels(values))
    require(levels, f"{name} has no values, so it cannot be the response.")
    require(len(levels) > 1, f"Every token has {name} = {levels[1]}, so it cannot be the response.")
    if kind in (ALL_VARIANTS, ORDERED):
        if kind == ORDERED:
            _put_in_order(desk, name, levels)
        elif columns.looks_continuous(values) or (_guesses(desk) and columns.is_ordered(values)):
            desk.run("set_kind", column=name, kind="codes")
        return Variables(name, continuous=[])
    words = variable_words("application")
    counted = ask.keeping(
        (now and list(now.application)) or None,
        lambda: ask.several(
            *words, levels, application, most=len(levels) - 1, default=[str(application)]
        ),
    )
    chosen = Variables(name, counted, continuous=[])
    screen.say(f"  counting {chosen.counting()}")
    return chosen


def choose_variables(desk: Desk) -> None:
    response = ask_response(desk)
    now = desk.dataset.variables

    def several(part: str, choices: dict[int, str], default: list[str]) -> list[str]:
        present = [n for n in getattr(now, part) or () if n in choices.values()] if now else None
        enter = listed(default, 30) or "none"
        words = variable_words(part)
        return desk.ask.keeping(
            present, lambda: desk.ask.several(*words, choices, enter, default=default)
        )

    others = desk.columns([response.response])
    predictors = several("predictors", others, [])
    look_it = [name for name in predictors if looks_continuous_here(desk, name)]
    continuous = several("continuous", {0: "none", **desk.only(predictors)}, look_it)
    while refusal := _not_numbers(desk, continuous):
        desk.ask.refuse(refusal)
        continuous = several("continuous", {0: "none", **desk.only(predictors)}, look_it)
    likely = likely_groups(desk, [response.response, *predictors])
    random = several("random", {0: "none", **others}, likely)
    if moved := [name for name in random if name in predictors]:
        screen.say("", f"Taken from the predictors, to be grouping factors: {listed(moved)}.")
    continuous = [*(response.continuous or ()), *continuous]
    chosen = replace(response, predictors=predictors, continuous=continuous, random=random)
    if now:
        chosen = chosen.with_structure_of(now)
        if lost := [part for part in now.structure() if part not in chosen.structure()]:
            screen.say("", f"Dropped with their parts: {listed(lost)}.")
    set_variables(desk, chosen)


def _not_numbers(desk: Desk, names: list[str]) -> UserError | None:
    try:
        for name in names:
            columns.as_numbers(desk.data[name])
    except UserError as error:
        return error
    return None


def set_variables(desk: Desk, variables: Variables) -> None:
    desk.run("choose_variables", table=desk.state.table, **variables.arguments())


def with_response(desk: Desk) -> Variables:
    if desk.dataset.variables is None:
        set_variables(desk, ask_response(desk))
    return chosen_variables(desk)


def with_predictors(desk: Desk) -> Variables:
    """The variables for a model, which are asked for first if none have been chosen."""
    variables = desk.dataset.variables
    if variables is None or not (variables.predictors or variables.random):
        screen.say("", "First choose the variables.")
        choose_variables(desk)
    return chosen_variables(desk)


def chosen_variables(desk: Desk) -> Variables:
    variables: Variables = desk.state.supply(("variables", desk.state.table))
    return variables


def known_speaker(desk: Desk) -> str | None:
    """The column that the user has named as the speaker, or among the grouping factors. If the
    word is the only one of those, a column that looks like the speaker comes before it."""
    variables = desk.dataset.variables
    groups = groups_in(desk.data, dict.fromkeys(variables.random if variables else ()))
    grouping = next(iter(groups), None)
    if grouping and grouping == likely_word(desk.data):
        grouping = likely_speaker(desk.data) or grouping
    return desk.dataset.speaker or grouping


def ask_speaker(
    desk: Desk, question: str, help: str, none: str | None = "none", table: str | None = None
) -> str | None:
    """A column of speakers, with the likeliest on Enter. `none` names choice 0, if there is one."""
    dataset = desk.state.dataset(table)
    response = [dataset.variables.response] if dataset.variables else []
    likely = dataset.speaker or likely_speaker(dataset.data, response)
    likely = likely or next(iter(dataset.variables.random if dataset.variables else ()), None)
    choices = ({0: none} if none else {}) | desk.columns(response, dataset.data)
    picked = desk.ask.number_of(question, help, choices, likely or none)
    return likely if picked is None else choices[picked] if picked else None


def speaker_column(name: str, none: str | None = None) -> Question:
    """The same, for a parameter."""
    return lambda form: form.answers.update({name: ask_speaker(form.desk, *form.words(name), none)})


CHOOSE_VARIABLES = Entry(
    3,
    "choose variables",
    "The response, predictors and grouping factors.",
    choose_variables,
    name="variables",
)
