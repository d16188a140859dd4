"""A criterion for tokens in a meaningful order: avoid long runs of held-out errors."""

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints
from varbrul_tree.data import Tokens, codes_of
from varbrul_tree.tree_search.engine.scoring import Trial


class LongRuns:
    def __init__(
        self, tokens: Tokens, element: str | None, unit: str | None, longest: int, every_token: bool
    ) -> None:
        """With `every_token` nothing is held out, and all tokens count instead."""
        self.observed = tokens.codes
        self.longest = longest
        self.every_token = every_token
        self.element = codes_of(tokens.factor(element)) if element else tokens.codes * 0
        self.order = np.argsort(self.element, kind="stable")
        self.unit = codes_of(tokens.factor(unit)) if unit else self.element

    def of(self, predicted: Ints, drawn: Bools) -> tuple[Ints, float, int]:
        """The units in which a long run starts, the accuracy, and the tokens in long runs."""
        rows = self.order if self.every_token else self.order[~drawn[self.order]]
        wrong = predicted[rows] != self.observed[rows]
        element = self.element[rows]
        goes_on = np.append(False, wrong[:-1] & (element[1:] == element[:-1]))[: len(rows)]
        starts = wrong & ~goes_on
        lengths = np.bincount(np.cumsum(starts)[wrong] - 1)
        long = lengths > self.longest
        accuracy = 1 - wrong.mean() if len(rows) else np.nan
        return np.unique(self.unit[rows[starts][long]]), accuracy, int(lengths[long].sum())

    def criterion(self, trial: Trial) -> Floats:
        by_row = trial.own_predicted.take(trial.scorer.own_patterns.of_row, 1)
        found = [self.of(*each) for each in zip(by_row, trial.draws.unpacked().rows, strict=True)]
        keys = np.array([(-len(units), accuracy, -tokens) for units, accuracy, tokens in found])
        keys[np.isnan(keys[:, 1])] = np.nan  # a tree with nothing held out has passed no test
        if self.every_token:
            keys[trial.accuracies.mean(1) == 0.5] = np.nan
        return keys
