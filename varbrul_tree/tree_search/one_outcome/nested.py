"""NesPrInDT: undersample a dominant group of speakers as well as the commoner variant."""

from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.base import REQUIRED, Cell, Floats, Progress, Table, parameter
from varbrul_tree.data import Sample, Tokens
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.engine.draws import Draw
from varbrul_tree.tree_search.engine.findings import (
    LEADING_TREES,
    Acceptance,
    Context,
    Finding,
    Gist,
    Skipped,
    Stability,
)
from varbrul_tree.tree_search.engine.nest import nest, reported, rounds_of, successes, with_closing
from varbrul_tree.tree_search.engine.parameters import (
    DOMINANT_FACTOR,
    LARGE,
    ROUNDS,
    SMALL,
    trees_grown,
)
from varbrul_tree.tree_search.engine.recipe import Found, described
from varbrul_tree.tree_search.engine.search import ranked
from varbrul_tree.tree_search.one_outcome.two_class import TwoClass, Undersampling
from varbrul_tree.trees import Tree


@dataclass(frozen=True)
class _Leader:
    tree: Tree
    score: float
    draw: Draw


@dataclass(frozen=True)
class _Round:
    """Its three best trees, scored on its subsample."""

    leaders: list[_Leader]
    ensemble: float
    accepted: int


def _leaders(search: TwoClass, tokens: Tokens, progress: Progress) -> _Round:
    ranking = search.rank(search.searcher(tokens), progress)
    top = np.append(ranking.best, ranking.order[1:3])
    leaders = [_Leader(ranking.tree(d), float(ranking.scores[d]), ranking.draw(d)) for d in top]
    return _Round(leaders, float(np.mean(ranking.ensemble(top))), len(ranking.order))


def _vote(voters: list[BestTree], tokens: Tokens, validation: Tokens | None) -> float:
    """The score of their majority; a tie goes to the larger class."""
    scoring = tokens if validation is None else validation
    large = plans.large_class(tokens)
    for_small = sum(model.decide(model.expected(scoring.frame)) != large for model in voters)
    return scoring.agreement(np.where(2 * for_small > len(voters), 1 - large, large)).score


@dataclass(frozen=True, kw_only=True)
class NestedUndersampling(Undersampling, tag="nes_prindt"):
    factor: str = parameter(REQUIRED, DOMINANT_FACTOR)
    rounds: int = parameter(10, ROUNDS)
    repetitions: int = parameter(99, trees_grown(" per round"))
    large: float | None = parameter(None, LARGE)
    small: float = parameter(1.0, SMALL)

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

    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        plans.require_two_classes(tokens)
        rng = self.rng()
        plan = plans.grid([plans.balance(tokens, self.factor)], self.rounds)
        rounds = rounds_of(plan, tokens, rng)
        own = "repetitions", "large", "small", "stratify", "least_per_level"
        search = self.inner(TwoClass, rng, **{name: getattr(self, name) for name in own})
        searching, closing = with_closing(progress)
        found = nest(_leaders, search, tokens, rounds, searching)
        by_round = successes(found)
        kept = [(i, leader) for i, each in by_round.items() for leader in each.leaders]
        models = [
            self.scored(leader.tree, tokens, validation) for _, leader in reported(kept, closing)
        ]
        full = np.array([model.score for model in models])
        inside = np.array([leader.score for _, leader in kept])
        order = ranked(full, np.ones(len(kept), bool))
        won_in, winner = kept[order[0]]
        best = replace(models[order[0]], draw=rounds[won_in].then(winner.draw))

        def explained() -> BestTree:
            inner_order = ranked(inside, np.ones(len(kept), bool))
            scores = NestedScores(
                (float(inside[order[0]]), float(full[order[0]])),
                (float(inside[inner_order[0]]), float(full[inner_order[0]])),
                max(each.ensemble for each in by_round.values()),
                _vote([models[i] for i in inner_order[:3]], tokens, validation),
                Skipped.among(found),
            )
            stability = Stability.of([models[i].tree for i in order[:LEADING_TREES]])
            accepted = sum(each.accepted for each in by_round.values())
            roles = {
                models[i].tree: role
                for role, of in (("subsample", inside), ("tied", full))
                for i in np.flatnonzero(of > of.max() - 1e-12)
                if i != order[0]
            }
            return replace(
                described(best, tokens),
                findings=(scores, stability, Acceptance(accepted, self.tree_count(tokens))),
                more=(KeptTrees(tuple(i for i, _ in kept), inside, full),),
                other_trees=tuple(self.shown(role, tree, tokens) for tree, role in roles.items()),
                scores=full,
            )

        return Found(best, explained)


@dataclass(frozen=True)
class NestedScores(Finding, tag="nested_scores"):
    best: tuple[float, float]
    """On its subsample and on all tokens; so too the next."""
    best_on_subsample: tuple[float, float]
    best_ensemble: float
    """Of one round's three trees, on its subsample."""
    vote: float
    """Of the three best on their subsamples, on all tokens."""
    skipped: Skipped | None

    def table(self, context: Context) -> Table:
        rows: list[list[Cell]] = [
            [f"best {context.scored_on}", *self.best],
            ["best on its subsample", *self.best_on_subsample],
            ["best ensemble of one round's three", self.best_ensemble, None],
            ["ensemble of the three best on their subsamples", None, self.vote],
        ]
        notes = [str(self.skipped)] if self.skipped else []
        return Table("Balanced accuracy", ["tree", "subsample", "full"], rows, notes)

    def gist(self, context: Context) -> Gist:
        inside, full = map(context.number, self.best)
        return Gist(
            f"The best tree scores {inside} on its subsample, and {full} {context.scored_on}.",
            replace(self.table(context), notes=()),
        )

    def warnings(self) -> list[str]:
        return [str(self.skipped)] if self.skipped else []


@dataclass(frozen=True, eq=False)
class KeptTrees(Finding, tag="kept_trees"):
    rounds: tuple[int, ...]
    on_subsample: Floats
    on_all: Floats

    def table(self, context: Context) -> Table:
        each = zip(self.rounds, self.on_subsample, self.on_all, strict=True)
        rows: list[list[Cell]] = [[str(i + 1), *scores] for i, *scores in each]
        return Table("Every kept tree's balanced accuracy", ["round", "subsample", "full"], rows)
