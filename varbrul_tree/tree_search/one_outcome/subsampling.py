"""PrInDTreg: subsample tokens and predictors for a better regression tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from varbrul_tree.base import Progress, Table, listed, parameter, percentages, require, sentences
from varbrul_tree.data import Agreement, Sample, Tokens
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.best_tree import BestTree, baseline_notes
from varbrul_tree.tree_search.engine.findings import Context, Finding, Gist, against_whole
from varbrul_tree.tree_search.engine.parameters import PER_PAIR, PREDICTOR_SHARES, TOKEN_SHARES
from varbrul_tree.tree_search.engine.recipe import Found, described
from varbrul_tree.tree_search.engine.rounds import ByRSquared


@dataclass(frozen=True, kw_only=True)
class Subsampling(ByRSquared, tag="prindt_reg"):
    repetitions: int = parameter(999, PER_PAIR)
    token_shares: Sequence[float] = parameter((0.9, 0.7), TOKEN_SHARES)
    predictor_shares: Sequence[float] = parameter((0.9, 0.7), PREDICTOR_SHARES)

    def name(self, sample: Sample) -> str:
        return "prindt"

    def describe(self) -> str:
        return (
            f"PrInDTreg, the best tree by R2 of {self.repetitions:,} for each pairing of "
            f"{listed(percentages(self.token_shares))} of the tokens with "
            f"{listed(percentages(self.predictor_shares))} of the predictors ({self.conditions()})"
        )

    def pairs(self) -> list[tuple[float, float]]:
        return list(product(self.token_shares, self.predictor_shares))

    def tree_count(self, tokens: Tokens) -> int:
        return self.repetitions * len(self.pairs())

    def plan(self, tokens: Tokens) -> plans.Plan:
        plans.require_numeric(tokens)
        require(pairs := self.pairs(), "Give at least one share of tokens and one of predictors.")
        return plans.grid([plans.fraction(tokens, *pair) for pair in pairs], self.repetitions)

    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        plan = self.plan(tokens)
        searcher = self.searcher(tokens, validation)
        ranking = searcher.search(plan, self.rng(), progress=progress)
        best = self.winner(ranking, tokens, validation)

        def explained() -> BestTree:
            seconds = (
                self.scored(ranking.tree(d), tokens, validation, "second")
                for d in ranking.order[1:2]
            )
            others = [described(m, tokens) for m in (*seconds, self.whole(searcher, validation))]
            models = [best, *others]
            leaders = NumericLeaders(
                (*(self.pairs()[i] for i in plan.part_of(ranking.order[:2])), (1.0, 1.0)),
                tuple(model.fitted for model in models),
                tuple(len(model.tree.leaves) for model in models),
                others[-1].acceptable,
            )
            return replace(
                described(best, tokens).with_standing(ranking, leaders),
                more=(AcceptedPerPair(len(ranking.order) / len(self.pairs())),),
                other_trees=tuple(model.shown for model in others),
            )

        return Found(best, explained)


@dataclass(frozen=True)
class NumericLeaders(Finding, tag="numeric_leaders"):
    """Up to two leaders, and last the tree on all tokens."""

    shares: tuple[tuple[float, float], ...]
    fitted: tuple[Agreement, ...]
    leaves: tuple[int, ...]
    whole_is_acceptable: bool

    def table(self, context: Context) -> Table:
        names = [*("best", "second")[: len(self.leaves) - 1], "grown on all"]
        each = zip(names, self.shares, self.fitted, self.leaves, strict=True)
        return Table(
            f"Leading trees, {context.scored_on}",
            ["tree", "tokens", "predictors", "R2", "mean abs. error", "leaves"],
            [
                [name, *pair, fitted.score, fitted.mean_absolute_error, n]
                for name, pair, fitted, n in each
            ],
            baseline_notes(self.whole_is_acceptable),
        )

    def gist(self, context: Context) -> Gist:
        return Gist(against_whole("R2 is", self.fitted[0].score, self.fitted[-1].score, context))


@dataclass(frozen=True)
class AcceptedPerPair(Finding, tag="accepted_per_pair"):
    mean: float

    def table(self, context: Context) -> Table:
        return sentences(f"On average {self.mean:g} trees were accepted per pair of shares.")
