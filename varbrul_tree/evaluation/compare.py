"""Regression and trees on the same tokens and the same folds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Column,
    Count,
    Floats,
    Progress,
    Supplied,
    Switch,
    concordance,
    counted,
    listed,
    public,
    require,
    silent,
    unique_names,
)
from varbrul_tree.data import (
    GROUPED,
    INFERENCE,
    Sample,
    Tokens,
    Variables,
    codes_of,
    sampled_by,
    select_tokens,
    unit_noun,
)
from varbrul_tree.evaluation.bootstrap import resampled_scores, widened_scores
from varbrul_tree.evaluation.comparison import Comparison, Contestant
from varbrul_tree.evaluation.folds import Validated, cross_validate, folds_of_tokens, folds_of_units
from varbrul_tree.evaluation.references import AllPredictors, Baseline, possible_curves
from varbrul_tree.models import Model, Recipe
from varbrul_tree.regression import Regression
from varbrul_tree.tree_search import TwoClass, search_for, trees_grown
from varbrul_tree.trees import Ctree


@public(
    TwoClass,
    hold_out=Column(
        "Models are scored on speakers whom they have not seen, as a claim about a community "
        "requires. Without a speaker column (None), single tokens are held out, which flatters the "
        "models.",
        "Which column names the speaker?",
        enter="the speaker among the grouping factors",
    ),
    also=Supplied("Further models or recipes, which are refitted in each fold."),
    repetitions=trees_grown(" in each fold's search", fewest=1),
    folds=Count("Into how many parts the speakers are dealt.", low=2),
    curves=Switch(
        "Add a regression with curves, since trees would otherwise win wherever an effect bends."
    ),
)
def compare(
    data: pd.DataFrame,
    variables: Variables,
    *,
    hold_out: str | bool | None = True,
    also: Sequence[Model | Recipe] = (),
    folds: int = 10,
    curves: bool = True,
    repetitions: int = TwoClass.repetitions,
    split_groups: bool = TwoClass.split_groups,
    seed: int = TwoClass.seed,
    inference: str = INFERENCE.default,
    progress: Progress = silent,
) -> Comparison:
    """Score each kind of model on the tokens it was fitted to, and on held-out ones.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"], ["following"], random=["speaker"])
        >>> vt.compare(vt.example("interviews"), variables, repetitions=99).to_frame()
    """
    speaker = sampled_by(data, variables, hold_out, inference)
    require(speaker != variables.response, "The response cannot be what is held out.")
    further = [each.recipe if isinstance(each, Model) else each for each in also]
    needed = [*filter(None, [speaker]), *(name for recipe in further for name in recipe.columns())]
    tokens = select_tokens(data, variables, also=needed)
    sample = tokens.sample
    rng = np.random.default_rng(seed)
    require(
        sample.variables.predictors,
        " ".join([*sample.remarks(), "A comparison needs a predictor."]),
    )

    unit = np.arange(len(tokens))
    if speaker:
        unit = codes_of(tokens.occurring(speaker))
        require(unit.max(), f"{speaker} has one level only, so none can be held out.")
    folds = min(folds, int(unit.max()) + 1)
    fold = folds_of_units(unit, folds, rng) if speaker else folds_of_tokens(tokens, folds, rng)

    standard = _standard(
        sample, curves and bool(possible_curves(tokens)), repetitions, split_groups, seed
    )
    every = (
        replace(r.for_prediction(), inference=inference)
        for r in (*standard, *further)
        if not (isinstance(r, Regression) and r.terms is None)
    )
    recipes = list(dict.fromkeys(every))
    grouped = inference == GROUPED
    # With single tokens held out, their speakers are known, as the user asked.
    unseen = list(tokens.groups)[0 if speaker else 1 :] if grouped else []
    names = unique_names([recipe.name(sample) for recipe in recipes])
    validated: dict[str, Validated] = {}
    twins = {}
    warnings = []
    if not speaker or unit_noun(speaker) != "speaker":
        warnings.append("No speakers were held out, so scores on new speakers may be lower.")
    notes = [
        f"{name} is as you ran it: {r.describe()}."
        for name, r in zip(names, recipes, strict=True)
        if name != r.name(sample)
    ]
    warnings += [
        f"{name} is flattered if its terms were chosen after seeing these tokens; a stepwise run "
        "chooses afresh in each fold."
        for name, recipe in zip(names, recipes, strict=True)
        if isinstance(recipe, Regression)
    ]
    notes += [
        f"The {model.title()} had other variables; its method is used on these."
        for model in also
        if isinstance(model, Model) and not _same_variables(model, variables, sample)
    ]
    for name, found in zip(
        names, cross_validate(tokens, recipes, fold, unseen, progress), strict=True
    ):
        if found.whole.failure:
            warnings.append(f"{name} is left out. {found.whole.failure}")
            continue
        twin = next((n for n, other in validated.items() if grouped and found.is_like(other)), None)
        if twin:
            notes.append(f"{name} predicts exactly as {twin} does, so they share a row.")
            twins[name] = twin
            if recipes.index(found.recipe) >= len(standard):
                continue
        validated[name] = found
        if found.failures:
            where = counted(len(found.failures), "fold")
            warnings.append(f"In {where} the baseline stands in for {name}. {found.failures[0]}")
    decided = [found.held_out.decided for found in validated.values()]
    widened = None
    if grouped:
        others = [name for name in unseen if speaker and name != speaker]
        learnt = [*filter(partial(_has_properties, tokens), others)]
        widened = tuple(filter(None, [speaker, *learnt]))
        resampled = widened_scores(
            tokens, decided, [unit, *(tokens.groups[n] for n in learnt)], rng
        )
        if others:
            notes.append(f"Held-out levels of {listed(others)} count as unseen for every model.")
    else:
        resampled = resampled_scores(tokens, decided, unit, rng)
    rows = [
        _contestant(name, found, tokens, scores)
        for (name, found), scores in zip(validated.items(), resampled, strict=True)
    ]
    return Comparison(
        sample,
        tuple(rows),
        speaker,
        int(unit.max()) + 1,
        folds,
        seed,
        tuple(notes),
        tuple(warnings),
        twins,
        widened,
    )


def _same_variables(model: Model, chosen: Variables, sample: Sample) -> bool:
    """A tree keeps constant predictors, and may also have split on the grouping factors."""
    theirs = model.sample.variables
    predictors = set(theirs.predictors) - set(chosen.random)
    alike = predictors in (set(chosen.predictors), set(sample.variables.predictors))
    return alike and theirs.response == chosen.response


def _has_properties(tokens: Tokens, group: str) -> bool:
    """If so, a model can learn about its levels through a predictor."""
    return any(tokens.constant_within(name, group) for name in tokens.variables.predictors)


def _standard(
    sample: Sample, curves: bool, repetitions: int, split_groups: bool, seed: int
) -> list[Recipe]:
    return [
        Baseline(int(np.argmax(sample.shares or [0]))),
        AllPredictors(mixed=False),
        *([AllPredictors(mixed=True)] if sample.variables.random else []),
        *([AllPredictors(mixed=False, curves=True)] if curves else []),
        Ctree(split_groups=split_groups),
        search_for(sample)(repetitions=repetitions, split_groups=split_groups, seed=seed),
    ]


def _contestant(name: str, found: Validated, tokens: Tokens, resampled: Floats) -> Contestant:
    both = found.whole.predictions, found.held_out
    fitted, held_out = (tokens.agreement(predictions.decided) for predictions in both)
    area = at_half = None
    if tokens.sample.classes:
        members = {c: (tokens.codes == c) * 1.0 for c in np.unique(tokens.codes)}
        areas = [
            concordance(found.held_out.margins[:, c], hit, 1 - hit) for c, hit in members.items()
        ]
        area = float(np.mean(areas))
        if not (found.whole.undersampled or isinstance(found.recipe, Baseline)):
            first, second = (tokens.agreement(predictions.likeliest).score for predictions in both)
            at_half = first, second
    return Contestant(
        name, found.recipe, found.whole.size, fitted, held_out, resampled, area, at_half
    )
