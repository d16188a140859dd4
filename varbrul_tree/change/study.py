"""The tokens of a change, as cells, with the curves fitted to them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.arrays import Floats, Ints, distinct_rows
from varbrul_tree.change.refit import Refits, refit
from varbrul_tree.data.tokens import Tokens, select_tokens
from varbrul_tree.data.variables import Term, Variables
from varbrul_tree.errors import require
from varbrul_tree.regression.cells import Cells, Values
from varbrul_tree.regression.estimate import estimate
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.knockouts import find_knockouts
from varbrul_tree.regression.solution import orthonormal
from varbrul_tree.words import listed

# No column of the user's can have these names.
TIME, SQUARE, UNIT = "\x1ftime", "\x1fsquare", "\x1funit"
MOST_CELLS = 20_000


@dataclass(frozen=True, eq=False)
class Curve:
    fit: Fit
    x: Floats
    """Orthonormal, by points."""
    log_odds: Floats

    def refitted(self, hits: Floats, count: Floats, start: Floats | None = None) -> Refits:
        start = self.log_odds if start is None else start
        return refit(self.x, hits, count, start.clip(-30, 30) @ self.x @ self.x.T)


@dataclass(frozen=True, eq=False)
class Study:
    """*Cells* tell units apart. *Points* pool them, since a curve sees only time and context."""

    tokens: Tokens
    time: str
    unit: str | None
    contexts: tuple[str, ...]
    centre: float
    scale: float
    cells: Cells
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: pd.DataFrame, variables: Variables, time: str, unit: str | None) -> "Study":
        require(
            variables.application,
            "Change over time needs a binary response; choose an application value.",
        )
        require(
            variables.response not in (time, unit),
            "The time and the unit must be other columns than the response.",
        )
        unit = None if unit == time else unit
        chosen = variables.resolved(data).fixed_only().without([time, str(unit)])
        if unit and unit in variables.nested:
            chosen = replace(chosen, random=[unit], nested={unit: variables.nested[unit]})
        chosen = replace(
            chosen,
            predictors=[*chosen.predictors, time],
            continuous=[*(chosen.continuous or ()), time],
        )
        tokens = select_tokens(data, chosen, also=[unit] if unit else [])
        years = tokens.frame[time].to_numpy()
        require(
            len(np.unique(years)) > 2, f"A curve needs at least three different values of {time}."
        )
        context = tokens.variables.without([time])
        centre, scale = float(years.mean()), float(years.std())
        scaled = (years - centre) / scale
        added: dict[str, Any] = {TIME: scaled, SQUARE: scaled**2, UNIT: tokens.factor(unit or time)}
        frame = tokens.frame.assign(**added)
        inner = replace(
            context,
            predictors=[*context.predictors, TIME, SQUARE],
            continuous=[*(context.continuous or ()), TIME, SQUARE],
            random=[UNIT],
            nested={},
        )
        cells = Cells.of(Tokens(frame, replace(tokens.sample, variables=inner)))
        require(
            len(cells) <= MOST_CELLS,
            f"Times, contexts and units make {len(cells):,} cells, and the most is {MOST_CELLS:,}. "
            "Use fewer contexts, or whole years.",
        )
        knockouts, kept = find_knockouts(cells, context.terms)
        require(kept.any(), "Each context has one variant only, so there is no change to study.")
        named = listed(knockout.describe(cells.levels) for knockout in knockouts)
        notes = (f"Knockout, and set aside since it says nothing of time: {named}.",) * bool(named)
        contexts = tuple(context.predictors)
        return cls(tokens, time, unit, contexts, centre, scale, cells.only(kept), notes)

    @cached_property
    def _points(self) -> tuple[Ints, Ints]:
        keys = (pd.factorize(self.cells.values[name])[0] for name in (*self.contexts, TIME))
        return distinct_rows(keys, len(self.cells))

    @cached_property
    def _pooling(self) -> "scipy.sparse.csr_array[np.float64]":
        point, example = self._points
        return scipy.sparse.csr_array(
            (np.ones(len(point)), (point, np.arange(len(point)))), (len(example), len(point))
        )

    def pooled(self, by_cell: Floats) -> Floats:
        """From samples by cells to samples by points."""
        return np.ascontiguousarray(np.asarray(self._pooling @ by_cell.T).T)

    def by_cell(self, by_point: Floats) -> Floats:
        return by_point.take(self._points[0], -1)

    @cached_property
    def units(self) -> Ints:
        return np.unique(self.cells.values[UNIT], return_inverse=True)[1]

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @property
    def terms(self) -> list[Term]:
        return [term for term in self.cells.variables.terms if SQUARE not in term]

    def curve(self, *more: Term) -> Curve:
        """The straight line, with any further terms."""
        plain = replace(self.cells, variables=self.cells.variables.fixed_only())
        fit, example = estimate(plain, [*self.terms, *more]), self._points[1]
        values: Values = {name: held[example] for name, held in self.cells.values.items()}
        x = orthonormal(fit.design.matrix(values, len(example)))[0]
        return Curve(fit, x, fit.fixed(values, len(example)).clip(-30, 30))

    def sd_by_unit(self, *more: Term) -> float:
        """What a mixed model estimates about that curve."""
        fit = estimate(self.cells, [*self.terms, *more], errors=False)
        return float(fit.random[0].sds[0]) if fit.random else 0.0

    def context_labels(self) -> tuple[Ints, list[str], Ints]:
        """Each cell's context, the contexts' names, and a cell of each."""
        factors = [name for name in self.contexts if name in self.cells.levels]
        _, example, context = np.unique(
            self.cells.place(tuple(factors)), return_index=True, return_inverse=True
        )
        names = [
            ", ".join((*self.cells.levels[f], "/")[self.cells.values[f][cell]] for f in factors)
            or "all"
            for cell in example
        ]
        return context, names, example

    def along(self, curve: Curve, cell: int, scaled: Floats) -> Floats:
        """A curve's log-odds through time, in one cell's context; other numbers at their means."""
        values: Values = {}
        for name, held in self.cells.values.items():
            is_factor = name in self.cells.levels
            at = held[cell] if is_factor else np.average(held, weights=self.cells.response.count)
            values[name] = np.full(len(scaled), at)
        return curve.fit.fixed(values | {TIME: scaled, SQUARE: scaled**2}, len(scaled))

    def halfway(self, curve: Curve, cell: int) -> tuple[float, bool]:
        """When a curve passes 50% in a cell's context, and whether the data cover that time.

        Of two such times, the one nearer to the data; NaN if there is none.
        """
        degree, times = 1 + ((SQUARE,) in curve.fit.terms), self.cells.values[TIME]
        at = np.arange(degree + 1.0)
        log_odds = self.along(curve, cell, at)
        if not np.isfinite(log_odds).all():
            return np.nan, False
        real = (root.real for root in np.roots(np.polyfit(at, log_odds, degree)) if not root.imag)
        root = min(real, key=lambda root: abs(root - times.mean()), default=np.nan)
        return self.centre + self.scale * root, bool(times.min() <= root <= times.max())
