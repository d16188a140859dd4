"""Forbidden splits: groupings that the researcher could not interpret."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varbrul_tree.base import Bools, UserError, label, number_in, require
from varbrul_tree.data import columns
from varbrul_tree.trees import Batch

_LEVELS = re.compile(r"(.+?)==\s*\{(.*)\}")
_CUT = re.compile(r"(.+)<=(.+)")


@dataclass(frozen=True)
class Rule:
    """Matches a branch of exactly these levels, or a cut at or below this point."""

    variable: str
    levels: frozenset[str] = frozenset()
    cutpoint: float | None = None

    @classmethod
    def parse(cls, text: str) -> "Rule":
        """Read R's notation: `ETH == {C2a, C1a}` or `AGE <= 20`."""
        line = " ".join(text.strip().splitlines())
        if len(line) < 100_000 and (match := _LEVELS.fullmatch(line)):
            typed = next(csv.reader([match[2]], skipinitialspace=True), [])
            if levels := frozenset(map(columns.clean, typed)) - {""}:
                return cls(columns.clean(match[1]), levels)
        elif (match := _CUT.fullmatch(line)) and (cut := number_in(match[2].strip())) is not None:
            return cls(columns.clean(match[1]), cutpoint=cut)
        raise UserError(
            f"'{text}' is not a rule; write one as ETH == {{C2a, C1a}} or as AGE <= 20."
        )

    def __str__(self) -> str:
        if self.cutpoint is not None:
            return f"{self.variable} <= {label(self.cutpoint)}"
        quoted = (
            '"' + level.replace('"', '""') + '"' if set(level) & set(',"') else level
            for level in columns.sorted_levels(self.levels)
        )
        return f"{self.variable} == {{{', '.join(quoted)}}}"

    def check(self, data: pd.DataFrame, continuous: bool) -> None:
        """Refuse a rule that could never match, since its author believes that it can."""
        columns.column(data, self.variable)
        if self.cutpoint is None:
            require(not continuous, f"{self.variable} is continuous, so its rule needs <=.")
            columns.require_levels(data, self.variable, self.levels)
        else:
            require(continuous, f"{self.variable} is not continuous, so its rule needs == {{...}}.")


def check_rules(rules: Iterable[str], data: pd.DataFrame, continuous: Sequence[str]) -> None:
    for rule in map(Rule.parse, rules):
        numeric = columns.is_numeric(columns.column(data, rule.variable))
        rule.check(data, rule.variable in continuous or (numeric and rule.cutpoint is not None))


def accepted(batch: Batch, rules: Iterable[Rule]) -> Bools:
    """Which trees of the batch have no forbidden split."""
    clean = np.ones(batch.trees, bool)
    for rule in rules:
        for number, predictor in enumerate(batch.predictors):
            if predictor.name != rule.variable:
                continue
            nodes = np.flatnonzero(batch.variable == number)
            if rule.cutpoint is not None and not predictor.levels:
                matches = predictor.values[batch.cut[nodes]] <= rule.cutpoint
                clean[batch.owner[nodes[matches]]] = False
            elif rule.levels and rule.levels <= set(predictor.levels):
                at = batch.list_starts[nodes, None] + np.arange(predictor.size)
                named = np.array([level in rule.levels for level in predictor.levels])
                for side in (batch.goes_right[at], ~batch.goes_right[at]):
                    matches = ((side & batch.occurs[at]) == named).all(1)
                    clean[batch.owner[nodes[matches]]] = False
    return clean
