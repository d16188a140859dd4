"""The families of lm and glm, in which a token has one linear predictor."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from varbrul_tree.base import Floats, Ints, concordance, logistic, logit, sum_by
from varbrul_tree.regression.family import Family
from varbrul_tree.regression.response import Derivatives, Response

QUADRATURE_POINTS = 48


class _Normal(Derivatives):
    def __init__(self, eta: Floats, total: Floats, count: Floats) -> None:
        self.residual = total - count * eta
        self.count = count

    @property
    def score(self) -> Floats:
        return self.residual

    @property
    def weight(self) -> Floats:
        return self.count

    @property
    def weight_slope(self) -> Floats:
        return np.zeros_like(self.count)


@dataclass(frozen=True)
class Gaussian(Family, tag="gaussian"):
    name = "linear"
    scale = "coefficient"
    mean_name = "mean"
    r_name = "gaussian"
    has_sigma = True
    has_weights = False

    def mean(self, eta: Floats) -> Floats:
        return eta

    def averaged(self, eta: Floats, variance: Floats) -> Floats:
        return eta

    def deviance(self, eta: Floats, total: Floats, count: Floats) -> Floats:
        return np.asarray(np.vecdot(count, (total / count - eta) ** 2))

    def derivatives(self, eta: Floats, total: Floats, count: Floats) -> Derivatives:
        return _Normal(eta, total, count)

    def draw(self, eta: Floats, count: Floats, sigma: float | None, rng: Generator) -> Response:
        assert sigma is not None
        within = rng.gamma((count.sum() - len(count)) / 2, 2 * sigma**2)
        return Response(self, count, count * rng.normal(eta, sigma / np.sqrt(count)), within)

    def residual_variance(self, sigma: float | None) -> float:
        return (sigma or 0) ** 2


class Bernoulli(Derivatives):
    def __init__(self, eta: Floats, total: Floats, count: Floats) -> None:
        self.total = total
        self.count = count
        odds_against = np.exp(-np.maximum(eta, -700))
        self.p: Floats = 1 / (1 + odds_against)
        self.q: Floats = odds_against * self.p  # 1 - p would lose the digits that show a separation

    @property
    def score(self) -> Floats:
        return self.total * self.q - (self.count - self.total) * self.p

    @cached_property
    def weight(self) -> Floats:
        return self.count * self.p * self.q

    @property
    def weight_slope(self) -> Floats:
        return self.weight * (self.q - self.p)


@dataclass(frozen=True)
class Binomial(Family, tag="binomial"):
    """With the logit link. The likelihood is that of the tokens, however they are merged."""

    name = "logistic"
    scale = "log-odds"
    mean_name = "proportion"
    r_name = "binomial"
    has_sigma = False
    has_weights = True

    def mean(self, eta: Floats) -> Floats:
        return logistic(eta)

    def averaged(self, eta: Floats, variance: Floats) -> Floats:
        """By Gauss-Hermite quadrature."""
        probability = logistic(eta)
        if (uncertain := variance > 0).any():
            points, weights = np.polynomial.hermite_e.hermegauss(QUADRATURE_POINTS)
            middle = eta[uncertain]
            sd = np.sqrt(variance[uncertain])
            probability[uncertain] = sum(
                weight * logistic(middle + point * sd)
                for point, weight in zip(points, weights / weights.sum(), strict=True)
            )
        return np.clip(probability, 0, 1)

    def deviance(self, eta: Floats, total: Floats, count: Floats) -> Floats:
        softplus = np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))
        return np.asarray(2 * (np.vecdot(count, softplus) - np.vecdot(total, eta)))

    def derivatives(self, eta: Floats, total: Floats, count: Floats) -> Derivatives:
        return Bernoulli(eta, total, count)

    def draw(self, eta: Floats, count: Floats, sigma: float | None, rng: Generator) -> Response:
        hits = rng.binomial(count.astype(np.intp), logistic(eta))
        return Response(self, count, np.asarray(hits, float))

    def residual_variance(self, sigma: float | None) -> float:
        return np.pi**2 / 3

    def runs_away(self, total: Floats, count: Floats) -> Ints:
        return np.asarray((total == count).astype(np.intp) - (total == 0))

    def null_deviance(self, pooled: Response) -> float | None:
        return pooled.deviance(logit(pooled.mean)) if 0 < pooled.mean[0] < 1 else None

    def discrimination(self, mean: Floats, response: Response) -> tuple[float, Floats]:
        hits = response.total
        misses = response.count - hits
        above = (mean > hits.sum() / response.count.sum() + 1e-9).astype(np.intp)
        confusion = np.array([sum_by(above, tokens, 2) for tokens in (misses, hits)])
        return concordance(mean, hits, misses), confusion
