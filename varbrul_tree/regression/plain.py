"""Regression without random effects."""

import numpy as np

from varbrul_tree.arrays import Bools, Floats, logistic
from varbrul_tree.regression.solution import Response, Solution, bernoulli_deviance


def least_squares(x: Floats, response: Response) -> Solution:
    weighted = x * response.count[:, None]
    inverse = np.linalg.inv(x.T @ weighted)
    beta = inverse @ (response.mean @ weighted)
    squares = float(response.count @ (response.mean - x @ beta) ** 2) + response.within
    tokens = float(response.count.sum())
    variance = squares / max(tokens - len(beta), 1)
    deviance = tokens * (1 + np.log(2 * np.pi * max(squares, 1e-300) / tokens))
    return Solution(beta, float(deviance), variance * inverse, float(np.sqrt(variance)))


def newton(x: Floats, response: Response) -> tuple[Solution, Bools]:
    """Logistic regression, and the rows whose log-odds run away.

    When predictors separate some tokens from the rest, the deviance settles while those
    tokens' log-odds keep growing by about 1 a step. All other steps shrink to nothing.
    """
    hits, count = response.total, response.count
    beta, log_odds = np.zeros(x.shape[1]), np.zeros(len(x))
    deviance, ridge = bernoulli_deviance(log_odds, hits, count), 1e-18 * np.eye(len(beta))
    for _ in range(100):
        mean, rest = logistic(log_odds), logistic(-log_odds)
        information = x.T @ (x * (count * mean * rest)[:, None]) + ridge
        slope = (hits * rest - (count - hits) * mean) @ x
        step = np.linalg.lstsq(information, slope, rcond=1e-15)[0]
        change, length = x @ step, 1.0
        new = bernoulli_deviance(log_odds + change, hits, count)
        while new > deviance + 1e-7:
            length /= 2
            new = bernoulli_deviance(log_odds + length * change, hits, count)
        beta, log_odds, deviance = beta + length * step, log_odds + length * change, new
        if step @ slope < 1e-9:
            break
    one_outcome = np.where(log_odds > 0, hits == count, hits == 0)
    runaway = one_outcome & (np.abs(log_odds) > 12) & (change * np.sign(log_odds) > 1e-3)
    if np.abs(change[runaway]).max(initial=0) < 0.3:
        runaway[:] = False
    mean = logistic(log_odds)
    information = x.T @ (x * (count * mean * (1 - mean))[:, None])
    return Solution(beta, deviance, np.linalg.pinv(information, hermitian=True)), runaway
