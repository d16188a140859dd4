"""PrInDTreg: subsample tokens and predictors for a better regression tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.errors import require
from varbrul_tree.optimizers.engine import plans
from varbrul_tree.optimizers.engine.best_tree import BestTree, Search, with_standing
from varbrul_tree.progress import Progress
from varbrul_tree.table import Cell, Table, sentences
from varbrul_tree.words import listed, percentages


@dataclass(frozen=True, kw_only=True)
class Numeric(Search):
    repetitions: int = 999
    """For each pair of shares."""
    token_shares: Sequence[float] = (0.9, 0.7)
    predictor_shares: Sequence[float] = (0.9, 0.7)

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

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        plans.require_numeric(tokens)
        require(pairs := self.pairs(), "Give at least one share of tokens and one of predictors.")
        plan = plans.grid([plans.fraction(tokens, *pair) for pair in pairs], self.repetitions)
        searcher = self.searcher(tokens, validation)
        ranking = searcher.search(plan, self.rng(), progress=progress)
        best = self.winner(ranking, tokens, validation)
        if not self.report:
            return best

        second = [
            self.best_tree(ranking.tree(draw), tokens, validation, "Second-best tree")
            for draw in ranking.order[1:2]
        ]
        whole = self.whole(searcher, validation)
        shares = [pairs[i] for i in plan.part_of(ranking.order[:2])]
        rows: list[list[Cell]] = [
            [name, *pair, model.score, model.fitted.mean_absolute_error, len(model.tree.leaves)]
            for name, pair, model in [
                *zip(("best", "second"), shares, [best, *second], strict=False),
                ("grown on all", (1.0, 1.0), whole),
            ]
        ]
        leaders = Table(
            f"Leading trees, {best.scored_on}",
            ["tree", "tokens", "predictors", "R2", "mean abs. error", "leaves"],
            rows,
            whole.as_baseline(),
        )
        per_pair = len(ranking.order) / len(pairs)
        return replace(
            with_standing(best, ranking, leaders),
            more=(sentences(f"On average {per_pair:g} trees were accepted per pair of shares."),),
            other_trees=tuple(model.shown for model in [*second, whole]),
        )
