"""Pillai's trace for two vowels, in every group at once.

With d the difference between the two vowels' means, W the sums of squares and products about
those means, k formants and n = n1 + n2 tokens, a one-way MANOVA has the single eigenvalue

    L = (n1 n2 / n) d' inverse(W) d.

Pillai's trace is L / (1 + L), and L (n - k - 1) / k has exactly the F distribution on k and
n - k - 1 degrees of freedom. With weights, n1 and n2 in L are the sums of the weights.
"""

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import Floats
from varbrul_tree.data import group_weights

FEWEST_OF_A_VOWEL = 2
SINGULAR = 1e-10
"""For the determinant of the formants' correlations."""
BETWEEN_WORDS = 0.5
"""The variance of words over that of tokens, for weighing words. With this value, the test keeps
its level whether the true one is 0 or 1."""


def chance(tokens: Floats, formants: int) -> Floats:
    """The mean score when the two vowels are the same."""
    return formants / (tokens - 1)


def critical(tokens: Floats, formants: int, alpha: float) -> Floats:
    """The score whose p is alpha. Without a difference, scores have a beta distribution."""
    return np.asarray(
        scipy.special.betaincinv(formants / 2, (tokens - formants - 1) / 2, 1 - alpha)
    )


def pillai_scores(
    values: pd.DataFrame, vowels: pd.Series, groups: pd.Series, weights: Floats | float = 1.0
) -> pd.DataFrame:
    """A row for each category of `groups`, from complete tokens of the two categories of `vowels`.
    Where tokens are too few or too alike, the score is missing."""
    k = values.shape[1]
    weight = pd.Series(weights, values.index)
    masses = weight.groupby([groups, vowels], observed=False)
    cells = values.mul(weight, axis=0).groupby([groups, vowels], observed=False)
    first, second = cells.size().to_numpy().reshape(-1, 2).T
    n = first + second
    means = cells.sum().div(masses.sum(), axis=0).to_numpy().reshape(-1, 2, k)
    difference = means[:, 0] - means[:, 1]

    residuals = values - cells.transform("sum").div(masses.transform("sum"), axis=0)
    products = (residuals.mul(residuals[name] * weight, axis=0) for name in residuals)
    within = np.stack([each.groupby(groups, observed=False).sum() for each in products], axis=1)

    # As correlations, so that the test for collinear formants does not depend on their units.
    scale = np.sqrt(np.diagonal(within, axis1=1, axis2=2))
    varies = (scale > SINGULAR * np.abs(means[:, 0])).all(axis=1)
    scale = np.where(varies[:, None], scale, 1)
    correlations = within / scale[:, :, None] / scale[:, None, :]
    is_enough = (np.minimum(first, second) >= FEWEST_OF_A_VOWEL) & (n >= k + 2)
    usable = is_enough & varies & (np.linalg.det(correlations) > SINGULAR)

    d = (difference / scale)[usable]
    solved = np.linalg.solve(correlations[usable], d[:, :, None])[:, :, 0]
    eigenvalue = np.full(len(n), np.nan)
    mass = masses.sum().to_numpy().reshape(-1, 2)[usable]
    eigenvalue[usable] = mass.prod(axis=1) / mass.sum(axis=1) * (d * solved).sum(axis=1)
    tested = np.where(usable, n, np.nan)
    df = tested - k - 1
    scores = {
        "first": first,
        "second": second,
        "n": n,
        "pillai": eigenvalue / (1 + eigenvalue),
        "chance": chance(tested, k),
        "distance": np.linalg.norm(difference, axis=1),
        "p": scipy.special.fdtrc(k, df, eigenvalue * df / k),
    }
    return pd.DataFrame(scores, index=groups.cat.categories)


def p_by_words(
    values: pd.DataFrame, vowels: pd.Series, groups: pd.Series, words: pd.Series
) -> pd.Series:
    """The same test of each group's word means, so that it counts words and not tokens."""
    cells = values.groupby([groups, vowels, words], observed=True, dropna=False)
    means = cells.mean()
    group, vowel = (
        pd.Series(means.index.get_level_values(i), dtype=each.dtype)
        for i, each in enumerate([groups, vowels])
    )
    weights = group_weights(np.asarray(cells.size(), float), BETWEEN_WORDS)
    return pillai_scores(means.reset_index(drop=True), vowel, group, weights)["p"]
