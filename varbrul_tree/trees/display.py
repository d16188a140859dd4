"""A tree in words: a diagram, if-then rules, and cautions about its p-values."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import Cell, Stored, Table, cell_text, counted, listed, p_phrase, p_value
from varbrul_tree.data import Sample, Tokens, codes_of
from varbrul_tree.trees.crossovers import Crossover, crossovers
from varbrul_tree.trees.tree import Node, Split, Tree, classify

TITLES = {
    "plain": "Conditional inference tree for {of}",
    "whole": "Tree on all tokens for {of}",
    "best": "Best tree for {of}",
    "second": "Second-best tree for {of}",
    "subsample": "Best on its subsample for {of}",
    "tied": "As good on all tokens for {of}",
    "tied_shares": "As good, with shares {0:.3g} and {1:.3g}",
    "held_out": "Best tree on its own held-out tokens",
}
FORBIDDEN = "It has a forbidden split."


@dataclass(frozen=True)
class SplitBetweenGroups(Stored, tag="split_between_groups"):
    """A split on a property of speakers (or words), with the number of those on each side."""

    node: int
    group: str
    left: int
    right: int


@dataclass(frozen=True)
class ShownTree(Stored, tag="shown_tree"):
    """A tree, with what its reader should know about the tokens behind it."""

    role: str
    """One of `TITLES`."""
    tree: Tree
    sample: Sample
    overstated: tuple[SplitBetweenGroups, ...] = ()
    absent: int = 0
    """As in `Placed`; so too the next."""
    missing: int = 0
    forbidden: bool = False
    shares: tuple[float, ...] = ()
    """Those of the classes that it was drawn with, if its title gives them."""
    stage: str = ""
    quartiles: tuple[tuple[float, ...], ...] = ()
    """For each leaf of a regression tree, the five-number summary of all tokens that reach it."""
    on_all: Tree | None = None
    """If it was grown on some of the tokens, the same tree with the figures of them all."""
    predicts: tuple[int, ...] = ()
    """Each leaf's class, where that does not follow from the figures shown."""
    crossovers: tuple[Crossover, ...] = ()

    @classmethod
    def of(
        cls,
        role: str,
        tree: Tree,
        tokens: Tokens,
        threshold: float | None = None,
        by_position: bool = False,
    ) -> "ShownTree":
        """With the `threshold` at which its draw predicts the smaller class, a tree that was grown
        on some tokens is shown on all. Without, it is shown as R shows it. `by_position` is
        for the search for crossovers."""
        placed = tree.place(tokens.frame)
        is_drawn = threshold is not None and tree.nodes[0].n < len(tokens)
        predicts = ()
        if is_drawn and threshold is not None and tokens.sample.classes:
            leaves = np.array([leaf.id for leaf in tree.leaves])
            large = int(np.argmax(tokens.sample.shares))
            predicts = tuple(classify(tree.expected_at(leaves), large, threshold).tolist())
        is_classic = not tree.gated and tokens.groups
        looks_further = role in ("plain", "best") and not is_classic
        quartiles = []
        if not tokens.sample.classes:
            for _, values in pd.Series(tokens.values).groupby(placed.leaf):
                quartiles.append(tuple(np.percentile(values, [0, 25, 50, 75, 100]).tolist()))
        return cls(
            role,
            tree,
            tokens.sample,
            overstated=_overstated(tree, tokens) if is_classic else (),
            absent=placed.absent,
            missing=placed.missing,
            quartiles=tuple(quartiles),
            on_all=tree.counted_on(tokens, placed.leaf) if is_drawn else None,
            predicts=predicts,
            crossovers=crossovers(tokens, placed.leaf, by_position) if looks_further else (),
        )

    @property
    def counted(self) -> Tree:
        """The tree with the figures that are shown."""
        return self.on_all or self.tree

    @property
    def title(self) -> str:
        title = TITLES[self.role].format(*self.shares, of=self.sample.variables.counting())
        return f"{self.stage[0].upper()}{self.stage[1:]}: {title}" if self.stage else title

    def marks(self) -> dict[int, str]:
        return {s.node: f"({s.group}: {s.left} against {s.right})" for s in self.overstated}

    def cautions(self) -> list[str]:
        said = [FORBIDDEN] if self.forbidden else []
        if self.tree.gated:
            said.append(f"Its tests allow for {listed(self.sample.groups)}.")
        drawn = self.tree.nodes[0].n
        if self.on_all:
            said.append(f"Leaves describe all tokens; the tree was grown on {drawn:,} of them.")
        elif drawn < self.sample.tally.used:
            said.append(f"Leaves describe the {drawn:,} tokens drawn for this tree.")
        return [*said, *self._guesses(), *map(str, self.crossovers)]

    def warnings(self) -> list[str]:
        """For a summary: the cautions that bear on trusting it."""
        said = [FORBIDDEN] if self.forbidden else []
        if self.is_overconfident:
            said.append(ignoring(self.sample))
        drawn = self.counted.nodes[0].n
        if drawn < self.sample.tally.used:
            said.append(f"The tree's figures are of only the {drawn:,} tokens drawn for it.")
        said += [*self._guesses(), *map(str, self.crossovers[:1])]
        if others := len(self.crossovers[1:]):
            said[-1] += f" The whole result has {counted(others, 'more such pair')}."
        return said

    @property
    def is_overconfident(self) -> bool:
        """Whether it has splits whose tests ignored the grouping factors."""
        return bool(self.sample.groups and self.tree.splits and not self.tree.gated)

    def _guesses(self) -> list[str]:
        said = []
        if self.absent:
            said.append(
                f"{counted(self.absent, 'token')} had a level that a split never saw, and went to "
                "one side without evidence, as in R."
            )
        if self.missing:
            missing = counted(self.missing, "token")
            said.append(f"{missing} had no value at a split, and went with the majority.")
        return said

    def methods(self) -> list[str]:
        if not self.tree.gated:
            return []
        return [
            "A node could split only on a predictor that was significant on the tokens reaching "
            "it, by the tree's own test, weighted by group and divided by its design effect for "
            f"{listed(self.sample.groups)}, with Šidák's adjustment for the number of predictors; "
            "the p-values shown are from that test."
        ]

    def as_drawn(self, decimals: int) -> list[Table]:
        """As R prints it, if that is different."""
        if not self.on_all:
            return []
        drawn = replace(self, on_all=None, predicts=(), crossovers=()).diagram(decimals)
        return [replace(drawn, title=f"{self.title}, on its draw, as R prints it")]

    def diagram(self, decimals: int) -> Table:
        marks = self.marks()
        paths = self.tree.paths()
        lines = []
        for node in self.counted.nodes:
            path = paths[node.id]
            head = "all tokens"
            if path:
                split, left = path[-1]
                head = split.condition(left)
            if node.split:
                mark = f" !{marks[node.id]}" if node.id in marks else ""
                tail = f"split by {node.split.variable}, {p_phrase(node.split.p)}{mark}"
            else:
                tail = f"n = {node.n}, {self.outcome(node, decimals)}"
            lines.append(f"{stem(path)}[{node.id}] {head}: {tail}")
        notes = [] if self.tree.splits else ["No predictor gives a significant split."]
        if marks:
            notes.append(
                "! This p-value is overstated: it counts tokens, but the predictor varies only "
                "between the groups counted beside it."
            )
        return Table(self.title, diagram=lines, notes=[*notes, *self.cautions()])

    def outcome(self, leaf: Node, decimals: int) -> str:
        if leaf.mean is not None:
            return f"mean {cell_text(leaf.mean, decimals)}"
        shares = ", ".join(
            f"{self.sample.classes[i]} = {leaf.counts[i] / leaf.n:.{decimals}f}"
            for i in self.sample.outcome.shown()
        )
        predicted = self.predictions().get(leaf.id)
        return f"share of {shares}; predicts {predicted}" if predicted else f"share of {shares}"

    def predictions(self) -> dict[int, str]:
        each = zip(self.tree.leaves, self.predicts, strict=False)
        return {leaf.id: self.sample.classes[i] for leaf, i in each}

    def rules(self, decimals: int) -> Table:
        paths = self.tree.paths()
        lines = [
            f"[{leaf.id}] IF {' AND '.join(_conditions(paths[leaf.id])) or 'any token'} "
            f"THEN {self.outcome(leaf, decimals)} (n = {leaf.n})"
            for leaf in self.counted.leaves
        ]
        return Table(f"{self.title}, as rules", diagram=lines)

    def nodes(self) -> Table:
        shown = self.sample.outcome.shown()
        paths = self.tree.paths()
        rows: list[list[Cell]] = [
            [
                node.id,
                " AND ".join(_conditions(paths[node.id])),
                node.n,
                *([node.counts[i] / node.n for i in shown] if shown else [node.mean]),
                node.split.variable if node.split else None,
                p_value(node.split.p) if node.split else None,
            ]
            for node in self.counted.nodes
        ]
        outcomes = [self.sample.classes[i] for i in shown] or ["mean"]
        return Table(self.title, ["node", "tokens with", "n", *outcomes, "split by", "p"], rows)


def ignoring(sample: Sample) -> str:
    """The warning of classic inference."""
    return f"Classic inference ignores {listed(sample.groups)}, so effects may be overstated."


def stem(path: list[tuple[Split, bool]]) -> str:
    """What stands before a node in a diagram."""
    if not path:
        return ""
    above = "".join("|   " if left else "    " for _, left in path[:-1])
    return above + ("|-- " if path[-1][1] else "`-- ")


def _conditions(path: list[tuple[Split, bool]]) -> list[str]:
    """The path's conditions, less those that a later one on the same variable implies."""
    latest: dict[tuple[str, bool | None], str] = {}
    for split, left in path:
        if split.nominal:
            latest[split.variable, None] = f"{split.variable} is {' or '.join(split.levels(left))}"
        else:
            latest[split.variable, left] = split.condition(left)
    return list(latest.values())


def _overstated(tree: Tree, tokens: Tokens) -> tuple[SplitBetweenGroups, ...]:
    groups = {
        variable: group
        for group in reversed(tokens.variables.random)
        for variable in {split.variable for split in tree.splits}
        if tokens.constant_within(variable, group)
    }
    if not groups:
        return ()
    units = {group: codes_of(tokens.factor(group)) + 1 for group in groups.values()}
    marks = []
    for node, rows, sides in tree.walk(tokens.frame):
        if node.split and (group := groups.get(node.split.variable)):
            unit = units[group].take(rows)
            goes = node.split.goes_left(sides)
            left, right = (np.count_nonzero(np.bincount(unit[s])[1:]) for s in (goes, ~goes))
            marks.append(SplitBetweenGroups(node.id, group, int(left), int(right)))
    return tuple(marks)
