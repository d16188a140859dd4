"""A group's grammar as VADIS sees it: coefficients that compare between groups.

VADIS centres and scales the predictors before it fits. Here the usual model is fitted, and the same
coefficients are read from it as contrasts.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints, ratio, require, sum_by, sums_by
from varbrul_tree.data import Tokens
from varbrul_tree.regression import (
    Basis,
    Cells,
    Contrasts,
    Factor,
    Fit,
    FitOptions,
    Multinomial,
    Regression,
    Term,
    Tester,
    estimate,
)

ADDED_TO_A_KNOCKOUT = 0.5


@dataclass(frozen=True, eq=False)
class Grammar:
    coefficients: Floats
    """NaN for those that the group's tokens do not fix."""
    p: Floats
    importance: Floats
    """Of each predictor."""
    knockouts: int
    theta: Floats | None
    converged: bool

    @property
    def has_untested(self) -> bool:
        """As a group with one man and one woman has an effect of sex, but no test of it."""
        return bool((np.isnan(self.p) & ~np.isnan(self.coefficients)).any())


@dataclass(frozen=True, eq=False)
class Coding:
    """The coefficients that every group is asked for."""

    cells: Cells
    """One for each token of all the groups."""
    predictors: Sequence[str]
    terms: Sequence[Term]
    references: Mapping[str, int]
    """Of each factor, the level against which the others are set."""
    baseline: str
    """The same among the variants, if they have effects of their own."""

    @classmethod
    def of(cls, tokens: Tokens, groups: Ints) -> "Coding":
        cells = Cells.unmerged(tokens)
        references = {}
        for name, basis in cells.bases.items():
            if isinstance(basis, Factor):
                occurs = np.zeros((len(basis.levels) + 1, groups.max() + 1), bool)
                occurs[cells.values[name], groups] = True
                references[name] = int(occurs[:-1].sum(1).argmax())
        baseline = ""
        if isinstance(cells.family, Multinomial):
            baseline = cells.family.variants[cells.response.total.sum(1).argmax()]
        terms = cells.terms(tokens.variables.terms)
        # A column that no model reads makes the engine's own merging of tokens take place.
        cells = replace(cells, values={**cells.values, None: groups})
        return cls(cells, tokens.variables.predictors, terms, references, baseline)

    @property
    def variants(self) -> list[str]:
        others = [name for name in self.cells.family.variants if name != self.baseline]
        return others if self.baseline else [""]

    def labels(self) -> list[tuple[str, str]]:
        """Of each coefficient, its term and its level."""
        return [
            (term.name, ":".join(levels) + (f" ({variant})" if variant else ""))
            for term in self.terms
            for variant in self.variants
            for levels in product(*map(self._levels, term.bases))
        ]

    def _levels(self, basis: Basis) -> list[str]:
        if not isinstance(basis, Factor):
            return ["+2 SD"]
        return [level for i, level in enumerate(basis.levels) if i != self.references[basis.key]]

    def against(self) -> list[str]:
        """The reference levels, in words."""
        said = [
            f"{name} = {basis.levels[self.references[name]]}"
            for name, basis in self.cells.bases.items()
            if isinstance(basis, Factor)
        ]
        return [*said, f"{self.cells.name} = {self.baseline}"] if self.baseline else said

    def without_slopes(self) -> "Coding":
        blocks = tuple(replace(block, slopes=()) for block in self.cells.blocks)
        return replace(self, cells=replace(self.cells, blocks=blocks))

    def grammar(self, rows: Bools, inference: str | None, start: Floats | None = None) -> Grammar:
        """Of some tokens. With no `inference` it is quick: the errors are the classic ones.

        A predictor's importance is Wald's chi-squared less its df, until a forest measures it.
        """
        cells = self.cells.only(rows)
        response = cells.response
        require(np.ptp(response.total, axis=-1).any(), f"{cells.name} does not vary.")
        unit = 2 * response.total.std(ddof=1) if cells.family.has_sigma else 1.0
        cells, terms = _own(cells, self.terms)
        softened, knockouts = _softened(cells, terms)
        if inference:
            fit, _ = Regression().final(Tester(softened, inference), terms)
        else:
            fits = start is not None and len(cells.blocks) == len(self.cells.blocks)
            fit = estimate(softened, terms, FitOptions(start=start if fits else None))
        matrices = [np.vstack([*self._contrasts(fit, cells, term)]) for term in self.terms]
        matrix = np.vstack(matrices)
        found = fit.linear(Contrasts(matrix, of_coefficients=True))
        known = np.isfinite(found.estimate)
        require(known.any(), "Its tokens fix none of the coefficients.")
        term = np.repeat(np.arange(len(matrices)), [*map(len, matrices)])
        importance = [_wald(fit, matrix[known & (term == i)]) for i in range(len(self.predictors))]
        coefficients = np.where(known, found.estimate / unit, np.nan)
        return Grammar(
            coefficients, found.p, np.array(importance), knockouts, fit.theta, fit.converged
        )

    def _contrasts(self, fit: Fit, cells: Cells, term: Term) -> Iterator[Floats]:
        """For each variant, the term's coefficients as combinations of the fit's. A row is NaN
        where the group lacks a level, a variant or any variation."""
        steps = reduce(np.kron, (self._steps(basis, cells) for basis in term.bases))
        matrix = np.full((len(steps), fit.design.width), np.nan)
        if term in fit.terms:
            others = {b for t in fit.terms if term.is_within(t) for b in t.bases}
            standing = {basis: self._standing(basis, cells) for basis in others}
            matrix = steps @ fit.design.effects(term, standing).matrix
        mixes = fit.family.effect_mixes()
        absent = np.full(fit.family.equations, np.nan)
        baseline = mixes.get(self.baseline, absent) if self.baseline else 0
        for variant in self.variants:
            yield fit.equations.lifted(matrix, mixes.get(variant, absent) - baseline)

    def _steps(self, basis: Basis, cells: Cells) -> Floats:
        """Coefficients by effects: two SDs of a number, or each level less the reference."""
        values = cells.values[basis.key]
        count = cells.response.count
        if not isinstance(basis, Factor):
            squares = count @ (values - np.average(values, weights=count)) ** 2
            return np.full((1, 1), 2 * np.sqrt(squares / (count.sum() - 1)))
        levels = np.eye(len(basis.levels), len(basis.levels) + 1)
        levels[~np.isin(np.arange(len(levels)), values)] = np.nan
        reference = self.references[basis.key]
        return np.asarray(np.delete(levels, reference, 0) - levels[reference])

    def _standing(self, basis: Basis, cells: Cells) -> Floats:
        """Where it is 0 for VADIS, which matters in an interaction: a larger factor at its
        reference, and anything else at its mean."""
        values = cells.values[basis.key]
        if isinstance(basis, Factor) and len(basis.levels) > 2:
            reference = self.references[basis.key]
            return np.asarray(basis.coding[reference] * (1 if reference in values else np.nan))
        return np.asarray(np.average(basis.columns(values), 0, cells.response.count))


def _own(cells: Cells, terms: Sequence[Term]) -> tuple[Cells, list[Term]]:
    """A group's tokens merged, without the speakers that it lacks and all that is constant."""

    def varying(terms: Sequence[Term]) -> list[Term]:
        return [t for t in terms if all(np.ptp(cells.values[b.key]) for b in t.bases)]

    values = dict(cells.values)
    blocks = []
    for block in cells.blocks:
        codes = values[block.grouping]
        levels = block.grouping.levels
        present = np.flatnonzero(np.bincount(codes)[: len(levels)])
        if len(present) > 1:
            grouping = replace(block.grouping, levels=tuple(levels[i] for i in present))
            values[grouping] = np.searchsorted(present, codes)
            blocks.append(replace(block, grouping=grouping, slopes=tuple(varying(block.slopes))))
    own = replace(cells, values=values, blocks=tuple(blocks))
    merged = own.by([*cells.bases.values(), *(block.grouping for block in blocks)])
    return merged.occurring(), varying(terms)


def _softened(cells: Cells, terms: Sequence[Term]) -> tuple[Cells, int]:
    """With half a token of the missing variant shared among the tokens of each knockout, so that
    its effect is large but finite; and the number of those."""
    family = cells.family
    if family.has_sigma:
        return cells, 0
    count = cells.response.count
    total = cells.response.total
    tokens = total if family.variants else np.array([count - total, total])
    knockouts = 0
    for term in filter(lambda term: term.is_categorical, terms):
        level = term.shown_under(cells.values, len(cells))
        sizes = sum_by(level, count, 0)
        table = sums_by(level, tokens, len(sizes))
        lacking = table == 0
        if not isinstance(family, Multinomial):  # in an order, only the two ends knock out
            lacking = np.zeros_like(lacking)
            lacking[1] |= ~table[1:].any(0)
            lacking[-2] |= ~table[:-1].any(0)
        knockouts += int(lacking[:, sizes > 0].sum())
        tokens = tokens + ADDED_TO_A_KNOCKOUT * ratio(lacking * 1.0, sizes)[:, level] * count
    response = replace(
        cells.response, count=tokens.sum(0), total=tokens if family.variants else tokens[1]
    )
    return replace(cells, response=response), knockouts


def _wald(fit: Fit, contrasts: Floats) -> float:
    if not len(contrasts) or fit.covariance is None:
        return 0.0
    values = contrasts @ fit.beta
    covariance = contrasts @ fit.covariance @ contrasts.T
    return float(values @ np.linalg.pinv(covariance, hermitian=True) @ values - len(values))
