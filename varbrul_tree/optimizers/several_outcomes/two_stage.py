"""Search for each outcome, then again with the other outcomes among the predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from varbrul_tree.model import Agreement
from varbrul_tree.optimizers.engine.best_tree import BestTree, Search
from varbrul_tree.optimizers.one_outcome.whole import Whole
from varbrul_tree.optimizers.several_outcomes.outcomes import Best, Outcomes, OutcomeStage
from varbrul_tree.optimizers.several_outcomes.same_tokens import Ground, SameTokens
from varbrul_tree.progress import Progress, part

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
            model = search.find(tokens, None, part(progress, i, len(searches)))
            best = self.adopted(model, tokens)
            if isinstance(model, BestTree) and isinstance(best, BestTree):
                best = replace(best, all_scores=model.all_scores)
            found.append(best)
        return found


def _scored(
    name: str, models: Sequence[Best], ground: Ground, inputs: Ground, shown: bool
) -> OutcomeStage:
    """A stage's scores against the observed outcomes, when its trees are given `inputs`."""
    if ground.numeric:
        return OutcomeStage(name, tuple(models), shown)
    scores, right = [], []
    kept = ground.data[list(ground.outcomes)].notna().all(axis=1).to_numpy()
    for outcome, model in zip(ground.outcomes, models, strict=True):
        tokens = ground.tokens(outcome, ground.exogenous)
        decided = model.decide(model.expected(inputs.data[kept]))
        scores.append(Agreement.of(tokens, decided).score)
        right.append(decided == tokens.codes)
    together = {
        "01 accuracy": float(np.all(right, 0).mean()),
        "Hamming accuracy": float(np.mean(right)),
    }
    return OutcomeStage(name, tuple(models), shown, tuple(scores), together)


@dataclass(frozen=True, kw_only=True)
class Labels(Staged):
    additional: Sequence[str] = ()
    """Predictors for the dependent trees only."""

    method: ClassVar[str] = "PrInDTMulab"

    def find(self, ground: Ground, progress: Progress) -> Outcomes:
        rng = self.base.rng()
        basic = [name for name in ground.exogenous if name not in self.additional]
        extra = [name for name in self.additional if name not in ground.outcomes]

        def searches() -> list[Search]:
            return [replace(search, report=True) for search in self.searches(ground, rng)]

        alone = self.stage(ground, searches(), basic, part(progress, 0, 2))
        dependent = self.stage(ground, searches(), basic + extra, part(progress, 1, 2), others="")
        chained = _scored("DBRT", dependent, ground, ground.with_predictions(alone, ""), False)
        stages = [
            self._with_held_out(_scored("BR", alone, ground, ground, True), ground),
            self._with_held_out(_scored("DBR", dependent, ground, ground, True), ground),
            replace(chained, models=(None,) * len(alone)),
        ]
        how = (
            "a tree per label from the predictors (BR), one that also sees the other labels (DBR), "
            "and that one given their BR predictions instead (DBRT)"
        )
        return self.result(ground, how, stages, fed="")

    def _with_held_out(self, stage: OutcomeStage, ground: Ground) -> OutcomeStage:
        best: dict[str, float] = {}
        for name, model in zip(ground.outcomes, stage.models, strict=True):
            if isinstance(model, BestTree) and len(model.all_scores) > 1:
                _, held_out = model.all_scores.values()
                best[f"{name}, best held out"] = float(held_out.max())
        return replace(stage, together=stage.together | best)


@dataclass(frozen=True, kw_only=True)
class WholeLabels(Labels):
    method: ClassVar[str] = "PrInDTMulabAll"

    def per_search(self) -> int:
        return 1

    def searches(self, ground: Ground, rng: np.random.Generator, **changes: object) -> list[Search]:
        return [self.base.inner(Whole, rng) for _ in ground.outcomes]


@dataclass(frozen=True, kw_only=True)
class TwoStageClasses(Staged):
    first_predictors: Sequence[str] = ()
    """For stage 1; by default, all."""

    method: ClassVar[str] = "C2SPrInDT"

    def second_shares(self) -> dict[str, Sequence[float]]:
        return {}

    def find(self, ground: Ground, progress: Progress) -> Outcomes:
        rng, early = self.base.rng(), [n for n in self.first_predictors if n not in ground.outcomes]
        searches = self.searches(ground, rng)
        first = self.stage(ground, searches, early or ground.exogenous, part(progress, 0, 2))
        fed = ground.with_predictions(first, SUFFIX)
        searches = self.searches(ground, rng, **self.second_shares())
        second = self.stage(fed, searches, ground.exogenous, part(progress, 1, 2), others=SUFFIX)
        stages = [
            _scored("stage 1", first, ground, ground, False),
            _scored("stage 2", second, ground, fed, True),
        ]
        how = (
            "a search per outcome, then another with the other outcomes' predictions (marked "
            f"{SUFFIX})"
        )
        return self.result(ground, how, stages, fed=SUFFIX)


@dataclass(frozen=True, kw_only=True)
class TwoStageNumeric(TwoStageClasses):
    second_token_shares: Sequence[float] = ()
    second_predictor_shares: Sequence[float] = ()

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
