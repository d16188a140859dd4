"""PrInDTCstruc: structured subsampling for two classes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from varbrul_tree.base import (
    Bools,
    Choice,
    Column,
    Count,
    Floats,
    Progress,
    Switch,
    Table,
    counted,
    listed,
    parameter,
    ratio,
    require,
    sentences,
)
from varbrul_tree.data import Agreement, Sample, Tokens
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.engine.elements import Elements
from varbrul_tree.tree_search.engine.findings import Context, Finding
from varbrul_tree.tree_search.engine.long_runs import LongRuns
from varbrul_tree.tree_search.engine.parameters import ELEMENT_THRESHOLD
from varbrul_tree.tree_search.engine.recipe import Found, described
from varbrul_tree.tree_search.engine.scoring import Criterion, Trial, full_sample_score
from varbrul_tree.tree_search.engine.verdicts import Verdicts
from varbrul_tree.tree_search.one_outcome.structured import Structured
from varbrul_tree.trees import Controls, Gate

CRITERIA = {
    "ba": "balanced accuracy on all tokens",
    "bat": "balanced accuracy on the held-out tokens",
    "ta": "accuracy on the held-out tokens",
    "tal": "fewest long runs of held-out errors",
}


@dataclass(frozen=True, kw_only=True)
class StructuredClasses(Structured, tag="prindt_cstruc"):
    undersample: bool = parameter(
        True,
        Switch(
            "Keep as many tokens of the larger class as a draw has of the smaller.",
            "Even the classes in each draw?",
            r="undersamp",
        ),
    )
    weighted: bool = parameter(
        False,
        Switch(
            "Favour speakers by their number of tokens of the smaller class.",
            "Favour speakers with many tokens of the smaller class?",
            r="weight",
        ),
    )
    criterion: str = parameter(
        "ba",
        Choice(
            "The score by which the trees are ranked.",
            "What ranks the trees?",
            r="crit",
            options={name: f"{name}: {meaning}" for name, meaning in CRITERIA.items()},
        ),
    )
    longest_run: int = parameter(
        0,
        Count(
            "Under tal, a longer run of wrong tokens from one speaker counts against a tree.",
            "How many errors in a row are tolerated?",
            r="ktest",
            low=0,
        ),
    )
    run_unit: str | None = parameter(
        None,
        Column(
            "A tree is judged by the number of this column's levels in which a long run starts.",
            "Runs are counted per level of which column?",
            enter="the speaker",
            r="stest",
            other_than=["response"],
        ),
    )
    repeated: int = parameter(
        0,
        Choice(
            "If each speaker has one value of the response, speakers can be classified: 1 does so "
            "too, and 2 ranks the trees by that.",
            "Classify the speakers too?",
            r="indrep",
            options={
                0: "no",
                1: "yes, ranking trees by tokens",
                2: "yes, ranking trees by speakers",
            },
        ),
    )
    element_threshold: float = parameter(0.5, ELEMENT_THRESHOLD)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            not self.repeated or (self.criterion == "ba" and self.element),
            "Classifying speakers needs their column, and the criterion ba.",
        )

    def name(self, sample: Sample) -> str:
        return "PrInDTCstruc"

    def describe(self) -> str:
        criterion = (
            "balanced accuracy over speakers" if self.repeated == 2 else CRITERIA[self.criterion]
        )
        if self.controls.holds_out and self.controls.gated:
            criterion += ", preferring trees whose splits pass any grouped test on all tokens too"
        return f"PrInDTCstruc {self._drawing()}; the best tree by {criterion} ({self.conditions()})"

    def columns(self) -> tuple[str, ...]:
        return (*super().columns(), *filter(None, [self.run_unit]))

    @property
    def controls(self) -> Controls:
        return replace(super().controls, holds_out=self.criterion != "ba" and self.version != "b")

    def elements(self, tokens: Tokens) -> Elements:
        if self.repeated:
            return Elements.of(tokens, str(self.element), tokens.codes, tokens.sample.classes)
        return super().elements(tokens)

    def plan(self, tokens: Tokens) -> plans.Plan:
        plans.require_two_classes(tokens)
        draws = self.times(self.element_draws)
        free = not self.repeated and self.criterion != "tal"
        if self.version == "b":
            return self.by_predictors(tokens, self.times(self.repetitions))
        speakers = self.by_elements(
            tokens, draws, self.undersample and free, self.weighted and free
        )
        if self.version == "a":
            return speakers
        predictors = self.by_predictors(
            tokens, draws if self.repetitions is None else self.repetitions
        )
        return predictors.chain(speakers) if self.version == "c" else speakers.chain(predictors)

    def tree_count(self, tokens: Tokens) -> int:
        return len(self.plan(self.without_element(tokens)))

    def _held_out_score(self, trial: Trial) -> Floats:
        right, size = trial.in_draw if self.version == "b" else trial.held_out
        if self.criterion == "ta":
            return ratio(right.sum(1), size.sum(1), np.nan)
        return np.asarray(ratio(right, size, np.nan).mean(1))

    def _runs(self, tokens: Tokens) -> LongRuns:
        return LongRuns(tokens, self.element, self.run_unit, self.longest_run, self.version == "b")

    def _criterion(self, tokens: Tokens, verdicts: Verdicts | None) -> Criterion:
        if verdicts and self.repeated == 2:
            return verdicts.criterion
        if self.criterion == "tal":
            return self._runs(tokens).criterion
        return full_sample_score if self.criterion == "ba" else self._held_out_score

    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        tokens = self.without_element(tokens)
        plan = self.plan(tokens)
        verdicts = None
        if self.repeated:
            verdicts = Verdicts(tokens, str(self.element), self.element_threshold)
        criterion = self._criterion(tokens, verdicts)
        searcher = self.searcher(tokens, validation)
        if (gate := searcher.grower.gate) and self.controls.holds_out:
            criterion = partial(_confirmed_first, gate, criterion)
        ranking = searcher.search(plan, self.rng(), criterion, progress)
        require(
            not np.isnan(ranking.scores[ranking.best]).any(),
            f"No tree could be scored by {CRITERIA[self.criterion]}. Draw fewer speakers, or use "
            "the criterion ba.",
        )
        best = self.winner(ranking, tokens, validation)

        def explained() -> BestTree:
            findings: list[Finding] = [verdicts.of(best)] if verdicts else []
            findings += self._by_criterion(best, tokens, ranking.draw(ranking.best).rows)
            model = described(best, tokens).with_standing(
                ranking, *findings, *self.drawn(best, tokens)
            )
            return replace(model, scores=np.nanmean(ranking.accuracies, axis=1))

        return Found(best, explained)

    def _by_criterion(self, best: BestTree, tokens: Tokens, drawn: Bools) -> Iterator[Finding]:
        predicted = best.decide(best.expected(tokens.frame)).astype(np.intp)
        if self.criterion != "ba" and self.version != "b":
            yield OnHeldOutTokens(tokens.subset(~drawn).agreement(predicted[~drawn]))
        if self.criterion == "tal":
            units = self._runs(tokens).of(predicted, drawn)[0]
            column = self.run_unit or self.element
            names = tuple(tokens.factor(column).categories[units]) if column else ()
            yield RunsOfErrors(len(units), names)


def _confirmed_first(gate: Gate, criterion: Criterion, trial: Trial) -> Floats:
    """Among many draws, some pass their own gates by luck. So the trees whose splits also hold on
    all tokens rank first. No tree is changed by this."""
    scores = criterion(trial).reshape(trial.batch.trees, -1)
    return np.column_stack([gate.passes(trial.batch) & ~np.isnan(scores).any(1), scores])


@dataclass(frozen=True)
class OnHeldOutTokens(Finding, tag="on_held_out_tokens"):
    agreement: Agreement

    def table(self, context: Context) -> Table:
        return self.agreement.table(
            "This tree on its held-out tokens", context.sample.classes, context.decimals
        )


@dataclass(frozen=True)
class RunsOfErrors(Finding, tag="runs_of_errors"):
    units: int
    names: tuple[str, ...]

    def table(self, context: Context) -> Table:
        where = f": {listed(self.names, 50)}" if self.names else ""
        return sentences(f"Long runs of errors start in {counted(self.units, 'unit')}{where}.")
