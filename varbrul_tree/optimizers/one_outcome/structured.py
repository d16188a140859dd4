"""Structured subsampling: find the most representative speakers and predictors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from varbrul_tree.arrays import Bools, Floats, mean_by, ratio
from varbrul_tree.data.columns import codes_of
from varbrul_tree.data.tokens import Sample, Tokens
from varbrul_tree.errors import require
from varbrul_tree.model import Agreement
from varbrul_tree.optimizers.engine import plans
from varbrul_tree.optimizers.engine.best_tree import (
    LEADING_TREES,
    BestTree,
    Search,
    optimism,
    stability,
    with_standing,
)
from varbrul_tree.optimizers.engine.elements import Elements, category_of, highest
from varbrul_tree.optimizers.engine.long_runs import LongRuns
from varbrul_tree.optimizers.engine.nest import nest, rounds_of, skipped, successes, winner
from varbrul_tree.optimizers.engine.scoring import Criterion, Trial, full_sample_score
from varbrul_tree.optimizers.engine.verdicts import Verdicts
from varbrul_tree.optimizers.one_outcome.numeric import Numeric
from varbrul_tree.progress import Progress
from varbrul_tree.table import Table, sentences
from varbrul_tree.words import counted, listed

VERSIONS = {
    "a": "speakers",
    "b": "predictors",
    "c": "predictors, then speakers",
    "d": "speakers, then predictors",
}
CRITERIA = {
    "ba": "balanced accuracy on all tokens",
    "bat": "balanced accuracy on the held-out tokens",
    "ta": "accuracy on the held-out tokens",
    "tal": "fewest long runs of held-out errors",
}


@dataclass(frozen=True, kw_only=True)
class Structured(Search):
    version: str = "d"
    element: str | None = None
    category: str | None = None
    """Without one, all speakers are one pool."""
    groups: Sequence[Sequence[str]] = ()
    """The levels of the category column that make up each of the two categories."""
    element_counts: Sequence[int] = ()
    """Speakers per category; by default, the five highest numbers that are possible."""
    predictor_counts: Sequence[int] = ()
    """By default, the four highest."""
    element_draws: int | None = None
    """Per count: 99, or 19 in versions c and d."""
    repetitions: int | None = None
    """The same for draws of predictors, or for the inner search."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.version in VERSIONS, f"The version is one of {listed(VERSIONS)}.")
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

    def drawn(self, best: BestTree, tokens: Tokens) -> list[Table]:
        assert best.draw
        rows, offered = best.draw.rows, tokens.variables.without(best.draw.withheld).predictors
        said = (
            f"The best tree's draw: {counted(int(rows.sum()), 'token')}; predictors "
            f"{listed(offered, 99)}."
        )
        speakers = [] if self.version == "b" else [self.elements(tokens).table(rows, self.category)]
        return [sentences(said), *speakers]

    def _drawing(self) -> str:
        pools = f" from two categories of {self.category}" if self.category else ""
        speakers = f"; speakers are levels of {self.element}{pools}" if self.version != "b" else ""
        return f"version {self.version}, drawing {VERSIONS[self.version]}{speakers}"


@dataclass(frozen=True, kw_only=True)
class StructuredClasses(Structured):
    undersample: bool = True
    weighted: bool = False
    """Favour speakers by their number of tokens of the smaller class."""
    criterion: str = "ba"
    longest_run: int = 0
    run_unit: str | None = None
    repeated: int = 0
    """For a response that is constant within speakers: 1 also classifies them, 2 ranks by that."""
    element_threshold: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.criterion in CRITERIA, f"The criterion is one of {listed(CRITERIA)}.")
        require(self.repeated in (0, 1, 2), "Repeated measurements are 0, 1 or 2.")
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
        return f"PrInDTCstruc {self._drawing()}; the best tree by {criterion} ({self.conditions()})"

    def columns(self) -> tuple[str, ...]:
        return (*super().columns(), *filter(None, [self.run_unit]))

    def elements(self, tokens: Tokens) -> Elements:
        if self.repeated:
            return Elements.of(tokens, str(self.element), tokens.codes, tokens.sample.classes)
        return super().elements(tokens)

    def plan(self, tokens: Tokens) -> plans.Plan:
        plans.require_two_classes(tokens)
        draws, free = self.times(self.element_draws), not self.repeated and self.criterion != "tal"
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

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        tokens = self.without_element(tokens)
        plan, verdicts = self.plan(tokens), None
        if self.repeated:
            verdicts = Verdicts(tokens, str(self.element), self.element_threshold)
        criterion = self._criterion(tokens, verdicts)
        ranking = self.searcher(tokens, validation).search(plan, self.rng(), criterion, progress)
        require(
            not np.isnan(ranking.scores[ranking.best]).any(),
            f"No tree could be scored by {CRITERIA[self.criterion]}. Draw fewer speakers, or use "
            "the criterion ba.",
        )
        best = self.winner(ranking, tokens, validation)
        if not self.report:
            return best
        findings = [verdicts.table(best)] if verdicts else []
        findings += self._by_criterion(best, tokens, ranking.draw(ranking.best).rows)
        best = with_standing(best, ranking, *findings, *self.drawn(best, tokens))
        return replace(best, all_scores={best.scored_on: np.nanmean(ranking.accuracies, axis=1)})

    def _by_criterion(self, best: BestTree, tokens: Tokens, drawn: Bools) -> Iterator[Table]:
        predicted = best.decide(best.expected(tokens.frame))
        if self.criterion != "ba" and self.version != "b":
            held_out = Agreement.of(tokens.subset(~drawn), predicted[~drawn])
            yield held_out.table("This tree on its held-out tokens", tokens.sample, 3)
        if self.criterion == "tal":
            units, where = self._runs(tokens).of(predicted, drawn)[0], ""
            if (column := self.run_unit or self.element) and len(units):
                where = f": {listed(tokens.factor(column).categories[units], 50)}"
            yield sentences(f"Long runs of errors start in {counted(len(units), 'unit')}{where}.")


@dataclass(frozen=True, kw_only=True)
class StructuredNumeric(Structured):
    token_shares: Sequence[float] = (0.9, 0.7)
    predictor_shares: Sequence[float] = (0.9, 0.7)
    repeated: int = 0
    """With 1, also the mean over speakers of their mean absolute errors."""

    def name(self, sample: Sample) -> str:
        return "PrInDTRstruc"

    def describe(self) -> str:
        return f"PrInDTRstruc {self._drawing()}; the best tree by R2 ({self.conditions()})"

    def plan(self, tokens: Tokens) -> plans.Plan:
        plans.require_numeric(tokens)
        if self.version == "b":
            return self.by_predictors(tokens, self.times(self.repetitions))
        if self.version == "c":
            return self.by_predictors(tokens, 1).chain(self.by_elements(tokens, 1))
        return self.by_elements(tokens, self.times(self.element_draws))

    def _inner(self, rng: np.random.Generator) -> Numeric:
        shares = {"token_shares": self.token_shares, "predictor_shares": self.predictor_shares}
        return self.inner(Numeric, rng, repetitions=self.times(self.repetitions), **shares)

    def tree_count(self, tokens: Tokens) -> int:
        inner = self._inner(self.rng()).tree_count(tokens) if self.version in "cd" else 1
        return len(self.plan(self.without_element(tokens))) * inner

    def find(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        tokens = self.without_element(tokens)
        if self.version in "ab":
            searcher = self.searcher(tokens, validation)
            ranking = searcher.search(self.plan(tokens), self.rng(), progress=progress)
            best = with_standing(self.winner(ranking, tokens, validation), ranking)
        else:
            best = self._nested(tokens, validation, progress)
        findings = self.drawn(best, tokens)
        if self.repeated and self.element:
            errors = np.abs(tokens.values - best.expected(tokens.frame))
            mean = float(mean_by(codes_of(tokens.occurring(self.element)), errors).mean())
            heading = f"mean absolute error, averaged over {self.element}"
            findings.append(Table("", [heading], [[mean]], labels=0))
        return replace(best, findings=(*findings, *best.findings))

    def _nested(self, tokens: Tokens, validation: Tokens | None, progress: Progress) -> BestTree:
        """PrInDTreg within each draw, and the best of its winners on all tokens."""
        rng, quick = self.rng(), self.for_prediction()
        rounds = rounds_of(self.plan(tokens), tokens, rng)
        found = nest(winner, self._inner(rng), tokens, rounds, progress)
        inner = {i: cast(BestTree, model) for i, model in successes(found).items()}
        models = {i: quick.best_tree(model.tree, tokens, validation) for i, model in inner.items()}
        order = sorted(models, key=lambda i: -round(models[i].score, 12))
        best = self.best_tree(models[order[0]].tree, tokens, validation)
        accepted = sum(model.accepted for model in inner.values())
        standing = (
            stability([models[i].tree for i in order[:LEADING_TREES]]),
            sentences(*optimism(accepted, self.tree_count(tokens)).notes, *skipped(found)),
        )
        scores = np.array([model.score for model in models.values()])
        draw = rounds[order[0]].then(cast(plans.Draw, inner[order[0]].draw))
        return replace(best, draw=draw, findings=standing, all_scores={best.scored_on: scores})
