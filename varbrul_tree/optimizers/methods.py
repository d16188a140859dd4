"""Every method of the R package PrInDT, under its name there."""

from collections.abc import Sequence
from dataclasses import MISSING, fields
from typing import Any

import pandas as pd

from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import require
from varbrul_tree.optimizers.engine.best_tree import Search
from varbrul_tree.optimizers.one_outcome.balanced import Balanced
from varbrul_tree.optimizers.one_outcome.multi_class import MultiClass
from varbrul_tree.optimizers.one_outcome.numeric import Numeric
from varbrul_tree.optimizers.one_outcome.shares import ShareGrid, ShareSearch
from varbrul_tree.optimizers.one_outcome.structured import StructuredClasses, StructuredNumeric
from varbrul_tree.optimizers.one_outcome.two_class import TwoClass
from varbrul_tree.optimizers.one_outcome.whole import AllParts, Whole
from varbrul_tree.optimizers.several_outcomes import linked, simultaneous, two_stage
from varbrul_tree.optimizers.several_outcomes.composite import Composite
from varbrul_tree.optimizers.several_outcomes.same_tokens import SameTokens
from varbrul_tree.progress import Progress, silent
from varbrul_tree.words import listed

METHODS: dict[str, type[Any]] = {
    "PrInDT": TwoClass,
    "PrInDTAll": Whole,
    "PrInDTAllparts": AllParts,
    "RePrInDT": ShareGrid,
    "OptPrInDT": ShareSearch,
    "NesPrInDT": Balanced,
    "PrInDTMulev": MultiClass,
    "PrInDTMulevAll": Whole,
    "PrInDTMulab": two_stage.Labels,
    "PrInDTMulabAll": two_stage.WholeLabels,
    "PrInDTreg": Numeric,
    "PrInDTregAll": Whole,
    "PrInDTCstruc": StructuredClasses,
    "PrInDTRstruc": StructuredNumeric,
    "C2SPrInDT": two_stage.TwoStageClasses,
    "R2SPrInDT": two_stage.TwoStageNumeric,
    "SimCPrInDT": simultaneous.SimultaneousClasses,
    "SimRPrInDT": simultaneous.SimultaneousNumeric,
    "Mix2SPrInDT": linked.TwoStageLinked,
    "SimMixPrInDT": linked.SimultaneousLinked,
}


def prindt_method(method: str, **parameters: Any) -> Any:
    """A method with its parameters. One for a single outcome is a recipe, which can be compared."""
    require(method in METHODS, f"There is no method {method}; there are {listed(METHODS, 30)}.")
    kind = METHODS[method]
    if issubclass(kind, Composite):
        shared = {f.name: parameters.pop(f.name) for f in fields(Search) if f.name in parameters}
        parameters["base"] = Whole(**shared)
    unknown = parameters.keys() - {f.name for f in fields(kind)}
    require(not unknown, f"{method} takes no {listed(sorted(unknown))}.")
    needed = [f.name for f in fields(kind) if f.default is MISSING and f.name not in parameters]
    require(not needed, f"{method} needs {listed(needed)}.")
    return kind(**parameters)


def optimise(
    data: pd.DataFrame | Sequence[pd.DataFrame],
    variables: Variables | Sequence[Variables],
    method: str,
    *,
    validation: pd.DataFrame | None = None,
    progress: Progress = silent,
    **parameters: Any,
) -> Any:
    """Run a method by R's name for it. The two Mix methods take lists of tables and variables."""
    chosen = prindt_method(method, **parameters)
    several = isinstance(chosen, linked.Linked)
    require(
        several != isinstance(data, pd.DataFrame),
        f"{method} takes {'several tables' if several else 'one table'}.",
    )
    if validation is None:
        return chosen.run(data, variables, progress)
    require(isinstance(chosen, Search), f"{method} takes no validation table.")
    return chosen.run(data, variables, progress, validation)


def tree_count(data: Any, variables: Any, method: str, **parameters: Any) -> int:
    """How many trees `optimise` would grow."""
    chosen = prindt_method(method, **parameters)
    if isinstance(chosen, Search):
        return chosen.tree_count(chosen.offered(chosen.select(data, variables)))
    if isinstance(chosen, SameTokens):
        return chosen.tree_count(chosen.ground(data, variables))
    return int(chosen.tree_count(chosen.tasks(data, variables)))
