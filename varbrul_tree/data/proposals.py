"""What a table's columns suggest: its response, its predictors, and groups that a model lacks."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varbrul_tree.base import counted, listed
from varbrul_tree.data import columns
from varbrul_tree.data.columns import constant_within
from varbrul_tree.data.speakers import is_age_or_year, likely_speaker, likely_word
from varbrul_tree.data.variables import Variables

_RESPONSE = re.compile(
    r"dep(endent)?[_. -]?(var(iable)?)?|dv|vd|variante?|response|outcome|reali[sz]ation",
    re.IGNORECASE,
)
_POSITION = re.compile(r"(begin|start|end|onset|offset|line|row|token|\bid|_id)$", re.IGNORECASE)

MOST_VARIANTS_PROPOSED = 6
MOST_LEVELS_PROPOSED = 20
MOST_MISSING = 0.1
TOKENS_PER_COEFFICIENT = 10
"""Of the rarer variants; and next, for the properties of speakers."""
SPEAKERS_PER_COEFFICIENT = 5
GIVES_AWAY = 0.98
"""A column from which this share of the responses follows is the response in another form."""


def unmodelled_groups(data: pd.DataFrame, variables: Variables) -> list[str]:
    """Warnings of a speaker or a word whose properties are predictors, while it is left out."""

    def properties(group: str | None) -> str:
        if group is None or group in variables.columns:
            return ""
        return listed(
            name for name in variables.predictors if constant_within(data[name], data[group])
        )

    said = []
    speaker = likely_speaker(data, [variables.response])
    if social := properties(speaker):
        said.append(
            f"{speaker} looks like the speaker, and is not in the model. Each speaker has one "
            f"value of {social}, so the evidence is {counted(data[speaker].nunique(), 'speaker')}, "
            f"not {len(data):,} tokens, and their p-values cannot be trusted. Make {speaker} a "
            "grouping factor."
        )
    word = likely_word(data, [variables.response])
    if lexical := properties(word):
        said.append(
            f"{word} looks like the word, and is not in the model. Each word has one value of "
            f"{lexical}, so a few common words could pass for an effect. Make {word} a grouping "
            "factor."
        )
    return said


def likely_response(data: pd.DataFrame) -> str | None:
    """By its name; failing that, the first column of a few codes that a speaker varies in."""
    speaker = likely_speaker(data)
    few = [
        name
        for name in map(str, data)
        if 2 <= data[name].nunique() <= MOST_VARIANTS_PROPOSED
        if not (speaker and constant_within(data[name], data[speaker]))
    ]
    return next((name for name in few if _RESPONSE.fullmatch(name)), next(iter(few), None))


@dataclass(frozen=True)
class Proposal:
    predictors: list[str]
    continuous: list[str]
    passed_over: dict[str, str]
    """Each other column, with the reason."""


def likely_predictors(data: pd.DataFrame, variables: Variables) -> Proposal:
    """For a response and its grouping factors, the columns that make a sound first model. None
    is picked for its effect, so the tests that follow stay true."""
    others = [name for name in map(str, data) if name not in variables.columns]
    continuous = [n for n in others if columns.looks_continuous(data[n]) or is_age_or_year(data[n])]
    cost = {n: 1 if n in continuous else len(columns.applying_levels(data[n])) - 1 for n in others}
    speaker = data[variables.random[0]] if variables.random else None
    room = _evidence(data, variables) / TOKENS_PER_COEFFICIENT
    social_room = np.inf if speaker is None else speaker.nunique() / SPEAKERS_PER_COEFFICIENT
    kept: list[str] = []
    reasons = {}
    for name in sorted(others, key=cost.__getitem__):
        values = data[name]
        is_social = speaker is not None and constant_within(values, speaker)
        if reason := _unfit(values, name in continuous, data, variables):
            reasons[name] = reason
        elif twin := next((k for k in kept if _overlap(values, data[k], continuous)), None):
            reasons[name] = f"overlaps with {twin}"
        elif cost[name] > room:
            reasons[name] = "too few tokens for it"
        elif is_social and cost[name] > social_room:
            reasons[name] = "too few speakers for it"
        else:
            kept.append(name)
            room -= cost[name]
            if is_social:
                social_room -= cost[name]
    return Proposal(
        [name for name in others if name in kept],
        continuous,
        {name: reasons[name] for name in others if name in reasons},
    )


def _evidence(data: pd.DataFrame, variables: Variables) -> int:
    response = data[variables.response]
    if variables.is_continuous(variables.response):
        return int(response.count())
    if variables.application:
        response = pd.Series(columns.has_level(data, variables.response, variables.application))
    return int(response.count() - response.value_counts().max())


def _unfit(values: pd.Series, is_continuous: bool, data: pd.DataFrame, variables: Variables) -> str:
    levels = values.nunique()
    if levels < 2:
        return "constant"
    if values.isna().mean() > MOST_MISSING:
        return "often missing"
    if is_continuous:
        is_position = _POSITION.search(str(values.name)) or (
            values.is_monotonic_increasing and levels > len(values) / 2
        )
        return "a position in the file or the recording" if is_position else ""
    if levels > MOST_LEVELS_PROPOSED:
        return "too many levels"
    if not variables.is_continuous(variables.response) and _gives_away(values, data, variables):
        return "restates the response"
    return ""


def _gives_away(values: pd.Series, data: pd.DataFrame, variables: Variables) -> bool:
    response = data[variables.response]
    if constant_within(values, response):
        return True
    counts = pd.crosstab(
        columns.as_codes(values).codes, columns.as_codes(response).codes
    ).to_numpy()
    wrong = counts.sum() - counts.max(1).sum()
    return bool(wrong <= (1 - GIVES_AWAY) * (counts.sum() - counts.sum(0).max()))


def _overlap(first: pd.Series, second: pd.Series, continuous: list[str]) -> bool:
    """One is the other in coarser form, as age group is age."""
    if first.name in continuous and second.name in continuous:
        both = pd.DataFrame({0: columns.as_numbers(first), 1: columns.as_numbers(second)})
        return bool(abs(both.corr("spearman").to_numpy()[0, 1]) > 0.9)
    if first.name in continuous:
        first, second = second, first
    if second.name not in continuous:
        return constant_within(first, second) or constant_within(second, first)
    ranges = (
        pd.Series(columns.as_numbers(second))
        .groupby(columns.as_codes(first).codes)
        .agg(["min", "max"])
    )
    low, high = ranges.sort_values("min").to_numpy().T
    return bool((low[1:] >= high[:-1]).all())
