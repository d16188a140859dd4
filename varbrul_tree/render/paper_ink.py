"""Colours, markers, dashes and hatches. No style is told from another by its colour alone."""

from dataclasses import dataclass
from typing import Any

from matplotlib import colormaps
from matplotlib.colors import to_rgb

from varbrul_tree.base import BLACK

# Okabe and Ito's colours.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999")
GREYS = ("#303030", "#949494", "#626262")
PLAIN_GREYS = ("#6b6b6b", "#d9d9d9")
HATCHED_GREYS = ("#ffffff", "#b5b5b5", "#e3e3e3")
MARKERS = "os^Dv<>PXph*"
DASHES = ((), (4, 1.6), (1, 1.4), (6, 1.6, 1, 1.6), (9, 2.5), (4, 1.4, 1, 1.4, 1, 1.4), (2, 3.5))
HATCHES = (
    *("/////", "xxxx", "...", "\\\\\\\\\\", "|||||", "-----", "++++"),
    *("ooo", "**", "OO", "////....", "||||...."),
    *(sign * 2 for sign in "/\\x|-+"),
    *(".", "//oo", "----////", "||||\\\\"),
)
MOST_SHADES = 7
"""More steps from dark to light cannot be told apart without hatches."""
EDGE = "#222222"


@dataclass(frozen=True)
class Ink:
    style: int
    greyscale: bool

    @property
    def colour(self) -> str:
        palette = GREYS if self.greyscale else COLOURS
        return "black" if self.style == BLACK else palette[self.style % len(palette)]

    @property
    def marker(self) -> dict[str, Any]:
        """Once the shapes run out, they come again hollow."""
        is_hollow = self.style // len(MARKERS) % 2 and self.style != BLACK
        return {
            "marker": "x" if self.style == BLACK else MARKERS[self.style % len(MARKERS)],
            "markerfacecolor": "white" if is_hollow else self.colour,
            "markeredgecolor": self.colour,
            "markeredgewidth": 1 if is_hollow or self.style == BLACK else 0,
        }

    def line(self, is_named: bool) -> dict[str, Any]:
        """A black one in the legend is heavier, or it would look like the first style."""
        dashes = () if self.style == BLACK else DASHES[self.style % len(DASHES)]
        return {
            "color": self.colour,
            "linestyle": (0, dashes) if dashes else "-",
            "linewidth": 2.1 if self.style == BLACK and is_named else 1.2,
        }

    def fill(self, shades: int = 0) -> dict[str, Any]:
        """With `shades`, it is one of so many that have an order."""
        colour: Any
        hatch = ""
        if shades > 1:
            scale = colormaps["gray" if self.greyscale else "cividis"]
            colour = scale(0.15 + 0.8 * self.style / (shades - 1))
            hatch = "////" if shades > MOST_SHADES and self.style % 2 else ""
        elif self.style < len(PLAIN_GREYS):  # a dark one and a light one need no hatch
            colour = PLAIN_GREYS[self.style] if self.greyscale else self.colour
        else:
            hatch = HATCHES[(self.style - len(PLAIN_GREYS)) % len(HATCHES)]
            pale = [0.35 + 0.65 * part for part in to_rgb(self.colour)]
            colour = HATCHED_GREYS[self.style % len(HATCHED_GREYS)] if self.greyscale else pale
        return {"facecolor": colour, "hatch": hatch, "edgecolor": EDGE, "linewidth": 0.4}
