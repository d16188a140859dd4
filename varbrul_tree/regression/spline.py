"""A curve as a basis: the natural cubic spline, in the columns of R's ns()."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from varbrul_tree.base import Floats, Ints, listed, require, unique_names
from varbrul_tree.data import columns
from varbrul_tree.regression.terms import Basis

SHOWN_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class Spline(Basis, tag="spline"):
    """Cubic between its knots, and straight beyond the first and the last."""

    knots: tuple[float, ...] = field(compare=False)
    """With the lowest and the highest value."""
    points: tuple[float, ...] = field(compare=False)
    """Where its effects are shown, each against the middle one."""

    @classmethod
    def of(cls, column: str, values: Floats, df: int) -> "Spline":
        distinct = np.unique(values)
        fewer = f", or give the curve {len(distinct) - 1} df" if len(distinct) > 2 else ""
        require(
            len(distinct) > df,
            f"{column} has only {len(distinct)} different values, too few for a curve of {df} df. "
            f"Treat it as codes, so that each value has its own effect{fewer}.",
        )
        knots = [distinct[0]]
        for left, quantile in zip(range(df - 1, 0, -1), np.arange(1, df) / df, strict=True):
            knot = np.quantile(values, quantile)
            if knot <= knots[-1]:
                knot = distinct[distinct > knots[-1]][0]
            # It leaves a value for each knot that is still to come.
            knots.append(knot if knot < distinct[-left] else distinct[-left - 1])
        points = np.unique(np.quantile(values, SHOWN_QUANTILES, method="nearest"))
        if len(distinct) <= len(SHOWN_QUANTILES) or len(points) < 3:
            points = np.unique(np.quantile(distinct, np.linspace(0, 1, 5), method="nearest"))
        return cls(column, (*map(float, knots), float(distinct[-1])), tuple(points.tolist()))

    @property
    def written(self) -> str:
        return f"curve({self.column})"

    def labels(self) -> list[str]:
        return [f"{self.written} {i}" for i in range(1, len(self.knots))]

    def encode(self, data: pd.DataFrame) -> Floats:
        return columns.as_numbers(columns.column(data, self.column))

    @cached_property
    def _pieces(self) -> "scipy.interpolate.BSpline[np.float64]":
        """The B-splines but the first, combined so that they do not bend at either end."""
        knots = np.pad(self.knots, 3, "edge")
        others = np.eye(len(knots) - 4)[:, 1:]
        bending = scipy.interpolate.BSpline(knots, others, 3)(knots[[0, -1]], nu=2)
        natural = np.linalg.qr(bending.T, "complete")[0][:, 2:]
        return scipy.interpolate.BSpline(knots, others @ natural, 3)

    def columns(self, values: NDArray[Any]) -> Floats:
        inside = np.clip(values, self.knots[0], self.knots[-1])
        found = self._pieces(inside)
        if (beyond := values - inside).any():
            found += self._pieces(inside, nu=1) * beyond[:, None]
        return np.asarray(found)

    def effects(self, standing: Floats) -> Floats:
        at_points = self.columns(np.array(self.points))
        return np.asarray(at_points - at_points[len(self.points) // 2])

    def shown(self) -> list[str]:
        return unique_names([f"{point:.5g}" for point in self.points])

    def shown_under(self, values: NDArray[Any]) -> Ints:
        """The nearest point."""
        return np.searchsorted(np.add(self.points[1:], self.points[:-1]) / 2, values)

    def grid(self, values: NDArray[Any], points: int) -> Floats:
        return np.linspace(self.knots[0], self.knots[-1], points)

    def describe(self) -> str:
        knots = listed(f"{knot:.5g}" for knot in self.knots[1:-1])
        return (
            f"{self.column} was a natural cubic spline of {self.width} df, with knots at {knots}."
        )
