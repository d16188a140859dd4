"""A regression as tables: Rbrul's layout first, standard errors and tests one key further."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.base import (
    Cell,
    Floats,
    Shown,
    Table,
    cell_text,
    counted,
    p_phrase,
    p_value,
    precise,
    ratio,
    rounded,
)
from varbrul_tree.data import Sample, confusion_table
from varbrul_tree.regression.cautions import cautions
from varbrul_tree.regression.effects import (
    Effects,
    group_effects,
    input_probability,
    intercept,
    term_effects,
)
from varbrul_tree.regression.fit import Estimates, Fit
from varbrul_tree.regression.mixed.structure import Unstructured
from varbrul_tree.regression.random_effects import RandomEffect
from varbrul_tree.regression.satterthwaite import satterthwaite_f
from varbrul_tree.regression.significance import Significance
from varbrul_tree.regression.statistics import Statistics
from varbrul_tree.regression.terms import Term
from varbrul_tree.results import Display


def weight_heading(display: Display) -> str:
    return "centred weight" if display.centred else "uncentred weight"


def level_notes(found: Effects) -> list[str]:
    notes = []
    if found.not_applying:
        notes.append(f"It does not apply to {counted(found.not_applying, 'token')}.")
    if found.is_curve:
        notes.append(
            "A curve: each value is set against the middle one, with the tokens nearest to it."
        )
    return notes


@dataclass(frozen=True)
class Layout:
    fit: Fit
    statistics: Statistics
    sample: Sample
    display: Display

    def heading(self) -> str:
        mixed = "mixed " if self.sample.variables.random else ""
        kind = f"{mixed}{self.fit.family.name}".capitalize()
        return f"{kind} regression for {self.sample.variables.counting()}"

    def effects(self) -> dict[Term, Effects]:
        return {t: term_effects(self.fit, self.statistics, t, self.display) for t in self.fit.terms}

    def parts(self) -> dict[str, "Layout"]:
        """One for each variant that has effects of its own, by its name; or else this one alone."""
        return {"": self}

    def random(self) -> list[RandomEffect]:
        (mix,) = self.fit.family.effect_mixes().values()
        return [effect.on(self.fit.family, mix) for effect in self.fit.random]

    def group_effects(self, effect: RandomEffect) -> Effects:
        return group_effects(self.fit, self.statistics, effect, self.display)

    def counting(self) -> str:
        return self.sample.variables.counting()

    def tendency(self) -> str:
        """What rises with a positive effect, for a sentence."""
        return self.counting()

    def rate_heading(self) -> str:
        return self.sample.outcome.heading(self.sample.variables)

    def constants(self) -> list[tuple[str, list[str], Estimates]]:
        """What is estimated beside the terms: its name, its labels and the estimates."""
        return [("intercept", [""], intercept(self.fit, self.display))]

    def term_table(self, title: str, term: Term) -> Table:
        found = term_effects(self.fit, self.statistics, term, self.display)
        return self.levels(title, found, {})

    def tables(self, tests: Mapping[Term, Significance]) -> list[Table]:
        tables = []
        for term in self.fit.terms:
            test = tests.get(term)
            p = f" ({p_phrase(test.p)})" if test and test.exists else ""
            tables.append(self.term_table(term.name + p, term))
        if self.fit.random:
            tables.append(self._random())
        for variant, part in self.parts().items() if self.display.blups else ():
            for effect in part.random():
                slopes = dict(zip(effect.labels()[1:], effect.modes.T[1:], strict=True))
                title = f"{effect.group} (random){f', {variant}' if variant else ''}"
                tables.append(part.levels(title, part.group_effects(effect), slopes))
        return [*tables, self._foot()]

    def number(self, value: float) -> Cell:
        if np.isnan(value):
            return Shown(value, "not unique")
        return precise(float(value), self.display.decimals)

    def levels(self, title: str, found: Effects, further: Mapping[str, Floats]) -> Table:
        scale = self.fit.family.scale + (" per unit" if found.are_slopes else "")
        if self.display.weights and found.weights is not None:
            further = {weight_heading(self.display): found.weights, **further}
        rows: list[list[Cell]] = []
        for i in found.ranking():
            value = float(found.estimates.estimate[i])
            shown = self.number(value) if found.are_slopes or np.isnan(value) else value
            row = [found.labels[i], shown, int(found.tokens[i]), float(found.means[i])]
            rows.append([*row, *(float(values[i]) for values in further.values())])
        headings = ["level", scale, "tokens", self.rate_heading(), *further]
        return Table(title, headings, rows, level_notes(found))

    def _random(self) -> Table:
        rows: list[list[Cell]] = []
        each = [(name, e) for name, part in self.parts().items() for e in part.random()]
        for variant, effect in sorted(each, key=lambda pair: self.fit.columns.index(pair[1].group)):
            within = effect.block.grouping.within
            name = f"{effect.group} within {within}" if within else effect.group
            correlations = ratio(effect.covariance, np.outer(effect.sds, effect.sds), np.nan)
            for i, label in enumerate(effect.labels()):
                earlier = (cell_text(r, self.display.decimals) for r in correlations[i, :i])
                sd = precise(float(effect.sds[i]), self.display.decimals)
                is_free = isinstance(effect.block.structure, Unstructured)
                what = f"{label} ({variant})" if variant else label
                rows.append(
                    [name, what, len(effect.modes), sd, ", ".join(earlier) if is_free else ""]
                )
        columns = ["group", "effect", "levels", "SD", "correlation with those above"]
        width = 5 if any(row[4] for row in rows) else 4
        return Table("Random effects", columns[:width], [row[:width] for row in rows], labels=2)

    def _foot(self) -> Table:
        fit = self.fit
        figures: dict[str, Cell] = {
            "N": fit.tokens,
            "deviance": fit.deviance,
            "df": fit.parameters,
            "AIC": fit.aic,
        }
        if not fit.family.variants:
            figures["intercept"] = float(intercept(fit, self.display).estimate[0])
            figures[fit.family.mean_name] = self.statistics.overall
        if fit.family.has_weights:
            figures["input"] = input_probability(fit, self.statistics, self.display)
        if fit.sigma is not None:
            figures["residual SD"] = self.number(fit.sigma)
        notes = [self._goodness(), *self.cautions()]
        return Table("Whole model", list(figures), [list(figures.values())], notes, labels=0)

    def r_squared(self) -> dict[str, float]:
        """Those that suit the model, by their kind."""
        found = self.statistics.r_squared
        is_mixed = self.fit.random and "marginal" in found
        kinds = ("marginal", "conditional") if is_mixed else ("Nagelkerke", "ordinary")
        return {kind: found[kind] for kind in kinds if kind in found}

    def _goodness(self) -> str:
        figures: dict[str, float | None] = {f"{k} R2": r2 for k, r2 in self.r_squared().items()}
        figures["concordance (C)"] = self.statistics.concordance
        figures["REML criterion"] = self.fit.reml_criterion
        line = "; ".join(
            f"{name} {cell_text(value, self.display.decimals)}"
            for name, value in figures.items()
            if value is not None
        )
        return f"{line[:1].upper()}{line[1:]}."

    def cautions(self) -> list[str]:
        return [*cautions(self.fit, self.statistics, self.sample, self.display)]

    def estimates(self) -> Table:
        by_t = self.fit.family.has_sigma or self.fit.grouped
        parts = self.constants()
        parts += [(e.name, e.labels, e.estimates) for e in self.effects().values()]
        rows: list[list[Cell]] = []
        for name, labels, found in parts:
            figures = np.transpose([found.estimate, found.se, *found.interval()]).tolist()
            for i, label in enumerate(labels):
                row: list[Cell] = [precise(value, self.display.decimals) for value in figures[i]]
                row.append(rounded(found.statistic[i], 2))
                if by_t:
                    row.append(rounded(found.df[i], 1))
                rows.append([name, label, *row, p_value(float(found.p[i]))])
        against = "first level" if self.display.treatment else "mean"
        df = " The df are Satterthwaite's." if self.fit.sensitivity is not None else ""
        if self.fit.grouped:
            df = " Errors and df are those of each term's grouped test."
        test = ["t", "df", "p"] if by_t else ["z", "p"]
        return Table(
            f"Estimates for {self.sample.variables.counting()}, with 95% intervals",
            ["term", "level", self.fit.family.scale, "SE", "low", "high", *test],
            rows,
            [f"Each level is tested against its group's {against}.{df}"],
            labels=2,
        )

    def details(self) -> list[Table]:
        tables = [self.estimates()]
        if self.fit.grouped:
            classic = replace(self, fit=self.fit.classic()).estimates()
            tables.append(replace(classic, title="The same with classic errors, as R gives them"))
        if self.fit.sensitivity is not None and self.fit.terms:
            tests = {term: satterthwaite_f(self.fit.classic(), term) for term in self.fit.terms}
            rows: list[list[Cell]] = [
                [term.name, test.statistic, test.df, test.denominator_df, p_value(test.p)]
                for term, test in tests.items()
                if test
            ]
            columns = ["term", "F", "df", "denominator df", "p"]
            notes = ["These are classic tests, as lmerTest gives them."] if self.fit.grouped else []
            tables.append(Table("Satterthwaite tests (type III)", columns, rows, notes))
        if (counts := self.statistics.confusion) is not None:
            counts = counts[::-1, ::-1] if self.sample.application == 0 else counts
            what = "the application value above its base rate"
            if self.fit.family.variants:
                what = "the variant that is furthest above its base rate"
            classes = self.fit.family.variants or self.sample.classes
            title = f"On the fitted tokens, predicting {what}"
            tables.append(confusion_table(title, classes, counts, self.display.decimals))
        return tables
