"""A tree in words: a diagram, if-then rules, and cautions about its p-values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from varbrul_tree.data.columns import codes_of
from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.stored import Stored
from varbrul_tree.table import Cell, Table, cell_text, p_phrase, p_value
from varbrul_tree.trees.tree import Node, Placed, Split, Tree
from varbrul_tree.words import counted


@dataclass(frozen=True)
class ShownTree(Stored):
    """A tree, with what its reader should know about the tokens behind it."""

    title: str
    tree: Tree
    sample: Sample
    overstated: tuple[tuple[int, str], ...] = ()
    """Splits on a property of speakers (or words), with the number of those on each side."""
    cautions: tuple[str, ...] = ()
    quartiles: tuple[tuple[float, ...], ...] = ()
    """For each leaf of a regression tree, the five-number summary of all tokens that reach it."""

    @classmethod
    def of(
        cls, title: str, tree: Tree, tokens: Tokens, placed: Placed | None = None
    ) -> "ShownTree":
        """`placed` saves sending the tokens down the tree again."""
        placed, cautions, quartiles = placed or tree.place(tokens.frame), [], []
        if placed.absent:
            cautions.append(
                f"{counted(placed.absent, 'token')} had a level that a split never saw, and went "
                "to one side without evidence, as in R."
            )
        if placed.missing:
            missing = counted(placed.missing, "token")
            cautions.append(f"{missing} had no value at a split, and went with the majority.")
        if not tokens.sample.classes:
            for _, values in pd.Series(tokens.values).groupby(placed.leaf):
                quartiles.append(tuple(np.percentile(values, [0, 25, 50, 75, 100]).tolist()))
        marks = _overstated(tree, tokens)
        return cls(title, tree, tokens.sample, marks, tuple(cautions), tuple(quartiles))

    def diagram(self, decimals: int) -> Table:
        marks, paths = dict(self.overstated), self.tree.paths()
        lines = []
        for node in self.tree.nodes:
            path = paths[node.id]
            stem = "".join("|   " if left else "    " for _, left in path[:-1])
            head = f"[{node.id}] all tokens"
            if path:
                split, left = path[-1]
                head = f"{'|--' if left else '`--'} [{node.id}] {split.condition(left)}"
            if node.split:
                mark = f" *{marks[node.id]}" if node.id in marks else ""
                tail = f"split by {node.split.variable}, {p_phrase(node.split.p)}{mark}"
            else:
                tail = f"n = {node.n}, {self.outcome(node, decimals)}"
            lines.append(f"{stem}{head}: {tail}")
        notes = [] if self.tree.splits else ["No predictor gives a significant split."]
        if marks:
            notes.append(
                "* This p-value is overstated: it counts tokens, but the predictor varies only "
                "between the groups counted beside it."
            )
        return Table(self.title, diagram=lines, notes=[*notes, *self.cautions])

    def outcome(self, leaf: Node, decimals: int) -> str:
        if leaf.mean is not None:
            return f"mean {cell_text(leaf.mean, decimals)}"
        return "share of " + ", ".join(
            f"{self.sample.classes[i]} = {leaf.counts[i] / leaf.n:.{decimals}f}"
            for i in self._classes_shown()
        )

    def _classes_shown(self) -> list[int]:
        application = self.sample.application
        return list(range(len(self.sample.classes))) if application is None else [application]

    def rules(self, decimals: int) -> Table:
        paths = self.tree.paths()
        lines = [
            f"[{leaf.id}] IF {' AND '.join(_conditions(paths[leaf.id])) or 'any token'} "
            f"THEN {self.outcome(leaf, decimals)} (n = {leaf.n})"
            for leaf in self.tree.leaves
        ]
        return Table(f"{self.title}, as rules", diagram=lines)

    def nodes(self) -> Table:
        shown, paths = self._classes_shown(), self.tree.paths()
        rows: list[list[Cell]] = [
            [
                node.id,
                " AND ".join(_conditions(paths[node.id])),
                node.n,
                *([node.counts[i] / node.n for i in shown] if shown else [node.mean]),
                node.split.variable if node.split else None,
                p_value(node.split.p) if node.split else None,
            ]
            for node in self.tree.nodes
        ]
        outcomes = [self.sample.classes[i] for i in shown] or ["mean"]
        return Table(self.title, ["node", "tokens with", "n", *outcomes, "split by", "p"], rows)


def _conditions(path: list[tuple[Split, bool]]) -> list[str]:
    """The path's conditions, less those that a later one on the same variable implies."""
    latest: dict[tuple[str, bool | None], str] = {}
    for split, left in path:
        if split.nominal:
            latest[split.variable, None] = f"{split.variable} is {' or '.join(split.levels(left))}"
        else:
            latest[split.variable, left] = split.condition(left)
    return list(latest.values())


def _overstated(tree: Tree, tokens: Tokens) -> tuple[tuple[int, str], ...]:
    groups = {
        variable: group
        for group in reversed(tokens.variables.random)
        for variable in {split.variable for split in tree.splits}
        if tokens.constant_within(variable, group)
    }
    if not groups:
        return ()
    units, marks = {group: codes_of(tokens.factor(group)) + 1 for group in groups.values()}, []
    for node, rows, sides in tree.walk(tokens.frame):
        if node.split and (group := groups.get(node.split.variable)):
            unit, goes = units[group].take(rows), node.split.goes_left(sides)
            left, right = (np.count_nonzero(np.bincount(unit[s])[1:]) for s in (goes, ~goes))
            marks.append((node.id, f"({group}: {left} against {right})"))
    return tuple(marks)
