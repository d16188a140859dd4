"""Nest: each draw of an outer plan becomes the table of an inner search."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from varbrul_tree.base import Progress, UserError, run_jobs
from varbrul_tree.data import Tokens
from varbrul_tree.models import Model
from varbrul_tree.tree_search.engine.plans import Draw, Plan
from varbrul_tree.tree_search.engine.recipe import Inner, Search

Finds = TypeVar("Finds")


def rounds_of(plan: Plan, tokens: Tokens, rng: np.random.Generator) -> list[Draw]:
    """The outer draws."""
    (draws,) = plan.batches(tokens, len(plan), rng)
    return [Draw.of(draws, index, tokens) for index in range(len(draws))]


def winner(search: Search, tokens: Tokens) -> Model:
    return search.predictor(tokens)


def nest(
    work: Callable[[Inner, Tokens], Finds],
    search: Inner,
    tokens: Tokens,
    rounds: Sequence[Draw],
    progress: Progress,
) -> list[Finds | UserError]:
    """What the search finds in each round, or why it finds nothing. Each has its own seed."""
    seeds = search.rng().integers(2**62, size=len(rounds)).tolist()
    jobs = [(replace(search, seed=seed), each) for seed, each in zip(seeds, rounds, strict=True)]
    return list(run_jobs(partial(_within, work, tokens), jobs, len(jobs), progress))


def _within(
    work: Callable[[Inner, Tokens], Finds], tokens: Tokens, job: tuple[Inner, Draw]
) -> Finds | UserError:
    search, drawn = job
    within = tokens.subset(drawn.rows).using(tokens.variables.without(drawn.withheld))
    try:
        return work(search, replace(within, whole=tokens.whole or tokens))
    except UserError as error:
        return error


def successes(found: Sequence[Finds | UserError]) -> dict[int, Finds]:
    """By round. If no round found anything, the first one's reason is raised."""
    kept = {i: each for i, each in enumerate(found) if not isinstance(each, UserError)}
    if not kept:
        raise UserError(f"No round found a tree. {found[0]}")
    return kept
