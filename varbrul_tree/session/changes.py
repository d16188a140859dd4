"""The session's own commands, which compute nothing. Each says what it did."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from varbrul_tree.base import (
    MANY,
    Column,
    Count,
    Parameter,
    Supplied,
    Switch,
    Text,
    counted,
    listed,
    parameters_of,
    public,
    sentences,
)
from varbrul_tree.data import Adjusted, Variables, columns
from varbrul_tree.models import Predicting
from varbrul_tree.naming import Labels, levels_by_column
from varbrul_tree.results import Listing, listing
from varbrul_tree.session.labelling import Labelling
from varbrul_tree.session.state import Dataset, State

Changed = tuple[State, str]

STATE = Supplied("As the step before left it.")
TABLE = Parameter("Each table keeps its own adjustments and variables.", "Which table?")


@public(
    text=Text(
        "Say why you did something. Notes stand among the steps, and go into the report.",
        "Your note?",
    )
)
def note(text: str) -> Listing:
    return listing(sentences(f"Note: {text}"))


@public()
def show_model(model: Predicting) -> Predicting:
    return model


@public(lambda arguments: parameters_of(Variables), state=STATE, table=TABLE)
def choose_variables(state: State, table: str, **choice: Any) -> Changed:
    dataset = state.dataset(table)
    variables = Variables(**choice)
    variables = variables.resolved(dataset.data)
    if variables.application:
        columns.require_levels(dataset.data, variables.response, variables.application)
    for name in variables.continuous or ():
        columns.as_numbers(dataset.data[name])
    chosen = replace(dataset, variables=variables)
    return state.with_table(table, chosen), f"Variables: {variables.summary()}."


@public(state=STATE, table=TABLE, column=Text("The column whose levels a comparison holds out."))
def choose_speaker(state: State, table: str, column: str) -> Changed:
    dataset = state.dataset(table)
    if column:
        columns.column(dataset.data, column)
    said = (
        f"Speakers are told apart by the column {column}."
        if column
        else "No column names the speaker."
    )
    return state.with_table(table, replace(dataset, speaker=column)), said


@public(
    state=STATE,
    table=TABLE,
    column=Column("Questions and saved data keep its real name.", "Label which column?"),
    label=Text(
        "Tables, figures and methods use it, also in earlier results. Its real name takes a label "
        "away.",
        "What is {column} shown as?",
    ),
    levels=Parameter(
        "A label stays with its level until that is merged or divided. The real code takes a "
        "label away.",
        "Label which of its levels?",
    ),
)
def set_labels(
    state: State,
    table: str,
    column: str,
    label: str | None = None,
    levels: Mapping[str, str] | None = None,
) -> Changed:
    dataset = state.dataset(table)
    levels = levels or {}
    columns.require_levels(dataset.data, column, levels)
    now = dataset.current_labels()
    new = Labels.checked(
        {**now.columns, **({} if label is None else {column: label})},
        {column: {**now.levels.get(column, {}), **levels}},
        levels_by_column(dataset.data),
    )
    labelling = Labelling(
        column,
        None if label is None else new.columns.get(column, ""),
        {code: new.levels[column].get(code, "") for code in levels},
        dataset.adjustments,
    )
    said = f"{column} is shown as {new.columns.get(column, 'it is')}"
    if shown := [f"{code} as {text}" for code, text in new.levels[column].items()]:
        said += f", with {listed(shown)}"
    labelled = replace(dataset, labels=(*dataset.labels, labelling))
    return state.with_table(table, labelled), f"{said}."


@public(state=STATE)
def settings(state: State, **values: Any) -> Changed:
    changed = state.settings.changed(values)
    said = f"Now set: {'; '.join(map(changed.described, values))}."
    return replace(state, settings=changed), said


@public(state=STATE, table=TABLE)
def use_table(state: State, table: str) -> Changed:
    tokens = counted(len(state.dataset(table).data), "token")
    model = next((name for name, f in reversed([*state.models.items()]) if f.table == table), None)
    return replace(state, table=table, model=model), f"Working on {table}, with {tokens}."


@public(
    state=STATE,
    model=Parameter("Every model that you have fitted is kept under a name.", "Which model?"),
)
def use_model(state: State, model: str) -> Changed:
    state.fitted(model)
    return replace(state, model=model), f"The current model is {state.describe_model(model)}."


@public(state=STATE, table=TABLE)
def restore(state: State, table: str) -> Changed:
    dataset = state.dataset(table)
    back = Adjusted(dataset.data, dataset.loaded, f"Restored {table} as it was loaded")
    restored = replace(adjusted(dataset, back), adjustments=())
    if variables := dataset.variables:
        renamed = {name for change in dataset.adjustments for name in change.renamed.values()}
        recoded = {name for change in dataset.adjustments for name in change.recoded}
        # The old names and levels may stand for other tokens than the ones that were chosen.
        if renamed & set(variables.columns) or variables.response in recoded:
            restored = replace(restored, variables=None)
    return state.with_table(table, restored), back.text()


@public(state=STATE)
def reset(state: State) -> Changed:
    said = "Reset: no data, variables or models. Undo brings them back."
    return State(settings=state.settings, pseudonyms=state.pseudonyms), said


def adjusted(dataset: Dataset, change: Adjusted) -> Dataset:
    speaker = change.renamed.get(dataset.speaker or "", dataset.speaker)
    return replace(
        dataset,
        adjustments=(*dataset.adjustments, change),
        variables=dataset.variables and change.follow(dataset.variables),
        speaker=speaker if not speaker or speaker in change.data else None,
    )


@public(
    state=STATE,
    title=Text("It heads the report.", "What is the title?"),
    author=Text("It stands under the title.", "Who is the author?"),
    added=Count("Steps that go into the report beside the latest of each kind.", most=MANY),
    dropped=Count("Steps that stay out of it.", most=MANY),
    log=Switch(
        "The appendix has every step and every result in full.", "Add the full log as an appendix?"
    ),
)
def plan_report(
    state: State,
    title: str = "",
    author: str = "",
    added: Sequence[int] = (),
    dropped: Sequence[int] = (),
    log: bool = False,
) -> Changed:
    """The report reads its plan from the lab book."""
    return state, "Noted for the report. Type 'report' to write it."
