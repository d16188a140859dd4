"""The plotting menu."""

from typing import Any

from varbrul_tree.errors import require
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.last_result import LAST_RESULT, TABLE_HELP, ask_figure, save_figure
from varbrul_tree.menus.menu import Entry, Menu, runs, under
from varbrul_tree.menus.variables import ask_speaker, with_response
from varbrul_tree.model import Model
from varbrul_tree.plots.results import figure_names
from varbrul_tree.plots.scatter import model_columns
from varbrul_tree.regression.model import as_regression
from varbrul_tree.report import TABLE_FORMATS

COLOUR_HELP = "Each level gets its own colour and marker."


def _current_model(desk: Desk) -> Model | None:
    """The current model, if it was fitted to the current tokens."""
    state = desk.state
    if not state.model or state.fitted().table != state.table or state.is_stale(state.model):
        return None
    return model if isinstance(model := state.fitted().model, Model) else None


def _scatterplot(desk: Desk) -> None:
    ask, model, chosen = desk.ask, _current_model(desk), dict[str, Any]()
    choices = numbered([*desk.columns().values(), *(model_columns(model) if model else ())])
    help = (
        "The data's columns come first, then the current model's. A binary y is plotted as the "
        "proportion of the application value."
    )
    chosen["y"] = ask.one("Which variable goes on the y axis?", help, choices)
    chosen["x"] = ask.one("And on the x axis?", help, choices)
    if colour := ask.optional("Colour by which variable?", COLOUR_HELP, choices, "skip"):
        help = "All colours together, for comparison."
        chosen.update(colour=colour, pooled=ask.yes("Also show the pooled data in black?", help))
    help = "Each level gets a panel, side by side."
    chosen["across"] = ask.optional("Horizontal panels by which variable?", help, choices, "skip")
    help = "Each level gets a row of panels."
    chosen["down"] = ask.optional("Vertical panels by which variable?", help, choices, "skip")
    ways, help = {0: "none", 1: "raw"}, "Raw shows every token. Means show the average y at each x."
    chosen["points"] = ask.optional("Which points?", help, ways, "means") or "means"
    chosen["size"] = ask.number(
        "Size the points by token count, by which factor?",
        "From 0.1 to 10; 0 makes all points alike.",
        1,
        low=0,
        high=10,
    )
    chosen["lines"] = ask.optional("Which lines?", help, ways, "means") or "means"
    chosen["reference"] = ask.optional(
        "Which reference line?",
        "y = x suits observed against predicted; y = 0, residuals.",
        {1: "y = x", 2: "y = 0"},
    )
    uses_model = any(
        chosen.get(role) not in (None, *desk.data)
        for role in ("y", "x", "colour", "across", "down")
    )
    inputs = {
        "model": ("model", desk.state.model) if uses_model else None,
        "variables": ("variables", desk.state.table) if desk.dataset.variables else None,
    }
    desk.run("scatterplot", inputs, **{k: v for k, v in chosen.items() if v is not None})


def _colour(desk: Desk, *other_than: str | None) -> str | None:
    return desk.ask.optional("Colour by which factor?", COLOUR_HELP, desk.columns(other_than))


def _rates(desk: Desk) -> None:
    response = with_response(desk).response
    factor = desk.ask.one(
        "By which factor?", "Its levels stand along the x axis.", desk.columns([response])
    )
    desk.run("plot_rates", factor=factor, colour=_colour(desk, response, factor))


def _apparent_time(desk: Desk) -> None:
    response = with_response(desk).response
    time = desk.ask.one(
        "Which column holds the age or year of birth?",
        "It runs along the x axis.",
        desk.numeric_columns(),
    )
    speaker = ask_speaker(desk, "Which column names the speaker?", "Each gets one dot.", None)
    colour = _colour(desk, response, time, speaker)
    desk.run("plot_apparent_time", time=time, speaker=speaker, colour=colour)


def _of_model(desk: Desk) -> None:
    require(names := figure_names(desk.state.fitted().model), "The current model has no figure.")
    name = ask_figure(desk, "These are the current model's.", names)
    desk.run("plot", {"result": ("model", desk.state.model)}, name=name)


def _predicted(desk: Desk) -> None:
    names = [
        term[0] for term in as_regression(desk.state.fitted().model).fit.terms if len(term) == 1
    ]
    help = "The model's prediction is drawn across it, with the other predictors at their average."
    predictor = desk.ask.one("Which predictor?", help, desk.only(names))
    by, question = None, "With a line for each level of which other?"
    if others := desk.only(set(names) - {predictor}):
        by = desk.ask.optional(question, "This shows an interaction.", others)
    desk.run("plot_predicted", predictor=predictor, by=by)


def _save_numbers(desk: Desk) -> None:
    require(desk.session.last_figure(), "There is no figure yet; draw one first.")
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
            ),
            Entry(2, "rates by factor", "Proportions or means, with intervals.", _rates),
            Entry(
                3,
                "apparent time",
                "A dot for each speaker, by age or year of birth.",
                _apparent_time,
            ),
        ),
        *under(
            "The model",
            Entry(
                4,
                "weights, random effects or tree",
                "The current model's own figures, scores and importances too.",
                _of_model,
            ),
            Entry(
                5,
                "predicted effects",
                "What the regression predicts across one predictor, or two.",
                _predicted,
            ),
            Entry(
                6,
                "observed against predicted",
                "How well the predictions are borne out.",
                runs("plot_observed"),
            ),
            Entry(
                7,
                "residuals",
                "Observed minus predicted; a pattern means that something is missing.",
                runs("plot_residuals"),
            ),
        ),
        *under(
            "The last figure",
            Entry(8, "save the figure", "As PNG, SVG or PDF.", save_figure),
            Entry(10, "save its numbers", "What is plotted, as a table.", _save_numbers),
        ),
        *LAST_RESULT,
    ],
)
