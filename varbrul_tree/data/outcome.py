"""What a model is asked to predict: a measurement, one variant, or one of several."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, Stored, ratio, require
from varbrul_tree.data import columns
from varbrul_tree.data.columns import as_codes, as_numbers, codes_of, levels_in
from varbrul_tree.data.scores import Agreement
from varbrul_tree.data.variables import Variables

MOST_VARIANTS = 50


class Outcome(Stored, ABC):
    """A model's *expected* values are a number per token, or each class's probability."""

    classes: tuple[str, ...]
    """In level order; none for a measurement."""
    application: int | None = None
    """Which class counts, if one does."""
    score_name: ClassVar[str]

    @abstractmethod
    def encode(self, response: pd.Series) -> Floats:
        """The response as the numbers that a regression is fitted to."""

    @abstractmethod
    def recode(self, response: pd.Series, variables: Variables) -> Floats | pd.Categorical:
        """Another table's response in these terms; missing where it has no place."""

    @abstractmethod
    def score(self, response: pd.Series, decided: Ints | Floats) -> Agreement: ...

    @abstractmethod
    def decide(self, expected: Floats, cutoffs: Floats) -> Ints | Floats:
        """What is predicted for each token."""

    def heading(self, variables: Variables) -> str:
        """Of a column that averages the response."""
        return variables.counting()

    def shown(self) -> list[int]:
        """The classes whose shares are worth printing."""
        return list(range(len(self.classes)))

    def from_mean(self, mean: Floats) -> Floats:
        """Expected values, from the mean of the encoded response."""
        return mean

    def equivalent(self, first: Floats, second: Floats) -> bool:
        """Whether two encoded responses have the same likelihood under any model."""
        return np.array_equal(first, second)


@dataclass(frozen=True)
class Continuous(Outcome, tag="continuous"):
    classes = ()
    score_name = "R2"

    def encode(self, response: pd.Series) -> Floats:
        return as_numbers(response)

    def recode(self, response: pd.Series, variables: Variables) -> Floats:
        return as_numbers(response)

    def score(self, response: pd.Series, decided: Ints | Floats) -> Agreement:
        return Agreement.of_numbers(self.encode(response), decided.astype(float))

    def decide(self, expected: Floats, cutoffs: Floats) -> Floats:
        return expected

    def heading(self, variables: Variables) -> str:
        return f"mean {variables.response}"


@dataclass(frozen=True)
class Nominal(Outcome, tag="nominal"):
    classes: tuple[str, ...]
    score_name = "balanced accuracy"

    def encode(self, response: pd.Series) -> Floats:
        """Each token's position among the classes."""
        return as_codes(response).codes.astype(float)

    def recode(self, response: pd.Series, variables: Variables) -> pd.Categorical:
        return columns.coded(columns.recoded(response, self.classes), self.classes)

    def score(self, response: pd.Series, decided: Ints | Floats) -> Agreement:
        observed = codes_of(as_codes(response))
        return Agreement.of_classes(observed, decided.astype(np.intp), len(self.classes))

    def decide(self, expected: Floats, cutoffs: Floats) -> Ints:
        """The class whose probability is highest relative to its cut-off."""
        relative = ratio(expected, cutoffs)
        if self.application is not None:
            relative[:, self.application] -= 1e-9  # it must be above, not level with it
        return np.asarray(relative.round(11).argmax(1))


@dataclass(frozen=True)
class Ordinal(Nominal, tag="ordinal"):
    """Its classes are scored by position, for which those that no token has count too."""


@dataclass(frozen=True)
class Binary(Nominal, tag="binary"):
    """The application value against the rest."""

    application: int = field()

    def encode(self, response: pd.Series) -> Floats:
        return np.asarray(as_codes(response).codes == self.application, float)

    def recode(self, response: pd.Series, variables: Variables) -> pd.Categorical:
        held = as_codes(response)
        sides = np.where(
            held.isin(list(variables.application)), self.application, 1 - self.application
        )
        return columns.coded(np.where(held.isna(), -1, sides), self.classes)

    def shown(self) -> list[int]:
        return [self.application]

    def from_mean(self, mean: Floats) -> Floats:
        return np.column_stack([1 - mean, mean] if self.application else [mean, 1 - mean])

    def equivalent(self, first: Floats, second: Floats) -> bool:
        return np.array_equal(first, second) or np.array_equal(first, 1 - second)


def categorical_outcome(
    response: pd.Categorical, variables: Variables
) -> tuple[Outcome, pd.Categorical]:
    """The outcome that the variables ask for, and the response with its levels as those classes."""
    occurring = levels_in(response)
    if not variables.application:
        require(
            len(occurring) <= MOST_VARIANTS,
            f"{variables.response} has {len(occurring):,} variants, and the most is "
            f"{MOST_VARIANTS}; choose an application value or merge some.",
        )
        if response.ordered:
            return Ordinal(tuple(response.categories)), response
        return Nominal(tuple(occurring)), response.remove_unused_categories()
    counts = " + ".join(variables.application)
    others = [level for level in occurring if level not in variables.application]
    rest = " + ".join(others) if 0 < len(others) <= 2 else f"not {counts}"
    names = [
        counts if level in variables.application else rest if level in others else None
        for level in response.categories
    ]
    merged = columns.coded(codes_of(response), [*names, counts, rest])
    classes = tuple(merged.categories)
    return Binary(classes, classes.index(counts)), merged
