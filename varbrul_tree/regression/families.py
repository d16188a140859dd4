"""Response families: how a linear predictor, eta, gives the likelihood of some tokens.

The engines see identical tokens merged into rows, each with a `count` of tokens and the `total`
of their responses. All arrays may have a further axis in front, for several samples at once.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np
from numpy.random import Generator

from varbrul_tree.base import Bools, Floats, Ints, Stored, concordance, logistic, logit, sum_by

QUADRATURE_POINTS = 48


@dataclass(frozen=True)
class Response:
    family: "Family"
    count: Floats
    total: Floats
    within: float = 0.0
    """The sum of squares within the rows."""

    @property
    def mean(self) -> Floats:
        return self.total / self.count

    def only(self, rows: Bools) -> "Response":
        return replace(self, count=self.count[rows], total=self.total[rows])

    def deviance(self, eta: Floats) -> float:
        return float(self.family.deviance(eta, self.total, self.count))

    def derivatives(self, eta: Floats) -> "Derivatives":
        return self.family.derivatives(eta, self.total, self.count)


class Derivatives(Protocol):
    """Of each row's log likelihood by its eta. Each is worked out only if it is wanted."""

    @property
    def score(self) -> Floats:
        """The first."""

    @property
    def weight(self) -> Floats:
        """Minus the second."""

    @property
    def weight_slope(self) -> Floats:
        """The derivative of the weight."""


class Family(Stored, ABC):
    name: ClassVar[str]
    """Of its regression."""
    scale: ClassVar[str]
    """What an effect is called."""
    mean_name: ClassVar[str]
    r_name: ClassVar[str]
    has_sigma: ClassVar[bool]
    """Whether it has a residual SD to estimate. Then least squares is exact, and tests use t."""
    has_weights: ClassVar[bool]
    """Whether its effects can be given as factor weights."""

    @abstractmethod
    def mean(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def averaged(self, eta: Floats, variance: Floats) -> Floats:
        """The mean, averaged over a normal effect that is added to eta."""

    @abstractmethod
    def deviance(self, eta: Floats, total: Floats, count: Floats) -> Floats:
        """-2 log likelihood; with a sigma, the part that depends on eta, for a sigma of 1."""

    @abstractmethod
    def derivatives(self, eta: Floats, total: Floats, count: Floats) -> Derivatives: ...

    @abstractmethod
    def draw(self, eta: Floats, count: Floats, sigma: float | None, rng: Generator) -> Response: ...

    @abstractmethod
    def residual_variance(self, sigma: float | None) -> float:
        """On the scale of eta."""

    def runs_away(self, total: Floats, count: Floats) -> Ints:
        """1 or -1 for a row that is the likelier the higher, or the lower, its eta; else 0."""
        return np.zeros(len(total), np.intp)

    def nagelkerke(self, deviance: float, pooled: Response) -> float | None:
        """A pseudo-R2, for a family that has no ordinary one."""
        return None

    def discrimination(self, mean: Floats, response: Response) -> tuple[float, Floats] | None:
        """For a family that classifies: the concordance; and the tokens, observed by predicted."""
        return None


@dataclass(frozen=True)
class _Normal:
    score: Floats
    weight: Floats
    weight_slope: Floats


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
        return _Normal(total - count * eta, count, np.zeros_like(count))

    def draw(self, eta: Floats, count: Floats, sigma: float | None, rng: Generator) -> Response:
        assert sigma is not None
        within = rng.gamma((count.sum() - len(count)) / 2, 2 * sigma**2)
        return Response(self, count, count * rng.normal(eta, sigma / np.sqrt(count)), within)

    def residual_variance(self, sigma: float | None) -> float:
        return (sigma or 0) ** 2


class _Bernoulli:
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
        return _Bernoulli(eta, total, count)

    def draw(self, eta: Floats, count: Floats, sigma: float | None, rng: Generator) -> Response:
        hits = rng.binomial(count.astype(np.intp), logistic(eta))
        return Response(self, count, np.asarray(hits, float))

    def residual_variance(self, sigma: float | None) -> float:
        return np.pi**2 / 3

    def runs_away(self, total: Floats, count: Floats) -> Ints:
        return np.asarray((total == count).astype(np.intp) - (total == 0))

    def nagelkerke(self, deviance: float, pooled: Response) -> float | None:
        if not 0 < pooled.mean[0] < 1:
            return None
        null = pooled.deviance(logit(pooled.mean))
        tokens = pooled.count[0]
        return math.expm1(min(deviance - null, 0) / tokens) / math.expm1(-null / tokens)

    def discrimination(self, mean: Floats, response: Response) -> tuple[float, Floats]:
        hits = response.total
        misses = response.count - hits
        above = (mean > hits.sum() / response.count.sum() + 1e-9).astype(np.intp)
        confusion = np.array([sum_by(above, tokens, 2) for tokens in (misses, hits)])
        return concordance(mean, hits, misses), confusion
