"""A scenario from a pilot: its model is the truth, but for the size of one effect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import counted
from varbrul_tree.planning.pilot import Pilot
from varbrul_tree.planning.population import Population
from varbrul_tree.planning.scenario import Scenario, number_text

FEW_SPEAKERS = 15
TOO_LARGE = (
    "A pilot's own estimate is probably too large. Effects get followed up when chance has "
    "flattered them, so plan for the smallest one that would matter."
)


@dataclass(eq=False)
class FromPilot(Scenario):
    pilot: Pilot
    effect: float
    is_estimate: bool
    """Whether the effect is the pilot's own."""
    cautions: Sequence[str]
    """About columns that the model leaves out."""

    def population(self) -> Population:
        return self.pilot.population(self.effect)

    def subject(self) -> str:
        return f"an effect of {self.pilot.predictor} on {self.pilot.sample.variables.counting()}"

    def effect_in_words(self) -> str:
        return self.pilot.in_words(self.effect)

    def spread(self) -> list[str]:
        truth = self.pilot.truth
        said = []
        for (name, effects), fitted in zip(self.pilot.random.items(), truth.random, strict=True):
            own, *slopes = np.sqrt(np.diag(effects.covariance))
            said.append(f"{name} {number_text(own)}")
            for slope, sd in zip(fitted.labels()[1:], slopes, strict=True):
                said.append(f"{name} by {slope} {number_text(sd)}")
        if truth.sigma:
            said.append(f"residual {number_text(truth.sigma)}")
        return said

    def design(self) -> str:
        pilot = self.pilot
        source = "The effect was the pilot's estimate. " if self.is_estimate else ""
        return (
            f"{source}Each new speaker took the contexts of one of the "
            f"{len(pilot.speaker.levels):,} levels of {pilot.speaker.column} in a pilot of "
            f"{pilot.sample.tally.in_passing()}, "
            f"with {pilot.predictor} balanced as there; the other effects and the variances were "
            f"the pilot's ({pilot.sample.variables.summary()}), and all random effects were drawn "
            "afresh."
        )

    def warnings(self) -> list[str]:
        pilot = self.pilot
        speaker = pilot.speaker.column
        speakers = len(pilot.speaker.levels)
        said = [TOO_LARGE] if self.is_estimate else []
        said += [*self.cautions, *pilot.sample.warnings()]
        if not (pilot.fit.converged and pilot.truth.converged):
            said.append("The pilot's model did not converge, so its SDs may be wrong.")
        if pilot.shows_no_spread:
            what = "in this effect" if pilot.is_within_speakers else "at all"
            said.append(
                f"The pilot's speakers hardly differ {what}, so this power may be too high. Plan "
                "without data too, with an SD of your own."
            )
        elif speakers < FEW_SPEAKERS:
            said.append(
                f"The SDs rest on {counted(speakers, 'speaker')}, so this power may be too high. "
                "So few tend to understate how much speakers differ."
            )
        if pilot.stratum.group != speaker:
            said.append(
                f"The evidence for {pilot.predictor} is levels of {pilot.stratum.group}, and no "
                "new ones are simulated. More of them may help more than more speakers."
            )
        return said
