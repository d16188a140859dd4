"""Power by the number of speakers, and what can be read off it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from varbrul_tree.base import Bools, Floats

WANTED = 0.8
Z_95 = 1.959964


@dataclass(frozen=True, eq=False)
class PowerCurve:
    tokens: float
    """Per speaker."""
    speakers: Sequence[int]
    """From the fewest up."""
    significant: Bools
    """Numbers of speakers by simulated studies."""

    @property
    def power(self) -> Floats:
        return np.asarray(self.significant.mean(1))

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        """Wilson's, for the error of the simulation alone."""
        from statsmodels.stats.proportion import proportion_confint

        studies = self.significant.shape[1]
        low, high = proportion_confint(self.significant.sum(1), studies, method="wilson")
        return low.clip(0, 1), high.clip(0, 1)

    def first_enough(self, power: Floats) -> int:
        """The place from which every size has the power that is wanted; past the end if none."""
        return int(np.flatnonzero(power < WANTED).max(initial=-1)) + 1

    def speakers_needed(self, power: Floats) -> int | None:
        """Between two sizes that were tried, never beyond them.

        The probit of power is close to linear in the root of the number of speakers.
        """
        above = self.first_enough(power)
        if not 0 < above < len(power):
            return None
        around = slice(above - 1, above + 1)
        probits = scipy.special.ndtri(power[around])
        if not np.isfinite(probits).all():  # 0% or 100% says nothing of how far off it is
            return None
        root = np.interp(scipy.special.ndtri(WANTED), probits, np.sqrt(self.speakers[around]))
        return math.ceil(root**2 - 1e-9)


def gain(before: Bools, after: Bools) -> tuple[float, float]:
    """The 95% interval for a rise in power, by Agresti and Min's method. The studies are paired,
    since those with one seed have the same speakers."""
    studies = len(before) + 2
    won = (after & ~before).sum() + 0.5
    lost = (before & ~after).sum() + 0.5
    margin = Z_95 * math.sqrt(won + lost - (won - lost) ** 2 / studies) / studies
    rise = float(won - lost) / studies
    return rise - margin, rise + margin
