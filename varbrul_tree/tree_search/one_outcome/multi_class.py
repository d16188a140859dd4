"""PrInDTMulev: a two-class search for each variant against the rest; or, if the variants are
ordered, one search for them all."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Cell,
    Floats,
    Ints,
    Progress,
    Table,
    counted,
    parameter,
    part,
    ratio,
    require,
    sentences,
)
from varbrul_tree.data import GROUPED, Agreement, Sample, Tokens
from varbrul_tree.models import Model
from varbrul_tree.results import (
    STANDARD,
    Display,
    Figures,
    Summary,
    figures_of_parts,
    with_top_rows,
)
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.best_tree import BestTree, heading, never_predicted, score_note
from varbrul_tree.tree_search.engine.findings import (
    OPTIMISM,
    OPTIMISTIC,
    Context,
    ScoredOn,
    against_whole,
)
from varbrul_tree.tree_search.engine.parameters import trees_grown
from varbrul_tree.tree_search.engine.recipe import Found, Search, described
from varbrul_tree.tree_search.one_outcome.leaders import Leaders
from varbrul_tree.tree_search.one_outcome.two_class import TwoClass
from varbrul_tree.trees import NO_SPLIT, ignoring

TOO_FEW = "PrInDT needs at least two variants with 3 tokens each."


@dataclass(frozen=True, eq=False)
class BestTrees(Model, tag="best_trees"):
    by_class: tuple[BestTree | None, ...]
    """None for a variant that is too rare to search for."""
    fitted: Agreement
    scored_on: ScoredOn
    whole: BestTree | None = None

    undersampled: ClassVar[bool] = True

    @property
    def score(self) -> float:
        return self.fitted.score

    def expected(self, data: pd.DataFrame) -> Floats:
        return _shares(self.by_class, data)

    def cutoffs(self) -> Floats:
        return np.full(len(self.by_class), 1 / len(self.by_class))

    def decide(self, expected: Floats) -> Ints:
        return np.asarray(expected.argmax(1))

    def size(self) -> str:
        return counted(sum(len(m.tree.leaves) for m in self.by_class if m), "leaf", "leaves")

    def tables(self, display: Display = STANDARD) -> list[Table]:
        named = list(zip(self.sample.classes, self.by_class, strict=True))
        rows: list[list[Cell]] = [[name, m.score, len(m.tree.leaves)] for name, m in named if m]
        notes = [
            f"{name} has under 3 tokens, and is never predicted." for name, m in named if not m
        ]
        tables = [
            self.opening(),
            *(model.shown.diagram(display.decimals) for model in self.by_class if model),
            Table(
                f"Each variant against the rest, {self.scored_on}",
                ["variant", "balanced accuracy", "leaves"],
                rows,
                notes,
            ),
            self.fitted.table(
                f"All trees together, {self.scored_on}", self.sample.classes, display.decimals
            ),
        ]
        if self.whole:
            score = f"{self.whole.score:.{display.decimals}f}"
            tables.append(sentences(f"One tree grown on all tokens scores {score}. {OPTIMISM}"))
        return tables

    def summary(self, display: Display = STANDARD) -> Summary:
        sample = self.sample
        named = {name: m for name, m in zip(sample.classes, self.by_class, strict=True) if m}
        rows: list[list[Cell]] = [
            [name, m.score, len(m.tree.leaves), m.tree.splits[0].variable if m.tree.splits else ""]
            for name, m in named.items()
        ]
        table = Table(
            heading("PrInDTMulev", sample),
            ["variant against the rest", "balanced accuracy", "leaves", "first split"],
            rows,
            [score_note(self.fitted, sample, self.scored_on, display)],
        )
        warnings = [*sample.warnings(), OPTIMISTIC, *never_predicted(self.fitted, sample)]
        if any(model.shown.is_overconfident for model in named.values()):
            warnings.append(ignoring(sample))
        meaning = [NO_SPLIT]
        if any(model.tree.splits for model in named.values()):
            meaning = [_easiest({name: m.score for name, m in named.items()}, display.decimals)]
        if self.whole:
            context = Context(sample, self.scored_on, display.decimals)
            meaning.append(
                against_whole("Together the trees score", self.score, self.whole.score, context)
            )
        return with_top_rows(Summary([table], warnings, meaning), display)

    def details(self, display: Display = STANDARD) -> list[Table]:
        tables = []
        for model in filter(None, self.by_class):
            tables += [
                model.shown.rules(display.decimals),
                *model.worded(model.findings[1:], display),
            ]
        return tables + (self.whole.tables(display)[1:] if self.whole else [])

    def figures(self, display: Display = STANDARD) -> Figures:
        return figures_of_parts(zip(self.sample.classes, self.by_class, strict=True), display)

    def methods(self, display: Display = STANDARD) -> list[str]:
        return [*super().methods(display), *next(filter(None, self.by_class)).shown.methods()]


def _easiest(scores: dict[str, float], decimals: int) -> str:
    order = sorted(scores, key=lambda name: -scores[name])
    first = order[0]
    last = order[-1]
    return (
        f"Against the rest, {first} scores highest ({scores[first]:.{decimals}f}) and {last} "
        f"lowest ({scores[last]:.{decimals}f})."
    )


def _shares(by_class: tuple[BestTree | None, ...], data: pd.DataFrame) -> Floats:
    """Each variant's share in its own tree's leaf, scaled to add up to 1."""
    own = np.column_stack([m.expected(data)[:, 0] if m else np.zeros(len(data)) for m in by_class])
    return ratio(own, own.sum(1, keepdims=True), 1 / len(by_class))


@dataclass(frozen=True, kw_only=True)
class MultiClass(Search, tag="prindt_mulev"):
    repetitions: int = parameter(999, trees_grown(" per variant"))

    def name(self, sample: Sample) -> str:
        return "prindt"

    def describe(self) -> str:
        best = f"the best of {self.repetitions:,} trees"
        if self.inference == GROUPED:
            how = (
                f"{best} grown on evened-out classes, for each variant against the rest or, if "
                "they are ordered, for all together"
            )
        else:
            how = f"for each variant against the rest {best} grown on equal classes"
        return f"PrInDTMulev, {how} ({self.conditions()})"

    def tree_count(self, tokens: Tokens) -> int:
        if self.controls.by_position(tokens.sample):
            return self.repetitions
        return self.repetitions * len(tokens.sample.classes)

    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree | BestTrees]:
        if self.controls.by_position(tokens.sample):
            return self._together(tokens, validation, progress)
        return self._each_against_rest(tokens, validation, progress)

    def _together(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        """A middle variant against the rest would pool the two ends of the order."""
        searchable = np.count_nonzero(np.bincount(tokens.codes) >= 3)
        require(searchable >= 2, TOO_FEW)
        searcher = self.searcher(tokens, validation)
        plan = plans.grid([plans.even_classes(tokens)], self.repetitions)
        ranking = searcher.search(plan, self.rng(), progress=progress)
        best = self.winner(ranking, tokens, validation)

        def explained() -> BestTree:
            whole = described(self.whole(searcher, validation), tokens)
            model = described(best, tokens).with_standing(ranking, Leaders.of(ranking, whole))
            return replace(model, other_trees=(whole.shown,))

        return Found(best, explained)

    def _each_against_rest(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTrees]:
        classes = len(tokens.sample.classes)
        rng = self.rng()
        found: list[Found[BestTree] | None] = []
        for variant, size in enumerate(np.bincount(tokens.codes, minlength=classes)):
            search = self.inner(TwoClass, rng, repetitions=self.repetitions)
            if min(size, len(tokens) - size) < 3:
                found.append(None)
                continue
            scoring = None if validation is None else validation.one_against_rest(variant)
            step = part(progress, variant, classes)
            found.append(search.find(tokens.one_against_rest(variant), scoring, step))
        require(any(found), TOO_FEW)
        by_class = tuple(each.bare if each else None for each in found)
        scoring = tokens if validation is None else validation
        fitted = scoring.agreement(_shares(by_class, scoring.frame).argmax(1))
        model = BestTrees(
            self, tokens.sample, by_class, fitted, next(filter(None, by_class)).scored_on
        )

        def explained() -> BestTrees:
            whole = described(self.whole(self.searcher(tokens, validation), validation), tokens)
            by_class = tuple(each.explained() if each else None for each in found)
            return replace(model, by_class=by_class, whole=whole)

        return Found(model, explained)
