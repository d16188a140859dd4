"""Two recipes that only a comparison needs: the baseline, and regression as it comes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, Progress, Table, silent
from varbrul_tree.data import Sample, Tokens
from varbrul_tree.models import Model, Recipe
from varbrul_tree.regression import Regression, curve_df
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


@dataclass(frozen=True)
class AllPredictors(Recipe):
    """Regression with or without the grouping factors."""

    mixed: bool
    curves: bool = False
    """Whether each continuous predictor gets a curve, if it has the values for one."""

    def name(self, sample: Sample) -> str:
        kind = "mixed" if self.mixed else "glm" if sample.classes else "lm"
        return f"{kind} (curves)" if self.curves else kind

    def describe(self) -> str:
        curves = ", and a natural cubic spline for each number" if self.curves else ""
        return (
            f"regression on all predictors, {'with' if self.mixed else 'without'} random "
            f"effects{curves}"
        )

    def fit(self, tokens: Tokens, progress: Progress = silent) -> Model:
        return Regression(inference=self.inference).fit(self._used(tokens))

    def predictor(self, tokens: Tokens) -> Model:
        return Regression().predictor(self._used(tokens))

    def _used(self, tokens: Tokens) -> Tokens:
        variables = tokens.variables if self.mixed else tokens.variables.fixed_only()
        if self.curves:
            variables = replace(variables, curves=possible_curves(tokens) | variables.curve_dfs)
        return tokens.using(variables)


def possible_curves(tokens: Tokens) -> dict[str, int]:
    """For the continuous predictors that are straight so far, the df of a curve."""
    variables = tokens.variables
    straight = (
        n for n in variables.predictors if variables.is_continuous(n) and n not in variables.curves
    )
    return {name: df for name in straight if (df := curve_df(tokens.frame[name].to_numpy()))}
