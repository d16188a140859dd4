"""Which shares of the two classes to draw: RePrInDT compares them, OptPrInDT homes in on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from varbrul_tree.arrays import Floats, Ints
from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.errors import require
from varbrul_tree.model import Agreement
from varbrul_tree.optimizers.engine import plans
from varbrul_tree.optimizers.engine.best_tree import BestTree, optimism, with_standing
from varbrul_tree.optimizers.engine.scoring import classify
from varbrul_tree.optimizers.engine.search import NoTreeAccepted, Ranking
from varbrul_tree.optimizers.one_outcome.two_class import (
    Undersampling,
    accuracy_cells,
    accuracy_columns,
    evening_share,
    held_out_order,
)
from varbrul_tree.progress import Progress, part
from varbrul_tree.table import Table
from varbrul_tree.trees.display import ShownTree
from varbrul_tree.trees.tree import Tree
from varbrul_tree.words import listed, percentages

Pair = tuple[float, float]
"""A share of the larger class, and one of the smaller."""


@dataclass(frozen=True, kw_only=True)
class ShareGrid(Undersampling):
    large: Sequence[float] = ()
    """By default 0.8, 1 and 1.2 times the share that evens the classes."""
    small: Sequence[float] = (0.9, 1.0)

    def name(self, sample: Sample) -> str:
        return "RePrInDT"

    def describe(self) -> str:
        large = listed(percentages(self.large)) or "0.8, 1 and 1.2 times the evening share"
        return (
            f"RePrInDT, {self.repetitions:,} trees for each pairing of {large} of the larger class "
            f"with {listed(percentages(self.small))} of the smaller ({self.conditions()})"
        )

    def pairs(self, tokens: Tokens) -> list[Pair]:
        plans.require_two_classes(tokens)
        around = dict.fromkeys(min(1.0, times * evening_share(tokens)) for times in (0.8, 1, 1.2))
        return list(product(self.large or around, self.small or (1.0,)))

    def tree_count(self, tokens: Tokens) -> int:
        return self.repetitions * len(self.pairs(tokens))

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        pairs, rng = self.pairs(tokens), self.rng()
        plan = self.plan(tokens, pairs, self.repetitions)
        ranking = self.searcher(tokens, validation).search(plan, rng, progress=progress)
        best = self.winner(ranking, tokens, validation)
        if not self.report:
            return best

        def by_pair(order: Ints) -> dict[Pair, Ints]:
            found = ((pair, order[plan.part_of(order) == i][:3]) for i, pair in enumerate(pairs))
            return {pair: leaders for pair, leaders in found if len(leaders)}

        def table(title: str, leaders: dict[Pair, Ints], score: Callable[[Ints], Floats]) -> Table:
            rows = [[*pair, *accuracy_cells(score(draws))] for pair, draws in leaders.items()]
            return Table(
                title, ["larger", "smaller", *accuracy_columns(tokens.sample)], rows, labels=2
            )

        leaders = by_pair(ranking.order)
        held_out = leaders | by_pair(held_out_order(ranking))
        more = (
            table("Best on its own held-out tokens", held_out, lambda d: ranking.held_out[d[0]]),
            table("Ensemble of the best three", leaders, ranking.ensemble),
        )
        top = ranking.scores[ranking.best]
        tied = tuple(
            ShownTree.of(f"As good, with shares {a:.3g} and {b:.3g}", ranking.tree(first), tokens)
            for (a, b), (first, *_) in leaders.items()
            if first != ranking.best and abs(ranking.scores[first] - top) <= 1e-12
        )
        trees = [ranking.tree(draw) for draws in leaders.values() for draw in draws]
        losses = self._losses(trees, tokens, ranking.scorer.tokens, rng)
        each = f"Best tree for each pair of shares, {best.scored_on}"
        lost = f"Predictor ranking: mean loss in balanced accuracy when shuffled (seed {self.seed})"
        findings = (
            table(each, leaders, lambda d: ranking.accuracies[d[0]]),
            Table(lost, ["predictor", "loss"], list(losses.items())),
        )
        best = with_standing(best, ranking, *findings)
        return replace(best, more=more, other_trees=tied, importance=losses)

    def _losses(
        self, trees: list[Tree], tokens: Tokens, scoring: Tokens, rng: np.random.Generator
    ) -> dict[str, float]:
        def score(tree: Tree, name: str | None = None) -> float:
            frame = scoring.frame.assign(**{name: shuffled[name]}) if name else scoring.frame
            decided = classify(tree.expected(frame), plans.large_class(tokens), self.threshold)
            return Agreement.of(scoring, decided).score

        names = tokens.variables.predictors
        shuffled = {
            name: scoring.frame[name].array[rng.permutation(len(scoring))] for name in names
        }
        losses = dict.fromkeys(names, 0.0)
        for tree in trees:
            intact = score(tree)
            for name in dict.fromkeys(split.variable for split in tree.splits):
                losses[name] += (intact - score(tree, name)) / len(trees)
        return dict(sorted(losses.items(), key=lambda item: -item[1]))


@dataclass(frozen=True, kw_only=True)
class ShareSearch(Undersampling):
    large: float | None = None
    """The highest share of the larger class in the first grid; by default, the evening share."""
    small: float = 0.9
    large_step: float | None = None
    """By default, a ninth of the evening share."""
    small_step: float = 0.1
    steps: int = 3

    def name(self, sample: Sample) -> str:
        return "OptPrInDT"

    def describe(self) -> str:
        return (
            f"OptPrInDT, {self.steps} ever finer grids of class shares, then {self.repetitions:,} "
            f"trees at the best pair ({self.conditions()})"
        )

    def _draws(self) -> list[int]:
        require(1 <= self.steps <= 3, "OptPrInDT takes from 1 to 3 steps.")
        require(self.repetitions >= 24, "OptPrInDT needs at least 24 repetitions.")
        return [self.repetitions // divisor for divisor in (8, 4, 2)[: self.steps]]

    def tree_count(self, tokens: Tokens) -> int:
        return 9 * sum(self._draws()) + self.repetitions

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        plans.require_two_classes(tokens)
        searcher, rng, even = self.searcher(tokens, validation), self.rng(), evening_share(tokens)
        sizes = np.sort(np.bincount(tokens.codes, minlength=2))[::-1]
        least = 3 / np.maximum(sizes, 3)  # the shares that draw three tokens
        cell = np.array([self.large or even, self.small])
        distance = np.array([self.large_step or even / 9, self.small_step])
        found: list[tuple[str, Pair, Ranking]] = []
        rounds, grown, accepted = [*self._draws(), self.repetitions], 0, 0
        for step, times in enumerate(rounds):
            is_last = step == self.steps
            offsets = (
                (0,) if is_last else (0, -1, -2) if step == 0 else np.array([-1, 0, 1]) / 2**step
            )
            grid = [np.clip(cell + distance * [a, b], least, 1) for b in offsets for a in offsets]
            pairs = [(float(large), float(small)) for large, small in grid]
            plan = self.plan(tokens, pairs, times)
            ranking = searcher.search(plan, rng, progress=part(progress, step, len(rounds)))
            grown, accepted = grown + len(ranking), accepted + len(ranking.order)
            if len(ranking.order):
                top = plan.part_of(ranking.order[:1])[0]
                cell = grid[top]
                found.append(("final" if is_last else f"grid {step + 1}", pairs[top], ranking))
        if not found:
            raise NoTreeAccepted(grown)
        _, pair, ranking = max(found, key=lambda each: round(each[2].scores[each[2].best], 12))
        best = self.winner(ranking, tokens, validation)
        if not self.report:
            return best
        table = Table(
            f"Best tree of each step, {best.scored_on}",
            ["step", "larger", "smaller", *accuracy_columns(tokens.sample)],
            [
                [name, *shares, *accuracy_cells(each.accuracies[each.best])]
                for name, shares, each in found
            ],
            [
                f"The best tree drew {pair[0]:.4g} of the larger class and {pair[1]:.4g} of the "
                "smaller."
            ],
        )
        best = with_standing(best, ranking, table)
        return replace(best, findings=(*best.findings[:-1], optimism(accepted, grown)))
