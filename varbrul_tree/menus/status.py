"""The data, the variables and the model: for a status bar, or in full."""

from varbrul_tree.base import counted
from varbrul_tree.data import Variables
from varbrul_tree.session import State

MOST_NAMED = 3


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
    if variables.random:
        terms.append(", ".join(variables.random))
    counts = " + ".join(variables.application) or variables.response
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
