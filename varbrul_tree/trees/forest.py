"""A random forest of conditional inference trees, as party's cforest_unbiased grows it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar, cast

import numpy as np
import pandas as pd
from numpy.random import Generator

from varbrul_tree.base import (
    SEED,
    Bools,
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
    sum_by,
)
from varbrul_tree.data import INFERENCE, Sample, Tokens, Variables
from varbrul_tree.trees import importance
from varbrul_tree.trees.bags import Bag, bags_of
from varbrul_tree.trees.batch import Batch
from varbrul_tree.trees.forest_model import ForestModel, from_pooled
from varbrul_tree.trees.grower import Grower
from varbrul_tree.trees.recipe import ALPHA, TreeRecipe
from varbrul_tree.trees.routes import Routes

MOST_TOKENS_TIMES_TREES = 60_000_000

Job = tuple[int, np.random.SeedSequence]
"""The number of trees in a batch, and its seed."""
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
        tried = self.per_node or "the square root of the number of"
        return (
            f"a random forest of {self.trees:,} conditional inference trees, each on 63.2% of the "
            f"data, trying {tried} predictors at each node ({self.controls.describe()}; seed "
            f"{self.seed})"
        )

    def for_prediction(self) -> "Forest":
        return replace(self, measure=None, conditional=False)

    def tree_count(self, tokens: Tokens) -> int:
        return self.trees

    def predictor(self, tokens: Tokens) -> ForestModel:
        tokens = self.offered(tokens)
        grower = self._grower(tokens)
        bags = bags_of(tokens, self.allows_for_groups(tokens.sample))
        batches = self._in_batches(partial(_grow, grower, bags), grower, silent)
        return self._model(tokens, grower, [batch for batch, _, _ in batches])

    def grow(self, tokens: Tokens, progress: Progress) -> ForestModel:
        classes = len(tokens.sample.classes)
        suited = self._measures(tokens.sample)
        measure = self.measure or suited[0]
        require(
            measure in suited, f"For this response, importance is measured by {listed(suited)}."
        )
        grower = self._grower(tokens)
        observed = tokens.codes * 1.0 if classes else tokens.values
        given = importance.associated(grower) if self.conditional else None
        bags = bags_of(tokens, self.allows_for_groups(tokens.sample))
        drawn = tuple(bag.group for bag in bags if bag.group)
        measured = importance.Importance(observed, measure, given, with_intervals=bool(drawn))
        batches = []
        losses = []
        pooled = np.zeros(1)
        influence: dict[int, Floats] = {}
        work = partial(_grow_and_score, grower, bags, measured)
        for batch, out_of_bag, lost, moved in self._in_batches(work, grower, progress):
            batches.append(batch)
            losses.append(lost)
            pooled = pooled + out_of_bag
            influence = {i: influence.get(i, 0) + moved[i] for i in moved}

        model = self._model(tokens, grower, batches)
        scored = (pooled.sum(0) if classes else pooled[0]) > 0
        expected = from_pooled(pooled[:, scored], grower.centre)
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
                for bag in bags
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

    def _grower(self, tokens: Tokens) -> Grower:
        most = MOST_TOKENS_TIMES_TREES // max(len(tokens), 1000)
        require(self.trees <= most, f"With these tokens, a forest has from 1 to {most:,} trees.")
        per_node = self.per_node or math.ceil(math.sqrt(len(tokens.variables.predictors)))
        return Grower(
            tokens, replace(self.controls, adjusted=False, per_node=per_node, gated=False)
        )

    def _in_batches(
        self, work: Callable[[Job], Grown], grower: Grower, progress: Progress
    ) -> Iterator[Grown]:
        size = min(grower.batch_size(), max(1, 400_000 // len(grower.cell_of_row)))
        counts = [min(size, self.trees - start) for start in range(0, self.trees, size)]
        jobs = zip(counts, np.random.SeedSequence(self.seed).spawn(len(counts)), strict=True)
        return run_jobs(work, jobs, len(counts), progress)

    def _model(self, tokens: Tokens, grower: Grower, batches: Sequence[Batch]) -> ForestModel:
        shared = tuple(replace(batch, predictors=()) for batch in batches)
        return ForestModel(self, tokens.sample, grower.predictors, shared)


def _grow(grower: Grower, bags: list[Bag], job: Job) -> tuple[Batch, list[Bools], Generator]:
    """A batch; each tree's tokens by each bag; and the random stream as it then stands."""
    trees, seed = job
    rng = np.random.default_rng(seed)
    drawn = [bag.draw(trees, rng) for bag in bags]
    return grower.grow(np.all(drawn, axis=0), None, rng), drawn, rng


def _grow_and_score(
    grower: Grower, bags: list[Bag], measured: importance.Importance, job: Job
) -> tuple[Batch, Floats, Floats, dict[int, Floats]]:
    """A batch; per token, the totals of its out-of-bag leaves; the losses, as trees by
    predictors; and for each predictor, its units' influence."""
    batch, drawn, rng = _grow(grower, bags, job)
    losses = np.empty((batch.trees, len(grower.predictors)))
    influence = {}
    for bag, rows in zip(bags, drawn, strict=True):
        is_first = bag is bags[0]
        tree, row = np.nonzero(~rows if is_first else ~rows & drawn[0])
        codes = grower.patterns.codes.take(grower.patterns.of_row[row], 1)
        if is_first:
            leaf = Routes(batch).descend(tree, np.arange(len(tree)), codes)
            pooled = np.array([sum_by(row, totals[leaf], len(bag.unit)) for totals in batch.totals])
        found = measured.losses(batch, bag, tree, row, codes, rng)
        for i, (lost, moved) in zip(bag.measures, found, strict=True):
            losses[:, i] = lost
            influence[i] = moved
    return batch, pooled, losses, influence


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
