"""The load/save model menu."""

from collections.abc import Sequence

from varbrul_tree.base import require
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.files import save_data, save_project
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.loading import PATH_HELP, other_table
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.storage import PROJECT_SUFFIX, Project


def ask_model(desk: Desk, question: str, help: str, names: Sequence[str], default: str) -> str:
    described = {desk.state.outline(name): name for name in names}
    return desk.ask.option(question, help, described, names.index(default) + 1)


def _switch(desk: Desk) -> None:
    require(names := list(desk.state.models), "There is no model yet; fit one first.")
    model = ask_model(
        desk, *Form(desk, "use_model").words("model"), names, desk.state.model or names[-1]
    )
    desk.run("use_model", model=model)
    desk.run("show_model")


def _load(desk: Desk) -> None:
    path = desk.ask.file_to_open("From which project?", PATH_HELP, (PROJECT_SUFFIX,))
    require(models := Project.read(path).models(), "That project holds no model.")
    described = numbered(f"{name}, {model.title()}" for name, model in models.items())
    picked = desk.ask.number_of(*Form(desk, "load_model").words("name"), described)
    desk.run("load_model", path=path, name=list(models)[(picked or 1) - 1])


def _predict(desk: Desk) -> None:
    desk.state.fitted()
    help = (
        "The predictions become new columns. The table needs the model's predictors, but not its "
        "response."
    )
    options = {"another table or file": None, "the current table": desk.state.table}
    current = desk.state.table and desk.ask.option("Predict which tokens?", help, options)
    table = current or other_table(desk, "Which tokens?")
    desk.run("add_predictions", {"data": ("table", table)})
    if desk.ask.yes("Save the table with its predictions?", "It also stays loaded."):
        save_data(desk, table)


MODELS = Menu(
    "LOAD/SAVE MODEL",
    [
        Entry(1, "switch model", "Show an earlier model, and make it the current one.", _switch),
        Entry(2, "save models", "Save them in a project, with their data and steps.", save_project),
        Entry(3, "load a model", "Take a model from a project file.", _load),
        Entry(4, "predict", "Apply the current model to a new file, or to these tokens.", _predict),
    ],
    "back",
    once=True,
    prompt="models",
)
