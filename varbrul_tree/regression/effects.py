"""A model's effects level by level, with their factor weights."""

from dataclasses import dataclass, replace
from itertools import compress, product

import numpy as np

from varbrul_tree.base import Bools, Floats, logistic, ratio
from varbrul_tree.data import DOES_NOT_APPLY
from varbrul_tree.regression.design import Contrasts, Standing
from varbrul_tree.regression.fit import Estimates, Fit
from varbrul_tree.regression.random_effects import RandomEffect
from varbrul_tree.regression.statistics import Margin, Statistics
from varbrul_tree.regression.terms import INTERCEPT, Term, table_shape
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
        """From the highest effect down. Those that are not unique come last."""
        scale = self.on_weight_scale or self.estimates
        return list(np.argsort(-scale.estimate.round(10), kind="stable"))


def term_effects(fit: Fit, statistics: Statistics, term: Term, display: Display) -> Effects:
    place = fit.terms.index(term)
    term = fit.terms[place]  # with this fit's own levels
    margin = statistics.margins[place]
    cells = product(*((*factor.levels, DOES_NOT_APPLY) for factor in term.factors))
    applies = _applies(term)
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
        [":".join(cell) or PER_UNIT for cell in compress(cells, shown)],
        margin.tokens[shown],
        ratio(margin.total, margin.tokens)[shown],
        estimates(fit.design.effects(term, _reference(fit, display))),
        on_weight_scale,
        int(margin.tokens[~applies].sum()),
        not term.is_categorical,
    )


def group_effects(
    fit: Fit, statistics: Statistics, effect: RandomEffect, display: Display
) -> Effects:
    """The random intercepts of one grouping factor, laid out like a factor group."""
    margin = statistics.margins[len(fit.terms) + fit.random.index(effect)]
    tokens = margin.tokens[:-1]
    modes = effect.modes[:, 0]
    centre = 0 if display.centred else tokens @ modes / tokens.sum()
    return Effects(
        effect.group,
        effect.block.grouping.names(),
        tokens,
        ratio(margin.total[:-1], tokens),
        Estimates.without_errors(modes),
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


def _applies(term: Term) -> Bools:
    applies = np.zeros(table_shape(term.factors), bool)
    applies[(slice(-1),) * applies.ndim] = True
    return applies.ravel()


def _centre(effects: Contrasts, term: Term, margin: Margin, display: Display) -> Floats:
    """Goldvarb's weights are about the mean of the tokens; centred ones, of the levels."""
    if display.centred:
        return np.zeros(effects.matrix.shape[1])
    tokens = margin.informative * _applies(term)
    return np.asarray(tokens @ effects.matrix / max(tokens.sum(), 1))
