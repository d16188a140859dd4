"""Choosing the response, the predictors and the grouping factors."""

from dataclasses import asdict, replace
from typing import Any

from varbrul_tree.data import columns
from varbrul_tree.data.speakers import likely_speaker
from varbrul_tree.data.variables import Variables, term_name
from varbrul_tree.errors import require
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.words import listed

CONTINUOUS, BINARY, ALL_VARIANTS = 1, 2, 3


def ask_response(desk: Desk) -> Variables:
    name = desk.ask.one(
        "Which column is the response?",
        "The response, or dependent variable, is what you want to explain: the column that says "
        "which variant each token has, or a measurement such as a duration.",
        desk.columns(),
    )
    values = desk.data[name]
    default = (
        CONTINUOUS if columns.looks_continuous(values) or columns.stray_words(values) else BINARY
    )
    kind = desk.ask.option(
        f"What type of response is {name}?",
        "Continuous is a measurement. Binary counts one variant, or a set of them, against all "
        "the others. Keeping all variants works for crosstabs, trees and the comparison.",
        ["continuous", "binary", "keep all variants"],
        default,
    )
    if kind == CONTINUOUS:
        columns.as_numbers(values)
        return Variables(name, continuous=[name])
    levels = numbered(
        level for level in columns.levels_of(desk.data, name) if level != columns.DOES_NOT_APPLY
    )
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
    look_it = [
        n
        for n in predictors
        if columns.looks_continuous(desk.data[n]) or columns.stray_words(desk.data[n])
    ]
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
    choice: dict[str, Any] = {k: v for k, v in asdict(variables).items() if v or k == "continuous"}
    desk.run("choose_variables", table=desk.state.table, **choice)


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


def _add_interaction(desk: Desk) -> None:
    variables = with_predictors(desk)
    help = "In an interaction, the effect of one predictor depends on the level of the other."
    first = desk.ask.one("First predictor?", help, desk.only(variables.predictors))
    second = desk.ask.one("Second predictor?", help, desk.only(set(variables.predictors) - {first}))
    set_variables(desk, replace(variables, interactions=[*variables.interactions, (first, second)]))


def _remove_interaction(desk: Desk) -> None:
    variables = with_predictors(desk)
    require(variables.interactions, "There is no interaction to remove.")
    named = {term_name(tuple(term)): term for term in variables.interactions}
    gone = desk.ask.one("Remove which interaction?", "Its two predictors stay.", numbered(named))
    set_variables(
        desk, replace(variables, interactions=[t for name, t in named.items() if name != gone])
    )


def _grouping_factor(desk: Desk, help: str) -> tuple[Variables, str]:
    variables = with_predictors(desk)
    require(variables.random, "There is no grouping factor; choose one with the variables.")
    return variables, desk.ask.one("Which grouping factor?", help, desk.only(variables.random))


def _slopes(desk: Desk) -> None:
    help = (
        "A random slope lets a predictor's effect differ from speaker to speaker, or word to word. "
        "It suits only a predictor that varies within each of them, such as style within speakers."
    )
    variables, group = _grouping_factor(desk, help)
    names = desk.ask.several(
        f"Which effects vary by {group}?", help, desk.only(variables.predictors), "none"
    )
    for name in names:
        constant = columns.constant_within(desk.data[name], desk.data[group])
        require(
            not constant,
            f"{name} never varies within a level of {group}, so it has no slope there.",
        )
    set_variables(desk, replace(variables, slopes={**variables.slopes, group: names}))


def _nest(desk: Desk) -> None:
    help = (
        "Nest a grouping factor when its labels start afresh in each level of another column: "
        "speaker 1 in York is not speaker 1 in Leeds. Labels that are all different need no "
        "nesting."
    )
    variables, group = _grouping_factor(desk, help)
    outer = desk.ask.optional(
        f"{group} is nested within which column?", help, desk.columns([variables.response, group])
    )
    nested = {name: within for name, within in {**variables.nested, group: outer}.items() if within}
    set_variables(desk, replace(variables, nested=nested))


INTERACTIONS_AND_SLOPES = Menu(
    "INTERACTIONS AND RANDOM SLOPES",
    [
        Entry(
            1,
            "add an interaction",
            "Let one predictor's effect depend on another.",
            _add_interaction,
        ),
        Entry(2, "remove an interaction", "Take one out again.", _remove_interaction),
        Entry(3, "random slopes", "Let an effect differ by speaker or word.", _slopes),
        Entry(
            4, "nest a grouping factor", "For labels that start afresh in each community.", _nest
        ),
    ],
    "back",
)
