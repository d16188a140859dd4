"""What stands round any drawing: the title above, and the legend and notes below."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure as Canvas

from varbrul_tree.render.paper_text import (
    LEADING,
    NOTE,
    SMALL,
    TITLE,
    height_of,
    tallest,
    widest,
    wrapped,
)

MARGIN = 0.06
GAP = 0.07
KEY = 0.62
"""The width of a legend's sample, with the space round it."""
MOST_ROWS_OF_KEYS = 13
UNNUMBERED = 888
"""As wide as any part's number, which is not known until all are cut."""
TOO_SMALL = "The figure does not fit this size; make it larger, or its title and notes shorter."


def numbered(title: str, part: int, parts: int) -> str:
    return f"{title} (part {part} of {parts})".strip()


def write(canvas: Canvas, x: float, y: float, text: str, size: float, **style: Any) -> None:
    """At so many inches from the left and from the top."""
    width, height = canvas.get_size_inches()
    usual: dict[str, Any] = {"ha": "center", "va": "top", "linespacing": LEADING}
    if text:
        canvas.text(x / width, 1 - y / height, text, fontsize=size, **(usual | style))


class Page:
    def __init__(
        self, width: float, title: str, legend: str, keys: Sequence[str], notes: Sequence[str]
    ) -> None:
        room = width - 2 * MARGIN
        self.width = width
        self.title = wrapped(title, room, TITLE, 4)
        self.notes = wrapped(" ".join(notes), room, NOTE, 16)
        self.legend = wrapped(legend, room, most=2) if keys else ""
        fewest = math.ceil(len(keys) / MOST_ROWS_OF_KEYS) or 1
        self.keys = [wrapped(key, max(room / fewest - KEY, 0.3), most=2) for key in keys]
        fitting = max(1, int(room / (widest(self.keys) + KEY) + 1e-9))
        self.rows = math.ceil(len(keys) / fitting)

    @property
    def head(self) -> float:
        """The height of what is above the drawing."""
        return MARGIN + (height_of(self.title, TITLE) + GAP if self.title else 0)

    @property
    def foot(self) -> float:
        keys = self.rows * (tallest(self.keys) + 0.04) + height_of(self.legend)
        notes = height_of(self.notes, NOTE)
        return MARGIN + sum(each + GAP for each in (keys, notes) if each)

    def draw(self, canvas: Canvas, height: float, samples: Sequence[Artist]) -> None:
        canvas.set_size_inches(self.width, height)
        write(canvas, self.width / 2, MARGIN, self.title, TITLE)
        top = height - MARGIN - height_of(self.notes, NOTE)
        write(canvas, self.width / 2, top, self.notes, NOTE, color="#333333")
        if not self.keys:
            return
        top = height - self.foot + GAP
        write(canvas, self.width / 2, top, self.legend, SMALL)
        legend = canvas.legend(
            samples,
            ["-"] * len(self.keys),  # given here, a label that starts with _ would be hidden
            loc="upper center",
            bbox_to_anchor=(0.5, 1 - (top + height_of(self.legend) + 0.02) / height),
            ncols=math.ceil(len(self.keys) / self.rows),
            fontsize=SMALL,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=3.2,
            handleheight=1.1,
            handletextpad=0.5,
            labelspacing=0.3,
            columnspacing=1.5,
        )
        for text, key in zip(legend.get_texts(), self.keys, strict=True):
            text.set_text(key)
