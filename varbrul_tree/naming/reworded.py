"""A result that says the same in other words."""

import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass, replace
from functools import cache, partial
from typing import Any, TypeVar, cast

import pandas as pd

from varbrul_tree.base import (
    Axis,
    Chart,
    Parameter,
    Supplied,
    Table,
    TreeChart,
    listed,
    public,
    require,
)
from varbrul_tree.data import Adjusted, Sample, Variables
from varbrul_tree.naming.labels import Known, Labels, levels_by_column
from varbrul_tree.naming.layouts import (
    across_in,
    labelled_axis,
    labelled_chart,
    labelled_table,
    labelled_tree,
    response_in,
)
from varbrul_tree.naming.prose import sentence
from varbrul_tree.results import STANDARD, Display, Figure, Figures, Result, Summary
from varbrul_tree.trees import ShownTree, Split

Value = TypeVar("Value")
SWITCHES = ("kind", "role")
"""Fields whose text steers the program, and is never shown."""


@dataclass(frozen=True, eq=False)
class Reworded(Result):
    original: Result
    change: Callable[[Any], Any]
    """Of a table, a figure or a sentence."""

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [*map(self.change, self.original.tables(display))]

    def details(self, display: Display = STANDARD) -> list[Table]:
        return [*map(self.change, self.original.details(display))]

    def for_paper(self, display: Display = STANDARD) -> Sequence[Table]:
        return [*map(self.change, self.original.for_paper(display))]

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [*map(self.change, self.original.methods(display))]

    def figures(self, display: Display = STANDARD) -> Figures:
        """They keep their names, by which steps ask for them."""
        figures = self.original.figures(display)
        return {name: partial(self._figure, make) for name, make in figures.items()}

    def _figure(self, make: Callable[[], Result]) -> Any:
        return self.change(make())

    def summary(self, display: Display = STANDARD) -> Summary:
        summary = self.original.summary(display)
        parts = ("main", "warnings", "meaning", "brief", "briefest")
        changed: Any = {name: [*map(self.change, getattr(summary, name))] for name in parts}
        return replace(summary, **changed)


def _rebuilt(value: Value, change: Callable[[Any], Any]) -> Value:
    """A copy with each of its parts changed."""
    held: Any = value
    if type(value) in (list, tuple):
        return type(held)(map(change, held))  # type: ignore[no-any-return]
    if isinstance(held, dict):
        return {change(key): change(item) for key, item in held.items()}  # type: ignore[return-value]
    if not (is_dataclass(held) or isinstance(held, Figure)):
        return value
    twin = copy.copy(value)
    vars(twin).update({k: change(part) for k, part in vars(held).items() if k not in SWITCHES})
    return twin


def _reworded(result: Result, change: Callable[[Any], Any]) -> Result:
    """A figure stays a figure, and an adjustment an adjustment."""
    if isinstance(result, Adjusted):
        return replace(result, what=change(result.what), notes=change(result.notes))
    return cast(Result, change(result)) if isinstance(result, Figure) else Reworded(result, change)


def with_texts(result: Result, change: Callable[[str], str]) -> Result:
    """The result with a change to every text in it, wherever it stands."""

    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, str) else _rebuilt(value, changed)

    return _reworded(result, changed)


def with_labels(result: Result, labels: Labels) -> Result:
    if not labels:
        return result

    @cache
    def setting() -> tuple[Labels, str]:
        """What the whole result tells of its parts."""
        tables = result.tables(Display(intermediate=False))
        said = "\n".join([*_texts(tables), *result.methods()])
        in_play = [n for n in labels.names if re.search(rf"(?<!\w){re.escape(n)}(?!\w)", said)]
        responses = {response_in(table.title, labels) for table in tables}
        responses -= {"", *({"deviation"} - labels.names)}  # that of MuPDAR's second model
        across = {across_in(table.title, labels) for table in tables} - {""}
        within = replace(labels, responses=[*(responses or labels.responses)], in_play=in_play)
        return within, across.pop() if len(across) == 1 else ""

    def changed(value: Any) -> Any:
        within, across = setting()
        match value:
            case str():
                return sentence(value, within)
            case Table():
                return labelled_table(value, within, across)
            case Axis():
                return labelled_axis(value, within)
            case Chart():
                return _rebuilt(labelled_chart(value, within), partial(also, Table))
            case TreeChart():
                return _rebuilt(labelled_tree(value, within), partial(also, Axis | ShownTree))
            case ShownTree():
                return replace(_in_tree(value, labels), stage=value.stage)
        return _rebuilt(value, changed)

    def also(kind: Any, part: Any) -> Any:
        """What else a figure holds."""
        return changed(part) if isinstance(part, kind) else part

    return _reworded(result, changed)


def _texts(tables: list[Table]) -> Iterator[str]:
    for table in tables:
        yield from (table.title, *table.columns, *table.spans, *table.notes, *table.diagram)
        yield from {cell for row in table.rows for cell in row if isinstance(cell, str)}


def _in_tree(value: Any, labels: Labels) -> Any:
    """A tree holds names and no sentences, and knows the column of each level."""

    def levels(column: str, codes: Any) -> tuple[str, ...]:
        return tuple(labels.level(code, column) for code in codes)

    if isinstance(value, str):
        return labels.column(value)
    changed = _rebuilt(value, partial(_in_tree, labels=labels))
    match value:
        case Split(variable=name):
            left = levels(name, value.left_levels)
            return replace(changed, left_levels=left, right_levels=levels(name, value.right_levels))
        case Variables(response=name):
            return replace(changed, application=levels(name, value.application))
        case Sample(variables=Variables(response=name)) if value.classes:
            outcome: Any = value.outcome
            return replace(changed, outcome=replace(outcome, classes=levels(name, value.classes)))
    return changed


def _known_to(result: Result) -> Known:
    """The levels that a model or a crosstab remembers."""
    if isinstance(data := getattr(result, "data", None), pd.DataFrame):
        return levels_by_column(data)
    if not isinstance(sample := getattr(result, "sample", None), Sample):
        return {}
    variables = sample.variables
    measurements = dict.fromkeys(variables.continuous or (), ())
    return {**measurements, **sample.levels, variables.response: sample.classes}


@public(
    columns=Parameter('The label of each column that gets one, as {"sex": "Gender"}.'),
    levels=Parameter('For each column, the labels of its levels, as {"sex": {"f": "women"}}.'),
    data=Supplied(
        "The tokens. With them the labels are checked, and more levels can be told in sentences."
    ),
)
def labelled(
    result: Result,
    columns: Mapping[str, str] | None = None,
    levels: Mapping[str, Mapping[str, str]] | None = None,
    data: pd.DataFrame | None = None,
) -> Result:
    """A result whose tables, summary, methods and figures have labels in place of names and codes.
    Where it cannot be told which column a code belongs to, the code stays.

    Example:
        >>> model = vt.regress(vt.example("department_store"), vt.Variables("r", ["1"], ["store"]))
        >>> vt.labelled(model, {"store": "Department store"}, levels={"r": {"1": "[r]"}})
    """
    require(isinstance(result, Result), "Only what an analysis returned can be labelled.")
    known = _known_to(result) if data is None else levels_by_column(data)
    labels = Labels.checked(columns or {}, levels or {}, known)
    if data is not None:
        unknown = sorted(labels.names - set(known))
        require(not unknown, f"There is no column {listed(unknown)}.")
    return with_labels(result, labels)
