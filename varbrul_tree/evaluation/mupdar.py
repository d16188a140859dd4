"""MuPDAR: where do target speakers depart from what reference speakers would have done?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    SEED,
    Cell,
    Choice,
    Column,
    Floats,
    Levels,
    Progress,
    Table,
    UserError,
    cell_text,
    counted,
    fresh_names,
    listed,
    part,
    public,
    require,
    sentences,
    silent,
)
from varbrul_tree.data import (
    GROUPED,
    INFERENCE,
    Sample,
    Tokens,
    Variables,
    coded,
    has_level,
    select_tokens,
    tokens_like,
    with_all_variants,
)
from varbrul_tree.evaluation.departures import FOLDS, Departures, departures
from varbrul_tree.evaluation.references import AnyResponse
from varbrul_tree.models import Model, Recipe
from varbrul_tree.regression import grouped_method
from varbrul_tree.results import STANDARD, Display, Figures, Result, figures_of_parts
from varbrul_tree.tree_search import search_for
from varbrul_tree.trees import Ctree, Forest

MODELS: dict[str, Callable[[Sample, int], Recipe]] = {
    "prindt": lambda sample, seed: search_for(sample)(seed=seed),
    "ctree": lambda sample, seed: Ctree(),
    "forest": lambda sample, seed: Forest(seed=seed),
    "regression": lambda sample, seed: AnyResponse(mixed=False),
    "mixed": lambda sample, seed: AnyResponse(mixed=True),
}
DEVIATIONS = {"match": "match or mismatch", "probability": "probability of the variant used"}
GROUPS = (
    "The reference, such as native speakers, sets the norm. The target, such as learners, is "
    "measured against it."
)
CLASSIC_SECOND = (
    "It finds where anybody's tokens are hard to predict, so its effects are not departures."
)
STRONG_ACCURACY = 0.7
WEAK_R2 = 0.5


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
    grouped: bool = False
    departures: Departures | None = None
    """Under grouped inference, they take the place of the model of the deviations."""

    def _judgement(self, decimals: int) -> str:
        score = self.reference_score
        sample = self.reference.sample
        if sample.classes:
            weak = f"below {STRONG_ACCURACY}, so it is a weak yardstick"
            verdict = "strong" if score >= STRONG_ACCURACY else weak
        else:
            weak = f"below {WEAK_R2}. Warning: it is a weak yardstick"
            verdict = "adequate" if score >= WEAK_R2 else weak
        figure = cell_text(score, decimals)
        return f"On the reference tokens, {sample.outcome.score_name} is {figure}: {verdict}."

    def to_frame(self) -> pd.DataFrame:
        return self._scores().to_frame()

    def _scores(self) -> Table:
        both = (
            ("reference", self.reference, self.reference_score),
            ("deviation", self.deviation, self.deviation_score),
        )
        rows: list[list[Cell]] = [
            [name, m.tokens, m.sample.outcome.score_name, score] for name, m, score in both if m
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
        if self.grouped:
            return tables + (self.departures.tables(display.decimals) if self.departures else [])
        return [
            *tables,
            *(self.deviation.tables(display) if self.deviation else ()),
            self._scores(),
        ]

    def details(self, display: Display = STANDARD) -> list[Table]:
        tables = self.reference.details(display)
        if not self.deviation:
            return tables
        if self.grouped:
            tables += [
                Table("The classic second model", notes=[CLASSIC_SECOND]),
                *self.deviation.tables(display),
                self._scores(),
            ]
        return tables + self.deviation.details(display)

    def figures(self, display: Display = STANDARD) -> Figures:
        return figures_of_parts(
            [
                ("reference", self.reference),
                ("deviation", None if self.grouped else self.deviation),
            ],
            display,
        )

    def methods(self, display: Display = STANDARD) -> list[str]:
        if self.deviations is None:
            return self.reference.methods(display)
        if self.grouped:
            return [
                f"By MuPDAR, a model of {self.reference_name} ({self.reference.recipe.describe()}) "
                f"was refitted in up to {FOLDS} folds, and predicted both its held-out part and "
                f"{self.target_name}. The signed residuals of the two were compared by a linear "
                "model with any grouping factors as random effects, overall and in interaction "
                "with each predictor, with Holm's adjustment. For the interactions, predicted "
                "log-odds were first shifted to each side's own rate.",
                *grouped_method([self.departures.overall.test] if self.departures else []),
            ]
        return [
            f"By MuPDAR, a model of {self.reference_name} ({self.reference.recipe.describe()}) "
            f"predicted {self.target_name}, whose deviations were modelled in the same way."
        ]


def _fitted(
    model: str,
    seed: int,
    inference: str,
    data: pd.DataFrame,
    variables: Variables,
    progress: Progress,
) -> tuple[Model, Tokens, float]:
    tokens = select_tokens(data, variables, for_trees=model not in ("regression", "mixed"))
    found = replace(MODELS[model](tokens.sample, seed), inference=inference).fit(tokens, progress)
    return found, tokens, getattr(found, "score", None) or found.agreement(tokens).score


@public(
    group=Column(GROUPS, "Which column holds the groups?", other_than=["response"]),
    reference=Levels(
        "The levels of the group whose model sets the norm.",
        "Which levels are the reference?",
        of="group",
    ),
    target=Levels(
        "The levels that are measured against it. Without any, only the reference is modelled.",
        "Which are the target?",
        of="group",
    ),
    model=Choice(
        "It is used for both steps. 'regression' has no random effects.",
        "Which kind of model?",
        options=list(MODELS),
    ),
    deviation=Choice(
        "How a categorical response deviates. The probability keeps more information.",
        "What is a deviation?",
        options=DEVIATIONS,
    ),
    inference=INFERENCE,
)
def mupdar(
    data: pd.DataFrame,
    variables: Variables,
    group: str,
    reference: Sequence[str],
    target: Sequence[str] = (),
    *,
    model: str = "prindt",
    deviation: str = "match",
    seed: int = SEED.default,
    inference: str = INFERENCE.default,
    progress: Progress = silent,
) -> Mupdar:
    """Model reference speakers, predict target speakers from that, and find where those depart.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"], ["following"], random=["speaker"])
        >>> vt.mupdar(vt.example("interviews"), variables, "sex", ["female"], ["male"])
    """
    require(group != variables.response, "The groups cannot be the response's own variants.")
    require(
        reference and set(reference).isdisjoint(target),
        "The reference and the target must be different levels.",
    )
    variables = variables.resolved(data).without([group])
    data = with_all_variants(data, variables)
    if model == "regression" and inference != GROUPED:
        variables = variables.fixed_only()
    require(
        model != "mixed" or variables.random, "A mixed model needs a grouping factor; choose one."
    )
    norm = data[has_level(data, group, reference)]
    fitting = partial(_fitted, model, seed, inference)
    first, known, score = fitting(norm, variables, part(progress, 0, 3))
    found = Mupdar(f"{group} = {listed(reference)}", first, score)
    if not target:
        return found

    own = data[has_level(data, group, target)]
    tokens = tokens_like(known.sample, own.reset_index(drop=True))
    predictable = ~np.isnan(first.expected(tokens.frame).reshape(len(tokens), -1)[:, 0])
    notes = [f"{tokens.sample.tally}."]
    if not predictable.all():
        notes.append(
            f"Also left out: {counted(int((~predictable).sum()), 'token')} with a missing "
            "predictor."
        )
    require(predictable.any(), "No target token has all the predictors.")
    tokens = tokens.subset(predictable)
    own = own.iloc[tokens.frame.index]
    values, meaning = _deviations(first, tokens, deviation)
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
        own = own.assign(**{name: values})
        continuous = [*(variables.continuous or ()), name]
        second = replace(variables, response=name, application=[], continuous=continuous)
    found = replace(
        found,
        target_name=f"{group} = {listed(target)}",
        deviations=pd.Series(values, own.index),
        notes=tuple(notes),
        grouped=inference == GROUPED,
    )
    if found.grouped:
        recipe = replace(MODELS[model](first.sample, seed), inference=inference)
        try:
            tested = departures(recipe, known, tokens, seed, part(progress, 1, 3))
            found = replace(found, departures=tested)
        except UserError as error:
            found = replace(found, notes=(*notes, f"Departures cannot be tested. {error}"))
    try:
        fitted, _, score = fitting(own, second, part(progress, 2, 3))
    except UserError as error:
        if found.grouped:
            return found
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
