"""What a search finds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np

from varbrul_tree.base import Floats, Ints, Table, counted
from varbrul_tree.data import Agreement, Sample
from varbrul_tree.results import STANDARD, Display, Figures, Summary, ever_fewer_rows, with_brief
from varbrul_tree.tree_search.engine.draws import Draw
from varbrul_tree.tree_search.engine.figures import plot_losses, plot_scores
from varbrul_tree.tree_search.engine.findings import (
    LEADING_TREES,
    OPTIMISTIC,
    Acceptance,
    Context,
    Finding,
    Gist,
    ScoredOn,
    Stability,
)
from varbrul_tree.tree_search.engine.search import Ranking
from varbrul_tree.trees import NO_SPLIT, Outline, ShownTree, TreeModel, classify, tree_figures


@dataclass(frozen=True, eq=False)
class BestTree(TreeModel, tag="best_tree"):
    threshold: float
    scored_on: ScoredOn
    findings: tuple[Finding, ...] = ()
    more: tuple[Finding, ...] = ()
    """Those that are one key further away."""
    other_trees: tuple[ShownTree, ...] = ()
    scores: Floats | None = None
    """Of all the trees that were grown; and next, of each on its own held-out tokens."""
    held_out_scores: Floats | None = None
    importance: dict[str, float] = field(default_factory=dict)
    draw: Draw | None = None
    """What it was grown on, if not on everything."""
    accepted: int = 0
    """How many of its search's trees were."""

    undersampled: ClassVar[bool] = True

    @property
    def acceptable(self) -> bool:
        return not self.shown.forbidden

    @property
    def all_scores(self) -> dict[str, Floats]:
        """By what the trees were scored on."""
        both = {
            str(self.scored_on): self.scores,
            "on each tree's held-out tokens": self.held_out_scores,
        }
        return {on: scores for on, scores in both.items() if scores is not None}

    def cutoffs(self) -> Floats:
        if len(self.sample.classes) > 2:
            return np.ones(len(self.sample.classes))
        small = np.arange(2) != np.argmax(self.sample.shares)
        return np.where(small, self.threshold, 1 - self.threshold)

    def decide(self, expected: Floats) -> Ints | Floats:
        return decision(expected, self.sample, self.threshold)

    def forbidden(self) -> Self:
        return replace(self, shown=replace(self.shown, forbidden=True))

    def worded(self, findings: Iterable[Finding], display: Display) -> list[Table]:
        context = Context(self.sample, self.scored_on, display.decimals)
        return [finding.table(context) for finding in findings]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [
            self.opening(),
            self.shown.diagram(display.decimals),
            self.fitted.table(f"This tree {self.scored_on}", self.sample.classes, display.decimals),
            *self.worded(self.findings, display),
        ]

    def summary(self, display: Display = STANDARD) -> Summary:
        outline = Outline(self.shown, display)
        plain = outline.summary()
        gist = self._gist(Context(self.sample, self.scored_on, display.decimals))
        warnings = [
            *plain.warnings,
            *([] if self.shown.role == "whole" else [OPTIMISTIC]),
            *never_predicted(self.fitted, self.sample),
            *(said for finding in self.findings for said in finding.warnings()),
        ]
        score = [score_note(self.fitted, self.sample, self.scored_on, display)]
        title = heading(self.recipe.name(self.sample), self.sample)
        lead: list[Table] = []
        meaning = plain.meaning
        if gist and gist.table:
            lead = [Table(title), gist.table]
            title = "The tree on all tokens" if self.shown.role == "whole" else "The best tree"
            meaning = [gist.sentence, *([] if self.tree.splits else [NO_SPLIT])]
        elif gist:
            meaning = [outline.first_split(), gist.sentence]

        def forms() -> Iterator[list[Table]]:
            for top in outline.tops():
                yield [*lead, Table(title, diagram=top, notes=score)]
            for rows in ever_fewer_rows(lead[1]) if lead else ():
                yield [lead[0], rows, Table(notes=score)]

        main = [*lead, Table(title, diagram=outline.lines(), notes=score)]
        return with_brief(Summary(main, warnings, meaning), forms(), display)

    def _gist(self, context: Context) -> Gist | None:
        """That of the first finding with a table or, failing that, of the first with any."""
        gists = filter(None, (finding.gist(context) for finding in self.findings))
        return min(gists, key=lambda gist: gist.table is None, default=None)

    def details(self, display: Display = STANDARD) -> list[Table]:
        others = (shown.diagram(display.decimals) for shown in self.other_trees)
        return [*super().details(display), *self.worded(self.more, display), *others]

    def figures(self, display: Display = STANDARD) -> Figures:
        figures = super().figures(display)
        if self.all_scores:
            figures["scores of all trees"] = partial(plot_scores, self.all_scores, self.sample)
        if any(loss > 0 for loss in self.importance.values()):
            figures["importance"] = partial(plot_losses, self.importance)
        return figures | tree_figures(self.other_trees)

    def with_standing(self, ranking: Ranking, *findings: Finding) -> Self:
        """With what was found, and with how it stands among the others."""
        leaders = [ranking.tree(draw) for draw in ranking.order[:LEADING_TREES]]
        standing = Stability.of(leaders), Acceptance(len(ranking.order), len(ranking))
        scores = ranking.scores.reshape(len(ranking), -1)[:, 0]
        return replace(self, findings=(*findings, *standing), scores=scores)


def decision(expected: Floats, sample: Sample, threshold: float) -> Ints | Floats:
    if not sample.classes:
        return expected
    return classify(expected, int(np.argmax(sample.shares)), threshold)


def heading(method: str, sample: Sample) -> str:
    if method == "prindt":
        method = "PrInDT" if sample.classes else "PrInDTreg"
    return f"{method} for {sample.variables.counting()}, {counted(sample.tally.used, 'token')}"


def score_note(fitted: Agreement, sample: Sample, scored_on: ScoredOn, display: Display) -> str:
    score = f"{fitted.score:.{display.decimals}f}"
    if not sample.classes:
        return f"R2 {scored_on}: {score} (0 is guessing, 1 is perfect)."
    guessing = f"{1 / np.count_nonzero(sample.shares):.2g}"
    return f"Balanced accuracy {scored_on}: {score} ({guessing} is guessing, 1 is perfect)."


def never_predicted(fitted: Agreement, sample: Sample) -> list[str]:
    if fitted.counts is None:
        return []
    never = [sample.classes[i] for i in np.flatnonzero(fitted.counts.sum(0) == 0)]
    return [f"No token is predicted to be {' or '.join(never)}."] if never else []


def baseline_notes(acceptable: bool) -> list[str]:
    """For a table with a row for the tree on all tokens."""
    return [] if acceptable else ["The tree grown on all tokens has a forbidden split."]
