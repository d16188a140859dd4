"""Outcomes that are columns of one table."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from varbrul_tree.base import MANY, REQUIRED, Column, Progress, Share, parameter, require, silent
from varbrul_tree.data import Tokens, Variables, columns, mark_missing, select_tokens
from varbrul_tree.tree_search.engine.forbidden import check_rules
from varbrul_tree.tree_search.engine.parameters import (
    LARGE,
    MOST_TRIED,
    PREDICTOR_SHARES,
    SMALL,
    TOKEN_SHARES,
)
from varbrul_tree.tree_search.engine.recipe import Search, require_few_enough
from varbrul_tree.tree_search.one_outcome.subsampling import Subsampling
from varbrul_tree.tree_search.one_outcome.two_class import TwoClass
from varbrul_tree.tree_search.several_outcomes.composite import Composite
from varbrul_tree.tree_search.several_outcomes.outcomes import (
    Best,
    Outcomes,
    OutcomeStage,
    predicted,
)
from varbrul_tree.tree_search.several_outcomes.remarks import Remark, TokensUsed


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
        nested = {name: outer for name, outer in self.variables.nested.items() if name in random}
        variables = Variables(
            outcome, self._application(outcome), predictors, continuous, random, nested=nested
        )
        return select_tokens(
            self.data, variables, for_trees=True, also=(*self.outcomes, *self.also)
        )

    @cached_property
    def each_with_others(self) -> list[Tokens]:
        """For each outcome, with the others among its predictors."""
        return [self.tokens(name, self.exogenous + self.others(name)) for name in self.outcomes]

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


def _for_each_outcome(share: Share) -> Share:
    return replace(share, help=f"{share.help} Give one, or one for each outcome.", most=MOST_TRIED)


@dataclass(frozen=True, kw_only=True)
class SameTokens(Composite):
    outcomes: Sequence[str] = parameter(
        REQUIRED,
        Column(
            "They are modelled together with the response, whether or not that is listed.",
            "Which are the other outcomes?",
            r="inddep",
            most=MANY,
        ),
    )
    large: Sequence[float] | None = parameter(None, _for_each_outcome(LARGE))
    small: Sequence[float] | None = parameter(None, replace(_for_each_outcome(SMALL), enter="1"))
    token_shares: Sequence[float] = parameter(Subsampling.token_shares, TOKEN_SHARES)
    predictor_shares: Sequence[float] = parameter(Subsampling.predictor_shares, PREDICTOR_SHARES)

    numeric: ClassVar[bool] = False

    def ground(self, data: pd.DataFrame, variables: Variables) -> Ground:
        variables = variables.resolved(data)
        listed = tuple(dict.fromkeys(self.outcomes))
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
        count = len(ground.outcomes)
        times = {"repetitions": self.repetitions}
        if self.numeric:
            shares = {"token_shares": self.token_shares, "predictor_shares": self.predictor_shares}
            return [
                self.base.inner(Subsampling, rng, **times, **(shares | changes))
                for _ in range(count)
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
        stages: Sequence[OutcomeStage],
        *remarks: Remark,
        fed: str | None = None,
    ) -> Outcomes:
        used = TokensUsed(ground.tokens(ground.outcomes[0], ground.exogenous).sample)
        return Outcomes(
            self, self.tree_count(ground), ground.outcomes, tuple(stages), (used, *remarks), fed
        )


def _per_outcome(given: Sequence[float] | None, count: int) -> list[float | None]:
    shares: list[float | None] = list(given or ())
    require(
        len(shares) in (0, 1, count), f"Give one share, or one for each of the {count} outcomes."
    )
    return shares if len(shares) == count else [shares[0] if shares else None] * count
