"""The whole argument, from the two fits to a sentence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    MANY,
    PULSES_PER_JOB,
    SEED,
    Column,
    Count,
    Floats,
    Number,
    Progress,
    Switch,
    creeping,
    part,
    public,
    require,
    run_jobs,
    silent,
)
from varbrul_tree.change import resample
from varbrul_tree.change.departure import Departure
from varbrul_tree.change.findings import SDS, Change
from varbrul_tree.change.study import Study, estimates
from varbrul_tree.data import GROUPED, INFERENCE, Variables, column, looks_continuous, sampled_by
from varbrul_tree.regression import Regression, Tester, likelihood_ratio

POOLING = 8
"""A cubic through 31 means is about as precise as one mean of so many times the samples."""


@public(
    time=Column(
        "The year of each text, or each speaker's year of birth.",
        "Which column holds the time?",
        numeric=True,
        other_than=["response"],
    ),
    contexts=Column(
        "Each context, such as a type of clause, gets its own height on the curve. It is also "
        "tested for changing at its own rate.",
        "Which columns are contexts?",
        enter="the predictors",
        most=MANY,
    ),
    inference=INFERENCE,
    unit=Column(
        "What the tokens were sampled by. Tokens of one author resemble each other, which can bend "
        "a curve that is really straight. With None, each time is a unit.",
        "By what were the tokens sampled: which column names the author, text or speaker?",
        enter="the speaker among the grouping factors",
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
    smooth=Switch(
        "To find the SD that matches the deviance, pool the samples of all SDs in one smooth "
        "curve. That is as precise as simulating each SD in full, and needs an eighth of the "
        "samples."
    ),
)
def change_over_time(
    data: pd.DataFrame,
    variables: Variables,
    time: str,
    *,
    contexts: Sequence[str] | None = None,
    unit: str | bool | None = True,
    sd: float | None = None,
    simulations: int = 2000,
    smooth: bool = True,
    seed: int = SEED.default,
    inference: str = INFERENCE.default,
    progress: Progress = silent,
) -> Change:
    """Test a straight line in log-odds against a quadratic, allowing for sampling by author.

    The rate and the 50% point are those of a mixed model. The predictors are the contexts, unless
    others are given.

    Example:
        >>> variables = vt.Variables("form", ["new"], ["clause"], random=["author"])
        >>> vt.change_over_time(vt.example("letters"), variables, "year", simulations=200)
    """
    unit = sampled_by(data, variables, unit, inference)
    if contexts is not None:
        variables = _with_contexts(data, variables, contexts)
    grouped = inference == GROUPED
    others = [name for name in variables.random if grouped and unit and name not in (unit, time)]
    study = Study.of(data, variables, time, unit, others)
    require(study.unit_count > 1, f"{study.unit} has one level only, so it cannot be the unit.")
    line = study.curve()
    bent = study.curve(study.square)
    require(
        not line.fit.separated,
        f"The variants do not overlap in {time}: one gives way to the other at once, so there is "
        "no curve to fit.",
    )
    require(
        np.isfinite(estimates(line.fit, study.trend).estimate).all(),
        f"The contexts fix {time}, so its effect cannot be told from theirs. Leave out a context.",
    )
    added = {"": study.square} | {name: study.cells.term(name, time) for name in study.contexts}
    rivals = {name: study.curve(term) if name else bent for name, term in added.items()}
    reported = line.fit, bent.fit
    tests = {}
    with creeping(part(progress, 0, 3), 10 * PULSES_PER_JOB):
        mixed_sds = study.sd_by_unit(), study.sd_by_unit(study.square)
        if grouped:
            tester = Tester(study.mixed, inference)
            final = Regression().final
            reported = final(tester, study.terms)[0], final(tester, [*study.terms, study.square])[0]
            tests = {name: tester.adding(study.terms, term) for name, term in added.items()}
    noise = mixed_sds[0] if sd is None else sd

    both = [line, bent]
    jobs: list[partial[Any]] = [
        *(partial(resample.simulated, study, [curve], each) for curve in both for each in SDS),
        partial(resample.simulated, study, [line, *rivals.values()], noise),
        *(partial(resample.bootstrapped, study, both, by_unit) for by_unit in (False, True)),
        *(partial(resample.held_out_scores, study, both, by_unit) for by_unit in (False, True)),
    ]
    per_sd = math.ceil(simulations / POOLING) if smooth else simulations
    times = [per_sd] * (2 * len(SDS)) + [simulations] * (len(jobs) - 2 * len(SDS))
    seeded = zip(jobs, times, np.random.SeedSequence(seed).spawn(len(jobs)), strict=True)
    curves = [len(job.args[1]) for job in jobs]
    fits = np.cumsum([0, *np.multiply(times, curves)])
    shares = (1 + 2 * fits / fits[-1]) / 3
    marks = np.linspace(0, 1, len(shares))
    *trials, null, by_token, by_unit, tokens_out, units_out = run_jobs(
        _run, seeded, len(jobs), lambda done: progress(float(np.interp(done, marks, shares)))
    )
    means = np.reshape([trial.by_curve.mean() for trial in trials], (2, -1))
    departures = {
        name: Departure(likelihood_ratio(line.fit, curve.fit), null.drop(i), tests.get(name))
        for i, (name, curve) in enumerate(rivals.items(), 1)
    }
    return Change(
        study=study,
        line=line,
        bent=bent,
        reported=reported,
        curvature=departures.pop(""),
        rates=departures,
        held_out=(tokens_out, units_out),
        bootstrap=(by_token.drop(), by_unit.drop()),
        mean_deviances=_smoothed(means) if smooth else means,
        mixed_sds=mixed_sds,
        sd=noise,
        sd_was_set=sd is not None,
        simulations=simulations,
        degenerate=sum(each.degenerate for each in (*trials, null, by_token, by_unit)),
        samples=per_sd * len(trials) + 3 * simulations,
        seed=seed,
    )


def _run(job: tuple[Callable[..., Any], int, np.random.SeedSequence]) -> Any:
    work, times, seed = job
    return work(times, np.random.default_rng(seed))


def _smoothed(means: Floats) -> Floats:
    """For each curve, a cubic in the variance. A mean's noise grows with the SD."""
    fits = (np.polynomial.Polynomial.fit(SDS**2, each, 3, w=1 / (0.3 + SDS)) for each in means)
    return np.array([fit(SDS**2) for fit in fits])


def _with_contexts(data: pd.DataFrame, variables: Variables, contexts: Sequence[str]) -> Variables:
    variables = variables.resolved(data)
    continuous = [
        name
        for name in contexts
        if variables.is_continuous(name)
        or (name not in variables.predictors and looks_continuous(column(data, name)))
    ]
    dropped = set(variables.predictors) - set(contexts)
    kept = variables.without(dropped | (set(variables.random) & set(contexts)))
    return replace(kept, predictors=contexts, continuous=continuous)
