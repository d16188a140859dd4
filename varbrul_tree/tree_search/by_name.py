"""Any PrInDT method, called by its name."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from varbrul_tree.base import (
    REQUIRED,
    Choice,
    Parameter,
    Progress,
    UserError,
    WrongArguments,
    documented,
    listed,
    parameters_of,
    public,
    require,
    silent,
)
from varbrul_tree.data import Variables
from varbrul_tree.tree_search.engine.parameters import VALIDATION
from varbrul_tree.tree_search.engine.recipe import Search
from varbrul_tree.tree_search.methods import METHODS, TABLES, response_kind
from varbrul_tree.tree_search.one_outcome.whole import Whole
from varbrul_tree.tree_search.several_outcomes.composite import Composite
from varbrul_tree.tree_search.several_outcomes.same_tokens import SameTokens

METHOD = Choice("R's name for it.", options=list(METHODS))


def _parameters(arguments: Mapping[str, Any]) -> dict[str, Parameter]:
    return METHODS[METHOD.checked("method", arguments.get("method"))].parameters


@public(_parameters, method=METHOD)
def prindt_method(method: str, **parameters: Any) -> Any:
    """A method with its parameters, which `help(vt.optimise)` lists. One for a single outcome
    can join a comparison.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> further = vt.prindt_method("RePrInDT", repetitions=9)
        >>> vt.compare(vt.example("department_store"), variables, also=[further], repetitions=9)
    """
    kind = METHODS[method].kind
    known = METHODS[method].parameters
    if unknown := [name for name in parameters if name not in known]:
        raise WrongArguments(f"{method} takes no {listed(unknown)}. It takes {listed(known, 40)}.")
    if needed := [n for n, p in known.items() if p.default is REQUIRED and n not in parameters]:
        raise WrongArguments(f"{method} needs {listed(needed)}.")
    if issubclass(kind, Composite):
        shared = {
            name: parameters.pop(name) for name in parameters_of(Search) if name in parameters
        }
        parameters["base"] = Whole(**shared)
    return kind(**parameters)


def _suited(data: Any, variables: Any, method: str, parameters: Mapping[str, Any]) -> Any:
    chosen = prindt_method(method, **parameters)
    needs = METHODS[method].needs
    is_one_table = isinstance(data, pd.DataFrame)
    require(
        is_one_table != (needs == TABLES),
        f"{method} takes {'several tables' if is_one_table else 'one table'}.",
    )
    if isinstance(chosen, Search) and (kind := response_kind(data, variables)) != needs:
        raise UserError(f"{method} needs {needs}, and {variables.response} is {kind}.")
    return chosen


@public(_parameters, method=METHOD, validation=VALIDATION)
def optimise(
    data: pd.DataFrame | Sequence[pd.DataFrame],
    variables: Variables | Sequence[Variables],
    method: str,
    *,
    validation: pd.DataFrame | None = None,
    progress: Progress = silent,
    **parameters: Any,
) -> Any:
    """Run any PrInDT method. The two Mix methods take lists of tables and variables.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"], ["following", "style"])
        >>> vt.optimise(vt.example("interviews"), variables, "NesPrInDT", factor="sex", rounds=3)
    """
    chosen = _suited(data, variables, method, parameters)
    if validation is None:
        return chosen.run(data, variables, progress)
    require(isinstance(chosen, Search), f"{method} takes no validation table.")
    return chosen.run(data, variables, progress, validation)


@public(_parameters, method=METHOD)
def tree_count(data: Any, variables: Any, method: str, **parameters: Any) -> int:
    """How many trees `optimise` would grow.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> vt.tree_count(vt.example("department_store"), variables, "OptPrInDT")
    """
    chosen = _suited(data, variables, method, parameters)
    if isinstance(chosen, Search):
        return chosen.tree_count(chosen.offered(chosen.select(data, variables)))
    if isinstance(chosen, SameTokens):
        return chosen.tree_count(chosen.ground(data, variables))
    return int(chosen.tree_count(chosen.tasks(data, variables)))


def _catalogue() -> str:
    """The keywords depend on the method, so `help()` lists them for each."""
    shared = parameters_of(Search)
    parts = [documented("Every method takes these keywords.", shared, defaults=True)]
    for name, method in METHODS.items():
        about = textwrap.fill(f"{name}, for {method.needs}. {method.about}", 76)
        own = {key: each for key, each in method.parameters.items() if key not in shared}
        parts.append(documented(about, own, defaults=True))
    return "\n\n".join(parts)


optimise.__doc__ = f"{optimise.__doc__}\n\n{_catalogue()}"
