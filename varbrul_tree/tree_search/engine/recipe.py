"""What every PrInDT method for one outcome is."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar, cast

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    MANY,
    SEED,
    Number,
    Progress,
    Text,
    parameter,
    parameters_of,
    require,
    shared,
    silent,
)
from varbrul_tree.data import GROUPED, Tokens, Variables, tokens_like
from varbrul_tree.models import Model
from varbrul_tree.tree_search.engine.best_tree import BestTree, decision
from varbrul_tree.tree_search.engine.findings import ScoredOn
from varbrul_tree.tree_search.engine.forbidden import check_rules
from varbrul_tree.tree_search.engine.parameters import MOST_TREES
from varbrul_tree.tree_search.engine.search import Ranking, Searcher
from varbrul_tree.trees import ShownTree, Tree, TreeRecipe

Inner = TypeVar("Inner", bound="Search")
Winner = TypeVar("Winner", bound=Model, covariant=True)


@dataclass(frozen=True)
class Found(Generic[Winner]):
    bare: Winner
    """Enough to predict, which is all that a fold or an enclosing search needs."""
    explained: Callable[[], Winner]
    """It works out all that is shown beside the winner."""


@dataclass(frozen=True, kw_only=True)
class Search(TreeRecipe):
    forbidden: Sequence[str] = parameter(
        (),
        Text(
            "A tree is rejected if one of its branches is exactly a grouping that you could not "
            "interpret. A rule is written as in R: ETH == {C2a, C1a}, or AGE <= 20 for any cut at "
            "or below 20.",
            "Forbid a split? Give a predictor, or a rule.",
            r="ctestv",
            most=MANY,
        ),
    )
    threshold: float = parameter(
        0.5,
        Number(
            "The smaller of two classes is predicted where its share of a leaf is above this.",
            "Above which share of a leaf is the smaller class predicted?",
            r="thres",
            low=0,
            below=1,
        ),
    )
    seed: int = shared(SEED)

    @abstractmethod
    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[Model]: ...

    def grow(self, tokens: Tokens, progress: Progress) -> Model:
        return self.find(tokens, None, progress).explained()

    def predictor(self, tokens: Tokens) -> Model:
        return self.find(self.offered(tokens), None, silent).bare

    def run(
        self,
        data: pd.DataFrame,
        variables: Variables,
        progress: Progress = silent,
        validation: pd.DataFrame | None = None,
    ) -> Model:
        tokens = self.offered(self.select(data, variables))
        check_rules(self.forbidden, data, tokens.variables.continuous or ())
        require_few_enough(self.tree_count(tokens))
        scoring = None if validation is None else tokens_like(tokens.sample, validation)
        return self.find(tokens, scoring, progress).explained()

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def inner(self, kind: type[Inner], rng: np.random.Generator, **parameters: Any) -> Inner:
        """A search within this one: the same shared parameters, and a branch of its stream."""
        shared = {name: getattr(self, name) for name in parameters_of(Search)}
        shared.update(seed=int(rng.integers(2**62)), split_groups=False)
        return kind(**(shared | parameters))

    def searcher(self, tokens: Tokens, validation: Tokens | None = None) -> Searcher:
        return Searcher(tokens, self.controls, self.forbidden, self.threshold, validation)

    def conditions(self) -> str:
        rules = f"; forbidden: {'; '.join(self.forbidden)}" if self.forbidden else ""
        threshold = f"; threshold {self.threshold:g}" if self.threshold != 0.5 else ""
        return f"{self.controls.describe()}{threshold}{rules}; seed {self.seed}"

    def scored(
        self, tree: Tree, tokens: Tokens, validation: Tokens | None, role: str = "best"
    ) -> BestTree:
        """A tree as a bare model."""
        scoring = tokens if validation is None else validation
        fitted = scoring.agreement(
            decision(tree.expected(scoring.frame), tokens.sample, self.threshold)
        )
        scored_on = ScoredOn(None if validation is None else validation.sample.tally)
        shown = ShownTree(role, tree, tokens.sample)
        return BestTree(self, tokens.sample, shown, fitted, self.threshold, scored_on)

    def shown(self, role: str, tree: Tree, tokens: Tokens) -> ShownTree:
        threshold = self.threshold if self.inference == GROUPED else None
        return ShownTree.of(role, tree, tokens, threshold, self.controls.by_position(tokens.sample))

    def winner(self, ranking: Ranking, tokens: Tokens, validation: Tokens | None) -> BestTree:
        best = self.scored(ranking.tree(ranking.best), tokens, validation)
        return replace(best, draw=ranking.draw(ranking.best), accepted=len(ranking.order))

    def whole(self, searcher: Searcher, validation: Tokens | None = None) -> BestTree:
        """The tree on all tokens, which is kept even if it has a forbidden split."""
        tree, allowed = searcher.whole()
        model = self.scored(tree, searcher.tokens, validation, "whole")
        return model if allowed else model.forbidden()


def described(model: BestTree, tokens: Tokens) -> BestTree:
    """A bare model, with what its reader should know about the tokens behind its tree."""
    shown = cast(Search, model.recipe).shown(model.shown.role, model.tree, tokens)
    return replace(model, shown=replace(shown, forbidden=model.shown.forbidden))


def require_few_enough(trees: int) -> None:
    require(trees <= MOST_TREES, f"A search grows at most {MOST_TREES:,} trees.")
