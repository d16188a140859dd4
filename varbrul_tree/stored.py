"""Frozen dataclasses to JSON and back. Reading builds only our own types and runs no code."""

import base64
import dataclasses
import json
import math
from typing import Any, Self

import numpy as np

import varbrul_tree
from varbrul_tree.errors import UserError

_TYPES: dict[str, type] = {}
_DTYPES = {"b": "?", "i": "<i8", "f": "<f8"}


class Stored:
    """A dataclass that turns into JSON. Its name and fields are part of the project format."""

    def __init_subclass__(cls) -> None:
        _TYPES[cls.__name__] = cls

    def __post_init__(self) -> None:
        """Hold lists as tuples, so that a value equals itself when it is read back."""
        for name, value in vars(self).items():
            if isinstance(value, list):
                object.__setattr__(self, name, _frozen(value))

    def to_json(self) -> str:
        return json.dumps(_plain(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        for name in dir(varbrul_tree):  # a type is known once its module is loaded
            getattr(varbrul_tree, name)
        try:
            value = _built(json.loads(text))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise UserError(f"This is not a stored {cls.__name__}: {error}.") from error
        if not isinstance(value, cls):
            raise UserError(f"This is not a stored {cls.__name__}.")
        return value


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _plain(value: Any) -> Any:
    if isinstance(value, Stored) and dataclasses.is_dataclass(value):
        fields = {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
        return {"type": type(value).__name__, "fields": fields}
    if isinstance(value, np.ndarray):
        kind = value.dtype.kind
        raw = base64.b64encode(value.astype(_DTYPES[kind]).tobytes()).decode()
        return {"array": kind, "shape": value.shape, "base64": raw}
    if isinstance(value, np.generic):
        return _plain(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if isinstance(value, dict):
        return {"map": {key: _plain(item) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value


def _built(value: Any) -> Any:
    match value:
        case list():
            return tuple(map(_built, value))
        case {"type": name, "fields": fields}:
            return _TYPES[name](**{key: _built(item) for key, item in fields.items()})
        case {"array": kind, "shape": shape, "base64": raw}:
            return np.frombuffer(bytearray(base64.b64decode(raw)), _DTYPES[kind]).reshape(shape)
        case {"float": text}:
            return float(text)
        case dict():
            return {key: _built(item) for key, item in value["map"].items()}
    return value
