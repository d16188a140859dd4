"""Numbers such as -99 and 999, which stand for no value in many survey files."""

import numpy as np
import pandas as pd

from varbrul_tree.base import label
from varbrul_tree.data import columns

USUAL = [-9999, -999, -99, -98, -88, -77, -9, 98, 99, 888, 998, 999, 9998, 9999, 99999]


def missing_codes(values: pd.Series) -> list[str]:
    """Those that lie far from all the other values, or below 0 where no other does."""
    if not columns.is_numeric(values):
        return []
    numbers = columns.as_numbers(values)
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers) or {numbers.min(), numbers.max()}.isdisjoint(USUAL):
        return []
    different = pd.unique(numbers)
    is_usual = np.isin(different, USUAL)
    rest = different[~is_usual]
    if len(rest) < 2:
        return []
    reach = 2 * np.ptp(rest)
    return [
        label(code)
        for code in np.sort(different[is_usual])
        if code < 0 <= rest.min() or not rest.min() - reach <= code <= rest.max() + reach
    ]
