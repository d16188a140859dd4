"""How far apart are the grammars of several groups?"""

from dataclasses import replace
from functools import partial
from itertools import combinations, compress
from typing import cast

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    SEED,
    Count,
    Ints,
    Progress,
    UserError,
    listed,
    part,
    public,
    require,
    run_jobs,
    silent,
)
from varbrul_tree.data import INFERENCE, Tokens, Variables
from varbrul_tree.evaluation.distances_result import GrammarDistances
from varbrul_tree.evaluation.grammar import Coding, Grammar
from varbrul_tree.evaluation.group_tokens import BY, ComparedGroups
from varbrul_tree.evaluation.shuffles import Dealing, shuffle_test
from varbrul_tree.evaluation.vadis import distances
from varbrul_tree.models import LEVEL
from varbrul_tree.trees import Forest, ForestModel

MOST_GROUPS = 200


def _regression(coding: Coding, codes: Ints, inference: str, group: int) -> Grammar | str:
    """A group's grammar, or why it has none."""
    try:
        return coding.grammar(codes == group, inference)
    except UserError as error:
        return str(error)


def _importance(forest: Forest, tokens: Tokens) -> dict[str, float]:
    return cast(ForestModel, forest.fit(tokens)).importance


def _unchosen_speaker(groups: ComparedGroups) -> list[str]:
    speaker = next(iter(groups.units), None)
    if speaker in (None, groups.by, groups.single, *groups.within.random):
        return []
    return [f"{speaker} is not a grouping factor, so the models take its tokens as independent."]


@public(
    by=BY,
    shuffles=Count(
        "Speakers are dealt to the groups at random this many times, to see what distances chance "
        "gives. With 0 there is no test.",
        "How many shuffles?",
        low=0,
        high=9_999,
    ),
    trees=Count("The trees in each group's forest, which ranks the predictors.", r="ntree"),
    threshold=LEVEL,
    seed=SEED,
    inference=INFERENCE,
)
def grammar_distances(
    data: pd.DataFrame,
    variables: Variables,
    by: str,
    *,
    shuffles: int = 199,
    trees: int = Forest.trees,
    threshold: float = LEVEL.default,
    seed: int = SEED.default,
    inference: str = INFERENCE.default,
    progress: Progress = silent,
) -> GrammarDistances:
    """Distances between groups in the significance, strength and ranking of their constraints.

    This is VADIS (Szmrecsanyi, Grafmiller and Rosseel 2019), with a test against groups of shuffled
    speakers. The result has `core_score`, `p`, `matrix()` and, for each pair, `to_frame()`.

    Example:
        >>> predictors = ["following", "morphology", "style"]
        >>> variables = vt.Variables("deletion", ["deleted"], predictors, random=["speaker"])
        >>> vt.grammar_distances(vt.example("interviews"), variables, "sex", shuffles=20, trees=50)
    """
    groups = ComparedGroups.of(data, variables, by)
    count = len(groups.names)
    require(count <= MOST_GROUPS, f"{by} has {count:,} levels, and the most is {MOST_GROUPS}.")
    straight = replace(groups.variables, curves=())
    require(straight.predictors[1:], f"A ranking needs at least two predictors beside {by}.")
    tokens = groups.pooled.using(straight).subset(groups.codes >= 0)
    codes = groups.codes[groups.codes >= 0]
    coding = Coding.of(tokens, codes)
    stages = 3 if shuffles else 2

    work = partial(_regression, coding, codes, inference)
    found = [*run_jobs(work, range(count), count, part(progress, 0, stages))]
    failures = {n: why for n, why in zip(groups.names, found, strict=True) if isinstance(why, str)}
    fitted = {code: each for code, each in enumerate(found) if not isinstance(each, str)}
    notes = groups.notes(failures)
    require(len(fitted) > 1, " ".join(["Distances need the models of two groups.", *notes]))
    names = [groups.names[code] for code in fitted]

    forest = Forest(trees=trees, conditional=True, seed=seed, inference=inference)
    each = (tokens.subset(codes == code) for code in fitted)
    ranked = run_jobs(partial(_importance, forest), each, len(fitted), part(progress, 1, stages))
    grammars = [
        replace(grammar, importance=np.array([importance[name] for name in coding.predictors]))
        for grammar, importance in zip(fitted.values(), ranked, strict=True)
    ]
    apart = distances(grammars, threshold)
    if unlike := next(compress(combinations(names, 2), np.isnan(apart[0])), None):
        first, second = unlike
        raise UserError(
            f"{first} and {second} have no coefficient in common that both can test; merge rare "
            "levels, or exclude one of them."
        )

    test = None
    if shuffles:
        rng = np.random.default_rng(seed)
        kept = np.isin(codes, [*fitted])
        units = {name: unit[groups.codes >= 0][kept] for name, unit in groups.units.items()}
        dealing = Dealing.of(
            np.searchsorted([*fitted], codes[kept]),
            {} if groups.single else units,
            tokens.codes[kept] if tokens.sample.classes else np.zeros_like(codes[kept]),
            rng,
        )
        among = replace(coding, cells=coding.cells.only(kept))
        test = shuffle_test(among, dealing, threshold, shuffles, rng, part(progress, 2, stages))
        if not test:
            notes.append("There is no test: the groups are too small for the shuffles' models.")
    if curves := groups.variables.curves:
        notes.append(f"For the distances, a straight line replaces the curve of {listed(curves)}.")
    return GrammarDistances(
        by,
        replace(groups.pooled.sample, variables=straight),
        dict(zip(names, grammars, strict=True)),
        np.bincount(codes)[[*fitted]].tolist(),
        coding.labels(),
        coding.against(),
        apart,
        test,
        forest,
        threshold,
        [*notes, *_unchosen_speaker(groups)],
    )
