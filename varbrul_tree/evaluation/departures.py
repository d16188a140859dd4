"""Where target speakers depart from a reference model by more than new reference speakers do.

Anybody's tokens miss a model's predictions, and most often near its cut-off. So the target's
residuals mean something only beside those of reference speakers whom the model has not seen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from varbrul_tree.base import (
    Cell,
    Floats,
    Ints,
    Progress,
    Table,
    cell_text,
    fresh_names,
    listed,
    logistic,
    logit,
    p_phrase,
    p_value,
    part,
    require,
)
from varbrul_tree.data import GROUPED, Sample, Tokens, coded, select_tokens
from varbrul_tree.evaluation.folds import as_new, folds_of_units
from varbrul_tree.evaluation.watched import expected_by, predictor_of, stages
from varbrul_tree.models import LEVEL, Recipe
from varbrul_tree.regression import Cells, Significance, Tester
from varbrul_tree.results import NOT_ENOUGH
from varbrul_tree.trees import has_order

FOLDS = 5
OVERALL = "overall"


@dataclass(frozen=True)
class Departure:
    predictor: str | None
    """None for the overall rate or mean."""
    variant: str
    """Of several, the one that departs most."""
    test: Significance
    p: float = np.nan
    """Adjusted."""


@dataclass(frozen=True)
class Departures:
    sample: Sample
    """Of the residuals."""
    overall: Departure
    by_predictor: tuple[Departure, ...]
    gap: float
    """The target's mean residual, less the reference's."""

    @property
    def found(self) -> list[str]:
        every = (self.overall, *self.by_predictor)
        return [each.predictor or OVERALL for each in every if each.p < LEVEL.default]

    def tables(self, decimals: int) -> list[Table]:

        units = listed(self.sample.groups) or "tokens"
        overall = [
            "Observed minus predicted, the target's mean less the held-out reference's: "
            f"{cell_text(self.gap, decimals)}.",
            f"Both together: {self.sample.tally}.",
        ]
        notes = [
            f"Each row tests whether the predictor's effect differs between the two, over {units}. "
            "All p-values are adjusted together, by Holm's method.",
            f"Significant departures: {listed(self.found, 99) or 'none'}.",
        ]
        return [
            self._table("The target as a whole", [self.overall], overall),
            self._table("Departures from the reference", self.by_predictor, notes),
        ]

    def ranked(self, title: str) -> Table:
        """The target as a whole, then the predictors, from the one that departs most."""
        in_order = sorted(self.by_predictor, key=lambda each: each.test.strength)
        note = "Each row tests whether the two differ in it; p is adjusted by Holm's method."
        return self._table(title, [self.overall, *in_order], [note])

    def meaning(self, modelled: Sample, decimals: int) -> list[str]:
        differing = [each.predictor for each in self.by_predictor if each.p < LEVEL.default]
        said = [self._as_a_whole(modelled, decimals)]
        if differing:
            said.append(f"It differs from the reference in the effect of {listed(differing, 4)}.")
        elif any(each.test.exists for each in self.by_predictor):
            said.append(f"There is {NOT_ENOUGH} that any predictor works differently in it.")
        return said

    def _as_a_whole(self, modelled: Sample, decimals: int) -> str:
        p = self.overall.p
        if np.isnan(p):
            return "The target as a whole cannot be tested."
        if p >= LEVEL.default:
            return f"There is {NOT_ENOUGH} that the target departs overall ({p_phrase(p)})."
        what = f"mean {modelled.variables.response}"
        size = cell_text(abs(self.gap), decimals)
        if has_order(modelled):
            what = f"mean position in the order of {modelled.variables.response}"
        elif modelled.classes:
            variant = self.overall.variant or modelled.classes[modelled.outcome.shown()[0]]
            what = f"rate of {variant}"
            size = f"{100 * abs(self.gap):.1f} percentage points"
        side = "above" if self.gap > 0 else "below"
        return (
            f"Allowing for the model's predictions, the target's {what} is {size} {side} the "
            f"reference's ({p_phrase(p)})."
        )

    def _table(self, title: str, departures: Sequence[Departure], notes: list[str]) -> Table:
        rows: list[list[Cell]] = [
            [
                (each.predictor or OVERALL) + (f" ({each.variant})" if each.variant else ""),
                each.test.df,
                p_value(each.p),
            ]
            for each in departures
        ]
        return Table(title, ["predictor", "df", "p"], rows, notes)


def departures(
    recipe: Recipe, reference: Tokens, target: Tokens, seed: int, progress: Progress
) -> Departures:
    rng = np.random.default_rng(seed)
    both = reference, target
    folds = min(FOLDS, int(_units(reference).max()) + 1)
    require(folds > 1, "The reference has one speaker only, so there is no norm to depart from.")
    fold = [folds_of_units(_units(tokens), folds, rng) for tokens in both]
    frames = []
    observed = []
    expected = []
    folding, testing = stages(progress, folds, 2)
    for number in range(folds):
        fitting, *predicting = stages(part(folding, number, folds), 8, 1, 1)
        model = predictor_of(recipe, reference.subset(fold[0] != number), fitting)
        for side, (tokens, dealt) in enumerate(zip(both, fold, strict=True)):
            if (dealt == number).any():
                held_out = tokens.subset(dealt == number)
                frames.append((side, held_out.frame))
                observed.append(_observed(held_out))
                new = as_new(held_out, list(tokens.sample.groups))
                expected.append(_lines(new.sample, expected_by(model, new, predicting[side])))
    data = pd.concat(frame for _, frame in frames).reset_index(drop=True)
    is_target = np.concatenate([np.full(len(frame), side) for side, frame in frames])
    return _tested(
        reference.sample, data, is_target, np.dstack(observed), np.dstack(expected), testing
    )


def _units(tokens: Tokens) -> Ints:
    return next(iter(tokens.groups.values()), np.arange(len(tokens)))


def _observed(tokens: Tokens) -> Floats:
    classes = len(tokens.sample.classes)
    return _lines(tokens.sample, np.eye(classes)[tokens.codes] if classes else tokens.values)


def _lines(sample: Sample, values: Floats) -> Floats:
    """Lines by parts by tokens. Each line is tested, as the sum of its parts.

    There is one for a measurement, or for each variant that is shown. An ordered response has just
    one, its position, with a part for being above each cut.
    """
    if not sample.classes:
        return values[None, None]
    if has_order(sample):
        return np.asarray(1 - values.T.cumsum(0)[None, :-1])
    return values.T[sample.outcome.shown(), None]


def _at_own_rates(y: Floats, predicted: Floats, side: Ints) -> Floats:
    """A line's residuals in log-odds, about each side's own rate in each part. The same constraint
    moves a rate of 50% further than one of 5%, which is no difference in the grammar."""
    residuals = np.full(len(side), np.nan)
    for own in (~np.isnan(predicted[0]) & (side == i) for i in (0, 1)):
        observed = y[:, own]
        p = np.array([_shifted(*part) for part in zip(observed, predicted[:, own], strict=True)])
        residuals[own] = (observed - p).sum(0) / np.mean((p * (1 - p)).sum(0))
    return residuals


def _shifted(y: Floats, predicted: Floats) -> Floats:
    """The predictions, moved in log-odds to the observed rate."""
    log_odds = logit(predicted.clip(0.001, 0.999))
    rate = (y.sum() + 0.5) / (len(y) + 1)
    return logistic(log_odds + scipy.optimize.brentq(_excess, -30, 30, (log_odds, rate)))


def _excess(shift: float, log_odds: Floats, rate: float) -> float:
    return float(logistic(log_odds + shift).mean() - rate)


def _tested(
    sample: Sample,
    data: pd.DataFrame,
    is_target: Ints,
    observed: Floats,
    expected: Floats,
    progress: Progress,
) -> Departures:
    from statsmodels.stats.multitest import multipletests

    residual, side = fresh_names(["residual", "side"], data.columns)
    chosen = sample.variables
    variables = replace(
        chosen,
        response=residual,
        application=[],
        predictors=[*chosen.predictors, side],
        continuous=[*(n for n in chosen.predictors if chosen.is_continuous(n)), residual],
        interactions=[],
        slopes={},
        curves=(),
        uncorrelated=(),
    )
    data = data.assign(**{side: coded(is_target, ["reference", "target"])})
    variants = [sample.classes[i] for i in sample.outcome.shown()] if len(observed) > 1 else [""]
    every: list[Departure] = []

    def next_test() -> Progress:
        return part(progress, len(every), len(variants) * len(variables.predictors))

    def testing(values: Floats) -> tuple[Tokens, Tester]:
        tokens = select_tokens(data.assign(**{residual: values}), variables)
        require(side in tokens.variables.predictors, "No target token has all the predictors.")
        return tokens, Tester(Cells.of(tokens), GROUPED)

    for variant, y, predicted in zip(variants, observed, expected, strict=True):
        tokens, tester = testing((y - predicted).sum(0))
        terms = tester.cells.terms(tokens.variables.terms)
        test = tester.dropping(terms, tester.cells.term(side), next_test())
        every.append(Departure(None, variant, test))
        if sample.classes:
            tokens, tester = testing(_at_own_rates(y, predicted, is_target))
        for name in tokens.variables.predictors:
            if name != side:
                test = tester.adding(terms, tester.cells.term(name, side), next_test())
                every.append(Departure(name, variant, test))
    made = [i for i, each in enumerate(every) if each.test.exists]
    require(made, "There are too few speakers to compare the two.")
    for i, p in zip(
        made, multipletests([every[i].test.p for i in made], method="holm")[1], strict=True
    ):
        every[i] = replace(every[i], p=float(p))
    overall, *by_predictor = (
        min((each for each in every if each.predictor == name), key=lambda e: e.test.strength)
        for name in dict.fromkeys(each.predictor for each in every)
    )
    line = (observed - expected)[variants.index(overall.variant)].sum(0)
    first, second = (float(np.nanmean(line[is_target == i])) for i in (0, 1))
    return Departures(tokens.sample, overall, tuple(by_predictor), second - first)
