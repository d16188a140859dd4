"""A figure is a result too: it shows itself as text, hands out its numbers, and becomes a file."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from varbrul_tree.base import (
    PAGE_HEIGHT,
    PAGE_WIDTH,
    Axis,
    Chart,
    Look,
    Series,
    Supplied,
    Table,
    Text,
    listed,
    public,
    require,
)
from varbrul_tree.render import PICTURE_DPI, Line, Picture, Window, html_fragment, picture_bytes
from varbrul_tree.results.result import STANDARD, Display, Result
from varbrul_tree.results.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


FIGURE = Supplied("What `plot` or another drawing function returned.")


class Figure(Result):
    """Its `tables` are the numbers that it plots, and its `text` is the view in the terminal.

    Each kind is a dataclass with these fields.
    """

    title: str
    notes: Sequence[str]
    """Sentences for its caption."""
    x: Axis
    y: Axis
    look: Look

    @abstractmethod
    def draw(self, canvas: "Canvas") -> None: ...

    @abstractmethod
    def parts(self) -> list[Self]:
        """Itself or, if it does not fit its size, the parts that do."""

    @abstractmethod
    def words(self) -> list[str]:
        """All the text that it shows."""

    @abstractmethod
    def scales(self) -> list[str]:
        """Which of "x" and "y" have numbers, and so take limits."""

    @abstractmethod
    def beyond_limits(self) -> tuple[int, int]:
        """How many values the limits of its axes hide, and of how many."""

    def changed(self, **fields: Any) -> Self:
        return cast(Self, replace(cast(Any, self), **fields))

    def pages(self) -> list[Self]:
        """Its parts for a document: at most 6.5 by 8 inches, whatever size it was given."""
        width = min(self.look.width, PAGE_WIDTH)
        height = min(self.look.height, PAGE_HEIGHT)
        look = replace(self.look, width=width, height=height)
        return (self if look == self.look else self.changed(look=look)).parts()

    def image(self, suffix: str = ".png", dpi: int = 300, *, captioned: bool = True) -> bytes:
        """A PDF has a page for each part. Any other picture holds the whole, however large.
        Unless it is `captioned`, it has no title and no notes."""
        parts = self.parts() if suffix == ".pdf" else [self]
        if not captioned:
            parts = [part.changed(title="", notes=()) for part in parts]
        return picture_bytes([part.draw for part in parts], suffix, dpi)

    def _repr_html_(self) -> str:
        pictures = (Picture(part.image(dpi=PICTURE_DPI), part.title) for part in self.parts())
        return html_fragment([*pictures])


class Plot(Chart, Figure):
    """A chart as a result. The libraries that draw it are slow to load, so they wait."""

    def draw(self, canvas: "Canvas") -> None:
        from varbrul_tree.render import draw_chart

        draw_chart(self, canvas)

    def parts(self) -> list[Self]:
        from varbrul_tree.render import chart_parts

        return chart_parts(self)

    def scales(self) -> list[str]:
        return [name for name, axis in (("x", self.x), ("y", self.y)) if not axis.levels]

    def beyond_limits(self) -> tuple[int, int]:
        """Of a line, the points that it joins count only if nothing else is drawn."""
        marks = [each for each in self.series if each.kind not in ("line", "text")] or self.series
        places = np.hstack([self.ends(series) for series in marks])
        places = places[:, np.isfinite(places).all(0)]
        low, high = np.transpose([self.span(along_x=True), self.span(along_x=False)])[..., None]
        is_beyond = (places < low - 1e-9 * (high - low)) | (places > high + 1e-9 * (high - low))
        return int(is_beyond.any(0).sum()), places.shape[1]

    def lines(self, display: Display, window: Window) -> list[Line]:
        from varbrul_tree.render import chart_lines

        return chart_lines(self, window)

    def summary(self, display: Display = STANDARD) -> Summary:
        return Summary([], drawing=partial(self.lines, display))

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [self.numbers()]


def require_figure(figure: object) -> None:
    require(isinstance(figure, Figure), "This needs a figure; draw one first, as with plot.")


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
