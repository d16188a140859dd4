"""The settings by which a tree is grown."""

from dataclasses import dataclass

from varbrul_tree.data import Sample
from varbrul_tree.trees.positions import has_order


@dataclass(frozen=True)
class Controls:
    alpha: float
    """A split needs a p-value below this: 1 - party's mincriterion."""
    min_split: float
    min_leaf: float
    max_depth: int
    """The most splits on a path; 0 is no limit."""
    adjusted: bool = True
    """Whether p-values allow for the number of predictors tested."""
    per_node: int = 0
    """How many predictors each node draws at random; 0 is all."""
    gated: bool = False
    """Whether splits must pass the grouped test, if there are grouping factors."""
    holds_out: bool = False
    """Whether a tree is judged on the tokens outside its draw, which the gate then must not see."""
    uses_order: bool = False
    """Whether the order of the response's classes counts, if they have one."""

    def by_position(self, sample: Sample) -> bool:
        """Whether tests and splits take the response as its position in the order."""
        return self.uses_order and has_order(sample)

    def describe(self) -> str:
        depth = f", at most {self.max_depth} splits deep" if self.max_depth else ""
        return (
            f"alpha {self.alpha:g}, at least {self.min_split:g} tokens to split and "
            f"{self.min_leaf:.3g} in a leaf{depth}"
        )
