"""A look at the variables before fitting, for the classic mistakes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from varbrul_tree.base import Cell, Floats, Shown, Table, listed, logistic, public
from varbrul_tree.data import Variables, select_tokens, unmodelled_groups
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.equations import Equations
from varbrul_tree.regression.estimation import estimate
from varbrul_tree.regression.knockout_search import find_absences, find_knockouts
from varbrul_tree.regression.limits import most_coefficients
from varbrul_tree.regression.linear_algebra import orthonormal
from varbrul_tree.regression.solution import FitOptions
from varbrul_tree.regression.terms import Factor, Term, table_shape
from varbrul_tree.results import STANDARD, Display, Result, Summary

HIGH_INFLATION = 5
FEW_GROUPS = 5


@dataclass(frozen=True)
class ModelCheck(Result):
    remarks: Sequence[str]
    """What a fitted model says too, or what seldom matters."""
    serious: Sequence[str]
    inflation: Mapping[str, tuple[int, float]]
    """For each predictor, its df and its generalised variance inflation factor."""

    @property
    def findings(self) -> list[str]:
        return [*self.remarks, *self.serious]

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [Table("Check before fitting", notes=self.findings or ["Nothing stands out."])]

    def summary(self, display: Display = STANDARD) -> Summary:
        return Summary(
            [Table("Check before fitting", notes=[] if self.findings else ["Nothing stands out."])],
            self.findings,
        )

    def details(self, display: Display = STANDARD) -> list[Table]:
        rows: list[list[Cell]] = [
            [name, df, *((gvif, gvif ** (1 / df)) if gvif < np.inf else [Shown(gvif, "total")] * 2)]
            for name, (df, gvif) in self.inflation.items()
        ]
        note = f"'per df' is GVIF^(1/df); above {HIGH_INFLATION}, effects are hard to tell apart."
        return [Table("Variance inflation", ["predictor", "df", "GVIF", "per df"], rows, [note])]

    def to_frame(self) -> pd.DataFrame:
        return self.details()[0].to_frame()


@public()
def check_model(data: pd.DataFrame, variables: Variables) -> ModelCheck:
    """Knockouts, groups with one level, empty cells, overlap, and a missing speaker or word.

    Example:
        >>> vt.check_model(vt.example("interviews"), vt.Variables("deletion", ["deleted"], ["sex"]))
    """
    tokens = select_tokens(data, variables)
    variables = tokens.variables
    every = Cells.of(tokens)
    cells = every.by(every.bases.values())
    terms = cells.terms(variables.terms)
    findings = tokens.sample.remarks()
    width = Equations(Design.of(terms, cells.values), cells.family).width
    if width > most_coefficients(cells):
        return ModelCheck(
            [*findings, f"The model has {width:,} coefficients, too many to fit."], [], {}
        )

    knockouts = find_knockouts(cells, terms, also_bounded=True)[0] + find_absences(cells, terms)
    if knockouts:
        named = listed((knockout.describe(cells.family.variants) for knockout in knockouts), 12)
        findings.append(f"Knockout: {named}. Consider merging or excluding such levels.")
    findings += _empty_cells(cells)
    inflation = _inflation(cells, _weights(cells, terms))
    serious = []
    if high := [
        name for name, (df, gvif) in inflation.items() if gvif ** (1 / df) > HIGH_INFLATION
    ]:
        serious.append(
            f"Overlap (variance inflation above {HIGH_INFLATION}): {listed(high)}. Their effects "
            "are hard to tell from the other predictors'; drop one, or cross two into one group."
        )
    for block in every.blocks:
        if (count := len(block.grouping.levels)) < FEW_GROUPS:
            serious.append(f"{block.group} has only {count} levels, too few for a dependable SD.")
    return ModelCheck(findings, [*serious, *unmodelled_groups(data, variables)], inflation)


def _empty_cells(cells: Cells) -> list[str]:
    gaps = {}
    factors = [basis for basis in cells.bases.values() if isinstance(basis, Factor)]
    for pair in combinations(factors, 2):
        (tokens,) = cells.totals(pair, cells.response.count)
        counts = tokens.reshape(table_shape(pair))[:-1, :-1]
        if empty := int((counts == 0).sum()):
            gaps[f"{pair[0].name} by {pair[1].name} ({empty} of {counts.size})"] = (
                empty / counts.size
            )
    emptiest = sorted(gaps, key=lambda pair: -gaps[pair])
    advice = "Crosstab them: their effects are partly confounded, and cannot fully interact."
    return [f"Empty cells: {listed(emptiest, 3)}. {advice}"] if gaps else []


def _weights(cells: Cells, terms: Sequence[Term]) -> Floats:
    """Those of the fit without random effects, as in car::vif. Beside a knockout they
    would make any overlap look total, so the tokens then weigh alike."""
    count = cells.response.count
    if not cells.family.has_weights:
        return count
    fit = estimate(cells.fixed_only(), terms, FitOptions(covariance=False))
    log_odds = fit.fixed(cells.values, len(cells))
    if not np.isfinite(log_odds).all():
        return count
    return count * logistic(log_odds) * logistic(-log_odds)


def _inflation(cells: Cells, weights: Floats) -> dict[str, tuple[int, float]]:
    """Fox and Monette's generalised factor for each predictor's columns, with their number."""
    design = Design.of(map(cells.term, cells.bases), cells.values)
    x = design.matrix(cells.values, len(cells))[:, 1:]
    # The triangle has the columns' geometry in far fewer rows.
    centred = (x - weights @ x / weights.sum()) * np.sqrt(weights)[:, None]
    x = np.asarray(np.linalg.qr(centred, mode="r"))
    owner = np.repeat(np.arange(len(design.terms)), [t.width for t in design.terms])
    found = {}
    for i, term in enumerate(design.terms):
        own = orthonormal(x[:, owner == i])[0]
        others = orthonormal(x[:, owner != i])[0]
        if own.size:
            left = np.linalg.svd(own - others @ (others.T @ own), compute_uv=False)
            gvif = np.inf if left.min() < 1e-7 else np.exp(min(-2 * np.log(left).sum(), 700))
            found[term.name] = own.shape[1], float(gvif)
    return found
