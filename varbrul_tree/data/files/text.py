"""Bytes to text, and on to the reader that suits it."""

import re
from dataclasses import replace

from varbrul_tree.base import UserError, require
from varbrul_tree.data.files import limits
from varbrul_tree.data.files.cells import Rules, Sheet
from varbrul_tree.data.files.delimited import read_delimited
from varbrul_tree.data.files.goldvarb import is_goldvarb, read_goldvarb
from varbrul_tree.data.files.grid import MOST_TITLE_LINES

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
OUR_START = b'\xef\xbb\xbf"'
"""A byte-order mark and a quoted header mark a file whose risky codes we guarded."""
SAMPLE_CHARACTERS = 200_000


def read_text(raw: bytes, rules: Rules, encoding: str | None, suffix: str) -> Sheet:
    text, encoding = _decoded(raw, encoding)
    require("\0" not in text, "The file is not text, a workbook or R data; or name its encoding.")
    limits.require_shape(max(text.count("\n"), text.count("\r")) - MOST_TITLE_LINES, 1)
    text = text.rstrip("\x1a")  # DOS ends a file so
    lines = [line for line in re.split("[\r\n]+", text[:SAMPLE_CHARACTERS]) if line.strip()]
    if is_goldvarb(lines, suffix):
        sheet = read_goldvarb(text)
    else:
        sheet = read_delimited(text, lines, rules, raw.startswith(OUR_START))
    return replace(sheet, how=f"{sheet.how}, {encoding}")


def _decoded(raw: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            return raw.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, UnicodeError) as error:
            raise UserError(f"The file cannot be read as {encoding}: {error}.") from error
    from charset_normalizer import from_bytes

    # Phonetic codes look like noise to the detector, so no reading counts as too messy. They also
    # mislead its ranking, so of the encodings that fit we take the strictest.
    readings = from_bytes(
        raw, cp_isolation=list(ENCODINGS), threshold=1e9, preemptive_behaviour=False
    )
    for name, known_as in ENCODINGS.items():
        for reading in readings:
            if name in reading.could_be_from_charset:
                return str(reading).lstrip("\ufeff"), known_as
    raise UserError(f"The file is not text in {', '.join(ENCODINGS.values())}; name its encoding.")
