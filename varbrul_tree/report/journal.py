"""The table that variationist journals print, for one model or several side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.base import (
    MANY,
    Cell,
    Shown,
    Supplied,
    Switch,
    Table,
    Text,
    cell_text,
    precise,
    public,
    require,
    rounded,
)
from varbrul_tree.evaluation import GroupComparison
from varbrul_tree.models import LEVEL, Model
from varbrul_tree.regression import (
    PER_UNIT,
    Effects,
    Layout,
    OneVariant,
    RegressionModel,
    StepwiseModel,
    Term,
    as_regression,
    droppable,
    input_probability,
)
from varbrul_tree.results import STANDARD, Display, Listing, listing

Rows = dict[tuple[str, str], list[Cell]]
"""One model's cells, by the two labels of their row."""


def _weight(value: float) -> Shown:
    return Shown(value, cell_text(value, 2).removeprefix("0"))


@dataclass(frozen=True)
class _Column:
    """One model's part of the table."""

    model: RegressionModel
    layout: Layout
    effects: dict[Term, Effects]
    bracketed: set[Term]
    log_odds: bool

    @property
    def untested(self) -> set[Term]:
        """Those inside an interaction."""
        terms = self.model.fit.terms
        return set(terms) - set(droppable(terms))

    @classmethod
    def of(
        cls,
        model: RegressionModel,
        variant: str,
        display: Display,
        log_odds: bool,
        threshold: float,
    ) -> "_Column":
        layout = model.layout(display).parts()[variant]
        effects = layout.effects()
        bracketed = {term for term, test in model.tests if not test.p <= threshold}
        if isinstance(model, StepwiseModel) and model.full:
            every = model.full.layout(display).parts()[variant].effects()
            dropped = {term: found for term, found in every.items() if term not in effects}
            effects = effects | dropped
            bracketed = set(dropped)
        revealed = {each.reveals() for each in model.assumptions}
        return cls(
            model, layout, effects, {t for t in bracketed if t.name not in revealed}, log_odds
        )

    @property
    def has_rates(self) -> bool:
        return self.model.fit.family.has_weights or isinstance(self.layout, OneVariant)

    def headings(self) -> list[str]:
        if not self.model.fit.family.has_weights:
            return [
                self.model.fit.family.scale,
                "%" if self.has_rates else "mean",
                "n",
                *(["95% interval"] if self.log_odds else []),
            ]
        return ["weight", "%", "n", *(["log-odds", "95% interval"] if self.log_odds else [])]

    def padded(self, *cells: Cell) -> list[Cell]:
        return [*cells, *[None] * (len(self.headings()) - len(cells))]

    def range(self, term: Term) -> float | None:
        is_kept = term in self.effects and term not in self.bracketed | self.untested
        return self.effects[term].range() if is_kept else None

    def range_cells(self, term: Term) -> list[Cell]:
        size = self.range(term)
        return self.padded(precise(size, 2) if isinstance(size, float) else size)

    def level(self, term: Term, label: str) -> list[Cell]:
        if term not in self.effects or label not in (found := self.effects[term]).labels:
            return self.padded()
        i = found.labels.index(label)
        weighted = self.model.fit.family.has_weights
        # Log-odds are about the same point as the weights beside them.
        scale = found.on_weight_scale or found.estimates
        estimate = float(scale.estimate[i])
        mean = float(found.means[i])
        number = precise if found.weights is None else rounded
        first = number(estimate, 2) if found.weights is None else _weight(float(found.weights[i]))
        if np.isinf(estimate):
            first = Shown(estimate, "KO")
        if term in self.bracketed:
            first = Shown(first.value, f"[{first.text}]")
        elif term in self.untested:
            first = Shown(first.value, f"({first.text})")
        rate = rounded(100 * mean, 0) if self.has_rates else precise(mean, 2)
        cells: list[Cell] = [first, rate, int(found.tokens[i])]
        if self.log_odds:
            low, high = (number(end[i], 2) for end in scale.interval())
            cells += [number(estimate, 2)] if weighted else []
            cells.append(f"{low.text} to {high.text}" if np.isfinite(low.value) else None)
        return cells

    def opening(self, display: Display) -> Rows:
        model = self.model
        if model.fit.family.has_weights:
            first = {"Input": _weight(input_probability(model.fit, model.statistics, display))}
        else:
            ((name, labels, found),) = self.layout.constants()
            pairs = zip(labels, found.estimate.tolist(), strict=True)
            first = {f"{name.capitalize()} {label}".strip(): precise(x, 2) for label, x in pairs}
        figures: dict[str, Cell] = {**first, "Total N": model.tokens, "AIC": rounded(model.aic, 1)}
        return {(name, ""): self.padded(value) for name, value in figures.items()}

    def random(self) -> Rows:
        rows: Rows = {}
        for effect in self.layout.random():
            for i, name in enumerate(effect.labels()):
                cells = self.padded(precise(float(effect.sds[i]), 2), None, len(effect.modes))
                rows[f"{effect.group} (random)", f"SD, {name}" if i else "SD"] = cells
        return rows


@public(
    models=Supplied("A regression; several, as a list or by name; or a comparison of groups."),
    names=Text("A heading for each model, such as its community.", most=MANY),
    log_odds=Switch(
        "Add log-odds, with intervals. Weights, percentages and counts are always there.",
        "Add log-odds with intervals?",
    ),
    threshold=replace(LEVEL, help="A one-level model's groups are bracketed if they miss it."),
)
def journal_table(
    models: Model | Sequence[Model] | Mapping[str, Model] | GroupComparison,
    names: Sequence[str] = (),
    *,
    log_odds: bool = False,
    threshold: float = LEVEL.default,
    display: Display = STANDARD,
) -> Listing:
    """Weights, percentages and counts as journals print them, with groups in order of range.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> vt.journal_table(vt.one_level(vt.example("department_store"), variables))
    """
    given = models.models if isinstance(models, GroupComparison) else models
    if isinstance(given, Mapping):
        names = names or list(given)
        given = list(given.values())
    every = [*map(as_regression, given if isinstance(given, Sequence) else [given])]
    require(
        every and len(names) in (0, len(every)),
        "Give at least one model, and a name for each or for none.",
    )
    names = names or [f"model {i}" if len(every) > 1 else "" for i in range(1, len(every) + 1)]
    parts = [(name, m, v) for name, m in zip(names, every, strict=True) for v in m.layout().parts()]
    columns = [_Column.of(m, variant, display, log_odds, threshold) for _, m, variant in parts]
    names = [f"{name} {variant}".strip() for name, _, variant in parts]

    def rank(term: Term) -> list[float]:
        return [(term in column.bracketed) - (column.range(term) or 0) for column in columns]

    rows = _side_by_side(columns, [column.opening(display) for column in columns])
    for term in sorted(dict.fromkeys(t for column in columns for t in column.effects), key=rank):
        rows += _factor_group(columns, term)
    rows += _side_by_side(columns, [column.random() for column in columns])
    headings = ["", ""]
    partings = []
    for name, column in zip(names, columns, strict=True):
        first, *rest = column.headings()
        partings.append(len(headings))
        headings += [f"{name} {first}".strip(), *rest]
    counting = dict.fromkeys(column.model.sample.variables.counting() for column in columns)
    title = f"Factors contributing to {'; '.join(counting)}"
    notes = [_legend(columns, rows, display)]
    return listing(Table(title, headings, rows, notes, labels=2, partings=partings))


def _side_by_side(columns: list[_Column], parts: list[Rows]) -> list[list[Cell]]:
    pairs = list(zip(columns, parts, strict=True))
    return [
        [*labels, *(cell for column, part in pairs for cell in part.get(labels, column.padded()))]
        for labels in dict.fromkeys(labels for part in parts for labels in part)
    ]


def _factor_group(columns: list[_Column], term: Term) -> list[list[Cell]]:
    found = [column.effects[term] for column in columns if term in column.effects]
    levels = dict.fromkeys(each.labels[i] for each in found for i in each.ranking())
    rows: list[list[Cell]] = []
    for level in levels:
        cells = (cell for column in columns for cell in column.level(term, level))
        rows.append(["" if rows else term.name, level, *cells])
    if any(column.range(term) is not None for column in columns):
        rows.append(["", "range", *(cell for c in columns for cell in c.range_cells(term))])
    return rows


def _legend(columns: list[_Column], rows: list[list[Cell]], display: Display) -> str:
    fits = [column.model.fit for column in columns]
    texts = {cell_text(cell, 0).strip("[]()") for row in rows for cell in row[2:]}
    notes = []
    if weighted := any(fit.family.has_weights for fit in fits):
        both = " and their log-odds" if columns[0].log_odds else ""
        notes.append(f"Weights{both} are {'centred' if display.centred else 'uncentred'}.")
    if any(column.bracketed for column in columns):
        notes.append(
            "Square brackets mark groups that were not significant or had no test, with their "
            "effects from the full model."
        )
    if any(column.untested for column in columns):
        notes.append(
            "Round brackets mark groups that are inside an interaction, and were not tested apart "
            "from it."
        )
    if any(c.model.fit.terms and not c.model.tests for c in columns):
        notes.append("A model that was fitted without tests has no brackets, whatever its effects.")
    if any(term.has_slopes for column in columns for term in column.effects):
        notes.append(f"{PER_UNIT} is the slope per unit{', in log-odds' if weighted else ''}.")
    if any(found.is_curve for column in columns for found in column.effects.values()):
        notes.append("A curve is given at some of its values, each against the middle one.")
    notes += dict.fromkeys(
        said for c in columns for each in c.model.assumptions for said in each.warnings()
    )
    if "KO" in texts:
        notes.append("KO is a knockout.")
    if "-" in texts:
        notes.append("A dash marks an effect that the data do not fix, as beside an empty cell.")
    if any(fit.random for fit in fits):
        notes.append("A random effect's n is its number of levels.")
    if not all(fit.converged for fit in fits):
        notes.append("A fit failed to converge, and must not be reported.")
    return " ".join(notes)
