"""Choosing the response, the predictors and the grouping factors."""

from dataclasses import replace

from varbrul_tree.base import listed, parameters_of, require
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


def variable_words(name: str) -> tuple[str, str]:
    """The question and the help of one part of the variables."""
    declared = parameters_of(Variables)[name]
    return declared.question, declared.help


def _guesses(desk: Desk) -> bool:
    """Under classic inference, Enter does as Rbrul's does."""
    return desk.settings.inference == GROUPED


def _looks_continuous(desk: Desk, name: str) -> bool:
    values = desk.data[name]
    if columns.looks_continuous(values) or columns.stray_words(values):
        return True
    return _guesses(desk) and is_age_or_year(values)


def _likely_kind(desk: Desk, name: str) -> int:
    if _looks_continuous(desk, name):
        return 1
    return 3 if _guesses(desk) and len(columns.applying_levels(desk.data[name])) > 2 else 2


def _likely_groups(desk: Desk, taken: list[str]) -> list[str]:
    if not _guesses(desk):
        return []
    # The predictors stay in view, since they show which column fixes others.
    speaker = desk.dataset.speaker or likely_speaker(desk.data, taken[:1])
    word = likely_word(desk.data, [*taken, speaker or ""])
    return [name for name in (speaker, word) if name and name not in taken]


def ask_response(desk: Desk) -> Variables:
    name = desk.ask.one(*variable_words("response"), desk.columns())
    values = desk.data[name]

    kind = desk.ask.option(
        f"What type of response is {name}?",
        "Continuous is a measurement. Binary counts one variant, or a set of them, against all "
        "the others. Keeping all variants works for crosstabs, trees and the comparison.",
        as_named([CONTINUOUS, BINARY, ALL_VARIANTS]),
        _likely_kind(desk, name),
    )
    if kind == CONTINUOUS:
        columns.as_numbers(values)
        return Variables(name, continuous=[name])
    levels = numbered(columns.applying_levels(values))
    require(levels, f"{name} has no values, so it cannot be the response.")
    require(len(levels) > 1, f"Every token has {name} = {levels[1]}, so it cannot be the response.")
    if kind == ALL_VARIANTS:
        if columns.looks_continuous(values):
            desk.run("set_kind", column=name, kind="codes")
        return Variables(name, continuous=[])
    application = desk.ask.several(*variable_words("application"), levels, most=len(levels) - 1)
    chosen = Variables(name, application, continuous=[])
    screen.say(f"  counting {chosen.counting()}")
    return chosen


def choose_variables(desk: Desk) -> None:
    response = ask_response(desk)
    ask = desk.ask
    others = desk.columns([response.response])
    predictors = ask.several(*variable_words("predictors"), others, "none")
    look_it = [name for name in predictors if _looks_continuous(desk, name)]
    continuous = ask.several(
        *variable_words("continuous"),
        {0: "none", **desk.only(predictors)},
        listed(look_it, 30) or "none",
        default=look_it,
    )
    likely = _likely_groups(desk, [response.response, *predictors])
    random = ask.several(
        *variable_words("random"), {0: "none", **others}, listed(likely) or "none", default=likely
    )
    continuous = [*(response.continuous or ()), *continuous]
    set_variables(
        desk, replace(response, predictors=predictors, continuous=continuous, random=random)
    )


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
    """The column that the user has named as the speaker, or among the grouping factors."""
    variables = desk.dataset.variables
    groups = groups_in(desk.data, dict.fromkeys(variables.random if variables else ()))
    return desk.dataset.speaker or next(iter(groups), None)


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
    3, "choose variables", "The response, predictors and grouping factors.", choose_variables
)
