"""Every method of the R package PrInDT, under its name there."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from varbrul_tree.base import Parameter, parameters_of
from varbrul_tree.data import Variables, applying_levels
from varbrul_tree.tree_search.engine.recipe import Search
from varbrul_tree.tree_search.one_outcome.multi_class import MultiClass
from varbrul_tree.tree_search.one_outcome.nested import NestedUndersampling
from varbrul_tree.tree_search.one_outcome.shares import ShareGrid, ShareSearch
from varbrul_tree.tree_search.one_outcome.structured_classes import StructuredClasses
from varbrul_tree.tree_search.one_outcome.structured_numeric import StructuredNumeric
from varbrul_tree.tree_search.one_outcome.subsampling import Subsampling
from varbrul_tree.tree_search.one_outcome.two_class import TwoClass
from varbrul_tree.tree_search.one_outcome.whole import AllParts, Whole
from varbrul_tree.tree_search.several_outcomes import linked, simultaneous, two_stage

TWO = "two classes"
SEVERAL = "3+ variants"
NUMERIC = "a number"
TABLES = "2 tables with variables"


@dataclass(frozen=True)
class Method:
    kind: type[Any]
    needs: str
    about: str

    @property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(Search) | parameters_of(self.kind)


BASELINE = (
    "One tree on all tokens, with a flag if it has a forbidden split: the baseline that a search "
    "has to beat."
)

METHODS = {
    "PrInDT": Method(
        TwoClass,
        TWO,
        "A tree on all tokens often never predicts a rare variant. This grows many trees, each on "
        "the rare variant's tokens and a few of the others, and keeps the one with the best "
        "balanced accuracy on all tokens.",
    ),
    "PrInDTAll": Method(Whole, TWO, BASELINE),
    "PrInDTAllparts": Method(
        AllParts,
        TWO,
        "Cuts the dominant group into consecutive parts, and grows a tree on each with all of the "
        "other group, to show whether it matters which part is used.",
    ),
    "RePrInDT": Method(
        ShareGrid,
        TWO,
        "Runs PrInDT for several shares of each class, and ranks the predictors by how much the "
        "best trees lose when each is shuffled.",
    ),
    "OptPrInDT": Method(
        ShareSearch,
        TWO,
        "Tries ever finer grids of shares, starting down from those that you give, and then runs "
        "PrInDT at the best pair.",
    ),
    "NesPrInDT": Method(
        NestedUndersampling,
        TWO,
        "Draws as many tokens of the dominant group as the other group has, runs PrInDT on those, "
        "and does so several times. The winners are then scored on all tokens.",
    ),
    "PrInDTMulev": Method(
        MultiClass,
        SEVERAL,
        "Runs PrInDT for each variant against all the others, and predicts the variant whose own "
        "tree favours it most. Under grouped inference, ordered variants share one tree.",
    ),
    "PrInDTMulevAll": Method(Whole, SEVERAL, BASELINE),
    "PrInDTMulab": Method(
        two_stage.Labels,
        TWO,
        "For several present-or-absent labels on the same tokens, such as the languages on a "
        "sign: the best tree for each, alone and given the other labels.",
    ),
    "PrInDTMulabAll": Method(
        two_stage.WholeLabels, TWO, "As PrInDTMulab, with one tree on all tokens for each label."
    ),
    "PrInDTreg": Method(
        Subsampling,
        NUMERIC,
        "Grows many trees, each on some of the tokens and predictors, and keeps the one with the "
        "best R2 on all tokens.",
    ),
    "PrInDTregAll": Method(Whole, NUMERIC, BASELINE),
    "PrInDTCstruc": Method(
        StructuredClasses,
        TWO,
        "Draws whole speakers, or predictors, or both. The best tree shows which of them "
        "represent the whole best.",
    ),
    "PrInDTRstruc": Method(
        StructuredNumeric,
        NUMERIC,
        "As PrInDTCstruc, for a measurement. In versions c and d, PrInDTreg runs inside each draw.",
    ),
    "C2SPrInDT": Method(
        two_stage.TwoStageClasses,
        TWO,
        "Searches for each outcome, then again with the other outcomes' predictions as "
        "predictors. It works on new tokens whose outcomes are all unknown.",
    ),
    "R2SPrInDT": Method(
        two_stage.TwoStageNumeric,
        NUMERIC,
        "Searches for each measurement, then again with the others' predictions as predictors.",
    ),
    "SimCPrInDT": Method(
        simultaneous.SimultaneousClasses,
        TWO,
        "Lets the outcomes explain one another by their observed values. Each round offers some "
        "of the predictors; the best trees are picked singly and as a set.",
    ),
    "SimRPrInDT": Method(
        simultaneous.SimultaneousNumeric,
        NUMERIC,
        "Lets measurements explain one another by their observed values. Each round draws some "
        "of the speakers; the best trees are picked singly and as a set.",
    ),
    "Mix2SPrInDT": Method(
        linked.TwoStageLinked,
        TABLES,
        "For outcomes of any type in separate tables from the same speakers. Each speaker's "
        "predicted rate in one table becomes a predictor in the others. Load each table and "
        "choose its variables first.",
    ),
    "SimMixPrInDT": Method(
        linked.SimultaneousLinked,
        TABLES,
        "As Mix2SPrInDT, with each speaker's observed rates, and with rounds that draw some of "
        "the speakers.",
    ),
}


def response_kind(data: pd.DataFrame, variables: Variables) -> str:
    """In the terms in which methods say what they need."""
    variables = variables.response_only().resolved(data)
    if variables.is_continuous(variables.response):
        return NUMERIC
    if variables.application:
        return TWO
    return SEVERAL if len(applying_levels(data[variables.response])) > 2 else TWO
