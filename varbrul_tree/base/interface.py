"""What makes a function public: its arguments are checked, and `help()` explains each."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, TypeVar, cast

from varbrul_tree.base.errors import UserError
from varbrul_tree.base.parameters import REQUIRED, SEED, Parameter, Supplied, Switch, parameters_of
from varbrul_tree.base.words import listed

Function = TypeVar("Function", bound=Callable[..., Any])
Parameters = dict[str, Parameter]
Further = Callable[[Mapping[str, Any]], Parameters]

USUAL: Parameters = {
    "data": Supplied("The tokens, as a DataFrame with a row for each."),
    "variables": Supplied("A `Variables`: the response, predictors and grouping factors."),
    "model": Supplied("A fitted model."),
    "result": Supplied("What an analysis returned."),
    "display": Supplied("A `Display`: the decimals, centring and contrasts."),
    "progress": Supplied("A function that is called now and then with the share that is done."),
    "path": Parameter("The file's name."),
    "overwrite": Switch("Replace the file if it exists."),
    "seed": SEED,
}


class WrongArguments(UserError, TypeError):
    """A call that does not fit its function."""


@dataclass(frozen=True)
class Interface:
    """The parameters of a public function."""

    own: Parameters
    further: Further | None
    """For one that takes others too, depending on the arguments."""

    def parameters(self, arguments: Mapping[str, Any]) -> Parameters:
        return self.own | (self.further(arguments) if self.further else {})


def public(*sources: type | Further, **declared: Parameter) -> Callable[[Function], Function]:
    """Each parameter is `declared` here, or is a field of a recipe among the `sources`, or is
    usual. A source that is no class gives the parameters behind `**keywords`."""
    recipes = [source for source in sources if isinstance(source, type)]
    further = next((source for source in sources if not isinstance(source, type)), None)

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        known = dict(USUAL)
        for recipe in reversed(recipes):
            known |= parameters_of(recipe)
        known |= declared
        own = {
            name: replace(known[name], default=argument.default)
            for name, argument in signature.parameters.items()
            if argument.kind is not argument.VAR_KEYWORD
        }

        @wraps(function)
        def checking(*arguments: Any, **named: Any) -> Any:
            try:
                call = signature.bind(*arguments, **named)
            except TypeError as error:
                raise WrongArguments(
                    f"{function.__name__}: {error}. It takes {listed(own, 40)}."
                ) from None
            for name in own.keys() & call.arguments.keys():
                call.arguments[name] = own[name].checked(name, call.arguments[name])
            return function(*call.args, **call.kwargs)

        checking.__doc__ = documented(function.__doc__, own)
        vars(checking)["interface"] = Interface(own, further)
        return cast(Function, checking)

    return decorate


def interface_of(function: Callable[..., Any]) -> Interface:
    return cast(Interface, vars(function)["interface"])


def documented(docstring: str | None, parameters: Parameters, defaults: bool = False) -> str:
    """A docstring, with the arguments put in before its example. `defaults` is for those that
    no signature shows."""
    about, heading, example = inspect.cleandoc(docstring or "").partition("Example:")
    lines = [about.strip(), "", "Args:"]
    for name, declared in parameters.items():
        shown = f"={declared.default!r}" if defaults and declared.default is not REQUIRED else ""
        said = [f"{name}{shown}: {declared.explanation()}"]
        if limits := declared.limits():
            said.append(f"{'Each is' if declared.most > 1 else 'It is'} {limits}.")
        if declared.enter and declared.default is not REQUIRED:
            said.append(f"Default: {declared.enter.replace('{', '<').replace('}', '>')}.")
        lines += textwrap.wrap(
            " ".join(said), 76, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
    return "\n".join([*lines, "", heading + example]).strip()
