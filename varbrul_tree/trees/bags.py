"""What each tree of a forest draws, and so which tokens are new to it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.random import Generator

from varbrul_tree.base import Bools, Ints
from varbrul_tree.data import Tokens, constant_within

SHARE_DRAWN = 0.632
SHARE_OF_FURTHER = 0.8
MOST_TOKENS_TIMES_TREES = 60_000_000
"""A forest's memory grows with that product."""
FEWEST_OFFERED = 120_000


def tokens_offered(tokens: int, trees: int) -> int:
    """How many tokens a tree draws from. On a very large table, that is a random part."""
    return min(tokens, max(MOST_TOKENS_TIMES_TREES // trees, FEWEST_OFFERED))


def most_trees(tokens: int) -> int:
    return MOST_TOKENS_TIMES_TREES // min(max(tokens, 1000), FEWEST_OFFERED)


@dataclass(frozen=True, eq=False)
class Bag:
    """Tokens, speakers or words, of which each tree draws a share."""

    group: str | None
    unit: Ints
    """Per token."""
    share: float
    measures: list[int]
    """The predictors whose importance is measured on the units that a tree leaves out."""
    properties: list[int]
    """Those of them that have one value per unit."""

    @cached_property
    def units(self) -> int:
        return int(self.unit.max()) + 1

    def draw(self, trees: int, rng: Generator) -> Bools:
        """Trees by tokens."""
        drawn = np.arange(self.units) < min(math.ceil(self.share * self.units), self.units - 1)
        units = rng.permuted(np.tile(drawn, (trees, 1)), axis=1)
        return units.take(self.unit, 1) if self.group else units


def bags_of(tokens: Tokens, grouped: bool) -> list[Bag]:
    """The first says what is out of bag. A property of words has to be measured on new words,
    and the speaker as a predictor on new tokens, so each of those has a further bag."""
    left = dict(enumerate(tokens.variables.predictors))
    every = np.arange(len(tokens))
    groups = tokens.groups if grouped else {}
    if not groups:
        return [Bag(None, every, SHARE_DRAWN, list(left), [])]

    def claimed(places: list[int]) -> list[int]:
        for place in places:
            del left[place]
        return places

    def properties(codes: Ints) -> list[int]:
        unit = pd.Series(codes)
        return claimed([i for i, n in left.items() if constant_within(tokens.frame[n], unit)])

    further = [
        Bag(None, every, SHARE_OF_FURTHER, claimed([i for i in left if left[i] in groups]), [])
    ]
    speaker, *others = groups
    social = properties(groups[speaker])
    for name in others:
        found = properties(groups[name])
        further.append(Bag(name, groups[name], SHARE_OF_FURTHER, found, found))
    first = Bag(speaker, groups[speaker], SHARE_DRAWN, [*social, *left], social)
    return [first, *(bag for bag in further if bag.measures)]
