"""Formants on a scale on which speakers can be compared."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Choice, Column, counted, listed, public, require
from varbrul_tree.data import columns, with_column
from varbrul_tree.phonetics.likely import likely_vowel
from varbrul_tree.phonetics.measured import (
    FORMANTS,
    VOWEL,
    FormantsAdjusted,
    grouping,
    measurements,
    z_scores,
)

FEWEST_CLASSES = 4
"""Fewer cannot mark the corners of a vowel space."""
SHARE_OF_USUAL_CLASSES = 0.75
LOWEST_FORMANT = 50
"""In Hz."""


def _lobanov(values: pd.DataFrame, speakers: pd.Series) -> pd.DataFrame:
    return z_scores(values, [speakers])


def _nearey(values: pd.DataFrame, speakers: pd.Series) -> pd.DataFrame:
    logs = values.apply(np.log)
    return logs - logs.groupby(speakers, observed=True).transform("mean")


def _bark(hertz: pd.DataFrame) -> pd.DataFrame:
    return 26.81 * hertz / (1960 + hertz) - 0.53


@dataclass(frozen=True)
class Method:
    name: str
    done: str
    """The rest of a sentence about the formants."""
    meaning: str
    within_speakers: Callable[[pd.DataFrame, pd.Series], pd.DataFrame] | None = None


METHODS = {
    "lobanov": Method(
        "Lobanov's method",
        "normalised after Lobanov (1971): the speaker's mean was subtracted from each value, and "
        "the difference divided by the speaker's standard deviation (with n - 1), both taken for "
        "each formant over all the speaker's tokens",
        "0 is the speaker's own mean, and 1 is one of that speaker's SDs above it.",
        _lobanov,
    ),
    "nearey": Method(
        "Nearey's method",
        "normalised by Nearey's (1978) formant-intrinsic method: from the natural logarithm of "
        "each value, the mean logarithm of that formant over all the speaker's tokens was "
        "subtracted",
        "0 is the speaker's own geometric mean, and 0.1 is about 10% above it.",
        _nearey,
    ),
    "bark": Method(
        "the Bark scale",
        "converted from Hz to Bark as 26.81 F / (1960 + F) - 0.53 (Traunm\u00fcller 1990)",
        "Equal steps in Bark sound about equally large. Differences between speakers' vocal "
        "tracts remain.",
    ),
}


@public(
    formants=FORMANTS,
    speaker=Column(
        "Each speaker is normalised by their own tokens. If speakers' labels start afresh in each "
        "town, cross the two columns first. Bark needs no speaker.",
        "Which column names the speaker?",
    ),
    how=Choice(
        "Lobanov's z-scores and Nearey's centred logarithms take out the size of the vocal tract, "
        "and need vowels from all over each speaker's vowel space. Bark is a scale of hearing.",
        "By which method?",
        options=list(METHODS),
    ),
    vowel=replace(
        VOWEL,
        help="It changes no value, and serves to warn of speakers with too few vowel classes.",
        enter="a column that is named like one",
    ),
)
def normalise(
    data: pd.DataFrame,
    formants: Sequence[str],
    speaker: str | None = None,
    how: str = "lobanov",
    vowel: str | None = None,
) -> FormantsAdjusted:
    """Add a normalised column for each formant, such as F1_lobanov. Do it while the table still
    has all the vowels.

    Example:
        >>> vt.normalise(vt.example("vowels"), ["F1", "F2"], speaker="speaker").data
    """
    method = METHODS[how]
    values = measurements(data, formants)
    names = [f"{formant}_{how}" for formant in formants]
    for name in names:
        require(name not in data, f"There is a column {name} already; drop or rename it first.")
    if how != "lobanov":
        _require_hertz(values, data.index, method)
    if method.within_speakers:
        require(speaker, f"{method.name} needs the column that names the speaker.")
        speakers = grouping(data, str(speaker))
        normalised = method.within_speakers(values, speakers)
        measured = speakers.where(values.notna().any(axis=1))
        notes = [*_few_classes(data, measured, vowel), *_lost(data, values, normalised, speakers)]
        what = f"within each {speaker} by {method.name}"
    else:
        normalised = _bark(values)
        notes = []
        what = f"to {method.name}"
    notes += _zeros(values, data.index)
    changed = data
    for formant, name in zip(formants, names, strict=True):
        numbers = columns.declared_continuous(normalised[formant].to_numpy())
        changed = with_column(changed, name, numbers)
    return FormantsAdjusted(
        data,
        changed,
        f"Normalised {listed(formants)} {what}, as {listed(names)}",
        notes,
        method=f"The values of {listed(formants, len(formants))} were {method.done}.",
        meaning=method.meaning,
    )


def _require_hertz(values: pd.DataFrame, rows: pd.Index, method: Method) -> None:
    for name, numbers in values.items():
        require(
            method.within_speakers or numbers.max() >= LOWEST_FORMANT,
            f"{name} is not in Hz, so it cannot be converted to Bark.",
        )
        require(
            not (numbers <= 0).any(),
            f"{name} is 0 or less in {columns.rows_named(rows[numbers <= 0])}, which "
            f"{method.name} cannot take. Use values in Hz, and mark failed ones as missing.",
        )


def _zeros(values: pd.DataFrame, rows: pd.Index) -> Iterator[str]:
    """Some trackers write 0 where they fail."""
    is_zero = (values.loc[:, values.min() == 0] == 0).any(axis=1)
    if is_zero.any():
        yield (
            f"A value of 0 counts as a measurement ({columns.rows_named(rows[is_zero])}). If it "
            "stands for a failed one, undo this and mark it as missing."
        )


def _few_classes(data: pd.DataFrame, speakers: pd.Series, vowel: str | None) -> Iterator[str]:
    """A speaker's mean and SD depend on which vowels were measured."""
    if not (vowel := vowel or likely_vowel(data)):
        yield (
            "No column of vowels was named, so it is not known whether each speaker has enough "
            "vowel classes."
        )
        return
    classes = grouping(data, vowel).groupby(speakers, observed=True).nunique()
    if classes.empty:
        return
    fewest = max(FEWEST_CLASSES, math.ceil(SHARE_OF_USUAL_CLASSES * classes.median()))
    if len(few := classes.index[classes < fewest]):
        yield (
            f"Too few vowel classes (under {fewest}) for {len(few):,} of "
            f"{counted(len(classes), 'speaker')}: {listed(few, 4)}. Their normalised values "
            "depend on which vowels were measured, and can make or hide a difference."
        )


def _lost(
    data: pd.DataFrame, values: pd.DataFrame, normalised: pd.DataFrame, speakers: pd.Series
) -> Iterator[str]:
    """The tokens that had a value, and have no normalised one."""
    lost = (values.notna() & normalised.isna()).any(axis=1)
    for which, why in (
        (lost & speakers.isna(), f"with no {speakers.name}"),
        (lost & speakers.notna(), "whose speaker has one token, or values that do not vary"),
    ):
        if which.any():
            yield (
                f"A normalised value is missing for {counted(int(which.sum()), 'token')} {why} "
                f"({columns.rows_named(data.index[which])})."
            )
