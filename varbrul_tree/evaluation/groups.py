"""Comparative sociolinguistics: one model per group of speakers, and tests of their differences."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.data.columns import applying_levels, has_level
from varbrul_tree.data.tokens import Sample, select_tokens, with_all_variants
from varbrul_tree.data.variables import Term, Variables, term_name
from varbrul_tree.errors import UserError, require
from varbrul_tree.progress import Progress, part, silent
from varbrul_tree.regression.display import weight_heading
from varbrul_tree.regression.effects import Effects
from varbrul_tree.regression.likelihood_ratio import Significance, Tester, significance_table
from varbrul_tree.regression.model import RegressionModel, cells_of, one_level
from varbrul_tree.result import STANDARD, Display, Result
from varbrul_tree.table import Cell, Shown, Table, p_text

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
        effects = [
            {e.term: e for e in model.layout(display).effects()} for model in self.models.values()
        ]
        tests = [dict(model.tests) for model in self.models.values()]
        evidence: list[list[Cell]] = [
            ["tokens", "", *(model.tokens for model in self.models.values())]
        ]
        levels: list[list[Cell]] = []
        for term in dict.fromkeys(term for found in effects for term in found):
            name, each = term_name(term), [found.get(term) for found in effects]
            evidence += [
                [name, "p", *(self._significance(found, term) for found in tests)],
                ["", "range", *(found.range() if found else None for found in each)],
                ["", "ranking", *(_ranking(found) if found else None for found in each)],
            ]
            values = [dict(zip(e.labels, _shown(e), strict=True)) if e else {} for e in each]
            for level in dict.fromkeys(level for found in values for level in found):
                levels.append([name, level, *(found.get(level) for found in values)])
        counting = self.sample.variables.counting()
        scale = f"{weight_heading(display).capitalize()}s"
        table = significance_table(
            f"Does each effect differ by {self.by}?", "interaction", self.differences
        )
        differing = ", ".join(name for name, test in self.differences if test.p < self.threshold)
        verdict = (
            f"Significant at {self.threshold:g}: {differing or 'none'}. Only this test shows a "
            "difference: an effect can be significant in one group and not another by chance."
        )
        return [
            Table(f"{counting}, by {self.by}", notes=[*self.sample.account(), *self.notes]),
            Table(
                "Three lines of evidence",
                ["predictor", "", *self.models],
                evidence,
                [f"* significant at {self.threshold:g}."],
                labels=2,
            ),
            Table(
                f"{scale if self.sample.classes else 'Coefficients'} for {counting}",
                ["predictor", "level", *self.models],
                levels,
                ["A continuous predictor shows its slope per unit (+1)."]
                * any(r[1] == "+1" for r in levels),
                labels=2,
            ),
            replace(table, notes=[*table.notes, verdict]),
        ]

    def _significance(self, tests: dict[Term, Significance], term: Term) -> Cell:
        if term not in tests:
            return None
        return Shown(tests[term].p, p_text(tests[term].p) + " *" * (tests[term].p < self.threshold))

    def details(self, display: Display = STANDARD) -> list[Table]:
        return [
            table
            for group, model in self.models.items()
            for table in (Table(f"{self.by} = {group}"), *model.tables(display))
        ]


def _shown(effects: Effects) -> list[float]:
    estimates = effects.wald.estimate
    weights = estimates if effects.weights is None else effects.weights
    return list(np.where(np.isinf(estimates), estimates, weights).tolist())


def _ranking(effects: Effects) -> str:
    if effects.labels == ["+1"]:
        return "rises" if effects.wald.estimate[0] > 0 else "falls"
    ranked = [i for i in effects.ranking() if not np.isnan(effects.wald.estimate[i])]
    return " > ".join(effects.labels[i] for i in ranked)


def compare_groups(
    data: pd.DataFrame,
    variables: Variables,
    by: str,
    *,
    threshold: float = 0.05,
    replicates: int = 0,
    seed: int = 1,
    progress: Progress = silent,
) -> GroupComparison:
    """Fit the model within each level of `by`, and test each predictor's interaction with it."""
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
    models, notes, jobs = {}, [], len(groups) + len(predictors)
    for i, group in enumerate(groups):
        try:
            own = data[has_level(data, by, [group])]
            models[group] = one_level(
                own, within, replicates=replicates, seed=seed, progress=part(progress, i, jobs)
            )
        except UserError as error:
            notes.append(f"{group} has no model. {error}")
        else:
            remarks = [*models[group].sample.remarks, *models[group].layout().cautions()]
            notes += [f"In {group}: {remark}" for remark in remarks]
    require(models, " ".join(notes))
    tester, terms = Tester(cells_of(pooled), replicates, seed), pooled.variables.terms
    differences = tuple(
        (f"{name}:{by}", tester.adding(terms, (name, by), part(progress, len(groups) + i, jobs)))
        for i, name in enumerate(predictors)
    )
    return GroupComparison(by, pooled.sample, models, differences, threshold, tuple(notes))
