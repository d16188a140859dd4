"""The whole argument, from the two fits to a sentence."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.change import resample
from varbrul_tree.change.findings import SDS, Change, Departure
from varbrul_tree.change.study import SQUARE, TIME, Study
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require, require_seed
from varbrul_tree.parallel import run_jobs
from varbrul_tree.progress import Progress, silent
from varbrul_tree.regression.likelihood_ratio import likelihood_ratio

MOST_SIMULATIONS = 100_000


def change_over_time(
    data: pd.DataFrame,
    variables: Variables,
    time: str,
    *,
    unit: str | bool | None = True,
    sd: float | None = None,
    simulations: int = 2000,
    seed: int = 1,
    progress: Progress = silent,
) -> Change:
    """Test a straight line in log-odds against a quadratic, allowing for sampling by author.

    The predictors are contexts. `unit` is what tokens were sampled by: by default the first
    grouping factor, and with None each value of `time`. `sd` is the noise between units; by
    default, what a mixed model estimates.
    """
    require(
        19 <= simulations <= MOST_SIMULATIONS,
        f"The simulations must number from 19 to {MOST_SIMULATIONS:,}.",
    )
    require(0 <= (sd or 0) <= 10, "The SD runs from 0 to 10.")
    require_seed(seed)
    study = Study.of(data, variables, time, variables.unit(unit))
    require(study.unit_count > 1, f"{study.unit} has one level only, so it cannot be the unit.")
    line, bent = study.curve(), study.curve((SQUARE,))
    require(
        not line.fit.separated,
        f"The variants do not overlap in {time}: one gives way to the other at once, so there is "
        "no curve to fit.",
    )
    require(
        np.isfinite(line.fit.estimates(line.fit.design.contrasts((TIME,), {}))).all(),
        f"The contexts fix {time}, so its effect cannot be told from theirs. Leave out a context.",
    )
    mixed_sds = study.sd_by_unit(), study.sd_by_unit((SQUARE,))
    noise = mixed_sds[0] if sd is None else sd
    rivals = {"": bent} | {name: study.curve((name, TIME)) for name in study.contexts}

    both = [line, bent]
    jobs: list[Callable[..., Any]] = [
        *(partial(resample.simulated, study, [curve], each) for curve in both for each in SDS),
        partial(resample.simulated, study, [line, *rivals.values()], noise),
        *(partial(resample.bootstrapped, study, both, by_unit) for by_unit in (False, True)),
        *(partial(resample.held_out_scores, study, both, by_unit) for by_unit in (False, True)),
    ]
    seeded = zip(jobs, np.random.SeedSequence(seed).spawn(len(jobs)), strict=True)
    *trials, null, by_token, by_unit, tokens_out, units_out = run_jobs(
        partial(_run, simulations), seeded, len(jobs), progress
    )
    departures = {
        name: Departure(likelihood_ratio(line.fit, curve.fit), null.drop(i))
        for i, (name, curve) in enumerate(rivals.items(), 1)
    }
    return Change(
        study=study,
        line=line,
        bent=bent,
        curvature=departures.pop(""),
        rates=departures,
        held_out=(tokens_out, units_out),
        bootstrap=(by_token.drop(), by_unit.drop()),
        mean_deviances=np.reshape([trial.by_curve.mean() for trial in trials], (2, -1)),
        mixed_sds=mixed_sds,
        sd=noise,
        simulations=simulations,
        degenerate=sum(each.degenerate for each in (*trials, null, by_token, by_unit)),
        samples=simulations * (len(trials) + 3),
        seed=seed,
    )


def _run(times: int, job: tuple[Callable[..., Any], np.random.SeedSequence]) -> Any:
    return job[0](times, np.random.default_rng(job[1]))
