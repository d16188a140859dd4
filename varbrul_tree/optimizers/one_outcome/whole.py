"""Trees without any random draw: on all tokens, or on each part of a dominant group."""

from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.arrays import Floats, ratio
from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.errors import require
from varbrul_tree.optimizers.engine import plans
from varbrul_tree.optimizers.engine.best_tree import BestTree, Search
from varbrul_tree.optimizers.engine.scoring import Trial
from varbrul_tree.optimizers.engine.verdicts import Verdicts
from varbrul_tree.progress import Progress
from varbrul_tree.table import Cell, Table


@dataclass(frozen=True, kw_only=True)
class Whole(Search):
    """PrInDTAll, PrInDTMulevAll and PrInDTregAll."""

    element: str | None = None
    element_threshold: float = 0.5

    def name(self, sample: Sample) -> str:
        return "PrInDTAll"

    def describe(self) -> str:
        return f"PrInDTAll, one tree on all tokens ({self.conditions()})"

    def columns(self) -> tuple[str, ...]:
        return (self.element,) if self.element else ()

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        model = self.whole(self.searcher(tokens, validation), validation)
        if not (self.element and self.report):
            return model
        verdicts = Verdicts(tokens, self.element, self.element_threshold)
        return replace(model, findings=(verdicts.table(model),))


@dataclass(frozen=True, kw_only=True)
class AllParts(Search):
    factor: str
    parts: int | None = None
    """By default, as many as make each about the size of the rarer level."""

    def name(self, sample: Sample) -> str:
        return "PrInDTAllparts"

    def describe(self) -> str:
        return (
            f"PrInDTAllparts, one tree on all tokens, and one for each consecutive part of the "
            f"commoner level of {self.factor} with all of the rarer ({self.conditions()})"
        )

    def columns(self) -> tuple[str, ...]:
        return (self.factor,)

    def tree_count(self, tokens: Tokens) -> int:
        common = plans.commoner_level(tokens, self.factor)
        return 1 + (self.parts or max(2, round(common.sum() / (~common).sum())))

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        plans.require_two_classes(tokens)
        searcher, parts = self.searcher(tokens, validation), self.tree_count(tokens) - 1
        model, common = self.whole(searcher, validation), plans.commoner_level(tokens, self.factor)
        if not self.report:
            return model
        require(
            1 < parts <= min(common.sum(), 1000),
            "There must be from 2 to 1,000 parts, each with a token.",
        )
        block = np.searchsorted(np.arange(1, parts + 1) * common.sum() // parts, np.cumsum(common))
        plan = plans.grid((plans.exactly(~common | (block == i)) for i in range(parts)), 1)
        ranking = searcher.search(plan, self.rng(), _on_its_own_tokens, progress)
        rows: list[list[Cell]] = [
            [str(i + 1), ranking.tree(i).nodes[0].n, score, "yes" if ranking.accepted[i] else "no"]
            for i, score in enumerate(ranking.scores.tolist())
        ]
        title = f"A tree for each part by {self.factor}, on its own tokens"
        return replace(
            model,
            findings=(Table(title, ["part", "tokens", "balanced accuracy", "acceptable"], rows),),
        )


def _on_its_own_tokens(trial: Trial) -> Floats:
    return np.asarray(np.nanmean(ratio(*trial.in_draw, np.nan), axis=1))
