"""Bytes to text. Only Unicode can be recognised; any other reading is shown as a guess."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, field

from varbrul_tree.base import UserError, numbers_named, printable

RECOGNISED = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
OTHERS = [
    "cp1252",
    "mac_roman",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1256",
    "shift_jis",
    "gb18030",
    "big5",
    "euc_kr",
]
WORDS_SHOWN = 4
LOST = "\N{REPLACEMENT CHARACTER}"

_FOREIGN_WORD = re.compile(rb"[A-Za-z]{0,20}[\x80-\xff][@-~\x80-\xff]{0,20}")


class Damaged(UserError):
    """UTF-8, but for a few bytes."""


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str
    notes: list[str] = field(default_factory=list)
    readings: dict[str, str] = field(default_factory=dict)


def decode(raw: bytes, encoding: str | None) -> Decoded:
    if encoding:
        return _as_named(raw, encoding)
    from charset_normalizer import from_bytes

    # Phonetic codes look like noise to the detector, so no reading counts as too messy. They also
    # mislead its ranking, so of the encodings that fit we take the strictest.
    found = from_bytes(
        raw, cp_isolation=list(RECOGNISED), threshold=1e9, preemptive_behaviour=False
    )
    fitting = {name: reading for reading in found for name in reading.could_be_from_charset}
    for name in ("utf_8", "utf_16"):
        if name in fitting:
            return Decoded(str(fitting[name]).lstrip("\ufeff"), RECOGNISED[name])
    _refuse_if_damaged(raw)
    readings = _readings(raw)
    if "cp1252" not in fitting:
        raise NotUnicode(readings)
    note = (
        f"The file is not Unicode, so its letters are a guess: {readings.get('cp1252')}. If those "
        "are wrong, load it with options and name its encoding, such as mac_roman or cp1251."
    )
    return Decoded(str(fitting["cp1252"]), RECOGNISED["cp1252"], [note], readings)


class NotUnicode(UserError):
    def __init__(self, readings: dict[str, str]) -> None:
        each = "".join(f" As {name} it has {words}." for name, words in [*readings.items()][:3])
        super().__init__(
            f"The file is not text in {', '.join(RECOGNISED.values())}; name its encoding.{each}"
        )
        self.readings = readings


def _as_named(raw: bytes, encoding: str) -> Decoded:
    try:
        is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
        text = raw.decode(encoding, "replace" if is_utf8 else "strict").removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise UserError(f"The file cannot be read as {encoding}: {error}.") from error
    if LOST not in text:
        return Decoded(text, encoding)
    return Decoded(
        text, encoding, [f"{LOST} stands for damaged letters, in {_rows_with_losses(text)}."]
    )


def _refuse_if_damaged(raw: bytes) -> None:
    """In another encoding, the bytes all but never happen to make letters of UTF-8."""
    text = raw.decode("utf-8", "replace")
    lost = text.count(LOST)
    sound = len(text) - len(text.encode("ascii", "ignore")) - lost
    if lost and sound >= lost and b"\0" not in raw:
        raise Damaged(
            f"The file is UTF-8, but is damaged in {_rows_with_losses(text)}. Mend it there; or "
            f"name the encoding utf-8 to load it with {LOST} in those places."
        )


def _rows_with_losses(text: str) -> str:
    rows = [n for n, line in enumerate(re.split("\r\n|[\r\n]", text), 1) if LOST in line]
    return numbers_named("row", rows)


def _readings(raw: bytes) -> dict[str, str]:
    """A few words in each encoding that can read the file, unless another gives the same."""
    start = re.search(rb"[\x80-\xff]", raw)
    sample = raw[max(start.start() - 20, 0) :][:100_000] if start else b""
    words = sorted(dict.fromkeys(_FOREIGN_WORD.findall(sample)), key=lambda word: len(word) < 3)
    readings: dict[str, str] = {}
    for encoding in OTHERS:
        with suppress(UnicodeError):
            shown = printable(
                ", ".join(word.decode(encoding, "ignore") for word in words[:WORDS_SHOWN])
            )
            if shown not in readings.values() and raw.decode(encoding):
                readings[encoding] = shown
    return readings
