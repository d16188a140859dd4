"""The modeling menu, and its regression runs."""

from dataclasses import replace
from functools import partial

from varbrul_tree.menus.change import change_over_time
from varbrul_tree.menus.comparisons import (
    choose_speaker,
    compare,
    compare_groups,
    compare_nested,
    grammar_distances,
)
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.fitting import ask_additions, change_one_thing, fit, fresh_regression
from varbrul_tree.menus.interactions import INTERACTIONS_AND_SLOPES
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.levels import LEVELS
from varbrul_tree.menus.menu import Entry, Menu, under
from varbrul_tree.menus.models import MODELS
from varbrul_tree.menus.planning import POWER
from varbrul_tree.menus.plotting import PLOTTING
from varbrul_tree.menus.random_effects import RANDOM_EFFECTS
from varbrul_tree.menus.report import JOURNAL_TABLE
from varbrul_tree.menus.settings import SETTINGS, simulation
from varbrul_tree.menus.trees.menu import TREES
from varbrul_tree.menus.variables import CHOOSE_VARIABLES, set_variables, with_predictors
from varbrul_tree.regression import InteractionTests


def _step(direction: str, desk: Desk) -> None:
    fit(desk, "stepwise", direction=direction, threshold=desk.settings.threshold)


def _check(desk: Desk) -> None:
    with_predictors(desk)
    desk.run("check_model")
    desk.run("details")


def _test_interactions(desk: Desk) -> None:
    model = fresh_regression(desk)
    fitted = desk.state.fitted()
    found: InteractionTests = desk.run(
        "interaction_tests", threshold=desk.settings.threshold, **simulation(desk)
    )
    variables = fitted.source and fitted.source.variables
    if not (found.significant and variables and fitted.table == desk.state.table):
        return
    if chosen := ask_additions(desk, {":".join(term): term for term in found.significant}):
        set_variables(desk, replace(variables, interactions=[*variables.interactions, *chosen]))
        fit(desk, "one_level", terms=[*(term.predictors for term in model.fit.terms), *chosen])


MODELING = Menu(
    "MODELING",
    [
        *under(
            "Regression",
            CHOOSE_VARIABLES.at(1),
            Entry(
                2,
                "one-level",
                "Fit all predictors, and test dropping each.",
                lambda desk: fit(desk, "one_level"),
            ),
            Entry(
                20,
                "change one thing",
                "Refit with one term more or fewer. At any menu, -sex or +style does it.",
                change_one_thing,
            ),
            Entry(3, "step-up", "Add predictors while they are significant.", partial(_step, "up")),
            Entry(4, "step-down", "Drop predictors while they are not.", partial(_step, "down")),
            Entry(
                5,
                "step-up/step-down",
                "Do both, and see whether they agree.",
                partial(_step, "both"),
                name="stepwise",
            ),
            Entry(
                21,
                "which levels differ?",
                "Marginal means, contrasts and odds ratios; merging levels.",
                LEVELS,
                name="levels",
            ),
            Entry(
                22,
                "speakers and words",
                "Intervals for random effects, tests of slopes, and each speaker's influence.",
                RANDOM_EFFECTS,
            ),
            Entry(
                11,
                "test interactions",
                "Test each pair of the current model's predictors.",
                _test_interactions,
            ),
            Entry(
                16,
                "interactions, curves and slopes",
                "Add them to the chosen variables.",
                INTERACTIONS_AND_SLOPES,
                name="interactions",
            ),
            Entry(
                17,
                "check before fitting",
                "Knockouts, empty cells, overlap, a missing speaker effect.",
                _check,
                name="check",
            ),
        ),
        *under(
            "Trees",
            Entry(
                12,
                "trees and PrInDT",
                "Conditional inference trees, optimised trees and forests.",
                TREES,
                name="trees",
            ),
        ),
        *under(
            "Comparison",
            Entry(
                10,
                "compare two nested models",
                "Test a simpler model against a fuller one.",
                compare_nested,
            ),
            Entry(
                13,
                "compare models side by side",
                "Regression against trees, on held-out speakers.",
                compare,
                name="compare",
            ),
            Entry(
                14,
                "change over time",
                "Is the S-curve really bent? Do contexts share one rate?",
                change_over_time,
            ),
            Entry(
                15,
                "compare groups of speakers",
                "One model per community, and tests of the differences.",
                compare_groups,
            ),
            Entry(
                25,
                "distances between grammars",
                "How far apart are the groups' constraints, and is that more than chance (VADIS)?",
                grammar_distances,
                name="distances",
            ),
            Entry(
                18,
                "change who is held out",
                "Name another speaker column for the side-by-side comparison.",
                choose_speaker,
                shown=lambda desk: desk.state.table and desk.dataset.speaker is not None,
            ),
        ),
        *under(
            "Other",
            Entry(
                6,
                "load/save model",
                "Switch models, keep them in a project, or predict a file.",
                MODELS,
                name="models",
            ),
            Entry(7, "plotting", "Scatterplots and ready-made figures.", PLOTTING),
            JOURNAL_TABLE.at(19),
            POWER,
            SETTINGS.at(8),
        ),
        *LAST_RESULT,
    ],
)
