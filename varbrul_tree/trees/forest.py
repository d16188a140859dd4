"""A random forest of conditional inference trees, as party's cforest_unbiased grows it."""

import math
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Bools, Floats, ratio, sum_by
from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require, require_seed
from varbrul_tree.model import Agreement, Model
from varbrul_tree.parallel import run_jobs
from varbrul_tree.progress import Progress, silent
from varbrul_tree.result import STANDARD, Display
from varbrul_tree.table import Cell, Table, precise, sentences
from varbrul_tree.trees import importance
from varbrul_tree.trees.batch import Batch
from varbrul_tree.trees.encoding import Patterns, Predictor
from varbrul_tree.trees.grower import Grower
from varbrul_tree.trees.recipe import TreeRecipe
from varbrul_tree.trees.routes import Routes
from varbrul_tree.words import counted, listed

SHARE_DRAWN = 0.632
MOST_TOKENS_TIMES_TREES = 60_000_000


@dataclass(frozen=True, eq=False, repr=False)
class ForestModel(Model):
    predictors: tuple[Predictor, ...]
    batches: tuple[Batch, ...]
    """Without their predictors, which they share."""
    out_of_bag: Agreement | None = None
    """Predicting above the base rate."""
    out_of_bag_accuracy: float | None = None
    """Predicting the likeliest variant, as R does."""
    measure: str = ""
    importance: dict[str, float] = field(default_factory=dict)

    def size(self) -> str:
        return counted(sum(batch.trees for batch in self.batches), "tree")

    def expected(self, data: pd.DataFrame) -> Floats:
        """From the training tokens of all the leaves that a token reaches, pooled."""
        patterns = Patterns.of(self.predictors, data)
        pooled = np.zeros((len(self.batches[0].totals), len(patterns)))
        for batch in self.batches:
            routes = Routes(replace(batch, predictors=self.predictors))
            leaf = routes.lookup(np.arange(len(batch.owner)), patterns)
            pooled += [totals.take(leaf).sum(0) for totals in batch.totals]
        return _expected(pooled, self.batches[0].centre)[patterns.of_row]

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"importance": self.importance})

    def tables(self, display: Display = STANDARD) -> list[Table]:
        tables, notes, decimals = [self.opening()], [], display.decimals
        if self.out_of_bag:
            how = ", predicting a variant above its base rate" if self.sample.classes else ""
            title = f"Out of bag, for {self.sample.variables.counting()}{how}"
            tables.append(self.out_of_bag.table(title, self.sample, decimals))
        if self.out_of_bag_accuracy is not None:
            accuracy = f"{self.out_of_bag_accuracy:.{decimals}f}"
            notes.append(f"Predicting the likeliest variant, out-of-bag accuracy is {accuracy}.")
        notes.append(
            "Out-of-bag tokens come from the same speakers; the side-by-side comparison holds "
            "out speakers."
        )
        rows: list[list[Cell]] = [
            [name, precise(loss, decimals + 1)] for name, loss in self.importance.items()
        ]
        ranking = Table(self.importance_title(), ["predictor", "importance"], rows)
        return [*tables, sentences(*notes), ranking]

    def importance_title(self) -> str:
        recipe, change = cast(Forest, self.recipe), "rise" if self.measure == "error" else "loss"
        kind = "Conditional permutation" if recipe.conditional else "Permutation"
        return (
            f"{kind} importance: {change} in out-of-bag {importance.MEASURES[self.measure]} (seed "
            f"{recipe.seed})"
        )


def _expected(pooled: Floats, centre: float | None) -> Floats:
    if centre is None:
        return ratio(pooled, pooled.sum(0)).T
    return ratio(pooled[1], pooled[0]) + centre


@dataclass(frozen=True, kw_only=True)
class Forest(TreeRecipe):
    trees: int = 500
    per_node: int | None = None
    """The predictors tried at each node; by default, the square root of their number."""
    measure: str | None = None
    """Of importance: "auc", the default for two classes, or "accuracy"; for numbers, "error"."""
    conditional: bool = False
    alpha: float = 1.0
    seed: int = 1
    report: bool = True

    def name(self, sample: Sample) -> str:
        return "forest"

    def describe(self) -> str:
        tried = self.per_node or "the square root of the number of"
        return (
            f"a random forest of {self.trees:,} conditional inference trees, each on 63.2% of the "
            f"tokens, trying {tried} predictors at each node ({self.controls.describe()}; seed "
            f"{self.seed})"
        )

    def for_prediction(self) -> "Forest":
        return replace(self, report=False, measure=None, conditional=False)

    def tree_count(self, tokens: Tokens) -> int:
        return self.trees

    def grow(self, tokens: Tokens, progress: Progress) -> ForestModel:
        most = MOST_TOKENS_TIMES_TREES // max(len(tokens), 1000)
        classes = len(tokens.sample.classes)
        require(
            1 <= self.trees <= most, f"With these tokens, a forest has from 1 to {most:,} trees."
        )
        require_seed(self.seed)
        suited = ["error"] if not classes else ["auc", "accuracy"] if classes == 2 else ["accuracy"]
        measure = self.measure or suited[0]
        require(
            measure in suited, f"For this response, importance is measured by {listed(suited)}."
        )
        per_node = self.per_node or math.ceil(math.sqrt(len(tokens.variables.predictors)))
        grower = Grower(tokens, replace(self.controls, adjusted=False, per_node=per_node))
        observed = tokens.codes * 1.0 if classes else tokens.values
        given = importance.associated(grower) if self.conditional else None

        size = min(grower.batch_size(), max(1, 400_000 // len(tokens)))
        counts = [min(size, self.trees - start) for start in range(0, self.trees, size)]
        jobs = zip(counts, np.random.SeedSequence(self.seed).spawn(len(counts)), strict=True)
        work = partial(_grow, grower, observed, measure if self.report else None, given)
        batches, losses, pooled = [], [], np.zeros(1)
        for batch, unseen, lost in run_jobs(work, jobs, len(counts), progress):
            batches.append(replace(batch, predictors=()))
            losses.append(lost)
            pooled = pooled + unseen
        model = ForestModel(self, tokens.sample, grower.predictors, tuple(batches), measure=measure)
        if not self.report:
            return model

        scored = (pooled.sum(0) if classes else pooled[0]) > 0
        expected, left = _expected(pooled[:, scored], grower.centre), tokens.subset(scored)
        lost = np.concatenate(losses)
        mean = ratio(np.nansum(lost, 0), (~np.isnan(lost)).sum(0) * 1.0)
        accuracy = float(np.mean(expected.argmax(1) == left.codes)) if classes else None
        order = np.argsort(-mean, kind="stable")
        return replace(
            model,
            out_of_bag=Agreement.of(left, model.decide(expected) if classes else expected),
            out_of_bag_accuracy=accuracy,
            importance={grower.predictors[i].name: float(mean[i]) for i in order},
        )


def _grow(
    grower: Grower,
    observed: Floats,
    measure: str | None,
    given: Bools | None,
    job: tuple[int, np.random.SeedSequence],
) -> tuple[Batch, Floats, Floats]:
    """A batch; per token, the totals of its out-of-bag leaves; and the losses."""
    rng, tokens = np.random.default_rng(job[1]), len(observed)
    drawn = np.arange(tokens) < min(math.ceil(SHARE_DRAWN * tokens), tokens - 1)
    rows = rng.permuted(np.tile(drawn, (job[0], 1)), axis=1)
    batch = grower.grow(rows, None, rng)
    if measure is None:
        return batch, np.zeros(1), np.zeros(1)
    tree, row = np.nonzero(~rows)
    codes = grower.patterns.codes.take(grower.patterns.of_row[row], 1)
    leaf = Routes(batch).descend(tree, np.arange(len(tree)), codes)
    pooled = np.array([sum_by(row, totals[leaf], tokens) for totals in batch.totals])
    return batch, pooled, importance.losses(batch, tree, codes, observed[row], measure, given, rng)


def forest(
    data: pd.DataFrame, variables: Variables, *, progress: Progress = silent, **parameters: Any
) -> ForestModel:
    """A forest, with out-of-bag scores and importances. The parameters are those of `Forest`."""
    return cast(ForestModel, Forest(**parameters).run(data, variables, progress))
