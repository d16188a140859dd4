"""A tree that is too large for a page, parted into subtrees that each fit one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from varbrul_tree.base import Bars, Boxes, TreeChart, require
from varbrul_tree.render.paper_page import TOO_SMALL, UNNUMBERED, numbered
from varbrul_tree.render.paper_tree_layout import TreeLayout

AnyTree = TypeVar("AnyTree", bound=TreeChart)

MOST_LEAVES = 300


def require_few_leaves(chart: TreeChart) -> None:
    require(
        sum(not node.children for node in chart.nodes) <= MOST_LEAVES,
        f"A tree of over {MOST_LEAVES} leaves cannot be drawn; limit its depth.",
    )


def tree_parts(chart: AnyTree) -> list[AnyTree]:
    """From the leaves up, a subtree that outgrows the page sheds its larger branch."""
    require_few_leaves(chart)
    if TreeLayout(chart).fits():
        return [chart]
    roots = {0: UNNUMBERED}
    for place, node in reversed(list(enumerate(chart.nodes))):
        inner = [child for child in node.children if chart.nodes[child].children]
        inner.sort(key=lambda child: len([*_within(chart, child, roots)]))
        while node.children and not TreeLayout(_part(chart, place, roots, UNNUMBERED)).fits():
            require(inner, TOO_SMALL)
            roots[inner.pop()] = UNNUMBERED
    require(chart.nodes[0].children, TOO_SMALL)
    roots = {place: number for number, place in enumerate(sorted(roots), 1)}
    return [_part(chart, place, roots, len(roots)) for place in roots]


def _within(chart: TreeChart, root: int, roots: dict[int, int]) -> Iterator[int]:
    """The places of a part's nodes, down to the roots of other parts."""
    yield root
    for child in chart.nodes[root].children:
        yield from [child] if child in roots else _within(chart, child, roots)


def _part(chart: AnyTree, root: int, roots: dict[int, int], parts: int) -> AnyTree:
    places = {place: new for new, place in enumerate(_within(chart, root, roots))}
    nodes = []
    for place in places:
        node = chart.nodes[place]
        node = replace(node, depth=node.depth - chart.nodes[root].depth)
        if place == root:
            node = replace(node, branch="")
        elif place in roots:
            label = [node.label[0], f"see part {roots[place]}"]
            node = replace(node, label=label, children=(), continued=True)
        nodes.append(replace(node, children=[places[child] for child in node.children]))
    every = [place for place, node in enumerate(chart.nodes) if not node.children]
    own = [row for row, place in enumerate(every) if place in places]
    leaves = chart.leaves
    if isinstance(leaves, Bars):
        leaves = replace(leaves, shares=leaves.shares[own])
    else:
        leaves = Boxes(leaves.quartiles[own], [leaves.means[row] for row in own])
    notes = [*chart.notes]
    if root:
        above = (n for at, n in roots.items() if at < root and root in _within(chart, at, roots))
        notes.insert(0, f"This continues part {next(above, UNNUMBERED)}.")
    return replace(
        chart,
        title=numbered(chart.title, roots.get(root, UNNUMBERED), parts),
        nodes=nodes,
        leaves=leaves,
        notes=notes,
        y=replace(chart.y, limits=chart.span()),
    )
