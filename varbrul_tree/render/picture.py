"""What all drawings for print share: their look, and how they become files."""

import io
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from varbrul_tree.base import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas
    from matplotlib.legend import Legend


MOST_PIXELS_ACROSS = 16_000

# Okabe and Ito's colours. Each goes with its own marker and dashes, for greyscale.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999")
MARKERS = "os^Dv<>PXph*"
DASHES = ("-", "--", "-.", ":")

STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",  # it comes with matplotlib, and has IPA
    "font.size": 9,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}


def picture_bytes(draw: Callable[["Canvas"], None], suffix: str, dpi: int) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure as Canvas

    out = io.BytesIO()
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas = Canvas()
        draw(canvas)
        sharpness = min(dpi, MOST_PIXELS_ACROSS / max(canvas.get_size_inches()))
        canvas.savefig(
            out, format=suffix[1:], dpi=sharpness, bbox_inches="tight", facecolor="white"
        )
    return out.getvalue()


def name_keys(legend: "Legend", labels: Iterable[str]) -> None:
    """Given to a legend directly, a label that starts with _ would be hidden."""
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(printable(label))
