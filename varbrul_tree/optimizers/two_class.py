"""PrInDT itself: repeated undersampling, so that a rare variant gets predicted."""

from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.arrays import Floats, Ints
from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.errors import require
from varbrul_tree.optimizers import plans
from varbrul_tree.optimizers.best_tree import BestTree, Search, leading_trees, optimism, stability
from varbrul_tree.optimizers.search import Ranking, ranked
from varbrul_tree.progress import Progress
from varbrul_tree.scores import class_accuracies
from varbrul_tree.table import Cell, Table
from varbrul_tree.trees.display import ShownTree


def require_two_classes(tokens: Tokens) -> None:
    require(
        len(tokens.sample.classes) == 2,
        "This method needs a response with two classes; choose an application value.",
    )


def evening_share(tokens: Tokens) -> float:
    """The share of the larger class that is as many tokens as the smaller class."""
    return min(tokens.sample.shares) / max(tokens.sample.shares)


@dataclass(frozen=True, kw_only=True)
class TwoClass(Search):
    repetitions: int = 999
    large: float | None = None
    """The share of the larger class in each draw; by default, enough to even the classes."""
    small: float = 1.0

    def name(self, sample: Sample) -> str:
        return "prindt"

    def describe(self) -> str:
        large = "as many tokens" if self.large is None else f"{self.large * 100:.4g}%"
        return (
            f"PrInDT, the best of {self.repetitions:,} trees by balanced accuracy, each grown on "
            f"{self.small * 100:.4g}% of the smaller class and {large} of the larger "
            f"({self.conditions()})"
        )

    def trees(self, tokens: Tokens) -> int:
        return self.repetitions

    def plan(self, tokens: Tokens) -> plans.Plan:
        require_two_classes(tokens)
        require(self.repetitions >= 3, "PrInDT needs at least 3 repetitions.")
        smaller = tokens.sample.classes[1 - plans.large_class(tokens)]
        count = round(min(tokens.sample.shares) * len(tokens))
        require(count >= 3, f"PrInDT needs at least 3 tokens of {smaller}, and there are {count}.")
        large = self.small * evening_share(tokens) if self.large is None else self.large
        return plans.grid([plans.classes(tokens, large, self.small)], self.repetitions)

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        plan, searcher = self.plan(tokens), self.searcher(tokens, validation)
        ranking = searcher.search(plan, self.rng(), progress=progress)
        best = self.best_tree(ranking.tree(ranking.best), tokens, validation)
        if not self.report:
            return best

        whole, held_out = self.whole(searcher, validation), ranking.held_out.mean(1)
        others, all_scores = [whole.shown], {best.scored_on: ranking.scores}
        if len(leaders := held_out_order(ranking)):
            tree = ranking.tree(leaders[0])
            others.append(ShownTree.of("Best tree on its own held-out tokens", tree, tokens))
            all_scores["on each tree's held-out tokens"] = held_out
        return replace(
            best,
            findings=(
                _leaders(ranking, whole),
                stability(leading_trees(ranking)),
                optimism(len(ranking.order), len(ranking)),
            ),
            more=(_held_out_leaders(ranking, tokens), _ensembles(ranking, tokens)),
            other_trees=tuple(others),
            all_scores=all_scores,
        )


def accuracy_columns(sample: Sample) -> list[str]:
    return [*(f"{name} right" for name in sample.classes), "balanced accuracy"]


def accuracy_cells(accuracies: Floats) -> list[Cell]:
    return [*accuracies.tolist(), float(np.nanmean(accuracies))]


def held_out_order(ranking: Ranking) -> Ints:
    """The trees by balanced accuracy outside their draws; none if a class is drawn whole."""
    scores = ranking.held_out.mean(1)
    return ranked(scores, ranking.accepted & ~np.isnan(scores))


def _leaders(ranking: Ranking, whole: BestTree) -> Table:
    assert whole.fitted.counts is not None
    rows: list[list[Cell]] = [
        [place, *accuracy_cells(ranking.accuracies[draw]), len(ranking.tree(draw).leaves)]
        for place, draw in zip(("best", "second", "third"), ranking.order, strict=False)
    ]
    baseline = accuracy_cells(class_accuracies(whole.fitted.counts))
    rows.append(["grown on all tokens", *baseline, len(whole.tree.leaves)])
    return Table(
        f"Leading trees, {whole.scored_on}",
        ["tree", *accuracy_columns(whole.sample), "leaves"],
        rows,
        [] if whole.acceptable else ["The tree grown on all tokens has a forbidden split."],
    )


def _held_out_leaders(ranking: Ranking, tokens: Tokens) -> Table:
    places, columns = ("best", "second", "third"), accuracy_columns(tokens.sample)
    if len(order := held_out_order(ranking)):
        rows = [
            [p, *accuracy_cells(ranking.held_out[d])] for p, d in zip(places, order, strict=False)
        ]
        return Table(
            "Held-out ranking: each tree on the tokens it was not grown on",
            ["tree", *columns],
            rows,
        )
    known = np.flatnonzero(~np.isnan(ranking.held_out).all(0))
    return Table(
        "Held-out accuracy of the leading trees",
        ["tree", *(columns[i] for i in known)],
        [
            [place, *ranking.held_out[draw, known].tolist()]
            for place, draw in zip(places, ranking.order if len(known) else (), strict=False)
        ],
        ["A class is drawn whole, so trees cannot be ranked by held-out balanced accuracy."],
    )


def _ensembles(ranking: Ranking, tokens: Tokens) -> Table:
    def members(order: Ints, scores: Floats) -> list[Ints]:
        upper = order[scores[order] >= np.median(scores) - 1e-12] if len(order) else order
        return [order, order[:3], upper]

    held_out = ranking.held_out.mean(1)
    rows: list[list[Cell]] = [
        [
            name,
            len(voters),
            *accuracy_cells(ranking.ensemble(voters)),
            float(held_out[singles].mean()) if len(singles) else None,
        ]
        for name, voters, singles in zip(
            ("all accepted", "best three", "upper half"),
            members(ranking.order, ranking.scores),
            members(held_out_order(ranking), held_out),
            strict=True,
        )
        if len(voters)
    ]
    return Table(
        "Ensembles, by majority vote",
        ["ensemble", "trees", *accuracy_columns(tokens.sample), "held-out mean"],
        rows,
        ["The held-out mean is of single trees, picked by the same rule from held-out scores."],
    )
