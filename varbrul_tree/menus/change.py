"""The questions of change over time."""

from dataclasses import replace

from varbrul_tree.base import listed, require
from varbrul_tree.data import looks_continuous
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.variables import ask_response, set_variables, speaker_column


def change_over_time(desk: Desk) -> None:
    variables = desk.dataset.variables
    if not (variables and variables.application):
        variables = ask_response(desk)
        require(variables.application, "Change over time needs a binary response.")
    form = Form(desk, "change_over_time").with_settings("seed")
    time = form.pick("time", desk.only(set(desk.numeric_columns().values()) - {variables.response}))
    usual = [name for name in variables.predictors if name != time]
    contexts = desk.ask.several(
        "Which columns are contexts?",
        "Each context, such as a type of clause, gets its own height on the curve. It is also "
        "tested for changing at its own rate.",
        {0: "none", **desk.columns([variables.response, time])},
        listed(usual) or "none",
        default=usual,
    )
    if contexts != usual or variables is not desk.dataset.variables:
        continuous = [
            n for n in contexts if variables.is_continuous(n) or looks_continuous(desk.data[n])
        ]
        dropped = set(variables.predictors) - set(contexts)
        kept = variables.without(dropped | (set(variables.random) & set(contexts)))
        set_variables(desk, replace(kept, predictors=contexts, continuous=continuous))
    form.ask(speaker_column("unit", "none: each time is a unit"), "sd", "simulations").run()
