"""The power of studies of several sizes, as tables, a figure and sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from varbrul_tree.base import Axis, Cell, Series, Shown, Table, counted, listed, rounded
from varbrul_tree.data import GROUPED
from varbrul_tree.planning.curve import WANTED, PowerCurve, gain
from varbrul_tree.planning.scenario import Scenario
from varbrul_tree.results import STANDARD, Display, Figures, Plot, Result, Summary

SMALL_GAIN = 0.1
"""Tokens hardly help if even the top of the gain's interval is below this."""
ROOM_TO_GAIN = 0.2, 0.85
"""Outside these powers a gain is small whatever brings it, so it says nothing about tokens."""


@dataclass(frozen=True, eq=False)
class Power(Result):
    """`to_frame()` has a row for each size: speakers, tokens per speaker, power, low and high."""

    scenario: Scenario
    curves: Sequence[PowerCurve]
    """From the fewest tokens up."""
    untested: int
    """The studies that had no test, of all sizes."""
    threshold: float
    inference: str
    seed: int

    @property
    def simulations(self) -> int:
        return int(self.curves[0].significant.shape[1])

    def tables(self, display: Display = STANDARD) -> list[Table]:
        table = self._by_size()
        notes = [*table.notes, self.scenario.design(), *self._warnings(), *self._meaning()]
        return [replace(table, notes=notes)]

    def summary(self, display: Display = STANDARD) -> Summary:
        table = self._by_size()
        shorter = replace(table, notes=table.notes[:1])
        brief = self._by_speakers() if self.curves[1:] else shorter
        return Summary([table], self._warnings(), self._meaning(), [brief], [self._by_tokens()])

    def figures(self, display: Display = STANDARD) -> Figures:
        return {"power": self._plot}

    def methods(self, display: Display = STANDARD) -> list[str]:
        speakers = listed(self.curves[0].speakers)
        tokens = listed(f"{curve.tokens:,.0f}" for curve in self.curves)
        test = "grouped F" if self.inference == GROUPED else "likelihood-ratio"
        return [
            f"The power to find {self.scenario.subject()} was estimated by simulating "
            f"{self.simulations:,} studies (seed {self.seed}) for each size: {speakers} speakers, "
            f"with a mean of {tokens} tokens each.",
            f"The simulations assumed that {self.scenario.effect_in_words()}, and these SDs: "
            f"{listed(self.scenario.spread(), 30)}.",
            self.scenario.design(),
            f"Power is the share of studies in which the {test} test gave p < "
            f"{self.threshold:.3g}, with Wilson's 95% interval for the simulation's error.",
        ]

    def _title(self) -> str:
        return f"Power to find {self.scenario.subject()}"

    def _effect(self) -> str:
        return f"Assumed: {self.scenario.effect_in_words()}."

    def _by_size(self) -> Table:
        rows: list[list[Cell]] = [
            [speakers, rounded(curve.tokens, 0), *map(_percent, shares)]
            for curve in self.curves
            for speakers, *shares in zip(curve.speakers, curve.power, *curve.interval, strict=True)
        ]
        notes = [
            self._effect(),
            f"SDs: {', '.join(self.scenario.spread())}.",
            f"Tokens are per speaker. Power is the share of {self.simulations:,} simulated studies "
            f"with p < {self.threshold:.3g}; low to high is its 95% interval.",
        ]
        return Table(self._title(), ["speakers", "tokens", "power", "low", "high"], rows, notes)

    def _by_speakers(self) -> Table:
        def with_interval(curve: PowerCurve, at: int) -> Shown:
            low, high = (100 * end[at] for end in curve.interval)
            return Shown(curve.power[at], f"{curve.power[at]:.0%} ({low:.0f}-{high:.0f})")

        rows: list[list[Cell]] = [
            [speakers, *(with_interval(curve, at) for curve in self.curves)]
            for at, speakers in enumerate(self.curves[0].speakers)
        ]
        headings = ["speakers", *(f"{curve.tokens:.0f} tokens" for curve in self.curves)]
        return Table(self._title(), headings, rows, [self._effect()])

    def _by_tokens(self) -> Table:
        rows: list[list[Cell]] = [
            [f"{curve.tokens:.0f} tokens", *map(_percent, curve.power)] for curve in self.curves
        ]
        headings = ["speakers", *map(str, self.curves[0].speakers)]
        return Table(self._title(), headings, rows, [self._effect()])

    def _plot(self) -> Plot:
        series = []
        for style, curve in enumerate(self.curves):
            speakers = np.array(curve.speakers, float)
            line = Series("line", speakers, curve.power, f"{curve.tokens:.0f}", style)
            series += [line, replace(line, kind="points", interval=curve.interval)]
        note = f"Bars are 95% intervals, from {self.simulations:,} simulated studies each."
        return Plot(
            self._title(),
            Axis("speakers"),
            Axis("power", limits=(0, 1), reference=WANTED),
            series,
            legend="tokens each",
            notes=[self._effect(), note],
        )

    def _warnings(self) -> list[str]:
        said = self.scenario.warnings()
        if self.inference != GROUPED and self.scenario.effect:
            said.append(
                "Classic tests make too many false findings, which inflate their power. An effect "
                "of 0 shows how many."
            )
        if self.untested:
            studies = counted(self.untested, "simulated study", "simulated studies")
            said.append(f"{studies} had no test. Such a study counts as finding nothing.")
        return said

    def _meaning(self) -> list[str]:
        fewest = self.curves[0]
        most = self.curves[-1]
        if not self.scenario.effect:
            every = np.concatenate([curve.power for curve in self.curves])
            rates = " to ".join(dict.fromkeys([f"{every.min():.0%}", f"{every.max():.0%}"]))
            return [
                f"With an effect of 0, every finding is false. {rates} of studies made one, where "
                f"{100 * self.threshold:.3g}% should."
            ]
        ends = [fewest] if fewest is most else [fewest, most]
        said = [
            f"With {curve.tokens:,.0f} tokens each, {_speakers_verdict(curve)}." for curve in ends
        ]
        return said if fewest is most else [*said, *_tokens_verdict(fewest, most)]


def _percent(share: float) -> Shown:
    return Shown(float(share), f"{share:.0%}")


def _speakers_verdict(curve: PowerCurve) -> str:
    power = curve.power
    speakers = curve.speakers
    enough = curve.first_enough(power)
    low, high = curve.interval
    if enough == 0:
        return f"{speakers[0]:,} speakers give {power[0]:.0%} power, and no fewer were tried"
    if enough == len(speakers):
        how = "short of" if high[-1] < WANTED else "near"
        return f"{speakers[-1]:,} speakers give {power[-1]:.0%} power, {how} the usual {WANTED:.0%}"
    needs = f"{WANTED:.0%} power needs"
    if not (needed := curve.speakers_needed(power)):
        return f"{needs} between {speakers[enough - 1]:,} and {speakers[enough]:,} speakers"
    # An end of the interval that was not reached is given as the size that it lies beyond.
    at_best = curve.speakers_needed(high) or f"under {speakers[curve.first_enough(high)]}"
    at_worst = curve.speakers_needed(low) or f"over {speakers[curve.first_enough(low) - 1]}"
    return f"{needs} about {needed:,} speakers ({at_best} to {at_worst})"


def _tokens_verdict(fewest: PowerCurve, most: PowerCurve) -> list[str]:
    """At the number of speakers where a gain has the most room to show."""
    halfway = (fewest.power + most.power) / 2
    at = int(np.abs(halfway - 0.5).argmin())
    low, high = gain(fewest.significant[at], most.significant[at])
    if high < SMALL_GAIN and ROOM_TO_GAIN[0] < halfway[at] < ROOM_TO_GAIN[1]:
        verdict = "More tokens help only a little" if low > 0 else "More tokens hardly help"
    elif low > 0:
        verdict = "More tokens help"
    else:
        verdict = "It is unclear whether more tokens help"
    change = f"from {fewest.power[at]:.0%} to {most.power[at]:.0%}"
    return [f"{verdict}: with {fewest.speakers[at]:,} speakers, power goes {change}."]
