"""PrInDT itself: repeated undersampling, so that a rare variant gets predicted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from varbrul_tree.base import Column, Count, Progress, parameter, require, silent
from varbrul_tree.data import Sample, Tokens, codes_of
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.engine.parameters import (
    CLASSIFIED,
    ELEMENT_THRESHOLD,
    LARGE,
    SMALL,
    trees_grown,
)
from varbrul_tree.tree_search.engine.recipe import Found, Search, described
from varbrul_tree.tree_search.engine.search import Ranking, Searcher
from varbrul_tree.tree_search.engine.verdicts import Verdicts
from varbrul_tree.tree_search.one_outcome.leaders import (
    Ensembles,
    HeldOutLeaders,
    Leaders,
    NothingHeldOut,
    held_out_order,
)


def evening_share(tokens: Tokens) -> float:
    """The share of the larger class that is as many tokens as the smaller class."""
    return min(tokens.sample.shares) / max(tokens.sample.shares)


@dataclass(frozen=True, kw_only=True)
class Undersampling(Search):
    """What the searches that draw shares of two classes have in common."""

    repetitions: int = parameter(99, trees_grown())
    stratify: str | None = parameter(
        None,
        Column(
            "Stratifying keeps every level of a factor in each draw.",
            "Stratify the draws by which factor?",
            r="strat",
            other_than=["response"],
        ),
    )
    least_per_level: int = parameter(
        0,
        Count(
            "Above 1, draws are made as usual, until each level of that factor has this many "
            "tokens.",
            "At least how many tokens per level?",
            enter="the same share of each",
            r="stratvers",
            low=0,
        ),
    )

    def columns(self) -> tuple[str, ...]:
        return (self.stratify,) if self.stratify else ()

    def conditions(self) -> str:
        if not self.stratify:
            return super().conditions()
        least = self.least_per_level
        how = f"at least {least} tokens per level of" if least > 1 else "stratified by"
        return f"{how} {self.stratify}; {super().conditions()}"

    def plan(self, tokens: Tokens, shares: Sequence[tuple[float, float]], times: int) -> plans.Plan:
        """`times` draws for each pair of a large and a small share."""
        plans.require_two_classes(tokens)

        smaller = tokens.sample.classes[1 - plans.large_class(tokens)]
        count = round(min(tokens.sample.shares) * len(tokens))
        require(count >= 3, f"PrInDT needs at least 3 tokens of {smaller}, and there are {count}.")
        if self.stratify and self.least_per_level > 1:
            plain = (plans.classes(tokens, *pair) for pair in shares)
            checked = (
                plans.with_enough(s, tokens, self.stratify, self.least_per_level) for s in plain
            )
            return plans.grid(checked, times)
        strata = codes_of(tokens.factor(self.stratify)) if self.stratify else None
        return plans.grid((plans.classes(tokens, *pair, strata) for pair in shares), times)


@dataclass(frozen=True, kw_only=True)
class TwoClass(Undersampling, tag="prindt"):
    repetitions: int = parameter(999, trees_grown())
    large: float | None = parameter(None, LARGE)
    small: float = parameter(1.0, SMALL)
    element: str | None = parameter(None, CLASSIFIED)
    element_threshold: float = parameter(0.5, ELEMENT_THRESHOLD)

    def name(self, sample: Sample) -> str:
        return "prindt"

    def describe(self) -> str:
        large = "as many tokens" if self.large is None else f"{self.large * 100:.4g}%"
        return (
            f"PrInDT, the best of {self.repetitions:,} trees by balanced accuracy, each grown on "
            f"{self.small * 100:.4g}% of the smaller class and {large} of the larger "
            f"({self.conditions()})"
        )

    def columns(self) -> tuple[str, ...]:
        return (*super().columns(), *filter(None, [self.element]))

    def tree_count(self, tokens: Tokens) -> int:
        return self.repetitions

    def rank(self, searcher: Searcher, progress: Progress = silent, votes: bool = True) -> Ranking:
        tokens = searcher.tokens
        plans.require_two_classes(tokens)
        large = self.small * evening_share(tokens) if self.large is None else self.large
        plan = self.plan(tokens, [(large, self.small)], self.repetitions)
        return searcher.search(plan, self.rng(), progress=progress, votes=votes)

    def predictor(self, tokens: Tokens) -> BestTree:
        tokens = self.offered(tokens)
        return self.winner(self.rank(self.searcher(tokens), votes=False), tokens, None)

    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        verdicts = Verdicts(tokens, self.element, self.element_threshold) if self.element else None
        searcher = self.searcher(tokens, validation)
        ranking = self.rank(searcher, progress)
        best = self.winner(ranking, tokens, validation)

        def explained() -> BestTree:
            whole = described(self.whole(searcher, validation), tokens)
            classified = [verdicts.of(model) for model in (best, whole)] if verdicts else []
            model = replace(
                described(best, tokens).with_standing(
                    ranking, Leaders.of(ranking, whole), *classified
                ),
                more=(
                    NothingHeldOut() if ranking.gate_saw_all else HeldOutLeaders.of(ranking),
                    Ensembles.of(ranking),
                ),
                other_trees=(whole.shown,),
            )
            if not len(order := held_out_order(ranking)):
                return model
            held_out = self.shown("held_out", ranking.tree(order[0]), tokens)
            return replace(
                model, other_trees=(whole.shown, held_out), held_out_scores=ranking.held_out.mean(1)
            )

        return Found(best, explained)
