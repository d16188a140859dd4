"""The questions of change over time."""

from dataclasses import replace

from varbrul_tree.change.analysis import MOST_SIMULATIONS
from varbrul_tree.data.columns import looks_continuous
from varbrul_tree.errors import require
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.variables import ask_response, ask_speaker, set_variables
from varbrul_tree.words import listed


def change_over_time(desk: Desk) -> None:
    variables, ask = desk.dataset.variables, desk.ask
    if not (variables and variables.application):
        variables = ask_response(desk)
        require(variables.application, "Change over time needs a binary response.")
    numbers = {k: name for k, name in desk.numeric_columns().items() if name != variables.response}
    time = ask.one(
        "Which column holds the time?",
        "The year of each text, or each speaker's year of birth.",
        numbers,
    )
    usual = [name for name in variables.predictors if name != time]
    contexts = ask.several(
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
    unit = ask_speaker(
        desk,
        "By what were the tokens sampled: which column names the author, text or speaker?",
        "Tokens of one author resemble each other, which can bend a curve that is really straight.",
        "none: each time is a unit",
    )
    help = "The noise between units, in log-odds, with which the straight line is simulated."
    sd = ask.numbers("Which SD of noise?", help, "the mixed model's", low=0, high=10, most=1)
    simulations = ask.whole(
        "How many simulations?", "More give steadier p-values.", 2000, low=19, high=MOST_SIMULATIONS
    )
    desk.run(
        "change_over_time",
        time=time,
        unit=unit,
        sd=sd[0] if sd else None,
        simulations=simulations,
        seed=desk.settings.seed,
    )
