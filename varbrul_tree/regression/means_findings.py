"""Marginal means and their contrasts, in tables, a figure and words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Axis, Cell, Series, Table, listed, p_value, precise, unique_names
from varbrul_tree.regression.marginal import held_alike
from varbrul_tree.regression.model import RegressionModel
from varbrul_tree.regression.pairs import Compared
from varbrul_tree.regression.significance import droppable
from varbrul_tree.results import (
    NOT_ENOUGH,
    STANDARD,
    Display,
    Figures,
    Plot,
    Result,
    Summary,
    with_top_rows,
)

MOST_FAMILIES_IN_WORDS = 4


@dataclass(frozen=True, eq=False)
class _Levels(Result):
    model: RegressionModel
    predictor: str
    by: str | None
    are_slopes: bool
    families: Sequence[Compared]

    @property
    def _of(self) -> str:
        what = f"the slope of {self.predictor}" if self.are_slopes else self.predictor
        within = f" {'by' if self.are_slopes else 'within'} {self.by}" if self.by else ""
        return f"{what}{within}, for {self.model.sample.variables.counting()}"

    def _table(
        self,
        title: str,
        columns: list[str],
        rows: Callable[[Compared], list[list[Cell]]],
        notes: list[str],
        labels: int,
    ) -> Table:
        """With a column for the second predictor and for the variant, where they differ."""
        first = self.families[0]
        heads = [*filter(None, [first.within and self.by, first.variant and "variant"])]
        every = [
            [*filter(None, [family.within, family.variant]), *row]
            for family in self.families
            for row in rows(family)
        ]
        return Table(
            title,
            unique_names([*columns, *heads])[len(columns) :] + columns,
            every,
            notes,
            labels=len(heads) + labels,
        )

    def _adjustment(self) -> str:
        shared = ", and by Šidák's over the variants" if self.families[0].families > 1 else ""
        return f"by Tukey's method{shared}"

    def _untested(self) -> list[str]:
        named = (
            each.labels[i] for each in self.families if each.pairs for i in sorted(each.untested)
        )
        return [*dict.fromkeys(named)]

    def _meaning(self) -> list[str]:
        if not self.families[0].pairs:
            return []
        differing = [family for family in self.families if family.apart]
        if not differing:
            if not any(np.isfinite(family.differences.p).any() for family in self.families):
                return []
            which = "those with a test" if self._untested() else "these"
            return [f"There is {NOT_ENOUGH} that any two of {which} differ."]
        said = []
        for family in differing[:MOST_FAMILIES_IN_WORDS]:
            where = ", ".join(filter(None, [family.within, family.variant]))
            said.append(f"{f'For {where}' if where else 'From the highest'}: {family.ranking()}.")
        if not any(" > " in family.ranking() for family in differing):
            return [*said, "No step of that order is clear, though some pairs differ."]
        return [*said, "Only > marks a clear step."]

    def summary(self, display: Display = STANDARD) -> Summary:
        (table,) = self.tables(display)
        terms = self.model.fit.terms
        names = {self.predictor, *filter(None, [self.by])}
        warnings = [
            f"{self.predictor} interacts with {listed(rest)}, which these figures average over."
            for term in droppable(terms)
            if self.predictor in term.predictors
            if (rest := [name for name in term.predictors if name not in names])
        ]
        if self.by and not any(names <= set(term.predictors) for term in terms):
            warnings.append(
                f"The model has no interaction {self.predictor}:{self.by}, so it takes the effect "
                f"to be the same at each level of {self.by}."
            )
        if untested := self._untested():
            warnings.append(
                f"Some comparisons of {listed(untested, 5)} have no test or letter: a variant "
                "never occurs there, or the data do not fix the estimate or its error."
            )
        return with_top_rows(Summary([table], warnings, self._meaning()), display)

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [
            f"Marginal means of {self._of}, were compared in pairs, with p-values adjusted "
            f"{self._adjustment()}. {held_alike(self.model.fit)}"
        ]


class MarginalMeans(_Levels):
    @property
    def _unit(self) -> str:
        family = self.model.fit.family
        if self.families[0].variant or (family.has_weights and not self.are_slopes):
            return "probability" + " per unit" * self.are_slopes
        return (
            family.scale if self.model.sample.classes else "mean"
        ) + " per unit" * self.are_slopes

    def tables(self, display: Display = STANDARD) -> list[Table]:
        def rows(family: Compared) -> list[list[Cell]]:
            each = zip(family.labels, np.transpose(family.shown), family.letters(), strict=True)
            return [
                [label, *(precise(float(x), display.decimals) for x in figures), letters]
                for label, figures, letters in each
            ]

        notes = [
            f"Each is a {self._unit}, with its 95% interval. Levels that share a letter do not "
            f"differ significantly. {held_alike(self.model.fit)}".replace(
                "a log-odds", "in log-odds"
            )
        ]
        if self.families[1:]:
            notes.append("The letters start afresh in each block of rows.")
        columns = ["level", "estimate", "low", "high", "letters"]
        return [self._table(f"Marginal means of {self._of}", columns, rows, notes, 1)]

    def details(self, display: Display = STANDARD) -> list[Table]:
        return Pairwise(**vars(self)).tables(display)

    def figures(self, display: Display = STANDARD) -> Figures:
        return {"marginal means": self._plot}

    def _plot(self) -> Plot:
        labels = self.families[0].labels
        variants = [*dict.fromkeys(family.variant for family in self.families)]
        groups = [*dict.fromkeys(family.within for family in self.families)]
        # Variants take the colours, so the second predictor then takes panels.
        keys, panels = (variants, groups) if variants[0] else (groups, [""])
        series = []
        for family in self.families:
            key = family.variant or family.within
            middle, low, high = family.shown
            panel = panels.index(family.within) if family.variant else 0
            places = np.arange(len(labels)) * 1.0
            series.append(
                Series(
                    "points",
                    middle,
                    places,
                    key,
                    keys.index(key),
                    interval=(low, high),
                    panel=panel,
                )
            )
        legend = self.model.sample.variables.response if variants[0] else self.by or ""
        x = Axis(self._unit, reference=0 if self.are_slopes else None)
        notes = [f"Bars are 95% intervals. {held_alike(self.model.fit)}"]
        title = f"Marginal means of {self._of}"
        return Plot(
            title,
            x,
            Axis("level", labels),
            series,
            legend,
            panels,
            min(len(panels), 3),
            dodge=True,
            notes=notes,
        )


class Pairwise(_Levels):
    def tables(self, display: Display = STANDARD) -> list[Table]:
        family = self.model.fit.family
        are_shares = bool(self.families[0].variant)
        has_odds = not (family.has_sigma or are_shares)

        def rows(each: Compared) -> list[list[Cell]]:
            found = each.differences
            figures = [found.estimate, found.se, *each.interval()]
            if has_odds:
                figures[2:] = np.exp(np.minimum([found.estimate, *figures[2:]], 700))
                figures[2][np.isposinf(found.estimate)] = np.inf
            return [
                [
                    each.labels[a],
                    each.labels[b],
                    *(precise(float(x), display.decimals) for x in row),
                    p_value(float(p)),
                ]
                for (a, b), row, p in zip(each.pairs, np.transpose(figures), each.p, strict=True)
            ]

        scale = "probability" if are_shares else "log-odds" if has_odds else "the response's units"
        notes = [
            f"The first less the second, in {scale}. Low to high is the 95% interval of the "
            f"{'odds ratio' if has_odds else 'estimate'}. It and p are adjusted "
            f"{self._adjustment()}."
        ]
        columns = [
            "first",
            "second",
            "estimate",
            "SE",
            *["odds ratio"] * has_odds,
            "low",
            "high",
            "p",
        ]
        return [self._table(f"Contrasts of {self._of}", columns, rows, notes, 2)]
