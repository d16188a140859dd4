"""What a comparison of groups found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from varbrul_tree.base import Cell, Table, counted, listed
from varbrul_tree.data import Sample
from varbrul_tree.evaluation.group_differences import Differences, Tests
from varbrul_tree.evaluation.group_figures import plot_curves, plot_weights
from varbrul_tree.evaluation.group_tables import SideBySide
from varbrul_tree.regression import RegressionModel, starred
from varbrul_tree.results import (
    NOT_ENOUGH,
    STANDARD,
    Display,
    Figures,
    Result,
    Summary,
    figures_of_parts,
    with_brief,
)

MOST_REMARKS = 3
"""Of the groups' own, on one screen or above the tables of many groups."""


@dataclass(frozen=True, eq=False)
class GroupComparison(Result):
    by: str
    sample: Sample
    models: dict[str, RegressionModel]
    failures: dict[str, str]
    """For each group that has no model, the reason."""
    tested: Differences
    threshold: float
    notes: Sequence[str]

    @property
    def differences(self) -> Tests:
        """The test of each predictor's interaction with the groups."""
        return self.tested.named()

    def _side_by_side(self, display: Display) -> SideBySide:
        return SideBySide(self.by, self.sample, self.models, self.threshold, display)

    def _remarks(self) -> dict[str, list[str]]:
        """What must be known of single groups' models, with the groups; the commonest first."""
        said: dict[str, list[str]] = {}
        for group, model in self.models.items():
            remarks = [*model.sample.remarks(), *model.layout().cautions()]
            remarks += [warning for each in model.assumptions for warning in each.warnings()]
            variants = model.layout().parts()
            if "" not in variants and (lacking := set(self.sample.classes) - set(variants)):
                remarks.append(
                    f"No token has {listed(sorted(lacking), last='or')}, so the log-odds are among "
                    "fewer variants, and do not compare with those of other groups."
                )
            for remark in remarks:
                said.setdefault(remark, []).append(group)
        return dict(sorted(said.items(), key=lambda pair: -len(pair[1])))

    def _notes(self, most: int | None, further: str = "") -> list[str]:
        """With only the `most` common remarks, and then the groups that have others."""
        remarks = [*self._remarks().items()]
        shown = remarks[:most]
        said = [*self.notes, *(f"In {self._some(groups)}: {remark}" for remark, groups in shown)]
        if rest := {group for _, groups in remarks[len(shown) :] for group in groups}:
            others = self._some([group for group in self.models if group in rest])
            said.append(f"In {others}: the model has other cautions{further}.")
            if failed := [name for name, model in self.models.items() if not model.fit.converged]:
                said.append(f"In {self._some(failed)}: the fit failed to converge.")
        return said

    def _some(self, groups: Sequence[str]) -> str:
        return "every group" if len(groups) == len(self.models) > 1 else listed(groups, 4)

    def tables(self, display: Display = STANDARD) -> list[Table]:
        shown = self._side_by_side(display)
        variables = self.sample.variables
        terms = " + ".join(map(":".join, variables.without([self.by]).terms))
        notes = self._notes(MOST_REMARKS if shown.is_turned else None, ", such as a knockout")
        opening = [*self.sample.account(), f"Each group's model: {terms}.", *notes]
        return [
            Table(f"{variables.counting()}, by {self.by}", notes=opening),
            shown.evidence(),
            *shown.with_counts(),
            self._differences(),
        ]

    def for_paper(self, display: Display = STANDARD) -> Sequence[Table]:
        return self.tables(display)[1:]

    def _differing(self) -> list[str]:
        return [name for name, test in self.tested.tests.items() if test.p < self.threshold]

    def _differences(self) -> Table:
        table = self.tested.table()
        if not any(test.exists for test in self.tested.tests.values()):
            return table
        differing = ", ".join(f"{name}:{self.by}" for name in self._differing())
        verdict = (
            f"Significant at {self.threshold:g}: {differing or 'none'}. Only this test shows a "
            "difference: an effect can be significant in one group and not another by chance."
        )
        return replace(table, notes=[*table.notes, verdict])

    def summary(self, display: Display = STANDARD) -> Summary:
        shown = self._side_by_side(display)
        tests = [dict(model.tests) for model in self.models.values()]
        each: list[list[Cell]] = [["tokens", *(m.tokens for m in self.models.values()), None]]
        counts: list[list[Cell]] = []
        for term in dict.fromkeys(term for term, _ in shown.effects):
            differ = starred(self.tested.tests.get(term.name), self.threshold)
            each.append([term.name, *(shown.p(m, term) for m in self.models.values()), differ])
            p = [group[term].p for group in tests if term in group and group[term].exists]
            significant = sum(value < self.threshold for value in p)
            share = f"{significant} of {counted(len(p), 'group')}" if p else "not tested"
            counts.append([term.name, share, differ])
        title = f"p-values for {self.sample.variables.counting()}, by {self.by}"
        legend = [f"* p < {self.threshold:g}"]
        counting = Table(title, ["predictor", "significant in", "do they differ?"], counts, legend)
        table = Table(title, ["predictor", *self.models, "do they differ?"], each, legend)
        is_brief = shown.is_turned or len(self._remarks()) > MOST_REMARKS
        notes = self._notes(1 if is_brief else None, ", which 97 shows")
        warnings = [*self.sample.warnings(), *notes, *self.tested.warnings()]
        summary = Summary([counting if shown.is_turned else table], warnings, self._meaning())
        return with_brief(summary, [summary.main, [counting]], display)

    def _meaning(self) -> list[str]:
        meaning = []
        if found := self._differing():
            meaning.append(f"The groups differ significantly in the effect of {listed(found)}.")
        tested = (name for name, test in self.tested.tests.items() if test.exists)
        if rest := [name for name in tested if name not in found]:
            who = "they" if found else "the groups"
            effects = listed(rest, 8, "or")
            meaning.append(f"There is {NOT_ENOUGH} that {who} differ in the effect of {effects}.")
        return meaning or ["No difference between the groups could be tested."]

    def details(self, display: Display = STANDARD) -> list[Table]:
        shown = self._side_by_side(display)
        tables = [] if shown.is_turned else [shown.weights()]
        for group, model in self.models.items():
            tables += [Table(f"{self.by} = {group}"), *model.tables(display)]
        tables += [Table(f"{self.by} = {name}", notes=[why]) for name, why in self.failures.items()]
        return tables

    def figures(self, display: Display = STANDARD) -> Figures:
        shown = self._side_by_side(display)
        figures: Figures = {"all groups": partial(plot_weights, shown)}
        for name in self.sample.variables.curves:
            figures[f"all groups' curves of {name}"] = partial(plot_curves, shown, name)
        if shown.is_turned:  # a list of each group's figures would fill screens
            return figures
        return figures | figures_of_parts(self.models.items(), display)

    def methods(self, display: Display = STANDARD) -> list[str]:
        # A model's first sentence gives its own tokens and terms.
        shared = (said for model in self.models.values() for said in model.methods(display)[1:])
        variables = self.sample.variables.without([self.by])
        family = next(iter(self.models.values())).fit.family.name
        chosen = {name for model in self.models.values() for name in model.sample.variables.random}
        random = f", with random effects for {listed(sorted(chosen))}" if chosen else ""
        return [
            f"One {family} regression of {variables.counting()} on "
            f"{listed(map(':'.join, variables.terms), 99)} was fitted per level of {self.by} "
            f"({counted(len(self.models), 'group')}){random}.",
            *dict.fromkeys([*shared, *self.tested.methods()]),
        ]
