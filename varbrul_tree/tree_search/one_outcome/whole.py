"""Trees without any random draw: on all tokens, or on each part of a dominant group."""

from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.base import (
    REQUIRED,
    Bools,
    Cell,
    Count,
    Floats,
    Progress,
    Table,
    parameter,
    ratio,
    require,
)
from varbrul_tree.data import Sample, Tokens
from varbrul_tree.models import Model
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.engine.findings import Context, Finding, Gist
from varbrul_tree.tree_search.engine.parameters import (
    CLASSIFIED,
    DOMINANT_FACTOR,
    ELEMENT_THRESHOLD,
)
from varbrul_tree.tree_search.engine.recipe import Found, Search, described
from varbrul_tree.tree_search.engine.scoring import Trial
from varbrul_tree.tree_search.engine.verdicts import Verdicts


@dataclass(frozen=True, kw_only=True)
class Whole(Search, tag="prindt_all"):
    """PrInDTAll, PrInDTMulevAll and PrInDTregAll."""

    element: str | None = parameter(None, CLASSIFIED)
    element_threshold: float = parameter(0.5, ELEMENT_THRESHOLD)

    def name(self, sample: Sample) -> str:
        return {0: "PrInDTregAll", 2: "PrInDTAll"}.get(len(sample.classes), "PrInDTMulevAll")

    def describe(self) -> str:
        return f"PrInDT's baseline, one tree on all tokens ({self.conditions()})"

    def describe_for(self, model: Model) -> str:
        return f"{self.name(model.sample)}, one tree on all tokens ({self.conditions()})"

    def columns(self) -> tuple[str, ...]:
        return (self.element,) if self.element else ()

    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        model = self.whole(self.searcher(tokens, validation), validation)

        def explained() -> BestTree:
            if not self.element:
                return described(model, tokens)
            classified = Verdicts(tokens, self.element, self.element_threshold).of(model)
            return replace(described(model, tokens), findings=(classified,))

        return Found(model, explained)


@dataclass(frozen=True, kw_only=True)
class AllParts(Search, tag="prindt_all_parts"):
    factor: str = parameter(REQUIRED, DOMINANT_FACTOR)
    parts: int | None = parameter(
        None,
        Count(
            "The number of parts that the dominant group is cut into.",
            "How many parts?",
            enter="the ratio of the groups' sizes",
            r="divt",
            low=2,
        ),
    )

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

    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        plans.require_two_classes(tokens)
        searcher = self.searcher(tokens, validation)
        model = self.whole(searcher, validation)
        common = plans.commoner_level(tokens, self.factor)
        parts = self.tree_count(tokens) - 1

        def explained() -> BestTree:
            require(
                parts <= min(common.sum(), 1000),
                "There must be from 2 to 1,000 parts, each with a token.",
            )
            block = np.searchsorted(
                np.arange(1, parts + 1) * common.sum() // parts, np.cumsum(common)
            )
            plan = plans.grid((plans.exactly(~common | (block == i)) for i in range(parts)), 1)
            ranking = searcher.search(plan, self.rng(), _on_its_own_tokens, progress)
            sizes = tuple(ranking.tree(i).nodes[0].n for i in range(parts))
            found = Parts(self.factor, sizes, ranking.scores, ranking.accepted)
            return replace(described(model, tokens), findings=(found,))

        return Found(model, explained)


def _on_its_own_tokens(trial: Trial) -> Floats:
    return np.asarray(np.nanmean(ratio(*trial.in_draw, np.nan), axis=1))


@dataclass(frozen=True, eq=False)
class Parts(Finding, tag="parts"):
    factor: str
    tokens: tuple[int, ...]
    scores: Floats
    accepted: Bools

    def table(self, context: Context) -> Table:
        each = zip(self.tokens, self.scores.tolist(), self.accepted, strict=True)
        rows: list[list[Cell]] = [
            [str(number), tokens, score, "yes" if accepted else "no"]
            for number, (tokens, score, accepted) in enumerate(each, 1)
        ]
        title = f"A tree for each part by {self.factor}, on its own tokens"
        return Table(title, ["part", "tokens", "balanced accuracy", "acceptable"], rows)

    def gist(self, context: Context) -> Gist:
        low = context.number(self.scores.min())
        high = context.number(self.scores.max())
        said = f"The trees of the {len(self.tokens)} parts score from {low} to {high}."
        return Gist(said, self.table(context))
