"""MuPDAR: where do target speakers depart from what reference speakers would have done?"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    SEED,
    Choice,
    Column,
    Floats,
    Levels,
    Progress,
    UserError,
    counted,
    fresh_names,
    listed,
    public,
    require,
    silent,
)
from varbrul_tree.data import (
    GROUPED,
    INFERENCE,
    Sample,
    Tokens,
    Variables,
    coded,
    has_level,
    select_tokens,
    tokens_like,
    with_all_variants,
)
from varbrul_tree.evaluation.departures import departures
from varbrul_tree.evaluation.mupdar_result import Mupdar
from varbrul_tree.evaluation.references import AllPredictors
from varbrul_tree.evaluation.watched import expected_by, stages
from varbrul_tree.models import Model, Recipe
from varbrul_tree.tree_search import search_for
from varbrul_tree.trees import Ctree, Forest

MODELS: dict[str, Callable[[Sample, int], Recipe]] = {
    "prindt": lambda sample, seed: search_for(sample)(seed=seed),
    "ctree": lambda sample, seed: Ctree(),
    "forest": lambda sample, seed: Forest(seed=seed),
    "regression": lambda sample, seed: AllPredictors(mixed=False),
    "mixed": lambda sample, seed: AllPredictors(mixed=True),
}
DEVIATIONS = {"match": "match or mismatch", "probability": "probability of the variant used"}
GROUPS = (
    "The reference, such as native speakers, sets the norm. The target, such as learners, is "
    "measured against it."
)


def _fitted(
    model: str,
    seed: int,
    inference: str,
    data: pd.DataFrame,
    variables: Variables,
    progress: Progress,
) -> tuple[Model, Tokens, float]:
    tokens = select_tokens(data, variables, for_trees=model not in ("regression", "mixed"))
    fitting, scoring = stages(progress, 3, 1)
    found = replace(MODELS[model](tokens.sample, seed), inference=inference).fit(tokens, fitting)
    score = getattr(found, "score", None)
    if not score:
        score = tokens.agreement(found.decide(expected_by(found, tokens, scoring))).score
    progress(1)
    return found, tokens, score


@public(
    group=Column(GROUPS, "Which column holds the groups?", other_than=["response"]),
    reference=Levels(
        "The levels of the group whose model sets the norm.",
        "Which levels are the reference?",
        of="group",
    ),
    target=Levels(
        "The levels that are measured against it. Without any, only the reference is modelled.",
        "Which are the target?",
        of="group",
    ),
    model=Choice(
        "It is used for both steps. 'regression' has no random effects.",
        "Which kind of model?",
        options=list(MODELS),
    ),
    deviation=Choice(
        "How a categorical response deviates. The probability keeps more information.",
        "What is a deviation?",
        options=DEVIATIONS,
    ),
    inference=INFERENCE,
)
def mupdar(
    data: pd.DataFrame,
    variables: Variables,
    group: str,
    reference: Sequence[str],
    target: Sequence[str] = (),
    *,
    model: str = "prindt",
    deviation: str = "match",
    seed: int = SEED.default,
    inference: str = INFERENCE.default,
    progress: Progress = silent,
) -> Mupdar:
    """Model reference speakers, predict target speakers from that, and find where those depart.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"], ["following"], random=["speaker"])
        >>> vt.mupdar(vt.example("interviews"), variables, "sex", ["female"], ["male"])
    """
    require(group != variables.response, "The groups cannot be the response's own variants.")
    require(
        reference and set(reference).isdisjoint(target),
        "The reference and the target must be different levels.",
    )
    variables = variables.resolved(data).without([group])
    data = with_all_variants(data, variables)
    if model == "regression" and inference != GROUPED:
        variables = variables.fixed_only()
    require(
        model != "mixed" or variables.random, "A mixed model needs a grouping factor; choose one."
    )
    norm = data[has_level(data, group, reference)]
    fitting = partial(_fitted, model, seed, inference)
    on_reference, predicting, testing, on_target = stages(
        progress, 4, 1, 12 if inference == GROUPED else 0, 4
    )
    first, known, score = fitting(norm, variables, on_reference if target else progress)
    found = Mupdar(f"{group} = {listed(reference)}", first, score)
    if not target:
        return found

    own = data[has_level(data, group, target)]
    tokens = tokens_like(known.sample, own.reset_index(drop=True))
    expected = expected_by(first, tokens, predicting)
    predictable = ~np.isnan(expected.reshape(len(tokens), -1)[:, 0])
    tally = tokens.sample.tally
    notes = [f"{tally}."]
    cautions = [f"In the target, {tally}."] if tally.left_out else []
    if not predictable.all():
        lost = f"{counted(int((~predictable).sum()), 'token')} with a missing predictor."
        notes.append(f"Also left out: {lost}")
        cautions.append(f"Left out of the target: {lost}")
    require(predictable.any(), "No target token has all the predictors.")
    tokens = tokens.subset(predictable)
    own = own.iloc[tokens.frame.index]
    values, meaning = _deviations(first, tokens, expected[predictable], deviation)
    unseen = int(first.sample.unseen_in(own).sum())
    lacking = f"{counted(unseen, 'token')} have a level that the reference lacks."
    notes += [lacking, f"{meaning}: {values.mean():.4g}."]
    cautions += [lacking] if unseen else []

    (name,) = fresh_names(["deviation"], data.columns)
    if first.sample.classes and deviation == "match":
        own = own.assign(**{name: coded(values.astype(np.intp), ["match", "mismatch"])})
        second = replace(variables, response=name, application=["mismatch"])
    else:
        own = own.assign(**{name: values})
        continuous = [*(variables.continuous or ()), name]
        second = replace(variables, response=name, application=[], continuous=continuous)
    found = replace(
        found,
        target_name=f"{group} = {listed(target)}",
        deviations=pd.Series(values, own.index),
        notes=tuple(notes),
        cautions=tuple(cautions),
        average=meaning.lower(),
        grouped=inference == GROUPED,
    )
    if found.grouped:
        recipe = replace(MODELS[model](first.sample, seed), inference=inference)
        try:
            tested = departures(recipe, known, tokens, seed, testing)
            found = replace(found, departures=tested)
        except UserError as error:
            found = found.lacking(f"Departures cannot be tested. {error}")
    try:
        fitted, _, score = fitting(own, second, on_target)
    except UserError as error:
        if found.grouped:
            return found
        return found.lacking(f"The deviations cannot be modelled. {error}")
    return replace(found, deviation=fitted, deviation_score=score)


def _deviations(model: Model, tokens: Tokens, expected: Floats, kind: str) -> tuple[Floats, str]:
    """With what their mean stands for."""
    if not tokens.sample.classes:
        return tokens.values - expected, "Mean of observed minus predicted"
    if kind == "match":
        mismatch = model.decide(expected) != tokens.codes
        return mismatch * 1.0, "Share of tokens that are not as predicted"
    own = expected[np.arange(len(tokens)), tokens.codes]
    return own, "Mean probability of the variant that was used"
