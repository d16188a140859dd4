"""How drawings for print become files."""

import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_PIXELS_ACROSS = 16_000
MOST_PIXELS = 80_000_000
FONT = "DejaVu Sans"
"""It comes with matplotlib, and has IPA."""

STYLE: dict[Any, Any] = {
    "font.family": FONT,
    "font.size": 9,
    "text.parse_math": False,
    "text.usetex": False,
    "text.hinting": "no_hinting",  # so that text is as wide as it was measured to be
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.linewidth": 0.5,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}


@contextmanager
def quiet_fonts() -> Iterator[None]:
    """Saving tells of missing glyphs, and a missing weight does not matter."""
    logger = logging.getLogger("matplotlib.font_manager")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            yield
    finally:
        logger.setLevel(level)


def picture_bytes(pages: Sequence[Callable[["Canvas"], None]], suffix: str, dpi: int) -> bytes:
    """Each of the `pages` draws one. Only a PDF can have several."""
    from matplotlib import style
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure as Canvas

    from varbrul_tree.render.paper_fonts import lend_fonts

    out = io.BytesIO()
    # The user's own matplotlibrc is set aside, since the layout is worked out for this style.
    with style.context(["default", STYLE]), quiet_fonts():
        canvases = [Canvas() for _ in pages]
        for draw, canvas in zip(pages, canvases, strict=True):
            draw(canvas)
            lend_fonts(canvas)
        if suffix == ".pdf":
            with PdfPages(out) as document:
                for canvas in canvases:
                    document.savefig(canvas, dpi=_sharpness(canvas, dpi))
        else:
            (canvas,) = canvases
            canvas.savefig(out, format=suffix[1:], dpi=_sharpness(canvas, dpi))
    return out.getvalue()


def _sharpness(canvas: "Canvas", dpi: int) -> float:
    inches = canvas.get_size_inches()
    return float(min(dpi, MOST_PIXELS_ACROSS / inches.max(), (MOST_PIXELS / inches.prod()) ** 0.5))
