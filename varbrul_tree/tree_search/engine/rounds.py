"""The winner of each round of a nested search.

On a large table, the trees of different rounds have most of their nodes in common, so several
rounds grow as one batch on all the tokens. Each tree still has only its own round's tokens.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from varbrul_tree.base import Progress, UserError, run_jobs
from varbrul_tree.data import Tokens
from varbrul_tree.models import Model
from varbrul_tree.tree_search.engine.draws import Draw, Draws, PackedDraws
from varbrul_tree.tree_search.engine.forbidden import accepted
from varbrul_tree.tree_search.engine.nest import nest, seeded, within
from varbrul_tree.tree_search.engine.plans import Plan
from varbrul_tree.tree_search.engine.recipe import Search
from varbrul_tree.tree_search.engine.scoring import Trial
from varbrul_tree.tree_search.engine.search import NoTreeAccepted, Searcher, ranked
from varbrul_tree.trees import Batch

LEAST_SHARE = 0.5
"""Rounds that have less of the table are quicker alone."""


class ByRSquared(Search):
    """A search whose winner is simply the tree of its plan with the highest R2."""

    @abstractmethod
    def plan(self, tokens: Tokens) -> Plan: ...


Round = tuple[ByRSquared, Draw]


def winners(
    search: Search, tokens: Tokens, rounds: Sequence[Draw], progress: Progress
) -> list[Model | UserError]:
    """Each round's winner, or why it has none. Winners have yet to be scored on all tokens."""
    share = np.mean([each.rows.mean() for each in rounds])
    if isinstance(search, ByRSquared) and share >= LEAST_SHARE and search.tree_count(tokens):
        searcher = search.searcher(tokens)
        most = searcher.grower.trees_together() // search.tree_count(tokens)
        if most > 1:
            jobs = seeded(search, rounds)
            lots = np.array_split(np.arange(len(jobs)), math.ceil(len(jobs) / most))
            together = ([jobs[i] for i in lot] for lot in lots)
            found = run_jobs(partial(_together, searcher), together, len(lots), progress)
            return [winner for lot in found for winner in lot]
    return nest(_alone, search, tokens, rounds, progress)


def _alone(search: Search, tokens: Tokens, progress: Progress) -> Model:
    return search.find(search.offered(tokens), None, progress).bare


def _together(searcher: Searcher, rounds: list[Round]) -> list[Model | UserError]:
    drawn = [within(partial(_draws, searcher, each[1]), searcher.tokens, each) for each in rounds]
    counts = [len(each) if isinstance(each, PackedDraws) else 0 for each in drawn]
    round_of_tree = np.repeat(np.arange(len(rounds)), counts)
    trees: list[tuple[Batch, int]] = []
    scores = np.zeros(sum(counts))
    allowed = np.zeros(sum(counts), bool)
    parts = [each for each in drawn if isinstance(each, PackedDraws)]
    if not parts:
        return [each for each in drawn if isinstance(each, UserError)]
    for trial in Trial.grown(searcher.grower, searcher.scorer, PackedDraws.joined(parts)):
        span = slice(len(trees), len(trees) + trial.batch.trees)
        present, place = np.unique(round_of_tree[span], return_inverse=True)
        scores[span] = trial.explained_within([rounds[i][1].rows for i in present], place)
        allowed[span] = accepted(trial.batch, searcher.rules)
        trees += [(trial.batch, index) for index in range(trial.batch.trees)]

    def winner(i: int, draws: PackedDraws) -> Model | UserError:
        search, outer = rounds[i]
        first = sum(counts[:i])
        own = slice(first, first + len(draws))
        if not len(order := ranked(scores[own], allowed[own])):
            return NoTreeAccepted(len(draws))
        batch, index = trees[first + order[0]]
        draw = Draw.of(draws.unpacked(order[:1]), 0, searcher.tokens)
        best = search.scored(batch.tree(index), searcher.tokens, None)
        return replace(best, draw=draw.among(outer), accepted=len(order))

    return [
        each if isinstance(each, UserError) else winner(i, each) for i, each in enumerate(drawn)
    ]


def _draws(
    searcher: Searcher, outer: Draw, search: ByRSquared, own: Tokens, progress: Progress
) -> PackedDraws:
    """A round's draws from its `own` tokens, as draws from the whole table."""
    offered = np.isin(searcher.tokens.variables.predictors, own.variables.predictors)
    parts = []
    for inner in searcher.draws(search.plan(own), own, search.rng()):
        draws = Draws(np.tile(outer.rows, (len(inner), 1)), np.tile(offered, (len(inner), 1)))
        draws.rows[draws.rows] = inner.rows.ravel()
        draws.predictors[:, offered] = inner.predictors
        parts.append(draws.packed())
    return PackedDraws.joined(parts)
