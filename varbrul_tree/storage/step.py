"""A step: a named call with plain arguments."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

Reference = tuple[str, Any]
"""A kind of thing that a session holds, and its name (or a list of names)."""

READING = ("load", "load_other", "load_model")
"""The actions that read a file."""


def now() -> str:
    return datetime.now().strftime("%Y-%m-%d %H:%M:%S")


@dataclass(frozen=True)
class Step:
    action: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """Only what JSON can hold: names of columns and levels, never menu numbers."""
    inputs: Mapping[str, Reference] = field(default_factory=dict)
    """For each parameter that the session supplies, where from."""
    output: str | None = None
    """The name of the table or model that it makes or changes."""
    checksum: str | None = None
    """The SHA-256 of the file that it read."""
    time: str = field(default_factory=now)

    @property
    def source(self) -> str | None:
        """The file that it reads."""
        return self.arguments.get("path") if self.action in READING else None

    @property
    def name(self) -> str:
        """Its action, for a sentence."""
        return self.action.replace("_", " ")

    def takes(self, kind: str) -> bool:
        return any(own == kind for own, _ in self.inputs.values())

    def references(self) -> Iterator[Reference]:
        """Its inputs, with a list of names taken apart."""
        for kind, names in self.inputs.values():
            for name in names if isinstance(names, list) else [names]:
                yield kind, name

    def placeless(self) -> "Step":
        """What stays the same when its file moves or is corrected."""
        arguments = {name: value for name, value in self.arguments.items() if name != "path"}
        return replace(self, arguments=arguments, checksum=None)
