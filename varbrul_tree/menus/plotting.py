"""The plotting menu."""

from functools import partial
from typing import cast

from varbrul_tree.base import Choice, UserError, in_words, require
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.fitting import ask_predictors, pick_predictors
from varbrul_tree.menus.form import Form, asks
from varbrul_tree.menus.last_result import LAST_RESULT, TABLE_HELP, ask_figure, save_figure
from varbrul_tree.menus.menu import Entry, Menu, under
from varbrul_tree.menus.restyling import last_figure, restyle
from varbrul_tree.menus.variables import speaker_column, with_response
from varbrul_tree.models import Model, model_columns
from varbrul_tree.regression import RegressionModel, as_regression
from varbrul_tree.render import TABLE_FORMATS
from varbrul_tree.results import figure_names
from varbrul_tree.trees import ForestModel

VARIABLE_ROLES = "y", "x", "colour", "across", "down"
ROLES = "y", "x", "colour", "pooled", "across", "down", "points", "size", "lines", "reference"


def _current_model(desk: Desk) -> Model | None:
    """The current model, if it was fitted to the current tokens."""
    state = desk.state
    if not state.model or state.fitted().table != state.table or state.is_stale(state.model):
        return None
    return model if isinstance(model := state.fitted().model, Model) else None


def _ask_role(form: Form, role: str) -> None:
    desk = form.desk
    model = _current_model(desk)
    if role in ("points", "lines"):
        form.pick(role, {0: "none", 1: "raw"})  # as in Rbrul
    elif role == "reference":
        form.pick(role, numbered(cast(Choice, form[role]).options))
    elif role in VARIABLE_ROLES:
        form.pick(
            role, numbered([*desk.columns().values(), *(model_columns(model) if model else ())])
        )
    elif role != "pooled" or "colour" in form.answers:
        form.ask(role)


def _draw_scatterplot(form: Form) -> None:
    desk = form.desk
    if any(name and name not in desk.data for name in map(form.answers.get, VARIABLE_ROLES)):
        form.inputs["model"] = "model", desk.state.model
    if desk.dataset.variables:
        form.inputs["variables"] = "variables", desk.state.table
    form.run()


def _scatterplot(desk: Desk) -> None:
    form = Form(desk, "scatterplot")
    for role in ROLES:
        _ask_role(form, role)
    _draw_scatterplot(form)


def _change_scatterplot(desk: Desk) -> None:
    if not (step := desk.earlier("scatterplot")):
        raise UserError("There is no scatterplot yet; draw one with 1 in the plotting menu.")
    form = Form(desk, "scatterplot", **{k: v for k, v in step.arguments.items() if v is not None})
    roles = {f"{role}: {in_words(step.arguments[role])}": role for role in ROLES}
    help = "The plot is drawn again, with all else as it was."
    _ask_role(form, roles[desk.ask.one("Change what?", help, numbered(roles))])
    _draw_scatterplot(form)


def _rates(desk: Desk) -> None:
    with_response(desk)
    Form(desk, "plot_rates").ask("factor", "colour").run()


def _apparent_time(desk: Desk) -> None:
    with_response(desk)
    Form(desk, "plot_apparent_time").ask("time", speaker_column("speaker"), "colour").run()


def _of_model(desk: Desk) -> None:
    require(names := figure_names(desk.state.fitted().model), "The current model has no figure.")
    name = ask_figure(desk, names)
    desk.run("plot", {"result": ("model", desk.state.model)}, name=name)


def _is_linear(desk: Desk) -> bool:
    model = desk.state.model_if(RegressionModel)
    return bool(model and not model.sample.classes)


def _is_mixed(desk: Desk) -> bool:
    model = desk.state.model_if(RegressionModel)
    return bool(model and model.sample.variables.random)


def _qq_random(desk: Desk) -> None:
    groups = [effect.group for effect in as_regression(desk.state.fitted().model).fit.random]
    form = Form(desk, "plot_qq_random")
    if groups[1:]:
        form.pick("group", desk.only(groups))
    form.run()


def _partial_dependence(desk: Desk) -> None:
    if not (forest := desk.state.model_if(ForestModel)):
        raise UserError("Partial dependence needs a forest; type forest to grow one.")
    names = {each.name for each in forest.predictors}
    pick_predictors(Form(desk, "plot_partial_dependence").with_settings("seed"), names).run()


def _save_numbers(desk: Desk) -> None:
    last_figure(desk)
    path, overwrite = desk.ask.file_to_write(
        "Save the plotted numbers as?", TABLE_HELP, "figure.xlsx", TABLE_FORMATS
    )
    desk.run("save_tables", {"result": ("figure", None)}, path=path, overwrite=overwrite)


PLOTTING = Menu(
    "PLOTTING",
    [
        *under(
            "The data",
            Entry(
                1,
                "custom scatterplot",
                "Any variables of the data or the model, in colours and panels.",
                _scatterplot,
                name="scatterplot",
            ),
            Entry(
                11,
                "change the scatterplot",
                "Draw the last one again, with one setting changed.",
                _change_scatterplot,
                shown=lambda desk: desk.earlier("scatterplot"),
            ),
            Entry(2, "rates by factor", "Proportions or means, with intervals.", _rates),
            Entry(
                3,
                "apparent time",
                "A dot for each speaker, by age or year of birth.",
                _apparent_time,
            ),
            Entry(
                12,
                "histogram",
                "How many tokens have each range of a measurement.",
                asks("plot_histogram", "column", "by", "bar_width"),
            ),
            Entry(
                13,
                "box plots",
                "A measurement's median and spread at each level of a factor.",
                asks("plot_boxes", "column", "by", "colour"),
            ),
            Entry(
                14,
                "stacked bars",
                "The shares of several variants at each level of a factor.",
                asks("plot_variants", "column", "by"),
            ),
            Entry(
                15,
                "mosaic",
                "Stacked bars that are as thick as their tokens are many.",
                asks("plot_mosaic", "column", "by"),
            ),
            Entry(
                16,
                "Q-Q plot",
                "Whether a measurement is normally distributed.",
                asks("plot_qq", "column", "by"),
            ),
        ),
        *under(
            "The model",
            Entry(
                4,
                "weights, random effects or tree",
                "The current model's own figures, scores and importances too.",
                _of_model,
                name="plot the model",
            ),
            Entry(
                5,
                "predicted effects",
                "What the regression predicts across one predictor, or two.",
                partial(ask_predictors, "plot_predicted"),
            ),
            Entry(
                6,
                "observed against predicted",
                "How well the predictions are borne out.",
                asks("plot_observed"),
            ),
            Entry(
                7,
                "residuals",
                "Observed minus predicted; a pattern means that something is missing.",
                asks("plot_residuals"),
            ),
            Entry(
                17,
                "Q-Q plot of residuals",
                "Whether a linear model's residuals are normally distributed.",
                asks("plot_qq_residuals"),
                shown=_is_linear,
            ),
            Entry(
                18,
                "Q-Q plot of random effects",
                "Whether the speakers' or words' own effects are normally distributed.",
                _qq_random,
                shown=_is_mixed,
            ),
            Entry(
                19,
                "partial dependence",
                "What a forest predicts across one predictor, or two.",
                _partial_dependence,
                shown=lambda desk: desk.state.model_if(ForestModel),
            ),
        ),
        *under(
            "The last figure",
            Entry(8, "save the figure", "As PNG, SVG or PDF.", save_figure),
            Entry(10, "save its numbers", "What is plotted, as a table.", _save_numbers),
            Entry(
                20,
                "change its title, axes, size or colours",
                "The last figure's title, axis labels, limits, size, greyscale or notes.",
                restyle,
                name="restyle",
            ),
        ),
        *LAST_RESULT,
    ],
)
