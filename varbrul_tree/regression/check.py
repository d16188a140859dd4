"""A look at the variables before fitting, for the classic mistakes."""

from itertools import combinations

import numpy as np
import pandas as pd

from varbrul_tree.arrays import sum_by
from varbrul_tree.data.columns import constant_within
from varbrul_tree.data.speakers import likely_speaker
from varbrul_tree.data.tokens import Tokens, select_tokens
from varbrul_tree.data.variables import Variables
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.estimate import MOST_COEFFICIENTS, MOST_DESIGN_ENTRIES
from varbrul_tree.regression.knockouts import find_knockouts
from varbrul_tree.regression.model import cells_of
from varbrul_tree.regression.solution import orthonormal
from varbrul_tree.result import STANDARD, Display, Result
from varbrul_tree.table import Cell, Shown, Table
from varbrul_tree.words import counted, listed

HIGH_INFLATION = 5
FEW_GROUPS = 5


class ModelCheck(Result):
    def __init__(self, findings: list[str], inflation: list[list[Cell]]) -> None:
        self.findings, self.inflation = findings, inflation

    def tables(self, display: Display = STANDARD) -> list[Table]:
        return [Table("Check before fitting", notes=self.findings or ["Nothing stands out."])]

    def details(self, display: Display = STANDARD) -> list[Table]:
        columns = ["predictor", "df", "GVIF", "per df"]
        note = f"'per df' is GVIF^(1/df); above {HIGH_INFLATION}, effects are hard to tell apart."
        return [Table("Variance inflation", columns, self.inflation, [note])]

    def to_frame(self) -> pd.DataFrame:
        return self.details()[0].to_frame()


def check_model(data: pd.DataFrame, variables: Variables) -> ModelCheck:
    """Knockouts, groups with one level, empty cells, overlap, and a missing speaker effect."""
    tokens = select_tokens(data, variables)
    variables = tokens.variables
    every = cells_of(tokens)
    cells = every.by(variables.predictors)
    findings = list(tokens.sample.remarks)
    design = Design.of([(name,) for name in variables.predictors], cells)
    width = sum(map(design.width, variables.terms))
    if width > min(MOST_COEFFICIENTS, MOST_DESIGN_ENTRIES / len(cells)):
        return ModelCheck(
            [*findings, f"The model has {width:,} coefficients, too many to fit."], []
        )

    if knockouts := find_knockouts(cells, variables.terms, also_bounded=True)[0]:
        named = listed((knockout.describe(cells.levels) for knockout in knockouts), 12)
        findings.append(f"Knockout: {named}. Consider merging or excluding such levels.")
    findings += _empty_cells(cells)
    inflation = _inflation(design, cells)
    if high := [
        name for name, (df, gvif) in inflation.items() if gvif ** (1 / df) > HIGH_INFLATION
    ]:
        findings.append(
            f"Overlap (variance inflation above {HIGH_INFLATION}): {listed(high)}. Their effects "
            "are hard to tell from the other predictors'; drop one, or cross two into one group."
        )
    for group in variables.random:
        if (count := len(every.levels[group])) < FEW_GROUPS:
            findings.append(f"{group} has only {count} levels, too few for a dependable SD.")
    findings += _missing_speaker(data, tokens)
    rows: list[list[Cell]] = [
        [name, df, *((gvif, gvif ** (1 / df)) if gvif < np.inf else [Shown(gvif, "total")] * 2)]
        for name, (df, gvif) in inflation.items()
    ]
    return ModelCheck(findings, rows)


def _empty_cells(cells: Cells) -> list[str]:
    gaps = []
    for pair in combinations([name for name in cells.values if name in cells.levels], 2):
        rows, columns = cells.shape(pair)
        counts = sum_by(cells.place(pair), None, rows * columns).reshape(rows, columns)[:-1, :-1]
        if empty := int((counts == 0).sum()):
            gaps.append(f"{pair[0]} by {pair[1]} ({empty} of {counts.size})")
    advice = "Crosstab them: their effects are partly confounded, and cannot fully interact."
    return [f"Empty cells: {listed(gaps, 6)}. {advice}"] if gaps else []


def _inflation(design: Design, cells: Cells) -> dict[str, tuple[int, float]]:
    """Fox and Monette's generalised factor for each predictor's columns, with their number."""
    count = cells.response.count
    x = design.matrix(cells.values, len(cells))[:, 1:]
    # The triangle has the columns' geometry in far fewer rows.
    centred = (x - count @ x / count.sum()) * np.sqrt(count)[:, None]
    x = np.asarray(np.linalg.qr(centred, mode="r"))
    owner = np.repeat(np.arange(len(design.terms)), [design.width(t) for t in design.terms])
    found = {}
    for i, (name,) in enumerate(design.terms):
        own, others = orthonormal(x[:, owner == i])[0], orthonormal(x[:, owner != i])[0]
        if own.size:
            left = np.linalg.svd(own - others @ (others.T @ own), compute_uv=False)
            gvif = np.inf if left.min() < 1e-7 else np.exp(min(-2 * np.log(left).sum(), 700))
            found[name] = own.shape[1], float(gvif)
    return found


def _missing_speaker(data: pd.DataFrame, tokens: Tokens) -> list[str]:
    variables = tokens.variables
    speaker = likely_speaker(data, [variables.response])
    if speaker is None or speaker in variables.columns:
        return []
    social = [name for name in variables.predictors if constant_within(data[name], data[speaker])]
    if not social:
        return []
    speakers = counted(data[speaker].nunique(), "speaker")
    return [
        f"{speaker} looks like the speaker, and is not in the model. Each speaker has one value of "
        f"{listed(social)}, so the evidence is {speakers}, not {len(tokens):,} tokens, and "
        f"p-values will be far too small. Make {speaker} a grouping factor."
    ]
