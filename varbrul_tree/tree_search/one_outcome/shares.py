"""Which shares of the two classes to draw: RePrInDT compares them, OptPrInDT homes in on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from varbrul_tree.base import Count, Ints, Number, Progress, listed, parameter, part, percentages
from varbrul_tree.data import Sample, Tokens
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.best_tree import BestTree, decision
from varbrul_tree.tree_search.engine.findings import Acceptance
from varbrul_tree.tree_search.engine.nest import reported, with_closing
from varbrul_tree.tree_search.engine.parameters import LARGE, MOST_TRIED, SMALL, trees_grown
from varbrul_tree.tree_search.engine.recipe import Found, described
from varbrul_tree.tree_search.engine.search import NoTreeAccepted, Ranking
from varbrul_tree.tree_search.one_outcome.leaders import NothingHeldOut, held_out_order
from varbrul_tree.tree_search.one_outcome.share_findings import ByShares, Grids, Losses, Pair
from varbrul_tree.tree_search.one_outcome.two_class import Undersampling, evening_share
from varbrul_tree.trees import Tree


@dataclass(frozen=True, kw_only=True)
class ShareGrid(Undersampling, tag="re_prindt"):
    repetitions: int = parameter(99, trees_grown(" per pair of shares"))
    large: Sequence[float] = parameter(
        (), replace(LARGE, enter="around the evening share", r="plarge", most=MOST_TRIED)
    )
    small: Sequence[float] = parameter((0.9, 1.0), replace(SMALL, r="psmall", most=MOST_TRIED))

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

    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        pairs = self.pairs(tokens)
        rng = self.rng()
        plan = self.plan(tokens, pairs, self.repetitions)
        searching, closing = with_closing(progress)
        ranking = self.searcher(tokens, validation).search(
            plan, rng, progress=searching, votes=True
        )
        best = self.winner(ranking, tokens, validation)

        def by_pair(order: Ints) -> dict[Pair, Ints]:
            found = ((pair, order[plan.part_of(order) == i][:3]) for i, pair in enumerate(pairs))
            return {pair: leaders for pair, leaders in found if len(leaders)}

        def explained() -> BestTree:
            leaders = by_pair(ranking.order)
            held_out = leaders | by_pair(held_out_order(ranking))
            top = ranking.scores[ranking.best]
            tied = tuple(
                replace(self.shown("tied_shares", ranking.tree(first), tokens), shares=pair)
                for pair, (first, *_) in leaders.items()
                if first != ranking.best and abs(ranking.scores[first] - top) <= 1e-12
            )
            trees = [ranking.tree(draw) for draws in leaders.values() for draw in draws]
            losses = self._losses(trees, tokens, ranking.scorer.tokens, rng, closing)
            each = ByShares.of("best", leaders, lambda draws: ranking.accuracies[draws[0]])
            more = (
                NothingHeldOut()
                if ranking.gate_saw_all
                else ByShares.of("held_out", held_out, lambda draws: ranking.held_out[draws[0]]),
                ByShares.of("ensemble", leaders, ranking.ensemble),
            )
            model = described(best, tokens).with_standing(ranking, each, Losses(losses, self.seed))
            return replace(model, more=more, other_trees=tied, importance=losses)

        return Found(best, explained)

    def _losses(
        self,
        trees: list[Tree],
        tokens: Tokens,
        scoring: Tokens,
        rng: np.random.Generator,
        progress: Progress,
    ) -> dict[str, float]:
        def score(tree: Tree, name: str | None = None) -> float:
            frame = scoring.frame.assign(**{name: shuffled[name]}) if name else scoring.frame
            decided = decision(tree.expected(frame), tokens.sample, self.threshold)
            return scoring.agreement(decided).score

        names = tokens.variables.predictors
        shuffled = {
            name: scoring.frame[name].array[rng.permutation(len(scoring))] for name in names
        }
        losses = dict.fromkeys(names, 0.0)
        for tree in reported(trees, progress):
            intact = score(tree)
            for name in dict.fromkeys(split.variable for split in tree.splits):
                losses[name] += (intact - score(tree, name)) / len(trees)
        return dict(sorted(losses.items(), key=lambda item: -item[1]))


@dataclass(frozen=True, kw_only=True)
class ShareSearch(Undersampling, tag="opt_prindt"):
    repetitions: int = parameter(99, trees_grown(" at the best pair", fewest=24))
    large: float | None = parameter(
        None,
        replace(LARGE, help="The highest share of the larger class in the first grid.", r="plmax"),
    )
    small: float = parameter(
        0.9, replace(SMALL, help="The highest share of the smaller class.", r="psmax")
    )
    large_step: float | None = parameter(
        None,
        Number(
            "The distance between the larger class's shares in the first grid.",
            "How far apart are the larger class's shares?",
            enter="a ninth of the evening share",
            r="distl",
            low=0,
            high=1,
        ),
    )
    small_step: float = parameter(
        0.1,
        Number("The same for the smaller class.", "And the smaller's?", r="dists", low=0, high=1),
    )
    steps: int = parameter(3, Count("Each grid is finer than the last.", "How many grids?", high=3))

    def name(self, sample: Sample) -> str:
        return "OptPrInDT"

    def describe(self) -> str:
        return (
            f"OptPrInDT, {self.steps} ever finer grids of class shares, then {self.repetitions:,} "
            f"trees at the best pair ({self.conditions()})"
        )

    def _draws(self) -> list[int]:

        return [self.repetitions // divisor for divisor in (8, 4, 2)[: self.steps]]

    def tree_count(self, tokens: Tokens) -> int:
        return 9 * sum(self._draws()) + self.repetitions

    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        plans.require_two_classes(tokens)
        searcher = self.searcher(tokens, validation)
        rng = self.rng()
        even = evening_share(tokens)
        sizes = np.sort(np.bincount(tokens.codes, minlength=2))[::-1]
        least = 3 / np.maximum(sizes, 3)  # the shares that draw three tokens
        cell = np.array([self.large or even, self.small])
        distance = np.array([self.large_step or even / 9, self.small_step])
        found: list[tuple[int | None, Pair, Ranking]] = []
        rounds = [*self._draws(), self.repetitions]
        grown = 0
        accepted = 0
        for step, times in enumerate(rounds):
            is_last = step == self.steps
            offsets = (
                (0,) if is_last else (0, -1, -2) if step == 0 else np.array([-1, 0, 1]) / 2**step
            )
            grid = [np.clip(cell + distance * [a, b], least, 1) for b in offsets for a in offsets]
            pairs = [(float(large), float(small)) for large, small in grid]
            plan = self.plan(tokens, pairs, times)
            ranking = searcher.search(plan, rng, progress=part(progress, step, len(rounds)))
            grown = grown + len(ranking)
            accepted = accepted + len(ranking.order)
            if len(ranking.order):
                top = plan.part_of(ranking.order[:1])[0]
                cell = grid[top]
                found.append((None if is_last else step + 1, pairs[top], ranking))
        if not found:
            raise NoTreeAccepted(grown)
        _, pair, ranking = max(found, key=lambda each: round(each[2].scores[each[2].best], 12))
        best = self.winner(ranking, tokens, validation)

        def explained() -> BestTree:
            numbers, best_pairs, rankings = zip(*found, strict=True)
            accuracies = np.array([each.accuracies[each.best] for each in rankings])
            model = described(best, tokens).with_standing(
                ranking, Grids(numbers, best_pairs, accuracies, pair)
            )
            return replace(model, findings=(*model.findings[:-1], Acceptance(accepted, grown)))

        return Found(best, explained)
