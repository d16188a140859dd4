"""One conditional inference tree on all the tokens."""

from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import pandas as pd

from varbrul_tree.base import Floats, Progress, Table, counted, public, sentences
from varbrul_tree.data import GROUPED, INFERENCE, Agreement, Sample, Tokens, Variables
from varbrul_tree.models import Model
from varbrul_tree.results import STANDARD, Display, Figures, Summary
from varbrul_tree.trees.controls import Controls
from varbrul_tree.trees.display import ShownTree
from varbrul_tree.trees.figure import TreeFigure
from varbrul_tree.trees.grower import Grower
from varbrul_tree.trees.outline import Outline
from varbrul_tree.trees.positions import has_order
from varbrul_tree.trees.recipe import TreeRecipe
from varbrul_tree.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class TreeModel(Model, tag="tree_model"):
    """A model that is one tree."""

    shown: ShownTree
    fitted: Agreement

    @property
    def tree(self) -> Tree:
        return self.shown.tree

    @property
    def score(self) -> float:
        return self.fitted.score

    def expected(self, data: pd.DataFrame) -> Floats:
        return self.tree.expected(data)

    def size(self) -> str:
        return counted(len(self.tree.leaves), "leaf", "leaves")

    def to_frame(self) -> pd.DataFrame:
        return self.shown.nodes().to_frame()

    def tables(self, display: Display = STANDARD) -> list[Table]:
        how = ", predicting each leaf's commonest variant" if self.sample.classes else ""
        return [
            sentences(*self.sample.account()),
            self.shown.diagram(display.decimals),
            self.fitted.table(
                f"On the tokens it was grown on{how}", self.sample.classes, display.decimals
            ),
        ]

    def summary(self, display: Display = STANDARD) -> Summary:
        return Outline(self.shown, display).summary()

    def details(self, display: Display = STANDARD) -> list[Table]:
        return [self.shown.rules(display.decimals), *self.shown.as_drawn(display.decimals)]

    def figures(self, display: Display = STANDARD) -> Figures:
        return {"tree": partial(TreeFigure.of, self.shown)}

    def methods(self, display: Display = STANDARD) -> list[str]:
        order = cast(TreeRecipe, self.recipe).order_methods(self.sample)
        return [*super().methods(display), *order, *self.shown.methods()]


@dataclass(frozen=True, kw_only=True)
class Ctree(TreeRecipe, tag="ctree"):
    def name(self, sample: Sample) -> str:
        return "ctree"

    def describe(self) -> str:
        return f"a conditional inference tree ({self.controls.describe()})"

    @property
    def controls(self) -> Controls:
        """party's tree uses the order, so this one does under classic inference too."""
        return replace(super().controls, uses_order=True)

    def grow(self, tokens: Tokens, progress: Progress) -> TreeModel:
        model = self._bare(tokens)
        by_position = self.inference == GROUPED and has_order(tokens.sample)
        shown = ShownTree.of("plain", model.tree, tokens, by_position=by_position)
        return replace(model, shown=shown)

    def predictor(self, tokens: Tokens) -> TreeModel:
        return self._bare(self.offered(tokens))

    def _bare(self, tokens: Tokens) -> TreeModel:
        tree = Grower(tokens, self.controls).whole().tree(0)
        expected = tree.expected(tokens.frame)
        fitted = tokens.agreement(expected.argmax(1) if tokens.sample.classes else expected)
        return TreeModel(self, tokens.sample, ShownTree("plain", tree, tokens.sample), fitted)


@public(Ctree)
def ctree(
    data: pd.DataFrame,
    variables: Variables,
    *,
    alpha: float = Ctree.alpha,
    min_split: float | None = Ctree.min_split,
    min_leaf: float | None = Ctree.min_leaf,
    max_depth: int = Ctree.max_depth,
    split_groups: bool = Ctree.split_groups,
    inference: str = INFERENCE.default,
) -> TreeModel:
    """A conditional inference tree, as R's party::ctree grows it. With grouping factors, each
    split must also pass a test that allows for them.

    Example:
        >>> vt.ctree(vt.example("department_store"), vt.Variables("r", ["1"], ["store", "word"]))
    """
    recipe = Ctree(
        alpha=alpha,
        min_split=min_split,
        min_leaf=min_leaf,
        max_depth=max_depth,
        split_groups=split_groups,
        inference=inference,
    )
    return cast(TreeModel, recipe.run(data, variables))
