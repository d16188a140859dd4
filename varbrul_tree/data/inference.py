"""The choice between tests that allow for speakers, and R's."""

from dataclasses import replace

from varbrul_tree.base import Choice

GROUPED = "grouped"
CLASSIC = "classic"
INFERENCE = Choice(
    "Grouped tests, intervals and trees allow for the grouping factors, since the evidence is "
    "speakers and not tokens. Classic ones are those of Rbrul, lme4 and party, which often find "
    "effects that do not exist.",
    "Tests, intervals and trees?",
    options=[GROUPED, CLASSIC],
    default=GROUPED,
)
AS_FITTED = replace(INFERENCE, enter="as the model was fitted", default=None)
