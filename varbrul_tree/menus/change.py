"""The questions of change over time."""

from varbrul_tree.base import listed, require
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.variables import ask_response, set_variables, speaker_column


def change_over_time(desk: Desk) -> None:
    variables = desk.dataset.variables
    if not (variables and variables.application):
        variables = ask_response(desk)
        require(variables.application, "Change over time needs a binary response.")

        set_variables(desk, variables)
    form = Form(desk, "change_over_time").with_settings("seed")
    time = form.pick("time", desk.only(set(desk.numeric_columns().values()) - {variables.response}))
    usual = [name for name in variables.predictors if name != time]
    form.answers["contexts"] = desk.ask.several(
        *form.words("contexts"),
        {0: "none", **desk.columns([variables.response, time])},
        listed(usual) or "none",
        default=usual,
    )
    form.ask(speaker_column("unit", "none: each time is a unit"), "sd", "simulations").run()
