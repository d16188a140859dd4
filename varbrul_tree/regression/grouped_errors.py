"""Standard errors that agree with the grouped tests.

Each term's errors come from the larger model of its own test, and are widened for its df. To
join them in one matrix, each term is centred on the terms within it; the blocks of that
parametrisation are rescaled, and keep their correlations.
"""

from dataclasses import replace

import numpy as np
import scipy

from varbrul_tree.base import Floats, UserError
from varbrul_tree.models import LEVEL
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.equations import Equations
from varbrul_tree.regression.fit import Fit, GroupedErrors
from varbrul_tree.regression.significance import droppable
from varbrul_tree.regression.terms import Term
from varbrul_tree.regression.tester import Tester

NEAR_THE_LEVEL = 0.003, 0.4
"""Outside these p-values, Wald's test and the drop in deviance reach the same conclusion."""


def with_grouped_errors(fit: Fit, tester: Tester) -> Fit:
    if not (tester.strata and fit.random) or fit.covariance is None:
        return fit
    centring = _centring(fit.equations, tester.cells)
    inverse = np.linalg.inv(centring)
    own = inverse @ fit.covariance @ inverse.T
    rescaling = np.zeros_like(own)
    dfs = []
    for term, at in fit.equations.places().items():
        stratum = tester.strata.of(term, fit.terms)
        try:
            source = tester.for_test_of(term, fit.terms).fit
        except UserError:
            source = fit
            stratum = replace(stratum, df=0)
        assert source.covariance is not None
        # The reported estimate is not that model's, and is the less precise by their difference.
        gap = inverse[at] @ (fit.beta - source.beta)
        block = inverse[at] @ source.covariance @ inverse[at].T
        if stratum.is_testable and source.reml_criterion is None:
            block *= stratum.units / stratum.df
        block += np.outer(gap, gap)
        # Beside a knockout, the test is of more than the one coefficient that is left.
        is_single = len(block) == 1 and not any(k.term == term for k in fit.knockouts)
        if is_single and stratum.is_testable and term in droppable(fit.terms):
            block *= _agreement(
                fit, tester, term, float(fit.beta[at][0]), float(block[0, 0]), stratum.df
            )
        rescaling[at, at] = _power(block, 0.5) @ _power(own[at, at], -0.5)
        dfs.append(stratum.df)
    return replace(fit, grouped=GroupedErrors(centring, rescaling @ own @ rescaling.T, tuple(dfs)))


def _agreement(
    fit: Fit, tester: Tester, term: Term, estimate: float, variance: float, df: float
) -> float:
    """The factor that brings a variance into line with its term's test, where Wald's
    approximation would fall on the other side of 5%."""
    wald = estimate**2 / variance if variance > 0 else 0.0
    p = float(scipy.special.fdtrc(1, df, wald))
    if not NEAR_THE_LEVEL[0] < p < NEAR_THE_LEVEL[1]:
        return 1.0
    test = tester.by_formula([other for other in fit.terms if other != term], term)
    if not test.exists or (p < LEVEL.default) == (test.p < LEVEL.default):
        return 1.0
    return wald / max(test.statistic, 1)


def _centring(equations: Equations, cells: Cells) -> Floats:
    """P, such that each term's columns of X P are orthogonal to those of the terms within it."""
    design = equations.design
    cells = cells.by(design.bases)
    plain = design.matrix(cells.values, len(cells)) * np.sqrt(cells.response.count)[:, None]
    # The triangle has the columns' geometry in far fewer rows.
    triangle = np.asarray(np.linalg.qr(plain, mode="r"))
    x = np.vstack([equations.lifted(triangle, mix) for mix in np.eye(equations.family.equations)])
    places = equations.places()
    centring = np.eye(equations.width)
    for term, at in places.items():
        within = [
            np.arange(equations.width)[places[t]] for t in places if t != term and t.is_within(term)
        ]
        if within:
            margins = np.concatenate(within)
            centring[margins, at] = -np.linalg.lstsq(x[:, margins], x[:, at], rcond=None)[0]
    return centring


def _power(matrix: Floats, exponent: float) -> Floats:
    """Of a covariance matrix, in the directions in which it is not 0."""
    values, vectors = np.linalg.eigh(matrix)
    kept = values > 1e-12 * values.max(initial=0)
    return np.asarray((vectors[:, kept] * values[kept] ** exponent) @ vectors[:, kept].T)
