"""How far two vowels overlap, speaker by speaker."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Column, Levels, listed, public, require
from varbrul_tree.data import columns, constant_within
from varbrul_tree.phonetics.findings import FEW_OF_A_VOWEL, Overlap
from varbrul_tree.phonetics.likely import likely_talker, named_word
from varbrul_tree.phonetics.measured import FORMANTS, VOWEL, grouping, measurements
from varbrul_tree.phonetics.pillai import FEWEST_OF_A_VOWEL, p_by_words, pillai_scores


@public(
    formants=replace(
        FORMANTS,
        help="Usually F1 and F2. Distances can be compared between speakers only if they are "
        "normalised.",
    ),
    vowel=VOWEL,
    levels=Levels("The two vowel classes that may be merging.", "Which two?", of="vowel", most=2),
    by=Column(
        "Each of its levels gets a score. It is usually the speaker. If speakers' labels start "
        "afresh in each town, cross the two columns first.",
        "A score for each level of which column?",
        enter="one score for all the tokens",
    ),
    word=Column(
        "Words differ among themselves, which can pass for a difference between their vowels. So "
        "the adjusted p counts words, not tokens.",
        "Which column names the word?",
        enter="the one with a name such as word or item, if any",
    ),
)
def vowel_overlap(
    data: pd.DataFrame,
    formants: Sequence[str],
    vowel: str,
    levels: Sequence[str],
    by: str | None = None,
    word: str | None = None,
) -> Overlap:
    """Pillai's trace and the Euclidean distance between two vowels, for each speaker.

    A Pillai score near 0 is complete overlap, and near 1 none. Few tokens raise it.

    Example:
        >>> data = vt.example("vowels")
        >>> vt.vowel_overlap(data, ["F1", "F2"], "vowel", ["LOT", "THOUGHT"], by="speaker")
    """
    values = measurements(data, formants)
    pair = [level for level in dict.fromkeys(columns.as_levels(levels)) if level]
    require(len(pair) == len(levels) == 2, "Choose two different vowels.")
    require(by != vowel, f"{vowel} names the vowel, so each of its levels has only one of the two.")
    columns.require_levels(data, vowel, pair)
    vowels = grouping(data, vowel).cat.set_categories(pair)
    groups = grouping(data, by) if by else pd.Series("all", values.index, dtype="category")
    is_used = vowels.notna() & groups.notna() & values.notna().all(axis=1)
    require(is_used.any(), f"No token of {listed(pair, last='or')} has all its values.")
    used = values[is_used], vowels[is_used], groups[is_used]
    scores = pillai_scores(*used)
    require(
        scores["pillai"].notna().any(),
        f"The tokens are too few or too alike for a score{f' in any one {by}' if by else ''}. It "
        f"takes {FEWEST_OF_A_VOWEL} of each vowel and {len(formants) + 2} in all, and "
        f"{FEW_OF_A_VOWEL} or more of each are advisable.",
    )
    by_tokens = scores["adjusted p"] = _holm(scores["p"])
    taken = [*formants, vowel, by]
    if word := word or named_word(name for name in data if name not in taken):
        p = p_by_words(*used, grouping(data, word)[is_used]).where(scores["p"].notna())
        # A list with a word or two for each vowel can speak only of those words.
        if 2 * p.count() >= scores["p"].count():
            scores["adjusted p"] = _holm(p)
        else:
            word = None
    lost = int((vowels.notna() & ~is_used).sum())
    pooled = _pooled_speakers(data, groups.where(is_used), vowel)
    return Overlap(
        data, tuple(formants), (pair[0], pair[1]), by, scores, lost, pooled, word, by_tokens
    )


def _holm(p: pd.Series) -> pd.Series:
    from statsmodels.stats.multitest import multipletests

    known = p.dropna()
    return pd.Series(np.asarray(multipletests(known, method="holm")[1]), known.index)


def _pooled_speakers(data: pd.DataFrame, groups: pd.Series, vowel: str) -> str | None:
    """The column of speakers, if a group has several."""
    speaker = likely_talker(data.drop(columns=vowel))
    return speaker if speaker and not constant_within(data[speaker], groups) else None
