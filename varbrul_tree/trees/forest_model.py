"""A grown forest: its predictions, and its ranking of the predictors."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Axis,
    Cell,
    Floats,
    Progress,
    Series,
    Table,
    counted,
    listed,
    precise,
    ratio,
    sentences,
    silent,
)
from varbrul_tree.data import Agreement
from varbrul_tree.models import Model
from varbrul_tree.results import (
    NOT_ENOUGH,
    STANDARD,
    Display,
    Figures,
    Plot,
    Summary,
    bar_chart,
    with_top_rows,
)
from varbrul_tree.trees import importance
from varbrul_tree.trees.bags import tokens_offered
from varbrul_tree.trees.batch import Batch
from varbrul_tree.trees.display import ignoring
from varbrul_tree.trees.encoding import Patterns, Predictor
from varbrul_tree.trees.routes import Routes

if TYPE_CHECKING:
    from varbrul_tree.trees.forest import Forest

MOST_NAMED = 4
LEAVES_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class ForestModel(Model, tag="forest_model"):
    predictors: tuple[Predictor, ...]
    batches: tuple[Batch, ...]
    """Without their predictors, which they share."""
    out_of_bag: Agreement | None = None
    """Predicting above the base rate."""
    out_of_bag_accuracy: float | None = None
    """Predicting the likeliest variant, as R does."""
    measure: str = ""
    importance: dict[str, float] = field(default_factory=dict)
    out_of_bag_auc: float | None = None
    drawn: tuple[str, ...] = ()
    """The grouping factors of which each tree drew whole levels."""
    margins: dict[str, float] = field(default_factory=dict)
    """Half the width of each importance's 95% interval."""

    def size(self) -> str:
        return counted(sum(batch.trees for batch in self.batches), "tree")

    def expected(self, data: pd.DataFrame, progress: Progress = silent) -> Floats:
        """From the training tokens of all the leaves that a token reaches, pooled."""
        patterns = Patterns.of(self.predictors, data)
        pooled = np.zeros((len(self.batches[0].totals), len(patterns)))
        pieces = self._pieces(patterns, data)
        for done, batch in enumerate(self.batches):
            routes = Routes(replace(batch, predictors=self.predictors))
            for start, piece in pieces.items():
                leaf = routes.lookup(np.arange(len(batch.owner)), piece)
                end = start + len(piece)
                pooled[:, start:end] += [totals.take(leaf).sum(0) for totals in batch.totals]
                progress((done + end / max(len(patterns), 1)) / len(self.batches))
        return from_pooled(pooled, self.batches[0].centre)[patterns.of_row]

    def _pieces(self, patterns: Patterns, data: pd.DataFrame) -> dict[int, Patterns]:
        """Few enough patterns at a time for a batch's leaves to fit in memory, by their start."""
        size = max(1, LEAVES_AT_ONCE // self.batches[0].trees)
        if len(patterns) <= size:
            return {0: patterns}
        example = np.empty(len(patterns), np.intp)
        example[patterns.of_row] = np.arange(len(data))
        return {
            start: Patterns.of(self.predictors, data.iloc[example[start : start + size]])
            for start in range(0, len(patterns), size)
        }

    def to_frame(self) -> pd.DataFrame:
        frame = pd.DataFrame({"importance": self.importance})
        if not self.margins:
            return frame
        margin = pd.Series(self.margins)
        return frame.assign(low=frame.importance - margin, high=frame.importance + margin)

    def tables(self, display: Display = STANDARD) -> list[Table]:
        tables = [self.opening()]
        notes = self._thinning()
        decimals = display.decimals
        if self.out_of_bag:
            how = ", predicting a variant above its base rate" if self.sample.classes else ""
            title = f"Out of bag, for {self.sample.variables.counting()}{how}"
            tables.append(self.out_of_bag.table(title, self.sample.classes, decimals))
        if self.out_of_bag_accuracy is not None:
            accuracy = f"{self.out_of_bag_accuracy:.{decimals}f}"
            notes.append(f"Predicting the likeliest variant, out-of-bag accuracy is {accuracy}.")
        if self.out_of_bag_auc is not None:
            notes.append(f"Out-of-bag AUC is {self.out_of_bag_auc:.{decimals}f}.")
        if self.drawn:
            notes += self._drawing()
        else:
            notes.append(
                "Out-of-bag tokens come from the same speakers; the side-by-side comparison holds "
                "out speakers."
            )
        return [*tables, sentences(*notes), self._ranking(decimals)]

    def _ranking(self, decimals: int) -> Table:
        frame = self.to_frame()
        rows: list[list[Cell]] = [
            [name, *(precise(figure, decimals + 1) for figure in figures)]
            for name, *figures in frame.itertuples()
        ]
        reading = "Low to high is a 95% interval. If it takes in 0, the predictor may not matter."
        if np.isnan([*self.margins.values()]).any():
            reading += " A dash means that there are too few speakers or words for one."
        columns = ["predictor", *frame.columns]
        return Table(self.importance_title(), columns, rows, [reading] if self.margins else [])

    def summary(self, display: Display = STANDARD) -> Summary:
        sample = self.sample
        tokens = counted(self.tokens, "token")
        title = f"Forest of {self.size()} for {sample.variables.counting()}, {tokens}"
        notes = [f"{self.importance_title()}."]
        if self.margins:
            notes.append("Low to high is a 95% interval.")
        if self.out_of_bag:
            score = f"{self.out_of_bag.score:.{display.decimals}f}"
            notes.append(f"On tokens that a tree left out, {sample.outcome.score_name} is {score}.")
        notes += self._thinning()
        ranking = replace(self._ranking(display.decimals), title=title, notes=[" ".join(notes)])
        meaning = self._by_intervals() if self.margins else self._by_order()
        return with_top_rows(Summary([ranking], self._warnings(), meaning), display)

    def _warnings(self) -> list[str]:
        said = self.sample.warnings()
        if self.sample.groups and not self.drawn:
            said.append(ignoring(self.sample))
        elif not self.drawn:
            said.append("With no speaker as a grouping factor, importances may be overstated.")
        if unknown := [name for name, margin in self.margins.items() if np.isnan(margin)]:
            names = listed(unknown, MOST_NAMED)
            said.append(f"There are too few speakers or words for an interval for {names}.")
        return said

    def _by_order(self) -> list[str]:
        useful = [name for name, loss in self.importance.items() if loss > 0]
        if not useful:
            return [f"There is {NOT_ENOUGH} that any predictor helps to predict."]
        second = f", then on {useful[1]}" if useful[1:] else ""
        return [
            f"The forest relies most on {useful[0]}{second}.",
            "There are no intervals, so small importances and their order may be chance.",
        ]

    def _by_intervals(self) -> list[str]:
        frame = self.to_frame()
        clear = frame.index[frame.low > 0]
        unclear = frame.index[frame.low <= 0]
        if clear.empty and unclear.empty:
            return self._by_order()
        if clear.empty:
            which = "any predictor" if len(unclear) == len(frame) else "any with an interval"
            return [f"There is {NOT_ENOUGH} that {which} helps to predict."]
        said = f"The forest predicts better with {listed(clear, MOST_NAMED)}"
        if len(unclear):
            said += f"; there is {NOT_ENOUGH} for {listed(unclear, MOST_NAMED)}"
        first, *others = frame.index
        if not others:
            return [f"{said}."]
        # A missing interval compares as false, and so as a rival.
        rivals = [name for name in others if not frame.high[name] < frame.low[first]]
        if rivals:
            return [f"{said}.", f"The intervals do not put {first} clearly above {rivals[0]}."]
        return [f"{said}.", f"The intervals put {first} clearly first."]

    def _drawing(self) -> list[str]:
        speaker, *others = self.drawn
        return [
            f"Each tree drew whole levels of {speaker}, so its out-of-bag tokens are from others.",
            *(
                f"Properties of {name} were measured on levels that a tree left out."
                for name in others
            ),
        ]

    def _thinning(self) -> list[str]:
        offered = tokens_offered(self.tokens, cast("Forest", self.recipe).trees)
        if offered == self.tokens:
            return []
        return [
            "The table is very large, so each tree was grown and scored within its own random "
            f"sample of about {offered:,} of the {self.tokens:,} tokens."
        ]

    def methods(self, display: Display = STANDARD) -> list[str]:
        said = [*super().methods(display), *cast("Forest", self.recipe).order_methods(self.sample)]
        said += self._thinning()
        if not self.drawn:
            return said
        return [
            *said,
            *self._drawing(),
            f"Properties of {listed(self.drawn)} were permuted between whole levels, and the "
            "intervals of importances are from each level's influence on them.",
        ]

    def _plot(self) -> Plot:
        frame = self.to_frame()
        places = np.arange(len(frame)) * 1.0
        interval = frame.low.to_numpy(), frame.high.to_numpy()
        points = Series("points", frame.importance.to_numpy(), places, interval=interval)
        x = Axis("importance", reference=0)
        y = Axis("predictor", list(frame.index))
        return Plot(self.importance_title(), x, y, [points], notes=["Bars are 95% intervals."])

    def figures(self, display: Display = STANDARD) -> Figures:
        if self.margins:
            return {"importance": self._plot}
        return {"importance": partial(bar_chart, self.importance_title(), self.importance)}

    def importance_title(self) -> str:
        recipe = cast("Forest", self.recipe)
        change = "rise" if self.measure == "error" else "loss"
        kind = "Conditional permutation" if recipe.conditional else "Permutation"
        measure = importance.MEASURES[self.measure]
        if self.measure == "error" and self.sample.classes:
            measure += " of position"
        return f"{kind} importance: {change} in out-of-bag {measure} (seed {recipe.seed})"


def from_pooled(pooled: Floats, centre: float | None) -> Floats:
    if centre is None:
        return ratio(pooled, pooled.sum(0)).T
    return ratio(pooled[1], pooled[0]) + centre
