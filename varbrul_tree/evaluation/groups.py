"""Comparative sociolinguistics: one model per group of speakers, and tests of their differences."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    SEED,
    Cell,
    Column,
    Progress,
    Shown,
    Table,
    UserError,
    listed,
    part,
    public,
    require,
    silent,
)
from varbrul_tree.data import (
    INFERENCE,
    Sample,
    Variables,
    applying_levels,
    has_level,
    select_tokens,
    with_all_variants,
)
from varbrul_tree.models import LEVEL
from varbrul_tree.regression import (
    MOST_COMPARED,
    Cells,
    Effects,
    RegressionModel,
    RegressionRecipe,
    Significance,
    Term,
    Tester,
    compared,
    grouped_method,
    is_curve,
    one_level,
    significance_notes,
    significance_table,
    starred,
    weight_heading,
)
from varbrul_tree.results import (
    NOT_ENOUGH,
    STANDARD,
    Display,
    Figures,
    Result,
    Summary,
    figures_of_parts,
)

MOST_GROUPS = 12


@dataclass(frozen=True, eq=False)
class GroupComparison(Result):
    by: str
    sample: Sample
    models: dict[str, RegressionModel]
    differences: tuple[tuple[str, Significance], ...]
    threshold: float
    notes: tuple[str, ...]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        variables = self.sample.variables
        terms = " + ".join(map(":".join, variables.without([self.by]).terms))
        opening = [*self.sample.account(), f"Each group's model: {terms}.", *self.notes]
        by_group = [model.layout(display).effects() for model in self.models.values()]
        effects = {
            term: [group.get(term) for group in by_group]
            for term in dict.fromkeys(term for group in by_group for term in group)
        }
        return [
            Table(f"{variables.counting()}, by {self.by}", notes=opening),
            self._evidence(effects),
            self._levels(effects, display),
            self._differences(),
        ]

    def _evidence(self, effects: Mapping[Term, list[Effects | None]]) -> Table:
        rows: list[list[Cell]] = [["tokens", "", *(m.tokens for m in self.models.values())]]
        for term, each in effects.items():
            rows += [
                [term.name, "p", *(self._p(model, term) for model in self.models.values())],
                ["", "range", *(found.range() if found else None for found in each)],
                ["", "ranking", *(_ranking(term, model) for model in self.models.values())],
            ]
        notes = [f"* significant at {self.threshold:g}. In a ranking, only > marks a clear step."]
        if any(term.order > 1 for term in effects):
            notes.append("A predictor that is in an interaction is not tested apart from it.")
        columns = ["predictor", "", *self.models]
        return Table("Three lines of evidence", columns, rows, notes, labels=2)

    def _levels(self, effects: Mapping[Term, list[Effects | None]], display: Display) -> Table:
        rows: list[list[Cell]] = []
        for term, each in effects.items():
            values = [dict(zip(e.labels, _shown(e), strict=True)) if e else {} for e in each]
            for level in dict.fromkeys(level for found in values for level in found):
                rows.append([term.name, level, *(found.get(level) for found in values)])
        scale = "Coefficients"
        unit = ""
        if self.sample.classes and self.sample.application is None:
            scale = "Log-odds"
        elif self.sample.classes:
            scale = f"{weight_heading(display).capitalize()}s"
            unit = ", in log-odds"
        slopes = any(term.has_slopes for term in effects)
        notes = [f"A continuous predictor shows its slope per unit (+1){unit}."] if slopes else []
        title = f"{scale} for {self.sample.variables.counting()}"
        return Table(title, ["predictor", "level", *self.models], rows, notes, labels=2)

    def _differences(self) -> Table:
        title = f"Does each effect differ by {self.by}?"
        table = significance_table(title, "interaction", self.differences)
        differing = ", ".join(name for name, test in self.differences if test.p < self.threshold)
        verdict = (
            f"Significant at {self.threshold:g}: {differing or 'none'}. Only this test shows a "
            "difference: an effect can be significant in one group and not another by chance."
        )
        return replace(table, notes=[*table.notes, verdict])

    def _p(self, model: RegressionModel, term: Term) -> Cell:
        if test := dict(model.tests).get(term):
            return starred(test, self.threshold)
        return Shown(np.nan, "not tested") if term in model.fit.terms else None

    def summary(self, display: Display = STANDARD) -> Summary:
        differs = dict(self.differences)
        terms = dict.fromkeys(term for model in self.models.values() for term, _ in model.tests)
        rows: list[list[Cell]] = [
            ["tokens", *(model.tokens for model in self.models.values()), None]
        ]
        for term in terms:
            test = differs.get(f"{term.name}:{self.by}")
            each = (self._p(model, term) for model in self.models.values())
            rows.append([term.name, *each, starred(test, self.threshold)])
        title = f"p-values for {self.sample.variables.counting()}, by {self.by}"
        table = Table(
            title,
            ["predictor", *self.models, "do they differ?"],
            rows,
            [f"* p < {self.threshold:g}"],
        )
        tested = {
            name.removesuffix(f":{self.by}"): test.p
            for name, test in self.differences
            if test.exists
        }
        meaning = []
        if found := [name for name, p in tested.items() if p < self.threshold]:
            meaning.append(f"The groups differ significantly in the effect of {listed(found)}.")
        if rest := [name for name in tested if name not in found]:
            who = "they" if found else "the groups"
            effects = listed(rest, 8, "or")
            meaning.append(f"There is {NOT_ENOUGH} that {who} differ in the effect of {effects}.")
        warnings = [*self.sample.warnings(), *self.notes, *significance_notes(self.differences)]
        return Summary([table], warnings, meaning)

    def details(self, display: Display = STANDARD) -> list[Table]:
        return [
            table
            for group, model in self.models.items()
            for table in (Table(f"{self.by} = {group}"), *model.tables(display))
        ]

    def figures(self, display: Display = STANDARD) -> Figures:
        return figures_of_parts(self.models.items(), display)

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [
            f"One regression was fitted per level of {self.by}, and differences were tested as "
            "interactions with it.",
            *grouped_method(test for _, test in self.differences),
            *(
                sentence
                for model in self.models.values()
                for sentence in model.methods(display)[1:]
            ),
        ]


def _shown(effects: Effects) -> list[float]:
    estimates = effects.estimates.estimate
    weights = estimates if effects.weights is None else effects.weights
    return list(np.where(np.isinf(estimates), estimates, weights).tolist())


def _ranking(term: Term, model: RegressionModel) -> str | None:
    fit = model.fit
    if term not in fit.terms:
        return None
    if is_curve(term):
        return "a curve"
    (basis, *others) = fit.terms[fit.terms.index(term)].bases
    said = {}
    if not others and term.is_categorical and len(basis.shown()) <= MOST_COMPARED:
        said = {each.variant: each.ranking() for each in compared(fit, model.statistics, basis)}
    for variant, layout in () if said else model.layout().parts().items():
        found = layout.effects()[term]
        estimate = found.estimates.estimate
        ranked = ", ".join(found.labels[i] for i in found.ranking() if not np.isnan(estimate[i]))
        said[variant] = ranked if term.factors else "rises" if estimate[0] > 0 else "falls"
    return "; ".join(f"{variant}: {each}" if variant else each for variant, each in said.items())


@public(
    RegressionRecipe,
    by=Column(
        "The model is fitted to each level of this column, such as each community or age group.",
        "Which column holds the groups?",
        other_than=["response"],
    ),
    threshold=LEVEL,
)
def compare_groups(
    data: pd.DataFrame,
    variables: Variables,
    by: str,
    *,
    threshold: float = LEVEL.default,
    replicates: int = RegressionRecipe.replicates,
    seed: int = SEED.default,
    inference: str = INFERENCE.default,
    progress: Progress = silent,
) -> GroupComparison:
    """Fit the model within each level of `by`, and test each predictor's interaction with it.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"], ["following"], random=["speaker"])
        >>> vt.compare_groups(vt.example("interviews"), variables, "sex")
    """
    require(by != variables.response, "The groups cannot be the response's own variants.")
    within = variables.resolved(data).without([by])
    data = with_all_variants(data, within)
    require(within.predictors, f"Choose at least one predictor beside {by}.")
    pooled = select_tokens(data, replace(within, predictors=[*within.predictors, by]))
    groups = applying_levels(pooled.frame[by])
    require(
        1 < len(groups) <= MOST_GROUPS,
        f"{by} must have from 2 to {MOST_GROUPS} levels among the tokens.",
    )
    predictors = [name for name in pooled.variables.predictors if name != by]
    models = {}
    notes = []
    jobs = len(groups) + len(predictors)
    for i, group in enumerate(groups):
        try:
            own = data[has_level(data, by, [group])]
            models[group] = one_level(
                own,
                within,
                replicates=replicates,
                seed=seed,
                inference=inference,
                progress=part(progress, i, jobs),
            )
        except UserError as error:
            notes.append(f"{group} has no model. {error}")
        else:
            remarks = [
                *models[group].sample.remarks(),
                *models[group].layout().cautions(),
                *(said for each in models[group].assumptions for said in each.warnings()),
            ]
            notes += [f"In {group}: {remark}" for remark in remarks]
    require(models, " ".join(notes))
    tester = Tester(Cells.of(pooled), inference, replicates, seed)
    terms = tester.cells.terms(pooled.variables.terms)
    differences = tuple(
        (
            f"{name}:{by}",
            tester.adding(
                terms, tester.cells.term(name, by), part(progress, len(groups) + i, jobs)
            ),
        )
        for i, name in enumerate(predictors)
    )
    return GroupComparison(by, pooled.sample, models, differences, threshold, tuple(notes))
