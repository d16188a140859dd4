"""Search for each outcome, then again with the other outcomes among the predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, cast

import numpy as np

from varbrul_tree.base import MANY, Column, Progress, Share, parameter, part
from varbrul_tree.data import Tokens
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.engine.parameters import PER_PAIR, PREDICTOR_SHARES, TOKEN_SHARES
from varbrul_tree.tree_search.engine.recipe import Search
from varbrul_tree.tree_search.one_outcome.whole import Whole
from varbrul_tree.tree_search.several_outcomes.composite import Composite
from varbrul_tree.tree_search.several_outcomes.outcomes import Best, Outcomes, OutcomeStage
from varbrul_tree.tree_search.several_outcomes.same_tokens import Ground, SameTokens

SUFFIX = "_2S"


@dataclass(frozen=True, kw_only=True)
class Staged(SameTokens):
    def tree_count(self, ground: Ground) -> int:
        return 2 * len(ground.outcomes) * self.per_search()

    def stage(
        self,
        ground: Ground,
        searches: Sequence[Search],
        predictors: Sequence[str],
        progress: Progress,
        others: str | None = None,
    ) -> list[Best]:
        """With `others`, the other outcomes' columns that end so are predictors too."""
        found = []
        for i, (name, search) in enumerate(zip(ground.outcomes, searches, strict=True)):
            more = [] if others is None else ground.others(name, others)
            tokens = ground.tokens(name, [*predictors, *more])
            found.append(self.searched(search, tokens, part(progress, i, len(searches))))
        return found


def _scored(
    name: str, models: Sequence[Best], ground: Ground, inputs: Ground, shown: bool
) -> OutcomeStage:
    """A stage's scores against the observed outcomes, when its trees are given `inputs`."""
    if ground.numeric:
        return OutcomeStage(name, tuple(models), shown)
    scores = []
    right = []
    kept = ground.data[list(ground.outcomes)].notna().all(axis=1).to_numpy()
    for outcome, model in zip(ground.outcomes, models, strict=True):
        tokens = ground.tokens(outcome, ground.exogenous)
        decided = model.decide(model.expected(inputs.data[kept]))
        scores.append(tokens.agreement(decided).score)
        right.append(decided == tokens.codes)
    together = {
        "01 accuracy": float(np.all(right, 0).mean()),
        "Hamming accuracy": float(np.mean(right)),
    }
    return OutcomeStage(name, tuple(models), shown, tuple(scores), together)


@dataclass(frozen=True, kw_only=True)
class Labels(Staged, tag="prindt_mulab"):
    additional: Sequence[str] = parameter(
        (),
        Column(
            "Predictors for the dependent trees only.",
            "Which further predictors may the dependent trees use?",
            r="indaddind",
            other_than=["outcomes"],
            most=MANY,
        ),
    )

    method: ClassVar[str] = "PrInDTMulab"

    def find(self, ground: Ground, progress: Progress) -> Outcomes:
        rng = self.base.rng()
        basic = [name for name in ground.exogenous if name not in self.additional]
        extra = [name for name in self.additional if name not in ground.outcomes]

        alone = self.stage(ground, self.searches(ground, rng), basic, part(progress, 0, 2))
        dependent = self.stage(
            ground, self.searches(ground, rng), basic + extra, part(progress, 1, 2), others=""
        )
        chained = _scored("DBRT", dependent, ground, ground.with_predictions(alone, ""), False)
        stages = [
            self._with_held_out(_scored("BR", alone, ground, ground, True), ground),
            self._with_held_out(_scored("DBR", dependent, ground, ground, True), ground),
            replace(chained, models=(None,) * len(alone)),
        ]
        return self.result(ground, stages, fed="")

    def how(self) -> str:
        return (
            "a tree per label from the predictors (BR), one that also sees the other labels (DBR), "
            "and that one given their BR predictions instead (DBRT)"
        )

    def searched(self, search: Search, tokens: Tokens, progress: Progress) -> Best:
        """With the scores of all its trees."""
        model = cast(BestTree, search.find(tokens, None, progress).explained())
        best = cast(BestTree, self.adopted(model, tokens))
        return replace(best, scores=model.scores, held_out_scores=model.held_out_scores)

    def _with_held_out(self, stage: OutcomeStage, ground: Ground) -> OutcomeStage:
        best: dict[str, float] = {}
        for name, model in zip(ground.outcomes, stage.models, strict=True):
            if isinstance(model, BestTree) and model.held_out_scores is not None:
                best[f"{name}, best held out"] = float(model.held_out_scores.max())
        return replace(stage, together=stage.together | best)


@dataclass(frozen=True, kw_only=True)
class WholeLabels(Labels, tag="prindt_mulab_all"):
    method: ClassVar[str] = "PrInDTMulabAll"

    def per_search(self) -> int:
        return 1

    def searches(self, ground: Ground, rng: np.random.Generator, **changes: object) -> list[Search]:
        return [self.base.inner(Whole, rng) for _ in ground.outcomes]


@dataclass(frozen=True, kw_only=True)
class TwoStageClasses(Staged, tag="c2s_prindt"):
    first_predictors: Sequence[str] = parameter(
        (),
        Column(
            "The predictors of stage 1.",
            "Which predictors does stage 1 use?",
            enter="all",
            r="indind",
            other_than=["outcomes"],
            most=MANY,
        ),
    )

    method: ClassVar[str] = "C2SPrInDT"

    def second_shares(self) -> dict[str, Sequence[float]]:
        return {}

    def find(self, ground: Ground, progress: Progress) -> Outcomes:
        rng = self.base.rng()
        early = [n for n in self.first_predictors if n not in ground.outcomes]
        searches = self.searches(ground, rng)
        first = self.stage(ground, searches, early or ground.exogenous, part(progress, 0, 2))
        fed = ground.with_predictions(first, SUFFIX)
        searches = self.searches(ground, rng, **self.second_shares())
        second = self.stage(fed, searches, ground.exogenous, part(progress, 1, 2), others=SUFFIX)
        stages = [
            _scored("stage 1", first, ground, ground, False),
            _scored("stage 2", second, ground, fed, True),
        ]
        return self.result(ground, stages, fed=SUFFIX)

    def how(self) -> str:
        return (
            "a search per outcome, then another with the other outcomes' predictions "
            f"(marked {SUFFIX})"
        )


def _in_stage_2(shares: Share) -> Share:
    question = shares.question.replace("?", " in stage 2?")
    return replace(
        shares, help="The same for stage 2.", question=question, enter="the same", r=f"{shares.r}2"
    )


@dataclass(frozen=True, kw_only=True)
class TwoStageNumeric(TwoStageClasses, tag="r2s_prindt"):
    repetitions: int = parameter(Composite.repetitions, PER_PAIR)
    second_token_shares: Sequence[float] = parameter((), _in_stage_2(TOKEN_SHARES))
    second_predictor_shares: Sequence[float] = parameter((), _in_stage_2(PREDICTOR_SHARES))

    method: ClassVar[str] = "R2SPrInDT"
    numeric: ClassVar[bool] = True

    def second_shares(self) -> dict[str, Sequence[float]]:
        return {
            "token_shares": self.second_token_shares or self.token_shares,
            "predictor_shares": self.second_predictor_shares or self.predictor_shares,
        }

    def tree_count(self, ground: Ground) -> int:
        rows, predictors = map(len, self.second_shares().values())
        return len(ground.outcomes) * (self.per_search() + self.repetitions * rows * predictors)
