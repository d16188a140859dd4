"""Plans: which tokens and predictors each tree of a search is grown on."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from varbrul_tree.base import Bools, Ints, UserError, require
from varbrul_tree.data import Tokens, codes_of
from varbrul_tree.tree_search.engine.draws import Draws, choose
from varbrul_tree.trees import reordered

ATTEMPTS = 10
FEWEST_PER_CLASS = 20
LEAST_OF_AVERAGE_CLASS = 0.25


Sampler = Callable[[Draws, Generator], None]
"""Strikes tokens or predictors out of some draws, in place."""


@dataclass(frozen=True)
class Plan:
    """Samplers, each used a number of times in turn; and a plan to apply inside each draw."""

    parts: Sequence[tuple[Sampler, int]]
    inner: "Plan | None" = None
    keeps_tokens: bool = False
    """Whether its samplers draw only predictors."""

    def __len__(self) -> int:
        return sum(times for _, times in self.parts) * (len(self.inner) if self.inner else 1)

    def chain(self, inner: "Plan") -> "Plan":
        return replace(self, inner=inner)

    @property
    def repeats(self) -> int:
        """How many draws in a row have the same tokens."""
        return len(self.inner) if self.inner and self.inner.keeps_tokens else 1

    def part_of(self, draws: Ints) -> Ints:
        """Which sampler makes each of these draws of the outer plan."""
        return np.searchsorted(np.cumsum([times for _, times in self.parts]), draws, "right")

    def batches(
        self, tokens: Tokens, size: int, rng: Generator, may_rotate: bool = False
    ) -> Iterator[Draws]:
        """All its draws in order, at most `size` at a time."""
        require(len(self), "With these settings, these tokens give nothing to draw.")
        shape = len(tokens), len(tokens.variables.predictors)
        each = len(self.inner) if self.inner else 1
        for outer in _chunks(len(self) // each, max(1, size // each)):
            rows, offered = (np.ones((len(outer), width), bool) for width in shape)
            draws = self._narrowed(Draws(rows, offered, may_rotate), outer, rng)
            if self.inner is None:
                yield draws
                continue
            for chunk in _chunks(len(outer) * each, size):
                yield self.inner._narrowed(draws[chunk // each], chunk % each, rng)

    def _narrowed(self, draws: Draws, numbers: Ints, rng: Generator) -> Draws:
        part = self.part_of(numbers)
        starts = np.flatnonzero(np.diff(part, prepend=-1))
        for start, end in zip(starts, [*starts[1:], len(part)], strict=True):
            self.parts[part[start]][0](draws[start:end], rng)
        return draws


def _chunks(count: int, most: int) -> list[Ints]:
    return np.array_split(np.arange(count), math.ceil(count / most))


def grid(samplers: Iterable[Sampler], times: int) -> Plan:
    return Plan([(sampler, times) for sampler in samplers])


def floor(value: float) -> int:
    return math.floor(value + 1e-9)


def whole(draws: Draws, rng: Generator) -> None:
    """All tokens and all predictors."""


WHOLE = grid([whole], 1)


def from_each(group_of_row: Ints, counts: Sequence[int]) -> Sampler:
    """A stratified sample: `counts` tokens from each group, without replacement."""
    sizes = np.bincount(group_of_row, minlength=len(counts)).tolist()
    place = np.argsort(np.argsort(group_of_row, kind="stable"))

    def sample(draws: Draws, rng: Generator) -> None:
        chosen = [draws.some(rng, *each) for each in zip(sizes, counts, strict=True)]
        draws.rows[:] &= reordered(np.concatenate(chosen, axis=1), place)

    return sample


def large_class(tokens: Tokens) -> int:
    return int(np.argmax(tokens.sample.shares))


def require_two_classes(tokens: Tokens) -> None:
    require(
        len(tokens.sample.classes) == 2,
        "This method needs a response with two classes; choose an application value.",
    )


def require_numeric(tokens: Tokens) -> None:
    require(not tokens.sample.classes, "This method needs a continuous response.")


def classes(tokens: Tokens, large: float, small: float, strata: Ints | None = None) -> Sampler:
    """A share of the larger class and a share of the smaller, within each stratum if any."""

    shares = [large, small] if large_class(tokens) == 0 else [small, large]
    sizes = np.bincount(tokens.codes, minlength=2)
    for name, share, size in zip(tokens.sample.classes, shares, sizes, strict=True):
        require(
            share * size >= 3 - 1e-9,
            f"A share of {share:.3g} of the {size} tokens of {name} is fewer than the 3 that a "
            "tree needs.",
        )
    group = tokens.codes if strata is None else (strata + 1) * 2 + tokens.codes
    counts = [round(shares[i % 2] * size) for i, size in enumerate(np.bincount(group).tolist())]
    return from_each(group, counts)


def even_classes(tokens: Tokens) -> Sampler:
    """As many tokens of each class as the rarest has. The end of a scale may have next to none,
    which would leave nothing to grow on, so there is a floor, and a class below it is taken whole.
    """
    # Numbered as they first occur, so that the draws are the same whichever way the order runs.
    group = pd.factorize(tokens.codes)[0]
    sizes = np.bincount(group)
    each = max(sizes.min(), FEWEST_PER_CLASS, floor(LEAST_OF_AVERAGE_CLASS * sizes.mean()))
    return from_each(group, np.minimum(sizes, each).tolist())


def with_enough(sampler: Sampler, tokens: Tokens, factor: str, least: int) -> Sampler:
    """Draw again until every level of a factor has at least `least` tokens."""
    levels = codes_of(tokens.occurring(factor))

    def sample(draws: Draws, rng: Generator) -> None:
        waiting = np.arange(len(draws))
        for _ in range(ATTEMPTS):
            tried = draws[waiting]
            sampler(tried, rng)
            fewest = [
                np.bincount(levels[rows], minlength=levels.max() + 1).min() for rows in tried.rows
            ]
            enough = np.array(fewest) >= least
            draws.rows[waiting[enough]] = tried.rows[enough]
            if not len(waiting := waiting[~enough]):
                return
        raise UserError(
            f"In {ATTEMPTS} attempts, no draw had {least} tokens at every level of {factor}. Ask "
            "for fewer, or draw larger shares."
        )

    return sample


def commoner_level(tokens: Tokens, factor: str) -> Bools:
    """The tokens at the commoner level of a factor with two."""
    levels = codes_of(tokens.occurring(factor))
    require(levels.max() == 1, f"{factor} must have exactly two levels; merge some first.")
    return np.asarray(levels == np.bincount(levels).argmax())


def balance(tokens: Tokens, factor: str) -> Sampler:
    common = commoner_level(tokens, factor)
    return from_each(common.astype(np.intp), [int((~common).sum())] * 2)


def exactly(rows: Bools) -> Sampler:
    def sample(draws: Draws, rng: Generator) -> None:
        draws.rows[:] &= rows

    return sample


def predictors(count: int) -> Sampler:
    def sample(draws: Draws, rng: Generator) -> None:
        draws.predictors[:] &= choose(rng, len(draws), draws.predictors.shape[1], count)

    return sample


def predictor_grid(tokens: Tokens, counts: Sequence[int], times: int) -> Plan:
    most = len(tokens.variables.predictors)
    require(
        all(1 <= count <= most for count in counts),
        f"The numbers of predictors run from 1 to {most}.",
    )
    return replace(grid(map(predictors, counts), times), keeps_tokens=True)


def fraction(tokens: Tokens, of_tokens: float, of_predictors: float) -> Sampler:
    count = floor(of_tokens * len(tokens))
    require(
        count >= 10,
        f"A share of {of_tokens:g} of {len(tokens)} tokens is fewer than the 10 that a tree needs.",
    )
    some_predictors = predictors(max(1, floor(of_predictors * len(tokens.variables.predictors))))

    def sample(draws: Draws, rng: Generator) -> None:
        draws.rows[:] &= draws.some(rng, len(tokens), count)
        some_predictors(draws, rng)

    return sample
