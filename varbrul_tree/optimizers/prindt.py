"""The search that suits a response, and the tree on all tokens that it has to beat."""

from dataclasses import dataclass, fields
from typing import Any, cast

import pandas as pd

from varbrul_tree.data.tokens import Sample, Tokens, select_tokens
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require
from varbrul_tree.optimizers.best_tree import BestTree, Search
from varbrul_tree.optimizers.multi_class import BestTrees, MultiClass
from varbrul_tree.optimizers.numeric import Numeric
from varbrul_tree.optimizers.two_class import TwoClass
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
    kind = search_for(select_tokens(data, variables, for_trees=True).sample)
    unsuited = parameters.keys() - {field.name for field in fields(kind)}
    require(not unsuited, f"The search for this response takes no {listed(sorted(unsuited))}.")
    return cast(BestTree | BestTrees, kind(**parameters).run(data, variables, progress, validation))


@dataclass(frozen=True, kw_only=True)
class Whole(Search):
    """PrInDTAll, PrInDTMulevAll and PrInDTregAll."""

    def name(self, sample: Sample) -> str:
        return "prindt_all"

    def describe(self) -> str:
        return f"PrInDTAll, one tree on all tokens ({self.conditions()})"

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        return self.whole(self.searcher(tokens, validation), validation)


def prindt_all(data: pd.DataFrame, variables: Variables, **parameters: Any) -> BestTree:
    """PrInDT's baseline: one tree on all tokens. The parameters are those of `Whole`."""
    return cast(BestTree, Whole(**parameters).run(data, variables))
