"""Several groups' models in one set of tables: across the page if few, and down it if many."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varbrul_tree.base import Cell, OwnWord, Shown, Table, precise, rounded
from varbrul_tree.data import Binary, Nominal, Sample
from varbrul_tree.regression import (
    MOST_COMPARED,
    Effects,
    RegressionModel,
    Term,
    compared,
    is_curve,
    starred,
    weight_heading,
)
from varbrul_tree.results import Display

MOST_ACROSS = 4
NOTHING: list[Cell] = [None, None, None]


@dataclass(frozen=True)
class SideBySide:
    by: str
    sample: Sample
    models: Mapping[str, RegressionModel]
    threshold: float
    display: Display

    @property
    def is_turned(self) -> bool:
        return len(self.models) > MOST_ACROSS

    @property
    def has_weights(self) -> bool:
        return isinstance(self.sample.outcome, Binary)

    @property
    def scale(self) -> str:
        return next(iter(self.models.values())).fit.family.scale

    @cached_property
    def effects(self) -> dict[tuple[Term, str], dict[str, Effects]]:
        """For each term and variant, those of each group that has any. Unless variants have
        effects of their own, the variant is ""."""
        found: dict[Term, dict[str, dict[str, Effects]]] = {}
        for group, model in self.models.items():
            for variant, layout in model.layout(self.display).parts().items():
                for term, effects in layout.effects().items():
                    found.setdefault(term, {}).setdefault(variant, {})[group] = effects
        return {(term, v): each for term in found for v, each in found[term].items()}

    @cached_property
    def _whole(self) -> dict[Term, list[Effects | None]]:
        """For each term, each group's effects on all the variants together."""
        each = [model.layout(self.display).effects() for model in self.models.values()]
        return {term: [group.get(term) for group in each] for term, _ in self.effects}

    def levels(self, term: Term, variant: str) -> list[str]:
        """Those of any group, in their own order."""
        each = self.effects[term, variant].values()
        labels = dict.fromkeys(label for found in each for label in found.labels)
        if term.order > 1:
            return list(labels)
        if is_curve(term):
            return sorted(labels, key=lambda label: float(label.partition("_")[0]))
        return sorted(labels, key=self.sample.levels.get(term.name, (*labels,)).index)

    def p(self, model: RegressionModel, term: Term) -> Cell:
        if test := dict(model.tests).get(term):
            return starred(test, self.threshold)
        return Shown(np.nan, "not tested") if term in model.fit.terms else None

    def evidence(self) -> Table:
        lines = {
            term: [
                [self.p(model, term), found.range(), _ranking(term, model)] if found else NOTHING
                for model, found in zip(self.models.values(), each, strict=True)
            ]
            for term, each in self._whole.items()
        }
        notes = [f"* significant at {self.threshold:g}. In a ranking, only > marks a clear step."]
        if any(term.order > 1 for term in lines):
            notes.append("A predictor that is in an interaction is not tested apart from it.")
        rows: list[list[Cell]]
        if self.is_turned:
            columns = ["predictor", self.by, "tokens", "p", "range", "ranking"]
            rows = [
                [term.name, group, model.tokens, *cells]
                for term, each in lines.items()
                for (group, model), cells in zip(self.models.items(), each, strict=True)
            ]
        else:
            columns = ["predictor", "", *self.models]
            rows = [["tokens", "", *(model.tokens for model in self.models.values())]]
            for term, each in lines.items():
                for line, *cells in zip(("p", "range", "ranking"), *each, strict=True):
                    rows.append([term.name if line == "p" else "", OwnWord(line), *cells])
        return Table("Three lines of evidence", columns, rows, notes, labels=2)

    def weights(self) -> Table:
        """Without the counts, and to the decimals that are set."""
        rows: list[list[Cell]] = []
        for term, each in self._whole.items():
            values = [dict(zip(e.labels, _shown(e), strict=True)) if e else {} for e in each]
            for level in dict.fromkeys(level for found in values for level in found):
                rows.append([term.name, level, *(found.get(level) for found in values)])
        scale = "Log-odds" if self.sample.classes else "Coefficients"
        if self.has_weights:
            scale = f"{weight_heading(self.display).capitalize()}s"
        title = f"{scale} for {self.sample.variables.counting()}"
        notes = self._legend([*self._whole])
        return Table(title, ["predictor", "level", *self.models], rows, notes, labels=2)

    def with_counts(self) -> list[Table]:
        """Each level's weight, with its rate and its tokens."""
        if self.is_turned:
            return [self._down(term, variant) for term, variant in self.effects]
        return [self._across(variant) for variant in dict.fromkeys(v for _, v in self.effects)]

    def _across(self, variant: str) -> Table:
        terms = [term for term, own in self.effects if own == variant]
        rows: list[list[Cell]] = []
        for term in terms:
            each = [self.effects[term, variant].get(group) for group in self.models]
            for level in self.levels(term, variant):
                cells = (cell for found in each for cell in self._cells(found, level))
                rows.append([term.name, level, *cells])
        columns = ["predictor", "level"]
        columns += [name for group in self.models for name in (group, *self._counts())]
        return Table(
            f"Each group's {self._figures(terms)} for {self._counting(variant)}",
            columns,
            rows,
            self._legend(terms),
            labels=2,
            partings=range(2, len(columns), 3),
        )

    def _down(self, term: Term, variant: str) -> Table:
        each = self.effects[term, variant]
        levels = self.levels(term, variant)
        title = f"{term.name}: each group's {self._figures([term])} for {self._counting(variant)}"
        rows: list[list[Cell]]
        if is_curve(term) and len(levels) > 2 * max(len(e.labels) for e in each.values()):
            # The groups have values of their own, so columns for those would be mostly blank.
            rows = [[g, at, *self._cells(e, at)] for g, e in each.items() for at in e.labels]
            columns = [self.by, "level", self.scale, *self._counts()]
            return Table(title, columns, rows, self._legend([term]), labels=2)
        rows = [
            [group, *(cell for level in levels for cell in self._cells(found, level))]
            for group, found in each.items()
        ]
        columns = [self.by, *(name for level in levels for name in (level, *self._counts()))]
        return Table(title, columns, rows, self._legend([term]), partings=range(1, len(columns), 3))

    def _counting(self, variant: str) -> str:
        variables = self.sample.variables
        return f"{variables.response} = {variant}" if variant else variables.counting()

    def _figures(self, terms: list[Term]) -> str:
        if self.has_weights and any(term.is_categorical for term in terms):
            return f"{weight_heading(self.display)}s"
        return "log-odds" if self.sample.classes else "coefficients"

    @property
    def _has_shares(self) -> bool:
        return type(self.sample.outcome) in (Binary, Nominal)

    def _counts(self) -> tuple[str, str]:
        return "%" if self._has_shares else "mean", "n"

    def _cells(self, found: Effects | None, level: str) -> list[Cell]:
        if not found or level not in found.labels:
            return NOTHING
        i = found.labels.index(level)
        value = _shown(found)[i]
        effect = precise(value, 2) if found.weights is None else rounded(value, 2)
        if np.isinf(value):
            effect = Shown(value, "KO")
        mean = float(found.means[i])
        rate = rounded(100 * mean, 0) if self._has_shares else precise(mean, 2)
        return [effect, rate, int(found.tokens[i])]

    def _legend(self, terms: list[Term]) -> list[str]:
        unit = ", in log-odds" if self.has_weights else ""
        notes = []
        if any(term.has_slopes for term in terms):
            notes.append(f"A continuous predictor shows its slope per unit (+1){unit}.")
        if any(map(is_curve, terms)):
            notes.append(
                f"A curve shows some values against the middle one{unit}, each with the tokens "
                "nearest to it."
            )
        each = (e for (t, _), by in self.effects.items() if t in terms for e in by.values())
        if any(np.isinf(found.estimates.estimate).any() for found in each):
            notes.append("The effect of a knockout (KO) is unbounded.")
        return notes


def _shown(effects: Effects) -> list[float]:
    estimates = effects.estimates.estimate
    weights = estimates if effects.weights is None else effects.weights
    return list(np.where(np.isinf(estimates), estimates, weights).tolist())


def _ranking(term: Term, model: RegressionModel) -> str:
    if is_curve(term):
        return "a curve"
    fit = model.fit
    (basis, *others) = fit.terms[fit.terms.index(term)].bases
    said = {}
    if not others and term.is_categorical and len(basis.shown()) <= MOST_COMPARED:
        said = {each.variant: each.ranking() for each in compared(fit, model.statistics, basis)}
    for variant, layout in () if said else model.layout().parts().items():
        found = layout.effects()[term]
        estimate = found.estimates.estimate
        ranked = ", ".join(found.labels[i] for i in found.ranking() if not np.isnan(estimate[i]))
        trend = "rises" if estimate[0] > 0 else "falls" if estimate[0] < 0 else ""
        said[variant] = ranked if term.factors else trend
    return "; ".join(f"{variant}: {each}" if variant else each for variant, each in said.items())
