"""The type III test of a term of a linear mixed model, as lmerTest gives it."""

import numpy as np
import scipy

from varbrul_tree.regression.design import Contrasts
from varbrul_tree.regression.effects import is_curve
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.significance import Significance
from varbrul_tree.regression.terms import Factor, Term


def satterthwaite_f(fit: Fit, term: Term) -> Significance | None:
    """None if the term's effects are not unique."""
    # The df depend a little on the basis. Like lmerTest, take each level against the first.
    first = {basis: at for basis, at in fit.design.first_levels().items() if basis in term.bases}
    every = fit.design.effects(term, first).matrix
    others = tuple(slice(1, -1) if isinstance(b, Factor) else slice(None) for b in term.bases)
    matrix = every.reshape(*term.shape, -1)[others].reshape(-1, every.shape[1])
    if is_curve(term):
        matrix = np.eye(fit.design.width)[fit.design.places()[term]]
    effects = fit.linear(Contrasts(matrix)).estimate
    if fit.covariance is None or not len(effects) or not np.isfinite(effects).all():
        return None
    rotation = np.linalg.eigh(matrix @ fit.covariance @ matrix.T)[1]
    independent = fit.linear(Contrasts(rotation.T @ matrix))
    f = float(np.mean(independent.statistic**2))
    each = independent.df
    if np.ptp(each) < 1e-8:
        df = float(each[0])
    elif (each <= 2).any():
        df = 2.0
    else:
        expectation = float(np.sum(each / (each - 2)))
        df = 2 * expectation / (expectation - len(each))
    return Significance(f, len(each), float(scipy.special.fdtrc(len(each), df, f)), df)
