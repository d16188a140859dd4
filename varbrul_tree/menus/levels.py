"""The menu that asks which of a model's levels differ."""

from functools import partial
from itertools import product

from varbrul_tree.base import require
from varbrul_tree.data import GROUPED
from varbrul_tree.menus.comparisons import run_nested_test
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.fitting import ask_predictors, current_regression, fit
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.regression import Factor, compared


def _merge(desk: Desk) -> None:
    model = current_regression(desk)
    before = str(desk.state.model)
    factors = {basis.column: basis for basis in model.fit.design.bases if isinstance(basis, Factor)}
    name = desk.ask.one("Merge levels of which predictor?", MERGING, desk.only(factors))
    families = compared(
        model.fit,
        model.statistics,
        factors[name],
        across_variants=model.recipe.inference == GROUPED,
    )
    # With several variants, levels are alike only if they are so in each.
    sets = [set.intersection(*map(set, each)) for each in product(*(f.alike() for f in families))]
    labels = families[0].labels
    groups = {
        " + ".join(labels[i] for i in sorted(each)): [labels[i] for i in sorted(each)]
        for each in sets
        if 1 < len(each) < len(labels) and not any(each < other for other in sets)
    }
    require(groups, f"{name} has no set of levels that are alike and differ from the rest.")
    merged = desk.ask.one("Merge which?", MERGING, numbered(groups), next(iter(groups)))
    desk.apply("recode", column=name, levels=dict.fromkeys(groups[merged], merged))
    fit(desk, "one_level", terms=[term.predictors for term in model.fit.terms])
    screen.say("", f"Merged {merged}; undo takes back one step at a time.")
    run_nested_test(desk, before, str(desk.state.model))


MERGING = (
    "Levels that share a letter become one, the model is fitted again, and the two models are "
    "tested. Merge only levels that also belong together linguistically."
)

LEVELS = Menu(
    "WHICH LEVELS DIFFER?",
    [
        Entry(
            1,
            "marginal means",
            "What the model predicts for each level, or a slope for each group.",
            partial(ask_predictors, "marginal_means"),
        ),
        Entry(
            2,
            "contrasts in pairs",
            "Each pair of levels, with odds ratios and Tukey's p-values.",
            partial(ask_predictors, "contrasts"),
        ),
        Entry(3, "merge levels that are alike", "Merge them, refit, and test the merger.", _merge),
        *LAST_RESULT,
    ],
    "back",
    prompt="levels",
)
