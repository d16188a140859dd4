"""One model's part of a journal table; for several variants, one variant's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varbrul_tree.base import Cell, OwnWord, Shown, cell_text, precise, rounded
from varbrul_tree.regression import (
    PER_UNIT,
    Effects,
    Estimates,
    Layout,
    RegressionModel,
    StepwiseModel,
    Term,
    droppable,
    input_probability,
)
from varbrul_tree.results import Display

Rows = dict[tuple[str, str], list[Cell]]
"""Its cells, by the two labels of their row."""

WEIGHTS = "weights"
ESTIMATES = "estimates"
BRIEF = "brief"


def _fraction(value: float, decimals: int = 2) -> Shown:
    return Shown(value, cell_text(value, decimals).removeprefix("0"))


def _p(p: float) -> Shown:
    return Shown(p, "< .001") if p < 0.001 else _fraction(p, 3)


@dataclass(frozen=True)
class JournalColumn:
    model: RegressionModel
    variant: str
    display: Display
    style: str
    log_odds: bool
    threshold: float

    @cached_property
    def layout(self) -> Layout:
        return self.model.layout(self.display).parts()[self.variant]

    @cached_property
    def effects(self) -> dict[Term, Effects]:
        """With those that a stepwise run left out, from its full model."""
        kept = self.layout.effects()
        if not (isinstance(self.model, StepwiseModel) and self.model.full):
            return kept
        every = self.model.full.layout(self.display).parts()[self.variant].effects()
        return kept | {term: found for term, found in every.items() if term not in kept}

    @cached_property
    def bracketed(self) -> set[Term]:
        model = self.model
        weak = {term for term, test in model.tests if not test.p < self.threshold}
        if isinstance(model, StepwiseModel) and model.full:
            weak = set(self.effects) - set(model.fit.terms)
        revealed = {each.reveals() for each in model.assumptions}
        return {term for term in weak if term.name not in revealed}

    @cached_property
    def untested(self) -> set[Term]:
        """Those inside an interaction."""
        terms = self.model.fit.terms
        return set(terms) - set(droppable(terms))

    @property
    def has_weights(self) -> bool:
        return self.model.fit.family.has_weights and self.style != ESTIMATES

    @property
    def has_rates(self) -> bool:
        return self.model.fit.family.has_weights or bool(self.variant)

    @property
    def is_first(self) -> bool:
        """What holds for all of a model's variants stands under the first."""
        return self.variant == next(iter(self.model.fit.family.effect_mixes()))

    def headings(self) -> list[str]:
        fit = self.model.fit
        counts = ["%" if self.has_rates else "mean", "n"]
        if self.style == ESTIMATES:
            return [
                "estimate",
                "SE",
                "t" if fit.family.has_sigma or fit.grouped else "z",
                "p",
                *counts,
            ]
        if not self.has_weights:
            return [fit.family.scale, *counts, *(["95% interval"] if self.log_odds else [])]
        return ["weight", *counts, *(["log-odds", "95% interval"] if self.log_odds else [])]

    def padded(self, *cells: Cell) -> list[Cell]:
        return [*cells, *[None] * (len(self.headings()) - len(cells))]

    def range(self, term: Term) -> float | None:
        is_kept = term in self.effects and term not in self.bracketed | self.untested
        return self.effects[term].range() if is_kept else None

    def under(self, term: Term) -> Rows:
        """What is said of a group as a whole."""
        rows: Rows = {}
        if (size := self.range(term)) is not None and self.style != ESTIMATES:
            rows["", OwnWord("range")] = self.padded(
                precise(size, 2) if isinstance(size, float) else size
            )
        test = self.model.decisive_tests().get(term)
        if test and test.exists and self.is_first and self.style != BRIEF:
            before = [None] * 3 if self.style == ESTIMATES else []
            rows["", OwnWord("p")] = self.padded(*before, _p(test.p))
        return rows

    def level(self, term: Term, label: str) -> list[Cell]:
        if term not in self.effects or label not in (found := self.effects[term]).labels:
            return self.padded()
        i = found.labels.index(label)
        weights = found.weights if self.has_weights else None
        # Log-odds are about the same point as the weights beside them.
        scale = (self.has_weights and found.on_weight_scale) or found.estimates
        estimate = float(scale.estimate[i])
        number = precise if found.are_slopes or not self.model.sample.classes else rounded
        first = number(estimate, 2) if weights is None else _fraction(float(weights[i]))
        if np.isinf(estimate):
            first = Shown(estimate, "KO")
        if term in self.bracketed:
            first = Shown(first.value, f"[{first.text}]")
        elif term in self.untested:
            first = Shown(first.value, f"({first.text})")
        counts = self._counts(float(found.means[i]), float(found.tokens[i]))
        if found.labels == [PER_UNIT] and self.style != BRIEF:
            counts = [None, None]
        if self.style == ESTIMATES:
            return [first, *_test_cells(scale, i, number), *counts]
        cells: list[Cell] = [first, *counts]
        if self.log_odds:
            low, high = (number(end[i], 2) for end in scale.interval())
            cells += [number(estimate, 2)] if self.has_weights else []
            cells.append(f"{low.text} to {high.text}" if np.isfinite(low.value) else None)
        return cells

    def _counts(self, mean: float, tokens: float) -> list[Cell]:
        """Of several variants, each counts its own tokens."""
        rate = rounded(100 * mean, 0) if self.has_rates else precise(mean, 2)
        return [rate, round(tokens * mean if self.variant else tokens)]

    def opening(self) -> Rows:
        model = self.model
        rows: Rows = {}
        if self.has_weights:
            rate = input_probability(model.fit, model.statistics, self.display)
            rows["Input", ""] = self.padded(_fraction(rate))
        for name, labels, found in () if self.has_weights else self.layout.constants():
            for i, label in enumerate(labels):
                test = _test_cells(found, i, precise) if self.style == ESTIMATES else []
                rows[name.capitalize(), label] = self.padded(
                    precise(float(found.estimate[i]), 2), *test
                )
        if self.style == BRIEF:
            return rows | self._whole({"Total N": model.tokens, "AIC": rounded(model.aic, 1)})
        sample = model.sample
        mean = (
            sample.shares[sample.classes.index(self.variant)]
            if self.variant
            else model.layout().statistics.overall
        )
        before = [None] * (4 if self.style == ESTIMATES else 1)
        return rows | {("Overall", ""): self.padded(*before, *self._counts(mean, model.tokens))}

    def _whole(self, figures: Mapping[str, Cell]) -> Rows:
        return {(name, ""): self.padded(value) for name, value in figures.items() if self.is_first}

    def closing(self) -> Rows:
        """The random effects, and how well the model fits."""
        rows: Rows = {}
        for effect in self.layout.random():
            for i, name in enumerate(effect.labels()):
                cells = self.padded(precise(float(effect.sds[i]), 2))
                cells[self.headings().index("n")] = len(effect.modes) if self.is_first else None
                rows[f"{effect.group} (random)", f"SD, {name}" if i else "SD"] = cells
        if self.style == BRIEF:
            return rows
        model = self.model
        figures: dict[str, Cell] = {"Total N": model.tokens, "AIC": rounded(model.aic, 1)}
        figures |= {f"R² ({kind})": _fraction(r2) for kind, r2 in self.layout.r_squared().items()}
        if model.statistics.concordance is not None:
            figures["C"] = _fraction(model.statistics.concordance)
        return rows | self._whole(figures)


def _test_cells(found: Estimates, i: int, number: Callable[[float, int], Shown]) -> list[Cell]:
    if not np.isfinite(found.se[i]):
        return [None] * 3
    return [
        number(float(found.se[i]), 2),
        rounded(float(found.statistic[i]), 2),
        _p(float(found.p[i])),
    ]
