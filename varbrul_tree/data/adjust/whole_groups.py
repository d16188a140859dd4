"""Exclude speakers or words that have few tokens, or no variation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Bools, Count, counted, listed, public, require
from varbrul_tree.data import columns
from varbrul_tree.data.adjust.explained import Explained
from varbrul_tree.data.adjust.within import BY, Groups, with_nesting
from varbrul_tree.data.tokens import model_frame
from varbrul_tree.data.variables import Variables

WHOSE = replace(BY, question="Which column names the speakers or words?")


def _without(data: pd.DataFrame, groups: Groups, dropped: Bools, reason: str) -> Explained:
    gone = np.append(dropped, False)[groups.codes]
    require(not dropped.all(), f"That would leave no group: all are {reason}.")
    which = f"{int(dropped.sum()):,} of {groups.counted(len(groups))}"
    tokens = counted(int(gone.sum()), "token")
    notes = [f"Excluded: {listed(groups.names(dropped), 20)}."] if dropped.any() else []
    return Explained(
        data,
        data[~gone],
        f"Excluded {which}, {reason} ({tokens})",
        [*notes, *groups.outside("Kept")],
        removed=data[gone],
        method=f"Of {groups.counted(len(groups))}, those {reason} were excluded "
        f"({int(dropped.sum()):,}, with {tokens}).",
    )


@public(
    by=WHOSE,
    fewest=Count(
        "Those with exactly this many stay. Every token in the table counts.",
        "How many tokens must each have?",
        low=2,
    ),
)
def exclude_rare(data: pd.DataFrame, by: Sequence[str], fewest: int) -> Explained:
    """Leave out the speakers, words or other groups that have under so many tokens.

    Example:
        >>> vt.exclude_rare(vt.example("interviews"), ["word"], fewest=10).data
    """
    groups = Groups.of(data, by)
    rare = groups.sizes < fewest
    done = _without(data, groups, rare, f"with under {fewest:,} tokens")
    advice = (
        "The results now speak only for those with many tokens. A mixed model could keep the "
        "others, since it gives little weight to a rate that rests on few."
    )
    return replace(done, advice=[advice] if rare.any() else [])


@public(by=WHOSE)
def exclude_invariant(data: pd.DataFrame, variables: Variables, by: Sequence[str]) -> Explained:
    """Leave out the speakers, words or other groups whose response never varies. With an
    application value, those are the ones at 0% or 100%.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"])
        >>> vt.exclude_invariant(vt.example("interviews"), variables, ["word"]).data
    """
    response = variables.response
    require(response not in by, f"{response} is the response; choose the speakers or words.")
    groups = Groups.of(data, with_nesting(by, variables))
    held = model_frame(data, variables.response_only().resolved(data))[response]
    codes = pd.factorize(held)[0]
    if variables.application:
        codes = columns.has_level(data, response, variables.application).astype(np.intp)
    values = np.where(held.isna(), np.nan, codes)
    invariant = groups.statistic(values, "nunique") < 2
    done = _without(data, groups, invariant, f"with no variation in {variables.counting()}")
    if not invariant.any():
        return done
    notes = []
    if single := int((groups.statistic(values, "count") < 2).sum()):
        notes.append(f"Of these, {single:,} had too few tokens to vary: one or none.")
    if variables.application:
        rates = groups.statistic(values, "mean")
        kept = values[~np.append(invariant, False)[groups.codes]]
        notes.append(
            f"At 0%: {int((rates == 0).sum()):,}; at 100%: {int((rates == 1).sum()):,}. The "
            f"overall rate goes from {np.nanmean(values):.1%} to {np.nanmean(kept):.1%}."
        )
    warning = (
        "This selects on the response. Those that remain are more alike than the whole sample, so "
        "their spread, and the effects of what sets them apart, tend to be understated."
    )
    advice = "A mixed model can keep them. Fit it both ways, and report the exclusion."
    return replace(done, notes=[*done.notes, *notes], warnings=[warning], advice=[advice])
