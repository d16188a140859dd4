"""Outcomes that explain one another by their observed values, optimised singly and jointly."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from varbrul_tree.data.tokens import Tokens
from varbrul_tree.optimizers.engine import plans
from varbrul_tree.optimizers.engine.elements import Elements, category_of, highest
from varbrul_tree.optimizers.engine.nest import rounds_of
from varbrul_tree.optimizers.several_outcomes.composite import best_of
from varbrul_tree.optimizers.several_outcomes.outcomes import Best, Outcomes, OutcomeStage
from varbrul_tree.optimizers.several_outcomes.same_tokens import Ground, SameTokens
from varbrul_tree.progress import Progress, part

Models = tuple[Best | None, ...]


def _mean_score(models: Models) -> float:
    """A set counts only if every outcome has an acceptable tree."""
    if not all(best_of([model]) for model in models):
        return -np.inf
    return round(float(np.mean([model.score for model in models if model])), 12)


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
            self.winners(search, tokens, rounds, part(progress, i, len(tables)))
            for i, (search, tokens) in enumerate(zip(searches, tables, strict=True))
        ]
        by_count: dict[int, list[Models]] = {}
        for i, models in enumerate(zip(*by_outcome, strict=True)):
            by_count.setdefault(counts[i // self.rounds], []).append(models)
        return tuple(self.base.whole(self.base.searcher(tokens)) for tokens in tables), by_count


def _individually(whole: Models, rounds: Sequence[Models]) -> Models:
    return tuple(best_of(candidates) for candidates in zip(whole, *rounds, strict=True))


def _jointly(whole: Models, sets: Sequence[Models]) -> Models:
    best = max(sets, key=_mean_score)
    return best if _mean_score(best) > -np.inf else (None,) * len(whole)


@dataclass(frozen=True, kw_only=True)
class SimultaneousClasses(Simultaneous):
    rounds: int = 12
    predictor_counts: Sequence[int] = ()
    """By default, three quarters of the predictors that are not outcomes."""

    method: ClassVar[str] = "SimCPrInDT"

    def plan(self, tokens: Tokens) -> tuple[Sequence[int], plans.Plan]:
        counts = self.predictor_counts or [max(1, round(0.75 * len(tokens.variables.predictors)))]
        return counts, plans.predictor_grid(tokens, counts, self.rounds)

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
        count = max(each, key=lambda count: _mean_score(each[count]))
        every = [(str(c), models) for c, rounds in by_count.items() for models in rounds]
        joint = _jointly(whole, [whole, *(models for _, models in every)])
        stages = [
            OutcomeStage("full sample", whole),
            OutcomeStage("individual", each[count], shown=True),
            OutcomeStage("joint", joint, shown=True),
        ]
        drawn, notes = "all tokens", []
        if self.element:
            joint_count = next((c for c, models in every if models is joint), "none")
            drawn = f"some levels of {self.element}"
            notes = [f"Winning number of speakers: {count} individually, {joint_count} jointly."]
        how = f"rounds on {drawn}, with the other outcomes as predictors"
        return self.result(ground, how, stages, *notes)
