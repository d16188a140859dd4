"""A tree for a summary: a short line for each node, and its first split as a sentence."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Table, cell_text, counted, listed, p_phrase
from varbrul_tree.results import NOT_ENOUGH, Display, Summary, with_brief
from varbrul_tree.trees.display import ShownTree, stem
from varbrul_tree.trees.tree import Node, Split

MOST_SPLITS = 8
"""More never fit the usual window."""
ROOM_FOR_LEVELS = 30
MOST_VARIANTS = 3
NO_SPLIT = f"With these settings, there is {NOT_ENOUGH} for any split."


@dataclass(frozen=True)
class Outline:
    shown: ShownTree
    display: Display

    def summary(self) -> Summary:
        title = f"{self.shown.title}, {counted(self.shown.sample.tally.used, 'token')}"
        warnings = [*self.shown.sample.warnings(), *self.shown.warnings()]
        whole = Table(title, diagram=self.lines())
        summary = Summary([whole], warnings, [self.first_split(), *self._others()])
        return with_brief(summary, ([Table(title, diagram=t)] for t in self.tops()), self.display)

    def tops(self) -> Iterator[list[str]]:
        """Less and less of it, down to the first split."""
        count = len(self.shown.tree.splits)
        return map(self.lines, range(min(count, MOST_SPLITS), min(count, 1) - 1, -1))

    def lines(self, splits: int | None = None) -> list[str]:
        """With so many splits: the highest and, of those that are level, the largest."""
        nodes = self.shown.counted.nodes
        inner = sorted((n for n in nodes if n.split), key=lambda node: (node.depth, -node.n))
        opened = {node.id for node in inner[:splits]}
        visible = {1, *(child for node in inner[:splits] for child in node.children)}
        below: Counter[int] = Counter()
        for node in reversed(nodes):
            below[node.id] = sum(1 + below[child] for child in node.children)
        paths = self.shown.tree.paths()
        marks = self.shown.marks()
        predictions = self.shown.predictions()
        lines = []
        for node in (node for node in nodes if node.id in visible):
            path = paths[node.id]
            head = _condition(*path[-1]) if path else "all tokens"
            tail = f"{self._outcome(node)}, n = {node.n:,}"
            if node.split and node.id in opened:
                mark = " !" if node.id in marks else ""
                tail = f"split by {node.split.variable}, {p_phrase(node.split.p)}{mark}"
            elif node.split:
                tail += f"; {below[node.id]} more nodes"
            elif node.id in predictions:
                tail += f"; predicts {predictions[node.id]}"
            lines.append(f"{stem(path)}[{node.id}] {head}: {tail}")
        if groups := {s.group: None for s in self.shown.overstated if s.node in opened}:
            lines.append(f"! p is overstated: it splits whole levels of {' or '.join(groups)}.")
        return lines

    def first_split(self) -> str:
        root, *_ = nodes = self.shown.counted.nodes
        if not root.split:
            return NO_SPLIT
        left, right = (nodes[child - 1] for child in root.children)
        if left.counts:
            gaps = np.abs(np.divide(left.counts, left.n) - np.divide(right.counts, right.n))
            variant = max(self.shown.sample.outcome.shown(), key=lambda i: gaps[i])
            first = f"{self._share(left, variant)} {self.shown.sample.classes[variant]}"
            second = self._share(right, variant)
        else:
            first = self._outcome(left)
            second = cell_text(right.mean, self.display.decimals)
        return (
            f"The first split is by {root.split.variable}: {first} for "
            f"{_branch(root.split, True)}, against {second} for {_branch(root.split, False)}."
        )

    def _others(self) -> list[str]:
        used = [*dict.fromkeys(split.variable for split in self.shown.tree.splits)]
        return [f"Further down it also uses {listed(used[1:], 4)}."] if used[1:] else []

    def _outcome(self, node: Node) -> str:
        if not node.counts:
            return f"mean {cell_text(node.mean, self.display.decimals)}"
        sample = self.shown.sample
        variants = sample.outcome.shown()
        if len(variants) > MOST_VARIANTS:
            variants = [int(np.argmax(node.counts))]
        return ", ".join(f"{self._share(node, i)} {sample.classes[i]}" for i in variants)

    def _share(self, node: Node, variant: int) -> str:
        return f"{node.counts[variant] / node.n:.{max(self.display.decimals - 2, 0)}%}"


def _branch(split: Split, left: bool) -> str:
    """A long list of levels is cut short."""
    if not split.nominal:
        return split.branch(left)
    levels = split.levels(left)
    ends = np.cumsum([len(level) + 2 for level in levels])
    kept = max(int((ends <= ROOM_FOR_LEVELS).sum()), 1)
    if len(levels) <= kept + 1:
        return split.branch(left)
    return listed(levels, kept)


def _condition(split: Split, left: bool) -> str:
    return f"{split.variable} {'= ' if split.nominal else ''}{_branch(split, left)}"
