"""The menu of interactions, random slopes and nesting."""

from dataclasses import replace

import pandas as pd

from varbrul_tree.base import require
from varbrul_tree.data import Variables, columns
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.variables import set_variables, variable_words, with_predictors


def _add_interaction(desk: Desk) -> None:
    variables = with_predictors(desk)
    help = variable_words("interactions")[1]
    first = desk.ask.one("First predictor?", help, desk.only(variables.predictors))
    second = desk.ask.one("Second predictor?", help, desk.only(set(variables.predictors) - {first}))
    set_variables(desk, replace(variables, interactions=[*variables.interactions, (first, second)]))


def _remove_interaction(desk: Desk) -> None:
    variables = with_predictors(desk)
    require(variables.interactions, "There is no interaction to remove.")
    named = {":".join(term): term for term in variables.interactions}
    gone = desk.ask.one("Remove which interaction?", "Its two predictors stay.", numbered(named))
    set_variables(
        desk, replace(variables, interactions=[t for name, t in named.items() if name != gone])
    )


def _grouping_factor(desk: Desk, help: str) -> tuple[Variables, str]:
    variables = with_predictors(desk)
    require(variables.random, "There is no grouping factor; choose one with the variables.")
    return variables, desk.ask.one("Which grouping factor?", help, desk.only(variables.random))


def _slopes(desk: Desk) -> None:
    help = variable_words("slopes")[1]
    variables, group = _grouping_factor(desk, help)
    names = desk.ask.several(
        f"Which effects vary by {group}?", help, desk.only(variables.predictors), "none"
    )
    for name in names:
        require_slope(desk, variables, name, group)
    set_variables(desk, replace(variables, slopes={**variables.slopes, group: names}))


def require_slope(desk: Desk, variables: Variables, name: str, group: str) -> None:
    require(
        not columns.constant_within(desk.data[name], pd.Series(variables.factor(desk.data, group))),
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
