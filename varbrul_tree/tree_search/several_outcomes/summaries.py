"""How one table's outcome reaches the others: as a rate or mean for each speaker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Stored, fresh_names, mean_by
from varbrul_tree.data import Tokens, columns
from varbrul_tree.tree_search.several_outcomes.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class BySpeaker(Stored, tag="by_speaker"):
    """An outcome summarised per speaker, as a predictor for the other tables."""

    name: str
    speakers: tuple[str, ...]
    values: Floats

    def column(self, speakers: pd.Series) -> Floats:
        """A speaker whom its table lacks gets the mean of the speakers."""
        with_mean = np.append(self.values, self.values.mean())
        return with_mean[columns.recoded(speakers, self.speakers)]


@dataclass(frozen=True)
class Task:
    """One table's part in a linked method."""

    tokens: Tokens
    element: str
    summarised: Sequence[str]
    """For a categorical outcome, the classes whose share is summarised."""
    shares: Mapping[str, Any]

    def summary(self, name: str, values: Floats) -> BySpeaker:
        """Of each token's class or value."""
        if classes := self.tokens.sample.classes:
            values = np.isin(values, [classes.index(each) for each in self.summarised]) * 1.0
        factor = self.tokens.occurring(self.element)
        return BySpeaker(name, tuple(factor.categories), mean_by(columns.codes_of(factor), values))

    def given(self, summaries: Sequence[BySpeaker]) -> Tokens:
        frame = self.tokens.frame
        variables = self.tokens.variables
        names = [s.name for s in summaries]
        frame = frame.assign(**{s.name: s.column(frame[self.element]) for s in summaries})
        continuous = [*(variables.continuous or ()), *names]
        variables = replace(
            variables, predictors=[*variables.predictors, *names], continuous=continuous
        )
        return Tokens(frame, replace(self.tokens.sample, variables=variables))


def linked(tasks: list[Task], values: Sequence[Floats]) -> tuple[list[BySpeaker], list[Tokens]]:
    """Each outcome's summary; and each table with the summaries of all the others."""
    taken = {name for task in tasks for name in task.tokens.frame}
    names = fresh_names((f"p{task.tokens.variables.response}" for task in tasks), taken)
    summaries = [t.summary(n, v) for t, n, v in zip(tasks, names, values, strict=True)]
    tables = [task.given(summaries[:i] + summaries[i + 1 :]) for i, task in enumerate(tasks)]
    return summaries, tables


@dataclass(frozen=True, eq=False)
class LinkedOutcomes(Outcomes, tag="linked_outcomes"):
    elements: tuple[str, ...] = ()
    summaries: tuple[BySpeaker, ...] = ()

    def prepared(self, data: pd.DataFrame) -> pd.DataFrame:
        element = next((name for name in self.elements if name in data.columns), self.elements[0])
        return data.assign(
            **{each.name: each.column(columns.column(data, element)) for each in self.summaries}
        )

    def stand_ins(self) -> list[str]:
        return [each.name for each in self.summaries]
