"""Pairs of predictors that matter only together. A tree tests one at a time, so it cannot see an
effect that runs one way for men and the other way for women."""

from dataclasses import dataclass

import numpy as np
import scipy

from varbrul_tree.base import Floats, Ints, Stored, p_phrase, ratio, sidak
from varbrul_tree.data import Tokens, codes_of, design_effect_test
from varbrul_tree.models import LEVEL

MOST_LEVELS = 12
MOST_TOKENS = 30_000
"""Of a larger table, this many are looked at."""
FEWEST_IN_A_CELL = 10
FEWEST_EXPECTED = 3
"""Tokens of all but the commonest variant, in a cell."""
MOST_CONFIRMED = 20


@dataclass(frozen=True)
class Crossover(Stored, tag="crossover"):
    leaf: int
    predictors: tuple[str, str]
    p: float
    """Adjusted for the pairs and the leaves."""

    def __str__(self) -> str:
        first, second = self.predictors
        return (
            f"In leaf {self.leaf}, {first} and {second} matter together ({p_phrase(self.p)}), "
            "which a tree cannot show; test their interaction in a regression."
        )


def crossovers(tokens: Tokens, leaf: Ints, by_position: bool) -> tuple[Crossover, ...]:
    """A quick test on tokens picks out pairs, and the grouped test decides."""
    if len(tokens) > MOST_TOKENS:
        kept = np.sort(np.random.default_rng(0).choice(len(tokens), MOST_TOKENS, replace=False))
        tokens = tokens.subset(kept)
        leaf = leaf[kept]
    factors = {
        name: codes
        for name in tokens.variables.predictors
        if name not in tokens.sample.groups
        if 0 < (codes := _coarse(tokens, name)).max() < MOST_LEVELS
    }
    if len(factors) < 2:
        return ()
    names = list(factors)
    x = np.array(list(factors.values()))
    y = tokens.response_columns(by_position)
    rows_of = {node: np.flatnonzero(leaf == node) for node in np.unique(leaf).tolist()}
    fewest = {node: _fewest(tokens, rows) for node, rows in rows_of.items()}
    quick = {
        node: _on_tokens(x[:, rows], y[:, rows], fewest[node])
        for node, rows in rows_of.items()
        if len(rows) >= 4 * fewest[node]
    }
    tried = sum(int((~np.isnan(p)).sum()) for p in quick.values())
    hopeful = sorted(
        (p[a, b], node, a, b)
        for node, p in quick.items()
        for a, b in np.argwhere(p * tried < LEVEL.default)
    )
    found = []
    for _, node, a, b in hopeful[:MOST_CONFIRMED]:
        rows = rows_of[node]
        groups = [codes[rows] for codes in tokens.groups.values()]
        p = float(
            sidak(_grouped(x[a, rows], x[b, rows], y[:, rows], groups, fewest[node]), tried)[0]
        )
        if p < LEVEL.default:
            found.append(Crossover(node, (names[a], names[b]), p))
    return tuple(sorted(found, key=lambda crossover: crossover.leaf))


def _coarse(tokens: Tokens, name: str) -> Ints:
    """A factor's codes, or a number's side of its median; -1 where there is none."""
    if not tokens.variables.is_continuous(name):
        return codes_of(tokens.occurring(name))
    values = tokens.frame[name].to_numpy()
    missing = np.isnan(values)
    if missing.all():
        return np.full(len(values), -1)
    median = np.median(values[~missing])
    upper = values > median if (values > median).any() else values >= median
    return np.where(missing, -1, upper)


def _fewest(tokens: Tokens, rows: Ints) -> float:
    """The tokens that a cell needs, for its mean to be near enough normal."""
    if not tokens.sample.classes:
        return FEWEST_IN_A_CELL
    rare = 1 - np.bincount(tokens.codes[rows]).max() / len(rows)
    return float(max(FEWEST_IN_A_CELL, FEWEST_EXPECTED / rare)) if rare else np.inf


def _on_tokens(x: Ints, y: Floats, fewest: float) -> Floats:
    """Predictors by predictors: the p-value of their interaction, roughly; NaN if it has none."""
    widths = x.max(1).clip(0) + 1
    starts = np.cumsum(widths) - widths
    member = np.vstack(
        [np.equal.outer(np.arange(w), codes) for w, codes in zip(widths, x, strict=True)]
    )
    member = member.astype(np.float32)
    sizes = member @ member.T
    full = sizes >= fewest

    def by_pair(cells: Floats) -> Floats:
        return np.add.reduceat(np.add.reduceat(cells, starts, 0), starts, 1)

    statistic = np.zeros((len(x), len(x)))
    for column in y[y.std(1) > 0]:
        standard = ((column - column.mean()) / column.std()).astype(np.float32)
        means = ratio((member * standard) @ member.T, sizes)
        alone = np.diag(means)
        statistic += by_pair(full * sizes * (means - alone - alone[:, None]) ** 2) / len(y)
    levels = np.add.reduceat((np.diag(sizes) >= fewest) * 1.0, starts)
    df = by_pair(full * 1.0) - levels - levels[:, None] + 1
    dimensions = max(len(y) - 1, 1)
    p = scipy.special.chdtrc(df.clip(1) * dimensions, statistic * dimensions)
    return np.where(np.triu(df > 0, 1), p, np.nan)


def _grouped(a: Ints, b: Ints, y: Floats, groups: list[Ints], fewest: float) -> Floats:
    """The test of a pair's cells, on what the two do not explain apart."""
    cell = (a + 1) * (MOST_LEVELS + 1) + b + 1
    kept = (a >= 0) & (b >= 0) & (np.bincount(cell)[cell] >= fewest)
    levels = np.arange(MOST_LEVELS)
    apart = np.hstack([np.equal.outer(codes[kept], levels) for codes in (a, b)]) * 1.0
    y = y[:, kept]
    explained = (apart @ np.linalg.lstsq(apart, y.T, rcond=None)[0]).T
    rest = y - explained + y.mean(1, keepdims=True)
    one = np.zeros(kept.sum(), np.intp)
    return design_effect_test(one, 1, cell[kept], rest, [codes[kept] for codes in groups]).p
