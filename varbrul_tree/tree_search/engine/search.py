"""The one search: grow a tree per draw, reject the forbidden, score the rest and rank them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from varbrul_tree.base import (
    Bools,
    Floats,
    Ints,
    Progress,
    UserError,
    counted,
    on_one_thread,
    ratio,
    run_jobs,
    silent,
)
from varbrul_tree.data import Tokens
from varbrul_tree.tree_search.engine.draws import Draw, Draws, PackedDraws, lots
from varbrul_tree.tree_search.engine.forbidden import Rule, accepted
from varbrul_tree.tree_search.engine.plans import Plan
from varbrul_tree.tree_search.engine.scoring import Criterion, Scorer, Trial, full_sample_score
from varbrul_tree.trees import Batch, Controls, Grower, Tree

FEWEST_AT_ONCE = 24
"""Behind a gate, so many draws are made together, since only those can be rotations of one."""


class NoTreeAccepted(UserError):
    """An enclosing search skips the part that raised this. It takes the number grown."""

    def __str__(self) -> str:
        return (
            f"No tree was accepted, out of {counted(self.args[0], 'tree')} grown: each has a "
            "forbidden split. Grow more, or forbid less."
        )


def ranked(scores: Floats, allowed: Bools) -> Ints:
    """The allowed draws, best first. Ties go to the earlier draw."""
    keys = np.nan_to_num(scores.reshape(len(scores), -1), nan=-np.inf).round(12)
    order = np.lexsort(-keys.T[::-1])
    return np.asarray(order[allowed[order]])


@dataclass(frozen=True)
class Judged:
    """What is kept of a batch. Figures are per tree; the last three are for classes only."""

    batch: Batch
    scores: Floats
    accepted: Bools
    leaders: Ints
    """Its three best trees, whose draws are kept."""
    draws: PackedDraws
    accuracies: Floats
    held_out: Floats
    votes: np.ndarray
    """Whether each scoring pattern is predicted to be of the second class, as packed bits."""


@dataclass(frozen=True)
class Ranking:
    """Every draw's tree, score and acceptance."""

    scorer: Scorer
    judged: list[Judged]
    gate_saw_all: bool
    """If so, no token is held out from any tree."""

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def scores(self) -> Floats:
        return np.concatenate([part.scores for part in self.judged])

    @cached_property
    def accepted(self) -> Bools:
        return np.concatenate([part.accepted for part in self.judged])

    @cached_property
    def accuracies(self) -> Floats:
        return np.concatenate([part.accuracies for part in self.judged])

    @cached_property
    def held_out(self) -> Floats:
        """Each class's accuracy on the tokens outside the draw; NaN if there are none."""
        return np.concatenate([part.held_out for part in self.judged])

    @cached_property
    def order(self) -> Ints:
        return ranked(self.scores, self.accepted)

    @property
    def best(self) -> int:
        if not len(self.order):
            raise NoTreeAccepted(len(self))
        return int(self.order[0])

    def _locate(self, draw: int) -> tuple[Judged, int]:
        for part in self.judged:
            if draw < part.batch.trees:
                return part, draw
            draw -= part.batch.trees
        raise IndexError(draw)

    def tree(self, draw: int) -> Tree:
        part, index = self._locate(draw)
        return part.batch.tree(index)

    def draw(self, leader: int) -> Draw:
        """What one of the three best trees was grown on."""
        part, index = self._locate(leader)
        place = part.leaders.tolist().index(index)
        return Draw.of(part.draws.unpacked(), place, self.scorer.own_tokens)

    def ensemble(self, draws: Ints) -> Floats:
        """Each class's accuracy when these trees vote; a tie goes to the larger class."""
        patterns = len(self.scorer.patterns)
        voting = np.isin(np.arange(len(self)), draws)
        ends = np.cumsum([part.batch.trees for part in self.judged])
        second = np.zeros(patterns, np.intp)
        for part, votes in zip(self.judged, np.split(voting, ends[:-1]), strict=True):
            bits = part.votes[votes]
            for start in range(0, len(bits), 255):  # as many as a byte can count
                second += np.unpackbits(bits[start : start + 255], 1, patterns).sum(0, np.uint8)
        majority = 2 * second + self.scorer.large > len(draws)
        return np.asarray(self.scorer.accuracies(np.atleast_2d(majority) * 1)[0])


class Searcher:
    """Tokens, controls and rules, ready to search under any plan."""

    def __init__(
        self,
        tokens: Tokens,
        controls: Controls,
        forbidden: Sequence[str] = (),
        threshold: float = 0.5,
        validation: Tokens | None = None,
    ) -> None:
        self.tokens = tokens
        self.rules = [Rule.parse(text) for text in forbidden]
        self.grower = Grower(tokens, controls)
        self.scorer = Scorer(self.grower, tokens, validation, threshold)

    def draws(self, plan: Plan, tokens: Tokens, rng: np.random.Generator) -> Iterator[Draws]:
        """Only a gated search may rotate its draws, so that a classic seed keeps its trees."""
        size = self.grower.batch_size()
        may_rotate = self.grower.gate is not None
        at_once = size * math.ceil(FEWEST_AT_ONCE / size) if may_rotate else size
        for made in plan.batches(tokens, at_once, rng, may_rotate):
            yield from (made[start : start + size] for start in range(0, len(made), size))

    def search(
        self,
        plan: Plan,
        rng: np.random.Generator,
        criterion: Criterion = full_sample_score,
        progress: Progress = silent,
        votes: bool = False,
    ) -> Ranking:
        """Only a ranking that has the trees' `votes` can form an ensemble."""
        size = self.grower.batch_size()
        # Other ways of scoring hold a prediction for each tree and token, so need smaller lots.
        is_plain = criterion is full_sample_score and self.scorer.tokens is self.tokens
        together = max(1, self.grower.trees_together(plan.repeats if is_plain else 1) // size)
        batches = lots(self.draws(plan, self.tokens, rng), size * together)
        count = math.ceil(len(plan) / (size * together))
        judge = partial(self._judge, criterion, votes)
        judged = [each for lot in run_jobs(judge, batches, count, progress) for each in lot]
        gate_saw_all = self.grower.gate is not None and not self.grower.controls.holds_out
        return Ranking(self.scorer, judged, gate_saw_all)

    @on_one_thread
    def whole(self) -> tuple[Tree, bool]:
        """The tree on all tokens, and whether the rules accept it."""
        batch = self.grower.whole()
        return batch.tree(0), bool(accepted(batch, self.rules)[0])

    def _judge(self, criterion: Criterion, votes: bool, draws: PackedDraws) -> list[Judged]:
        trials = Trial.grown(self.grower, self.scorer, draws)
        return [_judged(trial, self.rules, criterion, votes) for trial in trials]


def _judged(trial: Trial, rules: list[Rule], criterion: Criterion, votes: bool) -> Judged:
    draws = trial.draws
    scores = criterion(trial)
    allowed = accepted(trial.batch, rules)
    leaders = ranked(scores, allowed)[:3]
    kept = trial.batch, scores, allowed, leaders, draws.unpacked(leaders).packed()
    nothing = np.zeros((len(draws), 0))
    if trial.batch.centre is not None:
        return Judged(*kept, nothing, nothing, nothing)
    held_out = ratio(*trial.held_out, np.nan)
    return Judged(*kept, trial.accuracies, held_out, trial.votes if votes else nothing)
