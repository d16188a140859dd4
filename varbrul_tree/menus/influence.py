"""The entry that leaves out each speaker in turn."""

from varbrul_tree.base import require
from varbrul_tree.data import likely_word
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.menu import Entry
from varbrul_tree.menus.variables import ask_speaker
from varbrul_tree.regression import as_regression


def _leave_out_speakers(desk: Desk) -> None:
    fitted = desk.state.fitted()
    name = str(desk.state.model)
    model = as_regression(fitted.model)
    require(
        not desk.state.is_stale(name),
        f"The data have changed since {name} was fitted; fit it again first.",
    )
    form = Form(desk, "speaker_influence")
    if set(model.sample.variables.random) <= {likely_word(desk.data)}:
        form.answers["speaker"] = ask_speaker(desk, *form.words("speaker"), None, fitted.table)
    form.run()


INFLUENCE = Entry(
    23,
    "leave out each speaker",
    "Refit without each in turn: does a conclusion rest on one person?",
    _leave_out_speakers,
    name="influence",
)
