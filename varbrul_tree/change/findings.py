"""What the analysis of a change found, in tables."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import (
    Cell,
    Floats,
    Shown,
    Table,
    counted,
    listed,
    p_phrase,
    p_value,
    sentences,
)
from varbrul_tree.change import verdict
from varbrul_tree.change.departure import ALPHA, Departure
from varbrul_tree.change.figure import plot_curves
from varbrul_tree.change.study import Curve, Study, estimates
from varbrul_tree.regression import INTERCEPT, Fit, grouped_method
from varbrul_tree.results import (
    STANDARD,
    Display,
    Figures,
    Result,
    Summary,
    ever_fewer_rows,
    with_brief,
)

SDS = np.arange(31) / 20
MOST_CONTEXTS_LISTED = 30


def _digits(value: float) -> Cell:
    return Shown(value, f"{value:.5g}") if np.isfinite(value) else value


@dataclass(frozen=True, eq=False, kw_only=True)
class Change(Result):
    study: Study
    line: Curve
    bent: Curve
    reported: tuple[Fit, Fit]
    """The two curves as mixed models or, under classic inference, as they are above."""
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
    sd_was_set: bool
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
        return float(estimates(self.reported[0], self.study.trend).estimate[0])

    @property
    def is_mixed(self) -> bool:
        return self.curvature.grouped is not None

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [
            f"For {self.study.tokens.variables.counting()}, a straight line in log-odds over "
            f"{self.study.time} was tested against a quadratic, by the likelihood ratio and "
            f"against {self.simulations:,} samples simulated from the line with noise of SD "
            f"{self.sd:.3g} between levels of {self.study.unit} (seed {self.seed}).",
            *(self._mixed_method() if self.curvature.grouped else []),
        ]

    def _mixed_method(self) -> list[str]:
        groups = listed(block.group for block in self.study.mixed.blocks)
        return [
            f"The rate of change and the 50% point are from a logistic model with random "
            f"intercepts for {groups}, in which the curve and each context's rate were also "
            "tested.",
            *grouped_method(filter(None, [self.curvature.grouped])),
        ]

    def figures(self, display: Display = STANDARD) -> Figures:
        return {"curves": partial(plot_curves, self.study, *self.reported)}

    def to_frame(self) -> pd.DataFrame:
        return self._tests().to_frame()

    def _fits(self, line: Fit, bent: Fit) -> Table:
        study = self.study
        rows: list[list[Cell]] = []
        for term in (INTERCEPT, *bent.terms):
            if term.order > 1:
                continue
            both = [
                estimates(curve, term) if term in (INTERCEPT, *curve.terms) else None
                for curve in (line, bent)
            ]
            labels = {0: term.name or "intercept"}
            for factor in term.factors:
                labels = {i: f"{factor.name} = {factor.levels[i]}" for i in factor.free}
            for i, label in labels.items():
                pairs = (
                    (_digits(e.estimate[i]), _digits(e.se[i])) if e else (None, None) for e in both
                )
                rows.append([label, *(cell for pair in pairs for cell in pair)])
        rows.append(["deviance", line.deviance, None, bent.deviance, None])
        test = (
            self.curvature.grouped
            if line.random and self.curvature.grouped
            else self.curvature.test
        )
        trend = estimates(line, study.trend)
        rate = f"{100 * trend.estimate[0]:.5g} log-odds per century (per 100 of {study.time})"
        if line.random:
            low, high = (100 * end[0] for end in trend.interval())
            rate += f"; its 95% interval is {low:.3g} to {high:.3g}"
        drop = max(line.deviance - bent.deviance, 0)
        notes = [
            f"Time is counted from its mean, {study.clock.centre:.6g}. The line changes by {rate}.",
            f"The quadratic drops the deviance by {drop:.4f} ({p_phrase(test.p)}).",
        ]
        if groups := listed(effect.group for effect in line.random):
            pooled = 100 * estimates(self.line.fit, study.trend).estimate[0]
            notes.append(
                f"These are mixed models, with random intercepts for {groups}. On pooled tokens, "
                f"as glm fits it, the rate would be {pooled:.5g}."
            )
        return Table(
            "1. The two curves, in log-odds",
            ["term", "linear", "SE", "quadratic", "SE"],
            rows,
            notes,
        )

    def _halfway(self) -> Table:
        def point(curve: Fit, cell: int) -> Shown:
            time, covered = self.study.halfway(curve, cell)
            return Shown(
                time, "never" if np.isnan(time) else f"{time:.1f}{'' if covered else ' !'}"
            )

        _, names, example = self.study.context_labels()
        points = {
            name: [point(curve, cell) for curve in self.reported]
            for name, cell in zip(names[:MOST_CONTEXTS_LISTED], example, strict=False)
        }
        marked = any("!" in each.text for pair in points.values() for each in pair)
        return Table(
            f"The 50% point, in {self.study.time}",
            ["context", "linear", "quadratic"],
            [[name, *pair] for name, pair in points.items()],
            ["! outside the period that the data cover."] if marked else [],
        )

    def _prediction(self) -> Table:
        rows: list[list[Cell]] = [
            [held, curve, *figures.tolist()]
            for held, scores in zip(("tokens", self.study.unit), self.held_out, strict=True)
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
                float(np.mean(drops > scipy.special.chdtri(1, ALPHA))),
            ]
            for what, drops in zip(("tokens", self.study.unit), self.bootstrap, strict=True)
        ]
        columns = ["resampling", "median", "95% low", "95% high", "share significant"]
        return Table("3. Bootstrap of the drop in deviance", columns, rows)

    def _noise(self) -> Table:
        rows: list[list[Cell]] = []
        for i, (name, curve) in enumerate({"linear": self.line, "quadratic": self.bent}.items()):
            matching = SDS[np.abs(self.mean_deviances[i] - curve.fit.deviance).argmin()]
            rows.append([name, curve.fit.deviance, float(matching), self.mixed_sds[i]])
        columns = ["curve", "observed deviance", "SD that matches it", "mixed model's SD"]
        notes = ["The match by deviance is weak where rates lie near 50%."]
        return Table(
            f"4. Noise between levels of {self.study.unit}, in log-odds", columns, rows, notes
        )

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
            title, self.curvature.headings(), [["quadratic", *self.curvature.cells()]], notes
        )

    def _constant_rate(self) -> Table:
        named = {f"{name} by {self.study.time}": rate for name, rate in self.rates.items()}
        return Table(
            "6. Constant rate: do the contexts share one slope?",
            self.curvature.headings(),
            [[name, *rate.cells()] for name, rate in named.items()],
            [f"{name} drops the deviance by {r.test.statistic:.4f}." for name, r in named.items()],
        )

    def summary(self, display: Display = STANDARD) -> Summary:
        study = self.study
        tokens = counted(study.tokens.sample.tally.used, "token")
        named = {"Is the curve bent?": self.curvature}
        named |= {f"Does the rate differ by {name}?": rate for name, rate in self.rates.items()}
        careful = f"p allowing for {study.unit}"
        if self.sd_was_set and not self.is_mixed:
            careful = "p with the SD set"
        tests = Table(
            f"{self._title()}, {tokens}",
            ["question", "chi-squared p", careful],
            [[name, p_value(each.test.p), p_value(each.p)] for name, each in named.items()],
            ["That is the larger of the simulated p and the grouped p."] if self.is_mixed else [],
        )
        summary = Summary([tests, self._halfway()], verdict.warnings(self), verdict.meaning(self))
        forms = [[tests, top] for top in ever_fewer_rows(self._halfway())]
        return with_brief(summary, [*forms, [tests]], display)

    def _title(self) -> str:
        return f"Change in {self.study.tokens.variables.counting()} over {self.study.time}"

    def conclusion(self) -> list[str]:
        return verdict.conclusion(self)

    def tables(self, display: Display = STANDARD) -> list[Table]:
        study = self.study
        sample = self.study.tokens.sample
        units = f"Units: {study.unit_count:,} levels of {self.study.unit}. Seed {self.seed}."
        opening = [*sample.account(), *verdict.knockouts(self), units]
        return [
            Table(self._title(), notes=opening),
            self._fits(*self.reported),
            self._halfway(),
            self._prediction(),
            self._resampled(),
            self._noise(),
            self._tests(),
            *([self._constant_rate()] if self.rates else []),
            sentences(*self.conclusion()),
        ]

    def details(self, display: Display = STANDARD) -> list[Table]:
        rows = np.column_stack([SDS, *self.mean_deviances]).tolist()
        title = "Mean deviance of the simulated samples, by SD"
        tables = [Table(title, ["SD", "linear", "quadratic"], rows)]
        if self.is_mixed:
            pooled = self._fits(self.line.fit, self.bent.fit)
            tables.append(
                replace(pooled, title="The two curves on pooled tokens, as glm fits them")
            )
        return tables
