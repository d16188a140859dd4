"""How much held-out scores would vary with other speakers: a paired bootstrap over units."""

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.random import Generator

from varbrul_tree.base import Floats, Ints, effective_number, ratio, sum_by
from varbrul_tree.data import Tokens

RESAMPLES = 2_000
MOST_UNITS = 2_000
"""More units are pooled at random into this many, whose sums vary in the same way."""
REFITTING = 1.5
"""Other speakers would also have given other models, which resampling the scores cannot show.
The factor was settled by simulation."""


def resampled_scores(
    tokens: Tokens, decided: Sequence[Floats], unit: Ints, rng: Generator
) -> Floats:
    """Models by resamples. All models meet the same resamples."""
    units = min(int(unit.max()) + 1, MOST_UNITS)
    unit = rng.permutation(unit.max() + 1)[unit] % units
    times = _times_drawn(units, rng)

    def totals(values: Floats) -> Floats:
        return np.asarray(times @ sum_by(unit, values, units))

    if not tokens.sample.classes:
        y = tokens.values - tokens.values.mean()
        spread = totals(y**2) - totals(y) ** 2 / totals(np.ones(len(y)))
        spread[spread < 1e-12 * (y @ y)] = 0
        scores = np.array(
            [1 - ratio(totals((tokens.values - d) ** 2), spread, np.nan) for d in decided]
        )
    else:
        members = [(tokens.codes == c) * 1.0 for c in np.unique(tokens.codes)]
        sizes = np.array([totals(member) for member in members])
        right = (np.array([totals(m * (d == tokens.codes)) for m in members]) for d in decided)
        scores = np.array([ratio(hits, sizes, np.nan).mean(0) for hits in right])
    # A resample that lacks a class has no score.
    return np.asarray(scores[:, ~np.isnan(scores).any(0)])


def _times_drawn(units: int, rng: Generator) -> Floats:
    """Resamples by units."""
    if units <= MOST_UNITS // 2:
        return rng.multinomial(units, np.full(units, 1 / units), RESAMPLES).astype(float)
    # Among so many, counting single draws is several times quicker.
    return np.array(
        [sum_by(rng.integers(units, size=units), None, units) for _ in range(RESAMPLES)]
    )


def widened_scores(
    tokens: Tokens, decided: Sequence[Floats], units: Sequence[Ints], rng: Generator
) -> Floats:
    """The same, with the variation from each kind of unit widened for their number, and all of
    it for refitting. They are centred on the scores themselves."""
    deviations = []
    for unit in units:
        resampled = resampled_scores(tokens, decided, unit, rng)
        n = max(effective_number(np.bincount(unit) * 1.0), 2)
        few = (
            scipy.special.stdtrit(n - 1, 0.975) / scipy.special.ndtri(0.975) * np.sqrt(n / (n - 1))
        )
        deviations.append(
            few * (resampled - ratio(resampled.sum(1), np.array(resampled.shape[1]))[:, None])
        )
    kept = min(each.shape[1] for each in deviations)
    scores = np.array([[tokens.agreement(each).score] for each in decided])
    widened = scores + REFITTING * sum(each[:, :kept] for each in deviations)
    return np.asarray(widened)


def interval(values: Floats) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5]) if len(values) else (np.nan, np.nan)
    return float(low), float(high)
