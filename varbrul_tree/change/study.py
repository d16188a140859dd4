"""The tokens of a change, as cells, with the curves fitted to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import Floats, Ints, distinct_rows, require
from varbrul_tree.change.refit import Columns, Refits, refit
from varbrul_tree.data import DOES_NOT_APPLY, Tokens, Variables, select_tokens
from varbrul_tree.regression import (
    Cells,
    Estimates,
    Factor,
    Fit,
    FitOptions,
    Grouping,
    Knockout,
    Linear,
    Term,
    Values,
    estimate,
    find_knockouts,
    orthonormal,
    place_in_table,
)


@dataclass(frozen=True, eq=False)
class Curve:
    fit: Fit
    columns: Columns
    """By points."""
    log_odds: Floats

    @cached_property
    def start(self) -> Floats:
        """Clipping may have moved the log-odds off the curve."""
        return self.log_odds @ self.columns.x @ self.columns.x.T

    def refitted(self, hits: Floats, count: Floats, start: Floats | None = None) -> Refits:
        """A `start` must be log-odds that this curve can give."""
        return refit(self.columns, hits, count, self.start if start is None else start)


@dataclass(frozen=True, eq=False)
class Study:
    """*Cells* tell units apart. *Points* pool them, since a curve sees only time and context."""

    tokens: Tokens
    clock: Linear
    """Time, counted from its mean in SDs."""
    contexts: tuple[str, ...]
    cells: Cells
    knockouts: tuple[Knockout, ...]
    """They say nothing of time, and are not among the cells."""
    mixed: Cells
    """For the mixed model, by every grouping factor."""

    @classmethod
    def of(
        cls,
        data: pd.DataFrame,
        variables: Variables,
        time: str,
        unit: str | None,
        others: Sequence[str] = (),
    ) -> "Study":
        """`others` are further grouping factors, for the mixed model alone."""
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
        tokens = select_tokens(data, chosen, also=[*filter(None, [unit]), *others])
        years = tokens.frame[time].to_numpy()
        require(
            len(np.unique(years)) > 2, f"A curve needs at least three different values of {time}."
        )
        context = tokens.variables.without([time])
        clock = Linear(time, float(years.mean()), float(years.std()))
        units = Grouping.of(tokens.frame, unit or time, chosen.nested.get(unit or time))
        cells = Cells.of(tokens, [units])
        cells = replace(cells, bases={**cells.bases, time: clock})

        knockouts, kept = find_knockouts(cells, cells.terms(context.terms))
        require(kept.any(), "Each context has one variant only, so there is no change to study.")
        further = [Grouping.of(tokens.frame, name, chosen.nested.get(name)) for name in others]
        mixed = replace(Cells.of(tokens, [units, *further]), bases=cells.bases)
        return cls(tokens, clock, tuple(context.predictors), cells.only(kept), knockouts, mixed)

    @property
    def time(self) -> str:
        return self.clock.column

    @property
    def unit(self) -> str:
        return self.cells.blocks[0].group

    @property
    def years(self) -> Floats:
        """Each cell's time."""
        return self.cells.values[self.time]

    @property
    def trend(self) -> Term:
        return Term((self.clock,))

    @property
    def square(self) -> Term:
        return Term((replace(self.clock, power=2),))

    @cached_property
    def _points(self) -> tuple[Ints, Ints]:
        keys = (pd.factorize(self.cells.values[name])[0] for name in (*self.contexts, self.time))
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
        return np.unique(self.cells.values[self.cells.blocks[0].grouping], return_inverse=True)[1]

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @property
    def terms(self) -> list[Term]:
        return self.cells.terms(self.tokens.variables.terms)

    def curve(self, *more: Term) -> Curve:
        """The straight line, with any further terms."""
        fit = estimate(self.cells.fixed_only(), [*self.terms, *more])
        example = self._points[1]
        values: Values = {name: held[example] for name, held in self.cells.values.items()}
        x = orthonormal(fit.design.matrix(values, len(example)))[0]
        return Curve(
            fit, Columns(np.asfortranarray(x)), fit.fixed(values, len(example)).clip(-30, 30)
        )

    def sd_by_unit(self, *more: Term) -> float:
        """What a mixed model estimates about that curve."""
        fit = estimate(self.cells, [*self.terms, *more], FitOptions(covariance=False))
        return float(fit.random[0].sds[0]) if fit.random else 0.0

    def context_labels(self) -> tuple[Ints, list[str], Ints]:
        """Each cell's context, the contexts' names, and a cell of each."""
        factors = self.cells.term(*self.contexts).factors
        _, example, context = np.unique(
            place_in_table(factors, self.cells.values, len(self.cells)),
            return_index=True,
            return_inverse=True,
        )
        names = [
            ", ".join((*f.levels, DOES_NOT_APPLY)[self.cells.values[f.key][cell]] for f in factors)
            or "all"
            for cell in example
        ]
        return context, names, example

    def along(self, curve: Fit, cell: int, years: Floats) -> Floats:
        """A curve's log-odds through time, in one cell's context; other numbers at their means."""
        values: Values = {}
        for name, basis in self.cells.bases.items():
            held = self.cells.values[name]
            is_factor = isinstance(basis, Factor)
            at = held[cell] if is_factor else np.average(held, weights=self.cells.response.count)
            values[name] = np.full(len(years), at)
        return curve.fixed(values | {self.time: years}, len(years))

    def halfway(self, curve: Fit, cell: int) -> tuple[float, bool]:
        """When a curve passes 50% in a cell's context, and whether the data cover that time.

        Of two such times, the one nearer to the data; NaN if there is none.
        """
        degree = 2 if self.square in curve.terms else 1
        steps = np.arange(degree + 1.0)  # in SDs of time, to keep the polynomial well conditioned
        log_odds = self.along(curve, cell, self.clock.centre + self.clock.scale * steps)
        if not np.isfinite(log_odds).all():
            return np.nan, False
        roots = np.roots(np.polyfit(steps, log_odds, degree))
        real = (self.clock.centre + self.clock.scale * root.real for root in roots if not root.imag)
        year = min(real, key=lambda year: abs(year - self.years.mean()), default=np.nan)
        return year, bool(self.years.min() <= year <= self.years.max())


def estimates(curve: Fit, term: Term) -> Estimates:
    return curve.linear(curve.design.effects(term, {}))
