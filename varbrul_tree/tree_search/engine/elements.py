"""Drawing whole speakers (*elements*), from one pool or equally from two categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from varbrul_tree.base import Bools, Cell, Ints, Stored, Table, listed, require, sum_by
from varbrul_tree.data import Tokens, codes_of, has_level
from varbrul_tree.tree_search.engine.draws import Draws
from varbrul_tree.tree_search.engine.findings import Context, Finding, Gist
from varbrul_tree.tree_search.engine.plans import Sampler, large_class
from varbrul_tree.trees import reordered


def category_of(tokens: Tokens, category: str | None, groups: Sequence[Sequence[str]]) -> Ints:
    """Each token's category; -1 if it is in neither."""
    if not category:
        return np.zeros(len(tokens), np.intp)
    require(
        len(groups) == 2 and all(groups) and set(groups[0]).isdisjoint(groups[1]),
        f"Give two separate lists of levels of {category}.",
    )
    members = [tokens.factor(category).isin(list(levels)) for levels in groups]
    for levels, member in zip(groups, members, strict=True):
        if not member.any():
            has_level(tokens.frame, category, levels)  # which says what the levels are
        require(member.any(), f"None of the model's tokens has {category} = {listed(levels)}.")
    return np.select(members, [0, 1], -1)


def highest(most: int, span: int) -> list[int]:
    """The default list of counts."""
    return list(range(max(1, most - span), most + 1))


@dataclass(frozen=True, eq=False)
class Elements:
    tokens: Tokens
    element: str
    unit: Ints
    """Per token, its speaker's number among those that can be drawn; -1 for the rest."""
    pools: list[Ints]
    """The units of each category."""
    names: list[str]

    @classmethod
    def of(cls, tokens: Tokens, element: str, category: Ints, names: Sequence[str]) -> "Elements":
        speaker = codes_of(tokens.factor(element))
        keys, number = np.unique((speaker * 2 + category)[category >= 0], return_inverse=True)
        unit = np.full(len(tokens), -1)
        unit[category >= 0] = number
        pools = [np.flatnonzero(keys % 2 == i) for i in range(category.max() + 1)]
        return cls(tokens, element, unit, pools, list(names) or ["all"])

    @property
    def fewest(self) -> int:
        return min(map(len, self.pools))

    def sampler(self, count: int, undersample: bool = False, weighted: bool = False) -> Sampler:

        units = int(self.unit.max()) + 1
        small = np.zeros(len(self.tokens), bool)
        if undersample or weighted:
            small = self.tokens.codes != large_class(self.tokens)
        weights = sum_by(self.unit + 1, small * 1.0, units + 1)[1:]

        def sample(draws: Draws, rng: Generator) -> None:
            keys = rng.random((len(draws), units))
            if weighted:  # the same as drawing one after another, in proportion to the weights
                keys = np.where(weights > 0, keys ** (1 / np.maximum(weights, 1)), -keys)
            chosen = np.zeros((len(draws), units + 1), bool)
            for pool in self.pools:
                lowest = np.sort(keys[:, pool], axis=1)[:, -min(count, len(pool)), None]
                chosen[:, pool] = keys[:, pool] >= lowest
            draws.rows[:] &= reordered(chosen, self.unit)
            if undersample:
                _even_out(draws.rows, small, rng)

        return sample

    def drawn(self, rows: Bools, category: str | None) -> "DrawnSpeakers":
        """Who is in a draw, with their tokens in it."""

        def counts(name: str, pool: Ints) -> dict[str, int]:
            factor = self.tokens.factor(name)[rows & np.isin(self.unit, pool)]
            return {str(level): int(n) for level, n in factor.value_counts().items() if n}

        pools = [
            DrawnPool(
                name,
                len(pool),
                counts(self.element, pool),
                counts(category, pool) if category else {},
            )
            for name, pool in zip(self.names, self.pools, strict=True)
        ]
        return DrawnSpeakers(self.element, category, tuple(pools))


@dataclass(frozen=True)
class DrawnPool(Stored, tag="drawn_pool"):
    name: str
    size: int
    by_speaker: dict[str, int]
    """The tokens that were drawn; so too the next."""
    by_category: dict[str, int]


@dataclass(frozen=True)
class DrawnSpeakers(Finding, tag="drawn_speakers"):
    element: str
    category: str | None
    pools: tuple[DrawnPool, ...]

    def table(self, context: Context) -> Table:
        def each(tokens: Mapping[str, int], most: int) -> str:
            return listed((f"{level} ({n})" for level, n in tokens.items()), most)

        rows: list[list[Cell]] = []
        notes = []
        for pool in self.pools:
            rows.append([pool.name, len(pool.by_speaker), pool.size, sum(pool.by_speaker.values())])
            notes.append(f"From {pool.name}: {each(pool.by_speaker, 200)}.")
            if self.category:
                notes.append(f"By {self.category}: {each(pool.by_category, 50)}.")
        title = f"Levels of {self.element} behind the best tree"
        return Table(title, ["category", "drawn", "of", "tokens"], rows, notes)

    def gist(self, context: Context) -> Gist:
        drawn = [name for pool in self.pools for name in pool.by_speaker]
        every = sum(pool.size for pool in self.pools)
        return Gist(
            f"The best tree was grown on {len(drawn)} of the {every} levels of {self.element}.",
            replace(self.table(context), notes=[f"Drawn: {listed(drawn, 6)}."]),
        )


def _even_out(rows: Bools, small: Bools, rng: Generator) -> None:
    """Keep as many tokens of the larger class as each draw has of the smaller."""
    large = np.flatnonzero(~small)
    keys = np.where(rows[:, large], rng.random((len(rows), len(large))), 2)
    # A draw without the smaller class keeps one token, so that its tree predicts something.
    wanted = (rows & small).sum(1).clip(1, len(large))
    rows[:, large] &= keys <= np.sort(keys, axis=1)[np.arange(len(rows)), wanted - 1, None]
