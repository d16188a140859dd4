"""Tokens parted into the groups that are to be compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Column, Ints, counted, listed, require
from varbrul_tree.data import (
    Tokens,
    Variables,
    applying_levels,
    columns,
    constant_within,
    groups_in,
    likely_speaker,
    select_tokens,
    with_all_variants,
)

BY = Column(
    "The model is fitted to each level of this column, such as each community, age group or "
    "speaker.",
    "Which column holds the groups?",
    other_than=["response"],
)


@dataclass(frozen=True, eq=False)
class ComparedGroups:
    by: str
    names: list[str]
    data: pd.DataFrame
    within: Variables
    """Those of each group's model."""
    pooled: Tokens
    """The tokens of all groups, with `by` among their predictors."""
    codes: Ints
    """Each pooled token's group; -1 where `by` does not apply."""
    units: dict[str, Ints]
    """Their speakers and other grouping factors, the speaker first, whether chosen or not."""
    single: str | None
    """The column of speakers, if the groups are just its levels."""

    @classmethod
    def of(cls, data: pd.DataFrame, variables: Variables, by: str) -> "ComparedGroups":
        require(by != variables.response, "The groups cannot be the response's own variants.")
        variables = variables.resolved(data)
        within = variables.without([by])
        require(within.predictors, f"Choose at least one predictor beside {by}.")
        data = with_all_variants(data, within).reset_index(drop=True)
        data[by] = variables.factor(data, by)  # speaker 1 of York is not speaker 1 of Leeds
        pooled = select_tokens(data, replace(within, predictors=[*within.predictors, by]))
        names = applying_levels(pooled.frame[by])
        require(len(names) > 1, f"{by} must have at least 2 levels among the tokens.")
        codes = columns.recoded(pooled.frame[by], names)

        nesting = {name: within.nested.get(name) for name in variables.random}
        if likely := likely_speaker(data, [within.response, *within.predictors]):
            nesting.setdefault(likely, None)
        units = groups_in(data.loc[pooled.frame.index], nesting)
        single = next((name for name in list(units)[:1] if _are_alike(units[name], codes)), None)
        if single:
            within = within.without([single])
            pooled = pooled.using(pooled.variables.without({single} - {by}))
        return cls(by, names, data[[*{*within.columns, by}]], within, pooled, codes, units, single)

    @property
    def variables(self) -> Variables:
        """Those of one model for all the groups, which does not tell them apart."""
        return self.pooled.variables.without([self.by])

    def each(self) -> Iterator[pd.DataFrame]:
        """Each group's rows, with any that its model will leave out."""
        codes = columns.recoded(self.data[self.by], self.names)
        return (self.data[codes == code] for code in range(len(self.names)))

    def invariant(self) -> list[str]:
        """The groups that have only one variant."""
        if not self.pooled.sample.classes:
            return []
        variants = pd.Series(self.pooled.codes).groupby(self.codes).nunique()
        return [name for code, name in enumerate(self.names) if variants[code] == 1]

    def pooled_without(self, names: Sequence[str]) -> Tokens:
        gone = np.isin(self.codes, [*map(self.names.index, names)])
        return self.pooled.subset(~gone) if gone.any() else self.pooled

    def notes(self, failures: Mapping[str, str]) -> list[str]:
        """The account of the tokens that are in no group's model, given why some have none."""
        said = []
        if outside := int((self.codes < 0).sum()):
            said.append(
                f"In no group: {counted(outside, 'token')} to which {self.by} does not apply."
            )
        if failures:
            lost = np.isin(self.codes, [*map(self.names.index, failures)]).sum()
            name, why = next(iter(failures.items()))
            verb, whose = ("have", f"In {name}: ") if len(failures) > 1 else ("has", "")
            said.append(
                f"{listed(failures)} {verb} no model ({counted(int(lost), 'token')}). {whose}{why}"
            )
        if self.single not in (None, self.by):
            said.append(
                f"Each level of {self.by} has one {self.single}, so a difference may be merely one "
                "between individuals."
            )
        return said


def lie_within(inner: Ints, outer: Ints) -> bool:
    """Whether each level of the first has one level of the second, as a speaker has one town."""
    return constant_within(pd.Series(outer), pd.Series(inner))


def _are_alike(units: Ints, groups: Ints) -> bool:
    grouped = groups >= 0
    return lie_within(units[grouped], groups[grouped]) and lie_within(
        groups[grouped], units[grouped]
    )
