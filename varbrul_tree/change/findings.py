"""What the analysis of a change found, in tables and in a sentence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.arrays import Floats
from varbrul_tree.change.study import SQUARE, TIME, Curve, Study
from varbrul_tree.data.variables import Term, term_name
from varbrul_tree.regression.likelihood_ratio import Significance
from varbrul_tree.regression.simulate import simulated_p
from varbrul_tree.regression.wald import Wald
from varbrul_tree.result import STANDARD, Display, Result
from varbrul_tree.table import Cell, Shown, Table, p_phrase, p_value, sentences
from varbrul_tree.words import counted, listed

SDS = np.arange(31) / 20
LEVEL = 0.05
FEW_UNITS, FEW_TIMES = 10, 6
MOST_CONTEXTS_LISTED = 30


@dataclass(frozen=True, eq=False)
class Departure:
    """A test of the straight line, by chi-squared and against samples simulated from it."""

    test: Significance
    simulated_drops: Floats

    @property
    def p_simulated(self) -> float:
        return simulated_p(self.test.statistic, self.simulated_drops) if self.test.df else np.nan

    @property
    def false_positive_rate(self) -> float:
        if not self.test.df:
            return np.nan
        return float(np.mean(self.simulated_drops > scipy.special.chdtri(self.test.df, LEVEL)))

    def cells(self) -> list[Cell]:
        test = self.test
        return [
            test.statistic,
            test.df,
            p_value(test.p),
            self.false_positive_rate,
            p_value(self.p_simulated),
        ]


_TEST_COLUMNS = ["deviance drop", "df", "chi-squared p", "false-positive rate", "simulated p"]


def _digits(value: float) -> Cell:
    return Shown(value, f"{value:.5g}") if np.isfinite(value) else value


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Change(Result):
    study: Study
    line: Curve
    bent: Curve
    curvature: Departure
    rates: dict[str, Departure]
    """For each context predictor, whether its levels change at different rates."""
    held_out: tuple[Floats, Floats]
    """With tokens held out, and with units; so too the next."""
    bootstrap: tuple[Floats, Floats]
    mean_deviances: Floats
    """The two curves by the SDs that were tried."""
    mixed_sds: tuple[float, float]
    sd: float
    simulations: int
    degenerate: int
    samples: int
    seed: int

    @property
    def p_quadratic(self) -> float:
        return self.curvature.test.p

    @property
    def p_simulated(self) -> float:
        return self.curvature.p_simulated

    @property
    def false_positive_rate(self) -> float:
        return self.curvature.false_positive_rate

    @property
    def slope(self) -> float:
        """Of the straight line, in log-odds per unit of time."""
        return float(self._wald(self.line, (TIME,)).estimate[0])

    @property
    def unit(self) -> str:
        return self.study.unit or self.study.time

    def method(self) -> str:
        return (
            f"a straight line in log-odds over {self.study.time} was tested against a quadratic, "
            "by "
            f"the likelihood ratio and against {self.simulations:,} samples simulated from the "
            "line "
            f"with noise of SD {self.sd:.3g} between levels of {self.unit} (seed {self.seed})"
        )

    def to_frame(self) -> pd.DataFrame:
        return self._tests().to_frame()

    def _wald(self, curve: Curve, term: Term) -> Wald:
        """In time's own units."""
        contrasts = curve.fit.design.contrasts(term, {}) / self.study.scale ** (
            term.count(TIME) + 2 * term.count(SQUARE)
        )
        return Wald.of(curve.fit, contrasts, curve.fit.estimates(contrasts))

    def _fits(self) -> Table:
        study, curves = self.study, (self.line, self.bent)
        names = {(): "intercept", (TIME,): study.time, (SQUARE,): f"{study.time} squared"}
        rows: list[list[Cell]] = []
        for term in ((), *self.bent.fit.terms):
            walds = [self._wald(c, term) if term in ((), *c.fit.terms) else None for c in curves]
            labels = {0: names.get(term, term_name(term))}
            if len(term) == 1 and term[0] in study.cells.levels:
                levels = study.cells.levels[term[0]]
                labels = {i: f"{term[0]} = {levels[i]}" for i in self.line.fit.design.free[term[0]]}
            for i, label in labels.items() if len(term) < 2 else ():
                pairs = (
                    (_digits(w.estimate[i]), _digits(w.se[i])) if w else (None, None) for w in walds
                )
                rows.append([label, *(cell for pair in pairs for cell in pair)])
        rows.append(["deviance", self.line.fit.deviance, None, self.bent.fit.deviance, None])
        test = self.curvature.test
        notes = [
            f"Time is counted from its mean, {study.centre:.6g}. The line changes by "
            f"{100 * self.slope:.5g} log-odds per century (per 100 of {study.time}).",
            f"The quadratic drops the deviance by {test.statistic:.4f} ({p_phrase(test.p)}).",
        ]
        return Table(
            "1. The two curves, in log-odds",
            ["term", "linear", "SE", "quadratic", "SE"],
            rows,
            notes,
        )

    def _halfway(self) -> Table:
        study, (_, names, example) = self.study, self.study.context_labels()
        times = study.cells.values[TIME]
        rows: list[list[Cell]] = []
        for name, cell in list(zip(names, example, strict=True))[:MOST_CONTEXTS_LISTED]:
            rows.append([name])
            for degree, curve in enumerate((self.line, self.bent), 1):
                at = np.arange(degree + 1.0)
                log_odds = study.along(curve, cell, at)
                roots = (
                    np.roots(np.polyfit(at, log_odds, degree))
                    if np.isfinite(log_odds).all()
                    else np.zeros(0)
                )
                real = sorted(
                    (r.real for r in roots if not r.imag), key=lambda r: abs(r - times.mean())
                )
                year = study.centre + study.scale * real[0] if real else np.nan
                outside = real and not times.min() <= real[0] <= times.max()
                rows[-1].append(
                    Shown(year, f"{year:.1f}{' *' if outside else ''}" if real else "never")
                )
        starred = any(isinstance(cell, Shown) and "*" in cell.text for row in rows for cell in row)
        notes = ["* outside the period that the data cover."] if starred else []
        return Table(
            f"The 50% point, in {study.time}", ["context", "linear", "quadratic"], rows, notes
        )

    def _prediction(self) -> Table:
        rows: list[list[Cell]] = [
            [held, curve, *figures.tolist()]
            for held, scores in zip(("tokens", self.unit), self.held_out, strict=True)
            for curve, figures in zip(("linear", "quadratic"), scores, strict=True)
        ]
        rows += [
            ["either", "random probability", 0.5, 1 / 3, 1.0],
            ["either", "always 0.5", 0.5, 0.25, np.log(2)],
        ]
        title = f"2. Predictive power, over {self.simulations:,} splits that hold out 5%"
        notes = ["Lower is better. The baselines' scores are their exact expectations."]
        return Table(
            title,
            ["held out", "model", "mean absolute error", "Brier", "log loss"],
            rows,
            notes,
            labels=2,
        )

    def _resampled(self) -> Table:
        rows: list[list[Cell]] = [
            [
                what,
                *np.percentile(drops, [50, 2.5, 97.5]).tolist(),
                float(np.mean(drops > scipy.special.chdtri(1, LEVEL))),
            ]
            for what, drops in zip(("tokens", self.unit), self.bootstrap, strict=True)
        ]
        columns = ["resampling", "median", "95% low", "95% high", "share significant"]
        return Table("3. Bootstrap of the drop in deviance", columns, rows)

    def _noise(self) -> Table:
        rows: list[list[Cell]] = [
            [
                name,
                curve.fit.deviance,
                float(SDS[np.abs(means - curve.fit.deviance).argmin()]),
                mixed,
            ]
            for name, curve, means, mixed in zip(
                ("linear", "quadratic"),
                (self.line, self.bent),
                self.mean_deviances,
                self.mixed_sds,
                strict=True,
            )
        ]
        columns = ["curve", "observed deviance", "SD that matches it", "mixed model's SD"]
        notes = ["The match by deviance is weak where rates lie near 50%."]
        return Table(f"4. Noise between levels of {self.unit}, in log-odds", columns, rows, notes)

    def _tests(self) -> Table:
        title = (
            f"5. Against {self.simulations:,} samples from the straight line, with SD {self.sd:.3f}"
        )
        notes = [
            "The false-positive rate is how often chi-squared finds a curve in them; it should "
            "be 0.05."
        ]
        if self.degenerate:
            notes.append(
                f"{self.degenerate:,} of all {self.samples:,} simulated and resampled sets had a "
                "knockout or no variation. They count, with the limit of their deviance."
            )
        return Table(
            title, ["test", *_TEST_COLUMNS], [["quadratic", *self.curvature.cells()]], notes
        )

    def conclusion(self) -> list[str]:
        p, simulated = p_phrase(self.p_quadratic), p_phrase(self.p_simulated)
        if not self.curvature.test.df:
            said = "within each context there are too few times to test for a curve."
        elif self.p_simulated < LEVEL:
            said = (
                f"the curve is really bent, even allowing for differences by {self.unit} "
                f"(simulated {simulated}). Report the quadratic."
            )
        elif self.p_quadratic < LEVEL:
            said = (
                f"chi-squared finds a curve ({p}), but differences by {self.unit} are enough to "
                "explain "
                f"it (simulated {simulated}). Report the straight line."
            )
        else:
            said = (
                f"there is no evidence that the curve is bent (simulated {simulated}). Report the "
                "straight line."
            )
        lines = [f"Conclusion: {said}"]
        if differing := [name for name, rate in self.rates.items() if rate.p_simulated < LEVEL]:
            lines.append(f"The rate of change differs by {listed(differing)}.")
        elif any(rate.test.df for rate in self.rates.values()):
            lines.append("There is no evidence against one constant rate for all contexts.")
        units = int(self.study.units.max()) + 1
        times = len(np.unique(self.study.cells.values[TIME]))
        few = [counted(units, "unit")] * (units < FEW_UNITS) + [counted(times, "time point")] * (
            times < FEW_TIMES
        )
        if few:
            lines.append(
                f"Warning: {listed(few)} are too few to tell a curve from noise with any "
                "confidence."
            )
        return lines

    def tables(self, display: Display = STANDARD) -> list[Table]:
        sample, units = self.study.tokens.sample, int(self.study.units.max()) + 1
        opening = [
            *sample.account(),
            *self.study.notes,
            f"Units: {units:,} levels of {self.unit}. Seed {self.seed}.",
        ]
        rates = [
            [f"{name} by {self.study.time}", *rate.cells()] for name, rate in self.rates.items()
        ]
        exact = [
            f"{name} by {self.study.time} drops the deviance by {rate.test.statistic:.4f}."
            for name, rate in self.rates.items()
        ]
        return [
            Table(f"Change in {sample.variables.counting()} over {self.study.time}", notes=opening),
            self._fits(),
            self._halfway(),
            self._prediction(),
            self._resampled(),
            self._noise(),
            self._tests(),
            *(
                [
                    Table(
                        "6. Constant rate: do the contexts share one slope?",
                        ["test", *_TEST_COLUMNS],
                        rates,
                        exact,
                    )
                ]
                if rates
                else []
            ),
            sentences(*self.conclusion()),
        ]

    def details(self, display: Display = STANDARD) -> list[Table]:
        rows = np.column_stack([SDS, *self.mean_deviances]).tolist()
        return [
            Table(
                "Mean deviance of the simulated samples, by SD", ["SD", "linear", "quadratic"], rows
            )
        ]

    def __repr__(self) -> str:
        return self.text()
