"""Outcomes that explain one another by their observed values, optimised singly and jointly."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from varbrul_tree.base import Progress, parameter, part
from varbrul_tree.data import Tokens
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.elements import Elements, category_of, highest
from varbrul_tree.tree_search.engine.nest import rounds_of
from varbrul_tree.tree_search.engine.parameters import (
    CATEGORY,
    ELEMENT,
    ELEMENT_COUNTS,
    GROUPS,
    PER_PAIR,
    PREDICTOR_COUNTS,
    ROUNDS,
    TOKEN_SHARES,
)
from varbrul_tree.tree_search.several_outcomes.composite import Composite, best_of
from varbrul_tree.tree_search.several_outcomes.outcomes import Best, Outcomes, OutcomeStage
from varbrul_tree.tree_search.several_outcomes.remarks import WinningCounts
from varbrul_tree.tree_search.several_outcomes.same_tokens import Ground, SameTokens

Models = tuple[Best | None, ...]


def _mean_score(models: Models) -> float:
    """A set counts only if every outcome has an acceptable tree."""
    if not all(best_of([model]) for model in models):
        return -np.inf
    return round(float(np.mean([model.score for model in models if model])), 12)


@dataclass(frozen=True, kw_only=True)
class Simultaneous(SameTokens):
    rounds: int = parameter(12, ROUNDS)

    @abstractmethod
    def plan(self, tokens: Tokens) -> tuple[Sequence[int], plans.Plan]:
        """The counts, and a sampler for each."""

    def tree_count(self, ground: Ground) -> int:
        plan = self.plan(ground.tokens(ground.outcomes[0], ground.exogenous))[1]
        return len(ground.outcomes) * (1 + len(plan) * self.per_search())

    def grown(self, ground: Ground, progress: Progress) -> tuple[Models, dict[int, list[Models]]]:
        """The trees on all tokens; and for each count, each round's tree for every outcome."""
        rng = self.base.rng()
        outer = ground.tokens(ground.outcomes[0], ground.exogenous)
        counts, plan = self.plan(outer)
        rounds = rounds_of(plan, outer, rng)
        searches = self.searches(ground, rng)
        tables = ground.each_with_others
        by_outcome = [
            self.winners(search, tokens, rounds, part(progress, i, len(tables)))
            for i, (search, tokens) in enumerate(zip(searches, tables, strict=True))
        ]
        by_count: dict[int, list[Models]] = {}
        for i, models in enumerate(zip(*by_outcome, strict=True)):
            by_count.setdefault(counts[i // self.rounds], []).append(models)
        return tuple(self.whole(tokens) for tokens in tables), by_count

    def stages(
        self, ground: Ground, whole: Models, individual: Models, joint: Models, shown: bool
    ) -> list[OutcomeStage]:
        """`shown` says whether the joint trees are. Only winners are worth describing."""
        ready = {id(model): model for model in (None, *whole)}
        for models in (individual, joint):
            for model, tokens in zip(models, ground.each_with_others, strict=True):
                if model and id(model) not in ready:
                    ready[id(model)] = self.adopted(model, tokens)
        return [
            OutcomeStage("full sample", whole),
            OutcomeStage("individual", tuple(ready[id(m)] for m in individual), shown=True),
            OutcomeStage("joint", tuple(ready[id(m)] for m in joint), shown=shown),
        ]


def _individually(whole: Models, rounds: Sequence[Models]) -> Models:
    return tuple(best_of(candidates) for candidates in zip(whole, *rounds, strict=True))


def _jointly(whole: Models, sets: Sequence[Models]) -> Models:
    best = max(sets, key=_mean_score)
    return best if _mean_score(best) > -np.inf else (None,) * len(whole)


@dataclass(frozen=True, kw_only=True)
class SimultaneousClasses(Simultaneous, tag="simc_prindt"):
    predictor_counts: Sequence[int] = parameter(
        (), replace(PREDICTOR_COUNTS, enter="three quarters of them")
    )

    method: ClassVar[str] = "SimCPrInDT"

    def plan(self, tokens: Tokens) -> tuple[Sequence[int], plans.Plan]:
        counts = self.predictor_counts or [max(1, round(0.75 * len(tokens.variables.predictors)))]
        return counts, plans.predictor_grid(tokens, counts, self.rounds)

    def find(self, ground: Ground, progress: Progress) -> Outcomes:
        whole, by_count = self.grown(ground, progress)
        rounds = [models for each in by_count.values() for models in each]
        winners = _individually(whole, rounds), _jointly(whole, rounds)
        stages = self.stages(ground, whole, *winners, shown=False)
        return self.result(ground, stages)

    def how(self) -> str:
        rounds = self.rounds * (len(self.predictor_counts) or 1)
        return f"{rounds} rounds, each with some of the predictors and all the other outcomes"


@dataclass(frozen=True, kw_only=True)
class SimultaneousNumeric(Simultaneous, tag="simr_prindt"):
    repetitions: int = parameter(Composite.repetitions, PER_PAIR)
    rounds: int = parameter(1, ROUNDS)
    token_shares: Sequence[float] = parameter((0.9,), TOKEN_SHARES)
    element: str | None = parameter(None, replace(ELEMENT, enter="none: all tokens"))
    category: str | None = parameter(None, CATEGORY)
    groups: Sequence[Sequence[str]] = parameter((), GROUPS)
    element_counts: Sequence[int] = parameter((), ELEMENT_COUNTS)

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
        count = max(each, key=lambda count: _mean_score(each[count]))
        every = [(c, models) for c, rounds in by_count.items() for models in rounds]
        joint = _jointly(whole, [whole, *(models for _, models in every)])
        stages = self.stages(ground, whole, each[count], joint, shown=True)
        if not self.element:
            return self.result(ground, stages)
        joint_count = next((c for c, models in every if models is joint), None)
        return self.result(ground, stages, WinningCounts(count, joint_count))

    def how(self) -> str:
        drawn = f"some levels of {self.element}" if self.element else "all tokens"
        return f"rounds on {drawn}, with the other outcomes as predictors"
