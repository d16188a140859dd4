"""The settings, and how they last from one run to the next."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from varbrul_tree.base import SEED, UserError, parameters_of, require, shared, write_private
from varbrul_tree.data import INFERENCE
from varbrul_tree.models import REML, REPLICATES, SPLIT_GROUPS, THRESHOLD
from varbrul_tree.results import Display

VERSION = 1


LABELS = {
    "silent": "silent runs",
    "intermediate": "intermediate models",
    "weights": "factor weights",
    "centred": "centring",
    "blups": "random effects",
    "replicates": "mixed p-values",
    "treatment": "contrasts",
    "seed": "random seed",
    "reml": "linear mixed models",
    "split_groups": "trees split on groups",
}
"""What users see, where that is not the setting's own name."""
STATES = {
    "silent": ("no", "yes"),
    "intermediate": ("best only", "shown"),
    "weights": ("hidden", "shown"),
    "centred": ("uncentred", "centred"),
    "blups": ("SD only", "listed"),
    "treatment": ("sum", "treatment"),
    "reml": ("ML", "REML"),
    "split_groups": ("no", "yes"),
}
"""What off and on are called."""


@dataclass(frozen=True)
class Settings(Display):
    """Those beyond the display are copied into each step that has a parameter of their name."""

    threshold: float | None = shared(THRESHOLD)
    replicates: int = shared(REPLICATES)
    seed: int = shared(SEED)
    reml: bool = shared(REML)
    split_groups: bool = shared(SPLIT_GROUPS)
    inference: str = shared(INFERENCE)

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        for name in values:
            require(name in parameters_of(self), f"There is no setting {name}.")
        return replace(self, **values)

    def described(self, name: str) -> str:
        value = getattr(self, name)
        if name in STATES:
            value = STATES[name][value]
        elif name == "replicates":
            value = f"simulated, {value}" if value else "likelihood ratio"
        return f"{LABELS.get(name, name)}: {'automatic' if value is None else value}"

    def differences(self) -> dict[str, Any]:
        """From the defaults."""
        standard = asdict(Settings())
        return {name: value for name, value in asdict(self).items() if value != standard[name]}

    def display(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in parameters_of(Display)}


def stored_settings(folder: Path) -> dict[str, Any]:
    """Those that differ from the defaults; none if the file is absent or damaged."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, UserError):
        stored = json.loads((folder / "settings.json").read_bytes())
        if stored["version"] == VERSION:
            return Settings().changed(stored["settings"]).differences()
    return {}


def store_settings(folder: Path, changes: Mapping[str, Any]) -> None:
    """Only the changes are written, so that another running program's changes stay."""
    content = json.dumps({"version": VERSION, "settings": {**stored_settings(folder), **changes}})
    write_private(folder / "settings.json", content)
