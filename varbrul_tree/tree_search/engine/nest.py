"""Nest: each draw of an outer plan becomes the table of an inner search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from varbrul_tree.base import Progress, UserError, part, run_jobs, silent
from varbrul_tree.data import Tokens
from varbrul_tree.tree_search.engine.draws import Draw
from varbrul_tree.tree_search.engine.plans import Plan
from varbrul_tree.tree_search.engine.recipe import Inner

Finds = TypeVar("Finds")
Item = TypeVar("Item")

LONG_ROUND = 16_000_000
"""Trees x tokens. A round on another core is silent until it ends, so longer ones run in turn, and
share out their own trees."""


def with_closing(progress: Progress) -> tuple[Progress, Progress]:
    """The callbacks for a search, and for the shorter work on its winners."""
    return (lambda done: progress(0.95 * done)), part(progress, 19, 20)


def reported(items: Sequence[Item], progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items, 1):
        yield item
        progress(done / len(items))


def rounds_of(plan: Plan, tokens: Tokens, rng: np.random.Generator) -> list[Draw]:
    """The outer draws."""
    (draws,) = plan.batches(tokens, len(plan), rng)
    return [Draw.of(draws, index, tokens) for index in range(len(draws))]


def seeded(search: Inner, rounds: Sequence[Draw]) -> list[tuple[Inner, Draw]]:
    """Each round has its own seed."""
    seeds = search.rng().integers(2**62, size=len(rounds)).tolist()
    return [(replace(search, seed=seed), each) for seed, each in zip(seeds, rounds, strict=True)]


def nest(
    work: Callable[[Inner, Tokens, Progress], Finds],
    search: Inner,
    tokens: Tokens,
    rounds: Sequence[Draw],
    progress: Progress,
) -> list[Finds | UserError]:
    """What the search finds in each round, or why it finds nothing."""
    jobs = seeded(search, rounds)
    in_round = partial(within, work, tokens)
    if search.tree_count(tokens) * len(tokens) > LONG_ROUND:
        return [in_round(job, part(progress, i, len(jobs))) for i, job in enumerate(jobs)]
    return list(run_jobs(in_round, jobs, len(jobs), progress))


def within(
    work: Callable[[Inner, Tokens, Progress], Finds],
    tokens: Tokens,
    job: tuple[Inner, Draw],
    progress: Progress = silent,
) -> Finds | UserError:
    search, drawn = job
    own = tokens.subset(drawn.rows).using(tokens.variables.without(drawn.withheld))
    try:
        return work(search, replace(own, whole=tokens.whole or tokens), progress)
    except UserError as error:
        return error


def successes(found: Sequence[Finds | UserError]) -> dict[int, Finds]:
    """By round. If no round found anything, the first one's reason is raised."""
    kept = {i: each for i, each in enumerate(found) if not isinstance(each, UserError)}
    if not kept:
        raise UserError(f"No round found a tree. {found[0]}")
    return kept
