"""The menu that looks at a model's speakers and words."""

from dataclasses import replace

from varbrul_tree.data import likely_word
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.fitting import ask_additions, current_regression, fit
from varbrul_tree.menus.form import Form, asks
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.variables import ask_speaker, set_variables
from varbrul_tree.regression import SlopeTests


def _test_slopes(desk: Desk) -> None:
    model = current_regression(desk)
    found: SlopeTests = desk.run("slope_tests")
    named = {f"{name} by {group}": (group, name) for group, name in found.significant}
    if not named:
        return
    variables = model.sample.variables
    picked = ask_additions(desk, named)
    for group, name in picked:
        slopes = {**variables.slopes, group: [*variables.slope_terms(group), name]}
        variables = replace(variables, slopes=slopes)
    if picked:
        set_variables(desk, variables)
        fit(desk, "one_level", model, terms=[term.predictors for term in model.fit.terms])


def _leave_out_speakers(desk: Desk) -> None:
    model = current_regression(desk)
    form = Form(desk, "speaker_influence")
    if set(model.sample.variables.random) <= {likely_word(desk.data)}:
        form.answers["speaker"] = ask_speaker(desk, *form.words("speaker"), None)
    form.run()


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
        Entry(
            3,
            "leave out each speaker",
            "Refit without each in turn: does a conclusion rest on one person?",
            _leave_out_speakers,
            name="influence",
        ),
        *LAST_RESULT,
    ],
    "back",
)
