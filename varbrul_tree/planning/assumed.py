"""A scenario without data: one predictor of two levels, and speakers who differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from varbrul_tree.base import logistic
from varbrul_tree.data import Variables, select_tokens
from varbrul_tree.planning.population import Population, TrueEffects
from varbrul_tree.planning.scenario import Scenario, number_text
from varbrul_tree.regression import Cells, RandomTerm


@dataclass(eq=False)
class Assumed(Scenario):
    effect: float
    """The second level less the first."""
    midpoint: float
    """Between the two levels, on the scale of the effect."""
    speaker_sd: float
    within: bool
    effect_sd: float
    residual_sd: float | None
    """None for a binary response."""

    def population(self) -> Population:
        cells = self._templates()
        speaker = cells.blocks[0].grouping
        side = cells.values["predictor"] - 0.5
        term = RandomTerm(cells.values[speaker], 2, np.array([np.ones(len(cells)), side]))
        covariance = np.diag([self.speaker_sd, self.effect_sd]) ** 2
        random = [TrueEffects(term, covariance, are_personal=True)]
        tested = cells.term("predictor")
        eta = self.midpoint + self.effect * side
        return Population(cells, [tested], tested, speaker, eta, random, self.residual_sd)

    def _templates(self) -> Cells:
        """Two speakers, who have both levels or one each. Their responses are never used."""
        frame = pd.DataFrame(
            {
                "response": [0, 1] * 4,
                "predictor": list("aabbaabb" if self.within else "aaaabbbb"),
                "speaker": list("AAAABBBB"),
            }
        )
        application = ["1"] if self.residual_sd is None else []
        continuous = [] if self.residual_sd is None else ["response"]
        variables = Variables("response", application, ["predictor"], continuous, ["speaker"])
        return Cells.of(select_tokens(frame, variables))

    def subject(self) -> str:
        return "an effect within speakers" if self.within else "an effect between speakers"

    def effect_in_words(self) -> str:
        sides = "two contexts" if self.within else "two equal groups"
        said = f"{sides} differ by {number_text(abs(self.effect))}"
        if self.residual_sd is not None:
            return said
        rates = logistic(self.midpoint + self.effect * np.array([-0.5, 0.5]))
        first, second = np.round(100 * rates, 2)
        return f"{said} log-odds ({first:.3g}% against {second:.3g}% for a typical speaker)"

    def spread(self) -> list[str]:
        said = [f"speaker {number_text(self.speaker_sd)}"]
        if self.within:
            said.append(f"speakers' own effects {number_text(self.effect_sd)}")
        if self.residual_sd is not None:
            said.append(f"residual {number_text(self.residual_sd)}")
        return said

    def design(self) -> str:
        response = "binary" if self.residual_sd is None else "continuous"
        halved = "each speaker's tokens" if self.within else "the speakers"
        return (
            f"The response was {response}, one predictor divided {halved} in half, and each study "
            "was fitted with a random intercept for speakers."
        )

    def warnings(self) -> list[str]:
        if self.within and not self.effect_sd:
            return [
                "Every speaker is taken to have the same effect, so this power may be too high. "
                "Try an SD for speakers' own effects."
            ]
        return []
