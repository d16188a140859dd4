"""What the families for several variants share. A response's totals are variants by cells."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import scipy
from numpy.random import Generator

from varbrul_tree.base import Floats, concordance, ratio, require, sums_by
from varbrul_tree.data import Outcome, Tokens
from varbrul_tree.regression.family import Family
from varbrul_tree.regression.response import Response

MOST_VARIANTS = 12


@dataclass(frozen=True)
class Categorical(Family):
    names: tuple[str, ...]
    """Of the variants that have tokens."""

    scale = "log-odds"
    has_sigma = False
    has_weights = False

    @classmethod
    def of(cls, tokens: Tokens) -> Response:
        occurring = np.unique(tokens.codes)
        require(
            len(occurring) <= MOST_VARIANTS,
            f"{tokens.variables.response} has {len(occurring)} variants, and a regression takes at "
            f"most {MOST_VARIANTS}. Merge the rare ones, or choose an application value; a "
            "measurement should be continuous.",
        )
        family = cls(tuple(tokens.sample.classes[code] for code in occurring))
        response = Response(
            family, np.ones(len(tokens)), (tokens.codes == occurring[:, None]) * 1.0
        )
        return family.occurring(response)

    @property
    def variants(self) -> tuple[str, ...]:
        return self.names

    def occurring(self, response: Response) -> Response:
        has_tokens = response.total.sum(1) > 0
        require(has_tokens.sum() > 1, "These tokens all have the same variant, so nothing varies.")
        family = replace(self, names=tuple(compress(self.names, has_tokens)))
        return Response(family, response.count, response.total[has_tokens])

    def as_outcome(self, expected: Floats, outcome: Outcome) -> Floats:
        every = np.zeros((len(expected), len(outcome.classes)))
        every[:, [outcome.classes.index(name) for name in self.names]] = expected
        return every

    def draw(self, eta: Floats, count: Floats, sigma: float | None, rng: Generator) -> Response:
        shares = self.mean(eta.reshape(self.equations, -1))
        return Response(self, count, rng.multinomial(count.astype(np.intp), shares.T).T * 1.0)

    def null_deviance(self, pooled: Response) -> float:
        return float(-2 * scipy.special.xlogy(pooled.total, pooled.mean).sum())

    def discrimination(self, mean: Floats, response: Response) -> tuple[float, Floats]:
        """The concordance is the mean of each variant's against the rest."""
        pairs = zip(mean.T, response.total, strict=True)
        areas = [concordance(share, hits, response.count - hits) for share, hits in pairs]
        decided = ratio(mean, response.total.sum(1)).round(14).argmax(1)
        return float(np.mean(areas)), sums_by(decided, response.total, len(self.names))
