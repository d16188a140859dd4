"""Every model looks alike: a `Recipe` fitted to tokens gives a `Model`, which predicts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Floats,
    Ints,
    Progress,
    Stored,
    Table,
    check_fields,
    listed,
    require,
    sentences,
    shared,
    silent,
)
from varbrul_tree.data import (
    GROUPED,
    INFERENCE,
    Agreement,
    Sample,
    Tokens,
    Variables,
    coded,
    select_tokens,
)
from varbrul_tree.results import STANDARD, Display, Result


@dataclass(frozen=True, kw_only=True)
class Recipe(Stored, ABC):
    """A procedure with its parameters. It holds nothing that was learnt from data."""

    inference: str = shared(INFERENCE)

    is_tree: ClassVar[bool] = False
    """Trees take tokens with missing predictors."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_fields(self)

    @abstractmethod
    def name(self, sample: Sample) -> str:
        """A short name for a row of a table."""

    @abstractmethod
    def describe(self) -> str:
        """The procedure and its parameters, as a phrase for a methods section."""

    def describe_for(self, model: "Model") -> str:
        """The same for one of its models, with whatever the tokens decided about the procedure."""
        return self.describe()

    @abstractmethod
    def fit(self, tokens: Tokens, progress: Progress = silent) -> "Model": ...

    def predictor(self, tokens: Tokens) -> "Model":
        """A model that predicts as `fit`'s does, without the work that serves only its display."""
        return self.fit(tokens)

    def columns(self) -> tuple[str, ...]:
        """Columns that it needs beside the variables, such as the one naming the speaker."""
        return ()

    def allows_for_groups(self, sample: Sample) -> bool:
        return self.inference == GROUPED and bool(sample.groups)

    def for_prediction(self) -> "Recipe":
        """The same procedure, with the defaults for all that cannot change a prediction."""
        return self

    def run(self, data: pd.DataFrame, variables: Variables, progress: Progress = silent) -> "Model":
        return self.fit(self.select(data, variables), progress)

    def select(self, data: pd.DataFrame, variables: Variables) -> Tokens:
        return select_tokens(data, variables, for_trees=self.is_tree, also=self.columns())


class Predicting(Result, Stored):
    """What a session keeps by name: a model, or several for outcomes that go together."""

    @abstractmethod
    def title(self) -> str:
        """What it is, in a few words."""

    @abstractmethod
    def predictions(self, data: pd.DataFrame) -> pd.DataFrame:
        """Its predictions for any tokens, as columns to put beside them."""


@dataclass(frozen=True, eq=False)
class Model(Predicting):
    recipe: Recipe
    sample: Sample

    undersampled: ClassVar[bool] = False

    @abstractmethod
    def expected(self, data: pd.DataFrame) -> Floats:
        """Per row, each class's probability (rows by classes), or the expected value."""

    @abstractmethod
    def size(self) -> str:
        """How large it is, in parameters or leaves."""

    @property
    def tokens(self) -> int:
        """The number of tokens it was fitted to."""
        return self.sample.tally.used

    def cutoffs(self) -> Floats:
        """The probability that each class must exceed to be predicted: its base rate."""
        return np.array(self.sample.shares)

    def decide(self, expected: Floats) -> Ints | Floats:
        """Per row, the class or the value that it predicts."""
        return self.sample.outcome.decide(expected, self.cutoffs())

    def predict(self, data: pd.DataFrame) -> "pd.Series[float] | pd.DataFrame":
        """Per row: the application value's probability, the expected value, or a probability
        for each variant."""
        values = self.expected(data)
        if self.sample.application is not None:
            values = values[:, self.sample.application]
        if values.ndim == 2:
            return pd.DataFrame(values, index=data.index, columns=list(self.sample.classes))
        return pd.Series(values, index=data.index, name="prediction")

    def predictions(self, data: pd.DataFrame) -> pd.DataFrame:
        values = self.expected(data)
        sample = self.sample
        name = f"predicted_{sample.variables.response}"
        if not sample.classes:
            return pd.DataFrame({name: values}, index=data.index)
        decided = np.where(np.isnan(values).any(1), -1, self.decide(np.nan_to_num(values)))

        probabilities = {f"p_{sample.classes[i]}": values[:, i] for i in sample.outcome.shown()}
        return pd.DataFrame(
            {name: coded(decided, sample.classes), **probabilities}, index=data.index
        )

    def title(self) -> str:
        return f"{self.recipe.name(self.sample)} for {self.sample.variables.counting()}"

    def outline(self) -> str:
        """What tells it from other models of its kind."""
        return f"{' + '.join(self.sample.variables.predictors)}; {self.size()}"

    def opening(self) -> Table:
        return sentences(f"Method: {self.recipe.describe_for(self)}.", *self.sample.account())

    def tokens_in(self, data: pd.DataFrame) -> Tokens:
        """Its tokens again, from the table that it was fitted to."""
        sample = self.sample
        also = [*self.recipe.columns(), *(name for name, _ in sample.tally.left_out)]
        tokens = select_tokens(data, sample.variables, for_trees=self.recipe.is_tree, also=also)
        now = tokens.sample.checksums
        unchanged = all(now.get(name, then) == then for name, then in sample.checksums.items())
        require(
            len(tokens) == self.tokens and unchanged,
            "These are not the data that the model was fitted to; fit it again.",
        )
        return tokens

    def agreement(self, tokens: Tokens) -> Agreement:
        return tokens.agreement(self.decide(self.expected(tokens.frame)))

    def methods(self, display: Display = STANDARD) -> list[str]:
        variables = self.sample.variables
        return [
            f"In {self.sample.tally.in_passing()}, {variables.counting()} was modelled on "
            f"{listed(variables.predictors, 50)} by {self.recipe.describe_for(self)}."
        ]
