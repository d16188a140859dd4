"""What a method for several outcomes finds: stages, each with a model per outcome."""

from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from varbrul_tree.base import Cell, Stored, Table, UserError, listed, sentences
from varbrul_tree.models import Model, Predicting
from varbrul_tree.results import STANDARD, Display, Figures, Summary, with_top_rows
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.one_outcome.multi_class import BestTrees
from varbrul_tree.tree_search.several_outcomes.remarks import Procedure, Remark
from varbrul_tree.trees import ShownTree, TreeRecipe, ignoring, tree_figures

Best = BestTree | BestTrees


def shown_trees(model: Best | None) -> list[ShownTree]:
    parts = model.by_class if isinstance(model, BestTrees) else [model]
    return [part.shown for part in parts if part]


def predicted(model: Model, data: pd.DataFrame) -> Any:
    """A model's classes or values, as a column."""
    return model.predictions(data).iloc[:, 0].array


@dataclass(frozen=True, eq=False)
class OutcomeStage(Stored, tag="outcome_stage"):
    name: str
    models: tuple[Best | None, ...]
    """Per outcome; None where no tree was accepted."""
    shown: bool = False
    scores: tuple[float, ...] = ()
    """If they are not the models' own."""
    together: dict[str, float] = field(default_factory=dict)

    def figures(self) -> list[float]:
        return list(self.scores or (model.score if model else np.nan for model in self.models))

    def trees(self) -> list[ShownTree]:
        every = (shown for model in self.models for shown in shown_trees(model))
        return [replace(shown, stage=self.name) for shown in every]


@dataclass(frozen=True, eq=False)
class Outcomes(Predicting, tag="outcomes"):
    procedure: Procedure
    grown: int
    """The number of trees."""
    outcomes: tuple[str, ...]
    stages: tuple[OutcomeStage, ...]
    """The second is the one that predicts."""
    remarks: tuple[Remark, ...]
    fed: str | None = None
    """The first stage's predictions are fed to the second, under the outcome's name and this."""

    def title(self) -> str:
        return f"{self.procedure.name()} for {', '.join(self.outcomes)}"

    def prepared(self, data: pd.DataFrame) -> pd.DataFrame:
        if self.fed is None:
            return data
        first = zip(self.outcomes, self.stages[0].models, strict=True)
        return data.assign(
            **{name + self.fed: predicted(model, data) for name, model in first if model}
        )

    def predictions(self, data: pd.DataFrame) -> pd.DataFrame:
        data = self.prepared(data)
        reason = UserError("No tree was accepted.")
        found: dict[object, Any] = {}
        for model in filter(None, self.stages[1].models):
            try:
                found |= {name: values.array for name, values in model.predictions(data).items()}
            except UserError as error:  # an outcome of another table
                reason = error
        if not found:
            raise reason
        return pd.DataFrame(found, index=data.index)

    def to_frame(self) -> pd.DataFrame:
        return self._scores().to_frame().set_index("outcome")

    def _scores(self) -> Table:
        kinds = [
            next((m.sample.outcome.score_name for s in self.stages if (m := s.models[i])), "")
            for i in range(len(self.outcomes))
        ]
        figures = np.transpose([stage.figures() for stage in self.stages])
        rows: list[list[Cell]] = [
            [name, kind, *row.tolist()]
            for name, kind, row in zip(self.outcomes, kinds, figures, strict=True)
        ]
        if len(set(kinds)) == 1:
            rows.append(["mean", kinds[0], *figures.mean(0).tolist()])
        for name in dict.fromkeys(name for stage in self.stages for name in stage.together):
            rows.append([name, "", *(stage.together.get(name) for stage in self.stages)])
        notes = ["A dash means that no tree was accepted."] if np.isnan(figures).any() else []
        notes.append("These scores are optimistic: the trees were chosen on the same tokens.")
        headings = ["outcome", "score", *(stage.name for stage in self.stages)]
        return Table("Scores on the full sample", headings, rows, notes, labels=2)

    def trees(self, shown: bool) -> list[ShownTree]:
        return [tree for stage in self.stages if stage.shown == shown for tree in stage.trees()]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        diagrams = (tree.diagram(display.decimals) for tree in self.trees(shown=True))
        notes = [note for remark in self.remarks for note in remark.notes()]
        return [
            sentences(f"Method: {self.procedure.describe(self.grown)}.", *notes),
            *diagrams,
            self._scores(),
        ]

    def summary(self, display: Display = STANDARD) -> Summary:
        scores = self._scores()
        trees = self.trees(shown=True)
        sizes = dict.fromkeys(f"{m.tokens:,}" for s in self.stages for m in s.models if m)
        table = replace(
            scores,
            title=f"{self.title()}, {listed(sizes)} tokens",
            notes=[f"Method: {self.procedure.how()}."],
        )
        warnings = [said for remark in self.remarks for said in remark.warnings()]
        warnings += scores.notes
        warnings += [ignoring(t.sample) for t in trees if t.is_overconfident][:1]
        if forbidden := [t.sample.variables.response for t in trees if t.forbidden]:
            warnings.append(f"A tree for {listed(dict.fromkeys(forbidden))} has a forbidden split.")
        meaning = [*self._links(), self._gain(display.decimals)]
        return with_top_rows(Summary([table], warnings, meaning), display)

    def stand_ins(self) -> list[str]:
        """For each outcome, the predictor by which the other outcomes' trees know it."""
        return [name + (self.fed or "") for name in self.outcomes]

    def _links(self) -> list[str]:
        outcome_of = dict(zip(self.stand_ins(), self.outcomes, strict=True))
        links = []
        for name, model in zip(self.outcomes, self.stages[1].models, strict=True):
            used = {split.variable for shown in shown_trees(model) for split in shown.tree.splits}
            if others := [outcome for column, outcome in outcome_of.items() if column in used]:
                links.append(f"for {name} uses {listed(others, 3)}")
        if links:
            return [f"The tree {listed([links[0], *(f'that {each}' for each in links[1:])], 3)}."]
        if not all(self.stages[1].models):
            return []
        return ["No outcome's best tree uses another outcome."]

    def _gain(self, decimals: int) -> str:
        first, second = self.stages[:2]
        before = first.figures()
        after = second.figures()
        gains = np.nan_to_num(np.subtract(after, before)).round(decimals)
        step = f"From '{first.name}' to '{second.name}'"
        if gains.max() <= 0:
            return f"{step}, no score rises."
        i = int(gains.argmax())
        return (
            f"{step}, {self.outcomes[i]} gains most: {before[i]:.{decimals}f} to "
            f"{after[i]:.{decimals}f}."
        )

    def details(self, display: Display = STANDARD) -> list[Table]:
        others = [tree.diagram(display.decimals) for tree in self.trees(shown=False)]
        return others + [tree.rules(display.decimals) for tree in self.trees(shown=True)]

    def figures(self, display: Display = STANDARD) -> Figures:
        return tree_figures([*self.trees(shown=True), *self.trees(shown=False)])

    def methods(self, display: Display = STANDARD) -> list[str]:
        how = self.procedure.describe(self.grown)
        gated = dict.fromkeys(said for tree in self.trees(shown=True) for said in tree.methods())
        order = [
            said
            for model in filter(None, self.stages[1].models)
            for said in cast(TreeRecipe, model.recipe).order_methods(model.sample)
        ]
        return [f"The outcomes {listed(self.outcomes)} were modelled by {how}.", *order, *gated]
