"""What a model keeps of its tokens: counts per level, and how well it fits them."""

import math
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Bools, Floats, Stored, sums_by
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.response import Response
from varbrul_tree.regression.shares import Population, shares
from varbrul_tree.regression.spline import Spline
from varbrul_tree.regression.terms import Linear, Term


@dataclass(frozen=True, eq=False)
class Margin(Stored, tag="margin"):
    """Per cell of a term."""

    tokens: Floats
    total: Floats
    informative: Floats
    """The tokens that are neither knocked out nor separated."""
    predicted: Floats | None = None
    """For several variants: their shares at each level, with the other predictors alike."""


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
        alike, place = cells.by_predictors
        etas = fit.etas(alike.values, len(alike))
        is_informative = np.asarray(np.isfinite(etas).any(0))
        margins = [_of_term(fit, term, alike, is_informative) for term in fit.terms]
        response = cells.response
        informative = response.count * is_informative.take(place)
        amounts = response.count, response.total, informative
        margins += [Margin(*cells.totals([e.block.grouping], *amounts)) for e in fit.random]
        weights = informative if informative.any() else response.count
        means = {
            source.column: float(np.average(cells.values[source.key], weights=weights))
            for source in fit.sources
            if isinstance(source, Linear | Spline)
        }
        found = None
        if not fit.family.has_sigma:
            found = fit.family.discrimination(fit.expected(cells.values, len(cells)), response)
        pooled = alike.response.pooled()
        fixed = etas[np.isfinite(etas).sum(1).argmax()]
        fixed = np.nan_to_num(fixed, posinf=0, neginf=0).take(place)
        return cls(
            tuple(margins),
            means,
            float(fit.family.observed(pooled.total, pooled.count).mean()),
            _r_squared(fit, cells, pooled, fixed, informative),
            *(found or (None, None)),
        )


def _of_term(fit: Fit, term: Term, cells: Cells, is_informative: Bools) -> Margin:
    response = cells.response
    place = term.shown_under(cells.values, len(cells))
    amounts = response.count, response.total, response.count * is_informative
    tokens, total, known = (sums_by(place, each, math.prod(term.shape)) for each in amounts)
    return Margin(tokens, total, known, _predicted(fit, term, cells))


def _predicted(fit: Fit, term: Term, cells: Cells) -> Floats | None:
    if len(fit.family.effect_mixes()) == 1 or term.has_slopes:
        return None
    held = term.cells()
    for basis in term.bases:
        if isinstance(basis, Spline):
            held[basis.key] = np.take(basis.points, held[basis.key])
    return shares(fit, held, Population.of_tokens(fit, cells, held)).value


def _r_squared(
    fit: Fit, cells: Cells, pooled: Response, fixed: Floats, weights: Floats
) -> dict[str, float]:
    found = {}
    if null := fit.family.null_deviance(pooled):
        gained = math.expm1(min(fit.deviance - null, 0) / fit.tokens)
        found["Nagelkerke"] = gained / math.expm1(-null / fit.tokens)
    if fit.sigma and not fit.random:
        found["ordinary"] = 1 - fit.sigma**2 * (fit.tokens - fit.rank) / pooled.within
    residual = fit.family.residual_variance(fit.sigma)
    if (tokens := weights.sum()) > 1 and np.isfinite(residual):  # Nakagawa's
        loadings = (term.z[:, : len(cells)] for term in fit.random_terms(cells.values, len(cells)))
        explained = weights @ (fixed - weights @ fixed / tokens) ** 2 / (tokens - 1)
        random = sum(
            np.sum(effect.covariance * ((z * weights) @ z.T)) / tokens
            for effect, z in zip(fit.random, loadings, strict=True)
        )
        whole = explained + random + residual
        found["marginal"] = float(explained / whole)
        found["conditional"] = float((explained + random) / whole)
    return found
