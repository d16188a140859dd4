"""Draws at a bit each, against the same as plain truth values."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from varbrul_tree.trees import bits


@given(st.integers(1, 40), st.integers(1, 30), st.sampled_from([0.3, 1.0]), st.integers(0, 99))
def test_bits_give_what_truth_values_do(draws, tokens, share, seed):
    rng = np.random.default_rng(seed)
    drawn = rng.random((draws, tokens)) < share
    held = bits.as_bits(drawn)
    some = rng.integers(draws, size=16)
    columns = rng.integers(tokens, size=7)
    values = rng.normal(size=(tokens, 3))

    assert (bits.lines_of(held, some) == drawn[some]).all()
    assert (bits.by_token(bits.picked(held, some)) == drawn[some].T).all()
    assert (bits.transposed(drawn) == drawn.T).all()
    assert (bits.reordered(drawn, columns) == drawn[:, columns]).all()
    sums = np.zeros((3, 8 * len(held))) + bits.sums_over(held, values)
    assert sums[:, :draws] == approx((drawn @ values).T)
