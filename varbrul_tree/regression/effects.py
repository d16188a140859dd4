"""A model's effects level by level, with their factor weights."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from varbrul_tree.arrays import Bools, Floats, logistic, ratio
from varbrul_tree.data.columns import DOES_NOT_APPLY
from varbrul_tree.data.variables import Term
from varbrul_tree.regression.cells import NESTING
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.summary import Margin, Summary
from varbrul_tree.regression.wald import Wald
from varbrul_tree.result import Display


@dataclass(frozen=True)
class Effects:
    """The levels or cells of one term that have tokens, in level order."""

    term: Term
    labels: list[str]
    tokens: Floats
    means: Floats
    wald: Wald
    on_weight_scale: Wald | None
    """Log-odds, centred as the weights are; None if the term has no weights."""
    not_applying: int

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
        values = self.wald.estimate if self.weights is None else np.round(100 * self.weights)
        known = values[np.isfinite(values)]
        if len(known) < 2:
            return None
        return float(np.ptp(known)) if self.weights is None else int(np.ptp(known))

    def ranking(self) -> list[int]:
        """From the highest effect down. Those that are not unique come last."""
        scale = self.on_weight_scale or self.wald
        return list(np.argsort(-scale.estimate.round(10), kind="stable"))


def term_effects(fit: Fit, summary: Summary, term: Term, display: Display) -> Effects:
    design, margin = fit.design, summary.margins[fit.terms.index(term)]
    factors = design.factors(term)
    cells = list(product(*((*design.levels[name], DOES_NOT_APPLY) for name in factors)))
    applies = _applies(fit, factors)
    shown = applies & (margin.tokens > 0)

    def wald(contrasts: Floats) -> Wald:
        estimates = fit.estimates(contrasts)
        estimates[(margin.informative == 0) & np.isfinite(estimates)] = np.nan
        for knockout in fit.knockouts:
            if knockout.term == term:
                at = np.ravel_multi_index(knockout.codes, [len(design.levels[n]) + 1 for n in term])
                estimates[at] = np.inf if knockout.always else -np.inf
        return Wald.of(fit, contrasts[shown], estimates[shown])

    weight_scale = None
    if fit.binary and factors == term:
        contrasts = design.contrasts(term, _at_means(summary))
        weight_scale = wald(contrasts - _centre(contrasts, margin, applies, display))
    return Effects(
        term,
        [":".join(cell) or "+1" for cell, wanted in zip(cells, shown, strict=True) if wanted],
        margin.tokens[shown],
        ratio(margin.total, margin.tokens)[shown],
        wald(design.contrasts(term, design.first_levels() if display.treatment else {})),
        weight_scale,
        int(margin.tokens[~applies].sum()),
    )


def group_effects(fit: Fit, summary: Summary, index: int, display: Display) -> Effects:
    """The random intercepts of one grouping factor, laid out like a factor group."""
    effect, margin = fit.random[index], summary.margins[len(fit.terms) + index]
    tokens, modes = margin.tokens[:-1], effect.modes[:, 0]
    unknown = np.full(len(modes), np.nan)
    centre = 0 if display.centred else tokens @ modes / tokens.sum()
    return Effects(
        (effect.group,),
        [level.replace(NESTING, ":") for level in fit.design.levels[effect.group]],
        tokens,
        ratio(margin.total[:-1], tokens),
        Wald(modes, unknown, unknown),
        Wald(modes - centre, unknown, unknown) if fit.binary else None,
        int(margin.tokens[-1]),
    )


def intercept(fit: Fit, display: Display) -> Wald:
    contrast = fit.design.contrasts((), fit.design.first_levels() if display.treatment else {})
    return Wald.of(fit, contrast, fit.estimates(contrast))


def input_probability(fit: Fit, summary: Summary, display: Display) -> float:
    """The rate that weights of 0.5 stand for, with continuous predictors at their means."""
    design, reference = fit.design, _at_means(summary)
    contrast = design.contrasts((), reference)
    for term, margin in zip(fit.terms, summary.margins, strict=False):
        if design.factors(term) == term:
            contrast += _centre(
                design.contrasts(term, reference), margin, _applies(fit, term), display
            )
    log_odds = fit.estimates(contrast)
    return float(logistic(log_odds)[0]) if np.isfinite(log_odds[0]) else np.nan


def _at_means(summary: Summary) -> dict[str, Floats]:
    return {name: np.array([mean]) for name, mean in summary.means.items()}


def _applies(fit: Fit, factors: Term) -> Bools:
    sizes = [len(fit.design.levels[name]) for name in factors]
    applies = np.zeros([size + 1 for size in sizes], bool)
    applies[tuple(map(slice, sizes))] = True
    return applies.ravel()


def _centre(contrasts: Floats, margin: Margin, applies: Bools, display: Display) -> Floats:
    """Goldvarb's weights are about the mean of the tokens; centred ones, of the levels."""
    weights = margin.informative * applies * (not display.centred)
    return np.asarray(weights @ contrasts / max(weights.sum(), 1))
