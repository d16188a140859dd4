"""What all procedures that grow trees have in common."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

from varbrul_tree.base import Count, Number, Progress, parameter, shared, silent
from varbrul_tree.data import GROUPED, Sample, Tokens
from varbrul_tree.models import SPLIT_GROUPS, Model, Recipe
from varbrul_tree.trees.controls import Controls

ALPHA = Number(
    "The p-value that a split must be below. A lower level gives smaller trees.",
    "How significant must a split be?",
    r="1 - conf.level, or 1 - mincriterion",
    low=0,
    high=1,
)


@dataclass(frozen=True, kw_only=True)
class TreeRecipe(Recipe):
    alpha: float = parameter(0.05, ALPHA)
    min_split: float | None = parameter(
        None,
        Number(
            "The fewest tokens in a node that is split.",
            "Fewest tokens in a node that is split?",
            enter="20, or three times the fewest in a leaf",
            r="minsplit",
            low=0,
        ),
    )
    min_leaf: float | None = parameter(
        None,
        Number(
            "The fewest tokens in a leaf.",
            "Fewest tokens in a leaf?",
            enter="7, or a third of the fewest to split",
            r="minbucket",
            low=0,
        ),
    )
    max_depth: int = parameter(
        0,
        Count(
            "The most splits on a path. A shallow tree is easier to read.",
            "At most how many splits deep?",
            enter="no limit",
            r="maxdepth",
            low=0,
        ),
    )
    split_groups: bool = shared(SPLIT_GROUPS)

    is_tree: ClassVar[bool] = True

    @property
    def controls(self) -> Controls:
        split = self.min_split
        leaf = self.min_leaf
        if split is None:
            split = 20 if leaf is None else 3 * leaf
        elif leaf is None:
            leaf = split / 3
        leaf = 7 if leaf is None else leaf
        grouped = self.inference == GROUPED
        return Controls(self.alpha, split, leaf, self.max_depth, gated=grouped, uses_order=grouped)

    def order_methods(self, sample: Sample) -> list[str]:
        """For a methods section: how an ordered response was scored, if it was."""
        if not self.controls.by_position(sample):
            return []
        return [
            f"In tests and splits, {sample.variables.response} was scored by its position in the "
            f"order {' < '.join(sample.classes)}."
        ]

    def offered(self, tokens: Tokens) -> Tokens:
        if not self.split_groups:
            return tokens
        variables = tokens.variables
        predictors = (*variables.predictors, *variables.random)
        return tokens.using(replace(variables.fixed_only(), predictors=predictors))

    def fit(self, tokens: Tokens, progress: Progress = silent) -> Model:
        return self.grow(self.offered(tokens), progress)

    @abstractmethod
    def grow(self, tokens: Tokens, progress: Progress) -> Model: ...

    def tree_count(self, tokens: Tokens) -> int:
        """How many trees it will grow."""
        return 1
