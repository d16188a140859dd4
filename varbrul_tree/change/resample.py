"""The curves refitted to held-out splits, to bootstrap samples, and to simulated responses."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from varbrul_tree.base import PULSES_PER_JOB, Floats, logistic, pulse
from varbrul_tree.change.refit import FAMILY
from varbrul_tree.change.study import Curve, Study
from varbrul_tree.regression import RandomTerm, with_fresh_effects

HELD_OUT = 0.05
CELLS_AT_ONCE = 40_000
FEWEST_AT_ONCE = 6


@dataclass(frozen=True)
class Deviances:
    by_curve: Floats
    """Curves by samples."""
    degenerate: int

    def drop(self, curve: int = 1) -> Floats:
        return np.asarray((self.by_curve[0] - self.by_curve[curve]).clip(0))


def _is_fine(study: Study) -> bool:
    """Among so many cells, most have one token, and it is quicker to draw tokens than counts."""
    return len(study.cells) * FEWEST_AT_ONCE > CELLS_AT_ONCE


def _batches(study: Study, times: int) -> Iterator[int]:
    size = max(FEWEST_AT_ONCE, CELLS_AT_ONCE // len(study.cells))
    for number, start in enumerate(range(0, times, size)):
        if number % math.ceil(times / size / PULSES_PER_JOB) == 0:
            pulse()
        yield min(size, times - start)


def _deviances(
    study: Study, curves: Sequence[Curve], samples: Iterator[tuple[Floats, Floats]]
) -> Deviances:
    deviances = []
    degenerate = 0
    for hits, count in samples:
        hits = study.pooled(hits)
        count = study.pooled(count)
        first = curves[0].refitted(hits, count)
        # The others hold the first, so its fit is a near start, unless that has run away.
        start = np.where(first.degenerate[:, None], curves[0].start, first.log_odds)
        fits = [first, *(curve.refitted(hits, count, start) for curve in curves[1:])]
        deviances.append([fit.deviance for fit in fits])
        degenerate += int(np.any([fit.degenerate for fit in fits], 0).sum())
    return Deviances(np.concatenate(deviances, axis=1), degenerate)


def simulated(
    study: Study, curves: Sequence[Curve], sd: float, times: int, rng: Generator
) -> Deviances:
    """Responses for the real tokens, from the first curve plus a normal draw per unit."""
    count = study.cells.response.count
    several = np.flatnonzero(count > 1)
    truth = study.by_cell(curves[0].log_odds)
    units = RandomTerm(study.units, study.unit_count, np.ones((1, len(count))))
    noise = [(units, np.array([[sd**2]]))]

    def sample(size: int) -> tuple[Floats, Floats]:
        log_odds = with_fresh_effects(truth, noise, size, rng)
        if not _is_fine(study):
            return FAMILY.draw(log_odds, count, None, rng).total, count[None]
        hits = (rng.random(log_odds.shape) < logistic(log_odds)) * 1.0
        hits[:, several] = FAMILY.draw(log_odds[:, several], count[several], None, rng).total
        return hits, count[None]

    return _deviances(study, curves, map(sample, _batches(study, times)))


def bootstrapped(
    study: Study, curves: Sequence[Curve], by_unit: bool, times: int, rng: Generator
) -> Deviances:
    response = study.cells.response
    units = study.unit_count
    outcomes = np.append(response.total, response.count - response.total)

    def sample(size: int) -> tuple[Floats, Floats]:
        if by_unit:
            drawn = rng.multinomial(units, np.full(units, 1 / units), size).take(study.units, 1)
            return drawn * response.total, drawn * response.count
        hits, misses = np.split(
            rng.multinomial(int(outcomes.sum()), outcomes / outcomes.sum(), size) * 1.0, 2, axis=1
        )
        return hits, hits + misses

    return _deviances(study, curves, map(sample, _batches(study, times)))


def held_out_scores(
    study: Study, curves: Sequence[Curve], by_unit: bool, times: int, rng: Generator
) -> Floats:
    """Curves by mean absolute error, Brier score and log loss, over all held-out tokens."""
    response = study.cells.response
    units = study.unit_count
    outcomes = np.append(response.total, response.count - response.total)
    errors = np.zeros((len(curves), 3))
    tokens = 0.0
    for size in _batches(study, times):
        if by_unit:
            first_few = np.arange(units) < max(1, round(HELD_OUT * units))
            chosen = rng.permuted(np.tile(first_few, (size, 1)), axis=1)
            held = np.tile(chosen.take(study.units, 1), 2) * outcomes
        else:
            wanted = max(1, round(HELD_OUT * outcomes.sum()))
            draw = partial(rng.multivariate_hypergeometric, outcomes.astype(np.intp), wanted, size)
            held = (draw("count") if _is_fine(study) else draw("marginals")) * 1.0
        hits, misses = map(study.pooled, np.split(held, 2, axis=1))
        left_hits, left_misses = map(study.pooled, np.split(outcomes - held, 2, axis=1))
        tokens += held.sum()
        for row, curve in zip(errors, curves, strict=True):
            log_odds = curve.refitted(left_hits, left_hits + left_misses).log_odds
            p = logistic(log_odds).clip(1e-12, 1 - 1e-12)
            row += [
                np.sum(hits * (1 - p) + misses * p),
                np.sum(hits * (1 - p) ** 2 + misses * p**2),
                -np.sum(hits * np.log(p) + misses * np.log1p(-p)),
            ]
    return errors / tokens
