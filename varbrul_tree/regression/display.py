"""A regression as tables: Rbrul's layout first, standard errors and tests one key further."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from varbrul_tree.arrays import ratio
from varbrul_tree.data.tokens import Sample
from varbrul_tree.data.variables import Term, term_name
from varbrul_tree.regression import effects
from varbrul_tree.regression.cautions import cautions
from varbrul_tree.regression.effects import Effects
from varbrul_tree.regression.fit import Fit, RandomEffect
from varbrul_tree.regression.likelihood_ratio import Significance
from varbrul_tree.regression.summary import Summary
from varbrul_tree.regression.wald import Wald, satterthwaite_f
from varbrul_tree.result import Display
from varbrul_tree.scores import confusion_table
from varbrul_tree.table import Cell, Shown, Table, cell_text, p_phrase, p_value, precise
from varbrul_tree.words import counted


def formula(terms: tuple[Term, ...]) -> str:
    return " + ".join(map(term_name, terms)) or "no predictors"


def weight_heading(display: Display) -> str:
    return "centred weight" if display.centred else "uncentred weight"


@dataclass(frozen=True)
class Layout:
    fit: Fit
    summary: Summary
    sample: Sample
    display: Display

    @property
    def scale(self) -> str:
        return "log-odds" if self.fit.binary else "coefficient"

    @property
    def kind(self) -> str:
        return "logistic" if self.fit.binary else "linear"

    def heading(self) -> str:
        kind = f"mixed {self.kind}" if self.sample.variables.random else self.kind
        return f"{kind.capitalize()} regression for {self.sample.variables.counting()}"

    def effects(self) -> list[Effects]:
        return [
            effects.term_effects(self.fit, self.summary, t, self.display) for t in self.fit.terms
        ]

    def tables(self, tests: Mapping[Term, Significance]) -> list[Table]:
        tables = []
        for found in self.effects():
            test = tests.get(found.term)
            p = f" ({p_phrase(test.p)})" if test and test.df else ""
            tables.append(self._levels(term_name(found.term) + p, found))
        if self.fit.random:
            tables.append(self._random())
        for index, effect in enumerate(self.fit.random if self.display.blups else ()):
            found = effects.group_effects(self.fit, self.summary, index, self.display)
            tables.append(self._levels(f"{effect.group} (random)", found, effect))
        return [*tables, self._foot()]

    def _number(self, value: float) -> Cell:
        if np.isnan(value):
            return Shown(value, "not unique")
        return precise(float(value), self.display.decimals)

    def _levels(self, title: str, found: Effects, random: RandomEffect | None = None) -> Table:
        counting = self.sample.variables.counting()
        rate = counting if self.fit.binary else f"mean {counting}"
        columns = ["level", self.scale, "tokens", rate]
        is_slope = random is None and self.fit.design.factors(found.term) != found.term
        rows: list[list[Cell]] = [
            [
                found.labels[i],
                self._number(value) if is_slope or np.isnan(value) else value,
                int(found.tokens[i]),
                float(found.means[i]),
            ]
            for i in found.ranking()
            for value in [float(found.wald.estimate[i])]
        ]
        extra = {}
        if is_slope:
            columns[1] += " per unit"
        elif self.display.weights and found.weights is not None:
            extra[weight_heading(self.display)] = found.weights
        if random:
            extra |= dict(zip(self.effect_names(random)[1:], random.modes.T[1:], strict=True))
        for values in extra.values():
            for row, i in zip(rows, found.ranking(), strict=True):
                row.append(float(values[i]))
        notes = [f"It does not apply to {counted(found.not_applying, 'token')}."]
        return Table(title, [*columns, *extra], rows, notes if found.not_applying else [])

    def effect_names(self, effect: RandomEffect) -> list[str]:
        design, names = self.fit.design, ["intercept"]
        for name in effect.slopes:
            if name in design.levels:
                names += [f"{name} = {design.levels[name][i]}" for i in design.free[name][:-1]]
            else:
                names.append(name)
        return names

    def _random(self) -> Table:
        rows: list[list[Cell]] = []
        for effect in self.fit.random:
            within = self.sample.variables.nested.get(effect.group)
            name = f"{effect.group} within {within}" if within else effect.group
            correlations = ratio(effect.covariance, np.outer(effect.sds, effect.sds), np.nan)
            for i, what in enumerate(self.effect_names(effect)):
                earlier = (cell_text(r, self.display.decimals) for r in correlations[i, :i])
                sd = precise(float(effect.sds[i]), self.display.decimals)
                rows.append([name, what, len(effect.modes), sd, ", ".join(earlier)])
        columns = ["group", "effect", "levels", "SD", "correlation with those above"]
        width = 5 if any(row[4] for row in rows) else 4
        return Table("Random effects", columns[:width], [row[:width] for row in rows], labels=2)

    def _foot(self) -> Table:
        fit, summary = self.fit, self.summary
        figures: dict[str, Cell] = {
            "N": fit.tokens,
            "deviance": fit.deviance,
            "df": fit.parameters,
            "AIC": fit.aic,
            "intercept": float(effects.intercept(fit, self.display).estimate[0]),
            "proportion" if fit.binary else "mean": summary.overall,
        }
        if fit.binary:
            figures["input"] = effects.input_probability(fit, summary, self.display)
        else:
            figures["residual SD"] = self._number(fit.sigma or 0)
        kinds = ("marginal", "conditional") if fit.random else ("Nagelkerke", "ordinary")
        more = {
            f"{kind} R2": summary.r_squared[kind] for kind in kinds if kind in summary.r_squared
        }
        if summary.concordance is not None:
            more["concordance (C)"] = summary.concordance
        if fit.reml_criterion is not None:
            more["REML criterion"] = fit.reml_criterion
        line = "; ".join(
            f"{name} {cell_text(v, self.display.decimals)}" for name, v in more.items()
        )
        notes = [f"{line[:1].upper()}{line[1:]}.", *self.cautions()]
        return Table("Whole model", list(figures), [list(figures.values())], notes, labels=0)

    def cautions(self) -> list[str]:
        return [*cautions(self.fit, self.summary, self.display)]

    def estimates(self) -> Table:
        def rows(name: str, labels: list[str], wald: Wald) -> list[list[Cell]]:
            figures = [wald.estimate, wald.se, *wald.interval]
            return [
                [
                    name,
                    label,
                    *(precise(float(values[i]), self.display.decimals) for values in figures),
                    Shown(wald.statistic[i], cell_text(wald.statistic[i], 2)),
                    *([] if self.fit.binary else [Shown(wald.df[i], cell_text(wald.df[i], 1))]),
                    p_value(float(wald.p[i])),
                ]
                for i, label in enumerate(labels)
            ]

        table = rows("intercept", [""], effects.intercept(self.fit, self.display))
        for found in self.effects():
            table += rows(term_name(found.term), found.labels, found.wald)
        against = "first level" if self.display.treatment else "mean"
        df = " The df are Satterthwaite's." if self.fit.sensitivity is not None else ""
        return Table(
            f"Estimates for {self.sample.variables.counting()}, with 95% intervals",
            ["term", "level", self.scale, "SE", "low", "high"]
            + (["z", "p"] if self.fit.binary else ["t", "df", "p"]),
            table,
            [f"Each level is tested against its group's {against}.{df}"],
            labels=2,
        )

    def details(self) -> list[Table]:
        tables = [self.estimates()]
        if self.fit.sensitivity is not None and self.fit.terms:
            tests = {term: satterthwaite_f(self.fit, term) for term in self.fit.terms}
            rows: list[list[Cell]] = [
                [term_name(term), test.statistic, test.df, test.denominator_df, p_value(test.p)]
                for term, test in tests.items()
                if test
            ]
            columns = ["term", "F", "df", "denominator df", "p"]
            tables.append(Table("Satterthwaite tests (type III)", columns, rows))
        if (counts := self.summary.confusion) is not None:
            counts = counts if self.sample.application else counts[::-1, ::-1]
            title = "On the fitted tokens, predicting the application value above its base rate"
            tables.append(
                confusion_table(title, self.sample.classes, counts, self.display.decimals)
            )
        return tables
