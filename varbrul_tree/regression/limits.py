"""Models that are refused before they are fitted, and why."""

from collections.abc import Sequence

from varbrul_tree.base import UserError, require
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.random_effects import RandomBlock
from varbrul_tree.regression.solution import Solution

MOST_COEFFICIENTS = 500
MOST_DESIGN_ENTRIES = 80_000_000
MOST_CROSSED_EFFECTS = 5_000
"""Random effects outside the largest grouping factor, which share one dense matrix."""
MOST_EFFECTS_PER_GROUP = 8


def most_coefficients(cells: Cells) -> int:
    return min(MOST_COEFFICIENTS, MOST_DESIGN_ENTRIES // len(cells))


def require_manageable(design: Design, blocks: Sequence[RandomBlock], cells: Cells) -> None:
    if design.width > most_coefficients(cells):
        widest = max(design.terms, key=lambda term: term.width)
        raise UserError(
            f"This model is too large: it has {design.width:,} coefficients, and the most for "
            "these "
            f"tokens is {most_coefficients(cells)}. {widest.name} alone has {widest.width:,}; make "
            "it a grouping factor, merge its levels or leave it out."
        )
    sizes = [block.effects * len(block.grouping.levels) for block in blocks]
    for block, size in zip(blocks, sizes, strict=True):
        require(size, f"{block.group} applies to none of these tokens.")
        require(
            block.effects <= MOST_EFFECTS_PER_GROUP,
            f"This model is too large: {block.group} has {block.effects} random effects per "
            f"level, and the most is {MOST_EFFECTS_PER_GROUP}. Remove a slope, or merge its "
            "predictor's levels.",
        )
        require(
            not cells.family.has_sigma or size < cells.response.count.sum(),
            f"{block.group} has as many random effects as there are tokens, so they cannot be told "
            "from the residuals; leave it out.",
        )
    crossed = sum(sorted(sizes)[:-1])
    require(
        crossed <= MOST_CROSSED_EFFECTS,
        f"This model is too large: beside its largest grouping factor it has {crossed:,} random "
        f"effects, and the most is {MOST_CROSSED_EFFECTS:,}. Remove a grouping factor or a slope.",
    )


def require_residual(cells: Cells, plain: Solution, rank: int) -> None:
    """A linear model that leaves nothing unexplained has no likelihood."""
    tokens = cells.response.count.sum()
    total = cells.by([]).response.within
    require(
        tokens > rank and (plain.sigma or 0) ** 2 * tokens > 1e-18 * total,
        f"The predictors give {cells.name} exactly, so there is nothing to test; use fewer "
        "predictors or more tokens.",
    )
    for block in cells.blocks:
        require(
            cells.by([block.grouping]).response.within > 1e-18 * total,
            f"{cells.name} never varies within a level of {block.group}, so {block.group} cannot "
            "be a grouping factor.",
        )
