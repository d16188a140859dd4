"""Array types, and the few array operations that several packages share."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

CACHE_ROWS = 16_384
"""So many numbers stay in the processor's cache while they are worked on."""


def sum_by(groups: Ints, values: Floats | None, count: int) -> Floats:
    """The sum of the values (or the number of rows) in each of `count` groups."""
    return np.bincount(groups, values, count).astype(float, copy=False)


def sums_by(groups: Ints, values: Floats, count: int) -> Floats:
    """The same along the last axis, if the values have two."""
    if values.ndim == 1:
        return sum_by(groups, values, count)
    if len(values) == 1:
        return sum_by(groups, values[0], count)[None]
    return np.array([sum_by(groups, row, count) for row in values])


def mean_by(groups: Ints, values: Floats) -> Floats:
    """The mean of the values in each group, none of which is empty."""
    return np.asarray(np.bincount(groups, values) / np.bincount(groups))


def members(groups: Ints) -> Iterator[tuple[int, Ints]]:
    """Each group that occurs, with the places that have it. Negative ones are left out."""
    order = groups.argsort(kind="stable")
    ranked = groups.take(order)
    bounds = [0, *((ranked[1:] != ranked[:-1]).nonzero()[0] + 1).tolist(), len(groups)]
    for start, end in pairwise(bounds):
        if start < end and (group := int(ranked[start])) >= 0:
            yield group, order[start:end]


def ratio(numerator: Floats, denominator: Floats, otherwise: float = 0.0) -> Floats:
    """The quotient where the denominator is positive."""
    positive = np.greater(denominator, 0)
    if (
        np.count_nonzero(positive) == positive.size
    ):  # as it mostly is, and a masked division is slow
        return np.asarray(np.divide(numerator, denominator, dtype=float))
    out = np.full(np.broadcast(numerator, denominator).shape, otherwise)
    return np.asarray(np.divide(numerator, denominator, out=out, where=positive))


def distinct_rows(columns: Iterable[Ints], rows: int) -> tuple[Ints, Ints]:
    """Number the distinct rows of some columns of codes (each -1 or more), as they first occur.

    Returns each row's number, and one row that has each number.
    """
    number, seen = pd.factorize(_joint_codes(columns, rows, 62))
    example = np.empty(len(seen), np.intp)
    example[number] = np.arange(rows)
    return number, example


def sorted_rows(columns: Iterable[Ints], rows: int) -> tuple[Ints, Ints]:
    """The same, but numbered in order, with the last column changing fastest."""
    # Sorting values is several times quicker than argsort, so each carries its row along.
    bits = rows.bit_length()
    keys = np.sort(_joint_codes(columns, rows, 62 - bits) << bits | np.arange(rows))
    order = keys & (2**bits - 1)
    is_new = np.diff(keys >> bits, prepend=-1) > 0
    number = np.empty(rows, np.intp)
    number[order] = np.cumsum(is_new) - 1
    return number, order.compress(is_new)


def _joint_codes(columns: Iterable[Ints], rows: int, bits: int) -> Ints:
    """One code per row, of at most `bits` bits, that sorts as the rows do."""
    key = np.zeros(rows, np.int64)
    span = 1
    for codes in columns:
        width = int(codes.max(initial=0)) + 2
        if span * width >= 2**62:
            key = pd.factorize(key, sort=True)[0]
            span = rows
        key *= width
        key += codes + 1
        span *= width
    return key if span < 2**bits else pd.factorize(key, sort=True)[0]


def logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(log_odds, -700))))


def logit(probability: Floats) -> Floats:
    """Log-odds, kept finite at 0 and 1."""
    inside = np.clip(probability, 1e-12, 1 - 1e-12)
    return np.log(inside / (1 - inside))


def concordance(score: Floats, hits: Floats, misses: Floats) -> float:
    """AUC: the chance that a hit has a higher score than a miss, with ties counted as half."""
    values, rank = np.unique(score.round(9), return_inverse=True)
    hit = sum_by(rank, hits, len(values))
    miss = sum_by(rank, misses, len(values))
    pairs = hit.sum() * miss.sum()
    return float(hit @ (np.cumsum(miss) - miss / 2) / pairs) if pairs else np.nan


def effective_number(sizes: Floats) -> float:
    """Kish's: how many groups of equal size would weigh as these do."""
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def looked_up(table: NDArray[Any], codes: NDArray[np.integer[Any]]) -> NDArray[Any]:
    """table[codes]. numpy first widens narrow codes, which is quick only within the cache."""
    found = np.empty(len(codes), table.dtype)
    for start in range(0, len(codes), CACHE_ROWS):
        piece = slice(start, start + CACHE_ROWS)
        table.take(codes[piece], out=found[piece], mode="wrap")
    return found


def sidak(p: Floats, m: Floats | int) -> Floats:
    """The p-value adjusted for m tests, 1 - (1 - p)^m, without losing a small one to rounding."""
    return np.asarray(-np.expm1(m * np.log1p(-np.minimum(p, 1 - 1e-16))))
