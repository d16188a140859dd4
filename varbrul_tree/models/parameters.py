"""The parameters that many analyses share, and that the menus keep as settings."""

from dataclasses import replace

from varbrul_tree.base import Count, Share, Switch

REPLICATES = Count(
    "A mixed model's p-values can be simulated from the smaller model, instead of taken from "
    "a formula. That is slower, and a check on the formula.",
    "How many replicates?",
    enter="none",
    low=0,
    high=100_000,
    default=0,
)
LEVEL = Share("A p-value below this is significant.", "Which value?", default=0.05)
THRESHOLD = replace(
    LEVEL,
    help="A term is kept if its p-value is below this. Automatic (None) is 0.05 divided by the "
    "number of comparisons at each step.",
    automatic=True,
)
REML = Switch(
    "For a linear mixed model, REML gives less biased SDs. Tests between models always use ML.",
    default=False,
)
SPLIT_GROUPS = Switch(
    "Whether grouping factors, such as speaker, are offered to trees as predictors.", default=False
)
