"""The system's fonts, for the scripts that matplotlib's own lacks."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.text import Text

from varbrul_tree.base import printable
from varbrul_tree.render.picture import FONT, quiet_fonts

PREFERRED = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei")
"""Their Han characters have the Chinese shapes."""
UNREADABLE = (OSError, RuntimeError, ValueError)


def families(text: str) -> list[str]:
    """Those that are needed to write it."""
    if text.isascii():
        return [FONT]
    return list(dict.fromkeys([FONT, *filter(None, map(_family_with, sorted(_visible(text))))]))


def lacking_glyphs(texts: Iterable[str]) -> list[str]:
    """The characters that no font of this computer has."""
    return sorted(each for each in _visible("".join(texts)) if not _family_with(each))


def lend_fonts(canvas: Canvas) -> None:
    """Within the style of one file, and before any of its pages is written."""
    for text in canvas.findobj(Text):
        text.set_fontfamily(needed := families(text.get_text()))
        if needed[1:]:  # it may be no TrueType font, so a PDF must hold its outlines
            rcParams["pdf.fonttype"] = 3


def _visible(text: str) -> set[str]:
    return {each for each in printable(text) if unicodedata.category(each) != "Cf"}


@cache
def _family_with(character: str) -> str | None:
    if ord(character) in _characters(FONT):
        return FONT
    return next((name for name in _installed() if ord(character) in _characters(name)), None)


@cache
def _installed() -> list[str]:
    """Upright families, the plainest first."""
    # matplotlib lists the fonts only once, and so misses any that were installed later.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(*UNREADABLE):
            fontManager.addfont(path)
    names = {
        font.name
        for font in fontManager.ttflist
        # A last resort has a box for every character.
        if font.style == "normal" and "lastresort" not in font.name.lower().replace(" ", "")
    }
    return sorted(names, key=lambda name: (name not in PREFERRED, "Sans" not in name, name))


@cache
def _characters(family: str) -> frozenset[int]:
    with suppress(*UNREADABLE), quiet_fonts():
        path = fontManager.findfont(FontProperties(family=[family]), fallback_to_default=False)
        font = font_manager.get_font(path)
        if font.scalable:
            return frozenset(font.get_charmap())
    return frozenset()
