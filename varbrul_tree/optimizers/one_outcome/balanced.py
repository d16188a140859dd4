"""NesPrInDT: undersample a dominant group of speakers as well as the commoner variant."""

from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.model import Agreement
from varbrul_tree.optimizers.engine import plans
from varbrul_tree.optimizers.engine.best_tree import LEADING_TREES, BestTree, optimism, stability
from varbrul_tree.optimizers.engine.nest import nest, rounds_of, skipped, successes
from varbrul_tree.optimizers.engine.search import ranked
from varbrul_tree.optimizers.one_outcome.two_class import (
    TwoClass,
    Undersampling,
    require_two_classes,
)
from varbrul_tree.progress import Progress
from varbrul_tree.table import Cell, Table
from varbrul_tree.trees.tree import Tree


@dataclass(frozen=True)
class _Leaders:
    """Of one round, scored on its subsample."""

    trees: list[Tree]
    scores: list[float]
    draws: list[plans.Draw]
    ensemble: float
    accepted: int


def _leaders(search: TwoClass, tokens: Tokens) -> _Leaders:
    ranking = search.rank(search.searcher(tokens))
    top = np.append(ranking.best, ranking.order[1:3])
    ensemble = float(np.mean(ranking.ensemble(top)))
    return _Leaders(
        [*map(ranking.tree, top)],
        ranking.scores[top].tolist(),
        [*map(ranking.draw, top)],
        ensemble,
        len(ranking.order),
    )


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
        require_two_classes(tokens)
        rng, own = self.rng(), ("repetitions", "large", "small", "stratify", "least_per_level")
        rounds = rounds_of(
            plans.grid([plans.balance(tokens, self.factor)], self.rounds), tokens, rng
        )
        search = self.inner(TwoClass, rng, **{name: getattr(self, name) for name in own})
        found = nest(_leaders, search, tokens, rounds, progress)
        by_round, quick = successes(found), self.for_prediction()
        kept = [
            (i, *pair)
            for i, each in by_round.items()
            for pair in zip(each.trees, each.scores, strict=True)
        ]
        models = [quick.best_tree(tree, tokens, validation) for _, tree, _ in kept]
        full = np.array([model.score for model in models])
        inside = np.array([score for *_, score in kept])
        order, inner_order = (ranked(scores, np.ones(len(kept), bool)) for scores in (full, inside))
        draws = [rounds[i].then(draw) for i, each in by_round.items() for draw in each.draws]
        best = replace(
            self.best_tree(models[order[0]].tree, tokens, validation), draw=draws[order[0]]
        )
        if not self.report:
            return best

        scoring, large = tokens if validation is None else validation, plans.large_class(tokens)
        voters = [models[i] for i in inner_order[:3]]
        small_votes = sum(model.decide(model.expected(scoring.frame)) != large for model in voters)
        voted = Agreement.of(scoring, np.where(2 * small_votes > len(voters), 1 - large, large))
        summary: list[list[Cell]] = [
            [f"best {best.scored_on}", inside[order[0]], full[order[0]]],
            ["best on its subsample", inside[inner_order[0]], full[inner_order[0]]],
            [
                "best ensemble of one round's three",
                max(each.ensemble for each in by_round.values()),
                None,
            ],
            ["ensemble of the three best on their subsamples", None, voted.score],
        ]
        every: list[list[Cell]] = [
            [str(i + 1), score, whole] for (i, _, score), whole in zip(kept, full, strict=True)
        ]
        others = {
            models[i].tree: title
            for title, scores in (
                ("Best on its subsample", inside),
                ("As good on all tokens", full),
            )
            for i in np.flatnonzero(scores > scores.max() - 1e-12)
            if i != order[0]
        }
        return replace(
            best,
            findings=(
                Table("Balanced accuracy", ["tree", "subsample", "full"], summary, skipped(found)),
                stability([models[i].tree for i in order[:LEADING_TREES]]),
                optimism(sum(each.accepted for each in by_round.values()), self.tree_count(tokens)),
            ),
            more=(
                Table("Every kept tree's balanced accuracy", ["round", "subsample", "full"], every),
            ),
            other_trees=tuple(
                self.best_tree(tree, tokens, None, title).shown for tree, title in others.items()
            ),
            all_scores={best.scored_on: full},
        )
