"""The whole argument, from the two fits to a sentence."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    SEED,
    Column,
    Count,
    Number,
    Progress,
    public,
    require,
    run_jobs,
    silent,
)
from varbrul_tree.change import resample
from varbrul_tree.change.findings import SDS, Change, Departure
from varbrul_tree.change.study import Study
from varbrul_tree.data import Variables
from varbrul_tree.regression import likelihood_ratio


@public(
    time=Column(
        "The year of each text, or each speaker's year of birth.",
        "Which column holds the time?",
        numeric=True,
        other_than=["response"],
    ),
    unit=Column(
        "What the tokens were sampled by. Tokens of one author resemble each other, which can bend "
        "a curve that is really straight. With None, each time is a unit.",
        "By what were the tokens sampled: which column names the author, text or speaker?",
        enter="the first grouping factor",
    ),
    sd=Number(
        "The noise between units, in log-odds, with which the straight line is simulated.",
        "Which SD of noise?",
        enter="the mixed model's",
        low=0,
        high=10,
    ),
    simulations=Count(
        "More give steadier p-values.", "How many simulations?", low=19, high=100_000
    ),
)
def change_over_time(
    data: pd.DataFrame,
    variables: Variables,
    time: str,
    *,
    unit: str | bool | None = True,
    sd: float | None = None,
    simulations: int = 2000,
    seed: int = SEED.default,
    progress: Progress = silent,
) -> Change:
    """Test a straight line in log-odds against a quadratic, allowing for sampling by author.

    The predictors are contexts, each of which is also tested for changing at its own rate.

    Example:
        >>> variables = vt.Variables("form", ["new"], ["clause"], random=["author"])
        >>> vt.change_over_time(vt.example("letters"), variables, "year", simulations=200)
    """
    study = Study.of(data, variables, time, variables.unit(unit))
    require(study.unit_count > 1, f"{study.unit} has one level only, so it cannot be the unit.")
    line = study.curve()
    bent = study.curve(study.square)
    require(
        not line.fit.separated,
        f"The variants do not overlap in {time}: one gives way to the other at once, so there is "
        "no curve to fit.",
    )
    require(
        np.isfinite(line.estimates(study.trend).estimate).all(),
        f"The contexts fix {time}, so its effect cannot be told from theirs. Leave out a context.",
    )
    mixed_sds = study.sd_by_unit(), study.sd_by_unit(study.square)
    noise = mixed_sds[0] if sd is None else sd
    rivals = {"": bent} | {
        name: study.curve(study.cells.term(name, time)) for name in study.contexts
    }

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
