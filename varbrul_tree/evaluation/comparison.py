"""The side-by-side table, and its verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Axis,
    Cell,
    Floats,
    Series,
    Table,
    cell_text,
    counted,
    listed,
    sentences,
)
from varbrul_tree.data import Agreement, Sample, scores, unit_noun
from varbrul_tree.evaluation.bootstrap import interval
from varbrul_tree.models import Recipe
from varbrul_tree.results import NOT_ENOUGH, STANDARD, Display, Figures, Plot, Result, Summary

FEW_UNITS = 8


@dataclass(frozen=True, eq=False)
class Contestant:
    name: str
    recipe: Recipe
    size: str
    fitted: Agreement
    held_out: Agreement
    resampled: Floats
    concordance: float | None
    at_half: tuple[float, float] | None
    """Fitted and held out, predicting the likeliest variant."""


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    sample: Sample
    rows: tuple[Contestant, ...]
    """The baseline first."""
    hold_out: str | None
    units: int
    folds: int
    seed: int
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    twins: dict[str, str]
    """Each model that predicts exactly as an earlier one does, with the name of that one."""
    widened: tuple[str, ...] | None
    """The grouping factors that the intervals were widened for; None if not even for refitting."""

    @property
    def distinct(self) -> list[Contestant]:
        return [row for row in self.rows if row.name not in self.twins]

    def interval(self, row: Contestant) -> tuple[float, float]:
        low, high = interval(row.resampled)
        return float(np.maximum(low, 0)) if self.sample.classes else low, float(np.minimum(high, 1))

    def method(self) -> str:
        held = "tokens, stratified by response"
        if self.hold_out:
            held = f"whole levels of {self.hold_out} ({self.units:,} in all)"
        return f"{self.folds} folds of {held}; seed {self.seed}"

    def to_frame(self) -> pd.DataFrame:
        frame = []
        for row in self.rows:
            low, high = self.interval(row)
            both = {"fitted": row.fitted.score, "held_out": row.held_out.score}
            frame.append({**both, "low": low, "high": high, **self._further(row), "size": row.size})
            if self.sample.classes:
                fitted, held_out = row.at_half or (np.nan, np.nan)
                frame[-1] |= {"fitted_at_0.5": fitted, "held_out_at_0.5": held_out}
        return pd.DataFrame(frame, index=pd.Index([row.name for row in self.rows], name="model"))

    def _further(self, row: Contestant) -> dict[str, float | None]:
        if (counts := row.held_out.counts) is None:
            return {"mean absolute error": row.held_out.mean_absolute_error}
        each = zip(self.sample.classes, scores.class_accuracies(counts).tolist(), strict=True)
        by_class = {f"{name} right": right for name, right in each}
        return {"accuracy": scores.accuracy(counts), **by_class, "AUC": row.concordance}

    def tables(self, display: Display = STANDARD) -> list[Table]:
        sample = self.sample
        main: list[list[Cell]] = [
            [r.name, r.fitted.score, r.held_out.score, self._span(r, display), r.size]
            for r in self.distinct
        ]
        further = [[row.name, *self._further(row).values()] for row in self.distinct]
        cutoff = (
            "Undersampled trees use their own threshold; the other models predict a variant "
            "above its base rate."
        )
        tables = [
            Table(
                f"Models side by side, for {sample.variables.counting()}",
                notes=[
                    *sample.account(),
                    f"Held out: {self.method()}.",
                    *self.notes,
                    *self.warnings,
                ],
            ),
            Table(
                sample.outcome.score_name.capitalize(),
                ["model", "fitted", "held out", "95% interval", "size"],
                main,
                [cutoff] if sample.classes else [],
            ),
            Table("Held out, in more detail", ["model", *self._further(self.rows[0])], further),
        ]
        halves: list[list[Cell]] = [
            [row.name, *row.at_half] for row in self.distinct if row.at_half
        ]
        if halves:
            rule = "a cut-off of 0.5" if len(sample.classes) == 2 else "the likeliest variant"
            title = f"Balanced accuracy with {rule}, as papers often report it"
            tables.append(Table(title, ["model", "fitted", "held out"], halves))
        return [*tables, sentences(*self.verdict(display.decimals))]

    def summary(self, display: Display = STANDARD) -> Summary:
        sample = self.sample
        unit = unit_noun(self.hold_out) if self.hold_out else "token"
        ranked = sorted(self.distinct, key=lambda row: -round(row.held_out.score, 10))
        rows: list[list[Cell]] = [
            [r.name, r.fitted.score, r.held_out.score, self._span(r, display)] for r in ranked
        ]
        units = counted(self.units, unit)
        guess = cell_text(self.rows[0].fitted.score, 2).rstrip("0").rstrip(".") or "0"
        scale = f"{sample.outcome.score_name.capitalize()}: {guess} is guessing, 1 is perfect"
        title = (
            f"Models side by side, for {sample.variables.counting()} ({self.folds} folds of "
            f"{units})"
        )
        warnings = [*sample.warnings(), *self.warnings]
        if self.units < FEW_UNITS:
            warnings.append(f"With only {self.units} held-out units, these intervals are rough.")
        table = Table(title, ["model", "own tokens", f"new {unit}s", "95% interval"], rows, [scale])
        return Summary([table], warnings, self._meaning(ranked, display.decimals))

    def _meaning(self, ranked: list[Contestant], decimals: int) -> list[str]:
        def lead(other: Contestant) -> str:
            if not any(found := self.lead(leader.name, other.name)):
                return f"{leader.name} scores exactly as {other.name} does."
            gap, low, high = (cell_text(x, decimals) for x in found)
            return f"{leader.name} leads {other.name} by {gap} ({low} to {high})."

        leader, *others = ranked
        baseline = self.rows[0]
        if leader is baseline or not self.lead(leader.name, baseline.name)[1] > 0:
            return [f"There is {NOT_ENOUGH} that any model beats guessing on held-out data."]
        beaten = [row for row in others if self.lead(leader.name, row.name)[1] > 0]
        if beaten == others:
            return [f"A clear winner: {lead(others[0])}"]
        rival = next(row for row in others if row not in beaten)
        said = [f"No clear winner: {lead(rival)}"]
        if clearly := [row.name for row in beaten if row is not baseline]:
            said.append(f"It clearly leads {listed(clearly)}.")
        return said

    def _span(self, row: Contestant, display: Display) -> str:
        return " to ".join(cell_text(end, display.decimals) for end in self.interval(row))

    def details(self, display: Display = STANDARD) -> list[Table]:
        tables = [
            Table(
                "What was refitted in each fold",
                notes=[f"{r.name}: {r.recipe.describe()}." for r in self.rows],
            )
        ]
        return tables + [
            r.held_out.table(f"{r.name}, held out", self.sample.classes, display.decimals)
            for r in self.rows
        ]

    def figures(self, display: Display = STANDARD) -> Figures:
        return {"comparison": self._plot}

    def methods(self, display: Display = STANDARD) -> list[str]:
        widened = "" if self.widened is None else ", widened for refitting"
        if self.widened:
            widened += f" and for the number of levels of {listed(self.widened)}"
        return [
            f"The models {listed((row.name for row in self.rows), 50)} were compared by "
            f"{self.sample.outcome.score_name} on held-out data ({self.method()}), each being "
            "refitted in "
            "every fold; intervals are from a paired bootstrap over the held-out units"
            f"{widened}.",
            *(f"The model {row.name} is {row.recipe.describe()}." for row in self.rows),
        ]

    def _plot(self) -> Plot:
        rows = self.distinct
        places = np.arange(len(rows)) * 1.0
        low, high = np.transpose([self.interval(row) for row in rows])
        held_out, fitted = np.transpose([(row.held_out.score, row.fitted.score) for row in rows])
        series = [
            Series("points", held_out, places, "held out", 0, interval=(low, high)),
            Series("points", fitted, places, "fitted", 1),
        ]
        x = Axis(self.sample.outcome.score_name, reference=rows[0].fitted.score)
        y = Axis("model", [row.name for row in rows])
        notes = [f"Held out: {self.method()}. Bars are 95% intervals."]
        title = f"Models side by side, for {self.sample.variables.counting()}"
        return Plot(title, x, y, series, dodge=True, notes=notes)

    def lead(self, first: str, second: str) -> tuple[float, float, float]:
        """One model's held-out score minus another's, with its 95% interval."""
        a, b = ({row.name: row for row in self.rows}[name] for name in (first, second))
        return a.held_out.score - b.held_out.score, *interval(a.resampled - b.resampled)

    def verdict(self, decimals: int = 3) -> list[str]:
        def judged(first: Contestant, second: Contestant) -> str:
            if not any(lead := self.lead(first.name, second.name)):
                return "nil: the two predict alike"
            gap, low, high = (cell_text(x, decimals) for x in lead)
            clear = "clear" if lead[1] > 0 else "not clear"
            return f"{clear} ({gap}; 95% interval {low} to {high})"

        baseline = self.rows[0]
        leader, *others = sorted(self.distinct, key=lambda row: -round(row.held_out.score, 10))
        if leader is baseline:
            return ["Verdict: no model beats the baseline on held-out data."]
        lines = [
            f"Verdict: {leader.name} comes first on held-out data. Its lead over {others[0].name} "
            "is "
            f"{judged(leader, others[0])}."
        ]
        rivals = [
            r for r in others if r is not baseline and r.recipe.is_tree != leader.recipe.is_tree
        ]
        if rivals and rivals[0] is not others[0]:
            family = "regression" if leader.recipe.is_tree else "tree"
            lines.append(
                f"Its lead over the best {family}, {rivals[0].name}, is "
                f"{judged(leader, rivals[0])}."
            )
        if others[0] is not baseline and not self.lead(leader.name, baseline.name)[1] > 0:
            lines.append(f"Even its lead over the baseline is {judged(leader, baseline)}.")
        if self.units < FEW_UNITS:
            lines.append(f"With only {self.units} held-out units, these intervals are rough.")
        return lines
