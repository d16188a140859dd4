"""Text measured and wrapped, so that a page can be laid out before it is drawn.

Lengths are inches, and sizes are points.
"""

import re
from collections.abc import Iterable
from functools import cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from varbrul_tree.base import printable
from varbrul_tree.render.paper_fonts import families
from varbrul_tree.render.picture import quiet_fonts

TITLE = 10.5
LABEL = 9
SMALL = 8
NOTE = 7.5
LEADING = 1.25
ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"


@cache
def _advance(character: str) -> float:
    """At a size of one point. Between two bars, a space or an accent has its true width."""
    font = FontProperties(family=families(character), style="normal", weight="normal", size=100)
    with quiet_fonts():
        with_it, without = (
            text_to_path.get_text_width_height_descent(text, font, False)[0]
            for text in (f"|{character}|", "||")
        )
    return (with_it - without) / 7200


def width_of(text: str, size: float = SMALL) -> float:
    return size * max(sum(map(_advance, line)) for line in text.split("\n"))


def height_of(text: str, size: float = SMALL) -> float:
    return (text.count("\n") + 1) * size * LEADING / 72 if text else 0


LINE = height_of("x")


def widest(texts: Iterable[str], size: float = SMALL) -> float:
    return max((width_of(text, size) for text in texts), default=0)


def tallest(texts: Iterable[str], size: float = SMALL) -> float:
    return max((height_of(text, size) for text in texts), default=0)


def wrapped(text: str, room: float, size: float = SMALL, most: int = 3) -> str:
    """In at most so many lines. What must go is taken from the middle, since labels that start
    alike differ at their ends."""
    text = printable(text)
    if width_of(text, size) <= room:
        return text
    lines = [""]
    for word in re.findall(r"\(n = [\d,]+\)|\S+\s*", text):
        for piece in [word] if width_of(word.rstrip(), size) <= room else word:
            if lines[-1] and width_of(lines[-1] + piece.rstrip(), size) > room:
                lines.append("")
            lines[-1] += piece
    if len(lines) > most:
        rest = "".join(lines[most - 1 :])
        kept = min(len(rest), 400) // 2
        while kept > 1 and width_of(rest[:kept] + ELLIPSIS + rest[-kept:], size) > room:
            kept -= 1
        lines[most - 1 :] = [rest[:kept] + ELLIPSIS + rest[-kept:]]
    return "\n".join(line.strip() for line in lines)


def round_numbers(span: tuple[float, float], most: int) -> dict[float, str]:
    """The ticks of a numeric axis, with their labels."""
    low, high = span
    slack = 1e-9 * (high - low)
    locator = MaxNLocator(max(most, 1), steps=[1, 2, 5, 10])
    ticks = [float(t) for t in locator.tick_values(low, high) if low - slack <= t <= high + slack]
    labels = (f"{0 if abs(tick) < slack else tick:.10g}" for tick in ticks)
    return {t: re.sub("^-", "\N{MINUS SIGN}", each) for t, each in zip(ticks, labels, strict=True)}
