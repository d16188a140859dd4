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
from varbrul_tree.storage import LABELS, STATES, Settings, store_settings

DECLARED = parameters_of(Settings)
USUAL_REPLICATES = 999
FEWEST_REPLICATES = 19


@dataclass(frozen=True)
class Setting:
    """A number, which Enter leaves as it is."""

    key: int
    name: str

    def ask(self, desk: Desk, now: Any) -> Any:
        return desk.ask.number(cast(Number, DECLARED[self.name]), now)


class Toggle(Setting):
    def ask(self, desk: Desk, now: bool) -> bool:
        states = STATES[self.name]
        question = f"{LABELS[self.name].capitalize()}?"
        picked = desk.ask.one(question, DECLARED[self.name].help, numbered(states), states[now])
        return picked == states[True]


class Threshold(Setting):
    def ask(self, desk: Desk, now: float | None) -> float | None:
        kinds = {"a fixed value": True, "automatic": False}
        is_fixed = desk.ask.option("Which kind of threshold?", THRESHOLD.help, kinds)
        return desk.ask.number(THRESHOLD, THRESHOLD.default) if is_fixed else None


class Replicates(Setting):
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
    Toggle(1, "silent"),
    Toggle(2, "intermediate"),
    Toggle(3, "weights"),
    Toggle(4, "centred"),
    Toggle(5, "blups"),
    Threshold(6, "threshold"),
    Replicates(7, "replicates"),
    Setting(8, "decimals"),
    Toggle(10, "treatment"),
    Setting(11, "seed"),
    Toggle(12, "reml"),
    Toggle(13, "split_groups"),
    Inference(14, "inference"),
]


def _entries(desk: Desk) -> list[Entry]:
    def entry(setting: Setting) -> Entry:

        help = DECLARED[setting.name].help
        return Entry(
            setting.key, desk.settings.described(setting.name), help, partial(_change, setting)
        )

    return [*map(entry, EVERY)]


def _change(setting: Setting, desk: Desk) -> None:
    now = getattr(desk.settings, setting.name)
    value = desk.ask.keeping([now], lambda: [setting.ask(desk, now)])[0]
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
