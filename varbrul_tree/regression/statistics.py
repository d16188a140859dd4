"""What a model keeps of its tokens: counts per level, and how well it fits them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Floats, Stored
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.terms import Coded, Linear


@dataclass(frozen=True, eq=False)
class Margin(Stored, tag="margin"):
    """Per cell of a term."""

    tokens: Floats
    total: Floats
    informative: Floats
    """The tokens that are neither knocked out nor separated."""


@dataclass(frozen=True, eq=False)
class Statistics(Stored, tag="fit_statistics"):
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
    def of(cls, fit: Fit, cells: Cells) -> "Statistics":
        cells = cells.by(fit.sources)
        response = cells.response
        fixed = fit.fixed(cells.values, len(cells))
        informative = response.count * np.isfinite(fixed)
        tables: list[Sequence[Coded]] = [term.factors for term in fit.terms]
        tables += [[effect.block.grouping] for effect in fit.random]
        amounts = response.count, response.total, informative
        weights = informative if informative.any() else response.count
        means = {
            source.column: float(np.average(cells.values[source.key], weights=weights))
            for source in fit.sources
            if isinstance(source, Linear)
        }
        found = fit.family.discrimination(fit.expected(cells.values, len(cells)), response)
        return cls(
            tuple(Margin(*cells.totals(factors, *amounts)) for factors in tables),
            means,
            float(response.total.sum() / response.count.sum()),
            _r_squared(fit, cells, np.nan_to_num(fixed, posinf=0, neginf=0), informative),
            *(found or (None, None)),
        )


def _r_squared(fit: Fit, cells: Cells, fixed: Floats, weights: Floats) -> dict[str, float]:
    found = {}
    pooled = cells.by([]).response
    if (nagelkerke := fit.family.nagelkerke(fit.deviance, pooled)) is not None:
        found["Nagelkerke"] = nagelkerke
    if fit.sigma and not fit.random:
        found["ordinary"] = 1 - fit.sigma**2 * (fit.tokens - fit.rank) / pooled.within
    if (tokens := weights.sum()) > 1:  # Nakagawa's
        explained = weights @ (fixed - weights @ fixed / tokens) ** 2 / (tokens - 1)
        random = sum(
            np.sum(effect.covariance * ((term.z * weights) @ term.z.T)) / tokens
            for effect, term in zip(fit.random, fit.random_terms(cells.values), strict=True)
        )
        whole = explained + random + fit.family.residual_variance(fit.sigma)
        found["marginal"] = float(explained / whole)
        found["conditional"] = float((explained + random) / whole)
    return found
