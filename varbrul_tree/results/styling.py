"""A figure with the user's own words, limits, size and colours."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from varbrul_tree.base import Axis, Number, Switch, Text, public, require
from varbrul_tree.results.figure import FIGURE, Figure, require_figure

LEAST_INCHES = 2
MOST_INCHES = 50


def _limits(axis: str) -> Number:
    return Number(
        f"The lowest and the highest value of the {axis} axis. With none, it fits the values.",
        f"The {axis} axis runs from which number to which?",
        most=2,
        above=-1e100,
        below=1e100,
    )


@public(
    figure=FIGURE,
    title=Text("It stands above the figure. An empty text removes it.", "Which title?"),
    x_label=Text("It stands under the x axis, or a tree's leaves.", "Which label for the x axis?"),
    y_label=Text("It stands beside the y axis.", "Which label for the y axis?"),
    x_limits=_limits("x"),
    y_limits=_limits("y"),
    width=Number(
        "In inches, of which one is 2.54 cm. Text keeps its size. 0 suits a page's 6.5 inches.",
        "How many inches wide?",
        low=0,
        high=MOST_INCHES,
    ),
    height=Number(
        "In inches. What does not fit goes on further pages. 0 takes what is needed, up to 8.",
        "How many inches high?",
        low=0,
        high=MOST_INCHES,
    ),
    greyscale=Switch("Greys, markers, dashes and hatches in place of colours.", "In greyscale?"),
    notes=Text("They replace the notes under the figure.", "Which notes?"),
)
def style_figure(
    figure: Figure,
    *,
    title: str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    x_limits: Sequence[float] | None = None,
    y_limits: Sequence[float] | None = None,
    width: float | None = None,
    height: float | None = None,
    greyscale: bool | None = None,
    notes: str | None = None,
) -> Figure:
    """A copy of any figure, with the options that are given changed.

    Example:
        >>> rates = vt.plot_rates(vt.example("department_store"), vt.Variables("r", ["1"]), "store")
        >>> vt.style_figure(rates, title="(r) by store", y_limits=(0, 0.6), greyscale=True)
    """
    require_figure(figure)
    for inches in filter(None, (width, height)):
        require(inches >= LEAST_INCHES, f"A figure needs at least {LEAST_INCHES} inches each way.")
    for name, limits in (("x", x_limits), ("y", y_limits)):
        require(not limits or name in figure.scales(), f"The {name} axis has no numbers to limit.")
    look: dict[str, Any] = {"width": width, "height": height, "greyscale": greyscale}
    said = figure.notes if notes is None else [*filter(None, [notes])]
    styled = figure.changed(
        title=figure.title if title is None else title,
        x=_axis(figure.x, x_label, x_limits),
        y=_axis(figure.y, y_label, y_limits),
        look=replace(figure.look, **{k: v for k, v in look.items() if v is not None}),
        notes=said,
    )
    if x_limits is not None or y_limits is not None:
        styled = _with_note_of_limits(styled)
    if styled.look.width or styled.look.height:
        styled.parts()  # so that too small a size is refused now, and not on saving
    return styled


def _axis(axis: Axis, label: str | None, limits: Sequence[float] | None) -> Axis:
    if label is not None:
        axis = replace(axis, label=label)
    if limits:
        low = min(limits)
        high = max(limits)
        differ = high - low > 1e-8 * max(abs(high), 1e-90)
        require(len(limits) == 2 and differ, "Limits are two different numbers.")
        return replace(axis, limits=(low, high))
    return axis if limits is None else replace(axis, limits=None)


def _with_note_of_limits(figure: Figure) -> Figure:
    opening = "Beyond the limits of the axes:"
    notes = [note for note in figure.notes if not note.startswith(opening)]
    hidden, plotted = figure.beyond_limits()
    if hidden:
        notes.append(f"{opening} {hidden:,} of the {plotted:,} plotted values.")
    return figure.changed(notes=notes)
