"""The multinomial logit, with an equation for each variant and none as a baseline.

The engines get a row for each variant of each cell, the first variant's rows first. A variant that
a knockout rules out for a cell keeps its row, with a count of 0. docs/internals.md shows why
centring the rows is all that the engines need to know.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy

from varbrul_tree.base import Floats, Ints
from varbrul_tree.regression.categorical import Categorical
from varbrul_tree.regression.family import Rows
from varbrul_tree.regression.response import Derivatives, Response
from varbrul_tree.regression.terms import Term

QUADRATURE_POINTS = 256
"""In all its dimensions together."""


def _softmax(eta: Floats) -> Floats:
    odds = np.exp(eta - np.maximum(eta.max(0), -1e300))
    return np.asarray(odds / np.maximum(odds.sum(0), 1e-300))


class _Rivals(Derivatives):
    def __init__(self, eta: Floats, total: Floats, count: Floats, variants: int) -> None:
        self.p = _softmax(np.where(count > 0, eta, -np.inf).reshape(variants, -1))
        self.total = total
        self.fitted = count * self.p.ravel()

    @property
    def score(self) -> Floats:
        return self.total - self.fitted

    @property
    def weight(self) -> Floats:
        return self.fitted

    @property
    def weight_slope(self) -> Floats:
        return self.fitted

    def centred(self, values: Floats) -> Floats:
        by_variant = values.reshape(*values.shape[:-1], *self.p.shape)
        mean = np.einsum("...kn,kn->...n", by_variant, self.p)
        return np.asarray(by_variant - mean[..., None, :]).reshape(values.shape)


@dataclass(frozen=True)
class Multinomial(Categorical, tag="multinomial"):
    name = "multinomial"
    mean_name = "share"
    r_name = "multinom"

    @property
    def equations(self) -> int:
        return len(self.names)

    def coding(self, term: Term) -> Floats:
        """Sum coding."""
        return np.vstack([np.eye(self.equations - 1), -np.ones(self.equations - 1)])

    def coding_labels(self, term: Term) -> list[str]:
        return list(self.names[:-1])

    def random_coding(self) -> Floats:
        """Orthonormal, so that one variance for these is one for each variant's own effect."""
        return np.asarray(scipy.linalg.helmert(self.equations).T)

    def effect_mixes(self) -> dict[str, Floats]:
        return dict(zip(self.names, np.eye(self.equations), strict=True))

    def rows(self, response: Response) -> Rows:
        variants, cells = response.total.shape
        long = Response(self, np.tile(response.count, variants), response.total.ravel())
        return Rows(long, np.tile(np.arange(cells), variants), np.eye(variants).repeat(cells, 0))

    def informative(self, x: Floats, count: Floats) -> Floats:
        evenly = self.derivatives(np.zeros(len(count)), count, count)
        is_rival = (count > 0) & (evenly.weight < count)
        centred = evenly.centred(x.T).T * is_rival[:, None]
        return np.where(np.abs(centred) > 1e-12 * np.abs(x), centred, 0)

    def pushed(self, eta: Floats, push: Floats) -> Floats:
        highest = np.where(np.isfinite(eta), push, -np.inf).max(0)
        return np.where(push < highest - 1e-6 * np.abs(push).max(0), -np.inf, eta)

    def mean(self, eta: Floats) -> Floats:
        return _softmax(eta)

    def averaged(self, eta: Floats, variance: Floats) -> Floats:
        """By Gauss-Hermite quadrature along the axes of the covariance."""
        shares = _softmax(eta)
        if (uncertain := variance.any((0, 1))).any():
            values, axes = np.linalg.eigh(variance[:, :, uncertain].T)
            # The first axis is that of all variants together, which changes nothing.
            axes = (axes * np.sqrt(values.clip(0))[:, None])[:, :, 1:]
            dimensions = self.equations - 1
            points, weights = np.polynomial.hermite_e.hermegauss(
                min(max(2, int(QUADRATURE_POINTS ** (1 / dimensions))), 32)
            )
            weights /= weights.sum()
            middle = eta[:, uncertain]
            shares[:, uncertain] = sum(
                weights[at].prod() * _softmax(middle + (axes @ points[at]).T)
                for at in map(list, product(range(len(points)), repeat=dimensions))
            )
        return shares

    def expected(self, eta: Floats, covariance: Floats) -> Floats:
        return self.averaged(eta, covariance).T

    def deviance(self, eta: Floats, total: Floats, count: Floats) -> Floats:
        p = _Rivals(eta, total, count, self.equations).p.ravel()
        return np.asarray(-2 * total @ np.log(np.maximum(p, 1e-300)))

    def derivatives(self, eta: Floats, total: Floats, count: Floats) -> Derivatives:
        return _Rivals(eta, total, count, self.equations)

    def residual_variance(self, sigma: float | None) -> float:
        return np.nan

    def runs_away(self, total: Floats, count: Floats) -> Ints:
        return np.where((total == 0) & (count > 0), -1, 0)

    def knocked_out(self, total: Floats, count: Floats) -> Ints:
        """No level is set aside whole; see `Absence`."""
        return np.zeros(len(count), np.intp)
