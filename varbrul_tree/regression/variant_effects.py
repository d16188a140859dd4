"""A multinomial model's effects: for each level and variant, log-odds that sum to 0 both ways."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from varbrul_tree.base import Bools, Floats, distinct_rows, ratio
from varbrul_tree.regression.design import Contrasts
from varbrul_tree.regression.effects import Effects, applying, effect_labels, is_curve
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.knockouts import ruled_out
from varbrul_tree.regression.linear_algebra import orthonormal
from varbrul_tree.regression.statistics import Statistics
from varbrul_tree.regression.terms import Term


@dataclass(frozen=True)
class VariantEffects(Effects):
    """Of one term on one variant. Its means are the variant's observed shares."""

    predicted: Floats | None = None


def variant_effects(fit: Fit, statistics: Statistics, term: Term) -> dict[str, VariantEffects]:
    place = fit.terms.index(term)
    term = fit.terms[place]
    margin = statistics.margins[place]
    variants = fit.family.variants
    applies = applying(term)
    shown = applies & (margin.tokens > 0)
    plain = fit.design.effects(term, {})
    matrix = np.vstack([fit.equations.lifted(plain.matrix, mix) for mix in np.eye(len(variants))])
    within = [a for a in fit.absences if a.term.is_within(term) and term.is_categorical]
    absent = ruled_out(within, variants, plain.at, len(plain))
    if within:
        matrix = _among((shown & ~absent).ravel(), (len(variants), *term.shape), matrix)
    found = fit.linear(Contrasts(matrix, of_coefficients=True))
    found = found.of(np.where(absent.ravel(), -np.inf, found.estimate))
    return {
        variant: VariantEffects(
            term.name,
            [*compress(effect_labels(term), shown)],
            margin.tokens[shown],
            ratio(margin.total[i], margin.tokens)[shown],
            found[np.outer(np.arange(len(variants)) == i, shown).ravel()],
            None,
            int(margin.tokens[~applies].sum()),
            term.has_slopes,
            is_curve(term),
            None if margin.predicted is None else margin.predicted[i][shown],
        )
        for i, variant in enumerate(variants)
    }


def _among(occurs: Bools, shape: tuple[int, ...], matrix: Floats) -> Floats:
    """Effects that sum to 0 over the cells that occur, along every axis of their table. An absent
    variant's unbounded effect then does not drag the others with it."""
    places = np.indices(shape).reshape(len(shape), -1)[:, occurs]
    lines = [
        distinct_rows(np.delete(places, axis, 0), places.shape[1])[0] for axis in range(len(shape))
    ]
    margins = orthonormal(np.hstack([np.eye(line.max() + 1)[line] for line in lines]))[0]
    found = np.zeros_like(matrix)
    found[occurs] = matrix[occurs] - margins @ (margins.T @ matrix[occurs])
    found[np.abs(found) < 1e-12] = 0
    return found
