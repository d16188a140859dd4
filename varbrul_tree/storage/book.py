"""The lab book: steps as readable text, and back."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from varbrul_tree import __version__
from varbrul_tree.base import FilePath, UserError, require
from varbrul_tree.data import contents
from varbrul_tree.storage.format_1.steps import migrated_step
from varbrul_tree.storage.step import Step

BOOK_SUFFIX = ".labbook"
VERSION = 2
HEADING = "varbrul_tree lab book, format "
END = "end"
MOST_BYTES = 50_000_000

_STEP = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) +(\w+)")
_ARGUMENT = re.compile(r"\s+(\w+) *= *(.+)")
_INPUT = re.compile(r"\s+(\w+) *<- *(\w+) *(.*)")
_OUTPUT = re.compile(r'\s+-> *(".*")')
_CHECKSUM = re.compile(r"\s+sha256 +(\w+)")
_MADE_WITH = re.compile(r'version +(\w+) +(".*")')
_PROJECT = re.compile(r'project +(".*")')


def _json(value: Any) -> str:
    # Only a line feed ends a line here, and JSON escapes that; the rest just shows more safely.
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text
    )


def step_text(step: Step) -> str:
    lines = [f"{step.time}  {step.action}"]
    for name, (kind, source) in step.inputs.items():
        lines.append(f"{name} <- {kind}{'' if source is None else ' ' + _json(source)}")
    lines += [f"{name} = {_json(value)}" for name, value in step.arguments.items()]
    if step.checksum:
        lines.append(f"sha256 {step.checksum}")
    if step.output:
        lines.append(f"-> {_json(step.output)}")
    return "\n    ".join(lines)


def relative_path(path: str, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return path


@dataclass(frozen=True)
class Book:
    """In memory, its paths are absolute. In a file, they are relative to that file's folder."""

    steps: tuple[Step, ...]
    project: str | None = None
    """A project file that holds the data and models of some of the steps."""
    made_with: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The versions that its file names. It is always written with today's."""
    path: str | None = field(default=None, compare=False)
    """The file that it was read from."""

    @property
    def folder(self) -> Path:
        return Path(self.path or "").parent

    def caveats(self) -> list[str]:
        """Why its steps may not give exactly what they gave."""
        then = self.made_with.get("numpy", np.__version__)
        is_random = any("seed" in step.arguments for step in self.steps)
        if is_random and then.split(".")[:2] != np.__version__.split(".")[:2]:
            return [
                f"This work was done with numpy {then}, and this is {np.__version__}. Its random "
                "draws may differ, and with them searches, forests and simulated p-values."
            ]
        return []

    def text(self, folder: Path | None = None) -> str:
        opening = [
            f"{HEADING}{VERSION}",
            f"version varbrul_tree {_json(__version__)}",
            f"version numpy {_json(np.__version__)}",
        ]
        if self.project:
            opening.append(f"project {_json(self.project)}")
        parts = ["\n".join(opening)]
        for step in self.steps:
            if folder and "path" in step.arguments:
                step = with_path(step, relative_path(step.arguments["path"], folder))
            parts.append(step_text(step))
        return "\n\n".join([*parts, END]) + "\n"

    @classmethod
    def parse(cls, text: str, folder: Path) -> "Book":
        heading, *lines = re.split("\r\n|\r|\n", text.strip())
        require(
            heading.startswith(HEADING), "This is not a lab book: its first line does not say so."
        )
        version = heading.removeprefix(HEADING).strip()
        require(
            version in ("1", str(VERSION)),
            f"This lab book has format {version}; upgrade to open it.",
        )
        require(
            lines and lines.pop() == END,
            f"This lab book is cut short: its last line should be '{END}'.",
        )
        steps: list[Step] = []
        project = None
        made_with = {}
        for number, line in enumerate(map(str.rstrip, lines), 2):
            try:
                if match := _STEP.fullmatch(line):
                    steps.append(Step(match[2], time=match[1]))
                elif match := _MADE_WITH.fullmatch(line):
                    made_with[match[1]] = json.loads(match[2])
                elif match := _PROJECT.fullmatch(line):
                    project = _absolute(json.loads(match[1]), folder)
                elif line and not line.lstrip().startswith("#"):
                    steps[-1] = _with_line(steps[-1], line, folder)
            except (ValueError, IndexError, TypeError, RecursionError) as error:
                raise UserError(
                    f"Line {number} of the lab book cannot be read: {line.strip()[:60]}"
                ) from error
        if version == "1":
            steps = [migrated_step(step) for step in steps]
        return cls(tuple(steps), project, made_with)

    @classmethod
    def read(cls, path: FilePath) -> "Book":
        raw = contents(path)
        require(len(raw) <= MOST_BYTES, f"{path} is too large to be a lab book.")
        file = Path(os.path.abspath(os.path.expanduser(path)))
        try:
            return replace(cls.parse(raw.decode("utf-8-sig"), file.parent), path=str(file))
        except UnicodeError as error:
            raise UserError(f"{path} is not a lab book: it is not UTF-8 text.") from error


def with_path(step: Step, path: str) -> Step:
    return replace(step, arguments={**step.arguments, "path": path})


def _absolute(path: str, folder: Path) -> str:
    if b"\0" in os.fsencode(path):
        raise ValueError(path)
    return os.path.normpath(folder / path)


def _with_line(step: Step, line: str, folder: Path) -> Step:
    if match := _INPUT.fullmatch(line):
        return replace(
            step, inputs={**step.inputs, match[1]: (match[2], json.loads(match[3] or "null"))}
        )
    if match := _ARGUMENT.fullmatch(line):
        value = json.loads(match[2])
        if match[1] == "path":
            return with_path(step, _absolute(value, folder))
        return replace(step, arguments={**step.arguments, match[1]: value})
    if match := _OUTPUT.fullmatch(line):
        return replace(step, output=json.loads(match[1]))
    if match := _CHECKSUM.fullmatch(line):
        return replace(step, checksum=match[1])
    raise ValueError(line)


def on_other_data(steps: Sequence[Step], path: FilePath) -> tuple[Step, ...]:
    """The same steps, with another file wherever the first table is loaded."""

    def source(step: Step) -> tuple[str, object]:
        return step.action, step.arguments.get("path", step.arguments.get("name"))

    def redirected(step: Step) -> Step:
        options = step.arguments if step.action == "load" else {}
        loading = replace(step, action="load", arguments=options, checksum=None)
        return with_path(loading, os.path.abspath(path))

    first = next((source(s) for s in steps if s.action in ("load", "load_example")), None)
    require(first, "This lab book loads no data, so there are none to replace.")
    return tuple(redirected(step) if source(step) == first else step for step in steps)
