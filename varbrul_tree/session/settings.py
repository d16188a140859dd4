"""The settings, and how they last from one run to the next."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from varbrul_tree.atomic import write_private
from varbrul_tree.errors import (
    UserError,
    require,
    require_replicates,
    require_seed,
    require_threshold,
)
from varbrul_tree.result import Display

VERSION = 1
MOST_DECIMALS = 15


@dataclass(frozen=True)
class Settings(Display):
    """Those beyond the display are copied into each step that uses them."""

    threshold: float | None = 0.05
    """None is automatic."""
    replicates: int = 0
    """For simulated p-values; 0 is the chi-squared test."""
    seed: int = 1
    reml: bool = False
    split_groups: bool = False

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        for name, value in values.items():
            require(name in asdict(self), f"There is no setting {name}.")
            kinds = (
                (float, int, type(None)) if name == "threshold" else (type(getattr(self, name)),)
            )
            require(type(value) in kinds, f"The setting {name} cannot be {value!r}.")
        new = replace(self, **values)
        require(0 <= new.decimals <= MOST_DECIMALS, f"Decimals run from 0 to {MOST_DECIMALS}.")
        require_threshold(new.threshold)
        require_replicates(new.replicates)
        require_seed(new.seed)
        return new

    def display(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(Display)}


def stored_settings(folder: Path) -> dict[str, Any]:
    """Those that differ from the defaults; none if the file is absent or damaged."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, UserError):
        stored = json.loads((folder / "settings.json").read_bytes())
        if stored["version"] == VERSION:
            values, standard = asdict(Settings().changed(stored["settings"])), asdict(Settings())
            return {name: value for name, value in values.items() if value != standard[name]}
    return {}


def store_settings(folder: Path, changes: Mapping[str, Any]) -> None:
    """Only the changes are written, so that another running program's changes stay."""
    content = json.dumps({"version": VERSION, "settings": {**stored_settings(folder), **changes}})
    write_private(folder / "settings.json", content)
