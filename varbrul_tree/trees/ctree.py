"""One conditional inference tree on all the tokens."""

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Floats
from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.data.variables import Variables
from varbrul_tree.model import Agreement, Model
from varbrul_tree.progress import Progress
from varbrul_tree.result import STANDARD, Display
from varbrul_tree.table import Table, sentences
from varbrul_tree.trees.display import ShownTree
from varbrul_tree.trees.grower import Controls, Grower
from varbrul_tree.trees.recipe import TreeRecipe
from varbrul_tree.trees.tree import Tree
from varbrul_tree.words import counted


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel(Model):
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
            self.fitted.table(f"On the tokens it was grown on{how}", self.sample, display.decimals),
        ]

    def details(self, display: Display = STANDARD) -> list[Table]:
        return [self.shown.rules(display.decimals)]


@dataclass(frozen=True, kw_only=True)
class Ctree(TreeRecipe):
    def name(self, sample: Sample) -> str:
        return "ctree"

    def describe(self) -> str:
        return f"a conditional inference tree ({self.controls.describe()})"

    def grow(self, tokens: Tokens, progress: Progress) -> TreeModel:
        tree = whole_tree(tokens, self.controls)
        placed = tree.place(tokens.frame)
        expected = tree.expected_at(placed.leaf)
        fitted = Agreement.of(tokens, expected.argmax(1) if tokens.sample.classes else expected)
        title = f"Conditional inference tree for {tokens.variables.counting()}"
        return TreeModel(self, tokens.sample, ShownTree.of(title, tree, tokens, placed), fitted)


def ctree(data: pd.DataFrame, variables: Variables, **parameters: Any) -> TreeModel:
    """The tree that R's party::ctree grows. The parameters are those of `Ctree`."""
    return cast(TreeModel, Ctree(**parameters).run(data, variables))


def whole_tree(tokens: Tokens, controls: Controls) -> Tree:
    classes = len(tokens.sample.classes)
    if classes <= 2 or not tokens.factor(tokens.variables.response).ordered:
        return Grower(tokens, controls).whole().tree(0)
    # An ordered response is grown as a regression on its position, but predicts a class.
    tree = Grower(tokens, controls, tokens.codes.astype(float)).whole().tree(0)
    nodes = []
    for node, rows, _ in tree.walk(tokens.frame):
        counts = np.bincount(tokens.codes[rows], minlength=classes).tolist()
        nodes.append(replace(node, mean=None, counts=tuple(counts)))
    return Tree(tuple(nodes))
