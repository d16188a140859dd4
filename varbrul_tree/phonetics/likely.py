"""Which columns hold F1 and F2, and which name the vowel, the word and the speaker?"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable

import pandas as pd

from varbrul_tree.data import columns, likely_speaker, unit_noun

_FORMANT = re.compile(r"(|.*[^a-z])(?:f|formant)[_. ]?([12])((?![0-9]).*)", re.IGNORECASE)
_NORMALISED = re.compile("lob|nearey|bark|norm", re.IGNORECASE)
_MIDPOINT = re.compile("(?<![0-9])50(?![0-9])|fifty|mid", re.IGNORECASE)
_TALKER = re.compile(
    "(speaker|spkr|talker|participant|informant|subject|nickname|pseudonym)[_. -]?(id|name|code)?",
    re.IGNORECASE,
)
_VOWEL_NAMES = [
    re.compile(f"({names})[_. -]?(class|label|category)?", re.IGNORECASE)
    for names in (
        "vowel|vogal|vocal|voyelle|vokal",
        "(plt_)?vclass|lexical[_. -]?set|lexset",
        "phoneme|phone|segment|label",
    )
]
"""From the most telling to the least."""


def likely_formants(data: pd.DataFrame, normalised: bool) -> list[str]:
    """F1 and F2 by their names, or nothing. Among several pairs: the latest that is normalised,
    if that is wanted; then the plainest name, or the one of the vowel's midpoint."""
    by_affixes: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name, values in data.items():
        if (parts := _FORMANT.fullmatch(str(name))) and columns.is_numeric(values):
            by_affixes[parts[1], parts[3]][parts[2]] = str(name)
    pairs = [[found["1"], found["2"]] for found in by_affixes.values() if len(found) == 2]
    scaled = [pair for pair in pairs if _NORMALISED.search(pair[0])]
    if normalised and scaled:
        return scaled[-1]

    def rank(pair: list[str]) -> tuple[bool, bool, bool]:
        return pair in scaled, len(pair[0]) > len("F1"), not _MIDPOINT.search(pair[0])

    return min(pairs, key=rank, default=[])


def likely_vowel(data: pd.DataFrame) -> str | None:
    """By its name."""
    named = (name for pattern in _VOWEL_NAMES for name in map(str, data) if pattern.fullmatch(name))
    return next(named, None)


def named_word(names: Iterable[Hashable]) -> str | None:
    """By its name alone, since a word list may be short."""
    return next((name for name in map(str, names) if unit_noun(name) != "speaker"), None)


def likely_talker(data: pd.DataFrame) -> str | None:
    """The speaker. Phonetic studies may have too few speakers, or too few tokens of each, for the
    usual guess; then a column's name is enough."""
    named = (name for name in map(str, data) if _TALKER.fullmatch(name))
    return next(named, None) or likely_speaker(data, [likely_vowel(data) or ""])
