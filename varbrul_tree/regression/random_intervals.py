"""Intervals for the random effects: by profile likelihood for each SD, and for each level."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Cell,
    Progress,
    Table,
    creeping,
    listed,
    part,
    precise,
    public,
    require,
    silent,
)
from varbrul_tree.models import Model
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.effects import Effects
from varbrul_tree.regression.estimation import estimate
from varbrul_tree.regression.figures import plot_modes
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.model import RegressionModel, as_regression
from varbrul_tree.regression.solution import FitOptions, Hold
from varbrul_tree.regression.terms import Linear
from varbrul_tree.regression.tester import PULSES_PER_FIT
from varbrul_tree.results import (
    NOT_ENOUGH,
    STANDARD,
    Display,
    Figures,
    Result,
    Summary,
    with_top_rows,
)

Z = 1.959964
MOST_FITS_PER_END = 7


@dataclass(frozen=True, eq=False)
class RandomIntervals(Result):
    model: RegressionModel
    sds: Sequence[tuple[str, str, float, float, float]]
    """The grouping factor, the effect, its SD by ML, and the ends of its interval."""

    def _sds(self, display: Display) -> Table:
        rows: list[list[Cell]] = [
            [group, effect, *(precise(x, display.decimals) for x in (sd, low, high))]
            for group, effect, sd, low, high in self.sds
        ]
        title = f"Random effects for {self.model.sample.variables.counting()}"
        notes = ["Low to high is a 95% interval, by profile likelihood."]
        if self.model.fit.reml_criterion is not None:
            notes.append("These SDs are by maximum likelihood; the model's own are by REML.")
        bases = (basis for effect in self.model.fit.random for basis in effect.block.design.bases)
        if zeros := dict.fromkeys(f"{b.column} is 0" for b in bases if isinstance(b, Linear)):
            notes.append(f"Beside a slope, the intercept's SD is where {listed(zeros)}.")
        return Table(title, ["group", "effect", "SD", "low", "high"], rows, notes, labels=2)

    def _levels(self, display: Display) -> Iterator[tuple[str, Effects]]:
        for variant, layout in self.model.layout(display).parts().items():
            for effect in layout.random():
                yield (
                    f"{effect.group} ({variant})" if variant else effect.group,
                    layout.group_effects(effect),
                )

    def tables(self, display: Display = STANDARD) -> list[Table]:
        sds = self._sds(display)
        tables = [replace(sds, notes=[*sds.notes, *self._warnings()])]
        for name, found in self._levels(display):
            figures = np.transpose([found.estimates.estimate, *found.estimates.interval()]).tolist()
            rows: list[list[Cell]] = [
                [found.labels[i], int(found.tokens[i]), *figures[i]] for i in found.ranking()
            ]
            headings = ["level", "tokens", self.model.fit.family.scale, "low", "high"]
            tables.append(Table(f"Each level of {name}", headings, rows))
        return tables

    def summary(self, display: Display = STANDARD) -> Summary:
        known = [(group, effect, low) for group, effect, _, low, _ in self.sds if low >= 0]

        def named(is_clear: bool) -> list[str]:
            groups = dict.fromkeys(group for group, *_ in self.sds)
            found = {
                g: [e for own, e, low in known if own == g and (low > 0) == is_clear]
                for g in groups
            }
            return [
                f"by {group} in {listed(effects, 3)}" for group, effects in found.items() if effects
            ]

        meaning = []
        if named(True):
            meaning.append(f"There is clear variation {'; and '.join(named(True))}.")
        if named(False):
            meaning.append(f"There is {NOT_ENOUGH} of variation {'; or '.join(named(False))}.")
        meaning.append("96 lists each level with its interval.")
        return with_top_rows(Summary([self._sds(display)], self._warnings(), meaning), display)

    def _warnings(self) -> list[str]:
        lost = [f"{e} by {group}" for group, e, _, *ends in self.sds if np.isnan(ends).any()]
        return [f"An end of the interval was not found for {listed(lost, 3)}."] if lost else []

    def figures(self, display: Display = STANDARD) -> Figures:
        layout = self.model.layout(display)
        return {e.group: partial(plot_modes, layout, e.group) for e in self.model.fit.random}

    def methods(self, display: Display = STANDARD) -> list[str]:
        return ["Intervals for the SDs of random effects are from the profile likelihood."]


def _end(cells: Cells, best: Fit, hold: Hold, side: int) -> float:
    """Where the deviance has risen by 1.96 squared, by the secant method on its root."""
    points = [(hold.sd, 0.0)]
    target = max(hold.sd + side * 10 * hold.give, 0)
    fit = best
    for _ in range(MOST_FITS_PER_END):
        options = FitOptions(covariance=False, start=fit.theta, hold=replace(hold, sd=target))
        fit = estimate(cells, best.terms, options)
        sd = math.sqrt(max(float(hold.effect @ fit.random[hold.block].covariance @ hold.effect), 0))
        rise = math.sqrt(max(fit.deviance - best.deviance, 0))
        if target == 0 and rise < Z and side < 0:
            return 0.0
        before, risen = min(points, key=lambda point: abs(point[1] - Z))
        points.append((sd, rise))
        slope = (rise - risen) / (sd - before) if sd != before else 0
        change = (Z - rise) / slope if side * slope > 0 else side * 20 * hold.give
        if abs(rise - Z) < 0.03:
            return max(sd + change, 0)
        target = max(target + min(change, 3 * target + 20 * hold.give), 0)
    return math.nan


@public()
def random_intervals(
    model: Model, data: pd.DataFrame, *, progress: Progress = silent
) -> RandomIntervals:
    """A 95% interval for each random effect's SD, and for each speaker's or word's own effect.

    Example:
        >>> data = vt.example("interviews")
        >>> model = vt.regress(data, vt.Variables("deletion", ["deleted"], random=["speaker"]))
        >>> vt.random_intervals(model, data)
    """
    model = as_regression(model)
    require(model.fit.random, "This model has no random effects; choose a grouping factor.")
    cells = Cells.of(model.tokens_in(data))
    best = estimate(cells, model.fit.terms, FitOptions(start=model.fit.theta))
    family = best.family
    holds = []
    for block, effect in enumerate(best.random):
        units = 1 / effect.block.loadings(cells.values, len(cells)).std(1).clip(1e-100)
        for variant, mix in family.effect_mixes().items():
            for i, weights in enumerate(effect.mixing(family, mix)):
                sd = float(effect.on(family, mix).sds[i])
                # About a fifth of the SD's standard error.
                least = 0.4 * (best.sigma or 1) * (units[i] if i else 1)
                give = max(sd, least) / np.sqrt(len(effect.modes)) / 6
                label = effect.labels()[i] + (f" ({variant})" if variant else "")
                holds.append((effect.group, label, Hold(block, weights, sd, float(give))))
    sds = []
    for done, (group, label, hold) in enumerate(holds):
        with creeping(part(progress, done, len(holds)), 5 * PULSES_PER_FIT):
            low, high = (_end(cells, best, hold, side) for side in (-1, 1))
        sds.append((group, label, hold.sd, low, high))
    # A model of an earlier version has no errors for its levels.
    if model.fit.random[0].conditional is None:
        model = replace(model, fit=replace(model.fit, random=best.random))
    return RandomIntervals(model, sds)
