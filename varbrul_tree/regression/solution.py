"""What the engines share: the rows they are given, the likelihood, and what they hand back."""

from dataclasses import dataclass

import numpy as np

from varbrul_tree.arrays import Bools, Floats

ROWS_AT_ONCE = 8_000
"""Few enough to stay in the processor's cache."""


@dataclass(frozen=True)
class Response:
    """Identical tokens merged into rows."""

    binary: bool
    count: Floats
    total: Floats
    within: float = 0.0
    """The sum of squares within the rows, for a continuous response."""

    @property
    def mean(self) -> Floats:
        return self.total / self.count

    def only(self, rows: Bools) -> "Response":
        return Response(self.binary, self.count[rows], self.total[rows], self.within)


@dataclass(frozen=True)
class Variances:
    """What was estimated for one grouping factor."""

    covariance: Floats
    modes: Floats
    """Levels by effects."""
    singular: bool


@dataclass(frozen=True)
class Solution:
    """A fit in terms of the orthonormal columns that the engine was given."""

    beta: Floats
    deviance: float
    """-2 log likelihood, or the REML criterion."""
    covariance: Floats | None = None
    sigma: float | None = None
    variances: tuple[Variances, ...] = ()
    theta: Floats | None = None
    converged: bool = True

    sensitivity: Floats | None = None
    """For Satterthwaite's df: how the covariance changes along independent directions of the
    variance parameters, each one standard error long."""


def bernoulli_deviances(log_odds: Floats, hits: Floats, count: Floats) -> Floats:
    """-2 log likelihood of the tokens, however they are merged into rows, for each sample."""
    softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
    return np.asarray(2 * (np.vecdot(count, softplus) - np.vecdot(hits, log_odds)))


def bernoulli_deviance(log_odds: Floats, hits: Floats, count: Floats) -> float:
    return float(bernoulli_deviances(log_odds, hits, count))


def orthonormal(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Orthonormal columns that span x, without those that depend on earlier ones.

    Returns them; the matrix that turns their coefficients into x's; and the null space of x,
    as columns.
    """
    width = x.shape[1]
    norms = np.sqrt(np.einsum("np,np->p", x, x))
    norms[norms == 0] = 1
    triangle: Floats = np.zeros((0, width))
    for start in range(0, len(x), ROWS_AT_ONCE):
        rows = np.vstack([triangle, x[start : start + ROWS_AT_ONCE] / norms])
        triangle = np.asarray(np.linalg.qr(rows, mode="r"))
    kept, basis = [], np.zeros((len(triangle), 0))
    for j, column in enumerate(triangle.T):
        for _ in range(2):  # a second pass removes what rounding left of the first
            column = column - basis @ (basis.T @ column)
        if (length := np.linalg.norm(column)) > 1e-10:
            kept.append(j)
            basis = np.column_stack([basis, column / length])
    back = np.zeros((width, len(kept)))
    back[kept] = np.linalg.inv(basis.T @ triangle[:, kept])
    dropped = np.setdiff1d(np.arange(width), kept)
    null = np.eye(width)[:, dropped] - back @ (basis.T @ triangle[:, dropped])
    null[np.abs(null) < 1e-7] = 0
    back /= norms[:, None]
    return x @ back, back, null / norms[:, None]
