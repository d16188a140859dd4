"""What the distances between grammars were, and what they mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import (
    Cell,
    Floats,
    Shown,
    Table,
    cell_text,
    counted,
    listed,
    p_phrase,
    p_text,
    precise,
    require,
    rounded,
)
from varbrul_tree.data import Sample
from varbrul_tree.evaluation.distances_figures import plot_dendrogram, plot_map
from varbrul_tree.evaluation.distances_methods import (
    distance_methods,
    shuffle_methods,
    thinning_methods,
)
from varbrul_tree.evaluation.grammar import Grammar
from varbrul_tree.evaluation.shuffles import Shuffles
from varbrul_tree.evaluation.vadis import LINES, similarities
from varbrul_tree.results import (
    NOT_ENOUGH,
    STANDARD,
    Display,
    Figures,
    Result,
    Summary,
    with_top_rows,
)
from varbrul_tree.trees import Forest

MEAN = "mean"
MOST_PAIRS = 66
"""Those of 12 groups. With more, a paper gets the farthest and all that differ."""


@dataclass(frozen=True, eq=False)
class GrammarDistances(Result):
    by: str
    sample: Sample
    grammars: dict[str, Grammar]
    tokens: Sequence[int]
    """Of each group."""
    labels: Sequence[tuple[str, str]]
    """Of each coefficient."""
    references: Sequence[str]
    distances: Floats
    """Lines by pairs."""
    shuffles: Shuffles | None
    forest: Forest
    threshold: float
    notes: Sequence[str]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [*combinations(self.grammars, 2)]

    @property
    def core_score(self) -> float:
        """The core grammar score: the mean similarity, over the groups and the three lines."""
        return float(1 - self.distances.mean())

    @property
    def p(self) -> float:
        """Of the test that any two groups are further apart than shuffled ones; NaN if none."""
        return float(self.shuffles.p.min()) if self.shuffles else np.nan

    @property
    def differing(self) -> list[tuple[str, str]]:
        """The pairs that are."""
        p = self.shuffles.p.min(0) if self.shuffles else ()
        return [pair for pair, own in zip(self.pairs, p, strict=False) if own < self.threshold]

    def matrix(self, line: str = MEAN) -> pd.DataFrame:
        """Groups by groups: the distances in "significance", "strength" or "ranking"; or their
        "mean"."""
        lines = self._lines()
        require(line in lines, f"The distances are {listed(map(repr, lines))}.")
        names = list(self.grammars)
        return pd.DataFrame(scipy.spatial.distance.squareform(lines[line]), names, names)

    def to_frame(self) -> pd.DataFrame:
        """A row for each pair."""
        return self._pairs().to_frame()

    def _lines(self) -> dict[str, Floats]:
        return {**dict(zip(LINES, self.distances, strict=True)), MEAN: self.distances.mean(0)}

    def _starred(self, p: float) -> Shown:
        return Shown(float(p), p_text(p) + (" *" if p < self.threshold else ""))

    def _legend(self) -> str:
        return f"* p < {self.threshold:g}, adjusted for all pairs and lines of evidence."

    def _farthest(self) -> list[int]:
        """The pairs' places: any that differ, and then from the farthest down."""
        differing = set(self.differing)
        rest = [pair not in differing for pair in self.pairs]
        return list(np.lexsort([-self.distances.mean(0), rest]).tolist())

    def _pairs(self, places: Sequence[int] | None = None) -> Table:
        lines = self._lines()
        values = np.transpose([*lines.values()]).tolist()
        rows: list[list[Cell]] = [[*p, *own] for p, own in zip(self.pairs, values, strict=True)]
        columns = ["first", "second", *lines]
        notes = []
        if self.shuffles:
            columns.append("p")
            for row, p in zip(rows, self.shuffles.p.min(0), strict=True):
                row.append(self._starred(p))
            notes.append(self._legend())
        rows = rows if places is None else [rows[i] for i in places]
        title = f"Distances between grammars of {self.sample.variables.counting()}, by {self.by}"
        return Table(title, columns, rows, notes, labels=2)

    def _similarities(self) -> Table:
        lines = self._lines()
        values = np.transpose([*map(similarities, lines.values())])
        each = zip(self.grammars, self.tokens, values.tolist(), strict=True)
        rows: list[list[Cell]] = [[group, tokens, *own] for group, tokens, own in each]
        rows.append(["core grammar score", sum(self.tokens), *values.mean(0).tolist()])
        note = "A similarity is 1 less the mean distance to the other groups."
        return Table("Similarities", [self.by, "tokens", *lines], rows, [note])

    def _against_chance(self, test: Shuffles, places: Sequence[int]) -> Table:
        pairs = self.pairs
        rows: list[list[Cell]] = [
            [
                *pairs[i],
                line,
                float(test.observed[j, i]),
                float(test.by_chance[j, i]),
                self._starred(test.p[j, i]),
            ]
            for i in places
            for j, line in enumerate(LINES)
        ]
        note = (
            f"Distances between the real groups, and their mean in {counted(test.done, 'shuffle')} "
            f"of {test.dealing.moved()}. Both are from simpler models, which rank predictors "
            "without a forest."
        )
        columns = ["first", "second", "line of evidence", "observed", "by chance", "p"]
        return Table("Against shuffled groups", columns, rows, [note, self._legend()], labels=3)

    def _warnings(self) -> list[str]:
        said = list(self.notes)
        if knocked := [name for name, each in self.grammars.items() if each.knockouts]:
            said.append(f"In {listed(knocked, 3)}, a knockout got half a token of what it lacks.")
        lacking = [n for n, each in self.grammars.items() if np.isnan(each.coefficients).any()]
        if lacking:
            said.append(
                f"In {listed(lacking, 3)}, a coefficient has no estimate. A pair is compared on "
                "those that both have."
            )
        if untested := [name for name, each in self.grammars.items() if each.has_untested]:
            said.append(
                f"In {listed(untested, 3)}, a coefficient has no test, and so no part in the "
                "distance in significance."
            )
        if failed := [name for name, each in self.grammars.items() if not each.converged]:
            said.append(f"In {listed(failed, 3)}, the fit failed to converge.")
        if len(self.sample.variables.predictors) < 4:
            said.append("With under four predictors, the ranking distance moves in large steps.")
        if test := self.shuffles:
            if test.failed:
                said.append(f"Not counted: {counted(test.failed, 'shuffle')} with no model.")
            if test.dealing.most_tokens:
                said.append(
                    f"The groups differ in tokens per {test.dealing.unit}, so the test takes at "
                    f"most {test.dealing.most_tokens:,} of each."
                )
            if test.lowest_p >= self.threshold:
                said.append(
                    f"There are too few shuffles or {test.dealing.moved()} for p to be below "
                    f"{self.threshold:g}."
                )
        return said

    def _verdict(self) -> str:
        if not (test := self.shuffles):
            return "Random groups differ too, and these distances were not tested against that."
        chance = f"groups of shuffled {test.dealing.moved()}"
        if not (pairs := self.differing):
            return (
                f"There is {NOT_ENOUGH} that any two grammars are further apart than in "
                f"{chance} ({p_phrase(self.p)})."
            )
        lines = [line for line, p in zip(LINES, test.p.min(1), strict=True) if p < self.threshold]
        named = listed((f"{first} from {second}" for first, second in pairs), 3)
        return (
            f"The grammars differ more than in {chance} ({p_phrase(self.p)}): {named}, in "
            f"{listed(lines)}."
        )

    def tables(self, display: Display = STANDARD) -> list[Table]:
        places: Sequence[int] = range(len(self.pairs))
        notes = [*self.sample.account(), *self._warnings()]
        if len(places) > MOST_PAIRS:
            shown = max(MOST_PAIRS // 3, len(self.differing))
            notes.append(f"These are the {shown} farthest of {len(places):,} pairs.")
            places = self._farthest()[:shown]
        pairs = self._pairs(places)
        tables = [replace(pairs, notes=[*pairs.notes, *notes]), self._similarities()]
        if self.shuffles:
            table = self._against_chance(self.shuffles, places)
            tables.append(replace(table, notes=[*table.notes, self._verdict()]))
        return tables

    def summary(self, display: Display = STANDARD) -> Summary:
        score = f"The core grammar score is {cell_text(self.core_score, 2)}, where 1 is identical."
        warnings = [*self.sample.warnings(), *self._warnings()]
        table = self._pairs(self._farthest())
        rows = [[rounded(c, 2) if isinstance(c, float) else c for c in row] for row in table.rows]
        table = replace(table, rows=rows, notes=table.notes if self.differing else ())
        return with_top_rows(Summary([table], warnings, [score, self._verdict()]), display)

    def details(self, display: Display = STANDARD) -> list[Table]:
        rows: list[list[Cell]] = [
            [*label, group, float(each.coefficients[i]), self._starred(each.p[i])]
            for i, label in enumerate(self.labels)
            for group, each in self.grammars.items()
        ]
        notes = [f"* p < {self.threshold:g}."]
        if self.references:
            notes.append(f"The reference levels are {listed(self.references, 99)}.")
        columns = ["term", "level", self.by, "coefficient", "p"]
        tables = [Table("Coefficients", columns, rows, notes, labels=3), self._importances(display)]
        if len(self.pairs) > MOST_PAIRS:
            tables.append(replace(self._pairs(), title="All pairs"))
        return tables

    def _importances(self, display: Display) -> Table:
        rows: list[list[Cell]] = [
            [group, *(precise(value, display.decimals) for value in each.importance.tolist())]
            for group, each in self.grammars.items()
        ]
        return Table("Conditional importances", [self.by, *self.sample.variables.predictors], rows)

    def figures(self, display: Display = STANDARD) -> Figures:
        figures: Figures = {}
        for line in (MEAN, *LINES):
            what = "mean distance" if line == MEAN else f"distance in {line}"
            ending = "" if line == MEAN else f" of {line}"
            arguments = self._lines()[line], list(self.grammars), self.by, what
            figures[f"dendrogram{ending}"] = partial(plot_dendrogram, *arguments)
            figures[f"map{ending}"] = partial(plot_map, *arguments)
        return figures

    def methods(self, display: Display = STANDARD) -> list[str]:
        said = distance_methods(self.by, self.sample, self.grammars, self.forest, self.threshold)
        said += thinning_methods(self.forest, max(self.tokens))
        return [*said, *(shuffle_methods(self.shuffles) if self.shuffles else ())]
