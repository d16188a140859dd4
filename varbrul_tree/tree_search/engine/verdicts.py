"""Repeated measurements: classifying speakers, when the response is a property of theirs."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from varbrul_tree.base import Bools, Cell, Floats, Table, listed, require, sum_by
from varbrul_tree.data import Tokens, codes_of
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.engine.findings import Context, Finding, Gist
from varbrul_tree.tree_search.engine.plans import large_class
from varbrul_tree.tree_search.engine.scoring import Trial
from varbrul_tree.trees import TITLES


class Verdicts:
    """A speaker of the smaller class is right if more than the threshold of their tokens are;
    one of the larger class, if at least that share are."""

    def __init__(self, tokens: Tokens, element: str, threshold: float) -> None:
        response = tokens.variables.response
        require(
            len(tokens.sample.classes) == 2, "Speakers can be classified only into two classes."
        )

        require(
            tokens.constant_within(response, element),
            f"{response} varies within a level of {element}, so those cannot be classified.",
        )
        factor = tokens.occurring(element)
        self.tokens = tokens
        self.element = element
        self.threshold = threshold
        self.names = factor.categories
        self.of_row = codes_of(factor)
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
        where = (self.of_row, patterns.of_row)
        shape = (len(self.names), len(patterns))
        counts = scipy.sparse.coo_array((np.ones(len(self.of_row)), where), shape)
        right = self._right(np.asarray(counts @ (trial.own_predicted.T * 1.0)).T)
        return np.asarray((right[:, self.second].mean(1) + right[:, ~self.second].mean(1)) / 2)

    def of(self, model: BestTree) -> "Classified":
        predicted = model.decide(model.expected(self.tokens.frame))
        right = self._right(sum_by(self.of_row, predicted * 1.0, len(self.names)))
        members = ~self.second, self.second
        sizes = tuple(int(member.sum()) for member in members)
        wrong = tuple(tuple(self.names[member & ~right]) for member in members)
        return Classified(self.element, model.shown.role, sizes, wrong)


@dataclass(frozen=True)
class Classified(Finding, tag="classified_speakers"):
    element: str
    role: str
    """Of the tree."""
    speakers: tuple[int, ...]
    """Per class, as is the next."""
    wrong: tuple[tuple[str, ...], ...]

    def table(self, context: Context) -> Table:
        right = [(n - len(names)) / n for n, names in zip(self.speakers, self.wrong, strict=True)]
        each = zip(context.sample.classes, self.speakers, right, self.wrong, strict=True)
        rows: list[list[Cell]] = [
            [name, n, share, listed(names, 30)] for name, n, share, names in each
        ]
        rows.append(["balanced", sum(self.speakers), float(np.mean(right)), ""])
        tree = TITLES[self.role].format(of=context.sample.variables.counting())
        columns = ["class", "levels", "share right", "wrong"]
        return Table(f"Classifying each {self.element}: {tree}", columns, rows)

    def gist(self, context: Context) -> Gist:
        every = sum(self.speakers)
        right = every - sum(map(len, self.wrong))
        return Gist(
            f"The tree puts {right} of the {every} levels of {self.element} in the right class.",
            replace(self.table(context), title=f"Classifying each {self.element}"),
        )
