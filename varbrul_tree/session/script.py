"""The lab book as a Python script that calls the library directly."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from varbrul_tree.base import FilePath, Progress, printable, require, silent, write_file
from varbrul_tree.data import Variables
from varbrul_tree.session.commands import Gives
from varbrul_tree.session.presenting import labels_of
from varbrul_tree.session.session import Applied, Session
from varbrul_tree.session.sharing import shareable, write_copies
from varbrul_tree.session.state import State
from varbrul_tree.storage import relative_path

OPENING = '''"""An analysis exported from a varbrul_tree lab book."""

import sys
from pathlib import Path

import varbrul_tree as vt

sys.stdout.reconfigure(errors="backslashreplace")
HERE = Path(__file__).parent
loaded, tables, adjustments, variables, models, fitted_to = {}, {}, {}, {}, {}, {}
display = vt.Display()
'''
_HOLDERS = {
    "table": "tables",
    "adjustments": "adjustments",
    "variables": "variables",
    "model": "models",
    "model_table": "fitted_to",
}


def save_script(
    session: Session, path: FilePath, overwrite: bool = False, progress: Progress = silent
) -> list[str]:
    """After pseudonyms, it reads copies of the tables. They are saved too, and returned."""
    work = shareable(session, path, progress, holds_all=False)
    copies = write_copies(work, session, path, overwrite)
    folder = Path(path).expanduser().absolute().parent
    write_file(path, python_script(work.entries, folder).encode(), overwrite=overwrite)
    return copies


def python_script(entries: Sequence[Applied], folder: Path) -> str:
    """Users' text stands only in string literals and one-line comments."""
    session = Session()
    session.entries = [*entries]
    require(not session.state.pseudonyms, "These steps have the real names; use save_script.")
    parts = [OPENING]
    before = State()
    for number, entry in enumerate(entries, 1):
        heading = f"# {number}. {entry.step.time}, {entry.step.action}"
        lines = [heading, *_lines(entry, session, folder)]
        for name, dataset in entry.state.tables.items():
            known = before.tables[name].variables if name in before.tables else None
            if dataset.variables and dataset.variables != known:
                lines.append(f"variables[{name!r}] = {_variables(dataset.variables)}")
        if (shown := entry.state.settings.display()) != before.settings.display():
            lines.append(f"display = {_call('vt.Display', {k: repr(v) for k, v in shown.items()})}")
        parts.append("\n".join(lines) + "\n")
        before = entry.state
    return "\n".join(parts)


def _lines(entry: Applied, session: Session, folder: Path) -> Iterator[str]:
    step = entry.step
    gives = entry.command.gives
    name = repr(entry.step.output)
    if gives is Gives.NOTE:
        yield f"# Note: {printable(step.arguments['text'])}"
    elif step.action == "restore":
        name = repr(step.arguments["table"])
        yield f"tables[{name}], adjustments[{name}] = loaded[{name}], []"
    if gives in (Gives.NOTE, Gives.STATE):
        return
    given = {parameter: _supplied(*reference) for parameter, reference in step.inputs.items()}
    for parameter, reference in step.inputs.items() if gives is Gives.FILE else ():
        if reference[0] in ("last", "figure") and (last := session.before(entry).source(reference)):
            given[parameter] = _labelled(given[parameter], last, session)
    for parameter, value in step.arguments.items():
        given[parameter] = (
            f"HERE / {relative_path(value, folder)!r}" if parameter == "path" else repr(value)
        )
    call = (
        given["model"] if step.action == "show_model" else _call(f"vt.{entry.command.name}", given)
    )
    if gives is Gives.FILE:
        # As a comment, so that running the script overwrites nothing.
        yield from (f"# {line}" for line in call.split("\n"))
        return
    held = "result" if entry.command.has_findings else "figure" if gives is Gives.FIGURE else "step"
    yield f"{held} = {call}"
    if gives in (Gives.TABLE, Gives.OTHER_TABLE):
        yield f"loaded[{name}] = tables[{name}] = {held}.data"
        yield f"adjustments[{name}] = []"
    elif gives is Gives.ADJUSTMENT:
        yield f"tables[{name}] = step.data"
        yield f"adjustments[{name}].append(step)"
    elif gives is Gives.MODEL:
        yield f"models[{name}], fitted_to[{name}] = result, {given.get('data')}"
    yield f'print({_labelled(held, entry, session)}.text(display), end="\\n\\n")'


def _labelled(held: str, entry: Applied, session: Session) -> str:
    if not (labels := labels_of(entry, session)):
        return held
    given = {"result": held, "columns": repr(labels.columns), "levels": repr(labels.levels)}
    if (data := entry.step.inputs.get("data")) and not isinstance(data[1], list):
        given["data"] = _supplied(*data)
    return _call("vt.labelled", given)


def _supplied(kind: str, name: Any) -> str:
    if isinstance(name, list):
        return f"[{', '.join(_supplied(kind, each) for each in name)}]"
    if kind in _HOLDERS:
        return f"{_HOLDERS[kind]}[{name!r}]"
    return "result" if kind == "last" else kind


def _variables(variables: Variables) -> str:
    given = {k: list(v) if isinstance(v, tuple) else v for k, v in variables.arguments().items()}
    return _call("vt.Variables", {name: repr(value) for name, value in given.items()})


def _call(function: str, arguments: dict[str, str]) -> str:
    pairs = [f"{name}={value}" for name, value in arguments.items()]
    line = f"{function}({', '.join(pairs)})"
    if len(line) < 85:
        return line
    return "".join([f"{function}(\n", *(f"    {pair},\n" for pair in pairs), ")"])
