"""The menu that looks at a model's speakers and words."""

from dataclasses import replace

from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.fitting import current_regression, fit
from varbrul_tree.menus.form import asks
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.variables import set_variables
from varbrul_tree.regression import SlopeTests, as_regression


def _test_slopes(desk: Desk) -> None:
    model = as_regression(desk.state.fitted(current_regression(desk)).model)
    found: SlopeTests = desk.run("slope_tests")
    named = {f"{name} by {group}": (group, name) for group, name in found.significant}
    if not named:
        return
    help = "The model is fitted again with them, and they join the chosen variables."
    variables = model.sample.variables
    picked = desk.ask.several("Add which to the model?", help, numbered(named), "none")
    for group, name in map(named.__getitem__, picked):
        slopes = {**variables.slopes, group: [*variables.slope_terms(group), name]}
        variables = replace(variables, slopes=slopes)
    if picked:
        set_variables(desk, variables)
        fit(desk, "one_level", model, terms=[term.predictors for term in model.fit.terms])


RANDOM_EFFECTS = Menu(
    "SPEAKERS AND WORDS",
    [
        Entry(
            1,
            "random intervals",
            "How much they vary, and each one's own effect, with intervals.",
            asks("random_intervals"),
        ),
        Entry(2, "test slopes", "Does an effect differ by speaker or word?", _test_slopes),
        *LAST_RESULT,
    ],
    "back",
)
