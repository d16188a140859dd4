"""A model's effects level by level, with their factor weights."""

from dataclasses import dataclass, replace
from itertools import compress, product

import numpy as np

from varbrul_tree.base import Bools, Floats, logistic
from varbrul_tree.regression.design import Contrasts, Standing
from varbrul_tree.regression.fit import Estimates, Fit
from varbrul_tree.regression.random_effects import RandomEffect
from varbrul_tree.regression.spline import Spline
from varbrul_tree.regression.statistics import Margin, Statistics
from varbrul_tree.regression.terms import INTERCEPT, Factor, Term
from varbrul_tree.results import Display

PER_UNIT = "+1"
"""As Rbrul labels the slope of a continuous predictor."""


@dataclass(frozen=True)
class Effects:
    """The levels or cells of one term that have tokens, in level order."""

    name: str
    labels: list[str]
    tokens: Floats
    means: Floats
    estimates: Estimates
    on_weight_scale: Estimates | None
    """Log-odds, centred as the weights are; None if the term has no weights."""
    not_applying: int
    are_slopes: bool = False
    is_curve: bool = False

    @property
    def weights(self) -> Floats | None:
        """NaN for a knockout, which has no weight."""
        if self.on_weight_scale is None:
            return None
        log_odds = self.on_weight_scale.estimate
        return logistic(np.where(np.isfinite(log_odds), log_odds, np.nan))

    def range(self) -> int | float | None:
        """Highest minus lowest weight as printed to two places, times 100; without weights, the
        same of the coefficients, as they are. Knockouts do not count."""
        values = self.estimates.estimate if self.weights is None else np.round(100 * self.weights)
        known = values[np.isfinite(values)]
        if len(known) < 2:
            return None
        return float(np.ptp(known)) if self.weights is None else int(np.ptp(known))

    def ranking(self) -> list[int]:
        """From the highest effect down. Those that are not unique come last. A curve keeps its
        order."""
        if self.is_curve:
            return list(range(len(self.labels)))
        scale = self.on_weight_scale or self.estimates
        return list(np.argsort(-scale.estimate.round(10), kind="stable"))


def term_effects(fit: Fit, statistics: Statistics, term: Term, display: Display) -> Effects:
    place = fit.terms.index(term)
    term = fit.terms[place]  # with this fit's own levels
    margin = statistics.margins[place]
    applies = applying(term)
    shown = applies & (margin.tokens > 0)

    def estimates(contrasts: Contrasts) -> Estimates:
        return fit.linear(replace(contrasts, empty=margin.informative == 0))[shown]

    on_weight_scale = None
    if fit.family.has_weights and term.is_categorical:
        about_zero = fit.design.effects(term, fit.design.at(statistics.means))
        centre = _centre(about_zero, term, margin, display)
        on_weight_scale = estimates(replace(about_zero, matrix=about_zero.matrix - centre))
    return Effects(
        term.name,
        [*compress(effect_labels(term), shown)],
        margin.tokens[shown],
        fit.family.observed(margin.total, margin.tokens)[shown],
        estimates(fit.design.effects(term, _reference(fit, display))),
        on_weight_scale,
        int(margin.tokens[~applies].sum()),
        term.has_slopes,
        is_curve(term),
    )


def effect_labels(term: Term) -> list[str]:
    cells = product(*(basis.shown() for basis in term.bases))
    return [":".join(filter(None, cell)) or PER_UNIT for cell in cells]


def is_curve(term: Term) -> bool:
    return any(isinstance(basis, Spline) for basis in term.bases)


def group_effects(
    fit: Fit, statistics: Statistics, effect: RandomEffect, display: Display, variant: str = ""
) -> Effects:
    """The random intercepts of one grouping factor, laid out like a factor group."""
    blocks = [each.block for each in fit.random]
    margin = statistics.margins[len(fit.terms) + blocks.index(effect.block)]
    tokens = margin.tokens[:-1]
    modes = effect.modes[:, 0]
    found = Estimates.without_errors(modes)
    if effect.conditional is not None:
        found = Estimates(modes, np.sqrt(effect.conditional[:, 0, 0]), np.full(len(modes), np.inf))
    total = margin.total[fit.family.variants.index(variant)] if variant else margin.total
    centre = 0 if display.centred else tokens @ modes / tokens.sum()
    return Effects(
        effect.group,
        effect.block.grouping.names(),
        tokens,
        fit.family.observed(total[..., :-1], tokens),
        found,
        Estimates.without_errors(modes - centre) if fit.family.has_weights else None,
        int(margin.tokens[-1]),
    )


def intercept(fit: Fit, display: Display) -> Estimates:
    return fit.linear(fit.design.effects(INTERCEPT, _reference(fit, display)))


def input_probability(fit: Fit, statistics: Statistics, display: Display) -> float:
    """The rate that weights of 0.5 stand for, with continuous predictors at their means."""
    reference = fit.design.at(statistics.means)
    matrix = fit.design.effects(INTERCEPT, reference).matrix
    for term, margin in zip(fit.terms, statistics.margins, strict=False):
        if term.is_categorical:
            matrix += _centre(fit.design.effects(term, reference), term, margin, display)
    log_odds = fit.linear(Contrasts(matrix)).estimate
    return float(logistic(log_odds)[0]) if np.isfinite(log_odds[0]) else np.nan


def _reference(fit: Fit, display: Display) -> Standing:
    return fit.design.first_levels() if display.treatment else {}


def applying(term: Term) -> Bools:
    """Which of a term's effects are not those of "does not apply"."""
    applies = np.zeros(term.shape, bool)
    applies[tuple(slice(-1 if isinstance(b, Factor) else None) for b in term.bases)] = True
    return applies.ravel()


def _centre(effects: Contrasts, term: Term, margin: Margin, display: Display) -> Floats:
    """Goldvarb's weights are about the mean of the tokens; centred ones, of the levels."""
    if display.centred:
        return np.zeros(effects.matrix.shape[1])
    tokens = margin.informative * applying(term)
    return np.asarray(tokens @ effects.matrix / max(tokens.sum(), 1))
