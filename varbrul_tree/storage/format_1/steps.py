"""A step of format 1 left out the defaults that it accepted. They are those of version 0.1.1."""

import json
from dataclasses import replace
from functools import cache
from importlib import resources
from typing import Any

from varbrul_tree.storage.step import Step

NO_ARGUMENTS_NOW = ("errors", "report", "drop_one")
"""They only left out work for the display."""


@cache
def _defaults() -> dict[str, Any]:
    return dict(json.loads((resources.files(__package__) / "defaults.json").read_bytes()))


def migrated_step(step: Step) -> Step:
    defaults = _defaults()["actions"].get(step.action, {})
    if step.action == "optimise":
        defaults = _defaults()["methods"].get(str(step.arguments.get("method")), {})
    given = {name: value for name, value in step.arguments.items() if name not in NO_ARGUMENTS_NOW}
    unsaid = {name: value for name, value in defaults.items() if name not in (*given, *step.inputs)}
    return replace(step, arguments=given | unsaid)
