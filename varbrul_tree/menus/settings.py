"""The settings menu. Each setting is changed alone."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from varbrul_tree.errors import MOST_REPLICATES, UserError
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.variables import chosen_variables
from varbrul_tree.session.settings import MOST_DECIMALS, store_settings


@dataclass(frozen=True)
class Switch:
    key: int
    name: str
    label: str
    states: tuple[str, str]
    """What off and on are called."""
    help: str

    def shown(self, value: bool) -> str:
        return self.states[value]

    def ask(self, desk: Desk, now: bool) -> bool:
        question, states = f"{self.label.capitalize()}?", numbered(self.states)
        picked = desk.ask.optional(question, self.help, states, self.states[now])
        return now if picked is None else picked == self.states[True]


@dataclass(frozen=True)
class Number:
    key: int
    name: str
    label: str
    asking: Callable[[Desk, str], float | None]
    help: str
    shown: Callable[[Any], object] = str

    def ask(self, desk: Desk, now: object) -> float | None:
        return self.asking(desk, self.help)


def _threshold(desk: Desk, help: str) -> float | None:
    if desk.ask.option(
        "Which kind of threshold?", help, {"a fixed value": True, "automatic": False}
    ):
        return desk.ask.number("Which value?", help, 0.05, low=1e-300, high=1)
    return None


def _replicates(desk: Desk, help: str) -> int:
    kinds = {"likelihood ratio": False, "simulated": True}
    if desk.ask.option("Which p-values for mixed models?", help, kinds):
        return desk.ask.whole("How many replicates?", help, 999, low=19, high=MOST_REPLICATES)
    return 0


def _decimals(desk: Desk, help: str) -> int:
    return desk.ask.whole("How many decimals?", help, desk.settings.decimals, high=MOST_DECIMALS)


def _seed(desk: Desk, help: str) -> int:
    return desk.ask.whole("Which seed?", help, desk.settings.seed)


EVERY: list[Switch | Number] = [
    Switch(
        1,
        "silent",
        "silent runs",
        ("no", "yes"),
        "A silent stepwise run shows only what it is trying.",
    ),
    Switch(
        2,
        "intermediate",
        "intermediate models",
        ("best only", "shown"),
        "Whether a stepwise run shows the details of each model that it tries.",
    ),
    Switch(
        3,
        "weights",
        "factor weights",
        ("hidden", "shown"),
        "Weights are log-odds on a scale from 0 to 1.",
    ),
    Switch(
        4,
        "centred",
        "centring",
        ("uncentred", "centred"),
        "Uncentred weights, as in Goldvarb, average 0.5 over the tokens. Centred weights average "
        "0.5 over the levels, so they do not depend on how many tokens each has.",
    ),
    Switch(
        5,
        "blups",
        "random effects",
        ("SD only", "listed"),
        "Each speaker's or word's own effect (BLUP) can be listed like a factor group.",
    ),
    Number(
        6,
        "threshold",
        "threshold",
        _threshold,
        "A stepwise run keeps what is significant at this level. Automatic is 0.05 divided by the "
        "number of comparisons at each step.",
        lambda threshold: threshold or "automatic",
    ),
    Number(
        7,
        "replicates",
        "mixed p-values",
        _replicates,
        "With few speakers the likelihood-ratio test is too generous. Simulating from the smaller "
        "model is slower and more exact.",
        lambda count: f"simulated, {count}" if count else "likelihood ratio",
    ),
    Number(8, "decimals", "decimals", _decimals, "How many are shown."),
    Switch(
        10,
        "treatment",
        "contrasts",
        ("sum", "treatment"),
        "Sum contrasts compare each level with its group's mean; treatment contrasts, with its "
        "first level. Weights do not change.",
    ),
    Number(
        11,
        "seed",
        "random seed",
        _seed,
        "The same seed gives the same random draws, and so the same results.",
    ),
    Switch(
        12,
        "reml",
        "linear mixed models",
        ("ML", "REML"),
        "REML gives less biased SDs. Tests between models always use ML.",
    ),
    Switch(
        13,
        "split_groups",
        "trees split on groups",
        ("no", "yes"),
        "Whether grouping factors, such as speaker, are offered to trees as predictors.",
    ),
]


def _entries(desk: Desk) -> list[Entry]:
    def entry(setting: Switch | Number) -> Entry:
        now = setting.shown(getattr(desk.settings, setting.name))
        return Entry(
            setting.key, f"{setting.label}: {now}", setting.help, partial(_change, setting)
        )

    return [*map(entry, EVERY)]


def _change(setting: Switch | Number, desk: Desk) -> None:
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


SETTINGS = Entry(
    7, "settings", "Weights, thresholds, contrasts and more.", Menu("SETTINGS", _entries, "back")
)
