"""How the covariance of one level's random effects, sigma^2 T T', depends on theta."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Floats, Ints, Stored


class Structure(Stored, ABC):
    @abstractmethod
    def pattern(self, effects: int) -> Ints:
        """The lower triangle T, as the number of the theta at each place; -1 where it is 0."""

    @abstractmethod
    def standardiser(self, mean: Floats, sd: Floats) -> Floats:
        """A matrix that brings the columns nearer to mean 0 and SD 1 and leaves the model as it
        is. The optimiser then meets the same problem in any units."""

    def parameters(self, effects: int) -> int:
        return int(self.pattern(effects).max()) + 1


@dataclass(frozen=True)
class Unstructured(Structure, tag="unstructured"):
    """Any variances and correlations, as lme4's (1 + x | g). The first effect is the intercept."""

    def pattern(self, effects: int) -> Ints:
        place = np.arange(effects)
        return np.where(place <= place[:, None], place.cumsum()[:, None] + place, -1)

    def standardiser(self, mean: Floats, sd: Floats) -> Floats:
        matrix = np.diag(1 / sd)
        matrix[1:, 0] = -(mean / sd)[1:]
        return matrix


@dataclass(frozen=True)
class Diagonal(Structure, tag="diagonal"):
    """Independent effects, each with its own variance, as lme4's (1 + x || g)."""

    shared: int = 1
    """So many effects in a row have one variance, as those for several variants do."""

    def pattern(self, effects: int) -> Ints:
        return np.diag(np.arange(effects) // self.shared + 1) - 1

    def standardiser(self, mean: Floats, sd: Floats) -> Floats:
        size = np.hypot(sd, np.append(0, mean[1:])).reshape(-1, self.shared).mean(1)
        return np.diag(np.repeat(1 / size, self.shared))


UNSTRUCTURED = Unstructured()
DIAGONAL = Diagonal()
