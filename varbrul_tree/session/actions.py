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
from varbrul_tree.optimizers.methods import optimise
from varbrul_tree.optimizers.prindt import prindt
from varbrul_tree.regression import check, model, nested, stepwise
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
        return self.gives not in (Gives.RESULT, Gives.VIEW, Gives.FILE, Gives.NOTE)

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


_DATA = {"data": "table"}
_VARIABLES = {"data": "table", "variables": "variables"}
_MODEL = {"model": "model", "data": "model_table"}
_LAST = {"result": "last", "display": "display"}

ACTIONS = {
    **_actions(Gives.TABLE, {}, read.load, read.load_example),
    "load_other": Action(read.load, Gives.OTHER_TABLE, {}),
    **_actions(
        Gives.ADJUSTMENT,
        _DATA,
        *(
            levels.recode,
            levels.lump,
            levels.reorder,
            levels.mark_missing,
            levels.mark_not_applicable,
        ),
        *(structure.set_kind, structure.rename_column, structure.drop_columns, structure.cross),
        *(structure.split_column, structure.count_levels),
        *(arithmetic.bin_numbers, arithmetic.transform, arithmetic.calculate),
        *(rows.exclude, rows.retain, rows.counts_to_tokens, combine.join, combine.append),
    ),
    **_actions(Gives.ADJUSTMENT, {"model": "model", **_DATA}, add_predictions),
    **_actions(
        Gives.STATE,
        {},
        *(changes.choose_variables, changes.choose_speaker, changes.settings),
        *(changes.use_table, changes.use_model, changes.restore, changes.reset),
    ),
    **_actions(
        Gives.RESULT,
        _DATA,
        *(overview.describe, overview.distribution, overview.list_tokens, coding.coding_check),
        *(rates.crosstab, simple_tests.chi_squared, simple_tests.t_test, simple_tests.associations),
    ),
    **_actions(Gives.RESULT, {"adjustments": "adjustments"}, rows.excluded_tokens),
    **_actions(
        Gives.RESULT,
        _VARIABLES,
        *(rates.marginals, rates.speaker_rates, check.check_model, compare, compare_groups),
        *(mupdar, change_over_time),
    ),
    **_actions(
        Gives.MODEL, _VARIABLES, model.one_level, stepwise.stepwise, ctree, prindt, optimise, forest
    ),
    **_actions(Gives.MODEL, {}, project.load_model),
    **_actions(Gives.RESULT, _MODEL, nested.interaction_tests),
    **_actions(Gives.RESULT, {"model": "model", **_DATA}, leaf_profile),
    **_actions(Gives.RESULT, {}, nested.compare_nested),
    "show_model": Action(lambda model: model, Gives.RESULT, {"model": "model"}),
    **_actions(Gives.VIEW, _LAST, details),
    **_actions(Gives.FILE, _DATA, write.save_data),
    **_actions(Gives.NOTE, {}, note),
}


def action_of(name: str) -> Action:
    if name not in ACTIONS:
        raise UserError(f"There is no action {name}; a newer version may have it.")
    return ACTIONS[name]
