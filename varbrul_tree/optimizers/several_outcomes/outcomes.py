"""What the methods for several outcomes share: their parameters, and their result."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd

from varbrul_tree.data import columns
from varbrul_tree.data.adjust.levels import mark_missing
from varbrul_tree.data.tokens import Tokens, select_tokens
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import UserError, require
from varbrul_tree.model import Model, Predicting
from varbrul_tree.optimizers.engine.best_tree import MOST_TREES, BestTree, Search
from varbrul_tree.optimizers.engine.forbidden import check_rules
from varbrul_tree.optimizers.one_outcome.multi_class import BestTrees
from varbrul_tree.optimizers.one_outcome.numeric import Numeric
from varbrul_tree.optimizers.one_outcome.two_class import TwoClass
from varbrul_tree.optimizers.one_outcome.whole import Whole
from varbrul_tree.progress import Progress, silent
from varbrul_tree.result import STANDARD, Display
from varbrul_tree.stored import Stored
from varbrul_tree.table import Cell, Table, sentences
from varbrul_tree.trees.display import ShownTree

Best = BestTree | BestTrees


def shown_trees(model: Best | None) -> list[ShownTree]:
    parts = model.by_class if isinstance(model, BestTrees) else [model]
    return [part.shown for part in parts if part]


def predicted(model: Model, data: pd.DataFrame) -> Any:
    """A model's classes or values, as a column."""
    return model.predictions(data).iloc[:, 0].array


@dataclass(frozen=True, eq=False)
class OutcomeStage(Stored):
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
        return [replace(shown, title=f"{self.name.capitalize()}: {shown.title}") for shown in every]


@dataclass(frozen=True, eq=False, repr=False)
class Outcomes(Predicting):
    method: str
    description: str
    outcomes: tuple[str, ...]
    stages: tuple[OutcomeStage, ...]
    """The second is the one that predicts."""
    notes: tuple[str, ...]
    fed: str | None = None
    """The first stage's predictions are fed to the second, under the outcome's name and this."""

    def title(self) -> str:
        return f"{self.method} for {', '.join(self.outcomes)}"

    def prepared(self, data: pd.DataFrame) -> pd.DataFrame:
        if self.fed is None:
            return data
        first = zip(self.outcomes, self.stages[0].models, strict=True)
        return data.assign(
            **{name + self.fed: predicted(model, data) for name, model in first if model}
        )

    def predictions(self, data: pd.DataFrame) -> pd.DataFrame:
        data, reason = self.prepared(data), UserError("No tree was accepted.")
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
            next((m.sample.score_name for s in self.stages if (m := s.models[i])), "")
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
        return [sentences(f"Method: {self.description}.", *self.notes), *diagrams, self._scores()]

    def details(self, display: Display = STANDARD) -> list[Table]:
        others = [tree.diagram(display.decimals) for tree in self.trees(shown=False)]
        return others + [tree.rules(display.decimals) for tree in self.trees(shown=True)]


@dataclass(frozen=True, kw_only=True)
class Composite(ABC):
    """A method that runs a search for each of several outcomes."""

    base: Whole
    """What applies to every tree of every stage."""
    repetitions: int = 99

    def adopted(self, model: Model, tokens: Tokens) -> Best:
        """An inner search's winner, scored on all the tokens."""
        if isinstance(model, BestTrees):
            return replace(model, sample=tokens.sample, fitted=model.agreement(tokens))
        found = cast(BestTree, model)
        title = "Tree on all tokens" if isinstance(found.recipe, Whole) else "Best tree"
        best = self.base.best_tree(found.tree, tokens, None, title)
        return best if found.acceptable else best.forbidden()

    def searched(self, search: Search, tokens: Tokens, progress: Progress) -> Best:
        return self.adopted(search.find(tokens, None, progress), tokens)


def per_outcome(value: float | Sequence[float] | None, count: int, what: str) -> list[float | None]:
    values: list[float | None] = [*value] if isinstance(value, Sequence) else [value]
    require(
        len(values) in (0, 1, count), f"Give one {what}, or one for each of the {count} outcomes."
    )
    return values if len(values) == count else [values[0] if values else None] * count


@dataclass(frozen=True)
class Ground:
    """One table, as several outcomes see it. All have the same tokens."""

    data: pd.DataFrame
    variables: Variables
    outcomes: tuple[str, ...]
    numeric: bool
    also: tuple[str, ...] = ()

    @property
    def exogenous(self) -> list[str]:
        return [name for name in self.variables.predictors if name not in self.outcomes]

    def others(self, outcome: str, suffix: str = "") -> list[str]:
        return [name + suffix for name in self.outcomes if name != outcome]

    def tokens(self, outcome: str, predictors: Sequence[str]) -> Tokens:
        data, chosen = self.data, self.variables
        # Derived columns are no predictors of the user's, and are taken for what they hold.
        continuous = [
            name
            for name in (outcome, *predictors)
            if (
                self.numeric
                if name in self.outcomes
                else chosen.is_continuous(name)
                if name in chosen.predictors
                else columns.looks_continuous(columns.column(data, name))
            )
        ]
        application: Sequence[str] = ()
        if not self.numeric:
            levels = columns.levels_of(data, outcome)
            require(len(levels) == 2, f"{outcome} must have exactly two levels; recode it first.")
            application = (
                chosen.application
                if outcome == chosen.response and chosen.application
                else levels[1:]
            )
        random = [name for name in chosen.random if name not in (*predictors, *self.outcomes)]
        variables = Variables(outcome, application, predictors, continuous, random)
        return select_tokens(data, variables, for_trees=True, also=(*self.outcomes, *self.also))

    def with_predictions(self, models: Sequence[Best], suffix: str) -> "Ground":
        derived = {
            name + suffix: predicted(m, self.data)
            for name, m in zip(self.outcomes, models, strict=True)
        }
        if self.numeric:
            derived = {
                name: columns.declared_continuous(np.asarray(values))
                for name, values in derived.items()
            }
        return replace(self, data=self.data.assign(**derived))


@dataclass(frozen=True, kw_only=True)
class SameTokens(Composite):
    """Outcomes that are columns of one table."""

    outcomes: Sequence[str]
    """The response is among them, whether or not it is listed."""
    large: float | Sequence[float] | None = None
    small: float | Sequence[float] | None = None
    token_shares: Sequence[float] = (0.9, 0.7)
    predictor_shares: Sequence[float] = (0.9, 0.7)

    method: ClassVar[str]
    numeric: ClassVar[bool] = False

    def columns(self) -> tuple[str, ...]:
        return ()

    def ground(self, data: pd.DataFrame, variables: Variables) -> Ground:
        variables, listed = variables.resolved(data), tuple(dict.fromkeys(self.outcomes))
        outcomes = listed if variables.response in listed else (variables.response, *listed)
        require(len(outcomes) > 1, "This method needs at least two outcomes.")
        for name in outcomes:
            if not columns.is_numeric(
                columns.column(data, name)
            ) and columns.DOES_NOT_APPLY in columns.levels_of(data, name):
                data = mark_missing(data, name, [columns.DOES_NOT_APPLY]).data
        check_rules(self.base.forbidden, data, variables.continuous or ())
        ground = Ground(data, variables, outcomes, self.numeric, self.columns())
        require(ground.exogenous, "Choose at least one predictor that is not an outcome.")
        return ground

    def searches(self, ground: Ground, rng: np.random.Generator, **changes: Any) -> list[Search]:
        """One for each outcome."""
        count, times = len(ground.outcomes), {"repetitions": self.repetitions}
        if self.numeric:
            shares = {"token_shares": self.token_shares, "predictor_shares": self.predictor_shares}
            return [
                self.base.inner(Numeric, rng, **times, **(shares | changes)) for _ in range(count)
            ]
        pairs = zip(
            *(per_outcome(shares, count, "share") for shares in (self.large, self.small)),
            strict=True,
        )
        return [
            self.base.inner(TwoClass, rng, **times, large=large, small=small or 1.0)
            for large, small in pairs
        ]

    def per_search(self) -> int:
        return self.repetitions * (
            len(self.token_shares) * len(self.predictor_shares) if self.numeric else 1
        )

    def run(
        self, data: pd.DataFrame, variables: Variables, progress: Progress = silent
    ) -> Outcomes:
        ground = self.ground(data, variables)
        require(
            self.tree_count(ground) <= MOST_TREES, f"A search grows at most {MOST_TREES:,} trees."
        )
        return self.find(ground, progress)

    @abstractmethod
    def tree_count(self, ground: Ground) -> int: ...

    @abstractmethod
    def find(self, ground: Ground, progress: Progress) -> Outcomes: ...

    def result(
        self,
        ground: Ground,
        how: str,
        stages: Sequence[OutcomeStage],
        *notes: str,
        fed: str | None = None,
    ) -> Outcomes:
        account = ground.tokens(ground.outcomes[0], ground.exogenous).sample.account()
        description = (
            f"{self.method}, {how}; {self.tree_count(ground):,} trees ({self.base.conditions()})"
        )
        return Outcomes(
            self.method, description, ground.outcomes, tuple(stages), (*account, *notes), fed
        )
