"""What MuPDAR found."""

from dataclasses import dataclass, replace

import pandas as pd

from varbrul_tree.base import Cell, Table, cell_text, counted, sentences
from varbrul_tree.evaluation.departures import FOLDS, Departures
from varbrul_tree.models import Model
from varbrul_tree.regression import grouped_method
from varbrul_tree.results import (
    STANDARD,
    Display,
    Figures,
    Result,
    Summary,
    figures_of_parts,
    with_brief,
    with_top_rows,
)
from varbrul_tree.trees import has_order

CLASSIC_SECOND = (
    "It finds where anybody's tokens are hard to predict, so its effects are not departures."
)
UNTESTED = "That is not tested against new reference speakers, who would deviate too."
BY_POSITION = (
    "The response was ordered, so a residual was the observed position less the predicted mean "
    "position, and log-odds were shifted at each cut."
)
STRONG_ACCURACY = 0.7
WEAK_R2 = 0.5


@dataclass(frozen=True, eq=False)
class Mupdar(Result):
    reference_name: str
    reference: Model
    reference_score: float
    target_name: str = ""
    deviations: pd.Series | None = None
    """Per target token: 1 for a mismatch, the probability of its variant, or its residual."""
    deviation: Model | None = None
    deviation_score: float | None = None
    notes: tuple[str, ...] = ()
    grouped: bool = False
    departures: Departures | None = None
    """Under grouped inference, they take the place of the model of the deviations."""
    cautions: tuple[str, ...] = ()
    """What a summary warns of, about the target."""
    average: str = ""
    """What the mean deviation stands for."""

    def lacking(self, why: str) -> "Mupdar":
        """With the reason that a part of it is missing."""
        return replace(self, notes=(*self.notes, why), cautions=(*self.cautions, why))

    @property
    def _is_weak(self) -> bool:
        enough = STRONG_ACCURACY if self.reference.sample.classes else WEAK_R2
        return not self.reference_score >= enough

    def _judgement(self, decimals: int) -> str:
        sample = self.reference.sample
        if sample.classes:
            weak = f"below {STRONG_ACCURACY}, so it is a weak yardstick"
            verdict = weak if self._is_weak else "strong"
        else:
            weak = f"below {WEAK_R2}. Warning: it is a weak yardstick"
            verdict = weak if self._is_weak else "adequate"
        return f"On the reference tokens, {self._score(decimals)}: {verdict}."

    def _score(self, decimals: int) -> str:
        name = self.reference.sample.outcome.score_name
        return f"{name} is {cell_text(self.reference_score, decimals)}"

    def summary(self, display: Display = STANDARD) -> Summary:
        sample = self.reference.sample
        score = self._score(display.decimals)
        weak = [f"The reference's model is a weak yardstick: {score}."] if self._is_weak else []
        title = Table(f"MuPDAR for {sample.variables.counting()}, {self._sides()}")
        if self.deviations is None:
            own = self.reference.summary(display)
            summary = Summary([title, *own.main], [*own.warnings, *weak], own.meaning)
            return with_brief(
                summary, [[title, *(own.brief or own.main)], own.brief or own.main], display
            )
        warnings = [*sample.warnings(), *self.cautions, *weak]
        if self.departures:
            meaning = self.departures.meaning(sample, display.decimals)
            table = self.departures.ranked(title.title)
            return with_top_rows(Summary([table], warnings, meaning), display)
        if not self.grouped and self.deviation:
            warnings.append(
                "The second model's effects are not departures: it finds where anybody's tokens "
                "are hard to predict."
            )
        mean = cell_text(float(self.deviations.mean()), display.decimals)
        meaning = [f"In the target, the {self.average} is {mean}.", UNTESTED]
        return Summary([replace(self._scores(), title=title.title)], warnings, meaning)

    def _sides(self) -> str:
        reference = f"reference {self.reference_name} ({counted(self.reference.tokens, 'token')})"
        if self.deviations is None:
            return reference
        return f"target {self.target_name} ({counted(len(self.deviations), 'token')}), {reference}"

    def to_frame(self) -> pd.DataFrame:
        return self._scores().to_frame()

    def _scores(self) -> Table:
        both = (
            ("reference", self.reference, self.reference_score),
            ("deviation", self.deviation, self.deviation_score),
        )
        rows: list[list[Cell]] = [
            [name, m.tokens, m.sample.outcome.score_name, score] for name, m, score in both if m
        ]
        return Table(
            "MuPDAR, each model on its own tokens", ["model", "tokens", "score", "value"], rows
        )

    def tables(self, display: Display = STANDARD) -> list[Table]:
        tables = [
            Table(f"MuPDAR: the model of the reference, {self.reference_name}"),
            *self.reference.tables(display),
            sentences(self._judgement(display.decimals)),
        ]
        if self.deviations is None:
            return tables
        tables.append(
            Table(f"MuPDAR: deviations of the target, {self.target_name}", notes=self.notes)
        )
        if self.grouped:
            return tables + (self.departures.tables(display.decimals) if self.departures else [])
        return [
            *tables,
            *(self.deviation.tables(display) if self.deviation else ()),
            self._scores(),
        ]

    def details(self, display: Display = STANDARD) -> list[Table]:
        tables = self.reference.details(display)
        if not self.deviation:
            return tables
        if self.grouped:
            tables += [
                Table("The classic second model", notes=[CLASSIC_SECOND]),
                *self.deviation.tables(display),
                self._scores(),
            ]
        return tables + self.deviation.details(display)

    def figures(self, display: Display = STANDARD) -> Figures:
        return figures_of_parts(
            [
                ("reference", self.reference),
                ("deviation", None if self.grouped else self.deviation),
            ],
            display,
        )

    def methods(self, display: Display = STANDARD) -> list[str]:
        if self.deviations is None:
            return self.reference.methods(display)
        if self.grouped:
            return [
                f"By MuPDAR, a model of {self.reference_name} ({self.reference.recipe.describe()}) "
                f"was refitted in up to {FOLDS} folds, and predicted both its held-out part and "
                f"{self.target_name}. The signed residuals of the two were compared by a linear "
                "model with any grouping factors as random effects, overall and in interaction "
                "with each predictor, with Holm's adjustment. For the interactions, predicted "
                "log-odds were first shifted to each side's own rate.",
                *([BY_POSITION] if has_order(self.reference.sample) else []),
                *grouped_method([self.departures.overall.test] if self.departures else []),
            ]
        return [
            f"By MuPDAR, a model of {self.reference_name} ({self.reference.recipe.describe()}) "
            f"predicted {self.target_name}, whose deviations were modelled in the same way."
        ]
