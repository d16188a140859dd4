"""Sums over the tokens of many draws at once, given as bits."""

import numpy as np
import scipy

from varbrul_tree.base import Floats
from varbrul_tree.trees.bits import Bits, by_token
from varbrul_tree.trees.encoding import Codes

NUMBERS_AT_ONCE = 250_000
SUMS_AT_ONCE = 60_000
"""Few enough to stay in the processor's cache."""
MOST_LINES_AT_ONCE = 8
FEWEST_BYTES = 6_000
"""Below this, a plain product is the quickest."""

HAS_DRAW = np.unpackbits(np.arange(256, dtype=np.uint8)[None], 0).astype(float)
"""The eight draws of a line, by the values of a byte."""


def sums_over(bits: Bits, values: Floats) -> Floats:
    """From tokens by columns: columns by draws."""
    if bits.min() == 255:  # as is usual for the smaller class
        return np.asarray(np.ones(len(values)) @ values)[:, None]
    if bits.size < FEWEST_BYTES or len(values) < 512:
        return np.asarray(by_token(bits).astype(float).T @ values).T
    return _by_byte(bits, values, 0, 1)[:, 0]


def sums_by_code(bits: Bits, values: Floats, codes: Codes, width: int) -> Floats:
    """Columns by codes by draws. The tokens' codes are below `width`."""
    if len(values) >= 256 * width and values.dtype == float:
        return _by_byte(bits, values, codes, width)
    draws = 8 * len(bits)
    columns = values.shape[1]
    place = np.column_stack([codes + np.intp(column * width) for column in range(columns)])
    step = max(4 * width, 4 * NUMBERS_AT_ONCE // (draws * values.itemsize))
    sums = np.zeros((columns * width, draws))
    for start in range(0, len(values), step):
        piece = slice(start, start + step)
        drawn = by_token(bits[:, piece]).astype(values.dtype)
        bounds = np.arange(0, columns * len(drawn) + 1, columns)
        parts = values[piece].ravel(), place[piece].ravel(), bounds
        sums += scipy.sparse.csc_array(parts, (len(sums), len(drawn))) @ drawn
    return sums.reshape(columns, width, draws)


def _by_byte(bits: Bits, values: Floats, codes: Codes | int, width: int) -> Floats:
    """Tokens that have the same code and byte are added up first, so that one addition serves
    eight draws."""
    tokens, columns = values.shape
    slots = 256 * width
    step = int(np.clip(SUMS_AT_ONCE // (slots * columns), 1, MOST_LINES_AT_ONCE))
    sums = np.empty((len(bits), 8, width * columns))
    ones = np.ones(tokens * min(step, len(bits)))
    for start in range(0, len(bits), step):
        lines = bits[start : start + step]
        slot = lines + np.arange(0, 256 * len(lines), 256, dtype=np.int32)[:, None]
        if width > 1:
            slot *= width
            slot += codes
        bounds = np.arange(0, slot.size + 1, len(lines), dtype=np.int32)
        parts = ones[: slot.size], slot.T.ravel(), bounds
        by_slot = scipy.sparse.csc_array(parts, (slots * len(lines), tokens)) @ values
        sums[start : start + step] = HAS_DRAW @ by_slot.reshape(len(lines), 256, -1)
    return sums.reshape(-1, width, columns).T
