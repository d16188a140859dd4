"""An ordered response, scored by the position of its class, as party scores it.

Only tests and splits see positions. Nodes keep their class counts, and so still predict classes.
"""

import numpy as np

from varbrul_tree.base import Floats
from varbrul_tree.data import Ordinal, Sample


def has_order(sample: Sample) -> bool:
    """Two classes are tested alike in any order."""
    return isinstance(sample.outcome, Ordinal) and len(sample.classes) > 2


def position_totals(counts: Floats) -> Floats:
    """From class counts along the first axis, the count, sum and sum of squares of positions."""
    # About the middle, so that reversing the order changes only a sign.
    positions = np.arange(len(counts)) - (len(counts) - 1) / 2
    return np.tensordot([positions**0, positions, positions**2], counts, 1)


def mean_position(shares: Floats) -> Floats:
    """From each row's class shares. The first class is at 0, as in `Tokens.values`."""
    return shares @ np.arange(shares.shape[1])
