"""Refit recipes without each fold in turn, and pool what they predict for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from varbrul_tree.base import Floats, Ints, Progress, UserError, logit, run_jobs
from varbrul_tree.data import Tokens, coded
from varbrul_tree.models import Model, Recipe

EVERY_TOKEN = -1
SECONDS_PER_TOKEN = 1e-5
"""A low estimate of what one fold takes."""


def folds_of_units(unit: Ints, folds: int, rng: Generator) -> Ints:
    return np.asarray(rng.permutation(unit.max() + 1)[unit] % folds)


def folds_of_tokens(tokens: Tokens, folds: int, rng: Generator) -> Ints:
    """Stratified: dealt out in turn along the response."""
    response = tokens.codes if tokens.sample.classes else tokens.values
    order = np.lexsort((rng.random(len(tokens)), response))
    hands = np.argsort(rng.random((len(tokens) // folds + 1, folds)), axis=1)
    dealt = np.arange(len(tokens)) % folds if tokens.sample.classes else hands.ravel()
    return np.asarray(dealt[np.argsort(order)])


def as_new(tokens: Tokens, groups: Sequence[str]) -> Tokens:
    """The same tokens, as if no model had met their speakers or words."""
    nothing = coded(np.full(len(tokens), -1), [])
    blanked = {name: nothing for name in groups if name not in tokens.variables.predictors}
    return replace(tokens, frame=tokens.frame.assign(**blanked))


@dataclass(frozen=True)
class Predictions:
    """Per token. For a continuous response, only `decided` holds anything."""

    decided: Floats
    likeliest: Floats
    """The class at a cut-off of 0.5."""
    margins: Floats
    """Each class's log-odds minus its cut-off's, which can be pooled across folds."""

    @classmethod
    def of(cls, model: Model, tokens: Tokens) -> "Predictions":
        expected = model.expected(tokens.frame)
        if not tokens.sample.classes:
            return cls(expected, expected, expected)
        margins = logit(expected) - logit(model.cutoffs())
        decided = model.decide(expected)
        if model.sample.application is not None:
            expected[:, model.sample.application] -= 1e-9
        return cls(decided.astype(float), expected.argmax(1).astype(float), margins)


@dataclass(frozen=True)
class FoldResult:
    """What one recipe gave in one fold."""

    predictions: Predictions
    size: str
    undersampled: bool
    failure: str = ""


@dataclass(frozen=True)
class Validated:
    recipe: Recipe
    whole: FoldResult
    held_out: Predictions
    failures: list[str]
    """Why it could not be fitted in some folds, where the baseline then stands in."""

    def is_like(self, other: "Validated") -> bool:
        pairs = (self.held_out, other.held_out), (self.whole.predictions, other.whole.predictions)
        return all(
            np.allclose(a.decided, b.decided, rtol=1e-9, atol=0)
            and np.allclose(a.margins, b.margins, atol=1e-6)
            for a, b in pairs
        )


def cross_validate(
    tokens: Tokens, recipes: Sequence[Recipe], fold: Ints, unseen: Sequence[str], progress: Progress
) -> list[Validated]:
    """The first recipe is the baseline. No model is told a held-out token's level of the grouping
    factors in `unseen`."""
    numbers = [EVERY_TOKEN, *np.unique(fold).tolist()]
    work = partial(_one_fold, tokens, recipes, fold, unseen)
    by_fold = list(run_jobs(work, numbers, len(numbers), progress, len(tokens) * SECONDS_PER_TOKEN))
    in_place = np.argsort(np.argsort(fold, kind="stable"))
    validated = []
    for recipe, (whole, *parts) in zip(recipes, zip(*by_fold, strict=True), strict=True):
        pooled = (
            np.concatenate([getattr(part.predictions, name) for part in parts])[in_place]
            for name in ("decided", "likeliest", "margins")
        )
        failures = [part.failure for part in parts if part.failure]
        validated.append(Validated(recipe, whole, Predictions(*pooled), failures))
    return validated


def _one_fold(
    tokens: Tokens, recipes: Sequence[Recipe], fold: Ints, unseen: Sequence[str], number: int
) -> list[FoldResult]:
    training = tokens.subset(fold != number)
    scored = training if number == EVERY_TOKEN else as_new(tokens.subset(fold == number), unseen)

    def result(recipe: Recipe) -> FoldResult:
        model = recipe.predictor(training)
        return FoldResult(Predictions.of(model, scored), model.size(), model.undersampled)

    baseline = result(recipes[0])
    results = []
    # Searches stand last. Their gate makes many tests at once, which single trees then reuse.
    for recipe in reversed(recipes[1:]):
        try:
            results.append(result(recipe))
        except UserError as error:
            results.append(FoldResult(baseline.predictions, "", False, str(error)))
    return [baseline, *reversed(results)]
