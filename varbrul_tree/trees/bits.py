"""Which tokens each of many draws has, at a bit each.

A line of bytes holds eight draws. So picking draws, which is the commonest job, needs only
arithmetic on whole lines.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from varbrul_tree.base import Bools, Ints

Bits = NDArray[np.uint8]
"""Eights of draws by tokens."""

BIT = (128 >> np.arange(8)).astype(np.uint8)[:, None]
BITS_AT_ONCE = 500_000
"""Few enough to stay in the processor's cache."""


@dataclass(frozen=True)
class PackedRows:
    """Draws by tokens, at eight tokens to a byte. Draws are unpacked as they are asked for."""

    packed: NDArray[np.uint8]
    tokens: int

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, draws: Ints | slice) -> Bools:
        return np.unpackbits(self.packed[draws], 1, self.tokens).view(bool)


Rows = Bools | PackedRows


def as_bits(drawn: Bools) -> Bits:
    """From draws by tokens. The last draw fills the last line."""
    bits = np.zeros((math.ceil(len(drawn) / 8), drawn.shape[1]), np.uint8)
    for place, bit in enumerate(BIT):
        lines = drawn[place::8].view(np.uint8)
        bits[: len(lines)] |= lines * bit
    bits[-1] |= drawn[-1].view(np.uint8) * np.uint8(2 ** (-len(drawn) % 8) - 1)
    return bits


def sorted_bits(drawn: Rows, order: Ints) -> Bits:
    """The same for any number of draws, with the tokens in this order."""
    step = 8 * max(1, BITS_AT_ONCE // (8 * len(order)))
    pieces = (drawn[start : start + step] for start in range(0, len(drawn), step))
    return np.vstack([as_bits(piece).take(order, 1) for piece in pieces])


def lines_of(bits: Bits, draws: Ints) -> Bools:
    """These draws by tokens."""
    lines = bits.take(draws // 8, 0)
    lines &= BIT[draws % 8]
    return np.asarray(lines != 0)


def picked(bits: Bits, draws: Ints) -> Bits:
    """With just these draws, which fill their lines."""
    kept = np.empty((len(draws) // 8, bits.shape[1]), np.uint8)
    step = max(1, BITS_AT_ONCE // (8 * bits.shape[1]))
    for start in range(0, len(kept), step):
        lines = lines_of(bits, draws[8 * start : 8 * (start + step)]).view(np.uint8)
        eights = lines.reshape(-1, 8, bits.shape[1])
        eights *= BIT
        np.bitwise_or.reduce(eights, 1, out=kept[start : start + step])
    return kept


def by_token(bits: Bits) -> NDArray[np.uint8]:
    """Tokens by draws, as 0 or 1."""
    return np.unpackbits(bits.T).reshape(bits.shape[1], -1)


def transposed(drawn: Bools) -> Bools:
    """Bits turn over eight at a time."""
    if len(drawn) < 16:
        return drawn.T.copy()
    return np.unpackbits(as_bits(drawn).T.copy(), 1, len(drawn)).view(bool)


def reordered(drawn: Bools, columns: Ints) -> Bools:
    """These columns of a matrix of draws. Bits move eight at a time."""
    if len(drawn) < 8:
        return drawn.take(columns, 1)
    bits = sorted_bits(drawn, columns)
    return np.asarray((bits[:, None] & BIT) != 0).reshape(-1, len(columns))[: len(drawn)]
