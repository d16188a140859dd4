"""Numbers as people write them."""

import math
import re
from collections.abc import Sequence

import numpy as np

# No leading zeros and at most 15 digits: 0422 and long identifiers are codes.
_NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]{0,14})(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")
_COMMA_GROUPS = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")
_POINT_GROUPS = re.compile(r"[+-]?[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]+)?")


def number_in(text: str) -> float | None:
    if text[:1].isalpha():  # as most codes are, and this is far quicker
        return None
    text = text.replace("\N{MINUS SIGN}", "-")
    number = float(text) if _NUMBER.fullmatch(text) else math.inf
    return number if math.isfinite(number) else None


def number_with(mark: str, text: str) -> float | None:
    """The number in a text whose decimal mark is known. The other mark may group thousands."""
    if mark == ".":
        return number_in(
            text.replace(",", "") if "," in text and _COMMA_GROUPS.fullmatch(text) else text
        )
    return number_in(
        (text.replace(".", "") if _POINT_GROUPS.fullmatch(text) else text).replace(",", ".")
    )


def loose_number(text: str, mark: str | None = None) -> float | None:
    """The number in a code that is known to be one, such as 035 or 1,5."""
    text = re.sub(r"^0+(?=[0-9])", "", text)
    numbers = (number_with(each, text) for each in mark or ".,")
    return next((number for number in numbers if number is not None), None)


def could_be_thousands(text: str) -> bool:
    return bool(_COMMA_GROUPS.fullmatch(text) or _POINT_GROUPS.fullmatch(text))


def decimal_mark(texts: Sequence[str]) -> str | None:
    """The mark that a column's numbers use; None if 1,234 or 1.234 could be read either way."""
    commas = [text for text in texts if "," in text]
    if not commas:
        return "."
    if all(map(_COMMA_GROUPS.fullmatch, commas)):
        certain = any("." in text or text.count(",") > 1 for text in texts)
        return "." if certain else None
    grouped = [text for text in texts if _POINT_GROUPS.fullmatch(text)]
    return "," if not grouped or any("," in text for text in grouped) else None


def label(value: object) -> str:
    """A value as it is printed: 1.0 is 1."""
    if isinstance(value, float | np.floating):
        return repr(float(value) + 0.0).removesuffix(".0")
    return str(value)
