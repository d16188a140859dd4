"""Running a tree, a forest, a PrInDT method or MuPDAR from the answers to its questions."""

from collections.abc import Sequence
from typing import cast

from varbrul_tree.base import Choice, counted, require
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import as_named
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form, Question
from varbrul_tree.menus.menu import Entry
from varbrul_tree.menus.trees import questions as q
from varbrul_tree.menus.variables import with_predictors
from varbrul_tree.session import Dataset
from varbrul_tree.storage import Reference
from varbrul_tree.tree_search import METHODS, NUMERIC, TABLES, TWO, response_kind, tree_count
from varbrul_tree.trees import TreeModel


def kind_of_response(dataset: Dataset) -> str | None:
    """None until the variables are chosen."""
    return response_kind(dataset.data, dataset.variables) if dataset.variables else None


def _ask(form: Form, main: Sequence[Question], further: Sequence[Question] = ()) -> Form:
    form.with_settings("split_groups").ask(*main)
    help = "The sizes of nodes and leaves, the depth, and whatever else the method has."
    if form.desk.ask.yes("Set further options?", help):
        form.ask(*further, *q.SIZES)
    return form


def method_entry(
    key: int, label: str, name: str, main: Sequence[Question] = (), further: Sequence[Question] = ()
) -> Entry:
    needs = METHODS[name].needs
    if needs == TWO:
        further = [*further, "threshold"]

    def obstacle(desk: Desk) -> str | None:
        if needs == TABLES:
            is_met = (
                sum(dataset.variables is not None for dataset in desk.state.tables.values()) > 1
            )
        else:
            is_met = not desk.state.table or kind_of_response(desk.dataset) in (None, needs)
        return None if is_met else f"needs {needs}"

    def run(desk: Desk) -> None:
        with_predictors(desk)
        require(not obstacle(desk), f"{name} {obstacle(desk)}.")
        form = Form(desk, "optimise", method=name).with_settings("seed")
        form.inputs = {
            "data": ("table", desk.state.table),
            "variables": ("variables", desk.state.table),
        }
        _ask(form, [*main, "alpha", q.forbidden], further)
        given = (
            desk.state.supply(cast(Reference, form.inputs[each])) for each in ("data", "variables")
        )
        screen.say("", f"Growing {counted(tree_count(*given, **form.answers), 'tree')}.")
        form.run()

    return Entry(key, f"{label} ({name})", METHODS[name].about, run, obstacle=obstacle)


def grow_ctree(desk: Desk) -> None:
    with_predictors(desk)
    _ask(Form(desk, "ctree"), ["alpha"]).run()


def grow_forest(desk: Desk) -> None:
    def measure(form: Form) -> None:
        if kind_of_response(desk.dataset) == TWO:
            options = {"AUC": "auc", "accuracy": "accuracy"}
            form.answers["measure"] = desk.ask.option(*form.words("measure"), options)

    with_predictors(desk)
    form = _ask(Form(desk, "forest"), ["trees", "per_node", measure, "conditional"])
    screen.say("", f"Growing {counted(form.answers.get('trees', form['trees'].default), 'tree')}.")
    form.with_settings("seed").run()


def no_tree(desk: Desk) -> str | None:
    return None if desk.state.model_if(TreeModel) else "needs a tree"


def run_mupdar(desk: Desk) -> None:
    variables = with_predictors(desk)
    form = Form(desk, "mupdar").with_settings("seed").ask("group")
    questions = form["reference"].question, form["target"].question
    levels = desk.levels_to_divide(form.answers["group"])
    form.answers["reference"], target = desk.ask.two_sets(*questions, form["group"].help, levels)
    kinds = cast(Choice, form["model"]).options
    suited = as_named(kind for kind in kinds if kind != "mixed" or variables.random)
    form.answers["model"] = desk.ask.option(*form.words("model"), suited)
    form.run()
    if desk.ask.yes(
        "Go on to the target?", "Deviations from a weak model mean little.", default=True
    ):
        if kind_of_response(desk.dataset) != NUMERIC:
            form.ask("deviation")
        form.answers["target"] = target
        form.run()
