"""Crosstabs: by Rbrul's questions, or from one line; and the keys that rearrange the last one."""

from collections.abc import Callable
from typing import Any

from varbrul_tree.base import UserError, require
from varbrul_tree.menus.console.choices import can_pick
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.menu import Entry
from varbrul_tree.menus.variables import with_response
from varbrul_tree.storage import Step

ROLES = "column", "row", "page"


def crosstab(desk: Desk) -> None:
    """If the line ends with its variables, it asks nothing more."""
    ahead = desk.ask.ahead
    form = Form(desk, "crosstab")
    if ahead.runs_on:
        _table(desk, {"by": _named(desk)})
        return
    is_one_line = bool(ahead)
    for role in ROLES:
        is_typed_ahead = is_one_line and can_pick(ahead.rest, desk.columns(form.answers.values()))
        if is_typed_ahead:
            _table(desk, {"by": [*form.ask(role).answers.values()]})
            return
        form.ask(role)
    rates = desk.ask.optional(
        "What do the cells show?",
        "Counts are numbers of tokens. A proportion is the share that has the application value.",
        {1: "proportion or mean of the response"},
        "counts",
    )
    if rates:
        with_response(desk)
        form.inputs["variables"] = "variables", desk.state.table
    form.run()


def _named(desk: Desk) -> list[str]:
    names: list[str] = []
    help = Form(desk, "rate_table")["by"].help
    while desk.ask.ahead.runs_on:
        names.append(desk.ask.one("By which variable?", help, desk.columns(names)))
    return names


def _table(desk: Desk, arguments: dict[str, Any]) -> None:
    response = {"variables": ("variables", desk.state.table)} if desk.dataset.variables else {}
    desk.run("rate_table", response, **arguments)


def last_crosstab(desk: Desk) -> Step | None:
    entry = desk.session.last()
    return entry.step if entry and entry.step.action in ("crosstab", "rate_table") else None


def _rearranged(change: Callable[[Desk, dict[str, Any]], None]) -> Callable[[Desk], None]:
    """An action that shows the last crosstab again, with other arguments."""

    def action(desk: Desk) -> None:
        if not (step := last_crosstab(desk)):
            raise UserError("The last result is not a crosstab; make one with 4 in the main menu.")
        arguments = dict(step.arguments)
        if step.action == "crosstab":
            arguments = {"by": [arguments[role] for role in ROLES if arguments[role]]}
        change(desk, arguments)
        desk.run("rate_table", step.inputs, **arguments)

    return action


def _swap(desk: Desk, arguments: dict[str, Any]) -> None:
    require(arguments["by"][1:], "With one variable there is nothing to swap.")
    arguments["by"] = [*arguments["by"][1:], arguments["by"][0]]


def _sort(desk: Desk, arguments: dict[str, Any]) -> None:
    arguments["sort"] = not arguments.get("sort")


def _spread(desk: Desk, arguments: dict[str, Any]) -> None:
    require(_is_of_means(desk), "Only a continuous response has an SD and a median.")
    arguments["spread"] = not arguments.get("spread")


def _narrow(desk: Desk, arguments: dict[str, Any]) -> None:
    question, help = Form(desk, "rate_table").words("where")
    column = desk.ask.optional(question, help, desk.columns(), "all tokens again")
    kept = {column: desk.ask_levels(column, "Keep which levels?", help)} if column else {}
    arguments["where"] = (arguments.get("where") or {}) | kept if kept else None


def _is_of_means(desk: Desk) -> bool:
    step = last_crosstab(desk)
    variables = step and "variables" in step.inputs and desk.dataset.variables
    return bool(variables and variables.is_continuous(variables.response))


REARRANGING = [
    Entry(key, name, help, _rearranged(change), shown, in_key_line=True)
    for key, name, help, change, shown in (
        (92, "SD", "Show the last crosstab's SDs and medians too.", _spread, _is_of_means),
        (93, "swap", "Swap the last crosstab's rows and columns.", _swap, last_crosstab),
        (94, "sort", "Sort the last crosstab's rows, from the highest down.", _sort, last_crosstab),
        (95, "narrow", "The last crosstab for some tokens. The data stay.", _narrow, last_crosstab),
    )
]
