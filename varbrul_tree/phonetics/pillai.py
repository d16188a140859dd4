"""Pillai's trace for two vowels, in every group at once.

With d the difference between the two vowels' means, W the sums of squares and products about
those means, k formants and n = n1 + n2 tokens, a one-way MANOVA has the single eigenvalue

    L = (n1 n2 / n) d' inverse(W) d.

Pillai's trace is L / (1 + L), and L (n - k - 1) / k has exactly the F distribution on k and
n - k - 1 degrees of freedom.
"""

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import Floats

FEWEST_OF_A_VOWEL = 2
SINGULAR = 1e-10
"""For the determinant of the formants' correlations."""


def chance(tokens: Floats, formants: int) -> Floats:
    """The mean score when the two vowels are the same."""
    return formants / (tokens - 1)


def critical(tokens: Floats, formants: int, alpha: float) -> Floats:
    """The score whose p is alpha. Without a difference, scores have a beta distribution."""
    return np.asarray(
        scipy.special.betaincinv(formants / 2, (tokens - formants - 1) / 2, 1 - alpha)
    )


def pillai_scores(values: pd.DataFrame, vowels: pd.Series, groups: pd.Series) -> pd.DataFrame:
    """A row for each category of `groups`, from complete tokens of the two categories of `vowels`.
    Where tokens are too few or too alike, the score is missing."""
    k = values.shape[1]
    cells = values.groupby([groups, vowels], observed=False)
    first, second = cells.size().to_numpy().reshape(-1, 2).T
    n = first + second
    means = cells.mean().to_numpy().reshape(-1, 2, k)
    difference = means[:, 0] - means[:, 1]

    residuals = values - cells.transform("mean")
    products = (residuals.mul(residuals[name], axis=0) for name in residuals)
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
    eigenvalue[usable] = (first * second)[usable] / n[usable] * (d * solved).sum(axis=1)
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
