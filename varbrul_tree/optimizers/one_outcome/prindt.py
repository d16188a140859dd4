"""The search that suits a response, and the tree on all tokens that it has to beat."""

from dataclasses import fields
from typing import Any, cast

import pandas as pd

from varbrul_tree.data.tokens import Sample, select_tokens
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require
from varbrul_tree.optimizers.engine.best_tree import BestTree
from varbrul_tree.optimizers.one_outcome.multi_class import BestTrees, MultiClass
from varbrul_tree.optimizers.one_outcome.numeric import Numeric
from varbrul_tree.optimizers.one_outcome.two_class import TwoClass
from varbrul_tree.progress import Progress, silent
from varbrul_tree.words import listed


def search_for(sample: Sample) -> type[TwoClass | MultiClass | Numeric]:
    return Numeric if not sample.classes else TwoClass if len(sample.classes) == 2 else MultiClass


def prindt(
    data: pd.DataFrame,
    variables: Variables,
    *,
    validation: pd.DataFrame | None = None,
    progress: Progress = silent,
    **parameters: Any,
) -> BestTree | BestTrees:
    """The best of many trees, each grown on part of the tokens.

    The parameters are those of `TwoClass`, `MultiClass` or `Numeric`, as suits the response.
    """
    response_only = variables.without(variables.columns[1:])
    kind = search_for(select_tokens(data, response_only, for_trees=True).sample)
    unsuited = parameters.keys() - {field.name for field in fields(kind)}
    require(not unsuited, f"The search for this response takes no {listed(sorted(unsuited))}.")
    return cast(BestTree | BestTrees, kind(**parameters).run(data, variables, progress, validation))
