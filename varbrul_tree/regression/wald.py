"""Standard errors, intervals and tests of effects, with Satterthwaite's df where they apply."""

from dataclasses import dataclass

import numpy as np
import scipy

from varbrul_tree.arrays import Floats, ratio
from varbrul_tree.data.variables import Term
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.likelihood_ratio import Significance


@dataclass(frozen=True)
class Wald:
    """Per effect. All but the estimate are NaN where that is unbounded, not unique or fixed."""

    estimate: Floats
    se: Floats
    df: Floats
    """Infinite for a z test."""

    @classmethod
    def of(cls, fit: Fit, contrasts: Floats, estimate: Floats) -> "Wald":
        variance = np.zeros(len(contrasts))
        if fit.covariance is not None:
            variance = np.einsum("kp,kp->k", contrasts @ fit.covariance, contrasts)
        known = np.isfinite(estimate) & (variance > 0)
        df = _df(fit, contrasts, variance)
        return cls(
            estimate, np.sqrt(np.where(known, variance, np.nan)), np.where(known, df, np.nan)
        )

    @property
    def statistic(self) -> Floats:
        return self.estimate / self.se

    @property
    def p(self) -> Floats:
        return np.asarray(
            2 * scipy.special.stdtr(np.minimum(self.df, 1e10), -np.abs(self.statistic))
        )

    @property
    def interval(self) -> tuple[Floats, Floats]:
        """At 95%."""
        reach = scipy.special.stdtrit(np.minimum(self.df, 1e10), 0.975) * self.se
        return self.estimate - reach, self.estimate + reach


def _df(fit: Fit, contrasts: Floats, variance: Floats) -> Floats:
    if fit.sensitivity is None:
        return np.full(len(contrasts), np.inf if fit.binary else fit.tokens - fit.rank, float)
    changes = np.einsum("dkp,kp->dk", contrasts @ fit.sensitivity, contrasts)
    return ratio(2 * variance**2, (changes**2).sum(0), np.inf)


def satterthwaite_f(fit: Fit, term: Term) -> Significance | None:
    """The type III test of a term of a linear mixed model; None if its effects are not unique."""
    design = fit.design
    first = {name: at for name, at in design.first_levels().items() if name in term}
    # The df depend a little on the basis. Like lmerTest, take each level against the first.
    contrasts = design.contrasts(term, first)
    shape = [len(design.levels[name]) + 1 for name in design.factors(term)]
    inner = contrasts.reshape(*shape, -1)[(slice(1, -1),) * len(shape)]
    contrasts = inner.reshape(-1, contrasts.shape[1])
    effects = fit.estimates(contrasts)
    if fit.covariance is None or not len(effects) or not np.isfinite(effects).all():
        return None
    variance, rotation = np.linalg.eigh(contrasts @ fit.covariance @ contrasts.T)
    f = float(np.mean((rotation.T @ effects) ** 2 / variance))
    each = _df(fit, rotation.T @ contrasts, variance)
    if np.ptp(each) < 1e-8:
        df = float(each[0])
    elif (each <= 2).any():
        df = 2.0
    else:
        expectation = float(np.sum(each / (each - 2)))
        df = 2 * expectation / (expectation - len(each))
    return Significance(f, len(each), float(scipy.special.fdtrc(len(each), df, f)), df)
