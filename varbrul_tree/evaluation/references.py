"""Two recipes that only a comparison needs: the baseline, and regression for several variants."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, Progress, Table, counted, ratio, silent
from varbrul_tree.data import Sample, Tokens
from varbrul_tree.models import Model, Recipe
from varbrul_tree.regression import FAMILIES, BareRegression, Regression
from varbrul_tree.results import STANDARD, Display


@dataclass(frozen=True, eq=False)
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
        return [self.opening()]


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


@dataclass(frozen=True, eq=False)
class Regressions(Model):
    by_class: tuple[BareRegression, ...]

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

    def name(self, sample: Sample) -> str:
        return "mixed" if self.mixed else "glm" if sample.classes else "lm"

    def describe(self) -> str:
        return f"regression on all predictors, {'with' if self.mixed else 'without'} random effects"

    def fit(self, tokens: Tokens, progress: Progress = silent) -> Model:
        return self._by(Regression(inference=self.inference).fit, tokens)

    def predictor(self, tokens: Tokens) -> Model:
        return self._by(Regression().predictor, tokens)

    def _by(self, regress: Callable[[Tokens], BareRegression], tokens: Tokens) -> Model:
        tokens = tokens if self.mixed else tokens.using(tokens.variables.fixed_only())
        if type(tokens.sample.outcome) in FAMILIES:
            return regress(tokens)
        variants = range(len(tokens.sample.classes))
        return Regressions(
            self, tokens.sample, tuple(regress(tokens.one_against_rest(i)) for i in variants)
        )
