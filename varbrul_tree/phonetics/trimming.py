"""Excluding tokens that lie far from their group's mean, as tracking errors do."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from varbrul_tree.base import Column, Number, counted, label, listed, public, require
from varbrul_tree.phonetics.measured import (
    FORMANTS,
    FormantsAdjusted,
    grouping,
    measurements,
    z_scores,
)


def fewest_tokens(sds: float) -> int:
    """The smallest group in which a token can lie beyond so many SDs. Among n values, none is
    further than (n - 1) / sqrt(n) SDs from their mean (Shiffler 1988)."""
    root = (sds + math.sqrt(sds**2 + 4)) / 2
    return math.floor(root**2) + 1


@public(
    formants=FORMANTS,
    within=Column(
        "Each token is compared with those that share its levels of these columns: usually the "
        "speaker and the vowel.",
        "Within which columns?",
        other_than=["formants"],
        most=10,
    ),
    sds=Number(
        "A token is excluded if any of the formants is further than this from its group's mean. "
        "Of normal values, 2 takes 4.6%, 2.5 takes 1.2% and 3 takes 0.3%, or less in small groups.",
        "Beyond how many SDs?",
        low=1,
        high=100,
    ),
)
def trim(
    data: pd.DataFrame, formants: Sequence[str], within: Sequence[str], sds: float = 2.5
) -> FormantsAdjusted:
    """Exclude outliers, in one pass. `excluded_tokens` lists them.

    Example:
        >>> vt.trim(vt.example("vowels"), ["F1", "F2"], within=["speaker", "vowel"]).data
    """
    values = measurements(data, formants)
    require(within, "Name the columns to trim within, such as the speaker and the vowel.")
    require(set(within).isdisjoint(formants), "A formant cannot also be a column to trim within.")
    groups = [grouping(data, name) for name in dict.fromkeys(within)]
    has_group = pd.concat(groups, axis=1).notna().all(axis=1)
    require(has_group.any(), f"No token has a value of each of {listed(within)}.")
    beyond = z_scores(values, groups).abs() > sds
    is_out = beyond.any(axis=1).to_numpy()
    require(not is_out.all(), "That would leave no tokens.")
    excluded = counted(int(is_out.sum()), "token")
    either = listed(formants, len(formants), "or")
    rule = f"more than {label(sds)} SDs from the mean for their {listed(within)}"
    share = f"{is_out.mean():.1%}"
    if is_out.any():
        each = listed(f"{count:,} in {name}" for name, count in beyond.sum().items())
        meaning = f"That is {share} of the tokens: {each}. Check the excluded tokens by ear."
    else:
        meaning = "No token was found to lie that far out."
    unchecked = ~is_out & (values.isna().any(axis=1) | ~has_group)
    notes = [*_too_small(values, groups, sds)]
    if unchecked.any():
        notes.append(
            f"Kept without a full check: {counted(int(unchecked.sum()), 'token')} with no "
            f"{listed([*formants, *within], last='or')}."
        )
    return FormantsAdjusted(
        data,
        data[~is_out],
        f"Excluded {excluded} with {either} {rule}",
        notes,
        removed=data[is_out],
        method=(
            f"Tokens with {either} {rule} were excluded, in a single pass: {is_out.sum():,} of "
            f"{len(data):,} ({share})."
        ),
        meaning=meaning,
    )


def _too_small(values: pd.DataFrame, groups: list[pd.Series], sds: float) -> Iterator[str]:
    fewest = fewest_tokens(sds)
    grouped = values.groupby(groups, observed=True)
    is_small = grouped.count().min(axis=1) < fewest
    if is_small.any():
        tokens = counted(int(grouped.size()[is_small].sum()), "token")
        yield (
            f"Too small to trim: {is_small.sum():,} of {counted(len(is_small), 'group')}, with "
            f"{tokens}. Among under {fewest:,} values none can be {label(sds)} SDs from the mean, "
            "however wrong it is."
        )
