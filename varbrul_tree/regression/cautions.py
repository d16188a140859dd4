"""What a reader must know before trusting a regression's numbers."""

from collections.abc import Iterator

import numpy as np

from varbrul_tree.base import counted, listed
from varbrul_tree.data import Sample
from varbrul_tree.regression.effects import is_curve, term_effects
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.statistics import Statistics
from varbrul_tree.results import Display

LARGE_SD = 8
FEWEST_TOKENS_OF_A_VARIANT = 10
TOKENS_PER_EFFECT = 3


def cautions(fit: Fit, statistics: Statistics, sample: Sample, display: Display) -> Iterator[str]:
    if display.treatment:
        yield "Effects are against each group's first level (treatment contrasts)."
    if fit.reml_criterion is not None:
        yield "Estimates are by REML; the deviance, AIC and tests between models by ML."
    if fit.family.has_weights and any(t.factors and t.has_slopes for t in fit.terms):
        yield (
            "A factor that interacts with a continuous predictor has its log-odds where that is "
            "0, and its weights where that is at its mean."
        )
    if any(t.factors and is_curve(t) for t in fit.terms):
        yield "A factor that interacts with a curve has its effects at the curve's lowest value."
    yield from _of_rare_variants(fit, sample)
    yield from _of_certainties(fit, statistics, display)
    if fit.aliased.any() and any(margin.informative.any() for margin in statistics.margins):
        yield (
            "Some predictors overlap entirely, or an interaction has an empty or knocked-out "
            "cell, so their effects are not unique. The deviance and the tests still hold. Drop "
            "one of them, or merge levels."
        )
    yield from _of_random_effects(fit)
    if not fit.converged:
        yield (
            "The fit failed to converge, so do not report it. Remove a random slope or a grouping "
            "factor, or merge rare levels."
        )


def _of_rare_variants(fit: Fit, sample: Sample) -> Iterator[str]:
    """Where each has effects of its own, it needs tokens for them."""
    fewest = max(FEWEST_TOKENS_OF_A_VARIANT, TOKENS_PER_EFFECT * fit.design.width)
    tokens = dict(zip(sample.classes, np.multiply(sample.shares, fit.tokens).round(), strict=True))
    named = [variant for variant in fit.family.effect_mixes() if variant]
    if rare := [f"{v} ({counted(int(tokens[v]), 'token')})" for v in named if tokens[v] < fewest]:
        yield (
            f"Too rare for {counted(fit.design.width, 'effect')} of its own: {listed(rare)}. Merge "
            "such a variant with a similar one, or exclude it; until then the p-values are rough."
        )


def _of_certainties(fit: Fit, statistics: Statistics, display: Display) -> Iterator[str]:
    if fit.absences:
        yield (
            f"Knockout: {listed((absence.describe() for absence in fit.absences), 6)}. Such an "
            "effect is unbounded, and the rest sum to 0 without it. Merge levels or variants to be "
            "rid of it."
        )
    if fit.knockouts:
        named = listed((k.describe(fit.family.variants) for k in fit.knockouts), 12)
        yield (
            f"Knockout: {named}. Such an effect is unbounded; the other estimates come from the "
            "other tokens. Merge or exclude the level to be rid of it."
        )
    bounded = [
        f"{found.name} = {label}"
        for found in (
            term_effects(fit, statistics, t, display) for t in fit.terms if fit.family.has_weights
        )
        for label, mean, effect in zip(
            found.labels, found.means, found.estimates.estimate, strict=True
        )
        if found.not_applying and mean in (0, 1) and np.isfinite(effect)
    ]
    if bounded:
        yield (
            f"Knockout: {listed(bounded)}. Its effect is finite only because the group does not "
            "apply to some tokens; merge or exclude the level."
        )
    if fit.separated:
        yield (
            f"Together the predictors foretell {counted(fit.separated, 'token')} perfectly "
            "(separation), so some effects are unbounded. Use fewer predictors, or merge levels."
        )


def _of_random_effects(fit: Fit) -> Iterator[str]:
    # A slope's SD depends on its predictor's units, but theta is for standardised columns.
    in_log_odds = not fit.family.has_sigma
    sloped = in_log_odds and any(effect.block.slopes for effect in fit.random)
    if sloped and fit.theta is not None and np.linalg.norm(fit.theta) > LARGE_SD:
        yield (
            "The random effects are so large that they foretell nearly every token, so the "
            "estimates are not to be trusted. Remove a random slope or a grouping factor."
        )
        return
    for effect in fit.random:
        if (
            effect.singular
            and effect.block.copies > 1
            and effect.sds.any()
            and not effect.block.slopes
        ):
            continue  # levels that differ in fewer ways than there are variants are the rule
        if effect.singular:
            found = (
                "an SD of 0 or a perfect correlation" if effect.block.effects > 1 else "an SD of 0"
            )
            yield (
                f"The fit is singular: {effect.group} has {found}. That can happen by chance "
                "even if its levels differ, so it is no reason to take it out of the model."
            )
        elif in_log_odds and not effect.block.slopes and effect.sds[0] > LARGE_SD:
            yield (
                f"Most levels of {effect.group} use one variant only, so its SD and the intercept "
                "are not to be trusted."
            )
