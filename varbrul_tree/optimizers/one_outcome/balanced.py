"""NesPrInDT: undersample a dominant group of speakers as well as the commoner variant."""

from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.model import Agreement
from varbrul_tree.optimizers.engine import plans
from varbrul_tree.optimizers.engine.best_tree import LEADING_TREES, BestTree, optimism, stability
from varbrul_tree.optimizers.engine.nest import nest, rounds_of, skipped, successes
from varbrul_tree.optimizers.engine.search import ranked
from varbrul_tree.optimizers.one_outcome.two_class import TwoClass, Undersampling
from varbrul_tree.progress import Progress
from varbrul_tree.table import Cell, Table
from varbrul_tree.trees.tree import Tree


@dataclass(frozen=True)
class _Leader:
    tree: Tree
    score: float
    draw: plans.Draw


@dataclass(frozen=True)
class _Round:
    """Its three best trees, scored on its subsample."""

    leaders: list[_Leader]
    ensemble: float
    accepted: int


def _leaders(search: TwoClass, tokens: Tokens) -> _Round:
    ranking = search.rank(search.searcher(tokens))
    top = np.append(ranking.best, ranking.order[1:3])
    leaders = [_Leader(ranking.tree(d), float(ranking.scores[d]), ranking.draw(d)) for d in top]
    return _Round(leaders, float(np.mean(ranking.ensemble(top))), len(ranking.order))


def _vote(voters: list[BestTree], tokens: Tokens, validation: Tokens | None) -> float:
    """The score of their majority; a tie goes to the larger class."""
    scoring, large = tokens if validation is None else validation, plans.large_class(tokens)
    for_small = sum(model.decide(model.expected(scoring.frame)) != large for model in voters)
    return Agreement.of(scoring, np.where(2 * for_small > len(voters), 1 - large, large)).score


@dataclass(frozen=True, kw_only=True)
class Balanced(Undersampling):
    factor: str
    rounds: int = 10
    large: float | None = None
    small: float = 1.0

    def name(self, sample: Sample) -> str:
        return "NesPrInDT"

    def describe(self) -> str:
        return (
            f"NesPrInDT, {self.rounds} subsamples with equal levels of {self.factor}, and in each "
            f"the three best of {self.repetitions:,} undersampled trees ({self.conditions()})"
        )

    def columns(self) -> tuple[str, ...]:
        return (*super().columns(), self.factor)

    def tree_count(self, tokens: Tokens) -> int:
        return self.rounds * self.repetitions

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        plans.require_two_classes(tokens)
        rng, own = self.rng(), ("repetitions", "large", "small", "stratify", "least_per_level")
        plan = plans.grid([plans.balance(tokens, self.factor)], self.rounds)
        rounds = rounds_of(plan, tokens, rng)
        search = self.inner(TwoClass, rng, **{name: getattr(self, name) for name in own})
        found = nest(_leaders, search, tokens, rounds, progress)
        by_round, quick = successes(found), self.for_prediction()
        kept = [(i, leader) for i, each in by_round.items() for leader in each.leaders]
        models = [quick.best_tree(leader.tree, tokens, validation) for _, leader in kept]
        full = np.array([model.score for model in models])
        inside = np.array([leader.score for _, leader in kept])
        order, inner_order = (ranked(scores, np.ones(len(kept), bool)) for scores in (full, inside))
        won_in, winner = kept[order[0]]
        best = self.best_tree(winner.tree, tokens, validation)
        best = replace(best, draw=rounds[won_in].then(winner.draw))
        if not self.report:
            return best

        voted = _vote([models[i] for i in inner_order[:3]], tokens, validation)
        ensemble = max(each.ensemble for each in by_round.values())
        summary: list[list[Cell]] = [
            [f"best {best.scored_on}", inside[order[0]], full[order[0]]],
            ["best on its subsample", inside[inner_order[0]], full[inner_order[0]]],
            ["best ensemble of one round's three", ensemble, None],
            ["ensemble of the three best on their subsamples", None, voted],
        ]
        findings = (
            Table("Balanced accuracy", ["tree", "subsample", "full"], summary, skipped(found)),
            stability([models[i].tree for i in order[:LEADING_TREES]]),
            optimism(sum(each.accepted for each in by_round.values()), self.tree_count(tokens)),
        )
        every: list[list[Cell]] = [
            [str(i + 1), inside[k], full[k]] for k, (i, _) in enumerate(kept)
        ]
        more = Table("Every kept tree's balanced accuracy", ["round", "subsample", "full"], every)
        titles = {
            models[i].tree: title
            for title, of in (("Best on its subsample", inside), ("As good on all tokens", full))
            for i in np.flatnonzero(of > of.max() - 1e-12)
            if i != order[0]
        }
        others = (self.best_tree(tree, tokens, None, title).shown for tree, title in titles.items())
        return replace(
            best,
            findings=findings,
            more=(more,),
            other_trees=tuple(others),
            all_scores={best.scored_on: full},
        )
