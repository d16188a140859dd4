"""The one simulate-and-refit loop, which serves simulated p-values and power alike."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator, SeedSequence

from varbrul_tree.base import Floats, Progress, UserError, run_jobs, silent
from varbrul_tree.regression.cells import Cells

REPLICATES_PER_JOB = 10

Draw = Callable[[Generator], Cells]
Refit = Callable[[Cells], float]


def simulate_and_refit(
    draw: Draw, refit: Refit, replicates: int, seed: int, progress: Progress = silent
) -> Floats:
    """What `refit` finds in each of some drawn data sets; NaN for one that cannot be fitted."""
    seeds = SeedSequence(seed).spawn(replicates)
    jobs = [seeds[i : i + REPLICATES_PER_JOB] for i in range(0, replicates, REPLICATES_PER_JOB)]
    return np.concatenate(list(run_jobs(partial(_job, draw, refit), jobs, len(jobs), progress)))


def _job(draw: Draw, refit: Refit, seeds: list[SeedSequence]) -> list[float]:
    found = []
    for seed in seeds:
        cells = draw(np.random.default_rng(seed))
        try:
            found.append(refit(cells))
        except UserError:
            found.append(math.nan)
    return found
