"""The menu of interactions, curves, random slopes and nesting."""

from dataclasses import replace

import pandas as pd

from varbrul_tree.base import Count, require
from varbrul_tree.data import CURVE_DF, Names, Variables, columns
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.variables import set_variables, variable_words, with_predictors

CURVE_DFS = Count(
    "More df let a curve turn more often. 3 suit most studies.", "How many df?", low=2, high=10
)


def _add_interaction(desk: Desk) -> None:
    variables = with_predictors(desk)
    help = variable_words("interactions")[1]
    first = desk.ask.one("First predictor?", help, desk.only(variables.predictors))
    second = desk.ask.one("Second predictor?", help, desk.only(set(variables.predictors) - {first}))
    set_variables(desk, replace(variables, interactions=[*variables.interactions, (first, second)]))


def _add_three_way(desk: Desk) -> None:
    variables = with_predictors(desk)
    help = variable_words("interactions")[1]
    three = desk.ask.several(
        "Which three predictors?", help, desk.only(variables.predictors), most=3
    )
    require(len(three) == 3, "Choose three predictors.")
    set_variables(desk, replace(variables, interactions=[*variables.interactions, three]))


def _curves(desk: Desk) -> None:
    variables = with_predictors(desk)
    numbers = desk.only([*filter(variables.is_continuous, variables.predictors)])
    require(numbers, "A curve needs a continuous predictor; choose one with the variables.")
    names = desk.ask.several(*variable_words("curves"), numbers, "none")
    df = int(desk.ask.number(CURVE_DFS, CURVE_DF)) if names else CURVE_DF
    set_variables(desk, replace(variables, curves=dict.fromkeys(names, df)))


def _uncorrelated(desk: Desk) -> None:
    variables = with_predictors(desk)
    require(variables.random, "There is no grouping factor; choose one with the variables.")
    names = desk.ask.several(*variable_words("uncorrelated"), desk.only(variables.random), "none")
    set_variables(desk, replace(variables, uncorrelated=names))


def _remove_interaction(desk: Desk) -> None:
    variables = with_predictors(desk)
    require(variables.interactions, "There is no interaction to remove.")
    named = {":".join(term): term for term in variables.interactions}
    gone = desk.ask.one("Remove which interaction?", "Its predictors stay.", numbered(named))
    kept = [term for term in variables.interactions if not set(named[gone]) <= set(term)]
    set_variables(desk, replace(variables, interactions=kept))


def _grouping_factor(desk: Desk, help: str) -> tuple[Variables, str]:
    variables = with_predictors(desk)
    require(variables.random, "There is no grouping factor; choose one with the variables.")
    return variables, desk.ask.one("Which grouping factor?", help, desk.only(variables.random))


def _slopes(desk: Desk) -> None:
    help = variable_words("slopes")[1]
    variables, group = _grouping_factor(desk, help)
    terms = {":".join(term): term for term in variables.terms}
    choices = desk.only(variables.predictors)
    choices |= dict(enumerate(map(":".join, variables.interactions), len(desk.columns()) + 1))
    names = desk.ask.several(f"Which effects vary by {group}?", help, choices, "none")
    for name in names:
        require_slope(desk, variables, terms[name], group)
    slopes = {**variables.slopes, group: [terms[name] for name in names]}
    set_variables(desk, replace(variables, slopes=slopes))


def require_slope(desk: Desk, variables: Variables, term: Names, group: str) -> None:
    levels = pd.Series(variables.factor(desk.data, group))
    for name in term:
        require(
            not columns.constant_within(desk.data[name], levels),
            f"{name} never varies within a level of {group}, so it has no slope there.",
        )


def _nest(desk: Desk) -> None:
    help = variable_words("nested")[1]
    variables, group = _grouping_factor(desk, help)
    outer = desk.ask.optional(
        f"{group} is nested within which column?", help, desk.columns([variables.response, group])
    )
    nested = {name: within for name, within in {**variables.nested, group: outer}.items() if within}
    set_variables(desk, replace(variables, nested=nested))


INTERACTIONS_AND_SLOPES = Menu(
    "INTERACTIONS, CURVES AND SLOPES",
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
        Entry(5, "curves", "Let the effect of age or frequency bend. ~age does it too.", _curves),
        Entry(
            6,
            "three-way interaction",
            "Let an interaction depend on a third predictor.",
            _add_three_way,
        ),
        Entry(
            7,
            "uncorrelated slopes",
            "Less to estimate, for a model that is singular or too large.",
            _uncorrelated,
        ),
    ],
    "back",
)
