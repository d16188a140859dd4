"""Structured subsampling: find the most representative speakers and predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from varbrul_tree.base import Choice, Count, Table, counted, listed, parameter, require, sentences
from varbrul_tree.data import Tokens
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.engine.elements import Elements, category_of, highest
from varbrul_tree.tree_search.engine.findings import Context, Finding, Gist
from varbrul_tree.tree_search.engine.parameters import (
    CATEGORY,
    ELEMENT,
    ELEMENT_COUNTS,
    GROUPS,
    PREDICTOR_COUNTS,
    trees_grown,
)
from varbrul_tree.tree_search.engine.recipe import Search

VERSIONS = {
    "a": "speakers",
    "b": "predictors",
    "c": "predictors, then speakers",
    "d": "speakers, then predictors",
}


@dataclass(frozen=True, kw_only=True)
class Structured(Search):
    version: str = parameter(
        "d",
        Choice(
            "What is drawn: a, speakers; b, predictors; c and d, one within the other.",
            "What is drawn?",
            r="vers",
            options={letter: f"{letter}: {drawn}" for letter, drawn in VERSIONS.items()},
        ),
    )
    element: str | None = parameter(None, ELEMENT)
    category: str | None = parameter(None, CATEGORY)
    groups: Sequence[Sequence[str]] = parameter((), GROUPS)
    element_counts: Sequence[int] = parameter((), ELEMENT_COUNTS)
    predictor_counts: Sequence[int] = parameter(
        (), replace(PREDICTOR_COUNTS, enter="the four highest numbers")
    )
    element_draws: int | None = parameter(
        None,
        Count(
            "The draws of speakers for each number of them.",
            "How many draws of speakers for each number?",
            enter="99, or 19 in c and d",
            r="N or M",
        ),
    )
    repetitions: int | None = parameter(
        None, trees_grown(" for each number of predictors", 1, "99 in b, or as many as of speakers")
    )

    def __post_init__(self) -> None:
        super().__post_init__()

        require(self.element or self.version == "b", "Name the column of speakers (element).")

    def columns(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.element, self.category)))

    def times(self, given: int | None) -> int:
        return (19 if self.version in "cd" else 99) if given is None else given

    def without_element(self, tokens: Tokens) -> Tokens:
        variables = tokens.variables
        return tokens.using(variables.without({self.element or ""} & set(variables.predictors)))

    def elements(self, tokens: Tokens) -> Elements:
        names = [" + ".join(levels) for levels in self.groups] if self.category else []
        return Elements.of(
            tokens, str(self.element), category_of(tokens, self.category, self.groups), names
        )

    def by_elements(
        self, tokens: Tokens, times: int, undersample: bool = False, weighted: bool = False
    ) -> plans.Plan:
        elements = self.elements(tokens)
        counts = self.element_counts or highest(elements.fewest, 4)
        return plans.grid(
            (elements.sampler(count, undersample, weighted) for count in counts), times
        )

    def by_predictors(self, tokens: Tokens, times: int) -> plans.Plan:
        counts = self.predictor_counts or highest(len(tokens.variables.predictors), 3)
        return plans.predictor_grid(tokens, counts, times)

    def drawn(self, best: BestTree, tokens: Tokens) -> list[Finding]:
        assert best.draw
        offered = tokens.variables.without(best.draw.withheld).predictors
        found: list[Finding] = [DrawSize(int(best.draw.rows.sum()), tuple(offered))]
        if self.version != "b":
            found.append(self.elements(tokens).drawn(best.draw.rows, self.category))
        return found

    def _drawing(self) -> str:
        pools = f" from two categories of {self.category}" if self.category else ""
        speakers = f"; speakers are levels of {self.element}{pools}" if self.version != "b" else ""
        return f"version {self.version}, drawing {VERSIONS[self.version]}{speakers}"


@dataclass(frozen=True)
class DrawSize(Finding, tag="draw_size"):
    tokens: int
    predictors: tuple[str, ...]

    def table(self, context: Context) -> Table:
        return sentences(
            f"The best tree's draw: {counted(self.tokens, 'token')}; predictors "
            f"{listed(self.predictors, 99)}."
        )

    def gist(self, context: Context) -> Gist:
        offered = len(context.sample.variables.predictors)
        return Gist(
            f"Its draw had {len(self.predictors)} of the {counted(offered, 'predictor')}: "
            f"{listed(self.predictors, 5)}."
        )
