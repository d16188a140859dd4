"""What all procedures that grow trees have in common."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

from varbrul_tree.data.tokens import Tokens
from varbrul_tree.model import Model, Recipe
from varbrul_tree.progress import Progress, silent
from varbrul_tree.trees.grower import Controls


@dataclass(frozen=True, kw_only=True)
class TreeRecipe(Recipe):
    alpha: float = 0.05
    min_split: float | None = None
    """The fewest tokens in a node that is split: 20, or three times `min_leaf`."""
    min_leaf: float | None = None
    """The fewest tokens in a leaf: 7, or a third of `min_split`."""
    max_depth: int = 0
    split_groups: bool = False
    """Offer the grouping factors as predictors too."""

    is_tree: ClassVar[bool] = True

    @property
    def controls(self) -> Controls:
        split, leaf = self.min_split, self.min_leaf
        if split is None:
            split = 20 if leaf is None else 3 * leaf
        elif leaf is None:
            leaf = split / 3
        return Controls(self.alpha, split, 7 if leaf is None else leaf, self.max_depth)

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
