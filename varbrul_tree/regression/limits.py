"""Models that are refused before they are fitted, and why."""

from collections.abc import Sequence

from varbrul_tree.base import UserError, loose_number, require
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.equations import Equations
from varbrul_tree.regression.random_effects import RandomBlock
from varbrul_tree.regression.solution import Solution

MOST_COEFFICIENTS = 500
MOST_DESIGN_ENTRIES = 80_000_000
MOST_CROSSED_EFFECTS = 5_000
"""Random effects outside the largest grouping factor, which share one dense matrix."""
MOST_EFFECTS_PER_GROUP = 8
MOST_VARIANCES_PER_GROUP = 36
"""With their correlations: as many as 8 effects have."""


def most_coefficients(cells: Cells) -> int:
    return min(MOST_COEFFICIENTS, MOST_DESIGN_ENTRIES // (len(cells) * cells.family.equations))


def require_manageable(equations: Equations, blocks: Sequence[RandomBlock], cells: Cells) -> None:
    or_variants = " Merging variants helps too." if cells.family.variants else ""
    if equations.width > most_coefficients(cells):
        widest, at = max(equations.places().items(), key=lambda pair: pair[1].stop - pair[1].start)
        raise UserError(
            f"This model is too large: it has {equations.width:,} coefficients, and the most for "
            f"these tokens is {most_coefficients(cells)}. {widest.name or 'The intercept'} alone "
            f"has {at.stop - at.start:,}; make it a grouping factor, merge its levels or leave it "
            f"out.{or_variants}"
        )
    sizes = [block.effects * len(block.grouping.levels) for block in blocks]
    for block, size in zip(blocks, sizes, strict=True):
        require(size, f"{block.group} applies to none of these tokens.")
        if block.width > MOST_EFFECTS_PER_GROUP or block.parameters > MOST_VARIANCES_PER_GROUP:
            raise UserError(
                f"This model is too large: {block.group} has {block.effects} random effects per "
                f"level, and the most is {MOST_EFFECTS_PER_GROUP}. {_advice(block)}{or_variants}"
            )
        if (
            cells.family.variants
            and type(block) is RandomBlock
            and _fixes_the_variant(block, cells)
        ):
            raise UserError(
                f"{cells.name} never varies within a level of {block.group}, so {block.group} "
                "cannot be a grouping factor."
            )
        if cells.family.has_sigma and size >= cells.response.count.sum():
            raise UserError(
                f"{block.group} has as many random effects as there are tokens, so they cannot be "
                f"told from the residuals. {_advice(block)}"
            )
    crossed = sum(sorted(sizes)[:-1])
    require(
        crossed <= MOST_CROSSED_EFFECTS,
        f"This model is too large: beside its largest grouping factor it has {crossed:,} random "
        f"effects, and the most is {MOST_CROSSED_EFFECTS:,}. Remove a grouping factor or a "
        f"slope.{or_variants}",
    )
    slots = sum(block.effects for block in blocks)
    require(
        not or_variants
        or slots**2 * len(cells) * cells.family.equations <= 4 * MOST_DESIGN_ENTRIES,
        "This model is too large: its variants have too many random effects for so many tokens. "
        "Merge variants, or remove a grouping factor or a slope.",
    )


def _fixes_the_variant(block: RandomBlock, cells: Cells) -> bool:
    """As a word does its vowel. Its effects would then grow without end."""
    count, total = cells.totals([block.grouping], cells.response.count, cells.response.total)
    return bool(count.max() > 1 and (total.max(0) == count).all())


def _advice(block: RandomBlock) -> str:
    """What to do about a block that has too many effects."""
    if not block.slopes:
        return f"Leave {block.group} out."
    widest = max(block.slopes, key=lambda term: term.width)
    for factor in widest.factors:
        if factor.width > 1 and all(
            loose_number(level, ".") is not None for level in factor.levels
        ):
            return (
                f"{factor.name} holds numbers but is taken as {len(factor.levels)} codes; make it "
                "continuous, and its slope is one effect."
            )
    merging = f", or merge the levels of {widest.name}" if widest.width > 1 else ""
    return f"Drop the slope of {widest.name} and keep {block.group}{merging}."


def require_residual(cells: Cells, plain: Solution, rank: int) -> None:
    """A linear model that leaves nothing unexplained has no likelihood."""
    response = cells.response
    tokens = response.count.sum()
    nothing = 1e-18 * response.pooled().within
    require(
        tokens > rank and (plain.sigma or 0) ** 2 * tokens > nothing,
        f"The predictors give {cells.name} exactly, so there is nothing to test; use fewer "
        "predictors or more tokens.",
    )
    for block in cells.blocks:
        require(
            response.within > nothing
            or response.merged(cells.values[block.grouping]).within > nothing,
            f"{cells.name} never varies within a level of {block.group}, so {block.group} cannot "
            "be a grouping factor.",
        )
