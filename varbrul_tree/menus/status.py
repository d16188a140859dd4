"""The data, the variables and the model: for a status bar, or in full."""

from varbrul_tree.base import counted
from varbrul_tree.data import Variables
from varbrul_tree.session import State

MOST_NAMED = 3
ROOM_FOR_GROUPS = 15
"""Characters."""


def state_in_brief(state: State) -> list[str]:
    if not state.table:
        return ["no data", *filter(None, [state.model])]
    dataset = state.dataset()
    parts = [f"{state.table}, {counted(len(dataset.data), 'token')}"]
    parts.append(_formula(dataset.variables) if dataset.variables else "no variables")
    if state.model:
        parts.append(state.model + (" (old data)" if state.is_stale(state.model) else ""))
    return parts


def _formula(variables: Variables) -> str:
    terms = [":".join(term) for term in variables.terms]
    if len(terms) > MOST_NAMED:
        terms = [counted(len(terms), "term" if variables.interactions else "predictor")]
    groups = ", ".join(variables.random)
    if groups:
        terms.append(
            groups if len(groups) <= ROOM_FOR_GROUPS else counted(len(variables.random), "group")
        )
    counts = " + ".join(variables.application)
    if len(counts) < 3:  # a code such as 1 says nothing without its column
        counts = variables.counting()
    return f"{counts} ~ {' + '.join(terms)}" if terms else variables.counting()


def state_in_full(state: State) -> list[str]:
    said = ["Data: none loaded"]
    if state.table:
        data = state.dataset().data
        variables = state.dataset().variables
        said = [
            f"Data: {state.table}, {counted(len(data), 'token')}, "
            f"{counted(data.shape[1], 'column')}",
            f"Variables: {variables.summary() if variables else 'none chosen'}",
        ]
    return [*said, f"Model: {state.describe_model(state.model)}"] if state.model else said
