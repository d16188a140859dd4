"""PrInDT itself: repeated undersampling, so that a rare variant gets predicted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.arrays import Floats, Ints
from varbrul_tree.data.columns import codes_of
from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.errors import require
from varbrul_tree.optimizers.engine import plans
from varbrul_tree.optimizers.engine.best_tree import BestTree, Search, with_standing
from varbrul_tree.optimizers.engine.search import Ranking, Searcher, ranked
from varbrul_tree.optimizers.engine.verdicts import Verdicts
from varbrul_tree.progress import Progress, silent
from varbrul_tree.scores import class_accuracies
from varbrul_tree.table import Cell, Table
from varbrul_tree.trees.display import ShownTree


def evening_share(tokens: Tokens) -> float:
    """The share of the larger class that is as many tokens as the smaller class."""
    return min(tokens.sample.shares) / max(tokens.sample.shares)


@dataclass(frozen=True, kw_only=True)
class Undersampling(Search):
    """What the searches that draw shares of two classes have in common."""

    repetitions: int = 99
    stratify: str | None = None
    """A factor from each of whose levels the shares are drawn."""
    least_per_level: int = 0
    """If above 1, draw as usual instead, until each of those levels has so many tokens."""

    def columns(self) -> tuple[str, ...]:
        return (self.stratify,) if self.stratify else ()

    def conditions(self) -> str:
        if not self.stratify:
            return super().conditions()
        least = self.least_per_level
        how = f"at least {least} tokens per level of" if least > 1 else "stratified by"
        return f"{how} {self.stratify}; {super().conditions()}"

    def plan(self, tokens: Tokens, shares: Sequence[tuple[float, float]], times: int) -> plans.Plan:
        """So many draws for each pair of a large and a small share."""
        plans.require_two_classes(tokens)
        require(times >= 3, "PrInDT needs at least 3 repetitions.")
        smaller = tokens.sample.classes[1 - plans.large_class(tokens)]
        count = round(min(tokens.sample.shares) * len(tokens))
        require(count >= 3, f"PrInDT needs at least 3 tokens of {smaller}, and there are {count}.")
        if self.stratify and self.least_per_level > 1:
            plain = (plans.classes(tokens, *pair) for pair in shares)
            checked = (
                plans.with_enough(s, tokens, self.stratify, self.least_per_level) for s in plain
            )
            return plans.grid(checked, times)
        strata = codes_of(tokens.factor(self.stratify)) if self.stratify else None
        return plans.grid((plans.classes(tokens, *pair, strata) for pair in shares), times)


@dataclass(frozen=True, kw_only=True)
class TwoClass(Undersampling):
    repetitions: int = 999
    large: float | None = None
    """The share of the larger class in each draw; by default, enough to even the classes."""
    small: float = 1.0
    element: str | None = None
    """If the response is constant within speakers, their column, to classify them too."""
    element_threshold: float = 0.5

    def name(self, sample: Sample) -> str:
        return "prindt"

    def describe(self) -> str:
        large = "as many tokens" if self.large is None else f"{self.large * 100:.4g}%"
        return (
            f"PrInDT, the best of {self.repetitions:,} trees by balanced accuracy, each grown on "
            f"{self.small * 100:.4g}% of the smaller class and {large} of the larger "
            f"({self.conditions()})"
        )

    def columns(self) -> tuple[str, ...]:
        return (*super().columns(), *filter(None, [self.element]))

    def tree_count(self, tokens: Tokens) -> int:
        return self.repetitions

    def rank(self, searcher: Searcher, progress: Progress = silent) -> Ranking:
        tokens = searcher.tokens
        plans.require_two_classes(tokens)
        large = self.small * evening_share(tokens) if self.large is None else self.large
        plan = self.plan(tokens, [(large, self.small)], self.repetitions)
        return searcher.search(plan, self.rng(), progress=progress)

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        verdicts = Verdicts(tokens, self.element, self.element_threshold) if self.element else None
        searcher = self.searcher(tokens, validation)
        ranking = self.rank(searcher, progress)
        best = self.winner(ranking, tokens, validation)
        if not self.report:
            return best

        whole = self.whole(searcher, validation)
        by_element = [verdicts.table(model) for model in (best, whole)] if verdicts else []
        best = with_standing(best, ranking, _leaders(ranking, whole), *by_element)
        others, all_scores = [whole.shown], best.all_scores
        if len(leaders := held_out_order(ranking)):
            tree = ranking.tree(leaders[0])
            others.append(ShownTree.of("Best tree on its own held-out tokens", tree, tokens))
            all_scores = all_scores | {"on each tree's held-out tokens": ranking.held_out.mean(1)}
        return replace(
            best,
            more=(_held_out_leaders(ranking, tokens), _ensembles(ranking, tokens)),
            other_trees=tuple(others),
            all_scores=all_scores,
        )


def accuracy_columns(sample: Sample) -> list[str]:
    return [*(f"{name} right" for name in sample.classes), "balanced accuracy"]


def accuracy_cells(accuracies: Floats) -> list[Cell]:
    return [*accuracies.tolist(), float(accuracies.mean())]


def held_out_order(ranking: Ranking) -> Ints:
    """The trees by balanced accuracy outside their draws; none if a class is drawn whole."""
    scores = ranking.held_out.mean(1)
    return ranked(scores, ranking.accepted & ~np.isnan(scores))


def _placed(order: Ints) -> list[tuple[str, int]]:
    return list(zip(("best", "second", "third"), order.tolist(), strict=False))


def _leaders(ranking: Ranking, whole: BestTree) -> Table:
    assert whole.fitted.counts is not None
    rows: list[list[Cell]] = [
        [place, *accuracy_cells(ranking.accuracies[draw]), len(ranking.tree(draw).leaves)]
        for place, draw in _placed(ranking.order)
    ]
    baseline = accuracy_cells(class_accuracies(whole.fitted.counts))
    rows.append(["grown on all tokens", *baseline, len(whole.tree.leaves)])
    return Table(
        f"Leading trees, {whole.scored_on}",
        ["tree", *accuracy_columns(whole.sample), "leaves"],
        rows,
        whole.as_baseline(),
    )


def _held_out_leaders(ranking: Ranking, tokens: Tokens) -> Table:
    columns = accuracy_columns(tokens.sample)
    if len(order := held_out_order(ranking)):
        title = "Held-out ranking: each tree on the tokens it was not grown on"
        rows = [[place, *accuracy_cells(ranking.held_out[d])] for place, d in _placed(order)]
        return Table(title, ["tree", *columns], rows)
    known = np.flatnonzero(~np.isnan(ranking.held_out).all(0))
    leaders = _placed(ranking.order) if len(known) else []
    return Table(
        "Held-out accuracy of the leading trees",
        ["tree", *(columns[i] for i in known)],
        [[place, *ranking.held_out[draw, known].tolist()] for place, draw in leaders],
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
