"""A random forest of conditional inference trees, as party's cforest_unbiased grows it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar, cast

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    SEED,
    Choice,
    Count,
    Floats,
    Progress,
    Switch,
    concordance,
    listed,
    parameter,
    public,
    ratio,
    require,
    run_jobs,
    shared,
    silent,
)
from varbrul_tree.data import GROUPED, INFERENCE, Sample, Tokens, Variables
from varbrul_tree.models import Model
from varbrul_tree.trees import importance
from varbrul_tree.trees.bags import bags_of, most_trees, tokens_offered
from varbrul_tree.trees.forest_model import ForestModel, from_pooled
from varbrul_tree.trees.grower import Grower
from varbrul_tree.trees.planting import Job, Planting
from varbrul_tree.trees.recipe import ALPHA, TreeRecipe

TOKENS_PER_BATCH = 400_000
MOST_SENT_SINGLY = 1_000_000
"""Tokens x trees. Parcels would save a smaller forest little, and change what its seed gives."""

Grown = TypeVar("Grown")


@dataclass(frozen=True, kw_only=True)
class Forest(TreeRecipe, tag="forest"):
    trees: int = parameter(
        500, Count("More trees give steadier importances.", "How many trees?", r="ntree")
    )
    per_node: int | None = parameter(
        None,
        Count(
            "The predictors that each node tries; party tries 5.",
            "How many predictors are tried at each node?",
            enter="the square root of their number",
            r="mtry",
        ),
    )
    measure: str | None = parameter(
        None,
        Choice(
            "What importance is measured by. AUC also sees a rare variant. Accuracy is what R's "
            "party uses. A measurement has its squared error, and so has the position of an "
            "ordered response.",
            "Measure importance by what?",
            enter="AUC for two classes",
            options=importance.MEASURES,
        ),
    )
    conditional: bool = parameter(
        False,
        Switch(
            "With conditional importance, a predictor gets no credit for what those that go with "
            "it explain.",
            "Conditional importance?",
        ),
    )
    alpha: float = parameter(1.0, ALPHA)
    seed: int = shared(SEED)

    def name(self, sample: Sample) -> str:
        return "forest"

    def describe(self) -> str:
        return self._drawing("tokens" if self.inference != GROUPED else "speakers (or tokens)")

    def describe_for(self, model: Model) -> str:
        drawn = cast(ForestModel, model).drawn
        return self._drawing(f"levels of {drawn[0]}" if drawn else "tokens")

    def _drawing(self, units: str) -> str:
        tried = self.per_node or "the square root of the number of"
        return (
            f"a random forest of {self.trees:,} conditional inference trees, each on 63.2% of the "
            f"{units}, trying {tried} predictors at each node ({self.controls.describe()}; seed "
            f"{self.seed})"
        )

    def for_prediction(self) -> "Forest":
        return replace(self, measure=None, conditional=False)

    def tree_count(self, tokens: Tokens) -> int:
        return self.trees

    def predictor(self, tokens: Tokens, progress: Progress = silent) -> ForestModel:
        tokens = self.offered(tokens)
        planting = self._planting(tokens)
        batches = self._in_batches(planting.grow, planting.grower, progress)
        return ForestModel(self, tokens.sample, planting.grower.predictors, tuple(batches))

    def grow(self, tokens: Tokens, progress: Progress) -> ForestModel:
        classes = len(tokens.sample.classes)
        suited = self._measures(tokens.sample)
        measure = self.measure or suited[0]
        require(
            measure in suited, f"For this response, importance is measured by {listed(suited)}."
        )
        planting = self._planting(tokens)
        grower = planting.grower
        drawn = tuple(bag.group for bag in planting.bags if bag.group)
        measured = importance.Importance(
            grower,
            tokens.codes * 1.0 if classes else tokens.values,
            planting.bags,
            measure,
            conditional=self.conditional,
            singly=not drawn and len(tokens) * self.trees <= MOST_SENT_SINGLY,
        )
        batches = []
        losses = []
        pooled = np.zeros(1)
        influence: dict[int, Floats] = {}
        scoring = partial(planting.grow_and_score, measured)
        for batch, out_of_bag, lost, moved in self._in_batches(scoring, grower, progress):
            batches.append(batch)
            losses.append(lost)
            pooled = pooled + out_of_bag
            influence = {i: influence.get(i, 0) + moved[i] for i in moved}

        model = ForestModel(self, tokens.sample, grower.predictors, tuple(batches))
        scored = (pooled.sum(0) if classes else pooled[0]) > 0
        expected = from_pooled(pooled[:, scored], grower.stock.centre)
        left = tokens.subset(scored)
        lost = np.concatenate(losses)
        counts = (~np.isnan(lost)).sum(0)
        mean = ratio(np.nansum(lost, 0), counts * 1.0)
        order = np.argsort(-mean, kind="stable")
        return replace(
            model,
            out_of_bag=left.agreement(model.decide(expected)),
            out_of_bag_accuracy=float(np.mean(expected.argmax(1) == left.codes))
            if classes
            else None,
            measure=measure,
            importance={grower.predictors[i].name: float(mean[i]) for i in order},
            out_of_bag_auc=concordance(expected[:, 1], left.codes * 1.0, 1.0 - left.codes)
            if classes == 2
            else None,
            drawn=drawn,
            margins={
                grower.predictors[i].name: importance.margin(influence[i], max(counts[i], 1), bag)
                for bag in planting.bags
                if drawn
                for i in bag.measures
            },
        )

    def _measures(self, sample: Sample) -> list[str]:
        """Those that suit the response, the default first."""
        if not sample.classes:
            return ["error"]
        if self.controls.by_position(sample):
            return ["error", "accuracy"]
        return ["auc", "accuracy"] if len(sample.classes) == 2 else ["accuracy"]

    def _planting(self, tokens: Tokens) -> Planting:
        most = most_trees(len(tokens))
        require(self.trees <= most, f"With these tokens, a forest has from 1 to {most:,} trees.")
        per_node = self.per_node or math.ceil(math.sqrt(len(tokens.variables.predictors)))
        controls = replace(self.controls, adjusted=False, per_node=per_node, gated=False)
        return Planting(
            Grower(tokens, controls),
            bags_of(tokens, self.allows_for_groups(tokens.sample)),
            tokens_offered(len(tokens), self.trees) / len(tokens),
        )

    def _in_batches(
        self, work: Callable[[Job], Grown], grower: Grower, progress: Progress
    ) -> Iterator[Grown]:
        size = min(grower.batch_size(), max(1, TOKENS_PER_BATCH // grower.stock.tokens))
        counts = [min(size, self.trees - start) for start in range(0, self.trees, size)]
        jobs = zip(counts, np.random.SeedSequence(self.seed).spawn(len(counts)), strict=True)
        return run_jobs(work, jobs, len(counts), progress)


@public(Forest)
def forest(
    data: pd.DataFrame,
    variables: Variables,
    *,
    trees: int = Forest.trees,
    per_node: int | None = Forest.per_node,
    measure: str | None = Forest.measure,
    conditional: bool = Forest.conditional,
    alpha: float = Forest.alpha,
    min_split: float | None = Forest.min_split,
    min_leaf: float | None = Forest.min_leaf,
    max_depth: int = Forest.max_depth,
    split_groups: bool = Forest.split_groups,
    seed: int = Forest.seed,
    inference: str = INFERENCE.default,
    progress: Progress = silent,
) -> ForestModel:
    """A random forest, with out-of-bag scores and each predictor's importance.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"], ["following", "style", "sex"])
        >>> vt.forest(vt.example("interviews"), variables, trees=100).importance
    """
    recipe = Forest(
        trees=trees,
        per_node=per_node,
        measure=measure,
        conditional=conditional,
        alpha=alpha,
        min_split=min_split,
        min_leaf=min_leaf,
        max_depth=max_depth,
        split_groups=split_groups,
        seed=seed,
        inference=inference,
    )
    return cast(ForestModel, recipe.run(data, variables, progress))
