"""A multinomial regression as tables, and on one screen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from varbrul_tree.base import Cell, Floats, Table, listed, sentences
from varbrul_tree.data import FEW_TOKENS
from varbrul_tree.regression.design import Contrasts
from varbrul_tree.regression.display import Layout, level_notes
from varbrul_tree.regression.effects import PER_UNIT, Effects, group_effects, is_curve
from varbrul_tree.regression.fit import Estimates
from varbrul_tree.regression.random_effects import RandomEffect
from varbrul_tree.regression.significance import Significance
from varbrul_tree.regression.summary import Digest
from varbrul_tree.regression.terms import INTERCEPT, Term
from varbrul_tree.regression.variant_effects import VariantEffects, variant_effects

COMMON_VARIANT = 0.05
"""The lack of a variant with a smaller share of the tokens is not a model's main finding."""
TELLING_ABSENCE = 5
"""A level's lack of variants is its strongest effect if chance would give it so many tokens."""


@dataclass(frozen=True)
class OneVariant(Layout):
    """The model as it bears on one of its variants."""

    variant: str

    def counting(self) -> str:
        return f"{self.sample.variables.response} = {self.variant}"

    def rate_heading(self) -> str:
        return self.counting()

    def effects(self) -> dict[Term, Effects]:
        return {
            t: variant_effects(self.fit, self.statistics, t)[self.variant] for t in self.fit.terms
        }

    def constants(self) -> list[tuple[str, list[str], Estimates]]:
        plain = self.fit.design.effects(INTERCEPT, {}).matrix
        matrix = self.fit.equations.lifted(plain, self.fit.family.effect_mixes()[self.variant])
        return [("intercept", [""], self.fit.linear(Contrasts(matrix, of_coefficients=True)))]

    def random(self) -> list[RandomEffect]:
        mix = self.fit.family.effect_mixes()[self.variant]
        return [effect.on(self.fit.family, mix) for effect in self.fit.random]

    def group_effects(self, effect: RandomEffect) -> Effects:
        return group_effects(self.fit, self.statistics, effect, self.display, self.variant)


@dataclass(frozen=True)
class VariantLayout(Layout):
    def __post_init__(self) -> None:
        """Its effects always sum to 0."""
        object.__setattr__(self, "display", replace(self.display, treatment=False))

    def parts(self) -> dict[str, Layout]:
        shared = self.fit, self.statistics, self.sample, self.display
        return {variant: OneVariant(*shared, variant) for variant in self.fit.family.variants}

    def by_variant(self, term: Term) -> dict[str, VariantEffects]:
        return variant_effects(self.fit, self.statistics, term)

    def effects(self) -> dict[Term, Effects]:
        """With a row for each level and variant."""
        return {term: _joined(self.by_variant(term)) for term in self.fit.terms}

    def constants(self) -> list[tuple[str, list[str], Estimates]]:
        mixes = self.fit.family.effect_mixes()
        plain = self.fit.design.effects(INTERCEPT, {}).matrix
        matrix = np.vstack([self.fit.equations.lifted(plain, mix) for mix in mixes.values()])
        return [("intercept", [*mixes], self.fit.linear(Contrasts(matrix, of_coefficients=True)))]

    def term_table(self, title: str, term: Term) -> Table:
        by_variant = self.by_variant(term)
        first = next(iter(by_variant.values()))
        rows: list[list[Cell]] = []
        for i, level in enumerate(first.labels):
            for variant, found in by_variant.items():
                shares = [] if found.predicted is None else [found.means[i], found.predicted[i]]
                count = round(found.means[i] * found.tokens[i])
                effect = self.number(found.estimates.estimate[i])
                rows.append([level, variant, effect, count, *map(float, shares)])
        scale = self.fit.family.scale + (" per unit" if first.are_slopes else "")
        headings = ["level", "variant", scale, "tokens"]
        if first.predicted is not None:
            headings += ["observed share", "predicted share"]
        return Table(title, headings, rows, level_notes(first), labels=2)

    def tables(self, tests: Mapping[Term, Significance]) -> list[Table]:
        note = (
            "Log-odds sum to 0 over a predictor's levels, and over the variants. A predicted share "
            "is what all the tokens would have if they had that level"
            f"{', with random effects at 0' if self.fit.random else ''}."
        )
        return [*super().tables(tests), sentences(note)]


def _joined(by_variant: Mapping[str, VariantEffects]) -> Effects:
    def each(part: Callable[[Effects], Floats]) -> Floats:
        return np.transpose([*map(part, by_variant.values())]).ravel()

    first = next(iter(by_variant.values()))
    estimates = Estimates(
        each(lambda e: e.estimates.estimate),
        each(lambda e: e.estimates.se),
        each(lambda e: e.estimates.df),
    )
    return replace(
        first,
        labels=[f"{level} ({variant})" for level in first.labels for variant in by_variant],
        tokens=each(lambda e: e.tokens),
        means=each(lambda e: e.means),
        estimates=estimates,
    )


@dataclass(frozen=True)
class VariantDigest(Digest):
    layout: VariantLayout

    def by_level(self) -> Table:
        layout = self.layout
        rows: list[list[Cell]] = []
        for term in layout.fit.terms:
            every = layout.by_variant(term).values()
            first = next(iter(every))
            for i, level in enumerate(first.labels):
                effects = (layout.number(found.estimates.estimate[i]) for found in every)
                p = [None for _ in self.p(term)] if i else self.p(term)
                rows.append([None if i else term.name, level, int(first.tokens[i]), *effects, *p])
        headings = ["predictor", "log-odds for", "tokens", *layout.fit.family.variants]
        headings += ["p"] if self.tests else []
        return Table("", headings, rows, self.foot(), labels=2)

    def by_term(self) -> Table:
        rows = [
            [t.name, "; ".join([*self._absences(t), *self._leanings(t)][:2]), *self.p(t)]
            for t in self.layout.fit.terms
        ]
        headings = ["predictor", "strongest effects", *(["p"] if self.tests else [])]
        return Table("", headings, rows, self.foot())

    def _leanings(self, term: Term) -> list[str]:
        """What each level favours, the strongest first. Rare levels count only if all are rare."""
        if is_curve(term):
            return ["a curve: 98 draws it"]
        by_variant = self.layout.by_variant(term)
        first = next(iter(by_variant.values()))
        effects = np.array([found.estimates.estimate for found in by_variant.values()])
        effects = np.where(np.isfinite(effects), effects, -np.inf)
        order = np.lexsort([-effects.max(0), first.tokens < FEW_TOKENS])
        names = [*by_variant]
        return [
            f"{'more' if first.labels[i] == PER_UNIT else first.labels[i]} favours "
            f"{names[effects[:, i].argmax()]}"
            for i in order
            if effects[:, i].max() > 0
        ]

    def _absences(self, term: Term, least_share: float = 0) -> list[str]:
        """The variants that levels lack, where that is no accident; the most telling first. The
        finite effects say nothing of those."""
        if not term.is_categorical:
            return []
        by_variant = self.layout.by_variant(term)
        first = next(iter(by_variant.values()))
        shares = np.array([found.means for found in by_variant.values()])
        lacks = shares == 0
        expected = np.average(shares, 1, first.tokens) @ lacks * first.tokens
        return [
            f"{first.labels[i]} never has {listed(compress(by_variant, lacks[:, i]), last='or')}"
            for i in np.argsort(-expected, kind="stable")
            if expected[i] >= max(TELLING_ABSENCE, least_share * first.tokens[i])
        ]

    def direction(self, term: Term) -> str:
        if term.order > 1 or is_curve(term):
            return super().direction(term)
        if absences := self._absences(term, COMMON_VARIANT):
            return f"In {term.name}, {absences[0]}."
        leanings = self._leanings(term)
        if term.has_slopes and leanings:
            return f"A higher {term.name}{leanings[0].removeprefix('more')} most."
        return f"In {term.name}, {leanings[0]} most." if leanings else ""
