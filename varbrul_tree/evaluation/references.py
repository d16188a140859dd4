"""Two recipes that only a comparison needs: the baseline, and regression for several variants."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Floats, Ints, ratio
from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.model import Model, Recipe
from varbrul_tree.progress import Progress, silent
from varbrul_tree.regression.model import Regression, RegressionModel
from varbrul_tree.result import STANDARD, Display
from varbrul_tree.table import Table, sentences
from varbrul_tree.words import counted


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Model):
    value: Floats
    commonest: int

    def expected(self, data: pd.DataFrame) -> Floats:
        return np.repeat(self.value[None], len(data), 0)

    def decide(self, probabilities: Floats) -> Ints:
        return np.full(len(probabilities), self.commonest)

    def size(self) -> str:
        return ""

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [sentences(self.recipe.describe())]


@dataclass(frozen=True)
class Baseline(Recipe):
    commonest: int
    """Fixed for all folds. Chosen per fold, it would score below chance on even classes."""

    def name(self, sample: Sample) -> str:
        return "baseline"

    def describe(self) -> str:
        return "the commonest variant, or the mean, for every token"

    def fit(self, tokens: Tokens, progress: Progress = silent) -> Constant:
        value = np.array(tokens.sample.shares or tokens.values.mean())
        return Constant(self, tokens.sample, value, self.commonest)


@dataclass(frozen=True, eq=False, repr=False)
class Regressions(Model):
    by_class: tuple[RegressionModel, ...]

    def expected(self, data: pd.DataFrame) -> Floats:
        own = np.column_stack([model.expected(data)[:, 0] for model in self.by_class])
        return np.where(np.isnan(own), own, ratio(own, own.sum(1, keepdims=True), 1 / own.shape[1]))

    def size(self) -> str:
        return counted(sum(model.fit.parameters for model in self.by_class), "parameter")

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [table for model in self.by_class for table in model.tables(display)]

    def details(self, display: Display = STANDARD) -> list[Table]:
        return [table for model in self.by_class for table in model.details(display)]


@dataclass(frozen=True)
class AnyResponse(Recipe):
    """Regression with or without the grouping factors; for several variants, each against the
    rest."""

    mixed: bool
    errors: bool = True

    def name(self, sample: Sample) -> str:
        return "mixed" if self.mixed else "glm" if sample.classes else "lm"

    def describe(self) -> str:
        return f"regression on all predictors, {'with' if self.mixed else 'without'} random effects"

    def for_prediction(self) -> "AnyResponse":
        return replace(self, errors=False)

    def fit(self, tokens: Tokens, progress: Progress = silent) -> Model:
        regression, sample = Regression(errors=self.errors), tokens.sample
        tokens = tokens if self.mixed else tokens.using(tokens.variables.fixed_only())
        if sample.application is not None or not sample.classes:
            return regression.fit(tokens)
        by_class = (regression.fit(tokens.one_against_rest(i)) for i in range(len(sample.classes)))
        return Regressions(self, tokens.sample, tuple(by_class))
