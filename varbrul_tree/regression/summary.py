"""What a model keeps of its tokens: counts per level, and how well it fits them."""

import math
from dataclasses import dataclass

import numpy as np

from varbrul_tree.arrays import Floats, sum_by
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.solution import bernoulli_deviance
from varbrul_tree.scores import concordance
from varbrul_tree.stored import Stored


@dataclass(frozen=True, eq=False)
class Margin(Stored):
    """Per cell of a term."""

    tokens: Floats
    total: Floats
    informative: Floats
    """The tokens that are neither knocked out nor separated."""


@dataclass(frozen=True, eq=False)
class Summary(Stored):
    margins: tuple[Margin, ...]
    """For each term, and then for each grouping factor."""
    means: dict[str, float]
    """Of the continuous predictors."""
    overall: float
    r_squared: dict[str, float]
    concordance: float | None
    confusion: Floats | None
    """The rest, then the application value: observed by predicted above the base rate."""

    @classmethod
    def of(cls, fit: Fit, cells: Cells) -> "Summary":
        cells = cells.by(fit.columns)
        count, total = cells.response.count, cells.response.total
        fixed = fit.fixed(cells.values, len(cells))
        informative = count * np.isfinite(fixed)
        margins = []
        for term in (*fit.terms, *((effect.group,) for effect in fit.random)):
            factors = fit.design.factors(term)
            place, size = cells.place(factors), math.prod(cells.shape(factors))
            margins.append(Margin(*(sum_by(place, a, size) for a in (count, total, informative))))
        means = {
            name: float(np.average(values, weights=informative if informative.any() else count))
            for name, values in cells.values.items()
            if name not in cells.levels
        }
        overall, area, confusion = float(total.sum() / count.sum()), None, None
        if fit.binary:
            expected = fit.expected(cells.values, len(cells))
            above = (expected > overall + 1e-9).astype(np.intp)
            area = concordance(expected, total, count - total)
            confusion = np.array([sum_by(above, tokens, 2) for tokens in (count - total, total)])
        r_squared = _r_squared(fit, cells, np.nan_to_num(fixed, posinf=0, neginf=0), informative)
        return cls(tuple(margins), means, overall, r_squared, area, confusion)


def _r_squared(fit: Fit, cells: Cells, fixed: Floats, weights: Floats) -> dict[str, float]:
    found, pooled, tokens = {}, cells.by([]).response, weights.sum()
    if fit.binary and 0 < pooled.mean[0] < 1:
        log_odds = np.log(pooled.mean / (1 - pooled.mean))
        null = bernoulli_deviance(log_odds, pooled.total, pooled.count)
        gain = math.expm1(min(fit.deviance - null, 0) / fit.tokens)
        found["Nagelkerke"] = gain / math.expm1(-null / fit.tokens)
    if fit.sigma and not fit.random:
        found["ordinary"] = 1 - fit.sigma**2 * (fit.tokens - fit.rank) / pooled.within
    if tokens > 1:  # Nakagawa's
        explained = weights @ (fixed - weights @ fixed / tokens) ** 2 / (tokens - 1)
        random = sum(
            np.sum(effect.covariance * ((term.z * weights) @ term.z.T)) / tokens
            for effect, term in zip(fit.random, fit.random_terms(cells.values), strict=True)
        )
        whole = explained + random + (fit.sigma**2 if fit.sigma else np.pi**2 / 3)
        found["marginal"] = float(explained / whole)
        found["conditional"] = float((explained + random) / whole)
    return found
