"""A figure is a result too: it shows itself as text, hands out its numbers, and becomes a file."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from varbrul_tree.base import Axis, Chart, Series, Table, Text, listed, public, require
from varbrul_tree.render import PICTURE_DPI, Line, Picture, Window, html_fragment, picture_bytes
from varbrul_tree.results.result import STANDARD, Display, Result
from varbrul_tree.results.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


class Figure(Result):
    """Its `tables` are the numbers that it plots, and its `text` is the view in the terminal."""

    title: str

    @abstractmethod
    def draw(self, canvas: "Canvas") -> None: ...

    def image(self, suffix: str = ".png", dpi: int = 300) -> bytes:
        return picture_bytes(self.draw, suffix, dpi)

    def _repr_html_(self) -> str:
        return html_fragment([Picture(self.image(dpi=PICTURE_DPI), self.title)])


class Plot(Chart, Figure):
    """A chart as a result. The libraries that draw it are slow to load, so they wait."""

    def draw(self, canvas: "Canvas") -> None:
        from varbrul_tree.render import draw_chart

        draw_chart(self, canvas)

    def lines(self, display: Display, window: Window) -> list[Line]:
        from varbrul_tree.render import chart_lines

        return chart_lines(self, window)

    def summary(self, display: Display = STANDARD) -> Summary:
        return Summary([], drawing=partial(self.lines, display))

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [self.numbers()]


def bar_chart(title: str, importance: Mapping[str, float]) -> Plot:
    """A bar for each predictor."""
    series = Series("bars", np.array([*importance.values()]), np.arange(len(importance)) * 1.0)
    return Plot(title, Axis("importance"), Axis("predictor", list(importance)), [series])


@public()
def figure_names(result: Result) -> list[str]:
    """The names of the figures that `plot` can draw of a result.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> tree = vt.ctree(vt.example("department_store"), variables)
        >>> vt.figure_names(tree)
    """
    return list(result.figures())


@public(
    name=Text(
        "One of the result's figures. It is shown in outline, and can be saved in print quality.",
        "Which figure?",
    )
)
def plot(result: Result, name: str | None = None, display: Display = STANDARD) -> Figure:
    """One of a result's figures; by default, the first that `figure_names` lists.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> tree = vt.ctree(vt.example("department_store"), variables)
        >>> vt.plot(tree)
    """
    figures = result.figures(display)
    require(figures, "This result has no figure.")
    require(name in (None, *figures), f"This result's figures are {listed(figures, 20)}.")
    return cast(Figure, figures[name or next(iter(figures))]())
