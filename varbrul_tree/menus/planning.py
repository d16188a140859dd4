"""The questions of planning a study, with a pilot or without."""

from dataclasses import replace
from typing import cast

from varbrul_tree.base import REQUIRED, Number, UserError
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form, when
from varbrul_tree.menus.menu import Entry
from varbrul_tree.menus.variables import BINARY, CONTINUOUS, with_predictors
from varbrul_tree.models import LEVEL
from varbrul_tree.planning import TOO_LARGE, Pilot, number_text, pilot_tokens
from varbrul_tree.render import WARNING


def _plan(desk: Desk) -> None:
    has_pilot = desk.state.table and desk.ask.option(
        "Plan from what?",
        "A pilot lends its words, its other predictors and how much its speakers differ. Without "
        "one, you say what you expect.",
        {"these data, as a pilot": True, "no data": False},
    )
    form = _from_pilot(desk) if has_pilot else _without_data(desk)
    form.answers["threshold"] = desk.settings.threshold or LEVEL.default
    form.with_settings("seed").ask("speakers", "tokens", "simulations").run()


def _from_pilot(desk: Desk) -> Form:
    tokens = pilot_tokens(desk.data, with_predictors(desk))
    form = Form(desk, "power")
    pilot = Pilot(tokens, form.pick("predictor", desk.only(tokens.variables.predictors)))
    screen.say(
        "",
        f"The effect is {pilot.meaning()}. The pilot's estimate is {number_text(pilot.estimate)}.",
    )
    screen.say(f"Warning: {TOO_LARGE}", style=WARNING)
    return form.ask("effect")


def _without_data(desk: Desk) -> Form:
    form = Form(desk, "power_without_data")
    is_binary = desk.ask.option(
        "What type of response?",
        "Binary counts one variant against the others. Continuous is a measurement.",
        {BINARY: True, CONTINUOUS: False},
    )
    if not is_binary:
        _insist(form, "effect")
        _insist(form, "residual_sd")
    elif not _ask_rates(form):
        _insist(form, "effect")
        form.ask("rate")
    return form.ask(
        "speaker_sd", "within", when(lambda answers: answers.get("within"), "effect_sd")
    )


def _ask_rates(form: Form) -> bool:
    """Whether they were given. A slip is caught here, and not after all the other questions."""
    while rates := form.ask("rates").answers.get("rates"):
        if len(rates) == 2 and max(rates) < 1:
            return True
        form.desk.ask.refuse(UserError("Give two rates, both below 100%."))
    return False


def _insist(form: Form, name: str) -> None:
    """Ask for a number that other plans can do without."""
    declared = cast(Number, replace(form[name], default=REQUIRED))
    form.answers[name] = form.desk.ask.number(declared)


POWER = Entry(
    24,
    "how many speakers do I need?",
    "The power of studies of several sizes, from a pilot or from no data.",
    _plan,
    name="power",
)
