"""What a response family is: how linear predictors give the likelihood of some tokens."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from varbrul_tree.base import Floats, Ints, Stored, ratio
from varbrul_tree.data import Outcome, Tokens
from varbrul_tree.regression.response import Likelihood, Response
from varbrul_tree.regression.terms import Term


@dataclass(frozen=True)
class Rows:
    """What the engines fit. Each row has one number eta: a mix of its cell's equations."""

    response: Response
    cell: Ints | slice
    mix: Floats
    """Rows by equations; or one row, which stands for all."""


class Family(Likelihood, Stored):
    """A token has one linear predictor or several: its *equations*. The defaults are for one."""

    name: ClassVar[str]
    """Of its regression."""
    scale: ClassVar[str]
    """What an effect is called."""
    mean_name: ClassVar[str]
    r_name: ClassVar[str]
    has_weights: ClassVar[bool]
    """Whether its effects can be given as factor weights."""

    @classmethod
    def of(cls, tokens: Tokens) -> Response:
        """With a row for each token."""
        return Response(cls(), np.ones(len(tokens)), tokens.values)

    @property
    def variants(self) -> tuple[str, ...]:
        """Those that it tells apart, if it is not content with one against the rest."""
        return ()

    @property
    def equations(self) -> int:
        return 1

    def coding(self, term: Term) -> Floats:
        """Equations by the coefficients that each of a term's columns has."""
        return np.ones((self.equations, 1))

    def coding_labels(self, term: Term) -> list[str]:
        return [""]

    def random_coding(self) -> Floats:
        """The same for a random effect, in orthogonal columns."""
        return np.ones((self.equations, 1))

    def effect_mixes(self) -> dict[str, Floats]:
        """The mixes of its equations on which effects are shown; by variant, if they are
        several."""
        return {"": np.full(self.equations, 1 / self.equations)}

    def occurring(self, response: Response) -> Response:
        """Without any variant that has no tokens."""
        return response

    def rows(self, response: Response) -> Rows:
        return Rows(response, slice(None), np.ones((1, 1)))

    def informative(self, x: Floats, count: Floats) -> Floats:
        """Of the engine's matrix, only what can change the likelihood."""
        return x if count.all() else x * (count > 0)[:, None]

    def pushed(self, eta: Floats, push: Floats) -> Floats:
        """Equations by cells, in the limit of adding ever more of a change."""
        return np.where((push != 0) & np.isfinite(eta), np.copysign(np.inf, push), eta)

    def expected(self, eta: Floats, covariance: Floats) -> Floats:
        """From equations by cells: each cell's mean, over normal effects with these covariances."""
        return self.averaged(eta[0], covariance[0, 0])

    def as_outcome(self, expected: Floats, outcome: Outcome) -> Floats:
        return outcome.from_mean(expected)

    def observed(self, total: Floats, count: Floats) -> Floats:
        """What stands beside a level's effect: its mean."""
        return ratio(total, count)

    @abstractmethod
    def mean(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def averaged(self, eta: Floats, variance: Floats) -> Floats:
        """The mean, averaged over a normal effect that is added to eta."""

    @abstractmethod
    def draw(self, eta: Floats, count: Floats, sigma: float | None, rng: Generator) -> Response: ...

    @abstractmethod
    def residual_variance(self, sigma: float | None) -> float:
        """On the scale of eta."""

    def knocked_out(self, total: Floats, count: Floats) -> Ints:
        """The same for cells, with all their equations together."""
        return self.runs_away(total, count)

    def null_deviance(self, pooled: Response) -> float | None:
        """For a pseudo-R2, in a family that has no ordinary one."""
        return None

    def discrimination(self, mean: Floats, response: Response) -> tuple[float, Floats] | None:
        """For a family that classifies: the concordance; and the tokens, observed by predicted."""
        return None
