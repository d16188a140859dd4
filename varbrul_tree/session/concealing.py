"""The step that gives pseudonyms. It changes every table, and those that are loaded later."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from varbrul_tree.base import Choice, Levels, interface_of
from varbrul_tree.data import Loaded, columns
from varbrul_tree.naming import Labels, Pseudonymised, Pseudonyms, new_key, sentence
from varbrul_tree.session import changes
from varbrul_tree.session.commands import command_of
from varbrul_tree.session.state import Dataset, State
from varbrul_tree.storage import Step

PSEUDONYMISE = "pseudonymise"
SECRETS = ("seed", "issued")


def pseudonymised(
    state: State, step: Step, earlier: Sequence[Step]
) -> tuple[Step, State, Pseudonymised]:
    """The step comes back with its seed and its codes written in."""
    declared = interface_of(command_of(step.action).function).own
    given = {name: declared[name].checked(name, v) for name, v in step.arguments.items()}
    table = str(step.inputs["data"][1])
    columns.column(state.dataset(table).data, given["column"])
    tables = [each for dataset in state.tables.values() for each in _versions(dataset)]
    aliases = [*_aliases(given["column"], earlier)]
    pseudonyms = new_key(state.pseudonyms, tables, aliases=aliases, **given)
    datasets = {}
    for name, dataset in state.tables.items():
        change = Pseudonymised.of(dataset.data, pseudonyms)
        if name == table or change.data is not dataset.data:
            dataset = changes.adjusted(dataset, change)
        # So that restoring it brings no name back.
        datasets[name] = replace(dataset, loaded=pseudonyms.data(dataset.loaded))
    key = pseudonyms.keys[-1]
    step = replace(step, arguments={**step.arguments, "seed": key.seed, "issued": [*key.issued]})
    result: Any = datasets[table].adjustments[-1]
    return step, replace(state, tables=datasets, pseudonyms=pseudonyms), result


def _versions(dataset: Dataset) -> list[pd.DataFrame]:
    return [dataset.loaded, *(change.data for change in dataset.adjustments)]


def _aliases(column: str, steps: Sequence[Step]) -> Iterator[str]:
    """The columns that it was renamed, recoded or joined from."""
    names = {column}
    for step in reversed(steps):
        arguments = step.arguments
        made = arguments.get("name") if step.action == "rename_column" else arguments.get("into")
        if made in names:
            names.add(arguments["column"])
        elif step.action == "join" and arguments["column"] in names:
            names.add(arguments["other_column"] or column)
        elif made and arguments.get("column") in names:
            names.add(made)
    yield from sorted(names - {column})


def with_table(state: State, name: str, loaded: Loaded) -> State:
    """A table that has just been read. Its speakers must be the same as those already here."""
    if not state.pseudonyms:
        return state.with_table(name, Dataset(loaded.data))
    pseudonyms = state.pseudonyms.meeting([loaded.data])
    state = replace(state, pseudonyms=pseudonyms)
    return state.with_table(name, Dataset(pseudonyms.data(loaded.data)))


def concealed_arguments(step: Step, pseudonyms: Pseudonyms) -> dict[str, Any]:
    declared = command_of(step.action).parameters(step.arguments)
    arguments = step.arguments
    in_conditions = Labels(levels=pseudonyms.cells)

    def concealed(value: Any, column: str | None) -> Any:
        """`column` is the one whose levels these are, if they are levels."""
        if isinstance(value, Mapping):
            return {
                concealed(key, column): concealed(each, key if key in pseudonyms.cells else column)
                for key, each in value.items()
            }
        if isinstance(value, list | tuple):
            return [concealed(each, column) for each in value]
        if column in pseudonyms.cells and value is not None:
            return pseudonyms.level(str(column), str(columns.as_levels([value])[0]))
        if isinstance(value, str) and "=" in value:
            value = sentence(value, in_conditions)
        return pseudonyms.text(value) if isinstance(value, str) else value

    def column_of(name: str) -> str | None:
        parameter = declared.get(name)
        owners = {"levels": "column", "application": "response", "groups": "category"}
        owner = arguments.get(
            parameter.of if isinstance(parameter, Levels) else owners.get(name, "")
        )
        return owner if isinstance(owner, str) else None

    return {
        name: value if isinstance(declared.get(name), Choice) else concealed(value, column_of(name))
        for name, value in arguments.items()
        if not (step.action == PSEUDONYMISE and name in SECRETS)
    }


def concealed_step(step: Step, pseudonyms: Pseudonyms) -> Step:
    """Tables are named after their files, and those may be named after a speaker."""

    def table(name: Any) -> Any:
        return [*map(table, name)] if isinstance(name, list) else name and pseudonyms.text(name)

    return replace(
        step,
        arguments=concealed_arguments(step, pseudonyms),
        inputs={name: (kind, table(source)) for name, (kind, source) in step.inputs.items()},
        output=table(step.output),
        checksum=None,
    )
