"""Every action that a step can name: its function, what it takes, and what it gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from varbrul_tree.change.analysis import change_over_time
from varbrul_tree.data.adjust import arithmetic, combine, levels, rows, structure
from varbrul_tree.data.describe import coding, overview, rates, simple_tests
from varbrul_tree.data.files import read, write
from varbrul_tree.errors import UserError
from varbrul_tree.evaluation.compare import compare
from varbrul_tree.evaluation.groups import compare_groups
from varbrul_tree.evaluation.mupdar import mupdar
from varbrul_tree.evaluation.predict import add_predictions
from varbrul_tree.model import Predicting
from varbrul_tree.optimizers.methods import optimise
from varbrul_tree.plots.figure import save_figure
from varbrul_tree.plots.models import plot_observed, plot_predicted, plot_residuals
from varbrul_tree.plots.rates import plot_apparent_time, plot_rates
from varbrul_tree.plots.results import plot
from varbrul_tree.plots.scatter import scatterplot
from varbrul_tree.regression import check, interactions, model, nested, stepwise
from varbrul_tree.report.documents import save_tables
from varbrul_tree.report.journal import journal_table
from varbrul_tree.report.r_script import export_r
from varbrul_tree.result import Listing, details, listing
from varbrul_tree.session import changes, project
from varbrul_tree.table import sentences
from varbrul_tree.trees.ctree import ctree
from varbrul_tree.trees.forest import forest
from varbrul_tree.trees.leaves import leaf_profile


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
    function: Callable[..., Any]
    gives: Gives
    takes: Mapping[str, str]
    """For each parameter that the session supplies, the kind of thing."""

    @property
    def changes_state(self) -> bool:
        return self.gives not in (Gives.RESULT, Gives.VIEW, Gives.FIGURE, Gives.FILE, Gives.NOTE)

    @property
    def has_findings(self) -> bool:
        """Whether its result can be the last one, of which more can be shown."""
        return self.gives in (Gives.TABLE, Gives.MODEL, Gives.RESULT)


def note(text: str) -> Listing:
    return listing(sentences(f"Note: {text}"))


def _actions(
    gives: Gives, takes: Mapping[str, str], *functions: Callable[..., Any]
) -> dict[str, Action]:
    return {function.__name__: Action(function, gives, takes) for function in functions}


def show_model(model: Predicting) -> Predicting:
    return model


_DATA, _DISPLAY = {"data": "table"}, {"display": "display"}
_VARIABLES = {"data": "table", "variables": "variables"}
_MODEL = {"model": "model", "data": "model_table"}
_LAST = {"result": "last", **_DISPLAY}

ACTIONS = {
    **_actions(Gives.TABLE, {}, read.load, read.load_example),
    "load_other": Action(read.load, Gives.OTHER_TABLE, {}),
    **_actions(Gives.ADJUSTMENT, _DATA, levels.recode, levels.lump, levels.reorder),
    **_actions(Gives.ADJUSTMENT, _DATA, levels.mark_missing, levels.mark_not_applicable),
    **_actions(Gives.ADJUSTMENT, _DATA, structure.set_kind, structure.rename_column),
    **_actions(Gives.ADJUSTMENT, _DATA, structure.drop_columns, structure.count_levels),
    **_actions(Gives.ADJUSTMENT, _DATA, structure.cross, structure.split_column),
    **_actions(Gives.ADJUSTMENT, _DATA, arithmetic.bin_numbers, arithmetic.transform),
    **_actions(Gives.ADJUSTMENT, _DATA, arithmetic.calculate, combine.join, combine.append),
    **_actions(Gives.ADJUSTMENT, _DATA, rows.exclude, rows.retain, rows.counts_to_tokens),
    **_actions(Gives.ADJUSTMENT, {"model": "model", **_DATA}, add_predictions),
    **_actions(Gives.STATE, {}, changes.choose_variables, changes.choose_speaker, changes.settings),
    **_actions(Gives.STATE, {}, changes.use_table, changes.use_model),
    **_actions(Gives.STATE, {}, changes.restore, changes.reset),
    **_actions(Gives.MODEL, _VARIABLES, model.one_level, stepwise.stepwise),
    **_actions(Gives.MODEL, _VARIABLES, ctree, optimise, forest),
    **_actions(Gives.MODEL, {}, project.load_model),
    **_actions(Gives.RESULT, _DATA, overview.describe, overview.distribution, overview.list_tokens),
    **_actions(Gives.RESULT, _DATA, coding.coding_check, rates.crosstab, simple_tests.chi_squared),
    **_actions(Gives.RESULT, _DATA, simple_tests.t_test, simple_tests.associations),
    **_actions(Gives.RESULT, {"adjustments": "adjustments"}, rows.excluded_tokens),
    **_actions(Gives.RESULT, _VARIABLES, rates.marginals, rates.speaker_rates, check.check_model),
    **_actions(Gives.RESULT, _VARIABLES, compare, compare_groups, mupdar, change_over_time),
    **_actions(Gives.RESULT, _MODEL, interactions.interaction_tests),
    **_actions(Gives.RESULT, {"model": "model", **_DATA}, leaf_profile),
    **_actions(Gives.RESULT, {"model": "model"}, show_model),
    **_actions(Gives.RESULT, {}, nested.compare_nested),
    **_actions(Gives.RESULT, _DISPLAY, journal_table),
    **_actions(Gives.VIEW, _LAST, details),
    **_actions(Gives.FIGURE, _LAST, plot),
    **_actions(Gives.FIGURE, _DATA, scatterplot),
    **_actions(Gives.FIGURE, _VARIABLES, plot_rates, plot_apparent_time),
    **_actions(Gives.FIGURE, _MODEL, plot_predicted, plot_observed, plot_residuals),
    **_actions(Gives.FILE, _DATA, write.save_data),
    **_actions(Gives.FILE, _LAST, save_tables),
    **_actions(Gives.FILE, {"figure": "figure"}, save_figure),
    **_actions(Gives.FILE, _MODEL, export_r),
    **_actions(Gives.NOTE, {}, note),
}


def action_of(name: str) -> Action:
    if name not in ACTIONS:
        raise UserError(f"There is no action {name}; a newer version may have it.")
    return ACTIONS[name]
