"""The settings menu. Each setting is changed alone."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from varbrul_tree.base import Number, UserError, parameters_of
from varbrul_tree.data import CLASSIC, GROUPED, INFERENCE
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.variables import chosen_variables
from varbrul_tree.models import REPLICATES, THRESHOLD
from varbrul_tree.storage import Settings, store_settings

DECLARED = parameters_of(Settings)
USUAL_REPLICATES = 999
FEWEST_REPLICATES = 19


@dataclass(frozen=True)
class Setting:
    """A number, which Enter leaves as it is."""

    key: int
    name: str
    label: str

    def shown(self, value: Any) -> object:
        return value

    def ask(self, desk: Desk, now: Any) -> Any:
        return desk.ask.number(cast(Number, DECLARED[self.name]), now)


@dataclass(frozen=True)
class Toggle(Setting):
    states: tuple[str, str]
    """What off and on are called."""

    def shown(self, value: bool) -> str:
        return self.states[value]

    def ask(self, desk: Desk, now: bool) -> bool:
        question = f"{self.label.capitalize()}?"
        picked = desk.ask.optional(
            question, DECLARED[self.name].help, numbered(self.states), self.states[now]
        )
        return now if picked is None else picked == self.states[True]


class Threshold(Setting):
    def shown(self, value: float | None) -> object:
        return value or "automatic"

    def ask(self, desk: Desk, now: float | None) -> float | None:
        kinds = {"a fixed value": True, "automatic": False}
        is_fixed = desk.ask.option("Which kind of threshold?", THRESHOLD.help, kinds)
        return desk.ask.number(THRESHOLD, THRESHOLD.default) if is_fixed else None


class Replicates(Setting):
    def shown(self, value: int) -> str:
        return f"simulated, {value}" if value else "likelihood ratio"

    def ask(self, desk: Desk, now: int) -> float:
        kinds = {"likelihood ratio": False, "simulated": True}
        if not desk.ask.option("Which p-values for mixed models?", REPLICATES.help, kinds):
            return 0
        return desk.ask.number(replace(REPLICATES, low=FEWEST_REPLICATES), USUAL_REPLICATES)


class Inference(Setting):
    def ask(self, desk: Desk, now: str) -> str:
        choices = numbered([GROUPED, CLASSIC])
        return desk.ask.optional(INFERENCE.question, INFERENCE.help, choices, now) or now


EVERY = [
    Toggle(1, "silent", "silent runs", ("no", "yes")),
    Toggle(2, "intermediate", "intermediate models", ("best only", "shown")),
    Toggle(3, "weights", "factor weights", ("hidden", "shown")),
    Toggle(4, "centred", "centring", ("uncentred", "centred")),
    Toggle(5, "blups", "random effects", ("SD only", "listed")),
    Threshold(6, "threshold", "threshold"),
    Replicates(7, "replicates", "mixed p-values"),
    Setting(8, "decimals", "decimals"),
    Toggle(10, "treatment", "contrasts", ("sum", "treatment")),
    Setting(11, "seed", "random seed"),
    Toggle(12, "reml", "linear mixed models", ("ML", "REML")),
    Toggle(13, "split_groups", "trees split on groups", ("no", "yes")),
    Inference(14, "inference", "inference"),
]


def _entries(desk: Desk) -> list[Entry]:
    def entry(setting: Setting) -> Entry:
        now = setting.shown(getattr(desk.settings, setting.name))
        help = DECLARED[setting.name].help
        return Entry(setting.key, f"{setting.label}: {now}", help, partial(_change, setting))

    return [*map(entry, EVERY)]


def _change(setting: Setting, desk: Desk) -> None:
    value = setting.ask(desk, getattr(desk.settings, setting.name))
    desk.run("settings", **{setting.name: value})
    remember(desk, [setting.name])


def remember(desk: Desk, names: list[str]) -> None:
    """Keep these settings for the next run. A folder that cannot be written has been reported."""
    if not desk.piped:
        with suppress(UserError):
            store_settings(desk.autosave.folder, {n: getattr(desk.settings, n) for n in names})


def simulation(desk: Desk) -> dict[str, Any]:
    """The arguments by which a step gets simulated p-values, if they are set and apply."""
    if desk.settings.replicates and chosen_variables(desk).random:
        return {"replicates": desk.settings.replicates, "seed": desk.settings.seed}
    return {}


def fixed_threshold(desk: Desk) -> dict[str, Any]:
    """For a step that has no automatic one."""
    return {"threshold": desk.settings.threshold} if desk.settings.threshold else {}


SETTINGS = Entry(
    7, "settings", "Weights, thresholds, contrasts and more.", Menu("SETTINGS", _entries, "back")
)
