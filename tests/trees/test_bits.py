"""Draws at a bit each, against the same as plain truth values."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from varbrul_tree.trees import bits
from varbrul_tree.trees.draw_sums import sums_by_code, sums_over


@given(st.integers(1, 40), st.integers(1, 30), st.sampled_from([0.3, 1.0]), st.integers(0, 99))
def test_bits_give_what_truth_values_do(draws, tokens, share, seed):
    rng = np.random.default_rng(seed)
    drawn = rng.random((draws, tokens)) < share
    held = bits.as_bits(drawn)
    some = rng.integers(draws, size=16)
    columns = rng.integers(tokens, size=7)

    assert (bits.lines_of(held, some) == drawn[some]).all()
    assert (bits.by_token(bits.picked(held, some)) == drawn[some].T).all()
    assert (bits.transposed(drawn) == drawn.T).all()
    assert (bits.reordered(drawn, columns) == drawn[:, columns]).all()


@given(
    st.integers(1, 90),
    st.sampled_from([1, 30, 600, 3_000]),
    st.sampled_from([1, 2, 11]),
    st.sampled_from([0.3, 1.0]),
    st.integers(0, 99),
)
def test_sums_over_draws_are_the_plain_products(draws, tokens, width, share, seed):
    rng = np.random.default_rng(seed)
    drawn = rng.random((draws, tokens)) < share
    held = bits.as_bits(drawn)
    values = rng.normal(size=(tokens, 3))
    codes = rng.integers(width, size=tokens, dtype=np.int8)

    sums = np.zeros((3, 8 * len(held))) + sums_over(held, values)
    assert sums[:, :draws] == approx((drawn @ values).T)
    by_code = [(drawn * (codes == code)) @ values for code in range(width)]
    found = sums_by_code(held, values, codes, width)
    assert found[..., :draws] == approx(np.transpose(by_code, (2, 0, 1)))
