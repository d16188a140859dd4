"""What RePrInDT and OptPrInDT find of each pair of shares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from varbrul_tree.base import Floats, Ints, Table, percentages
from varbrul_tree.results import NOT_ENOUGH
from varbrul_tree.tree_search.engine.findings import Context, Finding, Gist, accuracy_cells

Pair = tuple[float, float]
"""A share of the larger class, and one of the smaller."""


@dataclass(frozen=True, eq=False)
class ByShares(Finding, tag="by_shares"):
    kind: str
    """"best", "held_out" or "ensemble"."""
    pairs: tuple[Pair, ...]
    accuracies: Floats
    """Pairs by classes."""

    @classmethod
    def of(cls, kind: str, leaders: Mapping[Pair, Ints], score: Callable[[Ints], Floats]) -> Self:
        return cls(kind, tuple(leaders), np.array([*map(score, leaders.values())]))

    def table(self, context: Context) -> Table:
        titles = {
            "best": f"Best tree for each pair of shares, {context.scored_on}",
            "held_out": "Best on its own held-out tokens",
            "ensemble": "Ensemble of the best three",
        }
        rows = [[*p, *accuracy_cells(a)] for p, a in zip(self.pairs, self.accuracies, strict=True)]
        return Table(
            titles[self.kind], ["larger", "smaller", *context.accuracy_columns()], rows, labels=2
        )


@dataclass(frozen=True)
class Losses(Finding, tag="permutation_losses"):
    by_predictor: dict[str, float]
    seed: int

    def table(self, context: Context) -> Table:
        title = (
            f"Predictor ranking: mean loss in balanced accuracy when shuffled (seed {self.seed})"
        )
        return Table(title, ["predictor", "loss"], list(self.by_predictor.items()))

    def gist(self, context: Context) -> Gist:
        losses = self.by_predictor
        useful = [f"{name} ({context.number(loss)})" for name, loss in losses.items() if loss > 0]
        said = f"There is {NOT_ENOUGH} that any predictor helps the best trees."
        if useful:
            leaders = ", then ".join(useful[:2])
            said = f"The best trees rely most on {leaders}. The order may be chance."
        return Gist(said, self.table(context))


@dataclass(frozen=True, eq=False)
class Grids(Finding, tag="grids"):
    """The best tree of each."""

    numbers: tuple[int | None, ...]
    """None is the final search."""
    pairs: tuple[Pair, ...]
    accuracies: Floats
    best: Pair

    def table(self, context: Context) -> Table:
        rows = [
            [f"grid {number}" if number else "final", *pair, *accuracy_cells(accuracies)]
            for number, pair, accuracies in zip(
                self.numbers, self.pairs, self.accuracies, strict=True
            )
        ]
        large, small = self.best
        return Table(
            f"Best tree of each step, {context.scored_on}",
            ["step", "larger", "smaller", *context.accuracy_columns()],
            rows,
            [f"The best tree drew {large:.4g} of the larger class and {small:.4g} of the smaller."],
        )

    def gist(self, context: Context) -> Gist:
        large, small = percentages(self.best)
        larger = int(np.argmax(context.sample.shares))
        common = context.sample.classes[larger]
        rare = context.sample.classes[1 - larger]
        scores = self.accuracies.mean(1)
        return Gist(
            f"The best tree drew {large} of the tokens of {common} and {small} of {rare}. The "
            f"steps' best scores differ by at most {context.number(np.ptp(scores))}.",
            replace(self.table(context), notes=()),
        )
