"""Repeated measurements: classifying speakers, when the response is a property of theirs."""

import numpy as np
import scipy

from varbrul_tree.arrays import Bools, Floats, sum_by
from varbrul_tree.data.columns import codes_of
from varbrul_tree.data.tokens import Tokens
from varbrul_tree.errors import require
from varbrul_tree.optimizers.engine.best_tree import BestTree
from varbrul_tree.optimizers.engine.plans import large_class
from varbrul_tree.optimizers.engine.scoring import Trial
from varbrul_tree.table import Cell, Table
from varbrul_tree.words import listed


class Verdicts:
    """A speaker of the smaller class is right if more than the threshold of their tokens are;
    one of the larger class, if at least that share are."""

    def __init__(self, tokens: Tokens, element: str, threshold: float) -> None:
        response = tokens.variables.response
        require(
            len(tokens.sample.classes) == 2, "Speakers can be classified only into two classes."
        )
        require(0 <= threshold <= 1, "The share of a speaker's tokens must lie between 0 and 1.")
        require(
            tokens.constant_within(response, element),
            f"{response} varies within a level of {element}, so those cannot be classified.",
        )
        factor = tokens.occurring(element)
        self.tokens, self.element, self.threshold = tokens, element, threshold
        self.names, self.of_row = factor.categories, codes_of(factor)
        self.sizes = sum_by(self.of_row, None, len(self.names))
        self.second = sum_by(self.of_row, tokens.codes * 1.0, len(self.names)) > 0

    def _right(self, predicted_second: Floats) -> Bools:
        """From the number of each speaker's tokens that are predicted to be of the second class."""
        share = np.where(self.second, predicted_second, self.sizes - predicted_second) / self.sizes
        is_large = self.second == bool(large_class(self.tokens))
        return np.where(is_large, share >= self.threshold, share > self.threshold)

    def criterion(self, trial: Trial) -> Floats:
        """Balanced accuracy over speakers."""
        patterns = trial.scorer.own_patterns
        where, shape = (self.of_row, patterns.of_row), (len(self.names), len(patterns))
        counts = scipy.sparse.coo_array((np.ones(len(self.of_row)), where), shape)
        right = self._right(np.asarray(counts @ (trial.own_predicted.T * 1.0)).T)
        return np.asarray((right[:, self.second].mean(1) + right[:, ~self.second].mean(1)) / 2)

    def table(self, model: BestTree) -> Table:
        predicted = model.decide(model.expected(self.tokens.frame))
        right = self._right(sum_by(self.of_row, predicted * 1.0, len(self.names)))
        members = ~self.second, self.second
        rows: list[list[Cell]] = [
            [name, int(of.sum()), right[of].mean(), listed(self.names[of & ~right], 30)]
            for name, of in zip(self.tokens.sample.classes, members, strict=True)
        ]
        rows.append(["balanced", len(right), np.mean([right[of].mean() for of in members]), ""])
        title = f"Classifying each {self.element}: {model.shown.title}"
        return Table(title, ["class", "levels", "share right", "wrong"], rows)
