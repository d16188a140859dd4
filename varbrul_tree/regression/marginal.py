"""What a model predicts at some values of its predictors, with the others balanced."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Floats, listed
from varbrul_tree.regression.design import Contrasts
from varbrul_tree.regression.fit import Estimates, Fit
from varbrul_tree.regression.shares import Population, Shares, share_interval, shares
from varbrul_tree.regression.terms import INTERCEPT, Values


@dataclass(frozen=True, eq=False)
class Marginal:
    """Predictions at some points, on the scale on which they are compared: that of the linear
    predictor or, for several variants, their shares."""

    fit: Fit
    source: Contrasts | Shares

    def combined(self, weights: Floats) -> dict[str, Estimates]:
        """Combinations of the points; for shares, under each variant's name."""
        source = self.source
        if isinstance(source, Shares):
            found = source.estimates(self.fit, weights)
            of = np.repeat(self.fit.family.variants, len(weights))
            return {variant: found[of == variant] for variant in self.fit.family.variants}
        found = self.fit.linear(Contrasts(weights @ source.matrix))
        points = self.fit.linear(source).estimate
        # What rests on a knockout is unbounded too, or unknown.
        with np.errstate(invalid="ignore"):
            limits = np.where((weights != 0) & np.isinf(points), weights * points, 0).sum(1)
        return {"": found.of(np.where(limits == 0, found.estimate, limits))}

    def estimates(self) -> dict[str, Estimates]:
        source = self.source
        return self.combined(
            np.eye(source.value.shape[1] if isinstance(source, Shares) else len(source))
        )

    def scaled(self, found: Estimates) -> tuple[Floats, Floats, Floats]:
        """In the response's units, with 95% intervals. An ordered response's log-odds stay."""
        if isinstance(self.source, Shares):
            return found.estimate, *share_interval(found)
        family = self.fit.family
        figures = np.array([found.estimate, *found.interval()])
        middle, low, high = figures if family.variants else family.mean(figures)
        if family.has_weights and not family.variants:
            middle[np.isneginf(found.estimate)] = 0
        return middle, low, high

    def on_response_scale(self) -> dict[str, tuple[Floats, Floats, Floats]]:
        return {variant: self.scaled(found) for variant, found in self.estimates().items()}


def marginal(
    fit: Fit, means: Mapping[str, float], held: Values, as_shares: bool = False
) -> Marginal:
    """The other factors' levels count equally, and other numbers are at their means."""
    if len(fit.family.effect_mixes()) > 1 or (as_shares and fit.family.variants):
        return Marginal(fit, shares(fit, held, Population.balanced(fit, means, held)))
    bases = [basis for basis in fit.design.bases if basis.key in held]
    rows = []
    for point in range(len(next(iter(held.values())))):
        standing = {basis: basis.columns(held[basis.key][[point]])[0] for basis in bases}
        rows.append(fit.design.effects(INTERCEPT, fit.design.at(means) | standing).matrix)
    return Marginal(fit, Contrasts(np.vstack(rows), held))


def held_alike(fit: Fit) -> str:
    apart = " (knockouts apart)" if fit.knockouts else ""
    said = [f"The levels of other factors{apart} count equally", "other numbers are at their means"]
    return f"{listed([*said, 'random effects are at 0'] if fit.random else said)}."
