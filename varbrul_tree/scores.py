"""How well predictions agree with what was observed."""

from collections.abc import Sequence

import numpy as np

from varbrul_tree.arrays import Floats, Ints, ratio, sum_by
from varbrul_tree.table import Table


def confusion(observed: Ints, predicted: Ints, classes: int) -> Floats:
    """Counts of tokens, observed class by predicted class."""
    return sum_by(observed * classes + predicted, None, classes**2).reshape(classes, classes)


def class_accuracies(counts: Floats) -> Floats:
    """The share of each class predicted correctly; NaN for a class with no tokens."""
    return ratio(np.diag(counts), counts.sum(1), np.nan)


def balanced_accuracy(counts: Floats) -> float:
    return float(np.nanmean(class_accuracies(counts)))


def accuracy(counts: Floats) -> float:
    return float(np.trace(counts) / counts.sum())


def r_squared(observed: Floats, predicted: Floats) -> float:
    total = np.sum((observed - observed.mean()) ** 2)
    return float(1 - np.sum((observed - predicted) ** 2) / total) if total else np.nan


def mean_absolute_error(observed: Floats, predicted: Floats) -> float:
    return float(np.abs(observed - predicted).mean())


def concordance(score: Floats, hits: Floats, misses: Floats) -> float:
    """AUC: the chance that a hit has a higher score than a miss, with ties counted as half."""
    values, rank = np.unique(score.round(9), return_inverse=True)
    hit, miss = sum_by(rank, hits, len(values)), sum_by(rank, misses, len(values))
    pairs = hit.sum() * miss.sum()
    return float(hit @ (np.cumsum(miss) - miss / 2) / pairs) if pairs else np.nan


def confusion_table(title: str, classes: Sequence[str], counts: Floats, decimals: int) -> Table:
    rows = zip(classes, counts.astype(int).tolist(), class_accuracies(counts), strict=True)
    return Table(
        title,
        ["observed", *(f"predicted {name}" for name in classes), "accuracy"],
        [[name, *row, right] for name, row, right in rows],
        [
            f"Balanced accuracy {balanced_accuracy(counts):.{decimals}f}; "
            f"overall accuracy {accuracy(counts):.{decimals}f}."
        ],
    )
