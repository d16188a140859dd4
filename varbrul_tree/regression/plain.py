"""Regression without random effects."""

import numpy as np

from varbrul_tree.base import Bools, Floats
from varbrul_tree.regression.response import Derivatives, Response
from varbrul_tree.regression.solution import Solution


def fit_plain(x: Floats, response: Response) -> tuple[Solution, Bools]:
    """The fit, and the rows that the predictors separate from the rest."""
    if response.family.has_sigma:
        return least_squares(x, response), np.zeros(len(x), bool)
    return irls(x, response)


def least_squares(x: Floats, response: Response) -> Solution:
    """The deviance is quadratic, so one Newton step from 0 finds its minimum."""
    at_zero = response.derivatives(np.zeros(len(x)))
    inverse = np.linalg.inv(_information(x, at_zero))
    beta = inverse @ (at_zero.score @ x)
    squares = response.deviance(x @ beta) + response.within
    tokens = float(response.count.sum())
    variance = squares / max(tokens - len(beta), 1)
    deviance = tokens * (1 + np.log(2 * np.pi * max(squares, 1e-300) / tokens))
    return Solution(beta, float(deviance), variance * inverse, float(np.sqrt(variance)))


def irls(x: Floats, response: Response) -> tuple[Solution, Bools]:
    """Iteratively reweighted least squares, as Newton steps (X'WX)^-1 X's with step-halving.

    It also returns the separated rows. Their deviance settles while their eta keeps growing by
    about 1 a step; all other steps shrink to nothing.
    """
    beta = response.start() @ x
    eta = x @ beta
    deviance = response.deviance(eta)
    ridge = 1e-18 * np.eye(len(beta))
    for _ in range(100):
        derivatives = response.derivatives(eta)
        score = derivatives.score @ x
        step = np.linalg.lstsq(_information(x, derivatives) + ridge, score, rcond=1e-15)[0]
        change = x @ step
        length = 1.0
        while (lower := response.deviance(eta + length * change)) > deviance + 1e-7:
            length /= 2
        beta += length * step
        eta += length * change
        deviance = lower
        if step @ score < 1e-9:
            break
    direction = response.family.runs_away(response.total, response.count)
    derivatives = response.derivatives(eta)
    change = derivatives.centred(change)
    separated = (derivatives.centred(eta) * direction > 12) & (change * direction > 1e-3)
    if np.abs(change[separated]).max(initial=0) < 0.3:
        separated[:] = False
    information = _information(x, derivatives)
    return Solution(beta, deviance, np.linalg.pinv(information, hermitian=True)), separated


def _information(x: Floats, derivatives: Derivatives) -> Floats:
    rooted = derivatives.centred(x.T) * np.sqrt(derivatives.weight)
    return rooted @ rooted.T
