"""Choosing the response, the predictors and the grouping factors."""

from dataclasses import replace

import pandas as pd

from varbrul_tree.data import columns
from varbrul_tree.data.speakers import likely_speaker
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import as_named, numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import Entry
from varbrul_tree.words import listed

CONTINUOUS, BINARY, ALL_VARIANTS = "continuous", "binary", "keep all variants"


def _looks_continuous(values: pd.Series) -> bool:
    return columns.looks_continuous(values) or bool(columns.stray_words(values))


def ask_response(desk: Desk) -> Variables:
    name = desk.ask.one(
        "Which column is the response?",
        "The response, or dependent variable, is what you want to explain: the column that says "
        "which variant each token has, or a measurement such as a duration.",
        desk.columns(),
    )
    values = desk.data[name]

    kind = desk.ask.option(
        f"What type of response is {name}?",
        "Continuous is a measurement. Binary counts one variant, or a set of them, against all "
        "the others. Keeping all variants works for crosstabs, trees and the comparison.",
        as_named([CONTINUOUS, BINARY, ALL_VARIANTS]),
        1 if _looks_continuous(values) else 2,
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
    application = desk.ask.several(
        "Which is the application value?",
        "The application value is the variant that is counted: rates, log-odds and weights all say "
        "how likely it is. Several variants can count together.",
        levels,
        most=len(levels) - 1,
    )
    chosen = Variables(name, application, continuous=[])
    screen.say(f"  counting {chosen.counting()}")
    return chosen


def choose_variables(desk: Desk) -> None:
    response, ask = ask_response(desk), desk.ask
    others = desk.columns([response.response])
    predictors = ask.several(
        "Which columns are predictors?",
        "Predictors, or factor groups, are what may influence the response. Give numbers or names: "
        "one to a line, or several as in 2 3 4 or 2-4. Speakers and words are asked for below.",
        others,
        "none",
    )
    look_it = [name for name in predictors if _looks_continuous(desk.data[name])]
    continuous = ask.several(
        "Which predictors are continuous?",
        "A continuous predictor, such as year of birth, gets one slope. Any other gets an effect "
        "for each of its levels.",
        {0: "none", **desk.only(predictors)},
        listed(look_it, 30) or "none",
        default=look_it,
    )
    random = ask.several(
        "Which columns are grouping factors (random effects)?",
        "A grouping factor, such as speaker or word, has levels that are a sample from many. Its "
        "tokens are not independent, and a model that ignores this makes social factors look more "
        "significant than they are. Any grouping factor makes the model a mixed model.",
        others,
        "none",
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


CHOOSE_VARIABLES = Entry(
    3, "choose variables", "The response, predictors and grouping factors.", choose_variables
)
