"""Comparing nested models, models side by side, and groups of speakers."""

from varbrul_tree.base import require
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.models import ask_model
from varbrul_tree.menus.settings import fixed_threshold, simulation
from varbrul_tree.menus.variables import ask_speaker, with_predictors
from varbrul_tree.models import Model
from varbrul_tree.regression import RegressionModel


def compare_nested(desk: Desk) -> None:
    names = desk.state.names_of(RegressionModel)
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
    run_nested_test(desk, first, second)


def run_nested_test(desk: Desk, first: str, second: str) -> None:
    models = {"first": ("model", first), "second": ("model", second)}
    desk.run(
        "compare_nested",
        {**models, "data": ("model_table", first), "second_data": ("model_table", second)},
    )


def compare(desk: Desk) -> None:
    variables = with_predictors(desk)
    state = desk.state
    if desk.dataset.speaker is None or desk.dataset.speaker == variables.response:
        choose_speaker(desk)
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


def choose_speaker(desk: Desk) -> None:
    speaker = ask_speaker(desk, *Form(desk, "compare").words("hold_out"), "none: hold out tokens")
    desk.run("choose_speaker", table=desk.state.table, column=speaker or "")


def compare_groups(desk: Desk) -> None:
    with_predictors(desk)
    Form(desk, "compare_groups", **fixed_threshold(desk), **simulation(desk)).ask("by").run()


def grammar_distances(desk: Desk) -> None:
    with_predictors(desk)
    form = Form(desk, "grammar_distances", **fixed_threshold(desk))
    form.with_settings("seed").ask("by", "shuffles").run()
