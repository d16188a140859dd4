"""PrInDTRstruc: structured subsampling for a measurement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from varbrul_tree.base import Progress, Switch, Table, mean_by, parameter
from varbrul_tree.data import Sample, Tokens, codes_of
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.engine.draws import Draw
from varbrul_tree.tree_search.engine.findings import (
    LEADING_TREES,
    Acceptance,
    Context,
    Finding,
    Skipped,
    Stability,
)
from varbrul_tree.tree_search.engine.nest import reported, rounds_of, successes, with_closing
from varbrul_tree.tree_search.engine.parameters import PREDICTOR_SHARES, TOKEN_SHARES, trees_grown
from varbrul_tree.tree_search.engine.recipe import Found, described
from varbrul_tree.tree_search.engine.rounds import winners
from varbrul_tree.tree_search.one_outcome.structured import Structured
from varbrul_tree.tree_search.one_outcome.subsampling import Subsampling


@dataclass(frozen=True, kw_only=True)
class StructuredNumeric(Structured, tag="prindt_rstruc"):
    repetitions: int | None = parameter(
        None, trees_grown(" for each number or pair of shares", 1, "99 in b, or 19")
    )
    token_shares: Sequence[float] = parameter(Subsampling.token_shares, TOKEN_SHARES)
    predictor_shares: Sequence[float] = parameter(Subsampling.predictor_shares, PREDICTOR_SHARES)
    repeated: bool = parameter(
        False,
        Switch(
            "Also give the mean over speakers of their mean absolute errors.",
            "Also average the error over speakers?",
            r="indrep",
        ),
    )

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

    def _inner(self, rng: np.random.Generator) -> Subsampling:
        shares = {"token_shares": self.token_shares, "predictor_shares": self.predictor_shares}
        return self.inner(Subsampling, rng, repetitions=self.times(self.repetitions), **shares)

    def tree_count(self, tokens: Tokens) -> int:
        inner = self._inner(self.rng()).tree_count(tokens) if self.version in "cd" else 1
        return len(self.plan(self.without_element(tokens))) * inner

    def find(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        tokens = self.without_element(tokens)
        search = self._flat if self.version in "ab" else self._nested
        found = search(tokens, validation, progress)

        def explained() -> BestTree:
            best = described(found.explained(), tokens)
            findings = self.drawn(best, tokens)
            if self.repeated and self.element:
                errors = np.abs(tokens.values - best.expected(tokens.frame))
                mean = float(mean_by(codes_of(tokens.occurring(self.element)), errors).mean())
                findings.append(ErrorBySpeaker(self.element, mean))
            return replace(best, findings=(*findings, *best.findings))

        return Found(found.bare, explained)

    def _flat(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        ranking = self.searcher(tokens, validation).search(
            self.plan(tokens), self.rng(), progress=progress
        )
        best = self.winner(ranking, tokens, validation)
        return Found(best, partial(best.with_standing, ranking))

    def _nested(
        self, tokens: Tokens, validation: Tokens | None, progress: Progress
    ) -> Found[BestTree]:
        """PrInDTreg within each draw, and the best of its winners on all tokens."""
        rng = self.rng()
        rounds = rounds_of(self.plan(tokens), tokens, rng)
        searching, closing = with_closing(progress)
        found = winners(self._inner(rng), tokens, rounds, searching)
        inner = {i: cast(BestTree, model) for i, model in successes(found).items()}
        models = {
            i: self.scored(inner[i].tree, tokens, validation)
            for i in reported(list(inner), closing)
        }
        order = sorted(models, key=lambda i: -round(models[i].score, 12))
        draw = rounds[order[0]].then(cast(Draw, inner[order[0]].draw))
        best = replace(models[order[0]], draw=draw)

        def explained() -> BestTree:
            stability = Stability.of([models[i].tree for i in order[:LEADING_TREES]])
            accepted = sum(model.accepted for model in inner.values())
            acceptance = Acceptance(accepted, self.tree_count(tokens), Skipped.among(found))
            scores = np.array([model.score for model in models.values()])
            return replace(best, findings=(stability, acceptance), scores=scores)

        return Found(best, explained)


@dataclass(frozen=True)
class ErrorBySpeaker(Finding, tag="error_by_speaker"):
    element: str
    mean: float

    def table(self, context: Context) -> Table:
        return Table(
            "", [f"mean absolute error, averaged over {self.element}"], [[self.mean]], labels=0
        )
