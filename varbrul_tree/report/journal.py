"""The table that variationist journals print, for one model or several side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from varbrul_tree.data.variables import Term, term_name
from varbrul_tree.errors import require
from varbrul_tree.evaluation.groups import GroupComparison
from varbrul_tree.model import Model
from varbrul_tree.regression.effects import Effects, input_probability, intercept
from varbrul_tree.regression.model import RegressionModel, as_regression
from varbrul_tree.regression.stepwise import StepwiseModel
from varbrul_tree.result import STANDARD, Display, Listing, listing
from varbrul_tree.table import Cell, Shown, Table, cell_text, precise


def _fixed(value: float, decimals: int) -> Shown:
    return Shown(value, cell_text(value, decimals))


def _weight(value: float) -> Shown:
    return Shown(value, cell_text(value, 2).removeprefix("0"))


@dataclass(frozen=True)
class _Column:
    """One model's part of the table."""

    model: RegressionModel
    effects: dict[Term, Effects]
    bracketed: set[Term]
    log_odds: bool

    @classmethod
    def of(
        cls, model: RegressionModel, display: Display, log_odds: bool, threshold: float
    ) -> "_Column":
        effects = {found.term: found for found in model.layout(display).effects()}
        bracketed = {term for term, test in model.tests if not test.p <= threshold}
        if isinstance(model, StepwiseModel) and model.full:
            dropped = {
                found.term: found
                for found in model.full.layout(display).effects()
                if found.term not in effects
            }
            effects, bracketed = effects | dropped, set(dropped)
        return cls(model, effects, bracketed, log_odds)

    def headings(self) -> list[str]:
        binary = self.model.fit.binary
        first = ["weight", "%", "n"] if binary else ["coefficient", "mean", "n"]
        return first + (["log-odds"] * binary + ["95% interval"]) * self.log_odds

    def padded(self, *cells: Cell) -> list[Cell]:
        return [*cells, *[None] * (len(self.headings()) - len(cells))]

    def range(self, term: Term) -> float | None:
        return (
            self.effects[term].range()
            if term in self.effects and term not in self.bracketed
            else None
        )

    def level(self, term: Term, label: str) -> list[Cell]:
        if term not in self.effects or label not in (found := self.effects[term]).labels:
            return self.padded()
        i, binary = found.labels.index(label), self.model.fit.binary
        estimate, (low, high) = float(found.wald.estimate[i]), found.wald.interval
        number = (
            precise
            if len(found.term) > len(self.model.fit.design.factors(term)) or not binary
            else _fixed
        )
        first = number(estimate, 2) if found.weights is None else _weight(float(found.weights[i]))
        if np.isinf(estimate):
            first = Shown(estimate, "KO")
        if term in self.bracketed:
            first = Shown(first.value, f"[{first.text}]")
        rate = (
            Shown(100 * found.means[i], f"{100 * found.means[i]:.0f}")
            if binary
            else precise(found.means[i], 2)
        )
        span = (
            " to ".join(number(end[i], 2).text for end in (low, high))
            if np.isfinite(low[i])
            else None
        )
        return [
            first,
            rate,
            int(found.tokens[i]),
            *([number(estimate, 2)] * binary + [span]) * self.log_odds,
        ]

    def opening(self, display: Display) -> dict[str, list[Cell]]:
        model, summary = self.model, self.model.summary
        if model.fit.binary:
            first = {"Input": _weight(input_probability(model.fit, summary, display))}
        else:
            first = {"Intercept": precise(float(intercept(model.fit, display).estimate[0]), 2)}
        figures: dict[str, Cell] = {
            **first,
            "Total N": model.tokens,
            "AIC": Shown(model.aic, f"{model.aic:.1f}"),
        }
        return {name: self.padded(value) for name, value in figures.items()}

    def random(self) -> dict[tuple[str, str], list[Cell]]:
        layout = self.model.layout()
        return {
            (f"{effect.group} (random)", "SD" if not i else f"SD, {name}"): self.padded(
                precise(float(effect.sds[i]), 2), None, len(effect.modes)
            )
            for effect in self.model.fit.random
            for i, name in enumerate(layout.effect_names(effect))
        }


def journal_table(
    models: Model | Sequence[Model] | Mapping[str, Model] | GroupComparison,
    names: Sequence[str] = (),
    *,
    log_odds: bool = False,
    threshold: float = 0.05,
    display: Display = STANDARD,
) -> Listing:
    """Weights, percentages and counts, with groups in order of range. `log_odds` adds those, with
    intervals. A one-level model's groups are bracketed if they miss the `threshold`."""
    given = models.models if isinstance(models, GroupComparison) else models
    if isinstance(given, Mapping):
        names, given = names or list(given), list(given.values())
    columns = [
        _Column.of(as_regression(m), display, log_odds, threshold)
        for m in (given if isinstance(given, Sequence) else [given])
    ]
    require(
        columns and len(names) in (0, len(columns)),
        "Give at least one model, and a name for each or for none.",
    )
    names = names or [f"model {i}" if len(columns) > 1 else "" for i in range(1, len(columns) + 1)]

    def side_by_side(parts: Sequence[Mapping[Any, list[Cell]]], key: object) -> list[Cell]:
        return [
            cell
            for column, part in zip(columns, parts, strict=True)
            for cell in part.get(key, column.padded())
        ]

    openings, rows = [column.opening(display) for column in columns], list[list[Cell]]()
    rows += [
        [name, "", *side_by_side(openings, name)]
        for name in dict.fromkeys(k for o in openings for k in o)
    ]
    terms = dict.fromkeys(term for column in columns for term in column.effects)
    for term in sorted(
        terms,
        key=lambda term: [
            -(column.range(term) or 0) + (term in column.bracketed) for column in columns
        ],
    ):
        found = [column.effects[term] for column in columns if term in column.effects]
        labels = dict.fromkeys(each.labels[i] for each in found for i in each.ranking())
        for place, label in enumerate(labels):
            rows.append(
                [
                    "" if place else term_name(term),
                    label,
                    *(cell for c in columns for cell in c.level(term, label)),
                ]
            )
        if any(column.range(term) is not None for column in columns):
            rows.append(
                [
                    "",
                    "range",
                    *(cell for column in columns for cell in column.padded(column.range(term))),
                ]
            )
    feet = [column.random() for column in columns]
    rows += [
        [*key, *side_by_side(feet, key)] for key in dict.fromkeys(k for foot in feet for k in foot)
    ]

    headings = [
        f"{name} {h}".strip() if not i else h
        for name, c in zip(names, columns, strict=True)
        for i, h in enumerate(c.headings())
    ]
    counting = "; ".join(
        dict.fromkeys(column.model.sample.variables.counting() for column in columns)
    )
    return listing(
        Table(
            f"Factors contributing to {counting}",
            ["", "", *headings],
            rows,
            [_legend(columns, rows, display)],
            labels=2,
        )
    )


def _legend(columns: list[_Column], rows: list[list[Cell]], display: Display) -> str:
    binary = any(c.model.fit.binary for c in columns)
    texts = {cell_text(cell, 0) for row in rows for cell in row[2:]}
    notes = {
        f"Weights are {'centred' if display.centred else 'uncentred'}.": binary,
        (
            "Square brackets mark groups that were not significant, with their effects from the "
            "full model."
        ): any(c.bracketed for c in columns),
        "+1 is the slope per unit" + ", in log-odds" * binary + ".": any(
            row[1] == "+1" for row in rows
        ),
        "KO is a knockout.": texts & {"KO", "[KO]"},
        "A dash marks an effect that the data do not fix, as beside an empty cell.": texts
        & {"-", "[-]"},
        "A random effect's n is its number of levels.": any(c.model.fit.random for c in columns),
        "A fit failed to converge, and must not be reported.": not all(
            c.model.fit.converged for c in columns
        ),
    }
    return " ".join(note for note, applies in notes.items() if applies)
