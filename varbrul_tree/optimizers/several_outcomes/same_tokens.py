"""Outcomes that are columns of one table."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from varbrul_tree.data import columns
from varbrul_tree.data.adjust.levels import mark_missing
from varbrul_tree.data.tokens import Tokens, select_tokens
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require
from varbrul_tree.optimizers.engine.best_tree import Search, require_few_enough
from varbrul_tree.optimizers.engine.forbidden import check_rules
from varbrul_tree.optimizers.one_outcome.numeric import Numeric
from varbrul_tree.optimizers.one_outcome.two_class import TwoClass
from varbrul_tree.optimizers.several_outcomes.composite import Composite
from varbrul_tree.optimizers.several_outcomes.outcomes import (
    Best,
    Outcomes,
    OutcomeStage,
    predicted,
)
from varbrul_tree.progress import Progress, silent


@dataclass(frozen=True)
class Ground:
    """One table, as several outcomes see it. All have the same tokens."""

    data: pd.DataFrame
    variables: Variables
    outcomes: tuple[str, ...]
    numeric: bool
    also: tuple[str, ...] = ()

    @property
    def exogenous(self) -> list[str]:
        return [name for name in self.variables.predictors if name not in self.outcomes]

    def others(self, outcome: str, suffix: str = "") -> list[str]:
        return [name + suffix for name in self.outcomes if name != outcome]

    def tokens(self, outcome: str, predictors: Sequence[str]) -> Tokens:
        continuous = [*filter(self._is_continuous, (outcome, *predictors))]
        random = [n for n in self.variables.random if n not in (*predictors, *self.outcomes)]
        variables = Variables(outcome, self._application(outcome), predictors, continuous, random)
        return select_tokens(
            self.data, variables, for_trees=True, also=(*self.outcomes, *self.also)
        )

    def _is_continuous(self, name: str) -> bool:
        if name in self.outcomes:
            return self.numeric
        if name in self.variables.predictors:
            return self.variables.is_continuous(name)
        return columns.looks_continuous(columns.column(self.data, name))

    def _application(self, outcome: str) -> Sequence[str]:
        if self.numeric:
            return ()
        levels = columns.levels_of(self.data, outcome)
        require(len(levels) == 2, f"{outcome} must have exactly two levels; recode it first.")
        chosen = self.variables.application if outcome == self.variables.response else ()
        return chosen or levels[1:]

    def with_predictions(self, models: Sequence[Best], suffix: str) -> "Ground":
        derived = {}
        for name, model in zip(self.outcomes, models, strict=True):
            values = predicted(model, self.data)
            if self.numeric:
                values = columns.declared_continuous(np.asarray(values))
            derived[name + suffix] = values
        return replace(self, data=self.data.assign(**derived))


@dataclass(frozen=True, kw_only=True)
class SameTokens(Composite):
    outcomes: Sequence[str]
    """The response is among them, whether or not it is listed."""
    large: float | Sequence[float] | None = None
    small: float | Sequence[float] | None = None
    token_shares: Sequence[float] = (0.9, 0.7)
    predictor_shares: Sequence[float] = (0.9, 0.7)

    numeric: ClassVar[bool] = False

    def ground(self, data: pd.DataFrame, variables: Variables) -> Ground:
        variables, listed = variables.resolved(data), tuple(dict.fromkeys(self.outcomes))
        outcomes = listed if variables.response in listed else (variables.response, *listed)
        require(len(outcomes) > 1, "This method needs at least two outcomes.")
        for name in outcomes:
            is_coded = not columns.is_numeric(columns.column(data, name))
            if is_coded and columns.DOES_NOT_APPLY in columns.levels_of(data, name):
                data = mark_missing(data, name, [columns.DOES_NOT_APPLY]).data
        check_rules(self.base.forbidden, data, variables.continuous or ())
        ground = Ground(data, variables, outcomes, self.numeric, self.columns())
        require(ground.exogenous, "Choose at least one predictor that is not an outcome.")
        return ground

    def searches(self, ground: Ground, rng: np.random.Generator, **changes: Any) -> list[Search]:
        """One for each outcome."""
        count, times = len(ground.outcomes), {"repetitions": self.repetitions}
        if self.numeric:
            shares = {"token_shares": self.token_shares, "predictor_shares": self.predictor_shares}
            return [
                self.base.inner(Numeric, rng, **times, **(shares | changes)) for _ in range(count)
            ]
        pairs = zip(_per_outcome(self.large, count), _per_outcome(self.small, count), strict=True)
        return [
            self.base.inner(TwoClass, rng, **times, large=large, small=small or 1.0)
            for large, small in pairs
        ]

    def per_search(self) -> int:
        pairs = len(self.token_shares) * len(self.predictor_shares) if self.numeric else 1
        return self.repetitions * pairs

    def run(
        self, data: pd.DataFrame, variables: Variables, progress: Progress = silent
    ) -> Outcomes:
        ground = self.ground(data, variables)
        require_few_enough(self.tree_count(ground))
        return self.find(ground, progress)

    @abstractmethod
    def tree_count(self, ground: Ground) -> int: ...

    @abstractmethod
    def find(self, ground: Ground, progress: Progress) -> Outcomes: ...

    def result(
        self,
        ground: Ground,
        how: str,
        stages: Sequence[OutcomeStage],
        *notes: str,
        fed: str | None = None,
    ) -> Outcomes:
        account = ground.tokens(ground.outcomes[0], ground.exogenous).sample.account()
        description = self.description(how, self.tree_count(ground))
        return Outcomes(
            self.method, description, ground.outcomes, tuple(stages), (*account, *notes), fed
        )


def _per_outcome(share: float | Sequence[float] | None, count: int) -> list[float | None]:
    shares: list[float | None] = [*share] if isinstance(share, Sequence) else [share]
    require(
        len(shares) in (0, 1, count), f"Give one share, or one for each of the {count} outcomes."
    )
    return shares if len(shares) == count else [shares[0] if shares else None] * count
