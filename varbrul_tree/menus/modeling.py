"""The modeling menu, and its regression runs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from varbrul_tree.errors import require
from varbrul_tree.menus.change import change_over_time
from varbrul_tree.menus.comparisons import choose_speaker, compare, compare_groups, compare_nested
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.lab_book import journal_table
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.models import MODELS
from varbrul_tree.menus.plotting import PLOTTING
from varbrul_tree.menus.settings import SETTINGS, simulation
from varbrul_tree.menus.trees.menu import TREES
from varbrul_tree.menus.variables import (
    INTERACTIONS_AND_SLOPES,
    choose_variables,
    set_variables,
    with_predictors,
)
from varbrul_tree.regression.interactions import InteractionTests
from varbrul_tree.regression.model import as_regression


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
    desk.run(action, **arguments, **simulation(desk), **({"reml": True} if reml else {}))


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
        "interaction_tests", threshold=desk.settings.threshold, **simulation(desk)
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
            compare_nested,
            "Comparison",
        ),
        Entry(
            13,
            "compare models side by side",
            "Regression against trees, on held-out speakers.",
            compare,
            "Comparison",
        ),
        Entry(
            14,
            "change over time",
            "Is the S-curve really bent? Do contexts share one rate?",
            change_over_time,
            "Comparison",
        ),
        Entry(
            15,
            "compare groups of speakers",
            "One model per community, and tests of the differences.",
            compare_groups,
            "Comparison",
        ),
        Entry(
            18,
            "change who is held out",
            "Name another speaker column for the side-by-side comparison.",
            choose_speaker,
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
