"""The table of commands: all that a step can name, and how the session wires each.

A command's parameters, with their defaults, ranges, questions and help, are declared beside its
function. Python, the menus and lab books all take them from there.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, cast

import varbrul_tree
from varbrul_tree.base import REQUIRED, Parameters, Progress, Supplied, interface_of, require
from varbrul_tree.results import Result
from varbrul_tree.session import changes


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
class Command:
    name: str
    """Of a public function, or of one in `changes`."""
    gives: Gives
    takes: Mapping[str, str]
    """For each parameter that the session supplies unless told otherwise, the kind of thing."""
    heading: str = ""
    """In a report."""

    @property
    def function(self) -> Callable[..., Any]:
        home = changes if hasattr(changes, self.name) else varbrul_tree
        return cast(Callable[..., Any], getattr(home, self.name))

    def run(self, arguments: Mapping[str, Any], progress: Progress) -> Result:
        if "progress" in interface_of(self.function).own:
            arguments = {**arguments, "progress": progress}
        return cast(Result, self.function(**arguments))

    def parameters(self, arguments: Mapping[str, Any]) -> Parameters:
        return interface_of(self.function).parameters(arguments)

    def completed(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """With every default written in, so that a later change of one cannot change a replay.
        They go through JSON, so that a step runs now exactly as it will when it is read back."""
        defaults = {
            name: declared.default
            for name, declared in self.parameters(arguments).items()
            if not (
                name in arguments or declared.default is REQUIRED or isinstance(declared, Supplied)
            )
        }
        return dict(json.loads(json.dumps({**arguments, **defaults})))

    @property
    def changes_state(self) -> bool:
        return self.gives not in (Gives.RESULT, Gives.VIEW, Gives.FIGURE, Gives.FILE, Gives.NOTE)

    @property
    def tests_predictors(self) -> bool:
        """Whether its findings need the speaker to be among the grouping factors."""
        return self.gives is Gives.MODEL or self.name in ("compare_groups", "mupdar")

    @property
    def has_findings(self) -> bool:
        """Whether its result can be the last one, of which more can be shown."""
        return self.gives in (Gives.TABLE, Gives.MODEL, Gives.RESULT)


def _alike(names: str, gives: Gives, takes: Mapping[str, str], heading: str = "") -> list[Command]:
    return [Command(name, gives, takes, heading) for name in names.split()]


_DATA = {"data": "table"}
_VARIABLES = {**_DATA, "variables": "variables"}
_FITTED = {"model": "model", "data": "model_table"}
_APPLIED = {"model": "model", **_DATA}
_EARLIER = {"adjustments": "adjustments"}
_LAST = {"result": "last", "display": "display"}
_ADJUSTMENTS = """
    exclude retain counts_to_tokens join append
    exclude_where retain_where recode_where mark_not_applicable_where
    exclude_rare within_groups to_long
    recode lump merge_case reorder mark_missing fill_missing mark_not_applicable
    set_kind rename_column drop_columns cross split_column count_levels toss_coin
    bin_numbers transform calculate
"""

_EVERY = [
    *_alike("load load_example", Gives.TABLE, {}, "Data"),
    *_alike(_ADJUSTMENTS, Gives.ADJUSTMENT, _DATA, "Adjustments"),
    Command("exclude_invariant", Gives.ADJUSTMENT, _VARIABLES, "Adjustments"),
    Command("previous_token", Gives.ADJUSTMENT, _DATA | _EARLIER, "Adjustments"),
    Command("add_predictions", Gives.ADJUSTMENT, _APPLIED, "Adjustments"),
    Command("pseudonymise", Gives.ADJUSTMENT, _DATA, "Adjustments"),
    Command("set_labels", Gives.STATE, {}),
    Command("save_key", Gives.FILE, {"pseudonyms": "pseudonyms"}),
    *_alike("choose_variables choose_speaker settings", Gives.STATE, {}),
    *_alike("use_table use_model restore reset plan_report", Gives.STATE, {}),
    Command("one_level", Gives.MODEL, _VARIABLES, "One-level regression"),
    Command("stepwise", Gives.MODEL, _VARIABLES, "Stepwise regression"),
    Command("ctree", Gives.MODEL, _VARIABLES, "Conditional inference tree"),
    Command("optimise", Gives.MODEL, _VARIABLES, "Optimised trees"),
    Command("forest", Gives.MODEL, _VARIABLES, "Forest"),
    Command("load_model", Gives.MODEL, {}, "Load model"),
    Command("describe", Gives.RESULT, _DATA, "Describe"),
    Command("distribution", Gives.RESULT, _DATA, "Distribution"),
    Command("group_summary", Gives.RESULT, _DATA, "Summary by group"),
    Command("list_tokens", Gives.RESULT, _DATA, "List tokens"),
    Command("coding_check", Gives.RESULT, _DATA, "Coding check"),
    Command("crosstab", Gives.RESULT, _DATA, "Crosstab"),
    Command("rate_table", Gives.RESULT, _DATA, "Crosstab"),
    Command("associations", Gives.RESULT, _DATA, "Associations"),
    Command("chi_squared", Gives.RESULT, _DATA, "Chi-squared"),
    Command("t_test", Gives.RESULT, _DATA, "t-test"),
    Command("excluded_tokens", Gives.RESULT, _EARLIER, "Excluded tokens"),
    Command("marginals", Gives.RESULT, _VARIABLES, "Marginals"),
    Command("speaker_rates", Gives.RESULT, _VARIABLES, "Speaker rates"),
    Command("check_model", Gives.RESULT, _VARIABLES, "Before fitting"),
    Command("compare", Gives.RESULT, _VARIABLES, "Models side by side"),
    Command("compare_groups", Gives.RESULT, _VARIABLES, "Compare groups"),
    Command("grammar_distances", Gives.RESULT, _VARIABLES, "Distances between grammars"),
    Command("mupdar", Gives.RESULT, _VARIABLES, "MuPDAR"),
    Command("change_over_time", Gives.RESULT, _VARIABLES, "Change over time"),
    Command("interaction_tests", Gives.RESULT, _FITTED, "Interaction tests"),
    Command("marginal_means", Gives.RESULT, _FITTED, "Marginal means"),
    Command("contrasts", Gives.RESULT, _FITTED, "Contrasts"),
    Command("slope_tests", Gives.RESULT, _FITTED, "Tests of random slopes"),
    Command("random_intervals", Gives.RESULT, _FITTED, "Random effects"),
    Command("speaker_influence", Gives.RESULT, _FITTED, "Influence of speakers"),
    Command("power", Gives.RESULT, _VARIABLES, "Power"),
    Command("power_without_data", Gives.RESULT, {}, "Power"),
    *_alike("normalise trim", Gives.ADJUSTMENT, _DATA, "Adjustments"),
    Command("vowel_overlap", Gives.RESULT, _DATA, "Vowel overlap"),
    Command("overlap_table", Gives.TABLE, {"result": "last"}, "Table of speakers"),
    Command("plot_vowels", Gives.FIGURE, _DATA, "Figures"),
    Command("leaf_profile", Gives.RESULT, _APPLIED, "Leaf profile"),
    Command("compare_nested", Gives.RESULT, {}, "Compare nested"),
    Command("journal_table", Gives.RESULT, {"display": "display"}, "Journal table"),
    Command("show_model", Gives.RESULT, {"model": "model"}),
    Command("details", Gives.VIEW, _LAST),
    Command("plot", Gives.FIGURE, _LAST, "Figures"),
    Command("scatterplot", Gives.FIGURE, _DATA, "Figures"),
    *_alike("plot_rates plot_apparent_time", Gives.FIGURE, _VARIABLES, "Figures"),
    *_alike("plot_predicted plot_observed plot_residuals", Gives.FIGURE, _FITTED, "Figures"),
    *_alike("plot_histogram plot_boxes plot_qq", Gives.FIGURE, _DATA, "Figures"),
    *_alike("plot_variants plot_mosaic", Gives.FIGURE, _DATA, "Figures"),
    *_alike("plot_qq_residuals plot_partial_dependence", Gives.FIGURE, _FITTED, "Figures"),
    Command("plot_qq_random", Gives.FIGURE, {"model": "model"}, "Figures"),
    Command("style_figure", Gives.FIGURE, {"figure": "figure"}, "Figures"),
    Command("save_data", Gives.FILE, _DATA),
    Command("save_tables", Gives.FILE, _LAST),
    Command("save_figure", Gives.FILE, {"figure": "figure"}),
    Command("export_r", Gives.FILE, _FITTED),
    Command("note", Gives.NOTE, {}),
]
COMMANDS = {command.name: command for command in _EVERY}
COMMANDS["load_other"] = Command("load", Gives.OTHER_TABLE, {}, "Further data")


def command_of(action: str) -> Command:
    require(action in COMMANDS, f"There is no action {action}; a newer version may have it.")
    return COMMANDS[action]
