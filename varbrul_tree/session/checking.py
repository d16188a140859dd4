"""Whether a recorded step is written as it must be. Lab books may be edited by hand.

What passes is fit for its function, so that any error but a `UserError` is then ours.
"""

import inspect
import json
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from varbrul_tree.base import (
    REQUIRED,
    Column,
    Levels,
    Parameter,
    Supplied,
    UserError,
    listed,
    parameters_of,
    require,
)
from varbrul_tree.data import Variables
from varbrul_tree.session.commands import Command, Gives, command_of
from varbrul_tree.storage import Reference, Settings, Step

_KINDS = {
    **dict.fromkeys(("data", "other", "second_data", "validation"), ("table", "model_table")),
    **dict.fromkeys(("model", "first", "second", "also"), ("model",)),
    **{kind: (kind,) for kind in ("variables", "adjustments", "display", "figure")},
    "models": ("model", "last"),
    "result": ("last", "model", "figure"),
}
"""What each parameter may take from a session. One that is not here may take any of these."""
_ANY_KIND = tuple(dict.fromkeys(kind for kinds in _KINDS.values() for kind in kinds))
_KEYWORDS: dict[str, Any] = {
    "groups": Sequence[Sequence[str]],
    "summarised": Sequence[Sequence[str]],
    "shares": Sequence[Mapping[str, Any]],
}
"""Those of `optimise` whose form neither its signature nor their kind gives."""
_CODES = ("application", "levels", "missing", "summarised", "where")
"""Beside any `Levels`, these hold codes, which may be written as numbers."""
_MAKING = (Gives.TABLE, Gives.OTHER_TABLE, Gives.ADJUSTMENT, Gives.MODEL)


def check_step(step: Step) -> None:
    command = command_of(step.action)
    if command.gives is Gives.FILE:  # it is never run again, and only its file is named
        require("path" in step.arguments, "It lacks path.")
        return
    declared = {
        name: parameter
        for name, parameter in command.parameters(step.arguments).items()
        if name not in ("state", "progress")
    }
    if step.action == "settings":  # it names only those that change
        declared = parameters_of(Settings)
    given = [*step.arguments, *step.inputs]
    for name in given:
        takes = listed(declared, 40) or "nothing"
        require(name in declared, f"It takes no {name}; it takes {takes}.")
        require(given.count(name) == 1, f"It has {name} twice.")
    for name, parameter in declared.items():
        require(name in given or parameter.default is not REQUIRED, f"It lacks {name}.")
    for name, value in step.arguments.items():
        _check_argument(name, value, declared[name], _annotations(command.name).get(name))
    for name, reference in step.inputs.items():
        require(isinstance(declared[name], Supplied), f"{name} must be given with =, not <-.")
        _check_input(name, reference, command)
    sources = [step.inputs[name][1] for name in ("data", "variables") if name in step.inputs]
    require(
        len({len(each) if isinstance(each, list) else 0 for each in sources}) < 2,
        "data and variables must name as many tables.",
    )
    require(
        step.output or command.gives not in _MAKING,
        'It lacks the line -> "name" for what it makes.',
    )


def _check_argument(name: str, value: Any, declared: Parameter, annotation: Any) -> None:
    if isinstance(declared, Supplied):
        is_default = declared.default is not REQUIRED and value in (None, [], ())
        require(is_default, f"{name} must be given with <-, not =.")
    elif type(declared) not in (Parameter, Column, Levels):
        try:
            declared.checked(name, value)
        except OverflowError:
            raise UserError(f"For {name}, the number is too large.") from None
    elif value is not None or declared.default is not None:
        if annotation is None and isinstance(declared, Column | Levels):
            annotation = Sequence[str] if declared.most > 1 else str
        require(
            _fits(value, annotation, isinstance(declared, Levels) or name in _CODES),
            f"For {name}, {json.dumps(value):.40} has the wrong form.",
        )


def _check_input(name: str, reference: Reference, command: Command) -> None:
    kind, source = reference
    kinds = _KINDS.get(name, _ANY_KIND)
    require(kind in kinds, f"{name} must come from {' or '.join(kinds)}, not from {kind}.")
    annotation = _annotations(command.name)[name]
    forms = [get_origin(each) for each in _alternatives(annotation)]
    if isinstance(source, list):
        fits = Sequence in forms and source and all(isinstance(each, str) for each in source)
        fits = fits and kind not in ("adjustments", "last")
    else:
        fits = isinstance(source, str | None) and (forms != [Sequence] or kind == "adjustments")
    require(fits, f"For {name}, {json.dumps(source):.40} has the wrong form.")


@cache
def _annotations(name: str) -> dict[str, Any]:
    keywords = {"choose_variables": get_type_hints(Variables), "optimise": _KEYWORDS}
    return keywords.get(name, {}) | get_type_hints(inspect.unwrap(command_of(name).function))


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _fits(value: Any, annotation: Any, codes: bool) -> bool:
    """As in Python, one name may stand for a list of one, and a code may be a number."""
    origin = get_origin(annotation)
    parts = get_args(annotation)
    if origin in (Union, UnionType):
        return any(_fits(value, each, codes) for each in parts)
    if origin is Sequence:
        if isinstance(value, list | tuple):
            return all(_fits(each, parts[0], codes) for each in value)
        return isinstance(value, str) and get_origin(parts[0]) not in (Sequence, Mapping)
    if origin is Mapping:
        return isinstance(value, dict) and all(_fits(v, parts[1], codes) for v in value.values())
    if annotation is str:
        return isinstance(value, str) or (codes and isinstance(value, int | float))
    if annotation in (int, float):
        return isinstance(value, int | float) and abs(value) <= sys.float_info.max
    return annotation in (None, Any) or isinstance(value, origin or annotation)
