"""The modeling menu: regression, and the comparisons."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from varbrul_tree.change.analysis import MOST_SIMULATIONS
from varbrul_tree.data.columns import looks_continuous
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require
from varbrul_tree.menus.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.lab_book import journal_table
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.models import MODELS, ask_model
from varbrul_tree.menus.plotting import PLOTTING
from varbrul_tree.menus.settings import SETTINGS
from varbrul_tree.menus.trees import TREES
from varbrul_tree.menus.variables import (
    INTERACTIONS_AND_SLOPES,
    ask_response,
    ask_speaker,
    choose_variables,
    chosen_variables,
    set_variables,
    with_predictors,
)
from varbrul_tree.model import Model
from varbrul_tree.regression.interactions import InteractionTests
from varbrul_tree.regression.model import RegressionModel, as_regression
from varbrul_tree.words import listed


def _simulation(desk: Desk) -> dict[str, Any]:
    settings, mixed = desk.settings, bool(chosen_variables(desk).random)
    return (
        {"replicates": settings.replicates, "seed": settings.seed}
        if settings.replicates and mixed
        else {}
    )


def _fit(desk: Desk, action: str, **arguments: Any) -> None:
    variables = with_predictors(desk)
    checked = (
        e.state.tables.get(str(desk.state.table))
        for e in desk.session.entries
        if e.step.action == "check_model"
    )
    if desk.dataset not in checked:
        desk.run("check_model")
    reml = desk.settings.reml and variables.random and variables.is_continuous(variables.response)
    desk.run(action, **arguments, **_simulation(desk), **({"reml": True} if reml else {}))


def _stepping(direction: str) -> Callable[[Desk], None]:
    return lambda desk: _fit(
        desk, "stepwise", direction=direction, threshold=desk.settings.threshold
    )


def _check(desk: Desk) -> None:
    with_predictors(desk)
    desk.run("check_model")
    desk.run("details")


def _test_interactions(desk: Desk) -> None:
    fitted, name = desk.state.fitted(), str(desk.state.model)
    model = as_regression(fitted.model)
    require(
        not desk.state.is_stale(name),
        f"The data have changed since {name} was fitted; fit it again first.",
    )
    found: InteractionTests = desk.run(
        "interaction_tests", threshold=desk.settings.threshold, **_simulation(desk)
    )
    if (
        not found.significant
        or fitted.source is None
        or fitted.source.variables is None
        or fitted.table != desk.state.table
    ):
        return
    named = {":".join(term): term for term in found.significant}
    help = "The model is fitted again with them, and they join the chosen variables."
    if chosen := [
        named[n] for n in desk.ask.several("Add which to the model?", help, numbered(named), "none")
    ]:
        variables = fitted.source.variables
        set_variables(desk, replace(variables, interactions=[*variables.interactions, *chosen]))
        _fit(desk, "one_level", terms=[*model.fit.terms, *chosen])


def _compare_nested(desk: Desk) -> None:
    names = [
        name
        for name, fitted in desk.state.models.items()
        if isinstance(fitted.model, RegressionModel)
    ]
    require(
        len(names) > 1, "This needs two regression models; fit one before a change, and one after."
    )
    help = (
        "One model must be a simpler form of the other: with fewer predictors, or with levels "
        "merged."
    )
    first = ask_model(desk, "First model?", help, names, names[-2])
    others = [name for name in names if name != first]
    second = ask_model(desk, "Second model?", help, names, others[-1])
    models = {"first": ("model", first), "second": ("model", second)}
    desk.run(
        "compare_nested",
        {**models, "data": ("model_table", first), "second_data": ("model_table", second)},
    )


def _compare(desk: Desk) -> None:
    variables, state = with_predictors(desk), desk.state
    if desk.dataset.speaker is None or desk.dataset.speaker == variables.response:
        _choose_speaker(desk)
    also = [
        name
        for name, fitted in state.models.items()
        if isinstance(fitted.model, Model) and fitted.table == state.table
        if fitted.source and fitted.source.variables == variables
    ]
    desk.run(
        "compare",
        {"also": ("model", also) if also else None},
        hold_out=desk.dataset.speaker or None,
        split_groups=desk.settings.split_groups,
        seed=desk.settings.seed,
    )


def _choose_speaker(desk: Desk) -> None:
    speaker = ask_speaker(
        desk,
        "Which column names the speaker?",
        "Models are scored on speakers whom they have not seen, as a claim about a community "
        "requires. Without a speaker column, single tokens are held out, which flatters the "
        "models.",
        "none: hold out tokens",
    )
    desk.run("choose_speaker", table=desk.state.table, column=speaker or "")


def _compare_groups(desk: Desk) -> None:
    variables = with_predictors(desk)
    help = "The model is fitted to each level of this column, such as each community or age group."
    by = desk.ask.one("Which column holds the groups?", help, desk.columns([variables.response]))
    desk.run(
        "compare_groups", by=by, threshold=desk.settings.threshold or 0.05, **_simulation(desk)
    )


def _change(desk: Desk) -> None:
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
        set_variables(
            desk,
            Variables(
                variables.response,
                variables.application,
                contexts,
                continuous,
                [n for n in variables.random if n not in contexts],
            ),
        )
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


MODELING = Menu(
    "MODELING",
    [
        Entry(
            1,
            "choose variables",
            "The response, predictors and grouping factors.",
            choose_variables,
            "Regression",
        ),
        Entry(
            2,
            "one-level",
            "Fit all predictors, and test dropping each.",
            lambda desk: _fit(desk, "one_level"),
            "Regression",
        ),
        Entry(
            3,
            "step-up",
            "Add predictors while they are significant.",
            _stepping("up"),
            "Regression",
        ),
        Entry(
            4, "step-down", "Drop predictors while they are not.", _stepping("down"), "Regression"
        ),
        Entry(
            5,
            "step-up/step-down",
            "Do both, and see whether they agree.",
            _stepping("both"),
            "Regression",
        ),
        Entry(
            11,
            "test interactions",
            "Test each pair of the current model's predictors.",
            _test_interactions,
            "Regression",
        ),
        Entry(
            16,
            "interactions and random slopes",
            "Add them to the chosen variables.",
            INTERACTIONS_AND_SLOPES,
            "Regression",
        ),
        Entry(
            17,
            "check before fitting",
            "Knockouts, empty cells, overlap, a missing speaker effect.",
            _check,
            "Regression",
        ),
        Entry(
            12,
            "trees and PrInDT",
            "Conditional inference trees, optimised trees and forests.",
            TREES,
            "Trees",
        ),
        Entry(
            10,
            "compare two nested models",
            "Test a simpler model against a fuller one.",
            _compare_nested,
            "Comparison",
        ),
        Entry(
            13,
            "compare models side by side",
            "Regression against trees, on held-out speakers.",
            _compare,
            "Comparison",
        ),
        Entry(
            14,
            "change over time",
            "Is the S-curve really bent? Do contexts share one rate?",
            _change,
            "Comparison",
        ),
        Entry(
            15,
            "compare groups of speakers",
            "One model per community, and tests of the differences.",
            _compare_groups,
            "Comparison",
        ),
        Entry(
            18,
            "change who is held out",
            "Name another speaker column for the side-by-side comparison.",
            _choose_speaker,
            "Comparison",
            shown=lambda desk: desk.state.table and desk.dataset.speaker is not None,
        ),
        Entry(
            6,
            "load/save model",
            "Switch models, keep them in a project, or predict a file.",
            MODELS,
            "Other",
        ),
        Entry(7, "plotting", "Scatterplots and ready-made figures.", PLOTTING, "Other"),
        Entry(
            19,
            "journal table",
            "Weights, percentages and ranges, as papers print them.",
            journal_table,
            "Other",
        ),
        Entry(8, "settings", "Weights, thresholds, contrasts and more.", SETTINGS, "Other"),
        *LAST_RESULT,
    ],
)
