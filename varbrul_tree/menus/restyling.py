"""Change one option of the last figure, and draw it again."""

from typing import Any, cast

from varbrul_tree.base import Axis, Number, UserError, in_words, label, require
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form
from varbrul_tree.results import Figure

AUTOMATIC = "automatic"
LONGEST_SHOWN = 45
ONLY_IN_PRINT = ("width", "height", "greyscale")


def last_figure(desk: Desk) -> Figure:
    if entry := desk.session.last_figure():
        return cast(Figure, entry.result())
    raise UserError("There is no figure yet; draw one first.")


def restyle(desk: Desk) -> None:
    figure = last_figure(desk)
    present = _present(figure)
    every = numbered(present)
    # An option keeps its number, whichever others are on offer.
    offered = {
        number: f"{name.replace('_', ' ')}: {_shortened(present[name])}"
        for number, name in every.items()
        if not name.endswith("limits") or name[0] in figure.scales()
    }
    help = "The figure is drawn again with all else as it was, and saving then saves the new one."
    name = every[desk.ask.number_of("Change what?", help, offered) or 1]
    form = Form(desk, "style_figure")
    form.answers[name] = _answer(form, name, figure)
    form.run()
    if name in ONLY_IN_PRINT:
        screen.say(f"The {name} shows when you save the figure.")


def _present(figure: Figure) -> dict[str, str]:
    look = figure.look
    return {
        "title": figure.title,
        "x_label": figure.x.label,
        "y_label": figure.y.label,
        "x_limits": _limits(figure.x),
        "y_limits": _limits(figure.y),
        "width": f"{label(look.width)} inches" if look.width else AUTOMATIC,
        "height": f"{label(look.height)} inches" if look.height else AUTOMATIC,
        "greyscale": in_words(bool(look.greyscale)),
        "notes": " ".join(figure.notes),
    }


def _limits(axis: Axis) -> str:
    return " to ".join(map(label, axis.limits)) if axis.limits else AUTOMATIC


def _shortened(text: str) -> str:
    return f"{text[:LONGEST_SHOWN]}..." if len(text) > LONGEST_SHOWN else text or "none"


def _answer(form: Form, name: str, figure: Figure) -> Any:
    """Unlike a form's, an empty answer means something: it takes the option away."""
    ask = form.desk.ask
    declared = form[name]
    if name == "greyscale":
        return ask.yes(*form.words(name), not figure.look.greyscale)
    if not isinstance(declared, Number):
        return ask.text(*form.words(name), enter="none")
    if declared.most == 1:
        return next(iter(ask.numbers(declared, AUTOMATIC)), 0)
    limits = ask.numbers(declared, AUTOMATIC)
    require(len(limits) != 1, "Give both limits on one line, such as 0 0.5.")
    return limits
