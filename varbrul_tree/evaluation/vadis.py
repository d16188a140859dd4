"""The three distances of Szmrecsanyi, Grafmiller and Rosseel (2019), and the similarities."""

from collections.abc import Sequence

import numpy as np
import scipy

from varbrul_tree.base import Floats, ratio
from varbrul_tree.evaluation.grammar import Grammar

LINES = ("significance", "strength", "ranking")


def distances(grammars: Sequence[Grammar], threshold: float) -> Floats:
    """Lines by pairs, in the order of `combinations`. A pair is compared on the coefficients that
    both have, and in significance on those that both could test; with none, it has NaN."""
    first, second = np.triu_indices(len(grammars), 1)
    coefficients = np.array([each.coefficients for each in grammars])
    p = np.array([each.p for each in grammars])
    gaps = coefficients[first] - coefficients[second]
    shared = ~np.isnan(gaps)
    k = shared.sum(1) * 1.0
    tested = shared & ~np.isnan(p[first] + p[second])
    unlike = (p[first] < threshold) != (p[second] < threshold)
    significance = ratio((tested & unlike).sum(1), tested.sum(1) * 1.0, np.nan)
    strength = ratio(np.sqrt(np.nansum(gaps**2, 1)), 2 * np.sqrt(k), np.nan)

    ranks = scipy.stats.rankdata([each.importance for each in grammars], axis=1)
    ranks -= ranks.mean(1, keepdims=True)
    squares = (ranks**2).sum(1)
    # Where all of a group's predictors tie, it agrees with another such group, and with no other.
    rho = ratio((ranks[first] * ranks[second]).sum(1), np.sqrt(squares[first] * squares[second]))
    rho[(squares[first] == 0) & (squares[second] == 0)] = 1
    return np.array([significance, strength, 1 - rho])


def smallest_steps(coefficients: int, predictors: int) -> Floats:
    """By which each distance can change."""
    return np.array([1 / coefficients, 1e-6, 12 / (predictors**3 - predictors)])


def similarities(pairs: Floats) -> Floats:
    """Of each group: 1 less its mean distance to the others."""
    square = scipy.spatial.distance.squareform(pairs)
    return np.asarray(1 - square.sum(1) / (len(square) - 1))
