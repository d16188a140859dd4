"""Random groups differ too. Do the real ones differ more?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import scipy
from numpy.random import Generator

from varbrul_tree.base import Floats, Ints, Progress, UserError, distinct_rows, run_jobs
from varbrul_tree.evaluation.grammar import Coding
from varbrul_tree.evaluation.group_tokens import lie_within
from varbrul_tree.evaluation.vadis import distances, smallest_steps
from varbrul_tree.models import LEVEL

LEFT_OUT = -1


@dataclass(frozen=True, eq=False)
class Dealing:
    """Parcels of tokens, which change groups with the others of their stratum."""

    parcel: Ints
    """Of each token; LEFT_OUT for one that takes no part."""
    group: Ints
    stratum: Ints
    """These two are of each parcel."""
    unit: str | None = None
    """The column of speakers."""
    is_crossed: bool = False
    """Whether some speakers are in several groups."""
    most_tokens: int | None = None
    """Of each speaker, if not all take part."""

    @classmethod
    def of(cls, groups: Ints, units: dict[str, Ints], variants: Ints, rng: Generator) -> "Dealing":
        """`units` are the grouping factors, the speaker first."""
        sizes = {name: len(np.unique(codes)) for name, codes in units.items()}
        nested = [n for n in units if sizes[n] > groups.max() + 1 and lie_within(units[n], groups)]
        if nested:  # towns rather than their speakers, who may be alike
            name = min(nested, key=sizes.__getitem__)
            return _whole_speakers(name, pd.factorize(units[name])[0], groups, rng)
        if speaker := next(iter(units), None):
            return _within_speakers(speaker, units[speaker], groups, rng)
        return cls(np.arange(len(groups)), groups, variants)

    def shuffled(self, rng: Generator) -> Ints:
        """A group for each parcel."""
        group = np.empty_like(self.group)
        mixed = np.lexsort([rng.random(len(group)), self.stratum])
        group[np.argsort(self.stratum, kind="stable")] = self.group[mixed]
        return group

    def of_tokens(self, group: Ints) -> Ints:
        return np.append(group, LEFT_OUT)[self.parcel]

    def moved(self) -> str:
        unit = self.unit or "token"
        is_a_noun = unit.isalpha() and unit.islower() and not unit.endswith(("s", "y"))
        return f"{unit}s" if is_a_noun else f"levels of {unit}"

    def describe(self) -> str:
        """For a methods section."""
        if not self.unit:
            return "tokens were shuffled between the groups (any variants keeping their counts)"
        if self.is_crossed:
            return (
                f"each {self.unit}'s tokens changed places between the groups in blocks of equal "
                f"size, and any {self.unit} of a single group with another such"
            )
        most = f", each with at most {self.most_tokens:,} tokens" if self.most_tokens else ""
        return f"whole {self.moved()} were shuffled between the groups{most}"


def _places(codes: Ints, rng: Generator) -> Ints:
    """0, 1, 2 ... among the tokens of each code, in a random order."""
    mixed = pd.Series(codes).iloc[rng.permutation(len(codes))]
    return np.asarray(mixed.groupby(mixed).cumcount().sort_index())


def _whole_speakers(name: str, speaker: Ints, groups: Ints, rng: Generator) -> Dealing:
    """A group whose speakers gave fewer tokens has noisier estimates than any shuffled group, and
    would seem different for that alone. All speakers are then cut down to its usual number."""
    group = groups[np.unique(speaker, return_index=True)[1]]
    sizes = np.bincount(speaker)
    by_group = [sizes[group == code] for code in range(group.max() + 1)]
    most = None
    if np.ptp(sizes) and scipy.stats.kruskal(*by_group).pvalue < LEVEL.default:
        most = int(min(map(np.median, by_group)))
        speaker = np.where(_places(speaker, rng) < most, speaker, LEFT_OUT)
    return Dealing(speaker, group, np.zeros_like(group), name, most_tokens=most)


def _within_speakers(name: str, speaker: Ints, groups: Ints, rng: Generator) -> Dealing:
    """Of a speaker's 30 careful and 100 casual tokens, the 30 change places with a fixed 30 of the
    others, or do not. So the evidence is still speakers, and each group keeps its size."""
    tokens = len(groups)
    place = _places(distinct_rows([speaker, groups], tokens)[0], rng)
    layer = distinct_rows([speaker, place], tokens)[0]
    depth = np.bincount(layer)[layer]  # the groups in which the speaker has so many tokens
    parcel, example = distinct_rows([speaker, depth, groups], tokens)
    is_in_one = ~np.isin(speaker, speaker[depth > 1])
    stratum = distinct_rows([np.where(is_in_one, -1, speaker), depth], tokens)[0]
    return Dealing(parcel, groups[example], stratum[example], name, is_crossed=True)


@dataclass(frozen=True, eq=False)
class Shuffles:
    """Its arrays are lines by pairs. Its distances are the quick ones, for the real groups too."""

    dealing: Dealing
    observed: Floats
    by_chance: Floats
    p: Floats
    """Adjusted for all the pairs and lines."""
    done: int
    failed: int
    lowest_p: float
    """That these shuffles could have given."""


def shuffle_test(
    coding: Coding,
    dealing: Dealing,
    threshold: float,
    shuffles: int,
    rng: Generator,
    progress: Progress,
) -> Shuffles | None:
    """By Westfall and Young's maximum statistic. None if the real groups have no quick models."""
    coding = coding.without_slopes()
    # The start comes from all the tokens, so that it favours no dealing.
    start = coding.grammar(dealing.parcel != LEFT_OUT, None).theta
    work = partial(_dealt, coding, dealing, threshold, start)
    observed, _ = work(None)
    if np.isnan(observed).any():
        return None
    dealt = run_jobs(work, rng.spawn(shuffles), shuffles, progress)
    done = [(found, same) for found, same in dealt if not np.isnan(found).any()]
    every = np.array([observed, *(found for found, _ in done)])
    # A distance that seldom leaves 0 has so small an SD that its every step would be the largest.
    steps = smallest_steps(len(coding.labels()), len(coding.predictors))
    excess = (every - every.mean(0)) / np.maximum(every.std(0), steps[:, None] / 2)
    largest = np.sort(excess.max((1, 2)))
    p = 1 - np.searchsorted(largest, excess[0] - 1e-6) / len(every)
    by_chance = every[1:].mean(0) if done else observed * np.nan
    lowest = (1 + sum(same for _, same in done)) / len(every)
    return Shuffles(dealing, observed, by_chance, p, len(done), shuffles - len(done), lowest)


def _dealt(
    coding: Coding, dealing: Dealing, threshold: float, start: Floats | None, rng: Generator | None
) -> tuple[Floats, bool]:
    """The distances of one shuffle, or of the real groups; and whether it parts the tokens just as
    those do."""
    group = dealing.shuffled(rng) if rng else dealing.group
    codes = dealing.of_tokens(group)
    count = group.max() + 1
    is_same = len(np.unique(group * count + dealing.group)) == count
    try:
        grammars = [coding.grammar(codes == code, None, start) for code in range(count)]
    except UserError:
        return np.array(np.nan), is_same
    return distances(grammars, threshold), is_same
