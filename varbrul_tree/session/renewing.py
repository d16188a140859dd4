"""Earlier results, worked out again from tables that have the pseudonyms.

A model cannot be renamed from outside, and in a finished sentence the speaker 12 cannot be told
from 12 tokens. What is made of tables without names has none.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from varbrul_tree.base import Progress, sentences, silent
from varbrul_tree.data import Adjusted, Loaded, Variables
from varbrul_tree.results import Result, listing
from varbrul_tree.session.commands import Gives, command_of
from varbrul_tree.session.concealing import PSEUDONYMISE, concealed_arguments
from varbrul_tree.storage import Reference, Step

if TYPE_CHECKING:
    from varbrul_tree.session.session import Applied, Session


class Renewal:
    def __init__(self, session: "Session", progress: Progress = silent) -> None:
        self.session = session
        self.pseudonyms = session.state.pseudonyms
        self.progress = progress

    @cached_property
    def keeps_order(self) -> bool:
        """Whether a step before the pseudonyms gives other numbers if the speakers change places:
        one that draws at random, or has them as a predictor."""
        for entry in self.session.since_reset():
            arguments = entry.step.arguments
            if len(entry.state.pseudonyms.keys) == len(self.pseudonyms.keys):
                break
            draws = "seed" in arguments and arguments.get("replicates") != 0
            if draws and entry.step.action not in (PSEUDONYMISE, "settings"):
                return True
            if self.pseudonyms.cells.keys() & set(arguments.get("predictors", ())):
                return True
        return False

    def data(self, data: pd.DataFrame, entry: "Applied") -> pd.DataFrame:
        """A table as an entry had it."""
        return self.pseudonyms.since(entry.state.pseudonyms).data(data, self.keeps_order)

    def step(self, entry: "Applied") -> Step:
        """With other arguments, but for the same tables."""
        step = entry.step
        result = entry.outcome
        if step.action == "merge_case" and isinstance(result, Adjusted) and result.recoded:
            # The codes of Ann and ANN do not differ by case alone.
            levels = result.recoded[step.arguments["column"]]
            step = replace(step, action="recode", arguments={**step.arguments, "levels": levels})
        pseudonyms = self.pseudonyms.since(entry.state.pseudonyms)
        return replace(step, arguments=concealed_arguments(step, pseudonyms))

    def result(self, entry: "Applied") -> Result:
        """The entry's own, if no name went into it."""
        if entry.renewed is None or entry.renewed[0] is not self.pseudonyms:
            entry.renewed = self.pseudonyms, self._made(entry)
        return entry.renewed[1]

    def _made(self, entry: "Applied") -> Result:
        gives = entry.command.gives
        if entry.step.action in (PSEUDONYMISE, "load_model") or gives is Gives.FILE:
            return entry.result()
        if isinstance(entry.outcome, Loaded):
            return self._loaded(entry.outcome)
        step = self.step(entry)
        earlier = self.session.before(entry)
        if gives is Gives.STATE:
            return self._said(entry, step)
        given = {name: earlier.supply(reference) for name, reference in step.inputs.items()}
        renewed = self.inputs(step.inputs, earlier)
        if step == entry.step and all(_is_same(given[name], renewed[name]) for name in given):
            return entry.result(self.progress)
        return command_of(step.action).run({**step.arguments, **renewed}, self.progress)

    def _loaded(self, loaded: Loaded) -> Loaded:
        text = self.pseudonyms.text
        data = self.pseudonyms.data(loaded.data, self.keeps_order)
        return Loaded(data, text(loaded.source), text(loaded.how), tuple(map(text, loaded.notes)))

    def _said(self, entry: "Applied", step: Step) -> Result:
        """Of the session's own commands, only these can quote a level."""
        arguments = entry.step.arguments
        if step.action == "set_labels" and step.arguments != arguments:
            return listing(sentences(f"{step.arguments['column']} has labels."))
        if step.action == "choose_variables" and step.arguments != arguments:
            variables = self.pseudonyms.variables(
                entry.state.supply(("variables", arguments["table"]))
            )
            return listing(sentences(f"Variables: {variables.summary()}."))
        return entry.result()

    def inputs(self, inputs: Mapping[str, Reference], earlier: "Session") -> dict[str, Any]:
        """What a step takes from the work before it."""
        return {name: self._input(reference, earlier) for name, reference in inputs.items()}

    def _input(self, reference: Reference, earlier: "Session") -> Any:
        kind, name = reference
        if isinstance(name, list):
            return [self._input((kind, each), earlier) for each in name]
        value = earlier.supply(reference)
        source = earlier.source(reference)
        if isinstance(value, pd.DataFrame):
            return self.data(value, source or earlier.entries[-1])
        if isinstance(value, Variables):
            return self.pseudonyms.since(earlier.state.pseudonyms).variables(value)
        if kind == "adjustments":
            return [self.result(e) for e in earlier.entries if any(e.outcome is v for v in value)]
        return self.result(source) if source else value


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(second, list):
        return len(first) == len(second) and all(map(_is_same, first, second))
    return first is second
