"""Draws: the tokens and predictors that trees are grown on, and how they are picked at random."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import NDArray

from varbrul_tree.base import Bools, Ints, Stored
from varbrul_tree.data import Tokens
from varbrul_tree.trees import PackedRows

KEYS_AT_ONCE = 60_000
"""Few enough to stay in the processor's cache."""
FEWEST_TO_ROTATE = 5_000
ROTATIONS = 50


@dataclass(frozen=True)
class Draws:
    rows: Bools
    """Draws by tokens."""
    predictors: Bools
    """Draws by predictors."""
    may_rotate: bool = False
    """Whether tokens may be drawn in the quicker way, which gives a seed other tokens."""

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Ints | slice) -> "Draws":
        return Draws(self.rows[which], self.predictors[which], self.may_rotate)

    def some(self, rng: Generator, among: int, count: int) -> Bools:
        """For each draw, `count` of `among` tokens."""
        how = rotations if self.may_rotate and among >= FEWEST_TO_ROTATE else choose
        return how(rng, len(self), among, count)

    def packed(self) -> "PackedDraws":
        bits = np.packbits(self.rows, 1)
        return PackedDraws.of(bits, np.arange(len(self)), self.rows.shape[1], self.predictors)


@dataclass(frozen=True)
class PackedDraws:
    """At a bit per token, to be kept or sent to another core."""

    bits: NDArray[np.uint8]
    line: Ints
    """Per draw, its line of the bits. Neighbours that have the same tokens share one."""
    tokens: int
    predictors: Bools

    def __len__(self) -> int:
        return len(self.line)

    @classmethod
    def of(
        cls, bits: NDArray[np.uint8], line: Ints, tokens: int, predictors: Bools
    ) -> "PackedDraws":
        is_new = np.ones(len(bits), bool)
        is_new[1:] = (bits[1:] != bits[:-1]).any(1)
        return cls(bits[is_new], (np.cumsum(is_new) - 1)[line], tokens, predictors)

    @classmethod
    def joined(cls, parts: Sequence["PackedDraws"]) -> "PackedDraws":
        starts = accumulate((len(part.bits) for part in parts), initial=0)
        return cls.of(
            np.concatenate([part.bits for part in parts]),
            np.concatenate([part.line + next(starts) for part in parts]),
            parts[0].tokens,
            np.concatenate([part.predictors for part in parts]),
        )

    def within(self, span: slice) -> "PackedDraws":
        line = self.line[span]
        bits = self.bits[line[0] : line[-1] + 1]
        return PackedDraws(bits, line - line[0], self.tokens, self.predictors[span])

    def lines(self) -> PackedRows:
        return PackedRows(self.bits, self.tokens)

    def unpacked(self, which: Ints | slice = slice(None)) -> Draws:
        return Draws(self.lines()[self.line[which]], self.predictors[which])


def lots(batches: Iterable[Draws], most: int) -> Iterator[PackedDraws]:
    """The same draws, with as many whole batches together as make at `most` so many."""
    waiting: list[PackedDraws] = []
    for draws in batches:
        if waiting and sum(map(len, waiting)) + len(draws) > most:
            yield PackedDraws.joined(waiting)
            waiting = []
        waiting.append(draws.packed())
    yield PackedDraws.joined(waiting)


@dataclass(frozen=True, eq=False)
class Draw(Stored, tag="draw"):
    """One of them, by the names of the predictors that it does not have."""

    rows: Bools
    withheld: tuple[str, ...]

    @classmethod
    def of(cls, draws: Draws, index: int, tokens: Tokens) -> "Draw":
        names = np.array(tokens.variables.predictors, object)
        return cls(draws.rows[index], tuple(names[~draws.predictors[index]]))

    def then(self, inner: "Draw") -> "Draw":
        """A draw from within this one, as a draw from the whole."""
        rows = self.rows.copy()
        rows[self.rows] = inner.rows
        return Draw(rows, self.withheld + inner.withheld)

    def among(self, outer: "Draw") -> "Draw":
        """The reverse: a draw from the whole, as one from within the `outer`."""
        withheld = tuple(name for name in self.withheld if name not in outer.withheld)
        return Draw(self.rows[outer.rows], withheld)


def choose(rng: Generator, draws: int, among: int, count: int) -> Bools:
    """For each draw, `count` of `among` things, without replacement."""
    if not 0 < count < among:
        return np.full((draws, among), count > 0)
    chosen = np.empty((draws, among), bool)
    step = max(1, KEYS_AT_ONCE // among)
    for start in range(0, draws, step):
        # Whole numbers partition more quickly than fractions, and 64 bits all but never tie.
        keys = rng.integers(2**64, size=(min(step, draws - start), among), dtype=np.uint64)
        chosen[start : start + step] = keys <= np.partition(keys, count - 1)[:, count - 1, None]
    return chosen


def rotations(rng: Generator, draws: int, among: int, count: int) -> Bools:
    """The same, from a few such choices, each moved round the things by random distances.

    Each draw is as random as before. Among thousands of things, two of them overlap just as
    independent draws do.
    """
    originals = choose(rng, math.ceil(draws / ROTATIONS), among, count)
    moved = sliding_window_view(np.tile(originals, 2), among, axis=1)
    return moved[np.arange(draws) // ROTATIONS, rng.integers(among, size=draws)]
