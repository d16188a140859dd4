"""Outcomes that explain one another by their observed values, optimised singly and jointly."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from varbrul_tree.data.tokens import Tokens
from varbrul_tree.errors import UserError, require
from varbrul_tree.optimizers.engine import plans
from varbrul_tree.optimizers.engine.best_tree import BestTree, Search
from varbrul_tree.optimizers.engine.elements import Elements, category_of, highest
from varbrul_tree.optimizers.engine.nest import nest, rounds_of, winner
from varbrul_tree.optimizers.engine.plans import Draw
from varbrul_tree.optimizers.engine.search import NoTreeAccepted
from varbrul_tree.optimizers.several_outcomes.outcomes import (
    Best,
    Composite,
    Ground,
    Outcomes,
    OutcomeStage,
    SameTokens,
)
from varbrul_tree.progress import Progress, part

Models = tuple[Best | None, ...]


def best_of(candidates: Iterable[Best | None]) -> Best | None:
    """The earliest with the highest score. One with a forbidden split never wins."""
    allowed = (m for m in candidates if m and (not isinstance(m, BestTree) or m.acceptable))
    return max(allowed, key=lambda model: round(model.score, 12), default=None)


def mean_score(models: Models) -> float:
    complete = all(best_of([model]) for model in models)
    return (
        round(float(np.mean([model.score for model in models if model])), 12)
        if complete
        else -np.inf
    )


def winners(
    method: Composite, search: Search, tokens: Tokens, rounds: Sequence[Draw], progress: Progress
) -> list[Best | None]:
    """Each round's winner, scored on all the tokens."""
    found = nest(winner, search, tokens, rounds, progress)
    errors = [e for e in found if isinstance(e, UserError) and not isinstance(e, NoTreeAccepted)]
    if len(errors) == len(found):
        raise UserError(f"For {tokens.variables.response}: {errors[0]}")
    return [
        None if isinstance(model, UserError) else method.adopted(model, tokens) for model in found
    ]


@dataclass(frozen=True, kw_only=True)
class Simultaneous(SameTokens):
    rounds: int
    """For each count."""

    @abstractmethod
    def plan(self, tokens: Tokens) -> tuple[Sequence[int], plans.Plan]:
        """The counts, and a sampler for each."""

    def tree_count(self, ground: Ground) -> int:
        plan = self.plan(ground.tokens(ground.outcomes[0], ground.exogenous))[1]
        return len(ground.outcomes) * (1 + len(plan) * self.per_search())

    def grown(self, ground: Ground, progress: Progress) -> tuple[Models, dict[int, list[Models]]]:
        """The trees on all tokens; and for each count, each round's tree for every outcome."""
        rng, outer = self.base.rng(), ground.tokens(ground.outcomes[0], ground.exogenous)
        counts, plan = self.plan(outer)
        rounds, searches = rounds_of(plan, outer, rng), self.searches(ground, rng)
        tables = [
            ground.tokens(name, ground.exogenous + ground.others(name)) for name in ground.outcomes
        ]
        by_outcome = [
            winners(self, search, tokens, rounds, part(progress, i, len(tables)))
            for i, (search, tokens) in enumerate(zip(searches, tables, strict=True))
        ]
        by_count: dict[int, list[Models]] = {}
        for i, models in enumerate(zip(*by_outcome, strict=True)):
            by_count.setdefault(counts[i // self.rounds], []).append(models)
        return tuple(self.base.whole(self.base.searcher(tokens)) for tokens in tables), by_count


def _individually(whole: Models, rounds: Sequence[Models]) -> Models:
    return tuple(best_of(candidates) for candidates in zip(whole, *rounds, strict=True))


def _jointly(whole: Models, sets: Sequence[Models]) -> Models:
    best = max(sets, key=mean_score)
    return best if mean_score(best) > -np.inf else (None,) * len(whole)


@dataclass(frozen=True, kw_only=True)
class SimultaneousClasses(Simultaneous):
    rounds: int = 12
    predictor_counts: Sequence[int] = ()
    """By default, three quarters of the predictors that are not outcomes."""

    method: ClassVar[str] = "SimCPrInDT"

    def plan(self, tokens: Tokens) -> tuple[Sequence[int], plans.Plan]:
        most = len(tokens.variables.predictors)
        counts = self.predictor_counts or [max(1, round(0.75 * most))]
        require(
            all(1 <= count <= most for count in counts),
            f"The numbers of predictors run from 1 to {most}.",
        )
        return counts, plans.grid(map(plans.predictors, counts), self.rounds)

    def find(self, ground: Ground, progress: Progress) -> Outcomes:
        whole, by_count = self.grown(ground, progress)
        rounds = [models for each in by_count.values() for models in each]
        stages = [
            OutcomeStage("full sample", whole),
            OutcomeStage("individual", _individually(whole, rounds), shown=True),
            OutcomeStage("joint", _jointly(whole, rounds)),
        ]
        how = f"{len(rounds)} rounds, each with some of the predictors and all the other outcomes"
        return self.result(ground, how, stages)


@dataclass(frozen=True, kw_only=True)
class SimultaneousNumeric(Simultaneous):
    rounds: int = 1
    token_shares: Sequence[float] = (0.9,)
    element: str | None = None
    category: str | None = None
    groups: Sequence[Sequence[str]] = ()
    element_counts: Sequence[int] = ()

    method: ClassVar[str] = "SimRPrInDT"
    numeric: ClassVar[bool] = True

    def columns(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.element, self.category)))

    def plan(self, tokens: Tokens) -> tuple[Sequence[int], plans.Plan]:
        if not self.element:
            return [0], plans.WHOLE
        elements = Elements.of(
            tokens, self.element, category_of(tokens, self.category, self.groups), ()
        )
        counts = self.element_counts or highest(elements.fewest, 4)
        return counts, plans.grid(map(elements.sampler, counts), self.rounds)

    def find(self, ground: Ground, progress: Progress) -> Outcomes:
        whole, by_count = self.grown(ground, progress)
        each = {count: _individually(whole, rounds) for count, rounds in by_count.items()}
        count = max(each, key=lambda count: mean_score(each[count]))
        joint = _jointly(
            whole, [whole, *(models for rounds in by_count.values() for models in rounds)]
        )
        joint_count = next(
            (str(c) for c, rounds in by_count.items() if any(m is joint for m in rounds)), "none"
        )
        stages = [
            OutcomeStage("full sample", whole),
            OutcomeStage("individual", each[count], shown=True),
            OutcomeStage("joint", joint, shown=True),
        ]
        notes = (
            [f"Winning number of speakers: {count} individually, {joint_count} jointly."]
            if self.element
            else []
        )
        drawn = f"some levels of {self.element}" if self.element else "all tokens"
        return self.result(
            ground, f"rounds on {drawn}, with the other outcomes as predictors", stages, *notes
        )
