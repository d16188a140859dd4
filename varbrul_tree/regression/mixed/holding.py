"""A criterion with one random effect's SD held near a value, for its profile likelihood."""

import numpy as np

from varbrul_tree.base import Floats
from varbrul_tree.regression.mixed.minimise import Criterion
from varbrul_tree.regression.mixed.random_design import RandomDesign
from varbrul_tree.regression.solution import Hold


def holding(
    design: RandomDesign, term: int, standardiser: Floats, hold: Hold, criterion: Criterion
) -> Criterion:
    """A spring pulls on the SD. Wherever it comes to rest, all else is at its best for that SD."""
    weights = np.zeros(len(design.z))
    weights[design.slots[term]] = standardiser @ hold.effect

    def pulled(point: Floats) -> tuple[float, Floats]:
        value, gradient = criterion(point)
        loadings = weights @ design.factor(point)
        sd = float(np.sqrt(loadings @ loadings + 1e-8 * hold.give**2))
        by_factor = np.outer(weights, loadings / sd)[design.places]
        stretch = (sd - hold.sd) / hold.give
        pull = np.bincount(design.theta_at, by_factor, len(point)) * 2 * stretch / hold.give
        return value + stretch**2, gradient + pull

    return pulled
