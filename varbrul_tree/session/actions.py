"""Every action that a step can name: what it takes from the session, and what it gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import varbrul_tree
from varbrul_tree.errors import UserError
from varbrul_tree.model import Predicting
from varbrul_tree.result import Listing, listing
from varbrul_tree.session import changes
from varbrul_tree.table import sentences


class Gives(Enum):
    TABLE = auto()
    OTHER_TABLE = auto()
    """A table that does not become the current one."""
    ADJUSTMENT = auto()
    MODEL = auto()
    STATE = auto()
    RESULT = auto()
    VIEW = auto()
    """Another look at the last result, which stays the last."""
    FIGURE = auto()
    FILE = auto()
    """A replay does not repeat these, so that no lab book can write a file."""
    NOTE = auto()


@dataclass(frozen=True)
class Action:
    name: str
    """Of a public function, or of one of the session's own."""
    gives: Gives
    takes: Mapping[str, str]
    """For each parameter that the session supplies, the kind of thing."""

    @property
    def function(self) -> Callable[..., Any]:
        home = changes if self.gives is Gives.STATE else varbrul_tree
        return _OWN.get(self.name) or getattr(home, self.name)

    @property
    def changes_state(self) -> bool:
        return self.gives not in (Gives.RESULT, Gives.VIEW, Gives.FIGURE, Gives.FILE, Gives.NOTE)

    @property
    def has_findings(self) -> bool:
        """Whether its result can be the last one, of which more can be shown."""
        return self.gives in (Gives.TABLE, Gives.MODEL, Gives.RESULT)


def _note(text: str) -> Listing:
    return listing(sentences(f"Note: {text}"))


def _show_model(model: Predicting) -> Predicting:
    return model


def _actions(gives: Gives, takes: Mapping[str, str], *names: str) -> dict[str, Action]:
    return {name: Action(name, gives, takes) for name in " ".join(names).split()}


_OWN: dict[str, Callable[..., Any]] = {"note": _note, "show_model": _show_model}
_DATA, _DISPLAY = {"data": "table"}, {"display": "display"}
_VARIABLES = {"data": "table", "variables": "variables"}
_MODEL = {"model": "model", "data": "model_table"}
_LAST = {"result": "last", **_DISPLAY}

ACTIONS = {
    **_actions(Gives.TABLE, {}, "load load_example"),
    "load_other": Action("load", Gives.OTHER_TABLE, {}),
    **_actions(
        Gives.ADJUSTMENT,
        _DATA,
        "exclude retain counts_to_tokens join append",
        "recode lump merge_case reorder mark_missing fill_missing mark_not_applicable",
        "set_kind rename_column drop_columns cross split_column count_levels",
        "bin_numbers transform calculate",
    ),
    **_actions(Gives.ADJUSTMENT, {"model": "model", **_DATA}, "add_predictions"),
    **_actions(Gives.STATE, {}, "choose_variables choose_speaker settings"),
    **_actions(Gives.STATE, {}, "use_table use_model restore reset"),
    **_actions(Gives.MODEL, _VARIABLES, "one_level stepwise ctree optimise forest"),
    **_actions(Gives.MODEL, {}, "load_model"),
    **_actions(Gives.RESULT, _DATA, "describe distribution list_tokens coding_check crosstab"),
    **_actions(Gives.RESULT, _DATA, "chi_squared t_test associations"),
    **_actions(Gives.RESULT, {"adjustments": "adjustments"}, "excluded_tokens"),
    **_actions(Gives.RESULT, _VARIABLES, "marginals speaker_rates check_model"),
    **_actions(Gives.RESULT, _VARIABLES, "compare compare_groups mupdar change_over_time"),
    **_actions(Gives.RESULT, _MODEL, "interaction_tests"),
    **_actions(Gives.RESULT, {"model": "model", **_DATA}, "leaf_profile"),
    **_actions(Gives.RESULT, {"model": "model"}, "show_model"),
    **_actions(Gives.RESULT, {}, "compare_nested"),
    **_actions(Gives.RESULT, _DISPLAY, "journal_table"),
    **_actions(Gives.VIEW, _LAST, "details"),
    **_actions(Gives.FIGURE, _LAST, "plot"),
    **_actions(Gives.FIGURE, _DATA, "scatterplot"),
    **_actions(Gives.FIGURE, _VARIABLES, "plot_rates plot_apparent_time"),
    **_actions(Gives.FIGURE, _MODEL, "plot_predicted plot_observed plot_residuals"),
    **_actions(Gives.FILE, _DATA, "save_data"),
    **_actions(Gives.FILE, _LAST, "save_tables"),
    **_actions(Gives.FILE, {"figure": "figure"}, "save_figure"),
    **_actions(Gives.FILE, _MODEL, "export_r"),
    **_actions(Gives.NOTE, {}, "note"),
}


def action_of(name: str) -> Action:
    if name not in ACTIONS:
        raise UserError(f"There is no action {name}; a newer version may have it.")
    return ACTIONS[name]
