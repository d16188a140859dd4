"""What a model remembers of its tokens, with the account of those that it left out."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from varbrul_tree.base import Bools, Stored, counted, listed
from varbrul_tree.data import columns
from varbrul_tree.data.outcome import Outcome
from varbrul_tree.data.variables import Variables


@dataclass(frozen=True)
class Tally(Stored, tag="tally"):
    used: int
    left_out: tuple[tuple[str, int], ...] = ()
    """For each column, the tokens that were lost for want of a value in it."""

    def __str__(self) -> str:
        lost = sum(count for _, count in self.left_out)
        if not lost:
            return f"{counted(self.used, 'token')} used; none left out"
        every = counted(self.used + lost, "token")
        return f"{self.used:,} of {every} used; left out: {self._reasons()}"

    def in_passing(self) -> str:
        """For the middle of a sentence."""
        lost = f" (leaving out {self._reasons()})" if self.left_out else ""
        return counted(self.used, "token") + lost

    def _reasons(self) -> str:
        return listed((f"{count:,} with no {name}" for name, count in self.left_out), 99)


@dataclass(frozen=True)
class Sample(Stored, tag="sample"):
    variables: Variables
    outcome: Outcome
    tally: Tally
    shares: tuple[float, ...] = ()
    """Of each class."""
    constant: tuple[str, ...] = ()
    """The chosen columns that do not vary in these tokens."""
    numbers_as_codes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The factors that look like measurements, each with any words among its numbers."""
    missing_codes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The measurements that hold a number such as -99."""
    groups: dict[str, str | None] = field(default_factory=dict)
    """The grouping factors that were chosen, each with any column that it is nested in. They
    stay here when a tree takes them as predictors.
    """
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    """Of each categorical predictor."""
    checksums: dict[str, int] = field(default_factory=dict, compare=False)
    """Of each column, by which to know the tokens again."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.outcome.classes

    @property
    def application(self) -> int | None:
        return self.outcome.application

    def unseen_in(self, data: pd.DataFrame) -> Bools:
        """Which of another table's tokens have a level that none of these had."""
        unseen = np.zeros(len(data), bool)
        for name in self.levels.keys() & set(data.columns):
            unseen |= columns.recoded(data[name], self.levels[name], -2) == -2
        return unseen

    def remarks(self) -> list[str]:
        said = []
        for name in self.constant:
            fate = "no split can use it" if name in self.variables.predictors else "it is dropped"
            said.append(f"{name} is constant in these tokens, so {fate}.")
        for name, words in self.numbers_as_codes.items():
            if words:
                said.append(
                    f"{name} is treated as codes: beside numbers it has {listed(words, 4)}."
                )
            else:
                said.append(f"{name} holds many numbers, but is treated as codes.")
        for name, codes in self.missing_codes.items():
            said.append(f"{name} holds {listed(codes)}. If that means missing, mark it so first.")
        return said

    def warnings(self) -> list[str]:
        """For a summary, whose title gives the number of tokens."""
        return [*([f"{self.tally}."] if self.tally.left_out else []), *self.remarks()]

    def account(self) -> list[str]:
        return [f"{self.tally}.", *self.remarks()]
