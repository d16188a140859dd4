"""Stored values as plain data, which JSON can hold, and back. Reading runs no code.

A value is {"tag", "fields"}, an array {"array", "shape", "base64"}, a dict {"map"}, and a number
that JSON lacks {"float"}.
"""

import base64
import math
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import Any, cast

import numpy as np

import varbrul_tree
from varbrul_tree.base import TAGGED, Stored

Plain = Any
DTYPES = {"b": "?", "i": "<i8", "f": "<f8"}


def plain(value: Any) -> Plain:
    if isinstance(value, Stored):
        tag = vars(type(value))["tag"]  # its own: one that it inherits would lose its fields
        return {
            "tag": tag,
            "fields": {f.name: plain(getattr(value, f.name)) for f in fields(cast(Any, value))},
        }
    if isinstance(value, np.ndarray):
        kind = value.dtype.kind
        raw = base64.b64encode(value.astype(DTYPES[kind]).tobytes()).decode()
        return {"array": kind, "shape": value.shape, "base64": raw}
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if isinstance(value, dict):
        return {"map": {key: plain(item) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return value


def built(value: Plain) -> Any:
    if isinstance(value, list):
        return tuple(map(built, value))
    if not isinstance(value, dict):
        return value
    if "tag" in value:
        return stored_types()[value["tag"]](**{k: built(v) for k, v in value["fields"].items()})
    if "array" in value:
        raw = bytearray(base64.b64decode(value["base64"]))
        return np.frombuffer(raw, DTYPES[value["array"]]).reshape(value["shape"])
    if "float" in value:
        return float(value["float"])
    return {key: built(item) for key, item in value["map"].items()}


@cache
def stored_types() -> Mapping[str, type]:
    """By tag. A type is known once its module is loaded, which some public function needs."""
    for name in dir(varbrul_tree):
        getattr(varbrul_tree, name)
    return TAGGED
