"""A response as the engines see it.

Identical tokens are merged into rows, each with a `count` of tokens and the `total` of their
responses; for several variants, that has a row for each. All arrays may have a further axis in
front, for several samples at once.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints, ratio, sum_by, sums_by


@dataclass(frozen=True)
class Response:
    family: "Likelihood"
    count: Floats
    total: Floats
    within: float = 0.0
    """The sum of squares within the rows."""

    @property
    def mean(self) -> Floats:
        return self.total / self.count

    def only(self, rows: Bools) -> "Response":
        return replace(self, count=self.count[rows], total=self.total[..., rows])

    def merged(self, group: Ints) -> "Response":
        """With a row for each group. Their numbers run from 0, and one that is unused stays
        empty."""
        return self._as(sum_by(group, self.count, 0), sums_by(group, self.total, 0), group)

    def pooled(self) -> "Response":
        """As one row."""
        count = self.count.sum(keepdims=True)
        total = self.total.sum(-1, keepdims=True)
        return self._as(count, total, np.zeros(1, np.intp))

    def _as(self, count: Floats, total: Floats, group: Ints) -> "Response":
        within = self.within
        if self.family.has_sigma:
            within += float(self.count @ (self.mean - ratio(total, count).take(group)) ** 2)
        return Response(self.family, count, total, within)

    def without(self, rows: Bools) -> "Response":
        """With these rows emptied, so that they add nothing."""
        return replace(self, count=self.count * ~rows, total=self.total * ~rows)

    def start(self) -> Floats:
        """An eta from which to search."""
        return np.zeros(len(self.count))

    def deviance(self, eta: Floats) -> float:
        return float(self.family.deviance(eta, self.total, self.count))

    def derivatives(self, eta: Floats) -> "Derivatives":
        return self.family.derivatives(eta, self.total, self.count)


class Derivatives(ABC):
    """Of each row's log likelihood by its eta. Each is worked out only if it is wanted."""

    @property
    @abstractmethod
    def score(self) -> Floats:
        """The first."""

    @property
    @abstractmethod
    def weight(self) -> Floats:
        """Minus the second."""

    @property
    @abstractmethod
    def weight_slope(self) -> Floats:
        """The derivative of the weight."""

    def centred(self, values: Floats) -> Floats:
        """Values by rows, less what cannot change the likelihood. Where rows are rivals for the
        same tokens, only their differences count."""
        return values


class Likelihood(ABC):
    """Of rows with one number eta each."""

    has_sigma: ClassVar[bool]
    """Whether it has a residual SD to estimate. Then least squares is exact, and tests use t."""

    @abstractmethod
    def deviance(self, eta: Floats, total: Floats, count: Floats) -> Floats:
        """-2 log likelihood; with a sigma, the part that depends on eta, for a sigma of 1."""

    @abstractmethod
    def derivatives(self, eta: Floats, total: Floats, count: Floats) -> Derivatives: ...

    def runs_away(self, total: Floats, count: Floats) -> Ints:
        """1 or -1 for a row that is the likelier the higher, or the lower, its eta; else 0."""
        return np.zeros(len(total), np.intp)
