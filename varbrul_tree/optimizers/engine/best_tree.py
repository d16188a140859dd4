"""What a search is (`Search`) and what it finds (`BestTree`)."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Floats, Ints
from varbrul_tree.data.tokens import Tokens, tokens_like
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require, require_seed
from varbrul_tree.model import Agreement, Model
from varbrul_tree.optimizers.engine.forbidden import check_rules
from varbrul_tree.optimizers.engine.plans import Draw, large_class
from varbrul_tree.optimizers.engine.scoring import classify
from varbrul_tree.optimizers.engine.search import Ranking, Searcher
from varbrul_tree.progress import Progress, silent
from varbrul_tree.result import STANDARD, Display
from varbrul_tree.table import Cell, Table, sentences
from varbrul_tree.trees.ctree import TreeModel
from varbrul_tree.trees.display import ShownTree
from varbrul_tree.trees.recipe import TreeRecipe
from varbrul_tree.trees.tree import Tree

LEADING_TREES = 20
MOST_TREES = 5_000_000
OPTIMISM = (
    "The best of many scores is optimistic: the side-by-side comparison tells how a search does "
    "on new speakers."
)

Inner = TypeVar("Inner", bound="Search")


@dataclass(frozen=True, eq=False, repr=False)
class BestTree(TreeModel):
    threshold: float
    scored_on: str
    findings: tuple[Table, ...] = ()
    more: tuple[Table, ...] = ()
    other_trees: tuple[ShownTree, ...] = ()
    all_scores: dict[str, Floats] = field(default_factory=dict)
    """The scores of all the trees that were grown, by what they were scored on."""
    importance: dict[str, float] = field(default_factory=dict)
    draw: Draw | None = None
    """What it was grown on, if not on everything."""
    acceptable: bool = True
    accepted: int = 0
    """How many of its search's trees were."""

    undersampled: ClassVar[bool] = True

    def cutoffs(self) -> Floats:
        if len(self.sample.classes) > 2:
            return np.ones(len(self.sample.classes))
        small = np.arange(2) != np.argmax(self.sample.shares)
        return np.where(small, self.threshold, 1 - self.threshold)

    def decide(self, probabilities: Floats) -> Ints:
        return classify(probabilities, int(np.argmax(self.sample.shares)), self.threshold)

    def forbidden(self) -> Self:
        cautions = "It has a forbidden split.", *self.shown.cautions
        return replace(self, shown=replace(self.shown, cautions=cautions), acceptable=False)

    def as_baseline(self) -> list[str]:
        """The note that it needs when it is shown as the tree grown on all tokens."""
        return [] if self.acceptable else ["The tree grown on all tokens has a forbidden split."]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        decimals = display.decimals
        return [
            self.opening(),
            self.shown.diagram(decimals),
            self.fitted.table(f"This tree {self.scored_on}", self.sample, decimals),
            *self.findings,
        ]

    def details(self, display: Display = STANDARD) -> list[Table]:
        others = (shown.diagram(display.decimals) for shown in self.other_trees)
        return [*super().details(display), *self.more, *others]


@dataclass(frozen=True, kw_only=True)
class Search(TreeRecipe):
    """The parameters that every PrInDT method shares."""

    forbidden: Sequence[str] = ()
    threshold: float = 0.5
    """The smaller class is predicted where its share of a leaf is above this."""
    seed: int = 1
    report: bool = True
    """Whether to work out all that is shown beside the best tree."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.forbidden, str):
            object.__setattr__(self, "forbidden", (self.forbidden,))
        require(0 <= self.threshold < 1, "The threshold must be at least 0 and below 1.")
        require_seed(self.seed)

    @abstractmethod
    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> Model: ...

    def grow(self, tokens: Tokens, progress: Progress) -> Model:
        return self.find(tokens, None, progress)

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
        return self.find(tokens, scoring, progress)

    def for_prediction(self) -> Self:
        return replace(self, report=False)

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def inner(self, kind: type[Inner], rng: np.random.Generator, **parameters: Any) -> Inner:
        """A search within this one: the same shared parameters, and a branch of its stream."""
        shared: dict[str, Any] = {f.name: getattr(self, f.name) for f in fields(Search)}
        shared.update(seed=int(rng.integers(2**62)), report=False, split_groups=False)
        return kind(**(shared | parameters))

    def searcher(self, tokens: Tokens, validation: Tokens | None = None) -> Searcher:
        return Searcher(tokens, self.controls, self.forbidden, self.threshold, validation)

    def conditions(self) -> str:
        rules = f"; forbidden: {'; '.join(self.forbidden)}" if self.forbidden else ""
        threshold = f"; threshold {self.threshold:g}" if self.threshold != 0.5 else ""
        return f"{self.controls.describe()}{threshold}{rules}; seed {self.seed}"

    def best_tree(
        self, tree: Tree, tokens: Tokens, validation: Tokens | None, title: str = "Best tree"
    ) -> BestTree:
        scoring = tokens if validation is None else validation
        placed = tree.place(scoring.frame)
        predicted: Floats | Ints = tree.expected_at(placed.leaf)
        if tokens.sample.classes:
            predicted = classify(np.asarray(predicted, float), large_class(tokens), self.threshold)
        title = f"{title} for {tokens.variables.counting()}"
        shown = ShownTree(title, tree, tokens.sample)
        if self.report:
            shown = ShownTree.of(title, tree, tokens, placed if validation is None else None)
        if tree.nodes[0].n < len(tokens):
            drawn = f"Leaves describe the {tree.nodes[0].n:,} tokens drawn for this tree."
            shown = replace(shown, cautions=(drawn, *shown.cautions))
        scored_on = "on the full sample"
        if validation is not None:
            scored_on = f"on the validation table ({validation.sample.tally()})"
        fitted = Agreement.of(scoring, predicted)
        return BestTree(self, tokens.sample, shown, fitted, self.threshold, scored_on)

    def winner(self, ranking: Ranking, tokens: Tokens, validation: Tokens | None) -> BestTree:
        best = self.best_tree(ranking.tree(ranking.best), tokens, validation)
        return replace(best, draw=ranking.draw(ranking.best), accepted=len(ranking.order))

    def whole(self, searcher: Searcher, validation: Tokens | None = None) -> BestTree:
        """The tree on all tokens, which is shown even if it has a forbidden split."""
        tree, allowed = searcher.whole()
        model = self.best_tree(tree, searcher.tokens, validation, "Tree on all tokens")
        return model if allowed else model.forbidden()


def with_standing(best: BestTree, ranking: Ranking, *findings: Table) -> BestTree:
    """The best tree, with what was found, and with how it stands among the others."""
    leaders = [ranking.tree(draw) for draw in ranking.order[:LEADING_TREES]]
    standing = stability(leaders), optimism(len(ranking.order), len(ranking))
    scores = ranking.scores.reshape(len(ranking), -1)[:, 0]
    return replace(best, findings=(*findings, *standing), all_scores={best.scored_on: scores})


def optimism(accepted: int, grown: int) -> Table:
    return sentences(f"{accepted:,} of {grown:,} trees accepted. {OPTIMISM}")


def require_few_enough(trees: int) -> None:
    require(trees <= MOST_TREES, f"A search grows at most {MOST_TREES:,} trees.")


def stability(trees: Sequence[Tree]) -> Table:
    """Whether the best tree, which comes first, is luck: what the other leaders share with it."""

    def root(tree: Tree) -> object:
        split = tree.nodes[0].split
        return split and (split.variable, split.cutpoint, {split.left_levels, split.right_levels})

    used = Counter(
        name for tree in trees for name in dict.fromkeys(s.variable for s in tree.splits)
    )
    at_root = Counter(split.variable for tree in trees for split in tree.splits[:1])
    rows: list[list[Cell]] = [[name, count, at_root[name]] for name, count in used.most_common()]
    same = sum(root(tree) == root(trees[0]) for tree in trees)
    return Table(
        f"Stability across the {len(trees)} leading trees",
        ["predictor", "trees using it", "at the root"],
        rows,
        [f"{same} of {len(trees)} have the same root split as the best tree."],
    )
