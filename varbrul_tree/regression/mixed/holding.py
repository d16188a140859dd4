"""A criterion with one random effect's SD held near a value, for its profile likelihood."""

import numpy as np

from varbrul_tree.base import Floats
from varbrul_tree.regression.mixed.minimise import Criterion
from varbrul_tree.regression.mixed.random_design import RandomDesign
from varbrul_tree.regression.solution import Hold


def holding(
    design: RandomDesign,
    term: int,
    standardiser: Floats,
    hold: Hold,
    has_sigma: bool,
    criterion: Criterion,
) -> Criterion:
    """A spring pulls on the SD. Wherever it comes to rest, all else is at its best for that SD.

    Theta is relative to any residual SD, so the point then ends with the logarithm of that.
    """
    weights = np.zeros(len(design.z))
    weights[design.slots[term]] = standardiser @ hold.effect

    def pulled(point: Floats) -> tuple[float, Floats]:
        value, gradient = criterion(point)
        scaled = weights * (np.exp(point[-1]) if has_sigma else 1)
        loadings = scaled @ design.factor(point)
        sd = float(np.sqrt(loadings @ loadings + 1e-8 * hold.give**2))
        by_factor = np.outer(scaled, loadings / sd)[design.places]
        by_point = np.bincount(design.theta_at, by_factor, len(point))
        by_point[-1] += sd * has_sigma
        stretch = (sd - hold.sd) / hold.give
        return value + stretch**2, gradient + by_point * 2 * stretch / hold.give

    return pulled
