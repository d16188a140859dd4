"""The settings menu. Each setting is changed alone."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from varbrul_tree.errors import MOST_REPLICATES, UserError
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.variables import chosen_variables
from varbrul_tree.session.settings import MOST_DECIMALS, store_settings

Asker = Callable[[Desk, str], Any]


def _threshold(desk: Desk, help: str) -> float | None:
    if desk.ask.option("Which kind of threshold?", help, ["a fixed value", "automatic"]) == 2:
        return None
    return desk.ask.number("Which value?", help, 0.05, low=1e-300, high=1)


def _replicates(desk: Desk, help: str) -> int:
    if (
        desk.ask.option("Which p-values for mixed models?", help, ["likelihood ratio", "simulated"])
        == 1
    ):
        return 0
    return desk.ask.whole("How many replicates?", help, 999, low=19, high=MOST_REPLICATES)


def _entries(desk: Desk) -> list[Entry]:
    def setting(key: int, name: str, label: str, help: str, shown: object, ask: Asker) -> Entry:
        return Entry(
            key, f"{label}: {shown}", help, lambda desk: _change(desk, name, ask(desk, help))
        )

    def switch(key: int, name: str, label: str, help: str, off: str, on: str) -> Entry:
        now = (off, on)[getattr(desk.settings, name)]

        def ask(desk: Desk, help: str) -> bool:
            return (
                desk.ask.optional(f"{label.capitalize()}?", help, numbered([off, on]), now) or now
            ) == on

        return setting(key, name, label, help, now, ask)

    now = desk.settings
    return [
        switch(
            1,
            "silent",
            "silent runs",
            "A silent stepwise run shows only what it is trying.",
            "no",
            "yes",
        ),
        switch(
            2,
            "intermediate",
            "intermediate models",
            "Whether a stepwise run shows the details of each model that it tries.",
            "best only",
            "shown",
        ),
        switch(
            3,
            "weights",
            "factor weights",
            "Weights are log-odds on a scale from 0 to 1.",
            "hidden",
            "shown",
        ),
        switch(
            4,
            "centred",
            "centring",
            "Uncentred weights, as in Goldvarb, average 0.5 over the tokens. Centred weights "
            "average 0.5 over the levels, so they do not depend on how many tokens each has.",
            "uncentred",
            "centred",
        ),
        switch(
            5,
            "blups",
            "random effects",
            "Each speaker's or word's own effect (BLUP) can be listed like a factor group.",
            "SD only",
            "listed",
        ),
        setting(
            6,
            "threshold",
            "threshold",
            "A stepwise run keeps what is significant at this level. Automatic is 0.05 divided "
            "by the number of comparisons at each step.",
            now.threshold or "automatic",
            _threshold,
        ),
        setting(
            7,
            "replicates",
            "mixed p-values",
            "With few speakers the likelihood-ratio test is too generous. Simulating from the "
            "smaller model is slower and more exact.",
            f"simulated, {now.replicates}" if now.replicates else "likelihood ratio",
            _replicates,
        ),
        setting(
            8,
            "decimals",
            "decimals",
            "How many are shown.",
            now.decimals,
            lambda d, help: d.ask.whole(
                "How many decimals?", help, now.decimals, high=MOST_DECIMALS
            ),
        ),
        switch(
            10,
            "treatment",
            "contrasts",
            "Sum contrasts compare each level with its group's mean; treatment contrasts, with "
            "its first level. Weights do not change.",
            "sum",
            "treatment",
        ),
        setting(
            11,
            "seed",
            "random seed",
            "The same seed gives the same random draws, and so the same results.",
            now.seed,
            lambda d, help: d.ask.whole("Which seed?", help, now.seed),
        ),
        switch(
            12,
            "reml",
            "linear mixed models",
            "REML gives less biased SDs. Tests between models always use ML.",
            "ML",
            "REML",
        ),
        switch(
            13,
            "split_groups",
            "trees split on groups",
            "Whether grouping factors, such as speaker, are offered to trees as predictors.",
            "no",
            "yes",
        ),
    ]


def _change(desk: Desk, name: str, value: object) -> None:
    desk.run("settings", **{name: value})
    remember(desk, [name])


def remember(desk: Desk, names: list[str]) -> None:
    """Keep these settings for the next run. A folder that cannot be written has been reported."""
    if not desk.piped:
        with suppress(UserError):
            store_settings(desk.autosave.folder, {n: getattr(desk.settings, n) for n in names})


def simulation(desk: Desk) -> dict[str, Any]:
    """The arguments by which a step gets simulated p-values, if they are set and apply."""
    settings, mixed = desk.settings, bool(chosen_variables(desk).random)
    return (
        {"replicates": settings.replicates, "seed": settings.seed}
        if settings.replicates and mixed
        else {}
    )


SETTINGS = Menu("SETTINGS", _entries, "back")
