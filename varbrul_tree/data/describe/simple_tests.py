"""Chi-squared and t-tests: by speaker, with R's test on tokens beneath."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Column, Levels, Number, public, require
from varbrul_tree.data import columns
from varbrul_tree.data.columns import as_numbers
from varbrul_tree.data.describe.associations import codes_and_levels, complete_tokens, contingency
from varbrul_tree.data.describe.compared_counts import ChiSquared
from varbrul_tree.data.describe.compared_means import TTest
from varbrul_tree.data.design_effect import design_effect_test, response_columns
from varbrul_tree.data.inference import GROUPED, INFERENCE
from varbrul_tree.data.speakers import groups_in, likely_speaker

CHI_SQUARED = "It tests whether two categorical variables are independent."
SPEAKER = Column(
    "The test is then by speaker, since one speaker's tokens are not independent. None is R's "
    "test on tokens alone.",
    "Which column names the speaker?",
    enter="the column that looks like it",
)
MOST_INDICATORS = 50_000_000


def _speaker(
    data: pd.DataFrame, speaker: str | bool | None, inference: str, tested: Sequence[str | None]
) -> str | None:
    """A test of the speakers themselves has nothing to allow for."""
    if inference != GROUPED:
        return None
    found = likely_speaker(data) if speaker is True else speaker or None
    return None if found in tested else found


@public(
    column=Column(CHI_SQUARED, "Which variable goes in the columns?"),
    row=Column(CHI_SQUARED, "Which goes in the rows?", other_than=["column"]),
    speaker=SPEAKER,
    inference=INFERENCE,
)
def chi_squared(
    data: pd.DataFrame,
    column: str,
    row: str,
    *,
    speaker: str | bool | None = True,
    inference: str = INFERENCE.default,
) -> ChiSquared:
    """Pearson's test of a crosstab of counts; for two by two, also with Yates's correction. If
    there are speakers, a test that allows for them comes first.

    Example:
        >>> vt.chi_squared(vt.example("department_store"), "r", "store")
    """
    speaker = _speaker(data, speaker, inference, [row, column])
    known = complete_tokens(data, [row, column], speaker)
    observed = contingency(known[row], known[column])[0]
    require(min(observed.shape) > 1, "Chi-squared needs at least two levels of each variable.")
    levels = codes_and_levels(known[row])[1], codes_and_levels(known[column])[1]
    found = ChiSquared(row, column, levels, observed, len(data) - len(known))
    who = groups_in(known, {speaker: None}).get(speaker) if speaker else None
    if who is None:
        return found
    # The response is the one that varies within speakers and, failing that, has fewer levels.
    y, x = sorted(
        (pd.factorize(known[name])[0] for name in (column, row)),
        key=lambda codes: (columns.constant_within(pd.Series(codes), pd.Series(who)), codes.max()),
    )
    require(y.max() * len(y) <= MOST_INDICATORS, "That is too many levels to test by speaker.")
    test = design_effect_test(np.zeros_like(x), 1, x, response_columns(y, y.max() + 1), [who])
    return replace(
        found,
        speaker=speaker,
        has_blanks=known[speaker].hasnans,
        speakers=int(who.max()) + 1,
        by_speaker=test,
    )


@public(
    column=Column(
        "The measurement. Its mean is compared with a given value, or between two groups.",
        "Which measurement?",
        numeric=True,
    ),
    group=Column(
        "The column that tells the two groups apart.",
        "Which column has the two groups?",
        enter="one sample",
        other_than=["column"],
    ),
    levels=Levels(
        "The two groups. The second mean is taken from the first.",
        "Which two levels?",
        of="group",
        most=2,
    ),
    mean=Number(
        "The mean, or the difference between the means, that is tested against.",
        "Against which mean?",
    ),
    speaker=SPEAKER,
    inference=INFERENCE,
)
def t_test(
    data: pd.DataFrame,
    column: str,
    group: str | None = None,
    levels: Sequence[str] = (),
    mean: float = 0.0,
    *,
    speaker: str | bool | None = True,
    inference: str = INFERENCE.default,
) -> TTest:
    """A column's mean against a value; or, by Welch's test, between two groups. If there are
    speakers, a test of their means comes first.

    Example:
        >>> vt.t_test(vt.example("interviews"), "duration", "style")
    """
    speaker = _speaker(data, speaker, inference, [column, group])
    known = complete_tokens(data, [column, group] if group else [column], speaker)
    numbers = as_numbers(known[column])
    members = {"all": np.ones(len(known), bool)}
    if group:
        levels = [*map(str, columns.as_levels(levels))] or columns.levels_of(known, group)
        require(len(set(levels)) == 2, f"A t-test compares exactly two levels of {group}.")
        members = {level: columns.has_level(known, group, [level]) for level in levels}
    samples = {name: numbers[own] for name, own in members.items()}
    require(
        min(map(len, samples.values())) > 1, "A t-test needs at least two tokens in each sample."
    )
    require(any(map(np.ptp, samples.values())), f"{column} does not vary, so there is no t-test.")
    found = TTest(column, group, samples, mean, len(data) - len(known))
    who = groups_in(known, {speaker: None}).get(speaker) if speaker else None
    if who is None:
        return found
    means = {
        name: pd.Series(samples[name]).groupby(who[own]).mean() for name, own in members.items()
    }
    return replace(
        found, speaker=speaker, has_blanks=known[speaker].hasnans, means=pd.DataFrame(means)
    )
