"""Every model looks alike: a `Recipe` fitted to tokens gives a `Model`, which predicts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from varbrul_tree import scores
from varbrul_tree.arrays import Floats, Ints, ratio
from varbrul_tree.data.columns import coded
from varbrul_tree.data.tokens import Sample, Tokens, select_tokens
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require
from varbrul_tree.progress import Progress, silent
from varbrul_tree.result import Result
from varbrul_tree.stored import Stored
from varbrul_tree.table import Table, sentences


class Recipe(Stored, ABC):
    """A procedure with its parameters. It holds nothing that was learnt from data."""

    is_tree: ClassVar[bool] = False
    """Trees take tokens with missing predictors, and make no use of grouping factors."""

    @abstractmethod
    def name(self, sample: Sample) -> str:
        """A short name for a row of a table."""

    @abstractmethod
    def describe(self) -> str:
        """The procedure and its parameters, as a phrase for a methods section."""

    @abstractmethod
    def fit(self, tokens: Tokens, progress: Progress = silent) -> "Model": ...

    def columns(self) -> tuple[str, ...]:
        """Columns that it needs beside the variables, such as the one naming the speaker."""
        return ()

    def for_prediction(self) -> "Recipe":
        """The same procedure, without the work that serves only its display."""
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


@dataclass(frozen=True, eq=False, repr=False)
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
        return self.sample.used

    def cutoffs(self) -> Floats:
        """The probability that each class must exceed to be predicted: its base rate."""
        return np.array(self.sample.shares)

    def decide(self, probabilities: Floats) -> Ints:
        """The class whose probability is highest relative to its cut-off."""
        relative = ratio(probabilities, self.cutoffs())
        if self.sample.application is not None:
            relative[:, self.sample.application] -= 1e-9  # it must be above, not level with it
        return np.asarray(relative.round(11).argmax(1))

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
        values, sample = self.expected(data), self.sample
        name = f"predicted_{sample.variables.response}"
        if not sample.classes:
            return pd.DataFrame({name: values}, index=data.index)
        decided = np.where(np.isnan(values).any(1), -1, self.decide(np.nan_to_num(values)))
        shown = range(len(sample.classes)) if sample.application is None else [sample.application]
        probabilities = {f"p_{sample.classes[i]}": values[:, i] for i in shown}
        return pd.DataFrame(
            {name: coded(decided, sample.classes), **probabilities}, index=data.index
        )

    def title(self) -> str:
        return f"{self.recipe.name(self.sample)} for {self.sample.variables.counting()}"

    def opening(self) -> Table:
        return sentences(f"Method: {self.recipe.describe()}.", *self.sample.account())

    def tokens_in(self, data: pd.DataFrame) -> Tokens:
        """Its tokens again, from the table that it was fitted to."""
        sample = self.sample
        also = [*self.recipe.columns(), *(name for name, _ in sample.left_out)]
        tokens = select_tokens(data, sample.variables, for_trees=self.recipe.is_tree, also=also)
        now = tokens.sample.checksums
        unchanged = all(now.get(name, then) == then for name, then in sample.checksums.items())
        require(
            len(tokens) == self.tokens and unchanged,
            "These are not the data that the model was fitted to; fit it again.",
        )
        return tokens

    def agreement(self, tokens: Tokens) -> "Agreement":
        values = self.expected(tokens.frame)
        return Agreement.of(tokens, self.decide(values) if self.sample.classes else values)


@dataclass(frozen=True, eq=False)
class Agreement(Stored):
    """How a model's predictions agree with some tokens."""

    score: float
    """Balanced accuracy, or R2 for a continuous response."""
    counts: Floats | None = None
    mean_absolute_error: float | None = None

    @classmethod
    def of(cls, tokens: Tokens, predicted: Ints | Floats) -> "Agreement":
        if classes := len(tokens.sample.classes):
            counts = scores.confusion(tokens.codes, predicted.astype(np.intp), classes)
            return cls(scores.balanced_accuracy(counts), counts)
        values = predicted.astype(float)
        error = scores.mean_absolute_error(tokens.values, values)
        return cls(scores.r_squared(tokens.values, values), None, error)

    def table(self, title: str, sample: Sample, decimals: int) -> Table:
        if self.counts is not None:
            return scores.confusion_table(title, sample.classes, self.counts, decimals)
        return sentences(
            f"{title}: R2 {self.score:.{decimals}f}; "
            f"mean absolute error {self.mean_absolute_error:.{decimals}f}."
        )
