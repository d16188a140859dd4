"""What a session holds after some step. A state never changes, so undo just goes back to one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import pandas as pd

from varbrul_tree.base import UserError, require
from varbrul_tree.data import Adjusted, Variables
from varbrul_tree.models import Model, Predicting
from varbrul_tree.naming import Labels, Pseudonyms
from varbrul_tree.session.labelling import Labelling, labels_after
from varbrul_tree.storage import Reference, Settings

Kind = TypeVar("Kind", bound=Predicting)


@dataclass(frozen=True, eq=False)
class Dataset:
    loaded: pd.DataFrame
    adjustments: tuple[Adjusted, ...] = ()
    variables: Variables | None = None
    speaker: str | None = None
    """The column that names the speaker: None until asked, and empty if there is none."""
    labels: tuple[Labelling, ...] = ()

    @property
    def data(self) -> pd.DataFrame:
        return self.adjustments[-1].data if self.adjustments else self.loaded

    def current_labels(self) -> Labels:
        return labels_after(self.labels, self.adjustments)


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Predicting
    table: str | None = None
    """None for a model from another project."""
    source: Dataset | None = None
    """That table as it stood when the model was fitted."""


@dataclass(frozen=True, eq=False)
class State:
    tables: Mapping[str, Dataset] = field(default_factory=dict)
    models: Mapping[str, Fitted] = field(default_factory=dict)
    table: str | None = None
    model: str | None = None
    settings: Settings = field(default_factory=Settings)
    pseudonyms: Pseudonyms = field(default_factory=Pseudonyms)

    def dataset(self, name: str | None = None) -> Dataset:
        if (name := name or self.table) not in self.tables:
            require(name, "There are no data yet; load some with 1 in the main menu.")
            raise UserError(f"There is no table {name}.")
        return self.tables[str(name)]

    def fitted(self, name: str | None = None) -> Fitted:
        if (name := name or self.model) not in self.models:
            require(name, "There is no model yet; fit one in the modeling menu.")
            raise UserError(f"There is no model {name}.")
        return self.models[str(name)]

    def model_if(self, kind: type[Kind]) -> Kind | None:
        """The current model, if there is one of this kind."""
        model = self.models[self.model].model if self.model else None
        return model if isinstance(model, kind) else None

    def names_of(self, kind: type[Predicting]) -> list[str]:
        """The models of this kind, from the first to the latest."""
        return [name for name, fitted in self.models.items() if isinstance(fitted.model, kind)]

    def with_table(self, name: str, dataset: Dataset) -> "State":
        return replace(self, tables={**self.tables, name: dataset})

    def supply(self, reference: Reference) -> Any:
        kind, name = reference
        if isinstance(name, list):
            return [self.supply((kind, each)) for each in name]
        match kind:
            case "table":
                return self.dataset(name).data
            case "adjustments":
                return self.dataset(name).adjustments
            case "variables" if variables := self.dataset(name).variables:
                return variables
            case "model":
                return self.fitted(name).model
            case "model_table" if source := self.fitted(name).source:
                return source.data
            case "model_table":
                raise UserError(f"{name} came from another project; open that to use its data.")
            case "display":
                return self.settings
            case "pseudonyms":
                return self.pseudonyms
        raise UserError(f"{name} has no {kind} yet.")

    def is_stale(self, name: str) -> bool:
        """Whether the tokens or columns that a model was fitted to have changed since."""
        fitted = self.models[name]
        if fitted.source is None or fitted.table not in self.tables:
            return False
        then = fitted.source.data
        now = self.dataset(fitted.table).data
        if then is now:
            return False
        used = list(then.columns)
        if isinstance(model := fitted.model, Model):
            named = dict.fromkeys([*model.sample.variables.columns, *model.recipe.columns()])
            used = [name for name in named if name in then]
        then = self.pseudonyms.data(then[used]) if self.pseudonyms else then[used]
        return not (set(then) <= set(now) and then.equals(now[then.columns]))

    def outline(self, name: str) -> str:
        """For a list to choose from."""
        model = self.models[name].model
        return self.describe_model(name) + (
            f": {model.outline()}" if isinstance(model, Model) else ""
        )

    def describe_model(self, name: str) -> str:
        mark = " [the data have changed since it was fitted]" if self.is_stale(name) else ""
        origin = " [from another project]" if self.models[name].source is None else ""
        return f"{name}, {self.models[name].model.title()}{mark}{origin}"
