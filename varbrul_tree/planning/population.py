"""A population whose truth is known, and the drawing of studies from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from varbrul_tree.base import Floats, Ints, distinct_rows, sum_by
from varbrul_tree.regression import Cells, Grouping, RandomTerm, Term, with_fresh_effects


@dataclass(frozen=True, eq=False)
class TrueEffects:
    """Random effects that every study draws afresh."""

    term: RandomTerm
    """Over the templates' cells."""
    covariance: Floats
    are_personal: bool
    """Whether they belong to a speaker, so that two copies of a template must not share them."""

    def in_study(self, rows: Ints, speaker: Ints) -> tuple[RandomTerm, Floats]:
        term = replace(self.term, level=self.term.level[rows], z=self.term.z[:, rows])
        if self.are_personal:
            level, examples = distinct_rows([speaker, term.level], len(rows))
            term = replace(term, level=level, levels=len(examples))
        return term, self.covariance


@dataclass(frozen=True, eq=False)
class Population:
    """A new speaker takes the contexts of a template speaker, and has effects of their own."""

    cells: Cells
    """The templates' tokens, with the grouping factors that a study is analysed with."""
    terms: Sequence[Term]
    tested: Term
    speaker: Grouping
    eta: Floats
    """The true fixed part of each cell."""
    random: Sequence[TrueEffects]
    sigma: float | None

    @property
    def tokens_per_speaker(self) -> float:
        return float(np.mean([self.cells.response.count[rows].sum() for rows in self._templates]))

    def study(self, speakers: int, tokens: int | None, rng: Generator) -> Cells:
        """Without a number of `tokens`, each speaker has as many as their template."""
        templates = [self._templates[i] for i in self._recruited(speakers, rng)]
        rows = np.concatenate(templates)
        speaker = np.repeat(np.arange(speakers), [len(each) for each in templates])
        count = self.cells.response.count[rows]
        if tokens is not None:
            count = _systematic(tokens * count / sum_by(speaker, count, speakers)[speaker], rng)
            rows = rows[count > 0]
            speaker = speaker[count > 0]
            count = count[count > 0]
        random = [effects.in_study(rows, speaker) for effects in self.random]
        eta = with_fresh_effects(self.eta[rows], random, 1, rng)[0]
        response = self.cells.family.draw(eta, count, self.sigma, rng)
        return replace(self._relabelled(rows, speaker), response=response)

    @cached_property
    def _predictor(self) -> Floats:
        return np.asarray(self.cells.values[self.tested.bases[0].key], float)

    @cached_property
    def _templates(self) -> list[Ints]:
        """Each speaker's cells, in the predictor's order, which a systematic sample keeps."""
        order = np.argsort(self._predictor, kind="stable")
        speaker = self.cells.values[self.speaker][order]
        return [order[speaker == code] for code in range(len(self.speaker.levels))]

    @cached_property
    def _predictor_by_template(self) -> Floats:
        count = self.cells.response.count
        return np.array([np.average(self._predictor[r], weights=count[r]) for r in self._templates])

    @cached_property
    def _personal(self) -> set[Grouping]:
        every = (block.grouping for block in self.cells.blocks)
        return {each for each in every if is_nested(self.cells, each, self.speaker)}

    def _recruited(self, speakers: int, rng: Generator) -> Ints:
        """A template for each. Every level of the predictor keeps its share, to one speaker."""
        templates = len(self._templates)
        order = np.lexsort([rng.random(templates), self._predictor_by_template])
        copies = _systematic(np.full(templates, speakers / templates), rng)
        return np.repeat(order, copies.astype(np.intp))

    def _relabelled(self, rows: Ints, speaker: Ints) -> Cells:
        """These cells, with each grouping factor's levels numbered as a real study has them."""
        values = {key: held[rows] for key, held in self.cells.values.items()}
        blocks = []
        for block in self.cells.blocks:
            old = values[block.grouping]
            applies = old < len(block.grouping.levels)
            parts = [speaker, old] if block.grouping in self._personal else [old]
            level, examples = distinct_rows([part[applies] for part in parts], int(applies.sum()))
            new = np.full(len(rows), len(examples))
            new[applies] = level
            grouping = replace(block.grouping, levels=tuple(map(str, range(len(examples)))))
            values[grouping] = new
            blocks.append(replace(block, grouping=grouping))
        return replace(self.cells, blocks=tuple(blocks), values=values)


def is_nested(cells: Cells, inner: Grouping, outer: Grouping) -> bool:
    """Whether each level lies within one of the other's, as a recording has one speaker."""
    applies = cells.values[inner] < len(inner.levels)
    both = [cells.values[inner][applies], cells.values[outer][applies]]
    return len(distinct_rows(both, int(applies.sum()))[1]) == len(inner.levels)


def _systematic(expected: Floats, rng: Generator) -> Floats:
    """Systematic sampling: whole numbers with these means, of which any run has the sum that is
    expected, rounded up or down."""
    return np.asarray(np.diff(np.floor(np.cumsum(expected) + rng.random()), prepend=0))
