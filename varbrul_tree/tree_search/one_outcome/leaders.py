"""The leading trees of a search on classes, singly and as ensembles."""

from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Cell, Floats, Ints, Table, sentences
from varbrul_tree.data import class_accuracies
from varbrul_tree.tree_search.engine.best_tree import BestTree, baseline_notes
from varbrul_tree.tree_search.engine.findings import (
    Context,
    Finding,
    Gist,
    accuracy_cells,
    against_whole,
    balanced,
)
from varbrul_tree.tree_search.engine.search import Ranking, ranked

PLACES = ("best", "second", "third")


def held_out_order(ranking: Ranking) -> Ints:
    """The trees by balanced accuracy outside their draws; none if a class is drawn whole, or
    if those tokens had a say in the splits."""
    scores = ranking.held_out.mean(1)
    return ranked(scores, ranking.accepted & ~np.isnan(scores) & (not ranking.gate_saw_all))


@dataclass(frozen=True, eq=False)
class Leaders(Finding, tag="leaders"):
    accuracies: Floats
    """Trees by classes: up to three leaders, and last the tree on all tokens."""
    leaves: tuple[int, ...]
    whole_is_acceptable: bool

    @classmethod
    def of(cls, ranking: Ranking, whole: BestTree) -> "Leaders":
        assert whole.fitted.counts is not None
        top = ranking.order[: len(PLACES)]
        accuracies = np.vstack([ranking.accuracies[top], class_accuracies(whole.fitted.counts)])
        leaves = tuple(len(tree.leaves) for tree in (*map(ranking.tree, top), whole.tree))
        return cls(accuracies, leaves, whole.acceptable)

    def table(self, context: Context) -> Table:
        names = [*PLACES[: len(self.leaves) - 1], "grown on all tokens"]
        each = zip(names, self.accuracies, self.leaves, strict=True)
        return Table(
            f"Leading trees, {context.scored_on}",
            ["tree", *context.accuracy_columns(), "leaves"],
            [[name, *accuracy_cells(accuracies), leaves] for name, accuracies, leaves in each],
            baseline_notes(self.whole_is_acceptable),
        )

    def gist(self, context: Context) -> Gist:
        scores = [balanced(each) for each in self.accuracies]
        return Gist(against_whole("Balanced accuracy is", scores[0], scores[-1], context))


@dataclass(frozen=True, eq=False)
class HeldOutLeaders(Finding, tag="held_out_leaders"):
    accuracies: Floats
    """Trees by classes; NaN for a class that is drawn whole."""

    @classmethod
    def of(cls, ranking: Ranking) -> "HeldOutLeaders":
        order = held_out_order(ranking)
        return cls(ranking.held_out[(order if len(order) else ranking.order)[: len(PLACES)]])

    def table(self, context: Context) -> Table:
        columns = context.accuracy_columns()
        known = np.flatnonzero(~np.isnan(self.accuracies).all(0))
        placed = list(zip(PLACES, self.accuracies, strict=False)) if len(known) else []
        if not np.isnan(self.accuracies).any():
            title = "Held-out ranking: each tree on the tokens it was not grown on"
            return Table(title, ["tree", *columns], [[p, *accuracy_cells(a)] for p, a in placed])
        return Table(
            "Held-out accuracy of the leading trees",
            ["tree", *(columns[i] for i in known)],
            [[place, *accuracies[known].tolist()] for place, accuracies in placed],
            ["A class is drawn whole, so trees cannot be ranked by held-out balanced accuracy."],
        )


@dataclass(frozen=True)
class NothingHeldOut(Finding, tag="nothing_held_out"):
    def table(self, context: Context) -> Table:
        return sentences(
            "There are no held-out scores, because every token had a say in the grouped tests. "
            "The side-by-side comparison holds out whole speakers."
        )


@dataclass(frozen=True, eq=False)
class Ensembles(Finding, tag="ensembles"):
    """Of all accepted trees, of the best three, and of the upper half."""

    trees: tuple[int, ...]
    accuracies: Floats
    held_out_means: tuple[float | None, ...]

    @classmethod
    def of(cls, ranking: Ranking) -> "Ensembles":
        def members(order: Ints, scores: Floats) -> list[Ints]:
            upper = order[scores[order] >= np.median(scores) - 1e-12] if len(order) else order
            return [order, order[:3], upper]

        held_out = ranking.held_out.mean(1)
        voters = members(ranking.order, ranking.scores)
        singles = members(held_out_order(ranking), held_out)
        return cls(
            tuple(map(len, voters)),
            np.array([ranking.ensemble(each) for each in voters]),
            tuple(float(held_out[each].mean()) if len(each) else None for each in singles),
        )

    def table(self, context: Context) -> Table:
        names = "all accepted", "best three", "upper half"
        each = zip(names, self.trees, self.accuracies, self.held_out_means, strict=True)
        title = "Ensembles, by majority vote"
        columns = ["ensemble", "trees", *context.accuracy_columns(), "held-out mean"]
        rows: list[list[Cell]] = [
            [name, n, *accuracy_cells(right), mean] for name, n, right, mean in each if n
        ]
        if all(mean is None for mean in self.held_out_means):
            return Table(title, columns[:-1], [row[:-1] for row in rows])
        note = "The held-out mean is of single trees, picked by the same rule from held-out scores."
        return Table(title, columns, rows, [note])
