"""The search that suits a response, and the tree on all tokens that it has to beat."""

from collections.abc import Sequence
from typing import cast

import pandas as pd

from varbrul_tree.base import Progress, listed, parameters_of, public, require, silent
from varbrul_tree.data import INFERENCE, Sample, Variables, select_tokens
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.engine.parameters import VALIDATION, trees_grown
from varbrul_tree.tree_search.engine.recipe import Search
from varbrul_tree.tree_search.one_outcome.multi_class import BestTrees, MultiClass
from varbrul_tree.tree_search.one_outcome.subsampling import Subsampling
from varbrul_tree.tree_search.one_outcome.two_class import TwoClass


def search_for(sample: Sample) -> type[TwoClass | MultiClass | Subsampling]:
    return (
        Subsampling if not sample.classes else TwoClass if len(sample.classes) == 2 else MultiClass
    )


@public(
    TwoClass,
    Subsampling,
    validation=VALIDATION,
    repetitions=trees_grown(", per variant or per pair of shares if there are several", fewest=1),
)
def prindt(
    data: pd.DataFrame,
    variables: Variables,
    *,
    repetitions: int = TwoClass.repetitions,
    large: float | None = TwoClass.large,
    small: float = TwoClass.small,
    stratify: str | None = TwoClass.stratify,
    least_per_level: int = TwoClass.least_per_level,
    element: str | None = TwoClass.element,
    element_threshold: float = TwoClass.element_threshold,
    token_shares: Sequence[float] = Subsampling.token_shares,
    predictor_shares: Sequence[float] = Subsampling.predictor_shares,
    forbidden: Sequence[str] = Search.forbidden,
    threshold: float = Search.threshold,
    alpha: float = Search.alpha,
    min_split: float | None = Search.min_split,
    min_leaf: float | None = Search.min_leaf,
    max_depth: int = Search.max_depth,
    split_groups: bool = Search.split_groups,
    seed: int = Search.seed,
    inference: str = INFERENCE.default,
    validation: pd.DataFrame | None = None,
    progress: Progress = silent,
) -> BestTree | BestTrees:
    """The best of many trees, each grown on part of the tokens.

    It is PrInDT for two classes, PrInDTMulev for several variants, and PrInDTreg for a
    measurement. The arguments from `large` to `element_threshold` are for two classes, and the
    next two for a measurement.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"], ["following", "style"])
        >>> vt.prindt(vt.example("interviews"), variables, repetitions=99).score
    """
    arguments = dict(locals())
    kind: type[TwoClass | MultiClass | Subsampling] = TwoClass
    if not variables.application:
        kind = search_for(select_tokens(data, variables.response_only(), for_trees=True).sample)
    suited = parameters_of(kind)
    others = parameters_of(TwoClass) | parameters_of(Subsampling)
    unsuited = [n for n, p in others.items() if n not in suited and arguments[n] != p.default]
    require(not unsuited, f"The search for this response takes no {listed(unsuited)}.")
    search = kind(**{name: arguments[name] for name in suited})
    return cast(BestTree | BestTrees, search.run(data, variables, progress, validation))
