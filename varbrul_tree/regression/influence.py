"""Refit a regression without each speaker, to see whether a conclusion rests on one person."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Column,
    Floats,
    Ints,
    Progress,
    UserError,
    public,
    require,
    run_jobs,
    silent,
)
from varbrul_tree.data import FEW_TOKENS, Names, Tokens, columns, likely_speaker, unit_noun
from varbrul_tree.models import LEVEL, Model
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.effects import Effects
from varbrul_tree.regression.estimation import estimate
from varbrul_tree.regression.influence_findings import SpeakerInfluence, TermInfluence
from varbrul_tree.regression.kinds import layout_of
from varbrul_tree.regression.model import RegressionModel, as_regression
from varbrul_tree.regression.significance import droppable
from varbrul_tree.regression.solution import FitOptions
from varbrul_tree.regression.statistics import Statistics
from varbrul_tree.regression.stepwise import StepwiseModel
from varbrul_tree.regression.tester import Precedent, Tester
from varbrul_tree.results import STANDARD

FEWEST_SPEAKERS = 3
VANISHED = 1e-6


@dataclass(frozen=True)
class _Retest:
    p: float
    effects: list[Effects]
    """For each variant that has its own."""


@dataclass(frozen=True, eq=False)
class _Analysis:
    """A model's tests, to be made on any tokens. Terms go by name, since levels may be lost."""

    terms: Sequence[Names]
    beside: Mapping[Names, Sequence[Names]]
    """For each term that is tested, the smaller model of its test."""
    inference: str
    start: Floats | None

    def on(self, tokens: Tokens, tester: Tester) -> list[_Retest] | None:
        """None if a fit does not converge."""
        cells = tester.cells
        options = FitOptions(covariance=False, start=self.start)
        fit = estimate(cells, cells.terms(self.terms), options)
        parts = layout_of(fit, Statistics.of(fit, cells), tokens.sample, STANDARD).parts().values()
        tester.remember(fit)  # the smaller models then start from it
        found = []
        for names, others in self.beside.items():
            term = cells.term(*names)
            test = tester.adding(cells.terms(others), term)
            found.append(_Retest(test.p, [part.effects()[term] for part in parts]))
        return found if all(each.converged for each in tester.fits.values()) else None


@public(
    speaker=Column(
        "The column whose levels are left out in turn. It need not be in the model.",
        "Which column names the speaker?",
        enter="the speaker among the grouping factors, or else the likeliest column",
    )
)
def speaker_influence(
    model: Model, data: pd.DataFrame, *, speaker: str | None = None, progress: Progress = silent
) -> SpeakerInfluence:
    """Refit and retest a regression without each speaker, on the table that it was fitted to.

    `to_frame()` has each term's range of p-values, and `table("Without")` every one of them.

    Example:
        >>> data = vt.example("interviews")
        >>> variables = vt.Variables("deletion", ["deleted"], ["sex"], random=["speaker"])
        >>> vt.speaker_influence(vt.one_level(data, variables), data)
    """
    model = as_regression(model)
    data = data.reset_index(drop=True)  # so that the tokens' index leads back to their rows
    tokens = model.tokens_in(data)
    speaker = speaker or _speaker_of(tokens, data)
    labels = pd.Series(tokens.variables.factor(data.loc[tokens.frame.index], speaker))
    names = columns.applying_levels(labels)
    require(
        len(names) >= FEWEST_SPEAKERS,
        f"Leaving one out needs at least {FEWEST_SPEAKERS} levels of {speaker}.",
    )
    require(
        speaker != tokens.variables.response,
        f"{speaker} is the response; name the speaker's column.",
    )
    codes = columns.recoded(labels, names)
    tested = [term for term, _ in model.tests] or droppable(model.fit.terms)
    require(tested, "The model has no predictors, so no conclusion could rest on a speaker.")
    analysis = _Analysis(
        [term.predictors for term in model.fit.terms],
        {term.predictors: [t.predictors for t in model.tested_beside(term)] for term in tested},
        model.recipe.inference,
        model.fit.theta,
    )
    tester = Tester(Cells.of(tokens), analysis.inference)
    whole = analysis.on(tokens, tester)
    if whole is None:
        raise UserError("The model does not converge with all speakers; simplify it first.")
    work = partial(_without, analysis, tester.precedent(), tokens, codes)
    refits = dict(zip(names, run_jobs(work, range(len(names)), len(names), progress), strict=True))
    done = {name: refit for name, refit in refits.items() if refit}
    require(done, f"The model cannot be fitted once any level of {speaker} is left out.")
    terms = [
        TermInfluence(
            term.name,
            whole[i].p,
            {name: refit[i].p for name, refit in done.items()},
            [name for name, refit in done.items() if _reverses(whole[i], refit[i])],
        )
        for i, term in enumerate(tested)
    ]
    counts = dict(zip(names, np.bincount(codes[codes >= 0]).tolist(), strict=True))
    return SpeakerInfluence(model, speaker, counts, terms, _threshold(model))


def _speaker_of(tokens: Tokens, data: pd.DataFrame) -> str:
    """A model's only grouping factor may be the word, which is not what is asked about."""
    grouping = next(iter(tokens.groups), None)
    if grouping is not None and unit_noun(grouping) == "speaker":
        return grouping
    likely = likely_speaker(data, [tokens.variables.response])
    if likely is None:
        raise UserError("No column looks like the speaker; name the one that is.")
    return likely


def _threshold(model: RegressionModel) -> float:
    """That by which its own summary calls a term significant."""
    stages = model.runs[-1].stages if isinstance(model, StepwiseModel) else ()
    return float(max((stage.threshold for stage in stages), default=LEVEL.default))


def _without(
    analysis: _Analysis, precedent: Precedent, tokens: Tokens, codes: Ints, code: int
) -> list[_Retest] | None:
    # Not Cells.only: merged cells cannot give up a speaker's share of their sum of squares.
    try:
        rest = tokens.subset(codes != code)
        tester = Tester(Cells.of(rest), analysis.inference)
        tester.follow(precedent)
        return analysis.on(rest, tester)
    except UserError:
        return None


def _reverses(before: _Retest, after: _Retest) -> bool:
    """Of several variants, only the one on which the term bears most is looked at."""
    if len(before.effects) != len(after.effects):  # a variant was one speaker's alone
        return False
    sizes = [np.abs(np.nan_to_num(e.estimates.estimate, neginf=0)).max() for e in before.effects]
    return _is_reversed(before.effects[np.argmax(sizes)], after.effects[np.argmax(sizes)])


def _is_reversed(before: Effects, after: Effects) -> bool:
    """Whether a slope changes sign, or the highest level falls below the lowest. As in a model's
    summary, rare levels count only if there are no others to compare."""
    old = dict(zip(before.labels, before.estimates.estimate.tolist(), strict=True))
    new = dict(zip(after.labels, after.estimates.estimate.tolist(), strict=True))
    known = [level for level in old if not math.isnan(old[level])]
    if before.are_slopes and len(old) == 1:
        return any(_is_opposite(old[level], new.get(level, math.nan)) for level in known)
    tokens = dict(zip(before.labels, before.tokens, strict=True))
    common = [level for level in known if tokens[level] >= FEW_TOKENS]
    ranked = sorted(common if common[1:] else known, key=old.__getitem__)
    if not ranked:
        return False
    gaps = (each.get(ranked[-1], math.nan) - each.get(ranked[0], math.nan) for each in (old, new))
    return _is_opposite(*gaps)


def _is_opposite(old: float, new: float) -> bool:
    """An effect that has vanished has no direction, whatever rounding has left of it."""
    return old * new < 0 and abs(new) > VANISHED * min(abs(old), 1)
