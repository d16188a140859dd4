"""A fitted pilot: its estimate of one effect, and the population that it stands for."""

from functools import cached_property

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, listed, logistic, require
from varbrul_tree.data import (
    GROUPED,
    Binary,
    Continuous,
    Tokens,
    Variables,
    likely_word,
    select_tokens,
)
from varbrul_tree.planning.population import Population, TrueEffects, is_nested
from varbrul_tree.planning.scenario import number_text
from varbrul_tree.regression import Cells, Effects, Fit, Statistics, Tester, term_effects
from varbrul_tree.results import STANDARD

NEGLIGIBLE_SD = 0.02


def pilot_tokens(data: pd.DataFrame, variables: Variables) -> Tokens:
    """The tokens, if they can serve as a pilot."""
    tokens = select_tokens(data, variables)
    require(
        isinstance(tokens.sample.outcome, Binary | Continuous),
        "Power is worked out for a binary or continuous response; choose the variant of "
        f"{variables.response} that matters most as the application value.",
    )
    require(
        set(tokens.variables.random) - {likely_word(data, [variables.response])},
        "A pilot must show how speakers differ; make the speaker a grouping factor, or plan "
        "without data.",
    )
    require(tokens.variables.predictors, "A pilot needs a predictor that varies; choose one.")
    return tokens


class Pilot:
    """The fitted pilot, and what it says of one predictor."""

    def __init__(self, tokens: Tokens, predictor: str) -> None:
        variables = tokens.variables
        require(
            predictor in variables.predictors,
            f"{predictor} is not among the predictors that vary, which are "
            f"{listed(variables.predictors, 30)}.",
        )
        require(
            not any(predictor in names for names in variables.interactions),
            f"{predictor} is in an interaction, so it has no single effect and no test of its "
            "own; remove the interaction first.",
        )
        require(
            predictor not in variables.curves,
            f"{predictor} is a curve, so it has no single effect; make it a line, or bin it.",
        )
        self.sample = tokens.sample
        self.predictor = predictor
        self.cells = Cells.of(tokens)
        self.terms = self.cells.terms(variables.terms)
        self.term = self.cells.term(predictor)
        # Speakers differ in an effect whether or not the test that is planned allows for it.
        self.tester = Tester(self.cells, GROUPED)
        assert self.tester.strata
        self.strata = self.tester.strata
        self.speaker = self.strata.speaker.grouping
        self.fit = self.tester.fit(self.terms)
        self.statistics = Statistics.of(self.fit, self.cells)
        self.effects = self._effects(self.fit)
        require(
            np.isfinite(self.effects.estimates.estimate).all(),
            f"The pilot cannot estimate {predictor}, because of a knockout or an overlap with "
            "another predictor; merge or exclude levels, or plan without data.",
        )
        require(
            self.term.among(self.cells.values).width,
            f"{predictor} has only one level that applies, so it has no effect to find.",
        )
        self.stratum = self.strata.of(self.term, self.terms)
        require(
            self.stratum.is_testable,
            f"The pilot has too few levels of {self.stratum.group} to show how they differ beyond "
            f"{predictor}; use fewer predictors, or plan without data.",
        )

    @property
    def estimate(self) -> float:
        """A number's slope, or the gap between a factor's highest level and its lowest."""
        found = self.effects.estimates.estimate
        return float(found[0] if self.effects.are_slopes else np.ptp(found))

    @property
    def unit(self) -> str:
        return "log-odds" if self.sample.classes else f"units of {self.sample.variables.response}"

    @cached_property
    def pattern(self) -> Floats:
        """The slope, or each level's effect, for an effect of 1."""
        if self.effects.are_slopes:
            return np.ones(1)
        if self.estimate < 1e-8:  # the levels tie, so the pilot has no order to lend
            return np.linspace(-0.5, 0.5, len(self.effects.labels))
        return self.effects.estimates.estimate / self.estimate

    def meaning(self) -> str:
        """What a number that is given as the effect stands for."""
        if self.effects.are_slopes:
            return f"what each unit of {self.predictor} adds, in {self.unit}"
        highest = self.effects.labels[self.pattern.argmax()]
        lowest = self.effects.labels[self.pattern.argmin()]
        return f"how far {highest} is above {lowest}, in {self.unit}"

    def in_words(self, effect: float) -> str:
        if self.effects.are_slopes:
            numbers = self.cells.values[self.predictor]
            return (
                f"each unit of {self.predictor} adds {number_text(effect)} {self.unit}, which "
                f"makes {number_text(effect * np.ptp(numbers))} from {numbers.min():g} to "
                f"{numbers.max():g}"
            )
        levels = effect * self.pattern
        ends = np.argsort(self.pattern if effect < 0 else -self.pattern)[[0, -1]]
        highest, lowest = (self.effects.labels[end] for end in ends)
        said = f"{highest} is {number_text(abs(effect))} {self.unit} above {lowest}"
        if self.sample.classes:
            eta = self.fit.fixed(self.cells.values, len(self.cells))
            finite = np.isfinite(eta)
            typical = np.average(eta[finite], weights=self.cells.response.count[finite])
            rates = logistic(typical + levels[ends] - self._mean(self._by_cell(levels)))
            said += f" ({rates[0]:.0%} against {rates[1]:.0%} in a typical context)"
        if len(levels) > 2:
            said += ", with the other levels spaced as in the pilot"
        return said

    @cached_property
    def random(self) -> dict[str, TrueEffects]:
        """By name. The larger model of the grouped test also has the speakers' own effects."""
        varied = self.tester.for_test_of(self.term, self.terms)
        terms = varied.fit.random_terms(varied.cells.values, len(varied.cells))
        variation = self.strata.variation(self.term)
        found = {}
        for effect, term in zip(varied.fit.random, terms, strict=True):
            if variation and effect.block.grouping == variation.block.grouping:
                # Where speakers were bundled, the variance is that of a bundle's mean.
                per_bundle = max(len(self.speaker.levels) / variation.units, 1)
                name = f"{effect.group} by {self.predictor}"
                found[name] = TrueEffects(term, effect.covariance * per_bundle, are_personal=True)
            else:
                are_personal = is_nested(self.cells, effect.block.grouping, self.speaker)
                found[effect.group] = TrueEffects(term, effect.covariance, are_personal)
        return found

    @property
    def truth(self) -> Fit:
        return self.tester.for_test_of(self.term, self.terms).fit

    @property
    def is_within_speakers(self) -> bool:
        return bool(self.strata.within(self.term, self.speaker.column).order)

    @property
    def shows_no_spread(self) -> bool:
        """Whether the variance by speaker that matters to this test is 0, or is not estimated."""
        speaker = self.speaker.column
        if not self.is_within_speakers:
            variance = self.random[speaker].covariance[0, 0]
        elif self.term in self.strata.speaker.slopes:
            at = self.strata.speaker.among(self.cells.values).design.places()[self.term]
            variance = np.diag(self.random[speaker].covariance)[at].max()
        else:
            own = self.random.get(f"{speaker} by {self.predictor}")
            variance = own.covariance[0, 0] if own else 0
        if self.effects.are_slopes and self.term in self.strata.speaker.slopes:
            variance *= np.var(self.cells.values[self.predictor])
        return bool(np.sqrt(variance) < NEGLIGIBLE_SD * (self.truth.sigma or 1))

    def population(self, effect: float) -> Population:
        fitted = self._effects(self.truth).estimates.estimate
        change = self._by_cell(effect * self.pattern - fitted)
        # Centred, so that the overall rate stays near the pilot's whatever the effect.
        eta = self.truth.fixed(self.cells.values, len(self.cells)) + change - self._mean(change)
        random = list(self.random.values())
        return Population(
            self.cells, self.terms, self.term, self.speaker, eta, random, self.truth.sigma
        )

    def _effects(self, fit: Fit) -> Effects:
        return term_effects(fit, self.statistics, self.term, STANDARD)

    def _by_cell(self, effects: Floats) -> Floats:
        values = self.cells.values[self.predictor]
        if self.effects.are_slopes:
            return np.asarray(effects[0] * values)
        return np.asarray(np.append(effects, 0)[values])  # the last is for "does not apply"

    def _mean(self, by_cell: Floats) -> float:
        return float(np.average(by_cell, weights=self.cells.response.count))
