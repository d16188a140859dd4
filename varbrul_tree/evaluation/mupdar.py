"""MuPDAR: where do target speakers depart from what reference speakers would have done?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Floats
from varbrul_tree.data.columns import coded, has_level
from varbrul_tree.data.tokens import Sample, Tokens, select_tokens, tokens_like, with_all_variants
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import UserError, require
from varbrul_tree.evaluation.references import AnyResponse
from varbrul_tree.model import Model, Recipe
from varbrul_tree.optimizers.one_outcome.prindt import search_for
from varbrul_tree.progress import Progress, part, silent
from varbrul_tree.result import STANDARD, Display, Result
from varbrul_tree.table import Cell, Table, cell_text, sentences
from varbrul_tree.trees.ctree import Ctree
from varbrul_tree.trees.forest import Forest
from varbrul_tree.words import counted, fresh_names, listed

MODELS = ("prindt", "ctree", "forest", "regression", "mixed")
DEVIATIONS = ("match", "probability")
STRONG_ACCURACY, WEAK_R2 = 0.7, 0.5


@dataclass(frozen=True, eq=False)
class Mupdar(Result):
    reference_name: str
    reference: Model
    reference_score: float
    target_name: str = ""
    deviations: pd.Series | None = None
    """Per target token: 1 for a mismatch, the probability of its variant, or its residual."""
    deviation: Model | None = None
    deviation_score: float | None = None
    notes: tuple[str, ...] = ()

    def _judgement(self, decimals: int) -> str:
        score, sample = self.reference_score, self.reference.sample
        if sample.classes:
            weak = f"below {STRONG_ACCURACY}, so it is a weak yardstick"
            verdict = "strong" if score >= STRONG_ACCURACY else weak
        else:
            weak = f"below {WEAK_R2}. Warning: it is a weak yardstick"
            verdict = "adequate" if score >= WEAK_R2 else weak
        figure = cell_text(score, decimals)
        return f"On the reference tokens, {sample.score_name} is {figure}: {verdict}."

    def to_frame(self) -> pd.DataFrame:
        return self._scores().to_frame()

    def _scores(self) -> Table:
        both = (
            ("reference", self.reference, self.reference_score),
            ("deviation", self.deviation, self.deviation_score),
        )
        rows: list[list[Cell]] = [
            [name, m.tokens, m.sample.score_name, score] for name, m, score in both if m
        ]
        return Table(
            "MuPDAR, each model on its own tokens", ["model", "tokens", "score", "value"], rows
        )

    def tables(self, display: Display = STANDARD) -> list[Table]:
        tables = [
            Table(f"MuPDAR: the model of the reference, {self.reference_name}"),
            *self.reference.tables(display),
            sentences(self._judgement(display.decimals)),
        ]
        if self.deviations is None:
            return tables
        tables.append(
            Table(f"MuPDAR: deviations of the target, {self.target_name}", notes=self.notes)
        )
        return [
            *tables,
            *(self.deviation.tables(display) if self.deviation else ()),
            self._scores(),
        ]

    def details(self, display: Display = STANDARD) -> list[Table]:
        models = filter(None, (self.reference, self.deviation))
        return [table for model in models for table in model.details(display)]


def _recipe(model: str, sample: Sample, seed: int) -> Recipe:
    match model:
        case "prindt":
            return search_for(sample)(seed=seed)
        case "ctree":
            return Ctree()
        case "forest":
            return Forest(seed=seed)
    return AnyResponse(mixed=model == "mixed")


def _fitted(
    model: str, data: pd.DataFrame, variables: Variables, seed: int, progress: Progress
) -> tuple[Model, float]:
    tokens = select_tokens(data, variables, for_trees=model not in ("regression", "mixed"))
    found = _recipe(model, tokens.sample, seed).fit(tokens, progress)
    return found, getattr(found, "score", None) or found.agreement(tokens).score


def mupdar(
    data: pd.DataFrame,
    variables: Variables,
    group: str,
    reference: Sequence[str],
    target: Sequence[str] = (),
    *,
    model: str = "prindt",
    deviation: str = "match",
    seed: int = 1,
    progress: Progress = silent,
) -> Mupdar:
    """Model the `reference` levels of a column, predict the `target` levels, and model how those
    deviate. Without a target, only the first is done."""
    require(model in MODELS, f"The model is one of {listed(MODELS)}.")
    require(deviation in DEVIATIONS, f"The deviation is one of {listed(DEVIATIONS)}.")
    require(group != variables.response, "The groups cannot be the response's own variants.")
    require(
        reference and set(reference).isdisjoint(target),
        "The reference and the target must be different levels.",
    )
    variables = variables.resolved(data).without([group])
    data = with_all_variants(data, variables)
    variables = variables.fixed_only() if model == "regression" else variables
    require(
        model != "mixed" or variables.random, "A mixed model needs a grouping factor; choose one."
    )
    first, score = _fitted(
        model, data[has_level(data, group, reference)], variables, seed, part(progress, 0, 2)
    )
    found = Mupdar(f"{group} = {listed(reference)}", first, score)
    if not target:
        return found

    own = data[has_level(data, group, target)]
    tokens = tokens_like(first.sample, own.reset_index(drop=True))
    predictable = ~np.isnan(first.expected(tokens.frame).reshape(len(tokens), -1)[:, 0])
    notes = [f"{tokens.sample.tally()}."]
    if not predictable.all():
        notes.append(
            f"Also left out: {counted(int((~predictable).sum()), 'token')} with a missing "
            "predictor."
        )
    require(predictable.any(), "No target token has all the predictors.")
    tokens = tokens.subset(predictable)
    own, (values, meaning) = own.iloc[tokens.frame.index], _deviations(first, tokens, deviation)
    unseen = counted(int(first.sample.unseen_in(own).sum()), "token")
    notes += [
        f"{unseen} have a level that the reference lacks.",
        f"{meaning}: {values.mean():.4g}.",
    ]

    (name,) = fresh_names(["deviation"], data.columns)
    if first.sample.classes and deviation == "match":
        own = own.assign(**{name: coded(values.astype(np.intp), ["match", "mismatch"])})
        second = replace(variables, response=name, application=["mismatch"])
    else:
        own, continuous = own.assign(**{name: values}), [*(variables.continuous or ()), name]
        second = replace(variables, response=name, application=[], continuous=continuous)
    found = replace(
        found,
        target_name=f"{group} = {listed(target)}",
        deviations=pd.Series(values, own.index),
        notes=tuple(notes),
    )
    try:
        fitted, score = _fitted(model, own, second, seed, part(progress, 1, 2))
    except UserError as error:
        return replace(found, notes=(*notes, f"The deviations cannot be modelled. {error}"))
    return replace(found, deviation=fitted, deviation_score=score)


def _deviations(model: Model, tokens: Tokens, kind: str) -> tuple[Floats, str]:
    """With what their mean stands for."""
    expected = model.expected(tokens.frame)
    if not tokens.sample.classes:
        return tokens.values - expected, "Mean of observed minus predicted"
    if kind == "match":
        mismatch = model.decide(expected) != tokens.codes
        return mismatch * 1.0, "Share of tokens that are not as predicted"
    own = expected[np.arange(len(tokens)), tokens.codes]
    return own, "Mean probability of the variant that was used"
