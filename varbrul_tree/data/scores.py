"""How well predictions agree with what was observed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from varbrul_tree.base import Floats, Ints, Stored, Table, ratio, sentences, sum_by


def class_accuracies(counts: Floats) -> Floats:
    """The share of each class predicted correctly; NaN for a class with no tokens."""
    return ratio(np.diag(counts), counts.sum(1), np.nan)


def balanced_accuracy(counts: Floats) -> float:
    return float(np.nanmean(class_accuracies(counts)))


def accuracy(counts: Floats) -> float:
    return float(np.trace(counts) / counts.sum())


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


@dataclass(frozen=True, eq=False)
class Agreement(Stored, tag="agreement"):
    """How a model's predictions agree with some tokens."""

    score: float
    """Balanced accuracy, or R2 for a continuous response."""
    counts: Floats | None = None
    """Of tokens, observed class by predicted class."""
    mean_absolute_error: float | None = None

    @classmethod
    def of_classes(cls, observed: Ints, predicted: Ints, classes: int) -> Self:
        counts = sum_by(observed * classes + predicted, None, classes**2).reshape(classes, classes)
        return cls(balanced_accuracy(counts), counts)

    @classmethod
    def of_numbers(cls, observed: Floats, predicted: Floats) -> Self:
        total = np.sum((observed - observed.mean()) ** 2)
        errors = observed - predicted
        r_squared = float(1 - np.sum(errors**2) / total) if total else np.nan
        return cls(r_squared, None, float(np.abs(errors).mean()))

    def table(self, title: str, classes: Sequence[str], decimals: int) -> Table:
        if self.counts is not None:
            return confusion_table(title, classes, self.counts, decimals)
        return sentences(
            f"{title}: R2 {self.score:.{decimals}f}; "
            f"mean absolute error {self.mean_absolute_error:.{decimals}f}."
        )
