"""Where a term varies, and so what its evidence is: speakers, their contrasts, or words.

A term that is constant within speakers has as many observations as there are speakers. One that
varies within them has a contrast in each, and speakers may differ in that contrast.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, Stored, distinct_rows, mean_by, sum_by, sums_by
from varbrul_tree.data import DOES_NOT_APPLY, group_weights, speaker_among
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.linear_algebra import orthonormal
from varbrul_tree.regression.mixed.structure import DIAGONAL, Structure
from varbrul_tree.regression.random_effects import Grouping, RandomBlock
from varbrul_tree.regression.spline import Spline
from varbrul_tree.regression.terms import Basis, Factor, Source, Term, Values

MOSTLY = 0.5
HARDLY = 0.1
"""Shares of a predictor's information that lie within groups."""
FEWEST_TOKENS_PER_CELL = 2
"""With fewer, a cell's own effect cannot be told from that of chance."""
MOST_CELLS_BESIDE_WORDS = 400
"""Words and cells share a dense matrix. Past this, speakers are bundled to keep it small."""
FEWEST_BUNDLES = 30
START_VARIANCE = 0.05

Bundles = dict[tuple[Term, str], dict[str, int]]
"""For a term and the speakers' column, each speaker's unit."""


@dataclass(frozen=True)
class Stratum(Stored, tag="stratum"):
    group: str
    units: float
    """n, the number of observations that a term rests on."""
    df: float
    """n - k, where k counts the coefficients that rest on them."""
    speaker: str = ""
    """The grouping factor by which effects may vary."""

    @property
    def is_testable(self) -> bool:
        return self.df >= 1


@dataclass(frozen=True)
class _Loading:
    """The source of a varying effect's numbers, which are not among a table's columns."""

    of: Grouping
    column: int

    @property
    def key(self) -> "_Loading":
        return self

    def encode(self, data: pd.DataFrame) -> Floats:
        raise TypeError("A model that serves a test makes no predictions.")


@dataclass(frozen=True)
class VaryingEffect(RandomBlock):
    """How speakers differ in an effect, with one variance. For factors it is an intercept for each
    cell of speaker by level. With numbers it is a slope in each such cell. A curve has one
    for its trend, and one for each of its bends."""

    structure: Structure = DIAGONAL
    columns: int = 1

    @property
    def width(self) -> int:
        return self.columns

    @property
    def sources(self) -> list[Source]:
        return [self.grouping, *(_Loading(self.grouping, i) for i in range(self.columns))]

    def loadings(self, values: Values, rows: int) -> Floats:
        return np.array([values[source.key] for source in self.sources[1:]])


@dataclass(frozen=True, eq=False)
class Variation:
    """A varying effect, with its cell and its loadings for each of some cells."""

    block: VaryingEffect
    cell: Ints
    loadings: Floats
    """Columns by cells."""
    units: int
    """The speakers, or the bundles of them."""

    def added_to(self, cells: Cells) -> Cells:
        keys = (source.key for source in self.block.sources)
        values = cells.values | dict(zip(keys, [self.cell, *self.loadings], strict=True))
        return replace(cells, blocks=(*cells.blocks, self.block), values=values)


class Strata:
    """Of one set of cells. All follows from the design; nothing looks at the response."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.count = cells.response.count
        codes = {block.group: cells.values[block.grouping] for block in cells.blocks}
        speaker = speaker_among(codes, self.count)
        self.speaker = next(block for block in cells.blocks if block.group == speaker)
        self.codes = {name: pd.factorize(each)[0] for name, each in codes.items()}
        self.bundles: Bundles = {}
        """Tokens that lack a few speakers may take these over, or the change of bundles would
        pass for those speakers' influence."""
        self._shares: dict[tuple[Basis, str], float] = {}
        self._strata: dict[tuple[Term, frozenset[Term]], Stratum] = {}

    def of(self, term: Term, terms: Sequence[Term]) -> Stratum:
        """Of a term among a model's: that with the fewest df, of all the grouping factors."""
        if (key := (term, frozenset(terms))) not in self._strata:
            strata = [self._stratum(term, terms, block) for block in self.cells.blocks]
            fewest = min(strata, key=lambda stratum: stratum.df)
            self._strata[key] = replace(fewest, speaker=self.speaker.group)
        return self._strata[key]

    def _stratum(self, term: Term, terms: Sequence[Term], block: RandomBlock) -> Stratum:
        group = block.group
        between = self._between(term, terms, group)
        within = self.within(term, group)
        if not within.order:
            return between
        share = (
            min(self._share_within(basis, group) for basis in within.bases)
            if between.is_testable
            else 1
        )
        rest = (1 - share) ** 2 / max(between.df, 1)
        coefficients = between.units - between.df
        if block is self.speaker:
            contrasts = self._contrasts(term, terms)
            rest += share**2 / max(contrasts.df, 1)
            coefficients += share * (contrasts.units - contrasts.df - coefficients)
        df = 1 / max(rest, 1e-9)  # Satterthwaite's, for information of two kinds
        return Stratum(group, df + coefficients, df)

    def _between(self, term: Term, terms: Sequence[Term], group: str) -> Stratum:
        codes = self.codes[group]
        constant = [t for t in terms if t == term or not self.within(t, group).order]
        x = Design.of(constant, self.cells.values).matrix(self.cells.values, len(self.cells))
        means = np.transpose([mean_by(codes, column) for column in x.T])
        return Stratum(group, len(means), len(means) - orthonormal(means)[0].shape[1])

    def _contrasts(self, term: Term, terms: Sequence[Term]) -> Stratum:
        group = self.speaker.group
        within = self.within(term, group)
        each = np.prod([self._df_by_speaker(basis) for basis in within.bases], 0)
        alike = (t for t in terms if set(self.within(t, group).bases) == set(within.bases))
        coefficients = sum(t.among(self.cells.values).width for t in alike)
        if within in self.speaker.slopes or any(isinstance(b, Spline) for b in within.bases):
            # Hotelling's df, since their variances are estimated one by one.
            width = max(within.among(self.cells.values).width, 1)
            speakers = int(np.count_nonzero(each))
            return Stratum(group, speakers, speakers - coefficients / width - width + 1)
        units = float(each.sum())
        if (variation := self.variation(term)) and variation.units < len(each):
            units *= variation.units / len(each)
        return Stratum(group, units, units - coefficients)

    def _df_by_speaker(self, basis: Basis) -> Ints:
        speaker = self.codes[self.speaker.group]
        values = pd.factorize(self.cells.values[basis.key])[0]
        example = distinct_rows([speaker, values], len(speaker))[1]
        return np.minimum(np.bincount(speaker[example]) - 1, basis.among(self.cells.values).width)

    def within(self, term: Term, group: str) -> Term:
        """The part of a term that varies within a group's levels."""
        shares = {basis: self._share_within(basis, group) for basis in term.bases}
        least = max(HARDLY, min(MOSTLY, max(shares.values(), default=0)))
        return Term(tuple(basis for basis, share in shares.items() if share >= least))

    def _share_within(self, basis: Basis, group: str) -> float:
        """Of its information, where groups account for a tenth of the response's variance. A
        stray code, or a few speakers with two values, then do not make sex a contrast within
        speakers."""
        if (basis, group) not in self._shares:
            codes = self.codes[group]
            sizes = sum_by(codes, self.count, 0)
            weights = group_weights(sizes)
            within = 0.0
            between = 0.0
            for x in basis.among(self.cells.values).columns(self.cells.values[basis.key]).T:
                means = sum_by(codes, self.count * x, 0) / sizes
                within += float(self.count @ (x - means[codes]) ** 2)
                between += float(weights @ (means - np.average(means, weights=weights)) ** 2)
            self._shares[basis, group] = float(within / (within + between or 1))
        return self._shares[basis, group]

    def variation(self, term: Term) -> Variation | None:
        """What a term's test adds to both its models; nothing if speakers have its slope
        already."""
        group = self.speaker.group
        within = self.within(term, group)
        if not within.order or within in self.speaker.slopes:
            return None
        values = self.cells.values
        speaker = self.codes[group]
        sizes = (len(b.levels) if isinstance(b, Factor) else b.width for b in within.bases)
        levels = math.prod(sizes) * self.cells.family.random_coding().shape[1]
        unit = self._units(term, levels)[speaker]
        cell, example = distinct_rows([unit, *(values[f.key] for f in within.factors)], len(unit))
        if self.count.sum() < FEWEST_TOKENS_PER_CELL * len(example):
            return None
        loadings = np.ones((1, len(cell)))
        for basis in within.bases:
            if isinstance(basis, Factor):  # where it does not apply, it has no effect to vary
                loadings = loadings * (values[basis.key] < len(basis.levels))
            else:
                loadings = (loadings[:, None] * self._about_speakers(basis)).reshape(-1, len(cell))
        spread = np.sqrt(np.average(loadings**2, 1, self.count))
        loadings /= np.where(spread > 0, spread, 1)[:, None]
        grouping = Grouping(group, f"by {within.name}", tuple(map(str, range(len(example)))))
        block = VaryingEffect(grouping, columns=len(loadings))
        return Variation(block, cell, loadings, int(unit.max()) + 1)

    def _about_speakers(self, basis: Basis) -> Floats:
        """A number's columns, less each speaker's means. A curve's trend is parted from its
        bends."""
        speaker = self.codes[self.speaker.group]
        values = self.cells.values[basis.key]
        x = basis.columns(values).T
        if isinstance(basis, Spline):
            x = np.vstack([values, x])
        x = x - (sums_by(speaker, self.count * x, 0) / sum_by(speaker, self.count, 0))[:, speaker]
        if isinstance(basis, Spline):
            x = orthonormal((x * np.sqrt(self.count)).T)[0].T / np.sqrt(self.count)
        return x

    @cached_property
    def _names(self) -> list[str]:
        """Of the speakers, by their codes."""
        grouping = self.speaker.grouping
        known = [*grouping.levels, DOES_NOT_APPLY, ""]  # the last for any that it does not know
        return [known[code] for code in pd.unique(self.cells.values[grouping])]

    def _units(self, term: Term, levels: int) -> Ints:
        """Each speaker's, numbered without gaps."""
        if (key := (term, self.speaker.group)) not in self.bundles:
            units = self._bundled(term, levels).tolist()
            self.bundles[key] = dict(zip(self._names, units, strict=True))
        return pd.factorize(np.array([self.bundles[key][name] for name in self._names]))[0]

    def _bundled(self, term: Term, levels: int) -> Ints:
        """Each speaker's unit. Speakers who are alike in the rest of the term go together, so a
        bundle's effect varies as little as its members' average. The test stays valid."""
        speaker = self.codes[self.speaker.group]
        speakers = int(speaker.max()) + 1
        sizes = sorted(block.effects * len(block.grouping.levels) for block in self.cells.blocks)
        most = max(MOST_CELLS_BESIDE_WORDS, sum(sizes[:-1]))
        if min(sizes[-1], speakers * levels) <= most:
            return np.arange(speakers)
        bundles = min(speakers, max(FEWEST_BUNDLES, most // levels))
        within = self.within(term, self.speaker.group)
        keys = [
            mean_by(speaker, self.cells.values[b.key] * 1.0)
            for b in term.bases
            if b not in within.bases
        ]
        # Then by size, so that the order of rows plays no part, and names only settle ties.
        order = np.lexsort([np.array(self._names), sum_by(speaker, self.count, 0), *keys])
        return np.asarray(np.argsort(order) * bundles // speakers)
