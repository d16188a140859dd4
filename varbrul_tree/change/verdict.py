"""What the analysis of a change comes to, in sentences."""

from typing import TYPE_CHECKING

import numpy as np

from varbrul_tree.base import counted, listed, p_phrase
from varbrul_tree.change.departure import ALPHA
from varbrul_tree.change.study import estimates
from varbrul_tree.results import NOT_ENOUGH

if TYPE_CHECKING:
    from varbrul_tree.change.findings import Change

FEW_UNITS = 10
FEW_TIMES = 6


def conclusion(change: "Change") -> list[str]:
    lines = [f"Conclusion: {_shape(change)}"]
    if differing := _differing(change):
        lines.append(f"The rate of change differs by {differing}.")
    elif any(rate.test.df for rate in change.rates.values()):
        lines.append(f"There is {NOT_ENOUGH} that the rate of change differs between contexts.")
    return lines + [f"Warning: {said}" for said in _too_few(change)]


def meaning(change: "Change") -> list[str]:
    study = change.study
    trend = estimates(change.reported[0], study.trend)
    low, high = (100 * end[0] for end in trend.interval())
    what = study.tokens.variables.counting()
    said = f"There is {NOT_ENOUGH} of an overall rise or fall with {study.time}"
    if low > 0 or high < 0:
        said = f"Overall, {what} {'rises' if low > 0 else 'falls'} with {study.time}"
    if not np.isfinite([low, high]).all():
        said = "The rate of change cannot be estimated"
    else:
        said += (
            f" ({100 * change.slope:+.3g} log-odds per 100, 95% interval {low:.3g} to {high:.3g})"
        )
    if differing := _differing(change):
        said += f"; the rate differs by {differing}"
    shape = _shape(change)
    return [f"{said}.", shape[0].upper() + shape[1:]]


def warnings(change: "Change") -> list[str]:
    study = change.study
    said = [*study.tokens.sample.warnings(), *knockouts(change), *_too_few(change)]
    if not change.is_mixed:
        said.append(f"The rate's interval ignores {study.unit}, so it may be too narrow.")
    return said


def knockouts(change: "Change") -> list[str]:
    named = listed(knockout.describe() for knockout in change.study.knockouts)
    return [f"Knockout, and set aside since it says nothing of time: {named}."] if named else []


def _differing(change: "Change") -> str:
    return listed(name for name, rate in change.rates.items() if rate.p < ALPHA)


def _too_few(change: "Change") -> list[str]:
    units = change.study.unit_count
    times = len(np.unique(change.study.years))
    few = [counted(units, "unit")] if units < FEW_UNITS else []
    few += [counted(times, "time point")] if times < FEW_TIMES else []
    if not few:
        return []
    return [f"{listed(few)} are too few to tell a curve from noise with any confidence."]


def _shape(change: "Change") -> str:
    p = p_phrase(change.p_quadratic)
    evidence = change.curvature.phrase()
    unit = change.study.unit
    if not change.curvature.test.df:
        said = "within each context there are too few times to test for a curve."
    elif np.isnan(change.curvature.p):
        said = f"there are too few levels of {unit} to test for a curve."
    elif (
        change.p_simulated < ALPHA
        and change.sd_was_set
        and (change.sd < change.mixed_sds[0] or not change.sd)
    ):
        said = (
            f"the curve is bent if the SD between levels of {unit} is {change.sd:.3g}, as you "
            f"set it ({evidence}). The mixed model puts that SD at {change.mixed_sds[0]:.3g}, "
            "so run this again without setting it."
        )
    elif change.curvature.p < ALPHA:
        said = (
            f"the curve is really bent, even allowing for differences by {unit} ({evidence}). "
            "Report the quadratic."
        )
    elif change.p_quadratic < ALPHA:
        said = (
            f"chi-squared finds a curve ({p}), but differences by {unit} are enough to "
            f"explain it ({evidence}). Report the straight line."
        )
    else:
        said = (
            f"there is {NOT_ENOUGH} that the curve is bent ({evidence}). Report the straight line."
        )
    return said
