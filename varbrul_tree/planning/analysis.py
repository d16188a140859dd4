"""Power by simulation, from a pilot or from no data at all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    SEED,
    Column,
    Count,
    Number,
    Progress,
    Share,
    Switch,
    logit,
    parameter,
    part,
    public,
    require,
    shared,
    silent,
)
from varbrul_tree.data import INFERENCE, Variables, likely_speaker, unmodelled_groups
from varbrul_tree.models import LEVEL
from varbrul_tree.planning.assumed import Assumed
from varbrul_tree.planning.curve import PowerCurve
from varbrul_tree.planning.findings import Power
from varbrul_tree.planning.from_pilot import FromPilot
from varbrul_tree.planning.pilot import Pilot, pilot_tokens
from varbrul_tree.planning.scenario import Scenario
from varbrul_tree.regression import Cells, Term, Tester, simulate_and_refit

TOKENS = Count(
    "The tokens that each speaker gives. Two numbers or more show whether longer recordings help.",
    "How many tokens per speaker?",
    low=2,
    high=10_000,
    most=4,
)
LARGEST = 1e6
"""Of an effect or an SD, in any unit."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The sizes to try, and how each study is tested."""

    speakers: Sequence[int] = parameter(
        (10, 20, 40, 80),
        Count(
            "The numbers of speakers to try, in all groups together.",
            "How many speakers?",
            low=3,
            high=2_000,
            most=8,
        ),
    )
    tokens: Sequence[int] | None = parameter(None, replace(TOKENS, enter="as in the pilot"))
    simulations: int = parameter(
        200,
        Count(
            "The studies that are simulated for each size. With 200, power is known to within "
            "about 7 points; with 1,000, to within 3.",
            "How many simulations of each size?",
            low=10,
            high=100_000,
        ),
    )
    threshold: float = shared(LEVEL)
    seed: int = shared(SEED)
    inference: str = shared(INFERENCE)

    def power(self, scenario: Scenario, progress: Progress) -> Power:
        require(self.speakers, "Give at least one number of speakers.")
        speakers = sorted(set(self.speakers))
        tokens: Sequence[int | None] = sorted(set(self.tokens)) if self.tokens else [None]
        population = scenario.population()
        test = partial(_p_value, population.terms, population.tested, self.inference)
        sizes = list(product(tokens, speakers))
        found = []
        # Every size has the same seed, so a row does not depend on which others are asked for.
        for i, (each, people) in enumerate(sizes):
            draw = partial(population.study, people, each)
            share = part(progress, i, len(sizes))
            found.append(simulate_and_refit(draw, test, self.simulations, self.seed, share))
        p = np.reshape(found, (len(tokens), len(speakers), self.simulations))
        curves = [
            PowerCurve(each or population.tokens_per_speaker, speakers, own < self.threshold)
            for each, own in zip(tokens, p, strict=True)
        ]
        untested = int(np.isnan(p).sum())
        return Power(scenario, curves, untested, self.threshold, self.inference, self.seed)


def _p_value(terms: Sequence[Term], tested: Term, inference: str, study: Cells) -> float:
    return Tester(study, inference).dropping(terms, tested).p


@public(
    Plan,
    predictor=Column("The predictor whose effect the study is to find.", "Which predictor?"),
    effect=Number(
        "The smallest effect that would matter, in log-odds or in the response's units. For a "
        "factor it is the gap between the pilot's highest level and its lowest; any others keep "
        "their places between. For a number it is the slope per unit. 1 log-odds is the gap "
        "between 38% and 62%.",
        "How large an effect?",
        enter="the pilot's estimate, which is probably too large",
        low=-LARGEST,
        high=LARGEST,
    ),
)
def power(
    data: pd.DataFrame,
    variables: Variables,
    predictor: str,
    *,
    effect: float | None = None,
    speakers: Sequence[int] = Plan.speakers,
    tokens: Sequence[int] | None = Plan.tokens,
    simulations: int = Plan.simulations,
    threshold: float = Plan.threshold,
    seed: int = Plan.seed,
    inference: str = Plan.inference,
    progress: Progress = silent,
) -> Power:
    """How often studies like a pilot, but of other sizes, would find a predictor's effect.

    New speakers take the contexts of the pilot's, and differ as much as they do.

    Example:
        >>> data = vt.example("interviews")
        >>> variables = vt.Variables("deletion", ["deleted"], ["sex"], random=["speaker"])
        >>> vt.power(data, variables, "sex", effect=1.0, speakers=[12, 24], simulations=20)
    """
    pilot = Pilot(pilot_tokens(data, variables), predictor)
    size = pilot.estimate if effect is None else effect
    cautions = unmodelled_groups(data, variables)
    if likely_speaker(data, [variables.response]) not in (None, pilot.speaker.column):
        cautions.append(f"Here a speaker is a level of {pilot.speaker.column}.")
    scenario = FromPilot(pilot, size, effect is None, cautions)
    plan = Plan(
        speakers=speakers,
        tokens=tokens,
        simulations=simulations,
        threshold=threshold,
        seed=seed,
        inference=inference,
    )
    return plan.power(scenario, progress)


@public(
    Plan,
    speaker_sd=Number(
        "How much speakers differ, in log-odds or in the response's units. Around a rate of 50%, "
        "two thirds of speakers lie between 38% and 62% if it is 0.5, and between 27% and 73% if "
        "it is 1. A published mixed model of a similar variable is the best guide.",
        "What is the SD of speakers?",
        low=0,
        high=LARGEST,
    ),
    rates=Share(
        "The effect as a typical speaker's two rates, one for each group or context.",
        "Which two rates, such as 30% 50%?",
        enter="give the effect in log-odds instead",
        most=2,
    ),
    effect=Number(
        "In place of two rates, the smallest gap that would matter, in log-odds or in the "
        "response's units. 1 log-odds is the gap between 38% and 62%.",
        "How large an effect?",
        low=-LARGEST,
        high=LARGEST,
    ),
    rate=Share(
        "With an effect in log-odds, a typical speaker's rate midway between the two levels.",
        "What is the overall rate?",
        enter="50%",
    ),
    within=Switch(
        "Style varies within each speaker, who gives half of their tokens in each context. Sex "
        "lies between speakers, and makes two equal groups of them.",
        "Does the predictor vary within each speaker?",
    ),
    effect_sd=Number(
        "How much speakers differ in an effect within them. If it is half the effect, one "
        "speaker in 44 goes the other way.",
        "What is the SD of speakers' own effects?",
        low=0,
        high=LARGEST,
    ),
    residual_sd=Number(
        "For a measurement, how much one speaker's tokens differ in one context.",
        "What is the SD of one speaker's tokens?",
        enter="the response is binary",
        above=0,
        high=LARGEST,
    ),
    tokens=TOKENS,
)
def power_without_data(
    *,
    speaker_sd: float,
    rates: Sequence[float] | None = None,
    effect: float | None = None,
    rate: float | None = None,
    within: bool = False,
    effect_sd: float = 0,
    residual_sd: float | None = None,
    speakers: Sequence[int] = Plan.speakers,
    tokens: Sequence[int] = (30, 100),
    simulations: int = Plan.simulations,
    threshold: float = Plan.threshold,
    seed: int = Plan.seed,
    inference: str = Plan.inference,
    progress: Progress = silent,
) -> Power:
    """How often studies of several sizes would find a gap between two groups or two contexts.

    Example:
        >>> vt.power_without_data(rates=[0.3, 0.5], speaker_sd=0.8, speakers=[24], simulations=20)
    """
    require(tokens, "Give at least one number of tokens per speaker.")
    require(
        within or not effect_sd,
        "Speakers have effects of their own only if the predictor varies within them.",
    )
    require(
        residual_sd is None or (rates is None and rate is None),
        "A measurement has no rates; give its effect in its own units.",
    )
    midpoint, gap = _midpoint_and_gap(rates, effect, rate)
    scenario = Assumed(gap, midpoint, speaker_sd, within, effect_sd, residual_sd)
    plan = Plan(
        speakers=speakers,
        tokens=tokens,
        simulations=simulations,
        threshold=threshold,
        seed=seed,
        inference=inference,
    )
    return plan.power(scenario, progress)


def _midpoint_and_gap(
    rates: Sequence[float] | None, effect: float | None, rate: float | None
) -> tuple[float, float]:
    require(1 not in (rate, *(rates or ())), "A rate of 100% leaves nothing to vary; give less.")
    if rates is None and effect is not None:
        return float(logit(np.array(rate or 0.5))), effect
    require(
        len(rates or ()) == 2 and effect is None and rate is None,
        "Give either two rates, or the size of the effect with the overall rate.",
    )
    first, second = logit(np.array(rates))
    return float(first + second) / 2, float(second - first)
