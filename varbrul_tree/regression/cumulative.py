"""The cumulative logit for ordered variants, as R's ordinal::clm and clmm have it.

Equation j is the log-odds of lying above cut j: the predictors' effects, less a threshold. For the
logistic curve F, a token between two cuts has the likelihood

    F(a) - F(b) = F(a) (1 - F(b)) (1 - exp(b - a)),

so the engines get a binomial row for each cut, and a row for the *gap* a - b between two.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from varbrul_tree.base import Floats, Ints, logistic, logit, ratio
from varbrul_tree.regression.categorical import Categorical
from varbrul_tree.regression.families import Binomial
from varbrul_tree.regression.family import Rows
from varbrul_tree.regression.response import Derivatives, Response
from varbrul_tree.regression.terms import Linear, Term

NARROWEST_GAP = 1e-6
"""Below it a gap's log likelihood goes on as a parabola, so that no step leaves it undefined."""


@dataclass(frozen=True)
class PerCut(Linear):
    """It lets the rest of a term differ from cut to cut. Only a test's models have one."""

    @property
    def name(self) -> str:
        return "cut"

    def columns(self, values: NDArray[Any]) -> Floats:
        return np.ones((len(values), 1))


class _CutsAndGaps(Derivatives):
    def __init__(self, cuts: Derivatives, gap: Floats, tokens: Floats) -> None:
        self.cuts = cuts
        inside = np.clip(gap, NARROWEST_GAP, 700)
        self.odds = 1 / np.expm1(inside)
        self.gap_weight = tokens * self.odds * (1 + self.odds)
        self.gap_score = tokens * self.odds - self.gap_weight * np.minimum(gap - inside, 0)

    @cached_property
    def score(self) -> Floats:
        return np.append(self.cuts.score, self.gap_score)

    @cached_property
    def weight(self) -> Floats:
        return np.append(self.cuts.weight, self.gap_weight)

    @property
    def weight_slope(self) -> Floats:
        return np.append(self.cuts.weight_slope, -self.gap_weight * (1 + 2 * self.odds))


@dataclass(frozen=True, kw_only=True)
class _OrderedRows(Response):
    cuts: int
    """So many rows are binomial. The rest are gaps."""
    first_eta: Floats

    def start(self) -> Floats:
        return self.first_eta

    def deviance(self, eta: Floats) -> float:
        at = self.cuts
        inside = np.clip(eta[at:], NARROWEST_GAP, 700)
        odds = 1 / np.expm1(inside)
        below = np.minimum(eta[at:] - inside, 0)
        gaps = np.log1p(odds) - odds * below + odds * (1 + odds) * below**2 / 2
        cuts = self.family.deviance(eta[:at], self.total[:at], self.count[:at])
        return float(cuts + 2 * self.count[at:] @ gaps)

    def derivatives(self, eta: Floats) -> Derivatives:
        at = self.cuts
        cuts = self.family.derivatives(eta[:at], self.total[:at], self.count[:at])
        return _CutsAndGaps(cuts, eta[at:], self.count[at:])


@dataclass(frozen=True)
class Cumulative(Categorical, Binomial, tag="cumulative"):
    name = "ordinal"
    mean_name = "mean position"
    r_name = "clm"

    @property
    def equations(self) -> int:
        return len(self.names) - 1

    def coding(self, term: Term) -> Floats:
        if not term.order:
            return -np.eye(self.equations)
        if any(isinstance(basis, PerCut) for basis in term.bases):
            return np.asarray(scipy.linalg.helmert(self.equations).T)
        return super().coding(term)

    def coding_labels(self, term: Term) -> list[str]:
        return [""] if term.order else [*map("|".join, pairwise(self.names))]

    def rows(self, response: Response) -> Rows:
        total = response.total
        cuts = np.eye(self.equations)
        mixes = np.vstack([cuts, cuts[:-1] - cuts[1:]])
        count = np.vstack([total[:-1] + total[1:], total[1:-1]])
        above = np.vstack([total[1:], total[1:-1]])
        kind, cell = np.nonzero(count)
        overall = -logit(total.sum(1).cumsum()[:-1] / max(total.sum(), 1))
        rows = _OrderedRows(
            Binomial(),
            count[kind, cell],
            above[kind, cell],
            cuts=int((kind < self.equations).sum()),
            first_eta=(mixes @ overall)[kind],
        )
        return Rows(rows, cell, mixes[kind])

    def mean(self, eta: Floats) -> Floats:
        return _between(logistic(eta))

    def expected(self, eta: Floats, covariance: Floats) -> Floats:
        return _between(np.array([self.averaged(each, covariance[0, 0]) for each in eta])).T

    def observed(self, total: Floats, count: Floats) -> Floats:
        return ratio(np.arange(1.0, len(total) + 1) @ total, count)

    def knocked_out(self, total: Floats, count: Floats) -> Ints:
        return np.asarray((total[-1] == count).astype(np.intp) - (total[0] == count))


def _between(above: Floats) -> Floats:
    """Each variant's share, from the shares above each cut."""
    return np.asarray(-np.diff(above, axis=0, prepend=1, append=0).clip(None, 0))
